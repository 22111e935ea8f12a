//! Stands in for the kubelet: runs a Deployment's Pod in the image, with its arguments, variables, volumes, security
//! context and projected token.
//!
//! A Pod has no network of its own here, so it listens on a reserved port of loopback, and not on every address.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use portolan_testkit::{Client, ControlPlane, Folder, Port};
use serde_json::{Value, json};

use super::container::{Container, Image, Settings, is_root, mount};
use super::{NAMESPACE, RELEASE};
use crate::fixtures::{elements, text};

pub(super) const OPERATOR: &str = "portolan-operator";
const ACCOUNT_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub(super) struct Node<'a> {
    plane: &'a ControlPlane,
    image: &'a Image,
    /// Has a folder for each PersistentVolumeClaim.
    claims: &'a Path,
}

pub(super) struct Pod {
    pub(super) container: Container,
    /// Has no token, and trusts only the chart's authority.
    pub(super) client: Client,
    spec: Value,
    volumes: Folder,
}

fn path(resource: &str) -> String {
    format!("/api/v1/namespaces/{NAMESPACE}/{resource}")
}

impl<'a> Node<'a> {
    pub(super) fn new(plane: &'a ControlPlane, image: &'a Image, claims: &'a Path) -> Self {
        Self { plane, image, claims }
    }

    /// Returns once the container's own probes pass.
    pub(super) fn run(&self, deployment: &str, port: &Port) -> Pod {
        let template = format!("/apis/apps/v1/namespaces/{NAMESPACE}/deployments/{deployment}");
        let spec = self.plane.client().get(&template).ok().json()["spec"]["template"]["spec"].take();
        let pod = json!({"metadata": {"generateName": format!("{deployment}-")}, "spec": spec});
        let admitted = self.plane.client().post(&path("pods"), &pod).ok().json();
        let (hostname, volumes) = (text(&admitted["metadata"]["name"]).to_owned(), Folder::create());
        let container = &spec["containers"][0];

        let mut security = spec["securityContext"].clone();
        json_patch::merge(&mut security, &container["securityContext"]);
        let mut mounts = vec![
            mount(&volumes.write("hosts", "127.0.0.1 localhost\n"), "/etc/hosts", false),
            mount(&volumes.join("account"), ACCOUNT_PATH, true),
        ];
        self.project_token(&spec, &volumes, &admitted);
        for each in list(container, "volumeMounts") {
            let source = self.volume(&spec, text(&each["name"]), &volumes);
            mounts.push(mount(&source, text(&each["mountPath"]), each["readOnly"] == true));
        }
        let variables = self.variables(container, &hostname);
        let wildcard = format!("0.0.0.0:{}", container["ports"][0]["containerPort"]);
        let command = list(container, "command").iter().chain(list(container, "args"));
        let command = command.map(|argument| text(argument).replace(&wildcard, &port.address())).collect();
        let mut running = Container::start(self.image, Settings { hostname, command, variables, mounts, security });

        let scheme = text(&container["readinessProbe"]["httpGet"]["scheme"]).to_lowercase();
        let client = Client::new(&format!("{scheme}://localhost:{}", port.number()), &self.authority());
        for probe in ["startupProbe", "livenessProbe", "readinessProbe"].iter().filter_map(|name| container.get(name)) {
            running.process.wait_until(|| client.check(text(&probe["httpGet"]["path"]))).unwrap();
        }
        Pod { container: running, client, spec, volumes }
    }

    /// Of the chart's certificate.
    pub(super) fn authority(&self) -> String {
        self.secret_value(&format!("{RELEASE}-tls"), "ca.crt")
    }

    /// Gives the Pod a token that lasts as long as `holder`, a Pod or a Secret, does.
    pub(super) fn renew_token(&self, pod: &Pod, holder: &Value) {
        self.project_token(&pod.spec, &pod.volumes, holder);
    }

    fn project_token(&self, spec: &Value, volumes: &Folder, holder: &Value) {
        let holder = json!({"apiVersion": "v1", "kind": holder["kind"], "name": holder["metadata"]["name"]});
        let request = json!({"spec": {"expirationSeconds": 3607, "boundObjectRef": holder}});
        let account = path(&format!("serviceaccounts/{}/token", text(&spec["serviceAccountName"])));
        let token = text(&self.plane.client().post(&account, &request).ok().json()["status"]["token"]).to_owned();
        let files = [("token", token), ("ca.crt", self.plane.ca_pem()), ("namespace", NAMESPACE.into())];
        project(&volumes.join("account"), files);
    }

    fn volume(&self, spec: &Value, name: &str, volumes: &Folder) -> PathBuf {
        let volume = elements(&spec["volumes"]).iter().find(|volume| volume["name"] == name).unwrap();
        let claim = volume.pointer("/persistentVolumeClaim/claimName").map(|claim| self.claims.join(text(claim)));
        let place = claim.clone().unwrap_or_else(|| volumes.join(name));
        let (data, read): (_, fn(&Value) -> String) = match (volume.get("secret"), volume.get("configMap")) {
            (Some(secret), _) => (self.data("secrets", text(&secret["secretName"])), decoded),
            (_, Some(map)) => (self.data("configmaps", text(&map["name"])), |value| text(value).into()),
            _ => {
                // A new disk belongs to root, and only `fsGroup` lets a Pod write to it.
                let group = spec["securityContext"]["fsGroup"].as_u64().filter(|_| is_root());
                let mode = if claim.is_some() { 0o755 } else { 0o777 } | group.map_or(0, |_| 0o2070);
                fs::create_dir_all(&place).unwrap();
                chown(&place, None, group.map(|id| id.try_into().unwrap())).unwrap();
                fs::set_permissions(&place, Permissions::from_mode(mode)).unwrap();
                return place;
            }
        };
        project(&place, data.as_object().unwrap().iter().map(|(name, value)| (name.as_str(), read(value))));
        place
    }

    fn variables(&self, container: &Value, hostname: &str) -> Vec<String> {
        let url = self.plane.url();
        let (host, port) = url.trim_start_matches("https://").split_once(':').unwrap();
        let mut variables = vec![
            format!("HOSTNAME={hostname}"),
            format!("KUBERNETES_SERVICE_HOST={host}"),
            format!("KUBERNETES_SERVICE_PORT={port}"),
            // A server on loopback would also open the dashboard's usual port.
            "PORTOLAN_WEB_LISTEN=none".into(),
        ];
        variables.extend(list(container, "env").iter().map(|variable| {
            let value = match variable.pointer("/valueFrom/secretKeyRef") {
                Some(from) => self.secret_value(text(&from["name"]), text(&from["key"])),
                None => text(&variable["value"]).to_owned(),
            };
            format!("{}={value}", text(&variable["name"]))
        }));
        variables
    }

    fn data(&self, resource: &str, name: &str) -> Value {
        self.plane.client().get(&path(&format!("{resource}/{name}"))).ok().json()["data"].take()
    }

    fn secret_value(&self, name: &str, key: &str) -> String {
        decoded(&self.data("secrets", name)[key])
    }
}

impl Pod {
    pub(super) fn token(&self) -> String {
        fs::read_to_string(self.volumes.join("account/token")).unwrap()
    }

    /// Sends SIGTERM, and waits for the end.
    pub(super) fn stop(mut self) -> ExitStatus {
        self.container.process.stop()
    }
}

fn list<'a>(container: &'a Value, field: &str) -> &'a [Value] {
    container.get(field).map_or(&[], elements)
}

fn decoded(value: &Value) -> String {
    String::from_utf8(BASE64_STANDARD.decode(text(value)).unwrap()).unwrap()
}

/// As the kubelet writes them: each is a link through `..data`, which one rename leads to a new edition.
fn project<'a>(place: &Path, files: impl IntoIterator<Item = (&'a str, String)>) {
    let edition = format!("..{}", fastrand::u64(..));
    fs::create_dir_all(place.join(&edition)).unwrap();
    for (name, content) in files {
        fs::write(place.join(&edition).join(name), content).unwrap();
        if !place.join(name).is_symlink() {
            symlink(format!("..data/{name}"), place.join(name)).unwrap();
        }
    }
    symlink(edition, place.join("..next")).unwrap();
    fs::rename(place.join("..next"), place.join("..data")).unwrap();
}

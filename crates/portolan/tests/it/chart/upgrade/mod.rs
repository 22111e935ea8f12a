//! A data folder and a chart installation of the last release move to this one, by the changelog's steps and no others.
//!
//! That release made the fixture: see `record`.

mod record;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use portolan_testkit::{Client, ControlPlane, FLEET, Folder, Port, Portolan, eventually, kubeconfig, tools};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::container::Image;
use super::pods::{Node, OPERATOR};
use super::{DEPLOY, RELEASE, helm, printed};
use crate::fixtures::{PROGRAM, QUERY, each, elements, text};
use crate::pedia_clusters::condition;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/upgrade.tar.xz");
const SETTINGS: &str = "/api/v1/namespaces/shop/configmaps/settings";
const WORKLOADS: &str = "/apis/apps/v1/namespaces/analytics/deployments";

/// What a client of the last release held, and what it was told.
#[derive(Serialize, Deserialize)]
struct Witness {
    authority: String,
    /// The items that each token got for each path.
    answers: Vec<(String, String, Value)>,
}

/// For `chart` and `folder`.
type Witnesses = BTreeMap<String, Witness>;

#[test]
#[ignore = "needs a control plane and runc: run `cargo xtask test`"]
fn the_last_release_upgrades_with_its_history_policies_and_tokens() {
    if let Some(release) = env::var_os("PORTOLAN_UPGRADE_FROM") {
        record::fixture(release.as_ref());
    }
    let fixture = Folder::create();
    printed(Command::new("tar").args(["-xf", FIXTURE]).current_dir(fixture.path())).unwrap();
    let witnesses: Witnesses = serde_json::from_slice(&fs::read(fixture.join("witnesses.json")).unwrap()).unwrap();
    let (image, claims, ports) = (Image::current(), fixture.join("claims"), [(); 2].map(|()| Port::reserve()));
    let plane = ControlPlane::builder().backup(&fixture.join("etcd")).start();
    let (host, node) = (plane.client(), Node::new(&plane, image, &claims));
    // No step of the upgrade: each run's control plane has another port and authority.
    give_kubeconfig(&plane, &fixture);

    let mut server = Portolan::builder(PROGRAM).args(["--no-default-context"]).start();
    server.stop();
    fs::remove_dir_all(server.data_dir()).and_then(|()| fs::rename(fixture.join("data"), server.data_dir())).unwrap();
    back_up(&server, &fixture);
    server.restart_with(flags(&fixture));

    let workloads = host.get(WORKLOADS).ok().json()["items"].take();
    upgrade_chart(&plane, &fixture);
    let (pod, _operator) = (node.run(RELEASE, &ports[0]), node.run(OPERATOR, &ports[1]));
    let mut delete = shell(&plane, &fixture);
    delete.arg("./move-operator-group.sh && kubectl delete crd {applications,pipelines,modules}.apps.portolan.dev");
    printed(&mut delete).unwrap();
    assert_workloads_have_moved(host, elements(&workloads));

    condition(host, "east", "Ready", "Ready");
    host.patch(SETTINGS, &json!({"data": {"edition": "upgraded"}})).ok();
    assert_remembers(&server.url(), &witnesses["folder"]);
    assert_remembers(&format!("https://localhost:{}", ports[0].number()), &witnesses["chart"]);
    let account = host.with_token(&pod.token());
    for new in ["checks", "exemptions", "notifications"] {
        account.get(&format!("/apis/config.portolan.dev/v1alpha1/{new}")).ok();
    }
}

/// For the PediaCluster `east`, and for the context of that name.
fn give_kubeconfig(plane: &ControlPlane, fixture: &Folder) {
    let config = kubeconfig(&[plane.context("east")]);
    fixture.write("kubeconfig", &config);
    plane.client().patch("/api/v1/namespaces/fleet/secrets/east", &json!({"stringData": {"kubeconfig": config}})).ok();
}

/// The same for both releases.
fn flags(fixture: &Folder) -> Vec<String> {
    let file = |flag, name| format!("--{flag}={}", fixture.join(name).display());
    let rest = ["--all-contexts", "--resources=configmaps", "--history-age=36500d"].map(String::from);
    [file("kubeconfig", "kubeconfig"), file("token-auth-file", "tokens.csv")].into_iter().chain(rest).collect()
}

/// The last release has no such command, so the new program must copy its store and leave it as it is.
fn back_up(server: &Portolan, fixture: &Folder) {
    let (store, copy) = (server.data_dir().join("portolan.db"), fixture.join("backup.db"));
    let format = |file: &Path| -> i64 {
        let store = rusqlite::Connection::open(file).unwrap();
        store.query_row("SELECT format FROM portolan", [], |row| row.get(0)).unwrap()
    };
    let before = format(&store);
    printed(server.command().arg("backup").arg(&copy).arg("--data-dir").arg(server.data_dir())).unwrap();
    assert_eq!([format(&store), format(&copy)], [before; 2]);
}

/// Bash in `deploy`. Its next argument is what it runs.
fn shell(plane: &ControlPlane, home: &Folder) -> Command {
    let path = format!("{}:/usr/bin:/bin", tools::program("kubectl").with_file_name("").display());
    let mut bash = Command::new("bash");
    bash.env_clear().env("PATH", path).env("HOME", home.path()).env("KUBECONFIG", plane.kubeconfig_path());
    bash.current_dir(DEPLOY).arg("-c");
    bash
}

fn upgrade_chart(plane: &ControlPlane, home: &Folder) {
    let image = || {
        let deployment = plane.client().get("/apis/apps/v1/namespaces/fleet/deployments/atlas").ok().json();
        deployment["spec"]["template"]["spec"]["containers"][0]["image"].clone()
    };
    let before = image();
    let values = json!({"image": {"tag": "new"}, "operator": {"enabled": false}});
    helm(Some(plane), &["upgrade", "--reuse-values"], &values).unwrap();
    assert_ne!(image(), before, "or else no Pod would be replaced");
    printed(shell(plane, home).arg("kubectl apply -f operator/crds.yaml && ./move-operator-group.sh")).unwrap();
    let command = ["upgrade", "--reuse-values", "--take-ownership", "--force-conflicts"];
    helm(Some(plane), &command, &json!({"operator": {"enabled": true}})).unwrap();
}

/// They belong to the new Modules, which the new operator has gone through, and no Pod would restart.
fn assert_workloads_have_moved(host: &Client, before: &[Value]) {
    assert!(!before.is_empty());
    for old in before {
        let path = format!("{WORKLOADS}/{}", text(&old["metadata"]["name"]));
        let owner = text(&old["metadata"]["ownerReferences"][0]["name"]);
        let module = eventually("the operator has seen the Module", || {
            let module =
                host.get(&format!("/apis/workloads.portolan.dev/v1alpha1/namespaces/analytics/modules/{owner}"));
            Some(module.ok().json()).filter(|module| module["status"]["conditions"].is_array())
        });
        let new = host.get(&path).ok().json();
        assert_eq!(each(&new["metadata"]["ownerReferences"], "/uid"), [text(&module["metadata"]["uid"])]);
        assert_eq!([&new["metadata"]["uid"], &new["spec"]], [&old["metadata"]["uid"], &old["spec"]]);
    }
}

fn assert_remembers(url: &str, Witness { authority, answers }: &Witness) {
    let client = Client::new(url, authority);
    // The policy still holds, and holds back.
    let restricted = client.with_token(record::RESTRICTED_TOKEN);
    eventually("the sync goes on", || {
        restricted.get(&format!("{FLEET}/clusters/east{SETTINGS}")).text().contains("upgraded")
    });
    assert_eq!(restricted.get(&format!("{FLEET}/api/v1/namespaces/bank/configmaps")).status, 403);

    for (token, path, old) in answers {
        let mut new = client.with_token(token).get(path).ok().json()["items"].take();
        if path.starts_with(&format!("{QUERY}/changes")) {
            let latest = new.as_array_mut().unwrap().remove(0);
            assert!(latest.to_string().contains("upgraded"), "{latest}");
        }
        assert!(is_kept(old, &new), "{path} gave {old:#}, and now gives {new:#}");
    }
}

/// An answer may have gained fields, and nothing else.
fn is_kept(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old.iter().all(|(key, old)| is_kept(old, &new[key])),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_kept(old, new))
        }
        _ => old == new,
    }
}

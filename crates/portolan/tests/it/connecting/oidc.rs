//! The `oidc` auth-provider, with an issuer that honours each refresh token once.

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpStream;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use portolan_testkit::{Context, Folder, Kubectl, eventually, kubeconfig};
use serde_json::{Value, json};

use super::{Lab, kubectl_connects, lab, outcome, serve, wait_for_copy};
use crate::authentication::issuer::{Key, now};
use crate::https::{self, Answer};
use crate::pedia_clusters::{CLUSTERS, base64, pedia_cluster, portolan};

/// Portolan refreshes a token that has less than 30 seconds left.
const SHORT_LIFE: i64 = 32;

/// While a test holds it, the user `slow` has spent a token and waits for the next.
static SLOW_ANSWER: Mutex<()> = Mutex::new(());

#[derive(Default, Clone, Copy)]
struct Login {
    refreshes: usize,
    /// Many issuers end the login when a spent token comes back.
    reuses: usize,
}

/// A user's refresh tokens are `USER.0`, `USER.1` and so on.
pub(super) struct Issuer {
    url: String,
    logins: Arc<Mutex<BTreeMap<String, Login>>>,
    folder: Folder,
}

impl Issuer {
    pub(super) fn start() -> Self {
        let (logins, own_url) = (Arc::<Mutex<BTreeMap<String, Login>>>::default(), Arc::new(OnceLock::<String>::new()));
        let (shared, url, key) = (Arc::clone(&logins), Arc::clone(&own_url), Key::rsa());
        let (url, certificate) = https::serve(move |path, body, _| {
            let url = url.wait();
            let spent = form_urlencoded::parse(body).find(|(name, _)| name == "refresh_token").unwrap_or_default().1;
            Answer::Json(match (path, spent.split_once('.')) {
                ("/keys", _) => json!({"keys": [key.published("only")]}),
                ("/token", Some((user, number))) => {
                    let mut logins = shared.lock().unwrap();
                    let login = logins.entry(user.to_owned()).or_default();
                    if number != login.refreshes.to_string() {
                        login.reuses += 1;
                        return Answer::Unavailable;
                    }
                    login.refreshes += 1;
                    let (expiry, next) = (now() + SHORT_LIFE, format!("{user}.{}", login.refreshes));
                    let claims = json!({"iss": url, "aud": "cli", "exp": expiry, "sub": user, "jti": login.refreshes, "groups": ["system:masters"]});
                    drop(logins);
                    let _turn = (user == "slow").then(|| SLOW_ANSWER.lock());
                    let id_token = key.sign(json!({"alg": "RS256", "kid": "only"}), &claims);
                    json!({"access_token": "a", "token_type": "Bearer", "id_token": id_token, "refresh_token": next})
                }
                _ => {
                    json!({"issuer": url, "jwks_uri": format!("{url}/keys"), "token_endpoint": format!("{url}/token")})
                }
            })
        });
        own_url.set(url.clone()).unwrap();
        let folder = Folder::create();
        folder.write("issuer.crt", certificate);
        Self { url, logins, folder }
    }

    pub(super) fn flags(&self) -> [String; 4] {
        let (url, authority) = (&self.url, self.folder.join("issuer.crt"));
        let (client, groups) = ("--oidc-client-id=cli".into(), "--oidc-groups-claim=groups".into());
        [format!("--oidc-issuer-url={url}"), format!("--oidc-ca-file={}", authority.display()), client, groups]
    }

    fn user(&self, refresh_token: &str) -> Value {
        let authority = base64(&fs::read_to_string(self.folder.join("issuer.crt")).unwrap());
        let config = json!({
            "idp-issuer-url": self.url, "idp-certificate-authority-data": authority,
            "client-id": "cli", "refresh-token": refresh_token,
        });
        json!({"auth-provider": {"name": "oidc", "config": config}})
    }

    fn login(&self, user: &str) -> Login {
        self.logins.lock().unwrap().get(user).copied().unwrap_or_default()
    }

    fn wait_for_refreshes(&self, user: &str, more: usize) {
        let wanted = self.login(user).refreshes + more;
        eventually("the token is refreshed", || {
            assert_eq!(self.login(user).reuses, 0);
            self.login(user).refreshes >= wanted
        });
    }
}

fn context(name: &str, refresh_token: &str) -> Context {
    Context { user: lab().issuer.user(refresh_token), ..lab().plane.context(name) }
}

fn without_tokens(kubeconfig: &Path) -> Value {
    let mut config = Kubectl::new(kubeconfig).json(&["config", "view", "--raw"]);
    for user in config["users"].as_array_mut().unwrap() {
        let settings = user["user"]["auth-provider"]["config"].as_object_mut().unwrap();
        settings.retain(|name, _| !name.ends_with("-token"));
    }
    config
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_refresh_token_that_works_once_is_shared_among_contexts_processes_and_kubectl() {
    let (issuer, folder) = (&lab().issuer, Folder::create());
    let target = folder.write("target", kubeconfig(&[context("east", "ann.0")]));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    let file = folder.join("config");
    symlink(&target, &file).unwrap();
    // Text that YAML would take for a flag, were it written bare.
    Kubectl::new(&file).run(&["config", "set-context", "west", "--cluster=east", "--user=east", "--namespace=no"]);
    eventually("the cluster trusts the issuer", || kubectl_connects(&file, "east"));
    let before = without_tokens(&file);

    let mut servers = [serve(&file, &["--all-contexts"]), serve(&file, &["--all-contexts"])];
    for server in &servers {
        assert_eq!([outcome(server, "east"), outcome(server, "west")], [Ok(()), Ok(())]);
    }
    issuer.wait_for_refreshes("ann", 2);
    servers[1].stop();
    servers[0].restart();
    issuer.wait_for_refreshes("ann", 1);
    servers[0].stop();

    kubectl_connects(&file, "west").unwrap();
    assert_eq!(issuer.login("ann").reuses, 0);
    assert_eq!(without_tokens(&file), before);
    assert!(file.is_symlink() && fs::metadata(&file).unwrap().permissions().mode() & 0o777 == 0o640);
    assert!(servers.iter().all(|server| !server.log().contains("ann.") && !server.log().contains("is down")));
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn new_tokens_that_no_file_can_take_are_kept_in_memory() {
    let Lab { plane, issuer, .. } = lab();
    let server = portolan().args(["--no-default-context"]).start();
    let spec = json!({
        "kubeconfig": base64(&kubeconfig(&[context("east", "bea.0")])),
        "syncResources": [{"group": "", "resources": ["namespaces"]}],
    });
    server.client().post(CLUSTERS, &pedia_cluster("east", spec)).ok();
    issuer.wait_for_refreshes("bea", 3);
    plane.client().post("/api/v1/namespaces", &json!({"metadata": {"name": "after-refreshes"}})).ok();
    wait_for_copy(&server, "east", "/api/v1/namespaces/after-refreshes");
    assert_eq!(server.log().matches("which cannot be saved").count(), 1);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_refused_token_is_explained_and_a_new_login_needs_no_restart() {
    let folder = Folder::create();
    let file = folder.write("config", kubeconfig(&[context("east", "cai.hunter2")]));
    let server = serve(&file, &[]);
    let said = outcome(&server, "east").unwrap_err();
    assert!(said.contains("log in again") && !said.contains("hunter2"), "{said}");
    folder.write("config", kubeconfig(&[context("east", "cai.0")]));
    wait_for_copy(&server, "east", super::SYSTEM_NAMESPACE);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn new_tokens_leave_the_rest_of_the_file_as_it_was_typed() {
    let folder = Folder::create();
    let file = folder.write("config", kubeconfig(&[context("east", "tidy.0")]));
    let yaml = Kubectl::new(&file).run(&["config", "view", "--raw"]);
    let typed = format!("# Ask the platform team\n\n{}", yaml.replace("tidy.0", "'tidy.0'   # from the portal"));
    fs::write(&file, &typed).unwrap();

    // The first refresh adds an ID token, and the second replaces it.
    let mut server = serve(&file, &[]);
    eventually("two tokens are spent", || lab().issuer.login("tidy").refreshes >= 2);
    server.stop();
    let saved = fs::read_to_string(&file).unwrap();
    let (ids, rest): (Vec<_>, Vec<_>) = saved.split_inclusive('\n').partition(|line| line.contains("id-token: ey"));
    let latest = format!("tidy.{}", lab().issuer.login("tidy").refreshes);
    assert_eq!((ids.len(), rest.concat()), (1, typed.replace("tidy.0", &latest)));
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_stop_during_a_refresh_does_not_lose_the_new_token() {
    let (folder, delay) = (Folder::create(), SLOW_ANSWER.lock());
    let file = folder.write("config", kubeconfig(&[context("east", "slow.0")]));
    let mut server = serve(&file, &[]);
    eventually("the token is spent", || lab().issuer.login("slow").refreshes == 1);
    let address = server.url().replace("https://", "");
    std::thread::scope(|scope| {
        scope.spawn(|| server.stop());
        eventually("it no longer listens", || TcpStream::connect(&address).is_err());
        drop(delay);
    });
    assert!(fs::read_to_string(&file).unwrap().contains("slow.1"));
}

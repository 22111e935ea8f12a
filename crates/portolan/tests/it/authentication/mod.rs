//! Who the server takes a caller for.

pub(crate) mod authority;
pub(crate) mod issuer;
mod login;
mod oidc;
mod parity;
mod reloading;
mod watches;

use portolan_testkit::{Client, Identity, Portolan, Response};
use serde_json::{Value, json};

const REVIEWS: &str = "/apis/authentication.k8s.io/v1/selfsubjectreviews";

fn review(client: &Client) -> Response {
    client.post(REVIEWS, &json!({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}))
}

/// The user, or else the status of the refusal.
fn who(client: &Client) -> Value {
    let response = review(client);
    if response.status == 201 { response.json()["status"]["userInfo"].take() } else { response.status.into() }
}

pub(crate) fn presenting(server: &Portolan, identity: &Identity) -> Client {
    let authority = std::fs::read_to_string(server.data_dir().join("ca.crt")).unwrap();
    Client::presenting(&server.url(), &authority, identity)
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_says_who_you_are_in_every_context() {
    let folder = portolan_testkit::Folder::create();
    let tokens = folder.write("tokens.csv", "sesame,dev,7,shop\n");
    let server = crate::fixtures::conformance_builder().args(["--token-auth-file"]).args([tokens]).start();
    for context in ["fleet", "east", "portolan"] {
        let kubectl = server.kubectl().context(context);
        crate::fixtures::assert_has(&kubectl.run(&["auth", "whoami"]), &["admin", "system:masters"]);
        assert_eq!(
            kubectl.json(&["auth", "whoami", "--token=sesame"])["status"]["userInfo"],
            json!({"username": "dev", "uid": "7", "groups": ["shop", "system:authenticated"]})
        );
    }
}

//! Entries that are odd, and servers that have no TLS.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use portolan_testkit::{Context, Folder, Kubectl, kubeconfig};
use serde_json::json;

use super::{kubectl_connects, lab, outcome, serve};
use crate::pedia_clusters::base64;

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn an_odd_entry_stops_only_the_context_that_uses_it() {
    let (folder, plane) = (Folder::create(), &lab().plane);
    let (url, authority) = (plane.url(), base64(&plane.ca_pem()));
    let text = format!(
        "current-context: good
clusters:
- name: good
  cluster: {{server: '{url}', certificate-authority-data: {authority}, insecure-skip-tls-verify: no, extensions: null}}
- {{name: empty, cluster: null}}
- cluster: {{server: nameless}}
contexts:
- {{name: good, context: {{cluster: good, user: good, namespace: null}}}}
- {{name: odd, context: {{cluster: good, user: odd}}}}
- {{name: no-cluster, context: {{user: good}}}}
- {{name: no-user, context: {{cluster: good, user: gone}}}}
users:
- {{name: good, user: {{token: admin, exec: null}}}}
- {{name: odd, user: {{exec: {{command: 'true', interactiveMode: Sometimes}}}}}}
- {{name: unused, user: {{auth-provider: {{name: gcp, config: null}}}}}}
- {{name: bare, user: {{exec: {{command: 'true', env: [{{name: A}}], args: null}}}}}}
"
    );
    let file = folder.write("config", text);
    kubectl_connects(&file, "good").unwrap();
    assert_eq!(outcome(&serve(&file, &[]), "good"), Ok(()));

    let server = serve(&file, &["--all-contexts"]);
    assert_eq!(outcome(&server, "good"), Ok(()));
    for (context, cause) in
        [("odd", "user.exec.interactiveMode"), ("no-cluster", "cluster"), ("no-user", r#"no user called "gone""#)]
    {
        assert!(kubectl_connects(&file, context).is_err(), "{context}");
        let said = outcome(&server, context).unwrap_err();
        assert!(said.split_once("retried").unwrap().1.contains(cause), "{said}");
    }
}

#[test]
#[ignore = "needs kubectl: run `cargo xtask test`"]
fn no_credential_goes_to_an_http_server() {
    let (listener, heard) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(String::new())));
    let (url, requests) = (format!("http://{}", listener.local_addr().unwrap()), Arc::clone(&heard));
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            let head = BufReader::new(&socket).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            requests.lock().unwrap().extend(head.map(|line| line.to_lowercase() + "\n"));
            _ = socket.write_all(b"HTTP/1.1 401 Unauthorized\r\nconnection: close\r\ncontent-length: 0\r\n\r\n");
        }
    });
    let folder = Folder::create();
    let exec =
        json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "touch", "args": [folder.join("ran")]});
    let contexts = [
        ("token", json!({"token": "hunter2", "as": "alice"})),
        ("file", json!({"tokenFile": folder.write("token", "hunter2")})),
        ("password", json!({"username": "me", "password": "hunter2"})),
        ("plugin", json!({"exec": exec})),
    ];
    let contexts = contexts.map(|(name, user)| Context { name: name.into(), cluster: json!({"server": url}), user });
    let file = folder.write("config", kubeconfig(&contexts));
    let assert_nothing_was_sent = || {
        let heard = std::mem::take(&mut *heard.lock().unwrap());
        assert!(heard.contains("impersonate-user: alice") && !heard.contains("authorization"), "{heard}");
        assert!(!folder.join("ran").exists());
    };

    for context in &contexts {
        Kubectl::new(&file).context(&context.name).try_run(&["get", "--raw", "/version"]).unwrap_err();
    }
    assert_nothing_was_sent();
    let server = serve(&file, &["--all-contexts"]);
    for context in &contexts {
        let said = outcome(&server, &context.name).unwrap_err();
        assert!(said.contains("none are sent to an http:// address"), "{said}");
    }
    assert_nothing_was_sent();
}

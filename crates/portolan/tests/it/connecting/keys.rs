//! Forms of keys and certificates, the client's and the server's.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use portolan_testkit::{Context, DatabaseServer, Engine, Folder, Identity, Pooler, kubeconfig};

use super::openssl::{OpenSsl, P256, P384, P521};
use super::{Lab, kubectl_connects, lab, outcome, serve};
use crate::pedia_clusters::portolan;

enum Expected {
    Works,
    /// kubectl fails too.
    Fails(&'static str),
    OnlyKubectlWorks(&'static str),
}

use Expected::*;

/// Each is served as `NAME.test`.
pub(super) fn server_flags(openssl: &OpenSsl) -> Vec<String> {
    let named = |name: &str, key: &str| format!("{key} -addext subjectAltName=DNS:{name}.test");
    openssl.issue("p521", &named("p521", P521));
    openssl.issue("sha512", &named("sha512", &format!("{P256} -sha512")));
    openssl.issue("short", &named("short", "rsa:1024"));
    openssl.issue("nameless", &format!("{P256} -x509v1"));
    openssl.self_signed("alone", &named("alone", &format!("{P256} -subj /CN=alone")));
    let flag = |name, host| {
        let [certificate, key] = ["crt", "key"].map(|kind| openssl.path(&format!("{name}.{kind}")));
        format!("--tls-sni-cert-key={certificate},{key}:{host}.test")
    };
    let servers = ["p521", "sha512", "short", "nameless", "alone"].map(|name| flag(name, name));
    [flag("alone", "misnamed"), format!("--client-ca-file={}", openssl.path("ca.crt"))]
        .into_iter()
        .chain(servers)
        .collect()
}

/// Returns Portolan's log.
fn check(cases: &[(Context, Expected)]) -> String {
    let (folder, contexts) = (Folder::create(), Vec::from_iter(cases.iter().map(|(context, _)| context.clone())));
    let file = folder.write("config", kubeconfig(&contexts));
    let server = serve(&file, &["--all-contexts"]);
    let is_wrong = |(Context { name, .. }, expected): &(Context, Expected)| {
        let (theirs, ours) = (kubectl_connects(&file, name).map(drop), outcome(&server, name));
        let is_right = match (expected, &theirs, &ours) {
            (Works, Ok(()), Ok(())) => true,
            (Fails(cause), Err(_), Err(said)) | (OnlyKubectlWorks(cause), Ok(()), Err(said)) => said.contains(cause),
            _ => false,
        };
        (!is_right).then(|| format!("{name}: kubectl gives {theirs:?}, and Portolan {ours:?}\n"))
    };
    let wrong: String = cases.iter().filter_map(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong}");
    server.log()
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_client_certificate_works_as_with_kubectl_or_its_flaw_is_named() {
    let Lab { plane, openssl, .. } = lab();
    let (rsa, p256, p521) = (openssl.issue("rsa", "rsa:2048"), openssl.issue("ec", P256), openssl.issue("big", P521));
    let with_key = |identity: &Identity, key: String| Identity { key, ..identity.clone() };
    let [pkcs1, sec1] = ["rsa", "big"].map(|name| openssl.run(&format!("pkey -in {name}.key -traditional")));
    let encrypted = |form: &str| with_key(&rsa, openssl.run(&format!("pkey -in rsa.key -passout pass:sesame {form}")));
    let both = format!("Bag Attributes\n{}{}", p256.key, p256.certificate).replace('\n', "\r\n");
    let after_parameters = openssl.run("ecparam -name prime256v1") + &openssl.run("ec -in ec.key");
    let expired = format!("{P256} -not_before 20200101000000Z -not_after 20210101000000Z");
    let cases = [
        ("version-1", openssl.issue("old", "rsa:2048 -x509v1"), Works),
        ("p384", openssl.issue("p384", P384), Works),
        ("p521", p521.clone(), Works),
        ("p521-sec1", with_key(&p521, sec1.clone()), Works),
        ("ed25519", openssl.issue("ed25519", "ed25519"), Works),
        ("pkcs1-as-pkcs8", with_key(&rsa, pkcs1.replace("RSA PRIVATE", "PRIVATE")), Works),
        ("sec1-as-pkcs8", with_key(&p521, sec1.replace("EC PRIVATE", "PRIVATE")), Works),
        ("pkcs8-as-pkcs1", with_key(&rsa, rsa.key.replace("PRIVATE KEY", "RSA PRIVATE KEY")), Works),
        ("no-public-half", with_key(&p256, openssl.run("ec -in ec.key -no_public")), Works),
        ("after-parameters", with_key(&p256, after_parameters), Works),
        ("one-file", Identity { certificate: both.clone(), key: both }, Works),
        ("rsa-1024", openssl.issue("weak", "rsa:1024"), OnlyKubectlWorks("a 1024-bit RSA key")),
        ("encrypted", encrypted("-aes128"), Fails("encrypted with a passphrase")),
        ("encrypted-pkcs1", encrypted("-aes128 -traditional"), Fails("encrypted with a passphrase")),
        ("other-key", with_key(&p521, openssl.issue("other", P521).key), Fails("give a matching pair")),
        ("other-kind", with_key(&rsa, p256.key.clone()), Fails("give a matching pair")),
        ("swapped", Identity { certificate: rsa.key.clone(), key: rsa.certificate.clone() }, Fails("swap them")),
        ("no-key", with_key(&rsa, String::new()), Fails("client-key is missing")),
        ("secp256k1", openssl.issue("coin", "ec -pkeyopt ec_paramgen_curve:secp256k1"), Fails("is for secp256k1")),
        ("expired", openssl.issue("expired", &expired), Fails("expired at 2021-01-01")),
    ];
    let log = check(&cases.map(|(name, identity, expected)| (plane.context(name).with_identity(&identity), expected)));
    assert!(rsa.key.lines().chain(p256.key.lines()).all(|line| line.len() < 20 || !log.contains(line)));
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_server_is_trusted_as_by_kubectl_or_its_flaw_is_named() {
    let Lab { plane, openssl, .. } = lab();
    // It has the real authority's name, and another key.
    openssl.self_signed("impostor", &format!("{P521} -subj /CN=ca"));
    let cases = [
        ("p521", "ca", Works),
        ("sha512", "ca", Works),
        ("alone", "alone", Works),
        ("p521", "p521", Works),
        ("p521", "impostor", Fails("must be the CA that signed")),
        ("p521", "sha512", Fails("must be the CA that signed")),
        ("misnamed", "alone", Fails("set tls-server-name")),
        ("alone", "ca", Fails("give that very certificate")),
        ("nameless", "ca", Fails("X.509 version 1")),
        ("short", "ca", OnlyKubectlWorks("a 1024-bit RSA key")),
    ];
    check(&cases.map(|(host, trusted, expected)| {
        let authority = openssl.read(&format!("{trusted}.crt"));
        let mut context = Context::new(&format!("{host}-by-{trusted}"), &plane.url(), &authority).with_token("admin");
        context.cluster["tls-server-name"] = format!("{host}.test").into();
        (context, expected)
    }));
}

#[test]
#[ignore = "needs a database server"]
fn a_database_may_have_a_p521_certificate() {
    let (openssl, database) = (OpenSsl::new(), DatabaseServer::shared(Engine::Postgres));
    openssl.issue("pooler", &format!("{P521} -addext subjectAltName=IP:127.0.0.1"));
    let [authority, certificate, key] = ["ca.crt", "pooler.crt", "pooler.key"].map(|file| openssl.path(file));
    // The pooler may run as another user.
    for path in [openssl.path(""), key.clone()] {
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }
    let pooler = Pooler::start(database, &format!("client_tls_cert_file = {certificate}\nclient_tls_key_file = {key}"));
    let url = database.create_database();
    portolan().args(["--role", "api", "--storage", &format!("{}?sslrootcert={authority}", pooler.url(&url))]).start();
    assert_eq!(database.run(&url, "SELECT count(*) FROM portolan"), "1");
}

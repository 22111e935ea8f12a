//! Flags given as variables and as keys of a file.

use portolan_testkit::{Folder, Portolan, PortolanBuilder};
use serde_json::json;

use crate::fixtures::*;

fn clusters(server: &Portolan) -> String {
    each(&server.client().get(CLUSTERS).ok().json()["items"], "/metadata/name").join(",")
}

#[test]
fn a_flag_wins_over_a_variable_and_a_variable_over_the_file() {
    let folder = Folder::create();
    let secret = object("v1", "Secret", "login", json!({"data": {"password": "c2VzYW1l"}}));
    let dump = folder.write("dump.json", lines(&[secret, pod("web", "web")])).display().to_string();
    let text = format!("snapshot:\n  file: {dump}\nstore-secret-values: true\nexclude: [po]\nmax-requirements: 1\n");
    let config = folder.write("config.yaml", text);
    let summary = |builder: PortolanBuilder| {
        let server = builder.start();
        let secrets = server.fleet().get("/api/v1/secrets").ok().json();
        let [pods, selector] =
            ["pods", "secrets?labelSelector=a,b"].map(|path| server.fleet().get(&format!("/api/v1/{path}")));
        format!("{} {} {} {}", clusters(&server), secrets["items"][0]["data"]["password"], pods.status, selector.status)
    };
    assert_eq!(summary(Portolan::builder(PROGRAM).args(["--config"]).args([&config])), r#"file "c2VzYW1l" 404 400"#);
    let with_variables = || {
        Portolan::builder(PROGRAM)
            .env("PORTOLAN_CONFIG", &config)
            .env("PORTOLAN_SNAPSHOT", format!("one={dump},two={dump}"))
            .env("PORTOLAN_STORE_SECRET_VALUES", "0")
            .env("PORTOLAN_MAX_REQUIREMENTS", "2")
    };
    assert_eq!(summary(with_variables()), r#"one,two "" 404 200"#);
    let flags =
        [&format!("--snapshot=flag={dump}"), "--store-secret-values", "--exclude=nodes", "--max-requirements=1"];
    assert_eq!(summary(with_variables().args(flags)), r#"flag "c2VzYW1l" 200 400"#);
}

#[test]
fn a_bad_setting_is_named_wherever_it_was_given() {
    let folder = Folder::create();
    let refusal = |builder: PortolanBuilder| builder.args(["--demo"]).try_start().err().unwrap();
    let with_file =
        |text| refusal(Portolan::builder(PROGRAM).env("PORTOLAN_CONFIG", folder.write("config.yaml", text)));
    assert_has(&with_file("histroy-age: 1d"), &["config.yaml", "histroy-age", "nearest is history-age"]);
    assert_has(&with_file("zzz: 1"), &["no flag --zzz", "--help lists them"]);
    assert_has(&with_file("history-age: [1d]"), &["config.yaml", "history-age", "one value"]);
    assert_has(&with_file("history-age: soon"), &["history-age", "soon", "7d"]);
    assert_has(&with_file("- a list"), &["config.yaml"]);
    assert_has(&refusal(Portolan::builder(PROGRAM).env("PORTOLAN_HISTORY_SIZE", "big")), &["history-size", "500Mi"]);
    assert_has(&refusal(Portolan::builder(PROGRAM).args(["--snapshot=East=x"])), &["East", "lower-case"]);

    let error = with_file("storage: oracle://scott:tiger@127.0.0.1/fleet");
    assert!(error.contains("sqlite://PATH") && !error.contains("tiger"), "{error}");
}

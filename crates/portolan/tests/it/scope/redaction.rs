//! The credentials that are removed by default, and `--redact`.

use super::*;

#[test]
fn no_credential_reaches_the_store_or_an_answer() {
    let cases = include_str!("../../data/credentials.yaml");
    // The word itself, in base64, and the starts of the encoded values that hold it.
    let traces = ["CANARY", "Q0FOQVJZ", "eyJyZWdpc3RyeS5l", "UEsDBBQAAAAI", "eyJzdHJpbmdEYXRh", "H4sIAAAAAAAC"];
    assert_has(cases, &traces);
    let snapshots = Snapshots::start(&[("east", &[pod("web", "web")])]);
    assert_eq!(snapshots.reload("east", cases), "Ready");
    let then = jiff::Timestamp::now();
    assert_eq!(snapshots.reload("east", &cases.replace("CANARY", "CANARY2")), "Ready");

    let everything = format!("{COLLECTIONS}/any?groups=*");
    assert_eq!(keys(snapshots.server.client().get(&everything)).len(), cases.matches("\nkind: ").count());
    let paths = [format!("{everything}&at={then}"), format!("{QUERY}/changes"), format!("{QUERY}/diffs?from={then}")];
    let answers: String =
        paths.iter().chain([&everything]).map(|it| snapshots.server.client().get(it).ok().text()).collect();
    assert_has(&answers, &["openshift.io/token-secret.value", "u-example", "termination", r#""redacted":true"#]);
    for trace in traces {
        assert!(!answers.contains(trace) && !has_trace(&snapshots.server, trace), "{trace} in {answers}");
    }
}

#[test]
fn a_further_path_is_scrubbed_from_objects_history_and_dictionaries() {
    // Enough is logged for the ConfigMaps to get a dictionary, which learns the password that they all have.
    let objects = |round: u32| {
        let value = |index| format!("login=sesame-sesame {}", format!("{round} {index} ").repeat(150));
        let mut objects: Vec<_> = (0..300).map(|index| config_map(&format!("map-{index}"), &value(index))).collect();
        let env = json!([{"name": "LOGIN", "value": format!("sesame-{round}")}]);
        objects.push(object("v1", "Pod", "web", json!({"spec": {"containers": [{"name": "main", "env": env}]}})));
        objects.push(object("example.com/v1", "Widget", "kept", json!({"data": {"value": "plain"}})));
        objects
    };
    let mut snapshots = Snapshots::start(&[("east", &objects(0))]);
    (1..6).for_each(|round| snapshots.replace("east", &objects(round)));
    let in_dictionaries = |server: &Portolan| {
        let database = rusqlite::Connection::open(server.data_dir().join("portolan.db")).unwrap();
        let count = "SELECT count(*) FROM dictionaries WHERE instr(content, CAST('sesame' AS BLOB))";
        database.query_row(count, [], |row| row.get::<_, i64>(0)).unwrap()
    };
    assert!(in_dictionaries(&snapshots.server) > 0);

    let flags = [&snapshots.flag("east"), "--redact=cm:data", "--redact=..env[].value"].map(String::from);
    snapshots.server.restart_with(flags);
    assert!(!has_trace(&snapshots.server, "sesame"));
    let (fleet, root) = (snapshots.server.fleet(), snapshots.server.client());
    assert_eq!(fleet.get("/api/v1/namespaces/shop/configmaps/map-0").ok().json()["data"], json!({"value": ""}));
    assert_eq!(fleet.get("/apis/example.com/v1/namespaces/shop/widgets/kept").ok().json()["data"]["value"], "plain");
    // The password changed in each round, and that is all that history now says. The restart changed nothing.
    let changes = root.get(&format!("{QUERY}/changes?names=web,map-0")).ok();
    assert_eq!(elements(&changes.json()["items"]).len(), 10, "{}", changes.text());
    assert!(!changes.text().contains("sesame") && changes.text().contains("redacted"), "{}", changes.text());
}

#[test]
fn a_further_path_for_an_object_that_has_a_hash_neither_invents_nor_hides_a_change() {
    let secret = |value: &str, round: &str| {
        let metadata = json!({"labels": {"owner": "ann", "team": "shop", "round": round}});
        [object("v1", "Secret", "token", json!({"metadata": metadata, "data": {"key": value}}))]
    };
    let mut snapshots = Snapshots::start(&[("east", &secret("b25l", "0"))]);
    snapshots.replace("east", &secret("dHdv", "0"));
    let (then, mut flags) = (jiff::Timestamp::now(), vec![snapshots.flag("east")]);
    // The last start adds none.
    for label in ["team", "owner", "absent", ""] {
        flags.extend((!label.is_empty()).then(|| format!("--redact=secrets:metadata.labels.{label}")));
        snapshots.server.restart_with(&flags);
    }
    let paths = |path: &str| -> Vec<String> {
        let items = snapshots.server.client().get(&format!("{QUERY}/{path}")).ok().json()["items"].take();
        elements(&items).iter().map(|item| each(&item["fields"], "/path").join(" ")).collect()
    };
    snapshots.replace("east", &secret("dHdv", "1"));
    assert_eq!(paths(&format!("diffs?resources=/secrets&from={then}")), ["metadata.labels.round"]);
    snapshots.replace("east", &secret("dGhyZWU=", "1"));
    assert_eq!(paths("changes?resources=/secrets"), ["data", "metadata.labels.round", "data"]);
}

#[test]
fn managed_fields_come_and_go_with_their_flag_and_are_no_change() {
    let pod = |manager: &str, app: &str| {
        let mut pod = pod("web", app);
        pod["metadata"]["managedFields"] = json!([{"manager": "helm", "fieldsV1": {format!("f:{manager}"): {}}}]);
        [pod]
    };
    let mut snapshots = Snapshots::start(&[("east", &pod("sesame", "a"))]);
    let stored = |server: &Portolan| server.fleet().get("/api/v1/namespaces/shop/pods/web").ok().text();
    snapshots.server.restart_with([snapshots.flag("east"), "--keep-managed-fields".into()]);
    assert_has(&stored(&snapshots.server), &["f:sesame"]);
    snapshots.replace("east", &pod("sesame2", "b"));
    let changes = snapshots.server.client().get(&format!("{QUERY}/changes")).ok().json();
    let paths = Vec::from_iter(elements(&changes["items"]).iter().map(|item| each(&item["fields"], "/path").join(" ")));
    assert_eq!(paths, ["metadata.labels.app"]);
    snapshots.server.restart_with([snapshots.flag("east")]);
    assert!(!stored(&snapshots.server).contains("managedFields") && !has_trace(&snapshots.server, "sesame"));
}

#[test]
fn a_mistaken_path_or_type_stops_the_start() {
    for (flag, words) in [
        ("--redact=cm:data[", "column"),
        ("--redact=cm,secrets:data", "does not name a type"),
        ("--redact=cm:{.data}", "no braces"),
        ("--redact=$.data", "no braces"),
        ("--redact=cm:/data", "no braces"),
        ("--redact=confgmaps:data", "no known type"),
        ("--redact=configmaps.core:data", "no known type"),
        ("--redact=configmaps.data", "a colon follows the type"),
    ] {
        assert_has(&Portolan::builder(PROGRAM).args(["--demo", flag]).try_start().err().unwrap(), &[words]);
    }
}

#[test]
fn a_custom_type_needs_its_group_until_it_is_stored_and_is_shown_while_it_matches_nothing() {
    let widget = object("example.com/v1", "Widget", "knob", json!({"spec": {"pin": "sesame"}}));
    let builder = Portolan::builder(PROGRAM).args(["--redact=wigdets.example.com:spec.pin"]);
    let mut snapshots = Snapshots::start_with(builder, &[("east", &[widget])]);
    assert_has(&problems(snapshots.server.client(), "east"), &["--redact", "wigdets.example.com", "hides nothing"]);
    snapshots.server.restart_with([snapshots.flag("east"), "--redact=widgets:spec.pin".into()]);
    assert_eq!((&*problems(snapshots.server.client(), "east"), has_trace(&snapshots.server, "sesame")), ("", false));
}

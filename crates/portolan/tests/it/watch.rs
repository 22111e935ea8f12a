//! Watches, fed by reloading snapshots.

use portolan_testkit::{FLEET, Portolan, Stream, eventually};
use serde_json::{Value, json};

use crate::fixtures::*;

const PODS: &str = "/api/v1/pods";

/// A watch of what happens from now on.
fn from_now(server: &Portolan, path: &str, parameters: &[(&str, &str)]) -> Stream {
    watch(server.client(), path, &[parameters, &[("resourceVersion", &revision(server))]].concat())
}

fn until_the_end(mut stream: Stream) -> Vec<Value> {
    std::iter::from_fn(|| stream.event()).collect()
}

fn on_node(mut pod: Value, node: &str) -> Value {
    pod["spec"]["nodeName"] = node.into();
    pod
}

#[test]
fn an_object_that_starts_or_stops_matching_is_added_or_deleted() {
    let snapshots = Snapshots::start(&[("east", &[pod("a", "db")])]);
    let selectors = [("labelSelector", "app=web"), ("fieldSelector", "spec.nodeName=~^big"), ("text", "WEB big")];
    let streams = selectors.map(|selector| from_now(&snapshots.server, &format!("{FLEET}{PODS}"), &[selector]));
    for (app, node) in [("db", "small"), ("web", "big-1"), ("web", "big-2"), ("db", "small"), ("web", "big-3")] {
        snapshots.replace("east", &[on_node(pod("a", app), node)]);
    }
    snapshots.replace("east", &[pod("other", "db")]);
    for mut stream in streams {
        let mut next = || stream.event().map(|event| json!([event["type"], event["object"]["spec"]["nodeName"]]));
        // One that stops matching is shown as it last matched.
        for expected in
            [["ADDED", "big-1"], ["MODIFIED", "big-2"], ["DELETED", "big-2"], ["ADDED", "big-3"], ["DELETED", "big-3"]]
        {
            assert_eq!(next(), Some(json!(expected)));
        }
    }
}

#[test]
fn a_watch_by_the_labels_of_a_namespace_or_node_ends_when_others_have_them() {
    let contents = |app: &str, [shop, other]: [&str; 2]| {
        let labelled = |kind, name, team| {
            object("v1", kind, name, json!({"metadata": {"namespace": "", "labels": {"team": team}}}))
        };
        let places = ["Namespace", "Node"].map(|kind| [labelled(kind, "shop", shop), labelled(kind, "other", other)]);
        [places.concat(), vec![on_node(pod("a", app), "shop")]].concat()
    };
    let snapshots = Snapshots::start(&[("east", &contents("db", ["red", "green"]))]);
    let (client, path, start) = (snapshots.server.client(), format!("{FLEET}{PODS}"), revision(&snapshots.server));
    let selectors = ["namespace-label:team=red", "node-label:team=red"];
    let open = |selector| {
        watch(client, &path, &[("fieldSelector", selector), ("namespaces", "shop"), ("resourceVersion", &start)])
    };
    let mut streams = selectors.map(open);
    // No other Namespace or Node is selected by this.
    snapshots.replace("east", &contents("web", ["red", "blue"]));
    streams.iter_mut().for_each(|stream| assert_events(stream, &["MODIFIED east/shop/a"]));
    snapshots.replace("east", &contents("web", ["blue", "blue"]));
    // One that resumes is told so before any event, since those would be judged by the present labels.
    for mut stream in streams.into_iter().chain(selectors.map(open)) {
        assert_status(&stream.event().unwrap()["object"], 410, &["selected labels"]);
    }
    let changes =
        get(client, &format!("{QUERY}/changes"), &[("fieldSelector", selectors[0]), ("watch", "true")]).send();
    assert_refused(&changes, 400, &["changes with other objects", "name the namespaces"]);
}

#[test]
fn a_watch_keeps_to_its_cluster_object_or_collection() {
    let deployment = |replicas: u8| object("apps/v1", "Deployment", "app", json!({"spec": {"replicas": replicas}}));
    let contents = |round: u8| [pod("a", &round.to_string()), pod("b", &round.to_string()), deployment(round)];
    let snapshots = Snapshots::start(&[("east", &contents(0)), ("west", &contents(0))]);
    let cases: [(String, &[&str]); 4] = [
        (format!("{FLEET}{PODS}"), &["east/shop/a", "east/shop/b", "west/shop/a", "west/shop/b"]),
        (format!("{FLEET}/clusters/west{PODS}"), &["west/shop/a", "west/shop/b"]),
        (format!("{FLEET}/api/v1/watch/namespaces/shop/pods/b"), &["east/shop/b", "west/shop/b"]),
        (format!("{COLLECTIONS}/workloads"), &["east/shop/app", "west/shop/app"]),
    ];
    let streams = cases.each_ref().map(|(path, _)| from_now(&snapshots.server, path, &[]));
    for (round, cluster) in [(1, "east"), (1, "west"), (2, "east"), (2, "west")] {
        snapshots.replace(cluster, &contents(round));
    }
    for (mut stream, (_, keys)) in streams.into_iter().zip(&cases) {
        for key in keys.repeat(2) {
            assert_events(&mut stream, &[&format!("MODIFIED {key}")]);
        }
    }
}

#[test]
fn a_watch_of_a_collection_follows_types_that_come_and_go() {
    let (cache, map) = (object("demo.example/v1", "Cache", "cache", json!({})), config_map("map", ""));
    let snapshots = Snapshots::start(&[("east", &[pod("a", "web")])]);
    let start = revision(&snapshots.server);
    let cases: [(&str, &[&str]); 4] = [
        ("any?groups=*", &["cache", "map"]),
        ("any?groups=demo.example/v1", &["cache"]),
        ("any?resources=/configmaps", &["map"]),
        ("kuberesources?", &["map"]),
    ];
    let open = || {
        cases.map(|(path, _)| {
            watch(snapshots.server.client(), &format!("{COLLECTIONS}/{path}"), &[("resourceVersion", &start)])
        })
    };
    let early = open();
    snapshots.replace("east", &[pod("a", "web"), cache, map.clone()]);
    snapshots.replace("east", &[pod("a", "web"), map]);
    snapshots.replace("east", &[pod("a", "web")]);
    for (mut stream, (_, names)) in early.into_iter().chain(open()).zip(cases.repeat(2)) {
        for change in ["ADDED", "DELETED"] {
            names.iter().for_each(|name| assert_events(&mut stream, &[&format!("{change} east/shop/{name}")]));
        }
    }
}

#[test]
fn an_owner_search_follows_the_chain_as_controllers_join_and_leave() {
    let root = object("apps/v1", "Deployment", "app", json!({}));
    let set = |name, owner| owned_by(object("apps/v1", "ReplicaSet", name, json!({})), owner);
    let (a, b) = (|app| owned_by(pod("a", app), "one"), owned_by(pod("b", "web"), "two"));
    let snapshots =
        Snapshots::start(&[("east", &[root.clone(), set("one", "app"), set("two", "other"), a("1"), b.clone()])]);
    let (fleet, start) = (snapshots.server.fleet(), revision(&snapshots.server));
    let path = "/api/v1/pods?ownerName=app&ownerSeniority=1";
    let mut stream = watch(&fleet, path, &[]);
    assert_events(&mut stream, &["ADDED east/shop/a"]);

    let bystanders = [set("two", "other"), b.clone(), set("three", "other")];
    snapshots.replace("east", &[&[root.clone(), set("one", "app"), a("2")], &bystanders[..]].concat());
    assert_events(&mut stream, &["MODIFIED east/shop/a"]);
    assert_events(&mut watch(&fleet, path, &[("resourceVersion", &start)]), &["MODIFIED east/shop/a"]);

    snapshots.replace("east", &[root.clone(), set("one", "app"), set("two", "app"), a("2"), b.clone()]);
    assert_events(&mut stream, &["ADDED east/shop/b"]);
    snapshots.replace("east", &[root, set("two", "app"), b]);
    assert_events(&mut stream, &["DELETED east/shop/a"]);

    // What the chain was at the start is no longer known, so the client is told to list again.
    let resumed = until_the_end(
        get(&fleet, path, &[("resourceVersion", &start), ("watch", "1"), ("timeoutSeconds", "2")]).stream(),
    );
    assert_status(&resumed.last().expect("there is an event")["object"], 410, &["owner", "list again"]);
}

#[test]
fn a_dropped_watch_resumes_from_a_list_or_an_event_also_after_a_kill() {
    let versioned = |name: &str| object("v1", "Pod", name, json!({"metadata": {"resourceVersion": "77"}}));
    let mut snapshots = Snapshots::start(&[("east", &[versioned("a")])]);
    let list = snapshots.server.fleet().get(PODS).ok().json();
    assert_eq!(version(&list["items"][0]), "77");
    snapshots.replace("east", &["b", "c"].map(versioned));
    let first = watch(&snapshots.server.fleet(), PODS, &[("resourceVersion", &version(&list))]).event().unwrap();
    assert_eq!(describe(&first), "ADDED east/shop/b");
    assert_eq!(first["object"]["metadata"]["annotations"][SOURCE_VERSION_ANNOTATION], "77");

    snapshots.server.kill();
    snapshots.server.restart();
    let mut stream = watch(&snapshots.server.fleet(), PODS, &[("resourceVersion", &version(&first["object"]))]);
    assert_events(&mut stream, &["ADDED east/shop/c", "DELETED east/shop/a"]);
    snapshots.replace("east", &[versioned("b")]);
    assert_events(&mut stream, &["DELETED east/shop/c"]);
}

#[test]
fn a_watch_ends_at_its_timeout_with_a_bookmark_only_if_asked() {
    let snapshots = Snapshots::start(&[("east", &[pod("a", "web")])]);
    let start = revision(&snapshots.server);
    snapshots.replace("east", &[pod("a", "web"), config_map("unwatched", "")]);
    let open = |bookmarks| {
        let parameters = [("resourceVersion", &*start), ("allowWatchBookmarks", bookmarks)];
        get(&snapshots.server.fleet(), "/api/v1/pods?watch=true&timeoutSeconds=1", &parameters).stream()
    };
    let [with, without] = ["true", "false"].map(open).map(until_the_end);
    let object =
        json!({"kind": "Pod", "apiVersion": "v1", "metadata": {"resourceVersion": revision(&snapshots.server)}});
    assert_eq!(with, [json!({"type": "BOOKMARK", "object": object})]);
    assert!(without.is_empty() && version(&object) != start);
}

#[test]
fn stopping_the_server_ends_a_watch_cleanly_with_a_bookmark() {
    let mut snapshots = Snapshots::start(&[("east", &[pod("a", "web")])]);
    let stream = from_now(&snapshots.server, &format!("{FLEET}{PODS}"), &[("allowWatchBookmarks", "true")]);
    assert!(snapshots.server.stop().success());
    assert_eq!(each(&until_the_end(stream).into(), "/type"), ["BOOKMARK"]);
}

#[test]
fn initial_events_come_when_asked_for_and_end_with_a_marked_bookmark() {
    let snapshots = Snapshots::start(&[("east", &[pod("a", "web"), pod("b", "web")])]);
    let open = |send| {
        let path = "/api/v1/pods?resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true";
        watch(&snapshots.server.fleet(), path, &[("sendInitialEvents", send)])
    };
    let [mut with, without] = ["true", "false"].map(open);
    let mut from_any = watch(&snapshots.server.fleet(), PODS, &[("resourceVersion", "0")]);
    for stream in [&mut with, &mut from_any] {
        assert_events(stream, &["ADDED east/shop/a", "ADDED east/shop/b"]);
    }
    let bookmark = with.event().unwrap();
    let metadata =
        json!({"resourceVersion": revision(&snapshots.server), "annotations": {"k8s.io/initial-events-end": "true"}});
    assert_eq!(json!([bookmark["type"], bookmark["object"]["metadata"]]), json!(["BOOKMARK", metadata]));
    snapshots.replace("east", &[pod("a", "web")]);
    for mut stream in [with, without, from_any] {
        assert_events(&mut stream, &["DELETED east/shop/b"]);
    }
}

#[test]
fn a_watch_gives_tables_with_their_columns_once_and_is_never_compressed() {
    let request = shared().fleet().request("GET", "/api/v1/nodes?watch=1&names=node-7").header("accept", TABLE);
    let mut stream = request.header("accept-encoding", "gzip").stream();
    let [first, second] = [(); 2].map(|()| stream.event().unwrap()["object"].clone());
    assert_eq!(each(&first["columnDefinitions"], "/name")[..3], ["Cluster", "Name", "Status"]);
    assert_eq!(second["columnDefinitions"], Value::Null);
    assert_eq!([&first, &second].map(|table| each(&table["rows"], "/cells/0").concat()), ["east", "west"]);
    assert_eq!(version(&second), revision(shared()));
}

#[test]
fn a_version_that_the_log_does_not_have_gets_a_whole_status() {
    let future = (revision(shared()).parse::<u64>().unwrap() + 1).to_string();
    let streaming = "/api/v1/pods?sendInitialEvents=true&resourceVersionMatch=NotOlderThan";
    for (path, version) in [(PODS, "12345"), (PODS, &future), (PODS, "18446744073709551615"), (streaming, &future)] {
        let events = until_the_end(watch(&shared().fleet(), path, &[("resourceVersion", version)]));
        assert_eq!(each(&json!(events), "/type"), ["ERROR"]);
        assert_status(&events[0]["object"], 410, &[version, "list again"]);
        assert_eq!(events[0]["object"]["reason"], "Expired");
    }
}

/// Several times the hub's queue in number, and the sockets' buffers in size.
fn burst() -> Vec<Value> {
    (0..1500).map(|number| config_map(&format!("{number:04}"), &"x".repeat(10_000))).collect()
}

/// Reads on for as long as the events are those of [`burst`] in order, and returns how many there were.
fn read_burst(stream: &mut Stream) -> usize {
    let is_next = |number: &usize| {
        let line = stream.line();
        line.inspect(|line| assert_has(&line[..400], &["ADDED", &format!("\"name\":\"{number:04}\"")])).is_some()
    };
    (0..1500).take_while(is_next).count()
}

#[test]
fn a_burst_that_overflows_a_watchers_queue_arrives_whole_and_in_order() {
    let builder = Portolan::builder(PROGRAM).args(["--stalled-watch-timeout=10m"]);
    let snapshots = Snapshots::start_with(builder, &[("east", &burst()[..1])]);
    let mut stream = watch(&snapshots.server.fleet(), "/api/v1/configmaps", &[]);
    let mut sentinel = watch(&snapshots.server.fleet(), "/api/v1/configmaps?names=1499", &[]);
    snapshots.replace("east", &burst());
    assert_events(&mut sentinel, &["ADDED east/shop/1499"]);
    assert_eq!(read_burst(&mut stream), 1500);
    snapshots.replace("east", &burst()[1..]);
    assert_events(&mut stream, &["DELETED east/shop/0000"]);
}

#[test]
fn a_watcher_that_stops_reading_is_ended_while_another_goes_on() {
    let builder = Portolan::builder(PROGRAM).args(["--stalled-watch-timeout=5s"]);
    let snapshots = Snapshots::start_with(builder, &[("east", &burst()[..1])]);
    let [mut stalled, mut reading] = [(); 2].map(|()| watch(&snapshots.server.fleet(), "/api/v1/configmaps", &[]));
    std::thread::scope(|threads| {
        threads.spawn(|| snapshots.replace("east", &burst()));
        assert_eq!(read_burst(&mut reading), 1500);
    });
    eventually("the stalled watch is ended", || snapshots.server.log().contains("--stalled-watch-timeout"));
    assert!((1..1500).contains(&read_burst(&mut stalled)));
    snapshots.replace("east", &[pod("a", "web")]);
    assert!(describe(&reading.event().unwrap()).starts_with("DELETED"));
}

#[test]
fn watchers_see_a_forgotten_clusters_deletes() {
    let objects = &[pod("a", "web"), pod("b", "web")][..];
    let mut snapshots = Snapshots::start(&[("east", objects), ("north", objects), ("west", objects)]);
    snapshots.server.restart_with([snapshots.flag("west")]);
    let server = &snapshots.server;
    let mut stream = from_now(server, &format!("{FLEET}{PODS}"), &[]);
    assert_refused(&server.client().delete(&format!("{CLUSTERS}/east?dryRun=All")), 400, &["dryRun"]);
    for (cluster, purge) in [("north", true), ("east", false)] {
        server.client().delete(&format!("{CLUSTERS}/{cluster}?purge={purge}")).ok();
        assert_events(&mut stream, &[&format!("DELETED {cluster}/shop/a"), &format!("DELETED {cluster}/shop/b")]);
    }
    assert_eq!(keys(server.fleet().get(PODS)), ["west/shop/a", "west/shop/b"]);
    assert_refused(&server.fleet().get("/clusters/east/api/v1/pods"), 400, &["no cluster"]);
    assert!(!std::fs::read_to_string(server.kubeconfig_path()).unwrap().contains("clusters/east"));
}

//! Labels of the clusters that flags name.

use portolan_testkit::Folder;
use serde_json::{Value, json};

use super::{names, portolan};

#[test]
fn labels_from_flags_and_the_config_file_select_clusters_and_group_counts() {
    let folder = Folder::create();
    let dump = folder.write("dump.yaml", "{apiVersion: v1, kind: Node, metadata: {name: lone}, spec: {weight: 2}}");
    let config = folder.write("config.yaml", "cluster-labels: {a: {env: lab, a.io/tier: gold}, b: env=lab}");
    let sources = ["a", "b", "c"].map(|name| format!("--snapshot={name}={}", dump.display()));
    let mut server = portolan().args(&sources).args(["--demo", "--config"]).args([config]).start();

    let counts = |server: &portolan_testkit::Portolan, query: &str| {
        server.client().get(&format!("/apis/query.portolan.dev/v1alpha1/counts?resources=/nodes&{query}")).ok().json()
    };
    let groups =
        |counts: Value| counts["groups"].as_array().unwrap().iter().map(|each| each["keys"].clone()).collect::<Value>();
    assert_eq!(
        counts(&server, "names=lone&by=cluster-label:env&sum=spec.weight")["groups"],
        json!([{"keys": ["lab"], "count": 2, "values": [4]}, {"keys": [null], "count": 1, "values": [2]}])
    );
    assert_eq!(groups(counts(&server, "by=cluster&clusterSelector=env%3Dstaging")), json!([["sample-staging"]]));
    let gold = server.fleet().get("/api/v1/nodes?labelSelector=a.io.cluster.portolan.dev/tier%3Dgold").ok().json();
    assert_eq!(names(&gold), ["lone"]);
    let none = server.fleet().get("/api/v1/nodes?clusterSelector=env%3Dnone").ok();
    assert!(names(&none.json()).is_empty() && none.header("warning").unwrap().contains("no cluster matches"));
    assert_eq!(server.fleet().get("/api/v1/nodes?clusterSelector=env%20in").status, 400);

    let mut search = server.command();
    search
        .args(["search", "nodes", "--cluster-selector", "env=lab", "-o", "json", "--data-dir"])
        .arg(server.data_dir());
    assert_eq!(names(&serde_json::from_slice(&search.output().unwrap().stdout).unwrap()), ["lone", "lone"]);

    // `a` and `b` are detached, and keep their labels.
    server.restart_with([&sources[2], "--cluster-labels=c=env=lab,tier=2"]);
    assert_eq!(groups(counts(&server, "by=cluster&clusterSelector=env%3Dlab")), json!([["a"], ["b"], ["c"]]));
    let refusal = portolan().args([&sources[0], "--cluster-labels=b=env=lab"]).try_start().err().unwrap();
    assert!(refusal.contains("no flag names a cluster \"b\""), "{refusal}");
}

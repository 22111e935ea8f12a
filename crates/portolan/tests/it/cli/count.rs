//! `portolan count`.

use portolan_testkit::Folder;
use serde_json::{Value, json};

use super::{run, serving, snapshot, squeezed};

fn pod(name: &str, team: Option<&str>, cpu: &str, memory: &str) -> Value {
    let labels = team.map(|team| json!({"team": team}));
    let container = json!({"name": "app", "resources": {"requests": {"cpu": cpu, "memory": memory}}});
    let metadata = json!({"name": name, "namespace": "shop", "labels": labels});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container]}})
}

#[test]
fn sums_are_readable_in_a_table_and_exact_elsewhere() {
    let pods = [
        pod("a", Some("web"), "3", "12Gi"),
        pod("b", Some("web"), "250m", "512Mi"),
        pod("c", Some("data"), "10", "9007199254740993.5"),
        pod("d", None, "1m", "100"),
    ];
    let folder = Folder::create();
    let server = serving(&[snapshot(&folder, "east", &pods)]).start();
    let count = |flags: &str| run(&server, &format!("count pods --by label:team --sum ..cpu,..memory {flags}"));

    assert_eq!(
        count("--max ..memory").lines(),
        [
            "TEAM COUNT SUM(CPU) SUM(MEMORY) MAX(MEMORY)",
            "web 2 3.25 12.5Gi 12Gi",
            "<none> 1 0.001 100 100",
            "data 1 10 8Pi 8Pi"
        ]
    );
    assert_eq!(
        count("-o csv --sort-by ..cpu").lines(),
        [
            "label:team,count,sum(..cpu),sum(..memory)",
            ",1,0.001,100",
            "web,2,3.25,13421772800",
            "data,1,10,9007199254740993.5"
        ]
    );
    let top = count("-o json --sort-by -..cpu --limit 1").says(0, "2 more not shown").stdout;
    assert!(top.contains("9007199254740993.5"), "{top}");
    let top: Value = serde_json::from_str(&top).unwrap();
    assert_eq!(
        (&top["kind"], &top["total"], &top["metadata"]["remainingItemCount"]),
        (&json!("Counts"), &json!(4), &json!(2))
    );
    assert_eq!(squeezed(&count("--limit 1 --no-headers").says(0, "2 more").stdout), ["web 2 3.25 12.5Gi"]);

    assert_eq!(run(&server, "count web --no-headers").text(), "2\n");
    assert_eq!(run(&server, "count pods -l team=none --no-headers").text(), "0\n");
    run(&server, "count --by colour").says(1, r#"there is no column "colour""#);
    count("--sort-by name").says(1, "there are label:team, count, sum(..cpu), sum(..memory)");
    count("-o name").says(2, "counts are not objects");
}

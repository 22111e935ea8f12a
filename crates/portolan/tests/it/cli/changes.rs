//! `portolan changes`.

use portolan_testkit::{ControlPlane, Folder, Portolan, Process, eventually};
use serde_json::json;

use super::{BINARY, command, config_map, run, serving, snapshot, squeezed};
use crate::fixtures::wait_for_state;

/// The lines below the header, without their times.
fn told(text: &str) -> Vec<String> {
    let is_time = |word: &&str| word.parse::<jiff::Timestamp>().is_ok();
    let timeless = |line: &String| line.split(' ').filter(|word| !is_time(word)).collect::<Vec<_>>().join(" ");
    squeezed(text).iter().skip(1).map(timeless).collect()
}

#[test]
fn each_format_tells_the_changes_oldest_first() {
    let folder = Folder::create();
    let server = serving(&[snapshot(&folder, "east", &[config_map("a", json!({"size": "1", "old": "x"}))])]).start();
    run(&server, "changes").says(0, "No changes found");
    let first = config_map("a", json!({"size": "2", "new": "=\u{1b}[2J\u{9b}"}));
    for objects in [&[first.clone()][..], &[first, config_map("b", json!({}))]] {
        snapshot(&folder, "east", objects);
        run(&server, "clusters resync east").text();
        wait_for_state(&server, "east", "Ready");
    }
    let expected = [
        "by east shop configmap/a changed",
        r#"+ data.new: "=\u001b[2J\u{9b}""#,
        r#"- data.old: "x""#,
        r#"~ data.size: "1" → "2""#,
        "by east shop configmap/b created",
    ];
    assert_eq!(told(&run(&server, "changes").text()), expected);
    assert_eq!(told(&run(&server, "changes cm/a -n shop").text()), expected[..4]);
    assert_eq!(told(&run(&server, "changes --limit 1").says(0, "earlier changes").stdout), expected[4..]);
    assert_eq!(run(&server, "changes -o jsonpath={.items[*].type}").text(), "Changed Created");
    let csv = run(&server, "changes -o csv").lines();
    let rows: Vec<_> = csv.iter().map(|row| row.split_once(',').unwrap().1).collect();
    assert_eq!(rows[1], r"east,shop,configmap/a,changed,,data.new,,'=\u{1b}[2J\u{9b}");
    assert_eq!(rows[3..], ["east,shop,configmap/a,changed,,data.size,1,2", "east,shop,configmap/b,created,,,,"]);
    run(&server, "changes --before 2020-01-01").says(1, "the earliest time");
    run(&server, "changes --before 1h -w").says(2, "cannot be used with");
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_rollout_a_rollback_and_an_outage_are_told_in_a_few_lines() {
    let plane = ControlPlane::builder().controllers().start();
    let kubectl = |line: &str| plane.kubectl(&line.split(' ').chain(["-n", "shop"]).collect::<Vec<_>>());
    kubectl("create namespace shop");
    kubectl("create deployment web --image=nginx:1.27 --replicas=3");
    // No Pod runs here, so none may have to be ready for a rollout to go on.
    kubectl(r#"patch deployment web -p {"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":"100%"}}}}"#);
    kubectl("expose deployment web --port=80");
    kubectl("create secret generic key --from-literal=password=hunter-one");
    let mut server = Portolan::builder(BINARY).contexts(&[plane.context("east")]).start();
    wait_for_state(&server, "east", "Ready");
    let settle = |server: &Portolan, image: &str| {
        eventually("the rollout ends", || {
            let images = run(server, "search pods -n shop -o jsonpath={..image}").stdout;
            (images == [image; 3].join(" ")).then_some(()).ok_or(images)
        })
    };
    settle(&server, "nginx:1.27");
    let story = format!("changes -n shop --since {}", jiff::Timestamp::now());

    kubectl("set image deployment/web nginx=nginx:1.28");
    settle(&server, "nginx:1.28");
    kubectl("rollout undo deployment/web");
    settle(&server, "nginx:1.27");
    let text = run(&server, &story).text();
    println!("{text}");
    let image = "~ spec.template.spec.containers[?(@.name=='nginx')].image:";
    let lines = told(&text);
    assert_eq!(lines.len(), 6, "{text}");
    assert_eq!(
        lines[..2],
        ["east shop deployment/web changed kubectl-set", &format!(r#"{image} "nginx:1.27" → "nginx:1.28""#)]
    );
    assert_eq!(
        lines[3..5],
        ["east shop deployment/web changed kubectl", &format!(r#"{image} "nginx:1.28" → "nginx:1.27""#)]
    );
    assert!(
        [2, 5].iter().all(|at| lines[*at].starts_with("then: replicaset") && lines[*at].contains("; pod")),
        "{text}"
    );
    let each = run(&server, &format!("{story} pods")).text();
    assert_eq!(["created", "deleted"].map(|verb| each.matches(verb).count()), [6, 6], "{each}");

    // Straight after the rollout, and so within its story's time.
    let pod = run(&server, "search pods -n shop -o jsonpath={.items[0].metadata.name}").text();
    kubectl(&format!("delete pod {pod}"));
    eventually("a person's deletion has a row of its own", || {
        run(&server, &story).text().contains(&format!("pod/{pod} "))
    });

    let file: String = (1..=60).map(|line| format!("setting{line}=on\n")).collect();
    let map = |file: &str| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app", "namespace": "shop"}, "data": {"file": file}});
    plane.apply(&map(&file).to_string());
    let edited = map(&file.replace("setting2=on", "setting2=off").replace("setting59=on", "setting59=off"));
    let manifest = Folder::create();
    kubectl(&format!("replace --force -f {}", manifest.write("map.json", edited.to_string()).display()));
    let replaced = || Some(told(&run(&server, "changes cm/app -n shop").stdout)).filter(|lines| lines.len() > 2);
    let lines = eventually("it is replaced", replaced);
    assert!(lines[2].starts_with("east shop configmap/app recreated") && lines[3] == "~ data.file:", "{lines:#?}");
    let edits: Vec<_> = lines.iter().filter(|line| line.starts_with(['-', '+'])).collect();
    assert_eq!(edits, ["-setting2=on", "+setting2=off", "-setting59=on", "+setting59=off"]);

    let log = server.data_dir().join("followed");
    let _following = Process::spawn(&mut command(&server, "changes deploy,secrets -n shop --limit 1 -w"), &log);
    let wait_for = |wanted: &str| {
        eventually(wanted, || {
            let text = squeezed(&std::fs::read_to_string(&log).unwrap()).join("\n");
            if text.contains(wanted) { Ok(text) } else { Err(text) }
        })
    };
    wait_for("deployment/web changed");
    kubectl("scale deployment/web --replicas=2");
    wait_for("deployment/web changed kubectl\n~ spec.replicas: 3 → 2");
    server.stop();
    kubectl(r#"patch secret key -p {"stringData":{"password":"hunter-two"}}"#);
    server.restart();
    wait_for("secret/key changed kubectl-patch\n~ data: (not shown)");
    println!("{}", wait_for("east gap\nnot watched until"));
    let after = run(&server, &story).says(0, "warning: cluster east: not watched from").stdout;
    assert!(told(&after).contains(&"east gap".to_owned()), "{after}");
}

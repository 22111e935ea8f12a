//! `portolan search --watch`.

use std::path::PathBuf;

use portolan_testkit::{Folder, Portolan, Process, eventually};
use serde_json::{Value, json};

use super::{command, config_map, run, serving, snapshot, squeezed};

struct Watch {
    _process: Process,
    log: PathBuf,
    checked: usize,
}

impl Watch {
    fn start(server: &Portolan, log: PathBuf, arguments: &str) -> Self {
        Self {
            _process: Process::spawn(&mut command(server, &format!("search -w {arguments}")), &log),
            log,
            checked: 0,
        }
    }

    fn text(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// Waits for the next events, in any order, and allows no others. Each is a type and an object's name.
    #[track_caller]
    fn expect(&mut self, expected: &[(&str, &str)]) {
        let is_event = |line: &String| ["ADDED", "MODIFIED", "DELETED"].iter().any(|event| line.starts_with(event));
        let events = eventually("the events are printed", || {
            let events: Vec<_> = squeezed(&self.text()).into_iter().filter(is_event).skip(self.checked).collect();
            if events.len() >= expected.len() { Ok(events) } else { Err(self.text()) }
        });
        let came =
            |(event, name): &(&str, &str)| events.iter().any(|line| line.starts_with(event) && line.contains(name));
        assert!(events.len() == expected.len() && expected.iter().all(came), "{}", self.text());
        self.checked += events.len();
    }
}

fn maps(states: &[(&str, &str)]) -> Vec<Value> {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key", "namespace": "shop"}});
    states.iter().map(|(name, state)| config_map(name, json!({"state": state}))).chain([secret]).collect()
}

#[test]
fn a_watch_misses_nothing_when_the_server_dies_or_loses_its_log() {
    let folder = Folder::create();
    let mut server =
        serving(&[snapshot(&folder, "east", &maps(&[("one", "on"), ("two", "on"), ("six", "off")]))]).start();
    let arguments =
        ["cm", "cm,secrets", "cm -o csv", "-o name --output-watch-events", "cm -o custom-columns=NAME:.metadata.name"];
    let start = |(index, arguments)| {
        Watch::start(
            &server,
            folder.join(&format!("log{index}")),
            &format!("{arguments} --field-selector data.state=~^on"),
        )
    };
    let mut watches: Vec<_> = arguments.into_iter().enumerate().map(start).collect();
    let mut expect = |events: &[(&str, &str)]| watches.iter_mut().for_each(|watch| watch.expect(events));
    expect(&[("ADDED", "one"), ("ADDED", "two")]);

    snapshot(&folder, "east", &maps(&[("one", "once"), ("two", "off"), ("six", "on")]));
    run(&server, "clusters resync east").text();
    expect(&[("MODIFIED", "one"), ("DELETED", "two"), ("ADDED", "six")]);

    server.kill();
    snapshot(&folder, "east", &maps(&[("one", "once"), ("six", "on"), ("ten", "on")]));
    server.restart();
    expect(&[("ADDED", "ten")]);

    // The new store is filled out of the watches' sight, so that their list finds it complete.
    server.kill();
    let other = serving(&[snapshot(&folder, "east", &maps(&[("one", "once"), ("ten", "on"), ("new", "on")]))]);
    let mut other = other.start();
    other.stop();
    server.restart_with([
        snapshot(&folder, "east", &maps(&[("one", "once"), ("ten", "on"), ("new", "on")])),
        format!("--storage=sqlite://{}", other.data_dir().join("portolan.db").display()),
    ]);
    expect(&[("MODIFIED", "one"), ("MODIFIED", "ten"), ("ADDED", "new"), ("DELETED", "six")]);
    assert!(watches.iter().all(|watch| watch.text().contains("the list is shown again")));
}

#[test]
fn a_watch_in_json_prints_one_document_for_each_object_or_event() {
    let folder = Folder::create();
    let server = serving(&[snapshot(&folder, "east", &maps(&[("one", "on"), ("two", "on")]))]).start();
    for (flag, pointer) in [("", "/metadata/name"), ("--output-watch-events", "/object/metadata/name")] {
        let watch = Watch::start(&server, folder.join(&format!("log{flag}")), &format!("cm -o json {flag}"));
        let documents = eventually("both are printed", || {
            let documents: Result<Vec<Value>, _> =
                serde_json::Deserializer::from_str(&watch.text()).into_iter().collect();
            documents.ok().filter(|documents| documents.len() == 2)
        });
        assert_eq!(Vec::from_iter(documents.iter().map(|each| each.pointer(pointer).unwrap())), ["one", "two"]);
    }
}

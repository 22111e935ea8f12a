//! A client that lists once, and from then on knows the fleet only by its watch, unless the store is replaced.

use std::collections::BTreeSet;
use std::io::BufRead;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use portolan_testkit::{Client, Portolan, eventually};
use serde_json::{Value, json};

use super::contents::{self, Contents};
use crate::fixtures::{COLLECTIONS, elements, text, version};

const EVERYTHING: &str = "any?groups=*&namespaces=default";

pub(super) struct Watcher {
    server: Client,
    copy: Mutex<Watched>,
}

#[derive(Default)]
struct Watched {
    contents: Contents,
    /// Empty when it must list.
    version: String,
    events: usize,
    /// The events that a correct server cannot send.
    wrongs: Vec<String>,
    /// The revisions below this may have been lost with their store.
    lost_below: u64,
    may_go_back: bool,
    /// If it has listed in this round, the objects that have had an event since.
    told_since_list: Option<BTreeSet<String>>,
}

impl Watcher {
    pub(super) fn new(server: &Portolan) -> Self {
        let watcher = Self { server: server.client().clone(), copy: Mutex::default() };
        eventually("the fleet is listed", || watcher.list());
        watcher
    }

    fn list(&self) -> Option<()> {
        let answer = self.server.request("GET", &format!("{COLLECTIONS}/{EVERYTHING}")).try_send();
        let (list, mut copy) = (answer.ok().filter(|it| it.status == 200)?.json(), self.copy.lock().unwrap());
        copy.contents = elements(&list["items"]).iter().map(|it| contents::entry(it, text(&it["kind"]), "")).collect();
        (copy.version, copy.told_since_list) = (version(&list), Some(BTreeSet::new()));
        Some(())
    }

    /// The store is being replaced or, at `ended`, has been. Each start takes its revisions from the clock, so the
    /// ones that may be lost are the lower ones.
    pub(super) fn allow_expiry(&self, ended: Option<Timestamp>) {
        self.copy.lock().unwrap().lost_below = ended.map_or(u64::MAX, |time| time.as_microsecond().cast_unsigned());
    }

    /// Versions go back in a round in which a cluster is restored.
    pub(super) fn begin_round(&self, may_go_back: bool) {
        let mut copy = self.copy.lock().unwrap();
        (copy.may_go_back, copy.told_since_list) = (may_go_back, None);
    }

    pub(super) fn run(&self, is_over: &AtomicBool) {
        while !is_over.load(Ordering::Relaxed) {
            let from = self.copy.lock().unwrap().version.clone();
            let path = format!("{COLLECTIONS}/{EVERYTHING}&watch=true&timeoutSeconds=5&resourceVersion={from}");
            // A scrape builds what findings are worked out from, so that the changes after it must keep that right.
            _ = self.server.request("GET", "/metrics").try_send();
            if from.is_empty() {
                self.list();
            } else if let Ok(stream) = self.server.request("GET", &path).try_stream() {
                // The last line is cut when the server is killed.
                for line in stream.body.lines().map_while(|line| serde_json::from_str(&line.ok()?).ok()) {
                    let event = if stream.status == 200 { line } else { json!({"type": "ERROR", "object": line}) };
                    self.copy.lock().unwrap().take(&event);
                }
            }
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    pub(super) fn contents(&self) -> Contents {
        self.copy.lock().unwrap().contents.clone()
    }

    pub(super) fn first_wrong(&self) -> Option<String> {
        self.copy.lock().unwrap().wrongs.first().cloned()
    }

    pub(super) fn events(&self) -> usize {
        self.copy.lock().unwrap().events
    }
}

impl Watched {
    fn take(&mut self, event: &Value) {
        let (kind, object) = (text(&event["type"]), &event["object"]);
        if kind == "ERROR" && object["code"] == 410 && self.version.parse().is_ok_and(|it: u64| it < self.lost_below) {
            return self.version.clear();
        }
        if kind == "ERROR" {
            let is_passing = object["code"].as_u64().is_some_and(|code| code >= 500);
            return self
                .wrongs
                .extend((!is_passing).then(|| format!("{} {event} at {}", Timestamp::now(), self.version)));
        }
        let (key, state) = contents::entry(object, text(&object["kind"]), "");
        // A list may be newer than its version, so an object's first event after it may take it back.
        let is_first = self.told_since_list.as_mut().is_some_and(|told| told.insert(key.clone()));
        let known =
            if kind == "DELETED" { self.contents.remove(&key) } else { self.contents.insert(key, state.clone()) };
        let follows = match (kind, &known) {
            ("ADDED", None) | ("DELETED", Some(_)) => true,
            ("MODIFIED", Some(known)) => state.version > known.version || (self.may_go_back && state != *known),
            _ => false,
        };
        self.wrongs.extend((!follows && !is_first).then(|| format!("{} {event} after {known:?}", Timestamp::now())));
        (self.version, self.events) = (version(object), self.events + 1);
    }
}

#[test]
fn a_repeated_or_stale_event_and_an_expired_watch_are_wrongs() {
    let event = |kind: &str, version: &str| {
        let metadata = json!({"namespace": "a", "name": "b", "uid": "c", "resourceVersion": version});
        json!({"type": kind, "object": {"kind": "Pod", "metadata": metadata, "code": 410}})
    };
    for (last, wrongs) in [("MODIFIED", 1), ("ADDED", 1), ("ERROR", 1), ("DELETED", 0)] {
        let mut copy = Watched { told_since_list: Some(BTreeSet::new()), ..Watched::default() };
        [event("ADDED", "1"), event("MODIFIED", "2"), event(last, "2")].iter().for_each(|event| copy.take(event));
        assert_eq!(copy.wrongs.len(), wrongs, "{last}");
    }
}

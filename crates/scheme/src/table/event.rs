//! The Event table. The core group and `events.k8s.io` spell the same fields differently.

use std::borrow::Cow;

use portolan_model::Json;

use super::Layout;
use super::column::{NAME, string};
use super::read::{int, texts};
use super::time::timestamp;

pub(super) static EVENTS: Layout = Layout {
    columns: &[
        string("Last Seen", "Time since it last happened."),
        string("Type", "Normal or Warning."),
        string("Reason", "What happened, in a word."),
        string("Object", "The object that it happened to."),
        string("Subobject", "The part of that object.").wide(),
        string("Source", "The component that reported it.").wide(),
        string("Message", "What happened, in full."),
        string("First Seen", "Time since it first happened.").wide(),
        string("Count", "How often it happened.").wide(),
        NAME.wide(),
    ],
    cells: |event, row| {
        let [event_type, reason, time, series, instance] =
            event.root.pick(["type", "reason", "eventTime", "series", "reportingInstance"]);
        let [subject, message, source, controller, first, last, count] = renamed_fields(event.root);
        let first_seen = timestamp(first).or_else(|| timestamp(time));
        let (last_seen, count) = match int(count) {
            _ if !series.is_null() => (timestamp(series.get("lastObservedTime")), int(series.get("count"))),
            // An Event that has happened once may have no count.
            count => (timestamp(last).or(first_seen), if count == 0 { 1 } else { count }),
        };
        let [kind, name, field_path] = texts(subject, ["kind", "name", "fieldPath"]);
        let [component, host] = texts(source, ["component", "host"]);
        let (component, host) = (or_field(component, controller), or_field(host, instance));
        row.age(last_seen).field(event_type).field(reason).text(&with_detail(&kind.to_lowercase(), "/", &name));
        row.text(&field_path).text(&with_detail(&component, ", ", &host)).text(message.str_or_empty().trim());
        row.age(first_seen).json(count).field(event.name);
    },
};

fn renamed_fields(event: Json<'_>) -> [Json<'_>; 7] {
    event.pick(if event.get("apiVersion").str_or_empty().starts_with("events.k8s.io/") {
        [
            "regarding",
            "note",
            "deprecatedSource",
            "reportingController",
            "deprecatedFirstTimestamp",
            "deprecatedLastTimestamp",
            "deprecatedCount",
        ]
    } else {
        ["involvedObject", "message", "source", "reportingComponent", "firstTimestamp", "lastTimestamp", "count"]
    })
}

fn or_field<'a>(text: Cow<'a, str>, fallback: Json<'a>) -> Cow<'a, str> {
    if text.is_empty() { fallback.str_or_empty() } else { text }
}

fn with_detail(text: &str, separator: &str, detail: &str) -> String {
    if detail.is_empty() { text.to_owned() } else { format!("{text}{separator}{detail}") }
}

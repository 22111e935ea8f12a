//! What a kind's printer reads from, and what it writes to.

use std::fmt::{self, Write};

use jiff::Timestamp;
use portolan_model::Json;
use portolan_model::json::push_string;

use super::read::int;
use super::time::{Elapsed, timestamp};

pub(super) const NONE: &str = "<none>";
pub(super) const UNSET: &str = "<unset>";
pub(super) const UNKNOWN: &str = "<unknown>";

/// An object with the parts that most kinds print already found. A missing part is null.
pub(super) struct Parts<'a> {
    pub(super) root: Json<'a>,
    pub(super) metadata: Json<'a>,
    pub(super) spec: Json<'a>,
    pub(super) status: Json<'a>,
    pub(super) name: Json<'a>,
    pub(super) created: Option<Timestamp>,
    pub(super) deleting: bool,
}

impl<'a> Parts<'a> {
    pub(super) fn of(root: Json<'a>) -> Self {
        let [metadata, spec, status] = root.pick(["metadata", "spec", "status"]);
        let [name, created, deleted] = metadata.pick(["name", "creationTimestamp", "deletionTimestamp"]);
        Self { root, metadata, spec, status, name, created: timestamp(created), deleting: !deleted.is_null() }
    }

    pub(super) fn annotation(&self, key: &str) -> Json<'a> {
        self.metadata.get("annotations").get(key)
    }
}

/// Appends cells, each as `,` and a JSON value.
pub(super) struct Row<'a> {
    out: &'a mut String,
    /// With none, no cell depends on the clock: an age is the time that it counts from, and a duration is in seconds.
    pub(super) now: Option<Timestamp>,
}

impl<'a> Row<'a> {
    pub(super) fn new(out: &'a mut String, now: Option<Timestamp>) -> Self {
        Self { out, now }
    }

    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        self.out.push(',');
        push_string(self.out, text);
        self
    }

    pub(super) fn text_or(&mut self, text: &str, if_empty: &str) -> &mut Self {
        self.text(if text.is_empty() { if_empty } else { text })
    }

    /// A string field, which is empty when missing.
    pub(super) fn field(&mut self, value: Json<'_>) -> &mut Self {
        self.field_or(value, "")
    }

    pub(super) fn field_or(&mut self, value: Json<'_>, if_empty: &str) -> &mut Self {
        self.text_or(&value.str_or_empty(), if_empty)
    }

    /// For a field in which an empty string is a value, and differs from none.
    pub(super) fn optional(&mut self, value: Json<'_>, if_missing: &str) -> &mut Self {
        self.text(value.as_str().as_deref().unwrap_or(if_missing))
    }

    pub(super) fn number(&mut self, value: Json<'_>) -> &mut Self {
        self.json(int(value))
    }

    pub(super) fn length(&mut self, list: Json<'_>) -> &mut Self {
        self.json(list.elements().count())
    }

    /// `value` must be valid JSON. A string may be put together here only from numbers and our own words.
    pub(super) fn json(&mut self, value: impl fmt::Display) -> &mut Self {
        // Writing to a String cannot fail.
        let _ = write!(self.out, ",{value}");
        self
    }

    pub(super) fn ratio(&mut self, part: impl fmt::Display, whole: impl fmt::Display) -> &mut Self {
        self.json(format_args!("\"{part}/{whole}\""))
    }

    pub(super) fn elapsed(&mut self, elapsed: Elapsed) -> &mut Self {
        match (self.now, elapsed.0) {
            (Some(_), _) => self.json(format_args!("\"{elapsed}\"")),
            (None, Some(duration)) => self.json(duration.as_secs()),
            (None, None) => self.json("null"),
        }
    }

    /// The duration of something that has not ended.
    pub(super) fn running_since(&mut self, start: Option<Timestamp>) -> &mut Self {
        self.elapsed(self.now.map_or(Elapsed(None), |now| Elapsed::between(start, now)))
    }

    pub(super) fn age(&mut self, since: Option<Timestamp>) -> &mut Self {
        match (self.now, since) {
            (None, Some(since)) => self.json(format_args!("\"{since}\"")),
            _ => self.running_since(since),
        }
    }
}

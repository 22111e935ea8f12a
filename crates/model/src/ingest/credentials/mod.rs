//! Removes the credentials that are not a Secret's own values: those in its annotations, in other objects, and in text.
//!
//! An ordinary object is only searched for markers and for passwords' names. One that has either is walked.
//!
//! ```text
//! body ─ markers ─ scan ─┬ known: fields of well-known kinds
//!                        ├ annotations: those of a Secret, and copies in those of any object
//!                        ├ passwords: by their names, and in URLs
//!                        └ text ─ encoded ─ text …
//! ```

mod annotations;
mod encoded;
mod known;
mod markers;
mod passwords;
mod scan;
mod text;

use std::sync::LazyLock;

use data_encoding::HEXLOWER;
use memchr::memmem::{self, Finder};
use ring::{digest, hmac};

use super::paths::place_in;
use super::redaction::hash_of;
use super::{HASH_ANNOTATION, IngestRules, Pruning};
use crate::{CLUSTER_ANNOTATION, FieldPath, GroupResource, Json};
use scan::{Cleaned, Scan, Walk};
use text::TextScrubber;

/// Raise it when the code here comes to remove more, or a hash to tell less.
const REVISION: &str = "3";

/// Changes with the built-in rules, so that stores are scrubbed again.
pub(super) fn edition() -> &'static str {
    static EDITION: LazyLock<String> = LazyLock::new(|| {
        let rules: String = entries(known::FIELDS).chain(entries(annotations::HARMLESS)).chain([REVISION]).collect();
        HEXLOWER.encode(&digest::digest(&digest::SHA256, rules.as_bytes()).as_ref()[..4])
    });
    &EDITION
}

/// The lines of a data file that say something.
fn entries(file: &str) -> impl Iterator<Item = &str> {
    file.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The built-in rules for one type.
pub(super) struct Credentials {
    is_secret: bool,
    is_config_map: bool,
    /// A custom resource may hold whole objects of well-known kinds, which no marker gives away.
    may_wrap: bool,
    store_secret_values: bool,
    fields: Vec<&'static FieldPath>,
}

impl Credentials {
    pub(super) fn new(resource: &GroupResource, rules: &IngestRules) -> Self {
        let (group, name) = (resource.group(), resource.resource());
        Self {
            is_secret: (group, name) == ("", "secrets"),
            is_config_map: (group, name) == ("", "configmaps"),
            may_wrap: group.contains('.') && !group.ends_with(".k8s.io"),
            store_secret_values: rules.store_secret_values,
            fields: known::fields(group, name).collect(),
        }
    }

    /// `body` starts with `kind`, `apiVersion` and `metadata`, and its annotations end with the cluster's.
    pub(super) fn remove(&self, body: String, pruning: &Pruning, key: &hmac::Key) -> String {
        static METADATA: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(r#""metadata":{"#));
        let root = Json::new(&body);
        let (is_secret, empties_secrets) = match self.is_secret {
            true => (true, pruning.empties_secret_values(root)),
            false => (self.is_config_map && known::is_helm_release(root), !self.store_secret_values),
        };
        if is_secret && !empties_secrets {
            return body;
        }
        let inside = &body[METADATA.find(body.as_bytes()).map_or(0, |at| at + 1)..];
        let markers = markers::find(inside);
        let has_credential = markers.credential || (empties_secrets && passwords::may_be_in(inside));
        let is_walked = has_credential || (self.may_wrap && METADATA.find(inside.as_bytes()).is_some());
        if !is_secret && !is_walked && !markers.hash && self.fields.is_empty() {
            return body;
        }
        let mut scan = Scan::new(&body, TextScrubber::new(empties_secrets));
        if is_secret {
            scan.secret(root);
        }
        scan.fields(root, self.fields.iter().copied());
        if is_walked {
            scan.walk(if has_credential { Walk::Body } else { Walk::Objects });
        }
        match scan.finish() {
            None => body,
            Some(Cleaned { json, removed }) if removed.is_empty() => json,
            Some(Cleaned { json, removed }) => with_hash(json, &removed, key),
        }
    }
}

/// The hash takes in the one that the body has, which stands for the values that were emptied before.
fn with_hash(mut body: String, removed: &[&str], key: &hmac::Key) -> String {
    let annotations = Json::new(&body).get("metadata").get("annotations");
    let earlier = annotations.member(HASH_ANNOTATION);
    let hash = hash_of(key, earlier.map(Json::raw).into_iter().chain(removed.iter().copied()));
    let (place, text) = match earlier {
        Some(earlier) => (place_in(&body, earlier), format!("\"{hash}\"")),
        None => {
            let whole = place_in(&body, annotations);
            let last = memmem::rfind(body[whole.clone()].as_bytes(), format!("\"{CLUSTER_ANNOTATION}\":").as_bytes());
            let at = whole.start + last.unwrap_or(1);
            (at..at, format!("\"{HASH_ANNOTATION}\":\"{hash}\","))
        }
    };
    body.replace_range(place, &text);
    body
}

#[cfg(test)]
mod tests;

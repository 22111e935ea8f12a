//! Finds the credentials in one JSON document, and writes it without them.

use std::borrow::Cow;
use std::ops::Range;

use super::super::copies::{self, SHORTEST_SOUGHT_INSIDE};
use super::super::paths::{collect_leaves, emptied_leaf, place_in};
use super::text::TextScrubber;
use super::{HASH_ANNOTATION, annotations, known, passwords};
use crate::json::{self, Json, JsonKind};
use crate::{CLUSTER_ANNOTATION, FieldPath, guess_plural, split_api_version};

pub(super) struct Scan<'a> {
    /// Compact.
    json: &'a str,
    scrubber: TextScrubber,
    cuts: Vec<Cut<'a>>,
    /// The annotations of each object that had credentials.
    annotations: Vec<(Json<'a>, Holder)>,
}

/// What a walk reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Walk {
    /// The objects inside a body that has no marker.
    Objects,
    /// Those and its strings. The body's own type is known, whatever kind it claims.
    Body,
    /// All of some JSON that was in a string.
    Document,
}

/// An object that a walk is inside.
struct Open {
    start: usize,
    /// How many cuts came before it, until its kind has been read.
    cuts_before: Option<usize>,
    has_name: bool,
}

#[derive(Clone, Copy)]
enum Holder {
    Secret,
    Other,
}

struct Cut<'a> {
    start: usize,
    value: Json<'a>,
    replacement: Replacement,
}

/// Of two for one value, the first counts.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Replacement {
    /// Emptied, and left out of the hash: that would tell of a new value when only an annotation had changed.
    Annotation,
    /// Everything at or under it is emptied.
    Field,
    /// The text that stays of a string.
    Text(String),
}

pub(super) struct Cleaned<'a> {
    pub(super) json: String,
    /// The JSON of each value that had a credential.
    pub(super) removed: Vec<&'a str>,
}

impl<'a> Scan<'a> {
    pub(super) fn new(json: &'a str, scrubber: TextScrubber) -> Self {
        Self { json, scrubber, cuts: Vec::new(), annotations: Vec::new() }
    }

    pub(super) fn secret(&mut self, secret: Json<'a>) {
        for (key, value) in secret.members() {
            match &*key {
                "data" | "stringData" | "binaryData" => self.cut(value, Replacement::Field),
                "metadata" => self.annotations.push((value.get("annotations"), Holder::Secret)),
                _ => {}
            }
        }
    }

    pub(super) fn fields(&mut self, object: Json<'a>, paths: impl Iterator<Item = &'static FieldPath>) {
        let before = self.cuts.len();
        paths.for_each(|path| path.visit(object, &mut |value| self.cut(value, Replacement::Field)));
        if self.cuts.len() > before {
            self.annotations.push((object.get("metadata").get("annotations"), Holder::Other));
        }
    }

    /// Reads each string, and each object that has a `kind`, in one pass and without recursion.
    pub(super) fn walk(&mut self, walk: Walk) {
        let (json, mut at) = (self.json, 0);
        // Watches and deletions know an object by its key as the cluster has it.
        let key = (walk == Walk::Body).then(|| Json::new(json).get("metadata").pick(["namespace", "name"]));
        let is_key = |start| key.iter().flatten().any(|part| !part.is_null() && place_in(json, *part).start == start);
        let seeks_passwords = walk != Walk::Objects && self.scrubber.empties_secrets;
        let mut open: Vec<Open> = Vec::new();
        while let Some(offset) = memchr::memchr3(b'"', b'{', b'}', &json.as_bytes()[at..]) {
            let start = at + offset;
            at = start + 1;
            match json.as_bytes()[start] {
                b'{' => {
                    let cuts_before = (walk == Walk::Document || start > 0).then_some(self.cuts.len());
                    open.push(Open { start, cuts_before, has_name: false });
                }
                b'}' => _ = open.pop(),
                _ => {
                    let string = Json::new(&json[start..]);
                    at = start + string.raw().len();
                    if seeks_passwords && passwords::is_name(&json[start + 1..at - 1]) {
                        self.password_named_at(start..at, open.last_mut());
                    }
                    if !json[at..].starts_with(':') {
                        if walk != Walk::Objects && !is_key(start) {
                            self.string(string);
                        }
                    } else if string.raw() == "\"kind\""
                        && let Some(Open { start, cuts_before, .. }) = open.last_mut()
                        && let Some(cuts_before) = cuts_before.take()
                        && let object = Json::new(&json[*start..])
                        && self.object(object, &Json::new(&json[at + 1..]).str_or_empty()) == Verdict::KeepWhole
                    {
                        self.cuts.truncate(cuts_before);
                        at = *start + object.raw().len() - 1;
                    }
                }
            }
        }
    }

    /// The name is a member's key, a flag among arguments, or the `name` beside a `value`.
    fn password_named_at(&mut self, name: Range<usize>, within: Option<&mut Open>) {
        let (before, after) = (&self.json[..name.start], &self.json[name.end..]);
        let is_flag = |text: &str| text.starts_with("\"--");
        let value = if let Some(value) = after.strip_prefix(':') {
            Json::new(value)
        } else if before.ends_with("\"name\":") {
            let Some(object) = within.filter(|object| !object.has_name) else { return };
            object.has_name = true;
            Json::new(&self.json[object.start..]).get("value")
        } else if is_flag(&self.json[name]) && !before.ends_with(':') {
            after.strip_prefix(',').filter(|next| !is_flag(next)).map_or(Json::NULL, Json::new)
        } else {
            return;
        };
        // Not as a field, whose copies are sought: a password such as `postgres` is in annotations by chance.
        if matches!(value.kind(), JsonKind::String | JsonKind::Number) && passwords::is_value(&value.text()) {
            self.cut(value, Replacement::Text(String::new()));
        }
    }

    fn string(&mut self, string: Json<'a>) {
        if let Some(rest) = self.scrubber.clean(&string.str_or_empty()) {
            self.cut(string, Replacement::Text(rest));
        }
    }

    fn object(&mut self, object: Json<'a>, kind: &str) -> Verdict {
        let is_secret = kind == "Secret" || (kind == "ConfigMap" && known::is_helm_release(object));
        if is_secret || kind == "SecretList" {
            if !self.scrubber.empties_secrets {
                return Verdict::KeepWhole;
            }
            // The items of a typed list have no kind of their own.
            [object].into_iter().chain(object.get("items").elements()).for_each(|secret| self.secret(secret));
        } else if let Some(api_version) = object.get("apiVersion").as_str() {
            let resource = guess_plural(&kind.to_lowercase());
            self.fields(object, known::fields(split_api_version(&api_version).0, &resource));
        }
        Verdict::ReadOn
    }

    fn cut(&mut self, value: Json<'a>, replacement: Replacement) {
        self.cuts.push(Cut { start: place_in(self.json, value).start, value, replacement });
    }

    /// `None` if nothing changes.
    pub(super) fn finish(mut self) -> Option<Cleaned<'a>> {
        let mut leaves = self.leaves();
        let own = Json::new(self.json).get("metadata").get("annotations");
        if !leaves.is_empty() || own.member(HASH_ANNOTATION).is_some() {
            self.annotations.push((own, Holder::Other));
        }
        self.judge_annotations(&leaves);
        leaves.append(&mut self.leaves());
        leaves.sort_by(|left, right| (left.start, &left.replacement).cmp(&(right.start, &right.replacement)));
        leaves.dedup_by_key(|leaf| leaf.start);
        if leaves.is_empty() {
            return None;
        }
        let (mut json, mut removed, mut done) = (String::with_capacity(self.json.len()), Vec::new(), 0);
        for Cut { start, value, replacement } in leaves {
            json.push_str(&self.json[done..start]);
            match &replacement {
                Replacement::Text(rest) => json::push_string(&mut json, rest),
                Replacement::Annotation | Replacement::Field => json.push_str(emptied_leaf(value)),
            }
            done = start + value.raw().len();
            removed.extend((replacement != Replacement::Annotation).then(|| value.raw()));
        }
        json.push_str(&self.json[done..]);
        Some(Cleaned { json, removed })
    }

    /// Takes the cuts, as one for each string, number or boolean that they change.
    fn leaves(&mut self) -> Vec<Cut<'a>> {
        let mut cuts = std::mem::take(&mut self.cuts);
        cuts.sort_by(|left, right| (left.start, &left.replacement).cmp(&(right.start, &right.replacement)));
        let (mut leaves, mut done) = (Vec::new(), 0);
        for cut in cuts {
            if cut.start < done {
                continue;
            }
            done = cut.start + cut.value.raw().len();
            if matches!(cut.replacement, Replacement::Text(_)) {
                leaves.push(cut);
                continue;
            }
            let mut values = Vec::new();
            collect_leaves(cut.value, &mut values);
            let leaf =
                |value| Cut { start: place_in(self.json, value).start, value, replacement: cut.replacement.clone() };
            leaves.extend(values.into_iter().map(leaf));
        }
        leaves
    }

    fn judge_annotations(&mut self, emptied: &[Cut<'a>]) {
        let (mut open, mut texts): (Vec<_>, Vec<Cow<'_, str>>) = Default::default();
        for (all, holder) in std::mem::take(&mut self.annotations) {
            for (name, value) in all.members().filter(|(name, _)| name != CLUSTER_ANNOTATION) {
                let text = value.text();
                let may_stay = match holder {
                    Holder::Secret => annotations::may_stay_on_a_secret(&name, &text),
                    Holder::Other => !annotations::is_copy(&text),
                };
                if may_stay {
                    open.push(value);
                    texts.push(text);
                } else {
                    self.cut(value, Replacement::Annotation);
                }
            }
        }
        if open.is_empty() {
            return;
        }
        let fields = emptied.iter().filter(|leaf| leaf.replacement == Replacement::Field).map(|leaf| leaf.value.text());
        let mut values: Vec<_> = fields.flat_map(|value| copies::spellings(&value)).collect();
        values.retain(|value| value.len() >= SHORTEST_SOUGHT_INSIDE);
        // An annotation that is itself a well-known field is no copy, and counts in the hash.
        let is_field = |at| {
            emptied
                .binary_search_by_key(&at, |leaf| leaf.start)
                .is_ok_and(|n| emptied[n].replacement == Replacement::Field)
        };
        for (value, holds) in open.into_iter().zip(copies::held_in(&texts, &values)) {
            if holds && !is_field(place_in(self.json, value).start) {
                self.cut(value, Replacement::Annotation);
            }
        }
    }
}

#[derive(PartialEq, Eq)]
enum Verdict {
    ReadOn,
    /// A Secret whose values are to be stored, keys and tokens among them.
    KeepWhole,
}

//! What a PediaCluster's status says of its copy.

use std::borrow::Cow;

use jiff::Timestamp;
use portolan_model::Json;
use portolan_scheme::age;

pub const COLUMNS: [&str; 10] =
    ["NAME", "SOURCE", "STATE", "FRESHNESS", "VERSION", "OBJECTS", "TYPES", "PROBLEMS", "CURRENT-AT", "ENDPOINT"];
/// The others are for a wide table.
pub const USUAL_COLUMNS: usize = 8;
pub const TYPE_COLUMNS: [&str; 5] = ["TYPE", "VERSION", "STATE", "OBJECTS", "SKIPPED"];

pub struct Cluster<'a> {
    pub name: Cow<'a, str>,
    origin: Cow<'a, str>,
    status: Json<'a>,
    pub types: Vec<Type<'a>>,
}

/// One type in one version.
pub struct Type<'a> {
    name: String,
    objects: Json<'a>,
    condition: Json<'a>,
}

/// What is not synced, and why.
pub type Problem = [String; 2];

impl<'a> Cluster<'a> {
    pub fn of(object: Json<'a>) -> Self {
        let [metadata, status] = object.pick(["metadata", "status"]);
        let mut types = Vec::new();
        for group in status.get("syncResources").elements() {
            let suffix = Some(group.get("group").str_or_empty()).filter(|group| !group.is_empty());
            for resource in group.get("resources").elements() {
                let [name, objects, conditions] = resource.pick(["name", "objects", "syncConditions"]);
                let name =
                    suffix.iter().fold(name.str_or_empty().into_owned(), |name, group| format!("{name}.{group}"));
                types.extend(conditions.elements().map(|condition| Type { name: name.clone(), objects, condition }));
            }
        }
        let origin = metadata.get("labels").get("portolan.dev/origin").str_or_empty();
        Self { name: metadata.get("name").str_or_empty(), origin, status, types }
    }

    /// Its cells under [`COLUMNS`], with `none` for what is not known.
    pub fn row(&self, none: &str) -> [String; 10] {
        let [state, version, objects, current_at, endpoint] = self
            .status
            .pick(["state", "version", "objects", "currentAt", "apiserver"])
            .map(|value| if value.is_null() || value.text().is_empty() { none.into() } else { value.text().into() });
        let synced = self.types.iter().filter(|each| each.state() == "Synced").count();
        let (types, problems) = (format!("{synced} of {}", self.types.len()), self.problems().len().to_string());
        let (name, source) = (self.name.to_string(), self.source().to_owned());
        [name, source, state, self.freshness(), version, objects, types, problems, current_at, endpoint]
    }

    fn source(&self) -> &'static str {
        match &*self.origin {
            "demo" => "sample",
            "snapshot" => "snapshot",
            _ => "cluster",
        }
    }

    fn freshness(&self) -> String {
        let [state, current_at] = self.status.pick(["state", "currentAt"]).map(Json::str_or_empty);
        match current_at.parse().ok().map(|time| age(Some(time), Timestamp::now())) {
            Some(age) if self.source() != "cluster" => format!("loaded {age} ago"),
            Some(age) if self.silence().is_some() => format!("as of {age} ago"),
            _ if state == "Ready" && self.types.iter().all(Type::is_whole) => "live".into(),
            _ if state == "Ready" => "partly live".into(),
            Some(age) => format!("as of {age} ago"),
            None => "not yet synced".into(),
        }
    }

    /// What is said of it, if it has stopped answering and is not yet down.
    fn silence(&self) -> Option<String> {
        let mut conditions = self.status.get("conditions").elements();
        let silent = conditions.find(|condition| condition.get("reason").str_or_empty() == "NotAnswering")?;
        Some(silent.get("message").str_or_empty().into_owned())
    }

    pub fn problems(&self) -> Vec<Problem> {
        let is_ready = |condition: &Json<'_>| condition.get("type").str_or_empty() == "Ready";
        let why_not_ready =
            self.status.get("conditions").elements().find(is_ready).unwrap_or(Json::NULL).get("message");
        let why_not_ready = why_not_ready.str_or_empty();
        let whole = match &*self.status.get("state").str_or_empty() {
            "Down" => Some(why_not_ready.into_owned()),
            "Detached" => Some(format!("{why_not_ready}; `portolan clusters forget {}` deletes its copy", self.name)),
            _ => self.silence(),
        };
        let others = self.status.get("problems").elements().map(|why| ["other".into(), why.str_or_empty().into()]);
        let whole = whole.map(|why| ["everything".into(), why]);
        let detached = self.types.iter().filter(|each| each.state() == "Detached");
        let detached = match detached.map(|each| &*each.name).collect::<Vec<_>>()[..] {
            [] => None,
            [only] => Some((only.to_owned(), only)),
            ref all => Some((format!("{} types", all.len()), "'*'")),
        };
        let detached = detached.map(|(what, names)| {
            [what, format!("detached; `portolan clusters forget {} --resources {names}` deletes the copy", self.name)]
        });
        whole.into_iter().chain(others).chain(detached).chain(self.types.iter().flat_map(Type::problems)).collect()
    }
}

impl Type<'_> {
    /// Its cells under [`TYPE_COLUMNS`].
    pub fn row(&self, none: &str) -> [String; 5] {
        let [version, skipped] = self.condition.pick(["version", "skippedCount"]).map(|value| value.text().into());
        let objects = if self.objects.is_null() { none.into() } else { self.objects.text().into() };
        [self.name.clone(), version, self.state().into(), objects, skipped]
    }

    fn is_whole(&self) -> bool {
        self.state() == "Synced" && self.condition.get("skippedCount").as_i64().unwrap_or(0) == 0
    }

    fn state(&self) -> &'static str {
        let [status, reason, listing] = self.condition.pick(["status", "reason", "initialListPhase"]);
        match (&*status.str_or_empty(), &*reason.str_or_empty()) {
            (_, "Detached") => "Detached",
            ("Stop", _) => "Stopped",
            (_, "Forbidden") => "Forbidden",
            ("Error", _) => "Failing",
            (_, "SomeNamespaces") => "Partial",
            _ if listing.as_bool() == Some(true) => "Listing",
            _ => "Synced",
        }
    }

    fn problems(&self) -> Vec<Problem> {
        let [message, skipped, skipped_count] = self.condition.pick(["message", "skipped", "skippedCount"]);
        let mut problems = Vec::new();
        if matches!(self.state(), "Forbidden" | "Failing" | "Partial") {
            problems.push([self.name.clone(), format!("{}: {}", self.state().to_lowercase(), message.str_or_empty())]);
        }
        for each in skipped.elements() {
            let [object, reason] = each.pick(["object", "reason"]).map(Json::str_or_empty);
            problems.push([format!("{} {object}", self.name), format!("skipped: {reason}")]);
        }
        if let more @ 1.. = skipped_count.as_i64().unwrap_or(0).saturating_sub(skipped.elements().count() as i64) {
            problems.push([format!("{more} more {}", self.name), "skipped".into()]);
        }
        problems
    }
}

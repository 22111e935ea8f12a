//! The API versions that an object was written in. Its own `apiVersion` is only the one that it was read in.

use std::borrow::Cow;

use super::{Facts, bounded, is_api_version};
use crate::{Json, LAST_APPLIED_ANNOTATION, ResourceType, json};

/// Two lists of one length.
pub(super) const VERSIONS: &str = "written-in";
pub(super) const WRITERS: &str = "written-by";
const MOST: usize = 16;

/// These are upgraded with the cluster, and their entries linger afterwards. The last is no client at all.
const OWN_WRITERS: [&str; 7] = [
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubelet",
    "k3s",
    "api-priority-and-fairness-config-",
    "before-first-apply",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Written {
    pub api_version: String,
    /// The field manager, such as `helm`.
    pub by: String,
}

/// Each writer's latest version. Empty for most objects: the stored version is left out, unless it is an alpha or a
/// beta of Kubernetes' own.
pub fn written_in(object: Json<'_>) -> Vec<Written> {
    let Some(versions) = super::get(object, VERSIONS) else { return Vec::new() };
    let Some(writers) = super::get(object, WRITERS) else { return Vec::new() };
    let written = |(version, by): (&str, &str)| Written { api_version: version.into(), by: by.into() };
    versions.split(',').zip(writers.split(',')).map(written).collect()
}

pub(super) struct Finder {
    kind: String,
    stored: String,
    /// Whether Kubernetes is going to remove the stored version itself.
    is_passing: bool,
    /// How kubectl's annotation starts, as JSON, for a manifest in the stored version.
    usual_start: String,
}

/// One of `managedFields`.
struct Entry<'a> {
    manager: Cow<'a, str>,
    api_version: Cow<'a, str>,
    /// In UTC to the second, so it sorts as text.
    time: Cow<'a, str>,
    is_apply: bool,
    fields: Json<'a>,
}

impl Finder {
    pub(super) fn new(resource_type: &ResourceType) -> Self {
        let (ResourceType { group, version, kind, .. }, stored) = (resource_type, resource_type.api_version());
        let is_built_in = !group.contains('.') || group.ends_with(".k8s.io");
        Self {
            kind: kind.clone(),
            is_passing: is_built_in && (version.contains("alpha") || version.contains("beta")),
            usual_start: format!(r#""{{\"apiVersion\":\"{stored}\""#),
            stored,
        }
    }

    fn is_notable(&self, api_version: &str) -> bool {
        !api_version.is_empty() && (self.is_passing || api_version != self.stored)
    }

    pub(super) fn find(&self, metadata: Json<'_>, facts: &mut Facts) {
        let [annotations, entries] = metadata.pick(["annotations", "managedFields"]);
        let applied = annotations.member(LAST_APPLIED_ANNOTATION).and_then(|text| self.applied_version(text));
        let in_entries = entries.elements().map(|entry| entry.get("apiVersion").str_or_empty());
        if !applied.iter().cloned().chain(in_entries).any(|each| self.is_notable(&each)) {
            return;
        }
        let mut written = self.latest_of_each_writer(entries, applied);
        written.retain(|(version, _)| self.is_notable(version) && is_api_version(version));
        written.sort_unstable();
        written.truncate(MOST);
        if !written.is_empty() {
            let (versions, writers): (Vec<_>, Vec<_>) =
                written.into_iter().map(|(version, by)| (version, bounded(&by).replace(',', " "))).unzip();
            facts.add(VERSIONS, &versions.join(","));
            facts.add(WRITERS, &writers.join(","));
        }
    }

    fn applied_version(&self, annotation: Json<'_>) -> Option<Cow<'_, str>> {
        if !self.is_passing && annotation.raw().starts_with(&self.usual_start) {
            return Some(self.stored.as_str().into());
        }
        let text = annotation.as_str()?;
        let manifest = json::compact(text.as_bytes(), crate::IngestRules::DEFAULT_MAX_NESTING).ok()?;
        let [kind, api_version] = Json::new(&manifest).pick(["kind", "apiVersion"]).map(Json::str_or_empty);
        // Controllers copy their objects' annotations to what they make, such as a ControllerRevision.
        (kind == self.kind).then(|| api_version.into_owned().into())
    }

    /// A writer that has moved to a new version still has an entry in the old one, for the fields that it left alone.
    fn latest_of_each_writer<'a>(
        &self,
        entries: Json<'a>,
        applied: Option<Cow<'a, str>>,
    ) -> Vec<(Cow<'a, str>, Cow<'a, str>)> {
        let mut entries: Vec<_> = entries.elements().filter_map(Entry::of).collect();
        entries.sort_by_cached_key(|entry| std::cmp::Reverse((entry.time.clone(), entry.api_version == self.stored)));
        let applier = entries.iter().position(|entry| {
            let annotations = entry.fields.get("f:metadata").get("f:annotations");
            annotations.members().any(|(key, _)| key.strip_prefix("f:") == Some(LAST_APPLIED_ANNOTATION))
        });
        // Nothing removes the annotation when Helm or a server-side apply takes the object over.
        let later = &entries[..applier.unwrap_or(entries.len())];
        let is_stale = later.iter().any(|entry| entry.is_apply || entry.manager == "helm");
        let applier = applier.map_or("kubectl".into(), |at| entries[at].manager.clone());

        let applied = applied.map(|version| (version, applier.clone()));
        let in_entries = entries.into_iter().map(|entry| (entry.api_version, entry.manager));
        let mut latest: Vec<_> = applied.into_iter().chain(in_entries).collect();
        latest.retain(|(_, manager)| !is_stale || *manager != applier);
        latest.sort_by(|left, right| left.1.cmp(&right.1));
        latest.dedup_by(|next, first| next.1 == first.1);
        latest
    }
}

impl<'a> Entry<'a> {
    /// `None` for one that no manifest stands behind.
    fn of(entry: Json<'a>) -> Option<Self> {
        let [manager, api_version, time, operation, subresource, fields] =
            entry.pick(["manager", "apiVersion", "time", "operation", "subresource", "fieldsV1"]);
        let [manager, api_version, time, operation] = [manager, api_version, time, operation].map(Json::str_or_empty);
        // Old servers do not name the subresource.
        let is_status = !subresource.str_or_empty().is_empty() || fields.members().map(|(key, _)| key).eq(["f:status"]);
        let is_own = OWN_WRITERS.iter().any(|own| manager.starts_with(own));
        (!is_status && !is_own).then(|| Self { manager, api_version, time, is_apply: operation == "Apply", fields })
    }
}

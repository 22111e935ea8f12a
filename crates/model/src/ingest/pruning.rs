//! What is removed from a type's objects, in a form that can be stored and compared.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{IngestRules, credentials};
use crate::{FieldPath, GroupResource, Json, facts};

const SECRET_VALUES: &str = "secret-values";
/// Followed by a namespace.
const SECRET_VALUES_IN: &str = "secret-values-in:";
const CLUSTER_CREDENTIALS: &str = "cluster-credentials";
/// Secrets and passwords inside other objects, and Helm's releases.
const EMBEDDED_SECRETS: &str = "embedded-secrets";
/// Followed by the edition of the built-in rules.
const CREDENTIALS: &str = "credentials:";
/// Followed by the edition of the facts that are kept. It is the one rule that removes nothing.
const FACTS: &str = "facts:";
/// Followed by a field path in base64, as it may have commas.
const PATH: &str = "path:";

/// The names of the rules that apply. Their text is part of the store's format.
///
/// Paths that were added to a type that was already stored form a later generation, and follow a `;`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pruning(String);

impl Pruning {
    pub fn new(resource: &GroupResource, rules: &IngestRules) -> Self {
        let credentials = format!("{CREDENTIALS}{}", credentials::edition());
        let facts = format!("{FACTS}{}", facts::EDITION);
        let mut names = Vec::from_iter((!rules.keep_managed_fields).then_some("managed-fields"));
        names.extend(["last-applied", &credentials, &facts]);
        names.extend((!rules.store_secret_values).then_some(EMBEDDED_SECRETS));
        let in_namespace =
            rules.credentials_namespace.as_ref().map(|namespace| format!("{SECRET_VALUES_IN}{namespace}"));
        match (resource.group(), resource.resource()) {
            ("", "secrets") if !rules.store_secret_values => names.push(SECRET_VALUES),
            ("", "secrets") => names.extend(in_namespace.as_deref()),
            ("cluster.clusterpedia.io", "pediaclusters") => names.push(CLUSTER_CREDENTIALS),
            _ => {}
        }
        let mut left: BTreeSet<_> = rules.paths_in(resource).iter().map(spell).collect();
        let stored = rules.stored_prunings.get(resource).into_iter().flat_map(Pruning::generations);
        let mut generations: Vec<Vec<_>> =
            stored.map(|generation| generation.split(',').filter_map(|rule| left.take(rule)).collect()).collect();
        generations.push(left.into_iter().collect());
        let first = generations.remove(0);
        names.extend(first.iter().map(String::as_str));
        let later = generations.iter().filter(|paths| !paths.is_empty()).map(|paths| paths.join(","));
        Self([names.join(",")].into_iter().chain(later).collect::<Vec<_>>().join(";"))
    }

    pub fn from_fingerprint(fingerprint: String) -> Self {
        Self(fingerprint)
    }

    pub fn fingerprint(&self) -> &str {
        &self.0
    }

    /// Whether this removes something that `earlier` kept.
    pub fn is_stricter_than(&self, earlier: &Pruning) -> bool {
        !self.rules().all(|rule| rule.starts_with(FACTS) || earlier.covers(rule))
    }

    /// Whether this keeps something that `earlier` removed, and that only a list can bring back.
    pub fn is_looser_than(&self, earlier: &Pruning) -> bool {
        self.rules().any(|rule| rule.starts_with(FACTS) && !earlier.has(rule))
            || !earlier.rules().all(|rule| rule.starts_with(CREDENTIALS) || self.covers(rule))
    }

    fn covers(&self, rule: &str) -> bool {
        self.has(rule) || (rule.starts_with(SECRET_VALUES_IN) && self.has(SECRET_VALUES))
    }

    /// Even in a type other than Secrets, as any object may have one inside it.
    pub fn keeps_secret_values(&self) -> bool {
        !self.has(EMBEDDED_SECRETS)
    }

    pub(super) fn empties_secret_values(&self, object: Json<'_>) -> bool {
        let is_in = |namespace: &str| object.get("metadata").get("namespace").str_or_empty() == namespace;
        self.rules().any(|rule| rule == SECRET_VALUES || rule.strip_prefix(SECRET_VALUES_IN).is_some_and(is_in))
    }

    pub(super) fn empties_cluster_credentials(&self) -> bool {
        self.has(CLUSTER_CREDENTIALS)
    }

    fn has(&self, rule: &str) -> bool {
        self.rules().any(|each| each == rule)
    }

    fn rules(&self) -> impl Iterator<Item = &str> {
        self.0.split([',', ';'])
    }

    fn generations(&self) -> impl Iterator<Item = &str> {
        self.0.split(';')
    }

    /// Oldest first. Only the first may be empty.
    pub(super) fn by_generation(&self, paths: &[FieldPath]) -> Vec<Vec<FieldPath>> {
        let is_in = |generation: &str, path: &FieldPath| generation.split(',').any(|rule| rule == spell(path));
        self.generations().map(|each| paths.iter().filter(|path| is_in(each, path)).cloned().collect()).collect()
    }
}

fn spell(path: &FieldPath) -> String {
    format!("{PATH}{}", BASE64_STANDARD.encode(path.to_string()))
}

//! What is removed from a type's objects, in a form that can be stored and compared.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{IngestRules, credentials};
use crate::{GroupResource, Json};

const SECRET_VALUES: &str = "secret-values";
/// Followed by a namespace.
const SECRET_VALUES_IN: &str = "secret-values-in:";
const CLUSTER_CREDENTIALS: &str = "cluster-credentials";
/// Secrets inside other objects, and Helm's releases.
const EMBEDDED_SECRETS: &str = "embedded-secrets";
/// Followed by the edition of the built-in rules.
const CREDENTIALS: &str = "credentials:";
/// Followed by a field path in base64, as it may have commas.
const PATH: &str = "path:";

/// The names of the rules that apply. Their text is part of the store's format.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pruning(String);

impl Pruning {
    pub fn new(resource: &GroupResource, rules: &IngestRules) -> Self {
        let credentials = format!("{CREDENTIALS}{}", credentials::edition());
        let mut names = vec!["managed-fields", "last-applied", &credentials];
        names.extend((!rules.store_secret_values).then_some(EMBEDDED_SECRETS));
        let in_namespace =
            rules.credentials_namespace.as_ref().map(|namespace| format!("{SECRET_VALUES_IN}{namespace}"));
        match (resource.group(), resource.resource()) {
            ("", "secrets") if !rules.store_secret_values => names.push(SECRET_VALUES),
            ("", "secrets") => names.extend(in_namespace.as_deref()),
            ("cluster.clusterpedia.io", "pediaclusters") => names.push(CLUSTER_CREDENTIALS),
            _ => {}
        }
        let spell = |path: &crate::FieldPath| format!("{PATH}{}", BASE64_STANDARD.encode(path.to_string()));
        let paths: BTreeSet<_> = rules.paths_in(resource).iter().map(spell).collect();
        names.extend(paths.iter().map(String::as_str));
        Self(names.join(","))
    }

    pub fn from_fingerprint(fingerprint: String) -> Self {
        Self(fingerprint)
    }

    pub fn fingerprint(&self) -> &str {
        &self.0
    }

    /// Whether this removes something that `earlier` kept.
    pub fn is_stricter_than(&self, earlier: &Pruning) -> bool {
        !self.0.split(',').all(|rule| earlier.covers(rule))
    }

    /// Whether this keeps something that `earlier` removed, and that only a list can bring back.
    pub fn is_looser_than(&self, earlier: &Pruning) -> bool {
        !earlier.0.split(',').all(|rule| rule.starts_with(CREDENTIALS) || self.covers(rule))
    }

    fn covers(&self, rule: &str) -> bool {
        self.has(rule) || (rule.starts_with(SECRET_VALUES_IN) && self.has(SECRET_VALUES))
    }

    pub(super) fn empties_secret_values(&self, object: Json<'_>) -> bool {
        let is_in = |namespace: &str| object.get("metadata").get("namespace").str_or_empty() == namespace;
        self.0.split(',').any(|rule| rule == SECRET_VALUES || rule.strip_prefix(SECRET_VALUES_IN).is_some_and(is_in))
    }

    pub(super) fn empties_cluster_credentials(&self) -> bool {
        self.has(CLUSTER_CREDENTIALS)
    }

    fn has(&self, rule: &str) -> bool {
        self.0.split(',').any(|each| each == rule)
    }
}

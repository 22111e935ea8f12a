//! What is removed from a type's objects, in a form that can be stored and compared.

use super::IngestRules;
use crate::GroupResource;

const SECRET_VALUES: &str = "secret-values";
const CLUSTER_CREDENTIALS: &str = "cluster-credentials";

/// The names of the rules that apply. Their text is part of the store's format.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pruning(String);

impl Pruning {
    pub fn new(resource: &GroupResource, rules: &IngestRules) -> Self {
        let mut names = vec!["managed-fields", "last-applied"];
        match (resource.group(), resource.resource()) {
            ("", "secrets") if !rules.store_secret_values => names.push(SECRET_VALUES),
            ("cluster.clusterpedia.io", "pediaclusters") => names.push(CLUSTER_CREDENTIALS),
            _ => {}
        }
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
        self.0.split(',').any(|rule| !earlier.has(rule))
    }

    pub(super) fn empties_secret_values(&self) -> bool {
        self.has(SECRET_VALUES)
    }

    pub(super) fn empties_cluster_credentials(&self) -> bool {
        self.has(CLUSTER_CREDENTIALS)
    }

    fn has(&self, rule: &str) -> bool {
        self.0.split(',').any(|each| each == rule)
    }
}

//! What is wrong.

use jiff::Timestamp;
pub use portolan_scheme::kinds::Severity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::meta::is_default;
use crate::{ApiVersion, ChangeType, DeployedBy, FieldChange, ListMeta, ObjectRef, SeenBy};

/// The worst first.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub struct FindingList {
    pub api_version: ApiVersion,
    pub metadata: ListMeta,
    /// Of all pages.
    pub summary: FindingSummary,
    /// Of all pages, if the parameter `by` names `check` or a field. The group of the worst finding comes first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<FindingGroup>,
    pub unjudged: Vec<Unjudged>,
    pub items: Vec<Finding>,
}

impl FindingList {
    /// Whether a finding of this check in this cluster may be open although it is not listed.
    pub fn may_lack(&self, cluster: &str, check: &str) -> bool {
        self.unjudged.iter().any(|each| {
            each.cluster.as_ref().is_none_or(|name| name == cluster)
                && (each.checks.is_empty() || each.checks.iter().any(|name| name == check))
        })
    }
}

/// An exempt finding counts only as that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FindingSummary {
    pub critical: usize,
    pub warning: usize,
    pub info: usize,
    pub exempt: usize,
}

impl FindingSummary {
    pub fn add(&mut self, finding: &Finding) {
        *if finding.exemption.is_some() { &mut self.exempt } else { self.of(finding.severity) } += 1;
    }

    pub fn of(&mut self, severity: Severity) -> &mut usize {
        match severity {
            Severity::Critical => &mut self.critical,
            Severity::Warning => &mut self.warning,
            Severity::Info => &mut self.info,
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FindingGroup {
    /// Empty for the findings that have none.
    pub value: String,
    pub summary: FindingSummary,
}

/// One cause.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub struct Finding {
    pub api_version: ApiVersion,
    /// The same for as long as it is open.
    pub id: String,
    pub check: String,
    pub severity: Severity,
    /// It need not exist. For a cluster as a whole it is a PediaCluster.
    pub object: ObjectRef,
    pub message: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub field: String,
    /// The way out.
    pub remedy: String,
    /// Absent where neither the objects nor the history tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub since: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Effect>,
    /// How many more there are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub more_effects: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed: Option<PriorChange>,
    /// The search of the history was cut short before it came to a change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub change_unknown: bool,
    /// What deploys its object, or the nearest of that one's owners.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deployed_by: Option<DeployedBy>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exemption: Option<AppliedExemption>,
    /// The values of its groups. A finding that touches several teams is each one's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
}

/// An object that suffers from a finding. Pods are counted under their workload.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Effect {
    pub object: ObjectRef,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pods: usize,
}

/// The last change before a finding began, to its object, to a workload among its effects, or to what those read.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PriorChange {
    #[schemars(with = "String")]
    pub time: Timestamp,
    #[serde(rename = "type")]
    pub change_type: ChangeType,
    pub seen_by: SeenBy,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub manager: Option<String>,
    pub object: ObjectRef,
    /// The first few. A long value is left out.
    pub fields: Vec<FieldChange>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AppliedExemption {
    pub name: String,
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub expires: Option<Timestamp>,
}

/// What has neither passed nor failed.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Unjudged {
    /// Absent for all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// Absent for all of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    pub reason: String,
}

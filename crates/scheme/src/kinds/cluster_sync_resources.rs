//! ClusterSyncResources: a list of types that several PediaClusters share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pedia_cluster::API_VERSION;
use crate::{Kind, ObjectMeta, TypeMeta, Version};

pub(super) fn kind() -> Kind {
    Kind::new("ClusterSyncResources", "clustersyncresources")
        .with_version(Version::typed::<ClusterSyncResources, ClusterSyncResources>(API_VERSION))
}

/// Types to sync, for the PediaClusters that name this in syncResourcesRefName.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClusterSyncResources {
    #[serde(flatten)]
    pub type_meta: TypeMeta,
    #[serde(default)]
    pub metadata: ObjectMeta,
    /// What to sync.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec: Option<ClusterSyncResourcesSpec>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterSyncResourcesSpec {
    /// The types to sync.
    pub sync_resources: Vec<GroupResources>,
}

/// Types of one API group.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GroupResources {
    /// The API group: "" for the core group, or "*" for every type of every group.
    pub group: String,
    /// Plural or singular names, in any case, or "*" for the whole group.
    #[schemars(length(min = 1))]
    pub resources: Vec<String>,
    /// The versions of custom resources, or "*" for all. The default is the three most preferred.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub versions: Option<Vec<String>>,
    /// The resources whose Events are wanted, or "*". Naming any has the cluster's Events synced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events_involved_resources: Option<Vec<String>>,
}

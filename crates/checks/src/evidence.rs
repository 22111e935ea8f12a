//! All that one cluster's findings are made from, as one caller sees it.

use std::collections::{BTreeMap, HashMap};

use compact_str::CompactString;
use jiff::Timestamp;
use portolan_model::{GroupResource, Json, ObjectKey};

use crate::{Backend, Broken, Observation, Overlap};

/// An object of the cluster, which need not exist.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub resource: GroupResource,
    pub key: ObjectKey,
    pub kind: CompactString,
}

impl ObjectId {
    pub fn of(resource: &GroupResource, object: Json<'_>) -> Self {
        let [kind, metadata] = object.pick(["kind", "metadata"]);
        let [namespace, name] = metadata.pick(["namespace", "name"]).map(|each| each.str_or_empty().into());
        Self { resource: resource.clone(), key: ObjectKey { namespace, name }, kind: kind.str_or_empty().into() }
    }

    pub fn new(resource: GroupResource, kind: &str, namespace: &str, name: &str) -> Self {
        Self { resource, key: ObjectKey { namespace: namespace.into(), name: name.into() }, kind: kind.into() }
    }

    pub(crate) fn core(resource: &str, kind: &str, namespace: &str, name: &str) -> Self {
        Self::new(GroupResource::new("", resource), kind, namespace, name)
    }

    pub fn is_pod(&self) -> bool {
        is(&self.resource, "", "pods")
    }

    pub(crate) fn title(&self) -> String {
        format!("{} {}", self.kind, self.key.name)
    }
}

pub(crate) fn is(resource: &GroupResource, group: &str, name: &str) -> bool {
    (resource.resource(), resource.group()) == (name, group)
}

pub(crate) fn time(value: Json<'_>) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

pub struct Observed {
    pub object: ObjectId,
    /// It has not changed at all for [`Evidence::PATIENCE`], or is from a snapshot.
    pub is_still: bool,
    pub observation: Observation,
}

pub struct Controller {
    pub object: ObjectId,
    pub is_workload: bool,
}

/// What is known of the cluster itself.
#[derive(Default)]
pub struct Cluster {
    pub name: String,
    /// Its API server's minor version.
    pub minor: Option<u32>,
    /// Why, and since when.
    pub outage: Option<(String, Timestamp)>,
    /// An earlier name under which it is synced too.
    pub duplicate_of: Option<String>,
    /// Of the certificate that the sync shows it.
    pub credential: Option<std::ops::Range<Timestamp>>,
}

#[derive(Default)]
pub struct Evidence {
    pub cluster: Cluster,
    pub now: Timestamp,
    /// The latest time that the objects tell of. How long something has lasted is counted up to this.
    pub seen_at: Timestamp,
    /// The minor version that it is to be upgraded to.
    pub target: Option<u32>,
    pub observed: Vec<Observed>,
    pub broken: Vec<Broken>,
    pub overlaps: Vec<Overlap>,
    /// Of the objects above, nearest first.
    pub controllers: HashMap<ObjectId, Vec<Controller>>,
    /// Of the Services that [`Evidence::called_services`] gives, where the caller may know.
    pub backends: HashMap<ObjectKey, Backend>,
    /// By minor version. Only those that [`Evidence::is_skewed`] have their Nodes.
    pub kubelets: BTreeMap<u32, Vec<ObjectId>>,
}

impl Evidence {
    /// Kubernetes gives a rollout as long.
    pub const PATIENCE: jiff::SignedDuration = jiff::SignedDuration::from_mins(10);

    pub(crate) fn has_lasted(&self, since: Timestamp, duration: jiff::SignedDuration) -> bool {
        self.seen_at.duration_since(since) >= duration
    }

    pub(crate) fn controllers_of(&self, object: &ObjectId) -> &[Controller] {
        self.controllers.get(object).map_or(&[], Vec::as_slice)
    }

    /// The workload that an object is a part of, or else the object. An operator's kind may have several workloads
    /// with faults of their own, so it counts only where it runs Pods as a Deployment does.
    pub fn workload_of<'a>(&'a self, object: &'a ObjectId) -> &'a ObjectId {
        let mut top = object;
        for Controller { object, is_workload } in self.controllers_of(object) {
            let is_a_part = top.is_pod() || is(&top.resource, "apps", "replicasets");
            if !(*is_workload || is_a_part) {
                break;
            }
            top = object;
        }
        top
    }

    pub(crate) fn the_cluster(&self) -> ObjectId {
        let resource = GroupResource::new("cluster.clusterpedia.io", "pediaclusters");
        ObjectId::new(resource, "PediaCluster", "", &self.cluster.name)
    }
}

//! What a cluster's graph adds to its findings.

use std::collections::{BTreeSet, HashMap};

use portolan_api::{ApiError, UnresolvedState};
use portolan_checks::{Broken, Controller, DRAIN_BLOCKED, ObjectId, Overlap, Selected};
use portolan_graph::{ObjectRef, Sought, Unresolved};
use portolan_model::{ClusterName, GroupResource, ResourceType};
use portolan_scheme::kinds::resource_descriptor::Role;

use super::certainty::Certainty;
use super::references;
use super::walk::{self, Walk};
use crate::Context;

#[derive(Default)]
pub(crate) struct Surroundings {
    pub(crate) broken: Vec<Broken>,
    pub(crate) overlaps: Vec<Overlap>,
    pub(crate) controllers: HashMap<ObjectId, Vec<Controller>>,
    /// Each workload's ConfigMaps and Secrets.
    read: HashMap<ObjectId, Vec<ObjectId>>,
    /// The types that references lead to, and that the copy has only some of, or none.
    pub(crate) not_synced: BTreeSet<GroupResource>,
}

impl Surroundings {
    pub(crate) fn read_by(&self, workload: &ObjectId) -> &[ObjectId] {
        self.read.get(workload).map_or(&[], Vec::as_slice)
    }
}

pub(crate) async fn read(
    context: &Context<'_>,
    cluster: &ClusterName,
    mut objects: BTreeSet<ObjectId>,
    checks: &Selected,
) -> Result<Surroundings, ApiError> {
    let (with_references, with_overlaps) = (checks.has_coded(), checks.has(DRAIN_BLOCKED));
    if objects.is_empty() && !with_references && !with_overlaps {
        return Ok(Surroundings::default());
    }
    walk::run(context, cluster, move |walk| {
        let mut found = Surroundings::default();
        if with_references {
            walk.view.unresolved(|_| true).for_each(|reference| found.add_reference(&walk, &reference));
        }
        if with_overlaps {
            let shared = walk.view.shared_targets(&GroupResource::new("policy", "poddisruptionbudgets")).into_iter();
            let overlap =
                |(pod, budgets): (_, Vec<_>)| Overlap { pod: id(pod), budgets: budgets.into_iter().map(id).collect() };
            found.overlaps = shared.map(overlap).filter(|each| each.pod.is_pod()).collect();
        }
        objects.extend(found.overlaps.iter().map(|each| each.pod.clone()));
        objects.extend(found.broken.iter().map(|each| each.source.clone()));
        objects.into_iter().for_each(|object| found.add_controllers(&walk, object));
        found
    })
    .await
}

impl Surroundings {
    fn add_reference(&mut self, walk: &Walk<'_>, unresolved: &Unresolved<'_>) {
        // The garbage collector sees to an object whose owner is gone. What is optional may be missing, synced or not.
        if unresolved.fields == ["metadata.ownerReferences"] || unresolved.state == UnresolvedState::Optional {
            return;
        }
        if walk.certainty.state(unresolved) == UnresolvedState::NotSynced {
            return self.not_synced.extend(unresolved.target_type.map(|target| target.group_resource()));
        }
        let reference = references::reference(unresolved, UnresolvedState::Broken);
        let target = match (&unresolved.sought, unresolved.target_type) {
            (Sought::Name(name), Some(resource_type)) => {
                Some(id(ObjectRef { resource_type, namespace: unresolved.namespace, name }))
            }
            _ => None,
        };
        if walk.tab.add(references::size(&reference)) {
            self.broken.push(Broken { source: id(unresolved.source), target, reference });
        }
    }

    fn add_controllers(&mut self, walk: &Walk<'_>, object: ObjectId) {
        let controllers = walk.view.controllers(&object.resource, &object.key).into_iter();
        let controllers = Vec::from_iter(
            controllers.map(|(each, role)| Controller { object: id(each), is_workload: role == Some(Role::Workload) }),
        );
        let workload = controllers.iter().rfind(|each| each.is_workload).map_or(&object, |each| &each.object);
        if !self.read.contains_key(workload) {
            let is_configuration =
                |each: &ResourceType| each.group.is_empty() && matches!(&*each.kind, "ConfigMap" | "Secret");
            let read = walk.view.dependencies(&workload.resource, &workload.key, is_configuration).into_iter();
            self.read.insert(workload.clone(), read.map(id).collect());
        }
        self.controllers.insert(object, controllers);
    }
}

fn id(ObjectRef { resource_type, namespace, name }: ObjectRef<'_>) -> ObjectId {
    ObjectId::new(resource_type.group_resource(), &resource_type.kind, namespace, name)
}

/// Whether a selector that finds nothing of the type in `namespace` would find nothing in the cluster either.
pub(crate) fn has_all(
    context: &Context<'_>,
    cluster: &ClusterName,
    resource_type: &ResourceType,
    namespace: &str,
) -> bool {
    let part = context.caller.rights.known_types().is_partial(cluster).then(|| context.scope.clone());
    let reference = Unresolved {
        source: ObjectRef { resource_type, namespace, name: "" },
        target_type: Some(resource_type),
        namespace,
        sought: Sought::Selector(String::new()),
        part: None,
        fields: Vec::new(),
        state: UnresolvedState::Broken,
    };
    Certainty::of(&context.fleet.status, cluster, part).state(&reference) == UnresolvedState::Broken
}

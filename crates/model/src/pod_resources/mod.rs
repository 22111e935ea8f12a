//! What a whole Pod requests or is limited to, as Kubernetes reckons it.
//!
//! The rules are those of `PodRequests` and `PodLimits` in k8s.io/component-helpers, with resizing in place turned on.

use std::collections::HashMap;

use crate::{Json, Quantity};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PodResource {
    Request,
    Limit,
}

/// The maps from resource to quantity of one container, or of the Pod as a whole. A missing one is null.
#[derive(Clone, Copy)]
struct Maps<'a> {
    desired: Json<'a>,
    /// What the kubelet has admitted. It reports this for requests alone.
    allocated: Json<'a>,
    /// What is in force.
    actual: Json<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It ends before the next one starts.
    Init,
    /// A main container or a sidecar.
    Lasting,
}

impl PodResource {
    /// `None` if nothing in the Pod names the resource.
    pub fn of(self, pod: Json<'_>, resource: &str) -> Option<Quantity> {
        // Each part is read in one pass: most of these members are missing, and a search for one reads all the others.
        let [spec, status] = pod.pick(["spec", "status"]);
        let [resources, overhead, init, main] = spec.pick(["resources", "overhead", "initContainers", "containers"]);
        let [conditions, actual, allocated, statuses @ ..] = status.pick([
            "conditions",
            "resources",
            "allocatedResources",
            "initContainerStatuses",
            "containerStatuses",
        ]);
        let amount = |map: Json<'_>| Quantity::parse(&map.member(resource)?.text());
        let mut whole = self.maps(resources, [actual, allocated]);
        // A resize that can never fit is not waited for. Until any other is done, the greater amount counts.
        let is_infeasible = conditions.elements().any(|condition| {
            condition.get("type").str_or_empty() == "PodResizePending"
                && condition.get("reason").str_or_empty() == "Infeasible"
        });
        let (is_set_for_the_pod, has_status) = (self.is_set_for_the_pod(resources), !actual.is_null());
        let mut containers = self.containers([init, main], statuses);
        if is_infeasible {
            containers.iter_mut().for_each(|(_, maps)| maps.desired = Json::NULL);
            whole.desired = if has_status { Json::NULL } else { whole.desired };
        }

        let total =
            |stage: fn(Maps<'_>) -> Json<'_>| peak(containers.iter().map(|(role, maps)| (*role, amount(stage(*maps)))));
        let reported = if has_status { amount(whole.allocated).max(amount(whole.actual)) } else { None };
        let of_containers = || {
            // A kubelet that reports the Pod's own amounts has added up its containers already.
            let running = match !whole.actual.is_null() && (self == Self::Limit || !whole.allocated.is_null()) {
                true => reported,
                false => total(|maps| or(maps.allocated, maps.desired))
                    .max(total(|maps| or(maps.actual, or(maps.allocated, maps.desired)))),
            };
            total(|maps| maps.desired).max(running)
        };
        let of_pod = amount(whole.desired).max(reported).filter(|_| is_set_for_the_pod && is_for_pods(resource));
        match of_pod.or_else(of_containers) {
            // No limit stays none.
            unlimited if self == Self::Limit && unlimited.unwrap_or_default() == Quantity::default() => unlimited,
            needed => sum(needed, amount(overhead)),
        }
    }

    fn maps<'a>(self, desired: Json<'a>, [actual, allocated]: [Json<'a>; 2]) -> Maps<'a> {
        let (key, allocated) = if self == Self::Request { ("requests", allocated) } else { ("limits", Json::NULL) };
        Maps { desired: desired.get(key), allocated, actual: actual.get(key) }
    }

    /// In the order in which they start.
    fn containers<'a>(self, [init, main]: [Json<'a>; 2], statuses: [Json<'a>; 2]) -> Vec<(Role, Maps<'a>)> {
        let statuses = statuses.into_iter().flat_map(Json::elements).filter_map(|each| {
            let [name, reported @ ..] = each.pick(["name", "resources", "allocatedResources"]);
            reported.iter().any(|map| !map.is_null()).then(|| (name.str_or_empty(), reported))
        });
        let statuses: HashMap<_, _> = statuses.collect();
        let init = init.elements().map(|each| match &*each.get("restartPolicy").str_or_empty() {
            "Always" => (Role::Lasting, each),
            _ => (Role::Init, each),
        });
        let with_maps = |(role, each): (Role, Json<'a>)| {
            let [name, desired] = each.pick(["name", "resources"]);
            (role, self.maps(desired, statuses.get(&name.str_or_empty()).copied().unwrap_or([Json::NULL; 2])))
        };
        init.chain(main.elements().map(|each| (Role::Lasting, each))).map(with_maps).collect()
    }

    fn is_set_for_the_pod(self, resources: Json<'_>) -> bool {
        let names_any = |key| resources.get(key).members().any(|(name, _)| is_for_pods(&name));
        names_any("requests") || (self == Self::Limit && names_any("limits"))
    }
}

fn is_for_pods(resource: &str) -> bool {
    matches!(resource, "cpu" | "memory") || resource.starts_with("hugepages-")
}

fn or<'a>(map: Json<'a>, otherwise: Json<'a>) -> Json<'a> {
    if map.is_null() { otherwise } else { map }
}

fn sum(left: Option<Quantity>, right: Option<Quantity>) -> Option<Quantity> {
    left.into_iter().chain(right).reduce(Quantity::saturating_add)
}

/// The most that is in use at once: an init container runs beside the sidecars before it, and the others all together.
fn peak(containers: impl Iterator<Item = (Role, Option<Quantity>)>) -> Option<Quantity> {
    let (mut running, mut peak) = (None, None);
    for (role, amount) in containers {
        peak = peak.max(sum(running, amount));
        if role == Role::Lasting {
            running = sum(running, amount);
        }
    }
    peak
}

#[cfg(test)]
mod tests;

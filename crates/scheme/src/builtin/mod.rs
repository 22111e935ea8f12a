//! The kinds that Kubernetes itself serves: each one's registration, beside its defaults and conversions.
//!
//! They have no Rust types. They convert as JSON trees, so a field that we do not know stays where it is.

mod access;
mod api_server;
mod autoscaling;
mod cluster;
mod definitions;
mod devices;
mod events;
mod networking;
mod pod_template;
mod scale;
mod tree;
mod workloads;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use portolan_model::{ResourceType, split_api_version};

use crate::{Kind, Scheme, Version};

pub(crate) fn all() -> Vec<Kind> {
    let areas = [
        cluster::kinds,
        workloads::kinds,
        autoscaling::kinds,
        networking::kinds,
        events::kinds,
        access::kinds,
        api_server::kinds,
        definitions::kinds,
        devices::kinds,
    ];
    areas.into_iter().flat_map(|kinds| kinds()).collect()
}

fn versions() -> impl Iterator<Item = &'static Version> {
    Scheme::standard().kinds().filter(|kind| !kind.is_typed()).flat_map(|kind| kind.versions())
}

/// A built-in kind, present or retired. Names and scope belong to the group, so any version of it is accepted.
pub fn builtin_type(api_version: &str, kind: &str) -> Option<ResourceType> {
    let (group, version) = split_api_version(api_version);
    let known = versions().map(Version::resource_type).find(|known| known.kind == kind && known.group == group)?;
    Some(ResourceType { version: version.to_owned(), ..(**known).clone() })
}

/// Each kind that Kubernetes serves today, in its group's preferred version. Alpha and beta kinds are included.
pub fn builtin_types() -> impl Iterator<Item = ResourceType> {
    let mut types: Vec<_> = versions().filter(|each| each.warning().is_none()).map(Version::resource_type).collect();
    types.dedup_by_key(|each| (&each.group, &each.resource));
    types.into_iter().map(|each| (**each).clone())
}

/// Whether Kubernetes itself defines the group. Its suffix does not tell: `gateway.networking.k8s.io` is custom.
pub fn is_builtin_group(group: &str) -> bool {
    const WITHOUT_LISTABLE_KINDS: [&str; 4] =
        ["admission.k8s.io", "authentication.k8s.io", "authorization.k8s.io", "imagepolicy.k8s.io"];
    static GROUPS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
        versions().map(|known| known.resource_type().group.as_str()).chain(WITHOUT_LISTABLE_KINDS).collect()
    });
    GROUPS.contains(group)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_found_in_any_version_of_its_group_and_in_no_other_group() {
        let old = builtin_type("batch/v1beta1", "CronJob").unwrap();
        assert_eq!((old.api_version().as_str(), old.resource.as_str()), ("batch/v1beta1", "cronjobs"));
        assert_eq!(builtin_type("serving.knative.dev/v1", "Service"), None);
    }

    #[test]
    fn retired_kinds_are_found_but_not_listed() {
        let policy = builtin_type("extensions/v1beta1", "PodSecurityPolicy").unwrap();
        assert_eq!(policy.group_resource().to_string(), "podsecuritypolicies.policy");
        assert!(!policy.namespaced);
        assert!(builtin_types().all(|current| current.kind != policy.kind && current.group != "extensions"));
    }

    #[test]
    fn a_suffix_does_not_make_a_group_built_in() {
        for group in ["", "apps", "extensions", "authorization.k8s.io", "storagemigration.k8s.io"] {
            assert!(is_builtin_group(group), "{group}");
        }
        for group in ["gateway.networking.k8s.io", "metrics.k8s.io", "example.com"] {
            assert!(!is_builtin_group(group), "{group}");
        }
    }
}

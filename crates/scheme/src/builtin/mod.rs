//! The kinds that Kubernetes itself serves, for when there is no cluster to ask.
//!
//! In both tables a line at the margin is an `apiVersion`, and an indented line is one of its kinds:
//! kind, plural, scope, then short names (`-` for none) and categories, each separated by commas.

use std::sync::LazyLock;

use portolan_model::ResourceType;

/// Every kind that Kubernetes 1.34 can list, in its preferred version.
static CURRENT: LazyLock<Vec<ResourceType>> = LazyLock::new(|| parse(include_str!("current.txt")));
/// Kinds that have left their group since 1.15, in their last version.
static RETIRED: LazyLock<Vec<ResourceType>> = LazyLock::new(|| parse(include_str!("retired.txt")));

/// A built-in kind, present or retired. Names and scope belong to the group, so any version of it is accepted.
pub fn builtin_type(api_version: &str, kind: &str) -> Option<ResourceType> {
    let (group, version) = split(api_version);
    let known = CURRENT.iter().chain(RETIRED.iter()).find(|known| known.kind == kind && known.group == group)?;
    Some(ResourceType { version: version.to_owned(), ..known.clone() })
}

/// Each kind that Kubernetes serves today, in its preferred version. Alpha and beta kinds are included.
pub fn builtin_types() -> impl Iterator<Item = ResourceType> {
    CURRENT.iter().cloned()
}

/// Whether Kubernetes itself defines the group. A `.k8s.io` suffix does not tell: `gateway.networking.k8s.io` is custom.
pub fn is_builtin_group(group: &str) -> bool {
    const WITHOUT_LISTABLE_KINDS: [&str; 4] =
        ["admission.k8s.io", "authentication.k8s.io", "authorization.k8s.io", "imagepolicy.k8s.io"];
    group == "extensions" || WITHOUT_LISTABLE_KINDS.contains(&group) || CURRENT.iter().any(|known| known.group == group)
}

fn split(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

fn parse(table: &str) -> Vec<ResourceType> {
    let names = |list: &str| list.split(',').filter(|name| !matches!(*name, "" | "-")).map(str::to_owned).collect();
    let (mut group, mut version) = ("", "");
    let mut types = Vec::new();
    for line in table.lines() {
        if !line.starts_with(' ') {
            (group, version) = split(line);
            continue;
        }
        let mut fields = line.split_whitespace();
        let [kind, resource, scope, short_names, categories] = std::array::from_fn(|_| fields.next().unwrap_or(""));
        types.push(ResourceType {
            group: group.to_owned(),
            version: version.to_owned(),
            resource: resource.to_owned(),
            singular: kind.to_ascii_lowercase(),
            kind: kind.to_owned(),
            namespaced: scope == "namespaced",
            short_names: names(short_names),
            categories: names(categories),
            printer_columns: Vec::new(),
        });
    }
    types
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

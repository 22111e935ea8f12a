//! The entries of `syncResources`, with the meaning that Clusterpedia gives them.

use portolan_model::ResourceType;
use portolan_scheme::is_builtin_group;
use portolan_scheme::kinds::GroupResources;

use super::{Fit, Name, Pattern, TypeSelection, is_event_twin};

const ANY: &str = "*";
/// Of a custom resource whose entry names no versions.
const DEFAULT_VERSIONS: usize = 3;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Listed {
    Everything,
    CustomResources,
    InGroup { group: String, resource: String, versions: Vec<String> },
}

impl TypeSelection {
    /// With no entries, nothing is selected.
    pub fn listed(entries: &[GroupResources], all_custom_resources: bool) -> Self {
        let name = |text: String, listed| Name { flag: "syncResources", text, pattern: Pattern::Listed(listed) };
        let in_group = |group: &str, resource: &str, versions: &[String]| {
            let text = if group.is_empty() { resource.to_owned() } else { format!("{resource}.{group}") };
            name(text, Listed::InGroup { group: group.into(), resource: resource.into(), versions: versions.into() })
        };
        let mut names = Vec::from_iter(all_custom_resources.then(|| name(String::new(), Listed::CustomResources)));
        for GroupResources { group, resources, versions, events_involved_resources } in entries {
            if group == ANY {
                names.push(name(String::new(), Listed::Everything));
                continue;
            }
            names.extend(resources.iter().map(|each| in_group(group, each, versions.as_deref().unwrap_or_default())));
            if events_involved_resources.as_ref().is_some_and(|involved| !involved.is_empty()) {
                names.push(in_group("", "events", &[]));
            }
        }
        Self { resources: Some(names), exclude: Vec::new(), deletes_the_rest: true }
    }
}

impl Listed {
    pub(super) fn fit(&self, served: &ResourceType) -> Fit {
        let is_builtin = is_builtin_group(&served.group);
        let Self::InGroup { group, resource, versions } = self else {
            return if *self == Self::Everything || !is_builtin { Fit::Wildcard } else { Fit::None };
        };
        // An old cluster's `extensions` Deployments answer to `apps` too.
        let in_group = *group == served.group || (!is_event_twin(served) && group == served.group_resource().group());
        let names = [ANY, &served.resource, &served.singular, &served.kind];
        let is_named = names.iter().any(|name| name.eq_ignore_ascii_case(resource));
        let in_version =
            is_builtin || versions.is_empty() || versions.iter().any(|each| each == ANY || *each == served.version);
        // The closest fit, since naming their group is enough to get Leases or the twin of Events.
        if in_group && is_named && in_version { Fit::Version } else { Fit::None }
    }

    /// One copy of a built-in kind answers in all its versions.
    pub(super) fn most_copies(&self, served: &ResourceType) -> usize {
        match self {
            _ if is_builtin_group(&served.group) => 1,
            Self::InGroup { versions, .. } if versions.is_empty() => DEFAULT_VERSIONS,
            _ => usize::MAX,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(entries: &str, all_custom_resources: bool, expected: &str) {
        let served = [
            ("", "v1", "Pod"),
            ("", "v1", "Event"),
            ("events.k8s.io", "v1", "Event"),
            ("coordination.k8s.io", "v1", "Lease"),
            ("autoscaling", "v2", "Scaler"),
            ("autoscaling", "v1", "Scaler"),
        ];
        let widgets = ["v4", "v3", "v2", "v1"].map(|version| ("example.com", version, "Widget"));
        let served_type = |(group, version, kind): (&str, &str, &str)| ResourceType {
            group: group.into(),
            version: version.into(),
            resource: format!("{}s", kind.to_lowercase()),
            kind: kind.into(),
            ..ResourceType::default()
        };
        let served: Vec<_> = served.into_iter().chain(widgets).map(served_type).collect();
        let listed: Vec<GroupResources> = serde_saphyr::from_str(entries).unwrap();
        let chosen = TypeSelection::listed(&listed, all_custom_resources).choose(&served);
        let spell = |(each, is_extra): (&ResourceType, bool)| {
            format!("{}{}/{}", if is_extra { "+" } else { "" }, each.resource, each.version)
        };
        assert_eq!(chosen.into_iter().map(spell).collect::<Vec<_>>().join(" "), expected, "{entries}");
    }

    #[test]
    fn entries_choose_types_and_versions_as_in_clusterpedia() {
        let widgets = "widgets/v4 +widgets/v3 +widgets/v2";
        check("[]", false, "");
        check("[]", true, &format!("{widgets} +widgets/v1"));
        check("[{group: '', resources: [POD, gone]}]", false, "pods/v1");
        check("[{group: '', resources: [pods], eventsInvolvedResources: ['*']}]", false, "pods/v1 events/v1");
        check("[{group: '', resources: [events]}, {group: events.k8s.io, resources: ['*']}]", false, "events/v1");
        check("[{group: coordination.k8s.io, resources: ['*']}]", false, "leases/v1");
        check("[{group: autoscaling, resources: [scalers], versions: [v1]}]", false, "scalers/v2");
        check("[{group: example.com, resources: ['*']}]", false, widgets);
        check("[{group: example.com, resources: [widget], versions: [v1, v3, v9]}]", false, "widgets/v3 +widgets/v1");
        check("[{group: example.com, resources: [widget], versions: ['*']}]", false, &format!("{widgets} +widgets/v1"));
        check(
            "[{group: '*', resources: ['*']}]",
            false,
            &format!("pods/v1 events/v1 scalers/v2 {widgets} +widgets/v1"),
        );
    }
}

//! The names by which people ask for types, read as kubectl reads them.

use portolan_model::ResourceType;
use wildmatch::WildMatch;

use crate::{builtin_types, is_builtin_group};

/// How closely a pattern points at a type, loosest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    Wildcard,
    Name,
    /// It singles this out among the ways in which the same objects are served.
    Version,
}

/// A plural, singular, kind, short name or category, perhaps with a version and a group; or a wildcard.
#[derive(Debug, Clone, PartialEq)]
pub struct TypePattern(Form);

#[derive(Debug, Clone, PartialEq)]
enum Form {
    Wildcard(WildMatch),
    /// As with kubectl, `services` means the built-in type even where a CRD has that name too.
    Bare {
        name: String,
        builtin: bool,
    },
    /// The qualifier is a group, or a version and a group.
    Qualified {
        name: String,
        qualifier: String,
    },
}

impl TypePattern {
    /// `None` for a text that no type can be called.
    pub fn new(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let allowed = |character: char| character.is_ascii_alphanumeric() || "-.*?".contains(character);
        if !text.chars().all(allowed) || text.starts_with('.') || text.contains("..") {
            return None;
        }
        Some(Self(match text.split_once('.') {
            _ if text.contains(['*', '?']) => Form::Wildcard(WildMatch::new(&text)),
            Some((name, qualifier)) => Form::Qualified { name: name.to_owned(), qualifier: qualifier.to_owned() },
            None => Form::Bare { builtin: builtin_types().any(|known| is_called(&known, &text)), name: text },
        }))
    }

    pub fn fit(&self, resource_type: &ResourceType) -> Fit {
        let ResourceType { group, version, resource, categories, .. } = resource_type;
        // An old cluster's `extensions` Deployments answer to `apps` too.
        let canonical = resource_type.group_resource();
        let canonical_group = if is_event_twin(resource_type) { group } else { canonical.group() };
        let groups = [group, canonical_group];
        match &self.0 {
            Form::Wildcard(glob) => {
                let in_group = |group: &&str| {
                    glob.matches(&format!("{resource}.{group}"))
                        || glob.matches(&format!("{resource}.{version}.{group}"))
                };
                if glob.matches(resource) || groups.iter().any(in_group) { Fit::Wildcard } else { Fit::None }
            }
            Form::Bare { name, builtin } => {
                let eligible = !is_event_twin(resource_type) && (!builtin || is_builtin_group(group));
                let in_category = categories.iter().any(|category| category.eq_ignore_ascii_case(name));
                if in_category || (eligible && is_called(resource_type, name)) { Fit::Name } else { Fit::None }
            }
            Form::Qualified { name, .. } if !is_called(resource_type, name) => Fit::None,
            Form::Qualified { qualifier, .. } => {
                if qualifier.split_once('.').unwrap_or((qualifier, "")) == (version, group) {
                    Fit::Version
                } else if !groups.iter().any(|group| starts_with_labels(group, qualifier)) {
                    Fit::None
                } else if is_event_twin(resource_type) {
                    Fit::Version
                } else {
                    Fit::Name
                }
            }
        }
    }
}

/// kubectl takes `storageclasses.storage` for `storageclasses.storage.k8s.io`.
fn starts_with_labels(group: &str, prefix: &str) -> bool {
    group.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// `events.k8s.io` serves the core Events a second time.
pub fn is_event_twin(resource_type: &ResourceType) -> bool {
    resource_type.group == "events.k8s.io" && resource_type.resource == "events"
}

fn is_called(resource_type: &ResourceType, name: &str) -> bool {
    let names = [&resource_type.resource, &resource_type.singular, &resource_type.kind];
    names.into_iter().chain(&resource_type.short_names).any(|each| each.eq_ignore_ascii_case(name))
}

//! The parts that answers about related objects are made of, as JSON has them.

use std::io;

use portolan_graph::{ObjectRef, Sought, Unresolved, UnresolvedState};
use portolan_model::ResourceType;
use portolan_query::Tab;
use serde::Serialize;

use crate::error::ApiError;

/// A type, an object, or what a reference looks for.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Identity<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    cluster: &'a str,
    api_version: String,
    kind: &'a str,
    resource: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    namespace: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<&'a str>,
}

impl<'a> Identity<'a> {
    pub(super) fn of_type(each: &'a ResourceType) -> Self {
        // Nothing says the version of a type that is only mentioned.
        let api_version = if each.version.is_empty() { each.group.clone() } else { each.api_version() };
        Self { api_version, kind: &each.kind, resource: &each.resource, ..Self::default() }
    }

    pub(super) fn of(ObjectRef { resource_type, namespace, name }: ObjectRef<'a>) -> Self {
        Self { namespace, name: Some(name), ..Self::of_type(resource_type) }
    }

    pub(super) fn in_cluster(self, cluster: &'a str) -> Self {
        Self { cluster, ..self }
    }
}

/// A reference that points at nothing.
#[derive(Serialize)]
pub(super) struct Reference<'a, Source> {
    source: Source,
    target: Identity<'a>,
    fields: &'a [&'a str],
    state: &'static str,
    /// If the target is there, what it lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<Part<'a>>,
    /// Why the source could not be read as its descriptor says.
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<&'a str>,
}

#[derive(Serialize)]
struct Part<'a> {
    sort: &'a str,
    name: &'a str,
}

impl<'a, Source> Reference<'a, Source> {
    pub(super) fn new(source: Source, unresolved: &'a Unresolved<'a>, state: UnresolvedState) -> Self {
        let (name, selector, problem) = match &unresolved.sought {
            Sought::Name(name) => (Some(*name), None, None),
            Sought::Selector(selector) => (None, Some(selector.as_str()), None),
            Sought::Unreadable(problem) => (None, None, Some(*problem)),
        };
        let of_type = unresolved.target_type.map(Identity::of_type).unwrap_or_default();
        let target = Identity { namespace: unresolved.namespace, name, selector, ..of_type };
        let part = unresolved.part.map(|part| Part { sort: part.sort, name: part.name });
        Self { source, target, fields: &unresolved.fields, state: STATES[state as usize], part, problem }
    }
}

/// In the order of [`UnresolvedState`].
pub(super) const STATES: [&str; 3] = ["Broken", "Optional", "NotSynced"];

/// The text goes on the tab as it is written.
pub(super) fn to_json(value: &impl Serialize, tab: &Tab) -> Result<String, ApiError> {
    struct Text<'a>(Vec<u8>, &'a Tab);
    impl io::Write for Text<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            if self.1.add(bytes.len()) { self.0.write(bytes) } else { Err(io::ErrorKind::OutOfMemory.into()) }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut text = Text(Vec::new(), tab);
    let written = serde_json::to_writer(&mut text, value);
    tab.check()?;
    written.map_err(|error| ApiError::internal(error.to_string()))?;
    String::from_utf8(text.0).map_err(|error| ApiError::internal(error.to_string()))
}

//! What is served under an object's path.

use portolan_model::ResourceType;
use serde_json::Value;

#[derive(Debug, Clone, Copy)]
pub struct Subresource {
    pub name: &'static str,
    /// `None` when it shows the object itself.
    pub view: Option<View>,
}

impl Subresource {
    /// The whole object, of which only `status` can be written.
    pub const STATUS: Self = Self { name: "status", view: None };
}

/// A read-only kind that is made from an object of another. One such kind can sit under several resources.
#[derive(Debug, Clone, Copy)]
pub struct View {
    pub group: &'static str,
    pub version: &'static str,
    pub kind: &'static str,
    pub(crate) make: fn(&Value) -> Value,
}

impl View {
    pub fn resource_type(&self) -> ResourceType {
        let [group, version, kind] = [self.group, self.version, self.kind].map(String::from);
        ResourceType { group, version, resource: kind.to_ascii_lowercase(), kind, ..ResourceType::default() }
    }

    pub(crate) fn of(&self, object: &Value) -> Value {
        let mut shown = (self.make)(object);
        shown["apiVersion"] = self.resource_type().api_version().into();
        shown["kind"] = self.kind.into();
        shown
    }
}

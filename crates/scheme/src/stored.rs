//! Conversion of synced objects, from the text that they are stored as to text of the same form.

use portolan_model::json::JsonKind;
use portolan_model::{GroupResource, Json};
use serde_json::{Number, Value};

use crate::{Kind, Scheme, Version, View};

/// Gives the objects of one built-in kind in one of its versions.
#[derive(Clone, Copy)]
pub struct Converter {
    kind: &'static Kind,
    target: &'static Version,
}

impl Converter {
    /// Nothing for a custom resource, or for a version that the scheme does not know.
    pub fn new(resource: &GroupResource, api_version: &str) -> Option<Self> {
        let kind = Scheme::standard().builtin(resource)?;
        Some(Self { kind, target: kind.version(api_version)? })
    }

    pub fn api_version(&self) -> &'static str {
        self.target.api_version()
    }

    /// Whether `stored` is another version of the kind, which can be converted.
    pub fn converts(&self, stored: &str) -> bool {
        stored != self.target.api_version() && self.kind.version(stored).is_some()
    }

    /// Changes no metadata but annotations. A body that it does not convert comes back as it is.
    pub fn convert(&self, body: &str) -> String {
        let mut object = tree(Json::new(body));
        self.kind.convert(&mut object, self.target).map_or_else(|_| body.to_owned(), |()| text(object))
    }

    /// What a subresource shows of the object.
    pub fn view(&self, body: &str, view: &View) -> String {
        let mut object = tree(Json::new(body));
        // Only the defaults matter here, and an object of an unknown version goes without them.
        _ = self.kind.convert(&mut object, self.kind.storage_version());
        text(view.of(&object))
    }
}

/// serde_json's own parser refuses nesting that the store accepts.
fn tree(json: Json<'_>) -> Value {
    match json.kind() {
        JsonKind::Null => Value::Null,
        JsonKind::Bool => Value::Bool(json.as_bool() == Some(true)),
        JsonKind::String => json.str_or_empty().into(),
        JsonKind::Array => json.elements().map(tree).collect(),
        JsonKind::Object => json.members().map(|(key, value)| (key, tree(value))).collect(),
        JsonKind::Number => {
            let digits = json.raw();
            let whole = digits.parse::<i128>().ok().and_then(Number::from_i128);
            whole.or_else(|| Number::from_f64(digits.parse().ok()?)).map_or_else(|| digits.into(), Value::Number)
        }
    }
}

/// Starts with `kind`, `apiVersion` and `metadata`, as every stored body does.
fn text(object: Value) -> String {
    let Value::Object(mut rest) = object else { return object.to_string() };
    let first = ["kind", "apiVersion", "metadata"].map(|key| rest.remove_entry(key));
    let mut body = Vec::with_capacity(4 << 10);
    // Writing a tree to memory cannot fail.
    _ = serde::Serializer::collect_map(
        &mut serde_json::Serializer::new(&mut body),
        first.into_iter().flatten().chain(rest),
    );
    String::from_utf8(body).unwrap_or_default()
}

//! One version's schema, put to work on whole objects.

use portolan_scheme::{Version, structural_schema};
use serde_json::Value;

use super::invalid::Causes;
use super::{metadata, schema};

pub(super) struct Shape<'a> {
    pub(super) version: &'a Version,
    /// As in the CustomResourceDefinition, which says next to nothing of the metadata.
    schema: Value,
}

impl<'a> Shape<'a> {
    pub(super) fn of(version: &'a Version) -> Self {
        Self { version, schema: structural_schema(version) }
    }

    /// Removes unknown fields and gives their paths. Fails if the metadata is malformed.
    pub(super) fn prune(&self, object: &mut Value) -> Result<Vec<String>, Causes> {
        let (mut unknown, mut causes) = (Vec::new(), Causes::default());
        let mut meta = object.as_object_mut().and_then(|members| members.remove("metadata")).unwrap_or_default();
        if !meta.is_null() {
            // Go reads a null in a map of strings as the empty string.
            for map in ["labels", "annotations"] {
                let values = meta.get_mut(map).and_then(Value::as_object_mut).into_iter().flatten();
                values.filter(|(_, value)| value.is_null()).for_each(|(_, value)| *value = "".into());
            }
            schema::prune(&mut meta, &metadata::SCHEMA, "metadata", &mut unknown);
            schema::validate(&meta, &metadata::SCHEMA, "metadata", &mut causes);
        }
        schema::prune(object, &self.schema, "", &mut unknown);
        metadata::set_member(object, "metadata", meta);
        metadata::tidy(object);
        if causes.is_empty() { Ok(unknown) } else { Err(causes) }
    }

    /// Fails if the version has Rust code for either step, and the object does not fit its type.
    pub(super) fn default_and_convert_to_hub(&self, mut object: Value) -> Result<Value, Causes> {
        schema::default(&mut object, &self.schema);
        match self.version.apply_defaults(&mut object).and_then(|()| self.version.to_hub(&mut object)) {
            Ok(()) => Ok(object),
            Err(error) => {
                let mut causes = Causes::default();
                self.validate(&object, &mut causes);
                Err(if causes.is_empty() { error.into() } else { causes })
            }
        }
    }

    pub(super) fn validate(&self, object: &Value, causes: &mut Causes) {
        schema::validate(object, &self.schema, "", causes);
    }
}

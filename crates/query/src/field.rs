//! The things that objects are tested on, sorted by and grouped by.

use std::fmt;

use compact_str::{CompactString, ToCompactString};
use portolan_model::json::JsonKind;
use portolan_model::{FieldPath, Json, Object, Partition, split_api_version};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Field {
    Cluster,
    Namespace,
    Name,
    Group,
    Version,
    Resource,
    Kind,
    /// In whole seconds since 1970.
    CreatedAt,
    Path(FieldPath),
}

/// What a search sees of one value.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// A string's content, or a number or boolean as JSON spells it: `3` and `"3"` are the same.
    Text(CompactString),
    /// A list or map, which exists but passes no other test.
    Nested,
}

impl Value {
    pub fn of(json: Json<'_>) -> Self {
        match json.kind() {
            JsonKind::Array | JsonKind::Object => Self::Nested,
            _ => Self::Text(json.text().into()),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Nested => None,
        }
    }

    /// The memory that a list of them takes.
    pub fn size_of_all(values: &[Self]) -> usize {
        size_of_val(values) + values.iter().filter_map(Self::text).map(heap_bytes).sum::<usize>()
    }
}

/// What a `CompactString` with this text takes besides its own size.
#[inline]
pub(crate) fn heap_bytes(text: &str) -> usize {
    if text.len() > size_of::<CompactString>() { text.len() } else { 0 }
}

impl Field {
    /// Roughly the most steps that [`Field::values`] takes for each byte of a body.
    pub(crate) fn effort(&self) -> usize {
        /// `..` and filters read a part of the object once for each level above it.
        const LEVELS: usize = 32;
        match self {
            Self::Path(path) if path.keys().is_none() => LEVELS,
            Self::Path(_) => 1,
            _ => 0,
        }
    }

    /// Whether converting an object can change its values here.
    pub fn depends_on_version(&self) -> bool {
        matches!(self, Self::Version | Self::Path(_))
    }

    pub fn values(&self, partition: &Partition, object: &Object) -> Vec<Value> {
        let text = match self {
            Self::Cluster => (*partition.cluster).into(),
            Self::Namespace => object.key.namespace.clone(),
            Self::Name => object.key.name.clone(),
            Self::Group => partition.resource.group().into(),
            Self::Version => split_api_version(&object.api_version).1.into(),
            Self::Resource => partition.resource.resource().into(),
            Self::Kind => object.json().get("kind").str_or_empty().into(),
            Self::CreatedAt => match object.created_at {
                Some(time) => time.as_second().to_compact_string(),
                None => return Vec::new(),
            },
            Self::Path(path) => {
                let mut values = Vec::new();
                path.visit(object.json(), &mut |value| values.push(Value::of(value)));
                return values;
            }
        };
        vec![Value::Text(text)]
    }

    /// Reads one of Clusterpedia's column names, `label:KEY`, or a field path, which has a `.` or `[` in it.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let label_path;
        let path = match text {
            "cluster" => return Ok(Self::Cluster),
            "namespace" => return Ok(Self::Namespace),
            "name" => return Ok(Self::Name),
            "group" => return Ok(Self::Group),
            "version" => return Ok(Self::Version),
            "resource" => return Ok(Self::Resource),
            "kind" => return Ok(Self::Kind),
            "created_at" => return Ok(Self::CreatedAt),
            "deleted_at" => "metadata.deletionTimestamp",
            "resource_version" => "metadata.resourceVersion",
            "uid" => "metadata.uid",
            "owner_uid" => "metadata.ownerReferences[?(@.controller==true)].uid",
            _ if let Some(key) = text.strip_prefix("label:") => {
                crate::selector::check_label_key(key)?;
                label_path = format!("metadata.labels['{key}']");
                &label_path
            }
            _ if text.contains(['.', '[']) => text,
            _ => {
                return Err(format!(
                    "there is no column {text:?}; use cluster, namespace, name, group, version, resource, kind, uid, \
                     owner_uid, resource_version, created_at, deleted_at, label:KEY, or a field path such as .{text}"
                ));
            }
        };
        FieldPath::parse(path).map(Self::Path).map_err(|error| error.to_string())
    }
}

/// One spelling for each field, which stays the same between releases, as continue tokens hash it.
impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Cluster => "cluster",
            Self::Namespace => "namespace",
            Self::Name => "name",
            Self::Group => "group",
            Self::Version => "version",
            Self::Resource => "resource",
            Self::Kind => "kind",
            Self::CreatedAt => "created_at",
            Self::Path(path) => return path.fmt(formatter),
        })
    }
}

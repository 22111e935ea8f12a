//! The things that objects are tested on, sorted by and grouped by.

use std::collections::HashSet;
use std::fmt;

use compact_str::{CompactString, ToCompactString};
use portolan_model::json::JsonKind;
use portolan_model::{FieldPath, Json, Object, Partition, Scanner, SyntaxError, split_api_version};

use crate::computed::scan_name;
use crate::options::in_option;
use crate::pattern::Compiler;
use crate::selector::check_label_key;
use crate::{
    Computed, Internal, Join, Joined, OptionError, Parameters, Predicate, SearchLimits, Tables, fact, split_list,
};

const MAX_ADDED_COLUMNS: usize = 16;
/// A path may reach a whole object, and with `..` each part of it many times.
const CELL_BYTES: usize = 4 << 10;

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
    Computed(Computed),
    Internal(Internal),
    Joined(Joined),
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
            Self::Path(path) if path.keys().is_none() => {
                LEVELS + path.conditions().map(|each| each.effort(1)).sum::<usize>()
            }
            Self::Computed(Computed::Predicate(_)) => Predicate::EFFORT,
            Self::Computed(Computed::Match(words)) => LEVELS + words.effort(),
            Self::Computed(_) => LEVELS,
            Self::Internal(_) | Self::Joined(_) => 4,
            Self::Path(_) => 1,
            _ => 0,
        }
    }

    /// Whether converting an object can change its values here.
    pub fn depends_on_version(&self) -> bool {
        *self == Self::Version || self.reads_body()
    }

    /// Whether its values come from more than an object's type, key and creation time.
    pub fn reads_body(&self) -> bool {
        matches!(self, Self::Path(_) | Self::Computed(_) | Self::Internal(_) | Self::Joined(_))
    }

    /// Whether it and its values may serve another request. A regular expression belongs to its own: it holds some
    /// of that one's budget, and matches nothing once that has stopped. So do words and a lookup.
    pub fn can_be_kept(&self) -> bool {
        !matches!(self, Self::Path(path) if path.has_pattern())
            && !matches!(self, Self::Computed(Computed::Predicate(predicate)) if !predicate.can_be_kept)
            && !matches!(self, Self::Joined(_) | Self::Computed(Computed::Match(_)))
    }

    /// Itself or, for a joined field, the object's own fields that decide it.
    pub fn inputs(&self) -> &[Self] {
        if let Self::Joined(field) = self { field.inputs() } else { std::slice::from_ref(self) }
    }

    pub fn resolve(&mut self, option: &str, tables: &Tables<'_>) -> Result<(), OptionError> {
        match self {
            Self::Computed(field) => field.resolve(option, tables),
            Self::Joined(Joined { join, lookup: None }) => {
                Err(OptionError::new(option, format!("{join} is a field of searches of the fleet only")))
            }
            _ => Ok(()),
        }
    }

    pub fn is_health(&self) -> bool {
        matches!(self, Self::Computed(Computed::Health(_)))
    }

    pub(crate) fn is_age(&self) -> bool {
        matches!(self, Self::Computed(field) if field.is_age())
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
            Self::Computed(Computed::FactList(name)) => return fact::items(object.json(), name),
            Self::Computed(field) => return Vec::from_iter(field.value(partition, object.json()).map(Value::Text)),
            Self::Internal(field) => return field.values(partition, object),
            Self::Joined(field) => return field.values(partition, object),
        };
        vec![Value::Text(text)]
    }

    /// Its distinct values as the text of a Table's cell. Lists and maps are given as JSON.
    pub fn cell(&self, partition: &Partition, object: &Object) -> Option<String> {
        let path = match self {
            Self::Path(path) => path,
            Self::CreatedAt => return object.created_at.map(|time| time.to_string()),
            Self::Computed(field) => return field.value(partition, object.json()).map(String::from),
            _ => return self.values(partition, object).first()?.text().map(String::from),
        };
        let (mut cell, mut seen) = (String::new(), HashSet::new());
        path.visit(object.json(), &mut |value| {
            if cell.len() <= CELL_BYTES && seen.insert(value.text().into_owned()) {
                cell.extend([if seen.len() > 1 { ", " } else { "" }, &value.text()]);
            }
        });
        if cell.len() > CELL_BYTES {
            cell.replace_range(cell.floor_char_boundary(CELL_BYTES).., "…");
        }
        (!seen.is_empty()).then_some(cell)
    }

    /// Reads `columns`, the fields that a Table is to have besides its own, each with its spelling.
    pub fn added_columns(parameters: &Parameters, limits: SearchLimits) -> Result<Vec<(String, Self)>, OptionError> {
        let spellings: Vec<_> = parameters.all("columns").flat_map(split_list).collect();
        if spellings.len() > MAX_ADDED_COLUMNS {
            return Err(OptionError::new("columns", format!("there may be at most {MAX_ADDED_COLUMNS} fields")));
        }
        let mut compiler = Compiler::new(limits, &parameters.allowance);
        let parse = |text: &str| Ok((text.to_owned(), Self::parse(text, "columns", &mut compiler)?));
        spellings.into_iter().map(parse).collect()
    }

    /// Reads `label:KEY` or a computed field, if one comes next.
    pub(crate) fn scan_prefixed(scanner: &mut Scanner<'_>) -> Result<Option<Self>, SyntaxError> {
        if let Some(join) = Join::scan(scanner)? {
            return Ok(Some(Self::Joined(Joined { join, lookup: None })));
        }
        if let Some(field) = fact::scan(scanner)? {
            return Ok(Some(field));
        }
        if !scanner.eat("label:") {
            return Ok(Computed::scan(scanner)?.map(Self::Computed));
        }
        let start = *scanner;
        let key = scan_name(scanner)?;
        check_label_key(&key).map_err(|problem| start.error(problem))?;
        Ok(Some(Self::Path(FieldPath::parse(&format!("metadata.labels['{key}']"))?)))
    }

    /// Reads one of Clusterpedia's column names, a field with a prefix, or a path, which has a `.` or `[` in it.
    pub(crate) fn parse(text: &str, option: &str, compiler: &mut Compiler<'_>) -> Result<Self, OptionError> {
        let mut scanner = Scanner::new(text);
        if let Some(field) = Self::scan_prefixed(&mut scanner).map_err(|error| OptionError::new(option, error))? {
            let more =
                || OptionError::new(option, scanner.error("expected `,` (put a name that has spaces in quotes)"));
            return if scanner.rest().is_empty() { Ok(field) } else { Err(more()) };
        }
        let path = match text {
            "cluster" => return Ok(Self::Cluster),
            "namespace" => return Ok(Self::Namespace),
            "node" => return Ok(Self::Internal(Internal::Node)),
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
            _ if text.contains(['.', '[']) => text,
            _ => {
                let problem = format!(
                    "there is no column {text:?}; use cluster, namespace, name, group, version, resource, kind, uid, \
                     node, workload, health, fact:NAME, namespace-label:KEY, node-label:KEY, \
                     owner_uid, resource_version, created_at, deleted_at, label:KEY, request:NAME, limit:NAME, \
                     column:NAME for one of kubectl's, or a field path such as .{text}"
                );
                return Err(OptionError::new(option, problem));
            }
        };
        compiler.lend(|compile| FieldPath::parse_with(path, compile)).map(Self::Path).map_err(in_option(option))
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
            Self::Computed(field) => return field.fmt(formatter),
            Self::Internal(field) => field.name(),
            Self::Joined(field) => return field.join.fmt(formatter),
        })
    }
}

//! The fields that are worked out from an object: `request:NAME`, `limit:NAME`, `column:NAME` and `health`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use compact_str::{CompactString, ToCompactString, format_compact};
use jiff::Timestamp;
use portolan_model::{
    Condition, FieldPath, GroupResource, Json, Partition, PodResource, ResourceType, Scanner, SyntaxError, facts,
};
use portolan_scheme::{Cell, TablePrinter, Unit, builtin_type, health};

use crate::qualified::SEPARATOR;
use crate::selector::check_label_key;
use crate::{HealthField, OptionError, Predicate, Refusal, Words};

/// A cell with its parsed path, and its place in a map.
const CELL_BYTES: usize = 512;

/// Has one value at most, which depends on the object alone and not on the clock.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Computed {
    /// Of a Pod, for the resource of this name.
    PodResource(PodResource, CompactString),
    Column(Arc<TableColumn>),
    Health(HealthField),
    /// A fact of this name, each of whose items is a value of its [`Field`](crate::Field).
    FactList(&'static str),
    /// The name at this path, with its cluster. No selector spells it.
    Qualified(FieldPath),
    /// `true` if the object passes, and else nothing.
    Predicate(Arc<Predicate>),
    /// The first value that has one of a search's words, after its key. Only sorts take it.
    Match(Words),
}

/// One name, and what it means in each type that has such a column.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct TableColumn {
    /// In lower case.
    name: String,
    /// By apiVersion.
    cells: BTreeMap<GroupResource, Vec<(String, Cell)>>,
    unit: Unit,
}

impl Hash for TableColumn {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// The types that a request is about. Only these can tell what a column's name means, or that it is a mistake.
pub struct Tables<'a> {
    /// Each type in each of its versions.
    pub types: Vec<Arc<ResourceType>>,
    pub printer: &'a dyn Fn(&ResourceType) -> TablePrinter,
    /// Reserves bytes for as long as the request lasts.
    pub hold: &'a dyn Fn(usize) -> Result<(), Refusal>,
    pub health: health::Rules,
    /// What ages count up to.
    pub now: Timestamp,
}

impl Computed {
    /// `None` if none of their prefixes comes next.
    pub(crate) fn scan(scanner: &mut Scanner<'_>) -> Result<Option<Self>, SyntaxError> {
        if let Some(field) = HealthField::scan(scanner)? {
            return Ok(Some(Self::Health(field)));
        }
        let prefixes =
            [("request:", Some(PodResource::Request)), ("limit:", Some(PodResource::Limit)), ("column:", None)];
        let Some((_, amount)) = prefixes.into_iter().find(|(prefix, _)| scanner.eat(prefix)) else { return Ok(None) };
        let start = *scanner;
        let name = scan_name(scanner)?;
        match amount {
            Some(amount) if is_resource_name(&name) => Ok(Some(Self::PodResource(amount, name.into()))),
            Some(_) => Err(start.error(
                "expected cpu, memory, ephemeral-storage, hugepages-SIZE, or a resource with a domain such as nvidia.com/gpu",
            )),
            None if name.is_empty() => Err(start.error("expected the heading of a column, such as status")),
            None => Ok(Some(Self::Column(Arc::new(TableColumn { name: name.to_lowercase(), ..Default::default() })))),
        }
    }

    /// Looks a column up, and refuses a field that none of the types can have.
    pub fn resolve(&mut self, option: &str, tables: &Tables<'_>) -> Result<(), OptionError> {
        if let Self::Health(field) = self {
            field.rules = tables.health.clone();
        }
        if tables.types.is_empty()
            || matches!(
                self,
                Self::Health(_) | Self::FactList(_) | Self::Predicate(_) | Self::Qualified(_) | Self::Match(_)
            )
        {
            return Ok(());
        }
        let Self::Column(column) = self else {
            let has_pods = tables.types.iter().any(|each| is_pods(&each.group_resource()));
            let elsewhere = || format!("only Pods have {self}; search pods, and name a workload as their owner");
            return if has_pods { Ok(()) } else { Err(OptionError::new(option, elsewhere())) };
        };
        let mut found = TableColumn { name: column.name.clone(), ..Default::default() };
        for each in &tables.types {
            let Some(cell) = (tables.printer)(each).cell(&found.name) else { continue };
            (tables.hold)(CELL_BYTES).map_err(|refusal| OptionError::refused(option, refusal))?;
            if cell.unit != Unit::Text {
                found.unit = cell.unit;
            }
            found.cells.entry(each.group_resource()).or_default().push((each.api_version(), cell));
        }
        if found.cells.is_empty() && !matches!(&*found.name, "cluster" | "namespace") {
            return Err(OptionError::new(
                option,
                format!("there is no column {:?}; {}", found.name, tables.headings()),
            ));
        }
        *column = Arc::new(found);
        Ok(())
    }

    pub fn value(&self, partition: &Partition, object: Json<'_>) -> Option<CompactString> {
        match self {
            Self::PodResource(..) if !is_pods(&partition.resource) => None,
            Self::PodResource(amount, resource) => Some(amount.of(object, resource)?.to_compact_string()),
            Self::Column(column) => column.value(partition, object),
            Self::Health(field) => field.value(partition, object),
            Self::FactList(name) => facts::get(object, name).map(Into::into),
            Self::Predicate(predicate) => (predicate.test)(partition, object).then(|| "true".into()),
            Self::Match(words) => words.first_match(object),
            Self::Qualified(path) => {
                let mut name = None;
                path.visit(object, &mut |value| name = value.as_str());
                Some(format_compact!("{}{SEPARATOR}{}", name?, partition.cluster))
            }
        }
    }

    /// Whether its value is the time that an age counts from.
    pub(crate) fn is_age(&self) -> bool {
        matches!(self, Self::Column(column) if column.unit == Unit::Age)
    }
}

impl TableColumn {
    fn value(&self, partition: &Partition, object: Json<'_>) -> Option<CompactString> {
        let api_version = object.get("apiVersion").str_or_empty();
        match (self.cells.get(&partition.resource), &*self.name) {
            (Some(cells), _) => {
                cells.iter().find(|(version, _)| *version == api_version)?.1.read(object).map(Into::into)
            }
            // kubectl shows these two beside every type's own.
            (None, "cluster") => Some((*partition.cluster).into()),
            (None, "namespace") => object.get("metadata").get("namespace").as_str().map(Into::into),
            // A watch of a collection also meets types that are synced after it starts.
            (None, name) => {
                let known = builtin_type(&api_version, &object.get("kind").str_or_empty())?;
                TablePrinter::new(&known).cell(name)?.read(object).map(Into::into)
            }
        }
    }

    /// What a condition means for this column's values.
    pub(crate) fn fit(&self, condition: &Condition, now: Timestamp) -> Result<Condition, String> {
        let (fitted, what) = match self.unit {
            Unit::Age => (condition.on_ages(now), "is an age; compare it with a duration, as in >90m or <7d"),
            Unit::Duration => (condition.on_seconds(), "is a duration; compare it with one, as in >90s"),
            Unit::Text => {
                let fits = !condition.has_duration() || self.cells.is_empty();
                (fits.then(|| condition.clone()), "is no age or duration, so it cannot be compared with one")
            }
        };
        fitted.ok_or_else(|| format!("the column {:?} {what}", self.name))
    }
}

impl Tables<'_> {
    fn headings(&self) -> String {
        const MOST_SHOWN: usize = 40;
        let columns = self.types.iter().flat_map(|each| (self.printer)(each).columns());
        let names = Vec::from_iter(BTreeSet::from_iter(columns.map(|each| each.name.to_lowercase().replace(' ', "-"))));
        match names.len() {
            ..=MOST_SHOWN => format!("there are {}", names.join(", ")),
            _ => "`kubectl get -o wide` shows each type's".to_owned(),
        }
    }
}

/// What follows a field's prefix.
pub(crate) fn scan_name(scanner: &mut Scanner<'_>) -> Result<String, SyntaxError> {
    let quoted = scanner.quoted()?;
    Ok(quoted.unwrap_or_else(|| scanner.take_until(ends_name).to_owned()))
}

/// Takes `word`, unless it is only the start of a longer name.
pub(crate) fn eat_word(scanner: &mut Scanner<'_>, word: &str) -> bool {
    scanner.rest().strip_prefix(word).is_some_and(|rest| rest.chars().next().is_none_or(ends_name)) && scanner.eat(word)
}

fn ends_name(character: char) -> bool {
    character.is_whitespace() || "=!,<>".contains(character)
}

fn is_pods(resource: &GroupResource) -> bool {
    (resource.group(), resource.resource()) == ("", "pods")
}

/// As Kubernetes validates a container's.
pub fn is_resource_name(name: &str) -> bool {
    let is_standard = matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-");
    (is_standard || name.contains('/')) && check_label_key(name).is_ok()
}

impl fmt::Display for Computed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PodResource(PodResource::Request, resource) => write!(formatter, "request:{resource}"),
            Self::PodResource(PodResource::Limit, resource) => write!(formatter, "limit:{resource}"),
            Self::Column(column) => write!(formatter, "column:{}", column.name),
            Self::Health(field) => field.fmt(formatter),
            Self::FactList(name) => write!(formatter, "fact:{name}"),
            Self::Predicate(_) => formatter.write_str("where"),
            Self::Match(_) => formatter.write_str("match"),
            Self::Qualified(path) => write!(formatter, "qualified:{path}"),
        }
    }
}

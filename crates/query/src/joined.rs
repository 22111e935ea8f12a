//! The fields whose values are in other objects: `namespace-label:KEY`, `node-label:KEY` and `workload`.
//!
//! Those objects are read into a [`Lookup`] before the search, with its scope and at its time. The value is then a
//! function of the object again, which is all that the evaluator and the engines know how to ask.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use compact_str::CompactString;
use portolan_model::{Condition, Object, Partition, Revision, Scanner, SyntaxError};

use crate::computed::{eat_word, scan_name};
use crate::selector::check_label_key;
use crate::{Allowance, Field, Internal, Parameters, Refusal, Reservation, Value, workload};

const NAMESPACE_LABEL: &str = "namespace-label:";
const NODE_LABEL: &str = "node-label:";
const WORKLOAD: &str = "workload";
/// An entry's place in its maps, with the room that they leave spare.
const ENTRY_BYTES: usize = 160;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Join {
    NamespaceLabel(String),
    NodeLabel(String),
    /// The top owner, as `KIND/NAME`.
    Workload,
}

impl Join {
    /// `None` if none comes next.
    pub(crate) fn scan(scanner: &mut Scanner<'_>) -> Result<Option<Self>, SyntaxError> {
        if eat_word(scanner, WORKLOAD) {
            return Ok(Some(Self::Workload));
        }
        let join = match () {
            () if scanner.eat(NAMESPACE_LABEL) => Self::NamespaceLabel,
            () if scanner.eat(NODE_LABEL) => Self::NodeLabel,
            () => return Ok(None),
        };
        let (start, key) = (*scanner, scan_name(scanner)?);
        check_label_key(&key).map_err(|problem| start.error(problem))?;
        Ok(Some(join(key)))
    }

    /// Each that a request names, and perhaps others: its parameters are not parsed, as that compiles their patterns.
    pub fn named_in(parameters: &Parameters) -> impl Iterator<Item = Self> {
        let lists = parameters.pairs().filter(|(name, text)| match *name {
            "labelSelector" => text.contains("/orderby"),
            name => ["fieldSelector", "orderby", "by", "sum", "min", "max", "columns"].contains(&name),
        });
        // In a label, a key follows its operator, and is reversed by a suffix.
        let texts = lists.flat_map(|(name, text)| {
            let before = if name == "labelSelector" { ",(=" } else { ",!" };
            [text].into_iter().chain(text.split("_desc")).map(move |text| (text, before))
        });
        texts.flat_map(|(text, before)| {
            let starts =
                [NAMESPACE_LABEL, NODE_LABEL, WORKLOAD].into_iter().flat_map(move |word| text.match_indices(word));
            let starts = starts.filter(move |(at, _)| {
                text[..*at].chars().next_back().is_none_or(|it| before.contains(it) || it.is_whitespace())
            });
            // No key is longer, and a list of values in a label ends at a bracket.
            let spelling = move |(at, _): (usize, _)| text[at..text.floor_char_boundary(at + 400)].split(')').next();
            starts.filter_map(spelling).filter_map(|text| Self::scan(&mut Scanner::new(text)).ok()?)
        })
    }

    /// Refuses what could never hold.
    pub(crate) fn check(&self, condition: &Condition) -> Result<(), &'static str> {
        let is_named = |text: &String| text.starts_with(char::is_uppercase) && text.contains('/');
        match *self == Self::Workload && !condition.listed_values().unwrap_or_default().iter().all(is_named) {
            true => Err("a workload is a kind and a name, as in Deployment/web"),
            false => Ok(()),
        }
    }
}

impl fmt::Display for Join {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NamespaceLabel(key) => write!(formatter, "{NAMESPACE_LABEL}{key}"),
            Self::NodeLabel(key) => write!(formatter, "{NODE_LABEL}{key}"),
            Self::Workload => formatter.write_str(WORKLOAD),
        }
    }
}

/// It belongs to one request, so two are equal when they are spelled alike.
#[derive(Debug, Clone)]
pub struct Joined {
    pub join: Join,
    /// `None` until it has been read.
    pub lookup: Option<Arc<Lookup>>,
}

impl PartialEq for Joined {
    fn eq(&self, other: &Self) -> bool {
        self.join == other.join
    }
}

impl Eq for Joined {}

impl Hash for Joined {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.join.hash(state);
    }
}

impl Joined {
    /// The object's own fields that decide its value. An engine can keep those.
    pub fn inputs(&self) -> &'static [Field; 3] {
        const fn with(field: Internal) -> [Field; 3] {
            [Field::Cluster, Field::Namespace, Field::Internal(field)]
        }
        static INPUTS: [[Field; 3]; 3] = [with(Internal::Namespace), with(Internal::Node), with(Internal::FirstSteps)];
        &INPUTS[match self.join {
            Join::NamespaceLabel(_) => 0,
            Join::NodeLabel(_) => 1,
            Join::Workload => 2,
        }]
    }

    /// From an object's values at [`Joined::inputs`].
    pub fn value<'a>(&'a self, [cluster, namespace, own]: [&'a [Value]; 3]) -> Option<&'a str> {
        let (cluster, namespace) = (cluster.first()?.text()?, namespace.first()?.text()?);
        let (lookup, mut own) = (self.lookup.as_deref()?, own.iter().filter_map(Value::text));
        match self.join {
            Join::Workload => workload::top(own, |step| {
                lookup.get(cluster, namespace, step).or_else(|| lookup.get(cluster, "", step))
            }),
            _ => lookup.get(cluster, "", own.next()?),
        }
    }

    pub(crate) fn values(&self, partition: &Partition, object: &Object) -> Vec<Value> {
        let inputs = self.inputs().each_ref().map(|field| field.values(partition, object));
        Vec::from_iter(self.value(inputs.each_ref().map(Vec::as_slice)).map(|text| Value::Text(text.into())))
    }
}

type ByText<T> = HashMap<CompactString, T>;

/// What a [`Join`] needs of other objects: a label's value by an object's name, or the step above a step.
#[derive(Debug)]
pub struct Lookup {
    /// By cluster and namespace.
    entries: ByText<ByText<ByText<CompactString>>>,
    /// It is asked first. A question about two times has a lookup for each.
    pub preferred: Option<Arc<Lookup>>,
    /// It has every change up to this one, and perhaps later ones.
    pub read_at: Revision,
    reservation: Reservation,
}

impl Lookup {
    pub fn new(read_at: Revision, allowance: &Allowance) -> Self {
        Self { entries: HashMap::new(), preferred: None, read_at, reservation: allowance.empty() }
    }

    pub fn insert(&mut self, cluster: &str, namespace: &str, key: &str, value: &str) -> Result<(), Refusal> {
        self.reservation.grow(ENTRY_BYTES + key.len() + value.len())?;
        let entries = self.entries.entry(cluster.into()).or_default().entry(namespace.into()).or_default();
        entries.insert(key.into(), value.into());
        Ok(())
    }

    fn get(&self, cluster: &str, namespace: &str, key: &str) -> Option<&str> {
        let preferred = self.preferred.as_ref().and_then(|other| other.get(cluster, namespace, key));
        preferred.or_else(|| Some(self.entries.get(cluster)?.get(namespace)?.get(key)?.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_join_that_a_request_names_is_found_before_it_is_parsed() {
        for (query, expected) in [
            ("by=cluster,workload&orderby=node-label:zone desc", "node-label:zone workload"),
            ("fieldSelector=!namespace-label:'a.io/b',workloads=1", "namespace-label:a.io/b"),
            ("labelSelector=search.portolan.dev/orderby in (workload_desc,node-label:a)", "node-label:a workload"),
            ("labelSelector=workload=a&text=workload&fieldSelector=label:workload=a,metadata.name=workload", ""),
        ] {
            let parameters = Parameters::parse(query);
            let found = std::collections::BTreeSet::from_iter(Join::named_in(&parameters).map(|it| it.to_string()));
            assert_eq!(Vec::from_iter(found).join(" "), expected, "{query}");
        }
    }
}

//! The collections that Collection objects define.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use portolan_query::{
    Allowance, Filter, NameSet, Refusal, SearchLimits, SelectorError, parse_field_selector, parse_label_selector_within,
};
use portolan_scheme::kinds::{Collection, CollectionSpec};
use portolan_scheme::validation::{Causes, Fault};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub(crate) const NOT_READ: &str =
    "the Collection objects have not been read yet; if that lasts, the server's log says why";

/// How long a request just after the start waits for them.
const FIRST_READ: Duration = Duration::from_secs(5);

type Entries = Arc<BTreeMap<String, Entry>>;

/// The Collection objects, as the control API last reported them. Clones share them.
#[derive(Clone, Default)]
pub struct Collections(watch::Sender<Option<Entries>>);

pub(crate) struct Entry {
    pub(crate) object: Value,
    /// Cancelled when the spec changes, or the object goes.
    pub(crate) outdated: CancellationToken,
}

impl Collections {
    /// Replaces them all. They need not be valid: a host cluster cannot check selectors.
    pub fn replace(&self, objects: impl IntoIterator<Item = Value>) {
        self.0.send_modify(|entries| {
            let mut earlier: BTreeMap<_, _> = entries.iter().flat_map(|entries| entries.iter()).collect();
            let entry = |object: Value| {
                let name = object["metadata"]["name"].as_str()?.to_owned();
                let is_same = earlier.get(&name).is_some_and(|entry| entry.object["spec"] == object["spec"]);
                let kept = if is_same { earlier.remove(&name) } else { None };
                let outdated = kept.map(|entry| entry.outdated.clone()).unwrap_or_default();
                (!Collection::BUILT_IN_NAMES.contains(&name.as_str())).then_some((name, Entry { object, outdated }))
            };
            let present = objects.into_iter().filter_map(entry).collect();
            earlier.values().for_each(|entry| entry.outdated.cancel());
            *entries = Some(Arc::new(present));
        });
    }

    /// Parses a Collection's selectors, under the default limits.
    pub fn check(object: &Value) -> Result<(), Causes> {
        let parsed = Definition::parse(object, SearchLimits::default(), &Allowance::default());
        parsed.map_err(|refusal| Causes::one("spec", Fault::Invalid, refusal))?.map(drop)
    }

    /// `None` until they have been read.
    pub(crate) async fn all(&self) -> Option<Entries> {
        let mut entries = self.0.subscribe();
        tokio::time::timeout(FIRST_READ, entries.wait_for(Option::is_some)).await.ok()?.ok()?.clone()
    }
}

pub struct Definition {
    pub(crate) spec: CollectionSpec,
    pub(crate) filter: Filter,
}

impl Definition {
    /// The outer error says nothing of the object: there is no room for it at present.
    pub fn parse(object: &Value, limits: SearchLimits, allowance: &Allowance) -> Result<Result<Self, Causes>, Refusal> {
        let spec = match CollectionSpec::deserialize(&object["spec"]) {
            Ok(spec) => spec,
            Err(error) => return Ok(Err(Causes::one("spec", Fault::Invalid, error))),
        };
        let labels = parse_label_selector_within(spec.label_selector.as_deref().unwrap_or(""), limits, allowance);
        let fields = parse_field_selector(spec.field_selector.as_deref().unwrap_or(""), limits, allowance);
        let mut causes = Causes::default();
        for (field, error) in
            [("spec.labelSelector", labels.as_ref().err()), ("spec.fieldSelector", fields.as_ref().err())]
        {
            match error {
                Some(SelectorError::Refused(refusal)) if *refusal != Refusal::PatternsTooLarge => return Err(*refusal),
                Some(why) => causes.add(field, Fault::Invalid, why),
                None => {}
            }
        }
        let (Ok(labels), Ok(fields)) = (labels, fields) else { return Ok(Err(causes)) };
        let [clusters, namespaces] =
            [&spec.clusters, &spec.namespaces].map(|names| names.as_ref().map(NameSet::only).unwrap_or_default());
        Ok(Ok(Self { spec, filter: Filter { clusters, namespaces, labels, fields, ..Filter::default() } }))
    }

    /// Leaves in a request's filter only what is in the collection too.
    pub(crate) fn narrow(&self, filter: &mut Filter) {
        filter.clusters.intersect(&self.filter.clusters);
        filter.namespaces.intersect(&self.filter.namespaces);
        filter.labels.extend_from_slice(&self.filter.labels);
        filter.fields.extend_from_slice(&self.filter.fields);
    }
}

//! Counts findings by their check, or by a field of the objects that they are about.

use std::collections::{BTreeSet, HashMap};

use portolan_api::{ApiError, FindingGroup, FindingSummary};
use portolan_checks::ObjectId;
use portolan_model::Object;
use portolan_query::{Field, Filter, Grouping, Query, Value};

use super::{Judged, evidence};
use crate::Context;
use crate::search::fields;

/// An entry of a map, apart from its text.
const ENTRY_BYTES: usize = 256;

pub(super) enum By {
    Check,
    Field(Field),
}

impl By {
    pub(super) fn requested(context: &Context<'_>, query: &Query) -> Result<Option<Self>, ApiError> {
        match context.parameters.get("by") {
            None => return Ok(None),
            Some("check") => return Ok(Some(Self::Check)),
            Some(_) => {}
        }
        let Grouping { mut by, measures } = fields::grouping(context, query)?;
        match by.pop().filter(|_| by.is_empty() && measures.is_empty()) {
            Some((spelling, field)) if field != Field::Cluster || spelling == "cluster" => Ok(Some(Self::Field(field))),
            _ => Err(ApiError::bad_request(
                "by: findings are grouped by check, or by one field of their objects, such as cluster or label:team",
            )),
        }
    }

    /// Gives each finding its groups. `all` are in order.
    pub(super) async fn group(&self, context: &Context<'_>, all: &mut [Judged]) -> Result<Vec<FindingGroup>, ApiError> {
        match self {
            Self::Check => all.iter_mut().for_each(|each| each.finding.groups = vec![each.finding.check.clone()]),
            // A finding has a cluster even if its object does not exist.
            Self::Field(Field::Cluster) => {
                all.iter_mut().for_each(|each| each.finding.groups = vec![each.cluster.to_string()]);
            }
            Self::Field(field) => read_groups(context, field, all).await?,
        }
        let (mut groups, mut places) = (Vec::new(), HashMap::new());
        for Judged { finding, .. } in &*all {
            for value in &finding.groups {
                let place = *places.entry(value).or_insert(groups.len());
                if place == groups.len() {
                    groups.push(FindingGroup { value: value.clone(), summary: FindingSummary::default() });
                }
                groups[place].summary.add(finding);
            }
        }
        Ok(groups)
    }
}

/// From the same objects that a selector picks a finding by, so that it leads to as many as a group has.
async fn read_groups(context: &Context<'_>, field: &Field, all: &mut [Judged]) -> Result<(), ApiError> {
    let mut values = HashMap::new();
    let objects = Vec::from_iter(all.iter().flat_map(|each| each.objects().map(|object| (&each.cluster, object))));
    evidence::for_each_of(context, objects.into_iter(), Filter::default(), |found| {
        let (partition, object) = (&found.partition, Object::from_stored(found.body));
        let own = field.values(partition, &object);
        context.hold(ENTRY_BYTES + Value::size_of_all(&own))?;
        values.insert((partition.cluster.clone(), ObjectId::of(&partition.resource, object.json())), own);
        Ok(())
    })
    .await?;
    for each in all {
        let own = each.objects().filter_map(|object| values.get(&(each.cluster.clone(), object.clone())));
        let own = BTreeSet::from_iter(own.flatten().filter_map(Value::text).filter(|text| !text.is_empty()));
        context.hold(own.iter().map(|text| ENTRY_BYTES + 2 * text.len()).sum())?;
        each.finding.groups =
            if own.is_empty() { vec![String::new()] } else { own.into_iter().map(Into::into).collect() };
    }
    Ok(())
}

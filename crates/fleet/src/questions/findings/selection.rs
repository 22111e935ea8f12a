//! A search picks the findings whose object it matches, or one of whose effects.

use std::collections::HashSet;

use portolan_api::ApiError;
use portolan_checks::ObjectId;
use portolan_model::Json;
use portolan_query::Filter;

use super::{Judged, Options, evidence};
use crate::Context;

pub(super) async fn select(
    context: &Context<'_>,
    options: &Options,
    mut all: Vec<Judged>,
) -> Result<Vec<Judged>, ApiError> {
    let (filter, types) =
        (&options.query.filter, HashSet::<_>::from_iter(options.query.targets.iter().map(|each| &each.resource)));
    let fits_by_name = |ObjectId { resource, key, .. }: &&ObjectId| {
        (!options.names_types || types.contains(resource))
            && filter.namespaces.contains(&key.namespace)
            && filter.matches_name(&key.name)
    };
    all.retain(|each| each.objects().any(|object| fits_by_name(&object)));
    let Filter { labels, fields, words, owner, .. } = filter;
    if labels.is_empty() && fields.is_empty() && words.is_empty() && owner.is_none() {
        return Ok(all);
    }
    let mut matching = HashSet::new();
    let candidates =
        all.iter().flat_map(|each| each.objects().filter(&fits_by_name).map(move |object| (&each.cluster, object)));
    evidence::for_each_of(context, Vec::from_iter(candidates).into_iter(), filter.clone(), |found| {
        matching
            .insert((found.partition.cluster.clone(), ObjectId::of(&found.partition.resource, Json::new(&found.body))));
        Ok(())
    })
    .await?;
    all.retain(|each| each.objects().any(|object| matching.contains(&(each.cluster.clone(), object.clone()))));
    Ok(all)
}

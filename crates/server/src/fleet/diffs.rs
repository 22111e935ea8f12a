//! `diffs`: what a search finds at one time or in one cluster, against what it finds at another.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt};
use parking_lot::Mutex;
use portolan_history::{Compared, Depth, Diff, Outcome, Past, Side};
use portolan_model::GroupResource;
use portolan_query::{Filter, Found, NameSet, PathScope, Search, Start, requested_time, time_parameter};
use serde_json::{Value, json};

use super::changes::document::{field, reference};
use super::{completeness, searching, targets};
use crate::error::ApiError;
use crate::reply::{Items, Listing, Reply};
use crate::request::Call;
use crate::route::QUERY_API_VERSION;
use crate::{Api, past};

/// The call itself is about the time of the first side.
pub(crate) async fn diffs(api: &Api, call: &Call) -> Result<Reply, ApiError> {
    let encoding = call.plain_read("diffs")?;
    let (has_from, to) = (call.parameters.all("from").count() > 0, time_parameter(&call.parameters, "to")?);
    let later = match (requested_time(&call.parameters, api.limits.search)?, to) {
        (None, None) => None,
        (None, Some(time)) => Some(Arc::new(past::open(api, "to", time).await?)),
        (Some(_), None) if !has_from => call.past.clone(),
        (Some(_), _) => return Err(ApiError::bad_request("at sets both from and to; give one or the other")),
    };
    let pair = cluster_pair(api, call)?;
    let targets = targets::requested_or_all(call)?;
    let mut chooses_clusters = false;
    let options = searching::narrowed_options(api, call, PathScope::default(), targets, |filter: &mut Filter| {
        chooses_clusters = !filter.clusters.allows_all();
        pair.iter().for_each(|[from, _]| filter.clusters = NameSet::only([*from]));
    })?;
    let query = options.query;
    let is_paged =
        query.page.limit.is_some() || query.page.count_remaining || !matches!(query.page.start, Start::Offset(0));
    if is_paged || options.inject_events || !query.order.keys().is_empty() {
        return Err(ApiError::bad_request(
            "a diff comes whole, in order of name; leave out limit, continue, orderby, injectEvents and withRemainingCount",
        ));
    }
    let [from_clusters, to_clusters] = match pair {
        Some(_) if chooses_clusters => {
            return Err(ApiError::bad_request(
                "the two clusters to compare are named, so do not choose clusters as well",
            ));
        }
        Some(pair) => pair.map(|name| NameSet::only([name])),
        None if !has_from => {
            return Err(ApiError::bad_request(
                "say what to compare: a time in from, or clusters in fromCluster and toCluster",
            ));
        }
        None => {
            let clusters = with_history(call, later.as_deref(), &query.filter.clusters)?;
            [clusters.clone(), clusters]
        }
    };
    let resources: Vec<_> = query.targets.iter().map(|target| &target.resource).collect();
    let warned = if pair.is_some() { &to_clusters } else { &query.filter.clusters };
    completeness::warn_of_gaps_at(api, call, later.as_deref(), warned, &resources);

    let describe = |past: Option<&Past>, side: usize| json!({"time": past.map(Past::time), "cluster": pair.map(|pair| pair[side])});
    let header = json!({"kind": "Diff", "apiVersion": QUERY_API_VERSION, "from": describe(call.past.as_deref(), 0), "to": describe(later.as_deref(), 1)});
    let depth = match (call.flag("allFields"), call.flag("withStatus")) {
        (true, _) => Depth::AllFields,
        (false, true) => Depth::WithStatus,
        (false, false) => Depth::Plain,
    };
    let to_search = later.map_or_else(|| Arc::clone(&api.search), |past| past as Arc<dyn Search>);
    let diff = Diff {
        from: Side { search: Arc::clone(&call.search), clusters: from_clusters },
        to: Side { search: to_search, clusters: to_clusters },
        across_clusters: pair.is_some(),
        depth,
        with_reports: depth != Depth::Plain || call.parameters.get("resources").is_some(),
    };
    let comparisons = diff.run(&call.scope, query).await?;
    completeness::warn_of_other_versions(call, &comparisons.left_out);
    pair.into_iter().for_each(|pair| warn_of_one_sided_types(call, pair, &comparisons.resources));

    let (summary, without_fields) = (Summary::default(), options.only_metadata);
    let counts = Arc::clone(&summary.0);
    let objects = comparisons.objects.try_filter_map(move |compared| {
        counts.lock()[compared.outcome as usize] += 1;
        std::future::ready(Ok((compared.outcome != Outcome::Same).then(|| item(compared, without_fields))))
    });
    Listing { header: header.to_string(), items_key: "items", objects: objects.boxed(), items: summary }
        .reply(encoding, &call.allowance)
        .await
}

/// A misspelt name would pass for an empty cluster, so it is an error and not a warning.
fn cluster_pair<'a>(api: &Api, call: &'a Call) -> Result<Option<[&'a str; 2]>, ApiError> {
    match ["fromCluster", "toCluster"].map(|name| call.parameters.get(name)) {
        [None, None] => Ok(None),
        [Some(from), Some(to)] => {
            match [from, to].iter().find_map(|name| completeness::unknown_cluster(api, call, name)) {
                Some(message) => Err(ApiError::bad_request(message)),
                None => Ok(Some([from, to])),
            }
        }
        _ => Err(ApiError::bad_request("fromCluster and toCluster go together")),
    }
}

/// The cluster may well have objects of a type that is not synced from it, or that its dump left out.
fn warn_of_one_sided_types(call: &Call, [from, to]: [&str; 2], resources: &BTreeSet<GroupResource>) {
    let catalog = call.search.catalog();
    let types = |cluster| -> BTreeSet<_> {
        let types = catalog.types(Some(cluster)).into_iter().map(|each| each.group_resource());
        types.filter(|each| resources.contains(each) && call.scope.allows_some(cluster, each, None)).collect()
    };
    for (cluster, other) in [(from, to), (to, from)] {
        let absent: Vec<_> = types(other).difference(&types(cluster)).map(ToString::to_string).collect();
        if !absent.is_empty() {
            let absent = completeness::name_some(&absent);
            call.warnings.add(format!("cluster {cluster}: there is no copy of its {absent}, so it seems to have none"));
        }
    }
}

/// A cluster that only one side knows of would seem to be missing whole, or all extra.
fn with_history(call: &Call, later: Option<&Past>, clusters: &NameSet) -> Result<NameSet, ApiError> {
    let earliest = call.past.as_deref().into_iter().chain(later).min_by_key(|past| past.time());
    let Some(past) = earliest else { return Ok(clusters.clone()) };
    let reaching = past.coverage().reaching(&call.scope, clusters, past.time());
    Ok(NameSet::only(reaching.map_err(|error| ApiError::bad_request(error.to_string()))?.iter().map(|name| &**name)))
}

/// A listing streams bodies, so the item's JSON stands in for one.
fn item(Compared { outcome, partition, object, fields }: Compared, without_fields: bool) -> Found {
    let fields: Vec<_> = fields.iter().filter(|_| !without_fields).map(field).collect();
    let body = format!(
        r#"{{"result":"{outcome:?}","object":{},"fields":[{}]}}"#,
        reference(&partition, &object),
        fields.join(",")
    );
    Found { partition, revision: Default::default(), body }
}

/// How many objects have had each [`Outcome`].
#[derive(Default)]
struct Summary(Arc<Mutex<[u64; 4]>>);

impl Items for Summary {
    fn write(&mut self, found: &Found, out: &mut String) {
        out.push_str(&found.body);
    }

    fn trailer(&self) -> Option<Value> {
        let [same, different, missing, extra] = *self.0.lock();
        Some(json!({"summary": {"same": same, "different": different, "missing": missing, "extra": extra}}))
    }
}

//! `counts`: a search, grouped.

use std::cmp::Reverse;
use std::sync::Arc;

use portolan_model::json::push_string;
use portolan_query::{Group, PathScope, Start};
use serde_json::{Value, json};

use super::{completeness, fields, searching, targets, where_sql};
use crate::Api;
use crate::error::ApiError;
use crate::reply::{ListMeta, Reply, with_member};
use crate::request::Call;
use crate::route::QUERY_API_VERSION;

pub(crate) async fn counts(api: &Api, call: &Call) -> Result<Reply, ApiError> {
    let encoding = call.plain_read("counts")?;
    let targets = targets::requested_or_all(call)?;
    let query = searching::options(api, call, PathScope::default(), targets)?.query;
    if !query.order.keys().is_empty() || !matches!(query.page.start, Start::Offset(0)) {
        return Err(ApiError::bad_request("counts come largest first, in one page; leave out orderby and continue"));
    }
    let (grouping, limit) = (Arc::new(fields::grouping(api, call, &query)?), query.page.limit);
    let query = where_sql::narrow(call, query).await?;
    let counts = call.search.count(&call.scope, query, Arc::clone(&grouping)).await?;
    completeness::warn_of_other_versions(call, &counts.left_out);

    let mut counts = grouping.merge_by_cluster_labels(counts, &api.status)?;
    counts.groups.sort_by_key(|group| Reverse(group.count));
    let shown = limit.map_or(counts.groups.len(), |limit| counts.groups.len().min(limit.get()));
    let cut = counts.groups.len() - shown;
    let meta =
        ListMeta { revision: Some(counts.revision), continue_token: None, remaining: (cut > 0).then_some(cut as i64) };
    let measures = grouping
        .measures
        .iter()
        .map(|measure| json!({"function": measure.aggregate.as_str(), "field": measure.spelling}));
    let head = json!({
        "kind": "Counts",
        "apiVersion": QUERY_API_VERSION,
        "metadata": meta.to_json(),
        "total": counts.total,
        "by": grouping.by.iter().map(|(spelling, _)| spelling.as_str()).collect::<Value>(),
        "measures": measures.collect::<Value>(),
    });
    let mut groups = String::new();
    for group in &counts.groups[..shown] {
        let start = groups.len();
        groups.push_str(if start == 0 { "" } else { "," });
        push_group(&mut groups, group);
        call.hold(groups.len() - start)?;
    }
    drop(counts);
    groups.insert(0, '[');
    groups.push(']');
    call.hold(groups.len())?;
    Ok(Reply::document(encoding, with_member(&head, "groups", &groups)))
}

/// Written by hand, as a sum can have more digits than a JSON library's numbers.
fn push_group(out: &mut String, group: &Group) {
    out.push_str("{\"keys\":");
    push_list(out, &group.keys, |out, key| match key {
        Some(key) => push_string(out, key),
        None => out.push_str("null"),
    });
    out.extend([",\"count\":", &group.count.to_string(), ",\"values\":"]);
    push_list(out, &group.measures, |out, value| {
        out.push_str(&value.map_or_else(|| "null".into(), |value| value.to_string()))
    });
    out.push('}');
}

fn push_list<T>(out: &mut String, items: &[T], push: impl Fn(&mut String, &T)) {
    out.push('[');
    for (index, item) in items.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { "," });
        push(out, item);
    }
    out.push(']');
}

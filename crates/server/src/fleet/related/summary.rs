//! `summaries`: all that a page needs to show one object, whatever its type.

use std::collections::BTreeSet;
use std::sync::Arc;

use portolan_graph::{Descriptors, Node, ObjectRef, Related, View};
use portolan_model::{GroupResource, Json, ObjectKey, ResourceType};
use portolan_query::Found;
use portolan_scheme::kinds::resource_descriptor::TypeRef;
use serde_json::{Value, json};

use super::Sight;
use super::answer::Identity;
use super::source::{self, Source};
use crate::Api;
use crate::descriptors::{cells, fields, sub_tables, table_printer};
use crate::error::ApiError;
use crate::reply::{ListMeta, Reply};
use crate::request::Call;
use crate::route::QUERY_API_VERSION;

/// For each key target. `relatedobjects` gives the rest.
const MOST_ROWS: usize = 50;

/// The related objects of one type.
struct Relatives {
    resource: GroupResource,
    keys: BTreeSet<ObjectKey>,
    is_cut: bool,
}

pub(crate) async fn summary(api: &Api, call: &Call) -> Result<Reply, ApiError> {
    let encoding = call.plain_read("summaries")?;
    let found = source::requested(api, call).await?;
    let source = Source::of(&found);
    source.warn_of_gaps(api, call);

    let (descriptors, catalog, now) = (api.descriptors.get(), call.search.catalog(), call.time());
    let types = catalog.types(Some(&source.cluster));
    let object = Json::new(&found.body);
    let api_version = object.get("apiVersion").str_or_empty();
    let own_type =
        types.iter().find(|each| each.group_resource() == source.resource && each.api_version() == api_version);
    let own_type = own_type.ok_or_else(|| source.not_found())?;

    let wanted = key_targets(&descriptors, &source.resource, &types);
    let asked = source.clone();
    let (relatives, revision) = super::ask(api, call, &source.cluster, move |sight: Sight<'_>| {
        (relatives(sight.view, &asked, wanted), sight.revision)
    })
    .await?;
    let mut tables = Vec::new();
    for Relatives { resource, keys, is_cut } in relatives.ok_or_else(|| source.not_found())? {
        let Some(target) = types.iter().find(|each| each.group_resource() == resource && !each.is_in_second_group())
        else {
            continue;
        };
        let printer = table_printer(&descriptors, target);
        let row = |found: &Found| {
            let ObjectKey { namespace, name } = Source::of(found).key;
            let cells = cells(|out| printer.write_cells(Json::new(&found.body), now, out));
            json!({"namespace": namespace.as_str(), "name": name.as_str(), "cells": cells})
        };
        let shown = keys.iter().take(MOST_ROWS).cloned().collect();
        let rows: Value = source::load(call, &source.cluster, target, &shown).await?.iter().map(row).collect();
        tables.push(json!({
            "type": Identity::of_type(target),
            "count": keys.len(),
            "cut": is_cut || keys.len() > MOST_ROWS,
            "columnDefinitions": printer.columns(),
            "rows": rows,
        }));
    }

    let identity = ObjectRef { resource_type: own_type, namespace: &source.key.namespace, name: &source.key.name };
    let document = json!({
        "kind": "Summary",
        "apiVersion": QUERY_API_VERSION,
        "metadata": ListMeta { revision: Some(revision), ..ListMeta::default() }.to_json(),
        "object": Identity::of(identity).in_cluster(&source.cluster),
        "fields": fields(&descriptors, own_type, object, now),
        "subTables": sub_tables(&descriptors, own_type, object, now),
        "keyTargets": tables,
    });
    Ok(Reply::document(encoding, document.to_string()))
}

/// Those of the declared types that the cluster has. Nothing if none is declared.
fn key_targets(
    descriptors: &Descriptors,
    resource: &GroupResource,
    served: &[&Arc<ResourceType>],
) -> Option<Vec<GroupResource>> {
    let declared: Vec<_> = descriptors.specs(resource).iter().flat_map(|spec| &spec.key_targets).collect();
    let resolve = |TypeRef { api_version, kind, resource }: &&TypeRef| {
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        let is_named = |each: &ResourceType| each.resource == *resource || each.kind.eq_ignore_ascii_case(kind);
        served.iter().find(|each| each.group == group && is_named(each)).map(|each| each.group_resource())
    };
    let mut seen = BTreeSet::new();
    let distinct = declared.iter().filter_map(resolve).filter(|each| seen.insert(each.clone()));
    (!declared.is_empty()).then(|| distinct.collect())
}

/// With no key targets, those of each type that the object is directly connected to, as by an owner reference.
fn relatives(
    view: View<'_>,
    Source { resource, key, .. }: &Source,
    wanted: Option<Vec<GroupResource>>,
) -> Option<Vec<Relatives>> {
    let gather = |resource: GroupResource, related: &Related<'_>, is_wanted: fn(&Node<'_>) -> bool| {
        let objects = related.nodes.iter().skip(1).filter(|node| is_wanted(node)).map(|node| node.object);
        let of_type = objects.filter(|object| object.resource_type.group_resource() == resource);
        let keys =
            of_type.map(|object| ObjectKey { namespace: object.namespace.into(), name: object.name.into() }).collect();
        Relatives { resource, keys, is_cut: related.is_cut }
    };
    let Some(wanted) = wanted else {
        let near = view.neighbourhood(resource, key, 1, false)?;
        let types: BTreeSet<_> =
            near.nodes.iter().skip(1).map(|node| node.object.resource_type.group_resource()).collect();
        return Some(types.into_iter().map(|each| gather(each, &near, |_| true)).collect());
    };
    let follow =
        |to: GroupResource| view.along_path(resource, key, &to).map(|path| gather(to, &path, |node| node.is_answer));
    wanted.into_iter().map(follow).collect()
}

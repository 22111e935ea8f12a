//! Makes an error of a name that nothing has, which would otherwise pass for an empty answer.

use anyhow::{Result, bail, ensure};
use portolan_api::Counts;
use portolan_model::Json;
use portolan_query::join_names;
use portolan_wording::{Kind, Owner, Selection};

use super::api::{Client, OnWarning, QUERY_PATH, Request, decode};
use super::failure::Failure;

/// `missing` is from [`describe`].
pub(super) fn ensure_none(missing: &[String]) -> Result<()> {
    ensure!(missing.is_empty(), "{} not found", missing.join(" and "));
    Ok(())
}

pub(super) fn describe(kind: &Kind, name: &str) -> String {
    format!("{} {name:?}", kind.resource)
}

/// The named objects of `kinds` that the selection does not find.
pub(super) fn unmatched(client: &Client, selection: &Selection<'_>, kinds: &[Kind]) -> Result<Vec<String>> {
    let mut missing = Vec::new();
    for kind in kinds.iter().filter(|kind| !kind.names.is_empty()) {
        let found = values_of(client, selection, kind, "name")?;
        let unseen = kind.names.iter().filter(|name| !found.contains(name));
        missing.extend(unseen.map(|name| describe(kind, name)));
    }
    Ok(missing)
}

/// The values that `field` has among the selected objects of one kind.
pub(super) fn values_of(client: &Client, selection: &Selection<'_>, kind: &Kind, field: &str) -> Result<Vec<String>> {
    let request = selection.across(format!("{QUERY_PATH}/counts"), std::slice::from_ref(kind));
    let counts: Counts = decode(&client.document(&request.with("by", field))?)?;
    Ok(counts.groups.into_iter().flat_map(|group| group.keys).flatten().map(String::from).collect())
}

/// Fails for a cluster that is neither in the fleet nor in its history.
pub(super) fn ensure_clusters_ever_known(client: &Client, selection: &Selection<'_>) -> Result<()> {
    let [counts, changes] = ["counts", "changes"].map(|route| format!("{QUERY_PATH}/{route}"));
    for cluster in selection.clusters.split(',').filter(|name| !name.is_empty()) {
        // No object has this name, so the count costs nothing.
        let question = Request::get(&counts).with("clusters", cluster).with("names", "/");
        match client.document(&question.on_warning(OnWarning::OnlyUnknownCluster)) {
            Err(error) if matches!(error.downcast_ref(), Some(Failure::UnknownCluster(_))) => {
                // A cluster that was taken out of the fleet leaves a gap.
                if !any_page_has(client, &Request::get(&changes).with("clusters", cluster), &["items", "gaps"])? {
                    return Err(error);
                }
            }
            outcome => _ = outcome?,
        }
    }
    Ok(())
}

/// The same for a named object.
pub(super) fn ensure_objects_ever_known(client: &Client, selection: &Selection<'_>) -> Result<()> {
    let [counts, changes] = ["counts", "changes"].map(|route| format!("{QUERY_PATH}/{route}"));
    let mut missing = Vec::new();
    for (kind, name) in selection.kinds.iter().flat_map(|kind| kind.names.iter().map(move |name| (kind, name))) {
        let about = |path: &str| {
            selection
                .located(path, std::slice::from_ref(kind))
                .with("resources", kind.parameter())
                .with("names", join_names([name]))
        };
        if !any_page_has(client, &about(&counts).with("by", "name"), &["groups"])?
            && !any_page_has(client, &about(&changes), &["items"])?
        {
            missing.push(describe(kind, name));
        }
    }
    ensure_none(&missing)
}

/// The same for the owner. One that is given by its uid is also known from what it controls.
pub(super) fn ensure_owner_ever_known(client: &Client, selection: &Selection<'_>) -> Result<()> {
    let Some(owner) = &selection.owner else { return Ok(()) };
    let (resource, spelling, tests) = match owner {
        Owner::Named { resource, name } => (resource.as_ref(), name, vec![("names", join_names([name]))]),
        Owner::Uid(uid) => {
            (None, uid, vec![("ownerUID", uid.clone()), ("fieldSelector", format!("metadata.uid={uid}"))])
        }
    };
    for (parameter, value) in &tests {
        let about = |route: &str| {
            // An owner may have no namespace.
            let request = selection.within(format!("{QUERY_PATH}/{route}"), true).with(parameter, value);
            match resource {
                Some(resource) => request.with("resources", format!("{}/{}", resource.group(), resource.resource())),
                None => request.with("groups", "*"),
            }
        };
        if any_page_has(client, &about("counts").with("by", "cluster"), &["groups"])?
            || any_page_has(client, &about("changes"), &["items"])?
        {
            return Ok(());
        }
    }
    ensure_clusters_ever_known(client, selection)?;
    let kind = resource.map_or("object".to_owned(), ToString::to_string);
    bail!("--owner: {kind} {spelling:?} not found; check its name and namespace, and that its type is synced")
}

fn any_page_has(client: &Client, request: &Request, lists: &[&str]) -> Result<bool> {
    let (request, mut token) = (request.clone().on_warning(OnWarning::Ignore).with("limit", 1), String::new());
    loop {
        let page = client.document(&request.clone().with("continue", &token))?;
        let page = Json::new(&page);
        let has_any = lists.iter().any(|list| page.get(list).elements().next().is_some());
        token = page.get("metadata").get("continue").str_or_empty().into_owned();
        if has_any || token.is_empty() {
            return Ok(has_any);
        }
    }
}

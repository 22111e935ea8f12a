//! Makes an error of a name that nothing has, which would otherwise pass for an empty answer, or for a whole one.

use std::collections::BTreeSet;

use portolan_api::ApiError;
use portolan_fleet::questions::Count;
use portolan_wording::{OnWarning, Owner, QUERY_PATH, Request, Selection};

use crate::arguments::Arguments;
use crate::asker::Asker;
use crate::mistakes::nearest;

/// These are questions on the side. One that the caller may not ask, or that has too many answers, proves nothing.
pub(crate) async fn check_names(
    asker: &Asker<'_>,
    arguments: &Arguments,
    selection: &Selection<'_>,
    found_any: bool,
) -> Result<(), ApiError> {
    let (counts, at) = (format!("{QUERY_PATH}/counts"), arguments.time("at")?);
    let namespaces = Vec::from_iter(arguments.all("namespace").iter().filter(|name| is_plain(name)));
    let everywhere = Request::get(&counts).with("clusters", &selection.clusters).with_optional("at", at);
    if namespaces.len() > usize::from(found_any)
        && let Some(known) = values(asker, everywhere, "namespace").await
        && let Some(name) = namespaces.iter().find(|name| !known.contains(**name))
    {
        let near = nearest(name, known.iter().map(String::as_str));
        let doubt = format!("namespace: there is nothing to see in {name:?}{near}");
        if !found_any {
            return Err(ApiError::not_found(doubt));
        }
        asker.warn(doubt);
    }
    if found_any && selection.kinds.iter().map(|kind| kind.names.len()).sum::<usize>() < 2 {
        return Ok(());
    }
    for kind in selection.kinds.iter().filter(|kind| !kind.names.is_empty()) {
        let among = selection.located(&counts, std::slice::from_ref(kind)).with("resources", kind.parameter());
        ensure_named(asker, among.with_optional("at", at), &kind.resource.to_string(), &kind.names).await?;
    }
    if let Some(Owner::Named { resource, name }) = &selection.owner {
        let of_type = resource.as_ref().map(|each| format!("{}/{}", each.group(), each.resource()));
        let among = selection.within(&counts, true).with_optional("resources", of_type).with_optional("at", at);
        ensure_named(asker, among, "the owner", &BTreeSet::from([name.clone()])).await?;
    }
    Ok(())
}

/// Whether it is one name, and no pattern.
pub(crate) fn is_plain(name: &str) -> bool {
    !name.contains(['*', '?', '!', '['])
}

async fn ensure_named(asker: &Asker<'_>, among: Request, what: &str, names: &BTreeSet<String>) -> Result<(), ApiError> {
    let list = portolan_query::join_names(names);
    let Some(found) = values(asker, among.clone().with("names", list), "name").await else { return Ok(()) };
    let Some(missing) = names.difference(&found).next() else { return Ok(()) };
    let known = values(asker, among, "name").await.unwrap_or_default();
    Err(ApiError::not_found(format!(
        "{what} {missing:?} not found{}",
        nearest(missing, known.iter().map(String::as_str))
    )))
}

async fn values(asker: &Asker<'_>, count: Request, field: &str) -> Option<BTreeSet<String>> {
    let counts = asker.ask(&count.with("by", field).on_warning(OnWarning::Ignore), Count).await.ok()?;
    Some(counts.value.groups.into_iter().flat_map(|group| group.keys).flatten().map(String::from).collect())
}

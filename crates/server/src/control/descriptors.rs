//! The ResourceDescriptors that are not stored here: the built-in ones, those from files, and a host cluster's.

use portolan_model::{LAST_APPLIED_ANNOTATION, ObjectKey, Revision};
use portolan_scheme::kinds::resource_descriptor::{GROUP, KIND, VERSION};
use serde_json::{Value, json};

use super::ORIGIN_LABEL;
use super::endpoint::{Endpoint, Stored};
use super::metadata::{set, text};
use super::read::{Selected, Selection};
use super::write::Write;
use crate::Api;
use crate::descriptors::Listed;
use crate::error::ApiError;
use crate::reply::Reply;
use crate::request::Call;

pub(super) fn is_about_descriptors(endpoint: &Endpoint) -> bool {
    endpoint.kind.name() == KIND && endpoint.resource().group() == GROUP
}

fn object(listed: &Listed) -> Value {
    let mut object = json!(listed.descriptor);
    (object["apiVersion"], object["kind"]) = (format!("{GROUP}/{VERSION}").into(), KIND.into());
    set(&mut object, "name", listed.name.as_str());
    object["metadata"]["labels"][ORIGIN_LABEL] = listed.origin.into();
    // A file may be what `kubectl get` printed. Controllers take a uid to mean that the object is stored here.
    set(&mut object, "uid", Value::Null);
    object
}

/// Adds those that are selected to the `stored` ones, and warns of those that have no effect.
pub(super) fn add_listed(
    api: &Api,
    call: &Call,
    selection: &Selection,
    revision: Revision,
    stored: &mut Vec<Selected>,
) -> Result<(), ApiError> {
    if !is_about_descriptors(&selection.endpoint) {
        return Ok(());
    }
    api.descriptors.warn_of_problems(call);
    let mut more = Vec::new();
    for listed in api.descriptors.listed().iter().filter(|each| selection.options.query.filter.matches_name(&each.name))
    {
        if stored.iter().all(|each| each.object.key.name != listed.name) {
            more.extend(selection.select(object(listed), revision)?);
        }
    }
    stored.extend(more);
    Ok(())
}

/// They have no log, so a watch ends when they change, and its client lists again. Call it before reading them.
pub(super) fn watch_ending(api: &Api, endpoint: &Endpoint) -> impl FnOnce(Reply) -> Reply + use<> {
    let outdated = is_about_descriptors(endpoint).then(|| api.descriptors.outdated());
    move |reply| match outdated {
        Some(outdated) => {
            reply.until(outdated, &ApiError::expired("the descriptors that are not stored have changed; list again"))
        }
        None => reply,
    }
}

/// The descriptor that the request names, and its origin, if it is listed and not stored.
pub(super) async fn unstored(api: &Api, endpoint: &Endpoint) -> Result<Option<(Stored, &'static str)>, ApiError> {
    if !is_about_descriptors(endpoint) || api.store.control().get(&endpoint.resource(), &endpoint.key).await?.is_some()
    {
        return Ok(None);
    }
    let stored = |listed: &Listed| (Stored { revision: Revision::default(), object: object(listed) }, listed.origin);
    Ok(api.descriptors.listed().iter().find(|each| each.name == endpoint.key.name).map(stored))
}

/// Makes a new object of the outcome of a change to an [`unstored`] descriptor, which itself stays as it is.
///
/// kubectl changes whatever has the name that it is to apply, and a user's descriptor usually has the name of ours.
pub(super) fn as_new(write: &Write<'_>, mut changed: Value, origin: &str) -> Result<Value, ApiError> {
    // An apply's patch removes only what an earlier apply set, so it would leave all that the user's file lacks.
    let applied = changed["metadata"]["annotations"][LAST_APPLIED_ANNOTATION]
        .as_str()
        .and_then(|text| text.parse::<Value>().ok());
    if let Some(spec) = applied.as_ref().and_then(|applied| applied.get("spec")) {
        changed["spec"] = spec.clone();
        write.shape.prune(&mut changed).map_err(|causes| write.endpoint.invalid(&write.endpoint.key.name, &causes))?;
    }
    set(&mut changed, "resourceVersion", Value::Null);
    let name = text(&changed, "name");
    write
        .call
        .warnings
        .add(format!("yours is a new descriptor; the {origin} one that had its name is now listed as {name}.{origin}"));
    Ok(changed)
}

/// A copy of a listed descriptor is the user's own.
pub(super) fn forget_origin(endpoint: &Endpoint, object: &mut Value) {
    if let Some(Value::Object(labels)) =
        object.pointer_mut("/metadata/labels").filter(|_| is_about_descriptors(endpoint))
    {
        labels.remove(ORIGIN_LABEL);
    }
}

pub(super) async fn refuse_deleting_unstored(api: &Api, endpoint: &Endpoint) -> Result<(), ApiError> {
    let Some((_, origin)) = unstored(api, endpoint).await? else { return Ok(()) };
    let way_out = match origin {
        "file" => "comes from --descriptors; remove it from its file",
        _ => "is built in; set it aside with one of your own that has `replace: true`",
    };
    Err(ApiError::method_not_allowed(format!("the descriptor {} {way_out}", endpoint.key.name)))
}

/// Holds back the answer to a write until the next request would see its effect.
pub(super) async fn take_effect(api: &Api, endpoint: &Endpoint, name: &str) -> Result<(), ApiError> {
    if is_about_descriptors(endpoint) {
        let key = ObjectKey { namespace: "".into(), name: name.into() };
        let stored = api.store.control().get(&endpoint.resource(), &key).await?;
        api.descriptors.caught_up(name, stored.map(|stored| stored.revision)).await;
    }
    Ok(())
}

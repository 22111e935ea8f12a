//! Deletes our own objects, or marks those that have finalizers.

use futures_util::{StreamExt, stream};
use http::StatusCode;
use portolan_model::ObjectKey;
use portolan_query::Found;
use serde_json::{Value, json};

use super::admission::{Admission, Operation};
use super::descriptors;
use super::endpoint::Endpoint;
use super::given;
use super::metadata::{self, set, text};
use super::options::{Options, Preconditions};
use super::read::Selection;
use crate::Api;
use crate::error::ApiError;
use crate::reply::{Encoding, Reply};
use crate::request::Call;

enum Outcome {
    Gone {
        uid: String,
    },
    /// Its finalizers keep it.
    Marked(Found),
}

pub(super) async fn one(api: &Api, call: &Call, endpoint: &Endpoint) -> Result<Reply, ApiError> {
    let presenter = endpoint.presenter(call, false)?;
    descriptors::refuse_deleting_unstored(api, endpoint).await?;
    match delete(api, call, endpoint, &Options::of(call)?, &endpoint.key).await? {
        Outcome::Marked(_) if given::withholds_stored(call, endpoint) => {
            Ok(success(presenter.encoding, &endpoint.details(&endpoint.key.name)))
        }
        Outcome::Marked(found) => Ok(presenter.get(&found)),
        Outcome::Gone { uid } => {
            let mut details = endpoint.details(&endpoint.key.name);
            details["uid"] = uid.into();
            Ok(success(presenter.encoding, &details))
        }
    }
}

pub(super) fn success(encoding: Encoding, details: &Value) -> Reply {
    let status = json!({"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success", "details": details});
    Reply::document(encoding, status.to_string())
}

/// Answers with the objects as they were. Clusters that are not stored objects are never among them.
pub(super) async fn selected(api: &Api, call: &Call, endpoint: &Endpoint) -> Result<Reply, ApiError> {
    let (presenter, options) = (endpoint.presenter(call, true)?, Options::of(call)?);
    let selection = Selection::new(api, call, endpoint.clone())?;
    let (revision, stored) = selection.stored(api, selection.options.first_revision).await?;
    let (meta, page) = selection.page(revision, stored);
    for selected in &page {
        match delete(api, call, endpoint, &options, &selected.object.key).await {
            Err(error) if error.code != StatusCode::NOT_FOUND => return Err(error),
            _ => {}
        }
    }
    presenter.list(call, &meta, stream::iter(page).map(|selected| Ok(selected.found)).boxed()).await
}

async fn delete(
    api: &Api,
    call: &Call,
    endpoint: &Endpoint,
    options: &Options,
    key: &ObjectKey,
) -> Result<Outcome, ApiError> {
    loop {
        let stored = endpoint.load(api, key).await?;
        let old = endpoint.hub(&stored)?;
        let Preconditions { uid, resource_version } = &options.preconditions;
        for (member, wanted) in [("uid", uid), ("resourceVersion", resource_version)] {
            if let Some(wanted) = wanted.as_ref().filter(|wanted| *wanted != text(&old, member)) {
                let why = format!("its {member} is {}, and the precondition is {wanted}", text(&old, member));
                return Err(endpoint.conflict(&key.name, &why));
            }
        }
        let admission = Admission { api, call, endpoint, options, operation: Operation::Delete, old: Some(&old) };
        admission.mutate(None).await?;
        admission.validate(None).await?;

        let (mut object, mut revision) = (stored.object, stored.revision);
        let is_kept = metadata::finalizers(&object).next().is_some();
        if !metadata::is_deleted(&object) {
            let generation = object["metadata"]["generation"].as_i64().unwrap_or(0);
            set(&mut object, "generation", generation.saturating_add(1));
            set(&mut object, "deletionTimestamp", metadata::now());
            set(&mut object, "deletionGracePeriodSeconds", 0);
            if !options.dry_run {
                let body = is_kept.then(|| object.to_string());
                match api.store.control().swap(&endpoint.resource(), key, Some(revision), body).await? {
                    Some(written) => revision = written,
                    None => continue,
                }
            }
        }
        descriptors::take_effect(api, endpoint, &key.name).await?;
        if !is_kept {
            return Ok(Outcome::Gone { uid: text(&object, "uid").to_owned() });
        }
        return Ok(Outcome::Marked(endpoint.found(&endpoint.shown(object, Some(revision))?, revision)?));
    }
}

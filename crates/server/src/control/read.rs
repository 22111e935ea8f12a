//! Gets and lists our own objects, with the selectors, order and pages of any search.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use portolan_model::{Object, Revision};
use portolan_query::{Found, NameSet, OwnerSet, PathScope, Scope, SearchOptions, Start, Subject, Tables};
use portolan_scheme::TablePrinter;
use portolan_scheme::validation::{Causes, Fault};
use portolan_store::{ControlObject, StoreError};
use serde_json::Value;

use super::endpoint::Endpoint;
use super::{descriptors, given, watch};
use crate::Api;
use crate::authorization::ClusterView;
use crate::error::ApiError;
use crate::reply::{ListMeta, Reply};
use crate::request::Call;

pub(super) async fn serve(api: &Arc<Api>, call: &Call, endpoint: Endpoint, watching: bool) -> Result<Reply, ApiError> {
    let is_one = !endpoint.key.name.is_empty();
    let presenter = endpoint.presenter(call, !is_one && !watching)?;
    let is_shown_here = given::is_about_clusters(&endpoint) || descriptors::is_about_descriptors(&endpoint);
    if let Some(host) = api.control.host.as_ref().filter(|_| !is_shown_here) {
        call.warnings.add(format!("{} are kept in the host cluster; read them there, at {host}", endpoint.resource()));
    }
    check_options(call, watching)?;
    let mut selection = Selection::new(api, call, endpoint)?;
    if watching {
        return watch::serve(api, call, selection, presenter).await;
    }
    selection.stores &= !given::is_live(call, &selection.endpoint);

    let wanted = call.number("resourceVersion")?.filter(|number| *number > 0).map(Revision);
    let is_exact = call.parameters.get("resourceVersionMatch") == Some("Exact") || call.implies_exact_version();
    let exact = wanted.filter(|_| is_exact);
    let (revision, mut all) = selection.stored(api, selection.options.first_revision.or(exact)).await?;
    if let Some(wanted) = wanted.filter(|wanted| *wanted > revision) {
        return Err(StoreError::RevisionGone(wanted).into());
    }
    all.extend(given::select(api, &call.scope, &selection, revision).await?);
    descriptors::add_listed(api, call, &selection, revision, &mut all)?;
    if is_one {
        let endpoint = &selection.endpoint;
        return Ok(presenter.get(&all.first().ok_or_else(|| endpoint.not_found(&endpoint.key.name))?.found));
    }
    let (meta, page) = selection.page(revision, all);
    let page = call.allowance.hold(page.into_iter().map(|selected| selected.found).collect(), Found::heap_bytes)?;
    presenter.list(call, &meta, stream::iter(page).map(Ok).boxed()).await
}

fn check_options(call: &Call, watching: bool) -> Result<(), ApiError> {
    let [version, matching, initial_events] =
        ["resourceVersion", "resourceVersionMatch", "sendInitialEvents"].map(|name| call.parameters.get(name));
    let (field, fault, detail) = match (watching, matching, initial_events) {
        (_, None, None) | (true, Some("NotOlderThan"), Some(_)) => return Ok(()),
        (true, _, _) => ("resourceVersionMatch", Fault::Forbidden, "a watch takes NotOlderThan with sendInitialEvents"),
        (false, _, Some(_)) => ("sendInitialEvents", Fault::Forbidden, "it is for a watch"),
        _ if version.is_none() => ("resourceVersionMatch", Fault::Forbidden, "it needs a resourceVersion"),
        (_, Some("Exact"), _) if version == Some("0") => ("resourceVersionMatch", Fault::Forbidden, "0 is not exact"),
        (_, Some("Exact" | "NotOlderThan"), _) => return Ok(()),
        _ => ("resourceVersionMatch", Fault::NotSupported, "supported values: Exact, NotOlderThan"),
    };
    Err(ApiError::invalid_object("meta.k8s.io", "ListOptions", "", &Causes::one(field, fault, detail)))
}

/// The objects that a request is about.
pub(super) struct Selection {
    pub(super) endpoint: Endpoint,
    pub(super) options: SearchOptions,
    /// Whether stored objects count. With a host cluster, those from before it are out of use.
    pub(super) stores: bool,
    /// The clusters that are listed, and the part of their status that is told.
    pub(super) shown: Scope,
    /// Of the metadata only the name and labels are told, as annotations may name people.
    is_anonymous: bool,
}

pub(super) struct Selected {
    pub(super) found: Found,
    pub(super) object: Object,
}

impl Selection {
    pub(super) fn new(api: &Api, call: &Call, endpoint: Endpoint) -> Result<Self, ApiError> {
        let namespace = Some(endpoint.key.namespace.as_str()).filter(|namespace| !namespace.is_empty());
        let path = PathScope { namespace, ..PathScope::default() };
        let mut options = SearchOptions::parse(&call.parameters, path, Vec::new(), api.limits.search)?;
        if options.query.filter.owner.is_some() || options.inject_events || options.cluster_selector.is_some() {
            return Err(ApiError::bad_request(
                "owners, cluster selectors and injected Events are for searches of the fleet",
            ));
        }
        options.query.resolve(&Tables {
            types: vec![Arc::clone(endpoint.resource_type())],
            printer: &TablePrinter::new,
            hold: &|bytes| call.hold(bytes),
            now: Timestamp::now(),
        })?;
        if !endpoint.key.name.is_empty() {
            options.query.filter.names = NameSet::only([endpoint.key.name.as_str()]);
        }
        // Kubernetes counts the rest whenever nothing is selected.
        options.query.page.count_remaining |=
            ["labelSelector", "fieldSelector"].iter().all(|name| call.parameters.get(name).is_none());
        let stores = api.control.host.is_none() && !given::withholds_stored(call, &endpoint);
        let shown =
            if call.clusters == ClusterView::Visible { call.rights.visible().clone() } else { Scope::Everything };
        Ok(Self { endpoint, options, stores, shown, is_anonymous: call.caller.user.is_anonymous() })
    }

    /// `object` as it is shown at `revision`, if it is selected.
    pub(super) fn select(&self, mut object: Value, revision: Revision) -> Result<Option<Selected>, ApiError> {
        if let Some(Value::Object(metadata)) = object.get_mut("metadata").filter(|_| self.is_anonymous) {
            metadata.retain(|member, _| member == "name" || member == "labels");
        }
        let found = self.endpoint.found(&self.endpoint.shown(object, Some(revision))?, revision)?;
        let object = Object::from_stored(found.body.clone());
        let matches = self.options.query.filter.matches(&Subject::new(&found.partition, &object), &OwnerSet::new());
        // A test that was cut short proves nothing, and a deletion would act on it.
        self.options.query.allowance.check()?;
        Ok(matches.then_some(Selected { found, object }))
    }

    pub(super) fn select_record(
        &self,
        record: &ControlObject,
        revision: Revision,
    ) -> Result<Option<Selected>, ApiError> {
        if !self.stores || !self.options.query.filter.matches_name(&record.key.name) {
            return Ok(None);
        }
        self.select(self.endpoint.parse(record)?.object, revision)
    }

    pub(super) async fn stored(&self, api: &Api, at: Option<Revision>) -> Result<(Revision, Vec<Selected>), ApiError> {
        let (revision, records) = api.store.control().list(&self.endpoint.resource(), at).await?;
        let selected = records.iter().filter_map(|record| self.select_record(record, record.revision).transpose());
        Ok((revision, selected.collect::<Result<_, _>>()?))
    }

    pub(super) fn page(&self, revision: Revision, all: Vec<Selected>) -> (ListMeta, Vec<Selected>) {
        let (order, page) = (&self.options.query.order, &self.options.query.page);
        let mut placed: Vec<_> =
            all.into_iter().map(|each| (order.position(&each.found.partition, &each.object), each)).collect();
        placed.sort_by(|(left, _), (right, _)| order.compare(left.borrowed(), right.borrowed()));
        let start = match &page.start {
            Start::Offset(offset) => placed.len().min(*offset),
            Start::After(last) => {
                placed.partition_point(|(each, _)| order.compare(each.borrowed(), last.borrowed()).is_le())
            }
        };
        placed.drain(..start);
        let remaining = placed.len().saturating_sub(page.limit.map_or(usize::MAX, usize::from));
        placed.truncate(placed.len() - remaining);
        let last = placed.last().filter(|_| remaining > 0);
        let meta = ListMeta {
            revision: Some(revision),
            continue_token: last.and_then(|(last, _)| self.options.continue_token(revision, last)),
            remaining: i64::try_from(remaining).ok().filter(|remaining| page.count_remaining && *remaining > 0),
        };
        (meta, placed.into_iter().map(|(_, each)| each).collect())
    }
}

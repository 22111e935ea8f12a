//! The parameters of a request for findings.

use portolan_api::{ApiError, Severity};
use portolan_checks::{Catalogue, Draft, Observer, Selected, UPGRADE_PROFILE, minor_of};
use portolan_query::{Query, Start, is_true};

use super::groups::By;
use crate::Context;
use crate::search::{self, targets};

pub(super) struct Options {
    /// It picks among the findings. All of a cluster is judged whatever it says, since a cause may lie outside it.
    pub(super) query: Query,
    /// Whether it has only some of the types.
    pub(super) names_types: bool,
    pub(super) checks: Selected,
    pub(super) target: Option<u32>,
    pub(super) by: Option<By>,
    pub(super) offset: usize,
    pub(super) with_exempt: bool,
    pub(super) with_changes: bool,
    pub(super) only_metadata: bool,
    severity: Severity,
    /// Here they are about when a finding began, and not about its object's creation.
    times: [Option<jiff::Timestamp>; 2],
}

impl Options {
    pub(super) fn of(context: &Context<'_>, catalogue: &Catalogue) -> Result<Self, ApiError> {
        let parameters = context.parameters;
        let requested = targets::requested(context)?;
        let names_types = requested.is_some() && parameters.peek("groups") != "*";
        let options = search::options(context, requested.unwrap_or_else(|| targets::all_targets(&*context.search)))?;
        let mut query = options.query;
        let (&Start::Offset(offset), []) = (&query.page.start, query.order.keys()) else {
            return Err(ApiError::bad_request(
                "findings come worst first; leave out orderby, and continue by a number",
            ));
        };
        let version = |text: &str| {
            minor_of(text)
                .ok_or_else(|| ApiError::bad_request(format!("upgradeTo: {text:?} is not a version such as 1.35")))
        };
        let target = parameters.get("upgradeTo").map(version).transpose()?;
        let severity = parameters.get("severity").map_or(Ok(Severity::Info), str::parse);
        let list =
            |name| parameters.all(name).flat_map(|list| list.split(',')).map(str::trim).filter(|each| !each.is_empty());
        let profiles = Vec::from_iter(list("profile").chain(target.map(|_| UPGRADE_PROFILE)));
        let checks = catalogue.select(&Vec::from_iter(list("check")), &profiles, Observer::coded(context.health()));
        Ok(Self {
            times: [query.filter.since.take(), query.filter.before.take()],
            by: By::requested(context, &query)?,
            query,
            names_types,
            checks: checks.map_err(ApiError::bad_request)?,
            target,
            offset,
            with_exempt: parameters.flag("withExempt"),
            with_changes: parameters.get("withChanges").is_none_or(is_true),
            only_metadata: options.only_metadata,
            severity: severity.map_err(|why| ApiError::bad_request(format!("severity: {why}")))?,
        })
    }

    pub(super) fn wants(&self, draft: &Draft) -> bool {
        let [since, before] = self.times;
        self.checks.has(&draft.check)
            && draft.severity <= self.severity
            && since.is_none_or(|start| draft.since.is_some_and(|time| time >= start))
            && before.is_none_or(|end| draft.since.is_some_and(|time| time < end))
    }
}

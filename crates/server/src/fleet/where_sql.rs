//! `whereSQL` and its forms: a condition in SQL, which narrows a search to the rows that meet it.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use portolan_model::Revision;
use portolan_query::Query;
use portolan_store::{ClientSql, Fragment};
use serde_json::Value;

use crate::Api;
use crate::error::ApiError;
use crate::request::Call;
use crate::route::{FleetRequest, Route};

const RAW: &str = "whereSQL";
const STATEMENT: &str = "whereSQLStatement";
const TEXT_ARGUMENT: &str = "whereSQLParam";
const JSON_ARGUMENTS: &str = "whereSQLJSONParams";

/// What runs each form. One that has nothing is off.
#[derive(Default)]
pub struct WhereSql {
    pub raw: Option<Arc<ClientSql>>,
    pub parameterized: Option<Arc<ClientSql>>,
}

/// What a request asked for, and may have.
pub(crate) struct SqlCondition {
    runner: Arc<ClientSql>,
    fragment: Fragment,
}

pub(crate) fn requested(api: &Api, call: &Call, route: &Route<'_>) -> Result<Option<SqlCondition>, ApiError> {
    let mut chosen = None;
    for name in [RAW, JSON_ARGUMENTS, TEXT_ARGUMENT, STATEMENT] {
        if call.parameters.all(name).any(|value| !value.is_empty()) {
            let (runner, flag) = match name {
                RAW => (&api.where_sql.raw, "--allow-raw-sql"),
                _ => (&api.where_sql.parameterized, "--allow-parameterized-sql"),
            };
            let is_off = || format!("{name}: it is off, as the server was started without {flag}; use fieldSelector");
            chosen = Some((name, runner.clone().ok_or_else(|| ApiError::bad_request(is_off()))?));
        }
    }
    let Some((name, runner)) = chosen else { return Ok(None) };
    // A subquery reads the rows that a scope hides.
    if !call.caller.user.is_administrator() {
        return Err(ApiError::forbidden(format!("{name}: only an administrator may send SQL; use fieldSelector")));
    }
    if let Some(obstacle) = obstacle(call, route) {
        return Err(ApiError::bad_request(format!("{name}: {obstacle}; use fieldSelector")));
    }
    Ok(Some(SqlCondition { runner, fragment: fragment(call, name)? }))
}

fn obstacle(call: &Call, route: &Route<'_>) -> Option<&'static str> {
    let is_watch = match route {
        Route::Fleet { request: FleetRequest::Objects(path), .. } => path.watch,
        Route::Collections { name: Some(_) } | Route::Counts | Route::TextMatches | Route::Explanations => false,
        _ => return Some("it narrows only the fleet's lists, gets, collections, counts and text matches"),
    };
    let is_of_changes = is_watch || call.flag("watch") || call.past.is_some();
    is_of_changes.then_some("the table holds only the present, so SQL cannot go with watch or at")
}

/// `name` is the strongest of the parameters that were given.
fn fragment(call: &Call, name: &str) -> Result<Fragment, ApiError> {
    if name != RAW && name != STATEMENT {
        return Err(ApiError::invalid(format!("{name}: arguments need a {STATEMENT}")));
    }
    let mut texts = call.parameters.all(name).filter(|text| !text.is_empty());
    let (Some(text), None) = (texts.next(), texts.next()) else {
        return Err(ApiError::bad_request(format!("{name}: give it once, and join the conditions with AND")));
    };
    if name == RAW {
        return Ok(Fragment { text: text.to_owned(), arguments: Vec::new() });
    }
    let warn_if_given = |name: &str, stronger: &str| {
        if call.parameters.get(name).is_some() {
            call.warnings.add(format!("the parameter {name:?} has no effect beside {stronger:?}"));
        }
    };
    warn_if_given(RAW, STATEMENT);
    let mut arguments = call.parameters.get(JSON_ARGUMENTS).map(decode).transpose()?.unwrap_or_default();
    if arguments.is_empty() {
        arguments.extend(call.parameters.all(TEXT_ARGUMENT).map(Value::from));
    } else {
        warn_if_given(TEXT_ARGUMENT, JSON_ARGUMENTS);
    }
    Ok(Fragment { text: text.to_owned(), arguments })
}

fn decode(encoded: &str) -> Result<Vec<Value>, ApiError> {
    let invalid = |problem: String| ApiError::invalid(format!("{JSON_ARGUMENTS}: {problem}"));
    let json = BASE64_STANDARD
        .decode(encoded)
        .map_err(|_| invalid("it is not standard base64; keep the padding, and write + as %2B".into()))?;
    serde_json::from_slice(&json).map_err(|error| invalid(format!("it does not hold a JSON array: {error}")))
}

/// Runs the request's condition, if it has one.
pub(super) async fn narrow(call: &Call, mut query: Query) -> Result<Arc<Query>, ApiError> {
    if let Some(SqlCondition { runner, fragment }) = &call.sql {
        let (keys, latest) = runner.select(fragment, &query).await?;
        let keys = keys.within(&call.allowance)?;
        // So that no object is shown in an earlier state than the one that met the condition.
        if latest > call.search.revision() {
            call.search.wait_past(Revision(latest.0 - 1)).await;
        }
        query.filter.keys = Some(Arc::new(keys));
    }
    Ok(Arc::new(query))
}

//! What a handler knows about the request that it answers.

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, Method};
use parking_lot::Mutex;
use portolan_access::Rights;
use portolan_history::Past;
use portolan_query::{Allowance, Parameters, Refusal, Reservation, Scope, Search, is_true};

use crate::authentication::Caller;
use crate::authorization::ClusterView;
use crate::error::ApiError;
use crate::fairness::Share;
use crate::fleet::where_sql::SqlCondition;
use crate::reply::{Encoding, Warnings, negotiate};

pub(crate) struct Call {
    pub(crate) method: Method,
    pub(crate) headers: HeaderMap,
    pub(crate) parameters: Parameters,
    pub(crate) body: Bytes,
    pub(crate) caller: Caller,
    /// What the request's verb may show.
    pub(crate) scope: Scope,
    pub(crate) rights: Arc<Rights>,
    pub(crate) clusters: ClusterView,
    /// The fleet at the time that the request is about, with only the user's types in its catalog.
    pub(crate) search: Arc<dyn Search>,
    /// The same as `search`, if that time is not the present.
    pub(crate) past: Option<Arc<Past>>,
    /// From `whereSQL` or one of its forms.
    pub(crate) sql: Option<SqlCondition>,
    /// For work that outlasts the handler, which itself runs in a seat.
    pub(crate) share: Share,
    pub(crate) allowance: Allowance,
    /// See [`Call::hold`].
    pub(crate) held: Mutex<Reservation>,
    /// Sent with the reply, also when that is an error.
    pub(crate) warnings: Warnings,
}

impl Call {
    /// Reserves memory until the handler returns.
    pub(crate) fn hold(&self, bytes: usize) -> Result<(), Refusal> {
        self.held.lock().grow(bytes)
    }

    /// The time that the answer is about, and that its ages count from.
    pub(crate) fn time(&self) -> jiff::Timestamp {
        self.past.as_ref().map_or_else(jiff::Timestamp::now, |past| past.time())
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.parameters.get(name).is_some_and(is_true)
    }

    pub(crate) fn number(&self, name: &str) -> Result<Option<u64>, ApiError> {
        let parse = |text: &str| {
            text.parse().map_err(|_| ApiError::bad_request(format!("{name}: {text:?} is not a whole number")))
        };
        self.parameters.get(name).map(parse).transpose()
    }

    /// Kubernetes takes a list's `resourceVersion` as exact when a first page has a `limit` and no rule for matching.
    pub(crate) fn implies_exact_version(&self) -> bool {
        let is_unqualified =
            ["resourceVersionMatch", "continue"].iter().all(|name| self.parameters.get(name).is_none());
        is_unqualified && matches!(self.number("limit"), Ok(Some(1..)))
    }

    /// A list given in place of a watch would be misread as its events.
    pub(crate) fn refuse_watch(&self, what: &str) -> Result<(), ApiError> {
        if self.flag("watch") {
            return Err(ApiError::method_not_allowed(format!("{what} cannot be watched; ask again instead")));
        }
        Ok(())
    }

    /// For an answer that has only its own form.
    pub(crate) fn encoding(&self) -> Result<Encoding, ApiError> {
        Ok(negotiate(&self.headers, &[])?.encoding)
    }

    /// For an answer that can only be read, has only its own form, and cannot be watched.
    pub(crate) fn plain_read(&self, what: &str) -> Result<Encoding, ApiError> {
        self.require_read()?;
        self.refuse_watch(what)?;
        self.encoding()
    }

    pub(crate) fn require_read(&self) -> Result<(), ApiError> {
        if matches!(self.method, Method::GET | Method::HEAD) {
            return Ok(());
        }
        Err(ApiError::method_not_allowed("this is a read-only copy; make the change in the cluster itself"))
    }
}

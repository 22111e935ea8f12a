//! The fleet as one request sees it: at its time, and with only its caller's types.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use portolan_api::ApiError;
use portolan_auth::Caller;
use portolan_history::{Past, Withhold};
use portolan_query::{Allowance, Parameters, Refusal, Reservation, Scope, Search, first_page_revision};
use portolan_scheme::health;

use crate::search::joins::Lookups;
use crate::where_sql::SqlCondition;
use crate::{Fleet, Warnings, withheld};

/// A client's clock may be this far ahead of ours.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(1);

pub struct Context<'a> {
    pub(crate) fleet: &'a Arc<Fleet>,
    pub(crate) caller: &'a Caller,
    pub(crate) scope: Scope,
    pub(crate) cluster: Option<&'a str>,
    pub(crate) parameters: &'a Parameters,
    pub(crate) search: Arc<dyn Search>,
    /// The same as `search`, if the request is not about the present.
    pub(crate) past: Option<Arc<Past>>,
    /// Applies to `search` already. A question that reads bodies from anywhere else must apply it too.
    pub(crate) withhold: Option<Withhold>,
    pub(crate) sql: Option<SqlCondition>,
    pub(crate) allowance: Allowance,
    pub(crate) held: Mutex<Reservation>,
    pub(crate) lookups: Mutex<Lookups>,
    pub(crate) warnings: Warnings,
}

impl<'a> Context<'a> {
    pub(crate) async fn open(
        fleet: &'a Arc<Fleet>,
        caller: &'a Caller,
        cluster: Option<&'a str>,
        parameters: &'a Parameters,
        [time, later]: [Option<(&str, Timestamp)>; 2],
        takes_sql: bool,
    ) -> Result<Self, ApiError> {
        let past = match (time, first_page_revision(parameters)) {
            (None, _) => None,
            (Some((option, time)), None) => Some(Arc::new(open_past(fleet, option, time).await?)),
            (Some((option, time)), Some(first)) => {
                Some(Arc::new(open_past(fleet, option, time).await?.pinned_to(first)))
            }
        };
        fleet.status.note_question();
        let (warnings, allowance) = (Warnings::default(), parameters.allowance.clone());
        let search = match &past {
            None => caller.rights.restrict(Arc::clone(&fleet.search)),
            Some(past) => {
                let later = match later.filter(|_| !caller.rights.visible().allows_all()) {
                    Some((option, time)) => Some(Arc::new(open_past(fleet, option, time).await?) as Arc<dyn Search>),
                    None => None,
                };
                caller.rights.restrict_past(Arc::clone(past) as _, later, &allowance).await?
            }
        };
        let sql = fleet.where_sql.requested(caller, parameters, takes_sql && past.is_none(), &warnings)?;
        let (scope, held) = (caller.scope.clone(), allowance.empty().into());
        Ok(Self {
            fleet,
            caller,
            scope,
            cluster,
            parameters,
            search,
            past,
            withhold: None,
            sql,
            allowance,
            held,
            lookups: Mutex::default(),
            warnings,
        })
    }

    pub(crate) fn without_secret_values(self) -> Self {
        let withhold = Some(withheld::secret_values(self.fleet.store.hash_key()));
        Self { search: withheld::from(self.search, withhold.as_ref()), withhold, ..self }
    }

    /// Reserves memory for as long as the answer is kept.
    pub(crate) fn hold(&self, bytes: usize) -> Result<(), Refusal> {
        self.held.lock().grow(bytes)
    }

    /// Gives the health of any object, with what descriptors say of it.
    pub fn health(&self) -> health::Rules {
        self.fleet.descriptors.health()
    }

    /// `None` for the present.
    pub(crate) fn at(&self) -> Option<Timestamp> {
        self.past.as_ref().map(|past| past.time())
    }

    /// The time that ages count from.
    pub(crate) fn time(&self) -> Timestamp {
        self.at().unwrap_or_else(Timestamp::now)
    }
}

/// `option` is what gave the time.
pub(crate) async fn open_past(fleet: &Fleet, option: &str, time: Timestamp) -> Result<Past, ApiError> {
    let now = Timestamp::now();
    if time.duration_since(now) > CLOCK_SKEW {
        return Err(ApiError::bad_request(format!("{option}: {time} is yet to come; the server's time is {now:.0}")));
    }
    Ok(Past::open(Arc::clone(&fleet.search), Arc::clone(&fleet.store), &fleet.status, time).await?)
}

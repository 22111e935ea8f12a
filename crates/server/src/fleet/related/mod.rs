//! What objects are connected to, from each cluster's graph.
//!
//! A search picks the object that a question is about, `graphs` has its cluster's graph, and the caller's scope
//! is applied as the graph is walked.

mod absent;
mod answer;
mod certainty;
mod graphs;
mod objects;
mod published;
mod query;
mod source;
mod summary;
mod unresolved;

use std::sync::Arc;

use portolan_graph::{Limits, Sought, Unresolved, UnresolvedState, View};
use portolan_model::{ClusterName, Revision};
use portolan_query::{Reservation, Tab};

use crate::Api;
use crate::error::ApiError;
use crate::request::Call;
use certainty::Certainty;
pub(crate) use graphs::Graphs;
pub(crate) use objects::related_objects;
pub(crate) use published::{Published, published};
pub(crate) use summary::summary;
pub(crate) use unresolved::unresolved_references;

/// One cluster's graph as a caller sees it, and what its answers are worth.
struct Sight<'a> {
    view: View<'a>,
    revision: Revision,
    certainty: &'a Certainty,
    /// The view's, and also for what is made of its answers.
    tab: &'a Tab,
}

impl Sight<'_> {
    /// An object that is there shows what it lacks, whatever else of its type the copy may be without.
    fn state(&self, reference: &Unresolved<'_>) -> UnresolvedState {
        match (&reference.sought, reference.part) {
            (Sought::Name(_), Some(_)) => reference.state,
            _ => self.certainty.state(reference),
        }
    }
}

/// Runs `question` off the async threads, as a walk may cover a whole cluster.
async fn ask<T: Send + 'static>(
    api: &Api,
    call: &Call,
    cluster: &ClusterName,
    question: impl FnOnce(Sight<'_>) -> T + Send + 'static,
) -> Result<T, ApiError> {
    // Read first, so that the graph has every object of a type that this calls synced.
    let certainty = Certainty::of(&api.status, cluster);
    let (descriptors, revision) = (api.descriptors.get(), call.search.revision());
    let (graph, reservation) = match call.past {
        Some(_) => graphs::temporary(descriptors, cluster, Arc::clone(&call.search), &call.allowance).await?,
        None => (api.graphs.current(descriptors, cluster).await?, Reservation::default()),
    };
    let (objects, tab) = (api.limits.max_related_objects, Tab::new(&call.allowance));
    let (scope, limits) = (call.scope.clone(), Limits { objects, fan_out: objects.div_ceil(10) });
    let work = move || {
        let _reservation = reservation;
        let answer =
            question(Sight { view: graph.view(&scope, limits, &tab), revision, certainty: &certainty, tab: &tab });
        tab.check().map(|()| answer)
    };
    Ok(tokio::task::spawn_blocking(work).await.map_err(|_| failed())??)
}

fn failed() -> ApiError {
    ApiError::internal("the graph failed unexpectedly; the server's log has the cause")
}

fn warn_of_cut(api: &Api, call: &Call) {
    let limit = api.limits.max_related_objects;
    call.warnings.add(format!("the answer is cut; ask about less, or raise --max-related-objects from {limit}"));
}

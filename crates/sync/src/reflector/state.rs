//! What a reflector remembers between its lists and watches, and how it reports.

use portolan_client::Backoff;
use portolan_model::Origin;
use tokio::sync::SemaphorePermit;

use super::progress::{ReflectorState, TypeProgress};
use crate::connection::{Connection, FAILURES_TO_REPORT};
use crate::copy::TypeCopy;

/// The list and watch of one namespace, or (`""`) of all.
pub(crate) struct Reflector<'a> {
    pub(super) progress: &'a TypeProgress,
    pub(crate) connection: &'a Connection,
    pub(crate) copy: &'a TypeCopy,
    pub(crate) namespace: String,
    /// What it last reported.
    pub(crate) state: Option<ReflectorState>,
    pub(crate) was_ever_synced: bool,
    /// For the next list.
    pub(crate) origin: Origin,
    /// Whether the last list had no version. Then a list comes before every watch, and is no sign of a gap.
    pub(crate) lacks_versions: bool,
    pub(crate) backoff: Backoff,
    /// Whether the last watch had one.
    pub(crate) gets_bookmarks: bool,
    /// Whether the position comes from the cluster as it is now, with no failure since.
    pub(super) trusted: bool,
    pub(super) socket: Option<SemaphorePermit<'a>>,
}

impl<'a> Reflector<'a> {
    pub(crate) fn new(progress: &'a TypeProgress, namespace: String) -> Self {
        let TypeProgress { connection, copy, .. } = progress;
        Self {
            progress,
            connection,
            copy,
            namespace,
            state: None,
            was_ever_synced: false,
            origin: copy.list_origin(),
            lacks_versions: false,
            backoff: connection.context.limits.backoff(),
            gets_bookmarks: false,
            trusted: false,
            socket: None,
        }
    }

    pub(crate) fn note_success(&mut self) {
        self.backoff.reset();
        *self.progress.lost_at.lock() = None;
    }

    pub(crate) fn is_failing(&self) -> bool {
        self.backoff.failures() >= FAILURES_TO_REPORT
    }

    pub(super) fn fail(&mut self, reason: String) {
        self.connection.log_failure(&self.copy.partition.resource, &reason);
        self.report(ReflectorState::Failing(reason));
    }

    pub(crate) fn report(&mut self, state: ReflectorState) {
        self.progress.change(|states| _ = states.by_namespace.insert(self.namespace.clone(), state.clone()));
        if state == ReflectorState::Synced {
            self.was_ever_synced = true;
            *self.progress.lost_at.lock() = None;
        }
        self.state = Some(state);
    }
}

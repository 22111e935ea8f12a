//! Which objects have a reference that points at nothing. Few do, so after a first look at all of them only those are
//! looked at again, with whatever a change may have touched.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use portolan_query::{Allowance, Tab};

use super::{ClusterGraph, SlotId};

/// `None` while any object may be one.
pub(super) type Suspects = Mutex<Option<BTreeSet<SlotId>>>;

impl ClusterGraph {
    /// Takes the first look now, and not in the first question that needs it.
    pub fn look_for_unresolved(&self) {
        self.with_unresolved(&Tab::new(&Allowance::default()));
    }

    /// For any caller, in no order.
    pub(crate) fn with_unresolved(&self, tab: &Tab) -> Vec<SlotId> {
        let lock = || self.suspects.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().clone();
        let mut found = known.map_or_else(|| Vec::from_iter(self.objects()), Vec::from_iter);
        found.retain(|&id| {
            self.is_present(id)
                && (self.dangling_references(id, tab).next().is_some() || !self.lacking_parts(id, tab).is_empty())
        });
        if tab.is_open() {
            *lock() = Some(found.iter().copied().collect());
        }
        found
    }

    /// For before and after an object comes, goes, or changes what it refers to or is found by.
    pub(super) fn suspect_around(&mut self, id: SlotId) {
        let known = self.suspects.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        // Selectors in any namespace may go by a Namespace's labels.
        let is_namespace = self.plan.namespace_indexer.is_some_and(|(type_id, _)| type_id == self.slots[id].type_id);
        if let Some(mut known) = known.filter(|_| !is_namespace) {
            known.extend(self.possible_sources(id).into_iter().chain([id]));
            self.suspects = Mutex::new(Some(known));
        }
    }
}

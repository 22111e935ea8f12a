//! Sums up how a type's watches stand, as the one state that its status shows.

use std::collections::BTreeMap;

use portolan_model::TypeState;

#[derive(Clone, PartialEq, Eq)]
pub(super) enum ScopeState {
    Listing,
    Synced,
    Failing(String),
}

#[derive(Default)]
pub(super) struct Standing {
    /// Why the type cannot be watched in all namespaces at once.
    pub(super) denied: Option<String>,
    /// By namespace; `""` is all of them.
    pub(super) scopes: BTreeMap<String, ScopeState>,
}

impl Standing {
    pub(super) fn state(&self) -> TypeState {
        let failure = self.scopes.values().find_map(|state| match state {
            ScopeState::Failing(reason) => Some(reason),
            _ => None,
        });
        match (failure, &self.denied) {
            _ if self.scopes.values().any(|state| *state == ScopeState::Listing) => TypeState::Listing,
            (Some(reason), _) => TypeState::Failing { reason: reason.clone() },
            _ if self.scopes.contains_key("") => TypeState::Synced,
            (None, None) => TypeState::Listing,
            (None, Some(reason)) if self.scopes.is_empty() => TypeState::Forbidden { reason: reason.clone() },
            (None, Some(_)) => TypeState::Partial { namespaces: self.scopes.keys().cloned().collect() },
        }
    }
}

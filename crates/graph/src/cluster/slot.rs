//! What the graph keeps of one object.

use std::hash::BuildHasher;

use compact_str::CompactString;
use foldhash::fast::FixedState;

use super::numbered::Keyed;
use super::plan::{FacetId, RuleId};
use super::texts::TextId;
use crate::types::TypeId;

pub(crate) type SlotId = u32;

/// An object that is stored, or one that is not but that others name.
#[derive(Default)]
pub(super) struct Slot {
    pub(super) type_id: TypeId,
    pub(super) namespace: TextId,
    pub(super) name: CompactString,
    pub(super) is_present: bool,
    /// The [`fingerprint`] of its uid.
    pub(super) uid: u32,
    pub(super) claims: Box<[Claim]>,
}

impl Keyed for Slot {
    type Key<'a> = (TypeId, TextId, &'a str);

    fn key(&self) -> Self::Key<'_> {
        (self.type_id, self.namespace, &self.name)
    }

    fn has_key(&self, key: Self::Key<'_>) -> bool {
        self.key() == key
    }
}

/// One thing that an object says, of others or of itself. Each holds the texts and keeps the slots that it has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    Reference {
        rule: RuleId,
        target: SlotId,
        optional: bool,
        /// Those that the target must have, one on each line.
        parts: TextId,
    },
    /// By an owner reference alone, or as a rule declares it.
    Owner {
        target: SlotId,
        uid: u32,
        is_controller: bool,
    },
    DeclaredOwner {
        rule: RuleId,
        target: SlotId,
        uid: u32,
    },
    /// Of the targets whose facet passes `test`, which is a selector or a text to equal.
    Pattern {
        rule: RuleId,
        test: TextId,
        namespaces: TextId,
        optional: bool,
    },
    /// Each of these must be in some target of the rule's patterns.
    Needs {
        rule: RuleId,
        parts: TextId,
        optional: bool,
    },
    Facet {
        facet: FacetId,
        value: TextId,
    },
    Fault {
        rule: RuleId,
        problem: TextId,
    },
}

impl Claim {
    pub(super) fn named_slot(self) -> Option<SlotId> {
        match self {
            Self::Reference { target, .. } | Self::Owner { target, .. } | Self::DeclaredOwner { target, .. } => {
                Some(target)
            }
            Self::Pattern { .. } | Self::Needs { .. } | Self::Facet { .. } | Self::Fault { .. } => None,
        }
    }

    pub(super) fn texts(self) -> [Option<TextId>; 2] {
        match self {
            Self::Pattern { test, namespaces, .. } => [Some(test), Some(namespaces)],
            Self::Reference { parts: text, .. }
            | Self::Needs { parts: text, .. }
            | Self::Facet { value: text, .. }
            | Self::Fault { problem: text, .. } => [Some(text), None],
            Self::Owner { .. } | Self::DeclaredOwner { .. } => [None, None],
        }
    }
}

/// Zero only for no text at all.
pub(super) fn fingerprint(parts: [&str; 2]) -> u32 {
    if parts == ["", ""] { 0 } else { (FixedState::default().hash_one(parts) as u32).max(1) }
}

/// A uid is compared only between objects of one type and name, so 32 bits of it tell a successor from its
/// predecessor. Files written by hand have no uids, and those agree with any.
pub(super) fn uids_agree(left: u32, right: u32) -> bool {
    left == right || left == 0 || right == 0
}

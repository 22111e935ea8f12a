//! Broken references, by what is missing.

use std::collections::{BTreeMap, BTreeSet};

use portolan_api::{Part, Reference, Severity};

use crate::draft::and_more;
use crate::{CodedCheck, Draft, Evidence, ObjectId};

pub struct Broken {
    pub source: ObjectId,
    /// If the reference names one object.
    pub target: Option<ObjectId>,
    pub reference: Reference,
}

/// An object, and a [`Draft::variant`].
pub(crate) type Lack<'a> = (&'a ObjectId, String);

impl Broken {
    /// A selector that finds nothing is its own object's fault.
    pub(crate) fn lack<'a>(&'a self, evidence: &'a Evidence) -> Lack<'a> {
        let Reference { target, part, fields, .. } = &self.reference;
        let part = part.as_ref().map(|Part { sort, name }| format!("{sort} {name}")).unwrap_or_default();
        match &self.target {
            Some(target) => (target, part),
            None => {
                (evidence.workload_of(&self.source), format!("{} {:?} {part}", target.type_ref.kind, fields.first()))
            }
        }
    }
}

pub(crate) fn drafts<'a>(evidence: &'a Evidence, broken: &[&'a Broken]) -> BTreeMap<Lack<'a>, Draft> {
    let mut by_lack = BTreeMap::<_, Vec<&Broken>>::new();
    broken.iter().for_each(|each| by_lack.entry(each.lack(evidence)).or_default().push(each));
    by_lack.into_iter().map(|(lack, same)| (lack.clone(), draft(evidence, lack, &same))).collect()
}

fn draft(evidence: &Evidence, (object, variant): Lack<'_>, same: &[&Broken]) -> Draft {
    let users = BTreeSet::from_iter(same.iter().map(|each| evidence.workload_of(&each.source)));
    // A workload's own field is the one to edit.
    let first = same.iter().find(|each| users.first() == Some(&&each.source)).unwrap_or(&same[0]);
    let Reference { target, fields, part, problem, .. } = &first.reference;
    let user = format!("{}{}", evidence.workload_of(&first.source).title(), and_more(users.len()));
    let needs = if users.len() == 1 { "needs" } else { "need" };
    let sought = || match (&target.selector, &target.name) {
        (Some(selector), _) => format!("{} with the labels {selector}", target.type_ref.kind),
        (None, name) => format!("{} {}", target.type_ref.kind, name.as_deref().unwrap_or_default()),
    };
    let (message, remedy) = match (problem, part, &first.target) {
        (Some(problem), ..) => (format!("a reference cannot be read: {problem}"), "correct the field"),
        (None, None, Some(_)) => {
            (format!("it does not exist, and {user} {needs} it"), "create it, or correct the reference")
        }
        (None, Some(Part { sort, name }), Some(_)) => {
            (format!("it has no {sort} {name}, which {user} {needs}"), "add that, or correct the reference")
        }
        (None, Some(Part { sort, name }), None) => {
            (format!("no {} has the {sort} {name}", sought()), "add that, or correct the reference")
        }
        (None, None, None) => {
            (format!("there is no {}", sought()), "correct the selector, or delete it if it is left over")
        }
    };
    Draft {
        variant,
        field: fields.first().cloned().unwrap_or_default(),
        members: same.iter().map(|each| each.source.clone()).collect(),
        ..Draft::new(CodedCheck::BrokenReference.name(), Severity::Warning, object, message, remedy)
    }
}

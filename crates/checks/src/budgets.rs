//! Pods that several disruption budgets cover. The API server refuses to evict those, whatever each budget allows.

use std::collections::BTreeMap;

use portolan_api::Severity;

use crate::{Draft, Evidence, Judgement, ObjectId};

/// The built-in Check of this name judges each budget by itself.
pub const DRAIN_BLOCKED: &str = "drain-blocked";

pub struct Overlap {
    pub pod: ObjectId,
    /// In order of name.
    pub budgets: Vec<ObjectId>,
}

pub(crate) fn judge(evidence: &Evidence, judgement: &mut Judgement) {
    let mut by_budgets = BTreeMap::<_, Vec<_>>::new();
    evidence.overlaps.iter().for_each(|each| by_budgets.entry(&each.budgets).or_default().push(each.pod.clone()));
    for (budgets, pods) in by_budgets {
        let Some((first, others)) = budgets.split_first() else { continue };
        let names = Vec::from_iter(others.iter().map(|each| each.key.name.as_str())).join(", ");
        let message = format!("it shares Pods with {names}, and a Pod under several budgets cannot be evicted");
        let remedy = "narrow the selectors until each Pod has one budget";
        judgement.drafts.push(Draft {
            variant: names,
            field: "spec.selector".into(),
            members: [pods, others.to_vec()].concat(),
            ..Draft::new(DRAIN_BLOCKED, Severity::Critical, first, message, remedy)
        });
    }
}

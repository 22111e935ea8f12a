//! From one cluster's evidence to its findings.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use portolan_api::Severity;

use crate::check::Verdict;
use crate::draft::and_more;
use crate::{
    CodedCheck, Draft, Evidence, Judgement, ObjectId, Observation, Observed, backends, budgets, causes, certificates,
    releases, upgrades,
};

/// A cluster's object can put any text into a message.
const MESSAGE_BYTES: usize = 1 << 10;

pub fn judge(evidence: &Evidence) -> Judgement {
    let mut judgement = Judgement::default();
    backends::judge(evidence, &mut judgement);
    causes::judge(evidence, &mut judgement);
    certificates::judge(evidence, &mut judgement);
    releases::judge(evidence, &mut judgement);
    upgrades::judge(evidence, &mut judgement);
    budgets::judge(evidence, &mut judgement);
    verdicts(evidence, &mut judgement);
    unreadable(evidence, &mut judgement);
    judgement.drafts.extend(outage(evidence).into_iter().chain(duplicate(evidence)));
    for Draft { object, message, members, .. } in &mut judgement.drafts {
        members.retain(|member| member != object);
        members.sort_unstable();
        members.dedup();
        if message.len() > MESSAGE_BYTES {
            message.replace_range(message.floor_char_boundary(MESSAGE_BYTES).., "…");
        }
    }
    judgement
}

/// One finding for each check and workload.
fn verdicts(evidence: &Evidence, judgement: &mut Judgement) {
    let on_nodes = judgement.drafts.iter().filter(|draft| draft.object.kind == "Node");
    let stranded = HashSet::<&ObjectId>::from_iter(on_nodes.flat_map(|draft| &draft.members));
    let mut drafts = BTreeMap::new();
    for Observed { object, observation, .. } in &evidence.observed {
        let Observation::Verdict(Verdict { check, message, since }) = observation else { continue };
        // A time that is yet to come, such as an expiry, comes whether or not the copy is current.
        let is_due =
            |since| if check.grace.is_zero() { since <= evidence.now } else { evidence.has_lasted(since, check.grace) };
        if !since.is_none_or(is_due) || (check.name == "stuck-terminating" && stranded.contains(object)) {
            continue;
        }
        let workload = evidence.workload_of(object);
        let draft = drafts.entry((&check.name, workload)).or_insert_with(|| Draft {
            field: check.spec.field.clone().unwrap_or_default(),
            since: *since,
            ..Draft::new(&check.name, check.spec.severity, workload, message.clone(), &check.spec.remedy)
        });
        draft.since = draft.since.min(*since);
        draft.members.push(object.clone());
    }
    judgement.drafts.extend(drafts.into_values());
}

fn unreadable(evidence: &Evidence, judgement: &mut Judgement) {
    let mut by_check = BTreeMap::<_, BTreeSet<_>>::new();
    for Observed { object, observation, .. } in &evidence.observed {
        if let Observation::Unreadable { check, problem } = observation {
            by_check.entry(check).or_default().insert((object, problem));
        }
    }
    for (check, objects) in by_check {
        let reason = |(object, problem): &(&ObjectId, &String)| {
            format!("on {} {}{}, {problem}", object.kind, object.key, and_more(objects.len()))
        };
        judgement.unjudged.extend(objects.first().map(|first| (check.clone(), reason(first))));
    }
}

fn outage(evidence: &Evidence) -> Option<Draft> {
    let (reason, since) = evidence.cluster.outage.as_ref()?;
    let message = format!("it cannot be synced, so its other findings may be out of date: {reason}");
    let remedy = "check the way to its API server, and the credentials; `portolan clusters` has the details";
    let draft =
        Draft::new(CodedCheck::ClusterDown.name(), Severity::Critical, &evidence.the_cluster(), message, remedy);
    Some(Draft { since: Some(*since), ..draft })
}

fn duplicate(evidence: &Evidence) -> Option<Draft> {
    let other = evidence.cluster.duplicate_of.as_ref()?;
    let message =
        format!("it is the same cluster as {other}, so its objects count twice, and a hub may lead to neither");
    let remedy = "stop syncing one of the two, and then run `portolan clusters forget NAME`";
    Some(Draft::new(CodedCheck::DuplicateCluster.name(), Severity::Warning, &evidence.the_cluster(), message, remedy))
}

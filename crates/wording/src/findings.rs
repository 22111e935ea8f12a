//! A finding, in lines.

use jiff::Timestamp;
use portolan_api::{Effect, Finding, FindingSummary, ObjectRef, PriorChange, SeenBy, Unjudged};
use portolan_scheme::age;

use crate::changes::{deployer, describe_field, title};

const MOST_EFFECTS: usize = 5;

/// How long before `now` it began.
pub fn lasted(finding: &Finding, now: Timestamp) -> Option<String> {
    finding.since.map(|since| age(Some(since), now))
}

/// What follows its message: its effects, the change before it, what deploys it, its way out, and its exemption.
pub fn notes(finding: &Finding, now: Timestamp, whole: bool) -> Vec<String> {
    let mut notes = Vec::from_iter(effects(finding, whole).map(|text| format!("affects: {text}")));
    if let Some(change) = &finding.changed {
        notes.push(format!("changed: {}", prior_change(change, &finding.object, now)));
        notes.extend(
            change
                .fields
                .iter()
                .flat_map(|field| match (&field.old, &field.new) {
                    (None, None) => vec![format!("~ {}", field.path)],
                    _ => describe_field(field, true, ""),
                })
                .map(|line| format!("  {line}")),
        );
    }
    notes.extend(
        finding.change_unknown.then(|| "changed: not known, as the history is long; ask for its changes".into()),
    );
    notes.extend(finding.deployed_by.as_ref().map(|deployed_by| format!("deployed by: {}", deployer(deployed_by))));
    notes.extend((whole && !finding.field.is_empty()).then(|| format!("field: {}", finding.field)));
    notes.push(format!("remedy: {}", finding.remedy));
    notes.extend(finding.exemption.as_ref().map(|exemption| {
        let until = exemption.expires.map(|time| format!(" until {time:.0}")).unwrap_or_default();
        format!("exempt by {}{until}: {}", exemption.name, exemption.reason)
    }));
    notes
}

/// Leaves out its own object's Pods, which its message counts.
pub fn effects(finding: &Finding, whole: bool) -> Option<String> {
    let others = Vec::from_iter(finding.effects.iter().filter(|each| each.object != finding.object));
    let shown = others.len().min(if whole { usize::MAX } else { MOST_EFFECTS });
    let describe = |Effect { object, pods }: &&Effect| match pods {
        2.. => format!("{} ({pods} Pods)", place(object, &finding.object)),
        _ => place(object, &finding.object),
    };
    let more = Some(others.len() - shown + finding.more_effects)
        .filter(|count| *count > 0)
        .map(|count| format!("and {count} more"));
    (shown > 0).then(|| Vec::from_iter(others.iter().take(shown).map(describe).chain(more)).join(", "))
}

fn place(object: &ObjectRef, here: &ObjectRef) -> String {
    let is_near = object.namespace.is_empty() || object.namespace == here.namespace;
    if is_near { title(object) } else { format!("{} in {}", title(object), object.namespace) }
}

fn prior_change(
    PriorChange { time, change_type, seen_by, manager, object, .. }: &PriorChange,
    here: &ObjectRef,
    now: Timestamp,
) -> String {
    let verb = format!("{change_type:?}").to_lowercase();
    let by = manager.as_ref().map(|manager| format!(" by {manager}")).unwrap_or_default();
    let seen = if *seen_by == SeenBy::List { ", noticed" } else { "" };
    format!("{} was {verb}{by}{seen} {} ago", place(object, here), age(Some(*time), now))
}

pub fn summary(&FindingSummary { critical, warning, info, exempt }: &FindingSummary) -> String {
    let counts = [(critical, "critical"), (warning, "warning"), (info, "info"), (exempt, "exempt")];
    let parts =
        Vec::from_iter(counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")));
    if parts.is_empty() { "No findings".to_owned() } else { format!("Findings: {}", parts.join(", ")) }
}

/// Says each thing once, for all the clusters that it is true of.
pub fn unjudged(all: &[Unjudged]) -> Vec<String> {
    let mut by_reason = std::collections::BTreeMap::<_, Vec<&str>>::new();
    all.iter()
        .for_each(|each| by_reason.entry((&each.checks, &each.reason)).or_default().extend(each.cluster.as_deref()));
    let line = |((checks, reason), clusters): ((&Vec<String>, &String), Vec<&str>)| {
        let place = match clusters[..] {
            [] => String::new(),
            [first, _, _, _, ..] => format!(" in {first} and {} more", clusters.len() - 1),
            _ => format!(" in {}", clusters.join(", ")),
        };
        let what = if checks.is_empty() { "everything".to_owned() } else { checks.join(", ") };
        format!("not judged{place}: {what}: {reason}")
    };
    by_reason.into_iter().map(line).collect()
}

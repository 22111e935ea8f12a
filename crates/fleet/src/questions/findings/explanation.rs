//! What changed just before each finding began.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::SignedDuration;
use portolan_api::{ApiError, ChangeType, FieldChange, ObjectRef, PriorChange, SeenBy};
use portolan_checks::ObjectId;
use portolan_history::{Cursor, Entry, Timeline};
use portolan_model::{Origin, Revision};
use portolan_query::Query;

use super::{Judged, Options, evidence};
use crate::Context;
use crate::questions::changes::field_change;

/// A change longer before than this explains nothing.
const JUST_BEFORE: SignedDuration = SignedDuration::from_hours(24);
/// A cluster's clock and ours may differ, and a change takes a moment to arrive.
const SLACK: SignedDuration = SignedDuration::from_secs(30);
/// The log has no index by object, and findings must not wait for all of a busy fleet's.
const MOST_TIME: Duration = Duration::from_millis(400);
const MOST_FIELDS: usize = 3;
const LONGEST_VALUE: usize = 256;

pub(super) async fn add_changes(
    context: &Context<'_>,
    options: &Options,
    mut all: Vec<&mut Judged>,
) -> Result<(), ApiError> {
    let suspects = all.iter().flat_map(|each| each.suspects.iter().map(|object| (&each.cluster, object)));
    let (targets, filter) = evidence::exactly(context, suspects)?;
    let mut by_suspect = HashMap::<_, Vec<usize>>::new();
    for (index, each) in all.iter().enumerate() {
        each.suspects
            .iter()
            .for_each(|object| by_suspect.entry((each.cluster.clone(), object.clone())).or_default().push(index));
    }
    let timeline = Arc::new(Timeline {
        scope: context.scope.clone(),
        query: Arc::new(Query { targets, filter, allowance: context.allowance.clone(), ..Query::default() }),
        owners: Default::default(),
        other_types: Arc::new(|_| false),
        with_status: false,
        with_reports: false,
        withhold: context.withhold.clone(),
    });
    let earliest = all.iter().map(|each| each.finding.since?.checked_sub(JUST_BEFORE).ok()).min().flatten();
    let end = Revision(context.fleet.search.revision().0 + 1);
    let (mut cursor, began, mut left) =
        (Cursor::backward(end, earliest, context.at(), usize::MAX), Instant::now(), all.len());
    while left > 0 && !cursor.revisions.is_empty() && began.elapsed() < MOST_TIME {
        for entry in timeline.read(&*context.fleet.store, &mut cursor).await? {
            let object = ObjectId::of(&entry.partition.resource, entry.object.json());
            for &index in by_suspect.get(&(entry.partition.cluster.clone(), object.clone())).into_iter().flatten() {
                let Judged { finding, object: own, .. } = &mut *all[index];
                // A list finds a change at some time after it was made.
                let is_before = |since| match entry.origin {
                    Origin::Watch => (-SLACK..JUST_BEFORE).contains(&entry.time.duration_until(since)),
                    _ => entry.time.duration_until(since) < JUST_BEFORE,
                };
                // What was missing all along went missing when it was deleted.
                let is_the_loss = entry.verb == ChangeType::Deleted && *own == object;
                if finding.changed.is_none() && (is_the_loss || finding.since.is_none_or(is_before)) {
                    if is_the_loss || (finding.since.is_none() && entry.verb == ChangeType::Created) {
                        finding.since = Some(finding.since.map_or(entry.time, |since| since.min(entry.time)));
                    }
                    finding.changed = Some(prior_change(&entry, !options.only_metadata));
                    left -= 1;
                }
            }
        }
    }
    for Judged { finding, .. } in all {
        finding.change_unknown = finding.changed.is_none() && !cursor.revisions.is_empty();
    }
    Ok(())
}

fn prior_change(entry: &Entry, with_values: bool) -> PriorChange {
    let brief = |change: &portolan_history::FieldChange| {
        let is_short = change.old.iter().chain(&change.new).all(|value| value.len() <= LONGEST_VALUE);
        match with_values && is_short {
            true => field_change(change.clone()),
            false => FieldChange {
                path: change.path.clone(),
                old: None,
                new: None,
                diff: Vec::new(),
                redacted: change.redacted,
            },
        }
    };
    PriorChange {
        time: entry.time,
        change_type: entry.verb,
        seen_by: if entry.origin == Origin::Watch { SeenBy::Watch } else { SeenBy::List },
        manager: entry.manager.clone(),
        object: ObjectRef::of(&entry.partition, entry.object.json()),
        fields: entry.fields.iter().take(MOST_FIELDS).map(brief).collect(),
    }
}

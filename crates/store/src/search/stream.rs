//! Gives an answer's bodies as they are wanted. No transaction stays open meanwhile, so a slow client holds nothing.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use portolan_query::{Answer, Found, Held, Page, Position, Query, Scope, Start};

use super::bodies::{BODIES_AT_ONCE, BYTES_AT_ONCE, LARGE_BYTES};
use super::list::Picked;
use super::scan::Entry;
use super::{Outcome, Searching, SqlSearch};
use crate::StoreError;
use crate::sql::states;

/// What is left of an answer.
struct Rest {
    entries: Held<Entry>,
    /// Where a list with no limit goes on once those are given.
    after: Option<Position>,
    /// How many bodies to read ahead. It follows how many the last batch had room for.
    at_once: usize,
}

impl SqlSearch {
    pub(super) async fn answer(&self, scope: &Scope, query: Arc<Query>) -> Outcome<Answer> {
        let start = |searching: &mut Searching<'_, '_>| {
            let page = &searching.query.page;
            let Picked { entries, mut more_after, remaining, left_out } = searching.pick(page)?;
            let after = more_after.take_if(|_| page.limit.is_none());
            let mut rest = Rest { entries, after, at_once: BODIES_AT_ONCE };
            Ok(((searching.revision, more_after, remaining, left_out), searching.next(&mut rest)?, rest))
        };
        let ((revision, more_after, remaining, left_out), first, rest) =
            self.run(scope, Arc::clone(&query), start).await?;
        let (engine, scope) = (self.clone(), scope.clone());
        let later = stream::try_unfold(rest, move |mut rest| {
            let (engine, scope, query) = (engine.clone(), scope.clone(), Arc::clone(&query));
            async move {
                if rest.entries.rest().is_empty() && rest.after.is_none() {
                    return Ok(None);
                }
                engine.run(&scope, query, move |searching| Ok(Some((searching.next(&mut rest)?, rest)))).await
            }
        });
        let batches = stream::iter([Ok(first)]).chain(later);
        let objects = batches.map_ok(|batch| stream::iter(batch).map(Ok)).try_flatten().boxed();
        Ok(Answer { revision, more_after, remaining, left_out, objects })
    }
}

impl Searching<'_, '_> {
    fn next(&mut self, rest: &mut Rest) -> Outcome<Held<Found>> {
        if let Some(after) = rest.after.take_if(|_| rest.entries.rest().is_empty()) {
            let picked = self.pick(&Page { start: Start::After(after), ..Page::default() })?;
            (rest.entries, rest.after) = (picked.entries, picked.more_after);
        }
        let mut bodies = self.bodies(rest.entries.rest().iter().take(rest.at_once).map(|entry| entry.id))?;
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for Entry { id, revision, partition, key, .. } in rest.entries.by_ref().take(rest.at_once) {
            let stored = match bodies.take(self, id)? {
                Some((latest, body)) if latest == revision => body,
                // It is given as it was when it matched.
                _ => states::replaced(self.tables, &partition, &key, revision).map_err(StoreError::in_search)?,
            };
            bytes += stored.len();
            // A large body comes last, so that none waits here while a slow client reads those before it.
            let is_last = stored.len() >= LARGE_BYTES || bytes >= BYTES_AT_ONCE;
            batch.push(Found { body: self.as_read(&partition, stored), partition, revision });
            if is_last {
                break;
            }
        }
        rest.at_once = (2 * batch.len()).clamp(1, BODIES_AT_ONCE);
        Ok(self.query.allowance.hold(batch, Found::heap_bytes)?)
    }
}

//! Lists a type page by page, passing objects to the store as their bytes arrive.

use std::collections::{BTreeMap, HashSet};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use portolan_model::{Json, ObjectKey, Origin};
use portolan_store::Write;
use tokio::time::{Instant, sleep};

use super::api::{JSON, Target};
use super::error::SyncError;
use super::events::too_large;
use super::follow::Scope;
use super::framing::{ListFramer, PageEnd, Piece, piece_limit};
use super::pace::Backoff;
use super::standing::ScopeState;

/// How much is gathered for the writer at a time. Each commit rewrites some index pages, so small ones cost more.
const GROUP_BYTES: usize = 512 << 10;
/// How often a later page is asked for, before the pages that came before it are given up.
const PAGE_ATTEMPTS: u32 = 3;
/// A page that keeps trickling in gets this many times the request deadline.
const PAGE_DEADLINES: u32 = 5;

/// What the pages so far have held.
#[derive(Default)]
struct Seen {
    listed: HashSet<ObjectKey>,
    skipped: BTreeMap<ObjectKey, String>,
    group: Vec<Write>,
    group_bytes: usize,
}

impl Scope<'_> {
    /// Ends with a sweep and a position. After a failure nothing has been deleted.
    pub(super) async fn list(&mut self) -> Result<(), SyncError> {
        let link = self.link;
        let _slot = link.lists.acquire().await;
        let mut seen = Seen::default();
        let mut page = self.read_page("", &mut seen).await?;
        let mut backoff = Backoff::new(&link.context.limits);
        while !page.next_page.is_empty() {
            match self.read_page(&page.next_page, &mut seen).await {
                Ok(next) if next.next_page == page.next_page => return Err(SyncError::Malformed("the next page")),
                Ok(next) => {
                    // A watch from the first page's version misses nothing, even if later pages are newer.
                    page.next_page = next.next_page;
                    backoff.reset();
                }
                Err(error) if matches!(error.code(), Some(401..=410)) => return Err(error),
                Err(error) if backoff.failures() + 1 >= PAGE_ATTEMPTS => return Err(error),
                Err(error) => sleep(backoff.after_failure(error.retry_after())).await,
            }
        }
        self.copy.finish_list(&self.namespace, seen.listed, seen.skipped, page.version).await?;
        self.origin = Origin::Relist;
        Ok(())
    }

    async fn read_page(&mut self, token: &str, seen: &mut Seen) -> Result<PageEnd, SyncError> {
        let link = self.link;
        let context = &link.context;
        let target = Target::collection(&self.copy.resource_type, &self.namespace);
        let turn = link.api.turn().await;
        let _fleet_slot = link.budget.lists.acquire().await;
        let mut answer = turn.stream(target.with("limit", self.page_size).with("continue", token), JSON).await?;
        if token.is_empty() {
            // Not sooner: a refused attempt at all namespaces must leave the single ones their positions.
            self.copy.forget_position(&self.namespace).await?;
            if !self.is_failing() {
                self.report(ScopeState::Listing);
            }
        }

        let deadline = context.limits.request_deadline;
        let mut framer = ListFramer::new(piece_limit(&context.rules));
        let mut waited = Duration::ZERO;
        loop {
            let asked_at = Instant::now();
            let chunk = match answer.chunk(deadline).await {
                Ok(None) => break,
                Ok(Some(chunk)) if waited < deadline.saturating_mul(PAGE_DEADLINES) => chunk,
                outcome => {
                    // The server gives a request a minute. On a slow link only a smaller page gets through.
                    self.page_size = self.page_size.div_ceil(2);
                    return Err(outcome.err().unwrap_or(SyncError::Silent(waited)));
                }
            };
            waited += asked_at.elapsed();
            framer.push(&chunk, |item| self.take_item(item, seen))?;
            if seen.group_bytes >= GROUP_BYTES {
                context.writer.send(seen.take_group()).await?;
            }
        }
        if !seen.group.is_empty() {
            context.writer.send(seen.take_group()).await?;
        }
        framer.finish()
    }

    fn take_item(&self, item: Piece<'_>, seen: &mut Seen) {
        let ingest = &self.copy.ingest;
        let object = if item.is_cut() {
            Err(too_large(item))
        } else {
            ingest.object(item.bytes).map_err(|error| error.to_string())
        };
        match object {
            Ok(object) => {
                seen.listed.insert(object.key.clone());
                seen.group_bytes += object.body().len();
                let partition = Arc::clone(&self.copy.partition);
                seen.group.push(Write::Put { partition, object: Arc::new(object), origin: self.origin });
            }
            Err(reason) => {
                let key = ingest.key(Json::new(&String::from_utf8_lossy(item.bytes)));
                seen.listed.insert(key.clone());
                seen.skipped.insert(key, reason);
            }
        }
    }
}

impl Seen {
    fn take_group(&mut self) -> Vec<Write> {
        self.group_bytes = 0;
        mem::take(&mut self.group)
    }
}

//! One watch, from its first event to its last.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use portolan_model::{Change, ClusterName, Revision};
use portolan_query::{Found, NameSet, Owner, OwnerRoot, OwnerSet, Query, Reading};
use portolan_store::StoreError;
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::events::{End, Events};
use super::selection::{EventType, Owners, Selection, Sides, changes_a_link};
use crate::Api;
use crate::error::ApiError;
use crate::fairness::Share;

pub(crate) const BOOKMARK_EVERY: Duration = Duration::from_secs(60);
const OBJECTS_IN_A_TURN: usize = 16;
const CHECK_CLUSTERS_EVERY: Duration = Duration::from_secs(1);
const CLUSTERS_CHANGED: &str = "the clusters that the cluster selector matches may have changed; list again";

pub(crate) enum Beginning {
    /// An ADDED event for each present object, and then a bookmark if `marked`.
    WithObjects {
        not_older_than: Option<Revision>,
        marked: bool,
    },
    After(Revision),
    Now,
}

pub(super) struct Session {
    api: Arc<Api>,
    share: Share,
    selection: Arc<Selection>,
    events: Events,
    deadline: Instant,
    owners: Owners,
    /// The client has been told of everything up to here.
    position: Revision,
}

impl Session {
    pub(super) fn new(api: Arc<Api>, share: Share, selection: Selection, events: Events, deadline: Instant) -> Self {
        // Taken before the reply starts, so that a watch from now sees whatever its client does next.
        let position = api.search.revision();
        Self { api, share, selection: Arc::new(selection), events, deadline, owners: Owners::default(), position }
    }

    pub(super) async fn run(mut self, beginning: Beginning) {
        let outcome = self.stream(beginning).await.and_then(|()| self.check_clusters());
        self.events.end(outcome, self.position).await;
    }

    async fn stream(&mut self, beginning: Beginning) -> Result<(), End> {
        match beginning {
            Beginning::Now => {}
            Beginning::After(revision)
                if self.selection.cluster_selector.is_some() && revision < self.api.status.labelled_at() =>
            {
                return Err(ApiError::expired(CLUSTERS_CHANGED).into());
            }
            Beginning::After(revision) => self.position = revision,
            Beginning::WithObjects { not_older_than: Some(wanted), .. } if wanted > self.position => {
                return Err(StoreError::RevisionGone(wanted).into());
            }
            Beginning::WithObjects { marked, .. } => {
                self.position = self.announce(Arc::clone(&self.selection.query), EventType::Added, None).await?;
                if marked {
                    self.events.bookmark(self.position, true);
                }
            }
        }
        self.owners = self.first_owners().await?;
        loop {
            while self.read_log().await? {
                if self.is_over() {
                    return Ok(());
                }
            }
            let (hub_position, queue) = self.api.hub.subscribe(Arc::clone(&self.selection));
            while self.position < hub_position && self.read_log().await? {}
            self.follow(queue).await?;
            if self.is_over() {
                return Ok(());
            }
        }
    }

    /// Comes before a revision is given to the client, which could otherwise resume from past a change of labels.
    fn check_clusters(&self) -> Result<(), End> {
        match &self.selection.cluster_selector {
            Some(selector)
                if selector.select(&self.api.status, &self.selection.scope).only
                    != self.selection.query.filter.clusters.only =>
            {
                Err(ApiError::expired(CLUSTERS_CHANGED).into())
            }
            _ => Ok(()),
        }
    }

    fn is_over(&self) -> bool {
        Instant::now() >= self.deadline || self.api.stopping.is_cancelled() || self.events.client.is_closed()
    }

    /// Returns whether there was anything to read.
    async fn read_log(&mut self) -> Result<bool, End> {
        let changes: Vec<_> = self.api.hub.read(self.position).await?.into_iter().map(Arc::new).collect();
        self.report(&changes).await?;
        Ok(!changes.is_empty())
    }

    /// Returns when the watch is over, or when the hub has dropped it.
    async fn follow(&mut self, mut queue: mpsc::Receiver<Arc<Change>>) -> Result<(), End> {
        let (api, client) = (Arc::clone(&self.api), self.events.client.clone());
        let deadline = self.deadline;
        let mut over = std::pin::pin!(async {
            tokio::select! {
                () = tokio::time::sleep_until(deadline) => {}
                () = api.stopping.cancelled() => {}
                () = client.closed() => {}
            }
        });
        let mut bookmarks = tokio::time::interval_at(Instant::now() + BOOKMARK_EVERY, BOOKMARK_EVERY);
        let mut cluster_checks = tokio::time::interval(CHECK_CLUSTERS_EVERY);
        let mut changes = Vec::new();
        loop {
            tokio::select! {
                received = queue.recv_many(&mut changes, 64) => {
                    if received == 0 {
                        return Ok(());
                    }
                    self.report(&changes).await?;
                    changes.clear();
                }
                _ = bookmarks.tick() => {
                    self.pass_unselected(&queue);
                    self.check_clusters()?;
                    self.events.bookmark(self.position, false);
                    self.events.flush().await?;
                }
                _ = cluster_checks.tick(), if self.selection.cluster_selector.is_some() => self.check_clusters()?,
                () = &mut over => {
                    self.pass_unselected(&queue);
                    return Ok(());
                }
            }
        }
    }

    /// The hub's position is read first: if the queue is then empty and open, nothing up to there is owed.
    fn pass_unselected(&mut self, queue: &mpsc::Receiver<Arc<Change>>) {
        let offered = self.api.hub.position();
        if queue.is_empty() && !queue.is_closed() {
            self.position = self.position.max(offered);
        }
    }

    async fn report(&mut self, changes: &[Arc<Change>]) -> Result<(), End> {
        self.check_clusters()?;
        if self.selection.query.filter.owner.is_some() && !changes.is_empty() {
            self.follow_owners(changes).await?;
        }
        for change in changes {
            if change.revision <= self.position {
                continue;
            }
            let event_type = self.selection.event_type(&Sides::of(change), &self.owners);
            // As in Kubernetes, an object that stops matching is given as it last matched.
            let shown = if event_type == Some(EventType::Deleted) { &change.before } else { &change.after };
            if let Some((event_type, object)) = event_type.zip(shown.as_ref()) {
                let reading = self.selection.reading(&change.partition, &object.api_version);
                let found = Found {
                    partition: Arc::clone(&change.partition),
                    revision: change.revision,
                    body: reading.unwrap_or(Reading::AsStored).body(object.body().to_owned()),
                };
                self.events.object(event_type, found).await?;
            }
            self.position = change.revision;
        }
        self.events.flush().await
    }

    /// Sends an event for each object that `query` finds, at `revision` or else the answer's, which it returns.
    async fn announce(
        &mut self,
        query: Arc<Query>,
        event_type: EventType,
        revision: Option<Revision>,
    ) -> Result<Revision, End> {
        let (search, scope) = (Arc::clone(&self.api.search), self.selection.scope.clone());
        let answer = self.share.run(async move { search.list(&scope, query).await }).await?;
        self.check_clusters()?;
        let revision = revision.unwrap_or(answer.revision);
        let mut batches = self.share.pace(answer.objects.chunks(OBJECTS_IN_A_TURN));
        while let Some(batch) = batches.next().await {
            for found in batch {
                self.events.object(event_type, Found { revision, ..found? }).await?;
            }
        }
        Ok(revision)
    }

    async fn resolve_owners(&self) -> Result<OwnerSet, End> {
        Ok(self.api.search.owners(&self.selection.scope, Arc::clone(&self.selection.query)).await?)
    }

    async fn first_owners(&self) -> Result<Owners, End> {
        let Some(Owner { root, seniority }) = &self.selection.query.filter.owner else { return Ok(Owners::default()) };
        let mut above = Vec::new();
        for seniority in 0..*seniority {
            let mut query = Query::clone(&self.selection.query);
            query.filter.owner = Some(Owner { root: root.clone(), seniority });
            above.push(self.api.search.owners(&self.selection.scope, Arc::new(query)).await?);
        }
        let current = self.resolve_owners().await?;
        Ok(Owners { ever: current.clone(), current, above, first_read_at: self.api.search.revision() })
    }

    /// When a controller joins or leaves the chain, its children start or stop matching with no change of their own.
    async fn follow_owners(&mut self, changes: &[Arc<Change>]) -> Result<(), End> {
        let mut replayed = changes.iter().filter(|change| change.revision <= self.owners.first_read_at);
        if replayed
            .any(|change| change.revision > self.position && self.selection.moved_the_chain(change, &self.owners))
        {
            let message =
                format!("the owner's controllers have changed since resourceVersion {}; list again", self.position);
            return Err(ApiError::expired(message).into());
        }
        if !changes.iter().any(|change| changes_a_link(change)) {
            return Ok(());
        }
        let now = self.resolve_owners().await?;
        let earlier = std::mem::replace(&mut self.owners.current, now.clone());
        for (event_type, these, others) in [(EventType::Added, &now, &earlier), (EventType::Deleted, &earlier, &now)] {
            for (cluster, uids) in these {
                for uid in uids.difference(others.get(cluster).unwrap_or(&BTreeSet::new())) {
                    self.owners.ever.entry(cluster.clone()).or_default().insert(uid.clone());
                    self.announce(self.children_of(cluster, uid), event_type, Some(self.position)).await?;
                }
            }
        }
        Ok(())
    }

    fn children_of(&self, cluster: &ClusterName, uid: &str) -> Arc<Query> {
        let mut query = Query::clone(&self.selection.query);
        query.filter.clusters = NameSet::only([&**cluster]);
        query.filter.owner = Some(Owner { root: OwnerRoot::Uid(uid.into()), seniority: 0 });
        Arc::new(query)
    }
}

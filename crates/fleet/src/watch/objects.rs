//! A watch of the fleet's objects. It reads the log by itself until it is level with the hub, and then takes changes
//! from there.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use portolan_api::ApiError;
use portolan_model::{ClusterName, Json, ObjectKey, Revision};
use portolan_query::{Effort, Found, NameSet, Owner, OwnerRoot, OwnerSet, Query, Reading};
use portolan_store::StoreError;
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::events::{End, Events, SEND_AT_BYTES, SHARED_FROM_BYTES};
use super::{BOOKMARK_EVERY, Beginning, Opened, Scheduler};
use crate::Fleet;
use crate::batches::batches;
use crate::hub::{EventType, ObjectState, Offer, Owners, Selection, Sides, body_bytes, changes_a_link};
use crate::search::joins;

const OBJECTS_IN_A_TURN: usize = 16;
/// The status of a large fleet changes all the time, so a cluster selector is tested at most this often.
const LEAST_PAUSE: Duration = Duration::from_millis(250);
const CLUSTERS_CHANGED: &str = "the clusters that the cluster selector matches may have changed; list again";
const LABELS_CHANGED: &str = "the Namespaces or Nodes that have the selected labels have changed; list again";

pub(crate) struct ObjectWatch {
    fleet: Arc<Fleet>,
    scheduler: Scheduler,
    selection: Arc<Selection>,
    effort: Effort,
    events: Events,
    deadline: Instant,
    owners: Arc<Owners>,
    /// The client has been told of everything up to here.
    position: Revision,
}

impl ObjectWatch {
    pub(crate) fn spawn(fleet: Arc<Fleet>, selection: Selection, opened: Opened) {
        let Opened { events, scheduler, beginning, deadline } = opened;
        // Taken before the reply starts, so that a watch from now sees whatever its client does next.
        let (position, effort) = (fleet.search.revision(), selection.query.filter.effort());
        let (selection, owners) = (Arc::new(selection), Arc::default());
        tokio::spawn(Self { fleet, scheduler, selection, effort, events, deadline, owners, position }.run(beginning));
    }

    async fn run(mut self, beginning: Beginning) {
        let client = self.events.client.clone();
        let outcome = tokio::select! {
            outcome = self.stream(beginning) => outcome,
            () = client.closed() => Err(End::ClientGone),
        };
        let outcome = outcome.and_then(|()| self.check_clusters());
        self.events.end(outcome, self.position);
        self.fleet.hub.forget_ended();
    }

    async fn stream(&mut self, beginning: Beginning) -> Result<(), End> {
        match beginning {
            Beginning::Now => {}
            Beginning::After(revision)
                if self.selection.cluster_selector.is_some() && revision < self.fleet.status.labelled_at() =>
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
        self.check_labels_so_far().await?;
        self.owners = Arc::new(self.first_owners().await?);
        loop {
            while self.read_log().await? {
                if self.is_over() {
                    return Ok(());
                }
            }
            let (hub_position, queue) = self.fleet.hub.subscribe(Arc::clone(&self.selection));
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
                if selector.select(&self.fleet.status, &self.selection.scope).only
                    != self.selection.query.filter.clusters.only =>
            {
                Err(ApiError::expired(CLUSTERS_CHANGED).into())
            }
            _ => Ok(()),
        }
    }

    /// The labels were read at another revision than the watch starts from, and must be the same at both.
    async fn check_labels_so_far(&mut self) -> Result<(), End> {
        let Some(read_at) = joins::read_at(&self.selection.query.filter) else { return Ok(()) };
        let (mut next, until) = (Some(read_at.min(self.position)), self.fleet.search.revision());
        while let Some(after) = next.filter(|after| *after < until) {
            let offers;
            (offers, next) = self.read_after(after).await?;
            self.check_labels(&offers)?;
        }
        Ok(())
    }

    fn check_labels(&self, offers: &[Offer]) -> Result<(), End> {
        match offers.iter().any(|offer| self.selection.is_outdated_by(&offer.change)) {
            true => Err(ApiError::expired(LABELS_CHANGED).into()),
            false => Ok(()),
        }
    }

    fn is_over(&self) -> bool {
        Instant::now() >= self.deadline || self.fleet.stopping.is_cancelled()
    }

    /// Returns whether there was anything to read.
    async fn read_log(&mut self) -> Result<bool, End> {
        let after = self.position;
        let (mut offers, through) = self.read_after(after).await?;
        self.report(&mut offers).await?;
        self.position = through.unwrap_or(after);
        Ok(through.is_some())
    }

    async fn read_after(&mut self, after: Revision) -> Result<(Vec<Offer>, Option<Revision>), End> {
        let (hub, selection) = (Arc::clone(&self.fleet.hub), Arc::clone(&self.selection));
        Ok(self.scheduler.run(async move { hub.read_for(&selection, after).await }).await??)
    }

    /// Returns when the watch is over, or when the hub has dropped it.
    async fn follow(&mut self, mut queue: mpsc::Receiver<Offer>) -> Result<(), End> {
        let (fleet, deadline) = (Arc::clone(&self.fleet), self.deadline);
        let mut over = std::pin::pin!(async {
            tokio::select! {
                () = tokio::time::sleep_until(deadline) => {}
                () = fleet.stopping.cancelled() => {}
            }
        });
        let mut bookmarks = tokio::time::interval_at(Instant::now() + BOOKMARK_EVERY, BOOKMARK_EVERY);
        let (mut status, mut next_test) = (fleet.status.clone(), Instant::now());
        let mut offers = Vec::new();
        loop {
            let status_changed = async {
                tokio::time::sleep_until(next_test).await;
                status.changed().await;
            };
            tokio::select! {
                received = queue.recv_many(&mut offers, 64) => {
                    if received == 0 {
                        return Ok(());
                    }
                    self.report(&mut offers).await?;
                }
                _ = bookmarks.tick() => {
                    self.pass_unselected(&queue);
                    self.check_clusters()?;
                    self.events.bookmark(self.position, false);
                    self.events.flush().await?;
                }
                () = status_changed, if self.selection.cluster_selector.is_some() => {
                    next_test = Instant::now() + LEAST_PAUSE;
                    self.check_clusters()?;
                }
                () = &mut over => {
                    self.pass_unselected(&queue);
                    return Ok(());
                }
            }
        }
    }

    /// The hub's position is read first: if the queue is then empty and open, nothing up to there is owed.
    fn pass_unselected(&mut self, queue: &mpsc::Receiver<Offer>) {
        let offered = self.fleet.hub.position();
        if queue.is_empty() && !queue.is_closed() {
            self.position = self.position.max(offered);
        }
    }

    /// Takes them all.
    async fn report(&mut self, offers: &mut Vec<Offer>) -> Result<(), End> {
        self.check_clusters()?;
        self.check_labels(offers)?;
        if self.selection.query.filter.owner.is_some() && !offers.is_empty() {
            self.follow_owners(offers).await?;
        }
        for offer in offers.drain(..) {
            let revision = offer.change.revision;
            if revision > self.position {
                self.write(offer).await?;
                self.position = revision;
                self.events.flush_chunks().await?;
                tokio::task::consume_budget().await;
            }
        }
        self.events.flush().await
    }

    async fn write(&mut self, Offer { change, event_type, .. }: Offer) -> Result<(), End> {
        let (event_type, change) = match event_type {
            Some(known) => (Some(known), change),
            None => {
                let (selection, owners) = (Arc::clone(&self.selection), Arc::clone(&self.owners));
                let effort = self.effort.of(body_bytes(&change));
                self.scheduler
                    .judge(effort, move || (selection.event_type(&Sides::of(&change), &owners), change))
                    .await?
            }
        };
        // As in Kubernetes, an object that stops matching is given as it last matched.
        let is_replaced = event_type == Some(EventType::Deleted);
        let shown = if is_replaced { &change.before } else { &change.after };
        let Some((event_type, object)) = event_type.zip(shown.as_ref()) else { return Ok(()) };
        let (partition, revision) = (Arc::clone(&change.partition), change.revision);
        let reading = self.selection.reading(&partition, &object.api_version).unwrap_or(Reading::AsStored);
        let body = || reading.body(object.body().to_owned());
        if object.body().len() < SHARED_FROM_BYTES {
            return Ok(self.events.small(event_type, Found { partition, revision, body: body() })?);
        }
        let api_version = match &reading {
            Reading::AsStored => object.api_version.to_string(),
            Reading::Converted(converter) => converter.api_version().to_owned(),
        };
        let state = ObjectState { partition, key: object.key.clone(), api_version, revision, is_replaced };
        Ok(self.events.large(event_type, revision, state, body)?)
    }

    /// Sends an event for each object that `query` finds, at `revision` or else the answer's, which it returns.
    async fn announce(
        &mut self,
        query: Arc<Query>,
        event_type: EventType,
        revision: Option<Revision>,
    ) -> Result<Revision, End> {
        let (search, scope) = (Arc::clone(&self.fleet.search), self.selection.scope.clone());
        let answer = self.scheduler.run(async move { search.list(&scope, query).await }).await??;
        self.check_clusters()?;
        let revision = revision.unwrap_or(answer.revision);
        let mut batches = self.scheduler.flow.pace(batches(answer.objects, OBJECTS_IN_A_TURN, SEND_AT_BYTES));
        while let Some(batch) = batches.try_next().await? {
            // All are written before any waits for the client, so that only what is in the budget waits.
            for found in batch {
                if found.body.len() < SHARED_FROM_BYTES {
                    self.events.small(event_type, Found { revision, ..found })?;
                } else {
                    self.events.large(event_type, revision, state_of(&found), || found.body)?;
                }
            }
            self.events.flush_chunks().await?;
            tokio::task::consume_budget().await;
        }
        Ok(revision)
    }

    async fn resolve_owners(&self, query: Arc<Query>) -> Result<OwnerSet, End> {
        let (search, scope) = (Arc::clone(&self.fleet.search), self.selection.scope.clone());
        Ok(self.scheduler.run(async move { search.owners(&scope, query).await }).await??)
    }

    async fn first_owners(&self) -> Result<Owners, End> {
        let Some(Owner { root, seniority }) = &self.selection.query.filter.owner else { return Ok(Owners::default()) };
        let mut above = Vec::new();
        for seniority in 0..*seniority {
            let mut query = Query::clone(&self.selection.query);
            query.filter.owner = Some(Owner { root: root.clone(), seniority });
            above.push(self.resolve_owners(Arc::new(query)).await?);
        }
        let current = self.resolve_owners(Arc::clone(&self.selection.query)).await?;
        Ok(Owners { ever: current.clone(), current, above, first_read_at: self.fleet.search.revision() })
    }

    /// When a controller joins or leaves the chain, its children start or stop matching with no change of their own.
    async fn follow_owners(&mut self, offers: &[Offer]) -> Result<(), End> {
        let mut replayed =
            offers.iter().map(|offer| &offer.change).filter(|change| change.revision <= self.owners.first_read_at);
        if replayed
            .any(|change| change.revision > self.position && self.selection.moved_the_chain(change, &self.owners))
        {
            let message =
                format!("the owner's controllers have changed since resourceVersion {}; list again", self.position);
            return Err(ApiError::expired(message).into());
        }
        if !offers.iter().any(|offer| changes_a_link(&offer.change)) {
            return Ok(());
        }
        let now = self.resolve_owners(Arc::clone(&self.selection.query)).await?;
        let earlier = std::mem::replace(&mut Arc::make_mut(&mut self.owners).current, now.clone());
        for (event_type, these, others) in [(EventType::Added, &now, &earlier), (EventType::Deleted, &earlier, &now)] {
            for (cluster, uids) in these {
                for uid in uids.difference(others.get(cluster).unwrap_or(&BTreeSet::new())) {
                    Arc::make_mut(&mut self.owners).ever.entry(cluster.clone()).or_default().insert(uid.clone());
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

fn state_of(Found { partition, revision, body }: &Found) -> ObjectState {
    let [api_version, metadata] = Json::new(body).pick(["apiVersion", "metadata"]);
    let [namespace, name] = metadata.pick(["namespace", "name"]).map(|part| part.str_or_empty().into());
    let (key, api_version) = (ObjectKey { namespace, name }, api_version.str_or_empty().into_owned());
    ObjectState { partition: Arc::clone(partition), key, api_version, revision: *revision, is_replaced: false }
}

//! A watch of findings. They have no log, so it starts with all that are open, and then a bookmark.

use std::collections::BTreeMap;
use std::sync::Arc;

use portolan_api::{ApiError, Finding, FindingList, QUERY_API_VERSION};
use portolan_auth::Caller;
use portolan_flowcontrol::on_own_thread;
use portolan_model::{ResourceType, Revision};
use portolan_query::{Parameters, Reservation};
use tokio::time::Instant;

use super::{Findings, Options, Pace};
use crate::search::{self, targets};
use crate::watch::{BOOKMARK_EVERY, End, EventStream, EventType, Opened, Watcher};
use crate::{Answer, Context, Fleet, Printer, Question, Request};

pub struct WatchFindings {
    pub watcher: Watcher,
}

impl Question for WatchFindings {
    type Output = EventStream;

    async fn answer(self, context: &Context<'_>) -> Result<EventStream, ApiError> {
        if context.past.is_some()
            || Options::of(context, &*context.fleet.checks.get().await)?.query.page.limit.is_some()
        {
            return Err(ApiError::bad_request("a watch is of all the present findings; leave out at and limit"));
        }
        let (group, version) = QUERY_API_VERSION.split_once('/').unwrap_or_default();
        let kind =
            ResourceType { group: group.into(), version: version.into(), kind: "Finding".into(), ..Default::default() };
        let options = search::options(context, targets::requested_or_all(context)?)?;
        let (opened, stream) =
            self.watcher.open(context.fleet, context.parameters, &options, Printer::own(&Arc::new(kind), false))?;
        let asker = Arc::new((Arc::clone(context.fleet), context.caller.clone(), context.parameters.clone()));
        tokio::spawn(FindingWatch { asker, opened, open: BTreeMap::new(), held: Reservation::default() }.run());
        Ok(stream)
    }
}

struct FindingWatch {
    asker: Arc<(Arc<Fleet>, Caller, Parameters)>,
    opened: Opened,
    /// Those that the client has been told of, by id.
    open: BTreeMap<String, Finding>,
    held: Reservation,
}

impl FindingWatch {
    async fn run(mut self) {
        let (fleet, client, deadline) =
            (Arc::clone(&self.asker.0), self.opened.events.client.clone(), self.opened.deadline);
        let outcome = tokio::select! {
            outcome = self.stream(&fleet) => outcome,
            () = tokio::time::sleep_until(deadline) => Ok(()),
            () = fleet.stopping.cancelled() => Err(End::ClientGone),
            () = client.closed() => Err(End::ClientGone),
        };
        self.opened.events.end(outcome, fleet.search.revision());
    }

    async fn stream(&mut self, fleet: &Fleet) -> Result<(), End> {
        let (mut has_begun, mut bookmark_at) = (false, Instant::now());
        loop {
            let (pace, asker) = (Pace::begin(fleet), Arc::clone(&self.asker));
            let question = Findings { known: self.open.keys().cloned().collect() };
            let asking = on_own_thread(async move {
                let (fleet, caller, parameters) = &*asker;
                fleet.ask(Request { caller, cluster: None, parameters }, question).await
            });
            let Answer { value: list, reservation, .. } = self.opened.scheduler.run(asking).await??;
            let revision = Revision(list.metadata.resource_version.parse().unwrap_or_default());
            // A client takes what it has not heard of by the first bookmark for closed.
            let is_loading = fleet.status.read(|all| {
                all.iter()
                    .any(|(name, each)| each.state == portolan_model::ClusterState::Loading && list.may_lack(name, ""))
            });
            self.tell(list).await?;
            self.held = reservation;
            let begins = !has_begun && !is_loading;
            if begins || Instant::now() >= bookmark_at + BOOKMARK_EVERY {
                (has_begun, bookmark_at) = (has_begun || begins, Instant::now());
                self.opened.events.bookmark(revision, begins);
            }
            self.opened.events.flush().await?;
            pace.rest(fleet, || !has_begun).await;
        }
    }

    async fn tell(&mut self, mut list: FindingList) -> Result<(), End> {
        let mut earlier = std::mem::take(&mut self.open);
        for mut finding in std::mem::take(&mut list.items) {
            let event = match earlier.remove(&finding.id) {
                None => Some(EventType::Added),
                Some(old) => {
                    let is_same = (old.severity, &old.message, &old.effects, old.more_effects, &old.exemption)
                        == (
                            finding.severity,
                            &finding.message,
                            &finding.effects,
                            finding.more_effects,
                            &finding.exemption,
                        )
                        && old.deployed_by == finding.deployed_by;
                    (finding.changed, finding.since) = (old.changed, old.since.or(finding.since));
                    finding.change_unknown = old.change_unknown;
                    (!is_same).then_some(EventType::Modified)
                }
            };
            if let Some(event) = event {
                self.send(event, &finding).await?;
            }
            self.open.insert(finding.id.clone(), finding);
        }
        for (id, finding) in earlier {
            match list.may_lack(&finding.object.cluster, &finding.check) {
                true => _ = self.open.insert(id, finding),
                false => self.send(EventType::Deleted, &finding).await?,
            }
        }
        Ok(())
    }

    async fn send(&mut self, event: EventType, finding: &Finding) -> Result<(), End> {
        let json = serde_json::to_string(finding).map_err(|error| ApiError::internal(error.to_string()))?;
        self.opened.events.document(event, &json)?;
        self.opened.events.flush_chunks().await
    }
}

//! The task that keeps one type current: with a reflector for all namespaces, or else one for each that the account may read.

pub(crate) mod permissions;

use std::collections::HashSet;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use portolan_client::Backoff;
use portolan_client::rest::RequestPath;
use tokio::time::sleep;

use self::permissions::Permissions;
use crate::connection::{Connection, SyncError};
use crate::copy::TypeCopy;
use crate::reflector::Reflector;
use crate::reflector::progress::{ReflectorState, ReflectorStates, TypeProgress};

pub(crate) struct Informer {
    progress: TypeProgress,
    permissions: Arc<Permissions>,
}

impl Informer {
    /// Runs until it is aborted.
    pub(crate) async fn run(connection: Arc<Connection>, permissions: Arc<Permissions>, copy: Arc<TypeCopy>) {
        let informer = Self { progress: TypeProgress::new(connection, copy), permissions };
        let limits = &informer.progress.connection.context.limits;
        // A server that has just started refuses everyone for a moment, and a gateway may refuse a few requests. So a
        // type is soon tried again, and ever more slowly until it is watched.
        let (soonest, slowest) = (limits.health_interval, limits.rights_interval);
        let mut reviews = Backoff::new(soonest, slowest);
        loop {
            let mut reflector = Reflector::new(&informer.progress, String::new());
            let denial = reflector.run().await;
            if reflector.was_ever_synced {
                reviews = Backoff::new(soonest, slowest);
            }
            drop(reflector);
            // Boxed, since most types never come here and should not pay for its size.
            Box::pin(informer.follow_namespaces(denial, &mut reviews)).await;
        }
    }

    /// Returns when the account seems to have the right to all namespaces.
    async fn follow_namespaces(&self, denial: SyncError, reviews: &mut Backoff) {
        let mut denial = Some(format!("{denial}; grant list and watch, or add it to --exclude"));
        let mut running = FuturesUnordered::new();
        let mut followed = HashSet::new();
        let mut review = pin!(self.review(None));
        loop {
            tokio::select! {
                Some(refused) = running.next() => {
                    followed.remove(&refused);
                    self.progress.change(|states| _ = states.by_namespace.remove(&refused));
                }
                namespaces = &mut review => {
                    let Some(namespaces) = namespaces else {
                        // The status stays as it is until the watch of all namespaces reports.
                        return self.progress.states.lock().by_namespace.clear();
                    };
                    if let Some(denial) = denial.take() {
                        let by_namespace = namespaces.iter().map(|each| (each.clone(), ReflectorState::Listing)).collect();
                        self.progress.change(|states| *states = ReflectorStates { denied: Some(denial), by_namespace });
                    }
                    for namespace in namespaces.into_iter().filter(|each| followed.insert(each.clone())) {
                        let mut reflector = Reflector::new(&self.progress, namespace);
                        running.push(async move {
                            reflector.run().await;
                            reflector.namespace
                        });
                    }
                    review.set(self.review(Some(reviews.after_failure(None))));
                }
            }
        }
    }

    /// The namespaces that are worth trying, or `None` if all can be read at once.
    /// `pause` is `None` straight after a refusal, when there is no point in trying all namespaces.
    async fn review(&self, pause: Option<Duration>) -> Option<Vec<String>> {
        let TypeProgress { connection, copy, .. } = &self.progress;
        if let Some(pause) = pause {
            sleep(pause).await;
            let everywhere = RequestPath::collection(&copy.resource_type, "");
            if connection.client.request().await.try_list(everywhere).await.is_ok() {
                return None;
            }
        }
        if !copy.resource_type.namespaced {
            return Some(Vec::new());
        }
        let mut namespaces = self.permissions.namespaces_for(connection, &copy.resource_type).await;
        namespaces.extend(copy.namespaces().await);
        Some(namespaces)
    }
}

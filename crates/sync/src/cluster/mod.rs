//! Keeps the store equal to one running cluster.
//!
//! A [`ClusterSyncer`] has one connection at a time. Its monitor checks the cluster's health and identity, discovers its
//! types, and runs an informer for each. When the cluster goes down the connection ends and the informers with it; what
//! they had reached stays in each type's `TypeCopy`, from which the next resume.

mod definitions;
mod discovery;
mod informers;
mod monitor;
mod priorities;
mod pulse;
mod summary;
mod syncer;

use std::time::Duration;

use portolan_store::WriterStopped;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use self::monitor::Monitor;
pub(crate) use self::syncer::ClusterSyncer;
use self::syncer::End;

/// A store that fails must not keep the process from ending. Only bookmarks are lost, and the watches make up for them.
const LAST_SAVE_DEADLINE: Duration = Duration::from_secs(10);

impl ClusterSyncer {
    pub(crate) async fn run(mut self, stop: CancellationToken) {
        if let Some(Err(error)) = stop.run_until_cancelled(self.keep_connecting()).await {
            self.went_down(&error.into());
        }
        self.informers.stop().await;
        self.note_contact();
        let last_save = async {
            self.save().await?;
            self.context.writer.commit(Vec::new()).await
        };
        _ = timeout(LAST_SAVE_DEADLINE, last_save).await;
    }

    async fn keep_connecting(&mut self) -> Result<(), WriterStopped> {
        loop {
            let Err(end) = Monitor::run(self).await;
            self.informers.stop().await;
            let mut retry_after = None;
            match end {
                End::Down(error) => {
                    self.went_down(&error);
                    retry_after = error.retry_after();
                    self.save().await?;
                }
                End::Replaced(identity) => {
                    self.list_again("another cluster now answers at its address").await?;
                    // Only now: a store that had the new uid and the old checkpoints would resume from them.
                    self.adopt(identity).await?;
                }
                End::WentBack => self.list_again("it went back to an earlier state, as after a restore").await?,
                End::Resync => self.list_again("a resync was asked for").await?,
                End::Slept => self.fall_behind("Portolan or its machine was suspended"),
            }
            if timeout(self.backoff.after_failure(retry_after), self.resync.notified()).await.is_ok() {
                self.informers.forget_positions().await?;
            }
        }
    }
}

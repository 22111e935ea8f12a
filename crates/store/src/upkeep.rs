//! What is done to a store in the background, a little at a time and for as long as it is written.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use tokio::time::sleep;
use tracing::warn;

use crate::{Retention, Store};

const PRUNE_EVERY: Duration = Duration::from_secs(60);
const VERIFY_EVERY: Duration = Duration::from_secs(24 * 3600);
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// Checking rests this many times as long as it works.
const REST: u32 = 9;

pub(crate) async fn enforce(store: &dyn Store, retention: Retention) {
    let mut now = Timestamp::now();
    loop {
        let removed = store.prune(retention, now).await;
        let pause = match &removed {
            Ok(None) => PRUNE_EVERY,
            Ok(Some(_)) => Duration::from_millis(10),
            Err(error) => {
                warn!("old history could not be removed: {error}");
                RETRY_AFTER
            }
        };
        sleep(pause).await;
        // A round has one time, so that it ends however fast changes come.
        if !matches!(removed, Ok(Some(_))) {
            now = Timestamp::now();
        }
    }
}

/// Finds the damage that no read comes across: the index answers from memory, and SQL often needs no body.
pub(crate) async fn verify(store: &dyn Store) {
    let mut after = 0;
    loop {
        let began = Instant::now();
        let pause;
        (after, pause) = match store.verify(after).await {
            Ok(Some(last)) => (last, began.elapsed() * REST),
            Ok(None) => (0, VERIFY_EVERY),
            Err(error) => {
                warn!("the stored objects could not be checked: {error}");
                (after, RETRY_AFTER)
            }
        };
        sleep(pause).await;
    }
}

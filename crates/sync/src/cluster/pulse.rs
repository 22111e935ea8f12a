//! Notices within seconds that a cluster hangs, or that its link drops everything.
//!
//! It only marks the status, so that answers carry a warning. To end the connection and open a gap is for the monitor's
//! checks, which take most of a minute to be sure.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use portolan_client::rest::RequestPath;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::connection::Connection;

/// What is left of the slowest answer's time after each round, so that it is half forgotten in two minutes.
const MEMORY: f64 = 0.98;

/// A cluster that sends anything at all is not asked. So a link that a long list fills is never taken for silent.
/// Nor is any asked while nobody puts questions to Portolan.
pub(super) async fn follow(connection: Arc<Connection>) {
    let Connection { cluster, context, client, .. } = &*connection;
    let (quiet, mut slowest, mut shown) = (context.limits.quiet_time, Duration::ZERO, false);
    let mut show = |is_silent: bool| {
        if std::mem::replace(&mut shown, is_silent) != is_silent {
            context.status.update(cluster, |status| status.is_silent = is_silent);
        }
    };
    let mut questions = context.status.questions();
    loop {
        slowest = slowest.mul_f64(MEMORY);
        if client.heard_at().elapsed() < quiet {
            show(false);
            sleep_until(client.heard_at() + quiet).await;
            continue;
        }
        if !questions.has_changed().unwrap_or_default() {
            _ = questions.changed().await;
            questions.mark_changed();
            continue;
        }
        questions.mark_unchanged();
        let mut answer = pin!(client.priority_request().await.bytes(RequestPath::fixed("/version")));
        // A link that has been slow is given longer.
        let (asked_at, patience) = (Instant::now(), (slowest * 2).clamp(quiet, quiet * 4));
        let outcome = loop {
            match timeout(patience, &mut answer).await {
                Ok(outcome) => break outcome,
                Err(_) => show(client.heard_at().elapsed() >= quiet + patience),
            }
        };
        if client.heard_at() >= asked_at {
            show(false);
        } else {
            // The mark must not outlast the silence.
            questions.mark_changed();
        }
        match outcome {
            Ok(_) => slowest = slowest.max(asked_at.elapsed()),
            Err(error) => sleep(error.retry_after().unwrap_or_default().max(quiet)).await,
        }
    }
}

//! Waits for a condition by polling, so that no test depends on the machine's speed.

use std::{
    fmt::Display,
    thread,
    time::{Duration, Instant},
};

/// How long anything may take. Only a failing test waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(180);

/// The outcome of one poll: a `bool`, an `Option`, or a `Result` whose error says what was seen instead.
pub trait Attempt {
    type Value;
    fn outcome(self) -> Result<Self::Value, String>;
}

impl Attempt for bool {
    type Value = ();
    fn outcome(self) -> Result<(), String> {
        self.then_some(()).ok_or_else(|| "false".to_owned())
    }
}

impl<T> Attempt for Option<T> {
    type Value = T;
    fn outcome(self) -> Result<T, String> {
        self.ok_or_else(|| "None".to_owned())
    }
}

impl<T, E: Display> Attempt for Result<T, E> {
    type Value = T;
    fn outcome(self) -> Result<T, String> {
        self.map_err(|error| error.to_string())
    }
}

/// Polls until `attempt` succeeds and returns its value. Fails with `what` and the last outcome.
#[track_caller]
pub fn eventually<A: Attempt>(what: &str, mut attempt: impl FnMut() -> A) -> A::Value {
    let start = Instant::now();
    loop {
        match attempt().outcome() {
            Ok(value) => return value,
            Err(last) if start.elapsed() > PATIENCE => {
                panic!("gave up after {PATIENCE:?} waiting until {what}; the last attempt gave: {last}")
            }
            Err(_) => thread::sleep((start.elapsed() / 10).clamp(Duration::from_millis(5), Duration::from_millis(500))),
        }
    }
}

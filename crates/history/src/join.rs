//! Walks two sorted streams side by side.

use std::cmp::Ordering;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use portolan_query::{Allowance, SearchError};

pub(crate) enum Joined<T> {
    Left(T),
    Right(T),
    Both(T, T),
}

/// Both must be in the order of `compare`, with no two items of one stream equal.
/// `heap_bytes` is for the item that waits while the other stream's are given.
pub(crate) fn join<T: Send + 'static>(
    [left, right]: [BoxStream<'static, Result<T, SearchError>>; 2],
    compare: impl Fn(&T, &T) -> Ordering + Send + 'static,
    allowance: &Allowance,
    heap_bytes: fn(&T) -> usize,
) -> BoxStream<'static, Result<Joined<T>, SearchError>> {
    let start = ([left.fuse(), right.fuse()], [None, None], compare, allowance.empty());
    stream::try_unfold(start, move |(mut streams, mut heads, compare, mut reservation)| async move {
        // Streams from memory are always ready, and would keep the thread from other requests and from timeouts.
        tokio::task::consume_budget().await;
        for side in 0..2 {
            if heads[side].is_none() {
                heads[side] = streams[side].try_next().await?;
            }
        }
        let (next, heads) = match heads {
            [None, None] => return Ok(None),
            [Some(left), None] => (Joined::Left(left), [None, None]),
            [None, Some(right)] => (Joined::Right(right), [None, None]),
            [Some(left), Some(right)] => match compare(&left, &right) {
                Ordering::Less => (Joined::Left(left), [None, Some(right)]),
                Ordering::Greater => (Joined::Right(right), [Some(left), None]),
                Ordering::Equal => (Joined::Both(left, right), [None, None]),
            },
        };
        reservation.resize(heads.iter().flatten().map(heap_bytes).sum())?;
        Ok(Some((next, (streams, heads, compare, reservation))))
    })
    .boxed()
}

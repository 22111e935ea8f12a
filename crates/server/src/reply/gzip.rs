//! Compression, for clients that ask.

use std::io::Write;

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{StreamExt, stream};
use http::HeaderMap;
use http::header::ACCEPT_ENCODING;

use super::Chunks;
use super::negotiate::preferences;
use crate::error::ApiError;

/// Anything smaller fits in one packet as it is.
pub(super) const WORTHWHILE_BYTES: usize = 1024;

pub(crate) fn accepts_gzip(headers: &HeaderMap) -> bool {
    preferences(headers, ACCEPT_ENCODING).iter().any(|choice| choice.name.eq_ignore_ascii_case("gzip"))
}

pub(super) fn compress(chunks: Chunks) -> Chunks {
    let failed = |error: std::io::Error| ApiError::internal(error.to_string());
    let start = Some((chunks, GzEncoder::new(Vec::new(), Compression::fast())));
    let compressed = stream::try_unfold(start, move |state| async move {
        let Some((mut chunks, mut encoder)) = state else { return Ok(None) };
        while let Some(chunk) = chunks.next().await {
            encoder.write_all(&chunk?).map_err(failed)?;
            if !encoder.get_ref().is_empty() {
                return Ok(Some((Bytes::from(std::mem::take(encoder.get_mut())), Some((chunks, encoder)))));
            }
        }
        Ok(Some((encoder.finish().map_err(failed)?.into(), None)))
    });
    compressed.boxed()
}

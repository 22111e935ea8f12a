//! The body of a response, read with deadlines and inflated as it arrives.

use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, Bytes};
use flate2::{Decompress, FlushDecompress};
use http::HeaderMap;
use http::header::CONTENT_ENCODING;
use http_body_util::BodyExt;
use kube::client::Body;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

use super::error::RequestError;

/// A piece of gzip may grow a thousand times, so it is inflated only this much at a time.
const INFLATED_BYTES: usize = 256 << 10;
const WINDOW_BITS: u8 = 15;
const NOT_GZIP: RequestError = RequestError::Malformed("valid gzip");

pub struct ResponseBody {
    body: Body,
    gzip: Option<Box<Inflater>>,
    /// Set whenever a piece arrives.
    pub(super) heard_at: Option<Arc<Mutex<Instant>>>,
}

struct Inflater {
    state: Decompress,
    input: Bytes,
}

impl ResponseBody {
    pub(crate) fn new(headers: &HeaderMap, body: Body) -> Self {
        let is_gzip = headers.get(CONTENT_ENCODING).is_some_and(|name| name.as_bytes().eq_ignore_ascii_case(b"gzip"));
        let inflater = || Box::new(Inflater { state: Decompress::new_gzip(WINDOW_BITS), input: Bytes::new() });
        Self { body, gzip: is_gzip.then(inflater), heard_at: None }
    }

    /// The next piece of the body, or `None` at its clean end. When cancelled, it has consumed nothing.
    pub async fn chunk(&mut self, deadline: Duration) -> Result<Option<Bytes>, RequestError> {
        loop {
            if let Some(inflated) = self.gzip.as_mut().map(|gzip| gzip.next()).transpose()?.flatten() {
                return Ok(Some(inflated));
            }
            let Some(frame) = within(deadline, self.body.frame()).await?.transpose()? else { return Ok(None) };
            if let Some(heard_at) = &self.heard_at {
                *heard_at.lock() = Instant::now();
            }
            match (frame.into_data(), &mut self.gzip) {
                (Ok(data), None) => return Ok(Some(data)),
                (Ok(data), Some(gzip)) => gzip.input = data,
                (Err(_trailers), _) => {}
            }
        }
    }

    pub async fn read_up_to(mut self, limit: usize, deadline: Duration) -> Result<Vec<u8>, RequestError> {
        let read = async {
            let mut bytes = Vec::new();
            while bytes.len() < limit
                && let Some(chunk) = self.chunk(deadline).await?
            {
                bytes.extend_from_slice(&chunk);
            }
            Ok(bytes)
        };
        within(deadline, read).await?
    }
}

impl Inflater {
    /// `None` once the input is used up.
    fn next(&mut self) -> Result<Option<Bytes>, RequestError> {
        let (mut output, before) = (Vec::with_capacity(INFLATED_BYTES), self.state.total_in());
        self.state.decompress_vec(&self.input, &mut output, FlushDecompress::None).map_err(|_| NOT_GZIP)?;
        self.input.advance((self.state.total_in() - before) as usize);
        match (output.is_empty(), self.input.is_empty()) {
            (false, _) => Ok(Some(output.into())),
            (true, true) => Ok(None),
            (true, false) => Err(NOT_GZIP),
        }
    }
}

pub(crate) async fn within<T>(deadline: Duration, work: impl Future<Output = T>) -> Result<T, RequestError> {
    timeout(deadline, work).await.map_err(|_| RequestError::Timeout(deadline))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;

    fn inflate(packed: &[u8], piece: usize) -> Result<Vec<u8>, RequestError> {
        let (mut inflater, mut text) =
            (Inflater { state: Decompress::new_gzip(WINDOW_BITS), input: Bytes::new() }, Vec::new());
        for piece in packed.chunks(piece) {
            inflater.input = Bytes::copy_from_slice(piece);
            while let Some(chunk) = inflater.next()? {
                assert!(chunk.len() <= INFLATED_BYTES);
                text.extend(chunk);
            }
        }
        Ok(text)
    }

    #[test]
    fn gzip_comes_out_whole_and_in_small_pieces_wherever_it_is_split() {
        let text = "a list repeats itself ".repeat(20_000).into_bytes();
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&text).unwrap();
        let mut packed = encoder.finish().unwrap();
        for piece in [1, 7, 500, usize::MAX] {
            assert!(inflate(&packed, piece).unwrap() == text, "{piece}");
        }
        let checksum = packed.len() - 8;
        packed[checksum] ^= 1;
        assert!(inflate(&packed, 500).is_err());
    }
}

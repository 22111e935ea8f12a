//! The limits on what a client sends.

use std::time::Duration;

use bytes::Bytes;
use http::{StatusCode, Uri};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};

use crate::error::ApiError;

pub(crate) fn check_url(url: &Uri, limit: usize) -> Result<(), ApiError> {
    if url.path_and_query().is_some_and(|url| url.as_str().len() > limit) { Err(url_too_long(limit)) } else { Ok(()) }
}

pub(crate) fn url_too_long(limit: usize) -> ApiError {
    let message = format!("a URL may have {limit} bytes (see --max-url-size); split the search, or select by label");
    ApiError::too_large(message).with_code(StatusCode::URI_TOO_LONG)
}

pub(crate) async fn read_body(body: &mut Incoming, limit: usize) -> Result<Bytes, ApiError> {
    match Limited::new(body, limit).collect().await {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => {
            Err(ApiError::too_large(format!("a request's body may have {limit} bytes (see --max-request-size)")))
        }
        Err(error) => Err(ApiError::bad_request(format!("the request's body could not be read: {error}"))),
    }
}

/// Reads and drops what is left of a body, for a moment. Otherwise a client that is still sending loses our refusal, or
/// the HTTP/1.1 connection that it goes on using.
pub(crate) async fn discard_body(mut body: Incoming) {
    if !body.is_end_stream() {
        _ = tokio::time::timeout(Duration::from_secs(1), async { while let Some(Ok(_)) = body.frame().await {} }).await;
    }
}

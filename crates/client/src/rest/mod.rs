//! Sends requests to one cluster, within its rate limit and with deadlines, and hands back raw bytes.

mod body;
mod error;
mod metadata;
mod path;
mod rate_limit;

use std::sync::Arc;
use std::time::Duration;

use http::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http::request::Builder;
use http::{Method, Request, Uri};
use kube::Client;
use kube::client::Body;
use parking_lot::{Mutex, RwLock};
use portolan_model::{Json, json};
use serde::de::DeserializeOwned;
use tokio::time::Instant;

pub use self::body::ResponseBody;
use self::body::within;
pub use self::error::{RAISE_FILE_LIMIT, RequestError, StatusError, printable};
pub use self::metadata::{MetadataList, null_as_empty};
pub use self::path::RequestPath;
pub use self::rate_limit::RateLimiter;
use crate::multiplexing::Multiplexed;

pub const JSON: &str = "application/json";
pub const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// How many small documents are asked for at a time, where there are many to fetch.
pub const CONCURRENT_DOCUMENTS: usize = 8;
/// Small documents come quickly from a server that is well, so they get less time than lists.
const DOCUMENT_DEADLINE: Duration = Duration::from_secs(20);
const UNCOMPRESSED: &str = "identity";
const LARGEST_DOCUMENT: usize = 64 << 20;
const LARGEST_STATUS: usize = 64 << 10;
/// kube panics when this and the server's own path pass 64 KiB together.
const LONGEST_TARGET: usize = 32 << 10;

pub struct RestClient {
    client: RwLock<Client>,
    limiter: Arc<RateLimiter>,
    deadline: Duration,
    /// Of all but watches, whose events a gateway would hold back until it had a block to compress.
    encoding: &'static str,
    heard_at: Arc<Mutex<Instant>>,
}

/// One request that the rate limit has let through.
pub struct RestRequest<'a>(&'a RestClient);

impl RestClient {
    pub fn new(client: Client, limiter: Arc<RateLimiter>, deadline: Duration, asks_for_gzip: bool) -> Self {
        Self {
            client: RwLock::new(client),
            limiter,
            deadline,
            encoding: if asks_for_gzip { "gzip" } else { UNCOMPRESSED },
            heard_at: Arc::new(Instant::now().into()),
        }
    }

    /// When any part of any answer last came, a refusal too.
    pub fn heard_at(&self) -> Instant {
        *self.heard_at.lock()
    }

    /// Requests that are under way keep the client that they began with.
    pub fn replace_client(&self, client: Client) {
        *self.client.write() = client;
    }

    pub async fn request(&self) -> RestRequest<'_> {
        self.limiter.acquire().await;
        RestRequest(self)
    }

    /// Goes ahead of those that wait.
    pub async fn priority_request(&self) -> RestRequest<'_> {
        self.limiter.acquire_first().await;
        RestRequest(self)
    }
}

impl RestRequest<'_> {
    /// Returns once a successful answer has begun.
    pub async fn stream(self, target: RequestPath, accept: &'static str) -> Result<ResponseBody, RequestError> {
        let RestClient { deadline, encoding, .. } = *self.0;
        self.send(Request::get(target.0), [accept, encoding], Vec::new(), deadline).await
    }

    /// As [`RestRequest::stream`].
    pub async fn watch(self, target: RequestPath, accept: &'static str) -> Result<ResponseBody, RequestError> {
        let deadline = self.0.deadline;
        self.send(Request::get(target.0).extension(Multiplexed), [accept, UNCOMPRESSED], Vec::new(), deadline).await
    }

    pub async fn get<T: DeserializeOwned>(self, target: RequestPath, accept: &'static str) -> Result<T, RequestError> {
        decode(&self.document(Method::GET, target, accept, Vec::new()).await?)
    }

    pub async fn bytes(self, target: RequestPath) -> Result<Vec<u8>, RequestError> {
        self.document(Method::GET, target, JSON, Vec::new()).await
    }

    pub async fn post<T: DeserializeOwned>(self, target: RequestPath, body: String) -> Result<T, RequestError> {
        decode(&self.document(Method::POST, target, JSON, body.into_bytes()).await?)
    }

    /// The first object's metadata, if there is one.
    pub async fn try_list(self, collection: RequestPath) -> Result<MetadataList, RequestError> {
        let RestClient { deadline, encoding, .. } = *self.0;
        let request = Request::get(collection.with("limit", 1).0).extension(Multiplexed);
        let body = self.send(request, [METADATA_LIST, encoding], Vec::new(), deadline).await?;
        decode(&body.read_up_to(LARGEST_DOCUMENT, deadline).await?)
    }

    async fn document(
        self,
        method: Method,
        target: RequestPath,
        accept: &'static str,
        body: Vec<u8>,
    ) -> Result<Vec<u8>, RequestError> {
        let (deadline, encoding) = (self.0.deadline.min(DOCUMENT_DEADLINE), self.0.encoding);
        self.send(
            Request::builder().method(method).uri(target.0).extension(Multiplexed),
            [accept, encoding],
            body,
            deadline,
        )
        .await?
        .read_up_to(LARGEST_DOCUMENT, deadline)
        .await
    }

    async fn send(
        self,
        request: Builder,
        [accept, encoding]: [&'static str; 2],
        body: Vec<u8>,
        deadline: Duration,
    ) -> Result<ResponseBody, RequestError> {
        if request.uri_ref().and_then(Uri::path_and_query).is_none_or(|target| target.as_str().len() > LONGEST_TARGET) {
            return Err(RequestError::Malformed("short enough to send back"));
        }
        let mut request = request.header(ACCEPT, accept).header(ACCEPT_ENCODING, encoding);
        request = request.header(USER_AGENT, concat!("portolan/", env!("CARGO_PKG_VERSION")));
        if !body.is_empty() {
            request = request.header(CONTENT_TYPE, JSON);
        }
        let request = request.body(Body::from(body)).map_err(kube::Error::HttpError)?;
        let client = self.0.client.read().clone();
        // Boxed, so that the thousands of tasks that wait on a watch do not each carry this future's size.
        let (head, body) = within(deadline, Box::pin(client.send(request))).await??.into_parts();
        *self.0.heard_at.lock() = Instant::now();
        let mut body = ResponseBody::new(&head.headers, body);
        body.heard_at = Some(Arc::clone(&self.0.heard_at));
        if head.status.is_success() {
            self.0.limiter.speed_up();
            return Ok(body);
        }
        let retry_after = head.headers.get(RETRY_AFTER).and_then(|value| seconds_to_wait(value.to_str().ok()?));
        let body = body.read_up_to(LARGEST_STATUS, deadline).await.unwrap_or_default();
        let status = json::compact(&body, 16).unwrap_or_default();
        let error = RequestError::from(StatusError::new(head.status.as_u16(), Json::new(&status), retry_after));
        if error.is_rate_limit() {
            self.0.limiter.slow_down();
        }
        Err(error)
    }
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, RequestError> {
    serde_json::from_slice(bytes).map_err(|_| RequestError::Malformed("the JSON document that was asked for"))
}

/// `Retry-After` is a number of seconds or a date.
fn seconds_to_wait(header: &str) -> Option<u64> {
    header.trim().parse().ok().or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header).ok()?;
        date.duration_since(jiff::Timestamp::now()).as_secs().try_into().ok()
    })
}

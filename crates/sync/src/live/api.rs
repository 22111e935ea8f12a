//! Sends requests to one cluster, within its rate limit and with deadlines, and hands back raw bytes.

use std::sync::Arc;
use std::time::Duration;

use http::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http::{Method, Request};
use kube::Client;
use kube::client::Body;
use parking_lot::RwLock;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use portolan_model::{Json, ResourceType, json};
use serde::de::DeserializeOwned;

use super::answer::{Answer, within};
use super::error::{Refusal, SyncError};
use super::metadata::MetadataPage;
use super::pace::Pacer;

pub(super) const JSON: &str = "application/json";
pub(super) const METADATA_LIST: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// How many small documents are asked for at a time, where there are many to fetch.
pub(super) const CONCURRENT_DOCUMENTS: usize = 8;
/// Small documents come quickly from a server that is well, so they get less time than lists.
const DOCUMENT_DEADLINE: Duration = Duration::from_secs(20);
const UNCOMPRESSED: &str = "identity";
const LARGEST_DOCUMENT: usize = 64 << 20;
const LARGEST_REFUSAL: usize = 64 << 10;
/// kube panics when this and the server's own path pass 64 KiB together.
const LONGEST_TARGET: usize = 32 << 10;

/// A path and its query. Whatever a cluster supplied is escaped on the way in.
#[derive(Clone)]
pub(super) struct Target(String);

impl Target {
    pub(super) fn fixed(path: &'static str) -> Self {
        Self(path.to_owned())
    }

    pub(super) fn group_version(group: &str, version: &str) -> Self {
        if group.is_empty() { Self::fixed("/api") } else { Self::fixed("/apis").segment(group) }.segment(version)
    }

    /// The objects in one namespace or (`""`) in all.
    pub(super) fn collection(resource_type: &ResourceType, namespace: &str) -> Self {
        let root = Self::group_version(&resource_type.group, &resource_type.version);
        if namespace.is_empty() { root } else { root.segment("namespaces").segment(namespace) }
            .segment(&resource_type.resource)
    }

    pub(super) fn in_openapi(self) -> Self {
        Self(format!("/openapi/v3{}", self.0))
    }

    /// An empty value leaves the parameter out.
    pub(super) fn with(mut self, name: &str, value: impl ToString) -> Self {
        let value = value.to_string();
        if !value.is_empty() {
            self.0.push(if self.0.contains('?') { '&' } else { '?' });
            self.0.push_str(name);
            self.push_escaped('=', &value);
        }
        self
    }

    fn segment(mut self, segment: &str) -> Self {
        self.push_escaped('/', segment);
        self
    }

    fn push_escaped(&mut self, separator: char, text: &str) {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
        self.0.push(separator);
        self.0.extend(utf8_percent_encode(text, ESCAPED));
    }
}

pub(super) struct Api {
    client: RwLock<Client>,
    pacer: Arc<Pacer>,
    deadline: Duration,
    /// Of all but watches, whose events a gateway would hold back until it had a block to compress.
    encoding: &'static str,
}

/// The right to send one request now.
pub(super) struct Turn<'a>(&'a Api);

impl Api {
    pub(super) fn new(client: Client, pacer: Arc<Pacer>, deadline: Duration, asks_for_gzip: bool) -> Self {
        Self {
            client: RwLock::new(client),
            pacer,
            deadline,
            encoding: if asks_for_gzip { "gzip" } else { UNCOMPRESSED },
        }
    }

    /// Requests that are under way keep the client that they began with.
    pub(super) fn replace_client(&self, client: Client) {
        *self.client.write() = client;
    }

    pub(super) async fn turn(&self) -> Turn<'_> {
        self.pacer.turn().await;
        Turn(self)
    }

    pub(super) async fn next_turn(&self) -> Turn<'_> {
        self.pacer.next_turn().await;
        Turn(self)
    }
}

impl Turn<'_> {
    /// Returns once a successful answer has begun.
    pub(super) async fn stream(self, target: Target, accept: &'static str) -> Result<Answer, SyncError> {
        let Api { deadline, encoding, .. } = *self.0;
        self.send(Method::GET, target, [accept, encoding], Vec::new(), deadline).await
    }

    /// As [`Turn::stream`].
    pub(super) async fn watch(self, target: Target, accept: &'static str) -> Result<Answer, SyncError> {
        let deadline = self.0.deadline;
        self.send(Method::GET, target, [accept, UNCOMPRESSED], Vec::new(), deadline).await
    }

    pub(super) async fn get<T: DeserializeOwned>(self, target: Target, accept: &'static str) -> Result<T, SyncError> {
        decode(&self.document(Method::GET, target, accept, Vec::new()).await?)
    }

    pub(super) async fn bytes(self, target: Target) -> Result<Vec<u8>, SyncError> {
        self.document(Method::GET, target, JSON, Vec::new()).await
    }

    pub(super) async fn post<T: DeserializeOwned>(self, target: Target, body: String) -> Result<T, SyncError> {
        decode(&self.document(Method::POST, target, JSON, body.into_bytes()).await?)
    }

    /// The first object's metadata, if there is one.
    pub(super) async fn try_list(self, collection: Target) -> Result<MetadataPage, SyncError> {
        let deadline = self.0.deadline;
        let answer = self.stream(collection.with("limit", 1), METADATA_LIST).await?;
        decode(&answer.read_up_to(LARGEST_DOCUMENT, deadline).await?)
    }

    async fn document(
        self,
        method: Method,
        target: Target,
        accept: &'static str,
        body: Vec<u8>,
    ) -> Result<Vec<u8>, SyncError> {
        let (deadline, encoding) = (self.0.deadline.min(DOCUMENT_DEADLINE), self.0.encoding);
        self.send(method, target, [accept, encoding], body, deadline)
            .await?
            .read_up_to(LARGEST_DOCUMENT, deadline)
            .await
    }

    async fn send(
        self,
        method: Method,
        Target(target): Target,
        [accept, encoding]: [&'static str; 2],
        body: Vec<u8>,
        deadline: Duration,
    ) -> Result<Answer, SyncError> {
        if target.len() > LONGEST_TARGET {
            return Err(SyncError::Malformed("short enough to send back"));
        }
        let mut request = Request::builder().method(method).uri(target).header(ACCEPT, accept);
        request = request.header(ACCEPT_ENCODING, encoding);
        request = request.header(USER_AGENT, concat!("portolan/", env!("CARGO_PKG_VERSION")));
        if !body.is_empty() {
            request = request.header(CONTENT_TYPE, JSON);
        }
        let request = request.body(Body::from(body)).map_err(kube::Error::HttpError)?;
        let client = self.0.client.read().clone();
        // Boxed, so that the thousands of tasks that wait on a watch do not each carry this future's size.
        let (head, body) = within(deadline, Box::pin(client.send(request))).await??.into_parts();
        let answer = Answer::new(&head.headers, body);
        if head.status.is_success() {
            self.0.pacer.speed_up();
            return Ok(answer);
        }
        let retry_after = head.headers.get(RETRY_AFTER).and_then(|value| seconds_to_wait(value.to_str().ok()?));
        let body = answer.read_up_to(LARGEST_REFUSAL, deadline).await.unwrap_or_default();
        let status = json::compact(&body, 16).unwrap_or_default();
        let refusal = SyncError::from(Refusal::new(head.status.as_u16(), Json::new(&status), retry_after));
        if refusal.is_rate_limit() {
            self.0.pacer.slow_down();
        }
        Err(refusal)
    }
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, SyncError> {
    serde_json::from_slice(bytes).map_err(|_| SyncError::Malformed("the JSON document that was asked for"))
}

/// `Retry-After` is a number of seconds or a date.
fn seconds_to_wait(header: &str) -> Option<u64> {
    header.trim().parse().ok().or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header).ok()?;
        date.duration_since(jiff::Timestamp::now()).as_secs().try_into().ok()
    })
}

/// Go writes an empty list as `null`.
pub(super) fn null_as_empty<'de, D, T>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de>,
{
    Ok(<Option<Vec<T>> as serde::Deserialize>::deserialize(deserializer)?.unwrap_or_default())
}

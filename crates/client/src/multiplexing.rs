//! Lets a cluster's watches and small requests share HTTP/2 connections, where its server or gateway speaks that.
//!
//! hyper's own pool keeps one connection for a host, and queues what the server's limit on streams has no room for.
//! A watch never ends, so those would wait for ever. Lists stay on HTTP/1.1, where they hold nothing else up.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::{Request, Response, Uri};
use http_body_util::BodyExt;
use http_body_util::combinators::UnsyncBoxBody;
use hyper::client::conn::http2;
use hyper::rt::{Read, Write};
use hyper_util::client::legacy::connect::Connection;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::Body;
use parking_lot::Mutex;
use tower::{BoxError, Service, ServiceExt};

const MOST_STREAMS: usize = 250;
const STREAM_WINDOW: u32 = 256 << 10;
/// A connection that has been silent is pinged, and is dead if that goes unanswered. These are client-go's times.
const PING_AFTER: Duration = Duration::from_secs(30);
const PING_DEADLINE: Duration = Duration::from_secs(15);

pub(crate) type ResponseBody = UnsyncBoxBody<bytes::Bytes, hyper::Error>;

/// Marks a request that may share a connection.
#[derive(Clone, Copy)]
pub(crate) struct Multiplexed;

pub(crate) struct Multiplexer<C> {
    /// Offers HTTP/2.
    connector: C,
    /// `None` once the server has declined, or has failed the first request.
    connections: tokio::sync::Mutex<Option<Vec<Shared>>>,
    /// Whether any request has been answered over HTTP/2.
    has_worked: AtomicBool,
}

#[derive(Clone)]
struct Shared {
    sender: http2::SendRequest<Body>,
    /// The most streams that the server allows just now. Each stream holds a clone, which also counts them.
    limit: Arc<dyn Fn() -> usize + Send + Sync>,
}

impl Shared {
    fn has_room(&self) -> bool {
        Arc::strong_count(&self.limit) <= (self.limit)().min(MOST_STREAMS)
    }
}

impl<C> Multiplexer<C>
where
    C: Service<Uri, Response: Connection + Read + Write + Send + Unpin + 'static, Error = BoxError> + Clone,
{
    pub(crate) fn new(connector: C) -> Self {
        // As for kubectl.
        let is_enabled = std::env::var_os("DISABLE_HTTP2").is_none_or(|value| value.is_empty());
        Self { connector, connections: is_enabled.then(Vec::new).into(), has_worked: AtomicBool::new(false) }
    }

    /// Gives the request back if it is for HTTP/1.1.
    pub(crate) async fn send(
        &self,
        request: Request<Body>,
    ) -> Result<Result<Response<ResponseBody>, Request<Body>>, BoxError> {
        let is_shared =
            request.extensions().get::<Multiplexed>().is_some() && request.uri().scheme_str() == Some("https");
        let shared = if is_shared { self.with_room(request.uri().clone()).await? } else { None };
        let Some(Shared { mut sender, limit }) = shared else { return Ok(Err(request)) };
        let holding = move |frame| {
            let _stream = &limit;
            frame
        };
        let (head, body) = request.into_parts();
        let again = body.try_clone().filter(|_| !self.has_worked.load(Ordering::Relaxed));
        let again = again.map(|body| Request::from_parts(head.clone(), body));
        match (sender.try_send_request(Request::from_parts(head, body)).await, again) {
            (Ok(response), _) => {
                self.has_worked.store(true, Ordering::Relaxed);
                Ok(Ok(response.map(|body| body.map_frame(holding).boxed_unsync())))
            }
            // Some gateways agree to HTTP/2, and then demand HTTP/1.1 or hang up. Shared requests only read, so they
            // may be sent twice.
            (Err(_), Some(request)) => {
                *self.connections.lock().await = None;
                Ok(Err(request))
            }
            // The connection had just been closed.
            (Err(mut failure), None) => failure.take_message().map(Err).ok_or_else(|| failure.into_error().into()),
        }
    }

    async fn with_room(&self, server: Uri) -> Result<Option<Shared>, BoxError> {
        let mut connections = self.connections.lock().await;
        let Some(open) = &mut *connections else { return Ok(None) };
        open.retain(|each| !each.sender.is_closed());
        if let Some(found) = open.iter().find(|each| each.has_room()) {
            return Ok(Some(found.clone()));
        }
        let opened = self.connect(server).await?;
        match &opened {
            Some(opened) => open.push(opened.clone()),
            None => *connections = None,
        }
        Ok(opened)
    }

    async fn connect(&self, server: Uri) -> Result<Option<Shared>, BoxError> {
        let stream = self.connector.clone().oneshot(server).await?;
        if !stream.connected().is_negotiated_h2() {
            return Ok(None);
        }
        let (sender, connection) = http2::Builder::new(TokioExecutor::new())
            .timer(TokioTimer::new())
            .keep_alive_interval(PING_AFTER)
            .keep_alive_timeout(PING_DEADLINE)
            .keep_alive_while_idle(true)
            .initial_max_send_streams(0)
            .initial_stream_window_size(STREAM_WINDOW)
            // So a watch that is not being read stalls no other.
            .initial_connection_window_size(STREAM_WINDOW * MOST_STREAMS as u32)
            .handshake(stream)
            .await?;
        let connection = Arc::new(Mutex::new(connection));
        let driven = Arc::downgrade(&connection);
        // The task owns it, so that it closes when its last sender and stream have gone.
        tokio::spawn(std::future::poll_fn(move |context| Pin::new(&mut *connection.lock()).poll(context).map(drop)));
        let limit = move || driven.upgrade().map_or(0, |connection| connection.lock().current_max_send_streams());
        // The limit comes with the server's first frame. The request's own deadline bounds the wait.
        while limit() == 0 && !sender.is_closed() {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        Ok(Some(Shared { sender, limit: Arc::new(limit) }))
    }
}

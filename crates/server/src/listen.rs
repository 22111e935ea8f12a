//! Accepts connections, and serves HTTP/1.1 and HTTP/2 on them.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use portolan_query::Budget;
use rustix::io::Errno;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tracing::{debug, warn};

use crate::authentication::Peer;
use crate::connection::{Connection, Connections, Explained};
use crate::dashboard::{Seal, SignOuts};
use crate::fairness::Fairness;
use crate::fleet::related::Graphs;
use crate::host::Delegate;
use crate::metrics::Metrics;
use crate::{Api, Services, chain, watch};

const PING_EVERY: Duration = Duration::from_secs(60);
/// In HTTP/2 the URL counts as a header. One too long to be parsed so gets 431, and not a reset stream.
const HEADER_LIST_BYTES: u32 = (64 << 10) + 128;
/// client-go puts all of a process's watches on one connection.
const STREAMS: u32 = 1000;
const SHUTDOWN_TIME: Duration = Duration::from_secs(3);

pub struct Listeners {
    /// Served with TLS.
    pub api: TcpListener,
    /// Served without, for a browser on this machine. It must be on loopback.
    pub web: Option<TcpListener>,
}

/// Runs until `stopping` is cancelled, and then gives open requests a moment to finish.
pub async fn serve(listeners: Listeners, tls: rustls::ServerConfig, services: Services, stopping: CancellationToken) {
    let hub = Arc::new(watch::Hub::new(Arc::clone(&services.search), Arc::clone(&services.store)));
    let graphs = Graphs::new(Arc::clone(&services.search), Arc::clone(&hub));
    let delegate = services.host.clone().map(Delegate::new);
    let limits = services.limits;
    let api = Arc::new(Api {
        seal: Seal::new(&services.store.hash_key()),
        sign_outs: SignOuts::new(Arc::clone(&services.store)),
        services,
        delegate,
        hub: Arc::clone(&hub),
        graphs: Arc::clone(&graphs),
        connections: Connections::new(limits.max_connections, limits.idle_time),
        fairness: Fairness::new(limits.fairness),
        budget: Budget::new(limits.fairness.memory_bytes),
        metrics: Metrics::default(),
        stopping: stopping.clone(),
    });
    let (acceptor, shutdown) = (TlsAcceptor::from(Arc::new(tls)), GracefulShutdown::new());
    let accept = async {
        loop {
            let on_web_port = async { Some(listeners.web.as_ref()?.accept().await) };
            let (accepted, acceptor) = tokio::select! {
                accepted = listeners.api.accept() => (accepted, Some(acceptor.clone())),
                Some(accepted) = on_web_port => (accepted, None),
            };
            match accepted {
                Ok((socket, address)) => {
                    let Some(connection) = api.connections.add(address.ip()) else {
                        debug!("closed a new connection, as all the others are in use (see --max-connections)");
                        continue;
                    };
                    let api = Arc::clone(&api);
                    let serving = serve_connection(
                        socket,
                        acceptor,
                        Arc::clone(&api),
                        Arc::clone(&connection),
                        shutdown.watcher(),
                    );
                    tokio::spawn(async move { api.connections.keep(&connection, serving).await });
                }
                Err(error) if Errno::from_io_error(&error) == Some(Errno::MFILE) && api.connections.evict_one() => {
                    tokio::time::sleep(Duration::from_millis(1)).await;
                }
                Err(error) => {
                    warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
            }
        }
    };
    let follow =
        |api: Arc<Api>| async move { tokio::join!(hub.follow_log(), graphs.follow_log(), api.sign_outs.follow()) };
    let following = tokio::spawn(follow(Arc::clone(&api)));
    stopping.run_until_cancelled(accept).await;
    drop(listeners);
    _ = tokio::time::timeout(SHUTDOWN_TIME, shutdown.shutdown()).await;
    if let Some(log) = &api.audit {
        _ = tokio::time::timeout(SHUTDOWN_TIME, log.flush()).await;
    }
    following.abort();
}

async fn serve_connection(
    socket: TcpStream,
    acceptor: Option<TlsAcceptor>,
    api: Arc<Api>,
    connection: Arc<Connection>,
    shutdown: Watcher,
) {
    _ = socket.set_nodelay(true);
    let Some(acceptor) = acceptor else {
        return serve_http(Box::new(socket), Peer::on_web_port(), api, connection, shutdown).await;
    };
    let Ok(stream) = acceptor.accept(socket).await else { return };
    let peer = Peer::new(stream.get_ref().1.peer_certificates().unwrap_or_default().to_vec());
    serve_http(Box::new(stream), peer, api, connection, shutdown).await;
}

/// So that the HTTP server is compiled once, for both ports.
trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

async fn serve_http(
    stream: Box<dyn Stream>,
    peer: Peer,
    api: Arc<Api>,
    connection: Arc<Connection>,
    shutdown: Watcher,
) {
    let (stream, peer) = (Explained::new(stream, api.limits.max_url_bytes), Arc::new(peer));
    let service = service_fn(move |request| {
        let (api, peer, open) = (Arc::clone(&api), Arc::clone(&peer), connection.open_request());
        async move { Ok::<_, Infallible>(chain::handle(&api, &peer, open, request).await) }
    });
    let mut builder = auto::Builder::new(TokioExecutor::new());
    builder
        .http2()
        .timer(TokioTimer::new())
        .keep_alive_interval(PING_EVERY)
        .max_header_list_size(HEADER_LIST_BYTES)
        .max_concurrent_streams(STREAMS);
    if let Err(error) = shutdown.watch(builder.serve_connection(TokioIo::new(stream), service)).await {
        debug!("a connection ended early: {error}");
    }
}

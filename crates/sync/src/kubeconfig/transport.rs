//! Assembles the HTTP client from kube's TLS and credential layers.
//!
//! kube's ready-made client retries behind our back, logs an error for every failed attempt, and lets each
//! connection keep a read buffer of 400 kB, which every watch that follows a long list would then hold.

use std::error::Error;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{HeaderValue, Uri};
use hyper::rt::{Read, Write};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connection, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::ConfigExt;
use kube::{Client, Config};
use percent_encoding::percent_decode_str;
use tower::{BoxError, Service, ServiceBuilder};

const LARGEST_READ_BUFFER: usize = 32 << 10;
const CONNECT_DEADLINE: Duration = Duration::from_secs(15);

/// Blocks, if it has to read the system's certificates.
pub(super) fn client(config: &Config) -> Result<Client, kube::Error> {
    let mut direct = HttpConnector::new();
    direct.enforce_http(false);
    direct.set_nodelay(true);
    direct.set_connect_timeout(Some(CONNECT_DEADLINE));
    let Some(proxy) = &config.proxy_url else { return client_over(config, direct) };
    match proxy.scheme_str() {
        Some("http") => client_over(config, tunnel(proxy, direct)),
        Some("https") => client_over(config, tunnel(proxy, config.rustls_https_connector_with_connector(direct)?)),
        _ => {
            let socks = SocksV5::new(proxy.clone(), direct);
            match login(proxy) {
                Some((user, password)) => client_over(config, socks.with_auth(user, password)),
                None => client_over(config, socks),
            }
        }
    }
}

fn client_over<C>(config: &Config, connector: C) -> Result<Client, kube::Error>
where
    C: Service<Uri, Response: Connection + Read + Write + Send + Unpin, Future: Send, Error: Error + Send + Sync>,
    C: Clone + Send + Sync + 'static,
{
    let http = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .http1_max_buf_size(LARGEST_READ_BUFFER)
        .build(config.rustls_https_connector_with_connector(connector)?);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(http);
    Ok(Client::new(service, &config.default_namespace))
}

fn tunnel<C>(proxy: &Uri, connector: C) -> Tunnel<C> {
    let header = |(user, password)| {
        HeaderValue::try_from(format!("Basic {}", STANDARD.encode(format!("{user}:{password}")))).ok()
    };
    let tunnel = Tunnel::new(proxy.clone(), connector);
    match login(proxy).and_then(header) {
        Some(header) => tunnel.with_auth(header),
        None => tunnel,
    }
}

fn login(proxy: &Uri) -> Option<(String, String)> {
    let (login, _) = proxy.authority()?.as_str().rsplit_once('@')?;
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    Some((decoded(user), decoded(password)))
}

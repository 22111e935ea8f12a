//! The Kubernetes-style HTTP API.
//!
//! `chain` is the way in, `route` names what a path asks for, and `reply` is the way out. Objects pass through
//! as the text they are stored as.

mod access_review;
mod audit;
mod authentication;
mod authorization;
mod batches;
mod chain;
mod connection;
mod control;
mod cors;
mod dashboard;
mod descriptors;
mod discovery;
mod dispatch;
mod error;
mod exchange;
mod fairness;
mod fleet;
mod health;
mod host;
mod impersonation;
mod listen;
mod metrics;
mod openapi;
mod past;
mod replica;
mod reply;
mod request;
mod request_info;
mod request_size;
mod route;
mod tls;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use portolan_access::Access;
use portolan_model::FleetStatus;
use portolan_query::{Budget, Search, SearchLimits};
use portolan_store::{Role, Store, WriterStatistics};
use tokio_util::sync::CancellationToken;

pub use audit::AuditLog;
pub use authentication::{
    ADMINISTRATORS, Authenticators, ClientAuthorities, Current, Download, Oidc, OidcLogin, OidcSettings,
    OidcSettingsError, TokenFileError, Tokens, User,
};
pub use authorization::{Action, Visibility};
pub use control::{ControlApi, WebhookFileError, Webhooks};
pub use cors::{Origin, OriginError};
pub use dashboard::SignInLink;
pub use descriptors::CurrentDescriptors;
pub use fairness::FairnessLimits;
pub use fleet::where_sql::WhereSql;
pub use fleet::{Collections, UNKNOWN_CLUSTER};
pub use host::{AGGREGATED_APIS, FrontProxy, FrontProxyError, Host};
pub use listen::{Listeners, serve};
pub use route::FLEET_PATH;
pub use tls::{Authority, LOCAL_SERVER_NAME, ServingCertificate, TlsError, TlsSettings};

/// What the server answers from.
pub struct Services {
    pub search: Arc<dyn Search>,
    /// Watches read its log.
    pub store: Arc<dyn Store>,
    pub status: FleetStatus,
    pub sync: Arc<dyn SyncControl>,
    pub authenticators: Authenticators,
    /// Judges the tokens that are not ours, and the users who are not administrators.
    pub host: Option<Arc<dyn Host>>,
    pub access: Access,
    pub visibility: Visibility,
    pub limits: Limits,
    pub where_sql: WhereSql,
    pub audit: Option<AuditLog>,
    pub cors_origins: Vec<Origin>,
    pub control: ControlApi,
    pub descriptors: CurrentDescriptors,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub search: SearchLimits,
    pub search_time: Duration,
    pub max_related_objects: usize,
    pub max_request_bytes: usize,
    /// The HTTP library takes no more than the default.
    pub max_url_bytes: usize,
    pub fairness: FairnessLimits,
    pub max_connections: usize,
    /// How long a client may keep a connection without a request, or an answer without reading it.
    pub idle_time: Duration,
    /// A watch ends when its client has taken nothing for this long.
    pub stalled_watch: Duration,
    /// The host's aggregation layer takes a watch for a get, and aborts it after 60 s. So it ends before then.
    pub aggregated_watch: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            search: SearchLimits::default(),
            search_time: Duration::from_secs(60),
            max_related_objects: portolan_graph::Limits::default().objects,
            max_request_bytes: 3 << 20,
            max_url_bytes: usize::from(u16::MAX - 1),
            fairness: FairnessLimits::default(),
            max_connections: 10_000,
            idle_time: Duration::from_secs(600),
            stalled_watch: Duration::from_secs(30),
            aggregated_watch: Duration::from_secs(50),
        }
    }
}

/// What the server asks of the part that syncs. Errors are messages for the client.
#[async_trait]
pub trait SyncControl: Send + Sync {
    fn readiness(&self) -> Readiness;

    fn role(&self) -> Role {
        Role::All
    }

    fn writer_statistics(&self) -> WriterStatistics {
        WriterStatistics::default()
    }

    async fn forget(&self, cluster: &str, purge: bool) -> Result<(), String>;

    /// `names` are written as in `--resources`.
    async fn forget_types(&self, cluster: &str, names: &[&str], purge: bool) -> Result<(), String>;

    async fn resync(&self, cluster: &str) -> Result<(), String>;

    /// A live cluster's OpenAPI v3 document for a group-version.
    async fn openapi(&self, cluster: &str, group: &str, version: &str) -> Result<Bytes, String>;
}

#[derive(Debug, Clone, Default)]
pub struct Readiness {
    pub index_loaded: bool,
    pub dumps_read: bool,
    pub store_failure: Option<String>,
}

/// [`Services`], and what the server keeps between requests.
struct Api {
    services: Services,
    hub: Arc<watch::Hub>,
    graphs: Arc<fleet::related::Graphs>,
    delegate: Option<host::Delegate>,
    connections: connection::Connections,
    fairness: fairness::Fairness,
    budget: Budget,
    metrics: metrics::Metrics,
    seal: dashboard::Seal,
    sign_outs: dashboard::SignOuts,
    stopping: CancellationToken,
}

impl std::ops::Deref for Api {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.services
    }
}

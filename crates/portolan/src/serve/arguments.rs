//! The flags of `portolan serve`.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use jiff::SignedDuration;
use portolan_model::{ClusterName, IngestRules};
use portolan_query::SearchLimits;
use portolan_sync::ClusterLimits;

use super::redact::Redact;
use super::traffic::{AuditArguments, TrafficArguments};
use crate::flag_values::{address, dns_label, duration, positive, size};
use crate::logging::LogArguments;
use crate::storage::StoreLocation;

const EXAMPLES: &str = "Examples:
  portolan serve --demo   # a sample fleet
  portolan serve          # the kubeconfig's current context
  portolan serve --context 'prod-*' --exclude events,secrets
  portolan serve --snapshot prod=prod.json.gz";

/// Sync clusters and snapshots, and serve them to kubectl
#[derive(clap::Args)]
#[command(after_help = format!("{EXAMPLES}\n\n{}", crate::settings::HELP))]
pub(crate) struct ServeArguments {
    #[command(flatten, next_help_heading = "What to sync")]
    pub(super) sources: SourceArguments,
    #[command(flatten, next_help_heading = "PediaClusters")]
    pub(super) registration: RegistrationArguments,
    #[command(flatten, next_help_heading = "Descriptors")]
    pub(super) descriptors: DescriptorArguments,
    #[command(flatten, next_help_heading = "Host cluster")]
    pub(super) host: HostArguments,
    #[command(flatten, next_help_heading = "Storage")]
    pub(super) storage: StorageArguments,
    #[command(flatten, next_help_heading = "Several processes")]
    pub(super) replicas: super::replicas::ReplicaArguments,
    #[command(flatten, next_help_heading = "Serving")]
    pub(super) serving: ServingArguments,
    #[command(flatten, next_help_heading = "Authentication")]
    pub(super) authentication: super::authentication::AuthenticationArguments,
    #[command(flatten, next_help_heading = "Access")]
    pub(super) access: super::access::AccessArguments,
    #[command(flatten, next_help_heading = "Relaying to clusters")]
    pub(super) relay: super::relay::RelayArguments,
    #[command(flatten, next_help_heading = "SQL from clients")]
    pub(super) where_sql: super::where_sql::WhereSqlArguments,
    #[command(flatten, next_help_heading = "Limits")]
    pub(super) limits: LimitArguments,
    #[command(flatten, next_help_heading = "Clients")]
    pub(super) traffic: TrafficArguments,
    #[command(flatten, next_help_heading = "State metrics")]
    pub(super) state_metrics: super::state_metrics::StateMetricsArguments,
    #[command(flatten, next_help_heading = "Audit and traces")]
    pub(super) audit: AuditArguments,
    #[command(flatten, next_help_heading = "Log")]
    pub(super) log: LogArguments,
}

#[derive(clap::Args)]
pub(super) struct SourceArguments {
    /// The kubeconfig to read [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub(super) kubeconfig: Option<PathBuf>,
    /// Sync this context; may be repeated [default: the current one]
    #[arg(long, value_name = "NAME_OR_GLOB")]
    pub(super) context: Vec<String>,
    /// Sync every context
    #[arg(long)]
    pub(super) all_contexts: bool,
    /// Serve kubectl's output, a must-gather or a Velero backup as the cluster NAME; may be repeated
    #[arg(long, value_name = "NAME=PATH", value_parser = snapshot)]
    pub(super) snapshot: Vec<(ClusterName, PathBuf)>,
    /// Serve a built-in sample fleet
    #[arg(long)]
    pub(super) demo: bool,
    /// Sync only these types, by kubectl's names and wildcards: pods,deploy,*.istio.io
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub(super) resources: Vec<String>,
    /// Leave out these types
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub(super) exclude: Vec<String>,
    /// Label a cluster that these flags name, to select it in searches; may be repeated
    #[arg(long, value_name = "NAME=KEY=VALUE,...", value_delimiter = ',')]
    pub(super) cluster_labels: Vec<String>,
}

#[derive(clap::Args)]
pub(super) struct RegistrationArguments {
    /// Sync no kubeconfig's current context when no flag names a source: wait for PediaClusters
    #[arg(long)]
    pub(super) no_default_context: bool,
    /// Let a PediaCluster's kubeconfig run credential plugins, and so any program, on this machine
    #[arg(long)]
    pub(super) allow_cluster_exec: bool,
    /// Let a PediaCluster's kubeconfig read files on this machine, and send them to its server
    #[arg(long)]
    pub(super) allow_cluster_files: bool,
}

#[derive(clap::Args)]
pub(super) struct DescriptorArguments {
    /// Load ResourceDescriptors from this folder or file, and follow its changes; may be repeated
    #[arg(long = "descriptors", value_name = "DIR")]
    pub(super) descriptor_paths: Vec<PathBuf>,
    /// Let callers with no credential read descriptors and find paths between types; never objects
    #[arg(long)]
    pub(super) public_catalogue: bool,
}

#[derive(clap::Args)]
pub(super) struct HostArguments {
    /// Keep PediaClusters in the current context of this kubeconfig, and take its users and permissions
    #[arg(long, value_name = "FILE")]
    pub(super) host_kubeconfig: Option<PathBuf>,
    /// The same, with the cluster that this Pod runs in
    #[arg(long)]
    pub(super) in_cluster: bool,
    /// Our namespace in the host, for Secrets and the Service [default: the context's, or the Pod's]
    #[arg(long, value_name = "NAME")]
    pub(super) host_namespace: Option<String>,
    /// Register as an aggregated API server behind this Service [default port: 443, or ours on loopback]
    #[arg(long, value_name = "NAME[:PORT]", value_parser = service)]
    pub(super) host_service: Option<(String, Option<u16>)>,
    /// Repoint APIServices that lead to another server, such as Clusterpedia
    #[arg(long)]
    pub(super) take_over_api_services: bool,
    /// Sync the host's PediaClusters but write nothing there, so as to run beside Clusterpedia
    #[arg(long)]
    pub(super) observe_only: bool,
}

#[derive(clap::Args)]
pub(super) struct StorageArguments {
    #[command(flatten)]
    pub(super) location: StoreLocation,
    /// What answers searches
    #[arg(long, value_name = "ENGINE", default_value = "index", value_enum)]
    pub(super) search_engine: super::engine::EngineName,
    /// Keep the values of Secrets, and passwords in other objects, which are otherwise emptied
    #[arg(long)]
    pub(super) store_secret_values: bool,
    /// Keep each object's metadata.managedFields, which are otherwise removed before it is stored
    #[arg(long)]
    pub(super) keep_managed_fields: bool,
    /// Also empty the values at this field path, as in configmaps:data or '..env[].value'; may be repeated
    #[arg(long, value_name = "[TYPE:]PATH", value_parser = Redact::parse)]
    pub(super) redact: Vec<Redact>,
    /// How long the log of changes is kept
    #[arg(long, value_name = "DURATION", default_value = "7d", value_parser = duration)]
    pub(super) history_age: SignedDuration,
    /// How large the log of changes may grow
    #[arg(long, value_name = "SIZE", default_value = "10Gi", value_parser = size)]
    pub(super) history_size: usize,
}

#[derive(clap::Args)]
pub(super) struct ServingArguments {
    /// The address of the API and the dashboard
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7443", value_parser = address)]
    pub(super) listen: SocketAddr,
    /// A loopback address for the dashboard without TLS, or none [default: 127.0.0.1:7080 if --listen is on loopback]
    #[arg(long, value_name = "HOST:PORT", value_parser = super::web::web_address)]
    pub(super) web_listen: Option<super::web::WebAddress>,
    /// A certificate chain to serve, in PEM form [default: a generated one]
    #[arg(long, value_name = "FILE")]
    pub(super) tls_cert_file: Option<PathBuf>,
    /// The key of --tls-cert-file
    #[arg(long, value_name = "FILE")]
    pub(super) tls_private_key_file: Option<PathBuf>,
    /// Mutating- and ValidatingWebhookConfigurations, whose webhooks judge writes to Portolan's own resources
    #[arg(long, value_name = "FILE")]
    pub(super) admission_webhooks: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct LimitArguments {
    /// Requests a second to each cluster
    #[arg(long, value_name = "N", default_value_t = ClusterLimits::default().requests_per_second, value_parser = positive::<u32>())]
    pub(super) requests_per_second: u32,
    /// Lists under way at once in each cluster
    #[arg(long, value_name = "N", default_value_t = ClusterLimits::default().concurrent_lists, value_parser = positive::<usize>())]
    pub(super) concurrent_lists: usize,
    /// Objects in each page of a cluster's list
    #[arg(long, value_name = "N", default_value_t = ClusterLimits::default().page_size, value_parser = positive::<u32>())]
    pub(super) page_size: u32,
    /// How often each type's metadata is listed, slowly, to find what no watch has told of
    #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = duration)]
    pub(super) recheck_interval: SignedDuration,
    /// The largest object that is stored
    #[arg(long, value_name = "SIZE", default_value = "16Mi", value_parser = object_size)]
    pub(super) max_object_size: usize,
    /// The deepest nesting in an object that is stored
    #[arg(long, value_name = "N", default_value_t = IngestRules::DEFAULT_MAX_NESTING, value_parser = RangedU64ValueParser::<usize>::new().range(8..=MOST_NESTING))]
    pub(super) max_nesting: usize,
    /// The largest body of a request
    #[arg(long, value_name = "SIZE", default_value = "3Mi", value_parser = size)]
    pub(super) max_request_size: usize,
    /// The longest URL of a request; at most 64Ki
    #[arg(long, value_name = "SIZE", default_value = "64Ki", value_parser = url_size)]
    pub(super) max_url_size: usize,
    /// Requirements in one selector
    #[arg(long, value_name = "N", default_value_t = SearchLimits::default().max_requirements, value_parser = positive::<usize>())]
    pub(super) max_requirements: usize,
    /// The longest regular expression
    #[arg(long, value_name = "SIZE", default_value = "1Ki", value_parser = size)]
    pub(super) max_regex_size: usize,
    /// Objects in one answer about related ones. In a neighbourhood, each brings in a tenth as many of one type
    #[arg(long, value_name = "N", default_value_t = portolan_graph::Limits::default().objects, value_parser = positive::<usize>())]
    pub(super) max_related_objects: usize,
    /// How long one search may take
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = duration)]
    pub(super) search_timeout: SignedDuration,
    /// How long a watch waits for a client that has stopped reading
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = duration)]
    pub(super) stalled_watch_timeout: SignedDuration,
    /// How long a watch through the host cluster lasts; keep it below the host's --request-timeout
    #[arg(long, value_name = "DURATION", default_value = "50s", value_parser = duration)]
    pub(super) aggregated_watch_timeout: SignedDuration,
}

/// Walking an object recurses, and this many levels fit a thread's stack. It is also SQLite's limit for JSON.
const MOST_NESTING: u64 = 1000;

fn snapshot(text: &str) -> Result<(ClusterName, PathBuf), String> {
    let (name, path) = text
        .split_once('=')
        .filter(|(_, path)| !path.is_empty())
        .ok_or("give a name and a path, as in prod=snapshot.json")?;
    // Most shells leave a tilde alone in the middle of a word.
    let in_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    Ok((ClusterName::new(name).map_err(|error| error.to_string())?, in_home.unwrap_or_else(|| path.into())))
}

fn service(text: &str) -> Result<(String, Option<u16>), String> {
    let (name, port) = text.split_once(':').map_or((text, None), |(name, port)| (name, Some(port)));
    let port = port.map(|port| port.parse().map_err(|_| "give a name and perhaps a port, as in portolan:443"));
    Ok((dns_label(name)?, port.transpose()?))
}

/// The HTTP library parses no URL of 64 KiB or more.
fn url_size(text: &str) -> Result<usize, String> {
    let most = portolan_server::Limits::default().max_url_bytes;
    size(text)
        .and_then(|bytes| if bytes <= 64 << 10 { Ok(bytes.min(most)) } else { Err("it can be at most 64Ki".into()) })
}

/// A larger row would fail its whole batch in SQLite, which takes at most a billion bytes.
fn object_size(text: &str) -> Result<usize, String> {
    size(text).and_then(|bytes| if bytes <= 256 << 20 { Ok(bytes) } else { Err("it can be at most 256Mi".into()) })
}

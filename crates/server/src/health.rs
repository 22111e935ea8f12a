//! `/livez`, `/healthz`, `/readyz` and `/version`.

use http::StatusCode;
use serde_json::json;

use crate::Api;
use crate::reply::{Encoding, Reply};

/// The Kubernetes release whose API conventions and table columns we follow. Clients warn when it is far from theirs.
const KUBERNETES_VERSION: &str = "v1.34.0";

pub(crate) fn live() -> Reply {
    Reply::text(StatusCode::OK, "ok".into())
}

/// Whether the process can answer. One whose store takes no changes still can, and says so in each answer.
pub(crate) fn ready(api: &Api) -> Reply {
    let readiness = api.sync.readiness();
    let checks = [
        ("index", readiness.index_loaded),
        ("dumps", readiness.dumps_read),
        ("shutdown", !api.stopping.is_cancelled()),
    ];
    if checks.iter().all(|(_, passed)| *passed) {
        return live();
    }
    let line =
        |(name, passed): (&str, bool)| if passed { format!("[+]{name} ok\n") } else { format!("[-]{name} failed\n") };
    Reply::text(StatusCode::SERVICE_UNAVAILABLE, checks.map(line).concat() + "readyz check failed\n")
}

/// In a cluster's context this is that cluster's version, where it is known.
pub(crate) fn version(of_cluster: Option<String>) -> Reply {
    let version = of_cluster.unwrap_or_else(|| format!("{KUBERNETES_VERSION}+portolan.{}", env!("CARGO_PKG_VERSION")));
    let mut numbers = version.trim_start_matches('v').split('.');
    let info = json!({
        "major": numbers.next().unwrap_or(""),
        "minor": numbers.next().unwrap_or(""),
        "gitVersion": version,
        "gitCommit": "",
        "gitTreeState": "",
        "buildDate": "",
        "goVersion": "",
        "compiler": "rustc",
        "platform": format!("{}/{}", std::env::consts::OS, std::env::consts::ARCH),
    });
    Reply::document(Encoding::Json, info.to_string())
}

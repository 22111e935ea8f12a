//! The way to a cluster that Portolan writes to: a host, or the operator's.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use kube::{Client, Config};
use portolan_sync::ClusterClient;

/// The current context of `kubeconfig`, or else the cluster that this Pod runs in. Contacts nobody.
pub(crate) async fn reach(kubeconfig: Option<&Path>, whose: &str) -> Result<ClusterClient> {
    if let Some(path) = kubeconfig {
        return ClusterClient::open(path).await.with_context(|| format!("the {whose}'s kubeconfig"));
    }
    let config = Config::incluster().context("--in-cluster needs a Pod with a service account's token")?;
    let url = config.cluster_url.to_string().trim_end_matches('/').to_owned();
    let client = client_for(config).ok_or_else(|| anyhow!("the Pod's service account has no usable token or CA"))?;
    Ok(ClusterClient { client, url })
}

/// Its callers retry for themselves. kube's errors are dropped, as they may quote a key.
pub(crate) fn client_for(mut config: Config) -> Option<Client> {
    config.default_retry = false;
    Client::try_from(config).ok()
}

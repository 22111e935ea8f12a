//! Requests to the server that a kubeconfig names, with the same credentials and care as the sync's.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use http_body_util::BodyExt;
use kube::Client;
use kube::client::Body;
use serde_json::Value;
use tokio::sync::{Mutex, Semaphore};

use super::error::SyncError;
use crate::kubeconfig::{Connector, CredentialError, Renewal};

const PLUGIN_DEADLINE: Duration = Duration::from_secs(60);

/// Never quotes a credential.
#[derive(Debug, thiserror::Error)]
pub enum ConnectionError {
    /// Trying again will not help.
    #[error("{0}")]
    Kubeconfig(String),
    #[error("{0}")]
    Network(String),
}

impl From<kube::Error> for ConnectionError {
    fn from(error: kube::Error) -> Self {
        match SyncError::from(error) {
            SyncError::Credentials(cause) => Self::Kubeconfig(cause.to_string()),
            other => Self::Network(other.to_string()),
        }
    }
}

impl From<CredentialError> for ConnectionError {
    fn from(error: CredentialError) -> Self {
        Self::Kubeconfig(error.to_string())
    }
}

/// Follows changes to its kubeconfig, and renews credentials that expire.
pub struct ServerConnection {
    endpoint: String,
    /// The credentials of any other address are not taken up.
    is_pinned: bool,
    state: Mutex<State>,
}

struct State {
    connector: Connector,
    client: Option<Client>,
}

/// A client that renews its credentials as a [`ServerConnection`] does.
pub struct ClusterClient {
    pub client: Client,
    /// Safe to show.
    pub url: String,
}

/// The body of a response.
pub struct Chunks(Body);

impl ClusterClient {
    /// For the file's current context. Does not contact the server, but fails if the credentials cannot be had.
    ///
    /// It stays with that server whatever becomes of the file, since its users write there, and delete what is not there.
    pub async fn open(kubeconfig: &Path) -> Result<Self, ConnectionError> {
        let connection = Arc::new(ServerConnection { is_pinned: true, ..ServerConnection::new(kubeconfig, None)? });
        connection.client(Renewal::IfDue).await?;
        let (url, namespace) = (connection.endpoint.clone(), connection.state.lock().await.connector.namespace());
        let send = move |request| {
            let connection = Arc::clone(&connection);
            async move { connection.exchange(request).await }
        };
        Ok(Self { client: Client::new(tower::service_fn(send), namespace), url })
    }
}

impl ServerConnection {
    /// Uses the file's current context, and reads no other kubeconfig. If the server's URL holds `path_end`, the
    /// paths of requests replace it and all that follows.
    pub fn open(kubeconfig: &Path, path_end: &'static str) -> Result<Self, ConnectionError> {
        Self::new(kubeconfig, Some(path_end))
    }

    fn new(kubeconfig: &Path, path_end: Option<&'static str>) -> Result<Self, ConnectionError> {
        let connector = Connector::for_current_context(kubeconfig, path_end).map_err(CredentialError::from)?;
        let connector = connector.ok_or_else(|| {
            let advice = "choose one with `kubectl config use-context`";
            ConnectionError::Kubeconfig(format!("{} has no current context; {advice}", kubeconfig.display()))
        })?;
        Ok(Self {
            endpoint: connector.endpoint(),
            is_pinned: false,
            state: Mutex::new(State { connector, client: None }),
        })
    }

    /// The whole URL that the kubeconfig had at first. Safe to show.
    pub fn endpoint(&self) -> String {
        self.endpoint.clone()
    }

    /// The context's `cluster` and `user`, with the files that they name read in. The second holds credentials.
    pub async fn entries(&self) -> Result<(Value, Value), ConnectionError> {
        Ok(self.state.lock().await.connector.entries().await?)
    }

    /// Gives any response that comes, whatever its status. After a 401 it tries once more with new credentials.
    pub async fn send(&self, request: Request<()>) -> Result<Response<Chunks>, ConnectionError> {
        Ok(self.exchange(request.map(|()| Body::empty())).await?.map(Chunks))
    }

    async fn exchange(&self, request: Request<Body>) -> Result<Response<Body>, ConnectionError> {
        let again = request.body().try_clone();
        let (head, body) = request.into_parts();
        let response = self.client(Renewal::IfDue).await?.send(Request::from_parts(head.clone(), body)).await?;
        match again.filter(|_| response.status() == StatusCode::UNAUTHORIZED) {
            Some(body) => Ok(self.client(Renewal::Forced).await?.send(Request::from_parts(head, body)).await?),
            None => Ok(response),
        }
    }

    async fn client(&self, renewal: Renewal) -> Result<Client, ConnectionError> {
        let State { connector, client } = &mut *self.state.lock().await;
        let usable = client.clone().filter(|_| renewal == Renewal::IfDue);
        if let Some(usable) = &usable
            && !connector.is_outdated().await
        {
            return Ok(usable.clone());
        }
        match connector.connect(renewal, PLUGIN_DEADLINE, &Semaphore::new(1)).await {
            Ok(_) if self.is_pinned && connector.endpoint() != self.endpoint => usable.ok_or_else(|| {
                let (old, new) = (&self.endpoint, connector.endpoint());
                ConnectionError::Kubeconfig(format!(
                    "the kubeconfig has moved from {old} to {new}; restart to follow it"
                ))
            }),
            Ok(renewed) => Ok(client.insert(renewed).clone()),
            // A file that is half written, or a plugin that fails, does not matter while the old credentials work.
            Err(error) => usable.ok_or_else(|| error.into()),
        }
    }
}

impl Chunks {
    /// `None` at the body's clean end.
    pub async fn next(&mut self) -> Result<Option<Bytes>, ConnectionError> {
        while let Some(frame) = self.0.frame().await.transpose()? {
            if let Ok(data) = frame.into_data() {
                return Ok(Some(data));
            }
        }
        Ok(None)
    }
}

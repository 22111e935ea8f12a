//! Single requests, with a deadline and with errors that are safe to show.

use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{Method, Request};
use kube::Client;
use serde_json::Value;

const DEADLINE: Duration = Duration::from_secs(20);

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Failure {
    /// `None` when no server answered.
    pub(crate) code: Option<u16>,
    message: String,
}

impl Failure {
    pub(crate) fn other(message: impl ToString) -> Self {
        Self { code: None, message: message.to_string() }
    }
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self { code: Some(status.code), message: status.message.trim().to_owned() },
            // These can quote a credential plugin's output, or an object.
            kube::Error::Auth(_) => Self::other("the kubeconfig's credentials could not be obtained"),
            kube::Error::SerdeError(_) => Self::other("the answer is not what a Kubernetes API server gives"),
            kube::Error::Service(cause) if cause.is::<kube::client::AuthError>() => {
                Self::other("the kubeconfig's credentials could not be renewed")
            }
            error => {
                let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
                Self::other(causes.last().unwrap_or(&error))
            }
        }
    }
}

pub(crate) async fn get(client: &Client, path: &str) -> Result<Value, Failure> {
    send(client, Method::GET, path, "application/json", None).await
}

pub(crate) async fn create(client: &Client, path: &str, object: &Value) -> Result<Value, Failure> {
    send(client, Method::POST, path, "application/json", Some(object)).await
}

pub(crate) async fn replace(client: &Client, path: &str, object: &Value) -> Result<Value, Failure> {
    send(client, Method::PUT, path, "application/json", Some(object)).await
}

pub(crate) async fn merge(client: &Client, path: &str, patch: &Value) -> Result<Value, Failure> {
    send(client, Method::PATCH, path, "application/merge-patch+json", Some(patch)).await
}

/// Server-side apply, which only a host has.
pub(crate) async fn apply(client: &Client, path: &str, object: &Value) -> Result<Value, Failure> {
    let path = format!("{path}?fieldManager=portolan&force=true");
    send(client, Method::PATCH, &path, "application/apply-patch+yaml", Some(object)).await
}

async fn send(client: &Client, method: Method, path: &str, form: &str, body: Option<&Value>) -> Result<Value, Failure> {
    let request = Request::builder().method(method).uri(path).header(CONTENT_TYPE, form);
    let request = request.body(body.map(Value::to_string).unwrap_or_default().into_bytes()).map_err(Failure::other)?;
    let answer = tokio::time::timeout(DEADLINE, client.request(request)).await;
    Ok(answer.map_err(|_| Failure::other(format!("there was no answer in {DEADLINE:?}")))??)
}

/// Empty where the object has no such text.
pub(crate) fn metadata<'a>(object: &'a Value, member: &str) -> &'a str {
    object["metadata"][member].as_str().unwrap_or_default()
}

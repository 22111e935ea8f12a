//! Gets a small document, through the same proxies as a cluster would be reached by.

use std::error::Error;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, USER_AGENT};
use http::request::Builder;
use http::{Request, StatusCode, Uri};
use http_body_util::{BodyExt, Limited};
use kube::Config;
use kube::client::Body;

use super::tls::Authorities;
use super::transport::Route;
use super::{connector, profile, proxy};

const DEADLINE: Duration = Duration::from_secs(10);
const LARGEST_DOCUMENT: usize = 1 << 20;

/// Sends no credentials and follows no redirect. With no `authorities`, which are PEM, it trusts the system's.
pub async fn download(url: &Uri, authorities: Option<&str>) -> Result<Bytes, String> {
    send(url, authorities, Request::builder(), String::new()).await
}

/// As [`download`], but it posts an encoded form, with the value of an `Authorization` header. Only to `https://`.
pub async fn post_form(
    url: &Uri,
    authorities: Option<&str>,
    form: String,
    authorization: Option<String>,
) -> Result<Bytes, String> {
    if profile::is_cleartext(url) {
        return Err("its address is not https://, and no credential is sent in the clear".to_owned());
    }
    let head = Request::builder().method("POST").header(CONTENT_TYPE, "application/x-www-form-urlencoded");
    let head = authorization.into_iter().fold(head, |head, value| head.header(AUTHORIZATION, value));
    send(url, authorities, head, form).await
}

async fn send(url: &Uri, authorities: Option<&str>, head: Builder, body: String) -> Result<Bytes, String> {
    let outcome = tokio::time::timeout(DEADLINE, exchange(url, authorities, head, body)).await;
    outcome.map_err(|_| format!("it did not answer within {DEADLINE:?}"))?.map_err(|error| deepest(&*error).to_string())
}

async fn exchange(url: &Uri, authorities: Option<&str>, head: Builder, body: String) -> Result<Bytes, tower::BoxError> {
    let mut origin = url.clone().into_parts();
    let target = origin.path_and_query.replace("/".parse()?).map_or_else(|| "/".into(), |target| target.to_string());
    let mut config = Config::new(Uri::from_parts(origin)?);
    config.proxy_url = proxy::choose(url, None, |name| std::env::var(name).ok())?;
    let authorities = authorities.map_or(Authorities::System, |pem| Authorities::Named(pem.into()));
    let client = connector::build(Route { config, authorities, identity: None })
        .await
        .map_err(|_| "no certificate authority can be loaded")?;
    let request = head.uri(target).header(ACCEPT, "application/json").header(USER_AGENT, "portolan");
    let response = client.send(request.body(Body::from(body.into_bytes()))?).await?;
    let status = response.status();
    let body = Limited::new(response.into_body(), LARGEST_DOCUMENT).collect().await?.to_bytes();
    if status != StatusCode::OK {
        // OAuth names the cause in one word, such as `invalid_client`.
        let document: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
        let cause = document["error"].as_str().map(|cause| format!(": {:.64}", cause.escape_debug().to_string()));
        return Err(format!("it answered {status}{}", cause.unwrap_or_default()).into());
    }
    Ok(body)
}

/// The layers above it say only that the connection failed.
fn deepest<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, deepest)
}

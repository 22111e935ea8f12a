//! The outer parts of OpenAPI documents, which the fleet, the control API and the aggregated groups share.

use serde_json::{Map, Value, json};

use crate::reply::{Encoding, Reply};

pub(crate) fn path_of(api_version: &str) -> String {
    format!("{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}

/// Lists the v3 documents of these group-versions.
pub(crate) fn index(api_versions: impl IntoIterator<Item = impl AsRef<str>>) -> Reply {
    let paths = api_versions.into_iter().map(|each| path_of(each.as_ref()));
    // Clients put their server's own path before a URL that starts like this.
    let entry = |path: String| (path.clone(), json!({"serverRelativeURL": format!("/openapi/v3/{path}")}));
    reply(&json!({"paths": paths.map(entry).collect::<Map<_, _>>()}))
}

pub(crate) fn v3(paths: Map<String, Value>, schemas: Map<String, Value>) -> Reply {
    reply(&json!({"openapi": "3.0.0", "info": info(), "paths": paths, "components": {"schemas": schemas}}))
}

pub(crate) fn empty_v2() -> Reply {
    reply(&json!({"swagger": "2.0", "info": info(), "paths": {}}))
}

fn info() -> Value {
    json!({"title": "Portolan", "version": env!("CARGO_PKG_VERSION")})
}

fn reply(document: &Value) -> Reply {
    Reply::document(Encoding::Json, document.to_string())
}

//! `textmatches`: the objects that hold some words, with the fields that hold them.

use portolan_model::Json;
use portolan_query::{Found, PathScope, Words};
use serde_json::json;

use super::{searching, targets};
use crate::Api;
use crate::error::ApiError;
use crate::reply::{Items, Listing, Reply};
use crate::request::Call;
use crate::route::QUERY_API_VERSION;

pub(crate) async fn text_matches(api: &Api, call: &Call) -> Result<Reply, ApiError> {
    let encoding = call.plain_read("text matches")?;
    let targets = targets::requested_or_all(call)?;
    let options = searching::options(api, call, PathScope::default(), targets)?;
    let words = options.query.filter.words.clone();
    if words.is_empty() {
        return Err(ApiError::bad_request("text: give the words to look for"));
    }
    let (meta, objects) = searching::run(call, &options).await?;
    let header = json!({"kind": "TextMatchList", "apiVersion": QUERY_API_VERSION, "metadata": meta.to_json()});
    Listing { header: header.to_string(), items_key: "items", objects, items: Matches(words) }
        .reply(encoding, &call.allowance)
        .await
}

struct Matches(Words);

impl Items for Matches {
    fn write(&mut self, found: &Found, out: &mut String) {
        let object = Json::new(&found.body);
        let [kind, api_version, metadata] = object.pick(["kind", "apiVersion", "metadata"]);
        let [namespace, name] = metadata.pick(["namespace", "name"]).map(Json::str_or_empty);
        let item = json!({
            "object": {
                "cluster": &*found.partition.cluster,
                "apiVersion": api_version.str_or_empty(),
                "kind": kind.str_or_empty(),
                "resource": found.partition.resource.resource(),
                "namespace": namespace,
                "name": name,
            },
            "matches": self.0.locate(object),
        });
        out.push_str(&item.to_string());
    }
}

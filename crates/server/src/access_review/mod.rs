//! `kubectl auth can-i`: the reviews by which a client learns what it may do before it tries.

mod control;
mod fleet;
mod question;

use std::sync::Arc;

use http::{Method, StatusCode};
use portolan_model::ResourceType;
use serde_json::{Value, json};

use crate::Api;
use crate::discovery::Served;
use crate::error::ApiError;
use crate::reply::Reply;
use crate::request::Call;
use crate::route::Review;

const GROUP: &str = "authorization.k8s.io";

/// What a kubeconfig's context leads to, which is what its questions are about.
#[derive(Clone, Copy)]
pub(crate) enum Context<'a> {
    Control,
    Fleet { cluster: Option<&'a str> },
}

impl Review {
    fn kind(self) -> &'static str {
        match self {
            Self::Access => "SelfSubjectAccessReview",
            Self::Rules => "SelfSubjectRulesReview",
        }
    }
}

pub(crate) fn served() -> [Served; 2] {
    [Review::Access, Review::Rules].map(Review::kind).map(|kind| {
        let resource_type = ResourceType {
            group: GROUP.into(),
            version: "v1".into(),
            resource: format!("{}s", kind.to_lowercase()),
            singular: kind.to_lowercase(),
            kind: kind.into(),
            ..ResourceType::default()
        };
        Served {
            resource_type: Arc::new(resource_type),
            verbs: &["create"],
            subresources: Vec::new(),
            is_partial: false,
        }
    })
}

pub(crate) async fn answer(api: &Api, call: &Call, context: Context<'_>, review: Review) -> Result<Reply, ApiError> {
    let kind = review.kind();
    if call.method != Method::POST {
        return Err(ApiError::method_not_allowed(format!("a {kind} is not stored; POST one to get its answer")));
    }
    let encoding = call.encoding()?;
    let spec = question::spec(call, review)?
        .ok_or_else(|| ApiError::bad_request(format!("send a {kind} that has a spec, in JSON or protobuf")))?;
    let status = match (review, context) {
        (Review::Access, Context::Control) => control::verdict(api, call, question::action(&spec)?).await?,
        (Review::Access, Context::Fleet { cluster }) => fleet::verdict(call, cluster, &question::action(&spec)?),
        (Review::Rules, Context::Control) => control::rules(api, call).await?,
        (Review::Rules, Context::Fleet { cluster }) => {
            fleet::rules(call, cluster, spec["namespace"].as_str().unwrap_or_default())
        }
    };
    let review =
        json!({"kind": kind, "apiVersion": format!("{GROUP}/v1"), "metadata": {}, "spec": spec, "status": status});
    Ok(Reply::document(encoding, review.to_string()).with_code(StatusCode::CREATED))
}

fn rules(resource_rules: Vec<Value>, path_rules: Vec<Value>) -> Value {
    json!({"resourceRules": resource_rules, "nonResourceRules": path_rules, "incomplete": false})
}

/// Patterns are given as they are written, although RBAC itself has only the lone `*`.
fn spelled(patterns: &portolan_query::Patterns) -> impl Iterator<Item = String> {
    patterns.exact().map(String::from).chain(patterns.wildcards())
}

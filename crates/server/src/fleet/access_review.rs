//! SelfSubjectAccessReviews, by which clients such as k9s learn what they may do before they try.

use std::sync::Arc;

use http::header::CONTENT_TYPE;
use http::{Method, StatusCode};
use portolan_model::ResourceType;
use serde_json::{Map, Value, json};

use crate::discovery::Served;
use crate::error::ApiError;
use crate::reply::{self, Reply};
use crate::request::Call;

const KIND: &str = "SelfSubjectAccessReview";

/// The two forms of a question, and the text members of each, in the order of their protobuf numbers from 1.
const QUESTIONS: [(&str, &[&str]); 2] = [
    ("resourceAttributes", &["namespace", "verb", "group", "version", "resource", "subresource", "name"]),
    ("nonResourceAttributes", &["path", "verb"]),
];

pub(super) fn served() -> Served {
    let resource_type = ResourceType {
        group: "authorization.k8s.io".into(),
        version: "v1".into(),
        resource: "selfsubjectaccessreviews".into(),
        singular: KIND.to_lowercase(),
        kind: KIND.into(),
        ..ResourceType::default()
    };
    Served { resource_type: Arc::new(resource_type), verbs: &["create"], subresources: Vec::new() }
}

pub(super) fn answer(call: &Call) -> Result<Reply, ApiError> {
    if call.method != Method::POST {
        return Err(ApiError::method_not_allowed(format!("a {KIND} is not stored; POST one to get its answer")));
    }
    let encoding = reply::negotiate(&call.headers, &[])?.encoding;
    // Go's clients send protobuf, whatever the server speaks.
    let in_protobuf =
        call.headers.get(CONTENT_TYPE).is_some_and(|value| value == "application/vnd.kubernetes.protobuf");
    let spec =
        if in_protobuf { spec_from_protobuf(&call.body) } else { spec_from_json(&call.body) }.unwrap_or_default();
    let question = match QUESTIONS.map(|(form, _)| spec.get(form).filter(|question| question.is_object())) {
        [Some(question), None] | [None, Some(question)] => question,
        _ => {
            return Err(ApiError::bad_request(format!(
                "send a {KIND}, in JSON or protobuf, whose spec has either resourceAttributes or nonResourceAttributes"
            )));
        }
    };
    let [verb, subresource] = ["verb", "subresource"].map(|member| question[member].as_str().unwrap_or(""));
    let reads_the_copy = matches!(verb, "get" | "list" | "watch") && matches!(subresource, "" | "status");
    let status = if reads_the_copy {
        json!({"allowed": call.scope.allows_all()})
    } else {
        json!({"allowed": false, "denied": true, "reason": "this is a read-only copy; ask the cluster itself"})
    };
    let review =
        json!({"kind": KIND, "apiVersion": "authorization.k8s.io/v1", "metadata": {}, "spec": spec, "status": status});
    Ok(Reply::document(encoding, review.to_string()).with_code(StatusCode::CREATED))
}

fn spec_from_json(body: &[u8]) -> Option<Value> {
    Some(serde_json::from_slice::<Value>(body).ok()?.get_mut("spec")?.take())
}

/// Field 2 of Kubernetes' envelope is the object, and field 2 of a review is its spec.
fn spec_from_protobuf(body: &[u8]) -> Option<Value> {
    let spec = field(field(body.strip_prefix(b"k8s\0")?, 2)?, 2)?;
    let questions = QUESTIONS.iter().zip(1..).filter_map(|((form, members), number)| {
        let question = field(spec, number)?;
        let members = members.iter().zip(1..).filter_map(|(member, number)| {
            let text = field(question, number).filter(|text| !text.is_empty())?;
            Some((member.to_string(), String::from_utf8_lossy(text).into()))
        });
        Some((form.to_string(), Value::Object(members.collect())))
    });
    Some(questions.collect::<Map<_, _>>().into())
}

/// Reads a message in which every field has a length, as in all of those above.
fn field(mut message: &[u8], number: usize) -> Option<&[u8]> {
    const HAS_LENGTH: usize = 2;
    loop {
        let tag = take_varint(&mut message).filter(|tag| tag & 7 == HAS_LENGTH)?;
        let length = take_varint(&mut message)?;
        let content = message.split_off(..length)?;
        if tag >> 3 == number {
            return Some(content);
        }
    }
}

/// Four bytes hold any tag or length that a request can have.
fn take_varint(bytes: &mut &[u8]) -> Option<usize> {
    let last = bytes.iter().take(4).position(|byte| *byte < 0x80)?;
    Some(bytes.split_off(..=last)?.iter().rfold(0, |number, byte| number << 7 | usize::from(byte & 0x7f)))
}

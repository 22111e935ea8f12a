//! SelfSubjectReviews, which are what `kubectl auth whoami` sends.

use http::{Method, StatusCode};
use serde_json::{Map, Value, json};

use super::User;
use crate::error::ApiError;
use crate::reply::Reply;
use crate::request::Call;

const KIND: &str = "SelfSubjectReview";

/// A review asks nothing, so its body is not read.
pub(crate) fn answer(call: &Call) -> Result<Reply, ApiError> {
    if call.method != Method::POST {
        return Err(ApiError::method_not_allowed(format!("a {KIND} is not stored; POST one to get its answer")));
    }
    let encoding = call.encoding()?;
    let status = json!({"userInfo": call.caller.user.info()});
    let review = json!({"kind": KIND, "apiVersion": "authentication.k8s.io/v1", "metadata": {}, "status": status});
    Ok(Reply::document(encoding, review.to_string()).with_code(StatusCode::CREATED))
}

impl User {
    /// Kubernetes' `UserInfo`, which leaves out what is empty.
    pub(crate) fn info(&self) -> Value {
        let Self { name, uid, groups, extra, .. } = self;
        let members = [
            (!name.is_empty()).then(|| ("username", json!(name))),
            (!uid.is_empty()).then(|| ("uid", json!(uid))),
            (!groups.is_empty()).then(|| ("groups", json!(groups))),
            (!extra.is_empty()).then(|| ("extra", json!(extra))),
        ];
        members.into_iter().flatten().map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>().into()
    }
}

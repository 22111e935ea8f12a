//! Every failure that a client sees, as a Kubernetes `Status`.

use std::borrow::Cow;
use std::time::Duration;

use http::StatusCode;
use portolan_query::{OptionError, Refusal, SearchError};
use portolan_scheme::validation::Causes;
use portolan_store::StoreError;
use serde_json::{Value, json};
use tracing::warn;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ApiError {
    pub(crate) code: StatusCode,
    reason: Cow<'static, str>,
    message: String,
    details: Option<Box<Value>>,
    /// Why a part of the server failed. It may name addresses, accounts and hidden objects.
    cause: Option<Box<str>>,
    pub(crate) is_over_budget: bool,
}

macro_rules! constructors {
    ($($name:ident: $code:ident, $reason:literal;)*) => {
        $(pub(crate) fn $name(message: impl Into<String>) -> Self {
            Self { code: StatusCode::$code, reason: $reason.into(), message: message.into(), details: None, cause: None, is_over_budget: false }
        })*
    };
}

impl ApiError {
    constructors! {
        bad_request: BAD_REQUEST, "BadRequest";
        unauthorized: UNAUTHORIZED, "Unauthorized";
        forbidden: FORBIDDEN, "Forbidden";
        not_found: NOT_FOUND, "NotFound";
        method_not_allowed: METHOD_NOT_ALLOWED, "MethodNotAllowed";
        not_acceptable: NOT_ACCEPTABLE, "NotAcceptable";
        conflict: CONFLICT, "Conflict";
        already_exists: CONFLICT, "AlreadyExists";
        unsupported_media_type: UNSUPPORTED_MEDIA_TYPE, "UnsupportedMediaType";
        invalid: UNPROCESSABLE_ENTITY, "Invalid";
        expired: GONE, "Expired";
        too_large: PAYLOAD_TOO_LARGE, "RequestEntityTooLarge";
        internal: INTERNAL_SERVER_ERROR, "InternalError";
        unavailable: SERVICE_UNAVAILABLE, "ServiceUnavailable";
        timeout: GATEWAY_TIMEOUT, "Timeout";
    }

    pub(crate) fn too_many_requests(message: String) -> Self {
        let details = Some(Box::new(json!({"retryAfterSeconds": 1})));
        Self {
            code: StatusCode::TOO_MANY_REQUESTS,
            reason: "TooManyRequests".into(),
            details,
            ..Self::bad_request(message)
        }
    }

    /// Clients try again after a 429, which is of use only if the request could fit.
    fn refused(refusal: Refusal, message: String) -> Self {
        let error = match refusal {
            Refusal::ShareInUse { .. } => Self::too_many_requests(message),
            Refusal::TooLarge { .. } | Refusal::PatternsTooLarge => Self::bad_request(message),
            Refusal::Stopped => return Self::timeout(message),
        };
        Self { is_over_budget: true, ..error }
    }

    pub(crate) fn too_slow(limit: Duration) -> Self {
        Self::timeout(format!("the request took over {limit:?}; narrow the search, or raise --search-timeout"))
    }

    pub(crate) fn with_code(self, code: StatusCode) -> Self {
        Self { code, ..self }
    }

    /// Logs the cause, which the client is not told unless it is [revealed](Self::revealing_cause).
    pub(crate) fn caused_by(self, cause: impl ToString) -> Self {
        let cause = cause.to_string();
        warn!("{}: {}", self.message, cause.escape_debug());
        Self { cause: Some(cause.into()), ..self }
    }

    pub(crate) fn revealing_cause(mut self) -> Self {
        self.message.extend(self.cause.take().map(|cause| format!(": {cause}")));
        self
    }

    pub(crate) fn no_such_path() -> Self {
        Self::not_found("the server could not find the requested resource")
    }

    pub(crate) fn no_such_object(group: &str, resource: &str, name: &str) -> Self {
        let qualified = if group.is_empty() { resource.to_owned() } else { format!("{resource}.{group}") };
        let details = Some(Box::new(json!({"name": name, "group": group, "kind": resource})));
        Self { details, ..Self::not_found(format!("{qualified} {name:?} not found")) }
    }

    pub(crate) fn invalid_object(group: &str, kind: &str, name: &str, causes: &Causes) -> Self {
        Self::invalid(format!("{kind}.{group} {name:?} is invalid: {}", causes.summary()))
            .with_details(json!({"name": name, "group": group, "kind": kind, "causes": causes.errors()}))
    }

    pub(crate) fn with_details(self, details: Value) -> Self {
        Self { details: Some(Box::new(details)), ..self }
    }

    /// Another server's refusal, with the code, reason and details of its `Status`. It stays an error whatever they are.
    pub(crate) fn relayed(status: &Value, message: String) -> Self {
        let code = status["code"].as_u64().and_then(|code| u16::try_from(code).ok()).filter(|code| *code >= 400);
        Self {
            code: code.and_then(|code| StatusCode::from_u16(code).ok()).unwrap_or(StatusCode::BAD_REQUEST),
            reason: status["reason"].as_str().unwrap_or_default().to_owned().into(),
            message,
            details: status.get("details").filter(|details| details.is_object()).cloned().map(Box::new),
            cause: None,
            is_over_budget: false,
        }
    }

    pub(crate) fn status(&self) -> Value {
        let hint = if self.cause.is_some() { "; the server's log has the cause" } else { "" };
        json!({
            "kind": "Status",
            "apiVersion": "v1",
            "metadata": {},
            "status": "Failure",
            "message": format!("{}{hint}", self.message),
            "reason": self.reason,
            "details": self.details.as_deref().unwrap_or(&json!({})),
            "code": self.code.as_u16(),
        })
    }
}

impl From<OptionError> for ApiError {
    fn from(error: OptionError) -> Self {
        match error.refusal {
            Some(refusal) => Self::refused(refusal, error.to_string()),
            None => Self::bad_request(error.to_string()),
        }
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        Self::refused(refusal, refusal.to_string())
    }
}

impl From<SearchError> for ApiError {
    fn from(error: SearchError) -> Self {
        match error {
            SearchError::TooManyGroups(_) | SearchError::SpecAndStatus(_) | SearchError::TooEarly(_) => {
                Self::bad_request(error.to_string())
            }
            SearchError::Refused(refusal) => refusal.into(),
            SearchError::Pruned => Self::expired(error.to_string()),
            SearchError::Failed(cause) => Self::internal("the search failed").caused_by(cause),
        }
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::RevisionGone(_) => Self::expired(error.to_string()),
            StoreError::ClientSql(_) => Self::bad_request(error.to_string()),
            _ => Self::unavailable("the store cannot be used").caused_by(error),
        }
    }
}

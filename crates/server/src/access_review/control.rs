//! Answers about the API at the root: our own resources, impersonation and paths.

use portolan_access::Verb;
use portolan_model::GroupResource;
use serde_json::{Value, json};

use super::spelled;
use crate::authorization::{Action, Need, authorize, own_rights};
use crate::error::ApiError;
use crate::request::Call;
use crate::{AGGREGATED_APIS, Api};

pub(super) async fn verdict(api: &Api, call: &Call, action: Action) -> Result<Value, ApiError> {
    let need = match &action {
        Action::Resource { verb, group, .. } if AGGREGATED_APIS.iter().any(|(each, _)| each == group) => {
            Verb::parse(verb).map(|verb| Need::Read { verb, of_type: None, on_host: action })
        }
        Action::Resource { verb, group, resource, .. } => {
            let resource = GroupResource::new(group, resource);
            let is_ours = action.reads_catalogue()
                || api.control.scheme.kind(&resource).is_some() && api.control.scheme.builtin(&resource).is_none();
            (is_ours || verb == "impersonate" || resource.resource() == "*").then_some(Need::Control(action))
        }
        Action::Path { .. } => Some(Need::Control(action)),
    };
    let Some(need) = need else {
        return Ok(json!({"allowed": false, "reason": "this context has only Portolan's own resources"}));
    };
    match authorize(api, &call.caller.user, &need).await {
        Err(failure) if failure.code.is_server_error() => Err(failure),
        outcome => Ok(json!({"allowed": outcome.is_ok()})),
    }
}

pub(super) async fn rules(api: &Api, call: &Call) -> Result<Value, ApiError> {
    if call.caller.user.is_administrator() {
        let resources = json!({"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]});
        return Ok(super::rules(vec![resources], vec![json!({"verbs": ["*"], "nonResourceURLs": ["*"]})]));
    }
    let (rights, mut on_resources, mut on_paths) = (own_rights(api, &call.caller.user).await?, Vec::new(), Vec::new());
    for rule in rights.control_rules() {
        let [resources, names, paths] =
            [&rule.resources, &rule.names, &rule.paths].map(|each| Vec::from_iter(spelled(each)));
        let names = if rule.names.is_any() { Vec::new() } else { names };
        if paths.is_empty() {
            on_resources
                .push(json!({"verbs": rule.verbs, "apiGroups": ["*"], "resources": resources, "resourceNames": names}));
        } else {
            on_paths.push(json!({"verbs": rule.verbs, "nonResourceURLs": paths}));
        }
    }
    let mut status = super::rules(on_resources, on_paths);
    if api.delegate.is_some() {
        status["incomplete"] = true.into();
        status["evaluationError"] = "the host cluster's RBAC may grant more; ask there too".into();
    }
    Ok(status)
}

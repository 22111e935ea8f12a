//! The built-in admission plugins: the rules that need more than the object itself.

use portolan_access::{ControlRequest, Policy, PolicyError};
use portolan_model::ClusterOrigin;
use portolan_scheme::kinds::ClusterImportPolicy;
use serde_json::{Value, json};

use super::{Admission, Operation};
use crate::control::given;
use crate::control::metadata::{set, set_member, text};
use crate::error::ApiError;
use crate::fleet::Definition;

type Mutating = fn(&Admission<'_>, &mut Value);
type Validating = fn(&Admission<'_>, &Value) -> Result<(), ApiError>;

pub(super) const MUTATING: [Mutating; 1] = [record_creator];
pub(super) const VALIDATING: [Validating; 4] =
    [refuse_taken_cluster_name, check_collection_selectors, check_access_policy, refuse_import];

const CREATOR_ANNOTATION: &str = "portolan.dev/created-by";

/// There are no managed fields to say who made an object. Nobody can forge or remove this.
fn record_creator(admission: &Admission<'_>, object: &mut Value) {
    let creator = match admission.old {
        Some(old) => old["metadata"]["annotations"][CREATOR_ANNOTATION].clone(),
        None => admission.call.caller.user.name.as_str().into(),
    };
    let mut annotations = object["metadata"].get("annotations").cloned().unwrap_or_else(|| json!({}));
    set_member(&mut annotations, CREATOR_ANNOTATION, creator);
    set(object, "annotations", annotations);
}

fn refuse_taken_cluster_name(admission: &Admission<'_>, object: &Value) -> Result<(), ApiError> {
    let Admission { api, endpoint, operation, .. } = admission;
    let name = text(object, "name");
    if *operation == Operation::Create
        && given::is_about_clusters(endpoint)
        && given::origin(api, name).is_some_and(|origin| origin != ClusterOrigin::Api)
    {
        let remark =
            "; the flags of `portolan serve` named it, so drop it there and `portolan clusters forget` it first";
        return Err(endpoint.already_exists(name, remark));
    }
    Ok(())
}

/// Objects are written here only when there is no host, and then nothing would ever act on these.
fn refuse_import(admission: &Admission<'_>, object: &Value) -> Result<(), ApiError> {
    if admission.endpoint.version().api_version() != ClusterImportPolicy::API_VERSION {
        return Ok(());
    }
    let problem = "clusters are imported from a host cluster's objects, and there is no host; start Portolan with \
                   --host-kubeconfig or --in-cluster, and create this there";
    Err(admission.endpoint.invalid_field(text(object, "name"), "spec.source", problem))
}

/// What parses depends on this server's limits, so a spec that was accepted once is not judged again.
fn check_collection_selectors(admission: &Admission<'_>, object: &Value) -> Result<(), ApiError> {
    if admission.endpoint.kind.name() != "Collection" || admission.old.is_some_and(|old| old["spec"] == object["spec"])
    {
        return Ok(());
    }
    match Definition::parse(object, admission.api.limits.search, &admission.call.allowance)? {
        Ok(_) => Ok(()),
        Err(causes) => Err(admission.endpoint.invalid(text(object, "name"), &causes)),
    }
}

/// As with Kubernetes' roles, nobody hands out a right that they do not have, unless they may `escalate`.
fn check_access_policy(admission: &Admission<'_>, object: &Value) -> Result<(), ApiError> {
    let Admission { api, call, endpoint, old, .. } = admission;
    if endpoint.kind.name() != "AccessPolicy" || old.is_some_and(|old| old["spec"] == object["spec"]) {
        return Ok(());
    }
    let (name, user) = (text(object, "name"), &call.caller.user);
    let invalid = |PolicyError { field, problem }| endpoint.invalid_field(name, &field, problem);
    let policy = Policy::parse(object, api.limits.search).map_err(invalid)?;
    // The caller's own catalog, so that a refusal tells nothing of hidden types.
    let known: Vec<_> = call.search.catalog().types(None).iter().map(|each| each.group_resource()).collect();
    policy.check_exceptions(&known).map_err(invalid)?.into_iter().for_each(|doubt| call.warnings.add(doubt));
    let to_escalate = ControlRequest::Resource { verb: "escalate", resource: "accesspolicies", name };
    match call.rights.first_excess(&policy) {
        Some(rule) if !user.is_administrator() && !call.rights.allows(to_escalate) => {
            Err(ApiError::forbidden(format!(
                "{rule} grants more than any one rule in the policies of user {:?}; narrow it, or have the verb escalate \
             granted on accesspolicies",
                user.name
            )))
        }
        _ => Ok(()),
    }
}

//! The Scale kind, which has no resource of its own and sits under each kind that has replicas.

use portolan_model::CLUSTER_ANNOTATION;
use portolan_model::{Json, LabelSelector};
use serde_json::{Value, json};

use super::tree::Tree;
use crate::registry::{Subresource, View};

pub(super) const BY_LABEL_SELECTOR: Subresource =
    subresource(|object| scale(object, spelling(object.at("spec.selector"))));
/// A ReplicationController's selector is a plain map.
pub(super) const BY_LABELS: Subresource =
    subresource(|object| scale(object, spelling(&json!({"matchLabels": object.at("spec.selector")}))));

const fn subresource(make: fn(&Value) -> Value) -> Subresource {
    Subresource { name: "scale", view: Some(View { group: "autoscaling", version: "v1", kind: "Scale", make }) }
}

fn scale(object: &Value, selector: String) -> Value {
    let mut scale = json!({"spec": {}, "status": {"replicas": object.at("status.replicas").as_i64().unwrap_or(0)}});
    for field in ["name", "namespace", "uid", "resourceVersion", "creationTimestamp"] {
        if let Some(value) = object["metadata"].get(field) {
            scale.put(&format!("metadata.{field}"), value.clone());
        }
    }
    if let Some(cluster) = object.at("metadata.annotations")[CLUSTER_ANNOTATION].as_str() {
        scale.annotate(CLUSTER_ANNOTATION, cluster.to_owned());
    }
    if let Some(replicas) = object.at("spec.replicas").as_i64().filter(|replicas| *replicas != 0) {
        scale.put("spec.replicas", replicas);
    }
    if !selector.is_empty() {
        scale.put("status.selector", selector);
    }
    scale
}

fn spelling(selector: &Value) -> String {
    LabelSelector::new(Json::new(&selector.to_string())).spelling().unwrap_or_default()
}

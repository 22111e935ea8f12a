//! The Scale kind, which has no resource of its own and sits under each kind that has replicas.

use portolan_model::CLUSTER_ANNOTATION;
use serde_json::{Value, json};

use super::tree::Tree;
use crate::registry::{Subresource, View};

pub(super) const BY_LABEL_SELECTOR: Subresource = subresource(|object| {
    scale(object, selector_text(object.at("spec.selector.matchLabels"), object.at("spec.selector.matchExpressions")))
});
/// A ReplicationController's selector is a plain map.
pub(super) const BY_LABELS: Subresource =
    subresource(|object| scale(object, selector_text(object.at("spec.selector"), &Value::Null)));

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

/// As Kubernetes spells a selector: by key, with each list of values sorted.
fn selector_text(labels: &Value, expressions: &Value) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let equalities =
        labels.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), format!("{key}={}", text(value))));
    let others = expressions.as_array().into_iter().flatten().map(|expression| {
        let key = text(&expression["key"]);
        let mut values: Vec<_> = expression["values"].as_array().into_iter().flatten().map(text).collect();
        values.sort_unstable();
        let requirement = match text(&expression["operator"]).as_str() {
            "Exists" => key.clone(),
            "DoesNotExist" => format!("!{key}"),
            operator => format!("{key} {} ({})", operator.to_ascii_lowercase(), values.join(",")),
        };
        (key, requirement)
    });
    let mut requirements: Vec<_> = equalities.chain(others).collect();
    requirements.sort_by(|(left, _), (right, _)| left.cmp(right));
    requirements.into_iter().map(|(_, requirement)| requirement).collect::<Vec<_>>().join(",")
}

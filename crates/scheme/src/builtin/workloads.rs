//! The kinds that run Pods, and their disruption budgets. Each hub has the shape of `v1`.
//!
//! Kubernetes' older versions also default an object's labels to its template's. That is left out, so that a
//! label selector finds the same objects in every version.

use serde_json::{Value, json};

use super::tree::Tree;
use super::{pod_template, scale};
use crate::{Kind, Version};

const ROLLBACK_ANNOTATION: &str = "deprecated.deployment.rollback.to";
const TEMPLATE_GENERATION_ANNOTATION: &str = "deprecated.daemonset.template.generation";
/// No Pod has this label, so a selector can match all Pods or none by it.
const NO_POD_HAS: &str = "pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match";

pub(super) fn kinds() -> Vec<Kind> {
    let workload = |name, plural, short_name| {
        Kind::new(name, plural).namespaced().with_short_names(&[short_name]).with_category("all")
    };
    let v1 = || Version::new("apps/v1");
    let v1beta2 = || Version::new("apps/v1beta2").retired(9, 16);
    let v1beta1 = || Version::new("apps/v1beta1").retired(8, 16);
    let extensions = || Version::new("extensions/v1beta1").retired(8, 16);
    vec![
        workload("Deployment", "deployments", "deploy")
            .with_version(v1().defaulted(deployment))
            .with_version(v1beta2().defaulted(deployment))
            .with_version(v1beta1().defaulted(deployment_v1beta1).reshaped(rollback_to_hub, rollback_from_hub))
            .with_version(extensions().defaulted(deployment_extensions).reshaped(rollback_to_hub, rollback_from_hub))
            .with_subresource(scale::BY_LABEL_SELECTOR),
        workload("DaemonSet", "daemonsets", "ds")
            .with_version(v1().defaulted(daemon_set))
            .with_version(v1beta2().defaulted(daemon_set))
            .with_version(
                extensions().defaulted(daemon_set_extensions).reshaped(generation_to_hub, generation_from_hub),
            ),
        workload("StatefulSet", "statefulsets", "sts")
            .with_version(v1().defaulted(stateful_set))
            .with_version(v1beta2().defaulted(stateful_set))
            .with_version(v1beta1().defaulted(stateful_set_v1beta1))
            .with_subresource(scale::BY_LABEL_SELECTOR),
        workload("ReplicaSet", "replicasets", "rs")
            .with_version(v1().defaulted(replicated))
            .with_version(v1beta2().defaulted(replicated))
            .with_version(extensions().defaulted(replica_set_extensions))
            .with_subresource(scale::BY_LABEL_SELECTOR),
        workload("ReplicationController", "replicationcontrollers", "rc")
            .with_version(Version::new("v1").defaulted(replication_controller))
            .with_subresource(scale::BY_LABELS),
        Kind::new("ControllerRevision", "controllerrevisions")
            .namespaced()
            .with_version(v1())
            .with_version(v1beta2())
            .with_version(v1beta1()),
        Kind::new("Job", "jobs").namespaced().with_category("all").with_version(Version::new("batch/v1")),
        workload("CronJob", "cronjobs", "cj")
            .with_version(Version::new("batch/v1").defaulted(cron_job))
            .with_version(Version::new("batch/v1beta1").retired(21, 25).defaulted(cron_job))
            .with_version(Version::new("batch/v2alpha1").removed(21).defaulted(cron_job_v2alpha1)),
        Kind::new("PodDisruptionBudget", "poddisruptionbudgets")
            .namespaced()
            .with_short_names(&["pdb"])
            .with_version(Version::new("policy/v1"))
            .with_version(Version::new("policy/v1beta1").retired(21, 25).reshaped(budget_to_hub, budget_from_hub)),
    ]
}

fn replicated(object: &mut Value) {
    object.fill("spec.replicas", 1);
    object.each("spec.template", pod_template::defaults);
}

fn select_template_labels(object: &mut Value, selector: &str) {
    let labels = object.at("spec.template.metadata.labels");
    if labels.is_object() && object.at("spec.selector").is_null() {
        let labels = labels.clone();
        object.put(selector, labels);
    }
}

fn rolling_update(object: &mut Value, strategy: &str, max_unavailable: Value, max_surge: Value) {
    object.fill(&format!("{strategy}.type"), "RollingUpdate");
    object.each(strategy, |strategy| {
        if strategy["type"] == "RollingUpdate" {
            strategy.fill("rollingUpdate.maxUnavailable", max_unavailable.clone());
            strategy.fill("rollingUpdate.maxSurge", max_surge.clone());
        }
    });
}

fn deployment(object: &mut Value) {
    replicated(object);
    rolling_update(object, "spec.strategy", json!("25%"), json!("25%"));
    object.fill("spec.revisionHistoryLimit", 10);
    object.fill("spec.progressDeadlineSeconds", 600);
}

fn deployment_v1beta1(object: &mut Value) {
    select_template_labels(object, "spec.selector.matchLabels");
    object.fill("spec.revisionHistoryLimit", 2);
    deployment(object);
}

fn deployment_extensions(object: &mut Value) {
    replica_set_extensions(object);
    rolling_update(object, "spec.strategy", json!(1), json!(1));
    object.fill("spec.revisionHistoryLimit", i32::MAX);
    object.fill("spec.progressDeadlineSeconds", i32::MAX);
}

fn rollback_to_hub(object: &mut Value) {
    let (path, revision) = match object.at("spec.rollbackTo") {
        Value::Object(members) if members.is_empty() => ("spec.rollbackTo", Some(0)),
        rollback => ("spec.rollbackTo.revision", rollback["revision"].as_i64()),
    };
    if let Some(revision) = revision {
        object.cut(path);
        object.annotate(ROLLBACK_ANNOTATION, revision.to_string());
    }
}

fn rollback_from_hub(object: &mut Value) {
    match object.cut_annotation(ROLLBACK_ANNOTATION, Value::is_i64) {
        Some(revision) if revision == 0 => object.fill("spec.rollbackTo", json!({})),
        Some(revision) => object.put("spec.rollbackTo.revision", revision),
        None => {}
    }
}

fn daemon_set(object: &mut Value) {
    rolling_update(object, "spec.updateStrategy", json!(1), json!(0));
    object.fill("spec.revisionHistoryLimit", 10);
    object.each("spec.template", pod_template::defaults);
}

fn daemon_set_extensions(object: &mut Value) {
    select_template_labels(object, "spec.selector.matchLabels");
    object.fill("spec.updateStrategy.type", "OnDelete");
    daemon_set(object);
}

fn generation_to_hub(object: &mut Value) {
    if let Some(generation) = object.at("spec.templateGeneration").as_i64() {
        object.cut("spec.templateGeneration");
        object.annotate(TEMPLATE_GENERATION_ANNOTATION, generation.to_string());
    }
}

fn generation_from_hub(object: &mut Value) {
    if let Some(generation) = object.cut_annotation(TEMPLATE_GENERATION_ANNOTATION, Value::is_i64) {
        object.put("spec.templateGeneration", generation);
    }
}

fn stateful_set(object: &mut Value) {
    replicated(object);
    object.each("spec", |spec| {
        spec.fill("podManagementPolicy", "OrderedReady");
        spec.fill("revisionHistoryLimit", 10);
        spec.fill("persistentVolumeClaimRetentionPolicy.whenDeleted", "Retain");
        spec.fill("persistentVolumeClaimRetentionPolicy.whenScaled", "Retain");
        // A strategy that is named gets no parameters unless it has some.
        if spec.at("updateStrategy.type").as_str().is_none_or(str::is_empty) {
            spec.fill("updateStrategy.type", "RollingUpdate");
            spec.fill("updateStrategy.rollingUpdate", json!({}));
        }
        if spec.at("updateStrategy.type") == "RollingUpdate" {
            spec.each("updateStrategy.rollingUpdate", |update| update.fill("partition", 0));
        }
        spec.each("volumeClaimTemplates[]", |claim| {
            claim.fill("apiVersion", "v1");
            claim.fill("kind", "PersistentVolumeClaim");
            claim.fill("spec.volumeMode", "Filesystem");
            claim.fill("status.phase", "Pending");
        });
    });
}

fn stateful_set_v1beta1(object: &mut Value) {
    select_template_labels(object, "spec.selector.matchLabels");
    object.fill("spec.updateStrategy.type", "OnDelete");
    stateful_set(object);
}

fn replica_set_extensions(object: &mut Value) {
    select_template_labels(object, "spec.selector.matchLabels");
    replicated(object);
}

fn replication_controller(object: &mut Value) {
    select_template_labels(object, "spec.selector");
    replicated(object);
}

fn cron_job_v2alpha1(object: &mut Value) {
    object.fill("spec.concurrencyPolicy", "Allow");
    object.fill("spec.suspend", false);
    object.each("spec.jobTemplate.spec.template", pod_template::defaults);
}

fn cron_job(object: &mut Value) {
    cron_job_v2alpha1(object);
    object.fill("spec.successfulJobsHistoryLimit", 3);
    object.fill("spec.failedJobsHistoryLimit", 1);
}

fn budget_to_hub(object: &mut Value) {
    object.each("spec.selector", |selector| keep_meaning(selector, "Exists", "DoesNotExist"));
}

fn budget_from_hub(object: &mut Value) {
    object.each("spec.selector", |selector| keep_meaning(selector, "DoesNotExist", "Exists"));
}

/// An empty selector matches no Pod in `v1beta1` and every Pod in `v1`, so each spells out the other's.
fn keep_meaning(selector: &mut Value, for_empty: &str, becomes_empty: &str) {
    let spelled_out = |operator| json!({"matchExpressions": [{"key": NO_POD_HAS, "operator": operator}]});
    let is_blank = |part: &Value| part.is_null() || *part == json!({}) || *part == json!([]);
    if selector.as_object().is_some_and(|parts| parts.values().all(is_blank)) {
        *selector = spelled_out(for_empty);
    } else if *selector == spelled_out(becomes_empty) {
        *selector = json!({});
    }
}

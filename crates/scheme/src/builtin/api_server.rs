//! The kinds that configure an API server: admission, aggregation and flow control. Each hub has the shape of `v1`.

use serde_json::{Value, json};

use super::tree::{Moves, Tree};
use crate::{Kind, Version};

const SHARES: &Moves = &[("spec.limited.assuredConcurrencyShares", "spec.limited.nominalConcurrencyShares")];
/// Without it, `v1beta3` reads zero shares as unset.
const ZERO_SHARES_ANNOTATION: &str = "flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares";

pub(super) fn kinds() -> Vec<Kind> {
    let extension = |name, plural| Kind::new(name, plural).with_category("api-extensions");
    let admission = |version| Version::new(&format!("admissionregistration.k8s.io/{version}"));
    let validating = |kind: Kind| {
        kind.with_version(admission("v1").defaulted(policy))
            .with_version(admission("v1beta1").retired(31, 34).defaulted(policy))
            .with_version(admission("v1alpha1").retired(29, 32).defaulted(policy))
    };
    let mutating = |kind: Kind| {
        kind.with_version(admission("v1beta1").defaulted(policy)).with_version(admission("v1alpha1").defaulted(policy))
    };
    let webhooks = |kind: Kind| {
        kind.with_version(admission("v1").defaulted(webhooks))
            .with_version(admission("v1beta1").retired(16, 22).defaulted(webhooks_v1beta1))
    };
    let flow = |version| Version::new(&format!("flowcontrol.apiserver.k8s.io/{version}"));
    let assured = |version: Version| {
        version
            .defaulted(|level| priority_level(level, "assuredConcurrencyShares"))
            .reshaped(|level| level.shift_to_hub(SHARES), |level| level.shift_from_hub(SHARES))
    };
    let nominal = |version: Version| version.defaulted(|level| priority_level(level, "nominalConcurrencyShares"));
    vec![
        webhooks(extension("MutatingWebhookConfiguration", "mutatingwebhookconfigurations")),
        webhooks(extension("ValidatingWebhookConfiguration", "validatingwebhookconfigurations")),
        validating(extension("ValidatingAdmissionPolicy", "validatingadmissionpolicies")),
        validating(extension("ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings")),
        mutating(extension("MutatingAdmissionPolicy", "mutatingadmissionpolicies")),
        mutating(extension("MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings")),
        extension("APIService", "apiservices")
            .with_version(Version::new("apiregistration.k8s.io/v1").defaulted(api_service))
            .with_version(Version::new("apiregistration.k8s.io/v1beta1").retired(19, 22).defaulted(api_service)),
        Kind::new("FlowSchema", "flowschemas")
            .with_version(flow("v1").defaulted(flow_schema))
            .with_version(flow("v1beta3").retired(29, 32).defaulted(flow_schema))
            .with_version(flow("v1beta2").retired(26, 29).defaulted(flow_schema))
            .with_version(flow("v1beta1").retired(23, 26).defaulted(flow_schema)),
        Kind::new("PriorityLevelConfiguration", "prioritylevelconfigurations")
            .with_version(nominal(flow("v1")))
            .with_version(nominal(flow("v1beta3").retired(29, 32)).reshaped(unmark_zero_shares, mark_zero_shares))
            .with_version(assured(flow("v1beta2").retired(26, 29)))
            .with_version(assured(flow("v1beta1").retired(23, 26))),
    ]
}

fn selectors(matching: &mut Value) {
    matching.fill("matchPolicy", "Equivalent");
    matching.fill("namespaceSelector", json!({}));
    matching.fill("objectSelector", json!({}));
    for rules in ["rules[]", "resourceRules[]", "excludeResourceRules[]"] {
        matching.each(rules, |rule| rule.fill("scope", "*"));
    }
}

fn webhooks(configuration: &mut Value) {
    let mutates = configuration["kind"] == "MutatingWebhookConfiguration";
    configuration.each("webhooks[]", |webhook| {
        selectors(webhook);
        webhook.fill("failurePolicy", "Fail");
        webhook.fill("timeoutSeconds", 10);
        webhook.each("clientConfig.service", |service| service.fill("port", 443));
        if mutates {
            webhook.fill("reinvocationPolicy", "Never");
        }
    });
}

fn webhooks_v1beta1(configuration: &mut Value) {
    configuration.each("webhooks[]", |webhook| {
        webhook.fill("failurePolicy", "Ignore");
        webhook.fill("matchPolicy", "Exact");
        webhook.fill("sideEffects", "Unknown");
        webhook.fill("timeoutSeconds", 30);
        webhook.fill("admissionReviewVersions", json!(["v1beta1"]));
    });
    webhooks(configuration);
}

/// For admission policies and their bindings.
fn policy(object: &mut Value) {
    if object["kind"].as_str().is_some_and(|kind| kind.ends_with("Policy")) {
        object.fill("spec.failurePolicy", "Fail");
    }
    object.each("spec.matchConstraints", selectors);
    object.each("spec.matchResources", selectors);
}

fn api_service(object: &mut Value) {
    object.each("spec.service", |service| service.fill("port", 443));
}

fn flow_schema(schema: &mut Value) {
    schema.fill("spec.matchingPrecedence", 1000);
}

fn priority_level(level: &mut Value, shares: &str) {
    level.each("spec.exempt", |exempt| {
        exempt.fill("nominalConcurrencyShares", 0);
        exempt.fill("lendablePercent", 0);
    });
    level.each("spec.limited", |limited| {
        limited.fill(shares, 30);
        limited.fill("lendablePercent", 0);
        limited.each("limitResponse.queuing", |queuing| {
            queuing.fill("handSize", 8);
            queuing.fill("queues", 64);
            queuing.fill("queueLengthLimit", 50);
        });
    });
}

fn mark_zero_shares(level: &mut Value) {
    if level.at("spec.limited.nominalConcurrencyShares") == 0 {
        level.annotate(ZERO_SHARES_ANNOTATION, String::new());
    }
}

fn unmark_zero_shares(level: &mut Value) {
    level.each("metadata.annotations", |annotations| {
        annotations.as_object_mut().and_then(|annotations| annotations.remove(ZERO_SHARES_ANNOTATION));
    });
}

//! CustomResourceDefinition. The hub has the shape of `v1`.

use serde_json::{Value, json};

use super::tree::{Moves, Tree};
use crate::{Kind, Version};

/// What `v1beta1` says once in `spec` when it is the same for all versions, and its name in each version.
const SHARED: &Moves = &[
    ("validation", "schema"),
    ("subresources", "subresources"),
    ("additionalPrinterColumns", "additionalPrinterColumns"),
    ("selectableFields", "selectableFields"),
];
const WEBHOOK: &Moves = &[
    ("conversion.webhookClientConfig", "conversion.webhook.clientConfig"),
    ("conversion.conversionReviewVersions", "conversion.webhook.conversionReviewVersions"),
];
const COLUMNS: &str = "versions[].additionalPrinterColumns[]";

pub(super) fn kinds() -> Vec<Kind> {
    let v1beta1 = Version::new("apiextensions.k8s.io/v1beta1")
        .retired(16, 22)
        .defaulted(v1beta1_defaults)
        .reshaped(|definition| definition.each("spec", to_hub), |definition| definition.each("spec", from_hub));
    vec![
        Kind::new("CustomResourceDefinition", "customresourcedefinitions")
            .with_short_names(&["crd", "crds"])
            .with_category("api-extensions")
            .with_version(Version::new("apiextensions.k8s.io/v1").defaulted(defaults))
            .with_version(v1beta1),
    ]
}

fn defaults(definition: &mut Value) {
    if let Some(kind) = definition.at("spec.names.kind").as_str().map(str::to_owned) {
        definition.fill("spec.names.singular", kind.to_lowercase());
        definition.fill("spec.names.listKind", kind + "List");
    }
    definition.fill("spec.conversion.strategy", "None");
    definition.each("spec.conversion.webhook.clientConfig.service", |service| service.fill("port", 443));
    let mut versions = definition.at("spec.versions").as_array().into_iter().flatten();
    if let Some(stored) = versions.find(|version| version["storage"] == true).map(|version| version["name"].clone()) {
        definition.fill("status.storedVersions", vec![stored]);
    }
}

fn v1beta1_defaults(definition: &mut Value) {
    definition.each("spec", |spec| {
        spec.fill("scope", "Namespaced");
        spec.fill("preserveUnknownFields", true);
        if let Some(name) = spec.get("version").cloned() {
            spec.fill("versions", json!([{"name": name, "served": true, "storage": true}]));
        }
        if let Some(name) = spec["versions"][0].get("name").cloned() {
            spec.fill("version", name);
        }
        if spec.at("conversion.strategy") == "Webhook" {
            spec.fill("conversion.conversionReviewVersions", json!(["v1beta1"]));
        }
        spec.each("conversion.webhookClientConfig.service", |service| service.fill("port", 443));
    });
    defaults(definition);
}

fn to_hub(spec: &mut Value) {
    if spec["versions"][0].is_object() {
        if spec["version"] == spec["versions"][0]["name"] {
            spec.cut("version");
        }
        for (shared, own) in SHARED {
            if let Some(value) = spec.cut(shared).filter(|value| !value.is_null()) {
                spec.each("versions[]", |version| version.fill(own, value.clone()));
            }
        }
    }
    spec.each(COLUMNS, |column| column.shift("JSONPath", "jsonPath"));
    spec.shift_to_hub(WEBHOOK);
    if spec["preserveUnknownFields"] == false {
        spec.cut("preserveUnknownFields");
    }
}

fn from_hub(spec: &mut Value) {
    spec.fill("preserveUnknownFields", false);
    spec.shift_from_hub(WEBHOOK);
    spec.each(COLUMNS, |column| column.shift("jsonPath", "JSONPath"));
    for (shared, own) in SHARED {
        let Some(first) = spec["versions"][0].get(own).cloned() else { continue };
        if spec["versions"].as_array().into_iter().flatten().all(|version| version[own] == first) {
            spec.each("versions[]", |version| _ = version.cut(own));
            spec.put(shared, first);
        }
    }
}

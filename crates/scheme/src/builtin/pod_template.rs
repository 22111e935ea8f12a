//! The defaults of a Pod template, which are the same in every version of every kind that has one.

use serde_json::{Value, json};

use super::tree::Tree;

const READABLE_BY_ALL: i32 = 0o644;

pub(super) fn defaults(template: &mut Value) {
    template.each("spec", |spec| {
        spec.fill("dnsPolicy", "ClusterFirst");
        spec.fill("restartPolicy", "Always");
        spec.fill("schedulerName", "default-scheduler");
        spec.fill("securityContext", json!({}));
        spec.fill("terminationGracePeriodSeconds", 30);
        for (name, alias) in [("serviceAccountName", "serviceAccount"), ("serviceAccount", "serviceAccountName")] {
            if let Some(account) = spec.get(name).filter(|account| account.is_string()).cloned() {
                spec.fill(alias, account);
            }
        }
        for list in ["initContainers[]", "containers[]", "ephemeralContainers[]"] {
            spec.each(list, container);
        }
        spec.each("volumes[]", volume);
    });
}

fn container(container: &mut Value) {
    container.fill("imagePullPolicy", pull_policy(container.at("image")));
    container.fill("terminationMessagePath", "/dev/termination-log");
    container.fill("terminationMessagePolicy", "File");
    container.each("ports[]", |port| port.fill("protocol", "TCP"));
    container.each("env[].valueFrom.fieldRef", field_reference);
    for name in ["livenessProbe", "readinessProbe", "startupProbe"] {
        container.each(name, probe);
    }
    for hook in ["lifecycle.postStart.httpGet", "lifecycle.preStop.httpGet"] {
        container.each(hook, http_request);
    }
}

/// An image with neither tag nor digest has the tag `latest`.
fn pull_policy(image: &Value) -> &'static str {
    let image = image.as_str().unwrap_or_default();
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    let tag = name.rsplit('/').next().and_then(|last| last.split_once(':')).map(|(_, tag)| tag);
    let is_latest = tag.map_or(digest.is_empty() && !name.is_empty(), |tag| tag == "latest");
    if is_latest { "Always" } else { "IfNotPresent" }
}

fn probe(probe: &mut Value) {
    for (field, value) in
        [("timeoutSeconds", 1), ("periodSeconds", 10), ("successThreshold", 1), ("failureThreshold", 3)]
    {
        if probe[field].is_null() || probe[field] == 0 {
            probe.put(field, value);
        }
    }
    probe.each("httpGet", http_request);
    probe.each("grpc", |call| call.fill("service", ""));
}

fn http_request(request: &mut Value) {
    request.fill("path", "/");
    request.fill("scheme", "HTTP");
}

fn field_reference(reference: &mut Value) {
    reference.fill("apiVersion", "v1");
}

fn volume(volume: &mut Value) {
    if volume.as_object().is_some_and(|members| members.keys().all(|key| key == "name")) {
        volume.put("emptyDir", json!({}));
    }
    for source in ["secret", "configMap", "downwardAPI", "projected"] {
        volume.each(source, |source| source.fill("defaultMode", READABLE_BY_ALL));
    }
    volume.each("downwardAPI.items[].fieldRef", field_reference);
    volume.each("projected.sources[].downwardAPI.items[].fieldRef", field_reference);
    volume.each("projected.sources[].serviceAccountToken", |token| token.fill("expirationSeconds", 3600));
    volume.each("ephemeral.volumeClaimTemplate.spec", |claim| claim.fill("volumeMode", "Filesystem"));
    volume.each("azureDisk", |disk| disk.fill("readOnly", false));
    for (source, field, value) in [
        ("hostPath", "type", ""),
        ("azureDisk", "cachingMode", "ReadWrite"),
        ("azureDisk", "fsType", "ext4"),
        ("azureDisk", "kind", "Shared"),
        ("iscsi", "iscsiInterface", "default"),
        ("rbd", "keyring", "/etc/ceph/keyring"),
        ("rbd", "pool", "rbd"),
        ("rbd", "user", "admin"),
        ("scaleIO", "fsType", "xfs"),
        ("scaleIO", "storageMode", "ThinProvisioned"),
    ] {
        volume.each(source, |source| source.fill(field, value));
    }
}

//! RBAC, certificates and Pod security policies. Each hub has the shape of the preferred version.

use serde_json::{Value, json};

use super::tree::Tree;
use crate::{Kind, Version};

const RBAC: &str = "rbac.authorization.k8s.io";

pub(super) fn kinds() -> Vec<Kind> {
    let v1 = || Version::new("rbac.authorization.k8s.io/v1");
    let v1beta1 = || Version::new("rbac.authorization.k8s.io/v1beta1").retired(17, 22);
    let v1alpha1 = || Version::new("rbac.authorization.k8s.io/v1alpha1").removed(23);
    let role = |kind: Kind| kind.with_version(v1()).with_version(v1beta1()).with_version(v1alpha1());
    let binding = |kind: Kind| {
        kind.with_version(v1().defaulted(binding_defaults))
            .with_version(v1beta1().defaulted(binding_defaults))
            .with_version(v1alpha1().defaulted(binding_v1alpha1).reshaped(subjects_to_hub, subjects_from_hub))
    };
    vec![
        role(Kind::new("Role", "roles").namespaced()),
        role(Kind::new("ClusterRole", "clusterroles")),
        binding(Kind::new("RoleBinding", "rolebindings").namespaced()),
        binding(Kind::new("ClusterRoleBinding", "clusterrolebindings")),
        Kind::new("CertificateSigningRequest", "certificatesigningrequests")
            .with_short_names(&["csr"])
            .with_version(Version::new("certificates.k8s.io/v1"))
            .with_version(Version::new("certificates.k8s.io/v1beta1").retired(19, 22).defaulted(signing_request)),
        Kind::new("ClusterTrustBundle", "clustertrustbundles")
            .with_version(Version::new("certificates.k8s.io/v1beta1"))
            .with_version(Version::new("certificates.k8s.io/v1alpha1").retired(34, 37)),
        Kind::new("PodCertificateRequest", "podcertificaterequests")
            .namespaced()
            .with_version(Version::new("certificates.k8s.io/v1alpha1")),
        Kind::new("PodSecurityPolicy", "podsecuritypolicies")
            .with_short_names(&["psp"])
            .with_version(Version::new("policy/v1beta1").retired(21, 25).defaulted(security_policy))
            .with_version(Version::new("extensions/v1beta1").retired(11, 16).defaulted(security_policy)),
    ]
}

fn is_user_or_group(subject: &Value) -> bool {
    subject["kind"] == "User" || subject["kind"] == "Group"
}

fn binding_defaults(binding: &mut Value) {
    binding.fill("roleRef.apiGroup", RBAC);
    binding.each("subjects[]", |subject| {
        if is_user_or_group(subject) {
            subject.fill("apiGroup", RBAC);
        }
    });
}

/// `v1alpha1` names a subject's version where later versions name its group.
fn usual_version(subject: &Value) -> Option<&'static str> {
    let of_account = (subject["kind"] == "ServiceAccount").then_some("v1");
    of_account.or(is_user_or_group(subject).then_some("rbac.authorization.k8s.io/v1alpha1"))
}

fn binding_v1alpha1(binding: &mut Value) {
    binding.fill("roleRef.apiGroup", RBAC);
    binding.each("subjects[]", |subject| {
        usual_version(subject).into_iter().for_each(|version| subject.fill("apiVersion", version));
    });
}

/// The usual version and group come back as defaults. Any other stays, as a field that the version does not know.
fn subjects_to_hub(binding: &mut Value) {
    binding.each("subjects[]", |subject| {
        if subject["apiVersion"].as_str() == usual_version(subject) {
            subject.cut("apiVersion");
        }
    });
}

fn subjects_from_hub(binding: &mut Value) {
    binding.each("subjects[]", |subject| {
        if is_user_or_group(subject) && subject["apiGroup"] == RBAC {
            subject.cut("apiGroup");
        }
    });
}

fn signing_request(request: &mut Value) {
    request.fill("spec.usages", json!(["digital signature", "key encipherment"]));
    request.each("status.conditions[]", |condition| condition.fill("status", "True"));
}

fn security_policy(policy: &mut Value) {
    policy.fill("spec.allowPrivilegeEscalation", true);
}

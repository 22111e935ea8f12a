//! The names that identify a cluster, a type and an object.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use compact_str::CompactString;

/// The form of most objects' names.
pub fn is_dns_subdomain(text: &str) -> bool {
    let plain = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit();
    let is_valid = |part: &str| {
        part.starts_with(plain) && part.ends_with(plain) && part.chars().all(|each| plain(each) || each == '-')
    };
    text.len() <= 253 && text.split('.').all(is_valid)
}

/// The form of a Namespace's or a Service's name.
pub fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && !text.contains('.') && is_dns_subdomain(text)
}

/// The form of a label's value, and of its key after any prefix.
pub fn is_label_name(text: &str) -> bool {
    let plain = |character: char| character.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(plain)
        && text.ends_with(plain)
        && text.chars().all(|each| plain(each) || "-_.".contains(each))
}

/// The group, which is empty for the core one, and the version.
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// A cluster's name: a DNS subdomain, so that it fits in a URL path and an object name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClusterName(Arc<str>);

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} cannot name a cluster: use at most 253 lower-case letters, digits, `-` and `.`, \
     with a letter or digit at each end"
)]
pub struct InvalidClusterName(String);

impl ClusterName {
    pub fn new(name: &str) -> Result<Self, InvalidClusterName> {
        if is_dns_subdomain(name) { Ok(Self(name.into())) } else { Err(InvalidClusterName(name.to_owned())) }
    }
}

impl Deref for ClusterName {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for ClusterName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ClusterName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// A type's identity, whatever its version. Types that moved between groups have their present group.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupResource {
    group: CompactString,
    resource: CompactString,
}

impl GroupResource {
    pub fn new(group: &str, resource: &str) -> Self {
        let group = match (group, resource) {
            ("extensions", "deployments" | "daemonsets" | "replicasets") => "apps",
            ("extensions", "ingresses" | "networkpolicies") => "networking.k8s.io",
            ("extensions", "podsecuritypolicies") => "policy",
            ("events.k8s.io", "events") => "",
            _ => group,
        };
        Self { group: group.into(), resource: resource.into() }
    }

    /// Empty for the core group.
    pub fn group(&self) -> &str {
        &self.group
    }

    pub fn resource(&self) -> &str {
        &self.resource
    }
}

/// As kubectl writes it: `pods`, `deployments.apps`.
impl fmt::Display for GroupResource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group() {
            "" => formatter.write_str(&self.resource),
            group => write!(formatter, "{}.{group}", self.resource),
        }
    }
}

/// One cluster's objects of one type: the unit that is listed, watched and checkpointed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Partition {
    pub cluster: ClusterName,
    pub resource: GroupResource,
    /// The `apiVersion` of a second copy of the same objects, which collections, counts and history leave out.
    pub extra_version: Option<CompactString>,
}

/// An object's identity within its [`Partition`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectKey {
    /// Empty for a cluster-scoped object.
    pub namespace: CompactString,
    pub name: CompactString,
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace.as_str() {
            "" => formatter.write_str(&self.name),
            namespace => write!(formatter, "{namespace}/{}", self.name),
        }
    }
}

/// A member cluster's resourceVersion. It has no order, and means nothing in another cluster.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceVersion(pub CompactString);

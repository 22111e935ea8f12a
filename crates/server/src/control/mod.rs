//! The control API, at the root: our own resources, read and written as kube-apiserver does custom ones.
//!
//! `endpoint` picks the verb, and `write` has the sequence that every kind goes through.

mod admission;
mod decode;
mod delete;
mod descriptors;
mod endpoint;
mod given;
mod metadata;
pub(crate) mod openapi;
mod options;
mod patch;
mod pedia_cluster;
mod read;
mod submission;
mod watch;
mod write;

use std::sync::Arc;

use portolan_model::ResourceType;
use portolan_scheme::Scheme;

use crate::discovery::Served;
use crate::fleet::Collections;
use crate::route::QUERY_API_VERSION;
pub use admission::{WebhookFileError, Webhooks};
pub(crate) use decode::Document;
pub(crate) use endpoint::serve;
pub(crate) use metadata::new_uid;
pub(crate) use pedia_cluster::RESOURCE as PEDIA_CLUSTERS;
pub(crate) use portolan_scheme::validation::{Causes, Fault};

/// Says where an object that is not stored here comes from.
const ORIGIN_LABEL: &str = "portolan.dev/origin";
const VERBS: [&str; 8] = ["delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"];

pub struct ControlApi {
    /// Its typed kinds are the ones served.
    pub scheme: Scheme,
    /// The host cluster's URL. With one, our own resources are kept there, and nothing is written here.
    pub host: Option<String>,
    pub webhooks: Webhooks,
    pub collections: Collections,
}

impl Default for ControlApi {
    fn default() -> Self {
        Self {
            scheme: Scheme::standard().clone(),
            host: None,
            webhooks: Webhooks::default(),
            collections: Collections::default(),
        }
    }
}

pub(crate) fn resources(scheme: &Scheme) -> Vec<Served> {
    let served = |api_version: &str, resource: &str, kind: &str, verbs| {
        let (group, version) = api_version.split_once('/').unwrap_or_default();
        let [group, version, resource, singular, kind] =
            [group, version, resource, &kind.to_lowercase(), kind].map(String::from);
        Served {
            is_partial: false,
            resource_type: Arc::new(ResourceType {
                group,
                version,
                resource,
                singular,
                kind,
                ..ResourceType::default()
            }),
            verbs,
            subresources: Vec::new(),
        }
    };
    let mut all = vec![
        served("clusterpedia.io/v1beta1", "collectionresources", "CollectionResource", &["get", "list"]),
        served("clusterpedia.io/v1beta1", "resources", "Resources", &["get"]),
        served(QUERY_API_VERSION, "changes", "Change", &["get"]),
        served("meta.appscode.com/v1alpha1", "graphfinders", "GraphFinder", &["create"]),
        served("meta.appscode.com/v1alpha1", "pathfinders", "PathFinder", &["create"]),
        served(QUERY_API_VERSION, "counts", "Counts", &["get"]),
        served(QUERY_API_VERSION, "relatedobjects", "RelatedObjects", &["get"]),
        served(QUERY_API_VERSION, "diffs", "Diff", &["get"]),
        served(QUERY_API_VERSION, "explanations", "Explanation", &["get"]),
        served(QUERY_API_VERSION, "summaries", "Summary", &["get"]),
        served(QUERY_API_VERSION, "textmatches", "TextMatch", &["get"]),
        served(QUERY_API_VERSION, "unresolvedreferences", "UnresolvedReference", &["get"]),
        served("meta.k8s.appscode.com/v1alpha1", "resourcegraphs", "ResourceGraph", &["create"]),
        served("meta.k8s.appscode.com/v1alpha1", "resourcequeries", "ResourceQuery", &["create"]),
    ];
    for version in scheme.typed_kinds().flat_map(|kind| kind.versions()) {
        all.push(Served::registered(scheme, version.resource_type(), &VERBS));
    }
    all
}

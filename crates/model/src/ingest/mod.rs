//! Turns an object as a source wrote it into the form that is stored.

mod copies;
mod credentials;
mod managed_fields;
mod paths;
mod pruning;
mod redaction;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::CompactString;
use ring::hmac;

use crate::facts::{self, Facts};
use crate::json::{self, Json, JsonError};
use crate::{CLUSTER_ANNOTATION, ClusterName, FieldPath, GroupResource, Object, ObjectKey, ResourceType, managers};
use credentials::Credentials;
pub use paths::RedactedPath;
pub use pruning::Pruning;
pub use redaction::HASH_ANNOTATION;
use redaction::{Redaction, bind_hash, hash_in};

/// kubectl keeps the manifest that it applied in this annotation.
pub const LAST_APPLIED_ANNOTATION: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The settings that hold for every cluster and type.
#[derive(Clone)]
pub struct IngestRules {
    pub store_secret_values: bool,
    pub keep_managed_fields: bool,
    /// The namespace whose Secrets may hold PediaClusters' credentials, and so are emptied even so.
    pub credentials_namespace: Option<String>,
    pub redacted_paths: Vec<RedactedPath>,
    pub max_object_bytes: usize,
    pub max_nesting: usize,
    /// Keys the hash that stands in for emptied values. It belongs to the store, so that hashes outlast a restart.
    pub hash_key: [u8; 32],
    /// How each stored type has been pruned so far. The store's scrub fills it in.
    pub stored_prunings: Arc<BTreeMap<GroupResource, Pruning>>,
}

impl IngestRules {
    pub const DEFAULT_MAX_OBJECT_BYTES: usize = 16 << 20;
    pub const DEFAULT_MAX_NESTING: usize = 512;

    pub fn new(hash_key: [u8; 32]) -> Self {
        Self {
            store_secret_values: false,
            keep_managed_fields: false,
            credentials_namespace: None,
            redacted_paths: Vec::new(),
            max_object_bytes: Self::DEFAULT_MAX_OBJECT_BYTES,
            max_nesting: Self::DEFAULT_MAX_NESTING,
            hash_key,
            stored_prunings: Arc::default(),
        }
    }

    fn paths_in(&self, resource: &GroupResource) -> Vec<FieldPath> {
        self.redacted_paths.iter().filter(|each| (each.applies_to)(resource)).map(|each| each.path.clone()).collect()
    }
}

const LONGEST_NAME: usize = 1024;
const LONGEST_NAMESPACE: usize = 253;

#[derive(Debug, thiserror::Error)]
pub enum IngestError {
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error("it has no metadata.name")]
    Unnamed,
    #[error(
        "its name has over {LONGEST_NAME} bytes, or its namespace over {LONGEST_NAMESPACE}, which a database cannot index"
    )]
    LongName,
    #[error("it has {size} bytes, and the limit is {limit}; raise --max-object-size to store it")]
    TooLarge { size: usize, limit: usize },
}

/// Prepares the objects of one type from one cluster.
pub struct Ingest {
    /// `{"kind":…,"apiVersion":…,"metadata":{`
    opening: String,
    cluster: ClusterName,
    namespaced: bool,
    pruning: Pruning,
    paths: Vec<FieldPath>,
    path_generations: Vec<Vec<FieldPath>>,
    credentials: Credentials,
    facts: facts::Finder,
    trusts_facts: bool,
    hash_key: hmac::Key,
    rules: IngestRules,
}

impl Ingest {
    pub fn new(cluster: &ClusterName, resource_type: &ResourceType, rules: &IngestRules) -> Self {
        let resource = resource_type.group_resource();
        let (pruning, paths) = (Pruning::new(&resource, rules), rules.paths_in(&resource));
        Self {
            opening: opening(&resource_type.kind, &resource_type.api_version()),
            cluster: cluster.clone(),
            namespaced: resource_type.namespaced,
            path_generations: pruning.by_generation(&paths),
            pruning,
            paths,
            credentials: Credentials::new(&resource, rules),
            facts: facts::Finder::new(resource_type),
            trusts_facts: false,
            hash_key: hmac::Key::new(hmac::HMAC_SHA256, &rules.hash_key),
            rules: rules.clone(),
        }
    }

    /// For files, which may be a dump of Portolan's own copy: what its facts came from is gone, so they are kept.
    /// In a cluster anyone can write such annotations, and they are dropped.
    pub fn trusting_facts(self) -> Self {
        Self { trusts_facts: true, ..self }
    }

    pub fn pruning(&self) -> &Pruning {
        &self.pruning
    }

    /// Checks and prunes `source`, and adds its kind, version, cluster and facts.
    pub fn object(&self, source: &[u8]) -> Result<Object, IngestError> {
        self.prepare_source(&json::compact(source, self.rules.max_nesting)?)
    }

    fn prepare_source(&self, source: &str) -> Result<Object, IngestError> {
        let root = Json::new(source);
        let kept = self.trusts_facts.then(|| Facts::kept_in(root)).flatten();
        self.prepare(source, &self.opening, &kept.unwrap_or_else(|| self.facts.find(root)))
    }

    /// Prunes a stored body again. It keeps its facts, and its own version, which the cluster may have left behind.
    pub fn stored_again(&self, body: &str) -> Result<Object, IngestError> {
        let [kind, api_version] = Json::new(body).pick(["kind", "apiVersion"]).map(Json::str_or_empty);
        let body = json::compact(body.as_bytes(), self.rules.max_nesting)?;
        self.prepare(&body, &opening(&kind, &api_version), &Facts::kept_in(Json::new(&body)).unwrap_or_default())
    }

    fn prepare(&self, source: &str, opening: &str, facts: &Facts) -> Result<Object, IngestError> {
        // All paths are read from the source: one's filter may test a value that another empties.
        let (mut body, manager) = self.prune(source, opening, &self.paths, None);
        if let Some(hash) = self.chained_hash(source, opening)
            && let Some(place) = hash_in(&body).map(|own| paths::place_in(&body, own))
        {
            body.replace_range(place, &hash);
        }
        if self.rules.keep_managed_fields
            && let Some(entries) = Json::new(source).get("metadata").member("managedFields")
        {
            managed_fields::restore(&mut body, entries);
        }
        // After all that empties values, so that facts neither are taken for copies of them nor count in their hash.
        if !facts.as_members().is_empty() {
            let annotations = paths::place_in(&body, Json::new(&body).get("metadata").get("annotations"));
            body.insert_str(annotations.start + 1, facts.as_members());
        }
        if body.len() > self.rules.max_object_bytes {
            return Err(IngestError::TooLarge { size: body.len(), limit: self.rules.max_object_bytes });
        }
        let mut object = Object::from_stored(body);
        object.manager = manager;
        match &object.key {
            key if key.name.is_empty() => Err(IngestError::Unnamed),
            key if key.name.len() > LONGEST_NAME || key.namespace.len() > LONGEST_NAMESPACE => {
                Err(IngestError::LongName)
            }
            _ => Ok(object),
        }
    }

    /// Also returns the field manager that wrote last.
    fn prune(
        &self,
        source: &str,
        opening: &str,
        paths: &[FieldPath],
        earlier_hash: Option<&str>,
    ) -> (String, Option<CompactString>) {
        let emptied = paths::empty(source, paths);
        let (source, at_paths) = emptied.as_ref().map_or((source, &[][..]), |(source, values)| (source, values));
        let root = Json::new(source);
        let redaction = Redaction::of(root, at_paths, earlier_hash, &self.pruning, &self.hash_key);
        let mut body = String::with_capacity(source.len().min(8 << 10) + opening.len() + 128);
        body.push_str(opening);
        let manager = self.write_metadata(&mut body, root.get("metadata"), &redaction);
        for (key, value) in root.raw_members() {
            if !matches!(&*key, "kind" | "apiVersion" | "metadata") {
                push_key(&mut body, &key);
                redaction.write_member(&mut body, &key, value);
            }
        }
        body.push('}');
        // Last, and from the body alone: a body that was stored without this step then comes to what its source does.
        let body = self.credentials.remove(body, &self.pruning, &self.hash_key);
        (bind_hash(body, &self.hash_key), manager.map(Into::into))
    }

    /// A stored body has only a hash of the values that it lost, so a path that is added later can only extend that
    /// hash. A source is hashed in the same steps, or its next write would pass for a change of those values.
    fn chained_hash(&self, source: &str, opening: &str) -> Option<String> {
        let (first, later) = self.path_generations.split_first()?;
        later.iter().find_map(|paths| paths::empty(source, paths))?;
        let extend = |body: String, paths: &Vec<_>| self.prune(&body, opening, paths, hash_in(&body).map(Json::raw)).0;
        let body = later.iter().fold(self.prune(source, opening, first, None).0, extend);
        hash_in(&body).map(|hash| hash.raw().to_owned())
    }

    /// As [`Ingest::object`], for a watch event: it also keeps what [`Object::manager_since`] needs.
    pub fn changed_object(&self, source: Json<'_>) -> Result<Object, IngestError> {
        // The event was checked, but for its nesting, which takes a bracket for each level.
        let text = source.raw();
        let brackets = [b'{', b'['].map(|bracket| memchr::memchr_iter(bracket, text.as_bytes()).count());
        let is_shallow = brackets[0] + brackets[1] <= self.rules.max_nesting;
        let mut object = if is_shallow { self.prepare_source(text) } else { self.object(text.as_bytes()) }?;
        object.managed_fields = source.get("metadata").member("managedFields").map(|entries| entries.raw().into());
        Ok(object)
    }

    /// The key that [`Ingest::object`] gives to this object, for one that is deleted or cannot be stored.
    pub fn key(&self, source: Json<'_>) -> ObjectKey {
        let [namespace, name] = source.get("metadata").pick(["namespace", "name"]);
        self.stored_key(ObjectKey { namespace: namespace.str_or_empty().into(), name: name.str_or_empty().into() })
    }

    /// The key under which an object that calls itself `given` is stored.
    pub fn stored_key(&self, given: ObjectKey) -> ObjectKey {
        ObjectKey { namespace: self.namespace(&given.namespace).into(), ..given }
    }

    /// Manifests may leave the namespace out, or give one to a cluster-scoped object. The API server mends both.
    fn namespace<'a>(&self, given: &'a str) -> &'a str {
        match given {
            _ if !self.namespaced => "",
            "" => "default",
            namespace => namespace,
        }
    }

    /// Returns the field manager that wrote last.
    fn write_metadata<'a>(&self, body: &mut String, metadata: Json<'a>, redaction: &Redaction) -> Option<Cow<'a, str>> {
        let (mut manager, mut namespace, mut annotations) = (None, None, None);
        for (key, value) in metadata.raw_members() {
            match &*key {
                "managedFields" => manager = managers::latest(Json::new(value), |_| true),
                // Of two equal keys the first counts, as it does for every other reader.
                "namespace" => namespace = namespace.or(Some(Json::new(value))),
                "annotations" => annotations = annotations.or(Some(Json::new(value))),
                _ => {
                    push_key(body, &key);
                    body.push_str(value);
                }
            }
        }
        let [namespace, annotations] = [namespace, annotations].map(|value| value.unwrap_or(Json::NULL));
        if self.namespaced {
            push_key(body, "namespace");
            json::push_string(body, self.namespace(&namespace.str_or_empty()));
        }
        push_key(body, "annotations");
        self.write_annotations(body, annotations, redaction);
        body.push('}');
        manager
    }

    fn write_annotations(&self, body: &mut String, annotations: Json<'_>, redaction: &Redaction) {
        body.push('{');
        let mut copies = redaction.copies_in(annotations).into_iter();
        for (key, value) in annotations.members() {
            let is_copy = copies.next() == Some(true);
            let replaced = key == CLUSTER_ANNOTATION || (key == HASH_ANNOTATION && redaction.hash().is_some());
            if !replaced && key != LAST_APPLIED_ANNOTATION && !key.starts_with(facts::PREFIX) {
                push_key(body, &key);
                body.push_str(if is_copy { "\"\"" } else { value.raw() });
            }
        }
        for (key, value) in [(HASH_ANNOTATION, redaction.hash()), (CLUSTER_ANNOTATION, Some(&*self.cluster))] {
            if let Some(value) = value {
                push_key(body, key);
                json::push_string(body, value);
            }
        }
        body.push('}');
    }
}

fn opening(kind: &str, api_version: &str) -> String {
    let mut opening = String::from("{\"kind\":");
    json::push_string(&mut opening, kind);
    opening.push_str(",\"apiVersion\":");
    json::push_string(&mut opening, api_version);
    opening + ",\"metadata\":{"
}

/// Starts a member of the object that `body` has open.
fn push_key(body: &mut String, key: &str) {
    if !body.ends_with('{') {
        body.push(',');
    }
    json::push_string(body, key);
    body.push(':');
}

#[cfg(test)]
mod tests;

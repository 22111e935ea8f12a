//! Empties the values of Secrets and PediaClusters, and their copies in annotations.
//!
//! Stored hashes come from here. If the way that they are made changed, history would show a change in every Secret.

use data_encoding::HEXLOWER;
use memchr::memmem;
use ring::hmac;

use super::copies::{self, SHORTEST_SOUGHT_INSIDE};
use super::paths::place_in;
use super::{Pruning, push_key};
use crate::json::{Json, JsonKind};

/// Changes when an emptied value does.
pub const HASH_ANNOTATION: &str = "portolan.dev/redacted-hash";

/// The digits in a hash of values alone.
const UNBOUND_DIGITS: usize = 32;
/// Fewer, which tells that a hash is [bound](bind_hash).
const BOUND_DIGITS: usize = 24;

/// Where a type keeps its secrets: in members of these top-level objects.
struct SecretFields {
    parents: &'static [&'static str],
    /// `None` for all of them.
    members: Option<&'static [&'static str]>,
}

const SECRET: SecretFields = SecretFields { parents: &["data", "stringData"], members: None };
const PEDIA_CLUSTER: SecretFields =
    SecretFields { parents: &["spec"], members: Some(&["kubeconfig", "tokenData", "certData", "keyData"]) };

impl SecretFields {
    fn hides(&self, member: &str) -> bool {
        self.members.is_none_or(|members| members.contains(&member))
    }
}

/// The secrets of one object.
#[derive(Default)]
pub(super) struct Redaction {
    fields: Option<&'static SecretFields>,
    /// Each value as written, and as it decodes or encodes.
    values: Vec<String>,
    /// Whether values were emptied at named paths too.
    has_paths: bool,
    hash: Option<String>,
}

impl Redaction {
    /// `at_paths` are the values that have been emptied already, and `earlier_hash` stands for those before them.
    pub(super) fn of(
        root: Json<'_>,
        at_paths: &[String],
        earlier_hash: Option<&str>,
        pruning: &Pruning,
        key: &hmac::Key,
    ) -> Self {
        let fields = match () {
            () if pruning.empties_secret_values(root) => Some(&SECRET),
            () if pruning.empties_cluster_credentials() => Some(&PEDIA_CLUSTER),
            () if at_paths.is_empty() => return Self::default(),
            () => None,
        };
        let parents =
            root.members().filter(|(parent, _)| fields.is_some_and(|fields| fields.parents.contains(&&**parent)));
        let mut hidden: Vec<_> = parents
            .flat_map(|(_, parent)| parent.members())
            .filter(|(member, value)| fields.is_some_and(|fields| fields.hides(member)) && !value.is_null())
            .map(|(member, value)| (member, value.text()))
            .filter(|(_, value)| !value.is_empty())
            .collect();
        hidden.sort();
        let mut values: Vec<_> = hidden.iter().flat_map(|(_, value)| copies::spellings(value)).collect();
        // These are often plain settings, and a short one such as `true` is in other annotations by chance.
        values.extend(at_paths.iter().filter(|value| value.len() >= SHORTEST_SOUGHT_INSIDE).cloned());
        let has_paths = !at_paths.is_empty();
        let parts = hidden.iter().flat_map(|(member, value)| [&**member, value]);
        let parts = earlier_hash.into_iter().chain(parts).chain(at_paths.iter().map(String::as_str));
        Self { fields, values, has_paths, hash: (has_paths || !hidden.is_empty()).then(|| hash_of(key, parts)) }
    }

    pub(super) fn hash(&self) -> Option<&str> {
        self.hash.as_deref()
    }

    /// Writes the value of the top-level member `key`.
    pub(super) fn write_member(&self, body: &mut String, key: &str, raw: &str) {
        let Some(fields) = self.fields.filter(|fields| fields.parents.contains(&key)) else {
            return body.push_str(raw);
        };
        let value = Json::new(raw);
        if value.kind() != JsonKind::Object {
            return body.push_str("null");
        }
        body.push('{');
        for (member, value) in value.members() {
            push_key(body, &member);
            body.push_str(if fields.hides(&member) { "\"\"" } else { value.raw() });
        }
        body.push('}');
    }

    /// For each annotation, whether it holds one of the values, or a copy of the object that may hold earlier ones.
    /// Empty if nothing is hidden.
    pub(super) fn copies_in(&self, annotations: Json<'_>) -> Vec<bool> {
        if self.fields.is_none() && !self.has_paths {
            return Vec::new();
        }
        let (names, texts): (Vec<_>, Vec<_>) = annotations.members().map(|(name, value)| (name, value.text())).unzip();
        let is_copy = |text: &str| {
            text.starts_with("H4sI")
                || self.fields.is_some_and(|fields| copies::has_member(text, fields.members.unwrap_or(fields.parents)))
                || (self.has_paths && copies::has_member(text, &["metadata"]))
        };
        let judged = names.iter().zip(&texts).zip(copies::held_in(&texts, &self.values));
        // A token Secret's `namespace` value is often also its account's name, and is no secret.
        let is_exempt = |name: &str| name.starts_with("kubernetes.io/service-account.");
        judged.map(|((name, text), holds)| !is_exempt(name) && (holds || is_copy(text))).collect()
    }
}

pub(super) fn hash_in(body: &str) -> Option<Json<'_>> {
    Json::new(body).get("metadata").get("annotations").member(HASH_ANNOTATION)
}

pub(super) fn hash_of<'a>(key: &hmac::Key, parts: impl Iterator<Item = &'a str>) -> String {
    let mut signer = hmac::Context::with_key(key);
    for part in parts {
        signer.update(&(part.len() as u64).to_le_bytes());
        signer.update(part.as_bytes());
    }
    HEXLOWER.encode(&signer.sign().as_ref()[..UNBOUND_DIGITS / 2])
}

/// Ties the body's hash to its namespace and name. Otherwise whoever may write any Secret could put a guess in it, and
/// compare its hash with another's. The cluster is left out, so that a diff can compare namesakes.
///
/// It needs no value, so a body that was stored with an unbound hash comes to what its source does.
pub(super) fn bind_hash(mut body: String, key: &hmac::Key) -> String {
    // Few objects have one, and this is quicker than reading their metadata.
    let hash = memmem::find(body.as_bytes(), HASH_ANNOTATION.as_bytes()).and_then(|_| hash_in(&body));
    if let Some(hash) = hash.filter(|hash| hash.str_or_empty().len() == UNBOUND_DIGITS) {
        let [namespace, name] = Json::new(&body).get("metadata").pick(["namespace", "name"]).map(Json::str_or_empty);
        let bound = hash_of(key, [&*namespace, &*name, hash.raw()].into_iter());
        let place = place_in(&body, hash);
        body.replace_range(place, &format!("\"{}\"", &bound[..BOUND_DIGITS]));
    }
    body
}

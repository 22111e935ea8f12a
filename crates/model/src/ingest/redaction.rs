//! Empties the values that must not be stored, and finds their copies in annotations.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use data_encoding::HEXLOWER;
use ring::hmac;

use super::{Pruning, push_key};
use crate::json::{Json, JsonKind};

/// Changes when an emptied value does.
pub const HASH_ANNOTATION: &str = "portolan.dev/redacted-hash";

/// Shorter values, such as `true` or a port, turn up inside unrelated annotations by chance.
const SHORTEST_SOUGHT_INSIDE: usize = 6;

/// Where a type keeps its secrets: in members of these top-level objects.
struct Hiding {
    parents: &'static [&'static str],
    /// `None` for all of them.
    members: Option<&'static [&'static str]>,
}

const SECRET: Hiding = Hiding { parents: &["data", "stringData"], members: None };
const PEDIA_CLUSTER: Hiding =
    Hiding { parents: &["spec"], members: Some(&["kubeconfig", "tokenData", "certData", "keyData"]) };

impl Hiding {
    fn hides(&self, member: &str) -> bool {
        self.members.is_none_or(|members| members.contains(&member))
    }
}

/// The secrets of one object.
#[derive(Default)]
pub(super) struct Redaction {
    hiding: Option<&'static Hiding>,
    /// Each value as written, and as it decodes or encodes.
    values: Vec<String>,
    /// Whether values were emptied at named paths too.
    has_paths: bool,
    hash: Option<String>,
}

impl Redaction {
    /// `at_paths` are the values that have been emptied already.
    pub(super) fn of(root: Json<'_>, at_paths: &[String], pruning: &Pruning, key: &hmac::Key) -> Self {
        let hiding = match () {
            () if pruning.empties_secret_values(root) => Some(&SECRET),
            () if pruning.empties_cluster_credentials() => Some(&PEDIA_CLUSTER),
            () if at_paths.is_empty() => return Self::default(),
            () => None,
        };
        let parents =
            root.members().filter(|(parent, _)| hiding.is_some_and(|hiding| hiding.parents.contains(&&**parent)));
        let mut hidden: Vec<_> = parents
            .flat_map(|(_, parent)| parent.members())
            .filter(|(member, value)| hiding.is_some_and(|hiding| hiding.hides(member)) && !value.is_null())
            .map(|(member, value)| (member, value.text()))
            .filter(|(_, value)| !value.is_empty())
            .collect();
        hidden.sort();
        let (mut signer, mut values) = (hmac::Context::with_key(key), Vec::new());
        for (member, value) in &hidden {
            for part in [member, value] {
                signer.update(&(part.len() as u64).to_le_bytes());
                signer.update(part.as_bytes());
            }
            let decoded = BASE64_STANDARD.decode(value.as_bytes()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            values.extend(decoded.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()));
            values.extend([value.to_string(), BASE64_STANDARD.encode(value.as_bytes())]);
        }
        for value in at_paths {
            signer.update(&(value.len() as u64).to_le_bytes());
            signer.update(value.as_bytes());
        }
        // These are often plain settings, and a short one such as `true` is in other annotations by chance.
        values.extend(at_paths.iter().filter(|value| value.len() >= SHORTEST_SOUGHT_INSIDE).cloned());
        let has_paths = !at_paths.is_empty();
        let hex = |tag: hmac::Tag| HEXLOWER.encode(&tag.as_ref()[..16]);
        Self { hiding, values, has_paths, hash: (has_paths || !hidden.is_empty()).then(|| hex(signer.sign())) }
    }

    pub(super) fn hash(&self) -> Option<&str> {
        self.hash.as_deref()
    }

    /// Writes the value of the top-level member `key`.
    pub(super) fn write_member(&self, body: &mut String, key: &str, raw: &str) {
        let Some(hiding) = self.hiding.filter(|hiding| hiding.parents.contains(&key)) else {
            return body.push_str(raw);
        };
        let value = Json::new(raw);
        if value.kind() != JsonKind::Object {
            return body.push_str("null");
        }
        body.push('{');
        for (member, value) in value.members() {
            push_key(body, &member);
            body.push_str(if hiding.hides(&member) { "\"\"" } else { value.raw() });
        }
        body.push('}');
    }

    /// Whether an annotation holds one of the values, or a copy of the object that may hold earlier ones.
    pub(super) fn is_copied_in(&self, annotation: &str, value: Json<'_>) -> bool {
        if self.hiding.is_none() && !self.has_paths {
            return false;
        }
        // A token Secret's `namespace` value is often also its account's name, and is no secret.
        if annotation.starts_with("kubernetes.io/service-account.") {
            return false;
        }
        let text = value.text();
        let gzip_in_base64 = text.starts_with("H4sI");
        let names_a_secret = |key: &&str| text.contains(&format!("\"{key}\":")) || text.contains(&format!("\n{key}:"));
        let holds =
            |secret: &String| text == **secret || (secret.len() >= SHORTEST_SOUGHT_INSIDE && text.contains(secret));
        gzip_in_base64
            || self.hiding.is_some_and(|hiding| hiding.members.unwrap_or(hiding.parents).iter().any(names_a_secret))
            || (self.has_paths && names_a_secret(&"metadata"))
            || self.values.iter().any(holds)
    }
}

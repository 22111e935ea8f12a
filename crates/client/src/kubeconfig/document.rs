//! A kubeconfig's text, and the tree that it stands for.
//!
//! kube's own loader fails on one odd entry, panics on UTF-16 of odd length, and quotes the file in its errors.

use std::io;
use std::path::Path;

use portolan_model::decode_text;
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};

use crate::error::KubeconfigError;

pub(crate) const SECTIONS: [&str; 3] = ["clusters", "contexts", "users"];
/// The fields that are not text.
pub(crate) const FLAGS: [&str; 3] = ["insecure-skip-tls-verify", "disable-compression", "provideClusterInfo"];

/// Each of the file's YAML documents.
pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Vec<Value>, KubeconfigError> {
    let invalid = |line| KubeconfigError::Invalid { path: path.to_owned(), line };
    let options = serde_saphyr::options! {
        with_snippet: false,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        reject_unsupported_tags: false,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
    };
    let documents = serde_saphyr::from_multiple_with_options(&decode_text(bytes).map_err(|_| invalid(None))?, options);
    let mut documents: Vec<Value> = documents.map_err(|error| invalid(error.location().map(|at| at.line())))?;
    documents.retain(|document| !document.is_null());
    let has_lists = |document: &Value| SECTIONS.iter().all(|key| document[key].is_array() || document[key].is_null());
    if !documents.iter().all(|document| document.is_object() && has_lists(document)) {
        return Err(invalid(None));
    }
    documents.iter_mut().for_each(read_flags);
    Ok(documents)
}

/// For kubectl `yes` and `on` are true, as in YAML 1.1.
fn read_flags(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(read_flags),
        Value::Object(members) => {
            for (key, member) in members {
                match member.as_str().filter(|_| FLAGS.contains(&key.as_str())).map(str::to_ascii_lowercase).as_deref()
                {
                    Some("y" | "yes" | "on" | "true") => *member = true.into(),
                    Some("n" | "no" | "off" | "false") => *member = false.into(),
                    _ => read_flags(member),
                }
            }
        }
        _ => {}
    }
}

/// The text to replace `earlier` with, in its syntax. This loses comments, so it is for when no edit will do.
pub(crate) fn render(documents: &[Value], earlier: &[u8]) -> io::Result<String> {
    match documents {
        [only] if decode_text(earlier)?.trim_start().starts_with('{') => Ok(format!("{only:#}\n")),
        _ => serde_saphyr::to_string_multiple(documents).map_err(|_| io::Error::other("it cannot be written as YAML")),
    }
}

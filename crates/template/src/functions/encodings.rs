//! Base64, JSON and digests.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use data_encoding::HEXLOWER;
use gotmpl::Value;
use ring::digest::{SHA256, digest};

use super::{Arguments, Function, Outcome};
use crate::values::{from_json_with_floats, text, to_json};

pub(super) const FUNCTIONS: &[Function] = &[
    (&["b64enc"], 1..=1, |it| Ok(text(BASE64_STANDARD.encode(it.text(0)?)))),
    (&["b64dec"], 1..=1, decode),
    (&["fromJson"], 1..=1, |it| Ok(parse(it.text(0)?).unwrap_or(Value::Nil))),
    (&["mustFromJson"], 1..=1, |it| parse(it.text(0)?).ok_or_else(|| "the text is not JSON".into())),
    (&["toRawJson", "mustToRawJson"], 1..=1, |it| Ok(text(to_json(&it.all[0]).to_string()))),
    (&["toJson", "mustToJson"], 1..=1, escaped_json),
    (&["sha256sum"], 1..=1, sha256),
];

/// Sprig gives its error message as the result, which would then pass for a credential.
fn decode(it: Arguments<'_>) -> Outcome {
    let bytes = BASE64_STANDARD.decode(it.text(0)?.replace(['\r', '\n'], "")).map_err(|_| "the text is not base64")?;
    Ok(text(String::from_utf8_lossy(&bytes)))
}

fn parse(json: &str) -> Option<Value> {
    serde_json::from_str(json).ok().as_ref().map(from_json_with_floats)
}

fn escaped_json(it: Arguments<'_>) -> Outcome {
    let json = to_json(&it.all[0]).to_string();
    Ok(text(json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")))
}

fn sha256(it: Arguments<'_>) -> Outcome {
    Ok(text(HEXLOWER.encode(digest(&SHA256, it.text(0)?.as_bytes()).as_ref())))
}

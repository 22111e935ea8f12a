//! Gives stored objects in the version that a search asks for.

use std::sync::Arc;

use portolan_model::Json;
use portolan_model::json::push_string;
use portolan_scheme::Converter;

#[derive(Clone)]
pub enum Conversion {
    Builtin(Converter),
    /// To this `apiVersion`, and with no other change, as a CRD's strategy `None` converts.
    Relabelling(Arc<str>),
}

impl Conversion {
    pub fn api_version(&self) -> &str {
        match self {
            Self::Builtin(converter) => converter.api_version(),
            Self::Relabelling(api_version) => api_version,
        }
    }

    /// Whether `stored` is another version of the kind, which can be converted.
    pub fn converts(&self, stored: &str) -> bool {
        match self {
            Self::Builtin(converter) => converter.converts(stored),
            Self::Relabelling(api_version) => stored != &**api_version,
        }
    }

    pub fn convert(&self, body: &str) -> String {
        match self {
            Self::Builtin(converter) => converter.convert(body),
            Self::Relabelling(api_version) => relabel(body, api_version),
        }
    }
}

/// A stored body starts with its kind and then its `apiVersion`, and no string can hold an unescaped quote.
fn relabel(body: &str, api_version: &str) -> String {
    const KEY: &str = r#","apiVersion":"#;
    let Some((before, rest)) = body.split_once(KEY) else { return body.to_owned() };
    let mut relabelled = [before, KEY].concat();
    push_string(&mut relabelled, api_version);
    relabelled + &rest[Json::new(rest).raw().len()..]
}

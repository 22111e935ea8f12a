//! A small list of which only the metadata matters.

use serde::Deserialize;

use super::api::null_as_empty;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct MetadataPage {
    pub(super) metadata: Metadata,
    #[serde(deserialize_with = "null_as_empty")]
    pub(super) items: Vec<Item>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Item {
    pub(super) metadata: Metadata,
}

/// Of a list or of an object.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Metadata {
    pub(super) name: String,
    pub(super) resource_version: String,
    pub(super) r#continue: String,
}

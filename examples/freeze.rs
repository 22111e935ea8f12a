//! A kind with two versions: a time during which nothing may be deployed.

use portolan_scheme::{FieldError, Kind, ObjectMeta, TypeMeta, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Stops deployments for a time.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Freeze {
    #[serde(flatten)]
    types: TypeMeta,
    metadata: ObjectMeta,
    spec: FreezeSpec,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct FreezeSpec {
    /// The clusters that it covers.
    #[schemars(length(min = 1))]
    clusters: Vec<String>,
    /// How long it lasts.
    #[serde(skip_serializing_if = "Option::is_none")]
    minutes: Option<u32>,
}

/// Stops deployments for a time.
#[derive(Serialize, Deserialize, JsonSchema)]
struct FreezeV1Alpha1 {
    #[serde(flatten)]
    types: TypeMeta,
    metadata: ObjectMeta,
    spec: FreezeSpecV1Alpha1,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct FreezeSpecV1Alpha1 {
    /// The clusters that it covers, with commas between them.
    clusters: String,
    /// How long it lasts.
    #[serde(skip_serializing_if = "Option::is_none")]
    minutes: Option<u32>,
}

impl From<FreezeV1Alpha1> for Freeze {
    fn from(FreezeV1Alpha1 { types, metadata, spec }: FreezeV1Alpha1) -> Self {
        let clusters = spec.clusters.split(',').map(str::to_owned).collect();
        Self { types, metadata, spec: FreezeSpec { clusters, minutes: spec.minutes } }
    }
}

impl From<Freeze> for FreezeV1Alpha1 {
    fn from(Freeze { types, metadata, spec }: Freeze) -> Self {
        Self { types, metadata, spec: FreezeSpecV1Alpha1 { clusters: spec.clusters.join(","), minutes: spec.minutes } }
    }
}

fn validate(freeze: &Freeze) -> Vec<FieldError> {
    let with_comma = freeze.spec.clusters.iter().enumerate().filter(|(_, name)| name.contains(','));
    let error = |(index, _)| FieldError {
        field: format!("spec.clusters[{index}]"),
        reason: "FieldValueInvalid",
        message: "a cluster's name has no comma".into(),
    };
    with_comma.map(error).collect()
}

pub(crate) fn kind() -> Kind {
    let v1 = Version::typed::<Freeze, Freeze>("example.portolan.dev/v1")
        .with_defaults(|freeze: &mut Freeze| _ = freeze.spec.minutes.get_or_insert(60))
        .with_column("Minutes", "integer", ".spec.minutes", 0)
        .stored();
    let v1alpha1 = Version::typed::<FreezeV1Alpha1, Freeze>("example.portolan.dev/v1alpha1")
        .with_defaults(|freeze: &mut FreezeV1Alpha1| _ = freeze.spec.minutes.get_or_insert(30))
        .deprecated("example.portolan.dev/v1alpha1 Freeze is deprecated; use example.portolan.dev/v1 Freeze");
    Kind::new("Freeze", "freezes").with_version(v1).with_version(v1alpha1).with_validation(validate)
}

//! What goes over the wire: paths, verbs, failures, and the answers to Portolan's own questions.
//!
//! The server writes these types, the command line reads them, and the dashboard's are generated from them.

mod addresses;
mod capacity;
mod changes;
mod counts;
mod document;
mod drift;
mod error;
mod findings;
mod graph;
mod images;
mod meta;
mod permissions;
mod releases;
mod request;
mod search;
mod summary;
#[cfg(test)]
mod typescript;

pub use addresses::{AddressHolder, AddressList, AddressMatch};
pub use capacity::{Amount, Capacity, CapacityGroup, Quota, ResourceAmounts};
pub use changes::{
    Bucket, Change, ChangeList, ChangeType, Consequence, Diff, DiffResult, DiffSide, DiffSummary, Difference,
    FieldChange, Gap, SeenBy,
};
pub use counts::{CountGroup, CountMeasure, Counts};
pub use document::Document;
pub use drift::{Drift, DriftGroup, DriftList, DriftSummary};
pub use error::ApiError;
pub use findings::{
    AppliedExemption, Effect, Finding, FindingGroup, FindingList, FindingSummary, PriorChange, Severity, Unjudged,
};
pub use graph::{
    Absence, DeployedBy, Edge, LocalObjectRef, Node, NodeReference, ObjectReference, Part, PossibleUser, Reference,
    ReferenceCounts, ReferenceTarget, RelatedObjects, Relation, UnresolvedReferenceList, UnresolvedState,
};
pub use images::{ImageList, Spread, WorkloadImage};
pub use meta::{ApiVersion, ControllerRef, ListMeta, ObjectRef, TypeRef};
pub use permissions::{Permission, PermissionList, PolicyRule, RbacRef, RbacSubject, SubjectKind};
pub use releases::{Release, ReleaseList};
pub use request::{ResourcePath, Verb, new_uid};
pub use search::{Explanation, Plan, Statement, TextMatch, TextMatchList, UserInfo, VisibleClusters, WordMatch};
pub use summary::{KeyTarget, KeyTargetRow, SubTable, SubTableRow, Summary, SummaryField};

/// The fleet's API, under which `/clusters/NAME` is one cluster's.
pub const FLEET_PATH: &str = "/apis/clusterpedia.io/v1beta1/resources";
/// Follows [`FLEET_PATH`] for the fleet in which each object's name carries its cluster.
pub const QUALIFIED_SEGMENT: &str = "qualified";
pub const CLUSTERPEDIA_API_VERSION: &str = "clusterpedia.io/v1beta1";
/// Of the questions that Clusterpedia does not have.
pub const QUERY_API_VERSION: &str = "query.portolan.dev/v1alpha1";
/// Each group and version that needs an APIService in a host cluster.
pub const AGGREGATED_APIS: [(&str, &str); 2] = [("clusterpedia.io", "v1beta1"), ("query.portolan.dev", "v1alpha1")];

/// The group that may do anything.
pub const ADMINISTRATORS: &str = "system:masters";
/// A client that asks for this name gets the generated certificate, even when another is configured.
pub const LOCAL_SERVER_NAME: &str = "portolan.localhost";
/// The common name of the certificate authority that a server generates.
pub const AUTHORITY_NAME: &str = "Portolan CA";
/// How the message for an unknown cluster begins. The command line makes an error of such a warning.
pub const UNKNOWN_CLUSTER: &str = "there is no cluster ";

pub fn is_aggregated(group: &str) -> bool {
    AGGREGATED_APIS.iter().any(|(aggregated, _)| *aggregated == group)
}

//! The search language, and the evaluator that defines its meaning.
//!
//! Knows nothing of storage or HTTP. An engine may narrow a search however it can do exactly, and leaves
//! the rest to [`Filter::matches`], [`Order`] and [`Tally`].

mod addresses;
mod budget;
mod cluster_selector;
mod computed;
mod conversion;
mod count;
mod explanation;
mod expression;
mod fact;
mod field;
mod filter;
mod health;
mod images;
mod internal;
mod joined;
mod name_set;
mod options;
mod order;
mod pattern;
mod predicate;
pub mod qualified;
mod saved;
mod scope;
mod search;
mod selector;
mod status;
mod subject;
mod words;
mod workload;

pub use addresses::{Address, AddressFit, AddressQuery};
pub use budget::{
    Allowance, Budget, FairSemaphore, Held, InUse, Refusal, Reservation, Shared, Tab, Usage, WeakCache, kept_with,
};
pub use cluster_selector::{ClusterSelector, parse_label_set};
pub use computed::{Computed, Tables, is_resource_name};
pub use conversion::Conversion;
pub use count::{Aggregate, Group, Grouping, Measure, Tally};
pub use explanation::Trace;
pub use expression::{Binding, CompileError, EvaluationError, Expression};
pub use field::{Field, Value};
pub use filter::{Effort, Filter, KeySet, Owner, OwnerRoot, OwnerSet};
pub use health::HealthField;
pub use images::{ImageSelector, ImageUse, ImageVerdict};
pub use internal::Internal;
pub use joined::{Join, Joined, Lookup};
pub use name_set::{Globs, NameSet, is_glob, join_names, split_names};
pub use options::{
    OptionError, Parameters, PathScope, SearchLimits, SearchOptions, first_page_revision, is_search_label, is_true,
    parse_moment, requested_time, split_list, time_parameter,
};
pub use order::{Order, Position, PositionRef, SortKey, SortValue};
pub use predicate::Predicate;
pub use saved::{parse_label_selector, parse_label_selector_within};
pub use scope::{Grant, Grants, Patterns, Scope, Types};
pub use search::{
    CountResult, EngineStatistics, Found, ListResult, OtherVersion, Page, Query, Reading, Search, SearchError, Start,
    Target, TargetVersion,
};
pub use selector::{FieldRequirement, LabelRequirement, SelectorError, parse_field_selector};
pub use subject::Subject;
pub use words::{Words, string_values};
pub use workload::split_link;

/// How long what Portolan's own questions build is kept up unused, so that it is still there after a long weekend.
pub const KEPT_UNUSED: std::time::Duration = std::time::Duration::from_hours(4 * 24);

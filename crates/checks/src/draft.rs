//! What a check makes of the evidence.

use jiff::Timestamp;
use portolan_api::Severity;

use crate::ObjectId;

/// A finding, before it is selected, exempted and explained.
pub struct Draft {
    pub check: String,
    pub severity: Severity,
    pub object: ObjectId,
    /// Tells it from the check's other findings on the same object.
    pub variant: String,
    pub message: String,
    pub field: String,
    pub remedy: String,
    pub since: Option<Timestamp>,
    /// The other objects that suffer from it.
    pub members: Vec<ObjectId>,
}

impl Draft {
    pub(crate) fn new(check: &str, severity: Severity, object: &ObjectId, message: String, remedy: &str) -> Self {
        let (check, object, remedy) = (check.to_owned(), object.clone(), remedy.to_owned());
        let (variant, field, since, members) = Default::default();
        Self { check, severity, object, variant, message, field, remedy, since, members }
    }
}

#[derive(Default)]
pub struct Judgement {
    pub drafts: Vec<Draft>,
    /// Checks, each with a reason.
    pub unjudged: Vec<(String, String)>,
}

/// Follows the first of so many things.
pub(crate) fn and_more(count: usize) -> String {
    if count > 1 { format!(" and {} more", count - 1) } else { String::new() }
}

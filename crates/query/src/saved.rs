//! Selectors that are kept in an object rather than sent with a request. Errors are messages for the user.

use crate::options::is_search_label;
use crate::selector::{parse_fields, parse_labels};
use crate::{FieldRequirement, LabelRequirement, SearchLimits};

/// Refuses search labels, which are options of a request.
pub fn parse_label_selector(text: &str, limits: SearchLimits) -> Result<Vec<LabelRequirement>, String> {
    let requirements = parse_labels(text, limits).map_err(|error| error.to_string())?;
    match requirements.iter().find(|requirement| is_search_label(&requirement.key)) {
        Some(option) => Err(format!("{} is an option of a request, and not a label of objects", option.key)),
        None => Ok(requirements),
    }
}

pub fn parse_field_selector(text: &str, limits: SearchLimits) -> Result<Vec<FieldRequirement>, String> {
    parse_fields(text, limits).map_err(|error| error.to_string())
}

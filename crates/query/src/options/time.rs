//! The times in a request.

use jiff::Timestamp;
use portolan_model::{parse_duration, parse_time};

use super::labels::SearchLabels;
use super::{OptionError, Parameters, SearchLimits};

/// As [`parse_time`], or a duration back from now, such as `90m` or `7d`.
pub fn parse_moment(text: &str) -> Option<Timestamp> {
    parse_time(text).or_else(|| Timestamp::now().checked_sub(parse_duration(text)?).ok())
}

/// The time that a search is to be answered as of, from the parameter `at` or the search label.
pub fn requested_time(parameters: &Parameters, limits: SearchLimits) -> Result<Option<Timestamp>, OptionError> {
    if let Some(time) = time_parameter(parameters, "at")? {
        return Ok(Some(time));
    }
    // Every request comes this way, and few need their selector parsed twice.
    if !parameters.peek("labelSelector").contains("/at") {
        return Ok(None);
    }
    let (labels, _) = SearchLabels::split(parameters.peek_label_selector(limits)?)?;
    // An empty shell variable must not pass the present off as the past.
    let is_given = !labels.values("at", false)?.is_empty();
    is_given.then(|| moment("at", labels.one("at")?.unwrap_or(""))).transpose()
}

/// A parameter that holds what [`parse_moment`] reads. Given with no value, it is an error.
pub fn time_parameter(parameters: &Parameters, name: &str) -> Result<Option<Timestamp>, OptionError> {
    parameters.all(name).next().map(|text| moment(name, text)).transpose()
}

fn moment(option: &str, text: &str) -> Result<Timestamp, OptionError> {
    let forms = "use a duration such as 90m or 2d, RFC 3339, 2026-01-15T083000Z, YYYY-MM-DD in UTC, or Unix time";
    parse_moment(text).ok_or_else(|| OptionError::new(option, format!("{text:?} is not a time; {forms}")))
}

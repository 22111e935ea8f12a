//! Reads fields as Go would: one that is missing, or of the wrong type, has its zero value.

use portolan_model::Json;

pub(super) fn int(value: Json<'_>) -> i64 {
    value.as_i64().unwrap_or(0)
}

pub(super) fn flag(value: Json<'_>) -> bool {
    value.as_bool().unwrap_or(false)
}

pub(super) fn is(value: Json<'_>, text: &str) -> bool {
    value.str_or_empty() == text
}

/// The first element of `list` whose `type` is `wanted`, or null.
pub(super) fn of_type<'a>(list: Json<'a>, wanted: &str) -> Json<'a> {
    list.elements().find(|element| is(element.get("type"), wanted)).unwrap_or(Json::NULL)
}

pub(super) fn condition_holds(conditions: Json<'_>, wanted: &str) -> bool {
    is(of_type(conditions, wanted).get("status"), "True")
}

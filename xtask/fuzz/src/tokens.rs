//! A continue token gives back the place that it was made from, and only to its own search.
//!
//! An input is a query string, and after a zero byte either an object to stop at, or the end of a token to forge.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use portolan_model::{Object, Revision};
use portolan_query::{Field, Parameters, PathScope, Position, SearchLimits, SearchOptions, Start, first_page_revision};

use crate::sample::{POD, PODS, text_and_document};
use crate::seeds::Seeds;

pub(crate) fn seeds() -> Seeds {
    let orders = ["", "orderby=.a desc,name", "orderby=..memory,created_at,label:app", "orderby=request:cpu,health"];
    let endings =
        [POD, r#"{"a":[1.5e3,"4Gi"],"memory":"12e4567"}"#, r#"7,[{"n":"0.5"},{"t":"web"}],["a","b","c","d","e"]]"#];
    Seeds::from_literals(&["query/src/options", "query/src/field.rs", "model/src/quantity.rs"])
        .with(orders.iter().flat_map(|order| endings.map(|ending| format!("{order}\0{ending}"))))
}

pub(crate) fn check(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let (query, ending) = text.rsplit_once('\0').unwrap_or((text, ""));
    let Some(first) = parse(query) else { return };
    if first.query.order.keys().iter().any(|key| matches!(key.field, Field::Joined(_))) {
        return;
    }
    let object = Object::from_stored(text_and_document(input).map_or_else(|| POD.to_owned(), |(_, object)| object));
    let last = first.query.order.position(&PODS, &object);
    let Some(token) = first.continue_token(Revision(input.len() as u64), &last) else { return };
    assert_eq!(resume(query, &token), Some((Revision(input.len() as u64), last.clone())));
    assert_eq!(resume(&format!("{query}&onlyMetadata=another"), &token), None);

    // The fingerprint, which no fuzzer would guess, is the first of the token's parts.
    let issued = BASE64_URL_SAFE_NO_PAD.decode(token).expect("it is base64");
    let fingerprint = issued.split_inclusive(|byte| *byte == b']').next().unwrap_or_default();
    let forged = BASE64_URL_SAFE_NO_PAD.encode([fingerprint, b",", ending.as_bytes()].concat());
    if let Some((revision, place)) = resume(query, &forged) {
        let compare = |left: &Position, right: &Position| first.query.order.compare(left.borrowed(), right.borrowed());
        assert_eq!(compare(&place, &last), compare(&last, &place).reverse());
        let next = first.continue_token(revision, &place).expect("this search has tokens");
        assert_eq!(resume(query, &next), Some((revision, place)));
    }
}

fn parse(query: &str) -> Option<SearchOptions> {
    SearchOptions::parse(&Parameters::parse(query), PathScope::default(), Vec::new(), SearchLimits::default()).ok()
}

fn resume(query: &str, token: &str) -> Option<(Revision, Position)> {
    let query = format!("continue={token}&{query}");
    let options = parse(&query)?;
    assert_eq!(options.first_revision, first_page_revision(&Parameters::parse(&query)));
    let Start::After(position) = options.query.page.start else { panic!("{token} was taken for an offset") };
    Some((options.first_revision?, position))
}

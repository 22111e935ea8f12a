//! Reads a search from URL parameters and search labels.
//!
//! The path wins over a parameter, and a parameter that is not empty or zero wins over a label.

mod labels;
mod parameters;
mod selectors;
mod time;
mod token;

use std::num::NonZeroUsize;

use portolan_model::{GroupResource, Revision, parse_time};

use crate::name_set::split_names;
use crate::pattern::Compiler;
use crate::{
    ClusterSelector, Computed, Field, Filter, NameSet, Order, Owner, OwnerRoot, Page, Position, Query, Refusal,
    SortKey, Start, Target, Words, health,
};
use labels::SearchLabels;
pub use labels::is_search_label;
pub use parameters::{Parameters, is_true, split_list};
pub(crate) use selectors::in_option;
pub use time::{parse_moment, requested_time, time_parameter};
use token::Fingerprint;
pub use token::first_page_revision;

const MAX_SENIORITY: u32 = 100;
const MAX_SORT_KEYS: usize = 16;

#[derive(Debug, Clone, Copy)]
pub struct SearchLimits {
    pub max_requirements: usize,
    pub max_regex_bytes: usize,
}

impl Default for SearchLimits {
    fn default() -> Self {
        Self { max_requirements: 256, max_regex_bytes: 1024 }
    }
}

/// What the URL's path says.
#[derive(Debug, Clone, Copy, Default)]
pub struct PathScope<'a> {
    pub cluster: Option<&'a str>,
    pub namespace: Option<&'a str>,
}

#[derive(Debug, thiserror::Error)]
#[error("{option}: {problem}")]
pub struct OptionError {
    option: String,
    problem: String,
    /// If the option is sound, and the budget has no room for it.
    pub refusal: Option<Refusal>,
}

impl OptionError {
    pub fn new(option: impl Into<String>, problem: impl ToString) -> Self {
        Self { option: option.into(), problem: problem.to_string(), refusal: None }
    }

    pub(crate) fn refused(option: &str, refusal: Refusal) -> Self {
        Self { refusal: Some(refusal), ..Self::new(option, refusal) }
    }
}

/// A query, and how its answer is to be given.
#[derive(Debug, Clone)]
pub struct SearchOptions {
    pub query: Query,
    /// Narrows the query's clusters, once whoever knows their labels has applied it.
    pub cluster_selector: Option<ClusterSelector>,
    pub only_metadata: bool,
    pub inject_events: bool,
    /// From a continue token: the revision of the first page, which every page reports.
    pub first_revision: Option<Revision>,
    with_continue: bool,
    fingerprint: Fingerprint,
}

impl SearchOptions {
    pub fn parse(
        parameters: &Parameters,
        path: PathScope<'_>,
        targets: Vec<Target>,
        limits: SearchLimits,
    ) -> Result<Self, OptionError> {
        let (labels, mut object_labels) = SearchLabels::split(parameters.label_selector(limits)?)?;
        let raw = RawOptions { parameters, labels };
        let filter = raw.filter(path, limits)?;
        let cluster_selector = ClusterSelector::take(parameters, &mut object_labels, &filter.clusters, limits)?;
        let filter = Filter { labels: object_labels, ..filter };
        let order = raw.order(&filter.words, limits)?;
        let fingerprint = Fingerprint::of(parameters, path, &order);
        let (start, first_revision) = raw.start(fingerprint, &order)?;
        let limit = raw.integer("limit", "limit")?.and_then(|limit| NonZeroUsize::new(usize::try_from(limit).ok()?));
        let count_remaining = raw.flag("withRemainingCount", "with-remaining-count")?.unwrap_or(false);
        Ok(Self {
            query: Query {
                targets,
                filter,
                order,
                page: Page { start, limit, count_remaining },
                unchanged_since: None,
                trace: None,
                allowance: parameters.allowance.clone(),
            },
            cluster_selector,
            only_metadata: parameters.flag("onlyMetadata"),
            inject_events: raw.flag("injectEvents", "inject-events")?.unwrap_or(false),
            with_continue: raw.flag("withContinue", "with-continue")?.unwrap_or(true),
            first_revision,
            fingerprint,
        })
    }

    /// The token for the page after `last`, unless the client declined one.
    pub fn continue_token(&self, revision: Revision, last: &Position) -> Option<String> {
        self.with_continue.then(|| token::encode(self.fingerprint, revision, last))
    }
}

struct RawOptions<'a> {
    parameters: &'a Parameters,
    labels: SearchLabels,
}

impl RawOptions<'_> {
    fn text(&self, parameter: &str, label: &str) -> Result<Option<&str>, OptionError> {
        self.parameters.get(parameter).map_or_else(|| self.labels.one(label), |value| Ok(Some(value)))
    }

    fn flag(&self, parameter: &str, label: &str) -> Result<Option<bool>, OptionError> {
        Ok(self.text(parameter, label)?.map(is_true))
    }

    fn integer(&self, parameter: &str, label: &str) -> Result<Option<i64>, OptionError> {
        let given = self.parameters.get(parameter).filter(|value| *value != "0");
        let Some(text) = given.map_or_else(|| self.labels.one(label), |value| Ok(Some(value)))? else {
            return Ok(None);
        };
        text.parse().map(Some).map_err(|_| OptionError::new(parameter, format!("{text:?} is not a whole number")))
    }

    fn names(&self, name: &str, from_path: Option<&str>) -> Result<NameSet, OptionError> {
        let from_label = self.labels.names(name)?;
        let mut names = match (from_path, self.parameters.get(name)) {
            (Some(one), _) => NameSet::only([one]),
            // An object's own name may have any character.
            (None, Some(list)) if name == "names" => NameSet::only(split_names(list)),
            (None, Some(list)) => NameSet::parse(name, list)?,
            (None, None) => return Ok(from_label),
        };
        // An exclusion does not compete with the path or the parameter, and so it still applies.
        names.except.extend(from_label.except);
        Ok(names)
    }

    fn filter(&self, path: PathScope<'_>, limits: SearchLimits) -> Result<Filter, OptionError> {
        let time = |name| {
            let forms = "use RFC 3339, YYYY-MM-DD [hh:mm:ss] in UTC, or Unix time of 10 or 13 digits";
            let parse = |text| {
                parse_time(text).ok_or_else(|| OptionError::new(name, format!("{text:?} is not a time; {forms}")))
            };
            self.text(name, name)?.map(parse).transpose()
        };
        let (since, before) = (time("since")?, time("before")?);
        if since.zip(before).is_some_and(|(since, before)| since > before) {
            return Err(OptionError::new("since", "it is later than `before`"));
        }
        let (name_parts, excluded_name_parts) = match self.parameters.get("fuzzyName") {
            Some(parts) => (parts.split(',').map(Into::into).collect(), self.labels.values("fuzzy-name", true)?),
            None => (self.labels.values("fuzzy-name", false)?, self.labels.values("fuzzy-name", true)?),
        };
        let mut fields = self.parameters.field_selector(limits)?;
        fields.extend(health::requirement(&self.names("health", None)?)?);
        Ok(Filter {
            clusters: self.names("clusters", path.cluster)?,
            namespaces: self.names("namespaces", path.namespace)?,
            names: self.names("names", None)?,
            name_parts,
            excluded_name_parts,
            since,
            before,
            owner: self.owner()?,
            labels: Vec::new(),
            fields,
            words: Words::parse(self.text("text", "text")?.unwrap_or(""), &self.parameters.allowance)?,
            keys: None,
        })
    }

    fn owner(&self) -> Result<Option<Owner>, OptionError> {
        let seniority = u32::try_from(self.integer("ownerSeniority", "owner-seniority")?.unwrap_or(0)).ok();
        let Some(seniority) = seniority.filter(|levels| *levels <= MAX_SENIORITY) else {
            return Err(OptionError::new("ownerSeniority", format!("it must be from 0 to {MAX_SENIORITY}")));
        };
        let resource = self.text("ownerGR", "owner-gr")?.map(|text| {
            let (resource, group) = text.split_once('.').unwrap_or((text, ""));
            GroupResource::new(group, resource)
        });
        let root = match (self.text("ownerUID", "owner-uid")?, self.text("ownerName", "owner-name")?) {
            (Some(uid), _) => OwnerRoot::Uid(uid.into()),
            (None, Some(name)) => OwnerRoot::Named { name: name.into(), resource },
            (None, None) if resource.is_none() && seniority == 0 => return Ok(None),
            (None, None) => {
                return Err(OptionError::new("ownerName", "ownerGR and ownerSeniority need an owner's name or uid"));
            }
        };
        Ok(Some(Owner { root, seniority }))
    }

    fn order(&self, words: &Words, limits: SearchLimits) -> Result<Order, OptionError> {
        let from_label = self.labels.values("orderby", false)?;
        let (spellings, suffix) = match self.parameters.get("orderby") {
            Some(list) => (split_list(list).collect::<Vec<_>>(), " desc"),
            None => (from_label.iter().map(String::as_str).collect(), "_desc"),
        };
        if spellings.len() > MAX_SORT_KEYS {
            return Err(OptionError::new("orderby", format!("there may be at most {MAX_SORT_KEYS} keys")));
        }
        let mut compiler = Compiler::new(limits, &self.parameters.allowance);
        let key = |spelling: &str| {
            let (name, descending) = spelling.strip_suffix(suffix).map_or((spelling, false), |name| (name, true));
            match name.trim_end() {
                "match" if words.is_empty() => {
                    return Err(OptionError::new("orderby", "this search has no words to match"));
                }
                "match" => return Ok(SortKey { field: Field::Computed(Computed::Match(words.clone())), descending }),
                _ => {}
            }
            let field = Field::parse(name.trim_end(), "orderby", &mut compiler).map_err(|mut error| {
                error.problem.extend(error.refusal.is_none().then(|| format!("; add {suffix:?} to reverse it")));
                error
            })?;
            Ok(SortKey { field, descending })
        };
        spellings.into_iter().map(key).collect::<Result<_, _>>().map(Order::new)
    }

    fn start(&self, fingerprint: Fingerprint, order: &Order) -> Result<(Start, Option<Revision>), OptionError> {
        if let Some(token) = self.parameters.get("continue").filter(|text| text.parse::<i64>().is_err()) {
            let (revision, position) = token::decode(token, fingerprint, order)?;
            return Ok((Start::After(position), Some(revision)));
        }
        let offset = usize::try_from(self.integer("continue", "offset")?.unwrap_or(0));
        Ok((Start::Offset(offset.map_err(|_| OptionError::new("continue", "an offset cannot be negative"))?), None))
    }
}

#[cfg(test)]
mod tests;

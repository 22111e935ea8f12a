//! The types that a search across kinds is about.

use std::collections::BTreeMap;

use portolan_model::{GroupResource, ResourceType};
use portolan_query::Target;

use crate::Api;
use crate::error::ApiError;
use crate::request::Call;

/// One item of `groups` or `resources`. What it leaves out can be anything.
struct Pattern<'a> {
    spelling: &'a str,
    group: Option<&'a str>,
    version: Option<&'a str>,
    resource: Option<&'a str>,
}

impl Pattern<'_> {
    fn matches(&self, each: &ResourceType) -> bool {
        // A version belongs to the group that served it. Without one, a type is found under its present group too.
        let in_group =
            |group| each.group == group || (self.version.is_none() && each.group_resource().group() == group);
        self.group.is_none_or(in_group)
            && self.version.is_none_or(|version| each.version == version)
            && self.resource.is_none_or(|resource| each.resource == resource)
    }
}

/// Each object once, as it is stored, of the types that `wanted` picks.
pub(super) fn matching(api: &Api, wanted: impl Fn(&GroupResource) -> bool) -> Vec<Target> {
    let mut resources: Vec<_> =
        api.search.catalog().types(None).iter().map(|each| each.group_resource()).filter(wanted).collect();
    resources.sort_unstable();
    resources.dedup();
    resources.into_iter().map(|resource| Target { resource, api_version: None }).collect()
}

pub(crate) fn all_targets(api: &Api) -> Vec<Target> {
    matching(api, |_| true)
}

/// From the parameters `groups` and `resources`; `None` when there is neither.
pub(super) fn requested(api: &Api, call: &Call) -> Result<Option<Vec<Target>>, ApiError> {
    let patterns = patterns(call)?;
    if patterns.is_empty() {
        return Ok(None);
    }
    let catalog = api.search.catalog();
    let types = catalog.types(None);
    let mut targets = BTreeMap::new();
    for pattern in patterns {
        let mut matching = types.iter().filter(|each| pattern.matches(each)).peekable();
        if matching.peek().is_none() {
            call.warnings.add(format!("no synced type matches {:?}", pattern.spelling));
        }
        for each in matching {
            let api_version = pattern.version.map(|_| each.api_version().into());
            // Asked for in two ways, a type is given once, as it is stored.
            let chosen = targets.entry(each.group_resource()).or_insert_with(|| api_version.clone());
            chosen.take_if(|chosen| Some(&*chosen) != api_version.as_ref());
        }
    }
    Ok(Some(targets.into_iter().map(|(resource, api_version)| Target { resource, api_version }).collect()))
}

fn patterns(call: &Call) -> Result<Vec<Pattern<'_>>, ApiError> {
    // `groups=` with no value names the core group.
    let items = |name| call.parameters.all(name).take(1).flat_map(|list| list.split(',')).map(str::trim);
    let mut patterns = Vec::new();
    for spelling in items("groups") {
        let (group, version) = match spelling.split('/').collect::<Vec<_>>()[..] {
            ["*"] => (None, None),
            [group] => (Some(group), None),
            [group, version] => (Some(group), Some(version)),
            _ => return Err(ApiError::bad_request(format!("groups: {spelling:?} is not GROUP, GROUP/VERSION or *"))),
        };
        patterns.push(Pattern { spelling, group, version, resource: None });
    }
    for spelling in items("resources").filter(|spelling| !spelling.is_empty()) {
        let (group, version, resource) = match spelling.split('/').collect::<Vec<_>>()[..] {
            [group, resource] => (group, None, resource),
            [group, version, resource] => (group, Some(version), resource),
            _ => {
                let forms = "GROUP/RESOURCE or GROUP/VERSION/RESOURCE, such as apps/deployments or /pods";
                return Err(ApiError::bad_request(format!("resources: {spelling:?} is not {forms}")));
            }
        };
        patterns.push(Pattern { spelling, group: Some(group), version, resource: Some(resource) });
    }
    Ok(patterns)
}

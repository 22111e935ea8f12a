//! The types that a search across kinds is about.

use std::collections::BTreeMap;
use std::sync::Arc;

use portolan_api::ApiError;
use portolan_history::TypeTest;
use portolan_model::{GroupResource, Partition, ResourceType, split_api_version};
use portolan_query::{Reading, Search, Target};
use portolan_scheme::Scheme;
use portolan_scheme::kinds::CollectionType;

use crate::Context;

/// How a collection reads a partition's objects of one `apiVersion`, if at all. A query's targets are only the types
/// that are synced when the watch starts, and the log also has those that went before or come later.
pub(crate) type OtherTypes = Box<dyn Fn(&Partition, &str) -> Option<Reading> + Send + Sync>;

/// One item of `groups` or `resources`. What it leaves out can be anything.
struct Pattern {
    spelling: String,
    group: Option<String>,
    version: Option<String>,
    resource: Option<String>,
}

impl Pattern {
    fn new(spelling: &str, parts: [Option<&str>; 3]) -> Self {
        let [group, version, resource] = parts.map(|part| part.map(String::from));
        Self { spelling: spelling.to_owned(), group, version, resource }
    }

    fn matches(&self, resource: &GroupResource, served_group: &str, version: &str) -> bool {
        // A version belongs to the group that served it. Without one, a type is found under its present group too.
        let in_group = |group| served_group == group || (self.version.is_none() && resource.group() == group);
        self.group.as_deref().is_none_or(in_group)
            && self.version.as_deref().is_none_or(|wanted| version == wanted)
            && self.resource.as_deref().is_none_or(|wanted| resource.resource() == wanted)
    }
}

/// Each object once, as it is stored, of the types that `wanted` picks.
pub(crate) fn matching(search: &dyn Search, wanted: impl Fn(&GroupResource) -> bool) -> Vec<Target> {
    let mut resources: Vec<_> =
        search.catalog().types(None).iter().map(|each| each.group_resource()).filter(wanted).collect();
    resources.sort_unstable();
    resources.dedup();
    resources.into_iter().map(|resource| Target { resource, api_version: None }).collect()
}

pub fn all_targets(search: &dyn Search) -> Vec<Target> {
    matching(search, |_| true)
}

pub(crate) fn in_its_version(resource_type: &ResourceType) -> Target {
    Target { resource: resource_type.group_resource(), api_version: Some(resource_type.api_version().into()) }
}

/// From the parameters `groups` and `resources`; `None` when there is neither.
pub(crate) fn requested(context: &Context<'_>) -> Result<Option<Vec<Target>>, ApiError> {
    let patterns = patterns(context)?;
    Ok((!patterns.is_empty()).then(|| resolve(context, &patterns)))
}

pub(crate) fn requested_or_all(context: &Context<'_>) -> Result<Vec<Target>, ApiError> {
    Ok(requested(context)?.unwrap_or_else(|| all_targets(&*context.search)))
}

/// From a Collection's `resourceTypes`: the types that are synced now, and a test for those that come later.
pub(crate) fn listed(context: &Context<'_>, types: &[CollectionType]) -> (Vec<Target>, OtherTypes) {
    let pattern = |each: &CollectionType| {
        let group = Some(each.group.as_str()).filter(|group| *group != "*");
        Pattern::new(&each.summary(), [group, each.version.as_deref(), each.resource.as_deref()])
    };
    let patterns: Vec<_> = types.iter().map(pattern).collect();
    (resolve(context, &patterns), later(patterns))
}

fn resolve(context: &Context<'_>, patterns: &[Pattern]) -> Vec<Target> {
    let catalog = context.search.catalog();
    let types = catalog.types(None);
    let mut targets = BTreeMap::new();
    for pattern in patterns {
        let mut matching =
            types.iter().filter(|each| pattern.matches(&each.group_resource(), &each.group, &each.version)).peekable();
        if matching.peek().is_none() {
            context.warnings.add(format!("no synced type matches {:?}", pattern.spelling));
        }
        for each in matching {
            let api_version = pattern.version.as_ref().map(|_| each.api_version().into());
            // Asked for in two ways, a type is given once, as it is stored.
            let chosen = targets.entry(each.group_resource()).or_insert_with(|| api_version.clone());
            chosen.take_if(|chosen| Some(&*chosen) != api_version.as_ref());
        }
    }
    targets.into_iter().map(|(resource, api_version)| Target { resource, api_version }).collect()
}

/// What [`requested`] would pick, of the types that are not synced just now.
pub(crate) fn requested_later(context: &Context<'_>) -> Result<OtherTypes, ApiError> {
    patterns(context).map(later)
}

/// Whether the request is about a type, in whichever version and whether or not it is synced.
pub(crate) fn requested_resources(context: &Context<'_>) -> Result<TypeTest, ApiError> {
    let patterns = patterns(context)?;
    Ok(Arc::new(move |resource| {
        let names = |Pattern { group, resource: name, .. }: &Pattern| {
            let (group, name) = (group.as_deref(), name.as_deref());
            GroupResource::new(group.unwrap_or(resource.group()), name.unwrap_or(resource.resource())) == *resource
        };
        patterns.is_empty() || patterns.iter().any(names)
    }))
}

fn later(patterns: Vec<Pattern>) -> OtherTypes {
    Box::new(move |partition, stored| {
        let known = Scheme::standard().builtin(&partition.resource).into_iter().flat_map(|kind| kind.versions());
        std::iter::once(stored).chain(known.map(|each| each.api_version())).find_map(|offered| {
            let (group, version) = split_api_version(offered);
            patterns.iter().filter(|pattern| pattern.matches(&partition.resource, group, version)).find_map(|pattern| {
                let api_version = pattern.version.as_ref().map(|_| offered.into());
                Target { resource: partition.resource.clone(), api_version }.reading(partition, stored)
            })
        })
    })
}

fn patterns(context: &Context<'_>) -> Result<Vec<Pattern>, ApiError> {
    // `groups=` with no value names the core group.
    let items = |name| context.parameters.all(name).take(1).flat_map(|list| list.split(',')).map(str::trim);
    let mut patterns = Vec::new();
    for spelling in items("groups") {
        let (group, version) = match spelling.split('/').collect::<Vec<_>>()[..] {
            ["*"] => (None, None),
            [group] => (Some(group), None),
            [group, version] => (Some(group), Some(version)),
            _ => return Err(ApiError::bad_request(format!("groups: {spelling:?} is not GROUP, GROUP/VERSION or *"))),
        };
        patterns.push(Pattern::new(spelling, [group, version, None]));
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
        patterns.push(Pattern::new(spelling, [Some(group), version, Some(resource)]));
    }
    Ok(patterns)
}

//! A table of types, found by plural name or by kind in any letter case. Versions do not tell types apart.

use std::ops::Index;
use std::sync::Arc;

use foldhash::HashMap;
use portolan_model::{GroupResource, ResourceType, guess_plural, split_api_version};
use portolan_scheme::Scheme;
use portolan_scheme::kinds::resource_descriptor::{DescribedType, TypeRef, TypeScope};

pub(crate) type TypeId = u32;

#[derive(Default)]
pub(crate) struct Types {
    all: Vec<Arc<ResourceType>>,
    by_resource: HashMap<GroupResource, TypeId>,
    by_lower_case_kind: HashMap<String, Vec<TypeId>>,
}

impl Types {
    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn by_resource(&self, resource: &GroupResource) -> Option<TypeId> {
        self.by_resource.get(resource).copied()
    }

    /// With no group, the core group's kind comes first, and then that of any group.
    pub(crate) fn by_kind(&self, group: Option<&str>, kind: &str) -> Option<TypeId> {
        let kind = kind.to_ascii_lowercase();
        let candidates = self.by_lower_case_kind.get(&kind)?;
        let present = GroupResource::new(group.unwrap_or_default(), &guess_plural(&kind));
        let in_group = candidates.iter().find(|&&id| self[id].group == present.group());
        in_group.or(candidates.first().filter(|_| group.is_none())).copied()
    }

    /// The first to be added under a name is the one that stays.
    pub(crate) fn add(&mut self, described: &Arc<ResourceType>) -> TypeId {
        let resource = described.group_resource();
        let known = self.by_resource(&resource).or_else(|| self.by_kind(Some(&described.group), &described.kind));
        known.unwrap_or_else(|| {
            let id = self.all.len() as TypeId;
            let described = Scheme::standard().builtin(&resource).map_or(described, |kind| kind.preferred());
            if !described.kind.is_empty() {
                self.by_lower_case_kind.entry(described.kind.to_ascii_lowercase()).or_default().push(id);
            }
            self.all.push(Arc::clone(described));
            self.by_resource.insert(resource, id);
            id
        })
    }

    pub(crate) fn add_described(&mut self, described: &DescribedType) -> TypeId {
        self.add(&Arc::new(ResourceType {
            group: described.group.clone(),
            version: described.version.clone(),
            resource: described.name.to_ascii_lowercase(),
            kind: described.kind.clone(),
            namespaced: described.scope == TypeScope::Namespaced,
            ..ResourceType::default()
        }))
    }

    /// A type that is only mentioned has its plural and its scope guessed.
    pub(crate) fn add_mentioned(&mut self, mention: &TypeRef) -> TypeId {
        let (group, version) = split_api_version(&mention.api_version);
        let resource = match mention.resource.as_str() {
            "" => guess_plural(&mention.kind.to_ascii_lowercase()),
            given => given.to_ascii_lowercase(),
        };
        self.add(&Arc::new(ResourceType {
            group: group.to_owned(),
            version: version.to_owned(),
            resource,
            kind: mention.kind.clone(),
            namespaced: true,
            ..ResourceType::default()
        }))
    }
}

impl Index<TypeId> for Types {
    type Output = Arc<ResourceType>;

    fn index(&self, id: TypeId) -> &Self::Output {
        &self.all[id as usize]
    }
}

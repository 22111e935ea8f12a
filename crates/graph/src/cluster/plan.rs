//! The descriptors as they apply to one cluster: what to read from each type that it serves.

use std::borrow::Cow;
use std::sync::Arc;

use portolan_model::json::JsonKind;
use portolan_model::{ClusterName, FieldPath, GroupResource, Object, Partition, ResourceType};
use portolan_scheme::is_builtin_group;
use portolan_scheme::kinds::resource_descriptor::{Absence, Role, TypeRef};

use crate::Descriptors;
use crate::rule::{BoundRule, Digest, Dotted, LABELS_PATH, Mention, Test};
use crate::types::{TypeId, Types};

pub(crate) type RuleId = u32;
pub(super) type FacetId = u32;

pub(crate) struct Plan {
    /// The served ones come first. The rest are only mentioned, by descriptors or by objects.
    pub(crate) types: Types,
    served: Vec<Served>,
    pub(crate) rules: Vec<BoundRule>,
    /// For each rule, what it tests on its targets when it cannot name one outright.
    rule_facets: Vec<Option<FacetId>>,
    facets: Vec<Facet>,
    /// The labels of Namespaces.
    pub(super) namespace_facet: Option<(TypeId, FacetId)>,
}

pub(crate) struct Served {
    pub(crate) partition: Partition,
    pub(crate) role: Option<Role>,
    pub(super) rules: Vec<RuleId>,
    pub(super) facets: Vec<FacetId>,
}

/// Something about the objects of one type that they are looked up by.
#[derive(PartialEq, Eq)]
pub(super) enum Facet {
    Labels(Dotted),
    Name,
    /// The name, less a hyphen and a number at its end.
    Stem,
    Value(FieldPath),
    Digest(Arc<Digest>),
}

impl Facet {
    pub(super) fn of<'a>(&self, object: &'a Object) -> Option<Cow<'a, str>> {
        match self {
            Self::Labels(path) => match path.get(object.json()) {
                labels if labels.kind() == JsonKind::Object => Some(labels.raw().into()),
                _ => (*path == Dotted::new(LABELS_PATH)).then_some("{}".into()),
            },
            Self::Name => Some(object.key.name.as_str().into()),
            Self::Stem => {
                let (stem, ordinal) = object.key.name.rsplit_once('-')?;
                (!ordinal.is_empty() && ordinal.bytes().all(|byte| byte.is_ascii_digit())).then_some(stem.into())
            }
            Self::Value(path) => {
                let mut first = None;
                path.visit(object.json(), &mut |value| _ = first.get_or_insert_with(|| value.text()));
                first
            }
            Self::Digest(digest) => digest.read(object.json()).map(Cow::from),
        }
    }

    pub(super) fn digest(&self) -> Option<&Digest> {
        if let Self::Digest(digest) = self { Some(digest) } else { None }
    }

    pub(super) fn is_mentions(&self) -> bool {
        matches!(self.digest(), Some(Digest::Mentions { .. }))
    }
}

impl Plan {
    pub(super) fn new<'a>(
        descriptors: &Descriptors,
        cluster: &ClusterName,
        served: impl IntoIterator<Item = &'a Arc<ResourceType>>,
    ) -> Self {
        let mut types = Types::default();
        served.into_iter().for_each(|each| _ = types.add(each));
        let serve = |id: usize| {
            let each = &types[id as TypeId];
            let partition =
                Partition { cluster: cluster.clone(), resource: each.group_resource(), extra_version: None };
            Served { partition, role: descriptors.role(each), rules: Vec::new(), facets: Vec::new() }
        };
        let served = (0..types.len()).map(serve).collect();
        let (rules, rule_facets, facets) = Default::default();
        let mut plan = Self { types, served, rules, rule_facets, facets, namespace_facet: None };
        descriptors.rules.iter().for_each(|rule| plan.bind(rule, &descriptors.types));
        let declared = descriptors
            .digests
            .iter()
            .map(|(id, digest)| (descriptors.types[*id].group_resource(), Arc::clone(digest)));
        let roles = ["roles", "clusterroles"].map(|name| GroupResource::new("rbac.authorization.k8s.io", name));
        for (resource, digest) in declared.chain(roles.map(|resource| (resource, Arc::new(Digest::Grants)))) {
            plan.served_type(&resource).and_then(|id| plan.add_facet(id, Facet::Digest(digest)));
        }
        plan.namespace_facet = plan.served_type(&GroupResource::new("", "namespaces")).and_then(|namespaces| {
            Some((namespaces, plan.add_facet(namespaces, Facet::Labels(Dotted::new(LABELS_PATH)))?))
        });
        plan
    }

    fn bind(&mut self, declared: &BoundRule, declared_types: &Types) {
        let Some(source) = self.served_type(&declared_types[declared.source].group_resource()) else { return };
        let (target, rule) = (declared.target.map(|id| self.types.add(&declared_types[id])), &declared.rule);
        if rule.when_absent == Absence::Normal && target.is_some_and(|id| self.served(id).is_none()) {
            return;
        }
        let may_look_widely =
            rule.connection.namespace.as_ref().map(|each| each.path.as_str()) != Some("metadata.namespace");
        let facet = match &rule.test {
            Test::Selector { target_labels, .. } => Some(Facet::Labels(target_labels.clone())),
            Test::Name if rule.connection.ordinals => Some(Facet::Stem),
            Test::Name if may_look_widely || !self.types[source].namespaced => Some(Facet::Name),
            Test::Rows(_) => rule.target_field.clone().map(Facet::Value),
            Test::Name | Test::OwnedBy => None,
        };
        let facet = facet.and_then(|facet| self.add_facet(target?, facet));
        self.served[source as usize].rules.push(self.rules.len() as RuleId);
        self.rules.push(BoundRule { source, target, rule: Arc::clone(rule) });
        self.rule_facets.push(facet);
    }

    fn add_facet(&mut self, of: TypeId, facet: Facet) -> Option<FacetId> {
        let listed = &mut self.served.get_mut(of as usize)?.facets;
        Some(listed.iter().copied().find(|&id| self.facets[id as usize] == facet).unwrap_or_else(|| {
            listed.push(self.facets.len() as FacetId);
            self.facets.push(facet);
            (self.facets.len() - 1) as FacetId
        }))
    }

    pub(crate) fn served(&self, id: TypeId) -> Option<&Served> {
        self.served.get(id as usize)
    }

    pub(crate) fn served_type(&self, resource: &GroupResource) -> Option<TypeId> {
        self.types.by_resource(resource).filter(|&id| self.served(id).is_some())
    }

    pub(crate) fn role(&self, id: TypeId) -> Option<Role> {
        self.served(id)?.role
    }

    pub(crate) fn rule(&self, id: RuleId) -> &BoundRule {
        &self.rules[id as usize]
    }

    pub(super) fn facet(&self, id: FacetId) -> &Facet {
        &self.facets[id as usize]
    }

    /// Those of every type.
    pub(super) fn digests(&self) -> impl Iterator<Item = (FacetId, &Digest)> {
        (0..).zip(&self.facets).filter_map(|(id, facet)| Some((id, facet.digest()?)))
    }

    pub(super) fn digests_of(&self, of: TypeId) -> impl Iterator<Item = (FacetId, &Digest)> {
        let facets = self.served(of).into_iter().flat_map(|served| &served.facets);
        facets.filter_map(|&id| Some((id, self.facet(id).digest()?)))
    }

    /// Kubernetes' own controllers copy their templates, so what they control mentions nothing new.
    pub(super) fn speaks_for_its_children(&self, id: TypeId) -> bool {
        is_builtin_group(&self.types[id].group)
            && self.digests_of(id).any(|(_, digest)| matches!(digest, Digest::Mentions { .. }))
    }

    pub(super) fn facet_tested_by(&self, rule: RuleId) -> Option<FacetId> {
        self.rule_facets[rule as usize]
    }

    /// The type that a finding is about, unless it is not the one that its rule wants.
    pub(super) fn target(&mut self, wanted: Option<TypeId>, mention: Option<Mention<'_>>) -> Option<TypeId> {
        let Some(Mention { group, kind }) = mention else { return wanted };
        match wanted {
            Some(wanted) => {
                let group = group.unwrap_or(&self.types[wanted].group);
                self.types.by_kind(Some(group), kind).filter(|&id| id == wanted)
            }
            None => Some(self.types.by_kind(group, kind).unwrap_or_else(|| {
                let api_version = format!("{}/", group.unwrap_or_default());
                self.types.add_mentioned(&TypeRef { api_version, kind: kind.to_owned(), resource: String::new() })
            })),
        }
    }
}

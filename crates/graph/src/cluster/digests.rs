//! What the digests of objects answer: which parts are lacking, which workloads are idle, and who has a name in its text.

use portolan_model::Json;
use portolan_query::Tab;
use portolan_scheme::kinds::resource_descriptor::Absence;

use super::plan::{Facet, FacetId, RuleId};
use super::slot::{Claim, SlotId};
use super::{ClusterGraph, Loose};
use crate::Part;
use crate::rule::{Digest, Dotted, LABELS_PATH};

impl ClusterGraph {
    /// The keys and ports that an object needs of targets that are there, and that those do not have.
    pub(crate) fn lacking_parts<'a>(&'a self, source: SlotId, tab: &Tab) -> Vec<Loose<'a>> {
        let (claims, mut lacking) = (&self.slots[source].claims, Vec::new());
        for &claim in claims.iter().take_while(|_| tab.is_open()) {
            let (Claim::Reference { rule, parts, optional, .. } | Claim::Needs { rule, parts, optional }) = claim
            else {
                continue;
            };
            let declared = &self.plan.rule(rule).rule;
            let Some(needs) = declared.connection.needs.as_ref() else { continue };
            if self.texts[parts].is_empty() || declared.when_absent == Absence::Normal {
                continue;
            }
            let seekers = if claim.named_slot().is_some() { vec![claim] } else { patterns_of(claims, rule) };
            let targets: Vec<_> = seekers.iter().flat_map(|&each| self.targets(source, each)).collect();
            for name in self.texts[parts].lines().filter(|_| !targets.is_empty()) {
                let part = Part { sort: &needs.part, name };
                if targets.iter().all(|&target| self.lacks(target, part)) && tab.add(2 * size_of::<Loose<'_>>()) {
                    lacking.extend(self.loose(seekers[0]).map(|loose| Loose { part: Some(part), optional, ..loose }));
                }
            }
        }
        lacking
    }

    /// Never, if its type does not say where such parts are.
    fn lacks(&self, id: SlotId, part: Part<'_>) -> bool {
        let digests = self.plan.digests_of(self.slots[id].type_id);
        let mut lists =
            digests.filter(|(_, each)| matches!(each, Digest::Parts { name, .. } if name == part.sort)).peekable();
        let text = |facet: FacetId| self.facet_value(id, facet).map_or("", |value| &self.texts[value]);
        lists.peek().is_some() && !lists.any(|(facet, digest)| digest.has_part(text(facet), part.name))
    }

    /// The workloads that would make a selector's targets, if they were not idle.
    pub(super) fn idle_makers(&self, claim: Claim) -> Vec<SlotId> {
        let Claim::Pattern { rule, test, namespaces, .. } = claim else { return Vec::new() };
        let labels = Facet::Labels(Dotted::new(LABELS_PATH));
        let is_by_labels = self.plan.facet_tested_by(rule).is_some_and(|id| *self.plan.facet(id) == labels);
        let sought =
            self.plan.rule(rule).target.filter(|_| is_by_labels).map(|id| self.plan.types[id].group_resource());
        let makes_them =
            |digest: &Digest| matches!(digest, Digest::IdleLabels { of, .. } if Some(of) == sought.as_ref());
        let facets = self.plan.digests().filter(|(_, digest)| makes_them(digest));
        facets.flat_map(|(facet, _)| self.passing(facet, test, namespaces)).collect()
    }

    /// Each object whose free text names this one, with a field where it does.
    pub(crate) fn mentioners(&self, of: SlotId) -> impl Iterator<Item = (SlotId, &str)> {
        let (type_id, namespace, name) = self.identity(of);
        let is_a_host = self.plan.types[type_id].kind == "Service";
        let is_its_host = move |word: &str| {
            is_a_host && word.split('.').zip(word.split('.').skip(1)).any(|labels| labels == (name, namespace))
        };
        let texts = self.digested(|digest| matches!(digest, Digest::Mentions { .. }));
        texts.filter(move |each| each.text.contains(name)).flat_map(move |each| {
            // A bare name means an object of another namespace only if that is named too.
            let is_near = namespace.is_empty()
                || [namespace, ""].contains(&each.namespace)
                || each.text.split_whitespace().any(|word| word == namespace);
            let names_it = move |word: &str| (is_near && word == name) || is_its_host(word);
            let fields = if let Digest::Mentions { fields, .. } = each.digest { fields.as_slice() } else { &[] };
            let naming = each.text.lines().zip(fields).filter(move |(words, _)| words.split(' ').any(names_it));
            naming.flat_map(move |(_, field)| each.objects.iter().map(|pair| (pair.1, field.as_str())))
        })
    }

    /// The Roles of its namespace, and the ClusterRoles, that have it in the `resourceNames` of a rule.
    pub(crate) fn granters(&self, of: SlotId) -> impl Iterator<Item = SlotId> {
        let (type_id, namespace, name) = self.identity(of);
        let of_type = &self.plan.types[type_id];
        let names_it = move |rule: Json<'_>| {
            let [groups, resources, names] = rule.pick(["apiGroups", "resources", "resourceNames"]);
            // A subresource's grant counts too.
            let covers = |list: Json<'_>, wanted: &str| {
                list.elements()
                    .any(|each| each.text().split('/').next().is_some_and(|each| each == wanted || each == "*"))
            };
            names.elements().any(|each| each.text() == name)
                && covers(groups, &of_type.group)
                && covers(resources, &of_type.resource)
        };
        let near = self
            .digested(|digest| *digest == Digest::Grants)
            .filter(move |each| [namespace, ""].contains(&each.namespace));
        let naming = near.filter(move |each| each.text.contains(name) && Json::new(each.text).elements().any(names_it));
        naming.flat_map(|each| each.objects.iter().map(|pair| pair.1))
    }

    fn digested(&self, wanted: fn(&Digest) -> bool) -> impl Iterator<Item = Alike<'_>> {
        let shelves = self
            .shelves
            .keys()
            .filter_map(move |key| Some((key, self.plan.facet(key.0).digest().filter(|each| wanted(each))?)));
        shelves.flat_map(move |(key, digest)| {
            self.shelves.all(key).chunk_by(|left, right| left.0 == right.0).map(move |objects| Alike {
                digest,
                namespace: &self.texts[key.1],
                text: &self.texts[objects[0].0],
                objects,
            })
        })
    }
}

/// The objects of one namespace that have one digest.
#[derive(Clone, Copy)]
struct Alike<'a> {
    digest: &'a Digest,
    namespace: &'a str,
    text: &'a str,
    /// As their shelf has them, with the slot second.
    objects: &'a [(u32, SlotId)],
}

fn patterns_of(claims: &[Claim], wanted: RuleId) -> Vec<Claim> {
    claims.iter().copied().filter(|claim| matches!(*claim, Claim::Pattern { rule, .. } if rule == wanted)).collect()
}

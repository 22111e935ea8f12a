//! Turns an object into its claims.

use std::sync::Arc;

use portolan_model::Object;
use portolan_scheme::kinds::resource_descriptor::Level;

use super::ClusterGraph;
use super::plan::{Facet, RuleId};
use super::slot::{Claim, SlotId, fingerprint};
use crate::rule::{self, Finding, Namespaces};
use crate::types::TypeId;

impl ClusterGraph {
    /// The claims hold their texts, and the slots that they name exist.
    pub(super) fn read_claims(&mut self, type_id: TypeId, object: &Object) -> Box<[Claim]> {
        let Some(served) = self.plan.served(type_id) else { return Box::default() };
        let (rules, facets) = (served.rules.clone(), served.facets.clone());
        let (namespace, mut claims) = (object.key.namespace.as_str(), Vec::new());
        rule::owners(object.json(), &mut |finding| claims.extend(self.owner(None, namespace, &finding)));

        let is_spoken_for = claims.iter().any(|claim| {
            matches!(*claim, Claim::Owner { target, is_controller: true, .. }
                if self.plan.speaks_for_its_children(self.slots[target].type_id))
        });
        for facet in facets.into_iter().filter(|&id| !(is_spoken_for && self.plan.facet(id).is_mentions())) {
            let value = self.plan.facet(facet).of(object);
            claims.extend(value.map(|value| Claim::Facet { facet, value: self.texts.hold(&value) }));
        }

        let mut converted: Option<(&str, String)> = None;
        for id in rules {
            let rule = Arc::clone(&self.plan.rule(id).rule);
            let body = match rule.converter.filter(|converter| converter.converts(&object.api_version)) {
                Some(converter) => {
                    converted.take_if(|(version, _)| *version != converter.api_version());
                    &converted.get_or_insert_with(|| (converter.api_version(), converter.convert(object.body()))).1
                }
                None => object.body(),
            };
            rule.read(body, &object.key, &mut |finding| self.claim(id, namespace, &finding, &mut claims));
        }

        claims.sort_unstable();
        claims.dedup_by(|repeat, first| {
            let is_repeat = repeat == first;
            repeat.texts().into_iter().flatten().filter(|_| is_repeat).for_each(|text| self.texts.release(text));
            is_repeat
        });
        // A box made from the vector would keep its larger block.
        claims.as_slice().into()
    }

    fn claim(&mut self, rule: RuleId, own_namespace: &str, finding: &Finding<'_>, claims: &mut Vec<Claim>) {
        let wanted = self.plan.rule(rule).target;
        match *finding {
            Finding::Fault(problem) => claims.push(Claim::Fault { rule, problem: self.texts.hold(problem) }),
            Finding::Owner { .. } => claims.extend(self.owner(Some(rule), own_namespace, finding)),
            Finding::Selected { selector, namespaces, optional, parts } => {
                claims.extend(self.pattern(rule, selector, namespaces, optional, parts));
            }
            Finding::Named { name, namespaces, mention, optional, parts } => {
                let Some(type_id) = self.plan.target(wanted, mention) else { return };
                let facet = self.plan.facet_tested_by(rule).map(|id| self.plan.facet(id));
                let (has_facet, is_no_name) = (facet.is_some(), facet.is_some_and(|facet| *facet != Facet::Name));
                let mut refer = |graph: &mut Self, namespace: &str| {
                    if let Some(target) = graph.named(type_id, namespace, name) {
                        claims.push(Claim::Reference { rule, target, optional, parts: graph.texts.hold(parts) });
                    }
                };
                match Namespaces::read(namespaces) {
                    Namespaces::One(namespace) if !is_no_name => refer(self, namespace),
                    Namespaces::Listed(names) if !has_facet => {
                        names.elements().for_each(|each| refer(self, &each.text()))
                    }
                    _ if !has_facet => refer(self, own_namespace),
                    _ => claims.extend(self.pattern(rule, name, namespaces, optional, parts)),
                }
            }
        }
    }

    fn owner(&mut self, rule: Option<RuleId>, namespace: &str, finding: &Finding<'_>) -> Option<Claim> {
        let Finding::Owner { name, mention, uid, is_controller } = *finding else { return None };
        let declared = rule.map(|id| self.plan.rule(id));
        if !is_controller && declared.is_some_and(|each| each.rule.connection.level == Level::Controller) {
            return None;
        }
        let type_id = self.plan.target(declared.and_then(|each| each.target), Some(mention))?;
        let (target, uid) = (self.named(type_id, namespace, name)?, fingerprint(["", uid]));
        Some(match rule {
            Some(rule) => Claim::DeclaredOwner { rule, target, uid },
            None => Claim::Owner { target, uid, is_controller },
        })
    }

    fn pattern(&mut self, rule: RuleId, test: &str, namespaces: &str, optional: bool, parts: &str) -> Vec<Claim> {
        let is_namespaced = self.plan.rule(rule).target.is_some_and(|id| self.plan.types[id].namespaced);
        let namespaces = self.texts.hold(if is_namespaced { namespaces } else { "" });
        let mut claims = vec![Claim::Pattern { rule, test: self.texts.hold(test), namespaces, optional }];
        claims.extend((!parts.is_empty()).then(|| Claim::Needs { rule, parts: self.texts.hold(parts), optional }));
        claims
    }

    /// Nothing when a namespaced object is named with no namespace.
    fn named(&mut self, type_id: TypeId, namespace: &str, name: &str) -> Option<SlotId> {
        let is_namespaced = self.plan.types[type_id].namespaced;
        // The scope of a type that is not served may be a guess.
        let is_ambiguous = is_namespaced && namespace.is_empty() && self.plan.served(type_id).is_some();
        (!is_ambiguous).then(|| self.slot_for(type_id, if is_namespaced { namespace } else { "" }, name))
    }
}

//! The related objects of one type.

use std::collections::BTreeSet;

use portolan_model::{GroupResource, ObjectKey};
use portolan_scheme::is_builtin_group;
use portolan_scheme::kinds::resource_descriptor::Role;

use super::{Related, View};
use crate::cluster::{Hop, SlotId, Via};
use crate::paths::{self, TypePath};
use crate::rule::Rule;
use crate::types::TypeId;

impl<'a> View<'a> {
    /// Follows the cheapest path between the two types, and at each step every connection between that step's
    /// types. The answer has only the objects that lead to one of the type `to`.
    pub fn along_path(self, resource: &GroupResource, key: &ObjectKey, to: &GroupResource) -> Option<Related<'a>> {
        let mut walk = self.start(resource, key)?;
        let (plan, start) = (&self.graph.plan, walk.slots[0]);
        let Some(target) = plan.served_type(to) else { return Some(walk.finish()) };
        let path = self.type_path(self.type_of(start), target);
        let stops: Vec<_> = match &path {
            Some(path) => {
                path.steps.iter().filter_map(|step| plan.served_type(&step.target.group_resource())).collect()
            }
            // A connection to any kind is no edge between types, but may still lead straight there.
            None => vec![target],
        };

        let mut reached = BTreeSet::from([start]);
        let mut steps: Vec<Vec<(SlotId, Hop<'a>)>> = Vec::new();
        for stop in stops {
            let may_lead_there = |via: Via<'_>, forward: bool| match via {
                Via::Rule(bound) if forward => bound.target.is_none_or(|target| target == stop),
                Via::Rule(bound) => bound.source == stop,
                Via::OwnerReference { .. } | Via::Membership(_) => false,
            };
            let hops = |&from: &SlotId| self.hops(from, may_lead_there).into_iter().map(move |hop| (from, hop));
            let step = reached.iter().flat_map(hops).filter(|(_, hop)| self.type_of(hop.to) == stop);
            // With the keys that it is sorted by.
            let step: Vec<_> = step.take_while(|each| self.tab.add(5 * size_of_val(each))).collect();
            reached = step.iter().map(|(_, hop)| hop.to).collect();
            steps.push(step);
        }

        let mut useful = reached.clone();
        for step in steps.iter_mut().rev() {
            step.retain(|(_, hop)| useful.contains(&hop.to));
            step.sort_by_cached_key(|&(from, hop)| (self.rank(hop.to), self.rank(from)));
            useful = step.iter().map(|&(from, _)| from).collect();
        }
        for (from, hop) in steps.into_iter().flatten().take_while(|_| self.tab.is_open()) {
            walk.take(walk.index_of(from)?, hop);
        }
        for (node, slot) in walk.nodes.iter_mut().zip(&walk.slots) {
            node.is_answer = reached.contains(slot);
        }
        Some(Related { path, ..walk.finish() })
    }

    /// Only over types that the cluster serves. By cost alone a Deployment would come to an Ingress through a
    /// Secret that both might use, so a path that goes from one user of a Shared type to another is the last resort.
    /// And what a cluster has installed does not change the path between two of Kubernetes' own kinds.
    fn type_path(self, source: TypeId, target: TypeId) -> Option<TypePath<'a>> {
        let plan = &self.graph.plan;
        let is_custom = |id: TypeId| !is_builtin_group(&plan.types[id].group);
        let has_custom_end = is_custom(source) || is_custom(target);
        [(has_custom_end, false), (true, false), (true, true)].into_iter().find_map(
            |(through_custom, through_shared)| {
                let may_leave = |from: TypeId, rule: &Rule, forward: bool| {
                    let is_a_stop = from != source && !through_shared && plan.role(from) == Some(Role::Shared);
                    plan.served(from).is_some()
                        && (through_custom || !is_custom(from))
                        && (!is_a_stop || rule.leads_to_dependent(!forward))
                };
                let mut paths = paths::cheapest(&plan.types, &plan.rules, source, may_leave).into_iter();
                paths.find(|path| std::ptr::eq(path.target, &*plan.types[target]))
            },
        )
    }
}

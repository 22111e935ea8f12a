//! The cheapest paths between types.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use portolan_model::ResourceType;
use portolan_scheme::kinds::resource_descriptor::Connection;

use crate::rule::{BoundRule, Rule};
use crate::types::{TypeId, Types};

#[derive(Debug, Clone)]
pub struct TypePath<'a> {
    pub target: &'a ResourceType,
    pub distance: u32,
    /// Empty on the path from a type to itself.
    pub steps: Vec<Step<'a>>,
}

/// Its ends are in the order of travel.
#[derive(Debug, Clone, Copy)]
pub struct Step<'a> {
    pub source: &'a ResourceType,
    pub target: &'a ResourceType,
    /// The cost of this step alone.
    pub distance: u32,
    pub connection: &'a Connection,
    /// Whether `source` is the type that declares the connection.
    pub forward: bool,
}

/// Dijkstra's algorithm. `may_leave` is asked about a type, one of its rules, and whether that is taken forward.
pub(crate) fn cheapest<'a>(
    types: &'a Types,
    rules: &'a [BoundRule],
    source: TypeId,
    may_leave: impl Fn(TypeId, &Rule, bool) -> bool,
) -> Vec<TypePath<'a>> {
    let mut exits: Vec<Vec<(TypeId, &Rule, bool)>> = vec![Vec::new(); types.len()];
    for bound in rules.iter().filter(|bound| !bound.rule.connection.incidental) {
        if let Some(target) = bound.target {
            exits[bound.source as usize].push((target, &bound.rule, true));
            exits[target as usize].push((bound.source, &bound.rule, false));
        }
    }

    let rank = |path: &TypePath<'a>| (path.distance, path.steps.len(), &path.target.group, &path.target.resource);
    let start = TypePath { target: &types[source], distance: 0, steps: Vec::new() };
    let mut queue = BinaryHeap::from([Reverse((rank(&start), source))]);
    let mut best: Vec<Option<TypePath<'a>>> = vec![None; types.len()];
    best[source as usize] = Some(start);
    let mut settled = Vec::new();
    while let Some(Reverse((queued_as, from))) = queue.pop() {
        let Some(path) = best[from as usize].clone().filter(|path| rank(path) == queued_as) else { continue };
        for &(to, rule, forward) in &exits[from as usize] {
            let cost = rule.cost(forward);
            let offer = (path.distance + cost, path.steps.len() + 1);
            let is_better = best[to as usize].as_ref().is_none_or(|known| offer < (known.distance, known.steps.len()));
            if is_better && may_leave(from, rule, forward) {
                let target = &*types[to];
                let step = Step { source: path.target, target, distance: cost, connection: &rule.connection, forward };
                let longer = TypePath { target, distance: offer.0, steps: [&path.steps[..], &[step]].concat() };
                queue.push(Reverse((rank(&longer), to)));
                best[to as usize] = Some(longer);
            }
        }
        settled.push(path);
    }
    settled
}

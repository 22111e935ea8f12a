//! Related objects as an indented tree, with the field behind each step beside it.

use std::collections::{BTreeMap, HashMap};

use unicode_width::UnicodeWidthStr;

use portolan_api::{Edge, Node, Reference, RelatedObjects, Relation, UnresolvedState};

use super::words;
use crate::colours::{BOLD, DIM, RED, YELLOW, paint};
use crate::printable;
use crate::width::{shorten, wrap};

/// A longer line pushes its own field aside, and not everyone's.
const WIDEST: usize = 72;
/// What a field keeps, however narrow the terminal.
const NARROWEST_FIELD: usize = 16;
const OWNERS: &str = "metadata.ownerReferences";

enum Branch<'a> {
    Node(usize),
    Unresolved(&'a Reference),
    LeftOut(usize),
}

struct Line {
    stem: String,
    text: String,
    colour: Option<&'static str>,
    field: String,
}

/// Fields are shortened to keep the lines within `room`.
pub fn draw(related: &RelatedObjects, in_colour: bool, room: Option<usize>) -> String {
    let (lines, room) = (lines(related), room.unwrap_or(usize::MAX));
    let width = |line: &Line| line.stem.width() + line.text.width();
    let column =
        lines.iter().filter(|line| !line.field.is_empty()).map(width).max().unwrap_or(0).min(WIDEST).min(room / 5 * 3);
    let mut out = String::new();
    for line in &lines {
        let colour = |colour: Option<&'static str>| colour.filter(|_| in_colour);
        paint(&mut out, colour(Some(DIM)).filter(|_| !line.stem.is_empty()), &line.stem);
        paint(&mut out, colour(line.colour), &line.text);
        if !line.field.is_empty() {
            out.extend(std::iter::repeat_n(' ', column.saturating_sub(width(line)) + 2));
            let left = room.saturating_sub(column.max(width(line)) + 2).max(NARROWEST_FIELD);
            paint(&mut out, colour(Some(DIM)), &shorten(&line.field, left));
        }
        out.push('\n');
    }
    let summary = summary(related, lines.len() == 1);
    out.push_str(if summary.is_empty() { "" } else { "\n" });
    summary.iter().for_each(|line| out.extend([&*wrap(&printable(line), room), "\n"]));
    out
}

/// Without recursion, as a chain of objects can be thousands long.
fn lines(related: &RelatedObjects) -> Vec<Line> {
    let mut branches = branches(related);
    let mut edges: HashMap<(usize, usize), &Edge> = HashMap::new();
    related.edges.iter().for_each(|edge| _ = edges.entry((edge.source, edge.target)).or_insert(edge));
    let mut lines = Vec::new();
    let roots = related.nodes.iter().enumerate().rev().filter(|(_, node)| node.parent.is_none());
    let mut waiting: Vec<_> = roots.map(|(index, _)| (Branch::Node(index), String::new(), ("", ""))).collect();
    while let Some((branch, indent, (fork, below))) = waiting.pop() {
        let (text, colour, field) = match branch {
            Branch::Node(index) => {
                let children = std::mem::take(&mut branches[index]).into_iter().rev().enumerate();
                waiting.extend(children.map(|(from_end, child)| {
                    (child, format!("{indent}{below}"), if from_end == 0 { ("└─ ", "   ") } else { ("├─ ", "│  ") })
                }));
                describe(related, index, &edges)
            }
            Branch::Unresolved(each @ Reference { target, fields, state, .. }) => {
                let colour = if *state == UnresolvedState::Broken { RED } else { YELLOW };
                let text = format!("{} ({})", words::title(related, target).trim(), words::remark(each));
                (text, Some(colour), format!("→ {}", fields.join(", ")))
            }
            Branch::LeftOut(count) => (format!("… {count} more, left out"), Some(YELLOW), String::new()),
        };
        let [text, field] = [text, field].map(|text| printable(&text).into_owned());
        lines.push(Line { stem: format!("{indent}{fork}"), text, colour, field });
    }
    lines
}

/// What hangs from each node.
fn branches(related: &RelatedObjects) -> Vec<Vec<Branch<'_>>> {
    let mut branches: Vec<Vec<_>> = related.nodes.iter().map(|_| Vec::new()).collect();
    related.unresolved.iter().for_each(|each| branches[each.source].push(Branch::Unresolved(&each.reference)));
    let mut in_order: Vec<_> = related.nodes.iter().enumerate().collect();
    in_order.sort_by_cached_key(|(_, node)| words::title(related, *node));
    for (index, node) in &in_order {
        node.parent.into_iter().for_each(|parent| branches[parent].push(Branch::Node(*index)));
    }
    for (index, node) in in_order.iter().filter(|(_, node)| node.left_out > 0) {
        branches[*index].push(Branch::LeftOut(node.left_out));
    }
    branches
}

fn describe(
    related: &RelatedObjects,
    index: usize,
    edges: &HashMap<(usize, usize), &Edge>,
) -> (String, Option<&'static str>, String) {
    let node @ Node { parent, result, shared_with, .. } = &related.nodes[index];
    let Some(parent) = *parent else {
        let absence = words::absence(node).map(|absence| format!(" ({absence})")).unwrap_or_default();
        return (words::title_seen_from(node, "", "") + &absence, Some(BOLD), String::new());
    };
    let ways = [("→", (parent, index)), ("←", (index, parent))];
    let mut ways = ways.map(|(arrow, ends)| (arrow, edges.get(&ends).map_or(Vec::new(), |edge| edge.fields.clone())));
    // An owner reference mostly repeats what a selector or a label has said.
    if ways.iter().flat_map(|(_, fields)| fields).any(|field| field != OWNERS) {
        ways.iter_mut().for_each(|(_, fields)| fields.retain(|field| field != OWNERS));
    }
    let ways = ways.iter().filter(|(_, fields)| !fields.is_empty());
    let fields: Vec<_> = ways.map(|(arrow, fields)| format!("{arrow} {}", fields.join(", "))).collect();
    let shared = if *shared_with > 0 { format!(" (shared with {shared_with} more)") } else { String::new() };
    // A branch stays in the cluster that its top names.
    let title = words::title_seen_from(node, &related.nodes[parent].cluster, &related.nodes[0].object.namespace);
    (title + &shared, result.then_some(BOLD), fields.join("  "))
}

fn summary(related: &RelatedObjects, is_alone: bool) -> Vec<String> {
    let results = related.nodes.iter().filter(|node| node.result);
    match related.relation {
        Relation::Neighbourhood if is_alone => vec!["Nothing is connected to it.".into()],
        Relation::Neighbourhood => Vec::new(),
        Relation::Path if related.path.is_none() && is_alone => {
            vec!["No path leads to that type.".into()]
        }
        Relation::Path if related.path.is_none() => vec![format!("{} found", results.count())],
        Relation::Path => {
            let kinds: Vec<_> = related.path.iter().flatten().map(|step| step.kind.as_str()).collect();
            vec![format!("{} found, by way of {}", results.count(), kinds.join(" > "))]
        }
        Relation::Impact => {
            let mut by_role: BTreeMap<_, Vec<String>> = BTreeMap::new();
            for node in results {
                by_role.entry((node.role.is_none(), node.role)).or_default().push(words::title(related, node));
            }
            let mut lines = Vec::from_iter((!by_role.is_empty()).then(|| "Affected:".to_owned()));
            for mut titles in by_role.into_values() {
                titles.sort();
                lines.extend(titles.iter().map(|title| format!("  {title}")));
            }
            lines.extend(beyond_the_results(related));
            lines
        }
    }
}

/// What keeps an impact's list of results, and above all an empty one, from being read as the whole truth.
pub fn beyond_the_results(related: &RelatedObjects) -> Vec<String> {
    let mut lines = Vec::new();
    let affected: Vec<_> = related.nodes.iter().filter(|node| node.parent.is_some()).collect();
    let it = if related.nodes.len() - affected.len() == 1 { "it" } else { "them" };
    match (affected.len(), related.nodes.iter().any(|node| node.result)) {
        (0, _) if related.possible_users.is_empty() => {
            lines.push(format!("No reference to {it} is known. A program may still read {it} through the API."));
        }
        (0, _) | (_, true) => {}
        (1, false) => lines.push(format!("It affects {}.", words::title(related, affected[0]))),
        (count, false) => {
            lines.push(format!("It affects {count} objects. None is a workload, a Service or an Ingress."))
        }
    }
    lines.extend((!related.possible_users.is_empty()).then(|| "Possible users:".to_owned()));
    for user in &related.possible_users {
        lines.push(format!("  {} {}", words::title(related, user), words::reasons(related, user).join(", and ")));
    }
    lines
}

//! Makes CEL values of just the parts of an object that an expression reads.

use std::collections::{BTreeMap, HashMap};

use cel::IdedExpr;
use cel::common::ast::{EntryExpr, Expr, LiteralValue, operators};
use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString, CelTimestamp};
use cel::common::value::Val;
use portolan_model::Json;
use portolan_model::json::JsonKind;

use super::Binding;

/// What any value takes, besides its content.
pub(super) const VALUE_BYTES: usize = 32;

/// What is read of a value: all of it, or some members.
#[derive(Default)]
pub(super) struct Demand {
    is_whole: bool,
    members: BTreeMap<String, Demand>,
}

impl Demand {
    /// `None` if the variable is not read at all.
    pub(super) fn of(tree: &IdedExpr, variable: &str) -> Option<Self> {
        let mut demand = None;
        note(tree, variable, &mut demand);
        demand
    }
}

/// A loop's variable of the same name only makes more be converted.
fn note(tree: &IdedExpr, variable: &str, demand: &mut Option<Demand>) {
    let Some((root, steps)) = path(tree) else {
        return children(tree).into_iter().for_each(|child| note(child, variable, demand));
    };
    if root.trim_start_matches('.') == variable {
        let mut end = demand.get_or_insert_default();
        for step in steps {
            end = end.members.entry(step.to_owned()).or_default();
        }
        end.is_whole |= !matches!(&tree.expr, Expr::Select(select) if select.test);
    }
}

/// The variable and the members in `a.b.?c['d']`, or in `has(a.b)`.
pub(super) fn path(tree: &IdedExpr) -> Option<(&str, Vec<&str>)> {
    let (operand, step) = match &tree.expr {
        Expr::Ident(name) => return Some((name, Vec::new())),
        Expr::Select(select) => (&*select.operand, select.field.as_str()),
        Expr::Call(call) if is_lookup(&call.func_name) => match &call.args[..] {
            [operand, IdedExpr { expr: Expr::Literal(LiteralValue::String(key)), .. }] => (operand, key.inner()),
            _ => return None,
        },
        _ => return None,
    };
    let (root, mut steps) = path(operand)?;
    steps.push(step);
    Some((root, steps))
}

pub(super) fn is_lookup(function: &str) -> bool {
    [operators::INDEX, operators::OPT_INDEX, operators::OPT_SELECT].contains(&function)
}

fn children(tree: &IdedExpr) -> Vec<&IdedExpr> {
    match &tree.expr {
        Expr::Call(call) => call.target.as_deref().into_iter().chain(&call.args).collect(),
        Expr::Comprehension(each) => {
            vec![&each.iter_range, &each.accu_init, &each.loop_cond, &each.loop_step, &each.result]
        }
        Expr::List(list) => list.elements.iter().collect(),
        Expr::Map(map) => Vec::from_iter(map.entries.iter().flat_map(|entry| match &entry.expr {
            EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
            EntryExpr::StructField(field) => vec![&field.value],
        })),
        Expr::Select(select) => vec![&select.operand],
        Expr::Ident(_) | Expr::Literal(_) | Expr::Struct(_) | Expr::Unspecified => Vec::new(),
    }
}

/// `None` once the values take more than `room`.
pub(super) fn convert<'a>(binding: Binding<'a>, demand: &Demand, room: &mut usize) -> Option<Box<dyn Val + 'a>> {
    match binding {
        Binding::Json(json) => of_json(json, Some(demand), room),
        Binding::Text(text) => Some(Box::new(CelString::from(text))),
        Binding::Time(time) => {
            let time = chrono::DateTime::from_timestamp(time.as_second(), 0).unwrap_or_default();
            Some(Box::new(CelTimestamp::from(time.fixed_offset())))
        }
    }
}

fn of_json<'a>(json: Json<'a>, demand: Option<&Demand>, room: &mut usize) -> Option<Box<dyn Val + 'a>> {
    *room = room.checked_sub(VALUE_BYTES)?;
    let some_members = demand.filter(|demand| !demand.is_whole).map(|demand| &demand.members);
    Some(match json.kind() {
        JsonKind::Object => {
            let mut members = HashMap::new();
            // As in Kubernetes, a member that is null is not there.
            let wanted = json.members().filter(|(_, value)| !value.is_null());
            let wanted = wanted.filter(|(key, _)| some_members.is_none_or(|some| some.contains_key(&**key)));
            for (key, value) in wanted.take(some_members.map_or(usize::MAX, BTreeMap::len)) {
                let value = of_json(value, some_members.and_then(|some| some.get(&*key)), room)?;
                members.insert(CelMapKey::String(key.into()), value);
            }
            Box::new(CelMap::from(members))
        }
        JsonKind::Array => {
            let elements = json.elements().take_while(|_| some_members.is_none());
            Box::new(CelList::from(elements.map(|each| of_json(each, None, room)).collect::<Option<Vec<_>>>()?))
        }
        _ if let Some(text) = json.as_str() => Box::new(CelString::from(text)),
        _ if let Some(truth) = json.as_bool() => Box::new(CelBool::from(truth)),
        _ if let Ok(whole) = json.raw().parse::<i64>() => Box::new(CelInt::from(whole)),
        _ if let Ok(number) = json.raw().parse::<f64>() => Box::new(CelDouble::from(number)),
        _ => Box::new(CelNull),
    })
}

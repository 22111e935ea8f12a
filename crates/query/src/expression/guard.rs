//! Most objects lack the field that an expression starts by testing for, and need no CEL values to say so.

use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue, operators};
use portolan_model::Json;
use portolan_model::json::JsonKind;

use super::Binding;
use super::values::path;

/// The field without which an expression is false.
pub(super) struct Guard {
    variable: String,
    parents: Vec<String>,
    member: String,
}

impl Guard {
    /// Of `has(FIELD) && …`, or of `!has(FIELD) ? false : …`.
    pub(super) fn of(tree: &IdedExpr) -> Option<Self> {
        let call = match &tree.expr {
            Expr::Select(select) if select.test => {
                let (variable, parents) = path(&select.operand)?;
                let parents = parents.into_iter().map(String::from).collect();
                return Some(Self { variable: variable.to_owned(), parents, member: select.field.clone() });
            }
            Expr::Call(call) => call,
            _ => return None,
        };
        match (call.func_name.as_str(), &Vec::from_iter(call.args.iter().map(|each| &each.expr))[..]) {
            (operators::LOGICAL_AND, _) => Self::of(call.args.first()?),
            (operators::CONDITIONAL, [Expr::Call(not), Expr::Literal(LiteralValue::Boolean(result)), _])
                if not.func_name == operators::LOGICAL_NOT && !*result.inner() =>
            {
                Self::of(not.args.first()?)
            }
            _ => None,
        }
    }

    /// A missing parent is an error, which is left to the evaluation.
    pub(super) fn fails<'a>(&self, bind: impl Fn(&str) -> Binding<'a>) -> bool {
        let Binding::Json(root) = bind(&self.variable) else { return false };
        let parent = self.parents.iter().fold(root, |at: Json<'_>, key| at.get(key));
        parent.kind() == JsonKind::Object && parent.get(&self.member).is_null()
    }
}

//! Meters an evaluation.
//!
//! The library counts only iterations, and forty of those can double a text to a terabyte. So each value that is read
//! or made is first passed to a function that charges its size. No operation takes more than a multiple of what its
//! operands were charged.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};
use cel::common::types::{
    CelBool, CelBytes, CelInt, CelList, CelMap, CelOptional, CelString, DYN_TYPE, INT_TYPE, STRING_TYPE,
};
use cel::common::value::{CowVal, Val};
use cel::{DeclarationError, Env, ExecutionError, IdedExpr};
use portolan_model::Matcher;

use super::values::{VALUE_BYTES, is_lookup};
use super::{CompileError, ENVIRONMENT};
use crate::pattern::{Compiler, Pattern, PatternError};

/// In bytes of values, for one evaluation.
pub(super) const LIMIT: usize = 8 << 20;
/// No source can spell these.
const CHARGE: &str = "@charge";
const MATCHES: &str = "@matches";
/// These take their receiver's length times their arguments', so their texts must be known beforehand.
const PRODUCTS: [&str; 5] = ["replace", "join", "split", "indexOf", "lastIndexOf"];

// The library gives a function nothing but its arguments.
thread_local! {
    static ROOM: Cell<usize> = const { Cell::new(0) };
    static PATTERNS: RefCell<Option<Arc<[Pattern]>>> = const { RefCell::new(None) };
}

pub(super) fn declare(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_overload(CHARGE, CHARGE, vec![DYN_TYPE, INT_TYPE], charge)?;
    env.add_overload(MATCHES, MATCHES, vec![STRING_TYPE, INT_TYPE], matches)
}

pub(super) fn within<T>(patterns: &Arc<[Pattern]>, evaluate: impl FnOnce() -> T) -> T {
    ROOM.set(LIMIT);
    PATTERNS.set(Some(Arc::clone(patterns)));
    let outcome = evaluate();
    PATTERNS.set(None);
    outcome
}

/// Both of our functions take a value and a number.
fn value_and_number<'b, 'v>(mut arguments: Vec<CowVal<'b, 'v>>) -> Option<(CowVal<'b, 'v>, usize)> {
    let number = usize::try_from(*arguments.pop()?.downcast_ref::<CelInt>()?.inner()).ok()?;
    Some((arguments.pop()?, number))
}

/// No `||` absorbs its error.
fn charge<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let (value, weight) = value_and_number(arguments).ok_or(ExecutionError::Interrupted)?;
    let room = ROOM.get().checked_sub(size(value.as_ref()).saturating_mul(weight));
    ROOM.set(room.ok_or(ExecutionError::Interrupted)?);
    Ok(value)
}

fn matches<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let is_match = value_and_number(arguments).and_then(|(text, index)| {
        let text = text.downcast_ref::<CelString>()?.inner();
        PATTERNS.with_borrow(|patterns| Some(patterns.as_ref()?.get(index)?.is_match(text)))
    });
    Ok(CowVal::owned(CelBool::from(is_match.ok_or(ExecutionError::Interrupted)?)))
}

fn size<'v>(value: &(dyn Val + 'v)) -> usize {
    VALUE_BYTES
        + if let Some(text) = value.downcast_ref::<CelString>() {
            text.inner().len()
        } else if let Some(list) = value.downcast_ref::<CelList>() {
            list.inner().iter().map(|element| size(element.as_ref())).sum()
        } else if let Some(map) = value.downcast_ref::<CelMap>() {
            map.inner().iter().map(|(key, member)| size(key.inner()) + size(member.as_ref())).sum()
        } else if let Some(optional) = value.downcast_ref::<CelOptional>() {
            optional.inner().map_or(0, size)
        } else {
            value.downcast_ref::<CelBytes>().map_or(0, |bytes| bytes.inner().len())
        }
}

/// Adds the charges to `tree`, and gives its regular expressions, which the library would compile for each object.
pub(super) fn meter(tree: &mut IdedExpr, compiler: Compiler<'_>) -> Result<Arc<[Pattern]>, CompileError> {
    let mut rewriter = Rewriter { compiler, patterns: Vec::new() };
    rewriter.value(tree)?;
    Ok(rewriter.patterns.into())
}

struct Rewriter<'a> {
    compiler: Compiler<'a>,
    patterns: Vec<Pattern>,
}

impl Rewriter<'_> {
    fn value(&mut self, tree: &mut IdedExpr) -> Result<(), CompileError> {
        if self.parts(tree)? {
            wrap(tree, 1);
        }
        Ok(())
    }

    /// Rewrites what `tree` is made of, and says whether its own value is yet to be charged.
    fn parts(&mut self, tree: &mut IdedExpr) -> Result<bool, CompileError> {
        Ok(match &mut tree.expr {
            Expr::Ident(name) => !name.starts_with('@'),
            Expr::Literal(LiteralValue::String(text)) => text.inner().len() > VALUE_BYTES,
            Expr::Literal(literal) => matches!(literal, LiteralValue::Bytes(_)),
            Expr::Select(select) => self.container(&mut select.operand).map(|()| !select.test)?,
            Expr::Call(call) => self.call(call)?,
            Expr::List(list) => list.elements.iter_mut().try_for_each(|each| self.value(each)).map(|()| true)?,
            Expr::Map(map) => {
                for entry in &mut map.entries {
                    let EntryExpr::MapEntry(entry) = &mut entry.expr else { return Err(no_messages()) };
                    self.value(&mut entry.key).and_then(|()| self.value(&mut entry.value))?;
                }
                true
            }
            Expr::Comprehension(each) => {
                let parts = [&mut each.iter_range, &mut each.accu_init, &mut each.loop_step, &mut each.result];
                parts.into_iter().try_for_each(|part| self.value(part)).map(|()| false)?
            }
            Expr::Struct(_) | Expr::Unspecified => return Err(no_messages()),
        })
    }

    /// Looking into a variable's value copies nothing, so only what is found there is charged.
    fn container(&mut self, tree: &mut IdedExpr) -> Result<(), CompileError> {
        if is_place(tree) { Ok(()) } else { self.value(tree) }
    }

    fn call(&mut self, call: &mut CallExpr) -> Result<bool, CompileError> {
        let name = call.func_name.trim_start_matches('.').to_owned();
        if name == "matches" {
            return self.matches(call).map(|()| false);
        }
        let adds_to_result =
            matches!(call.args.first(), Some(IdedExpr { expr: Expr::Ident(first), .. }) if first.starts_with('@'));
        let is_product = PRODUCTS.contains(&name.as_str());
        let weight = if is_product { VALUE_BYTES + written_out(&name, &call.args)? } else { 1 };
        for (index, argument) in call.args.iter_mut().enumerate() {
            match &mut argument.expr {
                _ if index == 0 && is_lookup(&name) => self.container(argument)?,
                // The library appends in place only while `map` and `filter` keep their shape.
                Expr::List(list) if adds_to_result => {
                    list.elements.iter_mut().try_for_each(|each| self.parts(each).map(|_| wrap(each, 1)))?
                }
                _ => self.value(argument)?,
            }
        }
        let is_namespace = |target: &IdedExpr| matches!(&target.expr, Expr::Ident(first) if ENVIRONMENT.function(&format!("{first}.{name}")).is_some());
        if let Some(target) = call.target.as_mut().filter(|target| !is_namespace(target))
            && (self.parts(target)? || is_product)
        {
            wrap(target, weight);
        }
        let makes_a_value = name == operators::ADD || is_lookup(&name) || name.chars().all(char::is_alphanumeric);
        Ok(makes_a_value && !adds_to_result)
    }

    fn matches(&mut self, call: &mut CallExpr) -> Result<(), CompileError> {
        call.args.splice(0..0, call.target.take().map(|target| *target));
        let [text, pattern] = &mut call.args[..] else { return Err(not_written_out("matches")) };
        let Expr::Literal(LiteralValue::String(source)) = &pattern.expr else { return Err(not_written_out("matches")) };
        let compiled = self.compiler.compile(source.inner()).map_err(|error| match error {
            PatternError::Invalid(cause) => CompileError::Invalid(format!("invalid regular expression ({cause})")),
            PatternError::Refused(refusal) => CompileError::Refused(refusal),
        })?;
        self.parts(text)?;
        wrap(text, compiled.effort(1).div_ceil(VALUE_BYTES));
        (call.func_name, *pattern) = (MATCHES.into(), number(self.patterns.len()));
        self.patterns.push(compiled);
        Ok(())
    }
}

fn is_place(tree: &IdedExpr) -> bool {
    match &tree.expr {
        Expr::Select(select) => !select.test && is_place(&select.operand),
        other => matches!(other, Expr::Ident(_)),
    }
}

/// The length of the texts among `arguments`.
fn written_out(function: &str, arguments: &[IdedExpr]) -> Result<usize, CompileError> {
    let length = |argument: &IdedExpr| match &argument.expr {
        Expr::Literal(LiteralValue::String(text)) => Ok(text.inner().len()),
        Expr::Literal(_) => Ok(0),
        _ => Err(not_written_out(function)),
    };
    arguments.iter().map(length).sum()
}

fn not_written_out(function: &str) -> CompileError {
    CompileError::Invalid(format!("the arguments of {function} must be literals, so that its cost is known"))
}

fn no_messages() -> CompileError {
    CompileError::Invalid("there are no message types; write a map, as in {'a': 1}".into())
}

fn wrap(tree: &mut IdedExpr, weight: usize) {
    let args = vec![std::mem::take(tree), number(weight)];
    tree.expr = Expr::Call(CallExpr { func_name: CHARGE.into(), target: None, args });
}

fn number(value: usize) -> IdedExpr {
    IdedExpr { id: 0, expr: Expr::Literal(LiteralValue::Int(CelInt::from(value as i64))) }
}

//! CEL expressions over objects, under a cost limit.

mod cost;
mod guard;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use cel::common::types::{CelDouble, CelInt, CelString, DYN_TYPE};
use cel::common::value::CowVal;
use cel::{Context, Env, ExecutionError, IdedExpr, RuntimeOptions, extensions};
use jiff::Timestamp;
use portolan_model::{Json, Quantity};

use crate::pattern::{Compiler, Pattern};
use crate::{Allowance, Refusal, SearchLimits};
use guard::Guard;
use values::Demand;

const MOST_BYTES: usize = 4 << 10;
/// Parsing and evaluating both recurse.
const MOST_NESTING: u16 = 24;
const PARSER_STACK_BYTES: usize = 64 << 20;
const MOST_ITERATIONS: u64 = 100_000;
/// CEL's own names: those of types, and what comes before the dot in a function's.
const NAMESPACES: [&str; 3] = ["optional", "strings", "ip"];
const TYPES: [&str; 10] = ["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"];

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    env.set_options(RuntimeOptions::default().with_max_iterations(MOST_ITERATIONS));
    [extensions::strings, extensions::bindings, extensions::two_var_comprehensions, extensions::network, cost::declare]
        .into_iter()
        .try_for_each(|extension| extension(&mut env))
        .and_then(|()| env.add_overload("quantity", "quantity", vec![DYN_TYPE], quantity))
        .expect("no function is declared twice");
    Arc::new(env)
});

pub struct Expression {
    metered: IdedExpr,
    patterns: Arc<[Pattern]>,
    /// For each variable that it reads.
    demands: Vec<(&'static str, Demand)>,
    guard: Option<Guard>,
}

/// What a variable stands for.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Json(Json<'a>),
    Text(&'a str),
    Time(Timestamp),
}

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Refused(Refusal),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EvaluationError {
    #[error("there is no {0}; test for it with has(), or read it with .? and orValue()")]
    Missing(String),
    #[error(
        "it passes the cost limit of {MOST_ITERATIONS} iterations, or of {} MiB read and made; read less of the \
         object, or nest fewer loops",
        cost::LIMIT >> 20
    )]
    TooCostly,
    #[error("{0:.200}")]
    Other(String),
}

impl Expression {
    pub fn compile(
        source: &str,
        variables: &[&'static str],
        limits: SearchLimits,
        allowance: &Allowance,
    ) -> Result<Self, CompileError> {
        if source.len() > MOST_BYTES {
            return Err(CompileError::Invalid(format!("an expression may have {MOST_BYTES} bytes")));
        }
        let mut tree = parse(source).map_err(CompileError::Invalid)?;
        check_names(&tree, variables).map_err(CompileError::Invalid)?;
        let demands = variables.iter().filter_map(|name| Some((*name, Demand::of(&tree, name)?))).collect();
        let guard = Guard::of(&tree);
        let patterns = cost::meter(&mut tree, Compiler::new(limits, allowance))?;
        Ok(Self { metered: tree, patterns, demands, guard })
    }

    pub fn test<'a>(&self, bind: impl Fn(&str) -> Binding<'a>) -> Result<bool, EvaluationError> {
        match self.evaluate(bind)? {
            cel::Value::Bool(holds) => Ok(holds),
            other => Err(unexpected(&other, "true or false")),
        }
    }

    /// As [`Expression::test`], but texts count as true too, and are given in order. Empty ones count as nothing.
    pub fn details<'a>(&self, bind: impl Fn(&str) -> Binding<'a>) -> Result<Option<Vec<String>>, EvaluationError> {
        let values = match self.evaluate(bind)? {
            cel::Value::Bool(holds) => return Ok(holds.then(Vec::new)),
            cel::Value::List(values) => Arc::unwrap_or_clone(values),
            value => vec![value],
        };
        let text = |value| match value {
            cel::Value::String(text) => Ok(Arc::unwrap_or_clone(text)),
            other => Err(unexpected(&other, "true or false, a string, or a list of strings")),
        };
        let mut texts = values.into_iter().map(text).collect::<Result<BTreeSet<_>, _>>()?;
        texts.remove("");
        Ok((!texts.is_empty()).then(|| texts.into_iter().collect()))
    }

    /// An object has its times as text, so that is taken too.
    pub fn time<'a>(&self, bind: impl Fn(&str) -> Binding<'a>) -> Result<Timestamp, EvaluationError> {
        let value = self.evaluate(bind)?;
        let time = match &value {
            cel::Value::Timestamp(time) => Timestamp::from_second(time.timestamp()).ok(),
            cel::Value::String(text) => text.parse().ok(),
            _ => None,
        };
        time.ok_or_else(|| unexpected(&value, "a timestamp"))
    }

    fn evaluate<'a>(&self, bind: impl Fn(&str) -> Binding<'a>) -> Result<cel::Value, EvaluationError> {
        if self.guard.as_ref().is_some_and(|guard| guard.fails(&bind)) {
            return Ok(cel::Value::Bool(false));
        }
        let (mut context, mut room) = (Context::with_env(Arc::clone(&ENVIRONMENT)), cost::LIMIT);
        for (name, demand) in &self.demands {
            let value = values::convert(bind(name), demand, &mut room).ok_or(EvaluationError::TooCostly)?;
            context.add_variable_as_val(*name, value);
        }
        cost::within(&self.patterns, || context.resolve(&self.metered)).map_err(|error| match error {
            ExecutionError::NoSuchKey(key) => EvaluationError::Missing(format!("field {key:.80}")),
            ExecutionError::IndexOutOfBounds(_) => EvaluationError::Missing("such element".into()),
            ExecutionError::Interrupted | ExecutionError::IterationBudgetExceeded { .. } => EvaluationError::TooCostly,
            other => EvaluationError::Other(other.to_string()),
        })
    }
}

/// The parser looks ahead by recursion, before it counts any nesting, and its frames are large. Only the part of the
/// stack that is used takes memory.
fn parse(source: &str) -> Result<IdedExpr, String> {
    let parse = || {
        let parser = ENVIRONMENT.parser().max_recursion_depth(MOST_NESTING).error_recovery_limit(1);
        parser.parse(source).map_err(|failure| {
            failure
                .errors
                .iter()
                .take(1)
                .map(|each| format!("at {}:{}: {}", each.pos.0, each.pos.1, each.msg))
                .collect()
        })
    };
    std::thread::scope(|scope| {
        let parsing = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn_scoped(scope, parse);
        parsing.map_err(|error| error.to_string())?.join().map_err(|_| "it cannot be parsed".to_owned())?
    })
}

fn unexpected(value: &cel::Value, wanted: &str) -> EvaluationError {
    EvaluationError::Other(format!("it gives a value of the type {}, and must give {wanted}", value.type_of()))
}

/// The library would only find these as it came to them, and a mistake must not pass for an empty answer.
fn check_names(tree: &IdedExpr, variables: &[&str]) -> Result<(), String> {
    let references = tree.references();
    let is_variable = |name: &&str| [variables, &NAMESPACES, &TYPES].iter().any(|known| known.contains(name));
    if let Some(name) = references.variables().into_iter().filter(|name| !is_variable(name)).min() {
        return Err(format!("there is no variable {name}; there are {}", variables.join(", ")));
    }
    let is_function = |name: &&str| {
        let is_operator = !name.chars().all(|each| each.is_ascii_alphanumeric());
        let spellings = NAMESPACES.iter().map(|namespace| format!("{namespace}.{name}")).chain([name.to_string()]);
        // A clause of `format` can ask for any number of digits.
        is_operator || (*name != "format" && spellings.into_iter().any(|each| ENVIRONMENT.function(&each).is_some()))
    };
    match references.functions().into_iter().filter(|name| !is_function(name)).min() {
        Some(name) => Err(format!("there is no function {name}")),
        None => Ok(()),
    }
}

/// A number, so that the operators work on it.
fn quantity<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let number = arguments.first().and_then(|value| match value.downcast_ref::<CelString>() {
        Some(text) => Quantity::parse(text.inner())?.to_string().parse().ok(),
        None => (value.downcast_ref::<CelInt>().map(|whole| *whole.inner() as f64))
            .or_else(|| value.downcast_ref::<CelDouble>().map(|number| *number.inner())),
    });
    let number = number.ok_or_else(|| ExecutionError::function_error("quantity", "its argument is no quantity"))?;
    Ok(CowVal::owned(CelDouble::from(number)))
}

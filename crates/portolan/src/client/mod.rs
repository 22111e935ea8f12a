//! The commands that ask a running server, through its public API only.
//!
//! `api` reaches the server, `selection` turns kubectl's flags into a request, and `output` prints. Each command
//! puts those three together.

mod answer;
mod api;
mod changes;
mod check;
mod clusters;
mod compare;
mod completion;
mod count;
mod diff;
mod existence;
mod following;
mod kinds;
mod kubeconfig;
mod manifests;
mod output;
mod related;
mod search;
mod selection;
mod warnings;

use std::process::ExitCode;

use anyhow::Result;

pub(crate) use changes::ChangesArguments;
pub(crate) use check::CheckArguments;
pub(crate) use clusters::ClustersArguments;
pub(crate) use compare::CompareArguments;
pub(crate) use completion::CompletionArguments;
pub(crate) use count::CountArguments;
pub(crate) use diff::DiffArguments;
pub(crate) use kubeconfig::KubeconfigArguments;
pub(crate) use manifests::ManifestArguments;
pub(crate) use related::RelatedArguments;
pub(crate) use search::SearchArguments;

/// A reader such as `head` that leaves early has had all that it wanted.
pub(crate) fn exit_code(outcome: Result<()>) -> Result<ExitCode> {
    match outcome {
        Err(error) if !error.is::<output::ClosedPipe>() && !error.is::<warnings::Incomplete>() => Err(error),
        _ => Ok(unless_incomplete(ExitCode::SUCCESS)),
    }
}

fn unless_incomplete(code: ExitCode) -> ExitCode {
    let Err(incomplete) = warnings::check() else { return code };
    crate::terminal::report(&incomplete.into());
    ExitCode::from(warnings::INCOMPLETE_CODE)
}

pub(crate) fn help(examples: &str) -> String {
    format!("Examples:\n{examples}\n\n{}", crate::settings::HELP)
}

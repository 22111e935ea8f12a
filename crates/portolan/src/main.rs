//! The `portolan` command.

mod client;
mod cluster;
mod contexts;
mod data_dir;
mod flag_values;
mod logging;
mod operator;
mod process;
mod serve;
mod settings;
mod terminal;
mod text_file;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A live, searchable copy of every object in a fleet of Kubernetes clusters.
#[derive(Parser)]
#[command(name = "portolan", version, max_term_width = 110, after_help = settings::HELP)]
struct Arguments {
    /// A YAML file of defaults, whose keys are the names of flags
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<std::path::PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Serve(Box<serve::ServeArguments>),
    Search(Box<client::SearchArguments>),
    Count(Box<client::CountArguments>),
    Related(Box<client::RelatedArguments>),
    Changes(Box<client::ChangesArguments>),
    Diff(Box<client::DiffArguments>),
    Compare(Box<client::CompareArguments>),
    Clusters(Box<client::ClustersArguments>),
    Check(client::CheckArguments),
    Kubeconfig(Box<client::KubeconfigArguments>),
    Operator(Box<operator::OperatorArguments>),
    Completion(client::CompletionArguments),
}

fn main() -> ExitCode {
    // The database drivers use the process's provider. It fails only if there is one already.
    _ = portolan_sync::crypto_provider().install_default();
    let outcome = settings::parse::<Arguments>().and_then(|arguments| match arguments.command {
        Command::Serve(arguments) => serve::run(*arguments),
        Command::Search(arguments) => client::exit_code(arguments.run()),
        Command::Count(arguments) => client::exit_code(arguments.run()),
        Command::Related(arguments) => client::exit_code(arguments.run()),
        Command::Changes(arguments) => client::exit_code(arguments.run()),
        Command::Diff(arguments) => Ok(arguments.run()),
        Command::Compare(arguments) => Ok(arguments.run()),
        Command::Clusters(arguments) => client::exit_code(arguments.run()),
        Command::Check(arguments) => client::exit_code(arguments.run()),
        Command::Kubeconfig(arguments) => client::exit_code(arguments.run()),
        Command::Operator(arguments) => arguments.run(),
        Command::Completion(arguments) => client::exit_code(arguments.run(Arguments::command())),
    });
    outcome.unwrap_or_else(|error| {
        terminal::report(&error);
        ExitCode::FAILURE
    })
}

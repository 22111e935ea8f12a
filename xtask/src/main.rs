//! `cargo xtask`: the commands that check, measure and package the project.

mod check;
mod fuzz;
mod licences;
mod suites;

use std::env;
use std::process::ExitCode;

use anyhow::{Result, bail};
use xtask::{cargo, tools};

const USAGE: &str = "usage: cargo xtask COMMAND

  check     Run the quick checks: formatting, lints and the tests that need no server
  test      Run every check: formatting, lints and all tests, with those that need a control plane
  licences  Check the licences of the crates and the dashboard's packages, as both of those do
  tools     Install the programs that the tests need, and print their folder
  fuzz      Fuzz the parsers for ten minutes each. It takes names of targets, and libFuzzer's options
  bench     Measure a release build, and print a table of figures and targets. It has its own --help
  image     Build the image as an OCI archive, with no daemon. It has its own --help
  dist      Build every file of a release: the archive, the image, the chart and more. It has its own --help";

fn main() -> ExitCode {
    // A backtrace would only push the cause off the screen.
    run().inspect_err(|error| eprintln!("Error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["check"] => check::quick(),
        ["test"] => check::all(),
        ["licences"] => licences::check(),
        ["tools"] => tools::for_tests().map(|folder| println!("{}", folder.display())),
        ["fuzz", options @ ..] => fuzz::run(options),
        ["bench", options @ ..] => {
            // An unoptimised client would add its own time to every answer, and most take under a millisecond.
            let mut bench = cargo::command(&["run", "--release", "--locked", "--package=xtask-bench", "--"]);
            cargo::run(bench.args(options).current_dir(env::current_dir()?))
        }
        ["image" | "dist", ..] => {
            let mut dist = cargo::command(&["run", "--quiet", "--locked", "--package=xtask-dist", "--"]);
            cargo::run(dist.args(&arguments).current_dir(env::current_dir()?))
        }
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("{USAGE}"),
    }
}

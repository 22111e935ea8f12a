//! `cargo xtask`: the commands that check and measure the project.

mod cargo;
mod check;
mod tools;

use anyhow::Result;
use clap::Parser;

/// Checks and measures Portolan
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every check: formatting, lints and all tests, with those that need a control plane
    Test,
    /// Install the programs that the tests need, and print their folder
    Tools,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test => check::run(),
        Task::Tools => {
            println!("{}", tools::for_tests()?.display());
            Ok(())
        }
    }
}

//! The two gates: a quick one for each commit, and every check that a change must pass.

use std::{process::Command, thread};

use anyhow::Result;
use xtask::web::Npm;
use xtask::{cargo, tools};

use crate::{licences, suites};

const DENY_WARNINGS: [&str; 3] = ["--", "-D", "warnings"];

/// All that needs no control plane, database server or browser.
pub(crate) fn quick() -> Result<()> {
    lint()?;
    suites::run(None)
}

pub(crate) fn all() -> Result<()> {
    // Installing mostly waits for downloads.
    let (tools, npm) = thread::scope(|scope| {
        let installing = scope.spawn(|| {
            tools::chromium().and(tools::firefox()).and(tools::pgbouncer()).and(tools::for_deploying())?;
            tools::for_tests()
        });
        let npm = lint();
        anyhow::Ok((installing.join().expect("installing does not panic")?, npm?))
    })?;
    suites::run(Some(&tools))?;

    // Building the tests has built the program too.
    let mut in_browser = npm.command(&["run", "e2e"]);
    in_browser.env("PORTOLAN_BINARY", cargo::target_folder().join("debug/portolan"));
    cargo::run(in_browser.env(tools::VARIABLE, tools))
}

fn lint() -> Result<Npm> {
    cargo::run(&mut cargo::command(&["fmt", "--all", "--check"]))?;
    let npm = Npm::prepare()?;
    npm.check_sources()?;
    cargo::run(
        cargo::command(&["clippy", "--workspace", "--all-targets", "--all-features", "--locked"]).args(DENY_WARNINGS),
    )?;
    licences::check()?;
    cargo::run(Command::new(tools::linter("actionlint")?).current_dir(cargo::root()))?;
    Ok(npm)
}

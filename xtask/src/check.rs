//! `cargo xtask test`: every check that a change must pass.

use anyhow::Result;

use crate::{cargo, tools, web::Npm};

const DENY_WARNINGS: [&str; 3] = ["--", "-D", "warnings"];

pub(crate) fn run() -> Result<()> {
    let tools = tools::for_tests()?;
    tools::chromium()?;
    tools::pgbouncer()?;
    cargo::run(&mut cargo::command(&["fmt", "--all", "--check"]))?;
    cargo::run(&mut cargo::command(&["fmt", cargo::INSTALLER, "--check"]))?;
    let npm = Npm::prepare()?;
    npm.check_sources()?;
    cargo::run(
        cargo::command(&["clippy", "--workspace", "--all-targets", "--all-features", "--locked"]).args(DENY_WARNINGS),
    )?;
    cargo::run(cargo::on_installer("clippy").args(DENY_WARNINGS))?;
    let mut tests = cargo::command(&["test", "--workspace", "--all-features", "--locked", "--no-fail-fast"]);
    // Most of a test's time goes on waiting for servers.
    let threads = format!("--test-threads={}", std::thread::available_parallelism()?.get().max(4));
    cargo::run(tests.args(["--", "--include-ignored", &threads]).env(portolan_testkit::tools::VARIABLE, &tools))?;

    // Building the tests has built the program too.
    let mut in_browser = npm.command(&["run", "e2e"]);
    in_browser.env("PORTOLAN_BINARY", cargo::target_folder().join("debug/portolan"));
    cargo::run(in_browser.env(portolan_testkit::tools::VARIABLE, tools))
}

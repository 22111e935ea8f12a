//! Runs cargo from inside cargo.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

pub fn target_folder() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Cargo, in the workspace's root.
pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root()).args(args);
    // `cargo run` describes xtask in these. Build scripts such as ring's watch them, so passing them on
    // would rebuild everything at each switch between plain cargo and xtask.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

pub fn release_build() -> Result<PathBuf> {
    run(&mut command(&["build", "--release", "--locked", "--package=portolan"]))?;
    Ok(target_folder().join("release/portolan"))
}

/// What a cargo command prints.
pub fn output(args: &[&str]) -> Result<String> {
    printed(command(args).stderr(Stdio::inherit()))
}

/// What any program prints.
pub fn printed(command: &mut Command) -> Result<String> {
    let line = line(command);
    let output = command.output().with_context(|| format!("cannot start `{line}`"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", format!("`{line}` failed ({}) {complaint}", output.status).trim_end());
    Ok(String::from_utf8(output.stdout)?)
}

/// Runs any program, and says so.
pub fn run(command: &mut Command) -> Result<()> {
    let line = line(command);
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

fn line(command: &Command) -> String {
    let args: Vec<_> = command.get_args().map(|arg| arg.to_string_lossy()).collect();
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    format!("{} {}", program.display(), args.join(" "))
}

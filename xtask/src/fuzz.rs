//! Builds the fuzz targets of `xtask/fuzz`, and runs them one after another.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xtask::cargo;

const TARGETS: [&str; 6] = ["selectors", "field_paths", "jsonpath", "tokens", "json", "dumps"];
/// A later option wins over one of these.
const DEFAULTS: [&str; 5] =
    ["-max_total_time=600", "-max_len=4096", "-timeout=10", "-print_final_stats=1", "-print_funcs=0"];

/// A path among the arguments is an input to run again, such as one that failed.
pub(crate) fn run(arguments: &[&str]) -> Result<()> {
    let (named, rest): (Vec<&str>, Vec<&str>) = arguments.iter().partition(|argument| TARGETS.contains(argument));
    let (options, inputs): (Vec<&str>, Vec<&str>) = rest.iter().partition(|argument| argument.starts_with('-'));
    for input in &inputs {
        ensure!(fs::exists(input)?, "{input} is no file and no target; the targets are {}", TARGETS.join(", "));
    }
    let program = build()?;
    for target in if named.is_empty() { &TARGETS[..] } else { &named } {
        let folder = cargo::target_folder().join("fuzz").join(target);
        let mut fuzzer = Command::new(&program);
        fuzzer.env("PORTOLAN_FUZZ_FOLDER", &folder).args(DEFAULTS);
        fuzzer.arg(format!("-dict={}/words", folder.display())).arg(format!("-artifact_prefix={}/", folder.display()));
        fuzzer.args(&options).args(&inputs).args(inputs.is_empty().then(|| folder.join("corpus")));
        cargo::run(&mut fuzzer)?;
    }
    Ok(())
}

/// As the tests are built, so that it shares their dependencies. The wrapper sees only the workspace's own crates.
fn build() -> Result<PathBuf> {
    let mut build = cargo::command(&["test", "--workspace", "--all-features", "--locked", "--no-run"]);
    build.args(["--bin=xtask-fuzz", "--features=libfuzzer-sys/link_libfuzzer"]);
    build.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let built = build.env("RUSTC_WORKSPACE_WRAPPER", cargo::root().join("xtask/fuzz/instrument.sh")).output()?;
    ensure!(built.status.success(), "the fuzz targets cannot be built; they need a C++ compiler");
    let executable = |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into());
    str::from_utf8(&built.stdout)?.lines().find_map(executable).context("cargo named no program")
}

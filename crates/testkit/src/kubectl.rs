//! Runs the real kubectl, with a home and a discovery cache of its own.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
    thread,
};

use serde_json::Value;

use crate::{Folder, process::isolated, tools};

#[derive(Clone)]
pub struct Kubectl {
    kubeconfig: PathBuf,
    context: Option<String>,
    home: Arc<Folder>,
}

impl Kubectl {
    /// Uses the current context of `kubeconfig`.
    pub fn new(kubeconfig: &Path) -> Self {
        Self { kubeconfig: kubeconfig.to_owned(), context: None, home: Arc::new(Folder::create()) }
    }

    pub fn context(&self, name: &str) -> Self {
        Self { context: Some(name.to_owned()), ..self.clone() }
    }

    /// The command, not yet started: for watches, or to read warnings from its standard error.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = isolated(tools::program("kubectl"), self.home.path());
        command.arg("--kubeconfig").arg(&self.kubeconfig);
        command.args(self.context.iter().map(|name| format!("--context={name}"))).args(args);
        command
    }

    /// Its standard output. It must succeed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        self.run_with_input(args, "")
    }

    /// Its standard output, or its standard error if it fails.
    pub fn try_run(&self, args: &[&str]) -> Result<String, String> {
        self.execute(args, "")
    }

    /// Runs it with `-o json`.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[args, &["-o", "json"]].concat())).expect("kubectl prints JSON")
    }

    #[track_caller]
    pub fn apply(&self, yaml: &str) -> String {
        self.run_with_input(&["apply", "-f", "-"], yaml)
    }

    #[track_caller]
    pub fn run_with_input(&self, args: &[&str], input: &str) -> String {
        match self.execute(args, input) {
            Ok(output) => output,
            Err(error) => panic!("`kubectl {}` failed: {error}", args.join(" ")),
        }
    }

    fn execute(&self, args: &[&str], input: &str) -> Result<String, String> {
        let child = self.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.expect("kubectl starts");
        let mut stdin = child.stdin.take().expect("its input is piped");
        let output = thread::scope(|scope| {
            // If kubectl stops reading, its own message says why.
            scope.spawn(move || _ = stdin.write_all(input.as_bytes()));
            child.wait_with_output().expect("kubectl can be waited for")
        });
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }
}

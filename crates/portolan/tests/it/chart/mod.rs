//! What is released: the chart, installed by the real Helm in a real API server, and the image, which its Pods run.

mod alerts;
mod container;
mod files;
mod image;
mod observing;
mod pods;
mod release;
mod upgrade;
mod values;

use std::path::Path;
use std::process::Command;

use portolan_testkit::{ControlPlane, Folder, tools};
use serde_json::Value;

const DEPLOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy");
const NAMESPACE: &str = "fleet";
const RELEASE: &str = "atlas";
/// It admits only Pods that meet the `restricted` standard.
const RESTRICTED_NAMESPACE: &str = "
apiVersion: v1
kind: Namespace
metadata: {name: fleet, labels: {pod-security.kubernetes.io/enforce: restricted}}
";

/// Runs a command that takes the release's name and the chart. Gives its output, or its complaint.
fn helm(plane: Option<&ControlPlane>, command: &[&str], values: &Value) -> Result<String, String> {
    helm_with(&Path::new(DEPLOY).join("chart"), plane, command, values)
}

fn helm_with(chart: &Path, plane: Option<&ControlPlane>, command: &[&str], values: &Value) -> Result<String, String> {
    let home = Folder::create();
    let mut helm = Command::new(tools::program("helm"));
    helm.env_clear().env("HOME", home.path()).envs(plane.map(|plane| ("KUBECONFIG", plane.kubeconfig_path())));
    helm.args(command).arg(RELEASE).arg(chart).args(["--namespace", NAMESPACE]);
    printed(helm.arg("--values").arg(home.write("values.json", values.to_string())))
}

/// A program's output, or its complaint.
fn printed(command: &mut Command) -> Result<String, String> {
    let output = command.output();
    let output =
        output.map_err(|error| format!("{command:?}: {error}; `cargo xtask test` installs what is missing"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

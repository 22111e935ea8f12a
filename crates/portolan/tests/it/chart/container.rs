//! Stands in for the container runtime: skopeo and umoci unpack the image, and runc runs it.
//!
//! Without root, a container has one user, who stands for the tests' own. Ownership is then not put to the test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use portolan_testkit::{Folder, Process};
use serde_json::{Value, json};

use super::{files, printed};
use crate::fixtures::{elements, text};

/// What `RuntimeDefault` means on CRI-O. It comes with skopeo.
const SECCOMP_PROFILE: &str = "/usr/share/containers/seccomp.json";

pub(super) fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Its containers share one root, which none of them can write to.
pub(super) struct Image(Folder);

impl Image {
    /// Of the program under test.
    pub(super) fn current() -> &'static Self {
        static IMAGE: LazyLock<Image> = LazyLock::new(|| Image::unpack(&files::ending(".oci.tar")));
        &IMAGE
    }

    /// Both programs check every digest.
    pub(super) fn unpack(archive: &Path) -> Self {
        let folder = Folder::create();
        let mut skopeo = Command::new("skopeo");
        skopeo.args(["--tmpdir=.", "copy", &format!("oci-archive:{}", archive.display()), "oci:layout:pulled"]);
        printed(skopeo.current_dir(folder.path())).unwrap();
        let mut umoci = Command::new("umoci");
        umoci.args(["unpack", "--image=layout:pulled"]).args((!is_root()).then_some("--rootless")).arg("bundle");
        printed(umoci.current_dir(folder.path())).unwrap();
        Self(folder)
    }

    pub(super) fn root(&self) -> PathBuf {
        self.0.join("bundle/rootfs")
    }

    /// The runtime's configuration, with the image's own user, command and variables.
    pub(super) fn defaults(&self) -> Value {
        serde_json::from_slice(&fs::read(self.0.join("bundle/config.json")).unwrap()).unwrap()
    }
}

/// What a Pod adds to its image.
pub(super) struct Settings {
    pub(super) hostname: String,
    pub(super) command: Vec<String>,
    /// As `NAME=VALUE`.
    pub(super) variables: Vec<String>,
    pub(super) mounts: Vec<Value>,
    /// The container's `securityContext`, over the Pod's.
    pub(super) security: Value,
}

pub(super) fn mount(source: &Path, destination: &str, is_read_only: bool) -> Value {
    let options = ["rbind", if is_read_only { "ro" } else { "rw" }];
    json!({"type": "bind", "source": source, "destination": destination, "options": options})
}

/// It shares this machine's network.
pub(super) struct Container {
    pub(super) process: Process,
    name: String,
    bundle: Folder,
}

impl Container {
    pub(super) fn start(image: &Image, settings: Settings) -> Self {
        let (bundle, name) = (Folder::create(), settings.hostname.clone());
        bundle.write("config.json", configuration(image, settings).to_string());
        // runc passes a signal on, but cannot pass on the one that kills it.
        let process = Process::spawn(runc(&bundle).args(["run", &name]), &bundle.join("log")).when_orphaned("TERM");
        Self { process, name, bundle }
    }

    /// As `kubectl exec` does.
    pub(super) fn exec(&self, command: &[&str]) -> Result<String, String> {
        printed(runc(&self.bundle).args(["exec", &self.name]).args(command))
    }

    /// What the kernel says of its process.
    pub(super) fn status(&self) -> String {
        let state = printed(runc(&self.bundle).args(["state", &self.name])).unwrap();
        fs::read_to_string(format!("/proc/{}/status", serde_json::from_str::<Value>(&state).unwrap()["pid"])).unwrap()
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The end of the log of {}:\n{}", self.name, self.process.log_tail());
        }
        _ = printed(runc(&self.bundle).args(["delete", "--force", &self.name]));
    }
}

fn runc(bundle: &Folder) -> Command {
    // Debian has it outside a user's `PATH`.
    let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
    let mut runc = Command::new("runc");
    runc.env("PATH", path).current_dir(bundle.path()).arg("--root").arg(bundle.join("state"));
    runc
}

fn configuration(image: &Image, Settings { hostname, command, variables, mounts, security }: Settings) -> Value {
    assert!(security["readOnlyRootFilesystem"] == true && security["capabilities"] == json!({"drop": ["ALL"]}));
    assert_eq!(security["seccompProfile"]["type"], "RuntimeDefault");
    let mut config = image.defaults();
    config["hostname"] = hostname.into();
    config["root"] = json!({"path": image.root(), "readonly": true});
    config["mounts"].as_array_mut().unwrap().extend(mounts);
    config["linux"]["namespaces"].as_array_mut().unwrap().retain(|namespace| namespace["type"] != "network");
    config["linux"]["seccomp"] = seccomp();

    let process = &mut config["process"];
    (process["terminal"], process["rlimits"], process["capabilities"]) = (false.into(), json!([]), json!({}));
    process["noNewPrivileges"] = (security["allowPrivilegeEscalation"] == false).into();
    process["args"] = command.into();
    // Of two with one name, the later counts.
    process["env"].as_array_mut().unwrap().extend(variables.into_iter().map(Value::from));
    let id = |field: &str, own: &str| security.get(field).unwrap_or(&process["user"][own]).clone();
    let groups = Vec::from_iter(security.get("fsGroup"));
    let user = json!({"uid": id("runAsUser", "uid"), "gid": id("runAsGroup", "gid"), "additionalGids": groups});
    process["user"] = if is_root() { user } else { json!({"uid": 0, "gid": 0}) };
    config
}

/// The rules that hold on this architecture for a process with no capability.
fn seccomp() -> Value {
    let mut profile: Value = serde_json::from_slice(&fs::read(SECCOMP_PROFILE).unwrap()).unwrap();
    let architecture = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    profile["syscalls"].as_array_mut().unwrap().retain(|rule| {
        let has_ours = |list| elements(list).iter().any(|each| text(each) == architecture);
        rule["includes"]["caps"].is_null() && rule["includes"].get("arches").is_none_or(has_ours)
    });
    profile
}

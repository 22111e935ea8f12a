//! What the program needs around it in the image, from the builder's Debian packages.
//!
//! The libraries are the very ones that it was linked against. It has its own time zones, and runs no shell.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use xtask::cargo::printed;

use crate::tree::Tree;

/// A number, which Kubernetes can hold to `runAsNonRoot`.
pub(crate) const USER: u64 = 65532;
pub(crate) const HOME: &str = "/var/lib/portolan";
const AUTHORITIES: &str = "/etc/ssl/certs/ca-certificates.crt";
const LICENCES: &str = "/usr/share/common-licenses";
/// Earlier ones load their resolver from further files.
const OLDEST_LIBC: &str = "2.34";

pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) architecture: String,
    pub(crate) source: String,
    pub(crate) source_version: String,
}

pub(crate) struct Base {
    pub(crate) tree: Tree,
    /// `ID` and `VERSION_ID` in `os-release`.
    pub(crate) system: [String; 2],
    pub(crate) packages: Vec<Package>,
}

impl Base {
    pub(crate) fn under(program: &Path) -> Result<Self> {
        let release = fs::read_to_string("/etc/os-release").context("cannot read /etc/os-release")?;
        let system = ["ID=", "VERSION_ID="].map(|key| {
            release.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default().trim_matches('"').to_owned()
        });
        let mut base = Self { tree: Tree::default(), system, packages: Vec::new() };
        // Scanners choose their advisories by these two.
        base.tree.add("etc/os-release", release);
        base.copy(Path::new("/etc/debian_version")).context("the image is made on Debian, or a system like it")?;

        let mut packages = BTreeSet::from(["ca-certificates".to_owned()]);
        let linked = printed(Command::new("ldd").arg(program))?;
        for library in linked.split_whitespace().filter(|word| word.starts_with('/')) {
            base.tree.add_program(&library[1..], fs::read(library)?);
            packages.insert(owner(library)?);
        }
        packages.iter().try_for_each(|package| base.record(package))?;

        base.tree.add(&AUTHORITIES[1..], public_authorities()?);
        base.tree.add("etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n");
        let users = format!("root:x:0:0::/:/sbin/nologin\nportolan:x:{USER}:{USER}::{HOME}:/sbin/nologin\n");
        base.tree.add("etc/passwd", users);
        base.tree.add("etc/group", format!("root:x:0:\nportolan:x:{USER}:\n"));
        base.tree.add_folder("tmp", 0o1777, 0);
        // OpenShift chooses the user, who is always in root's group.
        base.tree.add_folder(&HOME[1..], 0o770, USER);
        Ok(base)
    }

    fn copy(&mut self, path: &Path) -> Result<()> {
        let content = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        self.tree.add(path.strip_prefix("/")?, content);
        Ok(())
    }

    /// Adds a package's licences, and its entry where scanners look in an image that has no dpkg.
    fn record(&mut self, package: &str) -> Result<()> {
        let fields = "${Package} ${Version} ${Architecture} ${source:Package} ${source:Version}";
        let line = dpkg(&["--show", "--showformat", fields, package])?;
        let fields = <[String; 5]>::try_from(Vec::from_iter(line.split(' ').map(String::from)));
        let [name, version, architecture, source, source_version] = fields.ok().context("dpkg describes no package")?;
        if name == "libc6" {
            let comparison = Command::new("dpkg").args(["--compare-versions", &version, "ge", OLDEST_LIBC]).status()?;
            ensure!(comparison.success(), "the image needs a builder with glibc {OLDEST_LIBC}, as Debian 12 has");
        }
        self.tree.add(format!("var/lib/dpkg/status.d/{name}"), dpkg(&["--status", package])?);

        let copyright = PathBuf::from(format!("/usr/share/doc/{name}/copyright"));
        self.copy(&copyright)?;
        let text = fs::read_to_string(copyright)?;
        for licence in fs::read_dir(LICENCES)? {
            let licence = licence?.path();
            if text.contains(&*licence.to_string_lossy()) {
                self.copy(&licence)?;
            }
        }
        self.packages.push(Package { name, version, architecture, source, source_version });
        Ok(())
    }
}

fn dpkg(args: &[&str]) -> Result<String> {
    printed(Command::new("dpkg-query").args(args))
}

/// As `NAME:ARCHITECTURE`.
fn owner(library: &str) -> Result<String> {
    // dpkg knows a file either under /lib or under /usr/lib, though one is a link to the other.
    let file = fs::canonicalize(library)?;
    let found = dpkg(&["--search", &format!("*{}", file.to_string_lossy().trim_start_matches("/usr"))]);
    let found = found.with_context(|| format!("{library} is in no package, so its licence is unknown"))?;
    let mut owners =
        found.lines().filter(|line| !line.starts_with("diversion ")).filter_map(|line| line.split_once(": "));
    Ok(owners.next().with_context(|| format!("{library} is in no package"))?.0.to_owned())
}

/// Those that the package brings. The builder's own bundle may also trust its company's proxy.
fn public_authorities() -> Result<String> {
    let listed = dpkg(&["--listfiles", "ca-certificates"])?;
    let is_authority = |path: &&str| path.starts_with("/usr/share/ca-certificates/") && path.ends_with(".crt");
    let files = BTreeSet::from_iter(listed.lines().filter(is_authority));
    ensure!(!files.is_empty(), "the package ca-certificates has no certificates");
    files.into_iter().map(|path| fs::read_to_string(path).with_context(|| format!("cannot read {path}"))).collect()
}

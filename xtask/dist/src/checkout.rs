//! What a release takes from the repository: only what git tracks, so that no stray kubeconfig is published.

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

use anyhow::{Context, Result};
use jiff::Timestamp;
use xtask::cargo::{printed, root};

use crate::tree::Tree;

pub(crate) struct Commit {
    pub(crate) hash: String,
    /// It stands for the time of the build.
    pub(crate) time: Timestamp,
}

impl Commit {
    pub(crate) fn current() -> Result<Self> {
        let line = git(root(), &["log", "-1", "--no-show-signature", "--format=%H %cI"])?;
        let (hash, time) = line.trim().split_once(' ').context("git names no commit")?;
        Ok(Self { hash: hash.to_owned(), time: time.parse()? })
    }
}

fn git(folder: &Path, args: &[&str]) -> Result<String> {
    printed(Command::new("git").current_dir(folder).args(args)).context("a release is made in a git checkout")
}

pub(crate) fn read(path: &str) -> Result<String> {
    fs::read_to_string(root().join(path)).with_context(|| format!("cannot read {path}"))
}

/// The files in `folder` that match git's `patterns`. Links are followed, so the chart has its CRDs wherever it is unpacked.
pub(crate) fn files(folder: impl AsRef<Path>, patterns: &[&str]) -> Result<Tree> {
    let (folder, mut tree) = (root().join(folder), Tree::default());
    for name in git(&folder, &[&["ls-files", "-z", "--"], patterns].concat())?.split_terminator('\0') {
        let path = folder.join(name);
        let metadata = fs::metadata(&path).with_context(|| format!("cannot read {}", path.display()))?;
        if metadata.is_dir() {
            tree.extend(Path::new(name), files(path, &["."])?);
        } else if metadata.permissions().mode() & 0o100 != 0 {
            tree.add_program(name, fs::read(path)?);
        } else {
            tree.add(name, fs::read(path)?);
        }
    }
    Ok(tree)
}

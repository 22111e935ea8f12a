//! The dashboard's packages, its checks, and the programs that they need.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{cargo, tools};

/// The build copies its files, though no script imports it.
const FONT: &str = "@fontsource-variable/inter";

#[derive(Default)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub licence: String,
    /// `ALGORITHM-BASE64`.
    pub integrity: String,
}

/// The packages that the dashboard's build has in it.
pub fn bundled() -> Result<Vec<Package>> {
    let lockfile =
        fs::read(cargo::root().join("web/package-lock.json")).context("cannot read web/package-lock.json")?;
    let lockfile: Value = serde_json::from_slice(&lockfile)?;
    let package = |(path, entry): (&String, &Value)| {
        let name = path.rsplit_once("node_modules/")?.1.to_owned();
        let [version, licence, integrity] =
            ["version", "license", "integrity"].map(|key| entry[key].as_str().unwrap_or_default().to_owned());
        (entry["dev"] != true || name == FONT).then_some(Package { name, version, licence, integrity })
    };
    Ok(lockfile["packages"].as_object().context("the lockfile has no packages")?.iter().filter_map(package).collect())
}

/// npm, in `web`.
pub struct Npm {
    /// The `PATH` that leads to a Node that is new enough.
    path: OsString,
}

impl Npm {
    /// Installs the packages of the lockfile.
    pub fn prepare() -> Result<Self> {
        let usual = env::var_os("PATH").unwrap_or_default();
        let npm = Self { path: env::join_paths(tools::node()?.into_iter().chain(env::split_paths(&usual)))? };
        // The benchmark's standard output is its report.
        cargo::run(npm.command(&["ci", "--no-audit", "--no-fund"]).stdout(io::stderr()))?;
        Ok(npm)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("npm");
        command.current_dir(cargo::root().join("web")).env("PATH", &self.path).args(args);
        command
    }

    /// All that needs no server.
    pub fn check_sources(&self) -> Result<()> {
        for script in ["lint", "typecheck", "test"] {
            cargo::run(&mut self.command(&["run", script]))?;
        }
        let fresh = cargo::target_folder().join("web-dist");
        cargo::run(self.command(&["run", "build", "--", "--emptyOutDir", "--outDir"]).arg(&fresh))?;
        let stale = differences(&cargo::root().join("web/dist"), &fresh)?;
        ensure!(stale.is_empty(), "web/dist is stale in {stale:?}; run `npm run build` in web, and commit the result");
        Ok(())
    }
}

/// The files that only one of the folders has, or that are not the same in both.
fn differences(one: &Path, other: &Path) -> Result<Vec<PathBuf>> {
    let (one, other) = (contents(one, Path::new(""))?, contents(other, Path::new(""))?);
    let added = other.keys().filter(|name| !one.contains_key(*name));
    Ok(one.keys().filter(|name| one.get(*name) != other.get(*name)).chain(added).cloned().collect())
}

fn contents(root: &Path, within: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let (folder, mut files) = (root.join(within), BTreeMap::new());
    for entry in fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let name = within.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            files.extend(contents(root, &name)?);
        } else {
            files.insert(name, fs::read(entry.path())?);
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use portolan_testkit::Folder;

    use super::*;

    #[test]
    fn a_changed_a_missing_and_an_extra_file_are_all_differences() {
        let folders = [("old", "1"), ("new", "2")].map(|(own, changed)| {
            let folder = Folder::create();
            fs::create_dir(folder.join("assets")).unwrap();
            for (name, content) in [("same", "0"), (own, "0"), ("assets/changed", changed)] {
                folder.write(name, content);
            }
            folder
        });
        let found = differences(folders[0].path(), folders[1].path()).unwrap();
        assert_eq!(found, ["assets/changed", "old", "new"].map(PathBuf::from));
    }
}

//! Other people's packages in the program: the crates that it links, and what the dashboard bundles.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::{Context, Result};
use serde::Deserialize;
use xtask::{cargo, web};

use crate::checkout;

pub(crate) struct Crate {
    pub(crate) name: String,
    pub(crate) version: String,
    /// An SPDX expression.
    pub(crate) licence: String,
    pub(crate) sha256: Option<String>,
    pub(crate) folder: PathBuf,
    /// It has a library in C, with licences of its own.
    pub(crate) is_native: bool,
    /// As `NAME vVERSION`.
    pub(crate) needs: BTreeSet<String>,
}

pub(crate) struct Components {
    /// By `NAME vVERSION`.
    pub(crate) crates: BTreeMap<String, Crate>,
    /// The crates that ours name.
    pub(crate) direct: BTreeSet<String>,
    pub(crate) web: Vec<web::Package>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Manifest>,
}

#[derive(Deserialize)]
struct Manifest {
    name: String,
    version: String,
    license: Option<String>,
    source: Option<String>,
    links: Option<String>,
    manifest_path: PathBuf,
}

impl Components {
    pub(crate) fn read() -> Result<Self> {
        // `cargo metadata` would also give what only the tests' features bring in.
        let tree = ["tree", "--locked", "--package=portolan", "--edges=normal,no-proc-macro", "--prefix=depth"];
        let mut graph = edges(&cargo::output(&[&tree[..], &["--color=never"]].concat())?)?;
        let metadata = cargo::output(&["metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"])?;
        let lockfile = checkout::read("Cargo.lock")?;

        let (mut crates, mut direct) = (BTreeMap::new(), BTreeSet::new());
        for manifest in serde_json::from_str::<Metadata>(&metadata)?.packages {
            let Manifest { name, version, license, source, links, manifest_path } = manifest;
            let id = format!("{name} v{version}");
            let Some(needs) = graph.remove(&id) else { continue };
            if source.is_none() {
                direct.extend(needs);
                continue;
            }
            // The slash is an old way to write it.
            let licence = license.with_context(|| format!("{id} names no licence"))?;
            let licence = Vec::from_iter(licence.split('/').map(str::trim)).join(" OR ");
            let (sha256, folder) = (checksum(&lockfile, &name, &version), manifest_path.with_file_name(""));
            crates.insert(id, Crate { name, version, licence, sha256, folder, is_native: links.is_some(), needs });
        }
        direct.retain(|id| crates.contains_key(id));
        Ok(Self { crates, direct, web: web::bundled()? })
    }
}

/// What each crate needs, from the lines of `cargo tree --prefix=depth`.
fn edges(tree: &str) -> Result<BTreeMap<String, BTreeSet<String>>> {
    let (mut graph, mut path) = (BTreeMap::<_, BTreeSet<_>>::new(), Vec::<String>::new());
    for line in tree.lines() {
        let rest = line.trim_start_matches(|each: char| each.is_ascii_digit());
        path.truncate(line[..line.len() - rest.len()].parse().with_context(|| format!("cargo printed {line:?}"))?);
        let id = Vec::from_iter(rest.split(' ').take(2)).join(" ");
        if let Some(parent) = path.last() {
            graph.entry(parent.clone()).or_default().insert(id.clone());
        }
        graph.entry(id.clone()).or_default();
        path.push(id);
    }
    Ok(graph)
}

fn checksum(lockfile: &str, name: &str, version: &str) -> Option<String> {
    let (_, rest) = lockfile.split_once(&format!("\nname = \"{name}\"\nversion = \"{version}\"\n"))?;
    let mut entry = rest.lines().take_while(|line| !line.is_empty());
    Some(entry.find_map(|line| line.strip_prefix("checksum = "))?.trim_matches('"').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crate_that_is_shown_twice_keeps_what_it_needs() {
        let graph = edges("0top v1 (/top)\n1a v2\n2b v3\n1c v4\n2a v2 (*)\n").unwrap();
        let needs = |id: &str| Vec::from_iter(graph[id].iter().map(String::as_str)).join(", ");
        assert_eq!(["top v1", "a v2", "b v3", "c v4"].map(needs), ["a v2, c v4", "b v3", "", "a v2"]);
    }
}

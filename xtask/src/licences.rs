//! Holds all that is built in to the licences and sources that `deny.toml` allows.

use std::{fs, process::Command};

use anyhow::{Context, Result, ensure};
use xtask::{cargo, tools, web};

pub(crate) fn check() -> Result<()> {
    let mut deny = Command::new(tools::linter("cargo-deny")?);
    cargo::run(deny.current_dir(cargo::root()).args(["--locked", "check", "licenses", "sources"]))?;

    // cargo-deny knows only crates.
    let policy = fs::read_to_string(cargo::root().join("deny.toml")).context("cannot read deny.toml")?;
    let refused = refused(&policy, &web::bundled()?);
    ensure!(refused.is_empty(), "the dashboard bundles {}, which deny.toml does not allow", refused.join(", "));
    Ok(())
}

fn refused(policy: &str, packages: &[web::Package]) -> Vec<String> {
    let list = policy.split_once("\nallow = [").and_then(|(_, rest)| rest.split_once(']')).unwrap_or_default().0;
    let allowed = Vec::from_iter(list.lines().filter_map(|line| line.trim().strip_prefix('"')?.split('"').next()));
    let refused = packages.iter().filter(|package| !allowed.contains(&package.licence.as_str()));
    refused.map(|package| format!("{} under {:?}", package.name, package.licence)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_refused_unless_its_licence_is_in_the_list() {
        let policy = "[licenses]\nallow = [\n  \"MIT\",\n  # \"GPL-3.0\",\n]\nother = [\n  \"SSPL-1.0\",\n]";
        let packages = ["MIT", "GPL-3.0", "SSPL-1.0", ""].map(|licence| web::Package {
            name: "a".into(),
            licence: licence.into(),
            ..Default::default()
        });
        assert_eq!(refused(policy, &packages), ["a under \"GPL-3.0\"", "a under \"SSPL-1.0\"", "a under \"\""]);
    }
}

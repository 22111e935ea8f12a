//! Finds the programs that `cargo xtask tools` installs.

use std::{env, path::PathBuf};

/// The variable that names a folder of tools, which has them under `bin`.
pub const VARIABLE: &str = "PORTOLAN_TOOLS";

/// Where the tools are when [`VARIABLE`] is not set: a link, in the user's cache, to the latest installation.
pub fn default_folder() -> PathBuf {
    // Root runs PostgreSQL as another user, who cannot enter root's home.
    if rustix::process::geteuid().is_root() {
        return PathBuf::from("/var/cache/portolan/tools");
    }
    let cache = path_from("XDG_CACHE_HOME").or_else(|| Some(path_from("HOME")?.join(".cache")));
    cache.unwrap_or_else(env::temp_dir).join("portolan/tools")
}

/// The path of an installed program. A missing one fails the test, so that no check is silently skipped.
pub fn program(name: &str) -> PathBuf {
    let path = path_from(VARIABLE).unwrap_or_else(default_folder).join("bin").join(name);
    assert!(path.is_file(), "{} is missing; run `cargo xtask test`, which installs it", path.display());
    path
}

/// conda-forge has none, so it is the system's. Debian's is outside a user's `PATH`.
pub fn pgbouncer() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).chain(["/usr/sbin".into()]).map(|folder| folder.join("pgbouncer")).find(|it| it.is_file())
}

fn path_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

//! Finds or installs the programs that the checks need. Most are sets of conda-forge packages, kept in a cache.

use std::{
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::cargo;

/// Names a folder that has the programs under `bin`. `.cargo/config.toml` gives it a default.
pub const VARIABLE: &str = "PORTOLAN_TOOLS";

/// What tests may ask of `portolan_testkit::tools::program`, as conda specs. A change here gives a new folder.
const FOR_TESTS: &[&str] = &[
    "kubernetes-server=1.34",
    "kubernetes-client=1.34",
    "kubernetes-helm=4",
    "etcd>=3.4.16,<3.6",
    "python-kubernetes=35",
    "mcp=1.28",
    "k9s=0.50",
    "postgresql=15",
    "mysql-server=9",
    "mysql-client=9",
];

const LINTERS: &[&str] = &["cargo-deny=0.19", "actionlint=1.7"];

/// The folder of the tests' programs: the one that `PORTOLAN_TOOLS` names, or else one in the user's cache.
pub fn for_tests() -> Result<PathBuf> {
    let link = cargo::root().join("target/tools");
    if let Some(folder) = env::var_os(VARIABLE).filter(|folder| !folder.is_empty() && *folder != link) {
        return Ok(std::path::absolute(folder)?);
    }
    let folder = install(&user_cache(), "tools", FOR_TESTS)?;
    // The link lets plain `cargo test -- --include-ignored` find them. A rename replaces it in one step.
    let draft = link.with_extension(std::process::id().to_string());
    fs::create_dir_all(cargo::root().join("target"))
        .and_then(|()| symlink(&folder, &draft))
        .and_then(|()| fs::rename(&draft, &link))
        .with_context(|| format!("cannot make the link {}", link.display()))?;
    Ok(folder)
}

/// The folder of a Node and its npm, unless those on the `PATH` will do.
pub fn node() -> Result<Option<PathBuf>> {
    let version = Command::new("node").arg("--version").output().ok().map(|output| output.stdout).unwrap_or_default();
    let version = String::from_utf8_lossy(&version);
    let numbers: Vec<u32> = version.trim_start_matches('v').split('.').map_while(|part| part.parse().ok()).collect();
    // The versions that Vite and Vitest both support.
    if matches!(numbers[..], [major, minor, ..] if matches!((major, minor), (20, 19..) | (22, 12..) | (24.., _)))
        && on_path("npm").is_some()
    {
        return Ok(None);
    }
    Ok(Some(install(&user_cache(), "node", &["nodejs=22"])?.join("bin")))
}

/// The tests look for it on the `PATH` by the same names.
pub fn chromium() -> Result<PathBuf> {
    let find = || ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(on_path);
    from_system("chromium", find, "chromium, chromium-browser or google-chrome")
}

/// The tests look for it on the `PATH` by the same names.
pub fn firefox() -> Result<PathBuf> {
    from_system("firefox-esr", || ["firefox-esr", "firefox"].into_iter().find_map(on_path), "firefox-esr or firefox")
}

pub fn pgbouncer() -> Result<PathBuf> {
    from_system("pgbouncer", || on_path("pgbouncer"), "pgbouncer")
}

/// What unpacks and runs the image, and what the scripts in `deploy` need.
pub fn for_deploying() -> Result<()> {
    let names = ["skopeo", "umoci", "runc", "jq"];
    names.into_iter().try_for_each(|name| from_system(name, || on_path(name), name).map(drop))
}

/// `cargo-deny` or `actionlint`.
pub fn linter(name: &str) -> Result<PathBuf> {
    let installed = || Ok(install(&user_cache(), "linters", LINTERS)?.join("bin").join(name));
    on_path(name).map_or_else(installed, anyhow::Ok).with_context(|| format!("{name} is not on the PATH"))
}

/// For browsers, and what conda-forge lacks. Only root on Debian and its kin can install it.
fn from_system(package: &str, find: impl Fn() -> Option<PathBuf>, names: &str) -> Result<PathBuf> {
    let missing = || {
        format!("the tests need {names} on the PATH; install it, as with `sudo apt-get install {package}` on Debian")
    };
    if find().is_none() {
        ensure!(rustix::process::geteuid().is_root() && on_path("apt-get").is_some(), missing());
        for args in [&["update"][..], &["install", "--yes", "--no-install-recommends", package]] {
            let mut apt = Command::new("apt-get");
            cargo::run(apt.args(args).env("DEBIAN_FRONTEND", "noninteractive").stdout(io::stderr()))
                .with_context(missing)?;
        }
    }
    find().with_context(missing)
}

/// Debian keeps servers outside a user's `PATH`.
fn on_path(program: &str) -> Option<PathBuf> {
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH")?).chain(["/usr/sbin".into()]));
    folders.iter().map(|folder| folder.join(program)).find(|path| path.is_file())
}

fn user_cache() -> PathBuf {
    // Root runs PostgreSQL as another user, who cannot enter root's home.
    if rustix::process::geteuid().is_root() {
        return "/var/cache/portolan".into();
    }
    let named = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    named.or_else(|| Some(env::home_dir()?.join(".cache"))).unwrap_or_else(env::temp_dir).join("portolan")
}

/// Packages have their folder's path written into them, so they cannot be installed aside and moved.
/// A folder counts only once it has its mark, and one without is started afresh.
fn install(cache: &Path, name: &str, specs: &[&str]) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    specs.hash(&mut hasher);
    let folder = cache.join(format!("{name}-{:016x}", hasher.finish()));
    let mark = folder.join("complete");

    let lock = fs::create_dir_all(cache).and_then(|()| fs::File::create(cache.join("lock")));
    let lock = lock.with_context(|| format!("cannot write in {}", cache.display()))?;
    lock.lock()?;
    if !mark.exists() {
        if folder.exists() {
            fs::remove_dir_all(&folder).with_context(|| format!("cannot remove {}", folder.display()))?;
        }
        let missing = "install micromamba, or the programs yourself, as CONTRIBUTING.md says";
        let mut create = Command::new(on_path("micromamba").context(missing)?);
        create.args(["create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge", "--root-prefix"]);
        cargo::run(create.arg(cache.join("micromamba")).arg("--prefix").arg(&folder).args(specs).stdout(io::stderr()))?;
        fs::write(&mark, specs.join("\n"))?;
    }
    Ok(folder)
}

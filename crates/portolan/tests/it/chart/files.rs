//! The files that `cargo xtask dist` makes, here from the debug program.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use portolan_testkit::{Folder, Portolan};
use serde_json::Value;
use xtask_dist::{Compression, Release};

use super::container::Image;
use super::printed;
use crate::fixtures::{PROGRAM, assert_has, each, elements, keys, text};

const URL: &str = "https://example.com/v1/";

static FILES: LazyLock<Folder> = LazyLock::new(|| {
    let (folder, release) = (Folder::create(), Release::of(PROGRAM.as_ref(), Compression::Fast).unwrap());
    release.files(Some(URL)).unwrap().iter().for_each(|file| _ = file.write(folder.path()).unwrap());
    folder
});

pub(super) fn ending(suffix: &str) -> PathBuf {
    let mut paths = fs::read_dir(FILES.path()).unwrap().map(|entry| entry.unwrap().path());
    paths.find(|path| path.to_string_lossy().ends_with(suffix)).unwrap()
}

fn read(suffix: &str) -> String {
    fs::read_to_string(ending(suffix)).unwrap()
}

#[test]
#[ignore = "needs Debian's packages: run `cargo xtask test`"]
fn the_archive_runs_the_demo_where_krew_finds_the_program() {
    let checked = printed(Command::new("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(FILES.path()));
    assert_eq!(checked.unwrap().lines().count(), fs::read_dir(FILES.path()).unwrap().count() - 1);
    let manifest: Value = serde_saphyr::from_str(&read("portolan.yaml")).unwrap();
    let platform = &manifest["spec"]["platforms"][0];
    let name = text(&platform["uri"]).strip_prefix(URL).unwrap();
    assert_has(&read("SHA256SUMS"), &[&format!("{}  {name}\n", text(&platform["sha256"]))]);

    let folder = Folder::create();
    let listing = printed(Command::new("tar").arg("-xvvf").arg(ending(name)).current_dir(folder.path())).unwrap();
    assert!(listing.lines().all(|line| line.starts_with(['-', 'd'])), "krew refuses links:\n{listing}");
    let installed = Vec::from_iter(each(&platform["files"], "/from").into_iter().map(|path| folder.join(path)));
    assert!(installed.iter().all(|path| path.is_file()) && installed[0].ends_with(text(&platform["bin"])));

    let top = installed[0].parent().unwrap();
    let file = |name| fs::read_to_string(top.join(name)).unwrap();
    assert_has(&file("THIRD-PARTY"), &["\ntokio v1.", "## preact", "SIL OPEN FONT LICENSE", "Meta Platforms"]);
    assert_has(&file("deploy/chart/files/operator/rbac.yaml"), &["portolan-operator"]);
    for script in ["completions/portolan.bash", "completions/portolan.fish", "completions/_portolan"].map(file) {
        assert!(script.contains("_PORTOLAN_COMPLETE") && !script.contains("/portolan"), "{script}");
    }
    let server = Portolan::builder(&installed[0]).args(["--demo"]).start();
    assert!(keys(server.fleet().get("/api/v1/namespaces")).contains(&"sample-eu//shop".into()));
    assert_has(&server.client().get("/ui/").ok().text(), &["<script"]);
}

#[test]
#[ignore = "needs Debian's packages: run `cargo xtask test`"]
fn the_bills_of_materials_have_what_is_shipped_and_no_more() {
    let [program, image] =
        ["linux.cdx.json", "oci.cdx.json"].map(|name| serde_json::from_str::<Value>(&read(name)).unwrap());
    let packages = |bill: &Value| -> BTreeSet<String> {
        let urls = elements(&bill["components"]).iter().filter_map(|component| component["purl"].as_str());
        urls.map(|url| url.split('@').next().unwrap().to_owned()).collect()
    };
    let linked = packages(&program);
    for package in ["cargo/tokio", "cargo/libsqlite3-sys", "npm/preact", "npm/%40fontsource-variable/inter"] {
        assert!(linked.contains(&format!("pkg:{package}")), "{package}");
    }
    for package in ["cargo/ureq", "cargo/serde_derive", "cargo/portolan-model", "npm/vite"] {
        assert!(!linked.contains(&format!("pkg:{package}")), "{package}");
    }
    let components = &program["components"];
    assert!(each(components, "/licenses/0/expression").iter().all(|it| !it.is_empty() && !it.contains('/')));
    assert!(each(components, "/hashes/0/content").iter().all(|sum| [64, 128].contains(&sum.len())));
    let needed = elements(&program["dependencies"]).iter().flat_map(|entry| each(&entry["dependsOn"], ""));
    assert_eq!(BTreeSet::from_iter(needed), BTreeSet::from_iter(each(components, "/bom-ref")));

    let (added, root) = (&packages(&image) - &linked, Image::current().root());
    let names = Vec::from_iter(added.iter().map(|url| url.rsplit('/').next().unwrap()));
    assert_eq!(names, ["ca-certificates", "libc6", "libgcc-s1"]);
    for name in names {
        assert!(root.join("usr/share/doc").join(name).join("copyright").is_file(), "{name}");
        assert_has(&fs::read_to_string(root.join("var/lib/dpkg/status.d").join(name)).unwrap(), &["\nVersion: "]);
    }
    assert!(root.join("usr/share/common-licenses/LGPL-2.1").is_file());
}

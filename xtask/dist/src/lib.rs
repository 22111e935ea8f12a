//! The files of a release. The tests make them from the debug program, and run them.
//!
//! They depend only on the program, the commit and the builder's packages: not on the clock, the user or the folder.

mod base;
mod checkout;
mod components;
mod image;
mod notices;
mod sbom;
mod tree;

use std::{
    env::consts::{ARCH, OS},
    fs,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;
use xtask::cargo::printed;

pub use self::tree::Compression;
use self::{
    base::Base,
    checkout::Commit,
    components::Components,
    tree::{Tree, sha256},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const DESCRIPTION: &str = "A live, searchable copy of every object in a fleet of Kubernetes clusters";
/// Beside the program in the archive.
const DOCUMENTS: &[&str] = &["LICENSE", ":(glob)*.md", "deploy", "docs", "examples"];
/// Each shell, and the name under which it finds a script.
const COMPLETIONS: [(&str, &str); 3] = [("bash", "portolan.bash"), ("fish", "portolan.fish"), ("zsh", "_portolan")];

pub struct File {
    pub name: String,
    pub content: Vec<u8>,
}

impl File {
    fn new(name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: content.into() }
    }

    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(&self.name);
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, &self.content));
        written.with_context(|| format!("cannot write {}", path.display())).map(|()| path)
    }
}

pub struct Release {
    /// Has the program without its symbols.
    scratch: TempDir,
    commit: Commit,
    components: Components,
    notices: String,
    base: Base,
    compression: Compression,
}

impl Release {
    pub fn of(program: &Path, compression: Compression) -> Result<Self> {
        let scratch = TempDir::new()?;
        let stripped = scratch.path().join("portolan");
        printed(Command::new("strip").arg("-o").arg(&stripped).arg(program))?;
        let (commit, components, base) = (Commit::current()?, Components::read()?, Base::under(&stripped)?);
        Ok(Self { scratch, commit, notices: notices::of(&components)?, components, base, compression })
    }

    /// The image, as an OCI archive.
    pub fn image(&self) -> Result<File> {
        let mut layer = Tree::default();
        layer.add_program("usr/local/bin/portolan", fs::read(self.program())?);
        layer.add("usr/share/doc/portolan/LICENSE", checkout::read("LICENSE")?);
        layer.add("usr/share/doc/portolan/THIRD-PARTY", self.notices.as_str());
        let archive = image::archive(&[&self.base.tree, &layer], &self.commit, self.compression)?;
        Ok(File::new(format!("{}.oci.tar", stem()), archive))
    }

    /// All that is published. `url` is the folder that will have them.
    pub fn files(&self, url: Option<&str>) -> Result<Vec<File>> {
        let bill = |suffix, base| {
            File::new(format!("{}.{suffix}", stem()), sbom::cyclonedx(&self.components, base, &self.commit))
        };
        let archive = self.archive()?;
        let mut files = vec![
            krew_manifest(&archive, url),
            archive,
            bill("cdx.json", None),
            self.image()?,
            bill("oci.cdx.json", Some(&self.base)),
            self.chart()?,
        ];
        let sums = String::from_iter(files.iter().map(|file| format!("{}  {}\n", sha256(&file.content), file.name)));
        files.push(File::new("SHA256SUMS", sums));
        Ok(files)
    }

    fn program(&self) -> PathBuf {
        self.scratch.path().join("portolan")
    }

    /// It has no links, which krew refuses.
    fn archive(&self) -> Result<File> {
        let mut tree = checkout::files(".", DOCUMENTS)?;
        tree.add_program("portolan", fs::read(self.program())?);
        tree.add("THIRD-PARTY", self.notices.as_str());
        for (shell, name) in COMPLETIONS {
            // A script calls the program by the name that it was made under.
            let script =
                printed(Command::new(self.program()).arg0("portolan").env_clear().args(["completion", shell]))?;
            tree.add(format!("completions/{name}"), script);
        }
        let packed = self.compression.gzip(&tree.under(&stem()).tar(self.commit.time.as_second())?)?;
        Ok(File::new(format!("{}.tar.gz", stem()), packed))
    }

    /// As `helm package` makes it, but with no time or stray file of the builder's.
    fn chart(&self) -> Result<File> {
        let description = checkout::read("deploy/chart/Chart.yaml")?;
        for line in ["version", "appVersion"].map(|key| format!("{key}: {VERSION}")) {
            ensure!(description.lines().any(|each| each == line), "deploy/chart/Chart.yaml must say `{line}`");
        }
        let tar = checkout::files("deploy/chart", &["."])?.under("portolan").tar(self.commit.time.as_second())?;
        Ok(File::new(format!("portolan-{VERSION}.tgz"), self.compression.gzip(&tar)?))
    }
}

fn stem() -> String {
    format!("portolan-{VERSION}-{ARCH}-{OS}")
}

/// As OCI and krew name it.
fn architecture() -> &'static str {
    match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    }
}

fn krew_manifest(archive: &File, url: Option<&str>) -> File {
    let folder = url.map(|url| format!("{}/", url.trim_end_matches('/'))).unwrap_or_default();
    let manifest = format!(
        include_str!("krew.yaml"),
        version = VERSION,
        description = DESCRIPTION,
        os = OS,
        architecture = architecture(),
        uri = json!(folder + &archive.name),
        sha256 = sha256(&archive.content),
        top = stem(),
    );
    File::new("portolan.yaml", manifest)
}

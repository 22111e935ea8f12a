//! `cargo xtask image` and `cargo xtask dist`.

use std::{
    fs,
    path::PathBuf,
    process::{self, ExitCode},
};

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser};
use xtask::cargo;
use xtask_dist::{Compression, Release};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Write the image to target/image as an OCI archive, and print its path
    Image(Program),
    /// Write every file of a release to target/dist, and print their paths
    Dist {
        #[command(flatten)]
        program: Program,
        /// The folder that the files will be downloaded from. Without it, krew must be given the archive
        #[arg(long)]
        url: Option<String>,
    },
}

#[derive(Args)]
struct Program {
    /// Pack this binary, built on this machine from this checkout, and do not build one
    #[arg(long, value_name = "FILE")]
    portolan: Option<PathBuf>,
}

impl Program {
    fn path(&self) -> Result<PathBuf> {
        let Some(given) = &self.portolan else { return cargo::release_build() };
        let (path, expected) = (std::path::absolute(given)?, concat!("portolan ", env!("CARGO_PKG_VERSION")));
        let version = cargo::printed(process::Command::new(&path).arg("--version"))?;
        ensure!(version.trim() == expected, "{} is not {expected}; build it from this checkout", given.display());
        Ok(path)
    }
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("Error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let command = Command::parse();
    let (Command::Image(program) | Command::Dist { program, .. }) = &command;
    let release = Release::of(&program.path()?, Compression::Best)?;
    let (name, files) = match &command {
        Command::Image(_) => ("image", vec![release.image()?]),
        Command::Dist { url, .. } => ("dist", release.files(url.as_deref())?),
    };
    // What an earlier version left must not be published with this one.
    let folder = cargo::target_folder().join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).with_context(|| format!("cannot empty {}", folder.display()))?;
    }
    files.iter().try_for_each(|file| file.write(&folder).map(|path| println!("{}", path.display())))
}

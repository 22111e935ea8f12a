//! Files in memory, and archives that have the same bytes whenever the files are the same.

use std::{
    collections::BTreeMap,
    io::{Seek, Write},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use data_encoding::HEXLOWER;
use ring::digest::{SHA256, digest};
use tar::{EntryType, Header};

struct Entry {
    mode: u32,
    owner: u64,
    /// A folder has none.
    content: Option<Vec<u8>>,
}

const FOLDER: Entry = Entry { mode: 0o755, owner: 0, content: None };

/// Paths are relative. Every entry is in root's group.
#[derive(Default)]
pub(crate) struct Tree(BTreeMap<PathBuf, Entry>);

impl Tree {
    pub(crate) fn add(&mut self, path: impl Into<PathBuf>, content: impl Into<Vec<u8>>) {
        self.insert(path.into(), Entry { mode: 0o644, owner: 0, content: Some(content.into()) });
    }

    pub(crate) fn add_program(&mut self, path: impl Into<PathBuf>, content: Vec<u8>) {
        self.insert(path.into(), Entry { mode: 0o755, owner: 0, content: Some(content) });
    }

    pub(crate) fn add_folder(&mut self, path: impl Into<PathBuf>, mode: u32, owner: u64) {
        self.insert(path.into(), Entry { mode, owner, content: None });
    }

    fn insert(&mut self, path: PathBuf, entry: Entry) {
        for parent in path.ancestors().skip(1).filter(|parent| *parent != Path::new("")) {
            self.0.entry(parent.to_owned()).or_insert(FOLDER);
        }
        self.0.insert(path, entry);
    }

    pub(crate) fn extend(&mut self, folder: &Path, other: Self) {
        other.0.into_iter().for_each(|(path, entry)| self.insert(folder.join(path), entry));
    }

    pub(crate) fn under(self, folder: &str) -> Self {
        let mut moved = Self::default();
        moved.extend(Path::new(folder), self);
        moved
    }

    /// Every entry gets `time`, in Unix seconds.
    pub(crate) fn tar(&self, time: i64) -> Result<Vec<u8>> {
        let mut archive = tar::Builder::new(Vec::new());
        for (path, Entry { mode, owner, content }) in &self.0 {
            let (mut header, bytes) = (Header::new_ustar(), content.as_deref().unwrap_or_default());
            header.set_entry_type(if content.is_some() { EntryType::Regular } else { EntryType::Directory });
            header.set_mode(*mode);
            header.set_uid(*owner);
            header.set_gid(0);
            header.set_mtime(time.try_into()?);
            header.set_size(bytes.len() as u64);
            archive.append_data(&mut header, path, bytes).with_context(|| format!("cannot pack {}", path.display()))?;
        }
        Ok(archive.into_inner()?)
    }
}

#[derive(Clone, Copy)]
pub enum Compression {
    Fast,
    Best,
}

impl Compression {
    /// By the system's program, since a library would be built without optimisation here.
    pub(crate) fn gzip(self, bytes: &[u8]) -> Result<Vec<u8>> {
        let mut input = tempfile::tempfile()?;
        input.write_all(bytes).and_then(|()| input.rewind())?;
        let level = match self {
            Self::Fast => "--fast",
            Self::Best => "--best",
        };
        let mut gzip = Command::new("gzip");
        let output = gzip.env_remove("GZIP").args(["--no-name", level]).stdin(input).output();
        let output = output.context("cannot start gzip")?;
        ensure!(output.status.success(), "gzip failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(output.stdout)
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    HEXLOWER.encode(digest(&SHA256, bytes).as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed(paths: [&str; 3]) -> Vec<u8> {
        let mut tree = Tree::default();
        paths.into_iter().for_each(|path| tree.add(path, path));
        Compression::Best.gzip(&tree.under("top").tar(7).unwrap()).unwrap()
    }

    #[test]
    fn an_archive_has_neither_the_order_of_its_making_nor_its_time() {
        let archive = packed(["b/c", "a", "b.txt"]);
        assert_eq!(archive, packed(["b.txt", "b/c", "a"]));
        // The time in gzip's header.
        assert_eq!(archive[4..8], [0; 4]);
    }
}

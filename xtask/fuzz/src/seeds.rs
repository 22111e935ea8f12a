//! First inputs and a dictionary, from the string literals of a parser and its tests, and from the tests' data.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use regex::Regex;
use serde_json::Value;
use xtask::cargo;

const LONGEST_WORD: usize = 48;

pub(crate) struct Seeds {
    pub(crate) inputs: BTreeSet<Vec<u8>>,
    words: BTreeSet<Vec<u8>>,
}

impl Seeds {
    /// `sources` are files and folders of Rust, under `crates`.
    pub(crate) fn from_literals(sources: &[&str]) -> Self {
        let literal = Regex::new(r##"r#"((?s).*?)"#|\br"([^"]*)"|'\\?"'|("(?:[^"\\]|\\.)*")"##).expect("it is valid");
        let mut inputs = BTreeSet::new();
        for source in sources.iter().flat_map(|source| contents(source)) {
            for found in literal.captures_iter(&String::from_utf8_lossy(&source)) {
                let raw = found.get(1).or(found.get(2)).map(|text| text.as_str().to_owned());
                inputs
                    .extend(raw.or_else(|| serde_json::from_str(found.get(3)?.as_str()).ok()).map(String::into_bytes));
            }
        }
        Self { words: inputs.iter().filter(|text| (1..=LONGEST_WORD).contains(&text.len())).cloned().collect(), inputs }
    }

    pub(crate) fn with(mut self, inputs: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Self {
        self.inputs.extend(inputs.into_iter().map(Into::into));
        self
    }

    /// Adds a copy of each input with `ending`.
    pub(crate) fn also_followed_by(self, ending: &str) -> Self {
        let longer = Vec::from_iter(self.inputs.iter().map(|input| [input, ending.as_bytes()].concat()));
        self.with(longer)
    }

    pub(crate) fn write(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder.join("corpus"))?;
        for (index, input) in self.inputs.iter().enumerate() {
            fs::write(folder.join(format!("corpus/seed-{index}")), input)?;
        }
        let escaped = |word: &Vec<u8>| String::from_iter(word.iter().map(|byte| format!("\\x{byte:02x}")));
        fs::write(
            folder.join("words"),
            String::from_iter(self.words.iter().map(|word| format!("\"{}\"\n", escaped(word)))),
        )
    }
}

/// Of a file under `crates`, or of each one in a folder there.
pub(crate) fn contents(path: &str) -> Vec<Vec<u8>> {
    let (mut found, mut pending): (_, Vec<PathBuf>) = (Vec::new(), vec![cargo::root().join("crates").join(path)]);
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.flatten().map(|entry| entry.path())),
            Err(_) => found.push(fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))),
        }
    }
    found
}

/// The tests' YAML files, and their small dumps in vendors' layouts.
pub(crate) fn dumps() -> Vec<Vec<u8>> {
    let names =
        ["credentials.yaml", "jobs.yaml", "protobuf.yaml", "importing.yaml", "same-plural.yaml", "related", "dumps"];
    names.iter().flat_map(|name| contents(&format!("portolan/tests/data/{name}"))).collect()
}

/// One of each kind, as a real API server gave it.
pub(crate) fn real_objects() -> Vec<String> {
    let packed = contents("portolan/tests/data/conformance/west.json.gz").concat();
    let text = io::read_to_string(flate2::read::GzDecoder::new(&packed[..])).expect("it is gzipped");
    let list: Value = serde_json::from_str(&text).expect("it is a list");
    let items = list["items"].as_array().into_iter().flatten();
    BTreeMap::from_iter(items.map(|item| (item["kind"].as_str(), item))).into_values().map(Value::to_string).collect()
}

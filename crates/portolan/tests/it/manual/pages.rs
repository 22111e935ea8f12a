//! Reads the manual's pages, and the commands in them.

use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

use crate::fixtures::PROGRAM;

/// The rest of a block after this cannot run here, and is only parsed.
const NEEDS: &str = "# Needs ";

pub(super) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(super) struct Page {
    /// From the repository's root.
    pub(super) path: PathBuf,
    pub(super) text: String,
}

/// A fenced block. `info` follows its opening fence.
pub(super) struct Block<'a> {
    pub(super) info: &'a str,
    pub(super) text: &'a str,
}

pub(super) struct Example {
    pub(super) command: String,
    /// What the page says that it prints.
    pub(super) shown: Option<String>,
}

impl Page {
    pub(super) fn read(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let text = std::fs::read_to_string(root().join(&path));
        Self { text: text.unwrap_or_else(|error| panic!("{}: {error}", path.display())), path }
    }

    /// The README, and then the pages in the order of its table, since one may use what an earlier one made.
    pub(super) fn all() -> Vec<Self> {
        let readme = Self::read("README.md");
        let row = Regex::new(r"\| \[[^\]]+\]\((docs/[^)]+)\) \|").unwrap();
        let mut pages = Vec::from_iter(row.captures_iter(&readme.text).map(|found| Self::read(&found[1])));
        pages.insert(0, readme);
        pages
    }

    /// The examples in each command's `--help`, as if they were one more page.
    pub(super) fn of_help() -> Self {
        let mut text = String::new();
        for command in Self::read("docs/flags.md").text.lines().filter_map(|line| line.strip_prefix("## portolan ")) {
            let printed = Command::new(PROGRAM).args(command.split(' ')).arg("--help").env_clear().output().unwrap();
            assert!(printed.status.success(), "portolan {command} --help");
            let help = String::from_utf8(printed.stdout).unwrap();
            for examples in help.split("\n\n").filter_map(|paragraph| paragraph.strip_prefix("Examples:")) {
                text += &format!("```sh{}\n```\n", examples.trim_end().replace("\n  ", "\n"));
            }
        }
        assert!(text.contains("\nportolan search pods"), "no examples were found in --help");
        Self { path: "--help".into(), text }
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.text.split("```").skip(1).step_by(2).map(|block| {
            let (info, text) = block.split_once('\n').unwrap();
            Block { info, text }
        })
    }

    /// What is outside the blocks.
    pub(super) fn prose(&self) -> String {
        self.text.split("```").step_by(2).collect()
    }
}

impl Block<'_> {
    /// The commands to run, and the script after them that is only parsed.
    pub(super) fn examples(&self) -> (Vec<Example>, Option<&str>) {
        match self.info.split(' ').next().unwrap() {
            "sh" => {
                let (runs, needs) = self.text.split_at(self.text.find(NEEDS).unwrap_or(self.text.len()));
                let examples = commands(runs).into_iter().map(|command| Example { command, shown: None });
                (examples.collect(), Some(needs).filter(|script| !script.is_empty()))
            }
            "console" => {
                let example = |text: &str| {
                    let (command, shown) = text.split_once('\n').unwrap();
                    Example { command: format!("{command} 2>&1"), shown: Some(shown.to_owned()) }
                };
                (self.text.strip_prefix("$ ").unwrap().split("\n$ ").map(example).collect(), None)
            }
            "yaml" | "sql" | "json" | "text" => (Vec::new(), None),
            other => panic!("a block of {other:?} might hide a command from this test:\n{}", self.text),
        }
    }
}

/// Each with its continuation lines or its here-document, and without its comment.
fn commands(script: &str) -> Vec<String> {
    let command = Regex::new(r"(?m)^(?:.*<<END\n(?s:.*?)\nEND$|(?:.*\\\n)*.+)").unwrap();
    let comment = Regex::new(r"(^|\s+)# .*$").unwrap();
    let bare = command.find_iter(script).map(|found| comment.replace(found.as_str(), "").trim().to_owned());
    bare.filter(|command| !command.is_empty()).collect()
}

//! Runs the searches in the manual and in `--help`, and those that `serve --demo` suggests, in a shell.

use std::path::Path;
use std::sync::LazyLock;

use portolan_model::Quantity;
use portolan_testkit::{Folder, Portolan, eventually, tools};

const PAGE: &str = include_str!("../../../../docs/search.md");
const BINARY: &str = env!("CARGO_BIN_EXE_portolan");

static DEMO: LazyLock<Portolan> = LazyLock::new(|| Portolan::builder(BINARY).args(["--demo"]).start());

/// The line that sets up a shell, and the commands after it.
fn suggestions() -> (String, Vec<String>) {
    let log =
        eventually("the server suggests commands", || Some(DEMO.log()).filter(|log| log.contains("portolan count")));
    let indented = log.lines().filter_map(|line| line.strip_prefix("  "));
    let mut lines = indented.skip_while(|line| !line.starts_with("export ")).map(String::from);
    (lines.next().unwrap(), lines.collect())
}

/// Both of its outputs, and whether it succeeded.
fn shell(home: &Folder, command: &str) -> (String, bool) {
    let kubectl = tools::program("kubectl");
    let folders = [Path::new(BINARY), &kubectl].map(|program| program.parent().unwrap().to_owned());
    let path = std::env::join_paths(folders.into_iter().chain(["/usr/bin".into(), "/bin".into()])).unwrap();
    let mut shell = std::process::Command::new("/bin/sh");
    shell.env_clear().env("HOME", home.path()).env("PATH", path);
    let output = shell.args(["-c", &format!("exec 2>&1; {}; {command}", suggestions().0)]).output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), output.status.success())
}

/// Each command in a `console` block, with the lines that follow it.
fn examples(text: &str) -> Vec<(&str, &str)> {
    let blocks = text.split("```console").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    blocks.flat_map(|block| block.split("\n$ ").skip(1)).map(|example| example.split_once('\n').unwrap()).collect()
}

/// Without what depends on the clock: ages, and the spaces that line them up.
fn timeless(text: &str) -> Vec<String> {
    let word = |word: &str| {
        let age = word.trim_matches(['(', ')']);
        let is_age = age.starts_with(|first: char| first.is_ascii_digit())
            && age.ends_with(['s', 'm', 'h', 'd', 'y'])
            && age.chars().all(|each| each.is_ascii_digit() || "smhdy".contains(each));
        if is_age { "_".to_owned() } else { word.to_owned() }
    };
    text.trim().lines().map(|line| line.split_whitespace().map(word).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn the_page_opens_with_ten_questions_that_each_have_a_command() {
    let opening = PAGE.split("\n## ").nth(1).unwrap();
    let answered = opening.split("\n### ").filter(|part| part.lines().next().unwrap().ends_with('?'));
    assert_eq!(answered.filter(|part| !examples(part).is_empty()).count(), 10);
}

#[test]
#[ignore = "needs kubectl: run `cargo xtask test`"]
fn every_command_on_the_page_prints_what_the_page_shows() {
    let (home, examples) = (Folder::create(), examples(PAGE));
    assert_eq!(examples.len(), PAGE.matches("\n$ ").count(), "a command is outside a console block");
    for (command, shown) in examples {
        let (printed, succeeded) = shell(&home, command);
        assert_eq!(timeless(&printed), timeless(shown), "{command}\n{printed}");
        assert_eq!(succeeded, !shown.starts_with("error: "), "{command}");
    }
}

#[test]
#[ignore = "needs kubectl: run `cargo xtask test`"]
fn every_command_that_the_demo_suggests_finds_something() {
    let (home, (_, commands)) = (Folder::create(), suggestions());
    assert!(commands.len() >= 5, "{commands:?}");
    for command in commands {
        let (printed, succeeded) = shell(&home, &command);
        let has_a_row = printed.lines().skip(1).any(|row| row.contains("sample-") || row.starts_with("├─"));
        assert!(succeeded && has_a_row && !printed.to_lowercase().contains("warning:"), "{command}\n{printed}");
    }
}

/// The searches and counts in the README, in the manual's other pages and in `--help`.
fn recipes(home: &Folder) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.chain([root.join("README.md")]).filter(|path| path.extension().is_some_and(|each| each == "md"));
    let mut texts = Vec::from_iter(pages.map(|path| std::fs::read_to_string(path).unwrap()));
    texts.push(shell(home, "portolan search --help; portolan count --help").0);
    let is_recipe = |line: &&str| {
        let is_ours = line.starts_with("portolan search ") || line.starts_with("portolan count ");
        (is_ours && !line.contains("--server"))
            || (line.starts_with("kubectl get ") && line.contains("--field-selector"))
    };
    // The sample has no long past, and a watch would not end.
    let (remark, past) = (regex::Regex::new("( -w)?(  .*)?$").unwrap(), regex::Regex::new(r"--at \S+").unwrap());
    let lines = texts.iter().flat_map(|text| text.lines()).map(str::trim).filter(is_recipe);
    lines.map(|line| past.replace(&remark.replace(line, ""), "--at 0s").into_owned()).collect()
}

#[test]
#[ignore = "needs kubectl: run `cargo xtask test`"]
fn every_other_recipe_finds_something_in_the_sample() {
    let home = Folder::create();
    let recipes = recipes(&home);
    assert!(recipes.len() >= 20, "{recipes:?}");
    for recipe in recipes {
        // The sample's Applications are all well.
        let recipe = if recipe.contains(" applications") { recipe.replace("=False", "=True") } else { recipe };
        let (printed, succeeded) = shell(&home, &recipe);
        let rows = printed.lines().filter(|line| !line.to_lowercase().starts_with("warning:")).count();
        assert!(succeeded && rows >= 2, "{recipe}\n{printed}");
    }
}

#[test]
#[ignore = "needs kubectl: run `cargo xtask test`"]
fn the_pages_answers_agree_with_what_kubectl_shows_of_every_pod() {
    let home = Folder::create();
    let shown =
        |part: &str| timeless(examples(PAGE).into_iter().find(|(command, _)| command.contains(part)).unwrap().1);
    let unwell = shell(&home, "kubectl get pods -A | grep -Ev ' (Running|Completed) '").0;
    assert_eq!(shown("column:status notin"), timeless(&unwell));

    // kubectl works a Node's share out for itself.
    let described =
        shell(&home, "kubectl --context sample-eu describe nodes 2>/dev/null | awk '$1 == \"cpu\" { print $2 }'").0;
    let cores = described.lines().map(|amount| Quantity::parse(amount).unwrap()).reduce(Quantity::saturating_add);
    let selector = "'status.phase notin (Succeeded,Failed)'";
    let count = format!("portolan count pods --cluster sample-eu --field-selector {selector} --sum request:cpu -o csv");
    assert_eq!(shell(&home, &count).0.trim().rsplit(',').next().unwrap(), cores.unwrap().to_string());
    let (refusal, succeeded) = shell(&home, "portolan count pods --sum ..requests.cpu");
    assert!(!succeeded && refusal.contains("request:cpu"), "{refusal}");
}

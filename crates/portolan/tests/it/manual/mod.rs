//! Runs the commands in the README, the manual and `--help`, and those that `serve --demo` suggests.
//!
//! CONTRIBUTING.md says how to write a block.

mod pages;
mod shell;

use std::path::Path;

use portolan_model::Quantity;
use portolan_testkit::{ControlPlane, eventually, kubeconfig};
use regex::Regex;

use self::pages::{Example, Page, root};
use self::shell::{SAMPLE, Shell, timeless};

#[test]
fn the_readme_lists_every_page() {
    let listed = Vec::from_iter(Page::all().into_iter().map(|page| root().join(page.path)));
    for entry in std::fs::read_dir(root().join("docs")).unwrap() {
        let path = entry.unwrap().path();
        assert!(path.extension().unwrap() != "md" || listed.contains(&path), "{}", path.display());
    }
}

#[test]
fn the_manual_stays_short() {
    let words = |page: &Page| page.text.split_whitespace().count();
    let pages = Vec::from_iter(Page::all().into_iter().map(|page| (words(&page), page.path)));
    let total: usize = pages.iter().map(|(words, _)| words).sum();
    assert!(pages.len() <= 18 && total <= 30_000, "{} pages, {total} words: {pages:#?}", pages.len());
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|each| each.is_alphanumeric() || "-_".contains(*each)).collect()
    };
    let files = std::fs::read_dir(root()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let others = files
        .filter(|name| Path::new(name).extension().is_some_and(|it| it == "md") && name != "README.md")
        .map(Page::read);
    let mut broken = Vec::new();
    for page in Page::all().into_iter().chain(others) {
        for found in link.captures_iter(&page.prose()) {
            let target = if found[1].is_empty() { page.path.clone() } else { page.path.with_file_name(&found[1]) };
            let has = |wanted: regex::Match| {
                Page::read(&target).prose().lines().any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
            };
            if !(root().join(&target).exists() && found.get(2).is_none_or(has)) {
                broken.push(format!("{}: {}", page.path.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_first_page_opens_with_ten_questions_that_each_have_a_command() {
    let page = Page::read("docs/search.md");
    let parts = page.text.split("\n## ").nth(1).unwrap().split("\n### ");
    assert_eq!(parts.filter(|part| part.contains("?\n\n```console\n$ ")).count(), 10);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn every_command_and_manifest_in_the_manual_works() {
    let starting = std::thread::spawn(|| ControlPlane::builder().controllers().start());
    let pages = Vec::from_iter(Page::all().into_iter().chain([Page::of_help()]));
    let (home, cluster) = (&SAMPLE.home, starting.join().unwrap());
    home.write(".kube/config", kubeconfig(&["prod-eu", "east"].map(|name| cluster.context(name))));
    for block in pages.iter().flat_map(Page::blocks) {
        if let Some(name) = block.info.strip_prefix("yaml file=") {
            home.write(name, block.text);
        }
    }

    let (mut ran, mut parsed) = (0, 0);
    for page in &pages {
        let mut shell = Shell::default();
        for block in page.blocks() {
            let (examples, rest) = block.examples();
            for example in &examples {
                println!("{}: {}", page.path.display(), example.command);
                shell.check(example);
            }
            ran += examples.len();
            parsed += rest.map_or(0, |script| shell.parse(script).unwrap_or_else(|refusal| panic!("{refusal}")));
        }
    }
    println!("{ran} commands ran, and {parsed} were only parsed");
    assert!(ran > 2 * parsed && parsed > 0);

    // The pages' commands have installed every CRD by now.
    let blocks = pages.iter().flat_map(Page::blocks);
    let manifests = Vec::from_iter(blocks.map(|block| block.text).filter(|text| text.starts_with("apiVersion: ")));
    let path = home.write("manifests.yaml", manifests.join("---\n"));
    cluster.kubectl(&["apply", "--dry-run=server", "--validate=strict", "-f", path.to_str().unwrap()]);
    let checked = Shell::default().run("portolan check manifests.yaml");
    assert_eq!(checked.code, Some(0), "{}{}", checked.output, checked.errors);
}

#[test]
#[ignore = "needs kubectl: run `cargo xtask test`"]
fn a_command_that_is_only_parsed_is_still_held_to_its_flags() {
    let shell = Shell::default();
    assert_eq!(shell.parse("kubectl exec web -- portolan clusters | head -1"), Ok(2));
    assert_eq!(shell.parse("/bin/false && helm list; ls none"), Ok(1));
    for script in ["portolan serve --role none", "x=$(kubectl get --none)", "kubectl exec a -- portolan b", "helm a"] {
        assert!(shell.parse(script).is_err(), "{script}");
    }
}

#[test]
#[ignore = "needs kubectl: run `cargo xtask test`"]
fn every_command_that_the_demo_suggests_finds_something() {
    let has_hints = |log: &String| log.contains("portolan count");
    let log = eventually("the server suggests commands", || Some(SAMPLE.server.log()).filter(has_hints));
    let indented = log.lines().filter_map(|line| line.strip_prefix("  "));
    let commands = Vec::from_iter(indented.skip_while(|line| !line.starts_with("export ")));
    assert!(commands.len() > 5, "{log}");
    let mut shell = Shell::default();
    for command in commands {
        shell.check(&Example { command: command.to_owned(), shown: None });
    }
}

#[test]
#[ignore = "needs kubectl: run `cargo xtask test`"]
fn computed_fields_agree_with_what_kubectl_shows_of_every_pod() {
    let shell = Shell::default();
    let output = |command: &str| shell.run(command).output;
    let unwell = output("kubectl get pods -A --field-selector 'column:status notin (Running,Completed)'");
    assert!(unwell.contains("CrashLoopBackOff"), "{unwell}");
    assert_eq!(timeless(&unwell), timeless(&output("kubectl get pods -A | grep -Ev ' (Running|Completed) '")));

    // kubectl works a Node's share out for itself.
    let described = output("kubectl --context sample-eu describe nodes | awk '$1 == \"cpu\" { print $2 }'");
    let cores = described.lines().map(|amount| Quantity::parse(amount).unwrap()).reduce(Quantity::saturating_add);
    let selector = "'status.phase notin (Succeeded,Failed)'";
    let count = format!("portolan count pods --cluster sample-eu --field-selector {selector} --sum request:cpu -o csv");
    assert_eq!(output(&count).trim().rsplit(',').next().unwrap(), cores.unwrap().to_string());
    let refusal = shell.run("portolan count pods --sum ..requests.cpu");
    assert!(refusal.code == Some(1) && refusal.errors.contains("request:cpu"), "{}", refusal.errors);
}

//! `portolan completion`, and the answers that its script asks this program for at each tab.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Arg, Command, FromArgMatches};
use clap_complete::env::Shells;
use clap_complete::{ArgValueCompleter, CompleteEnv, CompletionCandidate, Shell};
use portolan_api::{Counts, FLEET_PATH, Severity, VisibleClusters};
use portolan_scheme::health::HealthStatus;

use super::api::{Client, OnWarning, QUERY_PATH, Request, ServerArguments, decode};
use super::{discovery, settings};

const EXAMPLES: &str = "  source <(portolan completion bash)
  portolan completion zsh > \"${fpath[1]}/_portolan\"
  portolan completion fish > ~/.config/fish/completions/portolan.fish";

/// The script sets it to the name of its shell.
const VARIABLE: &str = "_PORTOLAN_COMPLETE";
/// The shell hangs meanwhile.
const PATIENCE: Duration = Duration::from_secs(5);
const FORMATS: &str = "table wide json yaml name csv manifest jsonpath= custom-columns= sarif tree dot mermaid";
/// zsh takes a file in its `fpath` for the function itself.
const ZSH_ENDING: &str = "\n[[ $funcstack[1] != _portolan ]] || _clap_dynamic_completer_portolan \"$@\"\n";

/// Print a script that completes commands and flags in a shell, and clusters, kinds and namespaces from the server
#[derive(clap::Args)]
#[command(after_help = format!("Examples:\n{EXAMPLES}"))]
pub struct CompletionArguments {
    shell: Shell,
}

impl CompletionArguments {
    pub fn run(&self) -> Result<()> {
        let (shells, mut script) = (Shells::builtins(), Vec::new());
        let shell = shells.completer(&self.shell.to_string()).context("this shell has no completion")?;
        // A name that was found on the `PATH` stays one, and so outlasts an upgrade.
        let program = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
        let program = if program.components().count() > 1 { std::path::absolute(program)? } else { program };
        shell.write_registration(VARIABLE, "portolan", "portolan", &program.to_string_lossy(), &mut script)?;
        let ending = if self.shell == Shell::Zsh { ZSH_ENDING } else { "" };
        super::output::print(&(String::from_utf8_lossy(&script) + ending))
    }
}

/// If the script is what ran this program, answers it and exits.
pub fn complete(program: fn() -> Command) {
    CompleteEnv::with_factory(|| with_completers(program(), program)).var(VARIABLE).complete();
}

fn with_completers(command: Command, program: fn() -> Command) -> Command {
    let name = command.get_name().to_owned();
    let add = |flag: Arg| {
        let fixed = |flag: Arg, words: &[&str]| {
            let words = Vec::from_iter(words.iter().copied().map(String::from));
            flag.add(ArgValueCompleter::new(move |typed: &OsStr| starting_with(typed, words.clone())))
        };
        let ask: fn(&Client) -> Result<Vec<String>> = match (&*name, flag.get_long().unwrap_or(flag.get_id().as_str()))
        {
            (_, "cluster" | "from-cluster" | "to-cluster") | ("clusters" | "forget" | "resync", "name") => clusters,
            (_, "namespace") => namespaces,
            (_, "kinds") | ("related", "to") | ("who-can", "resource") | ("diff", "ignore") => kinds,
            (_, "health") => return fixed(flag, &HealthStatus::ALL.map(HealthStatus::as_str)),
            (_, "severity" | "fail-on") => return fixed(flag, &Severity::ALL.map(|each| each.as_str())),
            (_, "output") => {
                let is_taken = |format: &&str| settings::rejection(&flag, &format.replace('=', "=a:{.a}")).is_none();
                let formats = Vec::from_iter(FORMATS.split(' ').filter(is_taken));
                return fixed(flag, &formats);
            }
            _ => return flag,
        };
        flag.add(ArgValueCompleter::new(move |typed: &OsStr| starting_with(typed, from_server(program, ask))))
    };
    command.mut_args(add).mut_subcommands(|each| with_completers(each, program))
}

/// Completes the last item of a list.
fn starting_with(typed: &OsStr, names: Vec<String>) -> Vec<CompletionCandidate> {
    let typed = typed.to_string_lossy();
    let (before, last) = typed.split_at(typed.rfind([',', '!']).map_or(0, |at| at + 1));
    // The shell puts a name on the command line as it is, and a snapshot may have any.
    let is_plain =
        |name: &String| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || ".-_=".contains(it));
    let names = BTreeSet::from_iter(names.into_iter().filter(|name| name.starts_with(last) && is_plain(name)));
    names.into_iter().map(|name| CompletionCandidate::new(format!("{before}{name}"))).collect()
}

/// Nothing, and no message, if the server cannot be reached soon.
fn from_server(program: fn() -> Command, ask: fn(&Client) -> Result<Vec<String>>) -> Vec<String> {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || _ = sender.send(connect(program()).and_then(|client| ask(&client))));
    receiver.recv_timeout(PATIENCE).ok().and_then(Result::ok).unwrap_or_default()
}

/// To the server that the command line would reach, if it were finished.
fn connect(program: Command) -> Result<Client> {
    let flags = ["data-dir", "server-config", "config"]
        .into_iter()
        .filter_map(|flag| Some(format!("--{flag}={}", typed(flag)?)));
    let line = Vec::from_iter(["portolan", "count"].map(String::from).into_iter().chain(flags).map(Into::into));
    // A mistake there would otherwise end this process with a message.
    program.clone().try_get_matches_from(&line)?;
    let matches = settings::matches(program, &line)?;
    ServerArguments::from_arg_matches(matches.subcommand_matches("count").context("there is no such command")?)?
        .connect()
}

/// The value of a flag in the line that is being completed. bash makes a word of its `=`, and expands nothing.
fn typed(flag: &str) -> Option<String> {
    let words = Vec::from_iter(std::env::args_os().map(|word| word.to_string_lossy().into_owned()));
    let mut words = words.iter().flat_map(|word| word.splitn(2, '=')).filter(|word| !word.is_empty());
    words.find(|word| word.strip_prefix("--") == Some(flag))?;
    let value = words.next()?.trim_matches(['\'', '"']);
    Some(match value.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest).display().to_string(),
        None => value.to_owned(),
    })
}

fn clusters(client: &Client) -> Result<Vec<String>> {
    Ok(decode::<VisibleClusters>(&client.document(&Request::get(format!("{FLEET_PATH}/clusters")))?)?.clusters)
}

fn kinds(client: &Client) -> Result<Vec<String>> {
    Ok(discovery::types(client, None)?.0.into_iter().map(|each| each.resource).collect())
}

fn namespaces(client: &Client) -> Result<Vec<String>> {
    let clusters = typed("cluster").or(client.context_cluster().map(String::from));
    let request =
        Request::get(format!("{QUERY_PATH}/counts")).on_warning(OnWarning::Ignore).with_optional("clusters", clusters);
    let keys = |request: Request| -> Result<Vec<String>> {
        let groups = decode::<Counts>(&client.document(&request)?)?.groups;
        Ok(groups.into_iter().flat_map(|group| group.keys).flatten().map(String::from).collect())
    };
    match keys(request.clone().with("resources", "/namespaces").with("by", "name"))? {
        // A tenant may see into namespaces, and not the Namespaces themselves.
        names if names.is_empty() => keys(request.with("by", "namespace")),
        names => Ok(names),
    }
}

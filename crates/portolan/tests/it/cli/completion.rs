//! Completion, as bash runs it.

use super::*;

/// What a tab offers at the end of `line`.
fn offered(line: &str) -> String {
    let script = format!(
        r#"source <({BINARY} completion bash); read -ra COMP_WORDS <<< "$0"; [[ $0 == *' ' ]] && COMP_WORDS+=('')
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); tab=$(complete -p portolan); tab=${{tab##*-F }}
        ${{tab%% *}} portolan "${{COMP_WORDS[-1]}}"; echo "${{COMPREPLY[*]}}""#
    );
    let (home, mut bash) = (Folder::create(), Command::new("bash"));
    bash.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home.join(""));
    Outcome::of(bash.args(["-c", &script, line])).text().trim().to_owned()
}

#[test]
fn a_tab_offers_what_the_server_has_and_what_the_command_takes() {
    let server = format!("--data-dir {}", DEMO.data_dir().display());
    for (command, end, expected) in [
        ("search", "--cluster sample-s", "sample-staging"),
        ("images", "--cluster sample-eu,sample-u", "sample-eu,sample-us"),
        ("count", "-n pay", "payments"),
        ("changes", "svc,featuref", "svc,featureflags"),
        ("search", "-o m", "manifest"),
        ("capacity", "-o ", "csv json jsonpath= table wide yaml"),
        ("related", "-o t", "table tree"),
        ("related", "--to featuref", "featureflags"),
        ("diff", "--to-cluster sample-e", "sample-eu"),
        ("clusters", "resync sample-h", "sample-hub"),
        ("who-can", "get secr", "secrets"),
        ("findings", "--fail-on c", "critical"),
        ("count", "--health Degraded,P", "Degraded,Progressing"),
        ("whois", "--field-s", "--field-selector"),
    ] {
        assert_eq!(offered(&format!("portolan {command} {server} {end}")), expected, "{command} {end}");
    }
    assert_eq!(offered("portolan clusters res"), "resync");
    assert_eq!(offered("portolan search --cluster "), "");
    for shell in ["zsh", "fish"] {
        assert!(demo(&format!("completion {shell}")).text().contains("_PORTOLAN_COMPLETE"), "{shell}");
    }
}

//! One libFuzzer program for all the parsers. A target panics on a wrong result, as well as where its parser does.
//!
//! What it finds is kept as a test beside the parser. No corpus is committed.

#![allow(unexpected_cfgs, reason = "`instrument.sh` sets `fuzzing`")]
#![cfg_attr(fuzzing, no_main)]

mod dumps;
mod field_paths;
mod json;
mod jsonpath;
mod sample;
mod seeds;
mod selectors;
mod tokens;

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use seeds::Seeds;

struct Target {
    check: fn(&[u8]),
    seeds: fn() -> Seeds,
}

/// The folder is named for its target.
static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let folder = PathBuf::from(env::var_os("PORTOLAN_FUZZ_FOLDER").expect("`cargo xtask fuzz` names a folder"));
    let target = match folder.file_name().and_then(|name| name.to_str()) {
        Some("selectors") => Target { check: selectors::check, seeds: selectors::seeds },
        Some("field_paths") => Target { check: field_paths::check, seeds: field_paths::seeds },
        Some("jsonpath") => Target { check: jsonpath::check, seeds: jsonpath::seeds },
        Some("tokens") => Target { check: tokens::check, seeds: tokens::seeds },
        Some("json") => Target { check: json::check, seeds: json::seeds },
        Some("dumps") => Target { check: dumps::check, seeds: dumps::seeds },
        other => panic!("there is no target {other:?}"),
    };
    (target.seeds)().write(&folder).expect("the seeds can be written");
    target
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&TARGET), |input: &[u8]| (TARGET.check)(input));

#[cfg(not(fuzzing))]
fn main() {
    println!("Run `cargo xtask fuzz`, which builds this with libFuzzer.");
}

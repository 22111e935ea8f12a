use regex_automata::meta::Regex;

use super::*;
use crate::Budget;

fn compile(text: &str, allowance: &Allowance) -> Pattern {
    Pattern::new(text, allowance).ok().expect(text)
}

#[test]
fn every_way_of_matching_agrees_with_the_library() {
    const PIECES: [&str; 16] = [
        "a",
        "b+",
        "é",
        "(?i:É)",
        ".",
        "[^a]",
        "(a|bé)*",
        "a{2,3}",
        "^",
        "$",
        "(?m:^)",
        r"\b",
        r"\B",
        r"(?-u:\B)",
        "|",
        " ?",
    ];
    let (mut random, mut matches) = (fastrand::Rng::with_seed(1), [0, 0]);
    for _ in 0..400 {
        let text: String = (0..random.usize(..5)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let (pattern, reference) = (compile(&text, &Allowance::default()), Regex::new(&text).unwrap());
        for _ in 0..20 {
            let value: String = (0..random.usize(..7)).map(|_| ['a', 'b', 'é', ' ', '\n'][random.usize(..5)]).collect();
            let expected = reference.find(&value).is_some();
            let stepped = pattern.step_dfa(&mut pattern.dfa.create_cache(), &value).unwrap_or(expected);
            assert_eq!(
                [pattern.is_match(&value), stepped, pattern.step_nfa(&value)],
                [expected; 3],
                "{text} {value:?}"
            );
            matches[usize::from(expected)] += 1;
        }
    }
    assert!(matches.iter().all(|count| *count > 1000), "{matches:?}");
}

#[test]
fn the_automaton_and_what_matching_fills_are_both_in_the_budget() {
    let budget = Budget::new(64 << 20);
    let pattern = compile("[ab]*a[ab]{14}c", &budget.allowance("ann"));
    let (compiled, mut random) = (budget.usage().used, fastrand::Rng::with_seed(1));
    assert!(compiled > 0);
    assert!(!pattern.is_match(&(0..4000).map(|_| if random.bool() { 'a' } else { 'b' }).collect::<String>()));
    assert!(budget.usage().used > compiled + (200 << 10));
    drop(pattern);
    assert_eq!(budget.usage().used, 0);
}

/// Each would take hours to run to its end.
#[test]
fn a_long_match_ends_when_its_request_stops() {
    let mut random = fastrand::Rng::with_seed(1);
    let letters: String = (0..1 << 20).map(|_| if random.bool() { 'a' } else { 'b' }).collect();
    let allowance = Budget::new(64 << 20).allowance("ann");
    let patterns = ["a[ab]{20000}c", r"a[ab]{20000}c\b"].map(|text| compile(text, &allowance));
    let text = format!("é{}", letters.repeat(16));
    std::thread::scope(|threads| {
        let matching = patterns.each_ref().map(|pattern| threads.spawn(|| pattern.is_match(&text)));
        std::thread::sleep(std::time::Duration::from_millis(100));
        allowance.stop();
        assert_eq!(matching.map(|thread| thread.join().unwrap()), [false; 2]);
    });
}

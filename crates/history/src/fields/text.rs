//! Where two long values differ: by lines, and within long lines by words.

use std::borrow::Cow;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use portolan_model::Json;

use super::FieldChange;

/// In bytes. Values of one line that are no longer than this are read at a glance.
const SHORT_VALUE: usize = 80;
const LONG_LINE: usize = 200;
const LINES_AROUND: usize = 2;
const WORDS_AROUND: usize = 4;
/// In bytes. So that a word of base64 does not count as changed for one letter.
const LONGEST_WORD: usize = 16;

impl FieldChange {
    /// The lines of a unified diff, or none if the values are short. A long line gives only the parts around its edits.
    pub fn diff(&self) -> Vec<String> {
        let sides = [&self.old, &self.new].map(|side| side.as_deref().map(Json::new));
        let are_strings = sides.iter().flatten().all(|value| value.as_str().is_some());
        let [old, new] = sides.map(|side| match side {
            Some(value) if are_strings => value.str_or_empty(),
            side => Cow::Borrowed(side.map_or("", Json::raw)),
        });
        if [&old, &new].iter().any(|text| text.trim_end_matches('\n').contains('\n')) {
            by_lines(&old, &new)
        } else if sides.iter().all(Option::is_some) && old.len().max(new.len()) > SHORT_VALUE {
            by_words(&old, &new)
        } else {
            Vec::new()
        }
    }
}

/// What is replaced, and what replaces it.
type Edit = [Range<usize>; 2];

/// In runs of edits whose surroundings would touch.
fn edits(old: &[&str], new: &[&str], around: usize) -> Vec<Vec<Edit>> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let range = |range: Range<u32>| range.start as usize..range.end as usize;
    let diff = Diff::compute(Algorithm::Myers, &input);
    let edits: Vec<Edit> = diff.hunks().map(|hunk| [range(hunk.before), range(hunk.after)]).collect();
    edits.chunk_by(|[earlier, _], [later, _]| later.start - earlier.end <= 2 * around).map(<[Edit]>::to_vec).collect()
}

/// On one side, from before a run's first edit to after its last.
fn span(run: &[Edit], side: usize, around: usize, length: usize) -> Range<usize> {
    run[0][side].start.saturating_sub(around)..length.min(run[run.len() - 1][side].end + around)
}

fn by_lines(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let marked = |mark: char, line: &str| format!("{mark}{}", line.strip_suffix('\n').unwrap_or(line));
    let unchanged = |line: &&str| match line.floor_char_boundary(LONG_LINE) {
        end if end < line.len() => format!(" {}…", &line[..end]),
        _ => marked(' ', line),
    };
    let mut lines = Vec::new();
    for run in edits(&old, &new, LINES_AROUND) {
        let (before, after) = (span(&run, 0, LINES_AROUND, old.len()), span(&run, 1, LINES_AROUND, new.len()));
        let place = |span: &Range<usize>| format!("{},{}", span.start + usize::from(!span.is_empty()), span.len());
        lines.push(format!("@@ -{} +{} @@", place(&before), place(&after)));
        let mut reached = before.start;
        for [removed, added] in run {
            lines.extend(old[reached..removed.start].iter().map(unchanged));
            reached = removed.end;
            let (removed, added) = (&old[removed], &new[added]);
            if removed.len() == added.len() && removed.iter().any(|line| line.len() > LONG_LINE) {
                lines.extend(removed.iter().zip(added).flat_map(|(old, new)| by_words(old, new)));
                continue;
            }
            for (mark, side) in [('-', removed), ('+', added)] {
                lines.extend(side.iter().map(|line| marked(mark, line)));
                if side.last().is_some_and(|line| !line.ends_with('\n')) {
                    lines.push(r"\ No newline at the end".to_owned());
                }
            }
        }
        lines.extend(old[reached..before.end].iter().map(unchanged));
    }
    lines
}

fn by_words(old: &str, new: &str) -> Vec<String> {
    let sides = [old, new].map(words);
    let excerpt = |run: &[Edit], side: usize| {
        let (words, mark) = (&sides[side], ["-", "+"][side]);
        let span = span(run, side, WORDS_AROUND, words.len());
        let [before, after] = [span.start > 0, span.end < words.len()].map(|is_cut| if is_cut { "…" } else { "" });
        format!("{mark}{before}{}{after}", words[span].concat().trim_end_matches('\n'))
    };
    edits(&sides[0], &sides[1], WORDS_AROUND).iter().flat_map(|run| [excerpt(run, 0), excerpt(run, 1)]).collect()
}

/// Each ends with what parts it from the next.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut word in text.split_inclusive(|character: char| !character.is_alphanumeric()) {
        while !word.is_empty() {
            let (head, rest) = word.split_at(word.floor_char_boundary(LONGEST_WORD));
            words.push(head);
            word = rest;
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn diff(old: impl Into<Value>, new: impl Into<Value>) -> Vec<String> {
        let [old, new] = [old.into(), new.into()].map(|value| (!value.is_null()).then(|| value.to_string()));
        FieldChange { path: "data.file".into(), old, new, redacted: false }.diff()
    }

    #[test]
    fn every_edit_of_a_file_is_shown_with_the_lines_around_it() {
        let file: String = (1..=40).map(|line| format!("line {line}\n")).collect();
        let edited = file.replace("line 2\n", "line two\n").replace("line 39\n", "");
        let first = ["@@ -1,4 +1,4 @@", " line 1", "-line 2", "+line two", " line 3", " line 4"];
        let second = ["@@ -37,4 +37,3 @@", " line 37", " line 38", "-line 39", " line 40"];
        assert_eq!(diff(file, edited), [&first[..], &second].concat());
        assert_eq!(diff(Value::Null, "a\nb\n"), ["@@ -0,0 +1,2 @@", "+a", "+b"]);
        assert_eq!(diff("a\nb", "a\nb\n"), ["@@ -1,2 +1,2 @@", " a", "-b", r"\ No newline at the end", "+b"]);
    }

    #[test]
    fn every_edit_of_a_long_line_is_shown_with_the_words_around_it() {
        let filler: String = (0..60).map(|word| format!("é{word} ")).collect();
        let (old, new) = (format!("a {filler}b"), format!("A {filler}B"));
        let expected = ["-a é0 é1 é2 é3 …", "+A é0 é1 é2 é3 …", "-…é56 é57 é58 é59 b", "+…é56 é57 é58 é59 B"];
        assert_eq!(diff(&*old, &*new), expected);
        assert_eq!(diff(format!("x\n{old}\n"), format!("x\n{new}\n"))[2..], expected);
        assert_eq!(diff(json!(["a", filler, "b"]), json!(["A", filler, "B"])).len(), 4);
        assert!(diff("web:1", "web:2").is_empty() && diff(Value::Null, filler).is_empty());
    }
}

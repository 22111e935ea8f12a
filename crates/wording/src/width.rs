//! Makes text fit a width, counted in a terminal's columns.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Takes out the middle, as names and images differ most at their ends.
pub fn shorten(cell: &str, width: usize) -> Cow<'_, str> {
    fn within(characters: impl Iterator<Item = char>, mut room: usize) -> usize {
        let fits = |it: &char| room.checked_sub(it.width().unwrap_or(0)).map(|left| room = left).is_some();
        characters.take_while(fits).map(char::len_utf8).sum()
    }
    if cell.width() <= width {
        return cell.into();
    }
    let (start, end) = (within(cell.chars(), width / 2), within(cell.chars().rev(), width.saturating_sub(1) / 2));
    format!("{}…{}", &cell[..start], &cell[(cell.len() - end).max(start)..]).into()
}

/// Breaks between words, and indents what follows a little more. A word is never split, so that it can be copied.
pub fn wrap(line: &str, width: usize) -> String {
    let words = line.trim_start_matches(' ');
    let indent = &line[..line.len() - words.len()];
    let (mut text, mut used) = (indent.to_owned(), indent.len());
    for (index, word) in words.split(' ').enumerate() {
        let next_line_helps = indent.len() + 2 + word.width() <= width;
        if index > 0 && used + 1 + word.width() > width && next_line_helps {
            text.extend(["\n", indent, "  "]);
            used = indent.len() + 2;
        } else if index > 0 {
            text.push(' ');
            used += 1;
        }
        text.push_str(word);
        used += word.width();
    }
    text
}

//! Rows of text, as aligned columns or as CSV.

use std::borrow::Cow;

use anyhow::Result;
use portolan_scheme::health::HealthStatus;
use portolan_wording::width::{shorten, wrap};
use unicode_width::UnicodeWidthStr;

use super::colours::{BOLD, CYAN, GREEN, RED, YELLOW, paint};
use super::fit::{Column, Layout, Place};
use super::print;
use crate::terminal::{self, printable};

/// Rows are held back so that their columns line up. A later batch can only make a column wider.
const HELD_BYTES: usize = 8 << 20;
/// A longer cell pushes the rest of its own row aside, and not every row.
const WIDEST_COLUMN: usize = 160;
const INDENT: &str = "    ";

#[derive(Clone, Copy)]
pub(crate) struct TableStyle {
    pub(super) csv: bool,
    pub(super) headers: bool,
    pub(super) colour: bool,
    /// The width of the terminal, if the table is to fit it.
    pub(super) room: Option<usize>,
}

impl TableStyle {
    pub(crate) fn new(csv: bool, headers: bool) -> Self {
        Self { csv, headers, colour: terminal::takes_colour(&std::io::stdout()), room: None }
    }

    /// Keeps within the width of standard output, if that is a terminal.
    pub(crate) fn fitted(self) -> Self {
        Self { room: terminal::width(), ..self }
    }

    /// Whether these rows, the header among them, fit with every cell whole and in its line.
    pub(crate) fn fits(self, rows: &[Vec<String>]) -> bool {
        let mut columns = Vec::from_iter(rows.iter().take(1).flatten().map(|heading| column(heading, true)));
        rows.iter().for_each(|row| widen(&mut columns, row));
        let widths = columns.iter().map(|column| column.width).enumerate();
        self.room.is_none_or(|room| Layout::within(&columns, room).in_line().eq(widths))
    }

    /// The cell for a value that is missing.
    pub(crate) fn none(self) -> &'static str {
        if self.csv { "" } else { "<none>" }
    }

    /// CSV and a table without headers are for programs, which expect one table.
    pub(crate) fn has_room_for_more(self) -> bool {
        self.headers && !self.csv
    }
}

pub(crate) struct Table {
    style: TableStyle,
    columns: Vec<Column>,
    rows: Vec<Row>,
    held_bytes: usize,
    /// The columns of the last header, if one has been printed.
    headed: Option<Vec<usize>>,
    /// The last line that was printed above some rows.
    section: String,
}

enum Row {
    Cells(Vec<String>),
    Note(String),
}

impl Table {
    pub(crate) fn new(style: TableStyle, header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let columns = header.into_iter().map(|heading| column(heading.as_ref(), style.headers)).collect();
        Self { style, columns, rows: Vec::new(), held_bytes: 0, headed: None, section: String::new() }
    }

    pub(super) fn is_csv(&self) -> bool {
        self.style.csv
    }

    pub(crate) fn none(&self) -> &'static str {
        self.style.none()
    }

    pub(crate) fn push(&mut self, row: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let row: Vec<_> = row.into_iter().map(|cell| printable(cell.as_ref()).into_owned()).collect();
        widen(&mut self.columns, &row);
        let bytes = self.columns.iter().zip(&row).map(|(column, cell)| column.width + cell.len() + size_of::<String>());
        self.held_bytes += bytes.sum::<usize>();
        self.rows.push(Row::Cells(row));
        if self.held_bytes >= HELD_BYTES { self.flush() } else { Ok(()) }
    }

    /// An indented line below the last row, which widens no column. Not for CSV.
    pub(crate) fn push_note(&mut self, text: &str) {
        self.held_bytes += text.len();
        self.rows.push(Row::Note(printable(text).into_owned()));
    }

    /// With no rows, CSV still has its header, and aligned columns have nothing.
    pub(crate) fn flush(&mut self) -> Result<()> {
        print(&self.take_text()?)
    }

    fn take_text(&mut self) -> Result<String> {
        let rows = std::mem::take(&mut self.rows);
        self.held_bytes = 0;
        let layout = match self.style.room {
            Some(room) => Layout::within(&self.columns, room),
            None => Layout::whole(&self.columns),
        };
        // Later rows, as in a watch, may move a column into the line or out of it.
        let in_line = Some(Vec::from_iter(layout.in_line().map(|(index, _)| index)));
        let is_due = self.style.headers && (self.style.csv || !rows.is_empty()) && self.headed != in_line;
        let header = is_due.then(|| {
            self.headed = in_line;
            Vec::from_iter(self.columns.iter().map(|column| column.heading.clone()))
        });
        if self.style.csv {
            let mut writer = csv::Writer::from_writer(Vec::new());
            let cells = rows.iter().filter_map(|row| if let Row::Cells(cells) = row { Some(cells) } else { None });
            for row in header.iter().chain(cells) {
                writer.write_record(row.iter().map(|cell| inert(cell).into_owned()))?;
            }
            return Ok(String::from_utf8(writer.into_inner()?)?);
        }
        let mut text = String::new();
        header.iter().for_each(|header| self.write_line(&mut text, header, &layout, |_, _| Some(BOLD)));
        for row in &rows {
            match row {
                Row::Cells(cells) => self.write_row(&mut text, cells, &layout),
                Row::Note(note) => self.write_note(&mut text, note),
            }
        }
        Ok(text)
    }

    fn write_row(&mut self, out: &mut String, row: &[String], layout: &Layout) {
        let [above, below] = [(Place::Above, " ", ", "), (Place::Below, ": ", "; ")].map(|(wanted, joint, between)| {
            let cells = layout.places.iter().zip(&self.columns).zip(row);
            let cells = cells.filter(|((place, _), cell)| **place == wanted && is_value(cell));
            let named = cells.map(|((_, column), cell)| format!("{}{joint}{cell}", column.heading.to_lowercase()));
            Vec::from_iter(named).join(between)
        });
        if above != self.section {
            let title = if above.is_empty() { "others" } else { &above };
            paint(out, Some(CYAN).filter(|_| self.style.colour), &format!("{title}:"));
            out.push('\n');
            self.section = above;
        }
        self.write_line(out, row, layout, colour);
        if !below.is_empty() {
            self.write_note(out, &below);
        }
    }

    fn write_note(&self, out: &mut String, note: &str) {
        out.push_str(&wrap(&format!("{INDENT}{note}"), self.style.room.unwrap_or(usize::MAX)));
        out.push('\n');
    }

    fn write_line(
        &self,
        out: &mut String,
        row: &[String],
        layout: &Layout,
        colour: fn(&str, &str) -> Option<&'static str>,
    ) {
        // Spaces are written only once something follows them.
        let mut owed = 0;
        for (index, width) in layout.in_line() {
            let cell = row.get(index).map_or("", String::as_str);
            let shown = if layout.cuts { shorten(cell, width) } else { cell.into() };
            if !cell.is_empty() {
                out.extend(std::iter::repeat_n(' ', std::mem::take(&mut owed)));
                paint(out, colour(&self.columns[index].heading, cell).filter(|_| self.style.colour), &shown);
            }
            owed += width.saturating_sub(shown.width()) + layout.gap;
        }
        out.push('\n');
    }
}

fn column(heading: &str, is_shown: bool) -> Column {
    let heading = printable(heading).into_owned();
    Column { width: if is_shown { heading.width() } else { 0 }, heading, has_values: false }
}

fn widen(columns: &mut [Column], row: &[String]) {
    for (column, cell) in columns.iter_mut().zip(row) {
        column.width = cell.width().min(WIDEST_COLUMN).max(column.width);
        column.has_values |= is_value(cell);
    }
}

fn is_value(cell: &str) -> bool {
    !matches!(cell, "" | "<none>" | "<unset>")
}

fn colour(column: &str, cell: &str) -> Option<&'static str> {
    const BAD: [&str; 11] = [
        "Err",
        "BackOff",
        "Fail",
        "OOMKilled",
        "Evicted",
        "NotReady",
        "Lost",
        "Down",
        "Forbidden",
        "Unknown",
        "DELETED",
    ];
    const GOOD: [&str; 9] =
        ["Running", "Ready", "Active", "Bound", "Complete", "Completed", "Succeeded", "Synced", "ADDED"];
    match column {
        "CLUSTER" => Some(CYAN),
        "CHANGE" | "RESULT" if matches!(cell, "created" | "extra") => Some(GREEN),
        "CHANGE" | "RESULT" => Some(if matches!(cell, "changed" | "different") { YELLOW } else { RED }),
        "HEALTH" => match cell.parse().ok()? {
            HealthStatus::Healthy => Some(GREEN),
            HealthStatus::Suspended | HealthStatus::Progressing => Some(YELLOW),
            HealthStatus::Degraded | HealthStatus::Unknown => Some(RED),
        },
        "STATUS" if matches!(cell, "deployed" | "failed") => Some(if cell == "failed" { RED } else { GREEN }),
        "STATUS" | "STATE" | "EVENT" if BAD.iter().any(|word| cell.contains(word)) => Some(RED),
        "STATUS" | "STATE" | "EVENT" => Some(if GOOD.contains(&cell) { GREEN } else { YELLOW }),
        _ => None,
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn inert(cell: &str) -> Cow<'_, str> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_negative_number = cell.strip_prefix('-').is_some_and(|number| number.splitn(2, '.').all(is_digits));
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula && !is_negative_number { format!("'{cell}").into() } else { cell.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(csv: bool, colour: bool, rows: &[[&str; 2]]) -> String {
        let mut table = Table::new(TableStyle { csv, headers: true, colour, room: None }, ["NAME", "STATUS"]);
        rows.iter().for_each(|row| table.push(row).unwrap());
        table.take_text().unwrap()
    }

    #[test]
    fn columns_line_up_by_their_width_on_screen() {
        assert_eq!(text(false, false, &[["日本語", "a"], ["b", ""]]), "NAME     STATUS\n日本語   a\nb\n");
    }

    fn in_terminal(room: usize, header: &[&str]) -> Table {
        Table::new(TableStyle { csv: false, headers: true, colour: false, room: Some(room) }, header)
    }

    #[test]
    fn a_narrow_terminal_moves_columns_before_it_cuts_a_name() {
        let lines = |room| {
            let mut table = in_terminal(room, &["CLUSTER", "NAMESPACE", "NAME", "IP", "MESSAGE"]);
            table
                .push(["east", "shop", "payment-gateway-k9sqk5kj5", "<none>", "日本語 is what this message has"])
                .unwrap();
            table.push(["east", "shop", "web", "<none>", ""]).unwrap();
            table.push(["east", "<none>", "big", "<none>", ""]).unwrap();
            Vec::from_iter(table.take_text().unwrap().lines().skip(1).map(String::from))
        };
        assert_eq!(
            lines(90)[0],
            "east      shop        payment-gateway-k9sqk5kj5   <none>   日本語 is what this message has"
        );
        assert_eq!(lines(80)[0], "east     shop       payment-gateway-k9sqk5kj5  日本語 is what this message has");
        let (shop, rest) = ("cluster east, namespace shop:", ["web", "cluster east:", "big"]);
        assert_eq!(
            lines(60),
            [&[shop, "payment-gateway-k9sqk5kj5  日本語 is what this message has"][..], &rest].concat()
        );
        let below = [shop, "payment-gateway-k9sqk5kj5", "    message: 日本語 is what", "      this message has"];
        assert_eq!(lines(30), [&below[..], &rest].concat());
        assert_eq!(lines(9)[1], "paym…5kj5");
        assert_eq!(lines(8), lines(90));
    }

    #[test]
    fn a_watch_has_a_new_header_when_a_column_comes_or_goes() {
        let mut table = in_terminal(12, &["NAME", "IP", "AGE"]);
        let mut show = |row: [&str; 3]| table.push(row).and_then(|()| table.take_text()).unwrap();
        assert_eq!(show(["a", "<none>", "1s"]), "NAME  AGE\na     1s\n");
        assert_eq!(show(["b", "<none>", "2s"]), "b     2s\n");
        assert_eq!(show(["a", "::1", "10000d"]), "NAME  IP\na     ::1\n    age:\n      10000d\n");
    }

    #[test]
    fn colour_takes_no_room() {
        let expected = "\x1b[1mNAME\x1b[0m   \x1b[1mSTATUS\x1b[0m\nweb    \x1b[31mCrashLoopBackOff\x1b[0m\n";
        assert_eq!(text(false, true, &[["web", "CrashLoopBackOff"]]), expected);
    }

    #[test]
    fn only_negative_numbers_may_start_like_a_formula() {
        let rows = [["=1+1", "-2.5"], [" @SUM(A1)", "-2+3"], ["+1", "-7"], ["a,\"b\"", "\t=1"]];
        let expected = "NAME,STATUS\n'=1+1,-2.5\n' @SUM(A1),'-2+3\n'+1,-7\n\"a,\"\"b\"\"\",\\t=1\n";
        assert_eq!(text(true, true, &rows), expected);
    }
}

//! Lays a table out within the width of its terminal.
//!
//! People copy names into their next command, and a cut address or status says nothing. So a column rather moves out of
//! the line than is cut short.

use unicode_width::UnicodeWidthStr;

/// Each tells a row from the others of its cluster and namespace.
const NAMES: [&str; 6] = ["NAME", "OBJECT", "WORKLOAD", "SUBJECT", "NODE", "TARGET"];
/// These stay in the line, as do the names and the first column.
const VERDICTS: [&str; 6] = ["SEVERITY", "STATUS", "STATE", "HEALTH", "CHANGE", "RESULT"];
/// A cell that keeps this much is still worth reading.
const LONG: usize = 48;
const SHORT: usize = 24;
const NARROWEST: usize = 9;
const GAP: usize = 3;
const NARROW_GAP: usize = 2;

pub(super) struct Column {
    pub(super) heading: String,
    pub(super) width: usize,
    pub(super) has_values: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// In the row's own line, at this width.
    Line(usize),
    /// In a line above the rows that share its value.
    Above,
    /// In a note below each row.
    Below,
    /// No row has a value there.
    Nowhere,
}

pub(super) struct Layout {
    /// One for each column.
    pub(super) places: Vec<Place>,
    pub(super) gap: usize,
    /// Whether cells are cut to their column's width.
    pub(super) cuts: bool,
}

impl Layout {
    pub(super) fn whole(columns: &[Column]) -> Self {
        Self { places: columns.iter().map(|column| Place::Line(column.width)).collect(), gap: GAP, cuts: false }
    }

    /// For lines of at most `room`. Whole, if too little would be left.
    pub(super) fn within(columns: &[Column], room: usize) -> Self {
        let mut layout = Self::whole(columns);
        if layout.width() <= room {
            return layout;
        }
        (layout.gap, layout.cuts) = (NARROW_GAP, true);
        let is_kept =
            |index: usize| index == 0 || NAMES.iter().chain(&VERDICTS).any(|name| *name == columns[index].heading);
        let only_long = |index: usize, width: usize| if is_kept(index) { width } else { LONG };
        let empty = Vec::from_iter((1..columns.len()).filter(|index| !columns[*index].has_values));
        for (indexes, place) in [(empty, Place::Nowhere), (shared(columns), Place::Above)] {
            if layout.narrow(columns, room, only_long) {
                return layout;
            }
            indexes.into_iter().for_each(|index| layout.places[index] = place);
        }
        loop {
            let widest = layout.in_line().filter(|(index, _)| !is_kept(*index)).max_by_key(|(_, width)| *width);
            // The ends of a long name do better than a second line for a short cell.
            let cuts_names = widest.is_none_or(|(_, width)| width <= SHORT);
            let least = |index: usize, width: usize| match cuts_names {
                true => (width * 2 / 3).clamp(SHORT, LONG),
                false => only_long(index, width),
            };
            if layout.narrow(columns, room, least) {
                return layout;
            }
            match widest {
                Some((index, _)) => layout.places[index] = Place::Below,
                None if layout.narrow(columns, room, |_, _| NARROWEST) => return layout,
                None => return Self::whole(columns),
            }
        }
    }

    /// Each column of the row's own line, with its width.
    pub(super) fn in_line(&self) -> impl Iterator<Item = (usize, usize)> {
        let width =
            |(index, place): (usize, &Place)| if let Place::Line(width) = place { Some((index, *width)) } else { None };
        self.places.iter().enumerate().filter_map(width)
    }

    fn width(&self) -> usize {
        self.in_line().map(|(_, width)| width + self.gap).sum::<usize>().saturating_sub(self.gap)
    }

    /// Takes from the widest columns, down to the `least` for each one's index and width. Does nothing if that is not enough.
    fn narrow(&mut self, columns: &[Column], room: usize, least: impl Fn(usize, usize) -> usize) -> bool {
        let with_least =
            |(index, width): (usize, usize)| (width, least(index, width).max(columns[index].heading.width()), index);
        let mut widths = Vec::from_iter(self.in_line().map(with_least));
        for _ in room..self.width() {
            let Some((width, ..)) = widths.iter_mut().filter(|(width, least, _)| width > least).max() else {
                return false;
            };
            *width -= 1;
        }
        widths.into_iter().for_each(|(width, _, index)| self.places[index] = Place::Line(width));
        true
    }
}

/// The columns that rows come in the order of, and so mostly share with their neighbours.
fn shared(columns: &[Column]) -> Vec<usize> {
    let find = |heading: &str| columns.iter().position(|column| column.heading == heading);
    let indexes = match find("CLUSTER") {
        _ if NAMES.into_iter().all(|name| find(name).is_none()) => [None, None],
        Some(cluster) => [Some(cluster), find("NAMESPACE")],
        None => [find("IMAGE"), find("NAMESPACE")].map(|index| index.filter(|index| *index == 0)),
    };
    indexes.into_iter().flatten().collect()
}

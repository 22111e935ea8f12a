//! The columns and cells that kube-apiserver gives each kind in a Table.
//!
//! Cells are read from the object's own JSON, in whatever version it has. Printing never fails: a field that
//! is missing or of the wrong type shows as its default.

mod access;
mod api_server;
mod autoscaling;
mod built_in;
mod cell;
mod cluster;
mod column;
mod config;
mod custom;
mod described;
mod devices;
mod event;
mod network;
mod openshift;
mod pod;
mod read;
mod row;
mod spell;
mod storage;
mod time;
mod workloads;

use jiff::Timestamp;
use portolan_model::{Json, ResourceType};

pub use cell::{Cell, Unit};
pub use column::Column;
use custom::CustomLayout;
pub use described::DescribedColumns;
pub(crate) use described::parse_path as parse_display_path;
use row::{Parts, Row};

pub use time::age;

use crate::kinds::resource_descriptor::DisplayColumn;

/// Prints the objects of one type. Cheap enough to make for each request.
pub struct TablePrinter {
    own: Printer,
    described: DescribedColumns,
}

enum Printer {
    BuiltIn(&'static Layout),
    Custom(CustomLayout),
}

impl Printer {
    fn columns(&self) -> &[Column] {
        match self {
            Self::BuiltIn(layout) => layout.columns,
            Self::Custom(layout) => &layout.columns,
        }
    }
}

/// A built-in kind's columns, and the function that writes one cell for each.
struct Layout {
    columns: &'static [Column],
    cells: fn(&Parts<'_>, &mut Row<'_>),
}

impl TablePrinter {
    /// A type is taken for a custom resource if it has printer columns, or if we have no tables for its group.
    pub fn new(resource_type: &ResourceType) -> Self {
        Self::with_described(resource_type, Vec::new())
    }

    /// The type's own columns, and then those of `described` that have other names.
    pub fn with_described(resource_type: &ResourceType, mut described: Vec<DisplayColumn>) -> Self {
        let mut own = match built_in::layout(&resource_type.group_resource()) {
            Some(layout) if resource_type.printer_columns.is_empty() => Printer::BuiltIn(layout),
            _ => Printer::Custom(CustomLayout::new(&resource_type.printer_columns)),
        };
        described.retain(|column| own.columns().iter().all(|own| !own.name.eq_ignore_ascii_case(&column.name)));
        if let (Printer::Custom(layout), []) = (&mut own, &resource_type.printer_columns[..])
            && !described.is_empty()
        {
            // The age that a type gets for want of columns stays last.
            layout.keep_only_name();
            described.push(DisplayColumn::age());
        }
        Self { own, described: DescribedColumns::new(&described) }
    }

    /// All of them, including those that kubectl shows only with `-o wide`.
    pub fn columns(&self) -> Vec<Column> {
        self.own.columns().iter().chain(self.described.columns()).cloned().collect()
    }

    /// Appends each cell as `,` and a JSON value. There is always one for each column.
    pub fn write_cells(&self, object: Json<'_>, now: Timestamp, out: &mut String) {
        let mut row = Row::new(out, Some(now));
        match &self.own {
            Printer::BuiltIn(layout) => (layout.cells)(&Parts::of(object), &mut row),
            Printer::Custom(layout) => layout.cells(object, &mut row),
        }
        self.described.write_cells(object, now, out);
    }
}

#[cfg(test)]
mod tests;

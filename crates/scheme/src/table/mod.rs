//! The columns and cells that kube-apiserver gives each kind in a Table.

mod column;
mod pod;
mod read;
mod row;
mod time;

use jiff::Timestamp;
use portolan_model::{Json, ResourceType};

pub use column::Column;
use column::{NAME, column};
use row::{Parts, Row};
pub use time::age;

/// Prints the objects of one type.
pub struct TablePrinter {
    layout: &'static Layout,
}

impl TablePrinter {
    pub fn new(resource_type: &ResourceType) -> Self {
        let is_pod = resource_type.group.is_empty() && resource_type.resource == "pods";
        Self { layout: if is_pod { &pod::PODS } else { &PLAIN } }
    }

    pub fn columns(&self) -> &[Column] {
        self.layout.columns
    }

    /// Appends each cell as `,` and a JSON value.
    pub fn write_cells(&self, object: Json<'_>, now: Timestamp, out: &mut String) {
        (self.layout.cells)(&Parts::of(object), &mut Row::new(out, now));
    }
}

/// A built-in kind's columns, and the function that writes one cell for each.
struct Layout {
    columns: &'static [Column],
    cells: fn(&Parts<'_>, &mut Row<'_>),
}

/// For the built-in kinds that have no columns of their own.
static PLAIN: Layout = Layout {
    columns: &[NAME, column("Created At", "date", "", "When the object was created.")],
    cells: |object, row| {
        row.field(object.name);
        match object.created {
            Some(created) => row.json(format_args!("\"{created:.0}\"")),
            None => row.text("<unknown>"),
        };
    },
};

//! Kinds, their versions and their table columns.

mod table;

pub use table::{Column, TablePrinter, age};

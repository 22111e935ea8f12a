//! Kinds, their versions and their table columns.

mod builtin;
mod catalog;
mod table;

pub use builtin::{builtin_type, builtin_types, is_builtin_group};
pub use catalog::Catalog;
pub use table::{Column, TablePrinter, age};

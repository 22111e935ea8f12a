//! Kinds, their versions and their table columns.

mod builtin;
mod catalog;
pub mod kinds;
mod meta;
mod registry;
mod table;

pub use builtin::{builtin_type, builtin_types, is_builtin_group};
pub use catalog::Catalog;
pub use meta::{ObjectMeta, TypeMeta};
pub use registry::{ConversionError, FieldError, Kind, RegistrationError, Scheme, Subresource, Version};
pub use table::{Column, TablePrinter, age};

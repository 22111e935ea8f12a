//! Kinds, their versions and their table columns.

//! Loads files that kubectl wrote as the contents of a cluster, and makes the sample fleet.
//!
//! A snapshot is read twice. The first pass checks all of it and stores nothing, so nothing is taken from a file that
//! turns out to be broken. The second stores the objects. Neither holds more than one object's text at a time.
//!
//! ```text
//! input ─ (archive) ─ layouts ─ text ─ (yaml) ─ cursor ─ walk ┬ 1. survey ─ types ─ whole_lists, holdings ─ plan
//!                                                             └ 2. extract ─ store
//! ```

mod archive;
mod cursor;
mod error;
mod extract;
mod files;
mod hint;
mod holdings;
mod in_memory;
mod input;
mod layouts;
mod load;
mod notes;
mod plan;
mod sample;
mod spool;
mod survey;
mod text;
mod types;
mod unreadable;
mod walk;
mod whole_lists;
mod yaml;

pub use in_memory::objects_in;
pub use load::snapshot;
pub use sample::{Operator, sample_fleet};

#[cfg(test)]
mod tests;

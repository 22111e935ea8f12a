//! Runs the `portolan` program as its users do.

mod cli;
mod search_docs;

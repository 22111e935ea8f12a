//! Holds every back end to the contract of `Store`. Only `sqlite` knows which one it is talking to.

mod commits;
mod fixtures;
mod log;
mod retention;
mod sqlite;
mod writer;

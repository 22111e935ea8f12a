//! The fleet's questions as MCP tools. Knows nothing of sockets or of credentials.
//!
//! `protocol` takes a message to one of the `tools`, which puts its questions through the `asker` and writes a `page`.
//! Each question is named by the route that the API has for it, and a [`Gate`] authorizes and audits it as that route.

mod arguments;
mod asker;
mod existence;
mod gate;
mod mistakes;
mod page;
mod protocol;
mod text;
mod tools;

pub use gate::{Gate, Permit, Record};
pub use protocol::Endpoint;

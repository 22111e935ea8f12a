//! The arguments that say which objects a command is about, looked up on the server.

use anyhow::Result;
use jiff::Timestamp;
use portolan_wording::{Conditions, Filters, Types};
pub(super) use portolan_wording::{Selection, time};

use super::api::{Client, Request};
use super::{discovery, existence, warnings};

#[derive(clap::Args)]
pub(super) struct SelectionArguments<F: clap::Args = Filters> {
    #[command(flatten)]
    pub(super) filters: F,
    /// Exit with 3 if the answer may not be whole, as when a cluster is down or a type is not synced
    #[arg(long, help_heading = "Output")]
    strict: bool,
}

impl SelectionArguments {
    pub(super) fn resolve(&self, client: &Client) -> Result<Selection<'_>> {
        self.resolve_as_of(client, None)
    }

    /// Also knows the types that there were at `time`.
    pub(super) fn resolve_as_of(&self, client: &Client, time: Option<Timestamp>) -> Result<Selection<'_>> {
        self.strict.then(warnings::be_strict);
        let types = discovery::types(client, time.or(self.filters.at))?;
        self.filters.resolve(types, client.context_cluster(), &warnings::warn)
    }
}

impl SelectionArguments<Conditions> {
    /// For a route that knows its own kinds.
    pub(super) fn request(&self, client: &Client, path: String) -> Result<Request> {
        self.strict.then(warnings::be_strict);
        let types = self.filters.names_a_type().then(|| discovery::types(client, self.filters.at)).transpose()?;
        let types = types.unwrap_or(Types(Vec::new()));
        let selection = self.filters.select(types, Default::default(), client.context_cluster())?;
        existence::ensure_owner_ever_known(client, &selection)?;
        Ok(selection.filter(path, &[]))
    }
}

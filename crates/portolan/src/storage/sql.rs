//! `portolan sql`.

use anyhow::Result;
use portolan_cli::output::RowsArguments;
use portolan_model::{Json, json};

use super::StoreLocation;

const EXAMPLES: &str = r#"  portolan sql "SELECT cluster, count(*) AS pods FROM resources WHERE resource = 'pods' GROUP BY 1"
  portolan sql -o csv "SELECT object ->> '$.spec.type' FROM resources WHERE kind = 'Service'""#;

/// Read the table resources with SQL, straight from the store, whether or not its server runs
#[derive(clap::Args)]
#[command(after_help = portolan_cli::help(EXAMPLES))]
pub(crate) struct SqlArguments {
    /// One SELECT, in the database's dialect
    #[arg(value_name = "STATEMENT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    statement: String,
    #[command(flatten)]
    location: StoreLocation,
    #[command(flatten)]
    output: RowsArguments,
}

impl SqlArguments {
    pub(crate) fn run(&self) -> Result<()> {
        let url = self.location.url()?;
        let mut table = tokio::runtime::Runtime::new()?.block_on(portolan_store::select(&url, &self.statement))?;
        // Only PostgreSQL says that this column is JSON.
        let objects = table.rows.iter_mut().flat_map(|row| row.iter_mut().zip(&table.columns));
        for (cell, _) in objects.filter(|(_, column)| *column == "object") {
            let text = Json::new(cell)
                .as_str()
                .and_then(|text| Some(json::compact(text.as_bytes(), usize::MAX).ok()?.into_owned()));
            text.into_iter().for_each(|text| *cell = text);
        }
        self.output.print(&table.columns, &table.rows)
    }
}

//! `portolan diff`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use jiff::Timestamp;
use portolan_api::Difference;
use portolan_model::Json;
use portolan_wording::changes::title;

use super::api::{QUERY_PATH, ServerArguments, decode};
use super::drift::DriftRows;
use super::existence;
use super::output::{self, ClosedPipe, Format, OutputArguments, Printer, Table, object_printer, push_with_fields};
use super::selection::{Selection, SelectionArguments, time};
use crate::terminal::{report, say};

const EXAMPLES: &str = "  portolan diff cm/catalog -n shop --from 2h   # one object, then and now
  portolan diff -n shop --cluster sample-eu --from 1d
  portolan diff deploy/web -n shop --from-cluster sample-staging --to-cluster sample-eu
  portolan diff deploy,svc,cm --from-cluster sample-eu --to-cluster sample-us
  portolan diff deploy -n shop --across --cluster '!sample-hub' --ignore-field spec.replicas

An object is missing if only the first side has it, and extra if only the second does.
Between clusters, what each makes by itself is left out, unless you name it.
The exit status is 0 if nothing differs, 1 if something does, 2 after an error, and 3 if --strict meets a gap.";

const COLUMNS: [&str; 7] = ["CLUSTER", "NAMESPACE", "OBJECT", "RESULT", "FIELD", "FROM", "TO"];

/// Compare objects between two times, between two clusters, or across the fleet
#[derive(clap::Args)]
#[command(after_help = super::help(EXAMPLES))]
#[command(mut_arg("at", |flag| flag.help("Compare clusters as they were at this time, or this long ago")))]
#[command(mut_arg("format", output::without_names))]
pub struct DiffArguments {
    /// The time of the first side (2026-01-15, or RFC 3339), or how long ago (90m, 2h, 7d) [default: now]
    #[arg(long, value_name = "TIME", value_parser = time, conflicts_with = "at")]
    from: Option<Timestamp>,
    /// The time of the second side [default: now]
    #[arg(long, value_name = "TIME", value_parser = time, conflicts_with = "at")]
    to: Option<Timestamp>,
    /// The cluster of the first side [default: each cluster, against itself]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new(), conflicts_with_all = ["cluster", "cluster_selector"])]
    from_cluster: Option<String>,
    /// The cluster of the second side
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    to_cluster: Option<String>,
    /// Group the clusters by what their copies hold, and show the odd ones out and those that lack an object
    #[arg(long, conflicts_with_all = ["from", "to", "from_cluster", "to_cluster"])]
    across: bool,
    /// Leave out the objects of a type, or those with a name in which * is any text: leases, 'cm/cache-*'; may be repeated
    #[arg(long, value_name = "TYPE[/NAME]", value_parser = NonEmptyStringValueParser::new())]
    ignore: Vec<String>,
    /// Leave out a field, of one type or of all: deploy:spec.replicas, metadata.labels.region; may be repeated
    #[arg(long, value_name = "[TYPE:]PATH", value_parser = NonEmptyStringValueParser::new())]
    ignore_field: Vec<String>,
    /// Also compare status, and Events, Leases and endpoints
    #[arg(long)]
    status: bool,
    /// Also compare status, heartbeats, and what Kubernetes assigns or makes, such as uid, clusterIP and IPAddresses
    #[arg(long)]
    all_fields: bool,
    #[command(flatten)]
    selection: SelectionArguments,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    server: ServerArguments,
}

impl DiffArguments {
    /// Reports its own errors, as their exit status is not the usual one.
    pub fn run(&self) -> ExitCode {
        let mut differs = false;
        match self.compare(&mut differs) {
            Err(error) if !error.is::<ClosedPipe>() => {
                report(&error);
                ExitCode::from(2)
            }
            _ => super::unless_incomplete(ExitCode::from(u8::from(differs))),
        }
    }

    fn compare(&self, differs: &mut bool) -> Result<()> {
        ensure!(
            self.from_cluster.is_some() == self.to_cluster.is_some(),
            "--from-cluster and --to-cluster go together"
        );
        ensure!(
            self.from.is_some() || self.from_cluster.is_some() || self.across,
            "say what to compare: an earlier time with --from, two clusters with --from-cluster and --to-cluster, or all \
             with --across"
        );
        let client = self.server.connect()?;
        let mut selection = self.selection.resolve_as_of(&client, self.from)?;
        if self.from_cluster.is_some() || (self.across && client.context_cluster() == Some(&selection.clusters)) {
            // They win over the cluster of the kubeconfig's context.
            selection.clusters.clear();
        }
        ensure!(selection.fits_one_request(), "every kind needs the same names; compare one kind at a time");
        existence::ensure_owner_ever_known(&client, &selection)?;
        let request = selection
            .across(format!("{QUERY_PATH}/{}", if self.across { "drifts" } else { "diffs" }), &selection.kinds)
            .with_optional("from", self.from)
            .with_optional("to", self.to)
            .with_optional("fromCluster", self.from_cluster.as_ref())
            .with_optional("toCluster", self.to_cluster.as_ref())
            .with_optional("withStatus", self.status.then_some(true))
            .with_optional("allFields", self.all_fields.then_some(true));
        let request = self.ignore.iter().fold(request, |request, rule| request.with("ignore", rule));
        let request = self.ignore_field.iter().fold(request, |request, rule| request.with("ignoreField", rule));
        let list = client.send(&request)?.list("items")?;
        let mut printer = object_printer(&self.output, false, false).unwrap_or_else(|| match self.across {
            true => Box::new(DriftRows::new(&self.output)),
            false => Box::new(Rows::new(self)),
        });
        let rest = list.for_each(|item| {
            *differs = true;
            printer.item(None, item)
        })?;
        printer.flush()?;
        self.sum_up(&selection, Json::new(&rest).get("summary"))
    }

    fn sum_up(&self, selection: &Selection<'_>, summary: Json<'_>) -> Result<()> {
        let names = ["different", "missing", "extra", "same", "ignored"];
        let counts = summary.pick(names).map(|count| count.as_i64().unwrap_or(0));
        // A misspelt name must not pass for a match.
        let named = selection.kinds.iter().find_map(|kind| Some((&kind.resource, kind.names.first()?)));
        match named {
            Some((resource, name)) if counts == [0; 5] => {
                anyhow::bail!(
                    "{resource} {name:?} not found {}",
                    if self.across { "in any cluster" } else { "on either side" }
                )
            }
            None if counts == [0; 5] => say(selection.nothing_found()),
            _ if !self.output.table_style().has_room_for_more()
                || matches!(self.output.format, Format::Document(_)) => {}
            _ => {
                let parts = counts.iter().zip(names).filter(|(count, _)| **count > 0);
                say(&parts.map(|(count, name)| format!("{count} {name}")).collect::<Vec<_>>().join(", "));
            }
        }
        Ok(())
    }
}

struct Rows {
    table: Table,
    first_column: usize,
    is_wide: bool,
}

impl Rows {
    fn new(DiffArguments { output, from_cluster, .. }: &DiffArguments) -> Self {
        // Between two clusters, an object is not of one.
        let first_column = usize::from(from_cluster.is_some());
        let header = if matches!(output.format, Format::Csv) { &COLUMNS[..] } else { &COLUMNS[..4] };
        Self {
            table: Table::new(output.table_style(), &header[first_column..]),
            first_column,
            is_wide: output.is_wide(),
        }
    }
}

impl Printer for Rows {
    fn item(&mut self, _: Option<&str>, item: Json<'_>) -> Result<()> {
        let Difference { result, object, fields } = decode(item.raw())?;
        let title = title(&object);
        let row = [&*object.cluster, &object.namespace, &title, &format!("{result:?}").to_lowercase()];
        push_with_fields(&mut self.table, &row[self.first_column..], &fields, self.is_wide)
    }

    fn flush(&mut self) -> Result<()> {
        self.table.flush()
    }
}

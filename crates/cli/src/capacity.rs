//! `portolan capacity`.

use std::num::NonZeroUsize;

use anyhow::Result;
use portolan_api::{Amount, Capacity, Quota, ResourceAmounts};
use portolan_model::Json;
use portolan_wording::Conditions;
use portolan_wording::counts::{self, Column};

use super::api::{QUERY_PATH, ServerArguments, decode};
use super::output::{self, Format, OutputArguments, Table};
use super::selection::SelectionArguments;
use crate::terminal::say;

const EXAMPLES: &str = "  portolan capacity
  portolan capacity --by namespace-label:team --cluster-selector env=prod
  portolan capacity --by cluster,node-label:topology.kubernetes.io/zone
  portolan capacity --by workload -n shop --resource memory --limit 5
  portolan capacity --by node --cluster sample-eu --resource cpu,pods -o csv

It adds up the Pods that have not finished. Percentages are of what the group's Nodes can allocate.
For a namespace or a workload those are all Nodes, or its cluster's if that is among the fields.
Groups of whole namespaces are set beside their quotas instead, if there are any. -o wide shows both.";

/// Set what Pods request and are limited to beside what Nodes can give, or quotas allow
#[derive(clap::Args)]
#[command(after_help = super::help(EXAMPLES))]
#[command(mut_arg("format", output::without_objects("sums")))]
pub struct CapacityArguments {
    /// Group by these fields, as count does: cluster, node, namespace, workload, cluster-label:KEY, node-label:KEY,
    /// namespace-label:KEY, label:KEY
    #[arg(long, value_name = "FIELDS", default_value = "cluster")]
    by: Vec<String>,
    /// Add up these: cpu, memory, pods, ephemeral-storage, nvidia.com/gpu [default: cpu,memory]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    resource: Vec<String>,
    #[command(flatten)]
    selection: SelectionArguments<Conditions>,
    #[command(flatten)]
    output: OutputArguments,
    /// At most this many groups, those that request the most
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    #[command(flatten)]
    server: ServerArguments,
}

/// A heading, and the amount in a column with the one that it is a share of.
type Figure = (&'static str, fn(&ResourceAmounts) -> Option<(Amount, Option<Amount>)>);

const BESIDE_NODES: [Figure; 3] = [
    ("REQUESTS", |it| Some((it.requests, Some(it.allocatable)))),
    ("LIMITS", |it| Some((it.limits, Some(it.allocatable)))),
    ("ALLOCATABLE", |it| Some((it.allocatable, None))),
];
const UNAVAILABLE: Figure = ("UNAVAILABLE", |it| Some((it.unavailable, None)));
const BESIDE_QUOTAS: [Figure; 4] = [
    ("REQUESTS", |it| Some((it.requests, whole(it.requests_quota, it.requests)))),
    ("QUOTA", |it| Some((it.requests_quota?.hard, None))),
    ("LIMITS", |it| Some((it.limits, whole(it.limits_quota, it.limits)))),
    ("LIMITS-QUOTA", |it| Some((it.limits_quota?.hard, None))),
];
const QUOTAS: [Figure; 4] = [
    ("QUOTA-USED", |it| it.requests_quota.map(|quota| (quota.used, Some(quota.hard)))),
    BESIDE_QUOTAS[1],
    ("LIMITS-QUOTA-USED", |it| it.limits_quota.map(|quota| (quota.used, Some(quota.hard)))),
    BESIDE_QUOTAS[3],
];

const ABBREVIATIONS: [(&str, &str); 4] =
    [("MEMORY", "MEM"), ("REQUESTS", "REQ"), ("LIMITS", "LIM"), ("ALLOCATABLE", "ALLOC")];

/// What is asked for in a namespace without a quota is no share of one.
fn whole(quota: Option<Quota>, amount: Amount) -> Option<Amount> {
    quota.filter(|quota| quota.used == amount).map(|quota| quota.hard)
}

impl CapacityArguments {
    pub fn run(&self) -> Result<()> {
        let client = self.server.connect()?;
        let request = self.selection.request(&client, format!("{QUERY_PATH}/capacities"))?;
        let request = request.with("by", self.by.join(",")).with("resourceNames", self.resource.join(","));
        let document = client.document(&request.with_optional("limit", self.limit))?;
        let capacity: Capacity = decode(&document)?;
        match &self.output.format {
            Format::Document(syntax) => syntax.print(Json::new(&document))?,
            _ => self.print_table(&capacity)?,
        }
        if let Some(remaining) = capacity.metadata.remaining_item_count {
            say(&format!("{remaining} more not shown; raise --limit to see them"));
        }
        Ok(())
    }

    fn print_table(&self, Capacity { by, resource_names, groups, .. }: &Capacity) -> Result<()> {
        let (is_wide, is_csv) = (self.output.is_wide(), matches!(self.output.format, Format::Csv));
        let has_quota = |it: &ResourceAmounts| it.requests_quota.or(it.limits_quota).is_some();
        let has_quotas = groups.iter().flat_map(|group| &group.resources).any(has_quota);
        let figures = match (is_wide, has_quotas) {
            // A program needs the same columns every time.
            (true, _) if has_quotas || is_csv => [&BESIDE_NODES[..], &[UNAVAILABLE], &QUOTAS].concat(),
            (true, _) => [&BESIDE_NODES[..], &[UNAVAILABLE]].concat(),
            (false, true) => BESIDE_QUOTAS.into(),
            (false, false) => BESIDE_NODES.into(),
        };
        let with_nodes = is_wide || !has_quotas;
        let keys = Vec::from_iter(by.iter().cloned().map(Column::key));
        let counts =
            ["PODS"].into_iter().chain(with_nodes.then_some("NODES")).chain(is_csv.then_some("UNAVAILABLE-NODES"));
        let heading = |whole: String| {
            ABBREVIATIONS.iter().filter(|_| !is_wide).fold(whole, |text, (long, short)| text.replace(long, short))
        };
        let lead = Vec::from_iter(counts::header(&keys, is_wide).chain(counts.map(String::from)));
        let named =
            |name: &String| Vec::from_iter(figures.iter().map(|(it, _)| format!("{}-{it}", name.to_uppercase())));
        let plain = ["RESOURCE"].into_iter().chain(figures.iter().map(|(it, _)| *it)).map(String::from);
        // A row for each group or, where the terminal has no room for that, one for each of its resources.
        let mut beside =
            vec![Vec::from_iter(lead.iter().cloned().chain(resource_names.iter().flat_map(named).map(heading)))];
        let mut stacked = vec![Vec::from_iter(lead.into_iter().chain(plain.map(heading)))];
        let style = self.output.table_style();
        let none = style.none();
        for group in groups {
            let mut lead = Vec::from_iter(group.keys.iter().map(|key| key.as_deref().unwrap_or(none).to_owned()));
            lead.push(group.pods.to_string());
            match (group.nodes, group.unavailable_nodes) {
                (all, unavailable) if is_csv => lead.extend([all, unavailable].map(|count| count.to_string())),
                (all, 0) => lead.extend(with_nodes.then(|| all.to_string())),
                (all, unavailable) => lead.extend(with_nodes.then(|| format!("{all} ({unavailable} out)"))),
            }
            let mut row = lead.clone();
            for (name, amounts) in resource_names.iter().zip(&group.resources) {
                let cells = Vec::from_iter(figures.iter().map(|(_, read)| match read(amounts) {
                    None => none.to_owned(),
                    Some((amount, _)) if is_csv => amount.0.to_string(),
                    Some((amount, whole)) => readable(name, amount, whole),
                }));
                stacked.push([&lead[..], std::slice::from_ref(name), &cells].concat());
                lead[group.keys.len()..].fill(String::new());
                row.extend(cells);
            }
            beside.push(row);
        }
        let rows = if resource_names.len() == 1 || style.fits(&beside) { beside } else { stacked };
        let mut table = Table::new(style, &rows[0]);
        rows[1..].iter().try_for_each(|row| table.push(row))?;
        table.flush()?;
        groups.is_empty().then(|| say("No resources found"));
        Ok(())
    }
}

fn readable(resource: &str, amount: Amount, whole: Option<Amount>) -> String {
    let is_bytes = matches!(resource, "memory" | "ephemeral-storage") || resource.starts_with("hugepages-");
    let number = |amount: Amount| amount.0.to_string().parse::<f64>().unwrap_or_default();
    let exact = amount.0.to_string();
    let text = counts::in_binary_units(&exact).filter(|_| is_bytes).unwrap_or(exact);
    match whole.map(number).filter(|whole| *whole > 0.0) {
        // Down, as `kubectl describe node` rounds.
        Some(whole) => format!("{text} ({}%)", (100.0 * number(amount) / whole + 1e-9).floor()),
        None => text,
    }
}

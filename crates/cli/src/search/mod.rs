//! `portolan search`: chooses the requests that suit the kinds and the output, and prints their answers.

mod tables;
mod watch;

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use anyhow::{Result, ensure};
use portolan_api::FLEET_PATH;
use portolan_model::{Json, ResourceType};
use portolan_wording::{ANY_PATH, Kind, order_parameter};

use super::api::{Client, QUERY_PATH, Request, ServerArguments};
use super::output::{self, Format, OutputArguments, Printer, object_printer, print};
use super::selection::{Selection, SelectionArguments};
use super::{existence, warnings};
use crate::terminal::say;
use tables::{LabelArguments, Layout};

const TABLE: &str = "application/json;as=Table;g=meta.k8s.io;v=v1";

const EXAMPLES: &str = "  portolan search pods -l app=web
  portolan search OOMKilled                     # a word, in any field of any kind
  portolan search cm,secrets postgres -n shop   # a word, in two kinds
  portolan search --health Degraded             # of any kind, with the reason
  portolan search deploy/web -o wide            # one name, in every cluster
  portolan search pods --field-selector '..image=~envoy:v1\\.22'
  portolan search pods --owner deploy/web --owner-seniority 1
  portolan search all --since 2h --sort-by=-created_at --limit 20
  portolan search pods --field-selector 'status.podIP in 10.244.1.0/24,workload=Deployment/web'
  portolan search cm/catalog --cluster sample-eu --at 2h -o manifest   # ready for kubectl apply
  portolan search pods --sort-by=-column:restarts --limit 10
  portolan search pods --field-selector 'column:status notin (Running,Completed)' -w";

/// Find objects in every cluster, by kind, words, labels and fields
#[derive(clap::Args)]
#[command(after_help = super::help(EXAMPLES))]
#[command(mut_arg("format", output::with_manifest))]
pub struct SearchArguments {
    #[command(flatten)]
    selection: SelectionArguments,
    #[command(flatten)]
    output: OutputArguments,
    /// Order by these columns or field paths; a - before one reverses it: -created_at, .spec.replicas, label:team
    #[arg(long, value_name = "FIELDS", allow_hyphen_values = true)]
    sort_by: Vec<String>,
    /// At most this many objects
    #[arg(long, value_name = "N", conflicts_with = "watch")]
    limit: Option<NonZeroU32>,
    #[command(flatten)]
    labels: LabelArguments,
    /// After the list, print each change
    #[arg(short, long)]
    watch: bool,
    /// With --watch, say what happened to each object in json, yaml, jsonpath and name too, as tables always do
    #[arg(long)]
    output_watch_events: bool,
    #[command(flatten)]
    server: ServerArguments,
}

/// What the items of an answer are.
#[derive(Clone, Copy)]
enum Shape<'a> {
    Objects,
    /// The rows of one type's Table, or of a Table of several.
    Rows(Option<&'a ResourceType>),
    TextMatches,
}

impl Shape<'_> {
    fn items_key(self) -> &'static str {
        if matches!(self, Self::Rows(_)) { "rows" } else { "items" }
    }

    fn name_in(self, item: Json<'_>) -> String {
        let metadata = match self {
            Self::Objects => item.get("metadata"),
            Self::Rows(_) => item.get("object").get("metadata"),
            Self::TextMatches => item.get("object"),
        };
        metadata.get("name").str_or_empty().into_owned()
    }
}

/// One request of a search.
struct Part<'a> {
    kinds: &'a [Kind],
    shape: Shape<'a>,
    request: Request,
}

impl SearchArguments {
    pub fn run(&self) -> Result<()> {
        let is_manifest = matches!(self.output.format, Format::Manifest);
        ensure!(!(self.watch && is_manifest), "a manifest is of one moment; leave out --watch, or use -o yaml");
        let client = self.server.connect()?;
        let selection = self.selection.resolve(&client)?;
        // A watch may be waiting for the owner to be created.
        if !self.watch {
            existence::ensure_owner_ever_known(&client, &selection)?;
        }
        let groups = self.groups(&selection)?;
        let parts =
            groups.into_iter().map(|kinds| self.part(&client, &selection, kinds)).collect::<Result<Vec<_>>>()?;
        match &parts[..] {
            [part] if self.watch => watch::run(&client, part, |head| {
                object_printer(&self.output, true, self.output_watch_events)
                    .unwrap_or_else(|| self.table(part, head, false))
            }),
            _ => self.list(&client, &selection, &parts),
        }
    }

    fn is_aligned_table(&self) -> bool {
        matches!(self.output.format, Format::Table | Format::Wide)
    }

    fn shows_matches(&self, selection: &Selection<'_>) -> bool {
        selection.has_words()
            && matches!(self.output.format, Format::Table | Format::Csv)
            && !self.watch
            && !self.labels.shows_any()
    }

    /// The kinds of each request. As with kubectl, each kind has a table of its own where that is possible.
    fn groups<'a>(&self, selection: &'a Selection<'_>) -> Result<Vec<&'a [Kind]>> {
        let kinds = &selection.kinds[..];
        if kinds.is_empty() || self.watch || self.limit.is_some() || !self.sort_by.is_empty() {
            ensure!(
                selection.fits_one_request(),
                "with --watch, --sort-by or --limit every kind needs the same names; search for one kind at a time"
            );
            return Ok(vec![kinds]);
        }
        let own_tables = self.is_aligned_table() && !self.shows_matches(selection);
        Ok(kinds.chunk_by(|left, right| !own_tables && left.names.is_empty() && right.names.is_empty()).collect())
    }

    fn part<'a>(&self, client: &Client, selection: &Selection<'_>, kinds: &'a [Kind]) -> Result<Part<'a>> {
        let is_table = self.is_aligned_table() || matches!(self.output.format, Format::Csv);
        // CSV has one header, so its kinds share their columns.
        let own_columns = self.is_aligned_table() || (is_table && selection.kinds.len() == 1);
        let as_table =
            |request: Request, added| request.accept(TABLE).with("includeObject", "Object").with("columns", added);
        let health = match selection.is_about_health(&self.sort_by) {
            true if self.output.is_wide() => "health,health:reason,health:since,health:message",
            true => "health,health:reason",
            false => "",
        };
        let (shape, request) = match kinds {
            _ if self.shows_matches(selection) => {
                (Shape::TextMatches, selection.across(format!("{QUERY_PATH}/textmatches"), kinds))
            }
            [kind] if own_columns && let Some(version) = self.sole_version(client, selection, kind)? => {
                let root = if version.group.is_empty() { "api" } else { "apis" };
                let path = format!("{FLEET_PATH}/{root}/{}/{}", version.api_version(), version.resource);
                (Shape::Rows(Some(version)), as_table(selection.filter(path, kinds), health))
            }
            _ if is_table && !health.is_empty() => {
                (Shape::Rows(None), as_table(selection.across(ANY_PATH, kinds), health))
            }
            _ if matches!(self.output.format, Format::Wide) => {
                (Shape::Rows(None), as_table(selection.across(ANY_PATH, kinds), "health"))
            }
            _ => (Shape::Objects, selection.across(ANY_PATH, kinds)),
        };
        let request = request
            .with("orderby", order_parameter(&self.sort_by))
            .with_optional("onlyMetadata", (is_table || matches!(self.output.format, Format::Name)).then_some(true))
            .with_optional("limit", self.limit)
            .with_optional("withRemainingCount", self.limit.map(|_| true));
        Ok(Part { kinds, shape, request })
    }

    /// A type's own columns come with one version, so they serve only when every match is stored in it.
    fn sole_version<'a>(
        &self,
        client: &Client,
        selection: &Selection<'_>,
        kind: &'a Kind,
    ) -> Result<Option<&'a ResourceType>> {
        if let [only] = &kind.versions[..] {
            return Ok(Some(only));
        }
        if !self.watch {
            let found = existence::values_of(client, selection, kind, "version")?;
            match Vec::from_iter(kind.versions.iter().filter(|each| found.contains(&each.version)))[..] {
                [] => return Ok(None),
                [only] => return Ok(Some(only)),
                _ => {}
            }
        }
        let name = |each: &ResourceType| format!("{}.{}.{}", each.resource, each.version, each.group);
        let names: Vec<_> = kind.versions.iter().map(name).collect();
        let advice = format!("for the type's own columns, search for {}", names.join(" or "));
        warnings::advise(&format!("{} are stored in several versions, and all are shown; {advice}", kind.resource));
        Ok(None)
    }

    fn table(&self, part: &Part<'_>, head: Json<'_>, among_others: bool) -> Box<dyn Printer + '_> {
        let layout =
            Layout { output: &self.output, labels: &self.labels, watching: self.watch, at: self.selection.filters.at };
        match part.shape {
            Shape::TextMatches => layout.text_matches(),
            Shape::Rows(Some(resource_type)) => layout.own_columns(head, resource_type.namespaced, among_others),
            Shape::Objects | Shape::Rows(None) => {
                layout.shared_columns(head, part.kinds.iter().any(|kind| kind.versions.len() > 1))
            }
        }
    }

    fn list(&self, client: &Client, selection: &Selection<'_>, parts: &[Part<'_>]) -> Result<()> {
        let mut printer = object_printer(&self.output, false, false);
        let (mut any_found, mut remaining, mut missing) = (false, 0, Vec::new());
        for part in parts {
            let list = client.send(&part.request)?.list(part.shape.items_key())?;
            let head = Json::new(&list.head);
            // A collection keeps this beside its metadata.
            remaining =
                [head, head.get("metadata")].iter().find_map(|at| at.get("remainingItemCount").as_i64()).unwrap_or(0);
            let own_table = self.is_aligned_table() && !matches!(part.shape, Shape::TextMatches);
            if let Some(mut last) = printer.take_if(|_| own_table) {
                last.flush()?;
            }
            let printer = printer.get_or_insert_with(|| self.table(part, head, parts.len() > 1));
            let mut needs_gap = own_table && any_found;
            let mut unseen: BTreeSet<_> = part.kinds.iter().flat_map(|kind| &kind.names).collect();
            list.for_each(|item| {
                any_found = true;
                if !unseen.is_empty() {
                    unseen.remove(&part.shape.name_in(item));
                }
                if std::mem::take(&mut needs_gap) {
                    print("\n")?;
                }
                printer.item(None, item)
            })?;
            match (part.kinds, remaining) {
                ([kind], 0) => missing.extend(unseen.into_iter().map(|name| existence::describe(kind, name))),
                (kinds, _) => missing.extend(existence::unmatched(client, selection, kinds)?),
            }
        }
        printer.iter_mut().try_for_each(|printer| printer.flush())?;
        existence::ensure_none(&missing)?;
        if remaining > 0 {
            say(&format!("{remaining} more not shown; raise --limit to see them"));
        } else if !any_found && !matches!(self.output.format, Format::Document(_)) {
            say(selection.nothing_found());
        }
        Ok(())
    }
}

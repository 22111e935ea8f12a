//! `portolan related`.

mod diagram;
mod unresolved;

use anyhow::{Context, Result, bail, ensure};
use portolan_api::{Node, RelatedObjects, Relation, UnresolvedState};
use portolan_model::{GroupResource, Json};
use portolan_wording::related::{tree, words};

use super::api::{Client, QUERY_PATH, ServerArguments, UNREADABLE, decode};
use super::existence;
use super::output::{self, Format, Table, TableStyle};
use super::selection::{Selection, SelectionArguments};
use crate::terminal::{self, say, takes_colour};

const EXAMPLES: &str = "  portolan related deploy/web --cluster sample-eu -n shop
  portolan related ingress/web --cluster sample-eu --to pods
  portolan related secret/checkout-db --cluster sample-eu --impact
  portolan related secret/checkout-db --impact                    # in every cluster
  portolan related app/payment-gateway-eu --to pods               # from a hub to another cluster
  portolan related svc/web --cluster sample-eu --depth 3 -o dot   # a diagram, for dot -Tsvg
  portolan related --broken
  portolan related deploy -n shop --unresolved

The cluster and the namespace may be left out when only one object has the name.
In a tree, → marks a field of the object above, and ← a field of the object on that line.";

const FORMATS: &str = "tree, table, wide, csv, name, json, yaml, jsonpath=TEMPLATE, dot and mermaid";

/// Show what an object is connected to, what depends on it, and which references point at nothing
#[derive(clap::Args)]
#[command(after_help = super::help(EXAMPLES))]
#[command(mut_arg("kinds", |argument| argument.value_name("KIND/NAME").help(
    "The object, such as deploy/web. With --impact, --broken or --unresolved it may be several, or whole types"
)))]
#[command(mut_arg("words", |argument| argument.hide(true)))]
pub struct RelatedArguments {
    /// How many steps to go from the object [default: 2]
    #[arg(long, value_name = "N", group = "question", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// Also go from a shared object, such as a Node or a StorageClass, to the others that use it
    #[arg(long, conflicts_with_all = ["to", "impact", "broken", "unresolved"])]
    through_shared: bool,
    /// The objects of this type, along the cheapest path to it
    #[arg(long, value_name = "KIND", group = "question")]
    to: Option<String>,
    /// What depends on the objects, up to workloads, Services, Ingresses and what deploys them, and what may. An object can be a missing one
    #[arg(long, group = "question")]
    impact: bool,
    /// The references that should point at something, and do not
    #[arg(long, group = "question")]
    broken: bool,
    /// As --broken, and also the optional references and those to types that are not synced
    #[arg(long, group = "question")]
    unresolved: bool,
    #[command(flatten)]
    selection: SelectionArguments,
    #[arg(short, long, value_name = "FORMAT", default_value = "tree", value_parser = shape, help_heading = "Output")]
    #[arg(help = format!("One of {FORMATS}"))]
    output: Shape,
    /// Leave out the first line of a table
    #[arg(long, help_heading = "Output")]
    no_headers: bool,
    #[command(flatten)]
    server: ServerArguments,
}

#[derive(Clone)]
enum Shape {
    Tree,
    Dot,
    Mermaid,
    Common(Format),
}

fn shape(text: &str) -> Result<Shape, String> {
    match text.split('=').next().unwrap_or(text) {
        "tree" => Ok(Shape::Tree),
        "dot" => Ok(Shape::Dot),
        "mermaid" => Ok(Shape::Mermaid),
        "table" | "wide" | "csv" | "name" | "json" | "yaml" | "jsonpath" => output::format(text).map(Shape::Common),
        _ => Err(format!("use one of {FORMATS}")),
    }
}

impl RelatedArguments {
    pub fn run(&self) -> Result<()> {
        let client = self.server.connect()?;
        let selection = self.selection.resolve(&client)?;
        ensure!(
            !selection.kinds.is_empty() || !selection.has_words(),
            "no type has that name; give KIND/NAME, as in deploy/web"
        );
        ensure!(selection.fits_one_request(), "every kind needs the same names; ask about one kind at a time");
        existence::ensure_owner_ever_known(&client, &selection)?;
        if self.broken || self.unresolved {
            return unresolved::run(self, &client, &selection);
        }
        let document = self.ask(&client, &selection)?;
        let related = parse(&document);
        let mut unresolved = related.iter().flat_map(|related| &related.unresolved);
        if unresolved.any(|each| each.reference.state == UnresolvedState::NotSynced) {
            super::warnings::note_gap();
        }
        match &self.output {
            Shape::Tree => output::print(&tree::draw(&related?, takes_colour(&std::io::stdout()), terminal::width())),
            Shape::Dot => output::print(&diagram::dot(&related?)),
            Shape::Mermaid => output::print(&diagram::mermaid(&related?)),
            Shape::Common(Format::Document(syntax)) => syntax.print(Json::new(&document)),
            Shape::Common(format) => {
                let related = related?;
                match format {
                    Format::Name => print_names(&related)?,
                    _ => self.print_edges(&related)?,
                }
                if self.impact {
                    tree::beyond_the_results(&related).iter().for_each(|line| say(line));
                }
                Ok(())
            }
        }
    }

    fn ask(&self, client: &Client, selection: &Selection<'_>) -> Result<String> {
        if selection.kinds.is_empty() {
            bail!("name an object, as in `portolan related deploy/web`, or give --broken to check them all");
        }
        let target = self.to.as_ref().map(|name| selection.types.resolve_all(name)).transpose();
        let spell = |to: &GroupResource| format!("{}/{}", to.group(), to.resource());
        let request = selection
            .across(format!("{QUERY_PATH}/relatedobjects"), &selection.kinds)
            .with_optional("to", target.context("--to")?.map(|all| Vec::from_iter(all.iter().map(spell)).join(",")))
            .with_optional("depth", self.depth)
            .with_optional("throughShared", self.through_shared.then_some(true))
            .with_optional("impact", self.impact.then_some(true));
        client.document(&request)
    }

    fn table(&self, header: &[&str]) -> Table {
        let style = TableStyle::new(matches!(self.output, Shape::Common(Format::Csv)), !self.no_headers);
        let is_whole = matches!(self.output, Shape::Common(Format::Csv | Format::Wide));
        Table::new(if is_whole { style } else { style.fitted() }, header)
    }

    fn print_edges(&self, related: &RelatedObjects) -> Result<()> {
        let mut table = self.table(&["SOURCE", "TARGET", "FIELD"]);
        for edge in &related.edges {
            let [source, target] = [edge.source, edge.target].map(|end| words::title(related, &related.nodes[end]));
            edge.fields.iter().try_for_each(|field| table.push([&source, &target, field]))?;
        }
        (related.edges.is_empty() && !self.impact).then(|| say("Nothing is connected to it"));
        table.flush()
    }
}

/// Every index in it is of a node, and a node's parent comes before it.
fn parse(document: &str) -> Result<RelatedObjects> {
    let related: RelatedObjects = decode(document)?;
    let ends = related.edges.iter().flat_map(|edge| [edge.source, edge.target]);
    let users = related.possible_users.iter().map(|user| user.of);
    let mut indexes = ends.chain(related.unresolved.iter().map(|each| each.source)).chain(users).chain([0]);
    let is_tree = related.nodes.iter().enumerate().all(|(index, node)| node.parent.is_none_or(|at| at < index));
    ensure!(is_tree && indexes.all(|index| index < related.nodes.len()), UNREADABLE);
    Ok(related)
}

/// What was asked for, without the objects on the way to it.
fn print_names(related: &RelatedObjects) -> Result<()> {
    let is_wanted =
        |node: &&Node| node.result || (related.relation == Relation::Neighbourhood && node.parent.is_some());
    let objects = related.nodes.iter().filter(is_wanted).map(|node| &node.object);
    output::print(&objects.map(|object| words::name_line(&object.type_ref, &object.name)).collect::<String>())
}

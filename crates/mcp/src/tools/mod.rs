//! The tools, and their definitions. A client gives a model all of these before any question, so they are kept short.

mod changes;
mod clusters;
mod count;
mod diff;
mod findings;
mod get;
mod logs;
mod related;
pub(crate) mod respelling;
mod search;

use futures_util::future::BoxFuture;
use portolan_api::ApiError;
use rmcp::model::{JsonObject, ToolAnnotations};

use crate::arguments::Shape::{Names, Number, Text as OneText, Texts};
use crate::arguments::{Argument, Arguments};
use crate::asker::Asker;
use crate::text::Text;

static ALL: &[Tool] = &[
    clusters::TOOL,
    search::TOOL,
    get::TOOL,
    count::TOOL,
    related::TOOL,
    changes::TOOL,
    diff::TOOL,
    findings::TOOL,
    logs::TOOL,
];

const KINDS: Argument = Names.named("kinds", "kubectl's names: pods or deploy,svc or deploy/web");
const CLUSTER: Argument = Names.named("cluster", "Names or globs; ! excludes: prod-*,!prod-eu. Default: all");
const NAMESPACE: Argument = Names.named("namespace", "As cluster");
const FIELD_SELECTOR: Argument = OneText.named(
    "field_selector",
    "By any FIELD, with = != < <= > >= =~ !~ in notin, and commas for and: ..image=~nginx,column:restarts>5",
);
const AT: Argument = OneText.named("at", "As things were then: 2h, or RFC 3339");
const LIMIT: Argument = Number.named("limit", "");
const OFFSET: Argument = Number.named("offset", "");

const SELECTORS: &[Argument] = &[
    KINDS,
    Texts.named("text", "Words or phrases, each part of some string value, in any case"),
    CLUSTER,
    OneText.named("cluster_selector", "By clusters' labels: env=prod"),
    NAMESPACE,
    OneText.named("selector", "By labels: app=web,tier in (a,b)"),
    FIELD_SELECTOR,
    OneText.named("where", "CEL over object, cluster (its name) and now: object.spec.replicas > 4"),
    Names.named("health", "Healthy, Suspended, Progressing, Degraded or Unknown, for any kind; ! excludes"),
    OneText.named("owner", "Controlled by KIND/NAME"),
    Number.named("owner_seniority", "Controllers in between: 1 for a Deployment's Pods"),
];
const RANGE: &[Argument] =
    &[OneText.named("since", "Created at or after this time"), OneText.named("before", "Created before this time")];

/// A client may show a model only the tool that it is about to use.
const ALWAYS_EXPLAINED: [&str; 3] = [KINDS.name, FIELD_SELECTOR.name, AT.name];

pub(crate) enum Outcome {
    Now(Text),
    /// It waits for clusters.
    Later(BoxFuture<'static, Result<Text, ApiError>>),
}

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    description: &'static str,
    /// Those of the command line's filters that it takes. Only `search` explains them all.
    filters: &'static [&'static [Argument]],
    own: &'static [Argument],
    pub(crate) run: for<'a> fn(&'a Asker<'a>, &'a Arguments) -> BoxFuture<'a, Result<Outcome, ApiError>>,
}

pub(crate) fn offered(has_logs: bool) -> impl Iterator<Item = &'static Tool> {
    ALL.iter().filter(move |tool| has_logs || tool.name != logs::TOOL.name)
}

impl Tool {
    fn filters(&self) -> impl Iterator<Item = &'static Argument> + use<> {
        self.filters.iter().copied().flatten()
    }

    fn arguments(&self) -> impl Iterator<Item = &'static Argument> + use<> {
        self.filters().chain(self.own)
    }

    pub(crate) fn parse(&self, given: JsonObject) -> Result<Arguments, ApiError> {
        Arguments::parse(self.name, self.filters().collect(), self.own, given)
    }

    pub(crate) fn definition(&self) -> rmcp::model::Tool {
        let property = |(Argument { name, shape, help }, is_explained): (&Argument, bool)| {
            let mut schema = shape.schema();
            if is_explained && !help.is_empty() {
                schema["description"] = (*help).into();
            }
            ((*name).to_owned(), schema)
        };
        let filters =
            self.filters().map(|each| (each, self.name == search::TOOL.name || ALWAYS_EXPLAINED.contains(&each.name)));
        let properties = JsonObject::from_iter(filters.chain(self.own.iter().map(|each| (each, true))).map(property));
        let schema =
            JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
        // Only `logs` reaches beyond the copy.
        let hints = ToolAnnotations::new().read_only(true).open_world(self.name == logs::TOOL.name);
        rmcp::model::Tool::new(self.name, self.description, schema).annotate(hints)
    }
}

#[cfg(test)]
mod tests {
    use clap::Args;
    use portolan_wording::Filters;

    use super::*;

    #[test]
    fn the_definitions_are_small_and_all_read_only() {
        let definitions = serde_json::to_value(Vec::from_iter(offered(true).map(Tool::definition))).unwrap();
        let size = definitions.to_string().len();
        assert!(size < 11_900, "{size}");
        assert!(definitions.as_array().unwrap().iter().all(|each| each["annotations"]["readOnlyHint"] == true));
    }

    #[test]
    fn search_takes_every_filter_of_the_command_line() {
        let command = Filters::augment_args(clap::Command::new("search"));
        let flags = command.get_arguments().filter_map(|each| Some(each.get_long()?.replace('-', "_")));
        let mut flags = Vec::from_iter(flags.filter(|name| name != "all_namespaces").chain(["kinds".into()]));
        let mut taken = Vec::from_iter(search::TOOL.filters().map(|each| each.name));
        flags.sort_unstable();
        taken.sort_unstable();
        assert_eq!(taken, flags);
    }
}

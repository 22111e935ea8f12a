//! What differs between two times, between two clusters, or across the fleet.

use futures_util::TryStreamExt;
use portolan_api::{ApiError, DiffSummary, Difference, Drift, DriftSummary, FLEET_PATH};
use portolan_fleet::questions::{Compare, Depth, FindDrift};
use portolan_wording::changes::title;
use portolan_wording::{QUERY_PATH, Request, drift};

use super::changes::{STATUS, field_lines};
use super::{AT, LIMIT, OFFSET, Outcome, SELECTORS, Tool};
use crate::arguments::{Arguments, Shape};
use crate::asker::{Asker, ensure_one_request};
use crate::existence::check_names;
use crate::page::{Page, Total};
use crate::text::Line;

pub(super) const TOOL: Tool = Tool {
    name: "diff",
    description: "Compare objects field by field, between two times (from, and to or now), two clusters (from_cluster, \
        to_cluster) or all (across). missing: only the first side has it; extra: only the second. Selects as search does.",
    filters: &[SELECTORS, &[AT]],
    own: &[
        Shape::Text.named("from", ""),
        Shape::Text.named("to", ""),
        Shape::Text.named("from_cluster", ""),
        Shape::Text.named("to_cluster", ""),
        Shape::Flag.named("across", "Groups the clusters by what their copies hold, to show drift"),
        Shape::Texts.named("ignore", "TYPE or TYPE/NAME: cm/cache-*"),
        Shape::Texts.named("ignore_field", "PATH or TYPE:PATH: deploy:spec.replicas"),
        STATUS,
        LIMIT,
        OFFSET,
    ],
    run: |asker, arguments| Box::pin(run(asker, arguments)),
};

const USUAL_LIMIT: usize = 30;
/// In one row.
const MOST_CLUSTERS: usize = 12;

/// How many objects came out each way.
type Tally = Vec<(u64, &'static str)>;

async fn run(asker: &Asker<'_>, arguments: &Arguments) -> Result<Outcome, ApiError> {
    let (filters, mut page) = (arguments.filters()?, Page::new(arguments, USUAL_LIMIT)?);
    let (from, to, across) = (arguments.time("from")?, arguments.time("to")?, arguments.flag("across"));
    let clusters = match ["from_cluster", "to_cluster"].map(|name| arguments.text(name)) {
        [None, None] if across && from.or(to).is_none() => None,
        [None, None] if !across && from.is_some() => None,
        [Some(from), Some(to)] if !across => Some([from, to]),
        _ => {
            return Err(ApiError::bad_request(
                "say what to compare: an earlier time in --from, two clusters in --from-cluster and --to-cluster, or \
                 all with --across alone",
            ));
        }
    };
    let mut selection = asker.select_in(FLEET_PATH, from.or(filters.at), arguments, &filters).await?;
    ensure_one_request(&selection)?;
    if (across || clusters.is_some()) && arguments.all("cluster").is_empty() {
        // They win over the usual cluster.
        selection.clusters.clear();
    }
    let mut request = selection
        .across(format!("{QUERY_PATH}/{}", if across { "drifts" } else { "diffs" }), &selection.kinds)
        .with_optional("from", from)
        .with_optional("to", to)
        .with_optional("fromCluster", clusters.as_ref().map(|[from, _]| from))
        .with_optional("toCluster", clusters.as_ref().map(|[_, to]| to));
    for (argument, parameter) in [("ignore", "ignore"), ("ignore_field", "ignoreField")] {
        request = arguments.all(argument).iter().fold(request, |request, rule| request.with(parameter, rule));
    }
    let depth = if arguments.flag("status") { Depth::WithStatus } else { Depth::Plain };
    let is_alone = page.limit == 1 || matches!(&selection.kinds[..], [kind] if kind.names.len() == 1);
    let mut tally = match across {
        true => add_drifts(asker, &request, FindDrift { depth }, is_alone, &mut page).await?,
        false => add_differences(asker, &request, Compare { from, to, clusters, depth }, is_alone, &mut page).await?,
    };
    tally.retain(|(count, _)| *count > 0);
    let total = Total::Exactly(page.seen);
    let text = page.finish("difference", total, "Or narrow it with kinds, namespace or a selector.");
    if tally.is_empty() {
        check_names(asker, arguments, &selection, false).await?;
        return Ok(Outcome::Now(text.saying("No object was there to compare.")));
    }
    let counts = Vec::from_iter(tally.iter().map(|(count, result)| format!("{count} {result}")));
    Ok(Outcome::Now(text.saying(format!("Objects: {}.", counts.join(", ")))))
}

async fn add_differences(
    asker: &Asker<'_>,
    request: &Request,
    question: Compare,
    is_alone: bool,
    page: &mut Page,
) -> Result<Tally, ApiError> {
    // Between two clusters, an object is not of one.
    let first_column = usize::from(question.clusters.is_some());
    let mut answer = asker.ask(request, question).await?;
    page.head(Line::row(&["CLUSTER", "NAMESPACE", "OBJECT", "RESULT"][first_column..]));
    while let Some(Difference { result, object, fields }) = answer.value.items.try_next().await? {
        page.add(|| {
            let row = [&*object.cluster, &object.namespace, &title(&object), &format!("{result:?}").to_lowercase()];
            [Line::row(&row[first_column..])].into_iter().chain(field_lines(&fields, is_alone))
        });
        tokio::task::consume_budget().await;
    }
    let DiffSummary { same, different, missing, extra, ignored } = *answer.value.summary.lock();
    Ok(vec![(different, "different"), (missing, "missing"), (extra, "extra"), (same, "same"), (ignored, "ignored")])
}

async fn add_drifts(
    asker: &Asker<'_>,
    request: &Request,
    question: FindDrift,
    is_alone: bool,
    page: &mut Page,
) -> Result<Tally, ApiError> {
    let mut answer = asker.ask(request, question).await?;
    page.head(Line::row(drift::COLUMNS));
    while let Some(each) = answer.value.items.try_next().await? {
        page.add(|| drift_lines(each, is_alone));
        tokio::task::consume_budget().await;
    }
    let DriftSummary { same, different, missing, ignored } = *answer.value.summary.lock();
    Ok(vec![(different, "different"), (missing, "missing"), (same, "same"), (ignored, "ignored")])
}

fn drift_lines(of_object: Drift, is_alone: bool) -> Vec<Line> {
    let mut lines = Vec::new();
    for (cells, fields) in drift::rows(of_object, MOST_CLUSTERS) {
        lines.push(Line::row(cells));
        lines.extend(field_lines(&fields, is_alone));
    }
    lines
}

//! What an object is connected to, and the references that point at nothing.

use http::StatusCode;
use portolan_api::{ApiError, UnresolvedState};
use portolan_fleet::questions::{FindRelated, ListUnresolved};
use portolan_wording::related::{tree, words};
use portolan_wording::{QUERY_PATH, Selection};

use super::{AT, CLUSTER, KINDS, NAMESPACE, OFFSET, Outcome, Tool};
use crate::arguments::{Arguments, Shape};
use crate::asker::{Asker, ensure_one_request};
use crate::existence::check_names;
use crate::mistakes::mistake;
use crate::page::{Page, Total};
use crate::text::{Line, Text};

pub(super) const TOOL: Tool = Tool {
    name: "related",
    description: "What one object (kinds: deploy/web) is connected to, as a tree: owners, Services, Secrets, volumes and \
        so on, also from a hub to other clusters. → marks a field of the object above, ← one of the object on that \
        line. Give at most one of depth, to, impact and broken.",
    filters: &[&[KINDS, CLUSTER, NAMESPACE, AT]],
    own: &[
        Shape::Number.named("depth", "Steps; default 2"),
        Shape::Text.named("to", "Only the way to this kind"),
        Shape::Flag.named("impact", "What depends on it and would break, in every cluster that has it"),
        Shape::Flag.named("broken", "References to nothing, from any number of objects"),
        OFFSET,
    ],
    run: |asker, arguments| Box::pin(run(asker, arguments)),
};

const MOST_LINES: usize = 200;
/// For each step that a line is indented, and for the rest of it, in the few copies that drawing makes.
const STEP_BYTES: usize = 24;
const LINE_BYTES: usize = 1024;

async fn run(asker: &Asker<'_>, arguments: &Arguments) -> Result<Outcome, ApiError> {
    let (filters, mut page) = (arguments.filters()?, Page::new(arguments, MOST_LINES)?);
    let selection = asker.select(arguments, &filters).await?;
    ensure_one_request(&selection)?;
    let question =
        match (arguments.number("depth"), arguments.text("to"), arguments.flag("impact"), arguments.flag("broken")) {
            (None, None, false, true) => return broken(asker, arguments, &selection, page).await.map(Outcome::Now),
            (Some(0), ..) => return Err(ApiError::bad_request("depth: give 1 or more")),
            (depth, None, false, false) => {
                FindRelated::Neighbourhood { depth: depth.unwrap_or(FindRelated::USUAL_DEPTH), through_shared: false }
            }
            (None, Some(to), false, false) => {
                FindRelated::Path { to: selection.types.resolve_all(&to).map_err(mistake)? }
            }
            (None, None, true, false) => FindRelated::Impact,
            _ => return Err(ApiError::bad_request("give only one of --depth, --to, --impact and --broken")),
        };
    if selection.kinds.is_empty() {
        return Err(ApiError::bad_request(
            "kinds: name an object, as in deploy/web, or give --broken to check them all",
        ));
    }
    let request = selection.across(format!("{QUERY_PATH}/relatedobjects"), &selection.kinds);
    let outcome = asker.ask(&request, question).await;
    if outcome.as_ref().is_err_and(|error| error.code == StatusCode::NOT_FOUND) {
        check_names(asker, arguments, &selection, false).await?;
    }
    let answer = outcome?;
    let sizes = answer.value.nodes.iter().map(|node| node.depth * STEP_BYTES + LINE_BYTES);
    let _room = asker.endpoint.allowance.reserve(sizes.sum())?;
    for line in tree::draw(&answer.value, false, None).lines().filter(|line| !line.is_empty()) {
        page.add(|| [Line::of(&unaligned(line))]);
    }
    let total = Total::Exactly(page.seen);
    Ok(Outcome::Now(page.finish("line", total, "Or ask for less, with depth: 1, or one kind in to.")))
}

/// A model has no use for the spaces that line the fields up.
fn unaligned(line: &str) -> String {
    match line.find("  →").into_iter().chain(line.find("  ←")).min() {
        Some(at) => format!("{}{}", line[..at].trim_end(), &line[at..]),
        None => line.to_owned(),
    }
}

async fn broken(
    asker: &Asker<'_>,
    arguments: &Arguments,
    selection: &Selection<'_>,
    mut page: Page,
) -> Result<Text, ApiError> {
    let request = selection.across(format!("{QUERY_PATH}/unresolvedreferences"), &selection.kinds);
    let question = ListUnresolved { states: vec![UnresolvedState::Broken] };
    let answer = asker.ask(&request.with("limit", page.offset + page.limit), question).await?;
    let list = &answer.value;
    check_names(asker, arguments, selection, !list.items.is_empty()).await?;
    page.head(Line::row(words::REFERENCE_COLUMNS));
    list.items.iter().for_each(|item| page.add(|| [Line::row(words::reference_row(item))]));
    let total = page.total_with(&list.metadata);
    let text = page.finish("broken reference", total, "Or narrow it with kinds, cluster or namespace.");
    Ok(match list.counts.not_synced {
        0 => text,
        count => text.saying(format!("{count} references to what is not synced could not be checked.")),
    })
}

//! What is wrong, worst first.

use jiff::Timestamp;
use portolan_api::{ApiError, Finding};
use portolan_fleet::questions::Findings;
use portolan_wording::changes::title;
use portolan_wording::{QUERY_PATH, findings as words};

use super::{AT, LIMIT, OFFSET, Outcome, RANGE, SELECTORS, Tool};
use crate::arguments::{Arguments, Shape};
use crate::asker::{Asker, ensure_one_request};
use crate::existence::check_names;
use crate::page::Page;
use crate::text::Line;

pub(super) const TOOL: Tool = Tool {
    name: "findings",
    description: "What is wrong in the fleet, worst first: each cause once, with since when, what it affects, the change \
        before it and a remedy. Start here when something is broken. Selects as search does, by a finding's object or \
        what it affects, but since and before are about when it began.",
    filters: &[SELECTORS, RANGE, &[AT]],
    own: &[
        Shape::Text.named("severity", "At least: critical, warning or info"),
        Shape::Names.named("check", "Only these checks"),
        Shape::Names.named("profile", "Also pod-security or best-practice"),
        Shape::Text.named("upgrade_to", "Also what blocks an upgrade to this version: 1.35"),
        Shape::Flag.named("exempt", "Also the exempt ones"),
        LIMIT,
        OFFSET,
    ],
    run: |asker, arguments| Box::pin(run(asker, arguments)),
};

const USUAL_LIMIT: usize = 20;

async fn run(asker: &Asker<'_>, arguments: &Arguments) -> Result<Outcome, ApiError> {
    let (filters, mut page) = (arguments.filters()?, Page::new(arguments, USUAL_LIMIT)?);
    let selection = asker.select(arguments, &filters).await?;
    ensure_one_request(&selection)?;
    let request = selection
        .across(format!("{QUERY_PATH}/findings"), &selection.kinds)
        .with_optional("severity", arguments.text("severity"))
        .with_optional("check", arguments.text("check"))
        .with_optional("profile", arguments.text("profile"))
        .with_optional("upgradeTo", arguments.text("upgrade_to"))
        .with_optional("withExempt", arguments.flag("exempt").then_some(true));
    let answer = asker.ask(&page.narrow(request), Findings::default()).await?;
    let list = &answer.value;
    // A misspelt name must not pass for an object with nothing wrong.
    check_names(asker, arguments, &selection, !list.items.is_empty()).await?;
    words::unjudged(&list.unjudged).into_iter().for_each(|text| asker.warn(text));

    let (now, is_alone) = (filters.at.unwrap_or_else(Timestamp::now), page.limit == 1);
    page.head(Line::row(["SEVERITY", "CLUSTER", "NAMESPACE", "OBJECT", "CHECK", "SINCE"]));
    list.items.iter().for_each(|finding| page.add(|| lines(finding, now, is_alone)));
    let total = page.total_with(&list.metadata);
    let text = page.finish("finding", total, "Or narrow it with severity, check, cluster or namespace.");
    let has_counts = !list.items.is_empty() || list.summary.exempt > 0;
    Ok(Outcome::Now(if has_counts { text.saying(words::summary(&list.summary) + ".") } else { text }))
}

fn lines(finding: &Finding, now: Timestamp, is_alone: bool) -> impl Iterator<Item = Line> {
    let Finding { severity, object, check, message, .. } = finding;
    let since = words::lasted(finding, now).unwrap_or_default();
    let row = Line::row([severity.as_str(), &object.cluster, &object.namespace, &title(object), check, &since]);
    let notes = words::notes(finding, now, is_alone).into_iter().map(|note| Line::below(&note));
    [row, Line::below(message)].into_iter().chain(notes)
}

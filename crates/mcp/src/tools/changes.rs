//! A timeline, newest first.

use jiff::SignedDuration;
use portolan_api::{ApiError, Change, FieldChange, Gap, SeenBy};
use portolan_fleet::questions::ListChanges;
use portolan_wording::QUERY_PATH;
use portolan_wording::changes::{consequences, describe_field, sync, title, verb};

use super::{LIMIT, OFFSET, Outcome, RANGE, SELECTORS, Tool};
use crate::arguments::{Argument, Arguments, Shape};
use crate::asker::{Asker, ensure_one_request};
use crate::existence::check_names;
use crate::page::{Page, Total};
use crate::text::Line;

pub(super) const TOOL: Tool = Tool {
    name: "changes",
    description: "What was created, changed and deleted, newest first, with who did it and each field's old and new \
        value. A rollout is one entry. Selects as search does, but since and before are about the change: since: 2h.",
    filters: &[SELECTORS, RANGE],
    own: &[
        Shape::Names.named("author", "Field managers: helm,kubectl*"),
        Shape::Names.named("type", "created, changed or deleted"),
        STATUS,
        LIMIT,
        OFFSET,
    ],
    run: |asker, arguments| Box::pin(run(asker, arguments)),
};

pub(super) const STATUS: Argument = Shape::Flag.named("status", "Also status, Events, Leases and endpoints");

const USUAL_LIMIT: usize = 30;
/// Rollouts are folded within this many changes, and the total is known up to it.
const READ_AT_ONCE: usize = 2000;
const MOST_FIELDS: usize = 10;

async fn run(asker: &Asker<'_>, arguments: &Arguments) -> Result<Outcome, ApiError> {
    let (filters, with_status, mut page) =
        (arguments.filters()?, arguments.flag("status"), Page::new(arguments, USUAL_LIMIT)?);
    let selection = asker.select(arguments, &filters).await?;
    ensure_one_request(&selection)?;
    let types = Vec::from_iter(arguments.all("type").iter().map(|name| capitalised(name)));
    let request = selection.across(format!("{QUERY_PATH}/changes"), &selection.kinds);
    let request = request.with_optional("withStatus", with_status.then_some(true)).with("limit", READ_AT_ONCE);
    let request = request.with_optional("managers", arguments.text("author")).with("types", types.join(","));
    let fold_rollouts = !with_status && types.is_empty();
    page.head(Line::row(["TIME", "CLUSTER", "NAMESPACE", "OBJECT", "CHANGE", "BY"]));
    let (mut token, mut newest, is_alone) = (None, None, page.limit == 1);
    let total = loop {
        let question = ListChanges { with_status, bucket_seconds: None, fold_rollouts };
        let answer = asker.ask(&request.clone().with_optional("continue", token), question).await?;
        let list = answer.value;
        list.gaps.iter().for_each(|gap| asker.warn(describe_gap(gap)));
        newest = newest.or(list.items.first().map(|change| change.time));
        for change in list.items.iter().filter(|change| change.caused_by.is_none()) {
            page.add(|| lines(change, is_alone));
        }
        token = match list.metadata.continue_token {
            None => break Total::Exactly(page.seen),
            Some(_) if page.is_full() => break Total::AtLeast(page.seen),
            more => more,
        };
    };
    // What is not there now may have been deleted before the range began.
    if let Err(doubt) = check_names(asker, arguments, &selection, page.seen > 0).await
        && page.seen == 0
    {
        asker.warn(format!("at present, {doubt}"));
    }

    // Later changes would move the offsets.
    let end = newest
        .filter(|_| !request.has("before"))
        .and_then(|time| time.checked_add(SignedDuration::from_micros(1)).ok());
    let pinning = end.map(|end| format!("With it, give before: {end:.6}. ")).unwrap_or_default();
    let is_empty = page.seen == 0;
    let text = page.finish("change", total, &format!("{pinning}Or narrow it with kinds, cluster, namespace or since."));
    Ok(Outcome::Now(if is_empty && !with_status { text.saying("status: true adds those to status.") } else { text }))
}

fn capitalised(word: &str) -> String {
    let mut characters = word.chars();
    characters.next().map(|first| first.to_ascii_uppercase()).into_iter().collect::<String>()
        + &characters.as_str().to_lowercase()
}

fn lines(change: &Change, is_alone: bool) -> impl Iterator<Item = Line> {
    let Change { object, time, manager, .. } = change;
    let time = format!("{}{time:.0}", if change.seen_by == SeenBy::List { "by " } else { "" });
    let row =
        [&*time, &object.cluster, &object.namespace, &title(object), &verb(change), manager.as_deref().unwrap_or("")];
    let then = sync(change).into_iter().chain(consequences(change)).map(|text| Line::below(&text));
    [Line::row(row)].into_iter().chain(field_lines(&change.fields, is_alone)).chain(then)
}

/// An entry that has the answer to itself shows all of its fields, and their whole values.
pub(super) fn field_lines(fields: &[FieldChange], is_alone: bool) -> impl Iterator<Item = Line> {
    let shown = if is_alone { fields.len() } else { fields.len().min(MOST_FIELDS) };
    let more = fields.len() - shown;
    let more = (more > 0).then(|| format!("and {more} more fields, which limit: 1 shows with this entry's offset"));
    let describe = move |field: &FieldChange| {
        describe_field(field, is_alone && field.diff.is_empty(), "get shows the whole value, at any time")
    };
    fields[..shown].iter().flat_map(describe).chain(more).map(|text| Line::below(&text))
}

fn describe_gap(Gap { cluster, time, until, reason, resources, .. }: &Gap) -> String {
    let until = until.map_or("on".to_owned(), |until| format!("until {until:.0}"));
    let types = if resources.is_empty() { String::new() } else { format!(" ({})", resources.join(", ")) };
    format!("cluster {cluster}: not watched from {time:.0} {until}: {reason}{types}")
}

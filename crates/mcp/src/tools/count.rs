//! A search, grouped.

use portolan_api::ApiError;
use portolan_fleet::questions::Count;
use portolan_wording::{QUERY_PATH, counts};

use super::{AT, LIMIT, OFFSET, Outcome, RANGE, SELECTORS, Tool};
use crate::arguments::{Arguments, Shape};
use crate::asker::{Asker, ensure_one_request};
use crate::existence::check_names;
use crate::mistakes::mistake;
use crate::page::Page;
use crate::text::{Line, Text};

pub(super) const TOOL: Tool = Tool {
    name: "count",
    description: "Count Kubernetes objects across all clusters, grouped by any fields, largest group first. The \
        shortest way to ask how many, which values or where. Selects as search does.",
    filters: &[SELECTORS, RANGE, &[AT]],
    own: &[
        Shape::Text.named("by", "FIELDs as in search, or cluster, namespace, name, kind, node, workload, cluster-label:KEY, namespace-label:KEY"),
        Shape::Text.named("sum", "FIELDs: request:cpu,request:memory"),
        Shape::Text.named("min", ""),
        Shape::Text.named("max", ""),
        Shape::Text.named("sort_by", "count or one of those FIELDs; - reverses"),
        Shape::Flag.named("only_empty", "The clusters, namespaces or nodes that have none"),
        LIMIT,
        OFFSET,
    ],
    run: |asker, arguments| Box::pin(run(asker, arguments)),
};

const USUAL_LIMIT: usize = 100;

async fn run(asker: &Asker<'_>, arguments: &Arguments) -> Result<Outcome, ApiError> {
    let (filters, sort_by, mut page) =
        (arguments.filters()?, arguments.all("sort_by"), Page::new(arguments, USUAL_LIMIT)?);
    let selection = asker.select(arguments, &filters).await?;
    ensure_one_request(&selection)?;
    let mut request = selection.across(format!("{QUERY_PATH}/counts"), &selection.kinds);
    for name in ["by", "sum", "min", "max"] {
        request = request.with_optional(name, arguments.text(name));
    }
    let only_empty = arguments.flag("only_empty");
    let request = request.with_optional("empty", only_empty.then_some("only"));
    // The largest groups are kept, which another order may not put first.
    let request = request.with_optional("limit", sort_by.is_empty().then_some(page.offset + page.limit));
    let mut answer = asker.ask(&request, Count).await?;
    let found = &mut answer.value;
    // That every cluster lacks an object is an answer.
    if !only_empty {
        check_names(asker, arguments, &selection, found.total > 0).await?;
    }

    let objects = format!("{} object{}", found.total, if found.total == 1 { "" } else { "s" });
    if (found.groups.is_empty() && !only_empty) || (found.by.is_empty() && found.measures.is_empty()) {
        return Ok(Outcome::Now(Text { sentences: vec![format!("{objects}.")], lines: Vec::new() }));
    }
    let columns = counts::columns(found);
    counts::sort(&mut found.groups, &columns, sort_by).map_err(mistake)?;
    page.head(Line::row(counts::header(&columns, false)));
    for group in &found.groups {
        page.add(|| [Line::row(counts::row(&columns, group, false).map(Option::unwrap_or_default))]);
    }
    let total = page.total_with(&found.metadata);
    let text = page.finish("group", total, "Or group by fewer fields, or narrow the search.");
    Ok(Outcome::Now(text.saying(format!("{objects} in all."))))
}

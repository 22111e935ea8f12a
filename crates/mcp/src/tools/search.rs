//! The objects that a search finds: in their type's columns, in those that all kinds have, or with the fields that matched.

use futures_util::TryStreamExt;
use portolan_api::{ApiError, TextMatch};
use portolan_fleet::questions::{ListObjects, MatchText, ObjectSet};
use portolan_fleet::{Layout, ObjectList};
use portolan_model::{Json, JsonPath};
use portolan_wording::{ANY_PATH, QUERY_PATH, Request, order_parameter};

use super::{AT, LIMIT, OFFSET, Outcome, RANGE, SELECTORS, Tool};
use crate::arguments::{Arguments, Shape};
use crate::asker::{Asker, ensure_one_request, type_path};
use crate::existence::check_names;
use crate::page::{Page, Total};
use crate::text::Line;

pub(super) const TOOL: Tool = Tool {
    name: "search",
    description: "List Kubernetes objects across all clusters, in kubectl's columns or, with text, with the fields that \
        matched. A FIELD is a path (spec.containers[].image, ..image at any depth, \
        status.conditions[?(@.type==\"Ready\")].status), label:KEY, a Pod's request:cpu or limit:memory, a column \
        of kubectl (column:status, column:restarts), health, health:reason or health:message. Selectors: ..image=~envoy:v1\\.22 or request:memory>8Gi or \
        column:status notin (Running,Completed). A time is RFC 3339, or how long ago: 90m, 2h, 7d.",
    filters: &[SELECTORS, RANGE, &[AT]],
    own: &[
        Shape::Text.named("sort_by", "FIELDs, or name, created_at; - reverses: -column:restarts"),
        Shape::Text.named("columns", "More FIELDs to show"),
        LIMIT,
        OFFSET,
    ],
    run: |asker, arguments| Box::pin(run(asker, arguments)),
};

const USUAL_LIMIT: usize = 50;
/// For each object.
const MOST_MATCHES: usize = 3;

async fn run(asker: &Asker<'_>, arguments: &Arguments) -> Result<Outcome, ApiError> {
    let (filters, base, mut page) = (arguments.filters()?, asker.base(arguments), Page::new(arguments, USUAL_LIMIT)?);
    let selection = asker.select_in(&base, filters.at, arguments, &filters).await?;
    ensure_one_request(&selection)?;
    let (kinds, mut columns, sort_by) = (&selection.kinds[..], arguments.text("columns"), arguments.all("sort_by"));
    let shows_matches = selection.has_words() && columns.is_none();
    if !shows_matches && selection.is_about_health(sort_by) {
        columns.get_or_insert_with(|| "health,health:reason".into());
    }
    let sole_type = match kinds {
        [kind] if let [only] = &kind.versions[..] => Some(only),
        _ => None,
    };
    let request = match sole_type {
        _ if shows_matches => selection.across(format!("{QUERY_PATH}/textmatches"), kinds),
        Some(only) => {
            // In the path, a namespace is what rights and audit policies go by.
            let namespace =
                arguments.text("namespace").filter(|name| only.namespaced && portolan_model::is_dns_label(name));
            selection.filter(type_path(&base, only, namespace.as_deref()), kinds)
        }
        None => selection.across(ANY_PATH, kinds),
    };
    let request = request.with("orderby", order_parameter(sort_by)).with_optional("columns", columns);
    let request = page.narrow(request);
    let total = if shows_matches {
        add_matches(asker, &request, &mut page).await?
    } else {
        let permit = asker.permit(&request).await?;
        let set = sole_type.map_or(ObjectSet::Collection("any".into()), |_| ObjectSet::Type(permit.path.clone()));
        let question = ListObjects { set, as_table: true, for_helm: false };
        add_rows(asker.ask_with(permit, request.on_warning, question).await?.value, &mut page).await?
    };
    let found_any = !matches!(total, Total::Exactly(0));
    check_names(asker, arguments, &selection, found_any).await?;
    let text = page.finish("object", total, "Or narrow it with cluster, namespace or a selector, or use count.");
    let may_be_deeper = !found_any && selection.owner.is_some() && arguments.number("owner_seniority").is_none();
    Ok(Outcome::Now(match may_be_deeper {
        true => text.saying("For the Pods of a Deployment or a CronJob, add owner_seniority: 1."),
        false => text,
    }))
}

async fn add_matches(asker: &Asker<'_>, request: &Request, page: &mut Page) -> Result<Total, ApiError> {
    let answer = asker.ask(request, MatchText).await?;
    let (metadata, mut found) = answer.value;
    page.head(Line::row(["CLUSTER", "NAMESPACE", "KIND", "NAME"]));
    while let Some(TextMatch { object, matches }) = found.try_next().await? {
        page.add(|| {
            let row = Line::row([&object.cluster, &object.namespace, &object.type_ref.kind, &object.name]);
            let shown = matches.iter().take(MOST_MATCHES).map(|each| format!("{}: {}", each.field, each.text));
            let more = (matches.len() > MOST_MATCHES).then(|| "and more fields".to_owned());
            [row].into_iter().chain(shown.chain(more).map(|text| Line::below(&text)))
        });
    }
    Ok(page.total_with(&metadata))
}

async fn add_rows(
    ObjectList { printer, metadata, mut objects }: ObjectList,
    page: &mut Page,
) -> Result<Total, ApiError> {
    // As with kubectl, a type's own columns do not have it.
    let adds_namespace = matches!(&printer.layout, Layout::Fleet(of) if of.namespaced);
    let (columns, now) = (printer.columns(), printer.time());
    let shown = |cells: Vec<String>, namespace: &str| {
        let kept = cells.into_iter().zip(&columns).filter(|(_, column)| column.priority == 0);
        let mut cells = Vec::from_iter(kept.map(|(cell, _)| cell));
        if adds_namespace {
            cells.insert(cells.len().min(1), namespace.to_owned());
        }
        Line::row(cells)
    };
    page.head(shown(columns.iter().map(|column| column.name.to_uppercase()).collect(), "NAMESPACE"));
    while let Some(found) = objects.try_next().await? {
        page.add(|| {
            let mut cells = String::from("[");
            printer.write_cells(&found, now, &mut cells);
            cells.push(']');
            let text = |cell: Json<'_>| if cell.is_null() { String::new() } else { JsonPath::text_of(cell).into() };
            let namespace = Json::new(&found.body).get("metadata").get("namespace").str_or_empty();
            [shown(Json::new(&cells).elements().map(text).collect(), &namespace)]
        });
    }
    Ok(page.total_with(&metadata))
}

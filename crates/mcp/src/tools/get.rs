//! One object, or a part of it, as YAML.

use futures_util::TryStreamExt;
use http::StatusCode;
use portolan_api::{ApiError, ObjectRef};
use portolan_fleet::questions::{GetObject, ListObjects, ObjectSet};
use portolan_model::json::{most_yaml_bytes, push_yaml};
use portolan_model::{ClusterName, FieldPath, Json, ResourceType};
use portolan_query::Found;
use portolan_wording::{Request, Selection};

use super::{AT, CLUSTER, KINDS, NAMESPACE, OFFSET, Outcome, Tool};
use crate::arguments::{Arguments, Shape};
use crate::asker::{Asker, segment, type_path};
use crate::existence::{check_names, is_plain};
use crate::page::{MOST_ENTRIES, Page, Total};
use crate::text::Line;

pub(super) const TOOL: Tool = Tool {
    name: "get",
    description: "One object as YAML, now or at a past time. kinds is KIND/NAME, as in deploy/web. cluster and \
        namespace may be left out if only one object has the name. A Secret's values are blank.",
    filters: &[&[KINDS, CLUSTER, NAMESPACE, AT]],
    own: &[Shape::Text.named("field", "Only this path: status, spec.containers[0]"), OFFSET],
    run: |asker, arguments| Box::pin(run(asker, arguments)),
};

/// A longer line goes on in the next, so that an offset reaches all of it.
const LINE_BYTES: usize = 1000;
const MOST_NAMED: usize = 8;

async fn run(asker: &Asker<'_>, arguments: &Arguments) -> Result<Outcome, ApiError> {
    let (filters, base) = (arguments.filters()?, asker.base(arguments));
    let field = arguments.text("field").map(|path| FieldPath::parse(&path)).transpose();
    let field = field.map_err(|error| ApiError::bad_request(format!("field: {error}")))?;
    let selection = asker.select_in(&base, filters.at, arguments, &filters).await?;
    let outcome = find(asker, arguments, &base, &selection).await;
    if outcome.as_ref().is_err_and(|error| error.code == StatusCode::NOT_FOUND) {
        check_names(asker, arguments, &selection, false).await?;
    }
    let found = outcome?;
    let (object, mut values) = (Json::new(&found.body), Vec::new());
    match &field {
        Some(path) => path.visit(object, &mut |value| values.push(value)),
        None => values.push(object),
    }
    if values.is_empty() {
        let keys = Vec::from_iter(object.members().map(|(key, _)| key)).join(", ");
        return Err(ApiError::not_found(format!("field: the object has nothing there; at its top it has {keys}")));
    }

    let (mut page, mut is_wrapped) = (Page::new(arguments, MOST_ENTRIES)?, false);
    page.head(Line::of(&format!("# {}", describe(&found))));
    for (index, value) in values.into_iter().enumerate() {
        let _room = asker.endpoint.allowance.reserve(found.body.len() + most_yaml_bytes(value.raw()))?;
        let mut yaml = String::from(if index == 0 { "" } else { "---\n" });
        push_yaml(&mut yaml, value);
        for mut line in yaml.lines() {
            let mut mark = "";
            while mark.is_empty() || !line.is_empty() {
                let (piece, rest) = line.split_at(line.floor_char_boundary(LINE_BYTES));
                page.add(|| {
                    is_wrapped |= !mark.is_empty();
                    [Line::of(&format!("{mark}{piece}"))]
                });
                (line, mark) = (rest, "↪");
            }
        }
    }
    let total = Total::Exactly(page.seen);
    let text = page.finish("line", total, "Or ask for one part, as with field: spec.");
    Ok(Outcome::Now(if is_wrapped { text.saying("↪ continues the line above.") } else { text }))
}

fn describe(found: &Found) -> String {
    let ObjectRef { cluster, type_ref, namespace, name, .. } = ObjectRef::of(&found.partition, Json::new(&found.body));
    let place = if namespace.is_empty() { namespace } else { format!(", namespace {namespace}") };
    format!("{} {name} in cluster {cluster}{place}", type_ref.kind)
}

async fn find(
    asker: &Asker<'_>,
    arguments: &Arguments,
    base: &str,
    selection: &Selection<'_>,
) -> Result<Found, ApiError> {
    let (kind, name) = match &selection.kinds[..] {
        [kind] if let [name] = Vec::from_iter(&kind.names)[..] => (kind, name),
        [first, rest @ ..] if first.names.len() == 1 && rest.iter().all(|other| other.names == first.names) => {
            let types = Vec::from_iter(selection.kinds.iter().map(|kind| kind.resource.to_string())).join(", ");
            return Err(ApiError::bad_request(format!("kinds: that names several types; choose one of {types}")));
        }
        _ => return Err(ApiError::bad_request("kinds: name one object, as in deploy/web; search lists several")),
    };
    let namespace = arguments.text("namespace").filter(|name| is_plain(name) && !name.contains(','));
    let has_one_place = (namespace.is_some() || !kind.is_namespaced())
        && (selection.clusters.is_empty() || ClusterName::new(&selection.clusters).is_ok());
    let (mut outcome, at) = (Err(ApiError::no_such_path()), arguments.time("at")?);
    // A cluster may have a custom type in another version than the preferred one.
    for version in &kind.versions {
        outcome = if has_one_place {
            let path = type_path(base, version, namespace.as_deref().filter(|_| version.namespaced));
            get(asker, Request::get(format!("{path}/{}", segment(name))).with_optional("at", at)).await
        } else {
            let search = selection.filter(type_path(base, version, None), &selection.kinds);
            sole_match(asker, search.with("limit", MOST_NAMED + 1), version, name).await
        };
        if !outcome.as_ref().is_err_and(|error| error.code == StatusCode::NOT_FOUND) {
            break;
        }
    }
    outcome
}

async fn get(asker: &Asker<'_>, request: Request) -> Result<Found, ApiError> {
    let permit = asker.permit(&request).await?;
    let question = GetObject { path: permit.path.clone(), as_table: false, for_helm: false };
    Ok(asker.ask_with(permit, request.on_warning, question).await?.value.1)
}

async fn sole_match(asker: &Asker<'_>, search: Request, of: &ResourceType, name: &str) -> Result<Found, ApiError> {
    let permit = asker.permit(&search).await?;
    let question = ListObjects { set: ObjectSet::Type(permit.path.clone()), as_table: false, for_helm: false };
    let mut objects = asker.ask_with(permit, search.on_warning, question).await?.value.objects;
    let first = objects.try_next().await?.ok_or_else(|| ApiError::no_such_object(&of.group, &of.resource, name))?;
    let mut all = vec![describe(&first)];
    while let Some(other) = objects.try_next().await? {
        all.push(if all.len() < MOST_NAMED { describe(&other) } else { "and more".to_owned() });
    }
    match all.len() {
        1 => Ok(first),
        _ => Err(ApiError::bad_request(format!("choose one with --cluster and --namespace: {}", all.join("; ")))),
    }
}

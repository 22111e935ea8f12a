//! Tables for what configures the API server itself: admission, flow control, aggregation and storage.

use portolan_model::Json;

use super::Layout;
use super::column::{AGE, Column, NAME, integer, string};
use super::read::{of_type, strings, texts};
use super::row::{NONE, Parts, Row, UNSET};
use super::spell::{abridged, join, sorted_members};

pub(super) static WEBHOOK_CONFIGURATIONS: Layout = Layout {
    columns: &[NAME, integer("Webhooks", "How many webhooks it has."), AGE],
    cells: |object, row| {
        row.field(object.name).length(object.root.get("webhooks")).age(object.created);
    },
};

const PARAM_KIND: Column = string("ParamKind", "The kind of object that holds its parameters.");

pub(super) static VALIDATING_POLICIES: Layout = Layout {
    columns: &[NAME, integer("Validations", "How many checks it makes."), PARAM_KIND, AGE],
    cells: |object, row| policy_cells(object, "validations", row),
};

pub(super) static MUTATING_POLICIES: Layout = Layout {
    columns: &[NAME, integer("Mutations", "How many changes it makes."), PARAM_KIND, AGE],
    cells: |object, row| policy_cells(object, "mutations", row),
};

fn policy_cells(policy: &Parts<'_>, rules_key: &str, row: &mut Row<'_>) {
    let [rules, kind] = policy.spec.pick([rules_key, "paramKind"]);
    let kind = if kind.is_null() { UNSET } else { &texts(kind, ["apiVersion", "kind"]).join("/") };
    row.field(policy.name).length(rules).text(kind).age(policy.created);
}

pub(super) static POLICY_BINDINGS: Layout = Layout {
    columns: &[
        NAME,
        string("PolicyName", "The policy that it puts into effect."),
        string("ParamRef", "The objects that hold the parameters."),
        AGE,
    ],
    cells: |object, row| {
        let [policy, parameters] = object.spec.pick(["policyName", "paramRef"]);
        let [namespace, name] = texts(parameters, ["namespace", "name"]);
        let parameters = match (&*namespace, &*name, parameters.get("selector")) {
            (_, "", selector) if selector.is_null() => UNSET.to_owned(),
            (_, "", selector) => selector_as_go_value(selector),
            ("", name, _) => format!("*/{name}"),
            (namespace, name, _) => format!("{namespace}/{name}"),
        };
        row.field(object.name).field(policy).text(&parameters).age(object.created);
    },
};

/// In this one column Kubernetes prints a selector in Go's debugging form.
fn selector_as_go_value(selector: Json<'_>) -> String {
    let [labels, expressions] = selector.pick(["matchLabels", "matchExpressions"]);
    let labels = join(sorted_members(labels).iter().map(|(key, value)| format!("{key}: {},", value.text())), "");
    let expressions = expressions.elements().map(|expression| {
        let [key, operator] = texts(expression, ["key", "operator"]);
        let values = join(strings(expression.get("values")), " ");
        format!("LabelSelectorRequirement{{Key:{key},Operator:{operator},Values:[{values}],}},")
    });
    format!(
        "&LabelSelector{{MatchLabels:map[string]string{{{labels}}},MatchExpressions:[]LabelSelectorRequirement{{{}}},}}",
        join(expressions, "")
    )
}

pub(super) static FLOW_SCHEMAS: Layout = Layout {
    columns: &[
        NAME,
        string("PriorityLevel", "The level that its requests are sent to."),
        string("MatchingPrecedence", "Its rank among the schemas that match; the lowest wins."),
        string("DistinguisherMethod", "What separates its requests into flows."),
        AGE,
        string("MissingPL", "Whether that level does not exist."),
    ],
    cells: |object, row| {
        let [level, precedence, method] =
            object.spec.pick(["priorityLevelConfiguration", "matchingPrecedence", "distinguisherMethod"]);
        row.field(object.name).field(level.get("name")).json(precedence.as_i64().unwrap_or(1000));
        row.optional(method.get("type"), NONE).age(object.created);
        row.optional(of_type(object.status.get("conditions"), "Dangling").get("status"), "?");
    },
};

pub(super) static PRIORITY_LEVELS: Layout = Layout {
    columns: &[
        NAME,
        string("Type", "Whether its requests are limited or exempt."),
        string("NominalConcurrencyShares", "Its share of the requests that may run at once."),
        string("Queues", "How many queues it has."),
        string("HandSize", "How many of them one flow may use."),
        string("QueueLengthLimit", "How many requests may wait in a queue."),
        AGE,
    ],
    cells: |object, row| {
        let [level_type, limited] = object.spec.pick(["type", "limited"]);
        // The shares were "assured" before v1beta3.
        let shares = limited.pick(["nominalConcurrencyShares", "assuredConcurrencyShares"]);
        let queuing = limited.get("limitResponse").get("queuing").pick(["queues", "handSize", "queueLengthLimit"]);
        row.field(object.name).field(level_type);
        for figure in [shares.into_iter().find_map(Json::as_i64)].into_iter().chain(queuing.map(Json::as_i64)) {
            match figure {
                Some(figure) => row.json(figure),
                None => row.text(NONE),
            };
        }
        row.age(object.created);
    },
};

pub(super) static API_SERVICES: Layout = Layout {
    columns: &[
        NAME,
        string("Service", "The Service that answers for it, or Local."),
        string("Available", "Whether it can be reached, and why not."),
        AGE,
    ],
    cells: |object, row| {
        let service = object.spec.get("service");
        let service = if service.is_null() { "Local" } else { &texts(service, ["namespace", "name"]).join("/") };
        let [status, reason] = texts(of_type(object.status.get("conditions"), "Available"), ["status", "reason"]);
        let available = if status == "True" || reason.is_empty() { &*status } else { &format!("{status} ({reason})") };
        row.field(object.name).text(service).text_or(available, "Unknown").age(object.created);
    },
};

pub(super) static STORAGE_VERSIONS: Layout = Layout {
    columns: &[
        NAME,
        string("CommonEncodingVersion", "The version that every server stores, if they agree."),
        string("StorageVersions", "The version that each server stores."),
        AGE,
    ],
    cells: |object, row| {
        let [common, servers] = object.status.pick(["commonEncodingVersion", "storageVersions"]);
        let versions = servers.elements().map(|server| texts(server, ["apiServerID", "encodingVersion"]).join("="));
        row.field(object.name).optional(common, UNSET);
        row.text_or(&abridged(versions, servers.elements().count(), 3, ","), UNSET).age(object.created);
    },
};

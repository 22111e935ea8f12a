//! Tables for the kinds that make Pods, and for disruption budgets.

use portolan_model::Json;

use super::Layout;
use super::column::{AGE, Column, NAME, boolean, integer, string};
use super::read::{condition_holds, each, flag, int, or, scalar, texts};
use super::row::{NONE, Parts, Row};
use super::spell::{self, in_group, join, labels};
use super::time::{Elapsed, timestamp};

const CONTAINERS: Column = string("Containers", "The names of the template's containers.");
const IMAGES: Column = string("Images", "The images of the template's containers.");
const SELECTOR: Column = string("Selector", "The labels that its Pods must have.").wide();
const READY: Column = string("Ready", "Pods that are ready, of those wanted.");

/// Writes the Containers and Images cells.
fn containers(template: Json<'_>, row: &mut Row<'_>) {
    let list = template.get("spec").get("containers");
    row.text(&join(each(list, "name"), ",")).text(&join(each(list, "image"), ","));
}

/// A manifest that no server has seen lacks the default.
fn wanted(replicas: Json<'_>) -> i64 {
    replicas.as_i64().unwrap_or(1)
}

fn template_labels(template: Json<'_>) -> Json<'_> {
    template.get("metadata").get("labels")
}

/// Before `apps/v1`, a missing selector stood for the template's labels.
fn pod_selector(selector: Json<'_>, template: Json<'_>) -> String {
    if selector.is_null() { labels(template_labels(template)) } else { spell::selector(selector) }
}

pub(super) static POD_TEMPLATES: Layout = Layout {
    columns: &[NAME, CONTAINERS, IMAGES, string("Pod Labels", "The template's labels.")],
    cells: |object, row| {
        let template = object.root.get("template");
        containers(template, row.field(object.name));
        row.text(&labels(template_labels(template)));
    },
};

const REPLICA_COLUMNS: &[Column] = &[
    NAME,
    integer("Desired", "Pods wanted."),
    integer("Current", "Pods that exist."),
    integer("Ready", "Pods that are ready."),
    AGE,
    CONTAINERS.wide(),
    IMAGES.wide(),
    SELECTOR,
];

fn replica_cells(object: &Parts<'_>, row: &mut Row<'_>, spell_selector: fn(Json<'_>, Json<'_>) -> String) {
    let [replicas, selector, template] = object.spec.pick(["replicas", "selector", "template"]);
    let [current, ready] = object.status.pick(["replicas", "readyReplicas"]);
    row.field(object.name).json(wanted(replicas)).number(current).number(ready).age(object.created);
    containers(template, row);
    row.text(&spell_selector(selector, template));
}

pub(super) static REPLICATION_CONTROLLERS: Layout = Layout {
    columns: REPLICA_COLUMNS,
    cells: |object, row| {
        replica_cells(object, row, |selector, template| labels(or(selector, template_labels(template))));
    },
};

pub(super) static REPLICA_SETS: Layout =
    Layout { columns: REPLICA_COLUMNS, cells: |object, row| replica_cells(object, row, pod_selector) };

pub(super) static DEPLOYMENTS: Layout = Layout {
    columns: &[
        NAME,
        READY,
        string("Up-to-date", "Pods made from the present template."),
        string("Available", "Pods that have been ready for long enough."),
        AGE,
        CONTAINERS.wide(),
        IMAGES.wide(),
        SELECTOR,
    ],
    cells: |object, row| {
        let [replicas, selector, template] = object.spec.pick(["replicas", "selector", "template"]);
        let [ready, updated, available] = object.status.pick(["readyReplicas", "updatedReplicas", "availableReplicas"]);
        row.field(object.name).ratio(int(ready), wanted(replicas)).number(updated).number(available);
        containers(template, row.age(object.created));
        row.text(&pod_selector(selector, template));
    },
};

pub(super) static STATEFUL_SETS: Layout = Layout {
    columns: &[NAME, READY, AGE, CONTAINERS.wide(), IMAGES.wide()],
    cells: |object, row| {
        let [replicas, template] = object.spec.pick(["replicas", "template"]);
        row.field(object.name).ratio(int(object.status.get("readyReplicas")), wanted(replicas)).age(object.created);
        containers(template, row);
    },
};

pub(super) static DAEMON_SETS: Layout = Layout {
    columns: &[
        NAME,
        integer("Desired", "Nodes that should run the Pod."),
        integer("Current", "Nodes that should run the Pod, and do."),
        integer("Ready", "Nodes whose Pod is ready."),
        integer("Up-to-date", "Nodes whose Pod was made from the present template."),
        integer("Available", "Nodes whose Pod has been ready for long enough."),
        string("Node Selector", "The labels that a Node must have."),
        AGE,
        CONTAINERS.wide(),
        IMAGES.wide(),
        SELECTOR,
    ],
    cells: |object, row| {
        let [selector, template] = object.spec.pick(["selector", "template"]);
        row.field(object.name);
        for count in object.status.pick([
            "desiredNumberScheduled",
            "currentNumberScheduled",
            "numberReady",
            "updatedNumberScheduled",
            "numberAvailable",
        ]) {
            row.number(count);
        }
        row.text(&labels(template.get("spec").get("nodeSelector"))).age(object.created);
        containers(template, row);
        row.text(&pod_selector(selector, template));
    },
};

pub(super) static CONTROLLER_REVISIONS: Layout = Layout {
    columns: &[
        NAME,
        string("Controller", "The object whose state it records."),
        string("Revision", "Its place in that object's history."),
        AGE,
    ],
    cells: |object, row| {
        let controller = object.metadata.get("ownerReferences").elements().find(|owner| flag(owner.get("controller")));
        let controller = controller.map(|owner| {
            let [api_version, kind, name] = texts(owner, ["apiVersion", "kind", "name"]);
            let group = api_version.split_once('/').map_or("", |(group, _)| group);
            format!("{}/{name}", in_group(&kind, group).to_lowercase())
        });
        row.field(object.name).text(controller.as_deref().unwrap_or(NONE));
        row.number(object.root.get("revision")).age(object.created);
    },
};

pub(super) static JOBS: Layout = Layout {
    columns: &[
        NAME,
        string("Status", "The state of the Job, in a word."),
        string("Completions", "Pods that succeeded, of those that must."),
        string("Duration", "How long it ran, or has been running."),
        AGE,
        CONTAINERS.wide(),
        IMAGES.wide(),
        SELECTOR,
    ],
    cells: |job, row| {
        let [completions, parallelism, selector, template] =
            job.spec.pick(["completions", "parallelism", "selector", "template"]);
        let [conditions, succeeded, started, completed] =
            job.status.pick(["conditions", "succeeded", "startTime", "completionTime"]);
        row.field(job.name).text(job_status(conditions, job.deleting));
        match (completions.as_i64(), int(parallelism)) {
            (None, parallelism @ 2..) => row.ratio(int(succeeded), format_args!("1 of {parallelism}")),
            (completions, _) => row.ratio(int(succeeded), completions.unwrap_or(1)),
        };
        match (timestamp(started), timestamp(completed)) {
            (None, _) => row.text(""),
            (started, None) => row.running_since(started),
            (started, Some(completed)) => row.elapsed(Elapsed::between(started, completed)),
        };
        containers(template, row.age(job.created));
        row.text(&spell::selector(selector));
    },
};

fn job_status(conditions: Json<'_>, deleting: bool) -> &'static str {
    let first_of = |types: &[&'static str]| types.iter().copied().find(|each| condition_holds(conditions, each));
    first_of(&["Complete", "Failed"])
        .or(deleting.then_some("Terminating"))
        .or_else(|| first_of(&["Suspended", "FailureTarget", "SuccessCriteriaMet"]))
        .unwrap_or("Running")
}

pub(super) static CRON_JOBS: Layout = Layout {
    columns: &[
        NAME,
        string("Schedule", "When it runs, in cron's notation."),
        string("Timezone", "The time zone of the schedule."),
        boolean("Suspend", "Whether new runs are held back."),
        integer("Active", "Jobs that are running."),
        string("Last Schedule", "Time since it last started a Job."),
        AGE,
        CONTAINERS.wide(),
        IMAGES.wide(),
        SELECTOR,
    ],
    cells: |object, row| {
        let [schedule, zone, suspend, job] = object.spec.pick(["schedule", "timeZone", "suspend", "jobTemplate"]);
        let [active, last_run] = object.status.pick(["active", "lastScheduleTime"]);
        let [selector, template] = job.get("spec").pick(["selector", "template"]);
        row.field(object.name).field(schedule).optional(zone, NONE);
        row.text(if flag(suspend) { "True" } else { "False" }).length(active);
        match timestamp(last_run) {
            None => row.text(NONE),
            last_run => row.age(last_run),
        };
        containers(template, row.age(object.created));
        row.text(&spell::selector(selector));
    },
};

pub(super) static DISRUPTION_BUDGETS: Layout = Layout {
    columns: &[
        NAME,
        string("Min Available", "Pods that must stay available."),
        string("Max Unavailable", "Pods that may be unavailable."),
        integer("Allowed Disruptions", "Pods that may be evicted now."),
        AGE,
    ],
    cells: |object, row| {
        row.field(object.name);
        for bound in object.spec.pick(["minAvailable", "maxUnavailable"]) {
            row.text(scalar(bound).as_deref().unwrap_or("N/A"));
        }
        row.number(object.status.get("disruptionsAllowed")).age(object.created);
    },
};

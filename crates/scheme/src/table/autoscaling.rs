//! The Scale table, and the HorizontalPodAutoscaler table from any of the shapes that its versions have.

use std::borrow::Cow;

use portolan_model::Json;
use portolan_model::json::compact;

use super::Layout;
use super::column::{AGE, NAME, integer, string};
use super::read::{has_elements, int, is, or, scalar, texts};
use super::row::{Parts, UNKNOWN};
use super::spell::abridged;

const DEFAULT_CPU_PERCENT: i64 = 80;

pub(super) static SCALES: Layout = Layout {
    columns: &[
        string("Name", "The object's name."),
        integer("Desired", "The replicas that it should have."),
        integer("Available", "The replicas that it has."),
        AGE,
    ],
    cells: |object, row| {
        row.field(object.name).json(int(object.spec.get("replicas"))).json(int(object.status.get("replicas")));
        row.age(object.created);
    },
};

pub(super) static AUTOSCALERS: Layout = Layout {
    columns: &[
        NAME,
        string("Reference", "The object that it scales."),
        string("Targets", "Each metric's present value, and the value aimed at."),
        string("MinPods", "The fewest replicas that it may set."),
        string("MaxPods", "The most replicas that it may set."),
        string("Replicas", "The replicas that it last saw."),
        AGE,
    ],
    cells: |object, row| {
        let [target, fewest, most, metrics] =
            object.spec.pick(["scaleTargetRef", "minReplicas", "maxReplicas", "metrics"]);
        let [kind, name] = texts(target, ["kind", "name"]);
        let targets = if has_elements(metrics) {
            describe_all(metrics.elements().map(Metric::of), object.status.get("currentMetrics"))
        } else {
            describe_v1(object)
        };
        row.field(object.name).text(&format!("{kind}/{name}")).text(&targets);
        row.text(&fewest.as_i64().unwrap_or(1).to_string()).number(most);
        row.number(object.status.get("currentReplicas")).age(object.created);
    },
};

/// `autoscaling/v1` has fields for CPU alone, and carries the other metrics in annotations.
fn describe_v1(object: &Parts<'_>) -> String {
    let (others, readings) = (embedded_json(object, "metrics"), embedded_json(object, "current-metrics"));
    let mut metrics: Vec<_> = Json::new(&others).elements().map(Metric::of).collect();
    let readings = Json::new(&readings);
    let target = object.spec.get("targetCPUUtilizationPercentage").as_i64();
    if let Some(percent) = target.or(metrics.is_empty().then_some(DEFAULT_CPU_PERCENT)) {
        let cpu = Metric::cpu(percent);
        if metrics.is_empty() && !has_elements(readings) {
            let reading = object.status.get("currentCPUUtilizationPercentage").as_i64().map(Metric::cpu);
            return cpu.describe(reading);
        }
        // Readings are paired with metrics by position, and only they still show where CPU stood.
        let is_cpu = |reading: Json<'_>| is(reading.get("resource").get("name"), "cpu");
        metrics.insert(readings.elements().position(is_cpu).unwrap_or(usize::MAX).min(metrics.len()), cpu);
    }
    describe_all(metrics.into_iter(), readings)
}

fn embedded_json(object: &Parts<'_>, name: &str) -> String {
    let text = object.annotation(&format!("autoscaling.alpha.kubernetes.io/{name}")).str_or_empty();
    compact(text.as_bytes(), 32).map(Cow::into_owned).unwrap_or_default()
}

fn describe_all<'a>(metrics: impl Iterator<Item = Metric<'a>>, readings: Json<'a>) -> String {
    let mut readings = readings.elements().map(Metric::of);
    let described: Vec<_> = metrics.map(|metric| metric.describe(readings.next())).collect();
    abridged(described.iter(), described.len(), 2, ", ")
}

/// A metric's target, or a reading of it.
#[derive(Default)]
struct Metric<'a> {
    source: Cow<'a, str>,
    resource: Cow<'a, str>,
    value: Option<Cow<'a, str>>,
    average: Option<Cow<'a, str>>,
    percent: Option<i64>,
}

impl<'a> Metric<'a> {
    fn cpu(percent: i64) -> Self {
        Self { source: "Resource".into(), resource: "cpu".into(), percent: Some(percent), ..Self::default() }
    }

    fn of(entry: Json<'a>) -> Self {
        let sources = entry.pick(["resource", "containerResource", "pods", "object", "external"]);
        let details = sources.into_iter().fold(Json::NULL, or);
        // Since v2beta2 the figures are under `target` or `current`. Before, those words began their names.
        let figure = |name: &str, old_names: &[&str]| {
            let nested = or(details.get("current"), details.get("target")).get(name);
            old_names.iter().map(|old_name| details.get(old_name)).fold(nested, or)
        };
        Self {
            source: entry.get("type").str_or_empty(),
            resource: details.get("name").str_or_empty(),
            value: scalar(figure("value", &["targetValue", "currentValue"])),
            average: scalar(figure("averageValue", &["targetAverageValue", "currentAverageValue", "averageValue"])),
            percent: figure("averageUtilization", &["targetAverageUtilization", "currentAverageUtilization"]).as_i64(),
        }
    }

    fn describe(&self, reading: Option<Metric<'_>>) -> String {
        let reading = reading.filter(|reading| reading.source == self.source).unwrap_or_default();
        let pair = |current: Option<Cow<'_, str>>, target: &Option<Cow<'_, str>>| {
            format!("{}/{}", current.as_deref().unwrap_or(UNKNOWN), target.as_deref().unwrap_or("<auto>"))
        };
        let percent = |figure: Option<i64>| figure.map(|figure| Cow::Owned(format!("{figure}%")));
        match (&*self.source, self.average.is_some()) {
            ("Resource" | "ContainerResource", true) => {
                format!("{}: {}", self.resource, pair(reading.average, &self.average))
            }
            ("Resource" | "ContainerResource", false) => {
                format!("{}: {}", self.resource, pair(percent(reading.percent), &percent(self.percent)))
            }
            ("Pods", _) => pair(reading.average, &self.average),
            ("Object" | "External", true) => format!("{} (avg)", pair(reading.average, &self.average)),
            // Just after the target's type changes, the reading is of the other type, and Kubernetes shows Go's nil.
            ("Object" | "External", false) if reading.value.is_none() && reading.average.is_some() => {
                pair(Some("<nil>".into()), &self.value)
            }
            ("Object" | "External", false) => pair(reading.value, &self.value),
            _ => "<unknown type>".to_owned(),
        }
    }
}

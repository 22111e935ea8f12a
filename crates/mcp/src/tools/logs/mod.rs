//! The logs of the Pods that a search finds, from their clusters, as the caller.

mod excerpt;

use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{FutureExt, TryStreamExt};
use portolan_api::{ApiError, FLEET_PATH, ObjectRef};
use portolan_fleet::questions::{ListObjects, ObjectSet, Relay};
use portolan_model::Json;
use portolan_relay::Call;
use portolan_wording::Request;
use portolan_wording::logs::{narrow_to_pods, with_logs};
use tokio::time::{Instant, timeout_at};

use super::respelling::message;
use super::{LIMIT, OFFSET, Outcome, RANGE, SELECTORS, Tool};
use crate::Permit;
use crate::arguments::{Arguments, Shape};
use crate::asker::{Asker, segment};
use crate::existence::check_names;
use crate::mistakes::mistake;
use crate::page::{Page, Total};
use crate::text::{DATA_BYTES, Line, Text};
use excerpt::{Excerpt, Window};

pub(super) const TOOL: Tool = Tool {
    name: "logs",
    description: "Container logs of the Pods that a search finds, read from their clusters. kinds is pod/NAME or one \
        workload, as in deploy/web. since is about the lines. Selects as search does.",
    filters: &[SELECTORS, RANGE.split_at(1).0],
    own: &[
        Shape::Names.named("container", ""),
        Shape::Number.named("tail", "Last lines of each; default 10, or all with since"),
        Shape::Flag.named("previous", "From before the last restart"),
        Shape::Flag.named("timestamps", ""),
        LIMIT,
        OFFSET,
    ],
    run: |asker, arguments| Box::pin(run(asker, arguments)),
};

const USUAL_PODS: usize = 10;
const USUAL_TAIL: usize = 10;
/// More would not fit.
const LONGEST_TAIL: usize = 5000;
/// Later Pods are left to another call, as each log's share of the answer would be too small.
const MOST_CONTAINERS: usize = 20;
/// For a container's name, and a remark.
const HEADING_BYTES: usize = 300;
/// One cluster that is slow must leave time to answer for the others.
const PATIENCE: Duration = Duration::from_secs(20);

/// One container's, with its name.
type Log<T> = (String, Result<T, ApiError>);

async fn run(asker: &Asker<'_>, arguments: &Arguments) -> Result<Outcome, ApiError> {
    let (mut filters, base, mut page) =
        (arguments.filters()?, asker.base(arguments), Page::new(arguments, USUAL_PODS)?);
    let (since, previous) = (filters.conditions.since.take(), arguments.flag("previous"));
    let tail = arguments.number("tail").or(since.is_none().then_some(USUAL_TAIL)).map(|tail| tail.min(LONGEST_TAIL));
    let mut selection = asker.select_in(&base, None, arguments, &filters).await?;
    let seniority = narrow_to_pods(&mut selection).map_err(mistake)?;
    page.limit = page.limit.min(MOST_CONTAINERS);
    let search = selection.filter(format!("{base}/api/v1/pods"), &selection.kinds);
    let search = page.narrow(search.with_optional("ownerSeniority", seniority));
    let permit = asker.permit(&search).await?;
    let question = ListObjects { set: ObjectSet::Type(permit.path.clone()), as_table: false, for_helm: false };
    let mut list = asker.ask_with(permit, search.on_warning, question).await?.value;

    let mut window = Window { since, tail, has_times: arguments.flag("timestamps"), bytes: 0 };
    let (mut pods, mut containers, mut listed) = (Vec::new(), 0, page.offset);
    while let Some(found) = list.objects.try_next().await? {
        let ObjectRef { cluster, namespace, name, .. } = ObjectRef::of(&found.partition, Json::new(&found.body));
        let with_log = with_logs(Json::new(&found.body), arguments.all("container"), previous);
        (listed, containers) = (listed + 1, containers + with_log.len());
        if containers > MOST_CONTAINERS && !pods.is_empty() {
            continue;
        }
        let path = format!(
            "{FLEET_PATH}/clusters/{cluster}/api/v1/namespaces/{}/pods/{}/log",
            segment(&namespace),
            segment(&name)
        );
        let (pod, mut logs) = (format!("{cluster}/{namespace}/{name}"), Vec::new());
        for container in with_log {
            let request = Request::get(&path)
                .with("container", &container.name)
                .with_optional("previous", previous.then_some(true));
            logs.push((format!("{pod}/{}", container.name), prepare(asker, window.narrow(request)).await));
        }
        pods.push((pod, logs));
    }
    let total = listed.saturating_add_signed(list.metadata.remaining_item_count.unwrap_or(0) as isize);
    check_names(asker, arguments, &selection, total > 0).await?;

    let shares = pods.iter().map(|(_, logs)| logs.len().max(1)).sum::<usize>().max(1);
    window.bytes = (DATA_BYTES / shares).saturating_sub(HEADING_BYTES);
    let deadline = asker.deadline.min(Instant::now() + PATIENCE);
    let rest = async move {
        let read_pod = |(pod, logs): (String, Vec<Log<(Permit, Call)>>)| {
            join_all(logs.into_iter().map(move |log| read(log, window, deadline))).map(|logs| (pod, logs))
        };
        let reading = Vec::from_iter(pods.into_iter().map(read_pod));
        write(join_all(reading).await, page, total, window, previous)
    };
    Ok(Outcome::Later(rest.boxed()))
}

async fn prepare(asker: &Asker<'_>, request: Request) -> Result<(Permit, Call), ApiError> {
    let mut permit = asker.permit(&request).await?;
    let outgoing = permit.outgoing.take().ok_or_else(ApiError::no_such_path)?;
    let outcome = asker.endpoint.fleet.ask(permit.request(), Relay(outgoing)).await.map(|answer| answer.value);
    match outcome.and_then(|mut call| permit.record.note_call(&mut call).map(|()| call)) {
        Ok(call) => Ok((permit, call)),
        Err(error) => permit.end(Err(error)),
    }
}

async fn read((name, prepared): Log<(Permit, Call)>, window: Window, deadline: Instant) -> Log<Excerpt> {
    let (permit, call) = match prepared {
        Ok(prepared) => prepared,
        Err(error) => return (name, Err(error)),
    };
    let too_slow = ApiError::timeout(format!("cluster {} did not answer in time", call.cluster()));
    (name, permit.end(timeout_at(deadline, window.read(call)).await.unwrap_or(Err(too_slow))))
}

/// A log that cannot be read is a remark, unless none can.
fn write(
    pods: Vec<(String, Vec<Log<Excerpt>>)>,
    mut page: Page,
    total: usize,
    window: Window,
    previous: bool,
) -> Result<Text, ApiError> {
    let all = Vec::from_iter(pods.iter().flat_map(|(_, logs)| logs).map(|(_, log)| log.as_ref()));
    let failures = Vec::from_iter(all.iter().filter_map(|log| log.err()));
    if let Some(first) = failures.first().filter(|_| failures.len() == all.len()) {
        return Err((*first).clone());
    }
    let (unread, is_cut) = (failures.len(), all.iter().any(|log| log.is_ok_and(Excerpt::is_cut)));
    for (pod, logs) in pods {
        let none = logs.is_empty().then(|| {
            Line::of(&format!("{pod}: no such container has {}", if previous { "restarted" } else { "started" }))
        });
        let lines = |(name, log): Log<Excerpt>| match log {
            Ok(excerpt) => excerpt.into_lines(&name),
            Err(error) => {
                vec![Line::within(&format!("{name}: not read: {}", message(&error)), HEADING_BYTES + window.bytes / 2)]
            }
        };
        page.add(|| logs.into_iter().flat_map(lines).chain(none));
    }
    let mut text = page.finish("Pod", Total::Exactly(total), "Or narrow it with cluster, namespace or a selector.");
    text.sentences.extend(is_cut.then(|| window.way_on().to_owned()));
    text.sentences.extend((unread > 0).then(|| format!("Incomplete: {unread} of the logs could not be read.")));
    Ok(text)
}

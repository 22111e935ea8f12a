//! What is wrong among the objects that a search finds, worst first.

mod clusters;
mod counts;
mod deployers;
mod evidence;
mod explanation;
mod follow;
mod groups;
mod options;
mod pace;
mod selection;
mod unjudged;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::hash::Hasher;
use std::num::NonZeroUsize;

use futures_util::{StreamExt, TryStreamExt, stream};
use portolan_api::{ApiError, ApiVersion, Effect, Finding, FindingList, FindingSummary, ListMeta, ObjectRef, TypeRef};
use portolan_checks::{Draft, Evidence, Judgement, ObjectId, judge};
use portolan_model::ClusterName;
use portolan_scheme::{Catalog, Scheme};

use crate::remote::deployed_by;
use crate::{Context, Question, cores};
pub(crate) use counts::Counter;
pub use counts::FindingCounts;
pub use follow::WatchFindings;
use options::Options;
pub use pace::Pace;

const MOST_EFFECTS: usize = 20;
/// Besides its texts.
const FINDING_BYTES: usize = 2 << 10;

/// Its options are among the request's parameters.
#[derive(Default)]
pub struct Findings {
    /// The ids of those that the asker has been told of, and so needs no history for.
    pub known: HashSet<String>,
}

/// A finding, with the objects that it is about.
struct Judged {
    finding: Finding,
    cluster: ClusterName,
    object: ObjectId,
    /// Its members, and their workloads.
    involved: Vec<ObjectId>,
    /// Those whose change may have caused it.
    suspects: Vec<ObjectId>,
}

impl Question for Findings {
    type Output = FindingList;

    async fn answer(self, context: &Context<'_>) -> Result<FindingList, ApiError> {
        let (catalogue, revision) = (context.fleet.checks.get().await, context.search.revision());
        let mut options = Options::of(context, &catalogue)?;
        let mut unjudged = std::mem::take(&mut options.checks.unjudged);
        let (catalog, mut all) = (context.search.catalog(), Vec::new());
        let gathered = stream::iter(evidence::gather(context, &options).await?);
        let with_graph = |(cluster, evidence)| evidence::with_graph(context, &options, cluster, evidence);
        // The past has a graph built for each request.
        let mut whole = gathered.map(with_graph).buffered(if context.past.is_some() { 1 } else { 2 * cores() });
        while let Some((cluster, evidence, surroundings)) = whole.try_next().await? {
            let Judgement { drafts, unjudged: open } = judge(&evidence);
            unjudged.extend(unjudged::of_cluster(context, &options, &cluster, open, &surroundings.not_synced));
            for draft in drafts.into_iter().filter(|draft| options.wants(draft)) {
                context.hold(FINDING_BYTES + draft.message.len() + 2 * size_of_val(&*draft.members))?;
                let exemption = catalogue.exemption(&cluster, &draft, jiff::Timestamp::now());
                let mut judged = Judged::of(&catalog, &cluster, &evidence, draft);
                let read = Vec::from_iter(judged.suspects.iter().flat_map(|each| surroundings.read_by(each)).cloned());
                judged.suspects.extend(read);
                judged.finding.exemption = exemption;
                all.push(judged);
            }
            tokio::task::consume_budget().await;
        }
        let mut all = selection::select(context, &options, all).await?;
        deployers::fold(context, &mut all).await?;

        let mut summary = FindingSummary::default();
        all.iter().for_each(|each| summary.add(&each.finding));
        all.sort_unstable_by(|left, right| left.rank().cmp(&right.rank()));
        let groups = match &options.by {
            Some(by) => by.group(context, &mut all).await?,
            None => Vec::new(),
        };
        all.retain(|each| options.with_exempt || each.finding.exemption.is_none());
        let (total, limit) = (all.len(), options.query.page.limit.map_or(usize::MAX, NonZeroUsize::get));
        let mut page = Vec::from_iter(all.into_iter().skip(options.offset).take(limit));
        if options.with_changes {
            let new = page.iter_mut().filter(|each| !self.known.contains(&each.finding.id));
            explanation::add_changes(context, &options, new.collect()).await?;
        }
        let deployers = deployed_by(context, &Vec::from_iter(page.iter().map(|each| &each.finding.object))).await?;
        page.iter_mut().zip(deployers).for_each(|(each, deployer)| each.finding.deployed_by = deployer);
        let end = options.offset.saturating_add(page.len());
        let remaining_item_count = (total > end).then(|| (total - end) as i64);
        let continue_token = remaining_item_count.map(|_| end.to_string());
        Ok(FindingList {
            api_version: ApiVersion::V1alpha1,
            metadata: ListMeta { continue_token, remaining_item_count, ..ListMeta::at(revision) },
            summary,
            groups,
            unjudged,
            items: page.into_iter().map(|each| each.finding).collect(),
        })
    }
}

impl Judged {
    fn of(catalog: &Catalog, cluster: &ClusterName, evidence: &Evidence, draft: Draft) -> Self {
        let Draft { check, severity, object, variant, message, field, remedy, since, members } = draft;
        let mut pods_by_workload = BTreeMap::<_, usize>::new();
        for member in &members {
            *pods_by_workload.entry(evidence.workload_of(member)).or_default() += usize::from(member.is_pod());
        }
        let workloads = Vec::from_iter(pods_by_workload.keys().map(|each| (*each).clone()));
        pods_by_workload.retain(|workload, pods| **workload != object || *pods > 0);
        let effect = |(workload, pods): (&&ObjectId, &usize)| Effect {
            object: reference(catalog, cluster, workload),
            pods: *pods,
        };

        // An id is kept in stores and by receivers, so its hash must not change between releases.
        let mut hasher = twox_hash::XxHash64::with_seed(0);
        hasher.write(format!("{cluster}\n{check}\n{}\n{}\n{variant}", object.resource, object.key).as_bytes());
        let finding = Finding {
            api_version: ApiVersion::V1alpha1,
            id: format!("{:016x}", hasher.finish()),
            object: reference(catalog, cluster, &object),
            effects: pods_by_workload.iter().take(MOST_EFFECTS).map(effect).collect(),
            more_effects: pods_by_workload.len().saturating_sub(MOST_EFFECTS),
            check,
            severity,
            message,
            field,
            remedy,
            since,
            changed: None,
            change_unknown: false,
            deployed_by: None,
            exemption: None,
            groups: Vec::new(),
        };
        // A change to one of the workloads on a Node does not bring the Node down.
        let others = workloads.iter().take(if object.kind == "Node" { 0 } else { MOST_EFFECTS });
        let suspects = others.chain([&object]).cloned().collect();
        Self { finding, cluster: cluster.clone(), object, involved: [members, workloads].concat(), suspects }
    }

    fn objects(&self) -> impl Iterator<Item = &ObjectId> {
        std::iter::once(&self.object).chain(&self.involved)
    }

    /// Within a severity, what harms the most comes first.
    fn rank(&self) -> impl Ord {
        let Finding { severity, exemption, effects, more_effects, check, id, .. } = &self.finding;
        (exemption.is_some(), *severity, Reverse(effects.len() + more_effects), &self.cluster, check, &self.object, id)
    }
}

fn reference(catalog: &Catalog, cluster: &ClusterName, ObjectId { resource, key, kind }: &ObjectId) -> ObjectRef {
    let known =
        catalog.find_any(Some(cluster), resource).or_else(|| Some(Scheme::standard().kind(resource)?.preferred()));
    let api_version = known.map_or_else(|| resource.group().to_owned(), |known| known.api_version());
    ObjectRef {
        cluster: cluster.to_string(),
        type_ref: TypeRef { api_version, kind: kind.to_string(), resource: resource.resource().to_owned() },
        namespace: key.namespace.to_string(),
        name: key.name.to_string(),
        ..ObjectRef::default()
    }
}

//! What stands in the way of a version of Kubernetes: removed APIs, and version skew.

use portolan_api::Severity;
use portolan_model::facts::{self, ManifestKind};
use portolan_model::{GroupResource, Json};
use portolan_scheme::Scheme;

use crate::draft::and_more;
use crate::evidence::is;
use crate::{CodedCheck, Draft, Evidence, Judgement, ObjectId, Observation, Observed};

/// In `v1.33.7-gke.1`, `1.33` or `v1.33+`.
pub fn minor_of(version: &str) -> Option<u32> {
    let rest = version.trim().trim_start_matches('v').strip_prefix("1.")?;
    rest.split(['.', '-', '+']).next()?.parse().ok().filter(|minor| *minor < 1000)
}

/// An API version of one kind that Kubernetes has removed, or is going to.
struct Removal {
    /// Such as `batch/v1beta1 CronJob`.
    api: String,
    minor: u32,
    successor: Option<String>,
}

impl Removal {
    fn of(api_version: &str, kind: &str) -> Option<Self> {
        let is_passing = api_version.contains("beta") || api_version.contains("alpha");
        let (known, version) = is_passing.then(|| Scheme::standard().by_kind(api_version, kind))??;
        let successor = known.versions().iter().find(|each| each.removed_in().is_none());
        Some(Self {
            api: format!("{api_version} {kind}"),
            minor: version.removed_in()?,
            successor: successor.map(|each| each.api_version().to_owned()),
        })
    }

    fn way_out(&self) -> String {
        self.successor
            .as_ref()
            .map_or("do without it, as it has no successor".to_owned(), |version| format!("move it to {version}"))
    }
}

/// That an object was written in such a version, and by whom if that is known.
pub struct Written(Removal, Option<String>);

pub(crate) fn observe(object: Json<'_>) -> Vec<Written> {
    let [api_version, kind, metadata] = object.pick(["apiVersion", "kind", "metadata"]);
    let (written, kind) = (facts::written_in(object), kind.str_or_empty());
    // A cluster gives any object in the version that is asked for. Only a manifest's own version says how it is written.
    let own = Some(api_version.str_or_empty()).filter(|_| written.is_empty());
    let own = own
        .and_then(|version| Removal::of(&version, &kind))
        .filter(|own| own.successor.is_none() || metadata.get("uid").is_null());
    let by_writers =
        written.into_iter().filter_map(|each| Some(Written(Removal::of(&each.api_version, &kind)?, Some(each.by))));
    by_writers.chain(own.map(|removal| Written(removal, None))).collect()
}

/// Managed clusters leave its upgrade to their users, and it is easily forgotten.
pub(crate) fn observe_proxy(resource: &GroupResource, object: Json<'_>) -> Option<u32> {
    let spec = is(resource, "apps", "daemonsets").then(|| object.get("spec").get("template").get("spec"))?;
    spec.get("containers").elements().find_map(|container| {
        let image = container.get("image").str_or_empty();
        let (name, tag) = image.split('@').next()?.rsplit_once(':')?;
        minor_of(tag).filter(|_| name.ends_with("/kube-proxy"))
    })
}

impl Evidence {
    /// The API server is at least as new as any kubelet.
    fn present_minor(&self) -> Option<u32> {
        self.cluster.minor.or(self.kubelets.keys().next_back().copied())
    }

    fn coming_minor(&self) -> Option<u32> {
        self.present_minor().max(self.target)
    }

    /// Whether a kubelet or kube-proxy of this minor version is not supported, now or after the upgrade.
    pub fn is_skewed(&self, kubelet: u32) -> bool {
        self.cluster.minor.is_some_and(|server| kubelet > server)
            || self.coming_minor() > Some(newest_server_for(kubelet))
    }

    /// What blocks an upgrade is critical, so that one can be gated on that.
    fn severity_from(&self, minor: u32) -> Severity {
        if self.target.is_some_and(|target| target >= minor) { Severity::Critical } else { Severity::Warning }
    }
}

fn newest_server_for(kubelet: u32) -> u32 {
    kubelet + if kubelet < 25 { 2 } else { 3 }
}

pub(crate) fn judge(evidence: &Evidence, judgement: &mut Judgement) {
    written(evidence, judgement);
    manifests(evidence, judgement);
    skew(evidence, judgement);
}

/// One that the cluster no longer serves is only a trace of a writer that has since moved on, or gone.
fn written(evidence: &Evidence, judgement: &mut Judgement) {
    let is_coming = |minor| Some(minor) > evidence.cluster.minor && Some(minor) <= evidence.target;
    let mut by_cause = std::collections::BTreeMap::<_, Draft>::new();
    for Observed { object, observation, .. } in &evidence.observed {
        let Observation::Written(Written(removal, writer)) = observation else { continue };
        if is_coming(removal.minor) {
            let (workload, by) = (evidence.workload_of(object), writer.as_ref().map(|name| format!(" by {name}")));
            let message = format!(
                "it is written in {}{}, which 1.{} does not serve",
                removal.api,
                by.unwrap_or_default(),
                removal.minor
            );
            let draft =
                Draft::new(CodedCheck::RemovedApi.name(), Severity::Critical, workload, message, &removal.way_out());
            let draft = Draft { variant: removal.api.clone(), field: "apiVersion".into(), ..draft };
            by_cause.entry((workload, &removal.api)).or_insert(draft).members.push(object.clone());
        }
    }
    judgement.drafts.extend(by_cause.into_values());
}

/// Helm reads the deployed revision's manifest to upgrade it, so one removed long ago still gets in the way.
fn manifests(evidence: &Evidence, judgement: &mut Judgement) {
    let (check, mut unread, mut undated) = (CodedCheck::RemovedApi.name(), Vec::new(), false);
    for revisions in evidence.revisions() {
        let deployed = revisions.iter().find(|(_, each)| each.release.status == "deployed").or(revisions.first());
        let Some((object, revision)) = deployed.filter(|(_, each)| each.release.status != "uninstalled") else {
            continue;
        };
        let Some(kinds) = &revision.release.manifest_kinds else {
            unread.push(&revision.release.name);
            continue;
        };
        let removals = Vec::from_iter(
            kinds.iter().filter_map(|ManifestKind { api_version, kind }| Removal::of(api_version, kind)),
        );
        let (due, later): (Vec<_>, Vec<_>) =
            removals.into_iter().partition(|each| Some(each.minor) <= evidence.coming_minor());
        undated |= !later.is_empty() && evidence.cluster.minor.or(evidence.target).is_none();
        let Some(first) = due.iter().min_by_key(|each| each.minor) else { continue };
        let (name, more) = (&revision.release.name, and_more(due.len()));
        let message = format!(
            "the release {name} has {}{more}, which 1.{} does not serve, so Helm cannot upgrade it there",
            first.api, first.minor
        );
        let remedy = match Some(first.minor) <= evidence.present_minor() {
            true => "rewrite the release with `helm mapkubeapis`, then upgrade to a chart that uses what is served"
                .to_owned(),
            false => format!("upgrade the release first, with a chart in which you {}", first.way_out()),
        };
        let draft = Draft::new(check, evidence.severity_from(first.minor), object, message, &remedy);
        judgement.drafts.push(Draft { field: "data.release".into(), ..draft });
    }
    let reason = |name| format!("the manifest of the release {name}{} cannot be read", and_more(unread.len()));
    judgement.unjudged.extend(unread.first().map(|name| (check.to_owned(), reason(name))));
    judgement.unjudged.extend(undated.then(|| (check.to_owned(), NO_VERSION.to_owned())));
}

const NO_VERSION: &str = "its API server's version is not known; give one to upgrade to";

/// `subject` names the component and its version, and `remedy` is for one that is too old.
fn skewed(evidence: &Evidence, object: &ObjectId, minor: u32, subject: &str, remedy: &str) -> Draft {
    let (check, limit) = (CodedCheck::VersionSkew.name(), newest_server_for(minor));
    match evidence.cluster.minor.filter(|server| minor > *server) {
        Some(server) => {
            let message = format!("{subject} 1.{minor}, which is newer than the API server's 1.{server}");
            Draft::new(check, Severity::Warning, object, message, "upgrade the control plane, which goes first")
        }
        None => {
            let message = format!("{subject} 1.{minor}, which works with no API server after 1.{limit}");
            Draft::new(check, evidence.severity_from(limit + 1), object, message, remedy)
        }
    }
}

fn skew(evidence: &Evidence, judgement: &mut Judgement) {
    let (check, cluster) = (CodedCheck::VersionSkew.name(), evidence.the_cluster());
    for (&kubelet, nodes) in evidence.kubelets.iter().filter(|(minor, _)| evidence.is_skewed(**minor)) {
        let count = if nodes.len() == 1 { "a Node has".to_owned() } else { format!("{} Nodes have", nodes.len()) };
        let draft =
            skewed(evidence, &cluster, kubelet, &format!("{count} kubelet"), "upgrade or replace those Nodes first");
        let field = "status.nodeInfo.kubeletVersion".into();
        judgement.drafts.push(Draft { variant: kubelet.to_string(), field, members: nodes.clone(), ..draft });
    }
    for Observed { object, observation, .. } in &evidence.observed {
        if let Observation::Proxy(minor) = *observation
            && evidence.is_skewed(minor)
        {
            let draft = skewed(evidence, object, minor, "it runs kube-proxy", "upgrade kube-proxy first");
            judgement.drafts.push(Draft { field: "spec.template.spec.containers".into(), ..draft });
        }
    }
    match (evidence.cluster.minor, evidence.target) {
        (Some(server), Some(target)) if target > server + 1 => {
            let message =
                format!("it is at 1.{server}, and an API server cannot skip a minor version on the way to 1.{target}");
            let remedy = format!("upgrade to 1.{} first", server + 1);
            judgement.drafts.push(Draft::new(check, Severity::Info, &cluster, message, &remedy));
        }
        (None, None) if !evidence.kubelets.is_empty() => {
            judgement.unjudged.push((check.to_owned(), NO_VERSION.to_owned()))
        }
        _ => {}
    }
}

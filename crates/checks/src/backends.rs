//! Webhooks and APIServices whose Service cannot answer.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use portolan_api::Severity;
use portolan_model::{GroupResource, Json, ObjectKey};

use crate::draft::and_more;
use crate::evidence::time;
use crate::{CodedCheck, Draft, Evidence, Judgement, ObjectId, Observation, Observed};

/// The API server calls a Service, because of some object.
pub struct Call {
    service: ObjectKey,
    field: &'static str,
    /// Whether requests fail when the Service does.
    is_required: bool,
    /// What an APIService reports, and since when.
    failure: Option<(String, Option<Timestamp>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Missing,
    NoEndpoints,
    Ready,
    /// The copy does not tell.
    NotSynced,
}

pub(crate) fn observe(resource: &GroupResource, object: Json<'_>) -> Vec<Call> {
    let call = |service: Json<'_>, field, is_required| {
        let [namespace, name] = service.pick(["namespace", "name"]);
        let service = ObjectKey { namespace: namespace.as_str()?.into(), name: name.as_str()?.into() };
        Some(Call { service, field, is_required, failure: None })
    };
    match (resource.group(), resource.resource()) {
        ("admissionregistration.k8s.io", "validatingwebhookconfigurations" | "mutatingwebhookconfigurations") => {
            let is_old = object.get("apiVersion").str_or_empty().ends_with("v1beta1");
            // One with no rules is never called.
            let webhooks =
                object.get("webhooks").elements().filter(|each| each.get("rules").elements().next().is_some());
            Vec::from_iter(webhooks.filter_map(|webhook| {
                let is_required = webhook.get("failurePolicy").as_str().map_or(!is_old, |policy| policy == "Fail");
                call(webhook.get("clientConfig").get("service"), "webhooks[].clientConfig.service", is_required)
            }))
        }
        ("apiextensions.k8s.io", "customresourcedefinitions") => {
            let service = object.get("spec").get("conversion").get("webhook").get("clientConfig").get("service");
            Vec::from_iter(call(service, "spec.conversion.webhook.clientConfig.service", true))
        }
        ("apiregistration.k8s.io", "apiservices") => {
            let mut conditions = object.get("status").get("conditions").elements();
            let failed =
                conditions.find(|each| each.pick(["type", "status"]).map(Json::str_or_empty) == ["Available", "False"]);
            let failure =
                failed.map(|each| (each.get("message").str_or_empty().into(), time(each.get("lastTransitionTime"))));
            Vec::from_iter(
                call(object.get("spec").get("service"), "spec.service", true).map(|call| Call { failure, ..call }),
            )
        }
        _ => Vec::new(),
    }
}

impl Evidence {
    fn calls(&self) -> impl Iterator<Item = (&ObjectId, &Call)> {
        self.observed.iter().filter_map(|Observed { object, observation, .. }| match observation {
            Observation::Calls(call) => Some((object, call)),
            _ => None,
        })
    }

    pub fn called_services(&self) -> BTreeSet<ObjectKey> {
        self.calls().map(|(_, call)| call.service.clone()).collect()
    }
}

pub(crate) fn judge(evidence: &Evidence, judgement: &mut Judgement) {
    let (check, mut by_service) = (CodedCheck::NoBackend.name(), BTreeMap::<_, Vec<_>>::new());
    evidence.calls().for_each(|(caller, call)| by_service.entry(&call.service).or_default().push((caller, call)));
    let mut unknown = Vec::new();
    for (key, mut calls) in by_service {
        calls.sort_by_key(|(caller, call)| (call.failure.is_none(), !call.is_required, *caller));
        let ((caller, call), callers) = (calls[0], BTreeSet::from_iter(calls.iter().map(|(caller, _)| *caller)));
        let (severity, outcome) = match call.is_required {
            true => (Severity::Critical, "requests fail that go through"),
            false => (Severity::Warning, "requests are not checked by"),
        };
        let state = match (evidence.backends.get(key), &call.failure) {
            (Some(Backend::Missing), _) => "does not exist",
            (Some(Backend::NoEndpoints), _) => "has no ready endpoint",
            (backend, None) => {
                unknown.extend((backend == Some(&Backend::NotSynced)).then_some(key));
                continue;
            }
            // The caller may not be able to see the Service, so each APIService speaks for itself.
            (_, Some(_)) => {
                judgement.drafts.extend(calls.iter().filter_map(|(caller, call)| unavailable(caller, call)));
                continue;
            }
        };
        let message = format!("it {state}, so {outcome} {}{}", caller.title(), and_more(callers.len()));
        let remedy = format!("bring the Service and its Pods back, or delete the {} if it is left over", caller.kind);
        judgement.drafts.push(Draft {
            field: call.field.into(),
            since: call.failure.as_ref().and_then(|(_, since)| *since),
            members: callers.into_iter().cloned().collect(),
            ..Draft::new(
                check,
                severity,
                &ObjectId::core("services", "Service", &key.namespace, &key.name),
                message,
                &remedy,
            )
        });
    }
    let reason = |key| format!("the copy lacks the Service {key}{}, or the endpoints", and_more(unknown.len()));
    judgement.unjudged.extend(unknown.first().map(|key| (check.to_owned(), reason(key))));
}

fn unavailable(api_service: &ObjectId, call: &Call) -> Option<Draft> {
    let (failure, since) = call.failure.as_ref()?;
    let message =
        format!("it is not available, so discovery is incomplete and namespaces cannot be deleted: {failure}");
    let remedy = "check its Pods' log and certificate, and that the API server can reach them";
    let draft = Draft::new(CodedCheck::NoBackend.name(), Severity::Critical, api_service, message, remedy);
    Some(Draft { field: "status.conditions".into(), since: *since, ..draft })
}

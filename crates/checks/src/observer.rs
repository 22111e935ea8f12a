//! What one object says by itself.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use portolan_model::{GroupResource, Json, Partition};
use portolan_query::Predicate;
use portolan_scheme::health::Rules;

use crate::check::Verdict;
use crate::{Check, backends, certificates, releases, unhealthy, upgrades};

/// Something that may come to a finding, depending on the time and on other objects.
pub enum Observation {
    Unhealthy(unhealthy::Unhealthy),
    Certificate(certificates::Expiry),
    Release(releases::Revision),
    Written(upgrades::Written),
    /// The minor version of a kube-proxy.
    Proxy(u32),
    Calls(backends::Call),
    Verdict(Verdict),
    Unreadable {
        check: String,
        problem: String,
    },
}

/// Some checks that run together.
#[derive(Clone, Default)]
pub struct Observer {
    /// With these it also serves the coded checks.
    health: Option<Rules>,
    pub(crate) checks: Arc<[Arc<Check>]>,
}

impl Observer {
    pub fn coded(health: Rules) -> Self {
        Self { health: Some(health), ..Self::default() }
    }

    pub(crate) fn with(self, checks: Vec<Arc<Check>>) -> Self {
        Self { checks: checks.into(), ..self }
    }

    pub fn reads(&self, resource: &GroupResource) -> bool {
        match self.health {
            // They are many, and only report on other objects.
            Some(_) => resource.resource() != "events",
            None => self.checks.iter().any(|check| check.applies_to(resource)),
        }
    }

    pub fn observe(&self, partition: &Partition, object: Json<'_>) -> Vec<Observation> {
        let (resource, mut all) = (&partition.resource, Vec::new());
        if let Some(health) = &self.health {
            all.extend(unhealthy::observe(health, resource, object).map(Observation::Unhealthy));
            certificates::observe(resource, object, &mut all);
            all.extend(releases::observe(resource, object).map(Observation::Release));
            all.extend(upgrades::observe(object).into_iter().map(Observation::Written));
            all.extend(upgrades::observe_proxy(resource, object).map(Observation::Proxy));
            all.extend(backends::observe(resource, object).into_iter().map(Observation::Calls));
        }
        let checks = self.checks.iter().filter(|check| check.applies_to(resource));
        all.extend(checks.filter_map(|check| check.observe(partition, object)));
        all
    }

    /// Passes the objects that have anything to say.
    pub fn predicate(&self) -> Predicate {
        let (observer, mut hasher) = (self.clone(), DefaultHasher::new());
        self.health.hash(&mut hasher);
        self.checks.iter().for_each(|check| (&check.spec.resources, &check.spec.expression).hash(&mut hasher));
        let identity = format!("checks {:016x}", hasher.finish());
        Predicate::lasting(identity, move |partition, object| !observer.observe(partition, object).is_empty())
    }
}

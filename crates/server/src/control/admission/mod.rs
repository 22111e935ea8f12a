//! Admission: the built-in plugins, and then the webhooks.

mod built_in;
mod configuration;
mod review;
mod transport;

use futures_util::future::join_all;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::options::Options;
use crate::Api;
use crate::error::ApiError;
use crate::request::Call;
pub use configuration::{WebhookFileError, Webhooks};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Create,
    Update,
    Delete,
}

impl Operation {
    fn as_str(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
        }
    }
}

/// One attempt to write. Its objects are in the hub's form, and a deletion has no new one.
pub(super) struct Admission<'a> {
    pub(super) api: &'a Api,
    pub(super) call: &'a Call,
    pub(super) endpoint: &'a Endpoint,
    pub(super) options: &'a Options,
    pub(super) operation: Operation,
    pub(super) old: Option<&'a Value>,
}

impl Admission<'_> {
    /// Webhooks run one after another. One that asks for it runs once more if a later one changed the object.
    pub(super) async fn mutate(&self, mut object: Option<&mut Value>) -> Result<(), ApiError> {
        let webhooks = &self.api.control.webhooks.mutating;
        let (mut changes, mut seen) = (0, vec![None; webhooks.len()]);
        for is_first_round in [true, false] {
            self.run_mutating_plugins(object.as_deref_mut());
            for (webhook, seen) in webhooks.iter().zip(&mut seen) {
                let is_due = is_first_round || (webhook.reinvoke && seen.is_some_and(|seen| seen < changes));
                let Some(version) = self.version_for(webhook, object.as_deref()).filter(|_| is_due) else { continue };
                if let Some(patch) = self.review(webhook, version, object.as_deref()).await? {
                    changes += usize::from(self.apply(webhook, version, &patch, object.as_deref_mut())?);
                }
                *seen = Some(changes);
            }
        }
        self.run_mutating_plugins(object);
        Ok(())
    }

    fn run_mutating_plugins(&self, object: Option<&mut Value>) {
        if let Some(object) = object {
            built_in::MUTATING.iter().for_each(|plugin| plugin(self, object));
        }
    }

    /// Webhooks run side by side, and the first in the file's order that refuses gives the reason.
    pub(super) async fn validate(&self, object: Option<&Value>) -> Result<(), ApiError> {
        if let Some(object) = object {
            built_in::VALIDATING.iter().try_for_each(|plugin| plugin(self, object))?;
        }
        let mut reviews = Vec::new();
        for webhook in &self.api.control.webhooks.validating {
            reviews.extend(self.version_for(webhook, object).map(|version| self.review(webhook, version, object)));
        }
        join_all(reviews).await.into_iter().try_for_each(|outcome| outcome.map(drop))
    }
}

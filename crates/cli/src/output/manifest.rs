//! `-o manifest`: objects that are ready for `kubectl apply`.
//!
//! Nothing is printed until all have come, since half of them must not be applied.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use portolan_model::Json;
use portolan_model::json::push_yaml;
use portolan_scheme::manifest;

use super::{Identity, Printer, print};
use crate::terminal::say;
use crate::warnings;

const MOST_NAMES: usize = 8;

#[derive(Default)]
pub(super) struct Manifests {
    /// Each with its turn.
    documents: Vec<(u8, String)>,
    clusters: BTreeSet<String>,
    redacted: BTreeSet<String>,
    made_again: usize,
}

impl Printer for Manifests {
    fn item(&mut self, _: Option<&str>, object: Json<'_>) -> Result<()> {
        let identity = Identity::of(object);
        if manifest::is_made_by_others(object) {
            self.made_again += 1;
        } else if manifest::is_redacted(object) {
            self.redacted.insert(identity.kind_and_name());
        } else {
            // kubectl applies them in order, and a cluster refuses an object that comes before what it needs.
            let turn = match &*object.get("kind").str_or_empty() {
                "Namespace" | "CustomResourceDefinition" => 0,
                "Pod" => 2,
                _ => 1,
            };
            let mut text = String::from("---\n");
            push_yaml(&mut text, Json::new(&manifest::strip(object)));
            self.documents.push((turn, text));
            self.clusters.insert(identity.cluster);
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        ensure!(
            self.clusters.len() <= 1,
            "these objects are from the clusters {}, and would all be applied to one; choose it with --cluster",
            some_of(&self.clusters)
        );
        if self.made_again > 0 {
            say(&format!("{} left out, which an owner or the cluster makes", self.made_again));
        }
        if !self.redacted.is_empty() {
            let names = some_of(&self.redacted);
            let problem =
                format!("{names}: left out, since the copy lacks redacted values, and would blank the real ones");
            ensure!(!self.documents.is_empty(), problem);
            warnings::warn(&problem);
        }
        self.documents.sort_by_key(|(turn, _)| *turn);
        self.documents.iter().try_for_each(|(_, text)| print(text))
    }
}

fn some_of(names: &BTreeSet<String>) -> String {
    let more = (names.len() > MOST_NAMES).then(|| format!(" and {} more", names.len() - MOST_NAMES));
    Vec::from_iter(names.iter().take(MOST_NAMES).cloned()).join(", ") + &more.unwrap_or_default()
}

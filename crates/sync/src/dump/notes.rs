//! Collects what was left out of a dump, without growing with it.

use super::error::Place;

#[derive(Default)]
pub(super) struct Notes {
    shown: Vec<String>,
    unshown: usize,
}

impl Notes {
    pub(super) const SHOWN: usize = 20;

    pub(super) fn add(&mut self, place: &Place, what: &str) {
        if self.shown.len() < Self::SHOWN {
            self.shown.push(format!("{place}: {what}"));
        } else {
            self.unshown += 1;
        }
    }

    pub(super) fn add_unshown(&mut self, count: usize) {
        self.unshown += count;
    }

    pub(super) fn into_lines(mut self) -> Vec<String> {
        self.shown.extend((self.unshown > 0).then(|| format!("{} more documents were skipped", self.unshown)));
        self.shown
    }
}

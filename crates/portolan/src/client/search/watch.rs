//! `--watch`: a list, and then every change to it, through lost connections and restarts of the server.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use portolan_model::Json;

use super::{Part, Shape};
use crate::client::answer::List;
use crate::client::api::{Client, Failure};
use crate::client::output::{Identity, Printer};
use crate::terminal::say;

/// The aggregation layer aborts a request to the fleet after 60 s.
const WATCH_SECONDS: u64 = 50;
/// Each watch ends with a bookmark, so a longer silence is a dead connection.
const PATIENCE: Duration = Duration::from_secs(WATCH_SECONDS + 20);
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// The kind and apiVersion of each object.
type Objects = BTreeMap<Identity, [String; 2]>;

struct Watcher<'a> {
    client: &'a Client,
    part: &'a Part<'a>,
    printer: Box<dyn Printer + 'a>,
    /// What has been printed and not deleted, so that a new list shows what went in the meantime.
    present: Objects,
    /// `None` when a new list is needed.
    revision: Option<String>,
    /// Longer than the shortest during an outage.
    pause: Duration,
}

/// Returns only with an error. `printer` is given the head of the first list.
pub(super) fn run<'a>(
    client: &'a Client,
    part: &'a Part<'a>,
    printer: impl FnOnce(Json<'_>) -> Box<dyn Printer + 'a>,
) -> Result<()> {
    let first = client.send(&part.request)?.list(part.shape.items_key())?;
    let printer = printer(Json::new(&first.head));
    let mut watcher = Watcher { client, part, printer, present: Objects::new(), revision: None, pause: SHORTEST_PAUSE };
    let mut outcome = watcher.show_list(first);
    loop {
        if let Err(error) = outcome {
            watcher.recover(error)?;
        }
        outcome = match watcher.revision.clone() {
            Some(revision) => watcher.follow(&revision),
            None => watcher.list_again(),
        };
    }
}

impl Watcher<'_> {
    fn recover(&mut self, error: anyhow::Error) -> Result<()> {
        match error.downcast_ref::<Failure>() {
            Some(Failure::Refused { code: 410, .. }) => {
                say(
                    "warning: the server no longer has the changes since the last one shown, so the list is shown again",
                );
                self.revision = None;
            }
            // A type is missing while a server that has restarted loads it.
            Some(Failure::Network(_) | Failure::Refused { code: 404 | 429 | 500.., .. }) => {
                if self.pause == SHORTEST_PAUSE {
                    say(&format!("warning: the watch was interrupted, and will resume: {error}"));
                }
                self.pause = (self.pause * 2).min(LONGEST_PAUSE);
            }
            _ => return Err(error),
        }
        std::thread::sleep(self.pause);
        Ok(())
    }

    fn answered(&mut self) {
        if std::mem::replace(&mut self.pause, SHORTEST_PAUSE) != SHORTEST_PAUSE {
            say("The watch has resumed");
        }
    }

    fn list_again(&mut self) -> Result<()> {
        let list = self.client.send(&self.part.request)?.list(self.part.shape.items_key())?;
        self.answered();
        self.show_list(list)
    }

    fn show_list(&mut self, list: List<'_>) -> Result<()> {
        let revision = revision_of(Json::new(&list.head));
        let mut gone = self.present.clone();
        list.for_each(|item| {
            let was_shown = gone.remove(&Identity::of(self.object_in(item))).is_some();
            self.show(if was_shown { "MODIFIED" } else { "ADDED" }, item)
        })?;
        for (identity, [kind, api_version]) in gone {
            let object = identity.to_object(&kind, &api_version);
            let item = if self.has_rows() { format!(r#"{{"object":{object}}}"#) } else { object };
            self.show("DELETED", Json::new(&item))?;
        }
        self.revision = Some(revision);
        self.printer.flush()
    }

    fn follow(&mut self, revision: &str) -> Result<()> {
        let request =
            self.part.request.clone().patience(PATIENCE).with("watch", true).with("resourceVersion", revision);
        let mut answer =
            self.client.send(&request.with("allowWatchBookmarks", true).with("timeoutSeconds", WATCH_SECONDS))?;
        while let Some(line) = answer.line()? {
            let [event, object] = Json::new(&line).pick(["type", "object"]);
            match &*event.str_or_empty() {
                "ERROR" => {
                    let code = object.get("code").as_i64().and_then(|code| code.try_into().ok());
                    return Err(Failure::refusal(code.unwrap_or(500), object).into());
                }
                "BOOKMARK" => {}
                event if self.has_rows() => object.get("rows").elements().try_for_each(|row| self.show(event, row))?,
                event => self.show(event, object)?,
            }
            self.printer.flush()?;
            self.answered();
            self.revision = Some(revision_of(object));
        }
        // A proxy that ends every watch at once must not make us spin.
        std::thread::sleep(SHORTEST_PAUSE);
        Ok(())
    }

    fn show(&mut self, event: &str, item: Json<'_>) -> Result<()> {
        let object = self.object_in(item);
        if event == "DELETED" {
            self.present.remove(&Identity::of(object));
        } else {
            let type_names = object.pick(["kind", "apiVersion"]).map(|value| value.str_or_empty().into_owned());
            self.present.insert(Identity::of(object), type_names);
        }
        self.printer.item(Some(event), item)
    }

    fn has_rows(&self) -> bool {
        matches!(self.part.shape, Shape::Rows(_))
    }

    fn object_in<'j>(&self, item: Json<'j>) -> Json<'j> {
        if self.has_rows() { item.get("object") } else { item }
    }
}

fn revision_of(value: Json<'_>) -> String {
    value.get("metadata").get("resourceVersion").str_or_empty().into_owned()
}

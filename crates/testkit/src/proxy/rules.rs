//! What the proxy sees, and what it can be told to do about it.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering},
};
use std::time::Duration;

use serde_json::json;

/// A request that reached the proxy.
#[derive(Clone, Debug)]
pub struct Seen {
    pub method: String,
    pub path: String,
    /// As sent, without the `?`.
    pub query: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
}

impl Seen {
    pub fn parameter(&self, name: &str) -> Option<String> {
        form_urlencoded::parse(self.query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn is_watch(&self) -> bool {
        matches!(self.parameter("watch").as_deref(), Some("true" | "1"))
    }

    /// Whether it only asks if the cluster has reached a version, or what it had then.
    pub fn is_probe(&self) -> bool {
        self.parameter("limit").as_deref() == Some("1") && self.parameter("resourceVersionMatch").is_some()
    }

    /// Whether it asks for a page of any collection. Watches and probes are not lists.
    pub fn is_list(&self) -> bool {
        self.collection().is_some() && !self.is_watch() && !self.is_probe()
    }

    /// `resource` is a plural with no group, such as `deployments`.
    pub fn is_list_of(&self, resource: &str) -> bool {
        self.is_list() && self.collection() == Some(resource)
    }

    pub fn is_watch_of(&self, resource: &str) -> bool {
        self.is_watch() && self.collection() == Some(resource)
    }

    fn collection(&self) -> Option<&str> {
        let segments: Vec<_> = self.path.split('/').filter(|segment| !segment.is_empty()).collect();
        let (["api", _, rest @ ..] | ["apis", _, _, rest @ ..]) = segments.as_slice() else { return None };
        match rest {
            [resource] | ["namespaces", _, resource] if self.method == "GET" => Some(resource),
            _ => None,
        }
    }
}

/// What happens to a request in place of a faithful relay.
#[derive(Clone)]
pub enum Fault {
    /// Answers without asking the cluster. The content type is JSON unless `headers` has another.
    Respond { status: u16, headers: Vec<(String, String)>, body: String },
    /// Sends nothing, not even headers, and keeps the connection open.
    Stall,
    /// Sends the headers and this many bytes of the body, then nothing, and keeps the connection open.
    StallAfter(usize),
    /// Sends the headers and this many bytes of the body, then breaks the connection.
    CutAfter(usize),
    /// Passes the body through a function; for a watch, each line with its newline. See [`Fault::rewrite`].
    Rewrite(Arc<dyn Fn(&str) -> String + Send + Sync>),
    /// Sends this line before the cluster's body.
    Inject(String),
    /// Sends the body in HTTP chunks of at most this many bytes.
    Dribble(usize),
    /// Sends the body at about this many bytes a second, and compressed if the client asks for that.
    Throttle(usize),
    /// Waits this long before the headers, and again before the body or each line of a watch.
    Delay(Duration),
    /// Meets a connection that offers HTTP/2, not a request. It agrees to that, and then demands HTTP/1.1.
    RefuseHttp2,
    /// Meets such a connection too. It joins it to the API server, and breaks it when that has sent this many bytes.
    CutHttp2After(u64),
}

impl Fault {
    pub fn respond(status: u16, headers: &[(&str, &str)], body: &str) -> Self {
        let headers = headers.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        Self::Respond { status, headers, body: body.to_owned() }
    }

    /// Answers with a Kubernetes `Status`, such as `status(410, "Expired")`.
    pub fn status(code: u16, reason: &str) -> Self {
        let status = json!({
            "kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure",
            "message": format!("staged failure: {reason}"), "reason": reason, "code": code,
        });
        Self::respond(code, &[], &status.to_string())
    }

    pub fn rewrite(change: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        Self::Rewrite(Arc::new(change))
    }
}

type Matcher = Box<dyn Fn(&Seen) -> bool + Send + Sync>;

/// A staged fault. Dropping the handle leaves it in force.
#[derive(Clone)]
pub struct Rule(Arc<Staged>);

struct Staged {
    matches: Matcher,
    fault: Fault,
    times: usize,
    hits: AtomicUsize,
    removed: AtomicBool,
}

impl Rule {
    pub(super) fn new(times: usize, matches: Matcher, fault: Fault) -> Self {
        Self(Arc::new(Staged { matches, fault, times, hits: AtomicUsize::new(0), removed: AtomicBool::new(false) }))
    }

    /// How many requests have met the fault.
    pub fn hits(&self) -> usize {
        self.0.hits.load(Ordering::SeqCst)
    }

    pub fn remove(&self) {
        self.0.removed.store(true, Ordering::SeqCst);
    }

    /// Called with the list of rules locked, so two requests cannot both take the last hit.
    pub(super) fn claim(&self, request: &Seen) -> Option<Fault> {
        self.claim_if(|| !self.is_for_http2() && (self.0.matches)(request))
    }

    pub(super) fn claim_http2(&self) -> Option<Fault> {
        self.claim_if(|| self.is_for_http2())
    }

    fn is_for_http2(&self) -> bool {
        matches!(self.0.fault, Fault::RefuseHttp2 | Fault::CutHttp2After(_))
    }

    fn claim_if(&self, matches: impl FnOnce() -> bool) -> Option<Fault> {
        let live = !self.0.removed.load(Ordering::SeqCst) && self.hits() < self.0.times;
        (live && matches()).then(|| {
            self.0.hits.fetch_add(1, Ordering::SeqCst);
            self.0.fault.clone()
        })
    }
}

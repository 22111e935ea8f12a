//! A proxy in front of a control plane that records requests and stages network faults.
//!
//! It ends TLS, so bearer tokens pass through it and client certificates do not.

mod http2;
mod relay;
mod rules;

use std::{
    collections::HashMap,
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::Sender,
    },
    thread::{self, JoinHandle},
};

use parking_lot::Mutex;
use rustls::ServerConfig;

use self::relay::Piece;
pub use self::rules::{Fault, Rule, Seen};
use crate::{Client, Context, ControlPlane, Port, eventually};

pub struct FaultProxy {
    shared: Arc<Shared>,
    listener: Mutex<Option<Listener>>,
    ca_pem: String,
    port: Port,
}

struct Shared {
    tls: Arc<ServerConfig>,
    upstream: Client,
    upstream_address: String,
    seen: Mutex<Vec<Seen>>,
    rules: Mutex<Vec<Rule>>,
    /// By the client's port.
    connections: Mutex<HashMap<u16, Connection>>,
}

struct Connection {
    socket: TcpStream,
    /// The answer that is being passed on, and the way into its body.
    answering: Option<(Seen, Sender<Piece>)>,
}

struct Listener {
    closing: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl FaultProxy {
    pub fn start(plane: &ControlPlane) -> Self {
        let shared = Arc::new(Shared {
            tls: plane.server_identity().server_config(),
            upstream: plane.client().without_token(),
            upstream_address: plane.url().replace("https://", ""),
            seen: Mutex::default(),
            rules: Mutex::default(),
            connections: Mutex::default(),
        });
        let proxy = Self { shared, listener: Mutex::default(), ca_pem: plane.ca_pem(), port: Port::reserve() };
        proxy.go_online();
        proxy
    }

    pub fn url(&self) -> String {
        format!("https://{}", self.port.address())
    }

    /// An administrator's context that goes through the proxy.
    pub fn context(&self, name: &str) -> Context {
        Context::new(name, &self.url(), &self.ca_pem).with_token("admin")
    }

    /// The requests so far, in order of arrival, with those that met a fault.
    pub fn requests(&self) -> Vec<Seen> {
        self.shared.seen.lock().clone()
    }

    pub fn count(&self, matches: impl Fn(&Seen) -> bool) -> usize {
        self.shared.seen.lock().iter().filter(|request| matches(request)).count()
    }

    pub fn forget_requests(&self) {
        self.shared.seen.lock().clear();
    }

    /// Stages `fault` for every matching request from now on. The oldest rule that matches wins.
    pub fn always(&self, matches: impl Fn(&Seen) -> bool + Send + Sync + 'static, fault: Fault) -> Rule {
        self.times(usize::MAX, matches, fault)
    }

    pub fn once(&self, matches: impl Fn(&Seen) -> bool + Send + Sync + 'static, fault: Fault) -> Rule {
        self.times(1, matches, fault)
    }

    pub fn times(&self, times: usize, matches: impl Fn(&Seen) -> bool + Send + Sync + 'static, fault: Fault) -> Rule {
        let rule = Rule::new(times, Box::new(matches), fault);
        self.shared.rules.lock().push(rule.clone());
        rule
    }

    pub fn clear_rules(&self) {
        self.shared.rules.lock().clear();
    }

    /// Adds a line to the matching watches that are open now, and returns how many there were.
    pub fn inject(&self, matches: impl Fn(&Seen) -> bool, line: &str) -> usize {
        self.tell_open(matches, || Piece::Bytes(format!("{line}\n").into_bytes()))
    }

    /// Makes the matching watches that are open now go silent for good, and returns how many there were.
    pub fn silence(&self, matches: impl Fn(&Seen) -> bool) -> usize {
        self.tell_open(matches, || Piece::Silence)
    }

    pub fn open_watches(&self) -> usize {
        self.tell_open(|_| true, || Piece::Bytes(Vec::new()))
    }

    /// Breaks every open connection.
    pub fn cut(&self) {
        for connection in self.shared.connections.lock().values() {
            _ = connection.socket.shutdown(Shutdown::Both);
            if let Some((_, body)) = &connection.answering {
                _ = body.send(Piece::Broken);
            }
        }
    }

    /// Breaks every open connection and refuses new ones.
    pub fn go_offline(&self) {
        if let Some(listener) = self.listener.lock().take() {
            listener.closing.store(true, Ordering::SeqCst);
            // Only a connection wakes a thread that waits in `accept`.
            _ = TcpStream::connect(self.port.address());
            _ = listener.thread.join();
        }
        self.cut();
    }

    pub fn go_online(&self) {
        self.listener.lock().get_or_insert_with(|| {
            // A program that another thread is starting holds a copy of the last listener for a moment.
            let socket = eventually("the reserved port is free", || TcpListener::bind(self.port.address()));
            let (shared, closing) = (self.shared.clone(), Arc::new(AtomicBool::new(false)));
            Listener { closing: closing.clone(), thread: thread::spawn(move || accept(&socket, &shared, &closing)) }
        });
    }

    fn tell_open(&self, matches: impl Fn(&Seen) -> bool, piece: impl Fn() -> Piece) -> usize {
        let connections = self.shared.connections.lock();
        let open = connections.values().filter_map(|connection| connection.answering.as_ref());
        open.filter(|(request, body)| request.is_watch() && matches(request) && body.send(piece()).is_ok()).count()
    }
}

impl Drop for FaultProxy {
    fn drop(&mut self) {
        self.go_offline();
    }
}

fn accept(listener: &TcpListener, shared: &Arc<Shared>, closing: &AtomicBool) {
    for socket in listener.incoming().take_while(|_| !closing.load(Ordering::SeqCst)).flatten() {
        let (Ok(peer), Ok(handle)) = (socket.peer_addr(), socket.try_clone()) else { continue };
        shared.connections.lock().insert(peer.port(), Connection { socket: handle, answering: None });
        let shared = shared.clone();
        thread::spawn(move || {
            // Every failure has the same remedy, which is to close the connection.
            _ = relay::serve(&shared, peer.port(), socket);
            shared.connections.lock().remove(&peer.port());
        });
    }
}

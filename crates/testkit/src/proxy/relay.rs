//! Serves one HTTP/1.1 connection of the proxy.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpStream,
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::Duration,
};

use rustls::{ServerConnection, StreamOwned};

use super::{Fault, Rule, Seen, Shared, http2};
use crate::Stream;

type Downstream = BufReader<StreamOwned<ServerConnection, TcpStream>>;

/// Headers that describe one hop. Without `accept-encoding`, bodies are plain text that rules can change.
const NOT_RELAYED: &[&str] = &["accept-encoding", "connection", "content-length", "host", "transfer-encoding"];

/// The next thing to do with a body, from the cluster or from the test.
pub(super) enum Piece {
    Bytes(Vec<u8>),
    End,
    Broken,
    Silence,
}

/// Returns when the connection is of no further use.
pub(super) fn serve(shared: &Shared, id: u16, socket: TcpStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    if http2::is_offered(&socket)? {
        let fault = shared.rules.lock().iter().find_map(Rule::claim_http2);
        match fault {
            Some(Fault::RefuseHttp2) => return http2::refuse(socket, &shared.tls),
            Some(Fault::CutHttp2After(bytes)) => return http2::pass_through(socket, &shared.upstream_address, bytes),
            _ => {}
        }
    }
    let tls = ServerConnection::new(shared.tls.clone()).map_err(io::Error::other)?;
    let mut client = BufReader::new(StreamOwned::new(tls, socket));
    let set_answering = |answering| {
        if let Some(connection) = shared.connections.lock().get_mut(&id) {
            connection.answering = answering;
        }
    };
    loop {
        let (request, body) = read_request(&mut client)?;
        let fault = shared.rules.lock().iter().find_map(|rule| rule.claim(&request));
        let (sender, pieces) = mpsc::channel();
        if let Some(Fault::Inject(line)) = &fault {
            _ = sender.send(Piece::Bytes(format!("{line}\n").into_bytes()));
        }
        // In this order, a test that has seen a watch can inject into it.
        set_answering(Some((request.clone(), sender.clone())));
        shared.seen.lock().push(request.clone());
        if let Some(Fault::Delay(time)) = fault {
            thread::sleep(time);
        }
        match &fault {
            Some(Fault::Stall) => return stall(&mut client),
            Some(Fault::Respond { status, headers, body }) => {
                write_head(&mut client, *status, headers.iter().map(|(name, value)| (name.as_str(), value.as_str())))?;
                _ = sender.send(Piece::Bytes(body.clone().into_bytes()));
                _ = sender.send(Piece::End);
            }
            _ => {
                let answer = forward(shared, &request, body, matches!(fault, Some(Fault::Throttle(_))))?;
                let headers = answer.headers.iter();
                let headers = headers.filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
                write_head(&mut client, answer.status, headers)?;
                let fault = fault.clone();
                thread::spawn(move || read_body(answer, request.is_watch(), fault.as_ref(), &sender));
            }
        }
        write_body(&mut client, &pieces, fault.as_ref())?;
        set_answering(None);
    }
}

fn read_request(client: &mut Downstream) -> io::Result<(Seen, Vec<u8>)> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if client.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let target = parsed.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let headers = parsed.headers.iter();
    let request = Seen {
        method: parsed.method.unwrap_or_default().to_owned(),
        path: path.to_owned(),
        query: query.to_owned(),
        headers: headers.map(|one| (one.name.to_lowercase(), String::from_utf8_lossy(one.value).into())).collect(),
    };
    assert!(request.header("transfer-encoding").is_none(), "the fault proxy does not relay chunked requests");
    let mut body = vec![0; request.header("content-length").map_or(Ok(0), str::parse).map_err(io::Error::other)?];
    client.read_exact(&mut body)?;
    Ok((request, body))
}

fn forward(shared: &Shared, request: &Seen, body: Vec<u8>, may_compress: bool) -> io::Result<Stream> {
    let mut upstream = shared.upstream.request(&request.method, &format!("{}?{}", request.path, request.query));
    for (name, value) in &request.headers {
        if (name != "content-type" && !NOT_RELAYED.contains(&name.as_str()))
            || (may_compress && name == "accept-encoding")
        {
            upstream = upstream.header(name, value);
        }
    }
    upstream.body(request.header("content-type").unwrap_or("application/json"), body).try_stream()
}

/// A watch is read by lines, so that an injected line never lands inside an event.
fn read_body(mut answer: Stream, by_lines: bool, fault: Option<&Fault>, pieces: &Sender<Piece>) {
    loop {
        let mut bytes = Vec::new();
        let read =
            if by_lines { answer.body.read_until(b'\n', &mut bytes) } else { answer.body.read_to_end(&mut bytes) };
        let piece = match (read, fault) {
            (Err(_), _) => Piece::Broken,
            (Ok(0), _) => Piece::End,
            (Ok(_), Some(Fault::Rewrite(change))) => Piece::Bytes(change(&String::from_utf8_lossy(&bytes)).into()),
            (Ok(_), _) => Piece::Bytes(bytes),
        };
        let last = !matches!(piece, Piece::Bytes(_));
        if pieces.send(piece).is_err() || last {
            return;
        }
    }
}

fn write_head<'a>(
    client: &mut Downstream,
    status: u16,
    headers: impl Iterator<Item = (&'a str, &'a str)>,
) -> io::Result<()> {
    let mut head = format!("HTTP/1.1 {status} \r\ntransfer-encoding: chunked\r\n");
    for (name, value) in headers.filter(|(name, _)| !NOT_RELAYED.contains(&name.to_lowercase().as_str())) {
        head += &format!("{}: {value}\r\n", name.to_lowercase());
    }
    if !head.contains("\ncontent-type:") {
        head += "content-type: application/json\r\n";
    }
    send(client, format!("{head}\r\n").as_bytes())
}

fn write_body(client: &mut Downstream, pieces: &Receiver<Piece>, fault: Option<&Fault>) -> io::Result<()> {
    let (mut allowance, chunk_size) = match fault {
        Some(Fault::StallAfter(bytes) | Fault::CutAfter(bytes)) => (*bytes, usize::MAX),
        Some(Fault::Dribble(bytes)) => (usize::MAX, *bytes),
        Some(Fault::Throttle(rate)) => (usize::MAX, rate.div_ceil(20)),
        _ => (usize::MAX, usize::MAX),
    };
    while allowance > 0 {
        match pieces.recv().unwrap_or(Piece::Broken) {
            Piece::Bytes(mut bytes) => {
                bytes.truncate(allowance);
                allowance -= bytes.len();
                for chunk in bytes.chunks(chunk_size) {
                    if let Some(Fault::Delay(time)) = fault {
                        thread::sleep(*time);
                    }
                    send(client, &[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat())?;
                    if let Some(Fault::Throttle(rate)) = fault {
                        thread::sleep(Duration::from_secs_f64(chunk.len() as f64 / *rate as f64));
                    }
                }
            }
            // A body that is shorter than the allowance still meets its fault.
            Piece::End if matches!(fault, Some(Fault::StallAfter(_) | Fault::CutAfter(_))) => break,
            Piece::End => return send(client, b"0\r\n\r\n"),
            Piece::Broken => return Err(io::ErrorKind::ConnectionAborted.into()),
            Piece::Silence => return stall(client),
        }
    }
    match fault {
        Some(Fault::StallAfter(_)) => stall(client),
        _ => Err(io::ErrorKind::ConnectionAborted.into()),
    }
}

fn send(client: &mut Downstream, bytes: &[u8]) -> io::Result<()> {
    client.get_mut().write_all(bytes)?;
    client.get_mut().flush()
}

/// Says nothing until the client leaves or the connection is cut.
fn stall(client: &mut Downstream) -> io::Result<()> {
    io::copy(client, &mut io::sink())?;
    Err(io::ErrorKind::ConnectionAborted.into())
}

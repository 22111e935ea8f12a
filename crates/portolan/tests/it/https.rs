//! A small HTTPS server on loopback, for the servers that Portolan calls.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::Value;

pub(crate) enum Answer {
    Json(Value),
    Unavailable,
    Never,
}

/// Gives its URL and its certificate. `handler` gets each request's path, body and Authorization header.
pub(crate) fn serve(handler: impl Fn(&str, &[u8], Option<&str>) -> Answer + Send + Sync + 'static) -> (String, String) {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let provider = portolan_testkit::crypto_provider();
    let tls = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let tls = tls.with_no_client_auth();
    let tls = Arc::new(tls.with_single_cert(vec![identity.cert.der().clone()], identity.signing_key.into()).unwrap());
    let (listener, handler) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(handler));
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let stream = StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket);
            let handler = Arc::clone(&handler);
            std::thread::spawn(move || answer(stream, &*handler));
        }
    });
    (url, identity.cert.pem())
}

fn answer(
    stream: StreamOwned<ServerConnection, TcpStream>,
    handler: &impl Fn(&str, &[u8], Option<&str>) -> Answer,
) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let head: Vec<_> = (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some(path) = head.first().and_then(|line| line.split([' ', '?']).nth(1)) else { return Ok(()) };
    let header = |wanted: &str| {
        head.iter()
            .find_map(|line| line.split_once(": ").filter(|(name, _)| name.eq_ignore_ascii_case(wanted)))
            .map(|it| it.1)
    };
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut body)?;
    let (status, text) = match handler(path, &body, header("authorization")) {
        Answer::Json(document) => ("200 OK", document.to_string()),
        Answer::Unavailable => ("503 Service Unavailable", String::new()),
        Answer::Never => return stream.read_to_end(&mut body).map(drop),
    };
    let headers = format!("connection: close\r\ncontent-type: application/json\r\ncontent-length: {}", text.len());
    write!(stream.get_mut(), "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{text}")?;
    stream.get_mut().flush()?;
    stream.read_to_end(&mut body).map(drop)
}

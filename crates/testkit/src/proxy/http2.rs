//! The proxy declines HTTP/2, except to stage a fault of it.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::thread;

use rustls::{ServerConfig, ServerConnection, StreamOwned};

/// An empty SETTINGS frame, and a GOAWAY with the code HTTP_1_1_REQUIRED.
const REFUSAL: &[u8] = b"\0\0\0\x04\0\0\0\0\0\0\0\x08\x07\0\0\0\0\0\0\0\0\0\0\0\0\x0d";

/// Looks for it among the protocols of the ClientHello, which stays unread.
pub(super) fn is_offered(client: &TcpStream) -> io::Result<bool> {
    let mut hello = [0; 4096];
    let length = client.peek(&mut hello)?;
    Ok(hello[..length].windows(12).any(|protocols| protocols == b"\x02h2\x08http/1.1"))
}

pub(super) fn refuse(client: TcpStream, tls: &ServerConfig) -> io::Result<()> {
    let mut tls = tls.clone();
    tls.alpn_protocols = vec![b"h2".to_vec()];
    let mut client = StreamOwned::new(ServerConnection::new(Arc::new(tls)).map_err(io::Error::other)?, client);
    client.write_all(REFUSAL)?;
    client.flush()?;
    io::copy(&mut client, &mut io::sink()).map(drop)
}

/// Joins the client to the API server itself, until that has sent `bytes`.
pub(super) fn pass_through(mut client: TcpStream, server: &str, bytes: u64) -> io::Result<()> {
    let server = TcpStream::connect(server)?;
    let (mut requests, mut upstream) = (client.try_clone()?, server.try_clone()?);
    thread::spawn(move || {
        _ = io::copy(&mut requests, &mut upstream);
        upstream.shutdown(Shutdown::Both)
    });
    _ = io::copy(&mut server.take(bytes), &mut client);
    client.shutdown(Shutdown::Both)
}

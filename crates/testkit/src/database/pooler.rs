//! A real PgBouncer in front of a PostgreSQL server.

use std::net::TcpStream;
use std::sync::LazyLock;

use super::{DatabaseServer, Engine};
use crate::{Port, Process, tools};

pub struct Pooler {
    _process: Process,
    port: Port,
    server_address: String,
}

impl Pooler {
    /// In transaction mode, in front of [`DatabaseServer::shared`].
    pub fn shared() -> &'static Self {
        static POOLER: LazyLock<Pooler> =
            LazyLock::new(|| Pooler::start(DatabaseServer::shared(Engine::Postgres), "pool_mode = transaction"));
        &POOLER
    }

    /// It has the server's certificate and roles. It wipes a session after every transaction, so that whatever relies
    /// on one fails each time, and not only under load.
    pub fn start(server: &DatabaseServer, settings: &str) -> Self {
        let port = Port::reserve();
        let (own_port, server_port) = (port.number(), server.port.number());
        let text = format!(
            "[databases]
             * = host=127.0.0.1 port={server_port} auth_user=portolan application_name=portolan
             [pgbouncer]
             listen_addr = 127.0.0.1
             listen_port = {own_port}
             unix_socket_dir =
             auth_type = scram-sha-256
             auth_file = pooler-users
             client_tls_sslmode = allow
             client_tls_cert_file = tls.crt
             client_tls_key_file = tls.key
             max_client_conn = 300
             server_idle_timeout = 2
             server_reset_query_always = 1
             {settings}\n"
        );
        server.give_file("pooler-users", &format!("\"portolan\" \"{}\"\n", server.password));
        let file = server.give_file(&format!("pooler-{own_port}.ini"), &text);
        let program = tools::pgbouncer().expect("pgbouncer is installed, as `cargo xtask test` sees to");
        let mut process = Process::spawn(server.command_at(program).arg(&file), &file.with_extension("log"));
        process.wait_until(|| TcpStream::connect(port.address())).unwrap_or_else(|error| panic!("{error}"));
        Self { _process: process, port, server_address: server.port.address() }
    }

    /// The way through the pooler to the database at `url`.
    pub fn url(&self, url: &str) -> String {
        url.replacen(&self.server_address, &self.port.address(), 1)
    }

    pub fn is_at(&self, url: &str) -> bool {
        url.contains(&format!("@{}/", self.port.address()))
    }
}

//! The URL of a database server. PostgreSQL and MySQL take the same one, with libpq's names for its options.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use url::{Host, Url};

use super::tls::{SslMode, Tls, WRONG_NAME};
use crate::{Result, StoreError};

const OPTIONS: &str = "host, user, password, sslmode, sslrootcert, sslcert, sslkey, connect_timeout, pool_size, application_name and options";

/// Has no `Debug`, for its password.
pub(crate) struct Address {
    /// A path stands for a Unix socket.
    pub(super) host: String,
    pub(super) port: u16,
    pub(super) user: String,
    pub(super) password: Option<String>,
    pub(super) database: String,
    pub(super) tls: Tls,
    pub(super) connect_timeout: Duration,
    pub(super) readers: usize,
    pub(super) application_name: String,
    /// PostgreSQL's settings for the session, such as `-c search_path=portolan`.
    pub(super) options: Option<String>,
}

impl Address {
    /// No error quotes the URL.
    pub(crate) fn parse(url: &str, default_port: u16) -> Result<Self> {
        let refuse = |cause: &str| StoreError::Address(cause.to_owned());
        let url = Url::parse(url)
            .map_err(|error| refuse(&format!("{error}; write marks in a password as %2F and the like")))?;
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut address = Self {
            host: match url.host() {
                Some(Host::Ipv6(address)) => address.to_string(),
                other => other.map_or("localhost".to_owned(), |host| decode(&host.to_string())),
            },
            port: url.port().unwrap_or(default_port),
            user: decode(url.username()),
            password: url.password().map(decode),
            database: decode(url.path().trim_start_matches('/')),
            tls: Tls::default(),
            connect_timeout: Duration::from_secs(10),
            readers: 8,
            application_name: "portolan".to_owned(),
            options: None,
        };
        for (name, value) in url.query_pairs() {
            let number = |least| {
                let number = value.parse().ok().filter(|number: &u16| *number >= least);
                number.ok_or_else(|| refuse(&format!("{name} must be a whole number of at least {least}")))
            };
            match &*name {
                "host" => address.host = value.into(),
                "user" => address.user = value.into(),
                "password" => address.password = Some(value.into()),
                "sslmode" => address.tls.mode = Some(SslMode::parse(&value).map_err(refuse)?),
                "sslrootcert" => address.tls.authorities = Some(PathBuf::from(&*value)),
                "sslcert" => address.tls.certificate = Some(PathBuf::from(&*value)),
                "sslkey" => address.tls.key = Some(PathBuf::from(&*value)),
                "connect_timeout" => address.connect_timeout = Duration::from_secs(number(1)?.into()),
                // One connection writes.
                "pool_size" => address.readers = usize::from(number(3)?) - 1,
                "application_name" => address.application_name = value.into(),
                "options" => address.options = Some(value.into()),
                _ => return Err(refuse(&format!("it has an unknown option; the options are {OPTIONS}"))),
            }
        }
        if address.user.is_empty() || address.database.is_empty() {
            return Err(refuse(&format!(
                "it needs a user and a database, as in {}://USER:PASSWORD@HOST/DATABASE",
                url.scheme()
            )));
        }
        let is_loopback = address.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        address.tls.is_local = is_loopback || address.is_socket() || address.host.eq_ignore_ascii_case("localhost");
        Ok(address)
    }

    pub(super) fn is_socket(&self) -> bool {
        self.host.starts_with('/')
    }

    pub(super) fn place(&self) -> String {
        format!("the database {} at {}:{}", self.database, self.host, self.port)
    }

    pub(super) fn unreachable(&self, cause: impl ToString) -> StoreError {
        StoreError::Open { place: self.place(), cause: cause.to_string() }
    }

    /// For a connection that failed. The drivers tell a failure of TLS from others in words only.
    pub(super) fn refused(&self, cause: &str) -> StoreError {
        let way_out = if cause.contains(WRONG_NAME) {
            "use a host name that the certificate has, or add sslmode=verify-ca to the URL to check only its authority"
        } else if cause.contains("invalid peer certificate") {
            "add sslrootcert=FILE to the URL, with the authority that signed it, or sslmode=require alone to encrypt \
             with no check"
        } else if cause.contains("does not support TLS") || cause.contains("does not have this capability") {
            "turn TLS on at the server, or add sslmode=disable to the URL to send everything in the clear"
        } else {
            return self.unreachable(cause);
        };
        self.unreachable(format!(
            "{cause}; {way_out} (in --storage-config, sslMode and sslRootCertFile or the dsn say so)"
        ))
    }
}

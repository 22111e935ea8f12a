//! PostgreSQL.

mod confined;
mod wire;

use std::cell::RefCell;
use std::error::Error as _;
use std::fmt::Write as _;
use std::time::Duration;

use foldhash::HashMap;
use futures_util::FutureExt;
use tokio::runtime::Handle;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Config, Statement, config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::SslMode;
use super::{Access, Address, Backend, Connection, Dialect, EachRow, Row, Value, placeholders};
use crate::{Result, StoreError};

const SETTINGS: &str = "SET TIME ZONE 'UTC'; SET standard_conforming_strings = on; SET jit = off";
/// A process that is paused while it holds the lock loses its session, so that the others can go on.
const BEGIN_WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s';
                           SELECT 1 FROM portolan FOR UPDATE";
const PREPARED_STATEMENTS: usize = 256;

pub(crate) struct Postgres(Address);

impl Postgres {
    pub(crate) fn at(url: &str) -> Result<Self> {
        Address::parse(url, 5432).map(Self)
    }

    fn session(&self) -> Result<Session> {
        let address = &self.0;
        let mut config = Config::new();
        config.host(&address.host).port(address.port).user(&address.user).dbname(&address.database);
        config.application_name(&address.application_name).options(address.options.as_deref().unwrap_or_default());
        config.keepalives_idle(Duration::from_secs(10)).tcp_user_timeout(Duration::from_secs(30));
        config.ssl_mode(match address.tls.mode() {
            mode if mode == SslMode::Disable || address.is_socket() => config::SslMode::Disable,
            SslMode::Prefer => config::SslMode::Prefer,
            _ => config::SslMode::Require,
        });
        address.password.iter().for_each(|password| _ = config.password(password));

        let tls = MakeRustlsConnect::new(address.tls.client_config().map_err(|cause| address.unreachable(cause))?);
        let runtime = Handle::current();
        let (client, traffic) = runtime
            .block_on(tokio::time::timeout(address.connect_timeout, config.connect(tls)))
            .map_err(|_| address.unreachable("it did not answer in time"))?
            .map_err(|error| address.unreachable(describe(&error)))?;
        runtime.spawn(traffic);
        let session = Session { client, runtime, prepared: RefCell::default() };
        session.execute_script(SETTINGS)?;
        Ok(session)
    }
}

impl Backend for Postgres {
    fn connect(&self, _: Access) -> Result<Box<dyn Connection>> {
        Ok(Box::new(self.session()?))
    }

    fn migrations(&self) -> &'static [&'static str] {
        &[include_str!("0001.sql")]
    }

    fn readers(&self) -> usize {
        self.0.readers
    }

    fn place(&self) -> String {
        self.0.place()
    }
}

/// Leaves out the server's detail, which may quote a row.
fn describe(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        let denied = error.code() == Some(&SqlState::INSUFFICIENT_PRIVILEGE);
        Self::Database(describe(&error) + if denied { "; the role in --storage must own the database" } else { "" })
    }
}

struct Session {
    client: Client,
    runtime: Handle,
    prepared: RefCell<HashMap<String, Statement>>,
}

impl Session {
    fn prepare(&self, sql: &str) -> Result<Statement> {
        let mut prepared = self.prepared.borrow_mut();
        if let Some(statement) = prepared.get(sql) {
            return Ok(statement.clone());
        }
        let mut native = String::new();
        placeholders::rewrite(sql, &mut native, |native, number| _ = write!(native, "${number}"));
        let statement = self.runtime.block_on(self.client.prepare(&native))?;
        if prepared.len() >= PREPARED_STATEMENTS {
            prepared.clear();
        }
        prepared.insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }
}

impl Connection for Session {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn execute(&self, sql: &str, values: &[Value<'_>]) -> Result<u64> {
        let statement = self.prepare(sql)?;
        Ok(self.runtime.block_on(self.client.execute_raw(&statement, values.iter().map(wire::Parameter)))?)
    }

    fn execute_script(&self, sql: &str) -> Result<()> {
        Ok(self.runtime.block_on(self.client.batch_execute(sql))?)
    }

    /// The first poll sends it, and the driver passes over an answer that nobody waits for.
    fn send_script(&self, sql: &str) -> Result<()> {
        Ok(self.client.batch_execute(sql).now_or_never().unwrap_or(Ok(()))?)
    }

    fn query(&self, sql: &str, values: &[Value<'_>], each: EachRow<'_>) -> Result<()> {
        let statement = self.prepare(sql)?;
        let parameters: Vec<_> = values.iter().map(wire::Parameter).collect();
        let parameters: Vec<_> = parameters.iter().map(|each| each as &(dyn ToSql + Sync)).collect();
        for row in self.runtime.block_on(self.client.query(&statement, &parameters))? {
            let cells: Vec<Value<'_>> = (0..row.len()).map(|column| row.try_get(column)).collect::<Result<_, _>>()?;
            if each(Row(&cells))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn begin(&self, access: Access) -> Result<()> {
        self.execute_script(match access {
            Access::Read => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
            Access::Write | Access::DurableWrite => BEGIN_WRITE,
        })
    }

    fn migrating(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.execute_script(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s';
             SELECT pg_advisory_xact_lock(hashtext('portolan'))",
        )?;
        work()?;
        self.commit()
    }

    fn tables(&self) -> Result<Vec<String>> {
        let select = "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()";
        (self as &dyn Connection).all(select, &[], |row| row.get(0))
    }

    fn size(&self) -> Result<u64> {
        let select = "SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
                      WHERE relkind = 'r' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())";
        (self as &dyn Connection).scalar(select, &[]).map(i64::cast_unsigned)
    }

    fn erase_remnants(&self) -> Result<()> {
        self.execute_script("VACUUM FULL resources, changes, dictionaries")
    }
}

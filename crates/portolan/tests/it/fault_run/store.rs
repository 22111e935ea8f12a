//! An installation's database, and what is done to it behind its back.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use portolan_testkit::{DatabaseServer, Engine, Portolan};

use super::cluster::NAMES;
use crate::stored;

const CONVERTING: &str = "converting the store";

pub(super) enum Store {
    Sqlite,
    Postgres { server: Box<DatabaseServer>, url: String },
}

impl Store {
    pub(super) fn new(is_postgres: bool) -> Self {
        if !is_postgres {
            return Self::Sqlite;
        }
        // Only the process crashes, so what it wrote need not reach the disk.
        let server = Box::new(DatabaseServer::start(Engine::Postgres, &["--fsync=off"]));
        Self::Postgres { url: server.create_database(), server }
    }

    pub(super) fn name(&self) -> &'static str {
        if self.server().is_some() { "PostgreSQL" } else { "SQLite" }
    }

    pub(super) fn server(&self) -> Option<&DatabaseServer> {
        if let Self::Postgres { server, .. } = self { Some(server) } else { None }
    }

    /// As the manual says to, while `owner` runs.
    pub(super) fn back_up(&self, owner: &Portolan) -> Vec<u8> {
        if let Self::Postgres { server, url } = self {
            return server.dump(url).into_bytes();
        }
        let output = owner.command().args(["backup", "-", "--data-dir"]).arg(owner.data_dir()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// On SQLite, `owner` must be stopped.
    pub(super) fn restore(&self, owner: &Portolan, backup: &[u8]) {
        if let Self::Postgres { server, url } = self {
            return server.replace(url, str::from_utf8(backup).unwrap());
        }
        ["-wal", "-shm"].iter().for_each(|end| _ = fs::remove_file(owner.data_dir().join(format!("portolan.db{end}"))));
        fs::write(owner.data_dir().join("portolan.db"), backup).unwrap();
    }

    /// Gives the stopped `owner` a store of the released format, kills it while it migrates that, and starts it again.
    /// It must then answer as the release did. Returns whether the kill came before the migration's end.
    pub(super) fn kill_migration(&self, owner: &mut Portolan, delay: Duration) -> bool {
        let (backup, answers) = stored::kept(if self.server().is_some() { "postgres-1" } else { "sqlite-4" });
        self.restore(owner, &backup);
        let was_cut_short = match self {
            Self::Sqlite => {
                let earlier = owner.log().matches(CONVERTING).count();
                owner.kill_while_starting(|printed| {
                    printed.contains(CONVERTING).then(|| thread::sleep(delay)).is_some()
                });
                owner.restart();
                owner.log().matches(CONVERTING).count() == earlier + 2
            }
            Self::Postgres { server, url } => {
                // The migration alters this table last, so a reader of it holds that up midway.
                let mut reader = server.shell(url).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
                reader.stdin.as_ref().unwrap().write_all(b"BEGIN; SELECT count(*) FROM changes;\n").unwrap();
                BufReader::new(reader.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
                owner
                    .kill_while_starting(|_| server.run(url, "SELECT count(*) FROM pg_locks WHERE NOT granted") != "0");
                reader.wait().unwrap();
                let format = server.run(url, "SELECT format FROM portolan");
                owner.restart();
                format == "1"
            }
        };
        for (path, expected) in answers {
            let others = format!("labelSelector=search.clusterpedia.io/clusters+notin+({})", NAMES.join(","));
            let own = format!("{path}{}{others}", if path.contains('?') { '&' } else { '?' });
            let path = if path.contains("config.portolan.dev") { path } else { own };
            assert_eq!(stored::items(owner, &path), expected, "{path}");
        }
        was_cut_short
    }
}

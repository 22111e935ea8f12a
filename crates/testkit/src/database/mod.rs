//! Real database servers on loopback, with TLS and passwords.

mod pooler;

use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs};

use parking_lot::Mutex;
use rustix::process::Signal;

pub use self::pooler::Pooler;
use crate::certificates::Authority;
use crate::{Folder, Port, Process, tools};

/// Names a `mariadbd` to test with in place of MySQL. conda-forge has none.
const MARIADB_VARIABLE: &str = "PORTOLAN_MARIADB";

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Postgres,
    MySql,
}

pub struct DatabaseServer {
    engine: Engine,
    process: Mutex<Option<Process>>,
    password: String,
    flags: Vec<String>,
    databases: AtomicU32,
    port: Port,
    folder: Folder,
}

impl DatabaseServer {
    /// One server for all the tests of a process, each of which makes a database of its own. Do not stop it.
    pub fn shared(engine: Engine) -> &'static Self {
        // Nothing here has to outlast the machine.
        static POSTGRES: LazyLock<DatabaseServer> =
            LazyLock::new(|| DatabaseServer::start(Engine::Postgres, &["--fsync=off", "--max_connections=300"]));
        static MYSQL: LazyLock<DatabaseServer> = LazyLock::new(|| {
            DatabaseServer::start(Engine::MySql, &["--innodb-flush-log-at-trx-commit=0", "--skip-log-bin"])
        });
        match engine {
            Engine::Postgres => &POSTGRES,
            Engine::MySql => &MYSQL,
        }
    }

    pub fn start(engine: Engine, flags: &[&str]) -> Self {
        let server = Self {
            engine,
            process: Mutex::default(),
            password: format!("{:032x}", fastrand::u128(..)),
            flags: flags.iter().map(|&flag| flag.to_owned()).collect(),
            databases: AtomicU32::default(),
            port: Port::reserve(),
            folder: Folder::create(),
        };
        let authority = Authority::new("database-ca");
        let identity = authority.server();
        let user = format!("CREATE USER IF NOT EXISTS portolan IDENTIFIED BY '{}';\n", server.password);
        let grant = format!("FLUSH PRIVILEGES;\n{user}GRANT ALL ON *.* TO portolan WITH GRANT OPTION;\n");
        let files = [("ca.crt", authority.pem()), ("tls.crt", identity.certificate), ("tls.key", identity.key)];
        let files = files.into_iter().chain([("password", server.password.clone()), ("users.sql", grant)]);
        files.for_each(|(name, content)| _ = server.give_file(name, &content));
        server.give(server.folder.path().into(), 0o700);
        server.initialise();
        server.resume();
        server
    }

    /// Makes an empty database, and returns its URL.
    pub fn create_database(&self) -> String {
        let name = format!("test{}", self.databases.fetch_add(1, Ordering::Relaxed));
        self.run("", &format!("CREATE DATABASE {name}"));
        let scheme = if self.engine == Engine::Postgres { "postgres" } else { "mysql" };
        format!("{scheme}://portolan:{}@{}/{name}", self.password, self.port.address())
    }

    /// Makes a role that has no rights, and returns its name and its URL for the database at `url`.
    pub fn create_role(&self, url: &str) -> (String, String) {
        let name = format!("role{}", self.databases.fetch_add(1, Ordering::Relaxed));
        let with = if self.engine == Engine::Postgres { "PASSWORD" } else { "IDENTIFIED BY" };
        self.run("", &format!("CREATE USER {name} {with} '{}'", self.password));
        let url = url.replacen("//portolan:", &format!("//{name}:"), 1);
        (name, url)
    }

    /// Makes a copy of a database that nothing is using, as restoring a backup would, and returns its URL.
    pub fn copy_database(&self, url: &str) -> String {
        self.restore(&self.dump(url))
    }

    /// The database at `url` as SQL, from the server's own backup program.
    pub fn dump(&self, url: &str) -> String {
        let mut dump = self.client(if self.engine == Engine::Postgres { "pg_dump" } else { "mysqldump" }, url);
        if self.engine == Engine::MySql {
            dump.args(["--single-transaction", "--hex-blob", "--set-gtid-purged=OFF", "--column-statistics=0"]);
        }
        succeed(&mut dump)
    }

    /// Makes a database from a [`dump`](Self::dump), and returns its URL.
    pub fn restore(&self, dump: &str) -> String {
        let copy = self.create_database();
        let file = self.folder.write(database_in(&copy), dump);
        succeed(self.shell(&copy).stdin(fs::File::open(file).expect("the dump was written")));
        copy
    }

    /// Puts a [`dump`](Self::dump) in place of the PostgreSQL database at `url`, whose clients lose their connections.
    pub fn replace(&self, url: &str, dump: &str) {
        let copy = self.restore(dump);
        self.run("", &format!("DROP DATABASE {} WITH (FORCE)", database_in(url)));
        self.run("", &format!("ALTER DATABASE {} RENAME TO {}", database_in(&copy), database_in(url)));
    }

    /// The folder with the tables of the database at `url`, once they have been written out.
    pub fn flushed_folder(&self, url: &str) -> PathBuf {
        if self.engine == Engine::Postgres {
            self.run(url, "CHECKPOINT");
            let id = self.run(url, "SELECT oid FROM pg_database WHERE datname = current_database()");
            return self.folder.join("data").join("base").join(id);
        }
        let tables = self.run(url, "SHOW TABLES").lines().collect::<Vec<_>>().join("`, `");
        self.run(url, &format!("FLUSH TABLES `{tables}` FOR EXPORT"));
        self.folder.join("data").join(database_in(url))
    }

    /// Runs SQL with the server's own client, in the database at `url`, and returns what that prints.
    pub fn run(&self, url: &str, sql: &str) -> String {
        succeed(self.shell(url).arg(if self.engine == Engine::Postgres { "-c" } else { "-e" }).arg(sql))
            .trim()
            .to_owned()
    }

    /// The same database, at an address that is not loopback's, and is not in the certificate. A connection to it still
    /// goes to 127.0.0.1.
    pub fn as_another_host(url: &str) -> String {
        url.replacen("@127.0.0.1:", "@0.0.0.0:", 1)
    }

    /// The authority that signed the server's certificate, which is for `localhost` and `127.0.0.1`.
    pub fn authority_file(&self) -> PathBuf {
        self.folder.join("ca.crt")
    }

    pub fn pid(&self) -> u32 {
        self.process.lock().as_ref().expect("the server runs").pid()
    }

    /// Ends it as a crash would, with its clients still connected.
    pub fn stop(&self) {
        if let Some(mut process) = self.process.lock().take() {
            process.end_with(self.last_signal().0);
        }
    }

    pub fn resume(&self) {
        let port = self.port.number().to_string();
        let mut server = match self.engine {
            Engine::Postgres => {
                let mut server = self.command("postgres");
                server.args(["-D", "data", "-h", "127.0.0.1", "-p", &port, "--unix_socket_directories=", "--ssl=on"]);
                server.args(["--ssl_cert_file=../tls.crt", "--ssl_key_file=../tls.key"]);
                server
            }
            Engine::MySql => {
                let mut server = self.mysql_server();
                server.args([
                    "--bind-address=127.0.0.1",
                    "--port",
                    &port,
                    "--loose-mysqlx=OFF",
                    "--performance-schema=OFF",
                ]);
                let files =
                    [("socket", "socket"), ("init-file", "users.sql"), ("ssl-cert", "tls.crt"), ("ssl-key", "tls.key")];
                server.args(files.map(|(flag, name)| format!("--{flag}={}", self.folder.join(name).display())));
                server
            }
        };
        let mut process =
            Process::spawn(server.args(&self.flags), &self.folder.join("log")).when_orphaned(self.last_signal().1);
        let answers = || self.shell("").output().is_ok_and(|output| output.status.success());
        process.wait_until(answers).unwrap_or_else(|error| panic!("{error}"));
        *self.process.lock() = Some(process);
    }

    /// Unlike `KILL`, `QUIT` lets PostgreSQL end its other processes and free its shared memory.
    fn last_signal(&self) -> (Signal, &'static str) {
        if self.engine == Engine::Postgres { (Signal::QUIT, "QUIT") } else { (Signal::KILL, "KILL") }
    }

    fn initialise(&self) {
        match (self.engine, env::var_os(MARIADB_VARIABLE).map(PathBuf::from)) {
            (Engine::Postgres, _) => {
                let options =
                    ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync", "--pwfile=password"];
                succeed(self.command("initdb").args(["-D", "data", "-U", "portolan"]).args(options))
            }
            (Engine::MySql, None) => succeed(self.mysql_server().arg("--initialize")),
            (Engine::MySql, Some(_)) => {
                let data = format!("--datadir={}", self.folder.join("data").display());
                succeed(Command::new("mariadb-install-db").args(["--no-defaults", &data, "--skip-test-db"]))
            }
        };
    }

    fn mysql_server(&self) -> Command {
        let mut server = env::var_os(MARIADB_VARIABLE).map_or_else(|| self.command("mysqld"), Command::new);
        server.arg("--no-defaults").arg(format!("--datadir={}", self.folder.join("data").display()));
        server.args(rustix::process::geteuid().is_root().then_some("--user=root"));
        server
    }

    fn other_user(&self) -> Option<u32> {
        (self.engine == Engine::Postgres && rustix::process::geteuid().is_root()).then_some(NOBODY)
    }

    fn give(&self, path: PathBuf, mode: u32) -> PathBuf {
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).expect("the file is ours");
        chown(&path, self.other_user(), self.other_user()).expect("the server's user can be given its files");
        path
    }

    fn give_file(&self, name: &str, content: &str) -> PathBuf {
        self.give(self.folder.write(name, content), 0o600)
    }

    fn command(&self, program: &str) -> Command {
        self.command_at(tools::program(program))
    }

    fn command_at(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.folder.path());
        self.other_user().into_iter().for_each(|user| _ = command.uid(user).gid(user));
        command
    }

    fn client(&self, program: &str, url: &str) -> Command {
        let (mut client, port, database) = (self.command(program), self.port.number().to_string(), database_in(url));
        if self.engine == Engine::Postgres {
            client.args(["-h", "127.0.0.1", "-p", &port, "-U", "portolan", "-d"]).env("PGPASSWORD", &self.password);
            client.arg(if database.is_empty() { "postgres" } else { database });
        } else {
            client
                .args(["--no-defaults", "-h", "127.0.0.1", "-P", &port, "-u", "portolan"])
                .env("MYSQL_PWD", &self.password);
            client.arg("--default-character-set=utf8mb4").args(Some(database).filter(|name| !name.is_empty()));
        }
        client
    }

    /// The server's own client, which reads SQL from its input and prints bare values.
    pub fn shell(&self, url: &str) -> Command {
        let (program, options): (_, &[_]) = match self.engine {
            Engine::Postgres => ("psql", &["-XqAt", "--set=ON_ERROR_STOP=1"]),
            Engine::MySql => ("mysql", &["--batch", "--raw", "--skip-column-names"]),
        };
        let mut shell = self.client(program, url);
        shell.args(options);
        shell
    }
}

impl Drop for DatabaseServer {
    fn drop(&mut self) {
        self.stop();
    }
}

fn database_in(url: &str) -> &str {
    let path = url.split('?').next().unwrap_or_default();
    path.rsplit('/').next().unwrap_or_default()
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program()));
    assert!(output.status.success(), "{:?} failed: {}", command.get_program(), String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

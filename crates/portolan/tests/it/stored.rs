//! Backups: one taken now is restored, and one of each format so far still opens whole.
//!
//! After a change of format, `PORTOLAN_WRITE_STORES=1` adds the new one to `tests/data/stores`. Never replace one there.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use portolan_testkit::{DatabaseServer, Engine, FLEET, Folder, Portolan, PortolanBuilder};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::fixtures::*;

const STORES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/stores");
const DEFINITIONS: &str = "/apis/config.portolan.dev/v1alpha1/collections";

/// The items that each path gave.
pub(crate) type Answers = BTreeMap<String, Value>;

enum Database {
    Sqlite(Folder),
    Server(&'static DatabaseServer, String),
}

impl Database {
    fn create(engine: Option<Engine>, backup: Option<&[u8]>) -> Self {
        let Some(server) = engine.map(DatabaseServer::shared) else {
            let folder = Folder::create();
            backup.map(|backup| folder.write("store.db", backup));
            return Self::Sqlite(folder);
        };
        let restore = |backup| server.restore(str::from_utf8(backup).unwrap());
        Self::Server(server, backup.map_or_else(|| server.create_database(), restore))
    }

    fn portolan(&self) -> PortolanBuilder {
        let url = match self {
            Self::Sqlite(folder) => format!("sqlite://{}", folder.join("store.db").display()),
            Self::Server(_, url) => url.clone(),
        };
        Portolan::builder(PROGRAM).args(["--storage", &url, "--no-default-context", "--history-age=36500d"])
    }

    /// As the manual says to, while Portolan runs. Also gives the format.
    fn back_up(&self, running: &Portolan) -> (Vec<u8>, String) {
        const FORMAT: &str = "SELECT format FROM portolan";
        match self {
            Self::Sqlite(folder) => {
                let (store, backup) = (Connection::open(folder.join("store.db")).unwrap(), folder.join("backup.db"));
                let storage = format!("--storage=sqlite://{}", folder.join("store.db").display());
                assert!(running.command().args(["backup", &storage]).arg(&backup).status().unwrap().success());
                let format: i64 = store.query_row(FORMAT, [], |row| row.get(0)).unwrap();
                (fs::read(backup).unwrap(), format.to_string())
            }
            Self::Server(server, url) => (server.dump(url).into_bytes(), server.run(url, FORMAT)),
        }
    }
}

/// Enough for the log to train a dictionary, and to hold both whole states and differences.
fn objects(edition: usize) -> Vec<Value> {
    let map = |number: usize| config_map(&format!("map-{number}"), &format!("{number} of {edition}; ").repeat(120));
    let secret = object("v1", "Secret", "token", json!({"data": {"key": "aHVudGVyMg=="}}));
    let widget = object("example.com/v1", "Widget", "odd", json!({"spec": {"text": "\u{0} é 🦀", "ratio": 0.1}}));
    (edition..60 + edition).map(map).chain([secret, widget, owned_by(pod("web-1", "web"), "web")]).collect()
}

fn fill(database: &Database) -> (Snapshots, Answers) {
    let snapshots = Snapshots::start_with(database.portolan(), &[("east", &objects(0)), ("west", &objects(0)[58..])]);
    let mut paths = vec![DEFINITIONS.to_owned(), format!("{QUERY}/changes?groups=*&names=map-1,map-30,map-61")];
    for edition in 1..=4 {
        paths.push(format!("{FLEET}/api/v1/configmaps?names=map-1,map-30,map-61&at={}", jiff::Timestamp::now()));
        snapshots.replace("east", &objects(edition));
    }
    let types = ["api/v1/configmaps", "api/v1/secrets", "api/v1/pods", "apis/example.com/v1/widgets"];
    paths.extend(types.map(|path| format!("{FLEET}/{path}")));
    let collection = json!({
        "apiVersion": "config.portolan.dev/v1alpha1", "kind": "Collection",
        "metadata": {"name": "web"}, "spec": {"resourceTypes": [{"group": "", "resource": "pods"}]},
    });
    snapshots.server.client().post(DEFINITIONS, &collection).ok();
    let answers: Answers = paths.into_iter().map(|path| (path.clone(), items(&snapshots.server, &path))).collect();
    assert!(answers.values().all(|items| !elements(items).is_empty()), "{answers:?}");
    (snapshots, answers)
}

/// Without line diffs, which are worked out from `old` and `new`, and which the first answers do not have.
pub(crate) fn items(server: &Portolan, path: &str) -> Value {
    let mut items = server.client().get(path).ok().json()["items"].take();
    let changes = items.as_array_mut().into_iter().flatten();
    for field in changes.filter_map(|change| change.get_mut("fields")?.as_array_mut()).flatten() {
        field.as_object_mut().unwrap().remove("diff");
    }
    blank_hashes(&mut items);
    items
}

/// Opening a store ties each to its object's name. The tests of `Ingest` hold the result to what the source gives.
fn blank_hashes(items: &mut Value) {
    let items = items.as_array_mut().into_iter().flatten();
    let hashes = items.filter_map(|item| item.pointer_mut("/metadata/annotations/portolan.dev~1redacted-hash"));
    hashes.filter(|hash| *hash != "").for_each(|hash| *hash = "some hash".into());
}

fn assert_opens(engine: Option<Engine>, backup: &[u8], answers: &Answers) {
    let database = Database::create(engine, Some(backup));
    let server = database.portolan().start();
    for (path, expected) in answers {
        assert_eq!(&items(&server, path), expected, "{path}");
    }
    server.client().delete(&format!("{DEFINITIONS}/web")).ok();
}

fn write_packed(path: &Path, content: &[u8]) {
    let mut file = GzEncoder::new(fs::File::create_new(path).unwrap(), Compression::best());
    file.write_all(content).unwrap();
    file.finish().unwrap();
}

fn read_packed(path: &Path) -> Vec<u8> {
    let mut content = Vec::new();
    let file = fs::File::open(path).unwrap_or_else(|_| panic!("add {} with PORTOLAN_WRITE_STORES=1", path.display()));
    GzDecoder::new(file).read_to_end(&mut content).unwrap();
    content
}

/// The kept backup of a format, such as `sqlite-4`, and what the release that wrote it answered.
pub(crate) fn kept(format: &str) -> (Vec<u8>, Answers) {
    let [backup, answers] =
        ["backup", "answers"].map(|part| read_packed(format!("{STORES}/{format}.{part}.gz").as_ref()));
    let mut answers: Answers = serde_json::from_slice(&answers).unwrap();
    answers.values_mut().for_each(blank_hashes);
    (backup, answers)
}

fn check(name: &str, engine: Option<Engine>, first_format: usize) {
    let database = Database::create(engine, None);
    let (running, answers) = fill(&database);
    let (backup, format) = database.back_up(&running.server);
    assert_opens(engine, &backup, &answers);

    let files = |format| ["backup", "answers"].map(|part| PathBuf::from(format!("{STORES}/{name}-{format}.{part}.gz")));
    let format: usize = format.parse().unwrap();
    if env::var_os("PORTOLAN_WRITE_STORES").is_some() && !files(format)[0].exists() {
        write_packed(&files(format)[0], &backup);
        write_packed(&files(format)[1], &serde_json::to_vec(&answers).unwrap());
    }
    for (backup, answers) in (first_format..=format).map(|format| kept(&format!("{name}-{format}"))) {
        assert_opens(engine, &backup, &answers);
    }
}

#[test]
fn a_pruned_store_of_format_4_opens_whole_after_a_kill_during_its_conversion() {
    let (folder, (backup, mut answers)) = (Folder::create(), kept("sqlite-4"));
    let store = folder.write("store.db", backup);
    // The log then starts at the second moment that is asked about, so most states have no entry of their own.
    let moments: Vec<_> = answers.keys().filter_map(|path| Some(path.split_once("at=")?.1.to_owned())).collect();
    answers.retain(|path, _| !path.ends_with(&moments[0]) && !path.contains("/changes"));
    let prune = format!(
        "UPDATE portolan SET log_floor = (SELECT max(revision) FROM changes WHERE time <= {});
         DELETE FROM changes WHERE revision <= (SELECT log_floor FROM portolan)",
        moments[1].parse::<jiff::Timestamp>().unwrap().as_microsecond()
    );
    Connection::open(&store).unwrap().execute_batch(&prune).unwrap();

    let mut serve = Command::new(PROGRAM);
    serve.env_clear().args([
        "serve",
        "--no-default-context",
        "--listen=127.0.0.1:0",
        "--web-listen=none",
        "--data-dir",
    ]);
    serve.arg(folder.path()).arg(format!("--storage=sqlite://{}", store.display()));
    let mut converting = serve.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(converting.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("converting the store")));
    converting.kill().and_then(|()| converting.wait()).unwrap();

    let database = Database::Sqlite(folder);
    let server = database.portolan().start();
    answers.iter().for_each(|(path, expected)| assert_eq!(&items(&server, path), expected, "{path}"));
}

#[test]
fn backups_of_sqlite_open_whole() {
    check("sqlite", None, 4);
}

#[test]
#[ignore = "needs a database server"]
fn backups_of_postgres_open_whole() {
    check("postgres", Some(Engine::Postgres), 1);
}

#[test]
#[ignore = "needs a database server"]
fn backups_of_mysql_open_whole() {
    check("mysql", Some(Engine::MySql), 1);
}

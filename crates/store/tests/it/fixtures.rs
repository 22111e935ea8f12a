//! Empty stores, writes to give them, and ways to read them back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use portolan_model::{
    Change, ClusterName, ClusterOrigin, Commit, Ingest, IngestRules, ObjectKey, Origin, Partition, Pruning,
    ResourceType, Revision, SourceVersion, Update,
};
use portolan_store::{Checkpoint, ClusterRecord, Retention, Store, StoreError, StoredType, Write};
use portolan_testkit::{DatabaseServer, Engine, Pooler};
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::mpsc;

pub(crate) const KEEP_ALL: Retention = Retention { max_age: SignedDuration::from_hours(10_000), max_bytes: u64::MAX };

/// Where one store lives. It can be opened again once its last handle is dropped.
pub(crate) enum Place {
    File(TempDir),
    Server(&'static DatabaseServer, String),
}

impl Place {
    pub(crate) fn sqlite() -> Self {
        Self::File(TempDir::new().unwrap())
    }

    pub(crate) fn on(engine: Engine) -> Self {
        let server = DatabaseServer::shared(engine);
        Self::Server(server, server.create_database())
    }

    /// PostgreSQL, behind PgBouncer in transaction mode.
    pub(crate) fn pooled() -> Self {
        let server = DatabaseServer::shared(Engine::Postgres);
        Self::Server(server, Pooler::shared().url(&server.create_database()))
    }

    pub(crate) fn file(&self) -> PathBuf {
        let Self::File(folder) = self else { panic!("only SQLite has a file") };
        folder.path().join("store.db")
    }

    pub(crate) fn url(&self) -> String {
        match self {
            Self::File(_) => format!("sqlite://{}", self.file().display()),
            Self::Server(_, url) => url.clone(),
        }
    }

    pub(crate) async fn try_open(&self) -> Result<Arc<dyn Store>, StoreError> {
        portolan_store::open(&self.url()).await
    }

    pub(crate) async fn open(&self) -> Arc<dyn Store> {
        self.try_open().await.unwrap()
    }

    /// As another program would. Only a server prints anything.
    pub(crate) fn run(&self, sql: &str) -> String {
        match self {
            Self::Server(server, url) => server.run(url, sql),
            Self::File(_) => Connection::open(self.file()).unwrap().execute_batch(sql).map(|()| String::new()).unwrap(),
        }
    }

    pub(crate) fn count(&self, select: &str) -> i64 {
        match self {
            Self::Server(..) => self.run(select).parse().unwrap(),
            Self::File(_) => Connection::open(self.file()).unwrap().query_row(select, [], |row| row.get(0)).unwrap(),
        }
    }

    /// Makes it seem that this much time has passed since every entry.
    pub(crate) fn age_log(&self, by: SignedDuration) {
        self.run(&format!("UPDATE changes SET time = time - {}", by.as_micros()));
    }

    /// The store must be closed.
    pub(crate) fn back_up(&self) -> Self {
        match self {
            Self::Server(server, url) => Self::Server(server, server.copy_database(url)),
            Self::File(folder) => {
                let copy = TempDir::new().unwrap();
                for file in std::fs::read_dir(folder.path()).unwrap().map(Result::unwrap) {
                    std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
                }
                Self::File(copy)
            }
        }
    }
}

/// A new back end joins the suite by adding its place here. The servers count as ignored tests do.
pub(crate) fn on_each_back_end(test: impl AsyncFn(Place)) {
    let run = |place| tokio::runtime::Runtime::new().unwrap().block_on(test(place));
    run(Place::sqlite());
    if std::env::args().any(|argument| argument == "--include-ignored") {
        on_each_server(&test);
    }
}

pub(crate) fn on_each_server(test: impl AsyncFn(Place)) {
    let places = [
        ("PostgreSQL", Place::on(Engine::Postgres)),
        ("PgBouncer", Place::pooled()),
        ("MySQL", Place::on(Engine::MySql)),
    ];
    for (name, place) in places {
        eprintln!("on {name}");
        tokio::runtime::Runtime::new().unwrap().block_on(test(place));
    }
}

/// One cluster's objects of one core type.
pub(crate) struct Kind {
    pub(crate) partition: Arc<Partition>,
    pub(crate) resource_type: ResourceType,
    pub(crate) rules: IngestRules,
}

impl Kind {
    pub(crate) fn new(cluster: &str, kind: &str) -> Self {
        let resource_type = ResourceType {
            version: "v1".into(),
            resource: format!("{}s", kind.to_lowercase()),
            kind: kind.into(),
            namespaced: true,
            ..ResourceType::default()
        };
        let (cluster, resource) = (ClusterName::new(cluster).unwrap(), resource_type.group_resource());
        let partition = Arc::new(Partition { cluster, resource, extra_version: None });
        Self { partition, resource_type, rules: IngestRules::new([7; 32]) }
    }

    pub(crate) fn declare(&self) -> [Write; 2] {
        let record = ClusterRecord::new(self.partition.cluster.clone(), ClusterOrigin::Flag, "https://source".into());
        let declaration = Write::DeclareType {
            partition: Arc::clone(&self.partition),
            resource_type: Arc::new(self.resource_type.clone()),
            pruning: Pruning::new(&self.partition.resource, &self.rules),
        };
        [Write::SaveCluster(record), declaration]
    }

    /// `name` is `NAMESPACE/NAME`.
    pub(crate) fn put(&self, name: &str, value: &str) -> Write {
        let ObjectKey { namespace, name } = key(name);
        self.put_object(&json!({"metadata": {"namespace": namespace, "name": name}, "data": {"value": value}}))
    }

    pub(crate) fn put_object(&self, object: &Value) -> Write {
        let ingest = Ingest::new(&self.partition.cluster, &self.resource_type, &self.rules);
        let object = Arc::new(ingest.object(object.to_string().as_bytes()).unwrap());
        Write::Put { partition: Arc::clone(&self.partition), object, origin: Origin::Watch }
    }

    pub(crate) fn delete(&self, name: &str) -> Write {
        Write::Delete { partition: Arc::clone(&self.partition), key: key(name), origin: Origin::Watch }
    }

    pub(crate) fn sweep(&self, namespace: &str, listed: &[&str]) -> Write {
        let listed = listed.iter().map(|name| key(name)).collect();
        Write::Sweep { partition: Arc::clone(&self.partition), namespace: namespace.into(), listed }
    }

    pub(crate) fn checkpoint(&self, namespace: &str, version: Option<&str>) -> Write {
        let checkpoint =
            version.map(|version| Checkpoint { version: SourceVersion(version.into()), last_writes: None });
        Write::Checkpoint { partition: Arc::clone(&self.partition), namespace: namespace.into(), checkpoint }
    }

    pub(crate) fn drop_type(&self) -> Write {
        Write::DropType { partition: Arc::clone(&self.partition) }
    }

    pub(crate) fn forget_cluster(&self, purge: bool) -> Write {
        Write::ForgetCluster { cluster: self.partition.cluster.clone(), purge }
    }

    pub(crate) async fn stored(&self, store: &dyn Store) -> Option<StoredType> {
        let mut types = store.clusters().await.unwrap().into_iter().flat_map(|cluster| cluster.types);
        types.find(|stored| stored.partition == self.partition)
    }

    /// Each as `NAMESPACE=VERSION`.
    pub(crate) async fn checkpoints(&self, store: &dyn Store) -> Vec<String> {
        let checkpoints = self.stored(store).await.unwrap().checkpoints;
        checkpoints.iter().map(|(namespace, checkpoint)| format!("{namespace}={}", checkpoint.version.0)).collect()
    }
}

fn key(name: &str) -> ObjectKey {
    let (namespace, name) = name.split_once('/').unwrap();
    ObjectKey { namespace: namespace.into(), name: name.into() }
}

pub(crate) async fn commit(store: &dyn Store, writes: impl IntoIterator<Item = Write>) -> Commit {
    store.commit(writes.into_iter().collect()).await.unwrap()
}

/// `CLUSTER/RESOURCE/NAMESPACE/NAME`.
pub(crate) fn identity(partition: &Partition, key: &ObjectKey) -> String {
    format!("{}/{}/{key}", partition.cluster, partition.resource)
}

/// What [`Kind::put`] was given.
pub(crate) fn value_of(body: &str) -> String {
    serde_json::from_str::<Value>(body).unwrap()["data"]["value"].as_str().unwrap().to_owned()
}

/// Values by [`identity`].
pub(crate) type Contents = BTreeMap<String, String>;

pub(crate) fn apply(contents: &mut Contents, commit: &Commit) {
    for update in &commit.updates {
        match update {
            Update::Stored { partition, object, .. } => {
                contents.insert(identity(partition, &object.key), value_of(object.body()));
            }
            Update::Deleted { partition, key } => assert!(contents.remove(&identity(partition, key)).is_some()),
            Update::TypeDeclared { .. } | Update::TypeDropped { .. } => {}
        }
    }
}

pub(crate) async fn snapshot(store: &dyn Store) -> (Revision, Contents) {
    let (sink, mut commits) = mpsc::channel(1);
    let (mut revision, mut contents) = (None, Contents::new());
    let (outcome, ()) = tokio::join!(store.replay(sink), async {
        while let Some(commit) = commits.recv().await {
            assert_eq!(*revision.get_or_insert(commit.revision), commit.revision);
            apply(&mut contents, &commit);
        }
    });
    outcome.unwrap();
    (revision.expect("a replay sends at least one commit"), contents)
}

/// Each as `IDENTITY=VALUE`.
pub(crate) async fn objects(store: &dyn Store) -> Vec<String> {
    snapshot(store).await.1.iter().map(|(identity, value)| format!("{identity}={value}")).collect()
}

pub(crate) async fn log_after(store: &dyn Store, mut after: Revision) -> Vec<Change> {
    let mut log = Vec::new();
    loop {
        let changes = store.changes(after).await.unwrap();
        let Some(last) = changes.last() else { return log };
        after = last.revision;
        log.extend(changes);
    }
}

/// Each entry as `IDENTITY BEFORE>AFTER`.
pub(crate) async fn history(store: &dyn Store, after: Revision) -> Vec<String> {
    let line = |Change { partition, before, after, .. }: Change| {
        let key = &before.as_ref().or(after.as_ref()).unwrap().key;
        let [old, new] = [&before, &after].map(|side| side.as_ref().map(|object| value_of(object.body())));
        format!("{} {}>{}", identity(&partition, key), old.unwrap_or_default(), new.unwrap_or_default())
    };
    log_after(store, after).await.into_iter().map(line).collect()
}

pub(crate) async fn is_gone(store: &dyn Store, revision: Revision) -> bool {
    match store.changes(revision).await {
        Err(StoreError::RevisionGone(gone)) => gone == revision,
        other => other.map(|_| false).unwrap(),
    }
}

pub(crate) fn minutes_from_now(minutes: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_mins(minutes)
}

/// Returns how many entries went.
pub(crate) async fn prune(store: &dyn Store, retention: Retention, now: Timestamp) -> usize {
    let mut total = 0;
    while let Some(removed) = store.prune(retention, now).await.unwrap() {
        total += removed;
    }
    total
}

/// Text that hardly compresses.
pub(crate) fn noise(random: &mut fastrand::Rng, length: usize) -> String {
    std::iter::repeat_with(|| random.alphanumeric()).take(length).collect()
}

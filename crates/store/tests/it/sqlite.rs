//! What is particular to SQLite: its files, and other programs that open them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use jiff::{SignedDuration, Timestamp};
use portolan_model::IngestRules;
use portolan_store::{Retention, StoreError};
use rusqlite::Connection;
use rusqlite::types::FromSql;
use serde_json::json;

use crate::fixtures::*;

fn ask<T: FromSql>(place: &Place, select: &str) -> T {
    Connection::open(place.file()).unwrap().query_row(select, [], |row| row.get(0)).unwrap()
}

fn files(place: &Place) -> Vec<fs::DirEntry> {
    fs::read_dir(place.file().parent().unwrap()).unwrap().map(Result::unwrap).collect()
}

#[tokio::test]
async fn the_log_is_right_across_the_arrival_of_dictionaries() {
    let place = Place::sqlite();
    crate::log::check_random_writes(&place, 3).await;
    for dictionary in ["NULL", "NOT NULL"] {
        let select = format!("SELECT count(*) FROM changes WHERE state IS NOT NULL AND dictionary_id IS {dictionary}");
        assert!(ask::<i64>(&place, &select) > 100, "{select}");
    }
}

#[tokio::test]
async fn changes_to_scattered_objects_write_few_pages() {
    let (place, maps) = (Place::sqlite(), Kind::new("east", "ConfigMap"));
    let (store, mut random) = (&*place.open().await, fastrand::Rng::with_seed(1));
    let mut put = |number: usize| maps.put(&format!("n{}/{number}", number % 50), &noise(&mut random, 400));
    commit(store, maps.declare().into_iter().chain((0..2000).map(&mut put))).await;
    // An open read keeps the write-ahead log from starting again.
    let outside = Connection::open(place.file()).unwrap();
    outside.execute_batch("PRAGMA wal_checkpoint(TRUNCATE); BEGIN; SELECT count(*) FROM changes").unwrap();
    let log_size = || fs::metadata(place.file().with_extension("db-wal")).unwrap().len();
    let before = log_size();
    commit(store, (0..100).map(|step| put(step * 19))).await;
    assert!((30_000..120_000).contains(&(log_size() - before)), "{}", log_size() - before);
}

#[tokio::test]
async fn pruning_keeps_only_the_states_that_are_current_or_that_the_log_replaces() {
    let (place, maps) = (Place::sqlite(), Kind::new("east", "ConfigMap"));
    let store = place.open().await;
    let old = [("kept", "1"), ("changed", "1"), ("changed", "2"), ("gone", "1"), ("going", "1")];
    let old = old.map(|(name, value)| maps.put(&format!("a/{name}"), value));
    let floor = commit(&*store, maps.declare().into_iter().chain(old).chain([maps.delete("a/gone")])).await.revision;
    place.age_log(SignedDuration::from_hours(2));
    commit(&*store, [maps.put("a/changed", "3"), maps.delete("a/going")]).await;
    let an_hour = Retention { max_age: SignedDuration::from_hours(1), ..KEEP_ALL };
    // A kill after this first step leaves the floor raised, and nothing deleted.
    assert_eq!(store.prune(an_hour, Timestamp::now()).await.unwrap(), Some(6));
    drop(store);

    for names in ["kept changed changed gone going gone changed going", "kept changed going changed going"] {
        let store = &*place.open().await;
        assert_eq!(ask::<String>(&place, "SELECT group_concat(name, ' ') FROM changes"), names);
        assert_eq!(objects(store).await, ["east/configmaps/a/changed=3", "east/configmaps/a/kept=1"]);
        assert_eq!(history(store, floor).await, ["east/configmaps/a/changed 2>3", "east/configmaps/a/going 1>"]);
        let selected = portolan_store::select(&place.url(), "SELECT name FROM resources ORDER BY 1").await.unwrap();
        assert_eq!(selected.rows.concat(), [r#""changed""#, r#""kept""#]);
        prune(store, an_hour, Timestamp::now()).await;
    }
}

#[tokio::test]
async fn a_batch_that_fails_at_its_end_leaves_nothing_behind() {
    let (place, maps, pods) = (Place::sqlite(), Kind::new("east", "ConfigMap"), Kind::new("west", "Pod"));
    let store = &*place.open().await;
    let filling = [maps.put("a/x", "old"), maps.checkpoint("", Some("1"))];
    let start = commit(store, maps.declare().into_iter().chain(filling)).await.revision;
    let outside = Connection::open(place.file()).unwrap();
    let fault = "CREATE TRIGGER fault BEFORE INSERT ON changes WHEN NEW.name = 'last'
                 BEGIN SELECT RAISE(ABORT, 'the disk is full'); END";
    outside.execute_batch(fault).unwrap();

    // It is large enough to train a dictionary, which must be forgotten with the rest.
    let mut random = fastrand::Rng::with_seed(1);
    let mut batch = Vec::from(pods.declare());
    batch.extend((0..600).map(|n| pods.put(&format!("a/{}", n % 100), &noise(&mut random, 1500))));
    batch.extend([maps.put("a/x", "new"), maps.checkpoint("", Some("2")), maps.put("a/last", "1")]);
    let error = store.commit(batch.clone().into()).await.unwrap_err();
    assert!(error.to_string().contains("the disk is full"), "{error}");
    assert_eq!(objects(store).await, ["east/configmaps/a/x=old"]);
    assert_eq!(maps.checkpoints(store).await, ["=1"]);
    assert!(log_after(store, start).await.is_empty() && pods.stored(store).await.is_none());
    assert!(commit(store, [pods.put("a/undeclared", "1")]).await.updates.is_empty());

    outside.execute_batch("DROP TRIGGER fault").unwrap();
    commit(store, batch).await;
    assert_eq!(log_after(store, start).await.len(), 602);
    assert_eq!(ask::<i64>(&place, "SELECT count(*) FROM dictionaries"), 1);
}

#[tokio::test]
async fn a_scrub_leaves_no_trace_of_secret_values_in_the_files() {
    let (place, mut random) = (Place::sqlite(), fastrand::Rng::with_seed(1));
    let store = &*place.open().await;
    for cluster in ["kept", "forgotten"] {
        let mut secrets = Kind::new(cluster, "Secret");
        secrets.rules.store_secret_values = true;
        commit(store, secrets.declare()).await;
        for number in 0..30 {
            commit(store, [secrets.put(&format!("a/{}", number % 10), &noise(&mut random, 24))]).await;
        }
        let last = if cluster == "kept" { secrets.delete("a/0") } else { secrets.forget_cluster(false) };
        commit(store, [last]).await;
    }
    let state =
        |number| ask::<Vec<u8>>(&place, &format!("SELECT state FROM changes WHERE NOT deleted LIMIT {number}, 1"));
    let states: Vec<_> = (0..60).map(state).collect();
    let traces = || {
        let bytes: Vec<u8> = files(&place).iter().flat_map(|file| fs::read(file.path()).unwrap()).collect();
        states.iter().filter(|state| memchr::memmem::find(&bytes, state).is_some()).count()
    };
    assert_eq!(traces(), states.len());
    store.scrub(IngestRules::new(store.hash_key())).await.unwrap();
    assert_eq!(traces(), 0);
}

#[tokio::test]
async fn secrets_never_train_a_dictionary() {
    let (place, mut secrets) = (Place::sqlite(), Kind::new("east", "Secret"));
    let (store, mut random) = (&*place.open().await, fastrand::Rng::with_seed(1));
    secrets.rules.store_secret_values = true;
    commit(store, secrets.declare()).await;
    commit(store, (0..600).map(|n| secrets.put(&format!("a/{}", n % 100), &noise(&mut random, 1500)))).await;
    assert_eq!(ask::<i64>(&place, "SELECT count(*) FROM dictionaries"), 0);
}

#[tokio::test]
async fn the_files_are_private_and_have_one_user_at_a_time() {
    let place = Place::sqlite();
    let first = place.open().await;
    commit(&*first, Kind::new("east", "Pod").declare()).await;
    for file in files(&place) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
    }
    let by_another_name = Place::sqlite();
    std::os::unix::fs::symlink(place.file(), by_another_name.file()).unwrap();
    assert!(matches!(place.try_open().await, Err(StoreError::Locked(_))));
    assert!(matches!(by_another_name.try_open().await, Err(StoreError::Locked(_))));
    drop(first);
    assert_eq!(place.open().await.clusters().await.unwrap().len(), 1);
}

async fn refusal(place: &Place) -> StoreError {
    let before = fs::read(place.file()).unwrap();
    let error = place.try_open().await.err().expect("it is refused");
    assert!(fs::read(place.file()).unwrap() == before, "the file was changed");
    error
}

#[tokio::test]
async fn a_newer_or_an_unreleased_older_format_is_refused_untouched() {
    let place = Place::sqlite();
    drop(place.open().await);
    Connection::open(place.file()).unwrap().execute("UPDATE portolan SET format = 999", []).unwrap();
    assert!(matches!(refusal(&place).await, StoreError::TooNew { found: 999, .. }));
    Connection::open(place.file()).unwrap().execute("UPDATE portolan SET format = 3", []).unwrap();
    assert!(matches!(refusal(&place).await, StoreError::TooOld { found: 3, oldest: 4 }));
}

#[tokio::test]
async fn another_programs_file_is_refused_untouched() {
    for table in ["resources (id)", "portolan (chart)"] {
        let place = Place::sqlite();
        Connection::open(place.file()).unwrap().execute(&format!("CREATE TABLE {table}"), []).unwrap();
        let error = refusal(&place).await;
        assert!(matches!(error, StoreError::Foreign(_)), "{table}: {error}");
    }
    let place = Place::sqlite();
    fs::write(place.file(), "apiVersion: v1\nkind: Config\n").unwrap();
    assert!(matches!(refusal(&place).await, StoreError::Foreign(_)));
}

#[tokio::test]
async fn plain_sql_reads_clusterpedias_columns() {
    let (place, pods) = (Place::sqlite(), Kind::new("east", "Pod"));
    let store = &*place.open().await;
    let pod = |version: &str| {
        pods.put_object(&json!({
            "metadata": {
                "namespace": "shop", "name": "web", "uid": "u1", "resourceVersion": version,
                "creationTimestamp": "2024-05-06T07:08:09Z", "deletionTimestamp": "2024-06-01T00:00:00Z",
                "ownerReferences": [{"uid": "bystander"}, {"uid": "u0", "controller": true}],
            },
            "spec": {"nodeName": "node-1", "note": "\0"},
        }))
    };
    commit(store, pods.declare().into_iter().chain([pod("41"), pod("42")])).await;
    let select = r#"SELECT json_array("group", version, resource, kind, cluster, namespace, name, owner_uid, uid,
                        resource_version, created_at, deleted_at, object ->> '$.spec.nodeName')
                    FROM resources WHERE created_at < datetime('2025-01-01') AND synced_at > datetime('now', '-1 hour')"#;
    let selected = portolan_store::select(&place.url(), select).await.unwrap().rows.concat();
    assert_eq!(
        serde_json::from_str::<String>(&selected[0]).unwrap(),
        r#"["","v1","pods","Pod","east","shop","web","u0","u1","42","2024-05-06 07:08:09","2024-06-01 00:00:00","node-1"]"#
    );
}

#[tokio::test]
async fn a_long_outside_read_pauses_writes_before_the_write_ahead_log_outgrows_its_bound() {
    let (place, maps) = (Place::sqlite(), Kind::new("east", "ConfigMap"));
    let store = &*place.open().await;
    commit(store, maps.declare()).await;
    let log_size = || fs::metadata(place.file().with_extension("db-wal")).unwrap().len();
    let outside = Connection::open(place.file()).unwrap();
    outside.execute_batch("BEGIN; SELECT count(*) FROM changes").unwrap();

    let versions = [1, 2].map(|seed| maps.put("a/x", &noise(&mut fastrand::Rng::with_seed(seed), 2 << 20)));
    let mut writes = versions.iter().cycle().take(200);
    let (refused, error) = loop {
        let write = writes.next().expect("the log has no bound");
        if let Err(error) = store.commit([write.clone()].into()).await {
            break (write, error);
        }
    };
    assert!(matches!(error, StoreError::LogPinned), "{error}");
    assert!(log_size() < 140 << 20, "{}", log_size());
    assert_eq!(snapshot(store).await.1.len(), 1);

    outside.execute_batch("COMMIT").unwrap();
    assert_eq!(commit(store, [refused.clone()]).await.updates.len(), 1);
    assert!(log_size() < 16 << 20, "{}", log_size());
}

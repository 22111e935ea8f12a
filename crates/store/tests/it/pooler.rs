//! What is particular to PostgreSQL behind a pooler. Most of the suite runs through one too.

use std::time::Duration;

use portolan_model::IngestRules;
use portolan_query::{Query, Target};
use portolan_store::{ClientSql, ClientSqlLimits, Fragment};
use portolan_testkit::{DatabaseServer, Engine, Pooler, eventually};

use crate::fixtures::*;

const LIMITS: ClientSqlLimits = ClientSqlLimits { time: Duration::from_secs(60), rows: 20 };

/// For a long test that uses a connection in no way that shorter ones do not.
pub(crate) fn on_each_direct_back_end(test: impl AsyncFn(Place)) {
    on_each_back_end(async |place| {
        if !matches!(&place, Place::Server(_, url) if Pooler::shared().is_at(url)) {
            test(place).await;
        }
    });
}

#[tokio::test]
#[ignore = "needs database servers"]
async fn options_hold_with_a_pooler_as_without_and_no_other_client_gets_them() {
    let server = DatabaseServer::shared(Engine::Postgres);
    // One session for each role, which is never wiped.
    let pooler = Pooler::start(server, "pool_mode = transaction\ndefault_pool_size = 1\nserver_reset_query_always = 0");
    for plain in [server.create_database(), pooler.url(&server.create_database())] {
        server.run(&plain, r#"CREATE SCHEMA "it's ours""#);
        let url = format!(r#"{plain}?options=-c search_path="it's\ ours""#);
        let (store, mut secrets) = (portolan_store::open(&url).await.unwrap(), Kind::new("east", "Secret"));
        secrets.rules.store_secret_values = true;
        commit(&*store, secrets.declare().into_iter().chain([secrets.put("a/key", "c2VzYW1l")])).await;
        let file = || server.run(&plain, r#"SELECT pg_relation_filenode('"it''s ours".resources')"#);
        let before = file();
        store.scrub(IngestRules::new(store.hash_key())).await.unwrap();
        assert_eq!(objects(&*store).await, ["east/secrets/a/key="]);
        assert_ne!(file(), before, "the table is rewritten");

        let (role, reader) = server.create_role(&url);
        let grant = format!(r#"GRANT USAGE ON SCHEMA "it's ours" TO {role}; GRANT SELECT ON "it's ours""#);
        server.run(&plain, &format!("{grant}.resources TO {role}"));
        let sql = ClientSql::open(&url, Some(&reader), LIMITS).await.unwrap();
        let resource = &secrets.partition.resource;
        let query =
            Query { targets: vec![Target { resource: resource.clone(), api_version: None }], ..Query::default() };
        let locks = Fragment { text: "pg_try_advisory_lock(hashtext('portolan'))".into(), arguments: Vec::new() };
        assert_eq!(sql.select(&locks, &query).await.unwrap().0.of(resource).count(), 1);
        let held = format!("SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE usename = '{role}'");
        tokio::task::spawn_blocking({
            let plain = plain.clone();
            move || eventually("a client's lock goes with its statement", || server.run(&plain, &held) == "0")
        })
        .await
        .unwrap();
        server.run(&plain, &format!("{grant}.changes TO {role}"));
        let refusal = ClientSql::open(&url, Some(&reader), LIMITS).await.err().unwrap().to_string();
        assert!(refusal.contains("it can read changes"), "{refusal}");

        // With the default search path, this is a second store, in `public`.
        assert_eq!(objects(&*portolan_store::open(&plain).await.unwrap()).await, [""; 0]);
        assert_eq!(objects(&*store).await.len(), 1);
    }
}

#[tokio::test]
#[ignore = "needs database servers"]
async fn statements_are_prepared_only_on_a_direct_connection() {
    for (place, is_direct) in [(Place::on(Engine::Postgres), true), (Place::pooled(), false)] {
        let (store, maps) = (place.open().await, Kind::new("east", "ConfigMap"));
        // Only the writer's own session can see what it has prepared.
        place.run(
            "CREATE TABLE seen (count bigint, name text);
             CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql
                 AS $$BEGIN
                     INSERT INTO seen SELECT count(*), current_setting('application_name') FROM pg_prepared_statements;
                     RETURN NULL;
                 END$$;
             CREATE TRIGGER look AFTER INSERT ON resources EXECUTE FUNCTION look()",
        );
        commit(&*store, maps.declare().into_iter().chain([maps.put("a/x", "1")])).await;
        assert_eq!(place.run("SELECT max(count) > 0 FROM seen"), if is_direct { "t" } else { "f" });
        assert_eq!(place.run("SELECT DISTINCT name FROM seen"), "portolan");
    }
}

#[tokio::test]
#[ignore = "needs database servers"]
async fn session_mode_works_and_statement_mode_is_refused_at_the_start() {
    let (server, maps) = (DatabaseServer::shared(Engine::Postgres), Kind::new("east", "ConfigMap"));
    let pooler = Pooler::start(server, "pool_mode = session");
    let store = portolan_store::open(&pooler.url(&server.create_database())).await.unwrap();
    commit(&*store, maps.declare().into_iter().chain([maps.put("a/x", "1")])).await;
    assert_eq!(objects(&*store).await.len(), 1);

    let pooler = Pooler::start(server, "pool_mode = statement");
    let refusal = portolan_store::open(&pooler.url(&server.create_database())).await.err().unwrap().to_string();
    assert!(refusal.contains("pool_mode to transaction"), "{refusal}");
}

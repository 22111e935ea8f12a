//! Removing what earlier settings and releases stored.

use std::path::PathBuf;
use std::sync::Arc;

use portolan_model::{CLUSTER_ANNOTATION, Change, IngestRules, Object, Origin, Pruning};
use portolan_store::Write;
use serde_json::json;

use crate::fixtures::*;

const CANARY: &str = "canaryKeyMaterial";

#[test]
fn a_scrub_empties_secrets_in_rows_and_history_and_has_nothing_listed_again() {
    on_each_back_end(async |place| {
        let store = &*place.open().await;
        let (mut secrets, maps) = (Kind::new("east", "Secret"), Kind::new("east", "ConfigMap"));
        secrets.rules.store_secret_values = true;
        let start = commit(store, [&secrets, &maps].into_iter().flat_map(Kind::declare)).await.revision;
        for kind in [&secrets, &maps] {
            commit(store, [kind.put("a/x", "one"), kind.put("a/x", "two"), kind.checkpoint("", Some("5"))]).await;
        }
        store.scrub(secrets.rules.clone()).await.unwrap();
        assert_eq!(objects(store).await[1], "east/secrets/a/x=two");

        let strict = IngestRules { store_secret_values: false, ..secrets.rules.clone() };
        store.scrub(strict.clone()).await.unwrap();
        assert_eq!(objects(store).await, ["east/configmaps/a/x=two", "east/secrets/a/x="]);
        assert_eq!(
            history(store, start).await,
            ["east/secrets/a/x >", "east/secrets/a/x >", "east/configmaps/a/x >one", "east/configmaps/a/x one>two"]
        );
        assert_eq!(secrets.checkpoints(store).await, ["=5"]);
        assert_eq!(maps.checkpoints(store).await, ["=5"]);

        // A list finds nothing changed, and the next start has nothing to scrub.
        secrets.rules = strict.clone();
        let relist = commit(store, [secrets.put("a/x", "two"), secrets.checkpoint("", Some("6"))]).await;
        store.scrub(strict).await.unwrap();
        assert!(relist.updates.is_empty());
        assert_eq!(secrets.checkpoints(store).await, ["=6"]);
    });
}

/// As the first release did, with `more` of its rules.
fn declare_as_before(kind: &Kind, more: &str) -> [Write; 2] {
    let mut writes = kind.declare();
    let Write::DeclareType { pruning, .. } = &mut writes[1] else { unreachable!() };
    *pruning = Pruning::from_fingerprint(format!("managed-fields,last-applied{more}"));
    writes
}

/// Stores a private key, as that release did.
fn put_as_before(kind: &Kind, name: usize, value: &str) -> Write {
    let key = format!("-----BEGIN PRIVATE KEY-----\n{CANARY}{name}\n-----END PRIVATE KEY-----");
    let body = format!(
        r#"{{"kind":"{}","apiVersion":"v1","metadata":{{"name":"{name}","namespace":"a","annotations":{}}},"data":{}}}"#,
        kind.resource_type.kind,
        json!({CLUSTER_ANNOTATION: "east"}),
        json!({"key": key, "value": value}),
    );
    let object = Arc::new(Object::from_stored(body));
    Write::Put { partition: Arc::clone(&kind.partition), object, origin: Origin::Watch }
}

fn files_with_canary(place: &Place) -> Vec<PathBuf> {
    let folder = match place {
        Place::File(folder) => folder.path().to_owned(),
        Place::Server(server, url) => server.flushed_folder(url),
    };
    let files = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    files
        .filter(|file| memchr::memmem::find(&std::fs::read(file).unwrap_or_default(), CANARY.as_bytes()).is_some())
        .collect()
}

#[test]
fn an_earlier_releases_store_loses_its_credentials_and_nothing_else() {
    on_each_back_end(async |place| {
        let store = &*place.open().await;
        let [maps, pods, nodes] = ["ConfigMap", "Pod", "Node"].map(|kind| Kind::new("east", kind));
        // Nodes also had a `--redact` path, which has gone, and ConfigMaps have no facts yet. Both need a list.
        let declarations = [(&maps, ""), (&pods, ",facts:1"), (&nodes, ",facts:1,path:c3BlYw==")];
        let start =
            commit(store, declarations.into_iter().flat_map(|(kind, more)| declare_as_before(kind, more))).await;
        // Enough is logged for the ConfigMaps to get a dictionary. Those with no filler fit in a planner's statistics.
        let filler = noise(&mut fastrand::Rng::with_seed(1), 8000);
        let map = |n: usize| put_as_before(&maps, n % 40, &format!("{}{n}", &filler[..n % 40 / 20 * 8000]));
        for round in 0..20 {
            commit(store, (round * 40..round * 40 + 40).map(map)).await;
        }
        commit(store, (0..9).map(|n| pods.put("a/x", &n.to_string())).chain([maps.delete("a/0")])).await;
        commit(store, [&maps, &pods, &nodes].map(|kind| kind.checkpoint("", Some("5")))).await;
        let is_postgres = place.url().starts_with("postgres");
        let statistics = || place.run("SELECT histogram_bounds FROM pg_stats WHERE tablename = 'resources'");
        assert!(!is_postgres || (place.run("ANALYZE") + &statistics()).contains(CANARY));
        let count = |select: &str| place.count(select);
        // SQLite holds every state whole.
        let kind = if matches!(place, Place::File(_)) { "previous NOT NULL" } else { "codec = 2" };
        let differences = &format!("SELECT count(*) FROM changes WHERE {kind}");
        assert!(count("SELECT count(*) FROM changes WHERE dictionary_id IS NOT NULL") > 0 && count(differences) > 400);
        assert!(!files_with_canary(&place).is_empty());
        let before = (snapshot(store).await, history(store, start.revision).await, count(differences));

        store.scrub(maps.rules.clone()).await.unwrap();
        assert_eq!(files_with_canary(&place), Vec::<PathBuf>::new());
        assert!(!is_postgres || !statistics().contains(CANARY));
        assert!((snapshot(store).await, history(store, start.revision).await, count(differences)) == before);
        let log = log_after(store, start.revision).await;
        let mut states = log.iter().flat_map(|Change { before, after, .. }| before.iter().chain(after));
        assert!(states.all(|state| !state.body().contains(CANARY)));
        let mut checkpoints = Vec::new();
        for kind in [&maps, &pods, &nodes] {
            checkpoints.push(kind.checkpoints(store).await.concat());
        }
        assert_eq!(checkpoints, ["", "=5", ""]);

        // The source's own object comes to what the scrub left, and the type is declared as it was left.
        let Write::Put { object, .. } = map(799) else { unreachable!() };
        let ingest = portolan_model::Ingest::new(&maps.partition.cluster, &maps.resource_type, &maps.rules);
        let object = Arc::new(ingest.object(object.body().as_bytes()).unwrap());
        let again = Write::Put { partition: Arc::clone(&maps.partition), object, origin: Origin::Relist };
        assert!(commit(store, [again]).await.updates.is_empty());
        commit(store, [maps.checkpoint("", Some("6"))]).await;
        commit(store, maps.declare()).await;
        assert_eq!(maps.checkpoints(store).await, ["=6"]);
    });
}

#[tokio::test]
async fn damage_neither_stops_a_scrub_nor_shelters_a_credential() {
    let (place, maps) = (Place::sqlite(), Kind::new("east", "ConfigMap"));
    let store = &*place.open().await;
    let start = commit(store, declare_as_before(&maps, "")).await.revision;
    commit(store, (0..20).map(|n| put_as_before(&maps, n % 4, &n.to_string()))).await;
    place.run(
        "UPDATE changes SET state = state || 'x' WHERE name = '0';
         UPDATE changes SET state = 'x' || state WHERE name = '1';
         UPDATE changes SET dictionary_id = 9, state = substr(state, 2) WHERE name = '2' AND previous IS NULL",
    );
    store.scrub(maps.rules.clone()).await.unwrap();
    assert!(files_with_canary(&place).is_empty());
    let log = log_after(store, start).await;
    let latest: Vec<_> = log[16..].iter().map(|change| change.after.as_ref().unwrap().body()).collect();
    assert_eq!(
        latest.iter().map(|body| portolan_store::is_stand_in(body)).collect::<Vec<_>>(),
        [true, true, false, false]
    );
    assert_eq!(value_of(log[19].before.as_ref().unwrap().body()), "15");
}

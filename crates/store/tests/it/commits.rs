//! What each write does.

use jiff::Timestamp;
use portolan_model::{Origin, Update};
use portolan_store::{ClusterRecord, StoreError, UnwatchedPeriod, Write};

use crate::fixtures::*;

#[test]
fn committing_a_batch_again_changes_nothing() {
    on_each_back_end(async |place| {
        let (store, maps) = (&*place.open().await, Kind::new("east", "ConfigMap"));
        commit(store, maps.declare().into_iter().chain([maps.put("a/old", "1"), maps.put("a/stale", "1")])).await;
        let batch =
            [maps.put("a/new", "2"), maps.delete("a/old"), maps.sweep("", &["a/new"]), maps.checkpoint("", Some("9"))];
        let first = commit(store, batch.clone()).await;
        let again = commit(store, batch).await;
        assert_eq!((first.updates.len(), again.updates.len(), again.revision), (3, 0, first.revision));
        assert_eq!(objects(store).await, ["east/configmaps/a/new=2"]);
        assert!(log_after(store, first.revision).await.is_empty());
    });
}

#[test]
fn a_reader_never_sees_half_of_a_batch() {
    on_each_back_end(async |place| {
        let (store, maps) = (&*place.open().await, Kind::new("east", "ConfigMap"));
        let round = |round: usize| (0..20).map(|n| maps.put(&format!("a/{n}"), &round.to_string())).collect::<Vec<_>>();
        commit(store, maps.declare().into_iter().chain(round(0))).await;
        let write = async {
            for number in 1..=50 {
                commit(store, round(number)).await;
            }
        };
        let read = async {
            loop {
                let values: Vec<_> = snapshot(store).await.1.into_values().collect();
                assert_eq!(values, vec![values[0].clone(); 20]);
                if values[0] == "50" {
                    break;
                }
            }
        };
        tokio::join!(write, read);
    });
}

#[test]
fn a_sweep_deletes_what_was_not_listed_in_its_own_namespace_and_partition() {
    on_each_back_end(async |place| {
        let store = &*place.open().await;
        let [maps, pods, west] = [("east", "ConfigMap"), ("east", "Pod"), ("west", "ConfigMap")]
            .map(|(cluster, kind)| Kind::new(cluster, kind));
        commit(store, [&maps, &pods, &west].into_iter().flat_map(Kind::declare)).await;
        let puts = ["a/kept", "a/gone", "b/other"].map(|name| maps.put(name, "1"));
        let start = commit(store, puts.into_iter().chain([pods.put("a/gone", "1"), west.put("a/gone", "1")])).await;
        assert!(!maps.stored(store).await.unwrap().has_baseline);

        commit(store, [maps.sweep("a", &["a/kept"])]).await;
        assert_eq!(history(store, start.revision).await, ["east/configmaps/a/gone 1>"]);
        commit(store, [maps.sweep("", &["a/kept"])]).await;
        assert_eq!(
            objects(store).await,
            ["east/configmaps/a/kept=1", "east/pods/a/gone=1", "west/configmaps/a/gone=1"]
        );
        assert!(log_after(store, start.revision).await.iter().all(|change| change.origin == Origin::Relist));
        assert!(maps.stored(store).await.unwrap().has_baseline && !pods.stored(store).await.unwrap().has_baseline);
    });
}

#[test]
fn checkpoints_last_until_the_version_or_the_pruning_changes() {
    on_each_back_end(async |place| {
        let (store, mut secrets) = (place.open().await, Kind::new("east", "Secret"));
        commit(&*store, secrets.declare()).await;
        let steps = [("", Some("9")), ("a", Some("1")), ("b", Some("2")), ("", Some("3")), ("b", None)];
        commit(&*store, steps.map(|(namespace, version)| secrets.checkpoint(namespace, version))).await;
        drop(store);

        let store = &*place.open().await;
        secrets.resource_type.short_names.push("sec".into());
        commit(store, secrets.declare()).await;
        assert_eq!(secrets.checkpoints(store).await, ["=3", "a=1"]);
        assert_eq!(*secrets.stored(store).await.unwrap().resource_type, secrets.resource_type);

        let changes: [fn(&mut Kind); 2] =
            [|kind| kind.resource_type.version = "v2".into(), |kind| kind.rules.store_secret_values = true];
        for change in changes {
            commit(store, [secrets.checkpoint("", Some("4"))]).await;
            change(&mut secrets);
            commit(store, secrets.declare()).await;
            assert!(secrets.checkpoints(store).await.is_empty());
        }
    });
}

#[test]
fn a_dropped_type_logs_its_deletes_and_comes_back_empty() {
    on_each_back_end(async |place| {
        let (store, maps) = (&*place.open().await, Kind::new("east", "ConfigMap"));
        let filling = [maps.put("a/x", "1"), maps.sweep("", &["a/x"]), maps.checkpoint("", Some("5"))];
        let start = commit(store, maps.declare().into_iter().chain(filling)).await.revision;
        let dropped = commit(store, [maps.drop_type(), maps.put("a/late", "1"), maps.checkpoint("", Some("6"))]).await;
        assert!(matches!(dropped.updates[..], [Update::Deleted { .. }, Update::TypeDropped { .. }]));
        assert_eq!(history(store, start).await, ["east/configmaps/a/x 1>"]);
        assert!(maps.stored(store).await.is_none());

        commit(store, maps.declare()).await;
        let stored = maps.stored(store).await.unwrap();
        assert!(!stored.has_baseline && stored.checkpoints.is_empty() && objects(store).await.is_empty());
    });
}

#[test]
fn a_forgotten_cluster_logs_its_deletes_and_takes_no_more_writes() {
    on_each_back_end(async |place| {
        let (store, east, west) = (&*place.open().await, Kind::new("east", "Pod"), Kind::new("west", "Pod"));
        commit(store, [&east, &west].into_iter().flat_map(Kind::declare)).await;
        let start = commit(store, [east.put("a/x", "1"), west.put("a/x", "2")]).await.revision;
        let [_, late_declaration] = east.declare();
        commit(store, [east.forget_cluster(false), late_declaration, east.put("a/late", "3")]).await;
        assert_eq!(history(store, start).await, ["east/pods/a/x 1>"]);
        assert_eq!(objects(store).await, ["west/pods/a/x=2"]);
        let names: Vec<_> = store.clusters().await.unwrap().iter().map(|each| each.record.name.to_string()).collect();
        assert_eq!(names, ["west"]);
    });
}

#[test]
fn cluster_records_gaps_and_the_hash_key_survive_reopening() {
    on_each_back_end(async |place| {
        let [Write::SaveCluster(plain), _] = Kind::new("east", "Pod").declare() else { unreachable!() };
        let time = |second| Timestamp::new(second, 123_456_000).unwrap();
        let record = ClusterRecord {
            labels: [("tier".into(), "prod \"𝄞\"".into())].into(),
            server_version: Some("v1.34.0".into()),
            uid: Some("uid".into()),
            baseline_at: Some(time(4_000_000_000)),
            current_at: Some(time(4_000_000_100)),
            ..plain.clone()
        };
        let period = UnwatchedPeriod { from: time(4_000_000_010), until: time(4_000_000_020), reason: "down".into() };
        let gap = Write::RecordUnwatched { cluster: record.name.clone(), period: period.clone() };
        let store = place.open().await;
        let label = Write::LabelCluster { cluster: record.name.clone(), labels: record.labels.clone() };
        let unlabelled = Write::SaveCluster(ClusterRecord { labels: Default::default(), ..record.clone() });
        commit(&*store, [Write::SaveCluster(plain), gap.clone(), gap, label, unlabelled]).await;
        let hash_key = store.hash_key();
        drop(store);

        let store = place.open().await;
        let clusters = store.clusters().await.unwrap();
        assert_eq!((clusters.len(), &clusters[0].record, &clusters[0].unwatched[..]), (1, &record, &[period][..]));
        assert_eq!(store.hash_key(), hash_key);
        assert_ne!(Place::sqlite().open().await.hash_key(), hash_key);
    });
}

#[test]
fn awkward_text_and_names_come_back_unchanged_and_distinct() {
    on_each_back_end(async |place| {
        let (store, maps) = (place.open().await, Kind::new("east", "ConfigMap"));
        let long = "n".repeat(252);
        let names =
            [&format!("{long}a"), &format!("{long}b"), "web", "Web", "web ", "nul\0a", "nul\0b", "🦀", "🦁", "%_'"];
        let value = |name: &str, round: u8| format!("{name} \0 𝄞 \u{ffff} '\"\\ {round}");
        let start = commit(&*store, maps.declare()).await.revision;
        for round in [1, 2] {
            commit(&*store, names.map(|name| maps.put(&format!("a/{name}"), &value(name, round)))).await;
        }
        drop(store);

        let store = &*place.open().await;
        let expected = names.map(|name| (format!("east/configmaps/a/{name}"), value(name, 2)));
        assert_eq!(snapshot(store).await.1, Contents::from(expected));
        let changes = names.map(|name| format!("east/configmaps/a/{name} {}>{}", value(name, 1), value(name, 2)));
        assert_eq!(history(store, start).await[names.len()..], changes);
    });
}

#[tokio::test]
async fn an_unknown_scheme_is_named_without_the_rest_of_its_url() {
    for url in ["oracle://scott:tiger@127.0.0.1/fleet", "scott:tiger@127.0.0.1"] {
        let Err(error @ StoreError::UnknownScheme { .. }) = portolan_store::open(url).await else { panic!("{url}") };
        assert!(error.to_string().contains("sqlite://PATH") && !error.to_string().contains("tiger"), "{error}");
    }
}

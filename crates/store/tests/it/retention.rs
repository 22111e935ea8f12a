//! What leaves the log, and when.

use jiff::{SignedDuration, Timestamp};
use portolan_model::Revision;
use portolan_store::Retention;

use crate::fixtures::*;

#[test]
fn entries_go_at_their_age_and_a_watch_from_before_them_is_gone() {
    on_each_back_end(async |place| {
        let (store, maps) = (place.open().await, Kind::new("east", "ConfigMap"));
        let start = commit(&*store, maps.declare()).await.revision;
        let floor = commit(&*store, (0..2500).map(|n| maps.put("a/x", &n.to_string()))).await.revision;
        let between = Timestamp::now() + SignedDuration::from_micros(1);
        while Timestamp::now() <= between {}
        commit(&*store, [maps.put("a/x", "new")]).await;

        let a_day = Retention { max_age: SignedDuration::from_hours(24), ..KEEP_ALL };
        assert_eq!(prune(&*store, a_day, minutes_from_now(23 * 60)).await, 0);
        assert_eq!(prune(&*store, a_day, between + a_day.max_age).await, 2500);
        drop(store);

        let store = &*place.open().await;
        assert!(is_gone(store, start).await && is_gone(store, Revision(floor.0 - 1)).await);
        assert_eq!(history(store, floor).await, ["east/configmaps/a/x 2499>new"]);
        assert_eq!(objects(store).await, ["east/configmaps/a/x=new"]);
    });
}

#[test]
fn the_oldest_entries_go_until_the_log_fits_its_size() {
    on_each_back_end(async |place| {
        let (store, maps) = (&*place.open().await, Kind::new("east", "ConfigMap"));
        let mut random = fastrand::Rng::with_seed(1);
        let start = commit(store, maps.declare()).await.revision;
        commit(store, (0..100).map(|_| maps.put("a/x", &noise(&mut random, 4000)))).await;

        // An entry packs to between 2,900 and 4,300 bytes.
        let removed = prune(store, Retention { max_bytes: 100_000, ..KEEP_ALL }, minutes_from_now(20)).await;
        assert!((23..=34).contains(&(100 - removed)), "{removed} entries were removed");
        assert_eq!(log_after(store, Revision(start.0 + removed as u64)).await.len(), 100 - removed);
    });
}

#[test]
fn the_newest_fifteen_minutes_stay_whatever_the_limits() {
    on_each_back_end(async |place| {
        let (store, maps) = (&*place.open().await, Kind::new("east", "ConfigMap"));
        let written = Timestamp::now();
        commit(store, maps.declare()).await;
        let last = commit(store, [maps.put("a/x", "1"), maps.put("a/x", "2")]).await.revision;
        let nothing = Retention { max_age: SignedDuration::from_secs(1), max_bytes: 1 };
        assert_eq!(prune(store, nothing, written + SignedDuration::from_secs(15 * 60 - 1)).await, 0);
        assert_eq!(prune(store, nothing, minutes_from_now(16)).await, 2);

        commit(store, [maps.delete("a/x")]).await;
        assert_eq!(history(store, last).await, ["east/configmaps/a/x 2>"]);
    });
}

#[test]
fn only_a_purge_removes_a_forgotten_clusters_history_early() {
    on_each_back_end(async |place| {
        let store = &*place.open().await;
        let [purged, forgotten, kept] = ["purged", "forgotten", "kept"].map(|name| Kind::new(name, "Pod"));
        let start = commit(store, [&purged, &forgotten, &kept].into_iter().flat_map(Kind::declare)).await.revision;
        commit(store, (0..600).map(|n| purged.put(&format!("a/{n}"), "1"))).await;
        commit(store, [forgotten.put("a/x", "1"), kept.put("a/x", "1")]).await;
        let end = commit(store, [forgotten.forget_cluster(false), purged.forget_cluster(true)]).await.revision;
        commit(store, purged.declare().into_iter().chain([purged.put("a/0", "back")])).await;

        // Watches still need the deletes.
        assert_eq!(prune(store, KEEP_ALL, minutes_from_now(1)).await, 0);
        assert_eq!(log_after(store, start).await.len(), 1204);

        assert_eq!(prune(store, KEEP_ALL, minutes_from_now(16)).await, 1200);
        assert!(is_gone(store, start).await);
        assert_eq!(history(store, end).await, ["purged/pods/a/0 >back"]);
        assert_eq!(prune(store, Retention { max_bytes: 1, ..KEEP_ALL }, minutes_from_now(16)).await, 4);
    });
}

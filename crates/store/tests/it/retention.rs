//! What leaves the log, and when.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use portolan_model::Revision;
use portolan_store::{Retention, Writer};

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

#[test]
fn a_purge_leaves_no_piece_of_a_body_in_a_dictionary_and_keeps_all_others_whole() {
    on_each_back_end(async |place| {
        let store = &*place.open().await;
        let [purged, kept] = ["purged", "kept"].map(|name| Kind::new(name, "Pod"));
        commit(store, [&purged, &kept].into_iter().flat_map(Kind::declare)).await;
        let filler = |seed| noise(&mut fastrand::Rng::with_seed(seed), 1000);
        let (private, public) = (filler(1), filler(2));
        commit(store, (0..600).map(|n| purged.put(&format!("a/{}", n % 20), &format!("{private}{n}")))).await;
        let start = commit(store, [purged.forget_cluster(true)]).await.revision;
        let change = |n: usize| kept.put(&format!("a/{}", n % 20), &format!("{public}{n}"));
        commit(store, (0..2100).map(change)).await;
        let with_pieces = || {
            let piece = Vec::from_iter(private.bytes().skip(500).take(16).map(|byte| format!("{byte:02x}"))).concat();
            let hex =
                if place.url().starts_with("postgres") { "encode(content, 'hex')" } else { "lower(hex(content))" };
            place.count(&format!("SELECT count(*) FROM dictionaries WHERE {hex} LIKE '%{piece}%'"))
        };
        assert!(with_pieces() > 0);

        // Commits go on meanwhile, on a server also from a process that knows nothing of the purge.
        let other = if matches!(place, Place::File(_)) { None } else { Some(place.open().await) };
        let mut written = 2100;
        while store.prune(KEEP_ALL, minutes_from_now(16)).await.unwrap().is_some() {
            commit(other.as_deref().unwrap_or(store), (written..written + 9).map(change)).await;
            written += 9;
        }
        assert_eq!((with_pieces(), place.count("SELECT count(purge_through) FROM partitions")), (0, 0));
        let log = log_after(store, start).await;
        let values = Vec::from_iter(log.iter().map(|change| value_of(change.after.as_ref().unwrap().body())));
        assert!(values == Vec::from_iter((0..written).map(|n| format!("{public}{n}"))));
        let lost = "SELECT count(*) FROM changes WHERE dictionary_id NOT IN (SELECT id FROM dictionaries)";
        assert!(place.count(lost) == 0 && place.count("SELECT count(dictionary_id) FROM changes") > 0);
        prune(store, Retention { max_bytes: 0, ..KEEP_ALL }, minutes_from_now(16)).await;
        assert_eq!(place.count("SELECT log_bytes FROM portolan"), 0);
    });
}

#[test]
fn a_writer_prunes_in_the_background_while_it_commits() {
    on_each_back_end(async |place| {
        let (store, maps) = (place.open().await, Kind::new("east", "ConfigMap"));
        commit(&*store, maps.declare()).await;
        let old = commit(&*store, (0..3500).map(|n| maps.put("a/x", &n.to_string()))).await.revision;
        place.age_log(SignedDuration::from_hours(2));

        let an_hour = Retention { max_age: SignedDuration::from_hours(1), ..KEEP_ALL };
        let writer = Writer::start(Arc::clone(&store), an_hour, drop).await.unwrap();
        let (mut written, patience) = (0, minutes_from_now(3));
        while !is_gone(&*store, Revision(old.0 - 1)).await {
            assert!(Timestamp::now() < patience, "nothing was pruned");
            written += 1;
            writer.commit(vec![maps.put("a/y", &written.to_string())]).await.unwrap();
        }
        assert_eq!(log_after(&*store, old).await.len(), written);
        let pruned_until = store.extent(Timestamp::MIN).await.unwrap().pruned_until.unwrap();
        assert!((minutes_from_now(-130)..minutes_from_now(-120)).contains(&pruned_until));
    });
}

#[tokio::test]
async fn the_file_stops_growing_under_either_limit() {
    let by_age = Retention { max_age: SignedDuration::from_mins(150), ..KEEP_ALL };
    for retention in [by_age, Retention { max_bytes: 1 << 20, ..KEEP_ALL }] {
        let (place, maps, mut random) = (Place::sqlite(), Kind::new("east", "ConfigMap"), fastrand::Rng::with_seed(2));
        let mut sizes = Vec::new();
        // Each round is an hour, in which objects come, change and go.
        for hour in 0..16 {
            let store = place.open().await;
            let names: Vec<_> = (0..100).map(|number| format!("a/{hour}-{number}")).collect();
            let puts = names.iter().cycle().take(300).map(|name| maps.put(name, &noise(&mut random, 1500)));
            commit(&*store, maps.declare().into_iter().chain(puts).chain(names.iter().map(|name| maps.delete(name))))
                .await;
            place.age_log(SignedDuration::from_hours(1));
            prune(&*store, retention, Timestamp::now()).await;
            drop(store);
            sizes.push(place.file().metadata().unwrap().len());
        }
        // One round adds about 450 kB.
        assert!(sizes[2] > sizes[0] + 600_000 && sizes[15] < sizes[5] + 200_000, "{sizes:?}");
    }
}

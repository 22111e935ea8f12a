//! The change log, and the revisions that number it.

use std::sync::Arc;

use portolan_model::Revision;
use portolan_store::Store;

use crate::fixtures::*;
use crate::pooler::on_each_direct_back_end;

/// Makes random writes, and the same changes to a map. Each batch's history must be the map's.
pub(crate) async fn check_random_writes(place: &Place, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let kinds = [Kind::new("east", "ConfigMap"), Kind::new("west", "ConfigMap"), Kind::new("east", "Pod")];
    let phrases: Vec<_> = (0..12).map(|_| noise(&mut random, 200)).collect();
    let mut store: Arc<dyn Store> = place.open().await;
    let start = commit(&*store, kinds.iter().flat_map(Kind::declare)).await.revision;
    let (mut model, mut follower, mut expected) = (Contents::new(), Contents::new(), Vec::new());
    let mut resume_points = Vec::new();

    for batch in 1..=90 {
        let mut writes = Vec::new();
        for _ in 0..random.usize(1..40) {
            let kind = random.choice(&kinds).unwrap();
            let prefix = format!("{}/{}/", kind.partition.cluster, kind.partition.resource);
            let name = format!("{}/{}", random.char('a'..='b'), random.u8(..20));
            let identity = format!("{prefix}{name}");
            let changes = match random.u8(..200) {
                0 => {
                    writes.extend([kind.drop_type()].into_iter().chain(kind.declare()));
                    model.keys().filter(|each| each.starts_with(&prefix)).map(|each| (each.clone(), None)).collect()
                }
                1..=2 => {
                    writes.push(kind.sweep("a", &[&name]));
                    let unlisted = |each: &&String| each.starts_with(&format!("{prefix}a/")) && **each != identity;
                    model.keys().filter(unlisted).map(|each| (each.clone(), None)).collect()
                }
                3..=30 => {
                    writes.push(kind.delete(&name));
                    vec![(identity, None)]
                }
                roll => {
                    let fresh = (0..8).map(|_| random.choice(&phrases).unwrap().as_str()).collect();
                    let value = model.get(&identity).filter(|_| roll < 50).cloned().unwrap_or(fresh);
                    writes.push(kind.put(&name, &value));
                    vec![(identity, Some(value))]
                }
            };
            for (identity, after) in changes {
                let before = model.remove(&identity);
                model.extend(after.clone().map(|value| (identity.clone(), value)));
                if before != after {
                    expected.push(format!("{identity} {}>{}", before.unwrap_or_default(), after.unwrap_or_default()));
                }
            }
        }
        let committed = commit(&*store, writes).await;
        apply(&mut follower, &committed);
        assert!(follower == model, "seed {seed}: the updates of batch {batch} are wrong");
        resume_points.push((committed.revision, expected.len()));
        if batch % 40 == 0 {
            drop(store);
            store = place.open().await;
        }
    }

    assert!(snapshot(&*store).await.1 == model, "seed {seed}: the stored objects are wrong");
    // One sweep's deletes have no set order, so only each object's own entries are compared in order.
    let by_object = |mut lines: Vec<String>| {
        lines.sort_by_cached_key(|line| line.split(' ').next().map(String::from));
        lines
    };
    for (revision, seen) in [(start, 0), resume_points[39], *random.choice(&resume_points).unwrap()] {
        let same = by_object(history(&*store, revision).await) == by_object(expected[seen..].to_vec());
        assert!(same, "seed {seed}: the log after entry {seen} is wrong");
    }
    assert!(log_after(&*store, start).await.is_sorted_by(|left, right| left.revision < right.revision));
}

#[test]
fn the_log_has_the_state_before_and_after_each_random_write() {
    for seed in 1..=2 {
        on_each_direct_back_end(async |place| check_random_writes(&place, seed).await);
    }
}

#[test]
fn a_revision_that_was_never_issued_is_gone() {
    on_each_back_end(async |place| {
        let (store, maps) = (&*place.open().await, Kind::new("east", "ConfigMap"));
        let empty = snapshot(store).await.0;
        let last = commit(store, maps.declare().into_iter().chain([maps.put("a/x", "1")])).await.revision;
        for revision in [1, empty.0 - 1, last.0 + 1, 1 << 63, u64::MAX] {
            assert!(is_gone(store, Revision(revision)).await, "{revision}");
        }
        assert!(!is_gone(store, empty).await && !is_gone(store, last).await);
    });
}

#[test]
fn a_restored_backup_neither_reissues_nor_accepts_the_revisions_of_its_lost_future() {
    on_each_back_end(async |place| {
        let (store, maps) = (place.open().await, Kind::new("east", "ConfigMap"));
        let saved = commit(&*store, maps.declare().into_iter().chain([maps.put("a/x", "saved")])).await.revision;
        drop(store);
        let backup = place.back_up();
        let mut lost = vec![Revision(saved.0 + 1)];
        for value in ["lost", "also lost"] {
            lost.push(commit(&*place.open().await, [maps.put("a/x", value)]).await.revision);
        }

        let store = &*backup.open().await;
        let next = commit(store, [maps.put("a/x", "restored")]).await.revision;
        for revision in lost {
            assert!(revision < next && is_gone(store, revision).await, "{revision}");
        }
        assert_eq!(history(store, saved).await, ["east/configmaps/a/x saved>restored"]);
    });
}

//! Seeded changes to the sample objects, taken from each version to each other and back.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::conversion::{api_version, convert, facts, kind_of, objects};

/// Each sample in each version of its kind.
fn samples() -> Vec<Value> {
    let in_each_version = |object: &Value| {
        kind_of(object).versions().iter().map(|each| convert(object, each.api_version())).collect::<Vec<_>>()
    };
    objects().iter().flat_map(in_each_version).collect()
}

/// Calls `change` on all that lies below the object's top level, but for its metadata.
fn vary(object: &mut Value, rng: &mut Rng, change: fn(&mut Value, &mut Rng)) {
    fn walk(value: &mut Value, rng: &mut Rng, change: fn(&mut Value, &mut Rng)) {
        match value {
            Value::Object(map) => map.values_mut().for_each(|each| walk(each, rng, change)),
            Value::Array(list) => list.iter_mut().for_each(|each| walk(each, rng, change)),
            _ => {}
        }
        change(value, rng);
    }
    let members = object.as_object_mut().unwrap().iter_mut();
    for (_, value) in members.filter(|(key, _)| !["kind", "apiVersion", "metadata"].contains(&key.as_str())) {
        walk(value, rng, change);
    }
}

/// Drops fields, adds unknown ones, reorders and repeats elements, and changes numbers.
fn plausibly(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Object(map) => {
            map.retain(|_, _| rng.u8(..12) > 0);
            if rng.u8(..6) == 0 {
                map.insert(format!("future{}", rng.u8(..3)), json!({"kept": [rng.u32(..), "\u{0}é"]}));
            }
        }
        Value::Array(list) if !list.is_empty() && rng.bool() => {
            list.push(list[rng.usize(..list.len())].clone());
            rng.shuffle(list);
        }
        Value::Number(_) if rng.u8(..4) == 0 => *value = rng.u16(1..).into(),
        _ => {}
    }
}

#[test]
fn a_round_trip_through_any_version_loses_nothing() {
    let (samples, mut losses) = (samples(), Vec::new());
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        for mut sample in samples.iter().cloned() {
            if seed > 0 {
                vary(&mut sample, &mut rng, plausibly);
            }
            let home = api_version(&sample);
            let original = convert(&sample, home);
            for other in kind_of(&original).versions().iter().map(|each| each.api_version()) {
                let back = convert(&convert(&original, other), home);
                let (before, after) = (facts(&original), facts(&back));
                // An autoscaler says these twice, and a random change makes the two disagree.
                let is_restated = |fact: &str| fact.contains("portolan.dev/") || fact.contains("currentCPUUtilization");
                let lost: Vec<_> = before.difference(&after).filter(|fact| seed == 0 || !is_restated(fact)).collect();
                if !lost.is_empty() {
                    losses.push(format!("seed {seed}, through {other}: lost {lost:?} of {original}"));
                }
                // Only a field that was dropped can come back as another version's default. As in Kubernetes, an
                // autoscaler's CPU use is also restated in an annotation.
                let gained: Vec<_> =
                    after.difference(&before).filter(|fact| !fact.contains("/current-metrics")).collect();
                assert!(seed > 0 || gained.is_empty(), "through {other}: gained {gained:#?} beside {original}");
            }
        }
    }
    assert!(losses.is_empty(), "{}", losses.join("\n"));
}

#[test]
fn values_of_the_wrong_type_never_stop_a_conversion_or_change_what_an_index_narrows_by() {
    let mut rng = Rng::with_seed(1);
    let identity = |object: &Value| {
        let mut metadata = object["metadata"].clone();
        metadata.as_object_mut().unwrap().remove("annotations");
        metadata
    };
    for mut object in std::iter::repeat_n(samples(), 8).flatten() {
        vary(&mut object, &mut rng, |value, rng| {
            if rng.u8(..10) == 0 {
                *value = rng.choice([json!(null), json!(1), json!("x"), json!([]), json!([1]), json!({})]).unwrap();
            }
        });
        for other in kind_of(&object).versions() {
            assert_eq!(identity(&convert(&object, other.api_version())), identity(&object));
        }
    }
}

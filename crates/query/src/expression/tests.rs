use serde_json::json;

use super::*;

fn run(source: &str, object: &serde_json::Value) -> Result<bool, String> {
    let compiled = Expression::compile(source, &["object", "now"], SearchLimits::default(), &Allowance::default());
    let (text, now) = (object.to_string(), "2026-01-15T08:00:00Z".parse().unwrap());
    let bind = |name: &str| if name == "now" { Binding::Time(now) } else { Binding::Json(Json::new(&text)) };
    compiled.map_err(|error| error.to_string())?.test(bind).map_err(|error| error.to_string())
}

fn sample() -> serde_json::Value {
    json!({
        "metadata": {"name": "web", "labels": {"a": "1", "b/c": "2"}, "creationTimestamp": "2026-01-01T00:00:00Z"},
        "spec": {"replicas": 5, "share": 0.5, "paused": false, "nothing": null, "ip": "10.1.2.3", "containers": [
            {"image": "nginx:1.25", "resources": {"memory": "1Gi", "cpu": 2}},
            {"image": "envoy:latest"},
        ]},
    })
}

#[test]
fn an_object_is_read_as_kubernetes_expressions_read_it() {
    for source in [
        "object.spec.replicas > 4 && object.spec.share < 1 && !object.spec.paused",
        "has(object.spec.containers) && !has(object.spec.nothing) && !has(object.status)",
        "has(object.metadata.labels) && size(object.metadata.labels) == 2",
        "object.metadata.labels == {'a': '1', 'b/c': '2'} && {'a': '1', 'b/c': '2'} == object.metadata.labels",
        "object.metadata.labels['b/c'] == '2' && 'a' in object.metadata.labels",
        "object.metadata.labels.all(key, value, size(key) > 0 && int(value) > 0)",
        "object.?status.?ready.orValue(7) == 7 && object.metadata.?labels[?'a'].hasValue()",
        "object.spec.containers.map(c, c.image.split(':')[0]).join(',') == 'nginx,envoy'",
        "object.spec.containers.filter(object, has(object.resources)).size() == 1",
        "object.spec.containers.exists(c, c.image.matches(':latest$')) && matches('ab', '^a')",
        "object.spec.containers.exists_one(c, c.image.endsWith('25'))",
        "cel.bind(r, object.spec.containers[0].resources, quantity(r.memory) > quantity('500Mi') && quantity(r.cpu) == 2.0)",
        "now - timestamp(object.metadata.creationTimestamp) > duration('336h')",
        "cidr('10.0.0.0/8').containsIP(object.spec.ip) && type(object.spec.replicas) == int",
        "optional.of(1).value() == 1 && size(object) == 2",
    ] {
        assert_eq!(run(source, &sample()), Ok(true), "{source}");
        assert_eq!(run(&format!("!({source})"), &sample()), Ok(false), "{source}");
    }
}

#[test]
fn a_test_for_a_field_at_the_start_changes_no_outcome() {
    let fields = ["object.spec.ip", "object.spec.nothing", "object.spec.absent", "object.status.a", "object.spec.ip.a"];
    for field in fields {
        for shape in
            ["has(F)", "has(F) && true", "has(F) && object.b", "!has(F) ? false : true", "!has(F) ? true : false"]
        {
            let source = shape.replace('F', field);
            assert_eq!(run(&source, &sample()), run(&format!("[{source}][0]"), &sample()), "{source}");
        }
    }
}

#[test]
fn a_mistake_is_named() {
    let nested = format!("{}1{} == 1", "(".repeat(500), ")".repeat(500));
    for (source, expected) in [
        ("object.spec.replicas >", "at 1:"),
        ("spec.replicas > 4", "no variable spec; there are object, now"),
        ("false && object.metadata.name.startWith('a')", "no function startWith"),
        ("object.metadata.name.matches('(')", "invalid regular expression"),
        ("object.metadata.name.matches(object.kind)", "must be literals"),
        ("object.spec.replicas", "the type int, and must give true or false"),
        ("object.spec.replicas > '4'", "no matching overload"),
        ("object.status.ready", "no field status"),
        ("Pod{a: 1} == 1", "no message types"),
        (&nested, "ecursion"),
        (&"1 + ".repeat(2000), "4096 bytes"),
    ] {
        let error = run(source, &sample()).unwrap_err();
        assert!(error.contains(expected), "{source}: {error}");
    }
}

#[test]
fn the_longest_runs_of_one_token_are_refused_or_evaluated() {
    for (start, end) in [
        ("(", ")"),
        ("[", "]"),
        ("{1:", "}"),
        ("!", ""),
        ("-", ""),
        ("1?1:", ""),
        ("", ".a"),
        ("", "[0]"),
        ("", "||true"),
        ("size(", ")"),
    ] {
        let times = (MOST_BYTES - "object".len()) / (start.len() + end.len());
        let outcome = run(&format!("{}object{}", start.repeat(times), end.repeat(times)), &sample());
        assert_eq!(outcome.is_ok(), end == "||true", "{start}{end}: {outcome:?}");
    }
}

#[test]
fn the_deepest_expressions_that_parse_fit_on_a_threads_stack() {
    let shapes: [fn(String) -> String; 4] = [
        |inner| format!("[{inner}][0]"),
        |inner| format!("({inner}).trim()"),
        |inner| format!("[object].map(object, {inner})[0]"),
        |inner| format!("{inner} + object.metadata.name"),
    ];
    for shape in shapes {
        let sources =
            std::iter::successors(Some("object.metadata.name".to_owned()), |inner| Some(shape(inner.clone())));
        let outcomes = sources.take(100).map(|source| run(&format!("{source} != ''"), &sample()));
        let depth = outcomes.take_while(|outcome| *outcome == Ok(true)).count();
        assert!((5..100).contains(&depth), "{depth}");
    }
}

#[test]
fn no_expression_outgrows_the_cost_limit() {
    let large = json!({"text": "x".repeat(200_000), "list": vec![1; 2000]});
    let doubled = (0..12).fold("[object.text]".to_owned(), |list, _| format!("{list}.map(a, a + a)"));
    for source in [
        &*format!("size({doubled}) > 0 || true"),
        "object.list.all(a, object.list.all(b, true))",
        "size(object.list.map(a, object.text)) > 0",
        "object.list.all(a, !object.text.contains('y'))",
        "object.list.all(a, object.?text.hasValue())",
        &format!("object.text.replace('x', '{}') != ''", "y".repeat(1000)),
    ] {
        assert_eq!(run(source, &large), Err(EvaluationError::TooCostly.to_string()), "{source}");
    }
    assert_eq!(run("object.list.map(a, a + 1).all(a, a == 2) && object.text.contains('x')", &large), Ok(true));
    let huge = json!({"list": vec![1; 400_000], "name": "a"});
    assert_eq!(run("has(object.list) && object.name == 'a'", &huge), Ok(true));
    assert_eq!(run("size(object.list) > 0", &huge), Err(EvaluationError::TooCostly.to_string()));
}

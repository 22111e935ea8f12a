//! What needs no kubectl. The comparison with kubectl is among the scheme's integration tests.

use super::{JsonPath, JsonPathError};
use crate::json::{Json, compact};

const POD: &str = r#"{"metadata":{"name":"web","labels":{"z":"1","a.b/c":"2","x y":"3"}},"spec":{"containers":[{"name":"bare","ports":[]},{"name":"app","ports":[{"port":80},{"port":443}]},{"name":"proxy","ports":[{"port":9}]}]}}"#;

fn render(template: &str, object: &str) -> Result<String, JsonPathError> {
    JsonPath::parse(template).unwrap().render(Json::new(object))
}

#[test]
fn ranges_nest_and_missing_keys_print_nothing() {
    let template = r#"{range .spec.containers[*]}{.name}{.absent}:{range .ports[*]} {.port}{end}{"\n"}{end}"#;
    assert_eq!(render(template, POD).unwrap(), "bare:\napp: 80 443\nproxy: 9\n");
}

#[test]
fn kubectls_accidents_are_not_copied() {
    let cases = [
        ("{.metadata.labels.*}", "1 2 3"),
        ("{..name}", "web bare app proxy"),
        ("{.metadata.name.*}", ""),
        ("{.spec.containers[*].ports[*].port}", "80 443 9"),
        ("{.spec.containers[?(@.ports[1])].name}", "app"),
        ("{.metadata.labels['x y']}", "3"),
    ];
    for (template, text) in cases {
        assert_eq!(render(template, POD).unwrap(), text, "{template}");
    }
}

#[test]
fn a_column_may_leave_out_its_braces_and_first_dot() {
    for written in [".metadata.name", "metadata.name", "{.metadata.name}", "{metadata.name}", "$.metadata['name']"] {
        assert_eq!(JsonPath::parse_column(written).unwrap().render(Json::new(POD)).unwrap(), "web", "{written}");
    }
    for written in ["", "{}", "{.metadata", ".a[", ".a | length"] {
        assert!(JsonPath::parse_column(written).is_err(), "{written}");
    }
}

#[test]
fn a_column_with_an_unknown_operator_fails_only_when_used() {
    let path = JsonPath::parse_column(".spec.containers[?(@.name='app')]").unwrap();
    assert!(matches!(path.values(Json::new(POD)), Err(JsonPathError::Syntax(error)) if error.column == 26));
}

#[test]
fn values_keep_their_types_and_leave_out_the_text() {
    let path = JsonPath::parse("a {.spec.containers[1].ports[*].port} b {.metadata.name}{.absent}").unwrap();
    let values = path.values(Json::new(POD)).unwrap();
    assert_eq!(values.iter().map(|value| value.raw()).collect::<Vec<_>>(), ["80", "443", "\"web\""]);
}

#[test]
fn syntax_errors_point_at_the_place() {
    let cases = [
        ("{.a", "expected `}` at column 4: {.a▶"),
        ("é{.a[x]}", "at column 6: é{.a[▶x]}"),
        ("{.a[1-]}", "expected a whole number at column 5"),
        ("{.a['b]}", "this quote is never closed at column 5"),
        ("{\"\\q\"}", "unknown escape at column 3"),
        ("{.a}{end}", "this `end` has no `range` at column 6"),
        ("{metadata.name}", "a field needs a `.` before it, and text needs quotes at column 2"),
        ("{.a[?(@.b=1)]}", "expected `==`, `!=`, `<`, `<=`, `>` or `>=` at column 10"),
        ("{.a[?(@.b==1 && @.c)]}", "a filter holds one comparison at column 14"),
        ("{.a[?(@.b[?(@.c)])]}", "a filter cannot hold another at column 10"),
        ("{.a[?(@.b==1}", "at column 13"),
    ];
    for (template, message) in cases {
        let error = JsonPath::parse(template).unwrap_err().to_string();
        assert!(error.contains(message), "{template}: {error}");
    }
}

#[test]
fn an_object_that_does_not_fit_is_described_but_not_quoted() {
    let cases = [
        ("{.metadata.name[0]}", JsonPathError::NotAList("a string")),
        ("{.spec.containers[3]}", JsonPathError::OutOfBounds(3)),
        ("{.spec.containers[-9223372036854775808:9223372036854775807]}", JsonPathError::OutOfBounds(3)),
        ("{.spec.containers[::0]}", JsonPathError::Step),
        ("{.spec.containers[?(@.ports[*].port==80)]}", JsonPathError::SeveralValues),
        ("{.spec.containers[?(@.name>1)]}", JsonPathError::Incomparable("a string", "a whole number")),
    ];
    for (template, error) in cases {
        assert_eq!(render(template, POD), Err(error), "{template}");
    }
}

#[test]
fn templates_that_multiply_their_work_are_stopped() {
    let lists = format!("{}1{}", "[".repeat(100), "]".repeat(100));
    let maps = format!("{}1{}", "{\"a\":".repeat(100), "}".repeat(100));
    let cases = [
        (format!("{{{}}}", "[0,0]".repeat(90)), &lists),
        (format!("{{[?(@{})]}}", "[0,0]".repeat(90)), &lists),
        (format!("{{{}}}", "..a".repeat(40)), &maps),
        (format!("{}{}", "{range ..}".repeat(32), "{end}".repeat(32)), &maps),
        ("{range @}".repeat(32), &maps),
    ];
    for (template, object) in cases {
        assert_eq!(render(&template, object), Err(JsonPathError::TooCostly), "{template}");
    }
    assert!(JsonPath::parse(&"{range @}".repeat(100_000)).unwrap_err().to_string().contains("at most 32 deep"));
}

#[test]
fn large_and_deep_objects_are_within_the_budget() {
    let list = format!("{{\"items\":[{}]}}", vec![POD; 2000].join(","));
    assert_eq!(render("{range .items[*]}{..port}{.metadata.name}{end}", &list).unwrap(), "80 443 9web".repeat(2000));
    let deep = format!("{}{{\"b\":1}}{}", "{\"a\":".repeat(511), "}".repeat(511));
    assert_eq!(render("{..b}", &deep).unwrap(), "1");
    assert_eq!(render("{@}", &deep).unwrap(), deep);
}

#[test]
fn random_templates_give_an_error_in_range_or_valid_values() {
    let tokens: Vec<_> = concat!(
        "{|{|}|}|{range |{end}|.|..|.*|[*]|[|]|[?(|)]|@|$|,|:|-|0|1|2.5|99999999999999999999|==|!=|<|>=|=|'|\"|\\|",
        "\\u00e9|\\x|\\7| |\n|é|true|.spec|.containers|.ports|.name|.metadata|['name']|[0,1]|[-1]|\"app\""
    )
    .split('|')
    .collect();
    let mut random = fastrand::Rng::with_seed(7);
    let mut found_something = 0;
    for _ in 0..40_000 {
        let text: String = (0..random.usize(1..9)).filter_map(|_| random.choice(&tokens).copied()).collect();
        for parsed in [JsonPath::parse(&format!("{{{text}}}")), JsonPath::parse_column(&text)] {
            match parsed {
                Err(error) => assert!((1..=text.chars().count() + 3).contains(&error.column), "{text:?}"),
                Ok(path) => {
                    let values = path.values(Json::new(POD));
                    assert_eq!(values.as_ref().err(), path.render(Json::new(POD)).err().as_ref(), "{text:?}");
                    for value in values.unwrap_or_default() {
                        assert!(compact(value.raw().as_bytes(), 16).is_ok(), "{text:?} gave {value:?}");
                        found_something += 1;
                    }
                }
            }
        }
    }
    assert!(found_something > 2000, "only {found_something} values were found");
}

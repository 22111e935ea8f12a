//! JSONPath templates, against kubectl's own rendering. kubectl needs no server for that.

use portolan_model::json::compact;
use portolan_model::{Json, JsonPath};
use portolan_testkit::{Folder, Kubectl};

const OBJECT: &str = include_str!("../data/jsonpath/object.json");
const TEMPLATES: &str = include_str!("../data/jsonpath/templates.txt");

#[test]
#[ignore = "needs kubectl: run `cargo xtask test`"]
fn templates_print_what_kubectl_prints_and_fail_where_it_fails() {
    let folder = Folder::create();
    let kubectl = Kubectl::new(&folder.write("kubeconfig", ""));
    let file = folder.write("object.json", OBJECT);
    let object = compact(OBJECT.as_bytes(), 64).unwrap();
    let (mut faults, mut section) = (Vec::new(), "");
    for template in TEMPLATES.lines().filter(|line| !line.is_empty()) {
        if let Some(heading) = template.strip_prefix("# ") {
            section = heading;
            continue;
        }
        let output = format!("--output=jsonpath={template}");
        let theirs =
            kubectl.try_run(&["patch", "--local", "--type=merge", "-p={}", "-f", file.to_str().unwrap(), &output]);
        let parsed = JsonPath::parse(template).map_err(Into::into);
        let ours = parsed.and_then(|path| path.render(Json::new(&object)));
        let agree = match (&ours, &theirs) {
            (Err(_), Err(message)) => section.starts_with("Errors") && message.contains("jsonpath"),
            (Ok(ours), Ok(theirs)) if section.starts_with("In any order") => sorted_words(ours) == sorted_words(theirs),
            (Ok(ours), Ok(theirs)) => !section.starts_with("Errors") && ours == theirs,
            _ => false,
        };
        if !agree {
            let theirs = theirs.map_err(|message| message.chars().take(300).collect::<String>());
            faults.push(format!("{template} ({section})\n  ours: {ours:?}\n  kubectl: {theirs:?}"));
        }
    }
    assert!(faults.is_empty(), "{} templates differ:\n{}", faults.len(), faults.join("\n"));
}

fn sorted_words(text: &str) -> Vec<&str> {
    let mut words: Vec<_> = text.split(' ').collect();
    words.sort_unstable();
    words
}

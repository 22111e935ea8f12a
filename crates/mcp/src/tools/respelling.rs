//! Puts the API's messages, and the command line's, in the names of the tools' arguments.

use portolan_api::ApiError;

use super::offered;

/// Theirs, and ours.
const SPELLINGS: [(&str, &str); 11] = [
    ("fieldSelector:", "field_selector:"),
    ("labelSelector:", "selector:"),
    ("clusterSelector:", "cluster_selector:"),
    ("ignoreField:", "ignore_field:"),
    ("orderby:", "sort_by:"),
    ("upgradeTo:", "upgrade_to:"),
    ("; add \" desc\" to reverse it", ""),
    (" (in a URL, clusters= and namespaces=)", ""),
    ("--context", "--cluster"),
    ("and -n", "and --namespace"),
    ("use -l ", "use --selector "),
];

pub(crate) fn message(error: &ApiError) -> String {
    in_our_words(error.status()["message"].as_str().unwrap_or_default())
}

/// The flags of `serve` stay as they are.
pub(crate) fn in_our_words(message: &str) -> String {
    let message = SPELLINGS.iter().fold(message.to_owned(), |message, (theirs, ours)| message.replace(theirs, ours));
    let mut parts = message.split("--");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (flag, rest) =
            part.split_at(part.find(|each: char| !each.is_ascii_lowercase() && each != '-').unwrap_or(part.len()));
        let name = flag.replace('-', "_");
        let is_ours = offered(true).any(|tool| tool.arguments().any(|each| each.name == name));
        if is_ours && (text.is_empty() || text.ends_with([' ', '\''])) {
            text.extend(["`", &name, "`", rest]);
        } else {
            text.extend(["--", part]);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_flags_that_are_arguments_are_respelled() {
        let said =
            in_our_words("fieldSelector: a--to; give --field-selector or --context a, or raise --max-regex-size");
        assert_eq!(said, "field_selector: a--to; give `field_selector` or `cluster` a, or raise --max-regex-size");
    }
}

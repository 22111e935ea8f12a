//! What parsed paths and selectors are tried on.

use std::sync::LazyLock;

use portolan_model::json::compact;
use portolan_model::{ClusterName, GroupResource, IngestRules, Partition};
use serde_json::Value;

/// It has every field that a selector gives a default.
pub(crate) const POD: &str = concat!(
    r#"{"kind":"Pod","apiVersion":"v1","metadata":{"name":"web","namespace":"shop","labels":{"app":"web","build":"03","#,
    r#""blank":"","a.io/b":"c"}},"spec":{"priority":13,"gone":null,"nodeName":"n","hostNetwork":true,"#,
    r#""unschedulable":false,"containers":[{"name":"app","image":"web:1.2","ports":[80,443],"#,
    r#""resources":{"requests":{"cpu":"250m"}}},{"name":"mesh","memory":"4Gi","ports":[]}]},"#,
    r#""status":{"podIP":"10.244.1.15","nominatedNodeName":"","version":"v1.9.11-eks-1","#,
    r#""startTime":"2026-01-10T00:00:00Z","conditions":[{"type":"Ready","status":"False"}]},"#,
    r#""involvedObject":{"namespace":"a","uid":"b","apiVersion":"v1","resourceVersion":"1","fieldPath":"c"}}"#,
);

pub(crate) static RULES: LazyLock<IngestRules> = LazyLock::new(|| IngestRules::new([7; 32]));

pub(crate) static PODS: LazyLock<Partition> = LazyLock::new(|| Partition {
    cluster: ClusterName::new("east").expect("it is a valid name"),
    resource: GroupResource::new("", "pods"),
    extra_version: None,
});

/// What serde_json reads, unless it has the key by which serde_json marks its own raw values.
pub(crate) fn tree(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().filter(|_| !text.contains("$serde_json"))
}

/// An input is a text, and perhaps a zero byte and a document to use in place of [`POD`].
pub(crate) fn text_and_document(input: &[u8]) -> Option<(&str, String)> {
    let input = str::from_utf8(input).ok()?;
    let Some((text, document)) = input.rsplit_once('\0') else { return Some((input, POD.to_owned())) };
    Some((text, compact(document.as_bytes(), RULES.max_nesting).ok()?.into_owned()))
}

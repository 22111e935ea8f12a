//! Finds the few watches that a change may concern, so that its cost does not grow with the number that are open.

use std::collections::HashMap;

use portolan_query::{Field, Subject};

use super::selection::Selection;

/// Every key is read from every change, whoever may see it.
const MOST_KEYS: usize = 32;
/// For one watch.
const MOST_VALUES: usize = 64;

/// Something that a watch needs to have one of a few values.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Label(String),
    /// With the version that the field is spelled in, if objects are converted to one.
    Field(Field, Option<String>),
}

/// Watches are named by their place in the list that this was made from.
#[derive(Default)]
pub(crate) struct Routes {
    keyed: HashMap<Key, HashMap<String, Vec<usize>>>,
    others: Vec<usize>,
}

impl Routes {
    pub(crate) fn new<'a>(selections: impl Iterator<Item = &'a Selection>) -> Self {
        let mut routes = Self::default();
        for (index, selection) in selections.enumerate() {
            let has_room = |key: &Key| routes.keyed.len() < MOST_KEYS || routes.keyed.contains_key(key);
            let Some((key, values)) =
                key_of(selection).filter(|(key, values)| values.len() <= MOST_VALUES && has_room(key))
            else {
                routes.others.push(index);
                continue;
            };
            let by_value = routes.keyed.entry(key).or_default();
            values.into_iter().for_each(|value| by_value.entry(value.clone()).or_default().push(index));
        }
        routes
    }

    /// Has every watch that matches one of `sides`, once, and perhaps others.
    pub(crate) fn candidates<'a, 'b: 'a>(&self, sides: impl Iterator<Item = &'a Subject<'b>>) -> Vec<usize> {
        let mut found = self.others.clone();
        for subject in sides {
            for (key, by_value) in &self.keyed {
                match values_at(key, subject) {
                    Some(values) => found.extend(values.iter().filter_map(|value| by_value.get(value)).flatten()),
                    None => found.extend(by_value.values().flatten()),
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn key_of(selection: &Selection) -> Option<(Key, Vec<&String>)> {
    // A search by an owner, or by a Namespace's or Node's labels, follows objects that it does not match.
    let filter = Some(&selection.query.filter).filter(|it| it.owner.is_none() && selection.label_scope.is_none())?;
    let name = || Some((Key::Field(Field::Name, None), filter.names.only.as_ref()?.iter().collect()));
    let label = || {
        let (key, values) =
            filter.labels.iter().find_map(|each| Some((&each.key, each.condition.required_values()?)))?;
        Some((Key::Label(key.clone()), values.iter().collect()))
    };
    let field = || {
        let ([target], None) = (&selection.query.targets[..], &selection.other_types) else { return None };
        let mut single = filter.fields.iter().filter(|each| has_one_value(&each.field));
        let (field, values) = single.find_map(|each| Some((&each.field, each.required_values()?)))?;
        Some((Key::Field(field.clone(), target.api_version.as_deref().map(String::from)), values.iter().collect()))
    };
    let namespace = || Some((Key::Field(Field::Namespace, None), filter.namespaces.only.as_ref()?.iter().collect()));
    name().or_else(label).or_else(field).or_else(namespace)
}

fn has_one_value(field: &Field) -> bool {
    let Field::Path(path) = field else { return true };
    path.keys().is_some_and(|keys| keys.iter().all(Option::is_some))
}

/// `None` where only the evaluator can tell: the object may be converted first, or a missing field may have a default.
fn values_at(key: &Key, Subject { partition, object, .. }: &Subject<'_>) -> Option<Vec<String>> {
    match key {
        Key::Label(label) => {
            Some(object.labels().filter(|(key, _)| key == label).map(|(_, value)| value.into()).collect())
        }
        Key::Field(_, Some(api_version)) if object.api_version != api_version => None,
        Key::Field(field, _) => {
            let values = Some(field.values(partition, object)).filter(|values| !values.is_empty())?;
            Some(values.iter().filter_map(|value| value.text().map(String::from)).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use portolan_model::{ClusterName, GroupResource, Object, Partition};
    use portolan_query::{Parameters, PathScope, Scope, SearchLimits, SearchOptions, Target};

    use super::*;

    #[test]
    fn only_watches_that_cannot_match_are_left_out() {
        let resource = GroupResource::new("", "pods");
        let selection = |text| {
            let targets = vec![Target { resource: resource.clone(), api_version: Some("v1".into()) }];
            let options =
                SearchOptions::parse(&Parameters::parse(text), PathScope::default(), targets, SearchLimits::default());
            Selection {
                scope: Scope::Everything,
                query: Arc::new(options.unwrap().query),
                cluster_selector: None,
                other_types: None,
                label_scope: None,
            }
        };
        let watches = [
            "labelSelector=app in (web,db)",
            "labelSelector=app=db",
            "labelSelector=app!=db",
            "fieldSelector=spec.nodeName=a",
            "fieldSelector=spec.nodeName=",
            "namespaces=data",
            "names=web",
            "namespaces=data&ownerName=web",
        ];
        let routes = Routes::new(watches.map(selection).iter());
        let partition = Partition { cluster: ClusterName::new("east").unwrap(), resource, extra_version: None };
        let candidates = |api_version: &str, spec: &str| {
            let metadata = r#"{"name":"web","namespace":"shop","labels":{"app":"web"}}"#;
            let pod =
                Object::from_stored(format!(r#"{{"apiVersion":"{api_version}","metadata":{metadata},"spec":{spec}}}"#));
            routes.candidates([Subject::new(&partition, &pod)].iter())
        };
        assert_eq!(candidates("v1", r#"{"nodeName":"a"}"#), [0, 2, 3, 6, 7]);
        assert_eq!(candidates("v1", r#"{"nodeName":"b"}"#), [0, 2, 6, 7]);
        assert_eq!(candidates("v1", "{}"), [0, 2, 3, 4, 6, 7]);
        assert_eq!(candidates("v2", r#"{"nodeName":"b"}"#), [0, 2, 3, 4, 6, 7]);
    }
}

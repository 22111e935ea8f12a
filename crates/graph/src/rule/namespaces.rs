//! Where a connection looks for its targets.

use std::borrow::Cow;

use portolan_model::json::JsonKind;
use portolan_model::{Json, LabelSelector};
use portolan_scheme::kinds::resource_descriptor::{Connection, ConnectionType};

use super::{Dotted, selector};

pub(super) enum NamespaceSource {
    All,
    Own,
    /// A name, or `{any, matchNames}`. The oldest spelling does not say which.
    At(Dotted),
    LabelSelector(Dotted),
}

impl NamespaceSource {
    pub(super) fn of(connection: &Connection) -> Self {
        let rule = connection.namespace.clone().unwrap_or_default();
        match (Dotted::given(&rule.path).or(Dotted::given(&rule.selector)), Dotted::given(&rule.label_selector)) {
            (Some(path), _) if path == Dotted::new("metadata.namespace") => Self::Own,
            (Some(path), _) => Self::At(path),
            (None, Some(path)) => Self::LabelSelector(path),
            (None, None) if !connection.target_field.is_empty() => Self::All,
            (None, None) if connection.connection_type == ConnectionType::MatchRef => Self::Own,
            (None, None) => Self::All,
        }
    }

    /// The text that [`Namespaces::read`] takes. `own` is empty for a cluster-scoped source, and so means all.
    pub(super) fn text<'a>(&self, item: Json<'a>, own: &'a str) -> Result<Cow<'a, str>, String> {
        let (found, is_label_selector) = match self {
            Self::All => return Ok("".into()),
            Self::Own => return Ok(own.into()),
            Self::At(path) => (path.get(item), false),
            Self::LabelSelector(path) => (path.get(item), true),
        };
        let [any, names] = found.pick(["any", "matchNames"]);
        Ok(match found.kind() {
            JsonKind::Null => own.into(),
            _ if is_label_selector => selector::checked(found)?.into(),
            JsonKind::Object if names.elements().next().is_some() => names.raw().into(),
            JsonKind::Object if any.as_bool() == Some(true) => "".into(),
            JsonKind::Object => own.into(),
            _ => match found.as_str().filter(|name| !name.starts_with(['[', '{'])) {
                Some(name) if name.is_empty() => own.into(),
                Some(name) => name,
                None => return Err("its namespace is neither a name nor a namespace selector".to_owned()),
            },
        })
    }
}

/// A set of namespaces, read in place from one text, so that the graph can hold it as it holds a name.
#[derive(Clone, Copy)]
pub(crate) enum Namespaces<'a> {
    All,
    One(&'a str),
    Listed(Json<'a>),
    Labelled(LabelSelector<'a>),
}

impl<'a> Namespaces<'a> {
    pub(crate) fn read(text: &'a str) -> Self {
        match text.as_bytes().first() {
            None => Self::All,
            Some(b'[') => Self::Listed(Json::new(text)),
            Some(b'{') => Self::Labelled(selector::read(text)),
            Some(_) => Self::One(text),
        }
    }

    /// `labels` gives those of the Namespace object, if it is stored.
    pub(crate) fn contains<'b>(self, name: &str, labels: impl FnOnce() -> Option<&'b str>) -> bool {
        match self {
            Self::All => true,
            Self::One(only) => only == name,
            Self::Listed(names) => names.elements().any(|each| each.text() == name),
            Self::Labelled(selector) => {
                selector.is_empty() || labels().is_some_and(|labels| selector.matches(Json::new(labels)))
            }
        }
    }
}

//! Whether a reference says that its target need not be there.
//!
//! Kubernetes says so with `optional: true` beside the name. That holds whether or not a descriptor knows of it.

use std::borrow::Cow;

use foldhash::HashMap;
use portolan_model::{FieldPath, Json};

use super::Dotted;

const OPTIONAL: &str = "optional";

pub(super) enum Optionality {
    /// A boolean in each item.
    InItem(Dotted),
    /// A template prints bare names, so the objects that hold them, under `key`, are looked up again.
    BesideName {
        holders: FieldPath,
        key: String,
    },
    Never,
}

impl Optionality {
    /// The items are at `place`, and the names at `field`.
    pub(super) fn of(optional_path: &str, place: &str, field: &str) -> Self {
        let is_key = |key: &str| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric());
        match (Dotted::given(optional_path), field.rsplit_once('.').filter(|(_, key)| is_key(key))) {
            (Some(path), _) => Self::InItem(path),
            (None, Some((holders, _))) if holders == place => Self::InItem(Dotted::new(OPTIONAL)),
            (None, Some((holders, key))) => FieldPath::parse(holders)
                .map_or(Self::Never, |holders| Self::BesideName { holders, key: key.to_owned() }),
            (None, None) => Self::Never,
        }
    }

    pub(super) fn of_item(&self, item: Json<'_>) -> bool {
        matches!(self, Self::InItem(path) if path.get(item).as_bool() == Some(true))
    }

    /// Whether each name is optional wherever the field has it.
    pub(super) fn by_name<'a>(&self, source: &'a str) -> HashMap<Cow<'a, str>, bool> {
        let mut names = HashMap::default();
        if let Self::BesideName { holders, key } = self
            && source.contains(OPTIONAL)
        {
            holders.visit(Json::new(source), &mut |holder| {
                let [name, optional] = holder.pick([key.as_str(), OPTIONAL]);
                *names.entry(name.str_or_empty()).or_insert(true) &= optional.as_bool() == Some(true);
            });
        }
        names
    }
}

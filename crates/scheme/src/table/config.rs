//! Tables for ConfigMaps, Secrets and quotas. They show how many values there are, never a value.

use std::collections::BTreeSet;

use super::Layout;
use super::column::{AGE, Column, NAME, string};
use super::read::quantity;
use super::spell::{join, sorted_members};

const DATA: Column = string("Data", "How many keys it holds.");

pub(super) static CONFIG_MAPS: Layout = Layout {
    columns: &[NAME, DATA, AGE],
    cells: |object, row| {
        let keys = object.root.pick(["data", "binaryData"]).into_iter().flat_map(|map| map.members());
        row.field(object.name).json(keys.count()).age(object.created);
    },
};

pub(super) static SECRETS: Layout = Layout {
    columns: &[NAME, string("Type", "What its data is for."), DATA, AGE],
    cells: |object, row| {
        // A manifest may still have `stringData`, which a server would have merged into `data`.
        let [secret_type, data, string_data] = object.root.pick(["type", "data", "stringData"]);
        let keys: BTreeSet<_> = data.members().chain(string_data.members()).map(|(key, _)| key).collect();
        row.field(object.name).field_or(secret_type, "Opaque").json(keys.len()).age(object.created);
    },
};

pub(super) static QUOTAS: Layout = Layout {
    columns: &[
        NAME,
        string("Request", "Use and bound of each request or count."),
        string("Limit", "Use and bound of each limit."),
        AGE,
    ],
    cells: |object, row| {
        let [bounds, used] = object.status.pick(["hard", "used"]).map(sorted_members);
        let used_of = |name: &str| {
            let found = used.binary_search_by(|(each, _)| (**each).cmp(name)).ok().and_then(|index| used.get(index));
            found.map_or("0".into(), |(_, amount)| quantity(*amount))
        };
        row.field(object.name);
        for limits in [false, true] {
            let bounds = bounds.iter().filter(|(name, _)| name.starts_with("limits.") == limits);
            row.text(&join(
                bounds.map(|(name, bound)| format!("{name}: {}/{}", used_of(name), quantity(*bound))),
                ", ",
            ));
        }
        row.age(object.created);
    },
};

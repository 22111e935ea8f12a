//! Tables for dynamic resource allocation, the `resource.k8s.io` group.

use super::Layout;
use super::column::{AGE, NAME, string};
use super::read::has_elements;
use super::spell::join;
use super::time::timestamp;

pub(super) static NAME_AND_AGE: Layout = Layout {
    columns: &[NAME, AGE],
    cells: |object, row| {
        row.field(object.name).age(object.created);
    },
};

pub(super) static CLAIMS: Layout = Layout {
    columns: &[NAME, string("State", "Whether it has devices, and whether a Pod uses them."), AGE],
    cells: |claim, row| {
        let [allocation, users] = claim.status.pick(["allocation", "reservedFor"]);
        let allocated = !allocation.is_null();
        let states = [
            claim.deleting.then_some("deleted"),
            (!allocated && !claim.deleting).then_some("pending"),
            allocated.then_some("allocated"),
            (allocated && has_elements(users)).then_some("reserved"),
        ];
        row.field(claim.name).text(&join(states.into_iter().flatten(), ",")).age(claim.created);
    },
};

pub(super) static SLICES: Layout = Layout {
    columns: &[
        NAME,
        string("Node", "The Node that has the devices."),
        string("Driver", "The driver that offers them."),
        string("Pool", "The pool that they belong to."),
        AGE,
    ],
    cells: |object, row| {
        let [node, driver, pool] = object.spec.pick(["nodeName", "driver", "pool"]);
        row.field(object.name).field(node).field(driver).field(pool.get("name")).age(object.created);
    },
};

pub(super) static TAINT_RULES: Layout = Layout {
    columns: &[
        NAME,
        string("Key", "The taint's key."),
        string("Value", "The taint's value."),
        string("Effect", "What it does to claims that do not tolerate it."),
        string("TimeAdded", "Time since the taint was added."),
        AGE,
    ],
    cells: |object, row| {
        let [key, value, effect, added] = object.spec.get("taint").pick(["key", "value", "effect", "timeAdded"]);
        row.field(object.name).field(key).field(value).field(effect).age(timestamp(added)).age(object.created);
    },
};

//! Tables for accounts, role bindings and certificates.

use jiff::SignedDuration;

use super::Layout;
use super::column::{AGE, Column, NAME, string};
use super::read::{of_type, texts};
use super::row::NONE;
use super::spell::join;
use super::time::Elapsed;

const SIGNER: Column = string("SignerName", "The signer that it concerns.");

pub(super) static SERVICE_ACCOUNTS: Layout = Layout {
    columns: &[NAME, string("Secrets", "How many Secrets it lists."), AGE],
    cells: |object, row| {
        row.field(object.name).length(object.root.get("secrets")).age(object.created);
    },
};

pub(super) static ROLE_BINDINGS: Layout = Layout {
    columns: &[
        NAME,
        string("Role", "The role that it grants."),
        AGE,
        string("Users", "The users that get the role.").wide(),
        string("Groups", "The groups that get the role.").wide(),
        string("ServiceAccounts", "The service accounts that get the role.").wide(),
    ],
    cells: |object, row| {
        let [role, subjects] = object.root.pick(["roleRef", "subjects"]);
        row.field(object.name).text(&texts(role, ["kind", "name"]).join("/")).age(object.created);
        for wanted in ["User", "Group", "ServiceAccount"] {
            let subjects = subjects.elements().map(|subject| texts(subject, ["kind", "namespace", "name"]));
            let names = subjects.filter(|[kind, ..]| kind == wanted).map(|[_, namespace, name]| match wanted {
                "ServiceAccount" => format!("{namespace}/{name}").into(),
                _ => name,
            });
            row.text(&join(names, ", "));
        }
    },
};

pub(super) static SIGNING_REQUESTS: Layout = Layout {
    columns: &[
        NAME,
        AGE,
        SIGNER,
        string("Requestor", "The user who asked."),
        string("RequestedDuration", "How long the certificate should last."),
        string("Condition", "What has become of the request."),
    ],
    cells: |object, row| {
        let [signer, user, lifetime] = object.spec.pick(["signerName", "username", "expirationSeconds"]);
        let [conditions, certificate] = object.status.pick(["conditions", "certificate"]);
        row.field(object.name).age(object.created).field_or(signer, NONE).field(user);
        match lifetime.as_i64() {
            Some(seconds) => row.elapsed(Elapsed(Some(SignedDuration::from_secs(seconds)))),
            None => row.text(NONE),
        };
        let reached = |state: &'static str| (!of_type(conditions, state).is_null()).then_some(state);
        let decision = reached("Denied").or_else(|| reached("Approved")).or(Some("Pending"));
        let issued = (!certificate.str_or_empty().is_empty()).then_some("Issued");
        row.text(&join([decision, reached("Failed"), issued].into_iter().flatten(), ","));
    },
};

pub(super) static TRUST_BUNDLES: Layout = Layout {
    columns: &[NAME, SIGNER],
    cells: |object, row| {
        row.field(object.name).field_or(object.spec.get("signerName"), NONE);
    },
};

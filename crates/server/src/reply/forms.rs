//! The forms in which objects are given: whole, as metadata, or as the rows of a Table.

use std::sync::Arc;

use futures_util::stream::BoxStream;
use jiff::Timestamp;
use portolan_model::json::push_string;
use portolan_model::{Json, ResourceType, Revision, split_api_version};
use portolan_query::{Computed, Found, SearchError};
use portolan_scheme::{Column, TablePrinter, age};
use serde_json::{Map, Value, json};

use super::{Encoding, Items, Listing, Reply, negotiate};
use crate::error::ApiError;
use crate::request::Call;

const TABLE: &str = "Table";
const METADATA: &str = "PartialObjectMetadata";
const METADATA_LIST: &str = "PartialObjectMetadataList";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Whole,
    /// Each object's own kind and version, and its metadata.
    OnlyMetadata,
    PartialObjectMetadata {
        api_version: String,
    },
    Table {
        api_version: String,
        row_object: Option<Box<Form>>,
    },
}

/// What the objects of a reply have in common.
pub(crate) enum Layout {
    /// Copies from clusters, whose Tables start with a Cluster column.
    Fleet(Arc<ResourceType>),
    Own(Arc<ResourceType>),
    Mixed,
}

#[derive(Default)]
pub(crate) struct ListMeta {
    pub(crate) revision: Option<Revision>,
    pub(crate) continue_token: Option<String>,
    pub(crate) remaining: Option<i64>,
}

impl ListMeta {
    pub(crate) fn to_json(&self) -> Map<String, Value> {
        let members = [
            ("resourceVersion", self.revision.map(|revision| revision.to_string().into())),
            ("continue", self.continue_token.clone().map(Value::from)),
            ("remainingItemCount", self.remaining.map(Value::from)),
        ];
        members.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }
}

pub(crate) struct Presenter {
    pub(crate) encoding: Encoding,
    pub(crate) form: Form,
    layout: Layout,
    printer: Option<TablePrinter>,
    /// A Table's last columns, each with its heading.
    pub(crate) added: Vec<(String, Computed)>,
    now: Timestamp,
    is_past: bool,
}

impl Presenter {
    /// `in_list` says whether the objects will be given together, or one at a time as gets and watches give them.
    pub(crate) fn negotiate(call: &Call, layout: Layout, in_list: bool, only_metadata: bool) -> Result<Self, ApiError> {
        let accepted = negotiate(&call.headers, &[TABLE, if in_list { METADATA_LIST } else { METADATA }])?;
        let include_object = call.parameters.get("includeObject");
        let own_form = if only_metadata { Form::OnlyMetadata } else { Form::Whole };
        let form = match accepted.conversion.map(|conversion| (conversion.kind, conversion.api_version())) {
            None => own_form,
            Some((TABLE, api_version)) => {
                let row_object = match include_object {
                    Some("None") => None,
                    Some("Metadata") | None => Some(Form::PartialObjectMetadata { api_version: api_version.clone() }),
                    Some("Object") => Some(own_form),
                    Some(other) => {
                        return Err(ApiError::bad_request(format!(
                            "includeObject: {other:?} is not None, Metadata or Object"
                        )));
                    }
                };
                Form::Table { api_version, row_object: row_object.map(Box::new) }
            }
            Some((_, api_version)) => Form::PartialObjectMetadata { api_version },
        };
        let printer = match (&form, &layout) {
            (Form::Table { .. }, Layout::Fleet(resource_type) | Layout::Own(resource_type)) => {
                Some(TablePrinter::new(resource_type))
            }
            _ => None,
        };
        Ok(Self {
            encoding: accepted.encoding,
            form,
            layout,
            printer,
            added: Vec::new(),
            now: call.time(),
            is_past: call.past.is_some(),
        })
    }

    /// For documents that have no other form.
    pub(crate) fn whole(encoding: Encoding, layout: Layout) -> Self {
        Self {
            encoding,
            form: Form::Whole,
            layout,
            printer: None,
            added: Vec::new(),
            now: Timestamp::now(),
            is_past: false,
        }
    }

    /// For a Table, with other columns than the type's own.
    pub(crate) fn with_printer(mut self, printer: impl FnOnce() -> TablePrinter) -> Self {
        self.printer = self.printer.map(|_| printer());
        self
    }

    pub(crate) async fn list(
        self,
        call: &Call,
        meta: &ListMeta,
        objects: BoxStream<'static, Result<Found, SearchError>>,
    ) -> Result<Reply, ApiError> {
        let (kind, api_version) = self.item_type();
        let header = match &self.form {
            Form::Table { .. } => self.table_header(meta, true),
            _ => json!({"kind": format!("{kind}List"), "apiVersion": api_version, "metadata": meta.to_json()})
                .to_string(),
        };
        let (items_key, encoding) = (if self.is_table() { "rows" } else { "items" }, self.encoding);
        Listing { header, items_key, objects, items: self }.reply(encoding, &call.allowance).await
    }

    pub(crate) fn get(mut self, found: &Found) -> Reply {
        let mut document = String::new();
        self.single(found, true, &mut document);
        Reply::document(self.encoding, document)
    }

    /// One object as a document of its own. A watch gives a Table's columns only once.
    pub(crate) fn single(&mut self, found: &Found, with_columns: bool, out: &mut String) {
        if !self.is_table() {
            return self.write(found, out);
        }
        if !self.is_past {
            self.now = Timestamp::now();
        }
        let header =
            self.table_header(&ListMeta { revision: Some(found.revision), ..ListMeta::default() }, with_columns);
        out.extend([header.strip_suffix('}').unwrap_or(&header), ",\"rows\":["]);
        self.write(found, out);
        out.push_str("]}");
    }

    pub(crate) fn is_table(&self) -> bool {
        matches!(self.form, Form::Table { .. })
    }

    /// The kind and apiVersion of what [`Presenter::single`] writes.
    pub(crate) fn item_type(&self) -> (&str, String) {
        match (&self.form, &self.layout) {
            (Form::Table { api_version, .. }, _) => (TABLE, api_version.clone()),
            (Form::PartialObjectMetadata { api_version }, _) => (METADATA, api_version.clone()),
            (_, Layout::Fleet(resource_type) | Layout::Own(resource_type)) => {
                (&resource_type.kind, resource_type.api_version())
            }
            (_, Layout::Mixed) => (METADATA, "meta.k8s.io/v1".into()),
        }
    }

    fn table_header(&self, meta: &ListMeta, with_columns: bool) -> String {
        let columns = with_columns.then(|| self.columns());
        json!({"kind": TABLE, "apiVersion": self.item_type().1, "metadata": meta.to_json(), "columnDefinitions": columns}).to_string()
    }

    fn columns(&self) -> Vec<Column> {
        let text = |name: &'static str, description: &'static str| Column {
            name: name.into(),
            value_type: "string".into(),
            format: if name == "Name" { "name" } else { "" }.into(),
            description: description.into(),
            priority: 0,
        };
        let cluster = text("Cluster", "The cluster that the object is in.");
        let own = self.printer.iter().flat_map(TablePrinter::columns);
        let mut columns: Vec<_> = match self.layout {
            Layout::Own(_) => own.collect(),
            Layout::Fleet(_) => [cluster].into_iter().chain(own).collect(),
            Layout::Mixed => vec![
                cluster,
                text("Group", "The API group."),
                text("Version", "The version that the object is stored in."),
                text("Kind", "The object's kind."),
                text("Namespace", "The object's namespace."),
                text("Name", "The object's name."),
                text("Age", "The time since the object was created."),
            ],
        };
        let added =
            |(name, _): &(String, _)| Column { name: name.clone().into(), ..text("", "A field that was asked for.") };
        columns.extend(self.added.iter().map(added));
        columns
    }

    fn write_cells(&self, found: &Found, out: &mut String) {
        let (object, start) = (Json::new(&found.body), out.len());
        push_string(out, &found.partition.cluster);
        let after_cluster = out.len();
        match &self.printer {
            Some(printer) => printer.write_cells(object, self.now, out),
            None => {
                let [kind, api_version, metadata] = object.pick(["kind", "apiVersion", "metadata"]);
                let [namespace, name, created] =
                    metadata.pick(["namespace", "name", "creationTimestamp"]).map(Json::str_or_empty);
                let api_version = api_version.str_or_empty();
                let (group, version) = split_api_version(&api_version);
                for cell in
                    [group, version, &kind.str_or_empty(), &namespace, &name, &age(created.parse().ok(), self.now)]
                {
                    out.push(',');
                    push_string(out, cell);
                }
            }
        }
        for (_, field) in &self.added {
            out.push(',');
            match field.value(&found.partition, object) {
                Some(value) => push_string(out, &value),
                None => out.push_str("null"),
            }
        }
        if matches!(self.layout, Layout::Own(_)) {
            out.drain(start..out.len().min(after_cluster + 1));
        }
    }

    fn write_as(&self, form: &Form, found: &Found, out: &mut String) {
        let object = Json::new(&found.body);
        match form {
            Form::Whole => out.push_str(&found.body),
            Form::OnlyMetadata => {
                let [kind, api_version, metadata] = object.pick(["kind", "apiVersion", "metadata"]).map(Json::raw);
                out.extend(["{\"kind\":", kind, ",\"apiVersion\":", api_version, ",\"metadata\":", metadata, "}"]);
            }
            Form::PartialObjectMetadata { api_version } => {
                let metadata = object.get("metadata").raw();
                out.extend([
                    "{\"kind\":\"",
                    METADATA,
                    "\",\"apiVersion\":\"",
                    api_version,
                    "\",\"metadata\":",
                    metadata,
                    "}",
                ]);
            }
            Form::Table { row_object, .. } => {
                out.push_str("{\"cells\":[");
                self.write_cells(found, out);
                out.push_str("],\"object\":");
                match row_object {
                    Some(form) => self.write_as(form, found, out),
                    None => out.push_str("null"),
                }
                out.push('}');
            }
        }
    }
}

impl Items for Presenter {
    fn write(&mut self, found: &Found, out: &mut String) {
        self.write_as(&self.form, found, out);
    }
}

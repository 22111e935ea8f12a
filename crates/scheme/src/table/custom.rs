//! Tables for custom resources, from the printer columns of their definition.

use portolan_model::json::JsonKind;
use portolan_model::{Json, JsonPath, PrinterColumn};

use super::column::{Column, NAME};
use super::row::{Row, UNKNOWN};
use super::time::{is_set, rfc3339};

pub(super) struct CustomLayout {
    pub(super) columns: Vec<Column>,
    /// One for each column after the name, with its text.
    pub(super) paths: Vec<(String, JsonPath)>,
}

impl CustomLayout {
    pub(super) fn new(declared: &[PrinterColumn]) -> Self {
        let default = [PrinterColumn {
            name: "Age".to_owned(),
            value_type: "date".to_owned(),
            description: "Time since the object was created.".to_owned(),
            json_path: ".metadata.creationTimestamp".to_owned(),
            ..PrinterColumn::default()
        }];
        let mut layout = Self { columns: vec![NAME], paths: Vec::new() };
        for column in if declared.is_empty() { &default } else { declared } {
            // Kubernetes accepts a definition with a broken path, and shows the columns before it.
            let Ok(path) = JsonPath::parse_column(&column.json_path) else { break };
            let description = match column.description.as_str() {
                "" => format!("The value at {}", column.json_path),
                description => description.to_owned(),
            };
            layout.paths.push((column.json_path.clone(), path));
            layout.columns.push(Column {
                name: column.name.clone().into(),
                value_type: column.value_type.clone().into(),
                format: column.format.clone().into(),
                description: description.into(),
                priority: column.priority,
            });
        }
        layout
    }

    pub(super) fn keep_only_name(&mut self) {
        self.columns.truncate(1);
        self.paths.clear();
    }

    pub(super) fn cells(&self, object: Json<'_>, row: &mut Row<'_>) {
        row.field(object.get("metadata").get("name"));
        for (column, (_, path)) in self.columns.iter().skip(1).zip(&self.paths) {
            write_first(&column.value_type, path, object, row);
        }
    }
}

pub(super) fn write_first(value_type: &str, path: &JsonPath, object: Json<'_>, row: &mut Row<'_>) {
    let first = path.values(object).ok().and_then(|values| values.first().copied());
    if first.and_then(|value| write_cell(value_type, value, row)).is_none() {
        row.json("null");
    }
}

/// Writes nothing, and returns nothing, if the value does not fit the column's type.
pub(super) fn write_cell(value_type: &str, value: Json<'_>, row: &mut Row<'_>) -> Option<()> {
    let fraction = || value.raw().parse::<f64>().ok().filter(|number| number.is_finite());
    match (value_type, value.kind()) {
        ("string", JsonKind::Null) => row.text("<no value>"),
        ("string", _) => row.text(&JsonPath::text_of(value)),
        ("integer", JsonKind::Number) => row.json(value.as_i64().or_else(|| Some(fraction()? as i64))?),
        ("number", JsonKind::Number) => row.json(fraction()?),
        ("boolean", JsonKind::Bool) => row.json(value.raw()),
        ("date", JsonKind::String) => match &*value.str_or_empty() {
            "" | "null" => row.text(UNKNOWN),
            text => match rfc3339(text) {
                None => row.text("<invalid>"),
                time => row.age(time.filter(is_set)),
            },
        },
        _ => return None,
    };
    Some(())
}

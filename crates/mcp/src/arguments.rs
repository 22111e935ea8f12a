//! A call's arguments. Those that select objects go through the command line's own parser.

use std::collections::BTreeMap;

use clap::{Args, FromArgMatches};
use jiff::Timestamp;
use portolan_api::ApiError;
use portolan_wording::Filters;
use portolan_wording::changes::cut;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::mistakes::nearest;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Text,
    /// With commas between them.
    Names,
    Texts,
    Flag,
    Number,
}

/// Its name is that of the command's flag, with `_` for `-`, which some models' APIs refuse.
pub(crate) struct Argument {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    pub(crate) help: &'static str,
}

impl Shape {
    pub(crate) const fn named(self, name: &'static str, help: &'static str) -> Argument {
        Argument { name, shape: self, help }
    }

    pub(crate) fn schema(self) -> Value {
        match self {
            Self::Text | Self::Names => json!({"type": "string"}),
            Self::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Self::Flag => json!({"type": "boolean"}),
            Self::Number => json!({"type": "integer"}),
        }
    }

    /// Models also give a list for a text with commas, a number in quotes, and an empty value for none.
    fn read(self, value: Value) -> Result<Vec<String>, &'static str> {
        let mut texts = Vec::new();
        for each in if let Value::Array(elements) = value { elements } else { vec![value] } {
            match each {
                Value::Null => {}
                Value::String(text) => texts.extend(Some(text).filter(|text| !text.is_empty())),
                Value::Bool(_) | Value::Number(_) => texts.push(each.to_string()),
                Value::Array(_) | Value::Object(_) => return Err("give it as the command line would, as in a=b,c=d"),
            }
        }
        match (self, &texts[..]) {
            (Self::Text | Self::Texts, _) | (_, []) => Ok(texts),
            (Self::Names, _) => {
                Ok(texts.iter().flat_map(|list| list.split(',')).map(|name| name.trim().into()).collect())
            }
            (Self::Flag, [only]) if only.parse::<bool>().is_ok() => Ok(texts),
            (Self::Number, [only]) if only.parse::<u32>().is_ok() => Ok(texts),
            (Self::Flag, _) => Err("give true or false"),
            (Self::Number, _) => Err("give a whole number, 0 or more"),
        }
    }
}

pub(crate) struct Arguments {
    tool: &'static str,
    filters: Vec<&'static Argument>,
    values: BTreeMap<&'static str, Vec<String>>,
}

impl Arguments {
    pub(crate) fn parse(
        tool: &'static str,
        filters: Vec<&'static Argument>,
        own: &'static [Argument],
        given: JsonObject,
    ) -> Result<Self, ApiError> {
        let taken = || filters.iter().copied().chain(own);
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for (name, value) in given {
            let name = name.replace('-', "_");
            let Some(argument) = taken().find(|each| each.name == name) else {
                let names = Vec::from_iter(taken().map(|each| each.name));
                let near = nearest(&name, names.iter().copied());
                let (name, all) = (cut(&name, 80), names.join(", "));
                return Err(ApiError::bad_request(format!("{tool} has no argument {name:?}{near}; it takes {all}")));
            };
            let texts =
                argument.shape.read(value).map_err(|way_out| ApiError::bad_request(format!("{name}: {way_out}")));
            values.entry(argument.name).or_default().extend(texts?);
        }
        Ok(Self { tool, filters, values })
    }

    pub(crate) fn all(&self, name: &str) -> &[String] {
        self.values.get(name).map_or(&[], Vec::as_slice)
    }

    /// Several are joined with commas.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        Some(self.all(name).join(",")).filter(|text| !text.is_empty())
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.all(name) == ["true"]
    }

    pub(crate) fn number(&self, name: &str) -> Option<usize> {
        self.all(name).first()?.parse().ok()
    }

    pub(crate) fn time(&self, name: &str) -> Result<Option<Timestamp>, ApiError> {
        let parse = |text: String| {
            portolan_wording::time(&text).map_err(|way_out| ApiError::bad_request(format!("{name}: {way_out}")))
        };
        self.text(name).map(parse).transpose()
    }

    pub(crate) fn filters(&self) -> Result<Filters, ApiError> {
        let mut line = Vec::new();
        for Argument { name, .. } in self.filters.iter().filter(|each| each.name != "kinds") {
            line.extend(self.all(name).iter().map(|value| format!("--{}={value}", name.replace('_', "-"))));
        }
        line.extend(self.text("kinds").into_iter().flat_map(|kinds| ["--".to_owned(), kinds]));
        let command = Filters::augment_args(clap::Command::new(self.tool).no_binary_name(true));
        command.try_get_matches_from(line).and_then(|matches| Filters::from_arg_matches(&matches)).map_err(|error| {
            // What follows is about the use of a command.
            let text = error.to_string();
            ApiError::bad_request(text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "))
        })
    }
}

//! Makes each flag also a `PORTOLAN_*` variable and a key in the `--config` file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::builder::{BoolishValueParser, OsStr};
use clap::{Arg, ArgAction, Command, Parser};
use serde_json::Value;

pub(crate) const HELP: &str = "Each flag is also a variable (--data-dir is PORTOLAN_DATA_DIR) and a key in the --config file \
                               (data-dir: DIR). A flag wins over a variable, and a variable over the file.";

/// By flag name.
type Defaults = BTreeMap<String, Vec<String>>;

pub(crate) fn parse<T: Parser>() -> Result<T> {
    let command = T::command();
    let from_file = config_path().map(|path| read_config(&path, &command)).transpose()?.unwrap_or_default();
    let matches = with_defaults(command, &from_file).get_matches();
    Ok(T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()))
}

/// Found before the flags are parsed, as it changes their defaults.
fn config_path() -> Option<PathBuf> {
    let words: Vec<_> = std::env::args_os().take_while(|word| word != "--").collect();
    let given = words.iter().enumerate().find_map(|(index, word)| match word.to_str()?.strip_prefix("--config")? {
        "" => words.get(index + 1).cloned(),
        joined => Some(joined.strip_prefix('=')?.into()),
    });
    given.or_else(|| std::env::var_os("PORTOLAN_CONFIG").filter(|path| !path.is_empty())).map(PathBuf::from)
}

fn with_defaults(command: Command, from_file: &Defaults) -> Command {
    command
        .mut_args(|flag| with_default(flag, from_file))
        .mut_subcommands(|subcommand| with_defaults(subcommand, from_file))
}

fn with_default(flag: Arg, from_file: &Defaults) -> Arg {
    let Some(name) = flag.get_long() else { return flag };
    let repeatable = matches!(flag.get_action(), ArgAction::Append);
    let variable = std::env::var(format!("PORTOLAN_{}", name.to_uppercase().replace('-', "_")))
        .ok()
        .filter(|text| !text.is_empty());
    let from_variable =
        variable.map(|text| if repeatable { text.split(',').map(String::from).collect() } else { vec![text] });
    let Some(values) = from_variable.or_else(|| from_file.get(name).cloned()).filter(|values| !values.is_empty())
    else {
        return flag;
    };
    let flag = if matches!(flag.get_action(), ArgAction::SetTrue) {
        flag.value_parser(BoolishValueParser::new())
    } else {
        flag
    };
    // Clap takes a bad default for a mistake in the program, and may panic.
    if let Some(error) = values.iter().find_map(|value| rejection(&flag, value)) {
        error.exit();
    }
    // A storage URL may hold a password, which --help must not show.
    flag.default_values(values.into_iter().map(OsStr::from)).hide_default_value(true)
}

fn rejection(flag: &Arg, value: &str) -> Option<clap::Error> {
    let name = flag.get_long()?;
    let alone = Arg::new("value")
        .long(name.to_owned())
        .value_parser(flag.get_value_parser().clone())
        .value_delimiter(flag.get_value_delimiter());
    Command::new("portolan").arg(alone).try_get_matches_from(["portolan".to_owned(), format!("--{name}={value}")]).err()
}

/// Each flag's name, and whether it can be repeated.
fn flags(command: &Command) -> BTreeMap<&str, bool> {
    let own = command
        .get_arguments()
        .filter_map(|flag| Some((flag.get_long()?, matches!(flag.get_action(), ArgAction::Append))));
    own.chain(command.get_subcommands().flat_map(flags)).collect()
}

fn read_config(path: &Path, command: &Command) -> Result<Defaults> {
    let text = crate::text_file::read(path)?;
    // A snippet of the file could show a password.
    let options = serde_saphyr::options! { with_snippet: false, strict_booleans: true };
    let keys =
        serde_saphyr::from_str_with_options::<Option<BTreeMap<String, Value>>>(&text, options).map_err(|error| {
            anyhow!("{}: {error}; it should have lines such as `data-dir: /var/lib/portolan`", path.display())
        })?;
    let flags = flags(command);
    let entry = |(key, value): (String, Value)| -> Result<_> {
        let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
        let Some((name, repeatable)) = flags.iter().find(|(name, _)| plain(name) == plain(&key)) else {
            let nearest = flags.keys().min_by_key(|name| strsim::levenshtein(name, &key)).unwrap_or(&"");
            bail!("there is no flag --{key}; the nearest is {nearest}");
        };
        Ok(((*name).to_owned(), values_of(value, *repeatable).with_context(|| key.clone())?))
    };
    keys.unwrap_or_default().into_iter().map(entry).collect::<Result<_>>().with_context(|| path.display().to_string())
}

fn values_of(value: Value, repeatable: bool) -> Result<Vec<String>> {
    let scalar = |value: Value| match value {
        Value::String(text) => Ok(text),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
        _ => bail!(if repeatable { "it takes a value, or a list of values" } else { "it takes one value" }),
    };
    match value {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) if repeatable => items.into_iter().map(scalar).collect(),
        Value::Object(pairs) if repeatable => {
            let pair = |(name, value): (String, Value)| {
                Ok(format!("{name}={}", values_of(value.clone(), value.is_object())?.join(",")))
            };
            pairs.into_iter().map(pair).collect()
        }
        other => Ok(vec![scalar(other)?]),
    }
}

//! The settings that our statements run under.
//!
//! They are made by SQL, since a pooler refuses or drops the `options` of a connection's first message.

const OURS: [(&str, &str); 3] = [("TimeZone", "UTC"), ("standard_conforming_strings", "on"), ("jit", "off")];

pub(super) struct Settings {
    values: Vec<(String, String)>,
    /// The words of `options` that are not settings, such as one that tells a gateway where to connect.
    pub(super) other_options: String,
}

impl Settings {
    /// `options` is as libpq takes it: `-c NAME=VALUE` or `--NAME=VALUE`, with a backslash before a value's spaces.
    pub(super) fn new(options: &str) -> Self {
        let (mut values, mut others, mut words) = (Vec::new(), Vec::new(), words(options).into_iter());
        while let Some(word) = words.next() {
            let word = if word == "-c" { word + &words.next().unwrap_or_default() } else { word };
            match word.strip_prefix("-c").or(word.strip_prefix("--")).and_then(|setting| setting.split_once('=')) {
                Some((name, value)) => values.push((name.replace('-', "_"), value.to_owned())),
                None => others.push(word.replace('\\', r"\\").replace(' ', r"\ ")),
            }
        }
        values.extend(OURS.map(|(name, value)| (name.to_owned(), value.to_owned())));
        Self { values, other_options: others.join(" ") }
    }

    /// Makes them for the rest of the transaction if `is_local`, and otherwise of the session.
    pub(super) fn statement(&self, is_local: bool) -> String {
        let quoted = |text: &str| format!("E'{}'", text.replace('\\', r"\\").replace('\'', "''"));
        let call = |(name, value): &(String, String)| {
            format!("pg_catalog.set_config({}, {}, {is_local})", quoted(name), quoted(value))
        };
        format!("SELECT {}", self.values.iter().map(call).collect::<Vec<_>>().join(", "))
    }
}

fn words(options: &str) -> Vec<String> {
    let (mut words, mut word, mut characters) = (Vec::new(), String::new(), options.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.extend(characters.next()),
            _ if character.is_ascii_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    words.into_iter().chain([word]).filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_split_as_the_server_splits_them() {
        let settings = Settings::new(r" -c search_path=a,\ b  endpoint=x\ y --work-mem=8MB -cx.y=\\=' -e");
        let given: Vec<_> = settings.values[..3].iter().map(|(name, value)| format!("{name}: {value}")).collect();
        assert_eq!(given, ["search_path: a, b", "work_mem: 8MB", r"x.y: \='"]);
        assert_eq!(settings.other_options, r"endpoint=x\ y -e");
    }
}

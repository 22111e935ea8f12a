//! `THIRD-PARTY`: the licences of all that is in the program.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use anyhow::{Context, Result};

use crate::{checkout, components::Components};

/// The dashboard's build writes these.
const WEB_LICENCES: [&str; 2] = ["web/dist/assets/licenses.txt", "web/dist/assets/inter-license.txt"];

/// Each distinct text once, under the names of the packages that have it.
pub(crate) fn of(components: &Components) -> Result<String> {
    let mut packages_by_text = BTreeMap::<String, BTreeSet<String>>::new();
    for (id, each) in &components.crates {
        let mut texts =
            texts(&each.folder, each.is_native).with_context(|| format!("cannot read the licence of {id}"))?;
        texts.extend(texts.is_empty().then(|| "Published with no licence text.".to_owned()));
        for text in texts {
            packages_by_text.entry(text).or_default().insert(format!("{id} ({})", each.licence));
        }
    }
    for file in WEB_LICENCES {
        packages_by_text.entry(checkout::read(file)?).or_default().insert("The dashboard".into());
    }
    let section = |(text, packages): (String, BTreeSet<String>)| {
        format!("{}\n{}\n\n{}\n\n", "=".repeat(80), Vec::from_iter(packages).join("\n"), text.trim())
    };
    Ok(packages_by_text.into_iter().map(section).collect())
}

fn texts(folder: &Path, with_subfolders: bool) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for file in fs::read_dir(folder)? {
        let file = file?;
        let (path, name) = (file.path(), file.file_name().to_string_lossy().to_uppercase());
        if path.is_file() && ["LICEN", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start)) {
            found.push(String::from_utf8_lossy(&fs::read(path)?).into_owned());
        } else if path.is_dir() && with_subfolders {
            found.extend(texts(&path, true)?);
        }
    }
    Ok(found)
}

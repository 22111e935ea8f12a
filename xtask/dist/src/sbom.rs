//! The bill of materials, in CycloneDX 1.5.

use data_encoding::{BASE64, HEXLOWER};
use serde_json::{Value, json};

use crate::{
    DESCRIPTION, VERSION,
    base::Base,
    checkout::Commit,
    components::{Components, Crate},
};

/// Of the program, or with a `base` of the image.
pub(crate) fn cyclonedx(components: &Components, base: Option<&Base>, commit: &Commit) -> String {
    let Components { crates, direct, web } = components;
    let reference = |id: &String| crates.get(id).map(crate_url);
    let mut listed = Vec::new();
    let mut dependencies = Vec::new();
    let mut own_needs = Vec::from_iter(direct.iter().filter_map(reference));

    for each in crates.values() {
        let hash = each.sha256.clone().map(|sum| ("SHA-256", sum));
        listed.push(library(&crate_url(each), &each.name, &each.version, Some(&each.licence), hash));
        let needs = Vec::from_iter(each.needs.iter().filter_map(reference));
        dependencies.push(json!({"ref": crate_url(each), "dependsOn": needs}));
    }
    for each in web {
        let url = format!("pkg:npm/{}@{}", escaped(&each.name), escaped(&each.version));
        let sum = each.integrity.strip_prefix("sha512-").and_then(|sum| BASE64.decode(sum.as_bytes()).ok());
        let hash = sum.map(|sum| ("SHA-512", HEXLOWER.encode(&sum)));
        listed.push(library(&url, &each.name, &each.version, Some(&each.licence), hash));
        own_needs.push(url);
    }
    if let Some(Base { system: [system, release], packages, .. }) = base {
        listed.push(json!({"type": "operating-system", "name": system, "version": release}));
        for each in packages {
            let upstream = escaped(&format!("{}@{}", each.source, each.source_version));
            let qualifiers = format!("arch={}&distro={system}-{release}&upstream={upstream}", each.architecture);
            let url = format!("pkg:deb/{system}/{}@{}?{qualifiers}", escaped(&each.name), escaped(&each.version));
            // Debian gives licences as prose, which the image has under /usr/share/doc.
            listed.push(library(&url, &each.name, &each.version, None, None));
            own_needs.push(url);
        }
    }
    dependencies.insert(0, json!({"ref": "portolan", "dependsOn": own_needs}));

    let subject = json!({
        "type": if base.is_some() { "container" } else { "application" },
        "bom-ref": "portolan",
        "name": "portolan",
        "version": VERSION,
        "description": DESCRIPTION,
        "licenses": [{"expression": env!("CARGO_PKG_LICENSE")}],
        "pedigree": {"commits": [{"uid": commit.hash}]},
    });
    let bill = json!({
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": {"timestamp": commit.time, "component": subject},
        "components": listed,
        "dependencies": dependencies,
    });
    format!("{bill:#}\n")
}

fn library(url: &str, name: &str, version: &str, licence: Option<&str>, hash: Option<(&str, String)>) -> Value {
    let mut library = json!({"type": "library", "bom-ref": url, "purl": url, "name": name, "version": version});
    if let Some(licence) = licence {
        library["licenses"] = json!([{"expression": licence}]);
    }
    if let Some((algorithm, sum)) = hash {
        library["hashes"] = json!([{"alg": algorithm, "content": sum}]);
    }
    library
}

fn crate_url(each: &Crate) -> String {
    format!("pkg:cargo/{}@{}", each.name, escaped(&each.version))
}

/// The two characters of names and versions that a package URL reserves.
fn escaped(text: &str) -> String {
    text.replace('@', "%40").replace('+', "%2B")
}

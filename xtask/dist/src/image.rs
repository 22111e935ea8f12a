//! An OCI image layout, in a tar file.

use std::env::consts::OS;

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    DESCRIPTION, VERSION, architecture,
    base::{HOME, USER},
    checkout::Commit,
    tree::{Compression, Tree, sha256},
};

pub(crate) fn archive(layers: &[&Tree], commit: &Commit, compression: Compression) -> Result<Vec<u8>> {
    let mut layout = Tree::default();
    let mut blob = |kind: &str, content: Vec<u8>| {
        let (sum, size) = (sha256(&content), content.len());
        layout.add(format!("blobs/sha256/{sum}"), content);
        json!({"mediaType": media_type(kind), "digest": format!("sha256:{sum}"), "size": size})
    };
    let (mut descriptors, mut diff_ids) = (Vec::new(), Vec::new());
    for layer in layers {
        // With no time in it, a layer that has not changed is not pulled again.
        let tar = layer.tar(0)?;
        diff_ids.push(format!("sha256:{}", sha256(&tar)));
        descriptors.push(blob("layer.v1.tar+gzip", compression.gzip(&tar)?));
    }
    let config = blob("config.v1+json", config(&diff_ids, commit).to_string().into());
    let manifest = json!({"schemaVersion": 2, "mediaType": media_type("manifest.v1+json"), "config": config, "layers": descriptors});

    let mut entry = blob("manifest.v1+json", manifest.to_string().into());
    entry["platform"] = json!({"os": OS, "architecture": architecture()});
    // containerd, and so `kind load`, names an imported image by the second.
    entry["annotations"] = json!({
        "org.opencontainers.image.ref.name": VERSION,
        "io.containerd.image.name": format!("localhost/portolan:{VERSION}"),
    });
    let index = json!({"schemaVersion": 2, "mediaType": media_type("index.v1+json"), "manifests": [entry]});
    layout.add("index.json", index.to_string());
    layout.add("oci-layout", json!({"imageLayoutVersion": "1.0.0"}).to_string());
    layout.tar(commit.time.as_second())
}

fn media_type(kind: &str) -> String {
    format!("application/vnd.oci.image.{kind}")
}

fn config(diff_ids: &[String], commit: &Commit) -> Value {
    json!({
        "created": commit.time,
        "os": OS,
        "architecture": architecture(),
        "rootfs": {"type": "layers", "diff_ids": diff_ids},
        "config": {
            "User": format!("{USER}:{USER}"),
            "Entrypoint": ["/usr/local/bin/portolan"],
            "Cmd": ["--help"],
            "Env": ["PATH=/usr/local/bin:/usr/bin:/bin", format!("PORTOLAN_DATA_DIR={HOME}")],
            "WorkingDir": "/",
            "ExposedPorts": {"7443/tcp": {}},
            "Labels": {
                "org.opencontainers.image.title": "Portolan",
                "org.opencontainers.image.description": DESCRIPTION,
                "org.opencontainers.image.version": VERSION,
                "org.opencontainers.image.revision": commit.hash,
            },
        },
    })
}

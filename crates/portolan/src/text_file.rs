//! Reads the small files that people write by hand, however their editor saved them.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

/// Takes UTF-8, or UTF-16 with a byte-order mark.
pub(crate) fn read(path: &Path) -> Result<String> {
    let mut text = String::new();
    let decoded =
        |file| encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    std::fs::File::open(path)
        .and_then(|file| decoded(file).read_to_string(&mut text))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text)
}

//! Finds, decodes and merges kubeconfig files.
//!
//! kube's own loader fails on a missing file in `KUBECONFIG`, panics on UTF-16 of odd length, and quotes the
//! file in its errors. So only its parser is used.

use std::io::{self, Read};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt, fs};

use encoding_rs_io::DecodeReaderBytesBuilder;
use kube::config::Kubeconfig;
use parking_lot::Mutex;

use super::KubeconfigError;

pub(super) struct Files {
    paths: Vec<PathBuf>,
    must_exist: bool,
    /// Every cluster reads the files again at each health check. They are parsed only when they have changed.
    last_read: Mutex<Option<Reading>>,
}

struct Reading {
    contents: Vec<Vec<u8>>,
    config: Arc<Kubeconfig>,
}

impl Files {
    pub(super) fn locate(named: Option<&Path>) -> Self {
        let paths = match (named, env::var_os("KUBECONFIG")) {
            (Some(path), _) => vec![path.to_owned()],
            (None, Some(list)) if !list.is_empty() => env::split_paths(&list).collect(),
            (None, _) => Vec::from_iter(env::home_dir().map(|home| home.join(".kube/config"))),
        };
        let paths = paths.into_iter().filter_map(|path| path::absolute(path).ok()).collect();
        Self { paths, must_exist: named.is_some(), last_read: Mutex::default() }
    }

    /// No files at all: every reading gives `config`.
    pub(super) fn fixed(config: Kubeconfig) -> Self {
        let reading = Reading { contents: Vec::new(), config: Arc::new(config) };
        Self { paths: Vec::new(), must_exist: false, last_read: Mutex::new(Some(reading)) }
    }

    /// Blocks. Where two files define one name, or the current context, the first wins.
    pub(super) fn read(&self) -> Result<Arc<Kubeconfig>, KubeconfigError> {
        let mut last_read = self.last_read.lock();
        let mut contents = Vec::new();
        for (index, path) in self.paths.iter().enumerate() {
            // A pipe, as in `--kubeconfig <(…)`, can be read only once.
            let is_pipe = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
            let earlier = last_read.as_ref().filter(|_| is_pipe).and_then(|last| last.contents.get(index));
            contents.push(match earlier.cloned().map_or_else(|| fs::read(path), Ok) {
                Ok(bytes) => bytes,
                Err(cause) if cause.kind() == io::ErrorKind::NotFound && !self.must_exist => Vec::new(),
                Err(cause) => return Err(KubeconfigError::Unreadable { path: path.clone(), cause }),
            });
        }
        if let Some(last) = last_read.as_ref().filter(|last| last.contents == contents) {
            return Ok(Arc::clone(&last.config));
        }
        let mut merged = Kubeconfig::default();
        for (path, bytes) in self.paths.iter().zip(&contents) {
            let config = parse(path, bytes)?;
            merged.clusters.extend(config.clusters);
            merged.auth_infos.extend(config.auth_infos);
            merged.contexts.extend(config.contexts);
            merged.current_context = merged.current_context.or(config.current_context.filter(|name| !name.is_empty()));
        }
        Ok(Arc::clone(&last_read.insert(Reading { contents, config: Arc::new(merged) }).config))
    }
}

impl fmt::Display for Files {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paths: Vec<_> = self.paths.iter().map(|path| path.display().to_string()).collect();
        formatter.write_str(&if paths.is_empty() { "any kubeconfig".to_owned() } else { paths.join(" or ") })
    }
}

pub(super) fn parse(path: &Path, bytes: &[u8]) -> Result<Kubeconfig, KubeconfigError> {
    let invalid = |line| KubeconfigError::Invalid { path: path.to_owned(), line };
    let mut config =
        Kubeconfig::from_yaml(&decode(bytes).map_err(|_| invalid(None))?).map_err(|error| match error {
            kube::config::KubeconfigError::Parse(error) => invalid(error.location().map(|location| location.line())),
            _ => invalid(None),
        })?;

    let folder = path.parent().unwrap_or(path);
    let anchor = |file: &mut Option<String>| {
        *file =
            file.take().filter(|file| !file.is_empty()).map(|file| folder.join(file).to_string_lossy().into_owned());
    };
    for cluster in config.clusters.iter_mut().filter_map(|named| named.cluster.as_mut()) {
        anchor(&mut cluster.certificate_authority);
    }
    for user in config.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut()) {
        [&mut user.client_certificate, &mut user.client_key, &mut user.token_file].into_iter().for_each(anchor);
        // A bare command is looked up in the PATH.
        if let Some(exec) = &mut user.exec
            && exec.command.as_ref().is_some_and(|command| command.contains(path::MAIN_SEPARATOR))
        {
            anchor(&mut exec.command);
        }
    }
    Ok(config)
}

/// UTF-8, or UTF-16 with a byte-order mark.
pub(super) fn decode(bytes: &[u8]) -> io::Result<String> {
    let mut text = String::new();
    DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes).read_to_string(&mut text)?;
    Ok(text)
}

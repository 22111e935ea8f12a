//! Writes new tokens to a kubeconfig that other programs read and write too.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use portolan_model::decode_text;
use tempfile::NamedTempFile;

use super::tokens::{ID_TOKEN, REFRESH_TOKEN};
use crate::kubeconfig::files::OidcTokens;
use crate::kubeconfig::{document, entries};

/// Blocks. Every user in the file that has the `spent` refresh token gets the new tokens.
pub(crate) fn save(path: &Path, spent: &str, tokens: &OidcTokens) -> io::Result<()> {
    // Replacing the file would also succeed on one that is marked read-only.
    File::options().write(true).open(path)?;
    let _lock = Lock::take(path);
    let earlier = fs::read(path)?;
    let mut documents = document::parse(path, &earlier).map_err(|_| io::Error::other("it is no longer valid"))?;
    let users = documents.iter_mut().filter_map(|document| document.get_mut("users")?.as_array_mut()).flatten();
    let mut stale_ids = Vec::new();
    for settings in users.filter_map(|user| user.pointer_mut("/user/auth-provider/config")) {
        if entries::name(&settings[REFRESH_TOKEN]).as_deref() == Some(spent) {
            stale_ids.push(settings[ID_TOKEN].as_str().map(str::to_owned));
            (settings[ID_TOKEN], settings[REFRESH_TOKEN]) = (tokens.id.as_str().into(), tokens.refresh.as_str().into());
        }
    }
    if stale_ids.is_empty() {
        return Err(io::Error::other("it no longer has the token that was used"));
    }
    let edited = edit(&decode_text(&earlier)?, spent, &stale_ids, tokens);
    let means_the_same = document::parse(path, edited.as_bytes()).is_ok_and(|found| found == documents);
    write(&fs::canonicalize(path)?, &if means_the_same { edited } else { document::render(&documents, &earlier)? })
}

/// Changes only the tokens in the text, so that its comments and layout stay. It parses nothing, so check the result.
fn edit(text: &str, spent: &str, stale_ids: &[Option<String>], tokens: &OidcTokens) -> String {
    let id_entry = format!("{ID_TOKEN}: {}", tokens.id);
    let edit_line = |line: &str| {
        let mut line = line.replace(spent, &tokens.refresh);
        for stale in stale_ids.iter().flatten() {
            line = match stale.as_str() {
                "" => line.replace(&format!("{ID_TOKEN}: \"\""), &id_entry),
                stale => line.replace(stale, &tokens.id),
            };
        }
        // A user who has had no ID token yet has no entry for one.
        if stale_ids.contains(&None)
            && line.contains(&tokens.refresh)
            && let Some(place) = line.find(&format!("{REFRESH_TOKEN}:"))
        {
            let (before, line_end) = (&line[..place], if line.ends_with("\r\n") { "\r\n" } else { "\n" });
            let separator = if before.trim().is_empty() { format!("{line_end}{before}") } else { ", ".to_owned() };
            line.insert_str(place, &format!("{id_entry}{separator}"));
        }
        line
    };
    text.split_inclusive('\n').map(edit_line).collect()
}

/// In one step, so that a crash or a full disk leaves the file whole.
fn write(path: &Path, text: &str) -> io::Result<()> {
    let earlier = fs::metadata(path)?;
    let replace = || {
        let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        fchown(&draft, Some(earlier.uid()), Some(earlier.gid()))?;
        draft.as_file().set_permissions(earlier.permissions())?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(io::Error::from)
    };
    match replace() {
        // A file that is mounted by itself, or is another's, can only be written in place.
        Err(cause) if !matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) => {
            let mut file = File::options().write(true).open(path)?;
            file.write_all(text.as_bytes())?;
            file.set_len(text.len() as u64)?;
            file.sync_all()
        }
        outcome => outcome,
    }
}

/// kubectl's lock: a file beside the kubeconfig. kubectl fails when it finds one, so it is held only for the write.
struct Lock(PathBuf);

impl Lock {
    /// `None` if it cannot be made, or was left by a program that died. Losing the tokens would be worse than going on.
    fn take(kubeconfig: &Path) -> Option<Self> {
        let path = kubeconfig.with_added_extension("lock");
        for _ in 0..100 {
            match File::create_new(&path) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => sleep(Duration::from_millis(20)),
                made => return made.ok().map(|_| Self(path)),
            }
        }
        None
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

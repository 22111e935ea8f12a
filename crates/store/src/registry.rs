//! Picks a back end by the scheme of its URL.

use std::pin::Pin;
use std::sync::Arc;

use crate::{Store, StoreError, sqlite};

type Opening = Pin<Box<dyn Future<Output = Result<Arc<dyn Store>, StoreError>> + Send>>;

struct Backend {
    scheme: &'static str,
    example: &'static str,
    /// Takes what follows `scheme://`.
    open: fn(String) -> Opening,
}

const BACKENDS: &[Backend] =
    &[Backend { scheme: "sqlite", example: "sqlite://PATH", open: |path| Box::pin(sqlite::open(path)) }];

/// Opens the store at `url`, creating or migrating it as needed.
pub async fn open(url: &str) -> Result<Arc<dyn Store>, StoreError> {
    let (scheme, location) = url.split_once("://").unwrap_or(("", url));
    match BACKENDS.iter().find(|backend| backend.scheme == scheme) {
        Some(backend) => (backend.open)(location.to_owned()).await,
        None => Err(StoreError::UnknownScheme {
            scheme: format!("{scheme}://"),
            known: BACKENDS.iter().map(|backend| backend.example).collect::<Vec<_>>().join(" or "),
        }),
    }
}

//! Both passes with no store behind them, which is fast enough to fuzz.

use std::sync::Arc;

use portolan_model::{ClusterName, IngestRules, Object};
use portolan_store::Write;
use portolan_sync::{LoadError, TypeSelection};
use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use crate::extract::{EarlierLoad, extract};
use crate::input::Input;
use crate::plan::Plan;
use crate::survey::Survey;

/// What loading a file with this content would store: nothing, if the first pass refuses it. The second must not.
#[doc(hidden)]
pub fn objects_in(content: &[u8], cluster: &ClusterName, rules: &IngestRules) -> Result<Vec<Arc<Object>>, LoadError> {
    let files = Input::Sample(content.to_vec().into()).files();
    let Ok(survey) = files.and_then(|files| Survey::of(files, rules, &CancellationToken::new())) else {
        return Ok(Vec::new());
    };
    let plan = Plan::new(survey, cluster, &TypeSelection::default(), rules);
    let (sink, mut batches) = mpsc::channel(Semaphore::MAX_PERMITS);
    extract(plan.files, rules, &EarlierLoad::default(), &sink)?;
    let writes = std::iter::from_fn(|| batches.try_recv().ok()).flatten();
    Ok(writes.filter_map(|write| if let Write::Put { object, .. } = write { Some(object) } else { None }).collect())
}

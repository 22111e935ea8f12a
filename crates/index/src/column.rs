//! The values of one field for every row of a table, with each distinct list of values kept once.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;
use portolan_model::{Object, Partition};
use portolan_query::{Field, KEPT_UNUSED, Query, Value};

use crate::row::Slot;

const MAX_COLUMNS: usize = 32;
/// Any user can have columns made, so together those of a table get this much, and some more for each row.
const BUDGET_BYTES: usize = 8 << 20;
const BUDGET_FOR_A_ROW: usize = 256;
/// Users name any number of paths, and most of them once.
const PATHS_KEPT_UNUSED: Duration = Duration::from_mins(30);

/// Names one distinct list of values in a [`Column`].
pub(crate) type ValueId = u32;

#[derive(Clone)]
pub(crate) struct Column {
    by_slot: Vec<ValueId>,
    /// The first is the empty list, which is never freed.
    distinct: Vec<Distinct>,
    ids: HashMap<Arc<[Value]>, ValueId>,
    free: Vec<ValueId>,
    bytes: usize,
}

#[derive(Clone, Default)]
struct Distinct {
    values: Arc<[Value]>,
    uses: u32,
}

impl Default for Column {
    fn default() -> Self {
        Self {
            by_slot: Vec::new(),
            distinct: vec![Distinct::default()],
            ids: HashMap::default(),
            free: Vec::new(),
            bytes: 0,
        }
    }
}

fn size_of_values(values: &[Value]) -> usize {
    64 + values.iter().map(|value| size_of::<Value>() + value.text().map_or(0, str::len)).sum::<usize>()
}

impl Column {
    #[inline]
    pub(crate) fn id(&self, slot: Slot) -> ValueId {
        self.by_slot.get(slot as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn values(&self, id: ValueId) -> &[Value] {
        &self.distinct[id as usize].values
    }

    /// As [`Column::values`], to be read once the table's lock is free.
    pub(crate) fn shared_values(&self, id: ValueId) -> Arc<[Value]> {
        Arc::clone(&self.distinct[id as usize].values)
    }

    /// In bytes.
    pub(crate) fn size(&self) -> usize {
        self.bytes + size_of_val(&*self.by_slot)
    }

    /// Every id is below this.
    pub(crate) fn id_limit(&self) -> usize {
        self.distinct.len()
    }

    pub(crate) fn set(&mut self, slot: Slot, values: Vec<Value>) {
        let id = self.acquire(values);
        self.put(slot, id);
    }

    /// Gives `slot` the values that another slot has, by their id.
    #[inline]
    pub(crate) fn repeat(&mut self, slot: Slot, id: ValueId) {
        self.distinct[id as usize].uses += u32::from(id != 0);
        self.put(slot, id);
    }

    #[inline]
    fn put(&mut self, slot: Slot, id: ValueId) {
        if self.by_slot.len() <= slot as usize {
            self.by_slot.resize(slot as usize + 1, 0);
        }
        let replaced = std::mem::replace(&mut self.by_slot[slot as usize], id);
        self.release(replaced);
    }

    /// A column of whole files or scripts would undo the compression of the bodies.
    pub(crate) fn is_too_wide(&self) -> bool {
        self.bytes > (1 << 20) + 200 * self.by_slot.len()
    }

    fn acquire(&mut self, values: Vec<Value>) -> ValueId {
        if values.is_empty() {
            return 0;
        }
        if let Some(&id) = self.ids.get(values.as_slice()) {
            self.distinct[id as usize].uses += 1;
            return id;
        }
        self.bytes += size_of_values(&values);
        let values: Arc<[Value]> = values.into();
        let id = self.free.pop().unwrap_or_else(|| {
            self.distinct.push(Distinct::default());
            self.distinct.len() as ValueId - 1
        });
        self.ids.insert(Arc::clone(&values), id);
        self.distinct[id as usize] = Distinct { values, uses: 1 };
        id
    }

    fn release(&mut self, id: ValueId) {
        if id == 0 {
            return;
        }
        let distinct = &mut self.distinct[id as usize];
        distinct.uses -= 1;
        if distinct.uses == 0 {
            let values = std::mem::take(&mut distinct.values);
            self.bytes -= size_of_values(&values);
            self.ids.remove(&values);
            self.free.push(id);
        }
    }
}

/// The columns of one table: made when a field is searched, and evicted when it no longer is.
#[derive(Default)]
pub(crate) struct Columns {
    kept: HashMap<Field, CacheEntry>,
    /// The latest fields that a search did without a column for.
    spared: Mutex<VecDeque<(Field, Weak<Query>)>>,
}

struct CacheEntry {
    /// `None` for a field that is too wide, so that no search tries again.
    column: Option<Column>,
    used_at: Mutex<Instant>,
}

impl CacheEntry {
    fn is_unused(&self, field: &Field) -> bool {
        // A column of few values takes four bytes a row, and Portolan's own questions read such paths too.
        let is_narrow = self.column.as_ref().is_some_and(|column| column.bytes <= 64 << 10);
        let is_kept_long = is_narrow || (self.column.is_some() && !matches!(field, Field::Path(_)));
        self.used_at.lock().elapsed() >= if is_kept_long { KEPT_UNUSED } else { PATHS_KEPT_UNUSED }
    }
}

impl Columns {
    pub(crate) fn get(&self, field: &Field) -> Option<&Column> {
        let kept = self.kept.get(field)?;
        *kept.used_at.lock() = Instant::now();
        kept.column.as_ref()
    }

    /// In bytes.
    pub(crate) fn sizes(&self) -> impl Iterator<Item = usize> {
        self.kept.values().filter_map(|kept| kept.column.as_ref()).map(Column::size)
    }

    pub(crate) fn has_tried(&self, field: &Field) -> bool {
        self.kept.contains_key(field)
    }

    /// Whether `query` is the first of late to ask about the field. One question is not worth a column.
    pub(crate) fn is_first_use(&self, field: &Field, query: &Arc<Query>) -> bool {
        let (mut spared, query) = (self.spared.lock(), Arc::downgrade(query));
        if let Some((_, first)) = spared.iter().find(|(known, _)| known == field) {
            return first.ptr_eq(&query);
        }
        spared.truncate(MAX_COLUMNS);
        spared.push_front((field.clone(), query));
        true
    }

    /// How many fields one search may turn into columns.
    pub(crate) const AT_ONCE: usize = MAX_COLUMNS / 2;

    pub(crate) fn add(&mut self, field: Field, column: Option<Column>, rows: usize) {
        let room = (BUDGET_BYTES + BUDGET_FOR_A_ROW * rows).saturating_sub(column.as_ref().map_or(0, Column::size));
        while self.kept.len() >= MAX_COLUMNS || self.sizes().sum::<usize>() > room {
            let stalest = self.kept.iter().min_by_key(|(_, kept)| *kept.used_at.lock()).map(|(field, _)| field.clone());
            stalest.and_then(|field| self.kept.remove(&field));
        }
        self.kept.insert(field, CacheEntry { column, used_at: Mutex::new(Instant::now()) });
    }

    /// `object` is `None` for a slot that is now empty.
    pub(crate) fn update(&mut self, slot: Slot, object: Option<(&Partition, &Object)>) {
        for (field, CacheEntry { column, .. }) in &mut self.kept {
            if let Some(column) = column {
                column.set(slot, object.map(|(partition, object)| field.values(partition, object)).unwrap_or_default());
            }
            column.take_if(|column| column.is_too_wide());
        }
    }

    pub(crate) fn has_unused(&self) -> bool {
        self.kept.iter().any(|(field, kept)| kept.is_unused(field))
    }

    pub(crate) fn evict_unused(&mut self) {
        self.kept.retain(|field, kept| !kept.is_unused(field));
    }
}

//! Finds one table's matches: from columns where it has or can make them, and else from the bodies.

use std::sync::Arc;

use parking_lot::RwLock;
use portolan_model::Object;
use portolan_query::{Field, FieldRequirement, OwnerSet, Query, SearchError, Subject, Value};
use roaring::RoaringBitmap;

use super::narrow::{narrow, retain};
use super::work::{Outcome, Work, cost};
use super::{Searching, Source};
use crate::column::{Column, Columns};
use crate::row::{Row, Slot};
use crate::table::Table;

/// So few bodies are unpacked sooner than a column could be made of all of them.
const FEW_ROWS: u64 = 100;
/// Bounds what a scan holds unpacked at one time.
const ROWS_AT_ONCE: usize = 4096;

impl Searching<'_> {
    /// Returns the rows that may match, for [`Searching::evaluate`] to decide.
    ///
    /// If the filter's fields and `needed` all have columns, it first calls `indexed`, under the table's lock, with
    /// the slots that those decide, and with whether no row is left over.
    pub(super) fn matches(
        &self,
        source: &Source<'_>,
        owners: &OwnerSet,
        needed: &[&Field],
        indexed: impl FnOnce(&Table, RoaringBitmap, bool) -> Outcome<()>,
    ) -> Outcome<Vec<Arc<Row>>> {
        let filter = &self.query.filter;
        let fields = || filter.fields.iter().map(|requirement| &requirement.field).chain(needed.iter().copied());
        let mut table = source.table.read();
        let (mut slots, mut undecided) = self.narrow_by_version(&table, source, owners, needed)?;

        let mut untried: Vec<&Field> = Vec::new();
        for field in fields().filter(|field| slots.len() > FEW_ROWS && !table.columns.has_tried(field)) {
            if untried.len() < Columns::AT_ONCE && !untried.contains(&field) {
                untried.push(field);
            }
        }
        if !untried.is_empty() {
            drop(table);
            add_columns(&source.table, &untried, &self.work)?;
            table = source.table.read();
            (slots, undecided) = self.narrow_by_version(&table, source, owners, needed)?;
        }

        for requirement in &filter.fields {
            if let Some(column) = table.columns.get(&requirement.field) {
                slots = passing(column, requirement, &slots, &self.work)?;
            }
        }
        if filter.words.is_empty() && fields().all(|field| table.columns.get(field).is_some()) {
            indexed(&table, slots, undecided.is_empty())?;
        } else {
            undecided |= slots;
        }
        self.work.charge(undecided.len(), cost::READ_ROW)?;
        Ok(undecided.iter().map(|slot| Arc::clone(table.row(slot))).collect())
    }

    /// The slots that columns can speak for, and those that must be converted first. Both are taken under one
    /// lock, so that an object whose version changes meanwhile is in exactly one.
    fn narrow_by_version(
        &self,
        table: &Table,
        source: &Source<'_>,
        owners: &OwnerSet,
        needed: &[&Field],
    ) -> Outcome<(RoaringBitmap, RoaringBitmap)> {
        let Query { filter, order, unchanged_since, .. } = &**self.query;
        let (mut slots, mut others) = (narrow(self, table, source.api_version, filter, owners)?, RoaringBitmap::new());
        for (stored, _) in table.by_api_version.iter() {
            if source.converter.is_some_and(|converter| converter.converts(stored)) {
                others |= narrow(self, table, Some(stored), filter, owners)?;
            }
        }
        if let Some(revision) = *unchanged_since {
            self.work.charge(slots.len() + others.len(), cost::READ_ROW)?;
            [slots, others] = [slots, others].map(|slots| retain(&slots, |slot| table.row(slot).revision <= revision));
        }
        let mut read = needed.iter().copied().chain(order.keys().iter().map(|key| &key.field));
        if others.is_empty() || filter.depends_on_version() || read.any(Field::depends_on_version) {
            self.work.charge(others.len(), cost::CONVERT)?;
            return Ok((slots, others));
        }
        Ok((slots | others, RoaringBitmap::new()))
    }

    /// Calls `matched` with each of `rows` that the evaluator accepts, and what `read` took from its object.
    pub(super) fn evaluate<T: Send>(
        &self,
        rows: &[Arc<Row>],
        owners: &OwnerSet,
        read: impl Fn(&Row, &Object) -> T + Sync,
        mut matched: impl FnMut(&Arc<Row>, T) -> Outcome<()>,
    ) -> Outcome<()> {
        let filter = &self.query.filter;
        self.query.trace.iter().for_each(|trace| trace.with(|explanation| explanation.objects_evaluated += rows.len()));
        for rows in rows.chunks(ROWS_AT_ONCE) {
            let verdicts = self.work.unpack_each(
                rows,
                |row| Some(row),
                |row| {
                    let body = row.reading(self.query).body(row.body()?);
                    // Words rule out most bodies of a text search, at less cost than reading their metadata.
                    let object = filter.words.matches(&body).then(|| Object::from_stored(body));
                    Ok(object
                        .filter(|object| filter.matches(&Subject::new(&row.partition, object), owners))
                        .map(|object| read(row, &object)))
                },
            )?;
            for (row, verdict) in rows.iter().zip(verdicts) {
                verdict.map_or(Ok(()), |taken| matched(row, taken))?;
            }
        }
        Ok(())
    }
}

/// Tests each distinct value once.
fn passing(
    column: &Column,
    requirement: &FieldRequirement,
    slots: &RoaringBitmap,
    work: &Work,
) -> Outcome<RoaringBitmap> {
    work.charge(slots.len(), cost::SCAN)?;
    work.charge(slots.len().min(column.id_limit() as u64), 2 * cost::READ_ROW)?;
    let mut verdicts: Vec<Option<bool>> = vec![None; column.id_limit()];
    Ok(retain(slots, |slot| {
        let id = column.id(slot);
        *verdicts[id as usize].get_or_insert_with(|| requirement.holds(column.values(id)))
    }))
}

/// Reads the table without its lock, and then catches up with the rows that changed meanwhile.
fn add_columns(table: &RwLock<Table>, fields: &[&Field], work: &Work) -> Outcome<()> {
    work.charge(table.read().all.len(), cost::UNPACK)?;
    let mut columns: Vec<Option<Column>> = fields.iter().map(|_| Some(Column::default())).collect();
    let mut fill = |rows: &[(Slot, Option<Arc<Row>>)]| -> Outcome<()> {
        for rows in rows.chunks(ROWS_AT_ONCE) {
            let wanted: Vec<_> =
                fields.iter().zip(&columns).filter(|(_, column)| column.is_some()).map(|(field, _)| *field).collect();
            let values =
                work.unpack_each(rows, |(_, row)| row.as_deref(), |(_, row)| values_of(row.as_deref(), &wanted))?;
            for ((slot, _), values) in rows.iter().zip(values) {
                columns.iter_mut().flatten().zip(values).for_each(|(column, values)| column.set(*slot, values));
            }
            columns.iter_mut().for_each(|column| _ = column.take_if(|column| column.is_too_wide()));
        }
        Ok(())
    };
    let read: Vec<_> = (0..).zip(table.read().rows.iter().cloned()).collect();
    fill(&read)?;

    let mut table = table.write();
    let address = |row: Option<&Option<Arc<Row>>>| row.and_then(Option::as_ref).map(Arc::as_ptr);
    let changed = (0..)
        .zip(&table.rows)
        .filter(|(slot, row)| address(Some(row)) != address(read.get(*slot as usize).map(|(_, row)| row)));
    fill(&changed.map(|(slot, row)| (slot, row.clone())).collect::<Vec<_>>())?;
    for (field, column) in fields.iter().zip(columns) {
        table.columns.add((*field).clone(), column);
    }
    Ok(())
}

fn values_of(row: Option<&Row>, fields: &[&Field]) -> Result<Vec<Vec<Value>>, SearchError> {
    let Some(row) = row else { return Ok(vec![Vec::new(); fields.len()]) };
    if let Some(known) = fields.iter().map(|field| row.known_value(field).map(Vec::from_iter)).collect() {
        return Ok(known);
    }
    let object = row.object()?;
    Ok(fields.iter().map(|field| field.values(&row.partition, &object)).collect())
}

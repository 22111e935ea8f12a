//! Groups the matches of a search.

use foldhash::HashMap;
use portolan_query::{Counts, Field, Grouping, Tally};
use roaring::RoaringBitmap;

use super::work::{Outcome, cost};
use super::{Searching, owners};
use crate::column::ValueId;
use crate::table::Table;

pub(super) fn count(searching: &Searching<'_>, grouping: &Grouping) -> Outcome<Counts> {
    let revision = searching.index.revision();
    let owners = owners::resolve(searching)?;
    let fields: Vec<&Field> = grouping.fields().collect();
    let mut tally = Tally::new(grouping);
    for source in searching.sources() {
        let from_columns = |table: &Table, slots, _| add_from_columns(searching, table, &slots, &fields, &mut tally);
        let rows = searching.matches(&source, &owners, &fields, from_columns)?;
        searching.evaluate(
            &rows,
            &owners,
            |row, object| fields.iter().map(|field| field.values(&row.partition, object)).collect::<Vec<_>>(),
            |_, values| Ok(tally.add(&values.iter().map(Vec::as_slice).collect::<Vec<_>>(), 1)?),
        )?;
    }
    let (total, groups) = tally.finish();
    Ok(Counts { revision, total, groups, left_out: searching.left_out() })
}

/// Rows with the same values go to the tally together.
fn add_from_columns(
    searching: &Searching<'_>,
    table: &Table,
    slots: &RoaringBitmap,
    fields: &[&Field],
    tally: &mut Tally<'_>,
) -> Outcome<()> {
    let columns: Vec<_> = fields.iter().filter_map(|field| table.columns.get(field)).collect();
    searching.work.charge(slots.len(), 6 * cost::SCAN)?;
    let mut copies: HashMap<Box<[ValueId]>, u64> = HashMap::default();
    let mut ids = Vec::with_capacity(columns.len());
    slots.iter().for_each(|slot| {
        ids.clear();
        ids.extend(columns.iter().map(|column| column.id(slot)));
        match copies.get_mut(ids.as_slice()) {
            Some(count) => *count += 1,
            None => _ = copies.insert(ids.as_slice().into(), 1),
        }
    });
    searching.work.charge(copies.len() as u64, 10 * cost::READ_ROW)?;
    for (ids, copies) in copies {
        tally.add(&columns.iter().zip(ids).map(|(column, id)| column.values(id)).collect::<Vec<_>>(), copies)?;
    }
    Ok(())
}

//! An object as the evaluator sees it.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use portolan_model::{Object, Partition};

use crate::{Conversion, Field, Value};

/// Each of a selector's paths may come to several times the object's size, so not all are remembered.
const KEPT_BYTES: usize = 64 << 10;
const KEPT_FIELDS: usize = 64;

/// Reads its labels, each field and each other version once, however many filters ask: every open watch tests the same change.
pub struct Subject<'a> {
    pub partition: &'a Partition,
    pub object: &'a Object,
    labels: OnceCell<Vec<(Cow<'a, str>, Cow<'a, str>)>>,
    fields: RefCell<Vec<(Field, Vec<Value>)>>,
    kept_bytes: Cell<usize>,
    conversions: RefCell<Vec<Arc<Object>>>,
}

impl<'a> Subject<'a> {
    pub fn new(partition: &'a Partition, object: &'a Object) -> Self {
        let (labels, fields, kept_bytes, conversions) = Default::default();
        Self { partition, object, labels, fields, kept_bytes, conversions }
    }

    pub(crate) fn converted(&self, converter: &Conversion) -> Arc<Object> {
        let mut conversions = self.conversions.borrow_mut();
        let known = conversions.iter().find(|each| each.api_version == converter.api_version()).cloned();
        known.unwrap_or_else(|| {
            let object = Arc::new(Object::from_stored(converter.convert(self.object.body())));
            conversions.push(Arc::clone(&object));
            object
        })
    }

    pub(crate) fn labels(&self) -> &[(Cow<'a, str>, Cow<'a, str>)] {
        self.labels.get_or_init(|| self.object.labels().collect())
    }

    pub(crate) fn test_field(&self, field: &Field, test: impl FnOnce(&[Value]) -> bool) -> bool {
        let mut fields = self.fields.borrow_mut();
        if let Some((_, values)) = fields.iter().find(|(known, _)| known == field) {
            return test(values);
        }
        let values = field.values(self.partition, self.object);
        let (passed, bytes) = (test(&values), self.kept_bytes.get() + Value::size_of_all(&values));
        if field.can_be_kept() && bytes <= KEPT_BYTES && fields.len() < KEPT_FIELDS {
            self.kept_bytes.set(bytes);
            fields.push((field.clone(), values));
        }
        passed
    }
}

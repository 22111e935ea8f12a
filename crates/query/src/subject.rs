//! An object as the evaluator sees it.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use portolan_model::{Object, Partition};
use portolan_scheme::Converter;

use crate::{Field, Value};

/// Reads its labels, each field and each other version once, however many filters ask: every open watch tests the same change.
pub struct Subject<'a> {
    pub partition: &'a Partition,
    pub object: &'a Object,
    labels: OnceCell<Vec<(Cow<'a, str>, Cow<'a, str>)>>,
    fields: RefCell<Vec<(Field, Vec<Value>)>>,
    conversions: RefCell<Vec<Arc<Object>>>,
}

impl<'a> Subject<'a> {
    pub fn new(partition: &'a Partition, object: &'a Object) -> Self {
        Self { partition, object, labels: OnceCell::new(), fields: RefCell::default(), conversions: RefCell::default() }
    }

    pub(crate) fn converted(&self, converter: Converter) -> Arc<Object> {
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
        let index = fields.iter().position(|(known, _)| known == field).unwrap_or_else(|| {
            fields.push((field.clone(), field.values(self.partition, self.object)));
            fields.len() - 1
        });
        test(&fields[index].1)
    }
}

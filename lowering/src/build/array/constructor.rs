//! Array constructors.

use fhoist_dialects::loops::{Object, Storage};
use typed::{ArrayItem, LoopRange};

use super::linear_position;
use crate::build::*;

/// An item outside any implied DO, evaluated as far as its size.
enum Item<'t> {
    Values(Array),
    Loop(&'t LoopRange, &'t [ArrayItem]),
}

/// Where the elements go.
struct Sink {
    /// Its base is a variable if it grows.
    storage: Reference,
    /// A variable, if the size is not known beforehand.
    capacity: Option<Expr>,
}

impl Builder<'_> {
    pub fn construct_array<'t>(&mut self, items: &'t [ArrayItem], length: Option<&typed::Expr>, ty: Type) -> Reference {
        let prepare = |item: &'t ArrayItem| match item {
            ArrayItem::Value(value) => Item::Values(self.array(value)),
            ArrayItem::Loop { range, items } => Item::Loop(range, items),
        };
        let prepared: Vec<_> = items.iter().map(prepare).collect();
        let length = (ty == Type::Character).then(|| match (length, prepared.first()) {
            (Some(length), _) => self.length_from(length),
            (None, Some(Item::Values(first))) => first.element.length.clone().expect("it is a string"),
            (None, _) => self.first_length(items),
        });
        let element = Element { ty, length };
        let size = |item: &Item| match item {
            Item::Values(array) => Some(array.size()),
            Item::Loop(range, items) => self.loop_size(range, items, &mut Vec::new()),
        };
        let sizes: Option<Vec<_>> = prepared.iter().map(size).collect();
        let sink = match sizes {
            Some(sizes) => {
                let total = sizes.into_iter().fold(Expr::index(0), |sum, size| sum + size);
                Sink { storage: self.temporary(&element, &[total]), capacity: None }
            }
            None => self.growing_sink(element),
        };
        let mut next = Expr::index(0);
        for item in &prepared {
            next = match item {
                Item::Values(array) => self.put_values(&sink, array, &next),
                Item::Loop(range, items) => self.put_loop(&sink, range, items, &next),
            };
            next = self.code.pin(&next);
        }
        if sink.capacity.is_none() {
            return sink.storage;
        }
        let result = self.code.overlay(&sink.storage, sink.storage.element.clone(), &[Axis::from_one(&next)]);
        self.destroy_later(&result);
        result
    }

    /// The length of the first string, which all must have.
    fn first_length(&mut self, items: &[ArrayItem]) -> Expr {
        match items.first() {
            None => Expr::index(0),
            Some(ArrayItem::Value(value)) => {
                self.scoped_value(|b| b.array(value).element.length.expect("it is a string"))
            }
            Some(ArrayItem::Loop { range, items }) => self.rebinding(&[range.counter], |b| {
                let start = b.scalar(&range.start);
                b.bind(range.counter, Place::Value(start));
                b.first_length(items)
            }),
        }
    }

    /// The number of values in a loop of scalars whose ranges call nothing and depend on none of the `counters`.
    fn loop_size(&mut self, range: &LoopRange, items: &[ArrayItem], counters: &mut Vec<typed::VarId>) -> Option<Expr> {
        let mut fixed = true;
        for bound in range.expressions() {
            bound.walk(&mut |expr| {
                let is_counter = expr.as_variable().is_some_and(|variable| counters.contains(&variable));
                fixed &= !is_counter && !matches!(expr.kind, typed::ExprKind::Call(_));
            });
        }
        fixed.then_some(())?;
        counters.push(range.counter);
        let each = self.items_size(items, counters)?;
        let [first, last, step] = range.expressions().map(|bound| self.index(bound));
        Some(self.code.trip_count(&first, &last, &step) * each)
    }

    fn items_size(&mut self, items: &[ArrayItem], counters: &mut Vec<typed::VarId>) -> Option<Expr> {
        items.iter().try_fold(Expr::index(0), |sum, item| match item {
            ArrayItem::Value(value) => (value.rank == 0).then(|| sum + 1),
            ArrayItem::Loop { range, items } => Some(sum + self.loop_size(range, items, counters)?),
        })
    }

    fn growing_sink(&mut self, element: Element) -> Sink {
        let object = self.code.locals.new_object(Object::private("constructor", Storage::Indirect));
        let first = self.allocate_or_stop(&Expr::index(0), object);
        let base = self.code.variable_with("constructor", &first);
        let storage = self.code.packed(object, base.clone(), element, &[Axis { lower: Expr::index(1), extent: None }]);
        self.defer(move |b| b.code.free(&base, object));
        Sink { storage, capacity: Some(self.code.variable_with("capacity", &Expr::index(0))) }
    }

    /// Returns the position after the values.
    fn put_values(&mut self, sink: &Sink, values: &Array, start: &Expr) -> Expr {
        let (storage, end) = (&sink.storage, start + values.size());
        if let Some(capacity) = &sink.capacity {
            self.when(&end.compare(Gt, capacity), |b| {
                b.code.set(capacity, &(&end * 2));
                let bytes = capacity * b.file.layouts.element_bytes(&storage.element);
                let moved = b.reallocate_or_stop(&storage.view.base, &bytes, storage.object());
                b.code.set(&storage.view.base, &moved);
            });
        }
        self.nest(&values.extents, |b, at| {
            let (value, slot) = (values.at(b, at), storage.at(&[start + linear_position(at, &values.extents)]));
            if sink.capacity.is_some() {
                b.initialize(&slot);
            }
            b.store(&slot, &value);
        });
        end
    }

    fn put_items(&mut self, sink: &Sink, items: &[ArrayItem], start: &Expr) -> Expr {
        items.iter().fold(start.clone(), |next, item| match item {
            ArrayItem::Value(value) => self.scoped_value(|b| {
                let values = b.array(value);
                b.put_values(sink, &values, &next)
            }),
            ArrayItem::Loop { range, items } => self.put_loop(sink, range, items, &next),
        })
    }

    fn put_loop(&mut self, sink: &Sink, range: &LoopRange, items: &[ArrayItem], start: &Expr) -> Expr {
        let [first, last, step] = range.expressions().map(|bound| self.pinned_index("t", bound));
        let trips = self.code.trip_count(&first, &last, &step);
        let each = self.items_size(items, &mut vec![range.counter]).map(|each| self.code.pin(&each));
        let cursor = self.code.variable_with("next", start);
        self.repeat(&trips, |b, trip| {
            b.rebinding(&[range.counter], |b| {
                let index = (&first + trip * &step).convert(scalar_of(range.start.ty));
                b.bind(range.counter, Place::Value(index.into()));
                match &each {
                    Some(each) => drop(b.put_items(sink, items, &(start + trip * each))),
                    None => {
                        let from = b.code.pin(&cursor);
                        let next = b.put_items(sink, items, &from);
                        b.code.set(&cursor, &next);
                    }
                }
            });
        });
        each.map_or(cursor, |each| start + trips * each)
    }
}

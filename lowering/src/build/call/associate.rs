//! Argument association at compile time: dummies become other names for the actual arguments.
//!
//! Inlining is built on this, and so is a caller's evaluation of the shape of a function's result.

use typed::{Declared, Intent, Shape, VarId};

use super::Actual;
use super::convention::attributes;
use crate::build::*;

impl Builder<'_> {
    /// The element and bounds of the result of a call with these arguments.
    pub(super) fn result_shape(&mut self, id: ProcId, actuals: &[Option<Actual>]) -> (Element, Vec<Axis>) {
        let (program, procedure) = (self.file.program, &self.file.program[id]);
        let declared = &program[procedure.result.expect("it is a function")].declared;
        let mut needed = Vec::new();
        list_dependencies(self.file, declared, id, &mut needed);
        self.rebinding(&needed.clone(), |b| {
            b.scope(|b| {
                for variable in needed {
                    match procedure.dummies.iter().position(|&dummy| dummy == variable) {
                        Some(at) => b.associate_dummy(variable, actuals[at].as_ref(), Intent::In),
                        None => b.bind_shape_only(variable),
                    }
                }
                let assumed = b.result_lengths.get(&id).cloned();
                (b.declared_element(declared, assumed), b.declared_axes(&declared.shape))
            })
        })
    }

    /// A local variable, about which a declaration can only inquire.
    fn bind_shape_only(&mut self, id: VarId) {
        let variable = &self.file.program[id];
        let object = self.code.dummy_object(variable, Intent::Unspecified);
        let place = self.declared_at(&variable.declared, object, null(), |b| b.words("length", 8));
        self.bind(id, place);
    }

    /// `intent` is what the procedure may do with it.
    pub(super) fn associate_dummy(&mut self, id: VarId, actual: Option<&Actual>, intent: Intent) {
        let present = actual.map_or(Expr::bool(false), |actual| actual.present.clone());
        let mut place = None;
        if let Some(actual) = actual {
            self.provided(&present, |b| place = Some(b.dummy_for(id, actual, intent)));
        }
        let place = place.unwrap_or_else(|| self.absent_place(id));
        self.bind(id, Binding { place, present });
    }

    /// Something to refer to in code that never runs.
    fn absent_place(&mut self, id: VarId) -> Place {
        let variable = &self.file.program[id];
        let declared = &variable.declared;
        let object = self.code.dummy_object(variable, Intent::Unspecified);
        if format_of(declared).is_some() {
            return self.declared_at(declared, object, null(), |b| b.words("length", 8));
        }
        let element = Element { ty: declared.ty, length: declared.length.as_ref().map(|_| Expr::index(0)) };
        Place::Memory(self.code.packed(
            object,
            null(),
            element,
            &vec![Axis::from_one(&Expr::index(0)); declared.rank().into()],
        ))
    }

    fn dummy_for(&mut self, id: VarId, actual: &Actual, intent: Intent) -> Place {
        let variable = &self.file.program[id];
        let (declared, is_value) = (&variable.declared, attributes(variable).value);
        if let Some(format) = format_of(declared) {
            let handle = self.handle_for(actual, format, intent);
            if variable.target {
                self.code.make_target(handle.data);
            }
            return handle.into();
        }
        let place = actual.place.clone().followed(self);
        let is_number = declared.rank() == 0 && !matches!(declared.ty, Type::Character | Type::Record(_));
        match &place {
            // An elemental function's result may only inquire about its arguments.
            Place::Array(_) if declared.rank() == 0 => return place,
            Place::Memory(array) if declared.rank() == 0 && !array.axes.is_empty() && is_number => return place,
            _ if !is_number || variable.target && !is_value => {}
            Place::Variables(_) if intent != Intent::In => return place,
            Place::Memory(reference) if !is_value && (intent != Intent::In || !self.file.is_pure(variable)) => {
                return Place::Memory(self.code.freeze(reference));
            }
            _ if intent == Intent::In && !is_value => {
                return Place::Value(self.code.pin_value(&self.code.read(&place)));
            }
            _ => {
                let copy = self.local_storage(id);
                self.write(&copy, &self.code.read(&place));
                return copy;
            }
        }
        let data = if is_value { self.private_copy(actual) } else { self.addressable(actual, intent) };
        let data = self.code.freeze(&data);
        if variable.target {
            self.code.make_target(data.object());
        }
        Place::Memory(self.redeclared(data, id, intent))
    }

    /// The storage of `data` with the bounds and length of a dummy. It keeps its view wherever it can.
    fn redeclared(&mut self, mut data: Reference, id: VarId, intent: Intent) -> Reference {
        let declared = &self.file.program[id].declared;
        if !data.packed && self.file.observes_contiguity(id) {
            data = self.borrow_packed(&data, intent);
        }
        let element = self.declared_element(declared, data.element.length.clone());
        let axes = self.declared_axes(&declared.shape);
        let same_element = matches!(declared.length, None | Some(typed::Length::Assumed)) || element == data.element;
        match declared.shape {
            Shape::Scalar if matches!(declared.ty, Type::Record(_)) => return data.seen_as(declared),
            Shape::Scalar => return Reference { element, ..data },
            Shape::Assumed(_) => {
                return Reference { element, ..data.with_lower_bounds(axes.into_iter().map(|axis| axis.lower)) };
            }
            _ => {}
        }
        let leading = |axes: &[Axis]| {
            axes.iter().rev().skip(1).map(|axis| self.code.expanded(&axis.length())).collect::<Vec<_>>()
        };
        if same_element && axes.len() == data.axes.len() && leading(&axes) == leading(&data.axes) {
            return Reference { axes, ..data };
        }
        if !data.packed {
            data = self.borrow_packed(&data, intent);
        }
        self.code.overlay(&data, element, &axes)
    }
}

impl File<'_> {
    /// Nothing else changes while such a procedure runs, so its inputs may be read at once.
    fn is_pure(&self, dummy: &typed::Variable) -> bool {
        dummy.owner.is_some_and(|owner| self.program[owner].pure)
    }

    /// Whether a dummy array is contiguous by declaration, and its procedure can tell if it is not.
    pub(super) fn observes_contiguity(&self, id: VarId) -> bool {
        let typed::Variable { declared, target, .. } = &self.program[id];
        let is_contiguous =
            declared.contiguous || matches!(declared.shape, Shape::Explicit(_) | Shape::AssumedSize { .. });
        is_contiguous && (*target || self.survey.sequenced.contains(&id))
    }
}

/// Lists the variables of `owner` that a declaration depends on, each after those that it depends on.
fn list_dependencies(file: File, declared: &Declared, owner: ProcId, found: &mut Vec<VarId>) {
    for expr in declared.expressions() {
        expr.walk(&mut |inner| {
            for &id in inner.named_variables() {
                let is_own = file.program[id].owner == Some(owner) || file.program[owner].dummies.contains(&id);
                if is_own && !file.is_static(id) && !found.contains(&id) {
                    list_dependencies(file, &file.program[id].declared, owner, found);
                    found.push(id);
                }
            }
        });
    }
}

//! The callee's side: a procedure's parameters become its dummies, and its result goes back.

use std::rc::Rc;

use fhoist_dialects::loops::{Dim, Linkage, Object, Passing, Procedure, Sharing, Signature, Storage, View};
use typed::{Declared, Intent, Length, Shape, VarId, Variable};

use super::actual::Usage;
use super::convention::{Convention, Mode, Returned, Slot, attributes};
use super::host::HostFrame;
use crate::abi::Format;
use crate::build::code::id_of;
use crate::build::*;

/// flang's callers do not widen narrow integers, so a callee cannot count on it.
fn without_widening(mut signature: Signature) -> Signature {
    let widened = signature.parameters.iter_mut().filter(|parameter| parameter.passing == Passing::SignExtended);
    widened.for_each(|parameter| parameter.passing = Passing::Direct);
    signature
}

impl Builder<'_> {
    /// Adds the procedure to the module. Returns what its internal procedures need, if they need anything.
    pub fn define(mut self, id: ProcId, host: Option<&HostFrame>) -> Option<HostFrame> {
        let procedure = &self.file.program[id];
        let body = procedure.body.as_ref().expect("only a procedure with a body is defined");
        self.code.span = procedure.span;
        self.threads.has_orphans = self.file.options.openmp;
        let convention = Convention::of(self.file, id, &[], false, host.is_some());
        convention.refusal.into_iter().for_each(|construct| self.unsupported(construct));
        let scalars = convention.signature.parameters.iter().map(|parameter| parameter.ty.scalar);
        let parameters: Vec<_> = scalars.map(|scalar| self.code.settled_variable("argument", scalar)).collect();
        self.code.start_dummies(&convention);
        match (host, convention.chain) {
            (Some(host), Some(chain)) => self.enter_host(host, &parameters[chain]),
            _ => self.plan_sharing(id),
        }
        let (mut code, frame) = self.detached(|b| {
            let (frame, results) = b.scope(|b| {
                body.variables.iter().for_each(|&variable| b.enter_variable(id, variable, &convention, &parameters));
                if procedure.recursive {
                    b.code.close_frame();
                }
                let frame = b.publish_frame(id);
                b.jumps.alternate = procedure
                    .alternate_returns
                    .then(|| b.code.variable_with("alternate", &Expr::number(convention.signature.results[0], 0)));
                b.procedure_statements(&body.statements);
                b.code.span = body.end;
                (frame, b.results(id, &convention, &parameters))
            });
            b.code.emit(StmtKind::Return(results));
            frame
        });
        code.splice(0..0, std::mem::take(&mut self.code.statements));
        self.code.complete_objects(&mut code);
        self.define_regions(&procedure.name, &code);
        self.code.locals.source = self.file.options.describes.then(|| Rc::new(self.describe_scope(id, &code)));
        let is_internal = matches!(procedure.linkage, typed::Linkage::Internal { .. });
        let built = Procedure {
            name: procedure.name.clone(),
            symbol: self.file.symbol_of(id).into(),
            linkage: if is_internal { Linkage::Internal } else { Linkage::Public },
            span: procedure.span,
            signature: Rc::new(without_widening(convention.signature)),
            parameters: parameters.iter().map(id_of).collect(),
            locals: self.code.locals,
            body: code,
        };
        self.output.module.procedures.push(built);
        frame
    }

    fn enter_variable(&mut self, procedure: ProcId, id: VarId, convention: &Convention, parameters: &[Expr]) {
        let procedure = &self.file.program[procedure];
        if let Some(at) = procedure.dummies.iter().position(|&dummy| dummy == id) {
            let intent = Usage::of(Some(&self.file.program[id]), procedure.pure && procedure.result.is_some()).intent;
            self.enter_dummy(id, &convention.slots[at], parameters, intent);
            if intent == Intent::Out {
                self.reset_output(id);
            }
        } else if procedure.result == Some(id) {
            // The caller ends its life.
            match &convention.returned {
                Returned::Argument(slot) => {
                    self.enter_dummy(id, slot, parameters, Intent::InOut);
                    self.pack_result(id);
                }
                _ => {
                    let place = self.local_storage(id);
                    self.bind(id, place);
                }
            }
            let place = self.binding(id).place;
            self.start_life(&place);
        } else {
            self.declare(id);
        }
    }

    /// gfortran's callers may give a strided section for a result, which to the function is contiguous.
    fn pack_result(&mut self, id: VarId) {
        if let Place::Memory(given) = self.binding(id).place
            && !given.packed
            && self.file.observes_contiguity(id)
        {
            let copy = self.borrow_packed(&given, Intent::InOut);
            self.note_reach(id, copy.object());
            self.bind(id, Place::Memory(copy));
        }
    }

    /// What INTENT(OUT) does on entry.
    pub(super) fn reset_output(&mut self, id: VarId) {
        let Binding { place, present } = self.binding(id);
        self.when(&present, |b| match place {
            Place::Handle(handle) if handle.format.indirection == Indirection::Allocatable => {
                b.free_if_allocated(&handle)
            }
            Place::Memory(records) => {
                b.destroy(&records);
                b.reinitialize(&records);
            }
            _ => {}
        });
    }

    fn enter_dummy(&mut self, id: VarId, slot: &Slot, parameters: &[Expr], intent: Intent) {
        let variable = &self.file.program[id];
        let (declared, values) = (&variable.declared, &parameters[slot.parameters.clone()]);
        values.iter().for_each(|value| self.code.locals[id_of(value)].name = variable.name.as_str().into());
        let length = slot.length.map(|at| parameters[at].clone());
        let mut present = match slot.presence {
            Some(at) => parameters[at].compare(Ne, &Expr::int(Scalar::I8, 0)),
            None if attributes(variable).optional => values[0].compare(Ne, &null()),
            None => Expr::bool(true),
        };
        let place = match &slot.mode {
            Mode::Scalar => {
                let value = self.value_of_scalar(&values[0], slot.ty);
                self.own_value(id, value)
            }
            Mode::Pieces(pieces) => {
                let element = self.declared_element(declared, None);
                let value = self.join(values, element, pieces);
                self.own_value(id, value)
            }
            mode => {
                let object = self.code.dummy_object(variable, intent);
                self.note_reach(id, object);
                let mut described = None;
                let place = match mode {
                    Mode::Handle(format) => self.enter_handle(declared, *format, object, &values[0], length).into(),
                    Mode::Described(format) => {
                        let (own, passed) =
                            self.enter_described(declared, *format, object, &values[0], length, &mut present);
                        described = Some(passed);
                        Place::Memory(own)
                    }
                    _ => {
                        let (element, axes) =
                            (self.declared_element(declared, length), self.declared_axes(&declared.shape));
                        Place::Memory(self.code.packed(object, values[0].clone(), element, &axes))
                    }
                };
                self.code.note_dummy(slot, &place, described);
                place
            }
        };
        if let (Type::Procedure(interface), Some(at)) = (slot.ty, slot.length) {
            self.result_lengths.insert(interface, parameters[at].clone());
        }
        let present = self.code.pin_as("present", &present);
        self.bind(id, Binding { place, present });
    }

    /// A VALUE dummy, or a dummy procedure.
    fn own_value(&mut self, id: VarId, value: Value) -> Place {
        match value {
            Value::Memory(reference) => {
                self.note_reach(id, reference.object());
                Place::Memory(reference)
            }
            code if matches!(self.file.program[id].declared.ty, Type::Procedure(_)) => Place::Value(code),
            number => {
                let place = self.local_storage(id);
                self.write(&place, &number);
                place
            }
        }
    }

    fn enter_handle(
        &mut self,
        declared: &Declared,
        format: Format,
        object: ObjectId,
        address: &Expr,
        length: Option<Expr>,
    ) -> Handle {
        let cell = self.file.bytes_at(object, address.clone(), Expr::index(self.file.abi.descriptors().bytes(format)));
        let length = match (&declared.length, length) {
            (Some(Length::Deferred), Some(address)) => {
                HandleLength::Beside(self.file.bytes_at(object, address, Expr::index(8)))
            }
            (Some(Length::Deferred | Length::Assumed), None) => HandleLength::InDescriptor,
            (_, length) => HandleLength::Fixed(self.declared_element(declared, length).length),
        };
        let handle = self.code.handle(cell, format, length, "");
        Handle { contiguous: handle.contiguous || declared.contiguous, ..handle }
    }

    /// Reads the descriptor once. Returns the dummy, and the view that the descriptor gives.
    fn enter_described(
        &mut self,
        declared: &Declared,
        format: Format,
        object: ObjectId,
        address: &Expr,
        length: Option<Expr>,
        present: &mut Expr,
    ) -> (Reference, Rc<View>) {
        let name = self.code.locals[object].name.clone();
        let always_present = present.as_int() == Some(1);
        let holder = Object {
            read_only: true,
            always_present,
            ..Object::private(format!("{name}.descriptor"), Storage::Indirect)
        };
        let holder = self.code.locals.new_object(holder);
        let cell = self.file.bytes_at(holder, address.clone(), Expr::index(self.file.abi.descriptors().bytes(format)));
        let has_descriptor = present.clone();
        let read = |b: &mut Self, what: &str, value: Expr| {
            let value = b.value_if(&has_descriptor, &Expr::number(value.ty(), 0), |_| value.clone());
            b.code.pin_as(&format!("{name}.{what}"), &value)
        };
        let stored_length = declared.length.as_ref().map_or(HandleLength::Fixed(None), |_| match length {
            Some(_) => HandleLength::Fixed(length),
            None => HandleLength::InDescriptor,
        });
        let passed =
            self.code.contents(&Handle { cell, format, length: stored_length, contiguous: false, data: object });
        let base = read(self, "base", passed.address());
        if !always_present && self.file.abi.conventions().element_strides {
            *present = base.compare(Ne, &null());
        }
        let length = passed.element.length.clone().map(|length| read(self, "length", length));
        let (element, mut axes) = (self.declared_element(declared, length), self.declared_axes(&declared.shape));
        if let Shape::Assumed(_) = declared.shape {
            axes.iter_mut()
                .zip(passed.extents())
                .for_each(|(axis, extent)| axis.extent = Some(read(self, "extent", extent)));
        }
        if let Some(DynamicType::Table(table)) = passed.dynamic.clone() {
            let dynamic = Some(DynamicType::Table(read(self, "type", table)));
            // The components of an extension are there only if the object has that type.
            self.code.locals[object].always_present = false;
            return (Reference { dynamic, ..self.code.packed(object, base, element, &[]) }, passed.view);
        }
        if declared.contiguous || !matches!(declared.shape, Shape::Assumed(_)) && format.interoperable {
            return (self.code.packed(object, base, element, &axes), passed.view);
        }
        let dim = |(axis, dim): (Axis, Dim)| Dim {
            lower: axis.lower,
            extent: axis.extent,
            stride: read(self, "stride", dim.stride),
        };
        let dims = axes.into_iter().zip(passed.dims()).map(dim).collect();
        (self.file.strided(object, base, element, dims), passed.view)
    }

    fn results(&mut self, id: ProcId, convention: &Convention, parameters: &[Expr]) -> Vec<Expr> {
        let Some(result) = self.file.program[id].result else { return self.jumps.alternate.iter().cloned().collect() };
        let place = self.binding(result).place;
        let values = match &convention.returned {
            Returned::Scalar(ty) => vec![self.code.as_scalar(&self.code.read(&place), *ty)],
            Returned::Pieces(ty, pieces) => self.split(&self.code.read(&place), *ty, pieces),
            Returned::Pointer(_) => vec![self.code.base_of(&place.handle())],
            Returned::Nothing | Returned::Argument(_) => parameters[..convention.signature.results.len()].to_vec(),
        };
        values.iter().map(|value| self.code.share(value)).collect()
    }
}

impl Code<'_> {
    /// The object that the address of a dummy leads to.
    pub(super) fn dummy_object(&mut self, variable: &Variable, intent: Intent) -> ObjectId {
        let dummy = attributes(variable);
        // While a call waits at a barrier, another thread may change even an input.
        let is_shared = self.file.options.openmp && variable.owner.is_some_and(|owner| !self.file.program[owner].pure);
        self.locals.new_object(Object {
            name: variable.name.as_str().into(),
            storage: Storage::Indirect,
            sharing: if variable.target { Sharing::Pointee } else { Sharing::Exclusive },
            visible_to_calls: variable.target,
            read_only: intent == Intent::In && !variable.target && !dummy.value && !is_shared,
            always_present: !dummy.optional
                && (variable.declared.rank() == 0 || format_of(&variable.declared).is_some()),
        })
    }
}

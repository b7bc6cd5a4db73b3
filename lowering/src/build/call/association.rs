//! Notes for the procedure layer: what is passed to a call, and what a procedure's objects stand for.

use fhoist_dialects::loops::{self, Dummy, Passing, Role, Section, SectionAxis, View};

use super::convention::{Convention, Mode, Returned, Slot};
use crate::build::*;

/// An argument on its way to a call.
pub(super) struct Passed {
    /// As the caller has it, before any copy.
    pub data: Reference,
    /// Whether a packed copy goes in its place.
    pub copied: Expr,
    pub descriptor: Option<ObjectId>,
}

impl Passed {
    pub fn of(data: Reference) -> Self {
        Self { data, copied: Expr::bool(false), descriptor: None }
    }
}

impl Code<'_> {
    pub(super) fn note_actual(&mut self, slot: &Slot, passed: Passed) -> Option<loops::Actual> {
        let Passed { data, copied, descriptor } = passed;
        let data = self.file.options.inline.then(|| self.freeze(&data))?;
        let (parameter, present, section) =
            (slot.parameters.start, Expr::bool(true), self.file.section_of(&data, slot));
        Some(loops::Actual {
            parameter,
            object: data.object(),
            member: data.member,
            present,
            copied,
            descriptor,
            section,
        })
    }

    /// Starts the list of dummies, unless the procedure has ways to its caller's memory that it would not show.
    pub(super) fn start_dummies(&mut self, convention: &Convention) {
        let hides_memory = |ty: Type| self.file.layouts.owns_memory(ty);
        let is_plain_slot = |slot: &Slot| match slot.mode {
            Mode::Pieces(_) => !hides_memory(slot.ty),
            Mode::Handle(_) => slot.length.is_none(),
            Mode::Address | Mode::Copy | Mode::Described(_) | Mode::Scalar => true,
        };
        let is_plain_result = match &convention.returned {
            Returned::Argument(slot) => is_plain_slot(slot),
            Returned::Pieces(ty, _) => !hides_memory(*ty),
            Returned::Pointer(format) => format.indirection == Indirection::Pointer,
            Returned::Nothing | Returned::Scalar(_) => true,
        };
        let mut passings = convention.signature.parameters.iter().map(|parameter| parameter.passing);
        let is_direct = !passings.any(|passing| matches!(passing, Passing::ByValue { .. } | Passing::Chain));
        let is_plain = is_direct && is_plain_result && convention.slots.iter().all(is_plain_slot);
        self.locals.association.dummies = is_plain.then(Vec::new);
    }

    pub(super) fn note_dummy(&mut self, slot: &Slot, place: &Place, described: Option<std::rc::Rc<View>>) {
        let view = match place {
            Place::Memory(data) => data.view.clone(),
            Place::Handle(handle) => handle.cell.view.clone(),
            _ => return self.locals.association.dummies = None,
        };
        let dummy = Dummy { parameter: slot.parameters.start, view, described };
        self.locals.association.dummies.iter_mut().for_each(|dummies| dummies.push(dummy.clone()));
    }

    /// Gives the last statement, which is a call, what is known of its arguments.
    pub(super) fn describe_call(&mut self, actuals: Vec<loops::Actual>) {
        if let Some(Stmt { kind: StmtKind::Call(call), .. }) = self.statements.last_mut() {
            call.actuals = actuals;
        }
    }
}

impl File<'_> {
    fn section_of(&self, data: &Reference, slot: &Slot) -> Option<Section> {
        // The cell of a descriptor is a string to the builder.
        let is_text = data.element.ty == Type::Character && !matches!(slot.mode, Mode::Handle(_));
        data.offset.as_int().filter(|_| !is_text)?;
        let along = |(index, axis): (usize, &Axis)| {
            data.picks.iter().enumerate().find_map(|(dimension, pick)| match pick {
                Pick::Along { axis: own, step, .. } if *own == index => {
                    Some(SectionAxis { dimension, step: step.clone(), extent: axis.extent.clone() })
                }
                _ => None,
            })
        };
        let axes = data.axes.iter().enumerate().map(along).collect::<Option<_>>()?;
        let element_bytes = self.layouts.element_bytes(&data.element).as_int()?;
        Some(Section { first: data.access(0, Scalar::I8, Role::Bytes), element_bytes, axes })
    }
}

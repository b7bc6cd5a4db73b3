//! Host association.
//!
//! A variable that an internal procedure uses is in memory, so its binding is made of addresses and bounds that do
//! not change. The host stores those in a frame, whose address is the static chain.

use fhoist_dialects::loops::{Object, Reach, Storage};
use typed::VarId;

use super::library::touching;
use crate::build::*;

/// What a procedure knows about the frame that it makes or is given.
#[derive(Default)]
pub struct HostLink {
    shared: FxHashSet<VarId>,
    chain: Option<Expr>,
    /// For the internal procedures that are passed as values, code that supplies the chain.
    trampolines: FxHashMap<ProcId, Expr>,
}

/// A host's frame, in terms of the host's own variables and objects.
pub struct HostFrame {
    /// What each word holds.
    words: Vec<Expr>,
    bindings: Vec<(VarId, Binding)>,
    trampolines: Vec<(ProcId, Expr)>,
    objects: Vec<Object>,
}

const WORD: i64 = 8;

/// Enough for both targets.
const TRAMPOLINE_BYTES: i64 = 48;

impl HostLink {
    pub fn shares(&self, id: VarId) -> bool {
        self.shared.contains(&id)
    }
}

/// `binding` with `change` applied to its expressions and `relocate` to its references.
fn map_binding(
    binding: &Binding,
    change: &mut dyn FnMut(&Expr) -> Expr,
    relocate: &mut dyn FnMut(ObjectId) -> ObjectId,
) -> Binding {
    let present = change(&binding.present);
    let mut reference =
        |change: &mut dyn FnMut(&Expr) -> Expr, old: &Reference| old.map(change).in_object(relocate(old.object()));
    let place = match &binding.place {
        Place::Memory(old) => Place::Memory(reference(change, old)),
        Place::Value(value) => Place::Value(value.map(change)),
        Place::Handle(handle) => {
            let length = match &handle.length {
                HandleLength::Fixed(length) => HandleLength::Fixed(length.as_ref().map(&mut *change)),
                HandleLength::InDescriptor => HandleLength::InDescriptor,
                HandleLength::Beside(cell) => HandleLength::Beside(reference(change, cell)),
            };
            Handle { cell: reference(change, &handle.cell), length, ..**handle }.into()
        }
        _ => unreachable!("a shared variable is in memory"),
    };
    Binding { place, present }
}

fn is_local_value(expr: &Expr) -> bool {
    matches!(expr.kind(), ExprKind::Var(_) | ExprKind::Address(_))
}

impl Builder<'_> {
    /// Decides which variables of a host its internal procedures reach through a frame.
    pub(super) fn plan_sharing(&mut self, id: ProcId) {
        let program = self.file.program;
        if !self.file.survey.separate_internals(program, id).is_empty() {
            let variables = program[id].body.iter().flat_map(|body| &body.variables).copied();
            self.host.shared =
                variables.filter(|&variable| program[variable].captured && !self.file.is_static(variable)).collect();
        }
    }

    /// The static chain that a call of this procedure needs.
    pub(super) fn chain_for(&self, id: ProcId) -> Option<Expr> {
        self.host.chain.clone().filter(|_| matches!(self.file.program[id].linkage, typed::Linkage::Internal { .. }))
    }

    pub fn procedure_address(&mut self, id: ProcId) -> Expr {
        self.host.trampolines.get(&id).cloned().unwrap_or_else(|| self.file.code_of(id))
    }

    /// Fills the frame, once the host's declarations have taken effect.
    pub(super) fn publish_frame(&mut self, id: ProcId) -> Option<HostFrame> {
        let mut shared: Vec<_> = self.host.shared.iter().copied().collect();
        shared.sort();
        shared.first()?;
        let object = self.words("frame", WORD).object();
        let (chain, internals) = (Expr::address(object), self.file.survey.separate_internals(self.file.program, id));
        let passed = internals.into_iter().filter(|internal| self.file.survey.passed.contains(internal));
        let trampolines: Vec<_> =
            passed.collect::<Vec<_>>().into_iter().map(|id| (id, self.trampoline(id, &chain))).collect();
        let bindings: Vec<_> = shared.into_iter().map(|variable| (variable, self.binding(variable))).collect();

        let (mut words, mut seen) = (Vec::new(), FxHashSet::default());
        let mut note = |expr: &Expr| {
            expr.visit(&mut |inner| {
                words.extend((is_local_value(inner) && seen.insert(inner.clone())).then(|| inner.clone()))
            });
            expr.clone()
        };
        bindings.iter().for_each(|(_, binding)| drop(map_binding(binding, &mut note, &mut |object| object)));
        trampolines.iter().for_each(|(_, code)| drop(note(code)));

        let bytes = WORD * words.len() as i64;
        self.code.locals[object].storage = Storage::Stack { bytes: bytes as u64, align: WORD as u32 };
        self.code.locals[object].visible_to_calls = true;
        let frame = self.file.bytes_at(object, chain.clone(), Expr::index(bytes));
        for (word, index) in words.iter().zip(0..) {
            self.code.set_descriptor_field(&frame, index * WORD, &stored_form(word, Type::Logical(1)));
        }
        (self.host.chain, self.host.trampolines) = (Some(chain), trampolines.iter().cloned().collect());
        Some(HostFrame { words, bindings, trampolines, objects: self.code.locals.objects.clone() })
    }

    fn trampoline(&mut self, id: ProcId, chain: &Expr) -> Expr {
        let object = self.new_storage("trampoline", &Expr::index(TRAMPOLINE_BYTES), 16);
        self.code.locals[object].visible_to_calls = true;
        let memory = Expr::address(object);
        let written = touching(&[memory.clone(), self.file.code_of(id), chain.clone()], &[], &[object]);
        self.code.call_c("llvm.init.trampoline", None, written, Reach::Anything);
        self.code.call_for("llvm.adjust.trampoline", Scalar::Ptr, touching(&[memory], &[object], &[]))
    }

    /// Binds the host's variables in an internal procedure.
    pub(super) fn enter_host(&mut self, host: &HostFrame, chain: &Expr) {
        let object = Object { read_only: true, always_present: true, ..Object::private("frame", Storage::Indirect) };
        let object = self.code.locals.new_object(object);
        let frame = self.file.bytes_at(object, chain.clone(), Expr::index(WORD * host.words.len() as i64));
        let load = |(word, index): (&Expr, i64)| {
            let stored = self.code.descriptor_field(&frame, index * WORD, stored_form(word, Type::Logical(1)).scalar());
            let value = if word.scalar() == Scalar::Bool { working_form(stored, Type::Logical(1)) } else { stored };
            (word.clone(), self.code.pin_as("host", &value))
        };
        let words: FxHashMap<_, _> = host.words.iter().zip(0..).map(load).collect();
        let mut change = |expr: &Expr| expr.replace(&mut |inner| words.get(inner).cloned());
        let mut objects = FxHashMap::default();
        for (id, binding) in &host.bindings {
            let mut relocate = |old: ObjectId| {
                let object = || Object { storage: Storage::Indirect, ..host.objects[old.0 as usize].clone() };
                *objects.entry(old).or_insert_with(|| self.code.locals.new_object(object()))
            };
            let mut binding = map_binding(binding, &mut change, &mut relocate);
            if let Place::Handle(handle) = &mut binding.place {
                handle.data = self.code.contents_object(&handle.cell, handle.format.indirection, "");
            }
            self.bind(*id, binding);
        }
        self.host.trampolines = host.trampolines.iter().map(|(id, code)| (*id, change(code))).collect();
        self.host.chain = Some(chain.clone());
    }
}

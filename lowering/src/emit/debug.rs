//! Places in the source, and the whereabouts of its variables.

use std::collections::BTreeSet;

use fhoist_dialects::fir::{Builder, DebugInfo, MemoryFacts, Step, UnitFacts, Value};
use fhoist_dialects::loops::{Home, Module, Procedure, Quantity, SourceType, Storage, VarId, count_assignments};
use fhoist_frontend::source::Sources;
use fhoist_frontend::{CallSite, FileId, Span};
use melior::ir::{Attribute, Location};
use rustc_hash::FxHashMap;

use super::Unit;
use super::procedure::Emitter;
use crate::{Level, Options};

/// The file, line and column. Code that the compiler made up has line zero.
fn place(sources: &Sources, options: &Options, span: Span) -> (String, u32, u32) {
    if span == Span::default() {
        return (options.object.debug_path(sources.path(FileId(0))), 0, 0);
    }
    let place = sources.locate_original(span);
    (options.object.debug_path(place.path), place.line, place.column)
}

pub(super) fn info<'c>(builder: &Builder<'c>, module: &Module, sources: &Sources, options: &Options) -> DebugInfo<'c> {
    let directory = options.object.debug_path(&std::env::current_dir().unwrap_or_default());
    let file = sources.paths().next().map(|path| options.object.debug_path(path)).unwrap_or_default();
    let facts = UnitFacts { file: &file, directory: &directory, optimized: options.level > Level::O0 };
    builder.debug_info(module, &facts, &|span| {
        let (path, line, _) = place(sources, options, span);
        (path, line)
    })
}

impl<'c> Unit<'_, 'c> {
    /// Gives the operations that follow this place in the source.
    pub(super) fn locate(&self, span: Span) {
        if let Some(info) = self.debug {
            self.builder.set_location(self.location(span, info));
        }
    }

    /// For the function itself. One that the compiler made up is given its subprogram later.
    pub(super) fn locate_procedure(&self, procedure: &Procedure) {
        self.locate(procedure.span);
        if let Some(scope) = self.debug.and_then(|info| info.procedures.get(&procedure.symbol)) {
            let builder = self.builder;
            builder.set_location(Location::fused(builder.context(), &[builder.location()], scope.subprogram));
        }
    }

    fn location(&self, span: Span, info: &DebugInfo<'c>) -> Location<'c> {
        let (context, (path, line, column)) = (self.builder.context(), place(self.sources, self.options, span));
        let own = Location::new(context, &path, line as usize, column as usize);
        let Some(index) = span.via.index().filter(|index| *index < info.inlined.len()) else { return own };
        let caller = self.location(self.module.source.inlined.borrow()[index].call, info);
        Location::call_site(Location::fused(context, &[own], info.inlined[index]), caller)
    }
}

/// How one procedure keeps the debugger informed.
#[derive(Default)]
pub(super) struct Watch<'c> {
    /// Without optimization, a variable of the source lives on the stack, where it can be read and set at any time.
    pub slots: FxHashMap<VarId, Value<'c>>,
    /// Otherwise each assignment is announced, to the source variables that depend on it.
    announced: FxHashMap<VarId, Vec<(Attribute<'c>, Vec<Step>)>>,
    /// That of the statement being emitted.
    span: Span,
}

impl<'c> Watch<'c> {
    /// The slots are there with or without `-g`, which changes no code.
    pub fn new(builder: &Builder<'c>, procedure: &Procedure, housed: &BTreeSet<VarId>) -> Self {
        let mut watch = Self::default();
        for &var in housed {
            watch.slots.entry(var).or_insert_with(|| {
                let ty = procedure.locals[var].ty;
                let slot = builder.stack(ty.bytes() as u64, ty.bytes() as u32);
                builder.store(builder.zero(ty), slot, MemoryFacts::aligned(ty.bytes()));
                slot
            });
        }
        watch
    }
}

/// The variables that get slots.
pub(super) fn housed(procedure: &Procedure, level: Level) -> BTreeSet<VarId> {
    let mut homes = Vec::new();
    for variable in procedure.locals.source.iter().filter(|_| level == Level::O0).flat_map(|it| &it.variables) {
        homes.push(&variable.home);
        add_held(&variable.ty, &mut homes);
    }
    homes.into_iter().flat_map(|home| dependence(home, procedure)).map(|(var, _)| var).collect()
}

/// Adds the homes of a type's bounds and lengths.
fn add_held<'t>(ty: &'t SourceType, homes: &mut Vec<&'t Home>) {
    let mut add =
        |quantity: &'t Quantity| homes.extend(if let Quantity::Held(home) = quantity { Some(home) } else { None });
    match ty {
        SourceType::Text { length, .. } => add(length),
        SourceType::Array { element, dims, .. } => {
            dims.iter().flat_map(|dim| [&dim.lower, &dim.extent, &dim.stride]).for_each(add);
            add_held(element, homes);
        }
        _ => {}
    }
}

/// The variables that a home depends on, each with the steps from its value to the source variable's.
fn dependence(home: &Home, procedure: &Procedure) -> Vec<(VarId, Vec<Step>)> {
    match home {
        Home::Pointed(var, offset) => vec![(*var, vec![Step::Offset(*offset), Step::Load])],
        Home::Variables(parts) if parts.len() == 1 => vec![(parts[0].0, Vec::new())],
        Home::Variables(parts) => {
            let bytes = procedure.locals[parts[0].0].ty.bytes();
            (0..).zip(parts).map(|(part, (var, _))| (*var, vec![Step::Part { start: part * bytes, bytes }])).collect()
        }
        _ => Vec::new(),
    }
}

impl<'c> Emitter<'_, 'c> {
    /// Says where the variables are, in the entry block. One that the optimizer has reshaped is left unknown, since its
    /// old home would show a stale value.
    pub(super) fn declare_variables(&mut self) {
        let (builder, procedure) = (self.builder, self.procedure);
        let Some(scope) = self.unit.debug.and_then(|info| info.procedures.get(&procedure.symbol)) else { return };
        let assignments = count_assignments(&procedure.body);
        let is_intact = |(var, count): &(VarId, usize)| assignments.get(var).copied().unwrap_or(0) == *count;
        let is_plain = self.unit.options.level == Level::O0;
        for (variable, home) in &scope.variables {
            match home {
                Home::Object(object, Storage::Scratch, offset) if is_plain => {
                    let steps = [Step::Load, Step::Offset(*offset)];
                    self.scratch_slot(*object)
                        .into_iter()
                        .for_each(|slot| builder.debug_address(*variable, slot, &steps));
                }
                Home::Object(object, storage, offset) if procedure.locals[*object].storage == *storage => {
                    let address = self.stack[object.0 as usize].into_iter();
                    address.for_each(|address| builder.debug_address(*variable, address, &[Step::Offset(*offset)]));
                }
                Home::Variables(parts) if !is_plain && !parts.iter().all(is_intact) => {}
                _ => {
                    dependence(home, procedure).into_iter().for_each(|(var, steps)| self.follow(*variable, var, steps))
                }
            }
        }
    }

    fn follow(&mut self, variable: Attribute<'c>, var: VarId, mut steps: Vec<Step>) {
        let Some(slot) = self.watch.slots.get(&var) else {
            return self.watch.announced.entry(var).or_default().push((variable, steps));
        };
        // An address is wanted now, so the load moves from the end to the start.
        if let Some(Step::Load) = steps.last() {
            steps.rotate_right(1);
        }
        self.builder.debug_address(variable, *slot, &steps);
    }

    /// Puts a variable's new value where the debugger looks for it.
    pub(super) fn publish(&self, var: VarId, value: Value<'c>) {
        if let Some(slot) = self.watch.slots.get(&var) {
            self.builder.store(value, *slot, MemoryFacts::aligned(self.procedure.locals[var].ty.bytes()));
        }
        let Some(dependents) = self.watch.announced.get(&var) else { return };
        // Inlined code may assign it too, but LLVM wants a location in the variable's own procedure.
        let statement = self.builder.location();
        self.unit.locate(Span { via: CallSite::default(), ..self.procedure.span });
        dependents.iter().for_each(|(variable, steps)| self.builder.debug_value(*variable, value, steps));
        self.builder.set_location(statement);
    }

    /// Without optimization, what declarations do has no line, so that a breakpoint on the procedure comes after it.
    pub(super) fn locate_statement(&mut self, span: Span) {
        self.watch.span = span;
        let (header, source) = (self.procedure.span, &self.procedure.locals.source);
        let declares = self.unit.options.level == Level::O0
            && span.file == header.file
            && source.as_ref().is_some_and(|source| (header.start..source.start.start).contains(&span.start));
        self.unit.locate(if declares { Span::default() } else { span });
    }

    /// A load keeps its own place, which after fusion may be all that is left of its statement.
    pub(super) fn locate_load(&self, origin: Span) {
        if origin != Span::default() && self.watch.span.via.index().is_none() && self.unit.options.level > Level::O0 {
            self.unit.locate(origin);
        }
    }
}

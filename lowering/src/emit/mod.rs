//! The loop IR as MLIR: blocks in SSA form, with every array reference a `fir.xarray_coor`. It chooses nothing.

mod access;
mod alias;
mod counted;
mod expr;
mod graph;
mod lookup;
mod math;
mod procedure;
mod rounding;
mod scratch;
mod ssa;
mod symbols;
#[cfg(test)]
mod tests;
mod vector;

use std::path::Path;

use fhoist_dialects::fir::{Builder, RealFlags};
use fhoist_dialects::loops::Module;
use fhoist_frontend::source::Sources;
use fhoist_frontend::{FileId, Span};
use melior::ir::{self, Location};

use crate::math::Uses;
use crate::{Floats, Level, Options};
use procedure::Inlining;
use symbols::Symbols;

/// What the procedures of a module share.
struct Unit<'a, 'c> {
    builder: &'a Builder<'c>,
    module: &'a Module,
    sources: &'a Sources,
    options: &'a Options,
    symbols: Symbols<'a, 'c>,
    math: &'a Uses,
    /// The fences of math routines also keep LLVM from folding away an operation that is there for its exception.
    is_in_routines: bool,
    fuses: bool,
}

pub(crate) fn emit<'c>(builder: &Builder<'c>, module: &Module, sources: &Sources, options: &Options) -> ir::Module<'c> {
    let output = ir::Module::new(compile_unit(builder, sources, options));
    let helpers = scratch::helpers(module);
    let math = &Uses::of(module, options);
    let routines = Vec::from_iter(math.routines.iter().map(|routine| routine.procedure(options)));
    let defined = module.procedures.iter().chain(&helpers).chain(&routines);
    let symbols = Symbols::new(builder, &output, defined, &module.globals);
    let unit = Unit {
        builder,
        module,
        sources,
        options,
        symbols,
        math,
        is_in_routines: false,
        fuses: rounding::fuses(options),
    };
    for procedure in &module.procedures {
        procedure::emit(&unit, procedure, Inlining::Never);
    }
    for helper in &helpers {
        procedure::emit(&unit, helper, Inlining::Always);
    }
    // The routines count on each operation being rounded as it is written.
    let exact = Options { floats: Floats::default(), ..options.clone() };
    let unit = Unit { options: &exact, is_in_routines: true, fuses: false, ..unit };
    for (routine, procedure) in math.routines.iter().zip(&routines) {
        procedure::emit(&unit, procedure, Inlining::Math(routine.role));
    }
    unit.symbols.finish(&module.globals);
    output
}

fn compile_unit<'c>(builder: &Builder<'c>, sources: &Sources, options: &Options) -> Location<'c> {
    if !options.line_tables {
        return Location::unknown(builder.context());
    }
    let directory = std::env::current_dir().unwrap_or_default();
    let file = sources.paths().next().unwrap_or(Path::new(""));
    builder.compile_unit(&file.to_string_lossy(), &directory.to_string_lossy(), options.level > Level::O0)
}

impl Unit<'_, '_> {
    /// Gives the operations that follow this place in the source. Code that the compiler made up has line zero.
    fn locate(&self, span: Span) {
        if !self.options.line_tables {
            return;
        }
        let (path, line, column) = if span == Span::default() {
            (self.sources.path(FileId(0)), 0, 0)
        } else {
            let place = self.sources.locate_original(span);
            (place.path, place.line as usize, place.column as usize)
        };
        self.builder.set_location(Location::new(self.builder.context(), &path.to_string_lossy(), line, column));
    }

    fn real_flags(&self) -> RealFlags {
        let Floats { contract, reorder, approximate, finite, .. } = self.options.floats;
        let contract = contract && rounding::is_left_to_llvm(self.options.floats);
        if reorder || approximate || finite {
            RealFlags::Fast { contract, reorder, approximate, finite }
        } else {
            RealFlags::Strict
        }
    }
}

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

use std::collections::BTreeMap;
use std::path::Path;

use fhoist_dialects::fir::{Builder, RealFlags};
use fhoist_dialects::loops::{Module, Procedure};
use fhoist_frontend::source::Sources;
use fhoist_frontend::{FileId, Span};
use melior::ir::{self, Location};

use crate::dispatch::Version;
use crate::math::Uses;
use crate::{Floats, Level, Options};
use procedure::Inlining;
use symbols::Symbols;

/// What the procedures for one kind of processor share.
struct Unit<'a, 'c> {
    builder: &'a Builder<'c>,
    module: &'a Module,
    sources: &'a Sources,
    version: Version,
    options: &'a Options,
    symbols: &'a Symbols<'a, 'c>,
    math: &'a Uses,
    /// The fences of math routines also keep LLVM from folding away an operation that is there for its exception.
    is_in_routines: bool,
    fuses: bool,
}

/// The procedures for one kind of processor, with the math routines that they call.
struct Group<'a> {
    version: Version,
    options: Options,
    procedures: Vec<&'a Procedure>,
    math: Uses,
    routines: Vec<Procedure>,
}

fn groups<'a>(module: &'a Module, common: &Options) -> Vec<Group<'a>> {
    let mut by_version = BTreeMap::from([(Version::Baseline, Vec::new())]);
    for procedure in &module.procedures {
        by_version.entry(Version::of(procedure)).or_default().push(procedure);
    }
    let group = |(version, procedures): (Version, Vec<_>)| {
        let options = version.options(common);
        let math = Uses::of(&procedures, &options);
        let routines = math.routines.iter().map(|routine| routine.procedure(&options)).collect();
        Group { version, options, procedures, math, routines }
    };
    by_version.into_iter().map(group).collect()
}

pub(crate) fn emit<'c>(builder: &Builder<'c>, module: &Module, sources: &Sources, options: &Options) -> ir::Module<'c> {
    let output = ir::Module::new(compile_unit(builder, sources, options));
    let (groups, mut helpers) = (groups(module, options), scratch::helpers(module));
    let defined = module.procedures.iter().chain(&helpers).chain(groups.iter().flat_map(|group| &group.routines));
    let symbols = Symbols::new(builder, &output, defined, &module.globals);
    for Group { version, options, procedures, math, routines } in &groups {
        let fuses = rounding::fuses(options);
        let unit = Unit {
            builder,
            module,
            sources,
            version: *version,
            options,
            symbols: &symbols,
            math,
            is_in_routines: false,
            fuses,
        };
        for procedure in procedures {
            procedure::emit(&unit, procedure, Inlining::Never);
        }
        // The first group is the baseline's, whose code can be inlined into any other.
        for helper in std::mem::take(&mut helpers) {
            procedure::emit(&unit, &helper, Inlining::Always);
        }
        // The routines count on each operation being rounded as it is written.
        let exact = Options { floats: Floats::default(), ..options.clone() };
        let unit = Unit { options: &exact, is_in_routines: true, fuses: false, ..unit };
        for (routine, procedure) in math.routines.iter().zip(routines) {
            procedure::emit(&unit, procedure, Inlining::Math(routine.role));
        }
    }
    symbols.finish(&module.globals);
    output
}

fn compile_unit<'c>(builder: &Builder<'c>, sources: &Sources, options: &Options) -> Location<'c> {
    if !options.line_tables {
        return Location::unknown(builder.context());
    }
    let directory = std::env::current_dir().unwrap_or_default();
    let file = sources.paths().next().unwrap_or(Path::new(""));
    builder.compile_unit(
        &options.object.debug_path(file),
        &options.object.debug_path(&directory),
        options.level > Level::O0,
    )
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
        self.builder.set_location(Location::new(
            self.builder.context(),
            &self.options.object.debug_path(path),
            line,
            column,
        ));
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

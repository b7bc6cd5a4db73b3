//! The loop IR as MLIR: blocks in SSA form, with every array reference a `fir.xarray_coor`. It chooses nothing.

mod access;
mod alias;
mod counted;
mod debug;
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

use fhoist_dialects::fir::{Builder, DebugInfo, RealFlags};
use fhoist_dialects::loops::{Module, Procedure};
use fhoist_frontend::source::Sources;
use melior::ir::{self, Location};

use crate::dispatch::Version;
use crate::math::Uses;
use crate::{Floats, Options};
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
    debug: Option<&'a DebugInfo<'c>>,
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
    let debug = options.line_tables.then(|| debug::info(builder, module, sources, options));
    let debug = debug.as_ref();
    let output = ir::Module::new(debug.map_or(Location::unknown(builder.context()), |info| info.unit));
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
            debug,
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
    symbols.finish(&module.globals, debug);
    output
}

impl Unit<'_, '_> {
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

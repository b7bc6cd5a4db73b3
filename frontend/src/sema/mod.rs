//! Syntax tree to typed tree: names, types, constants and checks.
//!
//! A scope's declarations are gathered first and each name is resolved when it is first needed, so the order
//! of declarations does not matter and a large module costs only what is used of it. A declaration outside the
//! subset spoils one entity and a statement spoils only itself; everything around them is still typed.

mod declare;
mod expr;
mod failure;
mod fold;
mod intrinsic;
mod names;
mod openmp;
mod stmt;
#[cfg(test)]
mod tests;
mod units;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use typed_arena::Arena;

use crate::modfile::ModuleFile;
use crate::source::Sources;
use crate::typed::{GroupId, ProcId, Program, Value, VarId};
use crate::{Diagnostic, Span, ast};
use declare::{RecordState, Runs};
use failure::{Failure, Result, error, unsupported};
use names::{Modules, Scope, ScopeId, Symbol};
use stmt::BodyState;

pub use intrinsic::supported_intrinsics;
pub use openmp::divide_by_columns;

/// The flags that change what a source means.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub default_integer_8: bool,
    pub default_real_8: bool,
    pub default_double_8: bool,
    pub implicit_none: bool,
    /// flang rounds at each step of a constant power or function, where gfortran rounds once.
    pub folds_like_flang: bool,
    /// `-fno-realloc-lhs`: an assignment does not allocate.
    pub keeps_allocations: bool,
    /// `-fdo-concurrent-to-openmp=host`.
    pub threaded_do_concurrent: bool,
    /// Where USE looks for module files, in order.
    pub module_dirs: Vec<PathBuf>,
}

/// The program is meaningful only if no diagnostic is an error.
#[derive(Debug)]
pub struct Analysis {
    pub program: Program,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
}

/// Analyzes `file`, and adds the module files that it uses to `sources`.
pub fn analyze(file: &ast::File, sources: &mut Sources, options: &Options) -> Analysis {
    let module_files = Arena::new();
    let mut analyzer = Analyzer::new(sources, options, &module_files);
    file.units.iter().for_each(|unit| analyzer.unit(unit));
    analyzer.resolve_dispatches();
    analyzer.check_external_calls();
    analyzer.finish()
}

struct Analyzer<'a> {
    options: &'a Options,
    sources: &'a mut Sources,
    module_files: &'a Arena<ModuleFile>,
    program: Program,
    diagnostics: Vec<Diagnostic>,
    scopes: Vec<Scope<'a>>,
    symbols: Vec<Symbol<'a>>,
    /// Where names are looked up now.
    scope: ScopeId,
    /// How many declarations are waiting for the one being resolved.
    resolving: usize,
    modules: Modules,
    /// Parallel to `program.records`.
    records: Vec<RecordState<'a>>,
    /// How many of them are being declared, each for the sake of the one before.
    open_records: usize,
    /// The scope of each procedure that has an explicit interface.
    procedure_scopes: HashMap<ProcId, ScopeId>,
    constants: HashMap<VarId, Value>,
    initial: HashMap<VarId, Runs>,
    commons: HashMap<String, GroupId>,
    /// Variables that only their own module may change, and associate names that nothing may.
    read_only: HashSet<VarId>,
    /// Each call through an implicit interface, with its number of arguments.
    external_calls: Vec<(ProcId, usize, Span)>,
    /// Procedures made for intrinsics that are passed, which have yet to be listed in their host.
    wrappers: Vec<ProcId>,
    body: BodyState<'a>,
}

impl<'a> Analyzer<'a> {
    fn new(sources: &'a mut Sources, options: &'a Options, module_files: &'a Arena<ModuleFile>) -> Self {
        Analyzer {
            options,
            sources,
            module_files,
            program: Program::default(),
            diagnostics: Vec::new(),
            scopes: vec![Scope::default()],
            symbols: Vec::new(),
            scope: ScopeId::ROOT,
            resolving: 0,
            modules: Modules::default(),
            records: Vec::new(),
            open_records: 0,
            procedure_scopes: HashMap::new(),
            constants: HashMap::new(),
            initial: HashMap::new(),
            commons: HashMap::new(),
            read_only: HashSet::new(),
            external_calls: Vec::new(),
            wrappers: Vec::new(),
            body: BodyState::default(),
        }
    }

    fn finish(mut self) -> Analysis {
        for (variable, runs) in self.initial {
            self.program[variable].initial = runs.into_initial();
        }
        self.diagnostics.sort_by(|a, b| (a.span, &a.message).cmp(&(b.span, &b.message)));
        self.diagnostics.dedup();
        Analysis { program: self.program, diagnostics: self.diagnostics }
    }
}

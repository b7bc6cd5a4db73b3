//! From the typed tree to the loop IR.
//!
//! - `data`: where things are stored, and how they are read, written, copied and freed.
//! - `expr`: scalar expressions.
//! - `array`: array expressions, as recipes for one element, and the assignments that turn them into loops.
//! - `stmt`: the other statements.
//! - `call`: both sides of a call, and inlining.
//! - `runtime`: input, output and the other statements that the host's run-time library carries out.
//! - `openmp`: threads.
//!
//! Three types share the work, and each uses only those before it: `File` answers questions about the source, `Code` adds
//! variables and straight code, and `Builder` walks the typed tree, whose expressions, calls and statements hold each other.

mod array;
mod builder;
mod call;
mod code;
mod data;
mod expr;
mod openmp;
mod options;
mod runtime;
mod stmt;
mod survey;

use fhoist_dialects::loops::Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
use fhoist_dialects::loops::{Expr, ExprKind, Module, ObjectId, Op, Scalar, Stmt, StmtKind};
use fhoist_dialects::remark::Remark;
use fhoist_frontend::source::Sources;
use fhoist_frontend::typed::{self, Indirection, ProcId, Type};
use fhoist_frontend::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use self::array::{Array, Source};
use self::builder::{Builder, Output};
use self::code::Code;
use self::data::*;
use self::survey::Survey;
use crate::abi::HostAbi;
pub use options::BuildOptions;

/// What stays the same for a whole source file.
#[derive(Clone, Copy)]
struct File<'a> {
    program: &'a typed::Program,
    sources: &'a Sources,
    abi: &'a dyn HostAbi,
    options: &'a BuildOptions,
    layouts: &'a Layouts,
    survey: &'a Survey,
}

#[derive(Clone, Debug, Default)]
pub struct Built {
    pub module: Module,
    pub remarks: Vec<Remark>,
}

/// Fails with "not supported" diagnostics. `sources` gives the places in run-time error messages.
pub fn build(
    program: &typed::Program,
    sources: &Sources,
    abi: &dyn HostAbi,
    options: &BuildOptions,
) -> Result<Built, Vec<Diagnostic>> {
    let (layouts, survey) = (Layouts::new(program, abi), Survey::new(program, options));
    let file = File { program, sources, abi, options, layouts: &layouts, survey: &survey };
    let mut output = Output::default();
    Builder::new(file, &mut output).define_shared_data();
    for id in program.procedure_ids().filter(|&id| is_wanted(file, id)) {
        let host = Builder::new(file, &mut output).define(id, None);
        for internal in survey.separate_internals(program, id) {
            Builder::new(file, &mut output).define(internal, host.as_ref());
        }
    }
    let Output { module, mut remarks, mut diagnostics, .. } = output;
    // Inlined bodies and array elements are built more than once.
    remarks.sort();
    remarks.dedup();
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup();
    if diagnostics.is_empty() { Ok(Built { module, remarks }) } else { Err(diagnostics) }
}

fn is_wanted(file: File, id: ProcId) -> bool {
    let procedure = &file.program[id];
    matches!(procedure.linkage, typed::Linkage::External | typed::Linkage::Module(_))
        && procedure.body.as_ref().is_some_and(|body| body.unsupported.is_empty())
        && file.options.only.as_ref().is_none_or(|only| only.contains(&id))
}

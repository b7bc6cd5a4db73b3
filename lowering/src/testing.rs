//! Small procedures in the loop IR, for the tests of the back end.

use std::rc::Rc;

use fhoist_dialects::loops::{
    Expr, Linkage, Locals, Module, Object, ObjectId, Parameter, Passing, Procedure, Signature, Stmt, StmtKind, Storage,
    Type, VarId, verify,
};
use fhoist_frontend::Span;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::{Floats, Level, Options, Target, TargetRequest};

pub(crate) const SYMBOL: &str = "sample";

/// A procedure that is being written.
#[derive(Default)]
pub(crate) struct Draft {
    pub locals: Locals,
    parameters: Vec<VarId>,
}

impl Draft {
    pub fn parameter(&mut self, ty: impl Into<Type>) -> Expr {
        let var = self.locals.new_var("parameter", ty);
        self.parameters.push(var);
        self.locals.read(var)
    }

    pub fn object(&mut self) -> ObjectId {
        self.locals.new_object(Object::private("array", Storage::Indirect))
    }

    pub fn finish(self, mut body: Vec<Stmt>) -> Module {
        body.push(stmt(StmtKind::Return(Vec::new())));
        let parameter = |var: &VarId| Parameter { ty: self.locals[*var].ty, passing: Passing::Direct };
        let signature = Signature { parameters: self.parameters.iter().map(parameter).collect(), results: Vec::new() };
        let procedure = Procedure {
            name: SYMBOL.into(),
            symbol: SYMBOL.into(),
            linkage: Linkage::Public,
            span: Span::default(),
            signature: Rc::new(signature),
            parameters: self.parameters,
            locals: self.locals,
            body,
        };
        verify(&procedure).expect("the sample keeps the rules of the loop IR");
        Module { procedures: vec![procedure], ..Module::default() }
    }
}

pub(crate) fn stmt(kind: StmtKind) -> Stmt {
    kind.at(Span::default())
}

/// `-O3 -ffp-contract=off` for a processor.
pub(crate) fn options(triple: &str, cpu: &str) -> Options {
    let request = TargetRequest { triple: Some(triple.into()), cpu: Some(cpu.into()), ..TargetRequest::default() };
    Options {
        target: Target::resolve(&request).expect("LLVM knows the processor"),
        level: Level::O3,
        floats: Floats::default(),
        strict_aliasing: true,
        disabled: Default::default(),
        line_tables: false,
        position_independent: true,
        object: Default::default(),
        recorded: Default::default(),
        forced_plans: Vec::new(),
        gives_all_reasons: false,
        long_procedure: usize::MAX,
    }
}

/// It draws the same cases on every run.
pub(crate) fn runner(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

//! Types executable statements.

mod allocate;
mod assign;
mod construct;
mod io;
mod jump;
mod loops;
mod mentions;
mod select_type;

use std::collections::HashSet;

use super::{Analyzer, Failure, Result, error, unsupported};
use crate::ast::{self, Declaration, StatementKind};
use crate::typed::{Block, Label, LoopId, Stmt, StmtKind, Unsupported, VarId};
use jump::Labels;

pub(super) use jump::flattened;

/// What is known while the statements of one procedure are typed.
#[derive(Default)]
pub(super) struct BodyState<'a> {
    pub unsupported: Vec<Unsupported>,
    /// The expressions of the statement functions that are being expanded.
    pub expanding: Vec<&'a ast::Expr>,
    /// How many further uses the outermost of them has led to.
    pub nested_uses: usize,
    /// The variables that the compiler has added to the procedure.
    pub temporaries: HashSet<VarId>,
    /// Those of DO SIMD loops, which need no data clause.
    pub simd_counters: HashSet<VarId>,
    /// The statement is inside an OpenMP construct or a DO CONCURRENT.
    pub in_region: bool,
    /// Only pure procedures may be called.
    pure: bool,
    /// The statement is inside WHERE or FORALL, where assignment never reallocates.
    masked: bool,
    labels: Labels,
    constructs: Vec<Enclosing<'a>>,
    /// The counters of the enclosing loops.
    counters: Vec<VarId>,
    loops: u32,
}

/// A construct around the current statement.
struct Enclosing<'a> {
    name: Option<&'a ast::Name>,
    is_loop: Option<LoopId>,
    /// Made when an EXIT first needs it.
    end: Option<Label>,
}

impl BodyState<'_> {
    pub(super) fn new(pure: bool) -> Self {
        BodyState { pure, ..Self::default() }
    }

    pub(super) fn is_pure(&self) -> bool {
        self.pure
    }
}

/// A statement that failed, with the blocks inside it, which are typed all the same.
pub(super) struct Refusal {
    pub failure: Failure,
    pub bodies: Vec<Block>,
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Refusal { failure, bodies: Vec::new() }
    }
}

pub(super) type Typed = std::result::Result<StmtKind, Refusal>;

/// Joins a construct's header and its one body.
fn with_body<H>(header: Result<H>, body: Block, make: impl FnOnce(H, Block) -> StmtKind) -> Typed {
    match header {
        Ok(header) => Ok(make(header, body)),
        Err(failure) => Err(Refusal { failure, bodies: vec![body] }),
    }
}

fn is_specification(statement: &ast::Statement) -> bool {
    match &statement.kind {
        StatementKind::Declaration(_) | StatementKind::Format(_) => true,
        StatementKind::Unsupported(refused) => refused.role != ast::Role::Executable,
        _ => false,
    }
}

impl<'a> Analyzer<'a> {
    pub(super) fn procedure_statements(&mut self, statements: &'a [ast::Statement]) -> Block {
        let mut block = Block::new();
        let mut rest = statements;
        while let Some((statement, later)) = rest.split_first() {
            if is_specification(statement) {
                self.statement(statement, &mut block);
            } else if !self.defines_statement_function(statement) {
                break;
            }
            rest = later;
        }
        for statement in rest {
            if matches!(&statement.kind, StatementKind::Declaration(late) if !matches!(**late, Declaration::Data(_))) {
                self.report_error(statement.span, "declarations must come before executable statements");
            }
            self.statement(statement, &mut block);
        }
        block
    }

    fn defines_statement_function(&mut self, statement: &'a ast::Statement) -> bool {
        let StatementKind::Assignment { target, value } = &statement.kind else { return false };
        let defined = self.statement_function(target, value);
        self.check(defined).unwrap_or(true)
    }

    pub(super) fn block(&mut self, statements: &'a [ast::Statement]) -> Block {
        let mut block = Block::new();
        statements.iter().for_each(|statement| self.statement(statement, &mut block));
        block
    }

    fn statement(&mut self, statement: &'a ast::Statement, block: &mut Block) {
        let span = statement.span;
        if let Some(label) = statement.label.filter(|label| self.body.labels.is_target(label.value)) {
            block.push(Stmt { kind: StmtKind::Label(Label(label.value)), span: label.span });
        }
        self.body.constructs.push(Enclosing { name: construct_name(&statement.kind), is_loop: None, end: None });
        let mut kinds = self.statement_kinds(statement).unwrap_or_else(|refusal| self.refused(refusal, statement));
        kinds.extend(self.body.constructs.pop().and_then(|construct| construct.end).map(StmtKind::Label));
        block.extend(kinds.into_iter().map(|kind| Stmt { kind, span }));
    }

    /// What stands for a statement that could not be typed.
    fn refused(&mut self, refusal: Refusal, statement: &'a ast::Statement) -> Vec<StmtKind> {
        let Refusal { failure, bodies } = refusal;
        self.report(failure.clone());
        let Failure::Unsupported(what) = failure else { return Vec::new() };
        let jumps = self.jumps_of(&statement.kind).into_iter().map(|label| Label(label.value)).collect();
        vec![StmtKind::Unsupported { what, bodies, jumps, mentions: self.mentioned_variables(&statement.kind) }]
    }

    fn statement_kinds(&mut self, statement: &'a ast::Statement) -> std::result::Result<Vec<StmtKind>, Refusal> {
        let span = statement.span;
        let kind = match &statement.kind {
            StatementKind::Declaration(declaration) => return Ok(self.data_statement(declaration)),
            StatementKind::Continue | StatementKind::EndLabel | StatementKind::Format(_) => return Ok(Vec::new()),
            StatementKind::Nullify(pointers) => {
                return Ok(pointers.iter().map(|pointer| self.nullify(pointer)).collect::<Result<_>>()?);
            }
            StatementKind::ArithmeticIf { value, negative, zero, positive } => {
                return Ok(self.arithmetic_if(value, [*negative, *zero, *positive], span)?);
            }
            StatementKind::Unsupported(refused) => return self.unsupported_statement(refused),
            StatementKind::Assignment { target, value } => self.assignment(target, value, span)?,
            StatementKind::PointerAssignment { target, value } => self.pointer_assignment(target, value)?,
            StatementKind::Call { procedure, arguments } => self.call_statement(procedure, arguments, span)?,
            StatementKind::If(construct) => self.if_construct(&construct.branches)?,
            StatementKind::Do(construct) => self.do_construct(construct)?,
            StatementKind::SelectCase(construct) => self.select_case(construct)?,
            StatementKind::Where(construct) => self.where_construct(&construct.branches)?,
            StatementKind::Forall(construct) => self.forall(construct)?,
            StatementKind::Block { body, .. } => self.block_construct(body),
            StatementKind::Associate { associations, body, .. } => self.associate_construct(associations, body)?,
            StatementKind::Allocate { type_spec, objects, options } => {
                self.allocate(type_spec.as_deref(), objects, options)?
            }
            StatementKind::Deallocate { objects, options } => self.deallocate(objects, options)?,
            StatementKind::Cycle(name) => self.cycle(name.as_ref(), span)?,
            StatementKind::Exit(name) => self.exit(name.as_ref(), span)?,
            StatementKind::Return(number) => self.return_statement(number.as_ref())?,
            StatementKind::GoTo(label) => StmtKind::Goto(Label(label.value)),
            StatementKind::ComputedGoTo { labels, selector } => self.computed_goto(labels, selector)?,
            StatementKind::AssignedGoTo { variable, .. } => self.assigned_goto(variable, &statement.kind)?,
            StatementKind::AssignLabel { label, variable } => self.assign_label(*label, variable)?,
            StatementKind::Io(io) => self.io_statement(io, span)?,
            StatementKind::Stop { is_error, operands } => self.stop_statement(*is_error, operands)?,
            StatementKind::OpenMp(construct) => self.openmp(construct)?,
        };
        Ok(vec![kind])
    }

    /// Every other declaration has been dealt with by now.
    fn data_statement(&mut self, declaration: &'a Declaration) -> Vec<StmtKind> {
        if let Declaration::Data(sets) = declaration {
            for set in sets {
                let outcome = self.data_set(set);
                self.check(outcome);
            }
        }
        Vec::new()
    }

    fn unsupported_statement(
        &mut self,
        statement: &'a ast::Unsupported,
    ) -> std::result::Result<Vec<StmtKind>, Refusal> {
        match statement.role {
            ast::Role::Specification => {
                // Statements that never name them can reach these variables, as through a namelist group.
                for variable in self.variables_named(&statement.mentions) {
                    self.program[variable].captured = true;
                }
                return Ok(Vec::new());
            }
            ast::Role::Executable | ast::Role::Entry => {}
        }
        let selector = self.type_selector(statement);
        let tests = selector.as_ref().and_then(|selector| self.type_tests(selector).ok());
        let bodies = self.in_new_scope(super::names::ScopeKind::Construct, |this| {
            for name in statement.declares.iter().filter(|_| !statement.bodies.is_empty()) {
                this.bind(name, unsupported(name.span, statement.construct));
            }
            let block = |(index, body): (usize, &'a ast::Block)| match selector.as_ref() {
                Some(selector) => this.guarded_block(selector, index, body),
                None => this.block(body),
            };
            statement.bodies.iter().enumerate().map(block).collect()
        });
        if let Some((selector, tests)) = selector.zip(tests) {
            return Ok(vec![self.type_choice(&selector, tests, bodies)]);
        }
        let what = Unsupported { construct: statement.construct.to_owned(), span: statement.header };
        Err(Refusal { failure: Failure::Unsupported(what), bodies })
    }

    fn return_statement(&mut self, number: Option<&'a ast::Expr>) -> Result<StmtKind> {
        let Some(number) = number else { return Ok(StmtKind::Return(None)) };
        let number = self.scalar_integer(number)?;
        match self.current().owner.map(|owner| &self.program[owner]) {
            Some(owner) if owner.result.is_some() => error(number.span, "a function has no alternate returns"),
            Some(owner) if owner.alternate_returns => Ok(StmtKind::Return(Some(Box::new(number)))),
            _ => Ok(StmtKind::Return(None)),
        }
    }
}

fn construct_name(kind: &StatementKind) -> Option<&ast::Name> {
    match kind {
        StatementKind::If(construct) => construct.name.as_ref(),
        StatementKind::Do(construct) => construct.name.as_ref(),
        StatementKind::SelectCase(construct) => construct.name.as_ref(),
        StatementKind::Unsupported(construct) => construct.name.as_ref(),
        StatementKind::Block { name, .. } | StatementKind::Associate { name, .. } => name.as_ref(),
        _ => None,
    }
}

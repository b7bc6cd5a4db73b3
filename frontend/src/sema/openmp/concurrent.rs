//! DO CONCURRENT on threads.
//!
//! Without a locality clause, a variable may be every iteration's scratch space, or one iteration's result.
//! A scalar that is assigned gets a copy per thread, and a copy that changed is written back, which suits
//! both uses. Arrays stay shared, so a loop whose iterations might use one as scratch space stays serial.

use std::collections::{BTreeMap, BTreeSet};

use super::atomic::alike;
use super::directive;
use super::private::{Sharing, assign};
use super::region::Region;
use crate::sema::expr::{integer, scalar, variable_expr};
use crate::sema::{Analyzer, Result};
use crate::typed::*;
use crate::{Diagnostic, Span, ast};

/// Waking a team costs some microseconds, which is about this many simple iterations.
const LEAST_WORK: f64 = 20_000.0;
/// The trip count assumed for a loop or an array operation inside the body.
const ASSUMED_TRIPS: f64 = 32.0;

/// How the body of a loop uses the variables that its iterations have in common.
#[derive(Default)]
pub(super) struct Uses<'a> {
    pub written: BTreeMap<VarId, Vec<&'a Designator>>,
    /// Counts writes too.
    mentions: BTreeMap<VarId, usize>,
    /// It changes something other than by assignment or a call.
    allocates: bool,
    /// Such a callee would see the originals of the threads' copies.
    calls_internal: bool,
}

impl<'a> Uses<'a> {
    pub fn note(&mut self, program: &Program, statement: &'a Stmt) {
        let targets: Vec<&Expr> = match &statement.kind {
            StmtKind::Assign(assignment) => vec![&assignment.target],
            StmtKind::Call { call, .. } => {
                let is_written = |dummy: VarId| match program[dummy].storage {
                    Storage::Dummy(how) => how.intent != Intent::In && !how.value,
                    _ => true,
                };
                let pairs = program[call.interface].dummies.iter().zip(&call.arguments);
                // The callee may read what it writes.
                let written: Vec<_> =
                    pairs.filter(|(dummy, _)| is_written(**dummy)).filter_map(|(_, actual)| actual.as_ref()).collect();
                written.iter().for_each(|actual| self.count(actual));
                written
            }
            StmtKind::Associate { names, .. } => {
                self.allocates |= names.iter().any(|(_, selector)| selector.as_designator().is_some());
                Vec::new()
            }
            StmtKind::PointerAssign { .. }
            | StmtKind::Allocate(_)
            | StmtKind::Deallocate { .. }
            | StmtKind::MoveAlloc { .. }
            | StmtKind::Runtime(_)
            | StmtKind::OpenMp(_) => {
                self.allocates = true;
                Vec::new()
            }
            _ => Vec::new(),
        };
        for target in targets.into_iter().filter_map(Expr::as_designator) {
            self.written.entry(target.base).or_default().push(target);
        }
        let is_internal = |call: &Call| matches!(program[call.interface].linkage, Linkage::Internal { .. });
        self.calls_internal |= matches!(&statement.kind, StmtKind::Call { call, .. } if is_internal(call));
        for expr in statement.expressions() {
            expr.walk(&mut |part| {
                self.count(part);
                self.calls_internal |= matches!(&part.kind, ExprKind::Call(call) if is_internal(call));
            });
        }
    }

    fn may_read(&self, id: VarId) -> bool {
        self.calls_internal || self.written.get(&id).is_none_or(|writes| self.mentions[&id] > writes.len())
    }

    fn count(&mut self, expr: &Expr) {
        expr.as_designator().into_iter().for_each(|designator| *self.mentions.entry(designator.base).or_default() += 1);
    }
}

/// Whether `index` is `counter` plus or times constants, so that it differs between iterations.
fn follows(index: &Expr, counter: VarId) -> bool {
    match &index.kind {
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply), left, right) => {
            let keeps =
                |constant: &Expr| constant.as_integer().is_some_and(|value| value != 0 || *op != BinaryOp::Multiply);
            (follows(left, counter) && keeps(right)) || (keeps(left) && follows(right, counter))
        }
        ExprKind::Unary(_, operand) => follows(operand, counter),
        _ => index.as_variable() == Some(counter),
    }
}

fn indices(designator: &Designator) -> Vec<Option<&Expr>> {
    let lists = designator
        .path
        .iter()
        .filter_map(|selector| if let Selector::Subscripts(list) = selector { Some(list) } else { None });
    lists.flatten().map(|subscript| if let Subscript::Index(index) = subscript { Some(index) } else { None }).collect()
}

/// The position of a subscript that all the writes share and that tells the values of `counter` apart.
pub(super) fn separating_position(writes: &[&Designator], counter: VarId) -> Option<usize> {
    let agree = |position: usize, index: &Expr| {
        writes
            .iter()
            .all(|write| indices(write).get(position).copied().flatten().is_some_and(|other| alike(index, other)))
    };
    let first = indices(writes[0]);
    (0..first.len())
        .rfind(|&position| first[position].is_some_and(|index| follows(index, counter) && agree(position, index)))
}

/// How a loop is run on threads.
struct Plan {
    /// The position among the ranges of the counter that is divided.
    divided: usize,
    scalars: Vec<VarId>,
    /// The counters and temporaries that no iteration reads before it sets them.
    scratch: Vec<VarId>,
}

impl Analyzer<'_> {
    /// `statement` on threads, if it is a DO CONCURRENT that can be.
    pub(in crate::sema) fn threaded(&mut self, statement: StmtKind) -> Result<StmtKind> {
        let StmtKind::Loop(looped) = &statement else { return Ok(statement) };
        let LoopControl::Concurrent { space, locality } = &looped.control else { return Ok(statement) };
        let header = looped.header;
        let whole = [Stmt { kind: statement.clone(), span: header }];
        match self.plan(&whole, space, locality) {
            Ok(plan) => self.run_on_threads(plan, (**looped).clone()),
            Err(reason) => {
                self.diagnostics.push(Diagnostic::remark(header, format!("this loop stays on one thread: {reason}")));
                Ok(statement)
            }
        }
    }

    fn plan(&self, whole: &[Stmt; 1], space: &IndexSpace, locality: &Locality) -> std::result::Result<Plan, String> {
        let (region, mut uses) = (Region::of(&self.program, whole), Uses::default());
        whole[0].walk(&mut |statement| uses.note(&self.program, statement));
        if uses.allocates || region.require_closed().is_err() {
            return Err("it allocates, associates or jumps out".to_owned());
        }
        let is_reduced = |variable: VarId| locality.reductions.iter().any(|&(_, reduced)| reduced == variable);
        let is_common = |variable: VarId| region.is_free(variable) && !is_reduced(variable);
        let assigned: BTreeSet<_> =
            uses.written.keys().chain(&region.counters).copied().filter(|&id| is_common(id)).collect();
        let (scratch, assigned): (Vec<_>, Vec<_>) =
            assigned.into_iter().partition(|id| self.body.temporaries.contains(id));
        let is_copied = |id: VarId| self.is_plain_scalar(id) && !uses.calls_internal;
        let (scalars, arrays): (Vec<_>, Vec<_>) = assigned.into_iter().partition(|&id| is_copied(id));
        // What is never read is no scratch space, so two iterations do not usefully write one element of it.
        let read_back: Vec<_> = arrays.into_iter().filter(|id| uses.may_read(*id)).collect();
        let position = |id: &VarId, counter| separating_position(uses.written.get(id)?, counter);
        let suits = |counter: VarId| read_back.iter().all(|id| position(id, counter).is_some());
        let outermost = |counter: VarId| uses.written.keys().filter_map(|id| position(id, counter)).max();
        let counter = |range: usize| space.ranges[range].counter;
        match (0..space.ranges.len())
            .filter(|&range| suits(counter(range)))
            .max_by_key(|&range| outermost(counter(range)))
        {
            Some(divided) => {
                let temporaries =
                    region.free_variables().map(|(id, _)| id).filter(|id| self.body.temporaries.contains(id));
                Ok(Plan {
                    divided,
                    scalars,
                    scratch: temporaries.chain(scratch).collect::<BTreeSet<_>>().into_iter().collect(),
                })
            }
            None => {
                let culprit = read_back.iter().find(|id| position(id, counter(0)).is_none());
                let name = culprit.map_or("", |&id| &self.program[id].name);
                Err(format!("its iterations may share elements of `{name}`; LOCAL gives each its own"))
            }
        }
    }

    /// Whether only its own name reaches it, and one comparison tells whether it has changed.
    fn is_plain_scalar(&self, id: VarId) -> bool {
        let Variable { declared, storage, target, .. } = &self.program[id];
        matches!(declared.ty, Type::Integer(_) | Type::Real(_) | Type::Logical(_))
            && *declared == Declared::scalar(declared.ty)
            && matches!(storage, Storage::Local | Storage::Result | Storage::Dummy(Dummy { optional: false, .. }))
            && !target
    }

    fn run_on_threads(&mut self, plan: Plan, mut looped: Loop) -> Result<StmtKind> {
        let header = looped.header;
        let LoopControl::Concurrent { space, locality } = &mut looped.control else {
            unreachable!("only such a loop has a plan")
        };
        let divided = space.ranges.remove(plan.divided);
        space.ranges.push(divided);
        let worthwhile = self.is_worthwhile(space, &looped.body, header)?;
        let mut listed: Vec<_> =
            locality.reductions.iter().map(|&(op, id)| (id, Sharing::Reduction(op), header)).collect();
        listed.extend(plan.scalars.iter().chain(&plan.scratch).map(|&id| (id, Sharing::Private, header)));
        let mut privates = self.privates(&listed, header)?;
        let (mut variables, mut before, mut body) = (Vec::new(), Block::new(), Block::new());
        for &original in &plan.scalars {
            let initial = self.variable_like(&ast::Name { text: "initial".to_owned(), span: header }, original)?;
            variables.push(initial);
            let [original, copy, initial] =
                [original, privates.copies[&original], initial].map(|id| variable_expr(&self.program, id, header));
            before.push(assign(initial.clone(), original.clone()));
            body.push(assign(copy.clone(), initial.clone()));
            let arms = vec![(self.differs(copy.clone(), initial)?, vec![assign(original, copy)])];
            privates.combine.push(Stmt { kind: StmtKind::If { arms, otherwise: Block::new() }, span: header });
        }
        let looped =
            self.with_copies(&mut privates, vec![Stmt { kind: StmtKind::Loop(Box::new(looped)), span: header }]);
        let divide = Construct::Loop { depth: 1, schedule: Schedule::Static, chunk: None, last: Block::new() };
        body.push(directive(divide, looped, header));
        before.push(directive(Construct::Concurrent { worthwhile }, vec![privates.around(body)], header));
        Ok(StmtKind::Block { variables, body: before })
    }

    /// Compares bits, so that a NaN equals itself.
    fn differs(&self, left: Expr, right: Expr) -> Result<Expr> {
        let span = left.span;
        let bits = |value: Expr| {
            let ty = Type::Integer(value.ty.kind().unwrap_or_default());
            let operands = vec![Some(value), Some(scalar(Value::Integer(0), ty, span)), None];
            Expr { kind: ExprKind::ArrayFunction(ArrayFunction::Transfer, operands), ty, rank: 0, span }
        };
        self.comparison(Comparison::Ne, bits(left), bits(right), span)
    }

    /// Estimates the work in floating point, which cannot overflow.
    fn is_worthwhile(&self, space: &IndexSpace, body: &[Stmt], span: Span) -> Result<Expr> {
        let real = |value| scalar(Value::Real(value), Type::Real(8), span);
        let mut work = real(work_of(body));
        for range in &space.ranges {
            let [start, end, step] = range.expressions().map(|bound| self.converted(bound.clone(), Type::Real(8)));
            let distance = self.binary_node(BinaryOp::Subtract, end?, start?, span)?;
            let steps = self.binary_node(BinaryOp::Divide, distance, step?, span)?;
            work = self.binary_node(
                BinaryOp::Multiply,
                work,
                self.binary_node(BinaryOp::Add, steps, integer(1, span), span)?,
                span,
            )?;
        }
        self.comparison(Comparison::Ge, work, real(LEAST_WORK), span)
    }
}

/// In simple statements.
fn work_of(block: &[Stmt]) -> f64 {
    let of_statement = |statement: &Stmt| {
        let mut repeats = matches!(statement.kind, StmtKind::Loop(_) | StmtKind::Call { .. });
        for expr in statement.expressions() {
            expr.walk(&mut |part| repeats |= part.rank > 0 || matches!(part.kind, ExprKind::Call(_)));
        }
        let inside: f64 = statement.blocks().into_iter().map(|nested| work_of(nested)).sum();
        inside.max(1.0) * if repeats { ASSUMED_TRIPS } else { 1.0 }
    };
    block.iter().map(of_statement).sum::<f64>().min(LEAST_WORK)
}

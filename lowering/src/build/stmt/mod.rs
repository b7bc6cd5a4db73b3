//! Statements.

mod allocate;
mod jumps;
mod loops;
mod pointer;

use typed::{Block, Case};

pub(super) use self::jumps::{Jump, Jumps, OpenLoops};
use crate::build::array::Sweep;
use crate::build::expr::untrimmed;
use crate::build::*;

/// A longer IF or SELECT CASE becomes a flat list of tests, so that the depth of the IR stays bounded.
const LONGEST_NESTED_CHAIN: usize = 32;

impl Builder<'_> {
    pub fn block(&mut self, block: &[typed::Stmt]) {
        for stmt in block {
            if let typed::StmtKind::Label(label) = stmt.kind {
                self.expect_jumps_to(Jump::Label(label));
                self.label_of(Jump::Label(label));
            }
        }
        block.iter().for_each(|stmt| self.at_statement(stmt.span, |b| b.statement_in_context(stmt)));
    }

    /// Runs `build` in the scope of a new statement.
    pub fn at_statement(&mut self, span: Span, build: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.code.definitions);
        self.at_span(span, |b| b.scope(build));
        self.code.definitions = outer;
    }

    /// Builds a statement as a part of the current one.
    pub fn statement_in_context(&mut self, stmt: &typed::Stmt) {
        use typed::StmtKind::*;
        match &stmt.kind {
            Assign(assignment) => self.assignment(assignment),
            PointerAssign { pointer, bounds, value } => self.pointer_assignment(pointer, bounds, value),
            Call { call, alternate_returns } => self.call_statement(call, alternate_returns),
            If { arms, otherwise } => self.chain(arms, &|b, arm| b.number(&arm.0), |arm| &arm.1, otherwise),
            Select { selector, cases, default } => {
                let (value, ty) = (self.scalar(untrimmed(selector)), selector.ty);
                let value = self.code.pin_value(&value);
                self.chain(cases, &|b, case| b.selects(&value, ty, case), |case| &case.body, default);
            }
            Loop(looped) => self.with_preamble(|b| b.do_construct(looped)),
            Exit(id) => self.jump(Jump::Exit(*id)),
            Cycle(id) => self.jump(Jump::Cycle(*id)),
            Label(label) => self.land(Jump::Label(*label)),
            Goto(label) => self.jump(Jump::Label(*label)),
            Return(number) => self.return_statement(number.as_deref()),
            Where(arms) => self.where_construct(arms),
            Forall { space, body } => self.forall(&Sweep::default(), space, body),
            Block { variables, body } => {
                variables.iter().for_each(|&variable| self.declare(variable));
                self.block(body);
            }
            Associate { names, body } => self.associate_construct(names, body),
            Allocate(allocate) => self.allocate_statement(allocate),
            Deallocate { objects, status } => self.deallocate_statement(objects, status),
            MoveAlloc { from, to } => self.move_allocation(from, to),
            PointAt { pointer, address, extents } => self.point_at(pointer, address, extents),
            Runtime(statement) => self.runtime_statement(statement),
            OpenMp(directive) => self.without_preambles(|b| b.openmp(directive)),
            Unsupported { what, .. } => self.unsupported(&what.construct),
        }
    }

    /// Runs the first arm whose condition holds.
    fn chain<A>(
        &mut self,
        arms: &[A],
        arm: &impl Fn(&mut Self, &A) -> Expr,
        body: fn(&A) -> &Block,
        otherwise: &Block,
    ) {
        if arms.len() > LONGEST_NESTED_CHAIN {
            return self.escapable(|b, leave| {
                for each in arms {
                    let condition = b.scoped_value(|b| arm(b, each));
                    b.when(&condition, |b| {
                        b.block(body(each));
                        b.code.emit(leave.clone());
                    });
                }
                b.block(otherwise);
            });
        }
        let Some((first, rest)) = arms.split_first() else { return self.block(otherwise) };
        let condition = self.scoped_value(|b| arm(b, first));
        self.branch(&condition, |b| b.block(body(first)), |b| b.chain(rest, arm, body, otherwise));
    }

    fn selects(&mut self, selector: &Value, ty: Type, case: &Case) -> Expr {
        let mut test = |comparison, limit: &Option<typed::Value>| {
            limit.as_ref().map_or(Expr::bool(true), |limit| {
                let limit = self.constant(limit, ty);
                self.compare(comparison, selector, &self.code.read(&limit))
            })
        };
        case.ranges.iter().fold(Expr::bool(false), |matches, (low, high)| {
            matches.or(&if low == high { test(Eq, low) } else { test(Ge, low).and(&test(Le, high)) })
        })
    }

    fn associate_construct(&mut self, names: &[(typed::VarId, typed::Expr)], body: &Block) {
        for (name, selector) in names {
            let place = self.place(selector).followed(self);
            let is_variable = selector.as_designator().is_some() || matches!(selector.kind, typed::ExprKind::Call(_));
            let place = match place {
                Place::Variables(_) if is_variable => place,
                Place::Memory(reference) if is_variable => Place::Memory(self.code.freeze(&reference)),
                _ => {
                    let value = self.array_of(place, selector.ty);
                    match selector.ty {
                        Type::Character | Type::Record(_) => Place::Memory(self.materialize(&value)),
                        _ if selector.rank > 0 => Place::Memory(self.materialize(&value)),
                        _ => Place::Value(value.at(self, &[])),
                    }
                }
            };
            self.bind(*name, place);
        }
        self.block(body);
    }
}

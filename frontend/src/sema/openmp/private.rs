//! Data clauses, as the variables of a BLOCK and the statements that set them and read them back.

use std::collections::{BTreeMap, HashMap};

use super::region::rename;
use super::{barrier, directive};
use crate::sema::expr::{integer, scalar, variable_expr};
use crate::sema::fold::integer_range;
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;
use crate::{Span, ast};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sharing {
    Shared,
    Private,
    First,
    Last,
    Reduction(ReductionOp),
}

#[derive(Default)]
pub(super) struct Privates {
    /// Each original with its copy.
    pub copies: BTreeMap<VarId, VarId>,
    prologue: Block,
    /// For the thread that ran the last iteration.
    pub last: Block,
    /// For every thread in turn.
    pub combine: Block,
    header: Span,
}

impl Privates {
    pub(super) fn around(self, body: Block) -> Stmt {
        let Privates { copies, mut prologue, combine, header, .. } = self;
        prologue.extend(body);
        prologue.extend((!combine.is_empty()).then(|| directive(Construct::Combine, combine, header)));
        Stmt { kind: StmtKind::Block { variables: copies.into_values().collect(), body: prologue }, span: header }
    }
}

impl Analyzer<'_> {
    pub(super) fn privates(&mut self, listed: &[(VarId, Sharing, Span)], header: Span) -> Result<Privates> {
        let mut by_variable: BTreeMap<VarId, Vec<Sharing>> = BTreeMap::new();
        for &(variable, sharing, span) in listed {
            let all = by_variable.entry(variable).or_default();
            all.push(sharing);
            if !matches!(
                all[..],
                [_] | [Sharing::First, Sharing::Last] | [Sharing::Last, Sharing::First | Sharing::Private]
            ) {
                return error(span, format!("`{}` is in more than one data clause", self.program[variable].name));
            }
        }
        let mut privates = Privates { header, ..Privates::default() };
        for (&variable, sharings) in by_variable.iter().filter(|(_, sharings)| sharings[..] != [Sharing::Shared]) {
            self.privatize(variable, sharings, &mut privates)?;
        }
        // No thread may write an original back while another has yet to read it.
        if by_variable.values().any(|sharings| sharings.contains(&Sharing::First) && sharings.contains(&Sharing::Last))
        {
            privates.prologue.push(barrier(header));
        }
        Ok(privates)
    }

    pub(super) fn with_copies(&mut self, privates: &mut Privates, mut body: Block) -> Block {
        let copies: HashMap<_, _> = privates.copies.iter().map(|(&original, &copy)| (original, copy)).collect();
        rename(&mut self.program, &mut body, &copies);
        body
    }

    fn privatize(&mut self, original: VarId, sharings: &[Sharing], privates: &mut Privates) -> Result<()> {
        let span = privates.header;
        self.require_copyable(original, sharings.contains(&Sharing::First), span)?;
        let name = ast::Name { text: self.program[original].name.clone(), span };
        let copy = self.variable_like(&name, original)?;
        privates.copies.insert(original, copy);
        let (original, copy) = (variable_expr(&self.program, original, span), variable_expr(&self.program, copy, span));
        if original.indirection(&self.program) == Indirection::Allocatable {
            privates.prologue.push(self.allocate_like(&copy, &original));
        }
        for sharing in sharings {
            match sharing {
                Sharing::First => {
                    privates.prologue.push(self.if_allocated(&original, self.copy_of(copy.clone(), original.clone())))
                }
                Sharing::Last => {
                    privates.last.push(self.if_allocated(&copy, self.copy_of(original.clone(), copy.clone())))
                }
                Sharing::Reduction(_) if original.indirection(&self.program) == Indirection::Pointer => {
                    return unsupported(span, "a reduction over a pointer");
                }
                Sharing::Reduction(op) => {
                    privates.prologue.push(assign(copy.clone(), self.identity(*op, copy.ty, span)?));
                    privates
                        .combine
                        .push(assign(original.clone(), self.combined(*op, original.clone(), copy.clone())?));
                }
                Sharing::Shared | Sharing::Private => {}
            }
        }
        Ok(())
    }

    fn require_copyable(&self, id: VarId, takes_value: bool, span: Span) -> Result<()> {
        let Variable { name, declared, storage, .. } = &self.program[id];
        let holds_more = matches!(declared.ty, Type::Record(_)) && self.element_size(declared.ty, None).is_none();
        match storage {
            Storage::Constant | Storage::Associate => {
                error(span, format!("`{name}` is not a variable that can be private"))
            }
            Storage::Dummy(Dummy { optional: true, .. }) => unsupported(span, "a private copy of an OPTIONAL dummy"),
            _ if let Some(construct) = &declared.unsupported => unsupported(span, construct),
            _ if holds_more && !takes_value && declared.indirection != Indirection::Pointer => {
                unsupported(span, "a private variable with pointer or allocatable components")
            }
            _ => Ok(()),
        }
    }

    /// `statement`, guarded by the allocation status of `variable` if it has one.
    fn if_allocated(&self, variable: &Expr, statement: Stmt) -> Stmt {
        if variable.indirection(&self.program) != Indirection::Allocatable {
            return statement;
        }
        let span = variable.span;
        let kind = ExprKind::Inquiry(Inquiry::Allocated, vec![variable.clone()]);
        let allocated = Expr { kind, ty: self.default_logical(), rank: 0, span };
        Stmt { kind: StmtKind::If { arms: vec![(allocated, vec![statement])], otherwise: Block::new() }, span }
    }

    fn allocate_like(&self, copy: &Expr, original: &Expr) -> Stmt {
        let (objects, mold) = (vec![(copy.clone(), Vec::new())], Some(original.clone()));
        let allocate = Allocate { objects, source: None, mold, length: None, status: Status::default() };
        self.if_allocated(original, Stmt { kind: StmtKind::Allocate(Box::new(allocate)), span: copy.span })
    }

    fn identity(&self, op: ReductionOp, ty: Type, span: Span) -> Result<Expr> {
        let value = match (op, ty) {
            (ReductionOp::And | ReductionOp::Eqv, _) => Value::Logical(true),
            (ReductionOp::Or | ReductionOp::Neqv, _) => Value::Logical(false),
            (ReductionOp::Max, Type::Integer(kind)) => Value::Integer(*integer_range(kind).start()),
            (ReductionOp::Min, Type::Integer(kind)) => Value::Integer(*integer_range(kind).end()),
            (ReductionOp::Max | ReductionOp::Min, _) => {
                let huge = if ty == Type::Real(4) { f32::MAX.into() } else { f64::MAX };
                Value::Real(if op == ReductionOp::Max { -huge } else { huge })
            }
            (ReductionOp::Multiply, _) => return self.converted(integer(1, span), ty),
            (ReductionOp::Iand, _) => Value::Integer(-1),
            (ReductionOp::Add | ReductionOp::Ior | ReductionOp::Ieor, _) => {
                return self.converted(integer(0, span), ty);
            }
        };
        Ok(scalar(value, ty, span))
    }

    fn combined(&self, op: ReductionOp, left: Expr, right: Expr) -> Result<Expr> {
        let (ty, span) = (left.ty, left.span);
        let binary = |op| self.binary_node(op, left.clone(), right.clone(), span);
        let elemental = |function| self.elemental_node(function, vec![left.clone(), right.clone()], ty, span);
        match op {
            ReductionOp::Add => binary(BinaryOp::Add),
            ReductionOp::Multiply => binary(BinaryOp::Multiply),
            ReductionOp::And => binary(BinaryOp::And),
            ReductionOp::Or => binary(BinaryOp::Or),
            ReductionOp::Eqv => binary(BinaryOp::Eqv),
            ReductionOp::Neqv => binary(BinaryOp::Neqv),
            ReductionOp::Max => elemental(Elemental::Max),
            ReductionOp::Min => elemental(Elemental::Min),
            ReductionOp::Iand => elemental(Elemental::Iand),
            ReductionOp::Ior => elemental(Elemental::Ior),
            ReductionOp::Ieor => elemental(Elemental::Ieor),
        }
    }
}

pub(super) fn assign(target: Expr, value: Expr) -> Stmt {
    let span = target.span;
    Stmt { kind: StmtKind::Assign(Box::new(Assignment { target, value, reallocate: false })), span }
}

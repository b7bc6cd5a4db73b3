//! Translates one pass of a loop's body to vectors. A value that all lanes share stays a scalar.

use std::rc::Rc;

use fhoist_dialects::loops::{Expr, ExprKind, Lanes, Loop, Op, Reduction, Scalar, Stmt, StmtKind, VarId};
use fhoist_frontend::Span;

use super::access::Memory;
use super::failure::Note;
use super::idle::{Idle, IdleVars};
use super::legality::Legal;
use super::registers::Registers;
use crate::analysis::effects::is_unsafe_division;
use crate::analysis::liveness::Vars;
use crate::transform::context::Context;
use crate::transform::edit::{assign, when};

/// The iterations of one pass.
pub(super) struct Group {
    /// The lanes are divided evenly among these counter values, and count up from each.
    pub starts: Vec<Expr>,
    /// The last counter value, if there are lanes past it. The first lane never is.
    pub limit: Option<Expr>,
}

/// The lanes that run the code being translated.
#[derive(Clone)]
pub(super) struct Mask {
    /// Absent when all do.
    pub active: Option<Expr>,
    pub may_be_empty: bool,
    /// Inside code that some iterations skip, the variables that those never read.
    pub local: Option<Rc<Vars>>,
}

pub(super) struct Widener<'a, 'b> {
    pub cx: &'a mut Context<'b>,
    pub legal: &'a Legal,
    pub registers: &'a Registers,
    pub counter: VarId,
    pub group: Group,
    /// The lanes that are iterations at all, unless all are.
    pub iterations: Option<Expr>,
    pub mask: Mask,
    pub memory: Memory,
    pub idle_vars: IdleVars,
    /// The variables that hold the masks of the blocks around the code being translated.
    pub open_masks: Vec<VarId>,
    pub note: Option<Note>,
    pub out: Vec<Stmt>,
    pub span: Span,
}

pub(super) fn body(
    outer: &Loop,
    legal: &Legal,
    registers: &Registers,
    group: Group,
    span: Span,
    cx: &mut Context,
) -> Vec<Stmt> {
    // A defined start keeps a partial assignment from looking like a recurrence.
    let carried: Vars = legal.carried.iter().flat_map(|carried| carried.vectors()).collect();
    let mut fresh: Vec<_> =
        registers.vectors.iter().filter(|(var, _)| !carried.contains(var)).map(|(_, vector)| *vector).collect();
    fresh.sort();
    let mut out: Vec<_> =
        fresh.into_iter().map(|var| assign(var, Expr::number(cx.facts.locals[var].ty, 0), span)).collect();
    let active_lanes = |last: &Expr| {
        Expr::op(Op::ActiveLanes, Scalar::Bool.with(registers.lanes), [Expr::index(0), last - &group.starts[0] + 1])
    };
    let until_failure = legal.fails_out_of_order.then(|| Expr::bool(true).splat(registers.lanes));
    let iterations = group.limit.as_ref().map(active_lanes).or(until_failure);
    let iterations = iterations.map(|lanes| cx.bind("lanes", lanes, &mut out, span));
    let note = (!legal.failures.is_empty()).then(|| Note::new(cx));
    let mask = Mask { active: iterations.clone(), may_be_empty: false, local: None };
    let mut widener = Widener {
        cx,
        legal,
        registers,
        counter: outer.counter,
        group,
        iterations,
        mask: mask.clone(),
        memory: Memory::default(),
        idle_vars: IdleVars::default(),
        open_masks: Vec::new(),
        note,
        out: Vec::new(),
        span,
    };
    out.extend(widener.block(&outer.body, mask));
    let pass = registers.bundles.iter().fold(out, |pass, bundle| bundle.around(pass, span, cx));
    note.into_iter().fold(pass, |pass, note| note.around(pass, &legal.failures, span, cx))
}

pub(super) fn any_lane(mask: &Expr) -> Expr {
    Expr::op(Op::Reduce(Reduction::Or), Scalar::Bool, [Expr::bool(false), mask.clone()])
}

impl Widener<'_, '_> {
    pub fn lanes(&self) -> Lanes {
        self.registers.lanes
    }

    pub fn bind(&mut self, name: &str, value: Expr) -> Expr {
        self.cx.bind(name, value, &mut self.out, self.span)
    }

    pub fn emit(&mut self, kind: StmtKind) {
        self.out.push(kind.at(self.span));
    }

    /// `new` in the active lanes and `old` in the others.
    pub fn blend(&self, new: &Expr, old: &Expr) -> Expr {
        let new = new.splat(self.lanes());
        self.mask.active.as_ref().map_or(new.clone(), |active| active.select(&new, &old.splat(self.lanes())))
    }

    pub fn narrowed(&mut self, condition: &Expr) -> Expr {
        let condition = condition.splat(self.lanes());
        let active = self.mask.active.as_ref().map_or(condition.clone(), |active| active.and(&condition));
        self.bind("mask", active)
    }

    pub fn block(&mut self, block: &[Stmt], mask: Mask) -> Vec<Stmt> {
        let outer_mask = std::mem::replace(&mut self.mask, mask);
        let (outer_out, outer_span) = (std::mem::take(&mut self.out), self.span);
        let (outer_memory, outer_masks) = (self.enter(block), self.open_masks.len());
        self.open_masks.extend(self.mask.active.as_ref().and_then(Expr::as_var));
        self.idle_vars.clear();
        block.iter().for_each(|stmt| self.stmt(stmt));
        self.idle_vars.clear();
        self.flush_stores();
        self.advance_cursors(block);
        self.open_masks.truncate(outer_masks);
        (self.mask, self.span, self.memory) = (outer_mask, outer_span, outer_memory);
        std::mem::replace(&mut self.out, outer_out)
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.span = stmt.span;
        if stmt.blocks().next().is_some() {
            self.flush_stores();
        }
        match &stmt.kind {
            StmtKind::Assign(var, value) => self.assign(*var, value),
            StmtKind::Store(access, value)
                if self.accumulate_in_memory(access, value) || self.append(access, value) => {}
            StmtKind::Store(access, value) => self.store(access, value),
            StmtKind::If { condition, then, otherwise } => self.conditional(condition, then, otherwise),
            StmtKind::Loop(inner) if self.legal.uniformity.splits_lanes(stmt) => self.staggered_loop(inner),
            StmtKind::Loop(inner) => {
                let [start, end, step] = [&inner.start, &inner.end, &inner.step].map(|bound| self.expr(bound));
                self.inner_loop(inner, Loop { step, ..Loop::new(inner.counter, start, end, Vec::new()) }, None);
            }
            StmtKind::While { head, condition, body } => self.while_loop(head, condition, body),
            _ => unreachable!("legality admits no calls or jumps"),
        }
    }

    fn assign(&mut self, var: VarId, value: &Expr) {
        if self.accumulate_in_order(var, value) {
            return;
        }
        let value = self.expr(value);
        let Some(&vector) = self.registers.vectors.get(&var) else {
            self.idle_vars.insert(var, self.idle(&value));
            return self.emit(StmtKind::Assign(var, value));
        };
        let outlives = self.legal.carried.iter().any(|carried| carried.vectors().contains(&var));
        let is_partial = outlives || self.mask.local.as_ref().is_some_and(|local| !local.contains(&var));
        let value = if is_partial { self.blend(&value, &self.cx.read(vector)) } else { value.splat(self.lanes()) };
        self.idle_vars.insert(vector, if is_partial { Idle::Anything } else { self.idle(&value) });
        self.emit(StmtKind::Assign(vector, value));
        self.stamp(var);
    }

    pub fn expr(&mut self, expr: &Expr) -> Expr {
        match expr.kind() {
            ExprKind::Var(var) if *var == self.counter => self.counter_lanes(Scalar::I64, &Expr::index(0)),
            ExprKind::Var(var) => self.registers.vectors.get(var).map_or(expr.clone(), |&vector| self.cx.read(vector)),
            ExprKind::Load(access) => self.load(access),
            ExprKind::Op(Op::Convert, operands)
                if operands[0].as_var() == Some(self.counter) && expr.scalar().is_integer() =>
            {
                self.counter_lanes(expr.scalar(), &Expr::index(0))
            }
            ExprKind::Op(Op::Modulo, operands) if self.legal.uniformity.varies(expr) => {
                self.expr(&operands[0].modulo_by_remainder(&operands[1]))
            }
            ExprKind::Op(op, operands) => {
                let operands: Vec<_> = operands.iter().map(|operand| self.expr(operand)).collect();
                self.operation(expr, op, operands)
            }
            _ => expr.clone(),
        }
    }

    fn operation(&mut self, original: &Expr, op: &Op, mut operands: Vec<Expr>) -> Expr {
        let scalar = original.scalar();
        if !operands.iter().any(|operand| operand.ty().is_vector()) {
            self.make_harmless(op, scalar, &mut operands);
            let value = Expr::op(op.clone(), scalar, operands);
            return if is_unsafe_division(original) || matches!(op, Op::Math(_)) {
                self.if_any_lane(value)
            } else {
                value
            };
        }
        let lanes = self.lanes();
        operands.iter_mut().skip(usize::from(*op == Op::Select)).for_each(|operand| *operand = operand.splat(lanes));
        self.make_harmless(op, scalar, &mut operands);
        if is_unsafe_division(original) {
            operands[1] = self.blend(&operands[1], &Expr::int(scalar, 1));
        }
        match op {
            Op::Math(function) => self.math(*function, operands),
            // x86 has no vector division of integers, and a quotient of 32-bit ones is exact enough in double precision.
            Op::Div | Op::Rem
                if is_unsafe_division(original)
                    && scalar <= Scalar::I32
                    && !lanes.scalable
                    && !self.cx.options.floats.trapping
                    && !self.cx.options.floats.approximate =>
            {
                let [dividend, divisor] = [0, 1].map(|position| self.bind("operand", operands[position].clone()));
                let quotient = (dividend.convert(Scalar::F64) / divisor.convert(Scalar::F64)).convert(scalar);
                if *op == Op::Div { quotient } else { dividend - quotient * divisor }
            }
            _ => Expr::op(op.clone(), scalar.with(lanes), operands),
        }
    }

    /// A scalar that may trap, computed only if some lane wants it.
    pub fn if_any_lane(&mut self, value: Expr) -> Expr {
        let Some(active) = self.mask.active.clone().filter(|_| self.mask.may_be_empty) else { return value };
        let var = self.cx.new_var("shared", value.ty());
        self.emit(StmtKind::Assign(var, Expr::number(value.ty(), 0)));
        self.out.extend(when(any_lane(&active), vec![assign(var, value, self.span)], self.span));
        self.cx.read(var)
    }

    /// Each lane's counter, less `origin`.
    pub fn counter_lanes(&self, scalar: Scalar, origin: &Expr) -> Expr {
        let ty = scalar.with(self.segment_lanes());
        let segment = |start: &Expr| (start - origin).convert(scalar).splat(ty.lanes) + Expr::op(Op::Iota, ty, []);
        super::shuffle::concat(self.group.starts.iter().map(segment).collect())
    }

    /// The number of lanes that count up from each start.
    pub fn segment_lanes(&self) -> Lanes {
        Lanes { count: self.lanes().count / self.group.starts.len() as u16, ..self.lanes() }
    }
}

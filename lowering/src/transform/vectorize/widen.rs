//! Translates one pass of a loop's body to vectors. A value that all lanes share stays a scalar.

use std::rc::Rc;

use fhoist_dialects::loops::{
    Comparison, Expr, ExprKind, Lanes, Loop, ObjectId, Op, Reduction, Scalar, Stmt, StmtKind, VarId, View, any_stmt,
    visit_exprs,
};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use super::access::Memory;
use super::legality::Legal;
use super::{lane_count, reduce};
use crate::analysis::effects::is_unsafe_division;
use crate::analysis::liveness::Vars;
use crate::analysis::shape::has_loop;
use crate::transform::context::Context;
use crate::transform::edit::{assign, branch, when};

/// An arm is skipped when no lane takes it if it has this many divisions and square roots, which outweigh the test.
const COSTLY_DIVISIONS: usize = 3;

/// Where the values of the lanes are kept, for one vector length.
pub(super) struct Registers {
    pub lanes: Lanes,
    /// The vector for each varying variable.
    pub vectors: FxHashMap<VarId, VarId>,
    /// For a variable whose last assignment matters, the iteration in which each lane made it, counted from `start`.
    pub stamps: FxHashMap<VarId, VarId>,
    pub start: Expr,
    /// For each array that the lanes have copies of, a view with the lane and the part of the element in front.
    pub lane_arrays: FxHashMap<ObjectId, Rc<View>>,
}

impl Registers {
    /// The registers, and the statements that make them ready.
    pub fn new(
        outer: &Loop,
        legal: &Legal,
        lanes: Lanes,
        start: &Expr,
        span: Span,
        cx: &mut Context,
    ) -> (Self, Vec<Stmt>) {
        let mut varying = Vec::from_iter(legal.uniformity.varying.iter().copied());
        varying.sort();
        let widen = |var: VarId| {
            let original = cx.facts.locals[var].clone();
            (var, cx.new_var(&original.name, original.ty.scalar.with(lanes)))
        };
        let vectors = varying.into_iter().map(widen).collect();
        let mut registers = Self {
            lanes,
            vectors,
            stamps: FxHashMap::default(),
            start: start.clone(),
            lane_arrays: FxHashMap::default(),
        };
        let mut setup = reduce::start(outer, legal, &mut registers, span, cx);
        for (view, scalar) in &legal.lane_arrays {
            let front = [lane_count(lanes), Expr::index(view.element_bytes / scalar.bytes())]
                .map(|extent| (Expr::index(0), extent));
            let own = view.dims.iter().filter_map(|dim| Some((dim.lower.clone(), dim.extent.clone()?)));
            let bounds: Vec<_> = front.into_iter().chain(own).collect();
            let bytes = bounds.iter().fold(Expr::index(scalar.bytes()), |bytes, (_, extent)| bytes * extent);
            let (object, reserve) = cx.new_scratch(&cx.facts.locals[view.object].name.clone(), bytes, span);
            setup.extend(reserve);
            registers
                .lane_arrays
                .insert(view.object, Rc::new(View::packed(object, Expr::address(object), scalar.bytes(), bounds)));
        }
        (registers, setup)
    }
}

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
    let iterations = group.limit.as_ref().map(|last| cx.bind("lanes", active_lanes(last), &mut out, span));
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
        out: Vec::new(),
        span,
    };
    out.extend(widener.block(&outer.body, mask));
    out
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

    fn block(&mut self, block: &[Stmt], mask: Mask) -> Vec<Stmt> {
        let outer_mask = std::mem::replace(&mut self.mask, mask);
        let (outer_out, outer_span) = (std::mem::take(&mut self.out), self.span);
        let outer_memory = self.enter(block);
        block.iter().for_each(|stmt| self.stmt(stmt));
        self.flush_stores();
        (self.mask, self.span, self.memory) = (outer_mask, outer_span, outer_memory);
        std::mem::replace(&mut self.out, outer_out)
    }

    /// The block for the lanes of `active`, which the lanes outside do not run.
    fn partial_block(&mut self, block: &[Stmt], active: &Expr, may_be_empty: bool) -> Vec<Stmt> {
        let local = Some(Rc::new(self.legal.uniformity.local_to(block)));
        self.block(block, Mask { active: Some(active.clone()), may_be_empty, local })
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.span = stmt.span;
        if stmt.blocks().next().is_some() {
            self.flush_stores();
        }
        match &stmt.kind {
            StmtKind::Assign(var, value) => self.assign(*var, value),
            StmtKind::Store(access, value) if self.accumulate_in_memory(access, value) => {}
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
        let Some(&vector) = self.registers.vectors.get(&var) else { return self.emit(StmtKind::Assign(var, value)) };
        let outlives = self.legal.carried.iter().any(|carried| carried.vectors().contains(&var));
        let is_partial = outlives || self.mask.local.as_ref().is_some_and(|local| !local.contains(&var));
        let value = if is_partial { self.blend(&value, &self.cx.read(vector)) } else { value.splat(self.lanes()) };
        self.emit(StmtKind::Assign(vector, value));
        self.stamp(var);
    }

    fn conditional(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let (condition, span) = (self.expr(condition), self.span);
        if !condition.ty().is_vector() {
            let [then, otherwise] = [then, otherwise].map(|arm| self.block(arm, self.mask.clone()));
            return self.out.extend(branch(condition, then, otherwise, span));
        }
        let condition = self.bind("condition", condition);
        for (arm, taken) in [(then, condition.clone()), (otherwise, condition.not())] {
            if arm.is_empty() {
                continue;
            }
            let (active, is_skipped) = (self.narrowed(&taken), is_costly(arm));
            let stmts = self.partial_block(arm, &active, !is_skipped);
            self.out.extend(when(if is_skipped { any_lane(&active) } else { Expr::bool(true) }, stmts, span));
        }
    }

    /// Emits `header` around the body of `inner`, for the lanes that `within` selects in each iteration.
    fn inner_loop(&mut self, inner: &Loop, mut header: Loop, within: Option<(Vec<Stmt>, Expr)>) {
        let (span, outer_out) = (self.span, std::mem::take(&mut self.out));
        let (unfinished, body) = early_exit(inner);
        let mut selected = None;
        if let Some((setup, condition)) = within {
            self.out.extend(setup);
            selected = Some(condition);
        }
        let (mut done, mut is_partial) = (None, selected.is_some());
        if let Some(unfinished) = unfinished {
            let label = *done.insert(self.cx.facts.locals.new_label());
            let going = self.expr(&unfinished);
            is_partial |= going.ty().is_vector();
            let any = if going.ty().is_vector() { any_lane(&self.narrowed(&going)) } else { going.clone() };
            self.out.extend(when(any.not(), vec![StmtKind::Goto(label).at(span)], span));
            selected = Some(selected.map_or(going.clone(), |selected| selected.and(&going.splat(self.lanes()))));
        }
        let stmts = match selected.filter(|_| is_partial) {
            Some(selected) => {
                let active = self.narrowed(&selected);
                let stmts = self.partial_block(body, &active, false);
                when(any_lane(&active), stmts, span)
            }
            None => self.block(body, self.mask.clone()),
        };
        self.out.extend(stmts);
        header.body = std::mem::replace(&mut self.out, outer_out);
        header.hints.scheduled = true;
        self.out.push(header.at(span));
        self.out.extend(done.map(|label| StmtKind::Label(label).at(span)));
    }

    /// A loop whose bounds differ between lanes runs over all the values that any lane needs.
    fn staggered_loop(&mut self, inner: &Loop) {
        let [start, end] = [&inner.start, &inner.end].map(|bound| {
            let bound = self.expr(bound);
            self.bind("bound", bound)
        });
        let lanes = self.lanes();
        let extreme = |widener: &Self, values: &Expr, reduction, neutral: Expr| {
            Expr::op(Op::Reduce(reduction), Scalar::I64, [neutral.clone(), widener.blend(values, &neutral)])
        };
        let (header, setup, index) = match self.registers.vectors.get(&inner.counter) {
            Some(&vector) => {
                let turn = self.cx.copy_of(inner.counter);
                let turns = extreme(self, &(end.splat(lanes) - start.splat(lanes)), Reduction::Max, Expr::index(-1));
                let setup = assign(vector, start.splat(lanes) + self.cx.read(turn).splat(lanes), self.span);
                (Loop::new(turn, Expr::index(0), turns, Vec::new()), vec![setup], self.cx.read(vector))
            }
            None => {
                let first = if start.ty().is_vector() {
                    extreme(self, &start, Reduction::Min, &end + 1)
                } else {
                    start.clone()
                };
                let last =
                    if end.ty().is_vector() { extreme(self, &end, Reduction::Max, &start - 1) } else { end.clone() };
                (Loop::new(inner.counter, first, last, Vec::new()), Vec::new(), inner.index().splat(lanes))
            }
        };
        let within =
            index.compare(Comparison::Ge, &start.splat(lanes)).and(&index.compare(Comparison::Le, &end.splat(lanes)));
        self.inner_loop(inner, header, Some((setup, within)));
    }

    fn while_loop(&mut self, head: &[Stmt], condition: &Expr, body: &[Stmt]) {
        let (span, outer_mask) = (self.span, self.mask.clone());
        let going = self.legal.uniformity.varies(condition).then(|| {
            let going = self.cx.new_var("going", Scalar::Bool.with(self.lanes()));
            let start = self.mask.active.clone().unwrap_or_else(|| Expr::bool(true).splat(self.lanes()));
            self.emit(StmtKind::Assign(going, start));
            going
        });
        let block = |widener: &mut Self, block: &[Stmt]| match going {
            Some(going) => widener.partial_block(block, &widener.cx.read(going), false),
            None => widener.block(block, outer_mask.clone()),
        };
        let head = block(self, head);
        let outer_out = std::mem::replace(&mut self.out, head);
        if let Some(going) = going {
            self.mask = Mask { active: Some(self.cx.read(going)), may_be_empty: false, local: Some(Rc::default()) };
        }
        let mut condition = self.expr(condition);
        if let Some(going) = going {
            self.emit(StmtKind::Assign(going, self.cx.read(going).and(&condition)));
            condition = any_lane(&self.cx.read(going));
        }
        let (head, body) = (std::mem::replace(&mut self.out, outer_out), block(self, body));
        self.mask = outer_mask;
        self.out.push(StmtKind::While { head, condition, body }.at(span));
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
            let value = Expr::op(op.clone(), scalar, operands);
            return if is_unsafe_division(original) || matches!(op, Op::Math(_)) {
                self.if_any_lane(value)
            } else {
                value
            };
        }
        let lanes = self.lanes();
        operands.iter_mut().skip(usize::from(*op == Op::Select)).for_each(|operand| *operand = operand.splat(lanes));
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
                    && !self.cx.options.floats.fast_math =>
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

fn is_costly(arm: &[Stmt]) -> bool {
    let mut divisions = 0;
    visit_exprs(arm, &mut |expr| match expr.as_op() {
        Some((Op::Div | Op::Rem | Op::Sqrt, _)) => divisions += 1,
        Some((Op::Math(_), _)) => divisions += COSTLY_DIVISIONS,
        _ => {}
    });
    divisions >= COSTLY_DIVISIONS || has_loop(arm)
}

/// For a loop whose body runs only until a flag is set, the condition that none is, and the rest of the body.
fn early_exit(inner: &Loop) -> (Option<Expr>, &[Stmt]) {
    let (mut unfinished, mut body): (Option<Expr>, _) = (None, inner.body.as_slice());
    while let [Stmt { kind: StmtKind::If { condition, then, otherwise }, .. }] = body
        && let Some((Op::Not, [flag])) = condition.as_op()
        && let Some(flag) = flag.as_var().filter(|_| otherwise.is_empty())
        && !any_stmt(
            then,
            &mut |stmt| matches!(&stmt.kind, StmtKind::Assign(var, value) if *var == flag && value.as_int() != Some(1)),
        )
    {
        unfinished = Some(unfinished.map_or(condition.clone(), |earlier| earlier.and(condition)));
        body = then;
    }
    (unfinished, body)
}

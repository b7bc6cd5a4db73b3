//! Reads scalars and descriptor fields once, in front of the loops that use them, and keeps the scalars that a loop
//! assigns in variables while it runs. Scratch space of an unchanging size is reserved in front too.
//!
//! A load that might trap moves only under the conditions on which the loop would have made it.

use fhoist_dialects::loops::{
    Access, Comparison, Expr, ExprKind, Loop, Op, Role, Scalar, Stmt, StmtKind, Storage, VarId, any_stmt, visit_stmts,
    visit_stmts_mut,
};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use crate::Pass;
use crate::analysis::alias::split_base;
use crate::analysis::effects::{Effects, assigned_by, assigned_in, can_trap};
use crate::analysis::failure::{calls_may_read, is_failure, without_failures};
use crate::analysis::liveness::{Vars, exposed};
use crate::analysis::shape::{find_call, has_exit, has_jump, has_loop, is_loop, runs, visit_accesses};
use crate::transform::context::Context;
use crate::transform::edit::{assign, redirect_to_variables, when};

/// Each statement is checked against the loads that are remembered, so their number is bounded.
const MAX_REMEMBERED: usize = 256;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    if has_loop(body) {
        in_block(body, Vec::new(), cx);
    }
}

/// Hoists array elements too. It makes nests imperfect, so it comes after they are reshaped.
pub fn elements(block: &mut Vec<Stmt>, cx: &mut Context) {
    for mut stmt in std::mem::take(block) {
        if is_loop(&stmt) {
            let (effects, available) = (&Effects::of_stmt(&stmt), &mut Vec::new());
            Hoister { cx, wanted: |_| true, effects, available, before: block, span: stmt.span, batch: Vec::new() }
                .hoist(&mut stmt);
        }
        stmt.blocks_mut().for_each(|inner| elements(inner, cx));
        block.push(stmt);
    }
}

/// Loads, each with the variable that holds its value.
type Available = Vec<(Expr, Expr)>;

fn in_block(block: &mut Vec<Stmt>, mut available: Available, cx: &mut Context) {
    for mut stmt in std::mem::take(block) {
        let mut after = Vec::new();
        match stmt.kind {
            StmtKind::Label(_) => available.clear(),
            StmtKind::While { .. } => {}
            _ => {
                let span = stmt.span;
                stmt.map_operands(&mut |operand| name_loads(operand, &mut available, block, span, cx));
            }
        }
        let effects = Effects::of_stmt(&stmt);
        if !matches!(stmt.kind, StmtKind::If { .. }) {
            available.retain(|(load, _)| !effects.changes(load, &cx.facts));
        }
        if is_loop(&stmt) {
            Hoister {
                cx,
                wanted: is_scalar_load,
                effects: &effects,
                available: &mut available,
                before: block,
                span: stmt.span,
                batch: Vec::new(),
            }
            .hoist(&mut stmt);
            promote_scalars(&mut stmt, block, &mut after, cx);
        }
        stmt.blocks_mut().for_each(|inner| in_block(inner, available.clone(), cx));
        available.retain(|(load, _)| !effects.changes(load, &cx.facts));
        available.drain(..available.len().saturating_sub(MAX_REMEMBERED));
        hoist_reservations(&mut stmt, block, &mut after, cx);
        block.push(stmt);
        block.append(&mut after);
    }
}

/// Whether the load is of the kind that bounds, strides and addresses are made of.
fn is_scalar_load(access: &Access) -> bool {
    !access.ty.is_vector() && (access.subscripts.is_empty() || access.role == Role::Descriptor)
}

fn holder<'a>(load: &Expr, available: &'a Available) -> Option<&'a Expr> {
    available.iter().find(|(known, _)| known == load).map(|(_, holder)| holder)
}

/// The expression with each scalar load read from a variable, which is assigned in `out` unless one holds it already.
fn name_loads(expr: &Expr, available: &mut Available, out: &mut Vec<Stmt>, span: Span, cx: &mut Context) -> Expr {
    let expr = expr.map(&mut |operand| name_loads(operand, available, out, span, cx));
    let Some(access) = expr.as_load().filter(|access| is_scalar_load(access)) else { return expr };
    if let Some(holder) = holder(&expr, available) {
        return holder.clone();
    }
    if expr.scalar().is_real() {
        return expr;
    }
    let name = cx.facts.locals[access.object()].name.clone();
    let value = cx.bind(&name, expr.clone(), out, span);
    available.push((expr, value.clone()));
    value
}

struct Hoister<'a, 'b> {
    cx: &'a mut Context<'b>,
    wanted: fn(&Access) -> bool,
    effects: &'a Effects,
    available: &'a mut Available,
    before: &'a mut Vec<Stmt>,
    span: Span,
    /// The guarded loads, in order, grouped by their conditions.
    batch: Vec<(Expr, Vec<(VarId, Expr)>)>,
}

impl Hoister<'_, '_> {
    fn hoist(&mut self, stmt: &mut Stmt) {
        let emitted = self.before.len();
        self.inside(stmt, Some(Expr::bool(true)), &mut Vec::new());
        let mut zeroed = Vars::default();
        for (condition, loads) in self.batch.drain(..) {
            let zeros = loads.iter().filter(|(var, _)| zeroed.insert(*var));
            self.before.extend(zeros.map(|(var, load)| assign(*var, Expr::number(load.ty(), 0), self.span)));
            let reads = loads.into_iter().map(|(var, load)| assign(var, load, self.span)).collect();
            self.before.extend(when(condition, reads, self.span));
        }
        if self.before.len() > emitted {
            self.cx.applied(Pass::Hoist, self.span, "values that the loop does not change are read once, before it");
        }
    }

    /// `reached` is a condition, known before the loop, under which the statement surely runs and otherwise does not.
    /// `guarded` holds the loads that were hoisted under such a condition.
    fn inside(&mut self, stmt: &mut Stmt, reached: Option<Expr>, guarded: &mut Available) {
        let conditions = match &stmt.kind {
            StmtKind::Loop(inner) => [Some(runs(inner)), None],
            StmtKind::If { condition, .. } => [Some(condition.clone()), Some(condition.not())],
            _ => [None, None],
        };
        // The effects leave out what a failure changes.
        for (block, condition) in stmt.blocks_mut().zip(conditions).filter(|(block, _)| !is_failure(block)) {
            let condition =
                condition.filter(|condition| !can_trap(condition) && !self.effects.changes(condition, &self.cx.facts));
            let mut reached = reached.as_ref().zip(condition).map(|(reached, condition)| reached.and(&condition));
            let mark = guarded.len();
            for inner in block {
                let is_while = matches!(inner.kind, StmtKind::While { .. });
                let here = reached.clone().filter(|_| !is_while);
                inner.map_operands(&mut |operand| self.expr(operand, here.as_ref(), guarded));
                self.inside(inner, reached.clone(), guarded);
                let inner = std::slice::from_ref(inner);
                if is_while || has_jump(inner) || find_call(inner).is_some() {
                    reached = None;
                }
            }
            guarded.truncate(mark);
        }
    }

    fn expr(&mut self, expr: &Expr, reached: Option<&Expr>, guarded: &mut Available) -> Expr {
        let expr = expr.map(&mut |operand| self.expr(operand, reached, guarded));
        let Some(access) = expr.as_load().filter(|access| (self.wanted)(access)) else { return expr };
        if let Some(holder) = holder(&expr, self.available).or_else(|| holder(&expr, guarded)) {
            return holder.clone();
        }
        if self.effects.changes(&expr, &self.cx.facts) {
            return expr;
        }
        let name = self.cx.facts.locals[access.object()].name.clone();
        if is_always_safe(access, self.cx)
            && !self.batch.iter().flat_map(|(_, loads)| loads).any(|(var, _)| expr.mentions(*var))
        {
            let value = self.cx.bind(&name, expr.clone(), self.before, self.span);
            self.available.push((expr, value.clone()));
            return value;
        }
        let Some(reached) = reached else { return expr };
        // One variable, under whatever conditions it is read, gives an array the same view all through the loop.
        let earlier = self.batch.iter().flat_map(|(_, loads)| loads).find(|(_, load)| *load == expr);
        let var = earlier.map(|(var, _)| *var).unwrap_or_else(|| self.cx.new_var(&name, expr.ty()));
        let is_read = |(condition, loads): &(Expr, Vec<(VarId, Expr)>)| {
            condition == reached && loads.iter().any(|(known, _)| *known == var)
        };
        let is_read = self.batch.iter().any(is_read);
        match self.batch.last_mut() {
            _ if is_read => {}
            Some((condition, loads)) if condition == reached => loads.push((var, expr.clone())),
            _ => self.batch.push((reached.clone(), vec![(var, expr.clone())])),
        }
        guarded.push((expr, self.cx.read(var)));
        self.cx.read(var)
    }
}

pub fn is_always_safe(access: &Access, cx: &Context) -> bool {
    let is_whole = matches!(split_base(&access.view.base).0.kind(), ExprKind::Var(_) | ExprKind::Address(_));
    access.subscripts.is_empty() && cx.facts.locals[access.object()].always_present && is_whole
}

/// Keeps each scalar that the loop stores in a variable, and stores it afterwards if it has changed. The test spares
/// an argument that the loop never assigns, which may be a constant.
fn promote_scalars(stmt: &mut Stmt, before: &mut Vec<Stmt>, after: &mut Vec<Stmt>, cx: &mut Context) {
    let (span, block) = (stmt.span, std::slice::from_mut(stmt));
    let going_on = without_failures(block);
    if has_exit(&going_on) || any_stmt(&going_on, &mut |inner| matches!(inner.kind, StmtKind::Call(_))) {
        return;
    }
    let effects = Effects::of(block);
    for cell in effects.stores.iter().filter(|cell| cell.role == Role::Data && !cell.ty.is_vector()) {
        let mut is_alone = is_always_safe(cell, cx)
            && cell.ty.scalar != Scalar::Ptr
            && !effects.redirects(cell, &cx.facts)
            && !calls_may_read(block, cell.object(), &cx.facts);
        if is_alone {
            visit_accesses(block, &mut |other, _| is_alone &= other == cell || !cx.facts.may_alias(cell, other));
        }
        if !is_alone {
            continue;
        }
        let name = cx.facts.locals[cell.object()].name.clone();
        let initial = cx.bind(&name, Expr::load(cell.clone()), before, span);
        let var = cx.new_var(&name, cell.ty);
        before.push(assign(var, initial.clone(), span));
        redirect_to_variables(block, &|access| (access == cell).then_some(var));
        // The procedure's own memory may hold nothing yet, and to LLVM a branch on such a value cannot happen.
        let is_own = matches!(cx.facts.locals[cell.object()].storage, Storage::Stack { .. } | Storage::Scratch);
        let changed = bits(&cx.read(var)).compare(Comparison::Ne, &bits(&initial)).or(&Expr::bool(is_own));
        after.extend(when(changed, vec![StmtKind::Store(cell.clone(), cx.read(var)).at(span)], span));
        cx.applied(Pass::Hoist, span, format!("`{name}` is kept in a register while the loop runs"));
    }
}

fn bits(value: &Expr) -> Expr {
    match value.scalar() {
        Scalar::F32 => Expr::op(Op::Bitcast, Scalar::I32, [value.clone()]),
        Scalar::F64 => Expr::op(Op::Bitcast, Scalar::I64, [value.clone()]),
        _ => value.clone(),
    }
}

/// Moves out of a loop the reservations of scratch space whose size is the same in each iteration.
fn hoist_reservations(stmt: &mut Stmt, before: &mut Vec<Stmt>, after: &mut Vec<Stmt>, cx: &mut Context) {
    let span = stmt.span;
    let Some(inner) = stmt.as_loop_mut() else { return };
    arithmetic(inner, before, cx);
    if has_jump(&without_failures(&inner.body)) || can_trap(&runs(inner)) {
        return;
    }
    let mut assigned = assigned_in(&inner.body);
    assigned.insert(inner.counter);
    let reservation = |stmt: &Stmt| {
        if let StmtKind::Reserve(object, bytes) = &stmt.kind { Some((*object, bytes.clone())) } else { None }
    };
    for (object, bytes) in inner.body.iter().filter_map(reservation).collect::<Vec<_>>() {
        let manages = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Reserve(other, _) | StmtKind::Release(other) if other == object);
        let managers: Vec<_> =
            inner.body.iter().filter(|stmt| any_stmt(std::slice::from_ref(stmt), &mut |deep| manages(deep))).collect();
        let is_paired = matches!(managers[..], [_, last] if last.kind == StmtKind::Release(object));
        if is_paired && cx.facts.is_private(object) && is_invariant(&bytes, &assigned) {
            before.push(StmtKind::Reserve(object, runs(inner).select(&bytes, &Expr::index(0))).at(span));
            after.push(StmtKind::Release(object).at(span));
            inner.body.retain(|stmt| !manages(stmt));
        }
    }
}

fn is_invariant(value: &Expr, assigned: &Vars) -> bool {
    !can_trap(value)
        && !value.any(&mut |part| {
            part.as_var().is_some_and(|var| assigned.contains(&var)) || matches!(part.kind(), ExprKind::Address(_))
        })
}

/// Computes in front of a loop the integers that are the same in each iteration, such as the extents of its array
/// statements, so that the loops inside have bounds that are seen not to change.
pub fn arithmetic(inner: &mut Loop, before: &mut Vec<Stmt>, cx: &mut Context) {
    let mut assignments: FxHashMap<VarId, usize> = FxHashMap::default();
    visit_stmts(&inner.body, &mut |stmt| {
        assigned_by(stmt).iter().for_each(|&var| *assignments.entry(var).or_default() += 1)
    });
    let assigned: Vars = assignments.keys().copied().chain([inner.counter]).collect();
    let exposed = exposed(&inner.body);
    let mut hoisted: FxHashMap<VarId, Expr> = FxHashMap::default();
    visit_stmts_mut(&mut inner.body, &mut |stmt| {
        if !hoisted.is_empty() {
            stmt.map_operands(&mut |operand| operand.replace(&mut |part| hoisted.get(&part.as_var()?).cloned()));
        }
        if let StmtKind::Assign(var, value) = &mut stmt.kind
            && assignments[var] == 1
            && !exposed.contains(var)
            && !value.any(&mut |part| part.scalar().is_real() || part.ty().is_vector())
            && is_invariant(value, &assigned)
        {
            if value.as_op().is_some() {
                let name = cx.facts.locals[*var].name.clone();
                *value = cx.bind(&name, value.clone(), before, stmt.span);
            }
            hoisted.insert(*var, value.clone());
        }
    });
}

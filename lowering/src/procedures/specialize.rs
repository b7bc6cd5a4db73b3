//! Gives a call that stays a call its own copy of the callee, in which what the caller knows is constant.
//!
//! ```text
//! call solve(5, a, f)    =>    call solve.1(5, a, f)      with n = 5, no optional b, and f called directly
//! ```

use std::rc::Rc;

use fhoist_dialects::loops::{Actual, Comparison, Dummy, Expr, ExprKind, Linkage, Procedure, Role, Scalar, Stmt};
use fhoist_dialects::loops::{StmtKind, VarId, replace_exprs, visit_exprs, visit_stmts};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Program;
use super::outline::SHORT;
use super::walk::{Found, Visitor, Walk, visit_calls};
use crate::analysis::shape::{has_loop, is_loop};
use crate::{Pass, Remark};

/// Each copy is compiled in full, so there are few, and none of a long procedure.
const MAX_COPIES: usize = 4;
const MAX_SIZE: usize = 3000;

/// An expression of the callee, and its value in one call.
type Fact = (Expr, Expr);

/// The copies that have been asked for.
#[derive(Default)]
pub struct Copies {
    /// By original.
    known: FxHashMap<usize, Vec<Vec<Fact>>>,
    /// Those that are yet to be added to the module, each with its original.
    pub new: Vec<(usize, Procedure)>,
}

/// Returns the procedures of which `procedure` now calls copies.
pub fn run(procedure: &mut Procedure, program: &Program, copies: &mut Copies, remarks: &mut Vec<Remark>) -> Vec<usize> {
    let mut specializer = Specializer { copies, remarks, taken: Vec::new() };
    visit_calls(&mut procedure.body, &mut procedure.locals, program, &mut specializer);
    specializer.taken
}

struct Specializer<'a> {
    copies: &'a mut Copies,
    remarks: &'a mut Vec<Remark>,
    taken: Vec<usize>,
}

impl Visitor for Specializer<'_> {
    fn call(&mut self, found: Found, walk: &mut Walk) -> Option<Vec<Stmt>> {
        let (callee, outline) = (&walk.program.module.procedures[found.callee], walk.program.outline(found.callee)?);
        if found.around.is_cold || outline.size > MAX_SIZE || !has_loop(&callee.body) {
            return None;
        }
        let mut facts = known_parameters(&found, callee, walk);
        for dummy in callee.locals.association.dummies.iter().flatten() {
            let Some(actual) = found.call.actuals.iter().find(|own| own.parameter == dummy.parameter) else { continue };
            let is_passed_once = found.call.actuals.iter().filter(|own| own.object == actual.object).count() == 1;
            let caller_object = &walk.facts.locals[actual.object];
            let is_constant = is_passed_once && !caller_object.visible_to_calls || caller_object.read_only;
            if is_constant && !outline.written.contains(&dummy.view.object) && actual.present.as_int() == Some(1) {
                facts.extend(known_integers(callee, dummy, actual, walk));
            }
            facts.extend(known_shape(dummy, actual, walk));
        }
        let (reason, name) = (reason(callee, &facts)?, &callee.name);
        let Some(symbol) = self.copies.find_or_make(found.callee, callee, facts) else {
            let message = format!("`{name}` is not specialized: it has {MAX_COPIES} copies already");
            self.remarks.push(Remark::declined(Pass::Inline, found.span, message));
            return None;
        };
        found.call.callee = Expr::new(Scalar::Ptr, ExprKind::Procedure(symbol));
        self.remarks.push(Remark::applied(Pass::Inline, found.span, format!("calls a copy of `{name}` {reason}")));
        self.taken.push(found.callee);
        None
    }
}

impl Copies {
    fn find_or_make(&mut self, index: usize, original: &Procedure, facts: Vec<Fact>) -> Option<Rc<str>> {
        let known = self.known.entry(index).or_default();
        let number = known.iter().position(|own| *own == facts).unwrap_or(known.len());
        let symbol: Rc<str> = (number < MAX_COPIES).then(|| format!("{}.for{number}", original.symbol).into())?;
        if number == known.len() {
            let mut copy = Procedure { symbol: symbol.clone(), linkage: Linkage::Internal, ..original.clone() };
            replace_exprs(&mut copy.body, &mut |expr| value_of(expr, &facts).cloned());
            known.push(facts);
            self.new.push((index, copy));
        }
        Some(symbol)
    }
}

fn value_of<'a>(expr: &Expr, facts: &'a [Fact]) -> Option<&'a Expr> {
    facts.iter().find(|(known, _)| known == expr).map(|(_, value)| value)
}

/// Integers that are passed by value, procedures, and whether optional arguments are there.
fn known_parameters(found: &Found, callee: &Procedure, walk: &mut Walk) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (position, (var, argument)) in callee.parameters.iter().zip(&found.call.arguments).enumerate() {
        let (parameter, value) = (callee.locals.read(*var), walk.value(argument));
        let actual = found.call.actuals.iter().find(|actual| actual.parameter == position);
        if let Some(present) = actual.map(|actual| walk.value(&actual.present)).filter(|own| own.as_int().is_some()) {
            facts.push((parameter.compare(Comparison::Ne, &Expr::int(Scalar::Ptr, 0)), present));
        } else if value.as_int().is_some() && value.scalar() == Scalar::Ptr {
            facts.push((parameter.compare(Comparison::Ne, &value), Expr::bool(false)));
        } else if matches!(value.kind(), ExprKind::Int(_) | ExprKind::Procedure(_)) {
            facts.push((parameter, value));
        }
    }
    facts
}

/// The constants that the callee reads from a scalar dummy.
fn known_integers(callee: &Procedure, dummy: &Dummy, actual: &Actual, walk: &mut Walk) -> Vec<Fact> {
    let mut facts: Vec<Fact> = Vec::new();
    let Some(section) = &actual.section else { return facts };
    let mut seen = FxHashSet::default();
    visit_exprs(&callee.body, &mut |expr| {
        if let Some(own) = expr.as_load()
            && own.view == dummy.view
            && own.subscripts.is_empty()
            && own.role == Role::Data
            && own.ty.scalar.is_integer()
            && own.offset + own.ty.bytes() <= section.element_bytes
            && seen.insert(expr)
        {
            let mut passed = section.first.clone();
            (passed.offset, passed.ty, passed.role) = (passed.offset + own.offset, own.ty, own.role);
            let value = walk.value(&Expr::load(passed));
            facts.extend(value.as_int().map(|_| (expr.clone(), value)));
        }
    });
    facts
}

/// The short extents and the first stride of an assumed shape.
fn known_shape(dummy: &Dummy, actual: &Actual, walk: &mut Walk) -> Vec<Fact> {
    let (Some(described), Some(section), Some(0)) = (&dummy.described, &actual.section, actual.copied.as_int()) else {
        return Vec::new();
    };
    let mut facts = Vec::new();
    for (position, (dim, axis)) in described.dims.iter().zip(&section.axes).enumerate() {
        let stride = walk.value(&(&axis.step * &section.first.view.dims[axis.dimension].stride));
        if position == 0 && stride.as_int() == Some(section.element_bytes) {
            facts.push((dim.stride.clone(), stride));
        }
        let extent = axis.extent.as_ref().map(|extent| walk.value(extent));
        facts.extend(dim.extent.clone().zip(extent.filter(is_short)));
    }
    facts
}

fn is_short(value: &Expr) -> bool {
    value.as_int().is_some_and(|length| (2..=SHORT).contains(&length))
}

/// What the facts do for the callee's loops, if anything.
fn reason(callee: &Procedure, facts: &[Fact]) -> Option<&'static str> {
    let mut constants: FxHashMap<VarId, Expr> = FxHashMap::default();
    let fold = |expr: &Expr, constants: &FxHashMap<VarId, Expr>| {
        expr.replace(&mut |part| value_of(part, facts).or_else(|| constants.get(&part.as_var()?)).cloned())
    };
    let is_constant = |value: &Expr| matches!(value.kind(), ExprKind::Int(_) | ExprKind::Procedure(_));
    let mut reason = None;
    // An estimate: it takes a variable to keep the last value that the facts gave it.
    visit_stmts(&callee.body, &mut |stmt| {
        let settled = |expr: &Expr| Some(fold(expr, &constants)).filter(|value| value != expr && is_constant(value));
        if stmt.as_loop().and_then(|inner| settled(&inner.end)).is_some_and(|end| is_short(&end)) {
            reason = Some("in which a short loop has a constant length");
        }
        for inner in stmt.blocks().filter(|_| is_loop(stmt) && reason.is_none()).collect::<Vec<_>>() {
            visit_stmts(inner, &mut |own| match &own.kind {
                StmtKind::If { condition, .. } if settled(condition).is_some() => {
                    reason = Some("with no test in a loop")
                }
                StmtKind::Call(call) if settled(&call.callee).is_some() => {
                    reason = Some("that knows what its loop calls")
                }
                _ => {}
            });
        }
        if let StmtKind::Assign(var, value) = &stmt.kind {
            match settled(value) {
                Some(constant) => constants.insert(*var, constant),
                None => constants.remove(var),
            };
        }
    });
    reason
}

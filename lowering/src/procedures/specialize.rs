//! Gives a call that stays a call its own copy of the callee, in which what the caller knows is constant.
//!
//! ```text
//! call solve(5, a, f)    =>    call solve.1(5, a, f)      with n = 5, no optional b, and f called directly
//! ```

use std::rc::Rc;

use fhoist_dialects::loops::{Actual, Call, Comparison, Dummy, Expr, ExprKind, Linkage, Procedure, Role, Scalar, Stmt};
use fhoist_dialects::loops::{StmtKind, replace_exprs, visit_exprs};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Program;
use super::gains::{Fact, Gain, gains, is_constant, is_short, value_of};
use super::outline::Outline;
use super::walk::{Found, Visitor, Walk, visit_calls};
use crate::analysis::shape::has_loop;
use crate::transform::edit::branch;
use crate::{Pass, Remark};

/// Each copy is compiled in full, so there are few, and none of a long procedure.
const MAX_COPIES: usize = 4;
const MAX_SIZE: usize = 3000;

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
        let values = known_values(&found, callee, outline, walk);
        let facts = constants(&values, &|value| value.clone());
        let gained = gains(callee, &facts);
        if let Some(cases) = self.by_counter(&found, callee, &values, gained.len(), walk) {
            return Some(cases);
        }
        found.call.callee = self.copy_for(&found, callee, facts, *gained.first()?)?;
        None
    }
}

impl Specializer<'_> {
    /// The address of the copy, if there may be one.
    fn copy_for(&mut self, found: &Found, callee: &Procedure, facts: Vec<Fact>, gain: Gain) -> Option<Expr> {
        let (symbol, name) = (self.copies.find_or_make(found.callee, callee, facts), &callee.name);
        self.remarks.push(match symbol {
            Some(_) => Remark::applied(Pass::Inline, found.span, format!("calls a copy of `{name}`, in which {gain}")),
            None => Remark::declined(Pass::Inline, found.span, format!("`{name}` has {MAX_COPIES} copies already")),
        });
        let code = Expr::new(Scalar::Ptr, ExprKind::Procedure(symbol?));
        self.taken.push(found.callee);
        Some(code)
    }

    /// A call for each iteration of a short loop, such as one over three directions, if the counter adds to the gains.
    fn by_counter(
        &mut self,
        found: &Found,
        callee: &Procedure,
        values: &[Fact],
        gained: usize,
        walk: &mut Walk,
    ) -> Option<Vec<Stmt>> {
        let (counter, first, last) = found.around.short?;
        let index = Expr::var(counter, Scalar::I64);
        let atom = walk.value(&index).as_var()?;
        let facts_at = |case: i64| constants(values, &|value| value.with_value(atom, &Expr::index(case)));
        let gains = gains(callee, &facts_at(first));
        let gain = *gains.last().filter(|_| gains.len() > gained && !self.copies.known.contains_key(&found.callee))?;
        let mut cases = Vec::new();
        for case in (first..=last).rev() {
            let call = Call { callee: self.copy_for(found, callee, facts_at(case), gain)?, ..found.call.clone() };
            let is_case =
                if case == last { Expr::bool(true) } else { index.compare(Comparison::Eq, &Expr::index(case)) };
            cases = branch(is_case, vec![StmtKind::Call(Box::new(call)).at(found.span)], cases, found.span);
        }
        Some(cases)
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

/// Expressions of the callee with their values at the call, constant or not.
fn known_values(found: &Found, callee: &Procedure, outline: &Outline, walk: &mut Walk) -> Vec<Fact> {
    let mut values = known_parameters(found, callee, walk);
    for dummy in callee.locals.association.dummies.iter().flatten() {
        let Some(actual) = found.call.actuals.iter().find(|own| own.parameter == dummy.parameter) else { continue };
        let is_passed_once = found.call.actuals.iter().filter(|own| own.object == actual.object).count() == 1;
        let caller_object = &walk.facts.locals[actual.object];
        let is_steady = is_passed_once && !caller_object.visible_to_calls || caller_object.read_only;
        if is_steady && !outline.written.contains(&dummy.view.object) && actual.present.as_int() == Some(1) {
            values.extend(known_integers(callee, dummy, actual, walk));
        }
        values.extend(known_shape(dummy, actual, walk));
    }
    values
}

/// Those that `settle` makes constant.
fn constants(values: &[Fact], settle: &dyn Fn(&Expr) -> Expr) -> Vec<Fact> {
    values.iter().map(|(expr, value)| (expr.clone(), settle(value))).filter(|(_, value)| is_constant(value)).collect()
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
        } else if !value.scalar().is_real() {
            facts.push((parameter, value));
        }
    }
    facts
}

/// The integers that the callee reads from a scalar dummy.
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
            facts.push((expr.clone(), walk.value(&Expr::load(passed))));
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

//! The unknowns of a proof of cover: counters, values that the code leaves alone, and the outcomes of its tests.

use std::cell::RefCell;

use fhoist_dialects::loops::{Comparison, Expr, Loop, Op, Stmt, StmtKind, VarId, visit_stmts};
use rustc_hash::FxHashMap;

use super::regions::Region;
use crate::analysis::alias::Facts;
use crate::analysis::constraints::inequality;
use crate::analysis::effects::{Effects, assigned_by, assigned_in};
use crate::analysis::liveness::exposed;
use crate::analysis::poly::Poly;
use crate::analysis::shape::{is_loop, operations};
use crate::analysis::sites::Guard;

/// A longer definition of a variable is not substituted.
const MAX_OPERATIONS: usize = 24;
/// The most regions that one condition is taken apart into.
const MAX_CASES: usize = 8;
/// Unknowns that are no variables of the procedure are numbered down from here.
const FIRST_INVENTED: u32 = u32::MAX - 1024;

/// The value of each loop's counter, outermost first.
pub type Counters = [(VarId, Poly)];

/// A value that is not linear: an expression, and, unless that says all, the statement and iteration that evaluate it.
type Invention = (Expr, Option<(usize, Vec<Poly>)>);

pub struct Terms<'a> {
    facts: &'a Facts,
    effects: Effects,
    /// The variables that only ever get one value, which the code does not change.
    definitions: FxHashMap<VarId, Expr>,
    invented: RefCell<FxHashMap<Invention, VarId>>,
}

impl<'a> Terms<'a> {
    pub fn within(block: &[Stmt], facts: &'a Facts) -> Self {
        let mut terms = Self::new(Effects::of(block), facts);
        terms.define(block, true);
        terms
    }

    pub fn across(outer: &Loop, facts: &'a Facts) -> Self {
        let mut terms = Self::new(Effects::of(&outer.body), facts);
        terms.effects.assigned.insert(outer.counter);
        terms.define(&outer.body, false);
        terms
    }

    fn new(effects: Effects, facts: &'a Facts) -> Self {
        Self { facts, effects, definitions: FxHashMap::default(), invented: RefCell::default() }
    }

    /// Looks at the variables that one statement assigns before any reads them. In one run of the block, such a
    /// variable has one value if that statement is in no loop.
    fn define(&mut self, block: &[Stmt], is_one_run: bool) {
        let (mut assignments, mut repeated, exposed) = (FxHashMap::<_, usize>::default(), Vec::new(), exposed(block));
        visit_stmts(block, &mut |stmt| {
            assigned_by(stmt).iter().for_each(|&var| *assignments.entry(var).or_default() += 1);
            if is_loop(stmt) {
                repeated.push(assigned_in(std::slice::from_ref(stmt)));
            }
        });
        visit_stmts(block, &mut |stmt| {
            let StmtKind::Assign(var, value) = &stmt.kind else { return };
            if assignments[var] > 1 || exposed.contains(var) {
                return;
            }
            let value = self.resolved(value);
            if !value.scalar().is_real() && operations(&value) <= MAX_OPERATIONS && self.is_fixed(&value, &[]) {
                self.definitions.insert(*var, value);
            } else if is_one_run && !repeated.iter().any(|vars| vars.contains(var)) {
                self.effects.assigned.remove(var);
            }
        });
    }

    pub fn resolved(&self, expr: &Expr) -> Expr {
        expr.replace(&mut |part| self.definitions.get(&part.as_var()?).cloned())
    }

    pub fn poly(&self, expr: &Expr) -> Poly {
        Poly::of(&self.resolved(expr))
    }

    /// Whether nothing but these counters changes the value.
    pub fn is_fixed(&self, expr: &Expr, counters: &Counters) -> bool {
        let is_counter = |part: &Expr| counters.iter().any(|(counter, _)| part.as_var() == Some(*counter));
        !expr.any(&mut |part| !is_counter(part) && self.effects.changes_node(part, self.facts))
    }

    /// The polynomial with the counters at these values, if it is made only of them and of what the code leaves alone.
    pub fn linear(&self, poly: &Poly, counters: &Counters) -> Option<Poly> {
        let value_of = |var| counters.iter().find(|(counter, _)| *counter == var).map(|(_, value)| value.clone());
        let is_known = |unknown: &Expr| unknown.as_var().and_then(value_of).is_some() || self.is_fixed(unknown, &[]);
        poly.unknowns().all(is_known).then(|| poly.substitute(&value_of))
    }

    /// A value that the polynomial does not go below in these loops, in terms of the procedure's variables.
    pub fn least(&self, poly: Poly, loops: &[&Loop]) -> Option<Poly> {
        poly.least_in(loops, |bound| self.poly(bound)).filter(|least| !self.is_invented(least))
    }

    /// Whether the polynomial has an unknown that is no variable of the procedure.
    pub fn is_invented(&self, poly: &Poly) -> bool {
        poly.unknowns().any(|unknown| self.invented.borrow().values().any(|&var| unknown.mentions(var)))
    }

    /// The regions, together exact, in which control passes a guard with the counters at these values.
    pub fn passes(&self, guard: &Guard, counters: &Counters) -> Vec<Region> {
        // That a WHILE loop runs is a test like any other, of which nothing is known.
        let condition = guard.condition.as_ref().map_or(Expr::bool(true), |condition| self.resolved(condition));
        self.cases(&condition, true, guard.order, &counters[..guard.depth])
    }

    /// The regions in which the condition, tested at the statement `order`, comes to `holds`.
    pub fn cases(&self, condition: &Expr, holds: bool, order: usize, counters: &Counters) -> Vec<Region> {
        let part = |part: &Expr| self.cases(part, holds, order, counters);
        let parts = match condition.as_op() {
            Some((Op::Not, [inner])) => return self.cases(inner, !holds, order, counters),
            Some((op @ (Op::And | Op::Or), [left, right])) => Some((*op == Op::And, part(left), part(right))),
            Some((Op::Compare(test @ (Comparison::Eq | Comparison::Ne)), [left, right])) => {
                let is_equality = *test == Comparison::Eq;
                let sides = [Comparison::Ge, Comparison::Le].map(|side| left.compare(side, right));
                let [above, below] = sides.map(|side| self.inequality(&side, holds == is_equality, counters));
                above.zip(below).map(|(above, below)| (is_equality, vec![vec![above]], vec![vec![below]]))
            }
            _ => None,
        };
        match parts {
            Some((is_conjunction, left, right)) if left.len() * right.len() <= MAX_CASES => {
                if is_conjunction == holds {
                    intersection(&left, &right)
                } else {
                    [left, right].concat()
                }
            }
            _ => {
                let outcome = || self.outcome(condition, holds, order, counters);
                vec![vec![self.inequality(condition, holds, counters).unwrap_or_else(outcome)]]
            }
        }
    }

    fn inequality(&self, condition: &Expr, holds: bool, counters: &Counters) -> Option<Poly> {
        let poly = self.linear(&inequality(condition)?, counters)?;
        Some(if holds { poly } else { -poly + -1 })
    }

    /// An unknown stands for a test that is not linear, and is non-negative when it succeeds.
    fn outcome(&self, condition: &Expr, holds: bool, order: usize, counters: &Counters) -> Poly {
        let unknown = self.unknown(condition, order, counters);
        if holds { unknown } else { -unknown + -1 }
    }

    /// An unknown for the value that the statement `order` finds, with the counters at these values.
    pub fn unknown(&self, value: &Expr, order: usize, counters: &Counters) -> Poly {
        let key = if value.as_int().is_none() && self.is_fixed(value, counters) {
            let value_of = |part: &Expr| counters.iter().find(|(counter, _)| part.as_var() == Some(*counter));
            (value.replace(&mut |part| Some(value_of(part)?.1.to_expr())), None)
        } else {
            (value.clone(), Some((order, counters.iter().map(|(_, value)| value.clone()).collect())))
        };
        let mut invented = self.invented.borrow_mut();
        let next = VarId(FIRST_INVENTED - invented.len() as u32);
        (*invented.entry(key).or_insert(next)).into()
    }
}

/// The regions that lie in one of `first` and in one of `second`.
pub fn intersection(first: &[Region], second: &[Region]) -> Vec<Region> {
    first.iter().flat_map(|one| second.iter().map(move |other| [one.as_slice(), other].concat())).collect()
}

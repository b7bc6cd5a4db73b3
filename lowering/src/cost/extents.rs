//! Guesses at how sizes compare, on the assumption that no array or loop is empty.

use fhoist_dialects::loops::{Expr, Op, Stmt, StmtKind, VarId, visit_stmts};
use rustc_hash::FxHashMap;

use crate::analysis::poly::Poly;

/// How many definitions are followed, one through the other.
const MAX_DEPTH: usize = 3;

/// The value of each integer variable that is assigned in one place.
#[derive(Debug, Default)]
pub struct Extents(FxHashMap<VarId, Option<Expr>>);

impl Extents {
    pub fn of(body: &[Stmt]) -> Self {
        let mut values = FxHashMap::default();
        visit_stmts(body, &mut |stmt| {
            if let StmtKind::Assign(var, value) = &stmt.kind
                && value.scalar().is_integer()
            {
                values.entry(*var).and_modify(|known| *known = None).or_insert_with(|| Some(value.clone()));
            }
        });
        Self(values)
    }

    /// Whether one size is the other and a margin.
    pub fn probably_differ(&self, one: &Expr, other: &Expr) -> bool {
        let [one, other] = [one, other].map(|size| self.expanded(size, MAX_DEPTH));
        Poly::difference(&one, &other).as_constant().is_some_and(|margin| margin != 0)
    }

    fn expanded(&self, size: &Expr, depth: usize) -> Expr {
        size.replace(&mut |part| match part.as_op() {
            Some((Op::Max, [value, least])) if least.as_int() == Some(0) => Some(self.expanded(value, depth)),
            _ => Some(self.expanded(self.0.get(&part.as_var()?)?.as_ref()?, depth.checked_sub(1)?)),
        })
    }
}

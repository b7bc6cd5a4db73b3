//! Value numbering, to show that an extent in a callee is one in its caller, or that an argument is a constant.
//!
//! A value is an expression over *atoms*, which stand for numbers that are unknown but never change.

use fhoist_dialects::loops::{Access, Expr, ExprKind, Global, GlobalId, Op, Provenance, Role, Stmt, StmtKind, Storage};
use fhoist_dialects::loops::{Type, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::alias::Facts;
use crate::analysis::effects::Effects;
use crate::analysis::place::constant_at;
use crate::analysis::poly::Poly;
use crate::analysis::shape::operations;

/// A larger value becomes an atom.
const MAX_OPERATIONS: usize = 40;
/// Each store is checked against the cells, so their number is bounded.
const MAX_CELLS: usize = 128;

#[derive(Clone, Default)]
pub struct Values {
    vars: FxHashMap<VarId, Expr>,
    /// What memory holds, by accesses whose operands are values.
    cells: Vec<(Access, Expr)>,
    atoms: u32,
    /// The globals whose objects may overlap until they are merged.
    pub blurred: FxHashSet<GlobalId>,
}

/// What values are worked out against.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub facts: &'a Facts,
    pub globals: &'a [Global],
}

impl Values {
    fn atom(&mut self, ty: Type) -> Expr {
        self.atoms += 1;
        Expr::var(VarId(u32::MAX - self.atoms), ty)
    }

    pub fn of(&mut self, expr: &Expr, scene: Scene) -> Expr {
        match expr.kind() {
            ExprKind::Var(var) => match self.vars.get(var) {
                Some(value) => value.clone(),
                None => {
                    let atom = self.atom(expr.ty());
                    self.vars.insert(*var, atom.clone());
                    atom
                }
            },
            ExprKind::Load(access) => self.load(access, scene),
            _ => expr.map(&mut |operand| self.of(operand, scene)),
        }
    }

    /// The value of an integer, with the same form for equal sums.
    pub fn sum(&mut self, expr: &Expr, scene: Scene) -> Poly {
        Poly::of(&normalized(&self.of(expr, scene)))
    }

    /// The value of an extent where it is positive.
    pub fn extent(&mut self, expr: &Expr, scene: Scene) -> Poly {
        let mut sum = self.sum(expr, scene);
        while let ([(monomial, 1)], 0) = (sum.terms(), sum.constant)
            && let [unknown] = &monomial[..]
            && let Some((Op::Max, [unclamped, zero])) = unknown.as_op()
            && zero.as_int() == Some(0)
        {
            sum = Poly::of(unclamped);
        }
        sum
    }

    fn load(&mut self, access: &Access, scene: Scene) -> Expr {
        let Some(cell) = self.cell(access, scene) else { return self.atom(access.ty) };
        let known = self.cells.iter().find(|(other, _)| *other == cell).map(|(_, value)| value.clone());
        known.or_else(|| constant_at(&cell, &scene.facts.locals, scene.globals)).unwrap_or_else(|| {
            let atom = self.atom(access.ty);
            self.remember(cell, atom.clone());
            atom
        })
    }

    /// The access in terms of values, if its content is followed.
    fn cell(&mut self, access: &Access, scene: Scene) -> Option<Access> {
        let locals = &scene.facts.locals;
        let is_blurred =
            matches!(locals[access.object()].storage, Storage::Global(global) if self.blurred.contains(&global));
        // Calls do not yet list the contents that inlining has brought in.
        let is_contents = matches!(locals.association.sources.get(&access.object()), Some(Provenance::Contents { .. }));
        let is_followed = !access.ty.scalar.is_real() && access.role != Role::Bytes && !is_blurred && !is_contents;
        is_followed.then(|| access.map(&mut |operand| self.of(operand, scene)).folded())
    }

    fn remember(&mut self, cell: Access, value: Expr) {
        if self.cells.len() == MAX_CELLS {
            self.cells.remove(0);
        }
        self.cells.push((cell, value));
    }

    fn bounded(&mut self, expr: &Expr, scene: Scene) -> Expr {
        if expr.scalar().is_real() {
            return self.atom(expr.ty());
        }
        let value = self.of(expr, scene);
        if operations(&value) > MAX_OPERATIONS { self.atom(expr.ty()) } else { value }
    }

    /// Moves on to the end of a statement.
    pub fn step(&mut self, stmt: &Stmt, scene: Scene) {
        match &stmt.kind {
            StmtKind::Assign(var, value) => {
                let value = self.bounded(value, scene);
                self.vars.insert(*var, value);
            }
            StmtKind::Store(access, value) => {
                let stored = self.cell(access, scene).map(|cell| (cell, self.bounded(value, scene)));
                let place = stored.as_ref().map_or(access, |(cell, _)| cell);
                self.cells.retain(|(cell, _)| !scene.facts.may_alias(cell, place) || are_apart(cell, place));
                stored.into_iter().for_each(|(cell, value)| self.remember(cell, value));
            }
            StmtKind::If { condition, then, otherwise } => {
                let taken = self.of(condition, scene).as_int().map(|holds| if holds == 0 { otherwise } else { then });
                match taken.filter(|taken| taken.iter().all(|inner| inner.as_label().is_none())) {
                    Some(taken) => taken.iter().for_each(|inner| self.step(inner, scene)),
                    None => self.forget(std::slice::from_ref(stmt), scene),
                }
            }
            _ => self.forget(std::slice::from_ref(stmt), scene),
        }
    }

    /// Forgets what the statements may change.
    pub fn forget(&mut self, block: &[Stmt], scene: Scene) {
        let effects = Effects::of(block);
        effects.assigned.iter().for_each(|var| _ = self.vars.remove(var));
        self.cells.retain(|(cell, _)| !effects.overwrites(cell, scene.facts));
    }

    pub fn forget_all(&mut self) {
        self.vars.clear();
        self.cells.clear();
    }
}

/// Whether two cells are different elements of one array.
fn are_apart(a: &Access, b: &Access) -> bool {
    let differ = |(a, b): (&Expr, &Expr)| a.as_int().zip(b.as_int()).is_some_and(|(a, b)| a != b);
    a.view == b.view && a.subscripts.iter().zip(&b.subscripts).any(differ)
}

/// The value with the operands of each clamp in normal form too.
fn normalized(value: &Expr) -> Expr {
    value.replace(&mut |part| match part.as_op()? {
        (op @ (Op::Max | Op::Min), [left, right]) if part.scalar().is_integer() => {
            let [left, right] = [left, right].map(|operand| Poly::of(&normalized(operand)).to_expr());
            Some(left.binary(op.clone(), &right))
        }
        _ => None,
    })
}

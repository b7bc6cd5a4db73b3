//! Loops that append to an array under a condition, as PACK does. The chosen lanes are moved together and stored at once.

use fhoist_dialects::loops::{Access, Expr, Loop, Op, Reduction, Scalar, Stmt, StmtKind, VarId, visit_stmts};

use super::legality::Carried;
use super::sums::added_term;
use super::widen::Widener;
use crate::analysis::effects::Effects;
use crate::analysis::place::{Step, step};
use crate::analysis::shape::{count_reads, has_loop, visit_accesses};
use crate::cost::Masking;
use crate::transform::context::Context;

/// Whether the variable counts the times that one arm runs, and serves only as the subscript of stores in that arm to
/// consecutive elements of arrays that nothing else in the loop touches.
pub(super) fn is_cursor(var: VarId, outer: &Loop, cx: &Context) -> bool {
    let advances = |stmt: &Stmt| {
        matches!(&stmt.kind, StmtKind::Assign(target, value)
            if *target == var && added_term(value, &cx.read(var)).and_then(|term| term.as_int()) == Some(1))
    };
    let (mut arm, mut assignments) = (None, 0);
    visit_stmts(&outer.body, &mut |stmt| {
        arm = arm.or(stmt.blocks().find(|block| block.iter().any(advances)));
        assignments += usize::from(matches!(stmt.kind, StmtKind::Assign(target, _) if target == var));
    });
    let Some(arm) = arm.filter(|_| assignments == 1 && !has_loop(&outer.body) && cx.machine.masking == Masking::Fast)
    else {
        return false;
    };
    let effects = Effects::of(&outer.body);
    let varies = |part: &Expr| part.mentions(outer.counter) || effects.changes(part, &cx.facts);
    let appends = |stmt: &&Stmt| {
        let StmtKind::Store(access, _) = &stmt.kind else { return false };
        let mut users = 0;
        visit_accesses(&outer.body, &mut |other, _| users += usize::from(cx.facts.may_alias(access, other)));
        let size = access.ty.scalar.bytes();
        users == 1 && size >= 4 && step(access, var, &varies) == Step::Bytes(size)
    };
    arm.iter().filter(appends).count() + 1 == count_reads(&outer.body, var)
}

impl Widener<'_, '_> {
    fn cursors(&self) -> impl Iterator<Item = VarId> + use<'_> {
        self.legal
            .carried
            .iter()
            .filter_map(|carried| if let Carried::Cursor(var) = carried { Some(*var) } else { None })
    }

    fn active_lanes(&self) -> Expr {
        self.mask.active.clone().unwrap_or_else(|| Expr::bool(true).splat(self.lanes()))
    }

    fn count_active(&self) -> Expr {
        let ones = self.active_lanes().convert(Scalar::I32);
        Expr::op(Op::Reduce(Reduction::Add), Scalar::I32, [Expr::int(Scalar::I32, 0), ones])
    }

    /// Translates the store if it appends. The cursor holds the first active lane's value.
    pub fn append(&mut self, access: &Access, value: &Expr) -> bool {
        if !self.cursors().any(|var| access.moves_with(var)) {
            return false;
        }
        let (value, active) = (self.expr(value).splat(self.lanes()), self.active_lanes());
        let filled = Expr::op(Op::ActiveLanes, active.ty(), [Expr::index(0), self.count_active().convert(Scalar::I64)]);
        let access = Access { ty: value.ty(), mask: Some(filled), ..self.settled(access) };
        self.emit(StmtKind::Store(access, Expr::op(Op::Compress, value.ty(), [value, active])));
        true
    }

    /// The block has advanced its cursors for one lane; this accounts for the others.
    pub fn advance_cursors(&mut self, block: &[Stmt]) {
        let is_advanced =
            |var: &VarId| block.iter().any(|stmt| matches!(stmt.kind, StmtKind::Assign(target, _) if target == *var));
        for var in self.cursors().filter(is_advanced).collect::<Vec<_>>() {
            let cursor = self.cx.read(var);
            self.emit(StmtKind::Assign(var, &cursor + (self.count_active() - 1).convert(cursor.scalar())));
        }
    }
}

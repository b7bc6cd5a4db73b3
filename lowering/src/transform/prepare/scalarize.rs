//! Splits a small local array or record into variables, where each access to it is at a constant place.

use std::collections::BTreeMap;

use fhoist_dialects::loops::{Access, Expr, ExprKind, ObjectId, Stmt, StmtKind, Type, visit_exprs, visit_stmts};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use crate::Pass;
use crate::analysis::alias::split_base;
use crate::analysis::place::constant_offset;
use crate::analysis::shape::accesses_of;
use crate::transform::context::Context;
use crate::transform::edit::redirect_to_variables;

const MAX_PIECES: usize = 160;

#[derive(Default)]
struct Usage {
    /// The type that is accessed at each offset.
    pieces: BTreeMap<i64, Type>,
    /// Uses of the address, less the accesses at constant places.
    other_uses: i64,
    is_irregular: bool,
    span: Span,
}

impl Usage {
    fn can_split(&self) -> bool {
        let ends = self.pieces.iter().map(|(offset, ty)| offset + ty.scalar.bytes());
        let are_apart = ends.zip(self.pieces.keys().skip(1)).all(|(end, next)| end <= *next);
        !self.is_irregular && self.other_uses == 0 && are_apart && self.pieces.len() <= MAX_PIECES
    }
}

pub fn run(body: &mut [Stmt], cx: &mut Context) {
    let mut variables = FxHashMap::default();
    for (object, usage) in usages(body) {
        if !cx.facts.is_private(object) || !usage.can_split() {
            continue;
        }
        let name = cx.facts.locals[object].name.clone();
        for (offset, ty) in usage.pieces {
            variables.insert((object, offset), cx.new_var(&name, ty));
        }
        cx.applied(Pass::Scalarize, usage.span, format!("`{name}` is split into scalars"));
    }
    if !variables.is_empty() {
        redirect_to_variables(body, &|access| variables.get(&(access.object(), offset_of(access)?)).copied());
    }
}

fn offset_of(access: &Access) -> Option<i64> {
    let (root, base) = split_base(&access.view.base);
    (*root == Expr::address(access.object()) && !access.ty.is_vector())
        .then(|| base.checked_add(constant_offset(access)?))?
}

fn usages(body: &[Stmt]) -> BTreeMap<ObjectId, Usage> {
    let mut usages: BTreeMap<ObjectId, Usage> = BTreeMap::new();
    visit_exprs(body, &mut |expr| {
        if let ExprKind::Address(object) = expr.kind() {
            usages.entry(*object).or_default().other_uses += 1;
        }
    });
    visit_stmts(body, &mut |stmt| {
        accesses_of(stmt, &mut |access, _| {
            let Some(usage) = usages.get_mut(&access.object()) else { return };
            if usage.pieces.is_empty() {
                usage.span = stmt.span;
            }
            usage.other_uses -= 1;
            usage.is_irregular |=
                offset_of(access).is_none_or(|offset| *usage.pieces.entry(offset).or_insert(access.ty) != access.ty);
        });
        if let StmtKind::Call(call) = &stmt.kind {
            call.reads
                .iter()
                .chain(&call.writes)
                .for_each(|object| usages.entry(*object).or_default().is_irregular = true);
        }
    });
    usages.retain(|_, usage| !usage.pieces.is_empty());
    usages
}

//! Moves code from the tables of one procedure to those of another.

use std::rc::Rc;

use super::{Access, Expr, ExprKind, LabelId, ObjectId, Stmt, StmtKind, VarId, View, visit_stmts_mut};

/// Gives each variable, object and label its new number.
pub trait Rename: Sized {
    fn var(&mut self, var: VarId) -> VarId;

    fn object(&mut self, object: ObjectId) -> ObjectId;

    fn label(&mut self, label: LabelId) -> LabelId {
        label
    }

    fn address(&mut self, object: ObjectId) -> Expr {
        Expr::address(self.object(object))
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        match expr.kind() {
            ExprKind::Var(var) => Expr::var(self.var(*var), expr.ty()),
            ExprKind::Address(object) => self.address(*object),
            ExprKind::Load(access) => {
                let mut access = access.map(&mut |operand| self.expr(operand));
                relocate(&mut access, self);
                Expr::load(access)
            }
            _ => expr.map(&mut |operand| self.expr(operand)),
        }
    }

    fn view(&mut self, view: &View) -> Rc<View> {
        Rc::new(View { object: self.object(view.object), ..view.map(&mut |operand| self.expr(operand)) })
    }

    fn block(&mut self, block: &mut [Stmt]) {
        visit_stmts_mut(block, &mut |stmt| {
            stmt.map_operands(&mut |operand| self.expr(operand));
            match &mut stmt.kind {
                StmtKind::Assign(var, _) => *var = self.var(*var),
                StmtKind::Loop(inner) => inner.counter = self.var(inner.counter),
                StmtKind::Store(access, _) | StmtKind::Prefetch(access) => relocate(access, self),
                StmtKind::Reserve(object, _) | StmtKind::Release(object) => *object = self.object(*object),
                StmtKind::Label(label) | StmtKind::Goto(label) => *label = self.label(*label),
                StmtKind::Call(call) => {
                    call.results.iter_mut().for_each(|var| *var = self.var(*var));
                    call.reads.iter_mut().chain(&mut call.writes).for_each(|object| *object = self.object(*object));
                    for actual in &mut call.actuals {
                        actual.object = self.object(actual.object);
                        actual.descriptor = actual.descriptor.map(|object| self.object(object));
                        actual.section.iter_mut().for_each(|section| relocate(&mut section.first, self));
                    }
                }
                _ => {}
            }
        });
    }
}

fn relocate(access: &mut Access, names: &mut impl Rename) {
    let object = names.object(access.object());
    if object != access.object() {
        Rc::make_mut(&mut access.view).object = object;
    }
}

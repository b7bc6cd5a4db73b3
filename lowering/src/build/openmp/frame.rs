//! Gives a region its own tables of variables and objects, which hold only what it uses.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Locals, VarId, View, visit_stmts_mut};

use crate::build::*;

/// Copies entries from the tables of the procedure in which a region was built.
pub(super) struct Renumbering<'a> {
    from: &'a Locals,
    pub locals: Locals,
    variables: FxHashMap<VarId, VarId>,
    pub objects: FxHashMap<ObjectId, ObjectId>,
}

impl<'a> Renumbering<'a> {
    pub fn new(from: &'a Locals) -> Self {
        let locals = Locals { labels: from.labels, ..Locals::default() };
        Self { from, locals, variables: FxHashMap::default(), objects: FxHashMap::default() }
    }

    pub fn variable(&mut self, id: VarId) -> VarId {
        *self.variables.entry(id).or_insert_with(|| self.locals.new_var(self.from[id].name.clone(), self.from[id].ty))
    }

    fn object(&mut self, id: ObjectId) -> ObjectId {
        *self.objects.entry(id).or_insert_with(|| self.locals.new_object(self.from[id].clone()))
    }

    fn relocated(&mut self, access: Access) -> Access {
        Access { view: Rc::new(View { object: self.object(access.object()), ..(*access.view).clone() }), ..access }
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        match expr.kind() {
            ExprKind::Var(id) => Expr::var(self.variable(*id), expr.ty()),
            ExprKind::Address(id) => Expr::address(self.object(*id)),
            ExprKind::Load(access) => {
                let access = access.map(&mut |operand| self.expr(operand));
                Expr::load(self.relocated(access))
            }
            _ => expr.map(&mut |operand| self.expr(operand)),
        }
    }

    pub fn block(&mut self, block: &mut [Stmt]) {
        visit_stmts_mut(block, &mut |stmt| {
            stmt.map_operands(&mut |operand| self.expr(operand));
            match &mut stmt.kind {
                StmtKind::Assign(id, _) => *id = self.variable(*id),
                StmtKind::Loop(looped) => looped.counter = self.variable(looped.counter),
                StmtKind::Store(access, _) => *access = self.relocated(access.clone()),
                StmtKind::Reserve(id, _) | StmtKind::Release(id) => *id = self.object(*id),
                StmtKind::Call(call) => {
                    call.results.iter_mut().for_each(|id| *id = self.variable(*id));
                    call.reads.iter_mut().chain(&mut call.writes).for_each(|id| *id = self.object(*id));
                }
                _ => {}
            }
        });
    }
}

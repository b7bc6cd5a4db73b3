//! Traversal and rewriting of expressions and statements.

use std::rc::Rc;

use super::{Access, Actual, Dim, Expr, ExprKind, Procedure, Stmt, StmtKind, Type, VarId, View};

impl View {
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let dims = self.dims.iter().flat_map(|dim| [&dim.lower, &dim.stride].into_iter().chain(&dim.extent));
        std::iter::once(&self.base).chain(dims)
    }

    pub fn map(&self, f: &mut impl FnMut(&Expr) -> Expr) -> Self {
        let base = f(&self.base);
        let dim =
            |dim: &Dim| Dim { lower: f(&dim.lower), stride: f(&dim.stride), extent: dim.extent.as_ref().map(&mut *f) };
        Self { base, dims: self.dims.iter().map(dim).collect(), components: self.components.clone(), ..*self }
    }
}

impl Access {
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        self.view.operands().chain(&self.subscripts).chain(&self.mask)
    }

    /// Whether a subscript mentions the variable.
    pub fn moves_with(&self, var: VarId) -> bool {
        self.subscripts.iter().any(|subscript| subscript.mentions(var))
    }

    /// This access with `f` applied to each of its operands.
    pub fn map(&self, f: &mut impl FnMut(&Expr) -> Expr) -> Self {
        let view = self.view.map(f);
        let view = if view == *self.view { self.view.clone() } else { Rc::new(view) };
        Self {
            view,
            subscripts: self.subscripts.iter().map(&mut *f).collect(),
            mask: self.mask.as_ref().map(f),
            ..*self
        }
    }
}

impl Expr {
    pub fn with_value(&self, var: VarId, value: &Self) -> Self {
        self.replace(&mut |part| (part.as_var() == Some(var)).then(|| value.clone()))
    }

    pub fn for_each_operand<'a>(&'a self, f: &mut impl FnMut(&'a Expr)) {
        match self.kind() {
            ExprKind::Load(access) => access.operands().for_each(f),
            ExprKind::Op(_, operands) => operands.iter().for_each(f),
            _ => {}
        }
    }

    /// Visits this expression and all below it, parents first.
    pub fn visit<'a>(&'a self, f: &mut impl FnMut(&'a Expr)) {
        f(self);
        self.for_each_operand(&mut |operand| operand.visit(f));
    }

    /// Whether this expression or one below it passes the test.
    pub fn any(&self, test: &mut impl FnMut(&Expr) -> bool) -> bool {
        test(self)
            || match self.kind() {
                ExprKind::Load(access) => access.operands().any(|operand| operand.any(test)),
                ExprKind::Op(_, operands) => operands.iter().any(|operand| operand.any(test)),
                _ => false,
            }
    }

    pub fn mentions(&self, var: VarId) -> bool {
        self.any(&mut |part| part.as_var() == Some(var))
    }

    /// This expression with `f` applied to each of its operands, folded again if any changed.
    pub fn map(&self, f: &mut impl FnMut(&Expr) -> Expr) -> Self {
        match self.kind() {
            ExprKind::Load(access) => {
                let mapped = access.map(f);
                if mapped == *access { self.clone() } else { Self::load(mapped) }
            }
            ExprKind::Op(op, operands) => {
                let mapped: Vec<_> = operands.iter().map(f).collect();
                if mapped == *operands { self.clone() } else { Self::op(op.clone(), self.ty(), mapped) }
            }
            _ => self.clone(),
        }
    }

    /// Replaces the outermost subexpressions for which `f` has a replacement.
    pub fn replace(&self, f: &mut impl FnMut(&Expr) -> Option<Expr>) -> Self {
        f(self).unwrap_or_else(|| self.map(&mut |operand| operand.replace(f)))
    }
}

impl Procedure {
    /// Whether the type of some value in it passes the test.
    pub fn has_type(&self, test: impl Fn(Type) -> bool) -> bool {
        let mut found = false;
        visit_exprs(&self.body, &mut |expr| found |= test(expr.ty()));
        found
    }
}

impl Stmt {
    /// The statement lists directly inside this statement.
    pub fn blocks(&self) -> impl Iterator<Item = &Vec<Stmt>> {
        match &self.kind {
            StmtKind::If { then: first, otherwise: second, .. } | StmtKind::While { head: first, body: second, .. } => {
                [Some(first), Some(second)]
            }
            StmtKind::Loop(inner) => [Some(&inner.body), None],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Vec<Stmt>> {
        match &mut self.kind {
            StmtKind::If { then: first, otherwise: second, .. } | StmtKind::While { head: first, body: second, .. } => {
                [Some(first), Some(second)]
            }
            StmtKind::Loop(inner) => [Some(&mut inner.body), None],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }

    /// Visits the expressions that this statement itself evaluates, not those of the statements inside it.
    pub fn for_each_operand<'a>(&'a self, f: &mut impl FnMut(&'a Expr)) {
        match &self.kind {
            StmtKind::Assign(_, value) | StmtKind::Reserve(_, value) => f(value),
            StmtKind::If { condition, .. } | StmtKind::While { condition, .. } => f(condition),
            StmtKind::Store(access, value) => std::iter::once(value).chain(access.operands()).for_each(f),
            StmtKind::Prefetch(access) => access.operands().for_each(f),
            StmtKind::Loop(inner) => [&inner.start, &inner.end, &inner.step].into_iter().for_each(f),
            StmtKind::Call(call) => {
                let passed = call.actuals.iter().flat_map(Actual::operands);
                std::iter::once(&call.callee).chain(&call.arguments).chain(passed).for_each(f);
            }
            StmtKind::Return(values) => values.iter().for_each(f),
            StmtKind::Label(_)
            | StmtKind::Goto(_)
            | StmtKind::Release(_)
            | StmtKind::StoreFence
            | StmtKind::Unreachable => {}
        }
    }

    /// Applies `f` to the expressions that this statement itself evaluates.
    pub fn map_operands(&mut self, f: &mut impl FnMut(&Expr) -> Expr) {
        let mut update = |expr: &mut Expr| *expr = f(expr);
        match &mut self.kind {
            StmtKind::Assign(_, value) | StmtKind::Reserve(_, value) => update(value),
            StmtKind::If { condition, .. } | StmtKind::While { condition, .. } => update(condition),
            StmtKind::Store(access, value) => {
                update(value);
                *access = access.map(f);
            }
            StmtKind::Prefetch(access) => *access = access.map(f),
            StmtKind::Loop(inner) => [&mut inner.start, &mut inner.end, &mut inner.step].into_iter().for_each(update),
            StmtKind::Call(call) => {
                std::iter::once(&mut call.callee).chain(&mut call.arguments).for_each(update);
                call.actuals.iter_mut().for_each(|actual| actual.map_operands(f));
            }
            StmtKind::Return(values) => values.iter_mut().for_each(update),
            StmtKind::Label(_)
            | StmtKind::Goto(_)
            | StmtKind::Release(_)
            | StmtKind::StoreFence
            | StmtKind::Unreachable => {}
        }
    }
}

/// Visits every statement at any depth, parents first.
pub fn visit_stmts<'a>(block: &'a [Stmt], f: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        f(stmt);
        stmt.blocks().for_each(|inner| visit_stmts(inner, f));
    }
}

/// Visits every statement at any depth, parents first.
pub fn visit_stmts_mut(block: &mut [Stmt], f: &mut impl FnMut(&mut Stmt)) {
    for stmt in block {
        f(stmt);
        stmt.blocks_mut().for_each(|inner| visit_stmts_mut(inner, f));
    }
}

/// Whether a statement at any depth passes the test.
pub fn any_stmt(block: &[Stmt], test: &mut impl FnMut(&Stmt) -> bool) -> bool {
    block.iter().any(|stmt| test(stmt) || stmt.blocks().any(|inner| any_stmt(inner, test)))
}

/// Visits every subexpression of every statement at any depth.
pub fn visit_exprs<'a>(block: &'a [Stmt], f: &mut impl FnMut(&'a Expr)) {
    visit_stmts(block, &mut |stmt| stmt.for_each_operand(&mut |operand| operand.visit(f)));
}

/// Replaces, at any depth, the outermost subexpressions for which `f` has a replacement.
pub fn replace_exprs(block: &mut [Stmt], f: &mut impl FnMut(&Expr) -> Option<Expr>) {
    visit_stmts_mut(block, &mut |stmt| stmt.map_operands(&mut |operand| operand.replace(f)));
}

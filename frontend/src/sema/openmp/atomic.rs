//! ATOMIC, as one exchange that can be retried, with everything else done before or after it.

use super::directive;
use super::private::assign;
use crate::Span;
use crate::ast::{self, AtomicKind};
use crate::sema::expr::variable_expr;
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;

/// Whether two expressions are the same but for their places in the source.
pub(super) fn alike(a: &Expr, b: &Expr) -> bool {
    fn erase(expr: &mut Expr) {
        expr.span = Span::default();
        expr.children_mut().into_iter().for_each(erase);
    }
    let [mut a, mut b] = [a.clone(), b.clone()];
    erase(&mut a);
    erase(&mut b);
    a == b
}

fn is_same_place(a: &Expr, b: &Expr) -> bool {
    a.as_designator().zip(b.as_designator()).is_some_and(|(a, b)| a.base == b.base) && alike(a, b)
}

fn unconverted(expr: &Expr) -> &Expr {
    if let ExprKind::Convert(operand) = &expr.kind { operand } else { expr }
}

/// The temporaries of one ATOMIC, and the statements that it has come to so far.
struct Steps {
    variables: Vec<VarId>,
    body: Block,
    header: Span,
}

impl Analyzer<'_> {
    pub(super) fn atomic(&mut self, kind: AtomicKind, body: Block, header: Span) -> Result<Stmt> {
        let assignment = |statement: Stmt| match statement.kind {
            StmtKind::Assign(assignment) => Ok(*assignment),
            _ => unsupported(statement.span, "this statement under ATOMIC"),
        };
        let assignments: Vec<_> = body.into_iter().map(assignment).collect::<Result<_>>()?;
        let reads = |read: &Assignment, update: &Assignment| is_same_place(unconverted(&read.value), &update.target);
        let (before, update, after) = match (kind, &assignments[..]) {
            (AtomicKind::Read, [read]) => (Some(read), None, None),
            (AtomicKind::Update | AtomicKind::Write, [update]) => (None, Some(update), None),
            (AtomicKind::Capture, [read, update]) if reads(read, update) => (Some(read), Some(update), None),
            (AtomicKind::Capture, [update, read]) if reads(read, update) => (None, Some(update), Some(read)),
            _ => return error(header, "these are not the statements that this ATOMIC takes"),
        };
        let target = update.map_or_else(|| unconverted(&assignments[0].value), |update| &update.target).clone();
        if target.as_designator().is_none()
            || target.rank > 0
            || target.ty.kind().is_none()
            || target.ty == Type::Character
        {
            return error(target.span, "ATOMIC needs a scalar variable that is a number or a logical");
        }
        let mut steps = Steps { variables: Vec::new(), body: Block::new(), header };
        let seen = self.step_variable(target.ty, &mut steps);
        let mut value = update.map(|update| update.value.clone());
        value.iter_mut().for_each(|value| self.isolate(value, &target, &seen, &mut steps));
        let exchange = Construct::Atomic { target, seen: seen.clone(), value: value.clone() };
        steps.body.push(directive(exchange, Block::new(), header));
        if let Some((read, captured)) = before.zip(Some(seen)).or(after.zip(value)) {
            steps.body.push(assign(read.target.clone(), self.converted(captured, read.target.ty)?));
        }
        Ok(Stmt { kind: StmtKind::Block { variables: steps.variables, body: steps.body }, span: header })
    }

    fn step_variable(&mut self, ty: Type, steps: &mut Steps) -> Expr {
        let name = ast::Name { text: "atomic".to_owned(), span: steps.header };
        let id = self.new_variable(&name, Declared::scalar(ty), Storage::Local);
        steps.variables.push(id);
        variable_expr(&self.program, id, steps.header)
    }

    /// Puts `seen` for `target` in `value`, and evaluates beforehand the parts that do not hold it.
    fn isolate(&mut self, value: &mut Expr, target: &Expr, seen: &Expr, steps: &mut Steps) {
        let mut holds_target = false;
        value.walk(&mut |part| holds_target |= is_same_place(part, target));
        if is_same_place(value, target) {
            *value = seen.clone();
        } else if holds_target {
            value.children_mut().into_iter().for_each(|part| self.isolate(part, target, seen, steps));
        } else if value.as_constant().is_none()
            && value.rank == 0
            && (value.ty.is_numeric() || matches!(value.ty, Type::Logical(_)))
        {
            let held = self.step_variable(value.ty, steps);
            steps.body.push(assign(held.clone(), std::mem::replace(value, held)));
        }
    }
}

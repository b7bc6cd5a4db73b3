//! Intrinsic and defined operators.

use super::Actual;
use crate::Span;
use crate::ast::{self, BinaryOperator, UnaryOperator};
use crate::sema::names::operator_name;
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::{BinaryOp, Comparison, Expr, ExprKind, Type, UnaryOp};

enum Operation {
    Binary(BinaryOp),
    Compare(Comparison),
}

/// The type in which two intrinsic operands are combined.
pub(in crate::sema) fn common_type(left: Type, right: Type) -> Option<Type> {
    Some(match (left, right) {
        (Type::Integer(a), Type::Integer(b)) => Type::Integer(a.max(b)),
        (Type::Logical(a), Type::Logical(b)) => Type::Logical(a.max(b)),
        (Type::Real(a), Type::Real(b)) => Type::Real(a.max(b)),
        (Type::Real(a) | Type::Complex(a), Type::Real(b) | Type::Complex(b)) => Type::Complex(a.max(b)),
        (Type::Integer(_), other) | (other, Type::Integer(_)) if other.is_numeric() => other,
        (Type::Character, Type::Character) => Type::Character,
        _ => return None,
    })
}

/// What the operator means for operands of a common type.
fn intrinsic_operation(operator: &BinaryOperator, ty: Type) -> Option<Operation> {
    let is_logical = matches!(ty, Type::Logical(_));
    let is_ordered = matches!(ty, Type::Integer(_) | Type::Real(_) | Type::Character);
    let (operation, applies) = match operator {
        BinaryOperator::Add => (Operation::Binary(BinaryOp::Add), ty.is_numeric()),
        BinaryOperator::Subtract => (Operation::Binary(BinaryOp::Subtract), ty.is_numeric()),
        BinaryOperator::Multiply => (Operation::Binary(BinaryOp::Multiply), ty.is_numeric()),
        BinaryOperator::Divide => (Operation::Binary(BinaryOp::Divide), ty.is_numeric()),
        BinaryOperator::Power => (Operation::Binary(BinaryOp::Power), ty.is_numeric()),
        BinaryOperator::Concatenate => (Operation::Binary(BinaryOp::Concatenate), ty == Type::Character),
        BinaryOperator::And => (Operation::Binary(BinaryOp::And), is_logical),
        BinaryOperator::Or => (Operation::Binary(BinaryOp::Or), is_logical),
        BinaryOperator::Equivalent => (Operation::Binary(BinaryOp::Eqv), is_logical),
        BinaryOperator::NotEquivalent => (Operation::Binary(BinaryOp::Neqv), is_logical),
        BinaryOperator::Equal => (Operation::Compare(Comparison::Eq), !is_logical),
        BinaryOperator::NotEqual => (Operation::Compare(Comparison::Ne), !is_logical),
        BinaryOperator::Less => (Operation::Compare(Comparison::Lt), is_ordered),
        BinaryOperator::LessEqual => (Operation::Compare(Comparison::Le), is_ordered),
        BinaryOperator::Greater => (Operation::Compare(Comparison::Gt), is_ordered),
        BinaryOperator::GreaterEqual => (Operation::Compare(Comparison::Ge), is_ordered),
        BinaryOperator::Defined(_) => return None,
    };
    applies.then_some(operation)
}

impl<'a> Analyzer<'a> {
    pub(super) fn unary(&mut self, operator: &UnaryOperator, operand: &'a ast::Expr, span: Span) -> Result<Expr> {
        if *operator == UnaryOperator::Minus && matches!(operand.kind, ast::ExprKind::Integer { .. }) {
            return self.integer_literal(operand, "-").map(|literal| Expr { span, ..literal });
        }
        let operand = self.expr(operand)?;
        let (spelling, op, applies) = match operator {
            UnaryOperator::Plus => ("+".to_owned(), UnaryOp::Parentheses, operand.ty.is_numeric()),
            UnaryOperator::Minus => ("-".to_owned(), UnaryOp::Negate, operand.ty.is_numeric()),
            UnaryOperator::Not => (".not.".to_owned(), UnaryOp::Not, matches!(operand.ty, Type::Logical(_))),
            UnaryOperator::Defined(name) => (format!(".{}.", name.text), UnaryOp::Not, false),
        };
        if applies { self.unary_node(op, operand, span) } else { self.defined_operation(spelling, vec![operand], span) }
    }

    pub(in crate::sema) fn unary_node(&self, op: UnaryOp, operand: Expr, span: Span) -> Result<Expr> {
        self.check_operands([&operand])?;
        let (ty, rank) = (operand.ty, operand.rank);
        self.folded(Expr { kind: ExprKind::Unary(op, Box::new(operand)), ty, rank, span })
    }

    pub(super) fn binary(
        &mut self,
        operator: &BinaryOperator,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
        span: Span,
    ) -> Result<Expr> {
        let (left, right) = (self.expr(left)?, self.expr(right)?);
        let ranks_agree = left.rank == right.rank || left.rank == 0 || right.rank == 0;
        let operation = common_type(left.ty, right.ty).and_then(|ty| intrinsic_operation(operator, ty));
        match operation.filter(|_| ranks_agree) {
            Some(Operation::Binary(op)) => self.binary_node(op, left, right, span),
            Some(Operation::Compare(comparison)) => self.comparison(comparison, left, right, span),
            None => self.defined_operation(operator_name(operator), vec![left, right], span),
        }
    }

    /// The operands must have a common type that suits the operation.
    pub(in crate::sema) fn binary_node(&self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let rank = self.check_operands([&left, &right])?;
        let ty = common_type(left.ty, right.ty).unwrap_or(left.ty);
        let keeps_exponent = op == BinaryOp::Power && matches!(right.ty, Type::Integer(_));
        let right = if keeps_exponent { right } else { self.converted(right, ty)? };
        let kind = ExprKind::Binary(op, Box::new(self.converted(left, ty)?), Box::new(right));
        self.folded(Expr { kind, ty, rank, span })
    }

    pub(in crate::sema) fn comparison(
        &self,
        comparison: Comparison,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Result<Expr> {
        let rank = self.check_operands([&left, &right])?;
        let ty = common_type(left.ty, right.ty).unwrap_or(left.ty);
        let kind =
            ExprKind::Compare(comparison, Box::new(self.converted(left, ty)?), Box::new(self.converted(right, ty)?));
        self.folded(Expr { kind, ty: self.default_logical(), rank, span })
    }

    fn defined_operation(&mut self, spelling: String, operands: Vec<Expr>, span: Span) -> Result<Expr> {
        let name = ast::Name { text: spelling, span };
        let actuals: Vec<_> = operands.into_iter().map(Actual::positional).collect();
        if let Some(bound) = self.bound_operation(&name.text, &actuals, span)? {
            return self.bound_function(bound, &name, span);
        }
        let (generics, unknown) = self.lookup_all(&name)?;
        if let Some(specific) = self.choose_specific(&generics, &actuals, span)? {
            return self.function_call(specific, &name, actuals, span);
        }
        unknown.map(|symbol| self.entity_at(symbol, &name)).transpose()?;
        let types: Vec<_> = actuals.iter().map(|actual| actual.value.ty).collect();
        if name.text == ".neqv." && types.iter().all(|ty| matches!(ty, Type::Integer(_))) {
            return unsupported(span, "a logical operator on integers");
        }
        let operands: Vec<_> = actuals.iter().map(|actual| self.describe(&actual.value)).collect();
        error(span, format!("`{}` is not defined for {}", name.text, operands.join(" and ")))
    }

    /// Its type and rank, for a message.
    pub(in crate::sema) fn describe(&self, expr: &Expr) -> String {
        let name = self.type_name(expr.ty);
        if expr.rank == 0 { name } else { format!("{name} of rank {}", expr.rank) }
    }
}

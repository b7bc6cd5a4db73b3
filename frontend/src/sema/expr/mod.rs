//! Types expressions.

mod arguments;
mod bound;
mod call;
mod constructor;
mod designator;
mod generic;
mod literal;
mod operator;
mod shape;
mod statement_function;

use super::{Analyzer, Failure, Result, error, unsupported};
use crate::typed::*;
use crate::{Span, ast};

pub(super) use arguments::{Actual, match_keywords};
pub(super) use designator::extended;
pub(super) use operator::common_type;

/// A constant for a bound, a length or a dimension.
pub(super) fn integer(value: i64, span: Span) -> Expr {
    scalar(Value::Integer(value), Type::Integer(8), span)
}

pub(super) fn scalar(value: Value, ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Constant(value), ty, rank: 0, span }
}

pub(super) fn variable_expr(program: &Program, base: VarId, span: Span) -> Expr {
    let declared = &program[base].declared;
    Expr {
        kind: ExprKind::Designator(Designator { base, path: Vec::new() }),
        ty: declared.ty,
        rank: declared.rank(),
        span,
    }
}

impl<'a> Analyzer<'a> {
    /// An expression that has a value.
    pub(super) fn expr(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let expr = self.actual_value(expr)?;
        self.data_value(expr)
    }

    pub(super) fn data_value(&self, expr: Expr) -> Result<Expr> {
        match expr.ty {
            Type::Procedure(_) => error(expr.span, "a value is needed here, not a procedure"),
            _ if expr.is_null() => error(expr.span, "NULL() has no value"),
            _ if expr.as_designator().is_some() => self.folded(expr),
            _ => Ok(expr),
        }
    }

    /// What may be an actual argument: also a procedure, or NULL() with no type yet. An element of a named
    /// constant stays a designator, since it may stand for the rest of the array.
    pub(super) fn actual_value(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let value = self.object(expr)?;
        self.require_supported(&value)?;
        self.folded_if_whole(value)
    }

    /// As [`Self::actual_value`], where only the place and bounds of a record matter, so that it may be of any type.
    pub(super) fn located_value(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let value = self.object(expr)?;
        match self.require_supported(&value) {
            Err(failure @ Failure::Unsupported(_)) if value.as_designator().is_some() => self.report(failure),
            checked => return checked.and_then(|()| self.folded_if_whole(value)),
        }
        Ok(value)
    }

    /// As [`Self::actual_value`], for a procedure of the user's, which is only lent a variable.
    pub(super) fn lent_value(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let value = self.object(expr)?;
        self.require_lendable(&value)?;
        self.folded_if_whole(value)
    }

    pub(super) fn require_lendable(&self, value: &Expr) -> Result<()> {
        let is_plain = |part: &Designator| {
            let is_constant = self.program[part.base].storage == Storage::Constant;
            value.rank == 0 && !is_constant && self.has_known_layout(part.last_entity(&self.program))
        };
        if value.as_designator().is_some_and(is_plain) { Ok(()) } else { self.require_supported(value) }
    }

    fn folded_if_whole(&self, value: Expr) -> Result<Expr> {
        let is_element = matches!(value.as_designator(), Some(Designator { path, .. }) if !path.is_empty());
        if is_element || value.as_designator().is_none() { Ok(value) } else { self.folded(value) }
    }

    /// An expression or designator, the storage of whose last part may be outside the subset.
    pub(super) fn object(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let span = expr.span;
        match &expr.kind {
            ast::ExprKind::Name(name) => self.name(name),
            ast::ExprKind::Apply { base, arguments } => self.apply(base, arguments, span),
            ast::ExprKind::Component { base, name } => self.component_of(base, name, span),
            ast::ExprKind::Parenthesized(inner) => {
                let inner = self.expr(inner)?;
                self.require_monomorphic(&inner, "in parentheses")?;
                self.unary_node(UnaryOp::Parentheses, inner, span)
            }
            ast::ExprKind::Unary(operator, operand) => self.unary(operator, operand, span),
            ast::ExprKind::Binary(operator, left, right) => self.binary(operator, left, right, span),
            ast::ExprKind::Constructor { type_spec, items } => {
                self.array_constructor(type_spec.as_deref(), items, span)
            }
            ast::ExprKind::ImpliedDo(_) => error(span, "an implied DO cannot stand here"),
            ast::ExprKind::Unsupported { construct, .. } => unsupported(span, *construct),
            _ => self.literal(expr),
        }
    }

    /// Checks a designator once all its parts are in place.
    pub(super) fn require_supported(&self, expr: &Expr) -> Result<()> {
        self.require_one_array_part(expr)?;
        let of_entity = expr.as_designator().and_then(|part| part.last_entity(&self.program).unsupported.as_ref());
        let of_type = if let Type::Record(record) = expr.ty { self.program[record].unsupported.as_ref() } else { None };
        of_entity.or(of_type).map_or(Ok(()), |construct| unsupported(expr.span, construct))
    }

    /// A designator, unfolded.
    pub(super) fn variable(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let value = self.object(expr)?;
        self.require_supported(&value)?;
        match &value.kind {
            ExprKind::Designator(_) => Ok(value),
            ExprKind::Call(call) if self.returns_pointer(call) => {
                unsupported(expr.span, "a function call as a variable")
            }
            _ => error(expr.span, "a variable is needed here"),
        }
    }

    pub(super) fn returns_pointer(&self, call: &Call) -> bool {
        let result = self.program[call.interface].result;
        result.is_some_and(|result| self.program[result].declared.indirection == Indirection::Pointer)
    }

    pub(super) fn require_scalar(&self, expr: &Expr) -> Result<()> {
        if expr.rank == 0 { Ok(()) } else { error(expr.span, "a scalar is needed here, not an array") }
    }

    pub(super) fn wrong_type<T>(&self, expr: &Expr, needed: &str) -> Result<T> {
        error(expr.span, format!("{needed} is needed here, not {}", self.type_name(expr.ty)))
    }

    pub(super) fn integers(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let expr = self.expr(expr)?;
        if matches!(expr.ty, Type::Integer(_)) { Ok(expr) } else { self.wrong_type(&expr, "an integer") }
    }

    pub(super) fn scalar_integer(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let expr = self.integers(expr)?;
        self.require_scalar(&expr).map(|()| expr)
    }

    pub(super) fn logicals(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let expr = self.expr(expr)?;
        if matches!(expr.ty, Type::Logical(_)) { Ok(expr) } else { self.wrong_type(&expr, "a logical") }
    }

    pub(super) fn condition(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let expr = self.logicals(expr)?;
        self.require_scalar(&expr).map(|()| expr)
    }

    pub(super) fn constant_integer(&mut self, expr: &'a ast::Expr) -> Result<i64> {
        let expr = self.scalar_integer(expr)?;
        Ok(self.constant(&expr)?.as_integer().unwrap_or_default())
    }

    /// `expr` as assignment would convert it to `ty`.
    pub(super) fn value_for(&mut self, ty: Type, expr: &'a ast::Expr) -> Result<Expr> {
        if matches!(expr.kind, ast::ExprKind::Boz { .. }) {
            return self.bits_as(&self.boz(expr)?, ty);
        }
        let value = self.expr(expr)?;
        self.converted(value, ty)
    }

    pub(super) fn is_convertible(&self, from: Type, to: Type) -> bool {
        (from.is_numeric() && to.is_numeric())
            || matches!((from, to), (Type::Logical(_), Type::Logical(_)))
            || self.same_type(from, to)
    }

    pub(super) fn converted(&self, expr: Expr, ty: Type) -> Result<Expr> {
        let (rank, span) = (expr.rank, expr.span);
        match (expr.ty, ty) {
            (from, _) if self.same_type(from, ty) => Ok(Expr { ty, ..expr }),
            (from, _) if self.is_convertible(from, ty) => {
                self.folded(Expr { kind: ExprKind::Convert(Box::new(expr)), ty, rank, span })
            }
            (Type::Integer(_), Type::Logical(_)) | (Type::Logical(_), Type::Integer(_)) => {
                unsupported(span, "conversion between integer and logical")
            }
            (_, Type::Opaque) => Err(super::Failure::Reported),
            (from, _) => error(span, format!("cannot convert {} to {}", self.type_name(from), self.type_name(ty))),
        }
    }
}

impl Expr {
    pub(super) fn is_null(&self) -> bool {
        self.as_constant() == Some(&Value::Null)
    }
}

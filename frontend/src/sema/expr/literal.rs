//! Literal constants.

use super::scalar;
use crate::ast::{self, ExponentLetter};
use crate::sema::fold::{from_bytes, integer_range};
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::{Expr, Type, Value};

impl<'a> Analyzer<'a> {
    pub(super) fn literal(&mut self, literal: &'a ast::Expr) -> Result<Expr> {
        let span = literal.span;
        let (value, ty) = match &literal.kind {
            ast::ExprKind::Integer { .. } => return self.integer_literal(literal, ""),
            ast::ExprKind::Real { text, exponent, kind } => {
                let default = match exponent {
                    ExponentLetter::E => self.real_kind(),
                    ExponentLetter::D => self.double_kind(span)?,
                    ExponentLetter::Q => return unsupported(span, "real(kind=16)"),
                };
                let ty = self.kinded(Type::Real(default), kind.as_deref())?;
                let value = if ty == Type::Real(4) { text.parse::<f32>().map(f64::from) } else { text.parse() };
                match value {
                    Ok(value) if value.is_finite() => (Value::Real(value), ty),
                    _ => return error(span, format!("this number is too large for {}", self.type_name(ty))),
                }
            }
            ast::ExprKind::Logical { value, kind } => {
                (Value::Logical(*value), self.kinded(self.default_logical(), kind.as_deref())?)
            }
            ast::ExprKind::Character { bytes, kind } => {
                (Value::Character(bytes[..].into()), self.kinded(Type::Character, kind.as_deref())?)
            }
            ast::ExprKind::Complex(re, im) => self.complex_literal(re, im)?,
            _ => return unsupported(span, "a BOZ constant in this place"),
        };
        Ok(scalar(value, ty, span))
    }

    /// With its sign, since the most negative integer of a kind has no positive counterpart.
    pub(super) fn integer_literal(&mut self, literal: &'a ast::Expr, sign: &str) -> Result<Expr> {
        let ast::ExprKind::Integer { digits, kind } = &literal.kind else { return self.literal(literal) };
        let ty = self.kinded(self.default_integer(), kind.as_deref())?;
        match format!("{sign}{digits}").parse() {
            Ok(value) if integer_range(ty.kind().unwrap_or(8)).contains(&value) => {
                Ok(scalar(Value::Integer(value), ty, literal.span))
            }
            _ => error(literal.span, format!("this number is too large for {}", self.type_name(ty))),
        }
    }

    fn complex_literal(&mut self, re: &'a ast::Expr, im: &'a ast::Expr) -> Result<(Value, Type)> {
        let parts = [self.expr(re)?, self.expr(im)?];
        let real_kinds = parts.iter().filter_map(|part| if let Type::Real(kind) = part.ty { Some(kind) } else { None });
        let kind = real_kinds.max().unwrap_or(self.real_kind());
        let [re, im] = parts.map(|part| {
            let span = part.span;
            match self.constant(&self.converted(part, Type::Real(kind))?)? {
                Value::Real(value) => Ok(value),
                _ => error(span, "a scalar is needed here, not an array"),
            }
        });
        Ok((Value::Complex(re?, im?), Type::Complex(kind)))
    }

    /// The bits of a BOZ constant as an `integer(8)`, until [`Self::bits_as`] gives them their type.
    pub(super) fn boz(&self, literal: &ast::Expr) -> Result<Expr> {
        let bits = match &literal.kind {
            ast::ExprKind::Boz { radix, digits } => u64::from_str_radix(digits, *radix).ok(),
            _ => None,
        };
        let Some(bits) = bits else { return unsupported(literal.span, "a BOZ constant of more than 64 bits") };
        Ok(super::integer(bits as i64, literal.span))
    }

    pub(in crate::sema) fn bits_as(&self, boz: &Expr, ty: Type) -> Result<Expr> {
        let (Type::Integer(kind) | Type::Real(kind)) = ty else {
            return unsupported(boz.span, "a BOZ constant in this place");
        };
        let bytes = boz.as_integer().unwrap_or_default().to_le_bytes();
        let value = from_bytes(&bytes[..kind.into()], ty).map_err(|fault| fault.at(boz.span))?;
        Ok(scalar(value, ty, boz.span))
    }
}

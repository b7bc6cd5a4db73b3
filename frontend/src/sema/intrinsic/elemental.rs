//! Elemental intrinsic functions.

use super::table::{Class, Model, Rewrite, Yields};
use super::{Arguments, inquiry::model_value};
use crate::Span;
use crate::sema::expr::{common_type, integer, scalar};
use crate::sema::fold::integer_range;
use crate::sema::{Analyzer, Result, unsupported};
use crate::typed::{BinaryOp, Comparison, Elemental, Expr, ExprKind, Type, UnaryOp, Value};

impl Analyzer<'_> {
    pub(in crate::sema) fn elemental_node(
        &self,
        function: Elemental,
        operands: Vec<Expr>,
        ty: Type,
        span: Span,
    ) -> Result<Expr> {
        let rank = self.check_operands(&operands)?;
        self.folded(Expr { kind: ExprKind::Elemental(function, operands), ty, rank, span })
    }

    /// The result has the type of the first operand.
    pub(super) fn apply_elemental<const N: usize>(
        &self,
        function: Elemental,
        operands: [Expr; N],
        span: Span,
    ) -> Result<Expr> {
        let ty = operands[0].ty;
        self.elemental_node(function, operands.into(), ty, span)
    }

    fn yielded(&self, yields: Yields, first: Type, span: Span) -> Result<Type> {
        Ok(match (yields, first) {
            (Yields::Magnitude, Type::Complex(kind)) => Type::Real(kind),
            (Yields::Same | Yields::Magnitude, _) => first,
            (Yields::Integer, _) => self.default_integer(),
            (Yields::Real, _) => Type::Real(self.real_kind()),
            (Yields::Double, _) => Type::Real(self.double_kind(span)?),
            (Yields::Logical, _) => self.default_logical(),
            (Yields::Character, _) => Type::Character,
        })
    }

    /// Brings operands of one type to the largest of their kinds, as the hosts do.
    fn unified(&self, operands: impl Iterator<Item = Expr>, class: Class) -> Result<Vec<Expr>> {
        let operands: Vec<_> = operands.map(|operand| self.of_class(operand, class)).collect::<Result<_>>()?;
        let mut ty = operands[0].ty;
        for operand in &operands {
            if std::mem::discriminant(&operand.ty) != std::mem::discriminant(&ty) {
                return self.wrong_type(operand, &self.type_name(ty));
            }
            ty = common_type(ty, operand.ty).unwrap_or(ty);
        }
        operands.into_iter().map(|operand| self.converted(operand, ty)).collect()
    }

    pub(super) fn uniform(
        &self,
        function: Elemental,
        class: Class,
        yields: Yields,
        arguments: &mut Arguments,
    ) -> Result<Expr> {
        let span = arguments.span;
        let is_logical = |ty| matches!(ty, Type::Logical(_));
        if class == Class::Integer && arguments.slots.iter().flatten().all(|actual| is_logical(actual.value.ty)) {
            return unsupported(span, "a bit intrinsic on logicals");
        }
        let first = arguments.next()?;
        let first_type = first.ty;
        if first_type == Type::Character && matches!(function, Elemental::Max | Elemental::Min) {
            return unsupported(span, "MAX or MIN of characters");
        }
        let wanted = self.result_type(self.yielded(yields, first_type, span)?, arguments)?;
        let others: Vec<_> = arguments.rest().collect();
        if let Some(optional) = others.iter().skip(1).find(|other| self.may_be_absent(other))
            && (optional.rank > 0 || others.iter().any(|other| other.ty != first_type))
        {
            return unsupported(
                optional.span,
                "an OPTIONAL array, or an OPTIONAL dummy of another kind, in MAX or MIN",
            );
        }
        let has_one = others.is_empty();
        let operands = self.unified(std::iter::once(first).chain(others), class)?;
        let own = if yields == Yields::Magnitude { self.yielded(yields, first_type, span)? } else { operands[0].ty };
        let result = self.elemental_node(function, operands, own, span)?;
        let keeps_first = has_one || yields != Yields::Same || function == Elemental::Sign;
        if keeps_first { self.converted(result, wanted) } else { Ok(result) }
    }

    pub(super) fn mixed(
        &self,
        function: Elemental,
        classes: &[Class],
        yields: Yields,
        arguments: &mut Arguments,
    ) -> Result<Expr> {
        let span = arguments.span;
        let first = arguments.next()?;
        let ty = self.result_type(self.yielded(yields, first.ty, span)?, arguments)?;
        let last = match function {
            Elemental::Ishftc => {
                let width = integer(8 * i64::from(first.ty.kind().unwrap_or_default()), span);
                Some(self.or_default(arguments.named("size"), width)?)
            }
            Elemental::Index | Elemental::Scan | Elemental::Verify => {
                let forward = scalar(Value::Logical(false), self.default_logical(), span);
                Some(self.or_default(arguments.named("back"), forward)?)
            }
            _ => None,
        };
        let operands = std::iter::once(first).chain(arguments.rest()).chain(last).zip(classes);
        let mut operands: Vec<_> =
            operands.map(|(operand, &class)| self.of_class(operand, class)).collect::<Result<_>>()?;
        if matches!(function, Elemental::Dshiftl | Elemental::Dshiftr) {
            operands[1] = self.converted(operands[1].clone(), ty)?;
        }
        self.elemental_node(function, operands, ty, span)
    }

    pub(super) fn conversion(&self, class: Class, yields: Yields, arguments: &mut Arguments) -> Result<Expr> {
        let span = arguments.span;
        let is_boz = arguments.slots[0].as_ref().is_some_and(|actual| actual.is_boz);
        let operand = self.of_class(arguments.next()?, class)?;
        if is_boz && class != Class::Numeric {
            return unsupported(span, "a BOZ constant in this place");
        }
        let keeps_kind = matches!(operand.ty, Type::Complex(_));
        let yields = if yields == Yields::Magnitude && !keeps_kind { Yields::Real } else { yields };
        let ty = self.result_type(self.yielded(yields, operand.ty, span)?, arguments)?;
        if is_boz { self.bits_as(&operand, ty) } else { self.value_of_type(operand, ty, span) }
    }

    /// A conversion that changes nothing must still not hand on a variable.
    fn value_of_type(&self, operand: Expr, ty: Type, span: Span) -> Result<Expr> {
        self.require_known_size(&operand)?;
        let converted = self.converted(operand, ty)?;
        match converted.kind {
            ExprKind::Designator(_) | ExprKind::Call(_) => self.unary_node(UnaryOp::Parentheses, converted, span),
            _ => Ok(Expr { span, ..converted }),
        }
    }

    pub(super) fn make_complex(&self, yields: Yields, arguments: &mut Arguments) -> Result<Expr> {
        let span = arguments.span;
        let part = self.result_type(self.yielded(yields, Type::Opaque, span)?, arguments)?;
        let ty = Type::Complex(part.kind().unwrap_or_default());
        let re = arguments.next()?;
        match arguments.named("y") {
            None => self.value_of_type(self.of_class(re, Class::Numeric)?, ty, span),
            Some(im) => {
                let im = self.or_default(Some(im), integer(0, span))?;
                let [re, im] = [re, im].map(|operand| self.converted(self.of_class(operand, Class::Ordered)?, part));
                self.elemental_node(Elemental::Complex, vec![re?, im?], ty, span)
            }
        }
    }

    /// Integers compare as unsigned, which is as signed once their top bits are flipped.
    pub(super) fn comparing(&self, comparison: Comparison, class: Class, arguments: &mut Arguments) -> Result<Expr> {
        let span = arguments.span;
        let (left, right) = (self.of_class(arguments.next()?, class)?, self.of_class(arguments.next()?, class)?);
        match left.ty {
            _ if left.ty != right.ty => unsupported(span, "a bitwise comparison of different kinds"),
            Type::Integer(kind) => {
                let top = scalar(Value::Integer(*integer_range(kind).start()), left.ty, span);
                let [left, right] =
                    [left, right].map(|bits| self.apply_elemental(Elemental::Ieor, [bits, top.clone()], span));
                self.comparison(comparison, left?, right?, span)
            }
            _ => self.comparison(comparison, left, right, span),
        }
    }

    pub(super) fn rewritten(&self, rewrite: Rewrite, arguments: &mut Arguments) -> Result<Expr> {
        let span = arguments.span;
        let mut next = |class| self.of_class(arguments.next()?, class);
        match rewrite {
            Rewrite::Merge => {
                let (yes, no, mask) = (next(Class::Any)?, next(Class::Any)?, next(Class::Logical)?);
                if !self.same_type(yes.ty, no.ty) {
                    return self.wrong_type(&no, &self.type_name(yes.ty));
                }
                self.apply_elemental(Elemental::Merge, [yes, no, mask], span)
            }
            Rewrite::Dprod => {
                let ty = Type::Real(self.double_kind(span)?);
                let (x, y) = (self.converted(next(Class::Real)?, ty)?, self.converted(next(Class::Real)?, ty)?);
                self.binary_node(BinaryOp::Multiply, x, y, span)
            }
            Rewrite::Poppar => {
                let ty = self.default_integer();
                let count = self.elemental_node(Elemental::Popcnt, vec![next(Class::Integer)?], ty, span)?;
                self.apply_elemental(Elemental::Iand, [count, scalar(Value::Integer(1), ty, span)], span)
            }
            Rewrite::Maskl | Rewrite::Maskr => {
                let count = next(Class::Integer)?;
                let ones = scalar(Value::Integer(-1), self.result_type(self.default_integer(), arguments)?, span);
                let shift = if matches!(rewrite, Rewrite::Maskl) { Elemental::Shiftr } else { Elemental::Shiftl };
                self.apply_elemental(Elemental::Not, [self.apply_elemental(shift, [ones, count], span)?], span)
            }
            Rewrite::MergeBits => {
                let operands = self.unified(arguments.rest(), Class::Integer)?;
                self.merge_bits(operands[0].clone(), operands[1].clone(), operands[2].clone(), span)
            }
            Rewrite::IsFinite => {
                let x = next(Class::Real)?;
                let huge = scalar(model_value(Model::Huge, x.ty), x.ty, span);
                self.comparison(Comparison::Le, self.apply_elemental(Elemental::Abs, [x], span)?, huge, span)
            }
            Rewrite::Unordered => {
                let mut is_nan =
                    || self.elemental_node(Elemental::IsNan, vec![next(Class::Real)?], self.default_logical(), span);
                self.binary_node(BinaryOp::Or, is_nan()?, is_nan()?, span)
            }
        }
    }

    /// The bits of `ones` where `mask` has a one, and of `zeros` elsewhere.
    pub(super) fn merge_bits(&self, ones: Expr, zeros: Expr, mask: Expr, span: Span) -> Result<Expr> {
        let inverse = self.apply_elemental(Elemental::Not, [mask.clone()], span)?;
        let ones = self.apply_elemental(Elemental::Iand, [ones, mask], span)?;
        let zeros = self.apply_elemental(Elemental::Iand, [zeros, inverse], span)?;
        self.apply_elemental(Elemental::Ior, [ones, zeros], span)
    }
}

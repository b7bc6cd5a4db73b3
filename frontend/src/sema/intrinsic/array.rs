//! Reductions and the other transformational intrinsics.

use super::Arguments;
use super::table::Class;
use crate::sema::expr::{common_type, integer, scalar};
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;

/// The arguments, type and rank of a call.
type Canonical = (Vec<Option<Expr>>, Type, u8);

impl Analyzer<'_> {
    pub(super) fn array_of(&self, expr: Expr, class: Class) -> Result<Expr> {
        if expr.rank == 0 {
            return error(expr.span, "an array is needed here, not a scalar");
        }
        self.of_class(expr, class)
    }

    /// An array whose elements are all read.
    fn whole_array(&self, expr: Expr, class: Class) -> Result<Expr> {
        self.require_known_size(&expr)?;
        self.array_of(expr, class)
    }

    fn of_rank(&self, expr: Expr, rank: u8, class: Class) -> Result<Expr> {
        self.check_conforms(&vec![None; rank.into()], &expr)?;
        self.array_of(expr, class)
    }

    fn conforming(&self, shape: &[Option<i64>], expr: Expr, class: Class) -> Result<Expr> {
        self.check_conforms(shape, &expr)?;
        self.of_class(expr, class)
    }

    fn typed_like(&self, expr: Expr, ty: Type) -> Result<Expr> {
        if self.same_type(expr.ty, ty) { Ok(Expr { ty, ..expr }) } else { self.wrong_type(&expr, &self.type_name(ty)) }
    }

    /// Both operands in the type in which an operator would combine them.
    fn in_common_type(&self, left: Expr, right: Expr) -> Result<(Expr, Expr)> {
        let Some(ty) = common_type(left.ty, right.ty) else { return self.wrong_type(&right, &self.type_name(left.ty)) };
        Ok((self.converted(left, ty)?, self.converted(right, ty)?))
    }

    pub(super) fn reduction(&self, op: Reduction, class: Class, arguments: &mut Arguments) -> Result<Expr> {
        let array = arguments.next()?;
        let orders_text = class == Class::Ordered && array.ty == Type::Character;
        let mut array = self.whole_array(array, if orders_text { Class::Character } else { class })?;
        let mut value = arguments.named("value").map(|value| self.scalar_of(value, Class::Any)).transpose()?;
        if let Some(sought) = value.take() {
            let (widened, sought) = self.in_common_type(array, sought)?;
            (array, value) = (widened, Some(sought));
        }
        let shape = array.static_shape(&self.program);
        let dim = self.dim(array.rank, arguments)?;
        let mask = arguments.named("mask").map(|mask| self.conforming(&shape, mask, Class::Logical)).transpose()?;
        let back = arguments.named("back").map(|back| self.scalar_of(back, Class::Logical)).transpose()?;
        let is_location = matches!(op, Reduction::Maxloc | Reduction::Minloc | Reduction::Findloc);
        let ty = if is_location || op == Reduction::Count {
            self.result_type(self.default_integer(), arguments)?
        } else {
            array.ty
        };
        let rank = if dim.is_some() { array.rank - 1 } else { is_location.into() };
        let kind = ExprKind::Reduce(Box::new(Reduce { op, array, dim, mask, value, back }));
        self.folded(Expr { kind, ty, rank, span: arguments.span })
    }

    fn factors(&self, arguments: &mut Arguments) -> Result<(Expr, Expr)> {
        let left = arguments.next()?;
        let class = if matches!(left.ty, Type::Logical(_)) { Class::Logical } else { Class::Numeric };
        self.in_common_type(self.whole_array(left, class)?, self.whole_array(arguments.next()?, class)?)
    }

    pub(super) fn dot_product(&self, arguments: &mut Arguments) -> Result<Expr> {
        let span = arguments.span;
        let conjugates = arguments.slots[0].as_ref().is_some_and(|left| matches!(left.value.ty, Type::Complex(_)));
        let (left, right) = self.factors(arguments)?;
        let (ty, left) = (left.ty, self.of_rank(left, 1, Class::Any)?);
        let left = if conjugates { self.apply_elemental(Elemental::Conjg, [left], span)? } else { left };
        let (product, op) =
            if ty.is_numeric() { (BinaryOp::Multiply, Reduction::Sum) } else { (BinaryOp::And, Reduction::Any) };
        let array = self.binary_node(product, left, right, span)?;
        let reduce = Reduce { op, array, dim: None, mask: None, value: None, back: None };
        self.folded(Expr { kind: ExprKind::Reduce(Box::new(reduce)), ty, rank: 0, span })
    }

    pub(super) fn array_function(&self, function: ArrayFunction, arguments: &mut Arguments) -> Result<Expr> {
        let (operands, ty, rank) = match function {
            ArrayFunction::Matmul => self.matmul(arguments)?,
            ArrayFunction::Transpose => like_first(vec![Some(self.of_rank(arguments.next()?, 2, Class::Any)?)], 2),
            ArrayFunction::Spread => self.spread(arguments)?,
            ArrayFunction::Reshape => self.reshape(arguments)?,
            ArrayFunction::Cshift | ArrayFunction::Eoshift => self.shift(function, arguments)?,
            ArrayFunction::Pack => self.pack(arguments)?,
            ArrayFunction::Unpack => self.unpack(arguments)?,
            ArrayFunction::Transfer => self.transfer(arguments)?,
            ArrayFunction::Trim | ArrayFunction::Repeat => {
                let operands = arguments.rest().zip([Class::Character, Class::Integer]);
                like_first(
                    operands.map(|(operand, class)| self.scalar_of(operand, class).map(Some)).collect::<Result<_>>()?,
                    0,
                )
            }
        };
        self.folded(Expr { kind: ExprKind::ArrayFunction(function, operands), ty, rank, span: arguments.span })
    }

    fn matmul(&self, arguments: &mut Arguments) -> Result<Canonical> {
        let (a, b) = self.factors(arguments)?;
        if !matches!((a.rank, b.rank), (2, 1 | 2) | (1, 2)) {
            return error(arguments.span, "MATMUL takes two matrices, or a matrix and a vector");
        }
        let inner = (a.static_shape(&self.program)[usize::from(a.rank) - 1], b.static_shape(&self.program)[0]);
        if let (Some(columns), Some(rows)) = inner
            && columns != rows
        {
            return error(arguments.span, format!("MATMUL is given {columns} column(s) but {rows} row(s)"));
        }
        let rank = a.rank + b.rank - 2;
        Ok(like_first(vec![Some(a), Some(b)], rank))
    }

    fn spread(&self, arguments: &mut Arguments) -> Result<Canonical> {
        let source = self.of_class(arguments.next()?, Class::Any)?;
        self.require_known_size(&source)?;
        let rank = source.rank + 1;
        if rank > 15 {
            return error(arguments.span, "the result would have more than 15 dimensions");
        }
        let dim = self.dim(rank, arguments)?;
        Ok(like_first(vec![Some(source), dim, Some(self.scalar_of(arguments.next()?, Class::Integer)?)], rank))
    }

    fn reshape(&self, arguments: &mut Arguments) -> Result<Canonical> {
        let source = self.whole_array(arguments.next()?, Class::Any)?;
        let shape = self.constant_if_possible(self.of_rank(arguments.next()?, 1, Class::Integer)?);
        let Some(rank @ 1..=15) = shape.static_size(&self.program) else {
            return error(shape.span, "SHAPE must have a constant size, from 1 to 15");
        };
        let pad = arguments
            .named("pad")
            .map(|pad| self.typed_like(self.whole_array(pad, Class::Any)?, source.ty))
            .transpose()?;
        let order = arguments.named("order").map(|order| self.of_rank(order, 1, Class::Integer)).transpose()?;
        let order =
            order.map(|order| self.check_conforms(&[Some(rank)], &order).map(|()| self.constant_if_possible(order)));
        if let Some(extents) = shape.as_constant().map(Value::integers) {
            let needed = extents.iter().fold(1i64, |count, &extent| count.saturating_mul(extent));
            let is_short = pad.is_none() && source.static_size(&self.program).is_some_and(|size| size < needed);
            if is_short || extents.iter().any(|&extent| extent < 0) {
                return error(shape.span, "the source does not fill this shape");
            }
        }
        Ok(like_first(vec![Some(source), Some(shape), pad, order.transpose()?], rank as u8))
    }

    fn shift(&self, function: ArrayFunction, arguments: &mut Arguments) -> Result<Canonical> {
        let span = arguments.span;
        let array = self.whole_array(arguments.next()?, Class::Any)?;
        let (ty, rank, lines) = (array.ty, array.rank, vec![None; usize::from(array.rank) - 1]);
        let shift = self.conforming(&lines, arguments.next()?, Class::Integer)?;
        let dim = self.or_default(self.dim(rank, arguments)?, integer(1, span))?;
        let mut operands = vec![Some(array), Some(shift), Some(dim)];
        if function == ArrayFunction::Eoshift {
            let given = arguments
                .named("boundary")
                .map(|given| self.typed_like(self.conforming(&lines, given, Class::Any)?, ty));
            let boundary = match (given.transpose()?, ty) {
                (None, Type::Record(_)) => return error(span, "EOSHIFT of a derived type needs a boundary"),
                (Some(given), Type::Record(_)) if self.may_be_absent(&given) => {
                    return unsupported(given.span, "an OPTIONAL boundary of a derived type");
                }
                (None, Type::Logical(_)) => Some(scalar(Value::Logical(false), ty, span)),
                (None, _) if ty.is_numeric() => Some(self.converted(integer(0, span), ty)?),
                (given, _) => given,
            };
            operands.insert(2, boundary);
        }
        Ok((operands, ty, rank))
    }

    fn pack(&self, arguments: &mut Arguments) -> Result<Canonical> {
        let array = self.whole_array(arguments.next()?, Class::Any)?;
        let mask = self.conforming(&array.static_shape(&self.program), arguments.next()?, Class::Logical)?;
        let vector =
            arguments.named("vector").map(|vector| self.typed_like(self.of_rank(vector, 1, Class::Any)?, array.ty));
        let vector = vector.transpose()?;
        Ok(like_first(vec![Some(array), Some(mask), vector], 1))
    }

    fn unpack(&self, arguments: &mut Arguments) -> Result<Canonical> {
        let vector = self.of_rank(arguments.next()?, 1, Class::Any)?;
        let mask = self.whole_array(arguments.next()?, Class::Logical)?;
        let field = self.conforming(&mask.static_shape(&self.program), arguments.next()?, Class::Any)?;
        let (rank, field) = (mask.rank, self.typed_like(field, vector.ty)?);
        Ok(like_first(vec![Some(vector), Some(mask), Some(field)], rank))
    }

    fn transfer(&self, arguments: &mut Arguments) -> Result<Canonical> {
        let (source, mold) =
            (self.of_class(arguments.next()?, Class::Any)?, self.of_class(arguments.next()?, Class::Any)?);
        self.require_known_size(&source)?;
        if [&source, &mold].iter().any(|operand| self.element_size(operand.ty, Some(1)).is_none()) {
            return unsupported(arguments.span, "TRANSFER of a type with pointer or allocatable components");
        }
        let size = arguments.named("size").map(|size| self.scalar_of(size, Class::Integer)).transpose()?;
        let (ty, rank) = (mold.ty, u8::from(mold.rank > 0 || size.is_some()));
        Ok((vec![Some(source), Some(mold), size], ty, rank))
    }
}

fn like_first(operands: Vec<Option<Expr>>, rank: u8) -> Canonical {
    let ty = operands[0].as_ref().map_or(Type::Opaque, |first| first.ty);
    (operands, ty, rank)
}

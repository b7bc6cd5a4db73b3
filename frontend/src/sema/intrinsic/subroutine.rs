//! Intrinsic subroutines.

use super::Arguments;
use super::table::{Class, Subroutine};
use crate::sema::expr::{extended, integer, scalar};
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;

impl Analyzer<'_> {
    pub(super) fn subroutine(&self, subroutine: Subroutine, arguments: &mut Arguments) -> Result<StmtKind> {
        match subroutine {
            Subroutine::Service(routine) => self.service(routine, arguments),
            Subroutine::MoveAlloc => self.move_alloc(arguments),
            Subroutine::Mvbits => self.mvbits(arguments),
            Subroutine::CFPointer => self.c_f_pointer(arguments),
        }
    }

    fn service(&self, routine: Routine, arguments: &mut Arguments) -> Result<StmtKind> {
        let given: Vec<_> = arguments.slots.drain(..).map(|slot| slot.map(|actual| actual.value)).collect();
        for value in given.iter().flatten() {
            let is_known = match (routine, value.ty, value.rank) {
                (Routine::RandomNumber, Type::Real(_), _) => {
                    !value.as_designator().is_some_and(Designator::has_vector_subscript)
                }
                (Routine::CpuTime | Routine::SystemClock, Type::Real(_), 0) => true,
                (Routine::SystemClock, Type::Integer(4 | 8), 0)
                | (Routine::Flush | Routine::Exit, Type::Integer(_), 0) => true,
                _ => false,
            };
            if !is_known || self.may_be_absent(value) && routine != Routine::RandomNumber {
                return unsupported(value.span, format!("this argument of `{}`", arguments.name));
            }
            if routine.answers() {
                self.require_definable(value, false)?;
                self.require_known_size(value)?;
            }
        }
        Ok(StmtKind::Runtime(Runtime::Service(Service { routine, arguments: given })))
    }

    fn move_alloc(&self, arguments: &mut Arguments) -> Result<StmtKind> {
        let (from, to) = (arguments.next()?, arguments.next()?);
        if arguments.rest().next().is_some() {
            return unsupported(arguments.span, "STAT= or ERRMSG= in MOVE_ALLOC");
        }
        for object in [&from, &to] {
            if object.indirection(&self.program) != Indirection::Allocatable {
                return error(object.span, "the arguments of `move_alloc` must be allocatable");
            }
            self.require_definable(object, true)?;
        }
        if !self.is_compatible(to.ty, to.is_polymorphic(&self.program), from.ty) || from.rank != to.rank {
            return error(to.span, format!("cannot move {} to {}", self.describe(&from), self.describe(&to)));
        }
        Ok(StmtKind::MoveAlloc { from: Box::new(from), to: Box::new(to) })
    }

    fn mvbits(&self, arguments: &mut Arguments) -> Result<StmtKind> {
        let span = arguments.span;
        let mut next = || self.of_class(arguments.next()?, Class::Integer);
        let (from, from_position, length, target, position) = (next()?, next()?, next()?, next()?, next()?);
        self.require_definable(&target, false)?;
        let field = |bits: Expr, start: Expr| {
            let low = self.apply_elemental(
                Elemental::Ibits,
                [self.converted(bits, target.ty)?, start, length.clone()],
                span,
            )?;
            self.apply_elemental(Elemental::Shiftl, [low, position.clone()], span)
        };
        let mask = field(scalar(Value::Integer(-1), target.ty, span), integer(0, span))?;
        let value = self.merge_bits(field(from, from_position)?, target.clone(), mask, span)?;
        self.check_conforms(&target.static_shape(&self.program), &value)?;
        Ok(StmtKind::Assign(Box::new(Assignment { target, value, reallocate: false })))
    }

    fn c_f_pointer(&self, arguments: &mut Arguments) -> Result<StmtKind> {
        let (address, pointer) = (self.address_in(arguments.next()?)?, arguments.next()?);
        if pointer.indirection(&self.program) != Indirection::Pointer {
            return error(pointer.span, "a pointer is needed here");
        }
        self.require_definable(&pointer, true)?;
        let extents = match arguments.named("shape") {
            Some(shape) => {
                self.check_conforms(&[Some(pointer.rank.into())], &shape)?;
                self.first_elements(self.array_of(shape, Class::Integer)?, pointer.rank.into())?
            }
            None => Vec::new(),
        };
        if extents.len() != usize::from(pointer.rank) {
            return error(arguments.span, "SHAPE must give one extent for each dimension of the pointer");
        }
        Ok(StmtKind::PointAt { pointer: Box::new(pointer), address: Box::new(address), extents })
    }

    /// The first `count` elements of a vector, as scalars.
    fn first_elements(&self, vector: Expr, count: i64) -> Result<Vec<Expr>> {
        let (ty, span) = (vector.ty, vector.span);
        let scalar_item = |item: &ArrayItem| match item {
            ArrayItem::Value(value) if value.rank == 0 => Some(value.clone()),
            _ => None,
        };
        let element = |offset: i64| {
            let lower = Expr {
                kind: ExprKind::Inquiry(Inquiry::Lbound, vec![vector.clone(), integer(1, span)]),
                ..integer(0, span)
            };
            let index = self.binary_node(BinaryOp::Add, lower, integer(offset, span), span).ok()?;
            Some(extended(vector.clone(), [Selector::Subscripts(vec![Subscript::Index(index)])], ty, 0, span))
        };
        let elements = match &vector.kind {
            ExprKind::Constant(value) => {
                Some(value.elements().iter().map(|value| scalar(value.clone(), ty, span)).collect())
            }
            ExprKind::Array { items, .. } => items.iter().map(scalar_item).collect(),
            _ => vector.whole_entity(&self.program).and_then(|_| (0..count).map(element).collect()),
        };
        elements.map_or_else(|| unsupported(span, "an array expression as the SHAPE of C_F_POINTER"), Ok)
    }
}

//! Assignment, pointer assignment, and what may be changed.

use crate::Span;
use crate::ast::{self, ArgumentValue};
use crate::sema::expr::Actual;
use crate::sema::names::ASSIGNMENT;
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;

impl<'a> Analyzer<'a> {
    /// Checks that the value of `expr` may change, or with `association`, what it points at.
    pub(in crate::sema) fn require_definable(&self, expr: &Expr, association: bool) -> Result<()> {
        let Some(designator) = expr.as_designator() else { return error(expr.span, "a variable is needed here") };
        let entities = designator.entities(&self.program);
        let followed = &entities[..entities.len() - usize::from(association)];
        let variable = &self.program[designator.base];
        let reason = match variable.storage {
            _ if followed.iter().any(|(declared, _)| declared.indirection == Indirection::Pointer) => return Ok(()),
            _ if self.body.counters.contains(&designator.base) => "it counts a loop that is still running",
            Storage::Constant => "it is a constant",
            Storage::Dummy(Dummy { intent: Intent::In, .. }) => "it is INTENT(IN)",
            _ if !self.read_only.contains(&designator.base) => return Ok(()),
            Storage::Associate => "it stands for something that cannot",
            _ if variable.module == self.current().module || self.is_in_submodule() => return Ok(()),
            _ => "it is PROTECTED",
        };
        error(expr.span, format!("`{}` cannot be changed: {reason}", variable.name))
    }

    fn is_in_submodule(&self) -> bool {
        self.current().module.is_some_and(|module| self.program[module].ancestor.is_some())
    }

    pub(super) fn assignment(&mut self, target: &'a ast::Expr, value: &'a ast::Expr, span: Span) -> Result<StmtKind> {
        let target = self.variable(target)?;
        if matches!(target.ty, Type::Procedure(_)) {
            return error(target.span, "a variable is needed here, not a procedure");
        }
        let is_boz = matches!(value.kind, ast::ExprKind::Boz { .. });
        let value = if is_boz { self.value_for(target.ty, value)? } else { self.expr(value)? };
        let is_intrinsic = self.is_convertible(value.ty, target.ty) && (value.rank == 0 || value.rank == target.rank);
        if (!is_intrinsic || matches!(target.ty, Type::Record(_)))
            && let Some(call) = self.defined_assignment(&target, &value, span)?
        {
            return Ok(StmtKind::Call { call, alternate_returns: Vec::new() });
        }
        self.require_definable(&target, false)?;
        self.require_known_size(&target)?;
        if target.is_polymorphic(&self.program) {
            return self.polymorphic_assignment(target, value, span);
        }
        if matches!(target.ty, Type::Record(record) if self.assigns_components_by_call(record)) {
            return unsupported(span, "assignment of a type whose component has a type-bound assignment");
        }
        let value = self.converted(value, target.ty)?;
        self.check_conforms(&target.static_shape(&self.program), &value)?;
        let is_whole = !self.body.masked && target.indirection(&self.program) == Indirection::Allocatable;
        if is_whole && self.options.keeps_allocations && target.ty == Type::Character {
            // gfortran then keeps a deferred length, and flang does not.
            return unsupported(span, "assignment to an allocatable string under `-fno-realloc-lhs`");
        }
        let reallocate = is_whole && !self.options.keeps_allocations;
        Ok(StmtKind::Assign(Box::new(Assignment { target, value, reallocate })))
    }

    fn polymorphic_assignment(&mut self, target: Expr, value: Expr, span: Span) -> Result<StmtKind> {
        let reallocates =
            target.indirection(&self.program) == Indirection::Allocatable && !self.options.keeps_allocations;
        let by_call = matches!(value.ty, Type::Record(record) if self.assigns_components_by_call(record));
        if !reallocates
            || by_call
            || self.body.masked
            || value.rank > 0
            || !self.program.is_extension(value.ty, target.ty)
        {
            return unsupported(span, "this assignment to a polymorphic variable");
        }
        Ok(StmtKind::Assign(Box::new(Assignment { target, value, reallocate: true })))
    }

    fn defined_assignment(&mut self, target: &Expr, value: &Expr, span: Span) -> Result<Option<Call>> {
        let name = ast::Name { text: ASSIGNMENT.to_owned(), span };
        let mut actuals = [target, value].map(|operand| Actual::positional(operand.clone()));
        if let Some(mut bound) = self.bound_operation(ASSIGNMENT, &actuals, span)? {
            bound.actuals[1].value = self.assigned_value(target, value)?;
            return self.bound_subroutine(bound, span).map(Some);
        }
        let (generics, unknown) = self.lookup_all(&name)?;
        if let Some(specific) = self.choose_specific(&generics, &actuals, span)? {
            actuals[1].value = self.assigned_value(target, value)?;
            return self.subroutine_call(specific, actuals.into(), span).map(Some);
        }
        unknown.map(|symbol| self.entity_at(symbol, &name)).transpose()?;
        Ok(None)
    }

    /// The right side of a defined assignment is a value, even where it overlaps the left.
    fn assigned_value(&self, target: &Expr, value: &Expr) -> Result<Expr> {
        let (Some(left), Some(right)) = (target.as_designator(), value.as_designator()) else {
            return Ok(value.clone());
        };
        if !value.is_polymorphic(&self.program) {
            return self.unary_node(UnaryOp::Parentheses, value.clone(), value.span);
        }
        let is_second_name = |part: &Designator| self.program[part.base].storage == Storage::Associate;
        if left.base == right.base
            || is_second_name(left)
            || is_second_name(right)
            || self.is_target(left) && self.is_target(right)
        {
            return unsupported(value.span, "defined assignment of a polymorphic object that may overlap its target");
        }
        Ok(value.clone())
    }

    fn pointer(&mut self, pointer: &'a ast::Expr) -> Result<Expr> {
        let pointer = self.variable(pointer)?;
        if pointer.indirection(&self.program) != Indirection::Pointer {
            return error(pointer.span, format!("`{}` is not a pointer", self.designator_name(&pointer)));
        }
        self.require_definable(&pointer, true).map(|()| pointer)
    }

    pub(super) fn nullify(&mut self, pointer: &'a ast::Expr) -> Result<StmtKind> {
        let pointer = Box::new(self.pointer(pointer)?);
        let value = Box::new(Expr { kind: ExprKind::Constant(Value::Null), ..*pointer });
        Ok(StmtKind::PointerAssign { pointer, bounds: PointerBounds::OfTarget, value })
    }

    pub(super) fn pointer_assignment(&mut self, target: &'a ast::Expr, value: &'a ast::Expr) -> Result<StmtKind> {
        let (pointer, bounds) = match &target.kind {
            ast::ExprKind::Apply { base, arguments } => {
                let pointer = self.pointer(base)?;
                if arguments.len() != usize::from(pointer.rank) {
                    return error(target.span, format!("the pointer has rank {}", pointer.rank));
                }
                (pointer, self.pointer_bounds(arguments, target.span)?)
            }
            _ => (self.pointer(target)?, PointerBounds::OfTarget),
        };
        let value = self.actual_value(value)?;
        if matches!(pointer.ty, Type::Procedure(_)) && value.as_variable().is_some() && value.ty.kind().is_some() {
            return unsupported(value.span, "a pointer's target that is not declared as a procedure");
        }
        let polymorphic = pointer.is_polymorphic(&self.program);
        let like = Declared { shape: Shape::Deferred(pointer.rank), polymorphic, ..Declared::scalar(pointer.ty) };
        let rank = (!matches!(bounds, PointerBounds::Remapped(_))).then_some(pointer.rank);
        let value = Box::new(self.pointer_target(&like, value, rank)?);
        Ok(StmtKind::PointerAssign { pointer: Box::new(pointer), bounds, value })
    }

    fn pointer_bounds(&mut self, arguments: &'a [ast::Argument], span: Span) -> Result<PointerBounds> {
        let (mut lower_only, mut both) = (Vec::new(), Vec::new());
        for argument in arguments {
            let ArgumentValue::Range(range) = &argument.value else { break };
            match self.range_parts(range)? {
                [Some(lower), None, None] => lower_only.push(lower),
                [Some(lower), Some(upper), None] => both.push(Bounds { lower, upper }),
                _ => break,
            }
        }
        match arguments.len() {
            rank if rank == lower_only.len() => Ok(PointerBounds::Lower(lower_only)),
            rank if rank == both.len() => Ok(PointerBounds::Remapped(both)),
            _ => error(span, "a pointer's bounds are all `lower:` or all `lower:upper`"),
        }
    }

    /// Checks that a pointer may point at `value`, which must have `rank`, or else be any array.
    pub(in crate::sema) fn pointer_target(&self, pointer: &Declared, value: Expr, rank: Option<u8>) -> Result<Expr> {
        let is_target = match &value.kind {
            ExprKind::Constant(Value::Null) => return Ok(Expr { ty: pointer.ty, rank: pointer.rank(), ..value }),
            _ if matches!((pointer.ty, value.ty), (Type::Procedure(_), Type::Procedure(_))) => return Ok(value),
            ExprKind::Designator(designator) => self.is_target(designator),
            ExprKind::Call(call) => self.returns_pointer(call),
            _ => false,
        };
        if !self.is_compatible(pointer.ty, pointer.polymorphic, value.ty)
            || rank.map_or(value.rank == 0, |rank| rank != value.rank)
        {
            let wanted = self.describe(&Expr { ty: pointer.ty, rank: pointer.rank(), ..value.clone() });
            return error(value.span, format!("a pointer to {wanted} cannot point at {}", self.describe(&value)));
        }
        self.require_known_size(&value)?;
        if is_target { Ok(value) } else { error(value.span, "this is neither a TARGET nor a POINTER") }
    }

    pub(super) fn is_target(&self, designator: &Designator) -> bool {
        let mut entities = designator.entities(&self.program).into_iter();
        !designator.has_vector_subscript()
            && (self.program[designator.base].target
                || entities.any(|(declared, _)| declared.indirection == Indirection::Pointer))
    }
}

//! Names, subscripts, substrings and components.

use super::bound::Member;
use super::{scalar, variable_expr};
use crate::Span;
use crate::ast::{self, ArgumentValue};
use crate::sema::names::Entity;
use crate::sema::{Analyzer, Failure, Result, error, unsupported};
use crate::typed::*;

impl<'a> Analyzer<'a> {
    pub(in crate::sema) fn name(&mut self, name: &ast::Name) -> Result<Expr> {
        let span = name.span;
        let procedure = |id| Self::procedure_value(id, span);
        match self.entity(name)? {
            Entity::Variable(variable) => self.reference(variable, span),
            Entity::Procedure(id) => Ok(procedure(id)),
            Entity::Intrinsic(intrinsic) => self.intrinsic_wrapper(&intrinsic, span).map(procedure),
            Entity::Record(_) => error(span, format!("`{}` is a type, not a value", name.text)),
            Entity::StatementFunction(_) | Entity::Generic => {
                error(span, format!("`{}` can only be called, with its arguments", name.text))
            }
        }
    }

    pub(in crate::sema) fn reference(&mut self, variable: VarId, span: Span) -> Result<Expr> {
        self.note_use(variable);
        self.require_typed(&self.program[variable].declared, span)?;
        if let Some(construct) = self.program.placed_by_host(variable) {
            self.report_unsupported(span, construct);
        }
        Ok(variable_expr(&self.program, variable, span))
    }

    pub(in crate::sema) fn note_use(&mut self, variable: VarId) {
        let linkage = self.current().owner.map(|user| self.program[user].linkage);
        let variable = &mut self.program[variable];
        variable.captured |= variable.owner.is_some_and(|host| linkage == Some(Linkage::Internal { host }));
    }

    pub(super) fn require_typed(&self, declared: &Declared, span: Span) -> Result<()> {
        match (declared.ty, &declared.unsupported) {
            (Type::Opaque | Type::Procedure(_), Some(construct)) => unsupported(span, construct),
            (Type::Opaque, None) => Err(Failure::Reported),
            _ => Ok(()),
        }
    }

    /// A scalar or an array variable called `name`, or a named constant.
    pub(in crate::sema) fn named_variable(&mut self, name: &ast::Name) -> Result<(VarId, Expr)> {
        let expr = self.name(name)?;
        self.require_supported(&expr)?;
        match expr.as_variable() {
            Some(variable) => Ok((variable, expr)),
            None => error(name.span, format!("`{}` is not a variable", name.text)),
        }
    }

    pub(super) fn apply(&mut self, base: &'a ast::Expr, arguments: &'a [ast::Argument], span: Span) -> Result<Expr> {
        if let ast::ExprKind::Name(name) = &base.kind {
            return self.apply_name(name, arguments, span);
        }
        let base = match &base.kind {
            ast::ExprKind::Component { base: object, name } => match self.member(object, name, arguments, base.span)? {
                Member::Procedure(bound) => return self.bound_function(bound, name, span),
                Member::Data(part) => part,
            },
            _ => self.object(base)?,
        };
        self.apply_to(base, arguments, span)
    }

    /// Subscripts an array, takes a substring, or calls through a procedure variable.
    pub(super) fn apply_to(&mut self, base: Expr, arguments: &'a [ast::Argument], span: Span) -> Result<Expr> {
        let Some(designator) = base.as_designator() else { return self.substring(base, arguments, span) };
        if matches!(base.ty, Type::Procedure(_)) {
            let actuals = self.actuals(arguments)?;
            let name = ast::Name { text: self.designator_name(&base), span };
            return self.function_call(base, &name, actuals, span);
        }
        let rank = designator.last_entity(&self.program).rank();
        match designator.path.last() {
            None | Some(Selector::Component(_)) if rank > 0 => self.subscripted(base, rank, arguments, span),
            _ => self.substring(base, arguments, span),
        }
    }

    /// The name of its last part.
    pub(in crate::sema) fn designator_name(&self, expr: &Expr) -> String {
        let Some(designator) = expr.as_designator() else { return String::new() };
        let variable = &self.program[designator.base];
        let step = |(name, ty), selector: &Selector| match (selector, ty) {
            (Selector::Component(index), Type::Record(record)) => {
                let component = &self.program[record].components[*index];
                (&component.name, component.declared.ty)
            }
            _ => (name, ty),
        };
        designator.path.iter().fold((&variable.name, variable.declared.ty), step).0.clone()
    }

    fn subscripted(&mut self, base: Expr, rank: u8, arguments: &'a [ast::Argument], span: Span) -> Result<Expr> {
        if arguments.len() != usize::from(rank) {
            let (name, count) = (self.designator_name(&base), arguments.len());
            return error(span, format!("`{name}` has rank {rank}, but is given {count} subscript(s)"));
        }
        let subscripts: Vec<_> = arguments.iter().map(|argument| self.subscript(argument)).collect::<Result<_>>()?;
        if matches!(subscripts.last(), Some(Subscript::Triplet { upper: None, .. })) {
            self.require_known_size(&base)?;
        }
        let sections = subscripts.iter().filter(|subscript| !matches!(subscript, Subscript::Index(_))).count() as u8;
        let (ty, rank) = (base.ty, base.rank - rank + sections);
        Ok(extended(base, [Selector::Subscripts(subscripts)], ty, rank, span))
    }

    fn subscript(&mut self, argument: &'a ast::Argument) -> Result<Subscript> {
        match (&argument.keyword, &argument.value) {
            (None, ArgumentValue::Expr(index)) => {
                let index = self.expr(index)?;
                match (index.ty, index.rank) {
                    (Type::Integer(_), 0) => Ok(Subscript::Index(index)),
                    (Type::Integer(_), 1) => self.require_known_size(&index).map(|()| Subscript::Vector(index)),
                    (Type::Integer(_), _) => error(index.span, "a vector subscript must have rank 1"),
                    (Type::Real(_), 0) => self.converted(index, self.default_integer()).map(Subscript::Index),
                    _ => self.wrong_type(&index, "an integer"),
                }
            }
            (None, ArgumentValue::Range(range)) => {
                let [lower, upper, stride] = self.range_parts(range)?;
                if stride.as_ref().is_some_and(|stride| stride.as_integer() == Some(0)) {
                    return error(argument.span, "the stride is zero");
                }
                Ok(Subscript::Triplet { lower, upper, stride })
            }
            _ => error(argument.span, "this is not a subscript"),
        }
    }

    pub(in crate::sema) fn range_parts(&mut self, range: &'a ast::Range) -> Result<[Option<Expr>; 3]> {
        let mut part = |part: &'a Option<ast::Expr>| part.as_ref().map(|part| self.scalar_integer(part)).transpose();
        Ok([part(&range.lower)?, part(&range.upper)?, part(&range.stride)?])
    }

    fn substring(&mut self, base: Expr, arguments: &'a [ast::Argument], span: Span) -> Result<Expr> {
        let is_substring = |part: &Designator| matches!(part.path.last(), Some(Selector::Substring { .. }));
        let range = substring_range(arguments).filter(|_| !base.as_designator().is_some_and(is_substring));
        let Some(range) = range.filter(|_| base.ty == Type::Character) else {
            return error(span, "this is neither an array nor a function, nor is it a substring");
        };
        let base = match base.as_constant() {
            Some(text) if base.rank == 0 => {
                self.hidden_constant(text.clone(), base.static_length(&self.program), base.span)
            }
            _ if base.as_designator().is_some() => base,
            _ => return error(span, "only a variable or a constant can have a substring"),
        };
        let [start, end, _] = self.range_parts(range)?.map(|bound| bound.map(Box::new));
        let rank = base.rank;
        Ok(extended(base, [Selector::Substring { start, end }], Type::Character, rank, span))
    }

    pub(super) fn component_of(&mut self, base: &'a ast::Expr, name: &ast::Name, span: Span) -> Result<Expr> {
        let base = self.object(base)?;
        self.part_of(base, name, span)
    }

    pub(super) fn part_of(&mut self, base: Expr, name: &ast::Name, span: Span) -> Result<Expr> {
        let Some(designator) = base.as_designator() else {
            return error(span, "only a variable or a named constant can have a component");
        };
        let rank = base.rank;
        match (base.ty, name.text.as_str(), base.ty.kind()) {
            (Type::Record(record), ..) => {
                let entity = designator.last_entity(&self.program);
                let refusal = entity.unsupported.clone().or_else(|| self.program[record].unsupported.clone());
                let refusal = refusal.filter(|_| !self.has_known_layout(entity));
                self.record_component(base, record, refusal, name, span)
            }
            (Type::Complex(kind), "re", _) => Ok(extended(base, [Selector::RealPart], Type::Real(kind), rank, span)),
            (Type::Complex(kind), "im", _) => {
                Ok(extended(base, [Selector::ImaginaryPart], Type::Real(kind), rank, span))
            }
            (Type::Character, "len", _) => self.length_of(base, self.default_integer(), span),
            (_, "kind", Some(kind)) => Ok(scalar(Value::Integer(kind.into()), self.default_integer(), span)),
            (ty, ..) => error(name.span, format!("{} has no component `{}`", self.type_name(ty), name.text)),
        }
    }

    fn record_component(
        &mut self,
        base: Expr,
        record: RecordId,
        refusal: Option<String>,
        name: &ast::Name,
        span: Span,
    ) -> Result<Expr> {
        let Some(indices) = self.find_component(record, &name.text) else {
            return match refusal {
                Some(construct) => unsupported(name.span, construct),
                None => error(name.span, format!("{} has no component `{}`", self.type_name(base.ty), name.text)),
            };
        };
        let outer_rank = base.rank;
        let mut part = extended(base, indices.into_iter().map(Selector::Component), Type::Opaque, 0, span);
        let Some(declared) = part.as_designator().map(|part| part.last_entity(&self.program)) else { return Ok(part) };
        self.require_typed(declared, span)?;
        if outer_rank > 0 && declared.indirection != Indirection::Direct {
            return error(span, format!("`{}` is a pointer or allocatable, so it cannot follow an array", name.text));
        }
        (part.ty, part.rank) = (declared.ty, outer_rank + declared.rank());
        if let Some(construct) = refusal {
            // The statement keeps its meaning, but the procedure cannot be built.
            self.report_unsupported(span, construct);
        }
        Ok(part)
    }

    /// Only one part of a designator may be an array. That shows once all its subscripts are in place.
    pub(super) fn require_one_array_part(&self, expr: &Expr) -> Result<()> {
        let Some(designator) = expr.as_designator().filter(|_| expr.rank > 1) else { return Ok(()) };
        let is_array = |(declared, subscripts): &(&Declared, Option<&[Subscript]>)| {
            subscripts.map_or(declared.rank() > 0, |list| list.iter().any(|item| !matches!(item, Subscript::Index(_))))
        };
        if designator.entities(&self.program).into_iter().filter(is_array).count() > 1 {
            return error(expr.span, "only one part of this may be an array");
        }
        Ok(())
    }
}

pub(super) fn substring_range(arguments: &[ast::Argument]) -> Option<&ast::Range> {
    match arguments {
        [ast::Argument { keyword: None, value: ArgumentValue::Range(range), .. }] if range.stride.is_none() => {
            Some(range)
        }
        _ => None,
    }
}

/// `base` must be a designator.
pub(in crate::sema) fn extended(
    mut base: Expr,
    selectors: impl IntoIterator<Item = Selector>,
    ty: Type,
    rank: u8,
    span: Span,
) -> Expr {
    if let ExprKind::Designator(designator) = &mut base.kind {
        designator.path.extend(selectors);
    }
    Expr { kind: base.kind, ty, rank, span }
}

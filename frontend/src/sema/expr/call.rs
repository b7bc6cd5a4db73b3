//! Decides what `name(...)` and `call name(...)` refer to, and makes the call.

use super::Actual;
use super::bound::Member;
use super::designator::substring_range;
use crate::Span;
use crate::ast::{self, Attribute};
use crate::sema::names::{Attributes, Entity, Role, ScopeKind, Source, SymbolId};
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;

/// Their answers do not depend on the type of the object.
const DESCRIPTOR_INQUIRIES: [&str; 6] = ["size", "shape", "lbound", "ubound", "allocated", "associated"];

const TAKE_POLYMORPHIC: [&str; 4] = ["allocated", "associated", "present", "move_alloc"];

#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Function,
    Subroutine,
}

/// What a name with arguments turned out to be.
enum Target<'a> {
    Entity(Entity<'a>),
    /// A procedure, or a variable that holds one.
    Specific(Expr),
    Bound(super::bound::BoundCall<'a>),
}

impl<'a> Analyzer<'a> {
    pub(super) fn apply_name(
        &mut self,
        name: &'a ast::Name,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Result<Expr> {
        let (generics, symbol) = self.lookup_all(name)?;
        if generics.is_empty() && self.is_subscripted(name, symbol, arguments)? {
            let base = self.name(name)?;
            return self.apply_to(base, arguments, span);
        }
        let (target, actuals) = self.call_target(name, (&generics, symbol), arguments, Usage::Function)?;
        match target {
            Target::Specific(callee) => self.function_call(callee, name, actuals, span),
            Target::Bound(bound) => self.bound_function(bound, name, span),
            Target::Entity(Entity::Record(record)) => self.structure(record, actuals, span),
            Target::Entity(Entity::Intrinsic(intrinsic)) => {
                self.require_declared_types_do(&intrinsic, &actuals)?;
                self.intrinsic_function(&intrinsic, actuals, span)
            }
            Target::Entity(Entity::StatementFunction(function)) => self.expand(&function, actuals, span),
            Target::Entity(_) => error(name.span, format!("`{}` is neither an array nor a function", name.text)),
        }
    }

    fn require_declared_types_do(&self, intrinsic: &str, actuals: &[Actual]) -> Result<()> {
        if TAKE_POLYMORPHIC.contains(&intrinsic) {
            return Ok(());
        }
        actuals.iter().try_for_each(|actual| self.require_monomorphic(&actual.value, &format!("in `{intrinsic}`")))
    }

    fn is_subscripted(
        &mut self,
        name: &ast::Name,
        symbol: Option<SymbolId>,
        arguments: &[ast::Argument],
    ) -> Result<bool> {
        let is_substring = substring_range(arguments).is_some();
        let Some(symbol) = symbol else { return Ok(is_substring && self.has_implicit_type(name)) };
        if self.may_be_function(symbol) && !is_substring {
            return Ok(false);
        }
        let Entity::Variable(variable) = self.entity_at(symbol, name)? else { return Ok(false) };
        Ok(!matches!(self.program[variable].declared.ty, Type::Procedure(_)))
    }

    /// Whether nothing that is said of the name rules out that it is a function with an implicit interface.
    pub(super) fn may_be_function(&self, symbol: SymbolId) -> bool {
        let Source::Object(attributes) = &self[symbol].source else { return false };
        attributes.shape.is_none()
            && attributes.initializer.is_none()
            && attributes.unsupported.is_none()
            && attributes.role != Role::Result
            && !attributes.in_common
            && !attributes.is_procedure()
            && attributes.list.iter().all(|attribute| matches!(attribute, Attribute::Optional | Attribute::Access(_)))
    }

    fn call_target(
        &mut self,
        name: &'a ast::Name,
        (generics, symbol): (&[SymbolId], Option<SymbolId>),
        arguments: &'a [ast::Argument],
        usage: Usage,
    ) -> Result<(Target<'a>, Vec<Actual<'a>>)> {
        let is_intrinsic = match usage {
            Usage::Function => self.is_intrinsic_function(&name.text),
            Usage::Subroutine => self.is_intrinsic_subroutine(&name.text),
        };
        let (intrinsic, span) = (Entity::Intrinsic(name.text.as_str().into()), name.span);
        if !generics.is_empty() {
            let actuals = self.actuals(arguments)?;
            if let Some(specific) = self.choose_specific(generics, &actuals, name.span)? {
                return Ok((Target::Specific(specific), actuals));
            }
            return match symbol.map(|symbol| self.entity_at(symbol, name)).transpose()? {
                Some(entity @ (Entity::Record(_) | Entity::Intrinsic(_))) => Ok((Target::Entity(entity), actuals)),
                _ if is_intrinsic => Ok((Target::Entity(intrinsic), actuals)),
                _ => error(name.span, format!("no procedure of generic `{}` takes these arguments", name.text)),
            };
        }
        let entity = match symbol {
            None if is_intrinsic => intrinsic,
            None => {
                let external = Attributes { list: vec![&Attribute::External], ..Default::default() };
                let symbol = self.declare_implicitly(name, external);
                self.entity_at(symbol, name)?
            }
            Some(symbol) if self.may_be_function(symbol) => {
                self.recognize_procedure(symbol, name, usage, is_intrinsic)?
            }
            Some(symbol) => self.entity_at(symbol, name)?,
        };
        let target = match entity {
            Entity::Intrinsic(name) if !self.is_in_subset(&name) => {
                return unsupported(span, format!("intrinsic `{name}`"));
            }
            Entity::Intrinsic(ref name) if DESCRIPTOR_INQUIRIES.contains(&&**name) => {
                return Ok((Target::Entity(entity), self.actuals_by(arguments, Self::located_value)?));
            }
            Entity::Procedure(_) | Entity::Variable(_) => {
                return Ok((Target::Specific(self.name(name)?), self.actuals_by(arguments, Self::lent_value)?));
            }
            other => Target::Entity(other),
        };
        Ok((target, self.actuals(arguments)?))
    }

    /// Makes a procedure of a name that was taken for a scalar variable until this first call of it.
    fn recognize_procedure(
        &mut self,
        symbol: SymbolId,
        name: &ast::Name,
        usage: Usage,
        is_intrinsic: bool,
    ) -> Result<Entity<'a>> {
        let entity = self.entity_at(symbol, name)?;
        let Entity::Variable(variable) = entity else { return Ok(entity) };
        let Variable { declared, storage, .. } = self.program[variable].clone();
        let (scope, is_dummy) = (self[symbol].scope, matches!(storage, Storage::Dummy(_)));
        if matches!(declared.ty, Type::Procedure(_)) || (self[scope].kind == ScopeKind::Module && !is_intrinsic) {
            return Ok(entity);
        }
        if is_intrinsic && !is_dummy {
            return Ok(self.retire(symbol, variable, Entity::Intrinsic(name.text.as_str().into())));
        }
        self.require_typed(&declared, name.span)?;
        let is_typed = matches!(&self[symbol].source, Source::Object(attributes) if attributes.type_spec.is_some());
        let result = (usage == Usage::Function || is_typed).then_some(declared);
        let procedure =
            self.implicit_interface(name, result, if is_dummy { Linkage::Interface } else { Linkage::External });
        if is_dummy {
            self.program[variable].declared = Declared::scalar(Type::Procedure(procedure));
            return Ok(entity);
        }
        Ok(self.retire(symbol, variable, Entity::Procedure(procedure)))
    }

    pub(super) fn retire(&mut self, symbol: SymbolId, variable: VarId, entity: Entity<'a>) -> Entity<'a> {
        let scope = self[symbol].scope;
        self[scope].retired.insert(variable);
        self.set_entity(symbol, Ok(entity.clone()));
        entity
    }

    pub(in crate::sema) fn function_call(
        &mut self,
        callee: Expr,
        name: &ast::Name,
        actuals: Vec<Actual<'a>>,
        span: Span,
    ) -> Result<Expr> {
        let Type::Procedure(interface) = callee.ty else {
            return error(name.span, format!("`{}` is neither an array nor a function", name.text));
        };
        if self.program[interface].result.is_none() && !self.program[interface].explicit_interface {
            let declared = self.implicit_type(name)?;
            self.set_result(interface, name, declared);
        }
        let Some(result) = self.program[interface].result else {
            return error(name.span, format!("`{}` is a subroutine, not a function", name.text));
        };
        let declared = &self.program[result].declared;
        self.require_typed(declared, span)?;
        declared.unsupported.as_ref().map_or(Ok(()), |construct| unsupported(span, construct))?;
        let (ty, rank) = (declared.ty, declared.rank());
        let (call, elementwise_rank) = self.call(callee, interface, actuals, span)?;
        Ok(Expr { kind: ExprKind::Call(Box::new(call)), ty, rank: rank.max(elementwise_rank), span })
    }

    pub(in crate::sema) fn subroutine_call(
        &mut self,
        callee: Expr,
        actuals: Vec<Actual<'a>>,
        span: Span,
    ) -> Result<Call> {
        match callee.ty {
            Type::Procedure(interface) if self.program[interface].result.is_none() => {
                self.call(callee, interface, actuals, span).map(|(call, _)| call)
            }
            Type::Procedure(_) => error(callee.span, "CALL needs a subroutine, but this is a function"),
            _ => error(callee.span, "CALL needs a subroutine, but this is a variable"),
        }
    }

    /// Also gives the rank of an elemental call.
    fn call(&mut self, callee: Expr, interface: ProcId, actuals: Vec<Actual<'a>>, span: Span) -> Result<(Call, u8)> {
        let procedure = &self.program[interface];
        if self.body.is_pure() && !procedure.pure {
            return error(span, format!("`{}` is not pure, so it cannot be called here", procedure.name));
        }
        if procedure.linkage == Linkage::External && !procedure.explicit_interface {
            self.external_calls.push((interface, actuals.len(), span));
        }
        let arguments = self.associate(interface, actuals, span)?;
        let is_elemental = self.program[interface].elemental;
        let rank = if is_elemental { self.check_operands(arguments.iter().flatten())? } else { 0 };
        let callee = match callee.kind {
            ExprKind::Designator(designator) if callee.rank == 0 => Callee::Indirect(designator),
            _ if self.program[interface].linkage == Linkage::Interface || callee.rank > 0 => {
                return error(span, "an abstract interface cannot be called");
            }
            _ => Callee::Direct(interface),
        };
        Ok((Call { callee, interface, arguments }, rank))
    }

    pub(in crate::sema) fn call_statement(
        &mut self,
        procedure: &'a ast::Expr,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Result<StmtKind> {
        let (target, actuals) = match &procedure.kind {
            ast::ExprKind::Name(name) => {
                let (generics, symbol) = self.lookup_all(name)?;
                self.call_target(name, (&generics, symbol), arguments, Usage::Subroutine)?
            }
            ast::ExprKind::Component { base, name } => match self.member(base, name, arguments, procedure.span)? {
                Member::Procedure(bound) => (Target::Bound(bound), Vec::new()),
                Member::Data(part) => (Target::Specific(part), Vec::new()),
            },
            _ => (Target::Specific(self.object(procedure)?), self.actuals(arguments)?),
        };
        let call = match target {
            Target::Specific(callee) => self.subroutine_call(callee, actuals, span)?,
            Target::Bound(bound) => self.bound_subroutine(bound, span)?,
            Target::Entity(Entity::Intrinsic(name)) => {
                self.require_declared_types_do(&name, &actuals)?;
                return self.intrinsic_subroutine(&name, actuals, span);
            }
            Target::Entity(_) => return error(procedure.span, "CALL needs a subroutine"),
        };
        let label = |argument: &ast::Argument| match argument.value {
            ast::ArgumentValue::AlternateReturn(label) => Some(Label(label.value)),
            _ => None,
        };
        Ok(StmtKind::Call { call, alternate_returns: arguments.iter().filter_map(label).collect() })
    }
}

//! Calls through an object: type-bound procedures and operators, and procedure components.

use super::Actual;
use super::generic::Fit;
use crate::Span;
use crate::ast::{self, Passing, SpecificBinding};
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;

/// What `object%name` turned out to be, where arguments follow it.
pub(super) enum Member<'a> {
    Data(Expr),
    Procedure(BoundCall<'a>),
}

pub(in crate::sema) struct BoundCall<'a> {
    callee: Expr,
    /// With the passed object.
    pub actuals: Vec<Actual<'a>>,
    dispatch: Option<Dispatch>,
}

/// A specific binding that may be the one that a call means.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    binding: &'a SpecificBinding,
    interface: ProcId,
}

impl<'a> Analyzer<'a> {
    pub(super) fn member(
        &mut self,
        object: &'a ast::Expr,
        name: &'a ast::Name,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Result<Member<'a>> {
        let object = self.object(object)?;
        let (Type::Record(record), Some(_)) = (object.ty, object.as_designator()) else {
            return self.part_of(object, name, span).map(Member::Data);
        };
        let mut names = self.generic_binding(record, &name.text);
        names.extend(self.specific_binding(record, &name.text).map(|_| name));
        if !names.is_empty() {
            return self.binding_call(object, name, &names, arguments).map(Member::Procedure);
        }
        let part = self.part_of(object.clone(), name, span)?;
        let Type::Procedure(interface) = part.ty else { return Ok(Member::Data(part)) };
        let passing = self.component_passing(record, &name.text);
        if passing.is_some() {
            self.require_repeatable(&object)?;
        }
        let mut actuals = self.actuals_by(arguments, Self::lent_value)?;
        if let Some(dummy) = passing {
            actuals = self.with_object(interface, dummy, &object, &actuals)?;
        }
        Ok(Member::Procedure(BoundCall { callee: part, actuals, dispatch: None }))
    }

    /// `names` are the specific bindings that `name` stands for.
    fn binding_call(
        &mut self,
        object: Expr,
        name: &ast::Name,
        names: &[&ast::Name],
        arguments: &'a [ast::Argument],
    ) -> Result<BoundCall<'a>> {
        self.require_lendable(&object)?;
        let given = self.actuals_by(arguments, Self::lent_value)?;
        let mut offers = Vec::new();
        for candidate in self.candidates(&object, names, name.span)? {
            let actuals = match &candidate.binding.passing {
                Passing::Nothing => given.clone(),
                Passing::First => self.with_object(candidate.interface, None, &object, &given)?,
                Passing::Named(dummy) => self.with_object(candidate.interface, Some(dummy), &object, &given)?,
            };
            offers.push((candidate, actuals));
        }
        let chosen = if offers.len() == 1 { offers.pop() } else { self.best_offer(offers, name.span)? };
        match chosen {
            Some((candidate, actuals)) => self.bind_call(&object, candidate, actuals, name.span),
            None => error(name.span, format!("no procedure of generic `{}` takes these arguments", name.text)),
        }
    }

    /// The type-bound operator or assignment for these operands, if there is one.
    pub(in crate::sema) fn bound_operation(
        &mut self,
        generic: &str,
        operands: &[Actual<'a>],
        span: Span,
    ) -> Result<Option<BoundCall<'a>>> {
        for (position, Actual { value: object, .. }) in operands.iter().enumerate() {
            let Type::Record(record) = object.ty else { continue };
            let names = self.generic_binding(record, generic);
            let mut offers = Vec::new();
            for candidate in self.candidates(object, &names, span)? {
                let dummy = if let Passing::Named(dummy) = &candidate.binding.passing { Some(dummy) } else { None };
                if self.passed_position(candidate.interface, dummy, span)? == position {
                    offers.push((candidate, operands.to_vec()));
                }
            }
            if let Some((candidate, actuals)) = self.best_offer(offers, span)? {
                return self.bind_call(object, candidate, actuals, span).map(Some);
            }
        }
        Ok(None)
    }

    fn candidates(&mut self, object: &Expr, names: &[&ast::Name], span: Span) -> Result<Vec<Candidate<'a>>> {
        let (Type::Record(record), false) = (object.ty, names.is_empty()) else { return Ok(Vec::new()) };
        self.require_plain_overriding(record, span)?;
        let candidate = |name: &&ast::Name| {
            let Some((owner, binding)) = self.specific_binding(record, &name.text) else {
                return unsupported(span, "this type-bound generic");
            };
            let interface = self.bound_procedure(owner, binding).map_err(|failure| failure.used_at(span))?;
            Ok(Candidate { binding, interface })
        };
        names.iter().map(candidate).collect()
    }

    fn best_offer(
        &self,
        offers: Vec<(Candidate<'a>, Vec<Actual<'a>>)>,
        span: Span,
    ) -> Result<Option<(Candidate<'a>, Vec<Actual<'a>>)>> {
        let (mut elemental, mut doubt) = (None, None);
        for offer in offers {
            match self.fit(offer.0.interface, &offer.1, span) {
                Ok(Fit::Exact) => return Ok(Some(offer)),
                Ok(Fit::Elementwise) => elemental = elemental.or(Some(offer)),
                Ok(Fit::None) => {}
                Err(failure) => doubt = Some(failure),
            }
        }
        doubt.map_or(Ok(elemental), Err)
    }

    /// `dummy` is the name after PASS.
    fn passed_position(&self, interface: ProcId, dummy: Option<&ast::Name>, span: Span) -> Result<usize> {
        let mut dummies = self.program[interface].dummies.iter();
        let found = dummies.position(|&id| dummy.is_none_or(|dummy| self.program[id].name == dummy.text));
        found.map_or_else(|| unsupported(span, "a procedure with no dummy for its object"), Ok)
    }

    fn with_object(
        &self,
        interface: ProcId,
        dummy: Option<&'a ast::Name>,
        object: &Expr,
        given: &[Actual<'a>],
    ) -> Result<Vec<Actual<'a>>> {
        let position = self.passed_position(interface, dummy, object.span)?;
        let positional = given.iter().take_while(|actual| actual.keyword.is_none()).count();
        let keyword = dummy.filter(|_| position > positional);
        let mut actuals = given.to_vec();
        actuals.insert(position.min(positional), Actual { keyword, ..Actual::positional(object.clone()) });
        Ok(actuals)
    }

    fn bind_call(
        &mut self,
        object: &Expr,
        Candidate { binding, interface }: Candidate,
        actuals: Vec<Actual<'a>>,
        span: Span,
    ) -> Result<BoundCall<'a>> {
        let mut callee = Self::procedure_value(interface, span);
        if binding.passing == Passing::Nothing {
            self.require_repeatable(object)?;
        }
        let (Type::Record(declared_type), Some(designator), true) =
            (object.ty, object.as_designator(), binding.is_overridable && object.is_polymorphic(&self.program))
        else {
            return Ok(BoundCall { callee, actuals, dispatch: None });
        };
        self.require_repeatable(object)?;
        self.program[declared_type].dispatched.insert(binding.name.text.clone());
        // The call is typed as one through a procedure pointer, since its interface may be abstract.
        callee.kind = object.kind.clone();
        let dispatch = Dispatch { object: designator.clone(), declared_type, binding: binding.name.text.clone() };
        Ok(BoundCall { callee, actuals, dispatch: Some(dispatch) })
    }

    /// The typed tree will name the object more or less often than the source does.
    pub(in crate::sema) fn require_repeatable(&self, object: &Expr) -> Result<()> {
        let mut is_pure = true;
        object.walk(&mut |part| {
            is_pure &= !matches!(&part.kind, ExprKind::Call(call) if !self.program[call.interface].pure);
        });
        if is_pure { Ok(()) } else { unsupported(object.span, "an impure function in the subscript of an object") }
    }

    pub(in crate::sema) fn bound_function(
        &mut self,
        bound: BoundCall<'a>,
        name: &ast::Name,
        span: Span,
    ) -> Result<Expr> {
        let mut value = self.function_call(bound.callee, name, bound.actuals, span)?;
        if let (ExprKind::Call(call), Some(dispatch)) = (&mut value.kind, bound.dispatch) {
            call.callee = Callee::Bound(Box::new(dispatch));
        }
        Ok(value)
    }

    pub(in crate::sema) fn bound_subroutine(&mut self, bound: BoundCall<'a>, span: Span) -> Result<Call> {
        let call = self.subroutine_call(bound.callee, bound.actuals, span)?;
        Ok(Call { callee: bound.dispatch.map_or(call.callee, |dispatch| Callee::Bound(Box::new(dispatch))), ..call })
    }

    /// Whether an entity that is declared so can stand for a value of type `ty`.
    pub(in crate::sema) fn is_compatible(&self, entity: Type, is_polymorphic: bool, ty: Type) -> bool {
        self.same_type(entity, ty) || is_polymorphic && self.program.is_extension(ty, entity)
    }

    /// For the places that would lose the dynamic type.
    pub(in crate::sema) fn require_monomorphic(&self, value: &Expr, place: &str) -> Result<()> {
        match value.is_polymorphic(&self.program) {
            true => unsupported(value.span, format!("a polymorphic object {place}")),
            false => Ok(()),
        }
    }
}

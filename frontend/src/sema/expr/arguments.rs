//! Pairs actual arguments with dummies, and checks each pair.

use crate::Span;
use crate::ast::{self, ArgumentValue};
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;

#[derive(Clone)]
pub(in crate::sema) struct Actual<'a> {
    pub keyword: Option<&'a ast::Name>,
    pub value: Expr,
    /// `value` holds the bits of a BOZ constant, which has no type of its own.
    pub is_boz: bool,
}

impl Actual<'_> {
    pub(in crate::sema) fn positional(value: Expr) -> Self {
        Actual { keyword: None, value, is_boz: false }
    }
}

/// For each of `names`, the position of the actual argument that it gets.
pub(in crate::sema) fn match_keywords(callee: &str, names: &[&str], actuals: &[Actual]) -> Result<Vec<Option<usize>>> {
    let mut slots = vec![None; names.len()];
    for (position, actual) in actuals.iter().enumerate() {
        let span = actual.keyword.map_or(actual.value.span, |keyword| keyword.span);
        let slot = match actual.keyword {
            Some(keyword) => match names.iter().position(|name| *name == keyword.text) {
                Some(slot) => slot,
                None => return error(span, format!("`{callee}` has no argument called `{}`", keyword.text)),
            },
            None if position > 0 && actuals[position - 1].keyword.is_some() => {
                return error(span, "an argument after one with a keyword needs a keyword too");
            }
            None if position >= names.len() => {
                return error(
                    span,
                    format!("`{callee}` takes {} argument(s), but is given {}", names.len(), actuals.len()),
                );
            }
            None => position,
        };
        if slots[slot].replace(position).is_some() {
            return error(span, format!("argument `{}` is given twice", names[slot]));
        }
    }
    Ok(slots)
}

impl<'a> Analyzer<'a> {
    /// Without the alternate returns.
    pub(super) fn actuals(&mut self, arguments: &'a [ast::Argument]) -> Result<Vec<Actual<'a>>> {
        self.actuals_by(arguments, Self::actual_value)
    }

    pub(super) fn actuals_by(
        &mut self,
        arguments: &'a [ast::Argument],
        value_of: fn(&mut Self, &'a ast::Expr) -> Result<Expr>,
    ) -> Result<Vec<Actual<'a>>> {
        let mut actuals = Vec::new();
        for argument in arguments {
            let expr = match &argument.value {
                ArgumentValue::Expr(expr) => expr,
                ArgumentValue::AlternateReturn(_) => continue,
                _ => return error(argument.span, "this is not an argument; is the array not declared?"),
            };
            let is_boz = matches!(expr.kind, ast::ExprKind::Boz { .. });
            let value = if is_boz { self.boz(expr)? } else { value_of(self, expr)? };
            actuals.push(Actual { keyword: argument.keyword.as_ref(), value, is_boz });
        }
        Ok(actuals)
    }

    /// For each dummy, the position of its actual argument.
    pub(super) fn match_dummies(
        &self,
        interface: ProcId,
        actuals: &[Actual],
        span: Span,
    ) -> Result<Vec<Option<usize>>> {
        let Procedure { name, dummies, .. } = &self.program[interface];
        let names: Vec<_> = dummies.iter().map(|&dummy| self.program[dummy].name.as_str()).collect();
        let slots = match_keywords(name, &names, actuals)?;
        let is_required =
            |dummy: VarId| !matches!(self.program[dummy].storage, Storage::Dummy(Dummy { optional: true, .. }));
        match dummies.iter().zip(&slots).find(|&(&dummy, slot)| slot.is_none() && is_required(dummy)) {
            Some((&dummy, _)) => error(span, format!("argument `{}` of `{name}` is missing", self.program[dummy].name)),
            None => Ok(slots),
        }
    }

    pub(super) fn associate(&self, interface: ProcId, actuals: Vec<Actual>, span: Span) -> Result<Vec<Option<Expr>>> {
        if let Some(boz) = actuals.iter().find(|actual| actual.is_boz) {
            return unsupported(boz.value.span, "a BOZ constant in this place");
        }
        let procedure = &self.program[interface];
        if !procedure.explicit_interface {
            return actuals.into_iter().map(|actual| self.pass_unchecked(&procedure.name, actual).map(Some)).collect();
        }
        for &dummy in &procedure.dummies {
            let declared = &self.program[dummy].declared;
            self.require_typed(declared, span)?;
            declared.unsupported.as_ref().map_or(Ok(()), |construct| unsupported(span, construct))?;
        }
        let slots = self.match_dummies(interface, &actuals, span)?;
        let mut values: Vec<_> = actuals.into_iter().map(|actual| Some(actual.value)).collect();
        let pass = |(&dummy, slot): (&VarId, Option<usize>)| match slot.and_then(|position| values[position].take()) {
            Some(value) => self.pass(&self.program[dummy], procedure.elemental, value),
            None => Ok(None),
        };
        procedure.dummies.iter().zip(slots).map(pass).collect()
    }

    fn pass_unchecked(&self, callee: &str, actual: Actual) -> Result<Expr> {
        if actual.keyword.is_some() || actual.value.ty == Type::Opaque {
            return error(actual.value.span, format!("this argument needs an explicit interface for `{callee}`"));
        }
        Ok(actual.value)
    }

    /// `None` for an argument that counts as absent.
    fn pass(&self, dummy: &Variable, is_elemental: bool, value: Expr) -> Result<Option<Expr>> {
        let (declared, span) = (&dummy.declared, value.span);
        let how = if let Storage::Dummy(how) = dummy.storage { how } else { Dummy::default() };
        let refuse = |needed: &str| refusal(dummy, span, needed);
        if value.is_null() {
            return match declared.indirection {
                Indirection::Direct if how.optional => Ok(None),
                Indirection::Direct => refuse("a value, not NULL()"),
                _ => Ok(Some(Expr { ty: declared.ty, rank: declared.rank(), ..value })),
            };
        }
        match (declared.ty, value.ty) {
            (Type::Procedure(_), Type::Procedure(_)) => return Ok(Some(value)),
            // The dummy shows itself a procedure only when its procedure's body calls it.
            (_, Type::Procedure(_)) if declared.rank() == 0 && how.intent == Intent::Unspecified => {
                return Ok(Some(value));
            }
            (ty, given) if !self.is_compatible(ty, declared.polymorphic, given) => {
                return refuse(&format!("{}, not {}", self.type_name(ty), self.type_name(given)));
            }
            _ => {}
        }
        let value =
            if takes_sequence(declared) || value.as_designator().is_none() { value } else { self.folded(value)? };
        self.check_shape(dummy, is_elemental, &value)?;
        self.check_holder(dummy, how.intent, &value)?;
        Ok(Some(if declared.polymorphic { value } else { Expr { ty: declared.ty, ..value } }))
    }

    fn check_shape(&self, dummy: &Variable, is_elemental: bool, value: &Expr) -> Result<()> {
        let (declared, refuse) = (&dummy.declared, |needed: &str| refusal(dummy, value.span, needed));
        if !(value.rank == declared.rank() || is_elemental || (takes_sequence(declared) && starts_sequence(value))) {
            return refuse(&format!("of rank {}, not {}", declared.rank(), value.rank));
        }
        if !takes_sequence(declared) {
            self.require_known_size(value)?;
        }
        if let (Some(bounds), Some(size)) = (declared.shape.constant_bounds(), value.static_size(&self.program))
            && !bounds.is_empty()
            && value.rank > 0
            && value.ty != Type::Character
            && (size as u64) < declared.element_count()
        {
            return refuse(&format!("an array of at least {} elements, not {size}", declared.element_count()));
        }
        Ok(())
    }

    /// Checks that the actual argument is the kind of thing that the procedure may allocate or change.
    fn check_holder(&self, dummy: &Variable, intent: Intent, value: &Expr) -> Result<()> {
        let (declared, refuse) = (&dummy.declared, |needed: &str| refusal(dummy, value.span, needed));
        let is_pointer_call = matches!(&value.kind, ExprKind::Call(call) if self.returns_pointer(call));
        match (declared.indirection, value.indirection(&self.program)) {
            (Indirection::Allocatable, given) if given != Indirection::Allocatable => return refuse("allocatable"),
            (Indirection::Pointer, given)
                if given != Indirection::Pointer && intent != Intent::In && !is_pointer_call =>
            {
                return refuse("a pointer");
            }
            _ => {}
        }
        let is_alike =
            declared.polymorphic == value.is_polymorphic(&self.program) && self.same_type(declared.ty, value.ty);
        let only_points = declared.indirection == Indirection::Pointer && intent == Intent::In;
        if declared.indirection != Indirection::Direct && !is_alike && !only_points {
            return unsupported(value.span, "an argument that is not as polymorphic as its dummy");
        }
        if matches!(intent, Intent::Out | Intent::InOut) && !is_pointer_call {
            if value.as_designator().is_none() {
                return refuse("a variable, since the procedure may change it");
            }
            self.require_definable(value, declared.indirection == Indirection::Pointer)?;
        }
        Ok(())
    }
}

fn refusal<T>(dummy: &Variable, span: Span, needed: &str) -> Result<T> {
    error(span, format!("argument `{}` must be {needed}", dummy.name))
}

fn takes_sequence(dummy: &Declared) -> bool {
    matches!(dummy.shape, Shape::Explicit(_) | Shape::AssumedSize { .. })
}

/// Whether it may stand for the elements that follow it, whatever the dummy's rank.
fn starts_sequence(value: &Expr) -> bool {
    let is_element = |part: &Designator| part.path.iter().any(|selector| matches!(selector, Selector::Subscripts(_)));
    value.rank > 0 || value.ty == Type::Character || value.as_designator().is_some_and(is_element)
}

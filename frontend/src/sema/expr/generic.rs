//! Picks the specific procedure of a generic name, an operator or defined assignment.

use super::Actual;
use crate::Span;
use crate::sema::names::{Source, SymbolId};
use crate::sema::{Analyzer, Failure, Result, error, unsupported};
use crate::typed::{Declared, Expr, Indirection, ProcId, Type};

/// In order of preference.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    Elementwise,
    None,
}

impl<'a> Analyzer<'a> {
    /// Fails if a specific that is outside the subset might be the one.
    pub(in crate::sema) fn choose_specific(
        &mut self,
        generics: &[SymbolId],
        actuals: &[Actual],
        span: Span,
    ) -> Result<Option<Expr>> {
        let (mut elemental, mut doubt) = (None, None);
        for &generic in generics {
            let Source::Generic(names) = self[generic].source.clone() else { continue };
            for name in names {
                let scope = self[generic].scope;
                let specific = self.in_scope(scope, |this| this.specific(name));
                match specific.and_then(|(callee, interface)| Ok((self.fit(interface, actuals, span)?, callee))) {
                    Ok((Fit::Exact, callee)) => {
                        callee.as_variable().into_iter().for_each(|variable| self.note_use(variable));
                        return Ok(Some(Expr { span, ..callee }));
                    }
                    Ok((Fit::Elementwise, callee)) => elemental = elemental.or(Some(Expr { span, ..callee })),
                    Ok((Fit::None, _)) => {}
                    Err(failure) => doubt = Some(failure.used_at(span)),
                }
            }
        }
        doubt.map_or(Ok(elemental), Err)
    }

    fn specific(&mut self, name: &crate::ast::Name) -> Result<(Expr, ProcId)> {
        let found = self.lookup_all(name)?.1.map(|_| self.name(name)).transpose()?;
        match found {
            Some(callee @ Expr { ty: Type::Procedure(interface), .. }) => Ok((callee, interface)),
            _ => error(name.span, format!("there is no procedure `{}`", name.text))
                .map_err(|failure| self.settle(failure)),
        }
    }

    pub(super) fn fit(&self, interface: ProcId, actuals: &[Actual], span: Span) -> Result<Fit> {
        let Ok(slots) = self.match_dummies(interface, actuals, span) else { return Ok(Fit::None) };
        let procedure = &self.program[interface];
        let (mut worst, mut doubt) = (Fit::Exact, None);
        for (&dummy, slot) in procedure.dummies.iter().zip(slots) {
            let Some(position) = slot else { continue };
            match self.argument_fit(&self.program[dummy].declared, &actuals[position].value, span) {
                Ok(fit) => worst = worst.max(fit),
                Err(failure) => doubt = Some(failure),
            }
        }
        if worst == Fit::None || (worst == Fit::Elementwise && !procedure.elemental) {
            return Ok(Fit::None);
        }
        doubt.map_or(Ok(worst), Err)
    }

    fn argument_fit(&self, dummy: &Declared, value: &Expr, span: Span) -> Result<Fit> {
        let result_type =
            |procedure: ProcId| self.program[procedure].result.map(|result| self.program[result].declared.ty);
        let same = match (dummy.ty, value.ty, &dummy.unsupported) {
            (Type::Opaque, _, None) => return Err(Failure::Reported),
            (Type::Opaque, _, Some(construct)) | (Type::Record(_), Type::Record(_), Some(construct)) => {
                return unsupported(span, construct);
            }
            (_, Type::Opaque, _) => return Ok(Fit::Exact),
            (Type::Procedure(a), Type::Procedure(b), _) => result_type(a) == result_type(b),
            (a, b, _) => self.is_compatible(a, dummy.polymorphic, b),
        };
        let differ = matches!(
            (dummy.indirection, value.indirection(&self.program)),
            (Indirection::Allocatable, Indirection::Pointer) | (Indirection::Pointer, Indirection::Allocatable)
        );
        Ok(match dummy.rank() {
            _ if !same || differ => Fit::None,
            rank if rank == value.rank => Fit::Exact,
            0 => Fit::Elementwise,
            _ => Fit::None,
        })
    }
}

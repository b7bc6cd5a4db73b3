//! Checks calls of intrinsic procedures and brings them to their canonical forms.

mod array;
mod elemental;
mod inquiry;
mod subroutine;
mod table;
mod wrapper;

use std::collections::HashMap;
use std::sync::LazyLock;

use super::expr::{Actual, match_keywords};
use super::{Analyzer, Result, error, unsupported};
use crate::Span;
use crate::typed::{Dummy, Elemental, Expr, ExprKind, Inquiry, StmtKind, Storage, Type};
use table::{Class, Form, HOST_FUNCTIONS, HOST_SUBROUTINES, TABLE};

static BY_NAME: LazyLock<HashMap<&str, (&str, Form)>> = LazyLock::new(|| {
    TABLE
        .iter()
        .flat_map(|&(names, keywords, form)| names.split(' ').map(move |name| (name, (keywords, form))))
        .collect()
});

/// The names of all intrinsic procedures in the subset.
pub fn supported_intrinsics() -> impl Iterator<Item = &'static str> {
    TABLE.iter().flat_map(|(names, ..)| names.split(' '))
}

/// The form of an intrinsic that needs no module.
fn global_form(name: &str) -> Option<Form> {
    BY_NAME.get(name).filter(|_| !name.starts_with("c_") && !name.starts_with("ieee_")).map(|&(_, form)| form)
}

/// The arguments of one call, in the order of their keywords.
struct Arguments<'n, 'a> {
    name: &'n str,
    keywords: Vec<&'n str>,
    slots: Vec<Option<Actual<'a>>>,
    span: Span,
}

impl<'n, 'a> Arguments<'n, 'a> {
    fn new(name: &'n str, signature: &'n str, actuals: Vec<Actual<'a>>, span: Span) -> Result<Self> {
        let mut words: Vec<_> = signature.split(' ').collect();
        let mut actuals = actuals;
        if words.pop_if(|last| *last == "...").is_some() {
            // MAX and MIN do not care for the order of their arguments.
            actuals.iter_mut().for_each(|actual| actual.keyword = None);
            words.resize(actuals.len().max(words.len()), "a3?");
        }
        // In `sum(a, a > 0)` the mask takes the place of DIM.
        let is_mask = |actual: &Actual| actual.keyword.is_none() && matches!(actual.value.ty, Type::Logical(_));
        if let Some(dim) = words.windows(2).position(|pair| pair == ["dim?", "mask?"])
            && actuals.get(dim).is_some_and(is_mask)
        {
            words.remove(dim);
        }
        let keywords: Vec<_> = words.iter().map(|word| word.trim_end_matches('?')).collect();
        let positions = match_keywords(name, &keywords, &actuals)?;
        if let Some((word, _)) = words.iter().zip(&positions).find(|(word, at)| at.is_none() && !word.ends_with('?')) {
            return error(span, format!("argument `{word}` of `{name}` is missing"));
        }
        let mut actuals: Vec<_> = actuals.into_iter().map(Some).collect();
        let slots = positions.into_iter().map(|position| actuals[position?].take()).collect();
        Ok(Arguments { name, keywords, slots, span })
    }

    /// Takes out the argument with this keyword, if it is given.
    fn named(&mut self, keyword: &str) -> Option<Expr> {
        let position = self.keywords.iter().position(|known| *known == keyword)?;
        self.slots[position].take().map(|actual| actual.value)
    }

    /// Takes out the first argument that is left.
    fn next(&mut self) -> Result<Expr> {
        match self.slots.iter_mut().find_map(Option::take) {
            Some(actual) => Ok(actual.value),
            None => error(self.span, format!("an argument of `{}` is missing", self.name)),
        }
    }

    fn rest(&mut self) -> impl Iterator<Item = Expr> {
        self.slots.iter_mut().filter_map(Option::take).map(|actual| actual.value)
    }
}

impl Class {
    fn admits(self, ty: Type) -> bool {
        match ty {
            Type::Integer(_) => matches!(self, Class::Integer | Class::Ordered | Class::Numeric | Class::Any),
            Type::Real(_) => {
                matches!(self, Class::Real | Class::Ordered | Class::Floating | Class::Numeric | Class::Any)
            }
            Type::Complex(_) => matches!(self, Class::Complex | Class::Floating | Class::Numeric | Class::Any),
            Type::Logical(_) => matches!(self, Class::Logical | Class::Any),
            Type::Character => matches!(self, Class::Character | Class::Any),
            _ => self == Class::Any,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Class::Integer => "an integer",
            Class::Real => "a real",
            Class::Complex => "a complex",
            Class::Logical => "a logical",
            Class::Character => "a character",
            Class::Ordered => "an integer or a real",
            Class::Floating => "a real or a complex",
            Class::Numeric => "a number",
            Class::Any => "a value",
        }
    }
}

impl<'a> Analyzer<'a> {
    pub(super) fn is_intrinsic_function(&self, name: &str) -> bool {
        let listed = || HOST_FUNCTIONS.split(' ').any(|known| known == name);
        global_form(name).map_or_else(listed, |form| !matches!(form, Form::Subroutine(_)))
    }

    pub(super) fn is_intrinsic_subroutine(&self, name: &str) -> bool {
        let listed = || HOST_SUBROUTINES.split(' ').any(|known| known == name);
        global_form(name).map_or_else(listed, |form| matches!(form, Form::Subroutine(_)))
    }

    pub(super) fn is_in_subset(&self, intrinsic: &str) -> bool {
        BY_NAME.contains_key(intrinsic)
    }

    fn bind_intrinsic<'n>(
        &self,
        name: &'n str,
        actuals: Vec<Actual<'a>>,
        span: Span,
    ) -> Result<(Form, Arguments<'n, 'a>)> {
        let Some(&(signature, form)) = BY_NAME.get(name) else {
            return unsupported(span, format!("intrinsic `{name}`"));
        };
        let mut arguments = Arguments::new(name, signature, actuals, span)?;
        if !matches!(form, Form::Convert(..)) {
            // A BOZ constant takes the type of the argument beside it.
            let typed = arguments.slots.iter().flatten().find(|actual| !actual.is_boz).map(|actual| actual.value.ty);
            let ty = if matches!(form, Form::Complex(_)) { Type::Opaque } else { typed.unwrap_or(Type::Integer(8)) };
            for boz in arguments.slots.iter_mut().flatten().filter(|actual| actual.is_boz) {
                boz.value = self.bits_as(&boz.value, ty)?;
            }
        }
        Ok((form, arguments))
    }

    pub(super) fn intrinsic_function(&mut self, name: &str, actuals: Vec<Actual<'a>>, span: Span) -> Result<Expr> {
        let name = if name == "atan" && actuals.len() == 2 { "atan2" } else { name };
        let (form, mut arguments) = self.bind_intrinsic(name, actuals, span)?;
        let arguments = &mut arguments;
        match form {
            Form::Uniform(function, class, yields) => self.uniform(function, class, yields, arguments),
            Form::Mixed(function, classes, yields) => self.mixed(function, classes, yields, arguments),
            Form::Convert(class, yields) => self.conversion(class, yields, arguments),
            Form::Complex(yields) => self.make_complex(yields, arguments),
            Form::Compare(comparison, class) => self.comparing(comparison, class, arguments),
            Form::Rewritten(rewrite) => self.rewritten(rewrite, arguments),
            Form::Model(property, class) => self.model(property, class, arguments),
            Form::Inquiry(inquiry) => self.inquiry(inquiry, arguments),
            Form::Shape => self.shape_of(arguments),
            Form::StorageBits => self.storage_bits(arguments),
            Form::StorageBytes => self.storage_bytes(arguments),
            Form::SelectedIntKind => self.selected_int_kind(arguments),
            Form::SelectedRealKind => self.selected_real_kind(arguments),
            Form::SelectedCharKind => self.selected_char_kind(arguments),
            Form::Null => Ok(inquiry::null(arguments)),
            Form::CAddress(record) => self.c_address(record, arguments),
            Form::CAssociated => self.c_associated(arguments),
            Form::Reduce(op, class) => self.reduction(op, class, arguments),
            Form::DotProduct => self.dot_product(arguments),
            Form::Array(function) => self.array_function(function, arguments),
            Form::Subroutine(_) => error(span, format!("`{name}` is a subroutine, not a function")),
        }
    }

    pub(super) fn intrinsic_subroutine(
        &mut self,
        name: &str,
        actuals: Vec<Actual<'a>>,
        span: Span,
    ) -> Result<StmtKind> {
        match self.bind_intrinsic(name, actuals, span)? {
            (Form::Subroutine(subroutine), mut arguments) => self.subroutine(subroutine, &mut arguments),
            _ => error(span, format!("`{name}` is a function, not a subroutine")),
        }
    }

    fn of_class(&self, expr: Expr, class: Class) -> Result<Expr> {
        let expr = self.data_value(expr)?;
        match expr.ty {
            ty if class.admits(ty) => Ok(expr),
            _ => self.wrong_type(&expr, class.description()),
        }
    }

    fn scalar_of(&self, expr: Expr, class: Class) -> Result<Expr> {
        self.require_scalar(&expr)?;
        self.of_class(expr, class)
    }

    /// `default`, with the kind that a KIND argument asks for.
    fn result_type(&self, default: Type, arguments: &mut Arguments) -> Result<Type> {
        let Some(kind) = arguments.named("kind") else { return Ok(default) };
        let kind = self.scalar_of(kind, Class::Integer)?;
        self.with_kind(default, self.constant(&kind)?.as_integer().unwrap_or_default(), kind.span)
    }

    /// The DIM argument for an array of this rank.
    fn dim(&self, rank: u8, arguments: &mut Arguments) -> Result<Option<Expr>> {
        let Some(dim) = arguments.named("dim") else { return Ok(None) };
        let dim = self.scalar_of(dim, Class::Integer)?;
        if dim.as_integer().is_some_and(|dim| !(1..=rank.into()).contains(&dim)) {
            return error(dim.span, format!("DIM must be between 1 and {rank}"));
        }
        Ok(Some(dim))
    }

    /// An optional argument of an intrinsic, or else its default. A dummy that is absent counts as not given.
    fn or_default(&self, given: Option<Expr>, default: Expr) -> Result<Expr> {
        match given {
            Some(given) if self.may_be_absent(&given) => self.if_present(&given, given.clone(), default),
            given => Ok(given.unwrap_or(default)),
        }
    }

    /// Only the value that is chosen is read.
    fn if_present(&self, dummy: &Expr, then: Expr, otherwise: Expr) -> Result<Expr> {
        let span = dummy.span;
        if dummy.rank > 0 {
            return unsupported(span, "an OPTIONAL array as this argument");
        }
        let kind = ExprKind::Inquiry(Inquiry::Present, vec![dummy.clone()]);
        let present = Expr { kind, ty: self.default_logical(), rank: 0, span };
        let otherwise = self.converted(otherwise, then.ty)?;
        self.apply_elemental(Elemental::Merge, [then, otherwise, present], span)
    }

    fn may_be_absent(&self, expr: &Expr) -> bool {
        expr.as_variable()
            .is_some_and(|id| matches!(self.program[id].storage, Storage::Dummy(Dummy { optional: true, .. })))
    }
}

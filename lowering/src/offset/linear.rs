//! Subscripts as sums of multiples of values, modulo 2⁶⁴ as addresses are.

use fhoist_dialects::fir::{Arithmetic, Axis, Definition, Overflow, Value};
use fhoist_dialects::loops::Scalar;

use super::Lowering;
use super::number::{Number, bound_of};

/// How many operations of a subscript are looked into, so that a long chain of assignments costs nothing.
const REACH: u32 = 48;

#[derive(Clone, Default)]
pub(super) struct Linear<'c> {
    /// No value is there twice, and no coefficient is zero.
    pub terms: Vec<Term<'c>>,
    pub constant: i64,
}

#[derive(Clone, Copy)]
pub(super) struct Term<'c> {
    pub coefficient: i64,
    pub number: Number<'c>,
}

impl<'c> Linear<'c> {
    fn of(number: Number<'c>) -> Self {
        Self { terms: vec![Term { coefficient: 1, number }], constant: 0 }
    }

    pub(super) fn plus(mut self, factor: i64, other: &Self) -> Self {
        self.constant = self.constant.wrapping_add(factor.wrapping_mul(other.constant));
        for term in &other.terms {
            let coefficient = factor.wrapping_mul(term.coefficient);
            match self.terms.iter_mut().find(|own| own.number.value == term.number.value) {
                Some(own) => own.coefficient = own.coefficient.wrapping_add(coefficient),
                None => self.terms.push(Term { coefficient, ..*term }),
            }
        }
        self.terms.retain(|term| term.coefficient != 0);
        self
    }

    pub(super) fn bound(&self) -> u128 {
        let bounds = self.terms.iter().map(|term| u128::from(term.coefficient.unsigned_abs()) * term.number.bound);
        bounds.fold(self.constant.unsigned_abs().into(), u128::saturating_add)
    }

    pub(super) fn depth(&self) -> usize {
        self.terms.iter().map(|term| term.number.depth).max().unwrap_or(0)
    }
}

impl<'c> Lowering<'_, 'c> {
    pub(super) fn subscript(&self, axis: &Axis<'c>) -> Linear<'c> {
        let index = self.linear(axis.index);
        let Some(triplet) = axis.triplet else { return index };
        self.linear(triplet.first).plus(1, &self.product(index, self.linear(triplet.step)))
    }

    pub(super) fn linear(&self, value: Value<'c>) -> Linear<'c> {
        self.expand(value, &mut { REACH })
    }

    /// The sum as one value, outer terms first and the constant last.
    pub(super) fn total(&self, linear: &Linear<'c>) -> Number<'c> {
        let mut terms = linear.terms.clone();
        terms.sort_by_key(|term| (self.is_vector(term.number), term.number.depth, term.coefficient < 0));
        let add = |total, term: Term<'c>| match term.coefficient {
            -1 => self.apply(Arithmetic::Sub, total, term.number),
            factor => {
                self.apply(Arithmetic::Add, total, self.apply(Arithmetic::Mul, term.number, self.constant(factor)))
            }
        };
        self.apply(Arithmetic::Add, terms.into_iter().fold(self.constant(0), add), self.constant(linear.constant))
    }

    fn expand(&self, value: Value<'c>, reach: &mut u32) -> Linear<'c> {
        let (ty, definition) = (self.builder.type_of(value), self.builder.definition(value));
        let opaque = || Linear::of(self.number(value));
        let is_narrow = ty.scalar != Scalar::I64;
        *reach = reach.saturating_sub(1);
        match definition {
            Definition::Constant(constant) => Linear { terms: Vec::new(), constant },
            _ if *reach == 0 => opaque(),
            Definition::Extension(inner) | Definition::Splat(inner) => self.expand(inner, reach),
            _ if is_narrow && !self.switches.promote => opaque(),
            Definition::Truncation(inner, Overflow::Never) => fitting(self.expand(inner, reach), ty.scalar),
            Definition::Arithmetic(kind, left, right, overflow) if !is_narrow || overflow == Overflow::Never => {
                let (left, right) = (self.expand(left, reach), self.expand(right, reach));
                let result = match kind {
                    Arithmetic::Add => left.plus(1, &right),
                    Arithmetic::Sub => left.plus(-1, &right),
                    _ => self.product(left, right),
                };
                if is_narrow && !self.keeps_lanes_narrow(&result, kind) { opaque() } else { result }
            }
            _ => opaque(),
        }
    }

    /// Whether taking a narrow operation apart leaves its lanes as they were. Arithmetic on 64-bit lanes, and a gather
    /// through them, cost twice as much.
    fn keeps_lanes_narrow(&self, result: &Linear<'c>, kind: Arithmetic) -> bool {
        let mut vectors = result.terms.iter().filter(|term| self.is_vector(term.number));
        match (vectors.next(), vectors.next()) {
            (None, _) => true,
            (Some(only), None) => only.coefficient == 1 && kind != Arithmetic::Mul,
            _ => false,
        }
    }

    /// Distributes the side that varies least over the terms of the other.
    fn product(&self, left: Linear<'c>, right: Linear<'c>) -> Linear<'c> {
        let variation = |side: &Linear<'c>| {
            (side.terms.iter().any(|term| self.is_vector(term.number)), side.depth(), side.terms.len())
        };
        let (factor, sum) = if variation(&left) < variation(&right) { (left, right) } else { (right, left) };
        if factor.terms.is_empty() {
            return Linear::default().plus(factor.constant, &sum);
        }
        let factor = self.total(&factor);
        let times_factor = |term: &Term<'c>| Linear::of(self.apply(Arithmetic::Mul, term.number, factor));
        let start = Linear::default().plus(sum.constant, &Linear::of(factor));
        sum.terms.iter().fold(start, |product, term| product.plus(term.coefficient, &times_factor(term)))
    }
}

/// Uses the fact that the sum fits the type, if that bounds a term.
fn fitting(mut linear: Linear, scalar: Scalar) -> Linear {
    if let [Term { coefficient: 1 | -1, number }] = &mut linear.terms[..] {
        *number = number.at_most(bound_of(scalar) + u128::from(linear.constant.unsigned_abs()));
    }
    linear
}

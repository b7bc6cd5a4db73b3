//! Subscripts and bounds as polynomials, whose unknowns are the parts that are not sums or products.

use std::ops::{Add, Mul, Neg, Sub};

use fhoist_dialects::loops::{Expr, Loop, Op, Scalar, VarId};

use super::constraints::alternatives;

/// A product of unknowns, sorted by fingerprint.
pub type Monomial = Vec<Expr>;

/// A product with more terms than this stays an unknown, so that nested products cannot explode.
const MAX_TERMS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Poly {
    pub constant: i128,
    /// Sorted, and without zero coefficients.
    terms: Vec<(Monomial, i128)>,
}

impl From<i64> for Poly {
    fn from(constant: i64) -> Self {
        Self { constant: constant.into(), terms: Vec::new() }
    }
}

impl From<VarId> for Poly {
    fn from(counter: VarId) -> Self {
        Self::unknown(&Expr::var(counter, Scalar::I64))
    }
}

impl Poly {
    /// Only for integer expressions that are exact, as subscripts and bounds are.
    pub fn of(expr: &Expr) -> Self {
        if let Some(value) = expr.as_int() {
            return value.into();
        }
        match expr.as_op() {
            Some((Op::Add, [left, right])) => Self::of(left) + &Self::of(right),
            Some((Op::Sub, [left, right])) => Self::of(left) - &Self::of(right),
            Some((Op::Neg, [value])) => -Self::of(value),
            Some((Op::Convert, [value])) if value.scalar().is_integer() => Self::of(value),
            Some((Op::Mul, [left, right])) => {
                let (left, right) = (Self::of(left), Self::of(right));
                let is_small = (left.terms.len() + 1) * (right.terms.len() + 1) <= MAX_TERMS;
                if is_small { left * &right } else { Self::unknown(expr) }
            }
            _ => Self::unknown(expr),
        }
    }

    pub fn difference(left: &Expr, right: &Expr) -> Self {
        Self::of(left) - &Self::of(right)
    }

    fn unknown(expr: &Expr) -> Self {
        Self { constant: 0, terms: vec![(vec![expr.clone()], 1)] }
    }

    pub fn terms(&self) -> &[(Monomial, i128)] {
        &self.terms
    }

    pub fn unknowns(&self) -> impl Iterator<Item = &Expr> {
        self.terms.iter().flat_map(|(monomial, _)| monomial)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then(|| self.constant.try_into().ok())?
    }

    pub fn mentions(&self, var: VarId) -> bool {
        self.unknowns().any(|unknown| unknown.mentions(var))
    }

    /// `(factor, rest)` such that this is `factor·var + rest`, if neither then mentions the variable.
    pub fn split(&self, var: VarId) -> Option<(Self, Self)> {
        let (mut factor, mut rest) = (Self::default(), Self { constant: self.constant, terms: Vec::new() });
        for (monomial, coefficient) in &self.terms {
            let mut others = monomial.clone();
            match others.iter().position(|unknown| unknown.as_var() == Some(var)) {
                Some(position) => {
                    others.remove(position);
                    factor.add_term(others, *coefficient);
                }
                None => rest.add_term(others, *coefficient),
            }
        }
        (!factor.mentions(var) && !rest.mentions(var)).then_some((factor, rest))
    }

    /// As `split`, where the factor is a number.
    pub fn linear_in(&self, var: VarId) -> Option<(i64, Self)> {
        let (factor, rest) = self.split(var)?;
        Some((factor.as_constant()?, rest))
    }

    /// Replaces the variables that are themselves unknowns, all at once.
    pub fn substitute(&self, value_of: &impl Fn(VarId) -> Option<Self>) -> Self {
        let value = |unknown: &Expr| unknown.as_var().and_then(value_of).unwrap_or_else(|| Self::unknown(unknown));
        self.terms.iter().fold(Self { constant: self.constant, terms: Vec::new() }, |sum, (monomial, coefficient)| {
            let start = Self { constant: *coefficient, terms: Vec::new() };
            sum + &monomial.iter().fold(start, |product, unknown| product * &value(unknown))
        })
    }

    /// An `i64` expression. Equal polynomials give equal expressions.
    /// A value that it does not go below in these loops. `poly_of` reads their bounds.
    pub fn least_in(mut self, loops: &[&Loop], poly_of: impl Fn(&Expr) -> Self) -> Option<Self> {
        for inner in loops.iter().rev() {
            let (factor, rest) = self.linear_in(inner.counter)?;
            let (bound, op) = if factor > 0 { (&inner.start, Op::Max) } else { (&inner.end, Op::Min) };
            self = rest + &(poly_of(&alternatives(bound, &op)[0]) * &factor.into());
        }
        Some(self)
    }

    pub fn to_expr(&self) -> Expr {
        let term = |monomial: &Monomial, factor: i128| {
            monomial.iter().fold(Expr::index(1), |product, unknown| product * unknown.convert(Scalar::I64))
                * factor as i64
        };
        let (added, subtracted): (Vec<_>, Vec<_>) = self.terms.iter().partition(|(_, factor)| *factor > 0);
        let sum = added.iter().fold(Expr::index(0), |sum, (monomial, factor)| sum + term(monomial, *factor));
        subtracted.iter().fold(sum, |sum, (monomial, factor)| sum - term(monomial, -factor)) + self.constant as i64
    }

    fn add_term(&mut self, monomial: Monomial, coefficient: i128) {
        if monomial.is_empty() {
            self.constant = self.constant.wrapping_add(coefficient);
        } else if let Some(position) = self.terms.iter().position(|(other, _)| *other == monomial) {
            self.terms[position].1 = self.terms[position].1.wrapping_add(coefficient);
            if self.terms[position].1 == 0 {
                self.terms.remove(position);
            }
        } else if coefficient != 0 {
            let precedes =
                |other: &Monomial| other.iter().map(Expr::fingerprint).lt(monomial.iter().map(Expr::fingerprint));
            let position = self.terms.partition_point(|(other, _)| precedes(other));
            self.terms.insert(position, (monomial, coefficient));
        }
    }

    fn add_multiple(mut self, other: &Self, factor: i128) -> Self {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for (monomial, coefficient) in &other.terms {
            self.add_term(monomial.clone(), coefficient.wrapping_mul(factor));
        }
        self
    }
}

impl Add<&Poly> for Poly {
    type Output = Poly;
    fn add(self, other: &Poly) -> Poly {
        self.add_multiple(other, 1)
    }
}

impl Add<i64> for Poly {
    type Output = Poly;
    fn add(self, number: i64) -> Poly {
        self + &Poly::from(number)
    }
}

impl Sub<&Poly> for Poly {
    type Output = Poly;
    fn sub(self, other: &Poly) -> Poly {
        self.add_multiple(other, -1)
    }
}

impl Neg for Poly {
    type Output = Poly;
    fn neg(self) -> Poly {
        Poly::default() - &self
    }
}

impl Mul<&Poly> for Poly {
    type Output = Poly;
    fn mul(self, other: &Poly) -> Poly {
        let mut product = Poly::default().add_multiple(other, self.constant);
        for (left, factor) in &self.terms {
            product.add_term(left.clone(), factor.wrapping_mul(other.constant));
            for (right, coefficient) in &other.terms {
                let mut monomial = [left.as_slice(), right].concat();
                monomial.sort_by_key(Expr::fingerprint);
                product.add_term(monomial, factor.wrapping_mul(*coefficient));
            }
        }
        product
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_through_conversions_and_order() {
        let (i, n) = (Expr::var(VarId(0), Scalar::I64), Expr::var(VarId(1), Scalar::I32));
        let narrow = (i.convert(Scalar::I32) - 1) * &n + 3;
        let wide = Expr::index(3) - n.convert(Scalar::I64) + n.convert(Scalar::I64) * &i;
        assert_eq!(Poly::of(&narrow), Poly::of(&wide));
        assert_eq!(Poly::of(&narrow).split(VarId(0)), Some((Poly::of(&n), -Poly::of(&n) + 3)));
    }

    #[test]
    fn a_square_or_a_quotient_is_not_linear() {
        let i = Expr::var(VarId(0), Scalar::I64);
        assert_eq!(Poly::of(&(&i * &i)).split(VarId(0)), None);
        assert_eq!(Poly::of(&(&i / 2)).split(VarId(0)), None);
    }
}

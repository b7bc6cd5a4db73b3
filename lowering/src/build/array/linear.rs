//! Integer expressions as sums of terms, for comparing subscripts.

use crate::build::*;

/// `constant + Σ coefficient·term`. No coefficient is zero.
#[derive(Clone, Default)]
pub struct Linear {
    pub constant: i128,
    pub terms: Vec<(Expr, i128)>,
}

impl Linear {
    /// `self + factor·other`.
    pub fn plus(mut self, factor: i128, other: &Self) -> Self {
        self.constant = self.constant.wrapping_add(factor.wrapping_mul(other.constant));
        for (term, coefficient) in &other.terms {
            let added = factor.wrapping_mul(*coefficient);
            match self.terms.iter_mut().find(|(known, _)| known == term) {
                Some((_, sum)) => *sum = sum.wrapping_add(added),
                None => self.terms.push((term.clone(), added)),
            }
        }
        self.terms.retain(|(_, coefficient)| *coefficient != 0);
        self
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }
}

impl Code<'_> {
    /// Sees through conversions and the variables that the current statement has pinned.
    pub fn linear(&self, expr: &Expr) -> Linear {
        let scaled = |factor, operand: &Linear| Linear::default().plus(factor, operand);
        if let Some(value) = expr.as_int() {
            return Linear { constant: value.into(), terms: Vec::new() };
        }
        if let Some(definition) = expr.as_var().and_then(|var| self.definitions.get(&var)) {
            return self.linear(definition);
        }
        match expr.as_op() {
            Some((Op::Add, [left, right])) => return self.linear(left).plus(1, &self.linear(right)),
            Some((Op::Sub, [left, right])) => return self.linear(left).plus(-1, &self.linear(right)),
            Some((Op::Neg, [operand])) => return scaled(-1, &self.linear(operand)),
            Some((Op::Convert, [operand])) if self.keeps_value(operand, expr.scalar()) => return self.linear(operand),
            Some((Op::Mul, [left, right])) => match (left.as_int(), right.as_int()) {
                (Some(factor), _) => return scaled(factor.into(), &self.linear(right)),
                (_, Some(factor)) => return scaled(factor.into(), &self.linear(left)),
                _ => {}
            },
            _ => {}
        }
        Linear { constant: 0, terms: vec![(self.expanded(expr), 1)] }
    }

    /// A conversion that widens, or that gives a counter the kind of its DO variable.
    fn keeps_value(&self, operand: &Expr, to: Scalar) -> bool {
        let is_counter = operand.as_var().is_some_and(|var| self.loops.counters.contains(&var));
        operand.scalar().is_integer() && (operand.scalar() < to || is_counter)
    }

    /// `expr` in terms of what the current statement has not pinned.
    pub fn expanded(&self, expr: &Expr) -> Expr {
        expr.replace(&mut |inner| Some(self.expanded(self.definitions.get(&inner.as_var()?)?)))
    }

    /// `left - right` for `i64`s, as a constant where it is one.
    pub fn difference(&self, left: &Expr, right: &Expr) -> Expr {
        let constant = self.linear(left).plus(-1, &self.linear(right)).as_constant();
        constant.and_then(|value| i64::try_from(value).ok()).map_or_else(|| left - right, Expr::index)
    }

    /// How many values `first, first + step, …` has up to `last`.
    pub fn trip_count(&mut self, first: &Expr, last: &Expr, step: &Expr) -> Expr {
        let count = match (step.as_int(), first.as_int()) {
            (Some(1), Some(1)) => last.clone(),
            (Some(1), _) => self.difference(last, first) + 1,
            (Some(-1), _) => self.difference(first, last) + 1,
            _ => (self.difference(last, first) + step) / step,
        };
        let count = count.max(&Expr::index(0));
        if step.as_int().is_some() { count } else { self.pin(&count) }
    }
}

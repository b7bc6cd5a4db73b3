//! Systems of linear constraints over the integers, decided by Fourier–Motzkin elimination.
//!
//! The answer errs one way only: a system that is called unsolvable has no integer solution.

use fhoist_dialects::loops::{Comparison, Expr, Loop, Op, Scalar};

use super::poly::{Monomial, Poly};

/// Elimination can square the number of rows at each step; past this many the system counts as solvable.
const MAX_ROWS: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct System {
    pub zero: Vec<Poly>,
    pub non_negative: Vec<Poly>,
}

/// The constant, then one coefficient for each unknown.
type Row = Vec<i128>;

/// Why elimination stopped early.
enum Stop {
    Contradiction,
    TooHard,
}

/// The polynomials that are non-negative in each iteration of a loop.
pub fn bounds(inner: &Loop) -> Vec<Poly> {
    bounds_between(&inner.index(), &inner.start, &inner.end)
}

/// The polynomials that are non-negative exactly when `start <= index <= end`.
pub fn bounds_between(index: &Expr, start: &Expr, end: &Expr) -> Vec<Poly> {
    let lower = alternatives(start, &Op::Max).into_iter().map(|start| Poly::difference(index, &start));
    lower.chain(alternatives(end, &Op::Min).iter().map(|end| Poly::difference(end, index))).collect()
}

/// The polynomial that is non-negative exactly when a comparison of subscript-sized integers holds.
pub fn inequality(condition: &Expr) -> Option<Poly> {
    let (left, right, margin) = match condition.as_op()? {
        (Op::Not, [inner]) => return Some(-inequality(inner)? + -1),
        (Op::Compare(Comparison::Ge), [left, right]) | (Op::Compare(Comparison::Le), [right, left]) => (left, right, 0),
        (Op::Compare(Comparison::Gt), [left, right]) | (Op::Compare(Comparison::Lt), [right, left]) => (left, right, 1),
        _ => return None,
    };
    matches!(left.scalar(), Scalar::I32 | Scalar::I64).then(|| Poly::difference(left, right) + -margin)
}

/// The values of which `expr` is the least or the greatest, as `op` says.
pub fn alternatives(expr: &Expr, op: &Op) -> Vec<Expr> {
    match expr.as_op() {
        Some((found, operands)) if found == op => operands.iter().flat_map(|value| alternatives(value, op)).collect(),
        Some((Op::Convert, [value])) if value.scalar().is_integer() => alternatives(value, op),
        _ => vec![expr.clone()],
    }
}

impl System {
    pub fn may_be_solved(&self) -> bool {
        let mut unknowns: Vec<&Monomial> = Vec::new();
        for (monomial, _) in self.zero.iter().chain(&self.non_negative).flat_map(Poly::terms) {
            if !unknowns.contains(&monomial) {
                unknowns.push(monomial);
            }
        }
        let row = |poly: &Poly| {
            let coefficient =
                |unknown| poly.terms().iter().find(|(other, _)| other == unknown).map_or(0, |term| term.1);
            std::iter::once(poly.constant).chain(unknowns.iter().copied().map(coefficient)).collect()
        };
        let solved =
            eliminate_equations(self.zero.iter().map(row).collect(), self.non_negative.iter().map(row).collect())
                .and_then(|rows| eliminate_inequalities(rows, unknowns.len()));
        !matches!(solved, Err(Stop::Contradiction))
    }

    /// Whether `poly >= 0` in every solution.
    pub fn implies(&self, poly: &Poly) -> bool {
        !self.and(-poly.clone() + -1).may_be_solved()
    }

    /// This system with `poly >= 0` added.
    pub fn and(&self, poly: Poly) -> Self {
        let mut system = self.clone();
        system.non_negative.push(poly);
        system
    }
}

fn eliminate_equations(mut equations: Vec<Row>, mut rows: Vec<Row>) -> Result<Vec<Row>, Stop> {
    while let Some(equation) = equations.pop() {
        let divisor = common_divisor(&equation);
        if equation[0].checked_rem(divisor).unwrap_or(equation[0]) != 0 {
            return Err(Stop::Contradiction);
        }
        let columns = (1..equation.len()).filter(|&column| equation[column] != 0);
        let Some(column) = columns.min_by_key(|&column| equation[column].unsigned_abs()) else { continue };
        let pivot = equation[column];
        for row in equations.iter_mut().chain(&mut rows).filter(|row| row[column] != 0) {
            *row = combine(row, pivot.abs(), &equation, -row[column] * pivot.signum())?;
        }
    }
    Ok(rows)
}

fn eliminate_inequalities(mut rows: Vec<Row>, unknowns: usize) -> Result<(), Stop> {
    loop {
        rows.iter_mut().for_each(tighten);
        let is_constant = |row: &Row| row[1..].iter().all(|&coefficient| coefficient == 0);
        if rows.iter().any(|row| row[0] < 0 && is_constant(row)) {
            return Err(Stop::Contradiction);
        }
        rows.retain(|row| !is_constant(row));
        let count = |column: usize, sign| rows.iter().filter(|row| row[column].signum() == sign).count();
        let columns = (1..=unknowns).filter(|&column| count(column, 0) < rows.len());
        let Some(column) = columns.min_by_key(|&column| count(column, 1) * count(column, -1)) else { return Ok(()) };
        if count(column, 1) * count(column, -1) > MAX_ROWS {
            return Err(Stop::TooHard);
        }
        let (bounding, mut next): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row[column] != 0);
        for lower in bounding.iter().filter(|row| row[column] > 0) {
            for upper in bounding.iter().filter(|row| row[column] < 0) {
                next.push(combine(lower, -upper[column], upper, lower[column])?);
            }
        }
        rows = next;
    }
}

fn combine(first: &Row, first_factor: i128, second: &Row, second_factor: i128) -> Result<Row, Stop> {
    let entry = |(a, b): (&i128, &i128)| a.checked_mul(first_factor)?.checked_add(b.checked_mul(second_factor)?);
    first.iter().zip(second).map(entry).collect::<Option<_>>().ok_or(Stop::TooHard)
}

/// Divides an inequality by its coefficients' common divisor. Rounding the constant down loses no integer solution.
fn tighten(row: &mut Row) {
    let divisor = common_divisor(row);
    if divisor > 1 {
        row.iter_mut().for_each(|entry| *entry = entry.div_euclid(divisor));
    }
}

fn common_divisor(row: &Row) -> i128 {
    row[1..].iter().fold(0, |divisor, coefficient| num_integer::gcd(divisor, *coefficient))
}

#[cfg(test)]
mod tests {
    use fhoist_dialects::loops::VarId;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn poly([constant, x, y]: [i64; 3]) -> Poly {
        Poly::from(VarId(0)) * &x.into() + &(Poly::from(VarId(1)) * &y.into()) + constant
    }

    #[test]
    fn finds_contradictions() {
        assert!(!System { zero: vec![poly([1, 2, -2])], non_negative: vec![] }.may_be_solved());
        assert!(!System { zero: vec![], non_negative: vec![poly([-1, 1, -1]), poly([0, -1, 1])] }.may_be_solved());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn never_denies_a_solution(x in -9i64..9, y in -9i64..9, rows in prop::collection::vec((-4i64..5, -4i64..5, 0i64..3), 1..7)) {
            let mut system = System::default();
            for (a, b, slack) in rows {
                let row = poly([slack - a * x - b * y, a, b]);
                if slack == 0 { system.zero.push(row) } else { system.non_negative.push(row + -1) }
            }
            prop_assert!(system.may_be_solved());
        }
    }
}

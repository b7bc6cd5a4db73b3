//! Recovers the dimensions of an array that is indexed by one computed subscript, as in `a((j - 1)*n + i)`.

use crate::analysis::constraints::System;
use crate::analysis::poly::Poly;

/// Equations that hold exactly when `difference` is zero, within the domain.
///
/// If `n*rows + rest` is zero and `rest` is smaller than `n` in magnitude, then `rows` and `rest` are both zero.
pub fn by_dimension(difference: Poly, domain: &System) -> Vec<Poly> {
    let products = difference.terms().iter().map(|(monomial, _)| monomial).filter(|monomial| monomial.len() > 1);
    let mut factors: Vec<_> = products.flatten().collect();
    factors.sort_by_key(|factor| factor.as_var());
    factors.dedup();
    let parts = factors.into_iter().find_map(|extent| {
        let (rows, rest) = difference.split(extent.as_var()?)?;
        let largest = Poly::of(extent) + -1;
        let is_within_row = domain.implies(&(largest.clone() - &rest)) && domain.implies(&(largest + &rest));
        is_within_row.then_some([rows, rest])
    });
    match parts {
        Some(parts) => parts.into_iter().flat_map(|part| by_dimension(part, domain)).collect(),
        None => vec![difference],
    }
}

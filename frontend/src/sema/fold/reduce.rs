//! Reductions of constant arrays.

use super::operator::{binary, compare, integer, integer_range, one, rounded, zero};
use super::{Evaluator, Fault, Folded, element_count};
use crate::typed::{BinaryOp, Comparison, Reduce, Reduction, Type, Value};

/// The lines of an array along one dimension.
pub(super) struct Lines {
    stride: usize,
    pub length: usize,
    /// The other dimensions.
    pub extents: Vec<usize>,
}

impl Lines {
    pub(super) fn new(extents: &[usize], dimension: usize) -> Self {
        let others = [&extents[..dimension], &extents[dimension + 1..]].concat();
        Lines { stride: element_count(&extents[..dimension]), length: extents[dimension], extents: others }
    }

    pub(super) fn position(&self, line: usize, along: usize) -> usize {
        line % self.stride + (line / self.stride * self.length + along) * self.stride
    }

    /// The line that a position is on, and how far along it.
    pub(super) fn locate(&self, position: usize) -> (usize, usize) {
        let outer = position / self.stride;
        (position % self.stride + outer / self.length * self.stride, outer % self.length)
    }
}

impl Evaluator<'_> {
    pub(super) fn reduce(&mut self, reduce: &Reduce, ty: Type) -> Folded<Value> {
        let array = self.value(&reduce.array)?;
        let mask = self.optional(reduce.mask.as_ref())?.unwrap_or(Value::Logical(true));
        let sought = self.optional(reduce.value.as_ref())?;
        let back = self.optional(reduce.back.as_ref())? == Some(Value::Logical(true));
        let dimension = reduce.dim.as_ref().map(|dim| self.dimension(dim, &array)).transpose()?;
        if !mask.extents().is_empty() && mask.extents() != array.extents() {
            return Err(Fault::Invalid("the mask has the wrong shape"));
        }
        let lines =
            dimension.map_or_else(|| Lines::new(&[array.elements().len()], 0), |d| Lines::new(array.extents(), d));
        self.spend(array.elements().len().max(element_count(&lines.extents)))?;
        let is_location = matches!(reduce.op, Reduction::Maxloc | Reduction::Minloc | Reduction::Findloc);
        let mut results = Vec::new();
        for line in 0..element_count(&lines.extents) {
            let positions = (0..lines.length).map(|along| (along, lines.position(line, along)));
            let chosen = positions.filter(|&(_, position)| *mask.at(position) == Value::Logical(true));
            let mut chosen: Vec<_> = chosen.map(|(along, position)| (along, array.at(position))).collect();
            if chosen.iter().any(|(_, value)| matches!(value, Value::Real(x) if x.is_nan())) {
                return Err(Fault::Unsupported);
            }
            if !is_location {
                results.push(combine(reduce.op, chosen.iter().map(|&(_, value)| value), ty)?);
                continue;
            }
            if back {
                chosen.reverse();
            }
            let found = locate(reduce.op, &chosen, sought.as_ref());
            if dimension.is_none() {
                return subscripts(found, array.extents(), ty);
            }
            results.push(integer(found.map_or(0, |along| along as i64 + 1), ty)?);
        }
        Ok(Value::shaped(lines.extents, results))
    }
}

fn combine<'v>(op: Reduction, mut values: impl Iterator<Item = &'v Value>, ty: Type) -> Folded<Value> {
    let mut fold = |op, start| values.try_fold(start, |total, value| binary(op, &total, value, ty));
    match op {
        Reduction::Sum => fold(BinaryOp::Add, zero(ty)),
        Reduction::Product => fold(BinaryOp::Multiply, one(ty)),
        Reduction::All => fold(BinaryOp::And, one(ty)),
        Reduction::Any => fold(BinaryOp::Or, zero(ty)),
        Reduction::Parity => fold(BinaryOp::Neqv, zero(ty)),
        Reduction::Norm2 => {
            let add = |total, value| binary(BinaryOp::Add, &total, &binary(BinaryOp::Multiply, value, value, ty)?, ty);
            match values.try_fold(zero(ty), add)? {
                // Nearer to the ends of the range, the hosts scale the elements.
                Value::Real(squares) if (1e-30..1e30).contains(&squares) => {
                    Ok(Value::Real(rounded(squares.sqrt(), ty)))
                }
                _ => Err(Fault::Unsupported),
            }
        }
        Reduction::Count => integer(values.filter(|value| **value == Value::Logical(true)).count() as i64, ty),
        Reduction::Iall => integer(values.filter_map(Value::as_integer).fold(-1, |a, b| a & b), ty),
        Reduction::Iany => integer(values.filter_map(Value::as_integer).fold(0, |a, b| a | b), ty),
        Reduction::Iparity => integer(values.filter_map(Value::as_integer).fold(0, |a, b| a ^ b), ty),
        Reduction::Maxval | Reduction::Minval => {
            let beats = if op == Reduction::Maxval { Comparison::Gt } else { Comparison::Lt };
            let best = values.reduce(|best, next| if compare(beats, next, best) { next } else { best });
            best.cloned().map_or_else(|| extreme_of_nothing(op, ty), Ok)
        }
        _ => Err(Fault::Unsupported),
    }
}

fn extreme_of_nothing(op: Reduction, ty: Type) -> Folded<Value> {
    let sign = if op == Reduction::Maxval { -1.0 } else { 1.0 };
    match ty {
        Type::Integer(kind) if op == Reduction::Maxval => Ok(Value::Integer(*integer_range(kind).start())),
        Type::Integer(kind) => Ok(Value::Integer(*integer_range(kind).end())),
        Type::Real(4) => Ok(Value::Real(sign * f64::from(f32::MAX))),
        Type::Real(_) => Ok(Value::Real(sign * f64::MAX)),
        _ => Err(Fault::Unsupported),
    }
}

/// The first of `chosen` that is sought, or that no other beats.
fn locate(op: Reduction, chosen: &[(usize, &Value)], sought: Option<&Value>) -> Option<usize> {
    let beats = if op == Reduction::Maxloc { Comparison::Gt } else { Comparison::Lt };
    let found = match sought {
        Some(sought) => chosen.iter().find(|(_, value)| compare(Comparison::Eq, value, sought)),
        None => chosen.iter().reduce(|best, next| if compare(beats, next.1, best.1) { next } else { best }),
    };
    found.map(|&(along, _)| along)
}

fn subscripts(position: Option<usize>, extents: &[usize], ty: Type) -> Folded<Value> {
    let subscript = |d| integer(position.map_or(0, |at| Lines::new(extents, d).locate(at).1 as i64 + 1), ty);
    Ok(Value::array(vec![extents.len()], (0..extents.len()).map(subscript).collect::<Folded<_>>()?))
}

//! What the printer and the parser agree on.

use std::str::FromStr;

use super::{Expr, Hints, Lanes, Op, Scalar, Type};

pub(super) const FIRST_LINE: &str = "loops format 1";

/// The words that would be misread as the name of a variable or a view.
const KEYWORDS: &str = "at by call constant else end false for from global goto if inf inff lookup null object of \
    prefetch procedure release repeat reserve return shuffle store streaming to true unreachable var view while";

pub(super) fn is_keyword(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

pub(super) fn is_function(name: &str) -> bool {
    Op::spelled(name).is_some() || Type::from_str(name).is_ok()
}

impl Op {
    /// The operation that is written as a function of this name.
    pub(super) fn spelled(name: &str) -> Option<Self> {
        match name.strip_prefix("reduce.") {
            Some(reduction) => reduction.parse().ok().map(Self::Reduce),
            None => name.parse().ok().or_else(|| name.parse().ok().map(Self::Math)),
        }
    }
}

impl FromStr for Type {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (scalar, lanes) = text.split_once('x').unwrap_or((text, "1"));
        let count = lanes.trim_end_matches('s').parse().ok().filter(|count| *count > 0).ok_or(())?;
        Ok(Scalar::from_str(scalar).map_err(drop)?.with(Lanes { count, scalable: lanes.ends_with('s') }))
    }
}

impl Hints {
    /// Each flag, with its name.
    pub(super) fn flags(&mut self) -> [(&'static str, &mut bool); 7] {
        [
            ("parallel", &mut self.parallel),
            ("scalar", &mut self.scalar),
            ("unrolled", &mut self.unrolled),
            ("scheduled", &mut self.scheduled),
            ("wide", &mut self.is_wide),
            ("cold", &mut self.is_cold),
            ("fallback", &mut self.is_fallback),
        ]
    }
}

/// The type of a whole number that stands among these operands with no suffix.
pub(super) fn literal_type(operands: &[Expr]) -> Scalar {
    let others = operands.iter().filter(|operand| operand.as_int().is_none());
    others.map(Expr::scalar).find(|scalar| scalar.is_integer()).unwrap_or(Scalar::I64)
}

/// The type of an operation whose name has no suffix.
pub(super) fn usual_type(op: &Op, operands: &[Expr]) -> Type {
    let first = operands.first().map_or(Scalar::I64.into(), Expr::ty);
    let with_count = |count: usize| first.scalar.with(Lanes { count: count as u16, ..first.lanes });
    let count = usize::from(first.lanes.count);
    match op {
        Op::Compare(_) => Scalar::Bool.with(first.lanes),
        Op::Select => operands.last().map_or(first, Expr::ty),
        Op::Extract => first.scalar.into(),
        Op::Concat | Op::Zip => with_count(count * operands.len()),
        Op::Even | Op::Odd => with_count(count / 2),
        Op::Shuffle(lanes) => with_count(lanes.len()),
        _ => first,
    }
}

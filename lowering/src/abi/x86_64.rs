//! Structures in the System V convention for x86-64.

use fhoist_dialects::loops::{Parameter, Passing, Scalar};

use super::interface::{Aggregate, AggregatePassing, CConvention, Piece};
use super::{eightbytes, registers_wanted};

pub struct SystemV {
    /// flang passes the parts of a complex one by one, even if only the first gets a register.
    pub splits_complex: bool,
}

const GENERAL_REGISTERS: usize = 6;
const REAL_REGISTERS: usize = 8;

impl CConvention for SystemV {
    fn pass(&self, aggregate: &Aggregate, earlier: &[Parameter]) -> AggregatePassing {
        let Some(pieces) = self.result(aggregate) else { return AggregatePassing::Stack };
        let result_address = earlier.iter().any(|parameter| matches!(parameter.passing, Passing::StructResult { .. }));
        let fits = |real: bool, registers: usize| {
            let wanted = pieces.iter().filter(|piece| piece.scalar.is_real() == real).count();
            wanted == 0 || registers_wanted(earlier, real) + wanted <= registers
        };
        let all_fit = fits(false, GENERAL_REGISTERS - usize::from(result_address)) && fits(true, REAL_REGISTERS);
        if all_fit || aggregate.is_complex && self.splits_complex {
            AggregatePassing::Pieces { padding: Vec::new(), pieces }
        } else {
            AggregatePassing::Stack
        }
    }

    fn result(&self, aggregate: &Aggregate) -> Option<Vec<Piece>> {
        let class = |offset: i64| {
            let mut within = aggregate.fields.iter().filter(|field| field.offset / 8 == offset / 8);
            if within.all(|field| field.scalar.is_real()) { Scalar::F64 } else { Scalar::I64 }
        };
        (aggregate.bytes <= 16).then(|| eightbytes(aggregate.bytes, class))
    }
}

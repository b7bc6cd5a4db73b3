//! Structures in the procedure call standard for AArch64.

use fhoist_dialects::loops::{Parameter, Scalar};

use super::interface::{Aggregate, AggregatePassing, CConvention, Piece};
use super::{eightbytes, registers_wanted};

pub struct Aapcs;

/// Of each class.
const REGISTERS: usize = 8;

impl CConvention for Aapcs {
    fn pass(&self, aggregate: &Aggregate, earlier: &[Parameter]) -> AggregatePassing {
        let Some(pieces) = self.result(aggregate) else { return AggregatePassing::Copy };
        let real = is_homogeneous(aggregate);
        let free = REGISTERS.saturating_sub(registers_wanted(earlier, real));
        if pieces.len() <= free {
            return AggregatePassing::Pieces { padding: Vec::new(), pieces };
        }
        // It goes to the stack whole, and no later argument of its class takes a register.
        let scalar = if real { Scalar::F64 } else { Scalar::I64 };
        AggregatePassing::Pieces { padding: vec![scalar; free], pieces: eightbytes(aggregate.bytes, |_| scalar) }
    }

    fn result(&self, aggregate: &Aggregate) -> Option<Vec<Piece>> {
        if is_homogeneous(aggregate) {
            return Some(aggregate.fields.clone());
        }
        (aggregate.bytes <= 16).then(|| eightbytes(aggregate.bytes, |_| Scalar::I64))
    }
}

/// One to four reals of one type.
fn is_homogeneous(aggregate: &Aggregate) -> bool {
    let fields = &aggregate.fields;
    (1..=4).contains(&fields.len())
        && fields.iter().all(|field| field.scalar.is_real() && field.scalar == fields[0].scalar)
}

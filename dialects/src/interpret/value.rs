//! Values at run time.

use super::Fault;

/// What undefined storage and unspecified results hold: large and negative as any number, and no valid address.
pub(super) const JUNK: u64 = 0xe5e5_e5e5_e5e5_e5e5;

/// A lane is an integer extended with its sign, a condition as 0 or 1, an address, or the bits of a real of its kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Scalar(u64),
    Vector(Vec<u64>),
}

impl Value {
    /// The bits of a scalar.
    pub fn bits(&self) -> u64 {
        self.lane(0)
    }

    /// A scalar is the same in every lane.
    pub fn lane(&self, lane: usize) -> u64 {
        match self {
            Self::Scalar(bits) => *bits,
            Self::Vector(lanes) => lanes[lane],
        }
    }

    pub fn lanes(&self) -> &[u64] {
        match self {
            Self::Scalar(bits) => std::slice::from_ref(bits),
            Self::Vector(lanes) => lanes,
        }
    }

    pub(super) fn from_fn(count: usize, mut lane: impl FnMut(usize) -> Result<u64, Fault>) -> Result<Self, Fault> {
        if count == 1 {
            lane(0).map(Self::Scalar)
        } else {
            (0..count).map(lane).collect::<Result<_, _>>().map(Self::Vector)
        }
    }
}

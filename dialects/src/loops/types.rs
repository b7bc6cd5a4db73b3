//! The types of values.

use serde::{Deserialize, Serialize};

use strum::EnumString;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Scalar {
    /// A condition. It never lives in memory, where a LOGICAL is an integer.
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Ptr,
}

impl Scalar {
    pub fn bytes(self) -> i64 {
        match self {
            Self::Bool | Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 | Self::Ptr => 8,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_real(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// `value` reduced to this type's width and extended again; a condition is 0 or 1.
    pub fn wrap(self, value: i64) -> i64 {
        let unused = 64 - 8 * self.bytes();
        if self == Self::Bool { value & 1 } else { value << unused >> unused }
    }

    pub fn with(self, lanes: Lanes) -> Type {
        Type { scalar: self, lanes }
    }
}

/// The length of a vector: `count`, times the machine's `vscale` if it is scalable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Lanes {
    pub count: u16,
    pub scalable: bool,
}

impl Lanes {
    /// Not a vector.
    pub const ONE: Self = Self::fixed(1);

    pub const fn fixed(count: u16) -> Self {
        Self { count, scalable: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: Lanes,
}

impl Type {
    /// With twice the lanes.
    pub fn doubled(self) -> Self {
        self.scalar.with(Lanes { count: 2 * self.lanes.count, ..self.lanes })
    }

    /// The size of a value. For a scalable vector it is the least.
    pub fn bytes(self) -> i64 {
        self.scalar.bytes() * i64::from(self.lanes.count)
    }

    pub fn is_vector(self) -> bool {
        self.lanes != Lanes::ONE
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        scalar.with(Lanes::ONE)
    }
}

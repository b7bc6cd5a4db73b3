//! How a procedure takes and returns values at the level of the C calling convention.

use serde::{Deserialize, Serialize};

use super::Type;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// Several results are returned as the fields of one C structure.
    pub results: Vec<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Parameter {
    pub ty: Type,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Passing {
    Direct,
    /// A narrow integer that the caller widens.
    SignExtended,
    /// A pointer to a structure that is copied to the stack.
    ByValue {
        bytes: u64,
        align: u32,
    },
    /// A pointer to where a structure result goes.
    StructResult {
        bytes: u64,
        align: u32,
    },
    /// The static chain of an internal procedure.
    Chain,
}

impl Signature {
    /// One whose parameters are all passed directly.
    pub fn direct<T: Into<Type>>(
        parameters: impl IntoIterator<Item = T>,
        results: impl IntoIterator<Item = T>,
    ) -> Self {
        Self {
            parameters: parameters
                .into_iter()
                .map(|ty| Parameter { ty: ty.into(), passing: Passing::Direct })
                .collect(),
            results: results.into_iter().map(Into::into).collect(),
        }
    }
}

//! Gives loops the one form that the later stages look for: structured, with scalars in variables, and with nothing
//! carried that follows from the counter.

pub mod collapse;
pub mod components;
pub mod count;
pub mod dead_code;
pub mod hoist;
pub mod induction;
pub mod normalize;
pub mod refresh;
pub mod repeat;
pub mod scalarize;
pub mod settle;
pub mod simplify;
pub mod structure;
pub mod unroll;

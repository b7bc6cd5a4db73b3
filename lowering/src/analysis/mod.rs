//! What is true of the loop IR. Nothing here edits it, and whatever is unknown counts as a dependence.

pub mod alias;
pub mod constraints;
pub mod cover;
pub mod dependence;
pub mod effects;
pub mod failure;
pub mod guarded;
pub mod liveness;
mod logic;
pub mod obstacle;
pub mod place;
pub mod poly;
pub mod scalars;
pub mod shape;
pub mod sites;

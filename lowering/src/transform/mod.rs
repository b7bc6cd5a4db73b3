//! Transforms from loop IR to loop IR. `pipeline` knows their order, and `schedule` which of them pay for a nest.

pub mod carry;
pub mod context;
pub mod contract;
pub mod dead_code;
pub mod distribute;
pub mod edit;
pub mod fuse;
pub mod hoist;
pub mod induction;
pub mod interchange;
pub mod jam;
pub mod pack;
pub mod parallel;
pub mod prefetch;
pub mod reuse;
pub mod scalarize;
pub mod simplify;
pub mod skew;
pub mod split;
pub mod stream;
pub mod structure;
pub mod tile;
pub mod unroll;
pub mod vectorize;
pub mod version;

//! Transforms from loop IR to loop IR. `pipeline` knows their order, and `schedule` which of them pay for a nest.
//!
//! Each folder imports only those before it in this list: `prepare`, `vectorize`, `reshape`, `tune`.

pub mod context;
pub mod edit;
pub mod fallback;
pub mod prepare;
pub mod reshape;
pub mod tune;
pub mod vectorize;

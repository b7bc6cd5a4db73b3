//! The two intermediate forms: the loop IR, in plain Rust, and the fir-like MLIR dialect.

pub mod fir;
pub mod interpret;
pub mod loops;
pub mod remark;

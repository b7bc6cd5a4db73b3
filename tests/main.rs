//! The end-to-end tests, as modules of one binary.

mod cases;
mod optimizer;
mod random;
mod support;

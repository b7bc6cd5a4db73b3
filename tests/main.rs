//! The end-to-end tests, as modules of one binary.

mod cases;
mod language;
mod openmp;
mod optimizer;
mod random;
mod support;

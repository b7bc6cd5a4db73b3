//! The end-to-end tests, as modules of one binary.

mod cases;
mod driver;
mod language;
mod openmp;
mod index_arithmetic;
mod optimizer;
mod random;
mod reports;
mod support;

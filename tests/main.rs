//! The end-to-end tests, as modules of one binary.

mod cases;
mod driver;
mod faults;
mod gcc;
mod index_arithmetic;
mod kernel_plans;
mod language;
mod loop_text;
mod math;
mod module_files;
mod openmp;
mod optimizer;
mod procedures;
mod random;
mod reports;
mod run_time_errors;
mod source_files;
mod support;

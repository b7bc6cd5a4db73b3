//! The language that fhoist accepts, and the values of its constants.

mod folding;
mod subset;
mod whole_programs;

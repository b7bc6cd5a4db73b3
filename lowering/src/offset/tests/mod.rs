//! Properties of the real lowering: it gives the textbook's address, and none of its flags is untrue.

mod evaluate;
mod reference;

use std::cell::Cell;

use fhoist_dialects::fir::{self, Builder};
use fhoist_frontend::source::Sources;
use melior::ir::operation::OperationLike;
use proptest::prelude::*;

use crate::testing::{options, runner};
use crate::{Pass, emit};
use evaluate::Run;

/// Checks random references, and counts those whose addresses use a product marked `nsw`.
fn check(disabled: &[Pass], cases: u32) -> u32 {
    let context = fir::context();
    let builder = Builder::new(&context);
    let mut options = options("x86_64", "x86-64");
    options.disabled.extend(disabled);
    let flagged = Cell::new(0);
    let outcome = runner(cases).run(&reference::reference(), |reference| {
        let (module, arguments) = reference.procedure();
        let mlir = emit::emit(&builder, &module, &Sources::default(), &options);
        prop_assert!(mlir.as_operation().verify());
        super::lower(&builder, &mlir, (&options).into());
        let text = mlir.as_operation().to_string();
        prop_assert!(mlir.as_operation().verify() && !text.contains("fir."), "{text}");
        prop_assert!(options.enables(Pass::Nsw) || !(text.contains("nsw") || text.contains("inbounds")), "{text}");
        flagged.set(flagged.get() + u32::from(text.lines().any(|line| line.contains("muli") && line.contains("nsw"))));

        let (expected, object) = reference.expected();
        let entry = fir::functions(&mlir).next().unwrap();
        let stores = Run { builder: &builder, object, values: Default::default() }.stores(entry, &arguments);
        prop_assert_eq!(stores, expected, "{}", text);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    flagged.get()
}

#[test]
fn addresses_are_right_with_everything_on() {
    assert!(check(&[], 1500) > 300);
}

#[test]
fn addresses_are_right_without_reassociation() {
    assert!(check(&[Pass::Reassociate], 300) > 150);
}

#[test]
fn addresses_are_right_without_promotion() {
    assert!(check(&[Pass::Promote], 300) > 60);
    assert!(check(&[Pass::Promote, Pass::Reassociate], 300) > 150);
}

#[test]
fn addresses_are_right_without_flags() {
    assert_eq!(check(&[Pass::Nsw], 100), 0);
    assert_eq!(check(&[Pass::Nsw, Pass::Promote, Pass::Reassociate], 100), 0);
}

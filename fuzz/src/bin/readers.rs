//! Fixed form at two line lengths, and free form with only SIMD directives.

#![no_main]

use fhoist_frontend::source::{Form, SourceOptions, Sources};
use fhoist_fuzz::{options, read};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let fixed = options(Form::Fixed, false);
    let unlimited = SourceOptions { fixed_line_length: Some(0), ..fixed.clone() };
    let choices = [fixed, unlimited, SourceOptions::default()];
    read(&mut Sources::default(), text, &choices[text.len() % choices.len()]);
});

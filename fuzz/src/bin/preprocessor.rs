//! The C preprocessor, before either source form.

#![no_main]

use fhoist_frontend::source::{Form, Sources};
use fhoist_fuzz::{options, read};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let form = if text.len().is_multiple_of(4) { Form::Fixed } else { Form::Free };
    read(&mut Sources::default(), text, &options(form, true));
});

//! The parser on free form with OpenMP, and then name resolution on whatever parses.

#![no_main]

use fhoist_frontend::sema;
use fhoist_frontend::source::{Form, Sources};
use fhoist_fuzz::{options, read, render};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut sources = Sources::default();
    if let Some(file) = read(&mut sources, text, &options(Form::Free, false)) {
        let analysis = sema::analyze(&file, &mut sources, &sema::Options::default());
        render(&sources, &analysis.diagnostics);
    }
});

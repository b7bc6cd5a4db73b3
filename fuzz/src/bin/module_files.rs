//! gfortran's module files. The input is the text of one, before compression.

#![no_main]

use std::io::Write;

use fhoist_frontend::modfile;
use fhoist_frontend::source::Sources;
use flate2::{Compression, write::GzEncoder};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(text).unwrap();
    let _ = modfile::from_bytes(&mut Sources::default(), "m", "m.mod".as_ref(), &encoder.finish().unwrap());
});

//! Has flang print a file at each stage, under the flags that fhoist was given.

use std::path::Path;
use std::process::Output;

use fhoist_lowering::Level;

use super::count::Listings;
use super::report::Stage;
use crate::host::{capture, run_quietly};
use crate::peer::{Peer, absolute};
use crate::settings::Settings;
use crate::{Error, scratch};

/// flang cannot print after one named pass, so it prints after all.
const PRINT_FIR: [&str; 4] =
    ["--mlir-print-ir-after-all", "--mlir-print-debuginfo", "--mlir-print-local-scope", "--mlir-disable-threading"];
const DUMP_HEADING: &str = "// -----// IR Dump After ";

/// The pass that makes `fircg.ext_array_coor`, which is FIR's `xarray_coor`.
const FIR_PASS: &str = "CodeGenRewrite";

/// What flang needs beyond the user's flags, since its defaults are not fhoist's.
pub fn matching_flags(settings: &Settings) -> Vec<String> {
    let options = &settings.options;
    let level = match options.level {
        Level::O0 => "-O0",
        Level::O1 => "-O1",
        Level::O2 => "-O2",
        Level::O3 => "-O3",
    };
    let fast_math = options.floats.reorder.then_some("-ffast-math");
    let vector_library = options.floats.allows_libmvec().then_some("-fveclib=libmvec");
    [level].into_iter().chain(fast_math).chain(vector_library).map(Into::into).collect()
}

pub fn listings(flang: &Peer, source: &Path, stage: Stage) -> Result<Listings, Error> {
    let scratch = scratch::folder()?;
    let command = |flag: &str| {
        let mut command = flang.command(source, scratch.path());
        command.args(matching_flags(&flang.settings)).args(["-gline-tables-only", "-S", flag, "-o", "-"]);
        command.arg(absolute(source));
        command
    };
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    let llvm = text(run_quietly(&mut command("-emit-llvm"))?);
    let asm = text(run_quietly(&mut command("-fverbose-asm"))?);
    let mut fir = String::new();
    if stage == Stage::Fir {
        let Output { stderr, .. } = capture(command("-emit-llvm").args(PRINT_FIR.iter().flat_map(|f| ["-mmlir", f])))?;
        let dumps = text(stderr);
        let dump = dumps.split(DUMP_HEADING).find(|dump| dump.starts_with(FIR_PASS));
        fir = dump.ok_or_else(|| Error::Input(format!("{} did not print its FIR", flang.version)))?.into();
    }
    Ok(Listings { fir, llvm, asm })
}

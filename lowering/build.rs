//! Records the processor and feature names that the linked LLVM knows, since its C API cannot list or check them.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    // The same rule as mlir-sys follows: the prefix if there is one, else PATH.
    let llc = env::var_os("MLIR_SYS_220_PREFIX").map_or("llc".into(), |prefix| Path::new(&prefix).join("bin/llc"));
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for architecture in ["x86_64", "aarch64"] {
        let help = Command::new(&llc)
            .args([&format!("-mtriple={architecture}"), "-mcpu=help"])
            .stdin(Stdio::null())
            .output()
            .map_err(|error| format!("cannot run {}: {error}", llc.display()))?;
        let help = String::from_utf8(help.stderr)?;
        let (cpus, features) = help.split_once("Available features").ok_or("llc lists no features")?;
        std::fs::write(out.join(format!("{architecture}.cpus")), names(cpus))?;
        std::fs::write(out.join(format!("{architecture}.features")), names(features))?;
    }
    Ok(())
}

/// The first word of each indented line, one to a line.
fn names(section: &str) -> String {
    let entries = section.lines().filter(|line| line.starts_with(' '));
    entries.filter_map(|line| line.split_whitespace().next()).collect::<Vec<_>>().join("\n")
}

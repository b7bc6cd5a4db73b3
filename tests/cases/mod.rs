//! Whole programs. A case is a folder: fhoist compiles `kernel.*`, a host compiles `main.f90`, and the two together
//! must print `expected.txt`.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::support::{Checked, Platform, Sandbox, case_paths, check_each, same_lines};

/// Internal functions that a main program may include as `digest_and_noise.inc`.
const DIGEST_AND_NOISE: &str = include_str!("../support/digest_and_noise.inc");

#[test]
fn unoptimized() {
    check_all(Platform::Gfortran, "-O0");
}

#[test]
fn with_gfortran() {
    check_all(Platform::Gfortran, "-O3 -march=native");
}

#[test]
fn cut_into_parts() {
    check_all(Platform::Gfortran, "-O2 --long-procedure=10");
}

#[test]
fn with_flang() {
    check_all(Platform::Flang, "-O2 -march=x86-64-v3");
}

#[test]
fn on_sve() {
    check_all(Platform::Sve, "-O3 -mcpu=neoverse-v1");
}

fn check_all(platform: Platform, flags: &str) {
    check_each(&case_paths("tests/cases"), |case| check(case, platform, flags));
}

fn check(case: &Path, platform: Platform, flags: &str) -> Checked {
    let kernel = Kernel::find(case);
    let main = main_object(case, &kernel, platform.host())?;
    let sandbox = Sandbox::new();
    sandbox.write(&kernel.name, &kernel.text);
    sandbox.fhoist(&format!("{} {flags} -c {} -o kernel.o", platform.flags(), kernel.name))?;
    sandbox.run(&[platform.host(), main.to_str().unwrap(), "kernel.o", "-o", "program"])?;
    let expected = fs::read_to_string(case.join("expected.txt")).unwrap();
    for (machine, printed) in platform.run(&sandbox, "./program")? {
        same_lines(&String::from_utf8_lossy(&printed), &expected)
            .map_err(|difference| format!("on {machine}, {difference}"))?;
    }
    Ok(())
}

#[derive(Hash)]
struct Kernel {
    name: String,
    text: Vec<u8>,
}

impl Kernel {
    fn find(case: &Path) -> Self {
        let mut names = fs::read_dir(case).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let name = names.find(|name| name.starts_with("kernel.")).expect("a case has a kernel");
        Self { text: fs::read(case.join(&name)).unwrap(), name }
    }
}

/// The host's object for the main program. It is kept between runs, since it takes most of the time.
fn main_object(case: &Path, kernel: &Kernel, host: &str) -> Checked<PathBuf> {
    let main = fs::read(case.join("main.f90")).unwrap();
    let mut hasher = DefaultHasher::new();
    (host, kernel, &main, DIGEST_AND_NOISE).hash(&mut hasher);
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let kept = cache.join(format!("main-{:016x}.o", hasher.finish()));
    if !kept.exists() {
        let sandbox = Sandbox::new();
        sandbox
            .write(&kernel.name, &kernel.text)
            .write("main.f90", main)
            .write("digest_and_noise.inc", DIGEST_AND_NOISE);
        // A kernel with no module may use syntax that the host lacks.
        if String::from_utf8_lossy(&kernel.text)
            .to_lowercase()
            .lines()
            .any(|line| line.trim_start().starts_with("module "))
        {
            sandbox.run(&[host, "-fsyntax-only", &kernel.name])?;
        }
        let object = NamedTempFile::new_in(cache).unwrap().into_temp_path();
        sandbox.run(&[host, "-O0", "-c", "main.f90", "-o", object.to_str().unwrap()])?;
        object.persist(&kept).unwrap();
    }
    Ok(kept)
}

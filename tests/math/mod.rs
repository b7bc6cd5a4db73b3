//! The built-in math functions: their errors, their exceptions, and the same bits at every width.

use crate::support::differential::Isa;
use crate::support::{Checked, Sandbox, same_lines};

/// C's name for each function, and Fortran's.
const FUNCTIONS: [(&str, &str); 22] = [
    ("exp", "exp(x)"),
    ("log", "log(x)"),
    ("log10", "log10(x)"),
    ("pow", "x**y"),
    ("fmod", "mod(x, y)"),
    ("sin", "sin(x)"),
    ("cos", "cos(x)"),
    ("tan", "tan(x)"),
    ("asin", "asin(x)"),
    ("acos", "acos(x)"),
    ("atan", "atan(x)"),
    ("atan2", "atan2(x, y)"),
    ("sinh", "sinh(x)"),
    ("cosh", "cosh(x)"),
    ("tanh", "tanh(x)"),
    ("erf", "erf(x)"),
    ("erfc", "erfc(x)"),
    ("hypot", "hypot(x, y)"),
    ("complex_exp_re", "real(exp(cmplx(x, y, kind(x))))"),
    ("complex_exp_im", "aimag(exp(cmplx(x, y, kind(x))))"),
    ("complex_sqrt_re", "real(sqrt(cmplx(x, y, kind(x))))"),
    ("complex_sqrt_im", "aimag(sqrt(cmplx(x, y, kind(x))))"),
];
/// Each driver, with its flags.
const SAMPLE: (&str, &str) = (include_str!("sample.c"), "-O2 -fno-builtin -ffp-contract=off -frounding-math");
const EVERY_SINGLE: (&str, &str) = (include_str!("every_single.c"), "-O3 -march=native -fno-trapping-math");
const UNFUSED: &str = "-ffp-contract=off -fveclib=builtin";

fn kernels() -> String {
    let kernel = |(name, value): &(&str, &str), kind| {
        format!(
            "subroutine {name}_{kind}(n, x, y, r) bind(c)
               integer, value :: n
               real({kind}) :: x(n), y(n), r(n)
               r = {value}
             end subroutine\n"
        )
    };
    FUNCTIONS.iter().flat_map(|function| [4, 8].map(|kind| kernel(function, kind))).collect()
}

/// A sandbox that holds `./program`: the kernels under a driver in C.
fn build((driver, c_flags): (&str, &str), isa: Isa, flags: &str) -> Checked<Sandbox> {
    let sandbox = Sandbox::new();
    sandbox.write("kernels.f90", kernels()).write("driver.c", driver).write("functions.h", include_str!("functions.h"));
    sandbox.fhoist(&format!("{} {flags} -c kernels.f90", isa.flags()))?;
    let undefined = sandbox.run_with("nm", "--undefined-only kernels.o")?;
    assert_eq!(undefined, "", "the object holds all that it calls");
    sandbox.run_with(isa.platform().host(), &format!("{c_flags} driver.c kernels.o -lm -o program"))?;
    Ok(sandbox)
}

fn runs_here(isa: Isa) -> bool {
    isa != Isa::Avx512 || Isa::Native.target().vectors == isa.target().vectors
}

/// The first build is compared with the reference, and the others with the first.
fn check_samples(builds: &[(Isa, &str)], arguments: &str) -> Checked {
    let mut expected = None;
    for (isa, flags) in builds.iter().filter(|(isa, _)| runs_here(*isa)) {
        let sandbox = build(SAMPLE, *isa, flags)?;
        let command = format!("./program {}", if expected.is_none() { arguments } else { "0" });
        // Only scalable code can tell the emulated machines apart.
        for run in isa.platform().runs(&sandbox, &command).take(if *isa == Isa::Sve { 2 } else { 1 }) {
            let (machine, printed) = run.map_err(|message| format!("{isa} {flags}: {message}"))?;
            let printed = String::from_utf8_lossy(&printed).into_owned();
            let digests = printed.lines().map(|line| line.rsplit_once(' ').unwrap().0).collect::<Vec<_>>().join("\n");
            assert_eq!(printed.lines().count(), 2 * FUNCTIONS.len());
            let expected = expected.get_or_insert_with(|| {
                println!("{isa} {flags}\n{printed}");
                digests.clone()
            });
            same_lines(&digests, expected).map_err(|message| format!("{isa} {flags} on {machine}: {message}"))?;
        }
    }
    Ok(())
}

#[test]
fn fused_functions_are_accurate_and_the_same_everywhere() {
    let builds = [(Isa::Avx2, "-O3"), (Isa::Avx2, "-O0"), (Isa::Avx512, "-O3"), (Isa::Neon, "-O3"), (Isa::Sve, "-O3")];
    check_samples(&builds, "20000").unwrap_or_else(|message| panic!("{message}"));
}

#[test]
fn unfused_functions_are_accurate_and_the_same_everywhere() {
    let flags = format!("-O3 {UNFUSED}");
    let builds = [(Isa::Sse2, "-O3"), (Isa::Avx512, flags.as_str())];
    check_samples(&builds, "20000").unwrap_or_else(|message| panic!("{message}"));
}

#[test]
fn the_forms_for_fast_math_are_within_four_ulp() {
    let builds = [(Isa::Avx2, "-O3 -fapprox-func -freciprocal-math -fno-trapping-math")];
    check_samples(&builds, "20000 rough").unwrap_or_else(|message| panic!("{message}"));
}

#[test]
fn a_program_holds_each_function_once() {
    let sandbox = Sandbox::new();
    for name in ["one", "other"] {
        sandbox.write(&format!("{name}.f90"), format!("subroutine {name}(x)\nx = log(x)\nend\n"));
    }
    sandbox.write("main.f90", "x = 10\ncall one(x)\ncall other(x)\nprint '(f6.4)', x\nend\n");
    sandbox.fhoist("--fallback=never -O2 -march=x86-64-v3 -c one.f90 other.f90").unwrap();
    sandbox.run_with("gfortran", "main.f90 one.o other.o -Wl,-Map=map -o program").unwrap();
    assert_eq!(sandbox.run(&["./program"]).unwrap(), "0.8340\n");
    // The linker's map lists each input section that it keeps, after those that it discards.
    let map = std::fs::read_to_string(sandbox.path("map")).unwrap();
    let kept = map.split_once("Linker script and memory map").unwrap().1;
    let copies = kept.lines().filter(|line| line.starts_with(" .text") && line.contains("log.f32x1.complete"));
    assert_eq!(copies.count(), 1);
}

#[test]
#[ignore = "takes several minutes"]
fn every_single_precision_argument() {
    for flags in ["", UNFUSED] {
        let sandbox = build(EVERY_SINGLE, Isa::Native, &format!("-O3 {flags}")).unwrap();
        // One run for each function keeps within the sandbox's limit on time.
        for (name, _) in FUNCTIONS.iter().filter(|(_, value)| !value.contains('y')) {
            let printed = sandbox.run(&["./program", name]).unwrap_or_else(|message| panic!("{flags}: {message}"));
            assert!(printed.starts_with(name), "{name} has run");
            println!("{} {flags}", printed.trim_end());
        }
    }
}

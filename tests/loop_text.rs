//! The text of the loop IR, as an output and as an input.

use std::fs;

use fhoist::compile::Unit;
use fhoist::settings::Settings;

use crate::kernel_plans::kernels;
use crate::support::differential::interpreted::read_back;
use crate::support::{FHOIST, Sandbox, check_each, repository_path};

const SCALE: &str = "\
loops format 1

procedure scale @scale_(x: ptr)
  var i64: i
  object x
  view x(100 from 1 by 8) of 8 bytes at x [f64]
  for i = 1 to 100
    x(i) = x(i) * 2.0 + f64(i)
  end for
  return
end procedure
";

/// The random programs check that what is read back gives the same results.
#[test]
fn each_kernel_reads_back_and_prints_the_same() {
    let paths = Vec::from_iter(kernels(&repository_path("spec-kernels")));
    check_each(&paths, |path| {
        let turn = paths.iter().position(|other| other == path).unwrap();
        let flags =
            ["-O3 -march=znver5", "-O2 -march=x86-64-v3", "-O2 --target=aarch64-linux-gnu -mcpu=a64fx"][turn % 3];
        let flags = flags.split(' ').chain(["-fopenmp", "--fallback=never", "--abi=gfortran"]);
        let settings = Settings::from_flags(flags).unwrap();
        let mut unit = Unit::from_text("kernel.f90", fs::read(path).unwrap(), &settings).unwrap();
        read_back(&unit.module)?;
        unit.optimize(&settings).unwrap();
        read_back(&unit.module).map(drop)
    });
}

#[test]
fn text_is_optimized_and_linked_like_a_source() {
    let sandbox = Sandbox::new();
    sandbox.write("k.loops", SCALE.replace('\n', "\r\n"));
    sandbox.write("main.f90", "real(8) :: x(100) = 1\ncall scale(x)\nprint '(f0.1)', sum(x)\nend");
    sandbox.fhoist("-O2 k.loops main.f90 -o program").unwrap();
    assert_eq!(sandbox.run(&["./program"]).unwrap(), "5250.0\n");
    assert_eq!(sandbox.fhoist("-O0 --emit=loops k.loops -o -").unwrap(), SCALE);
    assert!(sandbox.fhoist("-O2 -march=x86-64-v4 --emit=loops k.loops -o -").unwrap().contains("f64x"));
}

#[test]
fn faulty_text_is_refused_with_its_place() {
    for (old, new, message) in [
        ("format 1", "format 2", "k.loops:1:1: error: the first line must be"),
        ("* 2.0", "* * 2.0", "k.loops:8:"),
        ("f64(i)", "f64(j)", "k.loops:8:5: error: there is no variable `j`"),
        ("2.0", "2.0f", "k.loops:3:1: error:"),
        ("at x", "at x(1)", "error: `x` is neither a view nor an operation"),
        ("  end for\n", "", "`end procedure` is out of place"),
    ] {
        let refusal = Sandbox::new().write("k.loops", SCALE.replace(old, new)).fhoist("-c k.loops").unwrap_err();
        assert!(refusal.contains("exit status: 1") && refusal.contains(message), "{refusal}");
    }
}

#[test]
fn steps_can_be_watched_and_timed() {
    let sandbox = Sandbox::new();
    sandbox.write("k.loops", SCALE);
    let said =
        |flag| String::from_utf8(sandbox.output(&[FHOIST, "-c", "-march=x86-64-v4", "k.loops", flag]).stderr).unwrap();
    let printed = said("--print-after=build,schedule");
    let (before, after) = printed.split_once("--- after schedule\n").unwrap();
    assert_eq!(before, format!("--- after build\n{SCALE}"));
    assert!(after.contains("f64x"));
    assert!(said("--print-after=all").contains("--- after hoist\n"));
    assert!(said("--print-after=hosit").contains("hoist"));
    assert!(["schedule", "code generation", "total"].iter().all(|step| said("--time-passes").contains(step)));
}

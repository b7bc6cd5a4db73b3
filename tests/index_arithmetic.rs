//! What is left of the subscripts in a vector loop, and what each switch of the offset lowering changes.

use crate::support::{Sandbox, repository_path};

const X86: &str = "--target=x86_64-linux-gnu -march=x86-64-v3";
const SVE: &str = "--target=aarch64-linux-gnu -mcpu=neoverse-v1";

fn emitted(kernel: &str, flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("kernel.f90", std::fs::read(repository_path(&format!("spec-kernels/{kernel}.f90"))).unwrap());
    sandbox.fhoist(&format!("kernel.f90 --fallback=never {flags} -o -")).unwrap()
}

/// The blocks of LLVM IR that branch back to themselves and store vectors.
fn vector_bodies(code: &str) -> Vec<&str> {
    let is_loop = |block: &&str| {
        let label = format!("label %{}", block.split(':').next().unwrap());
        block.lines().last().is_some_and(|branch| branch.split(',').any(|target| target.trim() == label))
    };
    code.split("\n\n")
        .filter(is_loop)
        .filter(|block| block.contains("store <") || block.contains("masked.store"))
        .collect()
}

fn scalar_index_operations(body: &str) -> Vec<&str> {
    let is_index =
        |line: &&str| ["sub", "sext", "zext", "trunc"].iter().any(|name| line.contains(&format!("= {name} ")));
    body.lines().filter(is_index).filter(|line| !line.contains('<')).collect()
}

#[test]
fn no_lower_bound_or_conversion_stays_in_a_vector_loop() {
    for kernel in ["offset_add", "models/many_bounds"] {
        for (target, lanes) in [(X86, "<8 x float>"), (SVE, "<vscale x 4 x float>")] {
            let code = emitted(kernel, &format!("-O3 {target} --emit=llvm"));
            let bodies = vector_bodies(&code);
            assert!(bodies.iter().any(|body| body.contains(lanes)), "{kernel} has no loop of {lanes}:\n{code}");
            for body in bodies {
                assert_eq!(scalar_index_operations(body), [""; 0], "{kernel} for {target}:\n{body}");
            }
        }
    }
}

#[test]
fn without_reassociation_the_lower_bounds_stay() {
    for target in [X86, SVE] {
        let code = emitted("models/many_bounds", &format!("-O3 {target} --emit=llvm --disable=reassociate"));
        assert!(vector_bodies(&code).into_iter().any(|body| scalar_index_operations(body).len() > 6), "{code}");
    }
}

#[test]
fn each_switch_works_on_its_own() {
    let stage = |flags| emitted("offset_add", &format!("-O1 --emit={flags}"));
    assert_eq!(stage("fir").matches("fir.xarray_coor").count(), 2);
    let (all, no_flags, narrow) = (stage("mlir"), stage("mlir --disable=nsw"), stage("mlir --disable=promote"));
    let narrow_counters =
        |code: &str| code.lines().filter(|line| line.contains("^bb") && line.contains(": i32, %")).count();
    assert!(!all.contains("fir.") && all.contains("overflow<nsw>") && narrow_counters(&all) == 0, "{all}");
    assert!(!no_flags.contains("overflow<nsw>") && narrow_counters(&no_flags) == 0, "{no_flags}");
    assert!(narrow.contains("overflow<nsw>") && narrow_counters(&narrow) == 3, "{narrow}");
}

#[test]
fn line_tables_lead_to_the_statement() {
    let assembly = emitted("offset_add", "-O2 -g -S");
    let statement = assembly
        .lines()
        .filter_map(|line| line.trim().strip_prefix(".loc\t"))
        .any(|place| place.split_whitespace().nth(1) == Some("17"));
    assert!(statement && assembly.contains("\"kernel.f90\""), "{assembly}");
}

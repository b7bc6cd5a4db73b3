//! `fhoist bench`. Nothing here depends on how long anything takes.

use super::{failure, json, with_kernel};
use crate::support::{FHOIST, Sandbox};

const QUICK: &str = "--rounds=1 --sizes=5";

#[test]
fn a_folder_is_timed_by_its_headers() {
    let sandbox = with_kernel("short/boris_push");
    let results = json(&sandbox, "bench . --rounds=2 --sizes=3,7");
    let rows = results["results"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row["n"].as_u64().unwrap())), [3, 7]);
    let mut product = 1.0;
    for row in rows {
        let [gfortran, flang, fhoist] =
            ["gfortran", "flang", "fhoist"].map(|name| row["times"][name]["seconds"].as_f64().unwrap());
        product *= gfortran.min(flang) / fhoist;
    }
    assert!((results["geometric_mean"].as_f64().unwrap() / product.sqrt() - 1.0).abs() < 1e-9);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1, "it leaves files behind");
}

#[test]
fn options_describe_a_kernel_that_has_no_header() {
    let sandbox = Sandbox::new();
    let source = "      SUBROUTINE PICK(N, L, Z, S)\n      LOGICAL L(N)\n      COMPLEX Z(N)\n      S = 0\n      \
                  DO 10 I = 1, N\n   10 IF (L(I)) S = S + ABS(Z(I))\n      END\n";
    sandbox.write("pick.f", source);
    let declarations = ["--declare", "logical :: l(n)", "--declare", "complex :: z(n)", "--declare", "real :: s"];
    let command = [FHOIST, "bench", "pick.f", "--sizes=9", "--rounds=1", "--abi=flang", "--call", "pick(n, l, z, s)"];
    let text = sandbox.run(&[&command[..], &declarations].concat()).unwrap();
    assert!(text.lines().any(|line| line.starts_with("pick ")) && text.contains("All results agree"), "{text}");
}

#[test]
fn a_folder_with_a_main_program_is_built_whole_and_its_checks_compared() {
    let sandbox = Sandbox::new();
    sandbox.write("a.f90", "module m\nreal(8) :: x(9) = 2\nend module");
    let with_main = |line: &str| sandbox.write("b.f90", format!("PROGRAM p\nuse m\nuse iso_fortran_env\n{line}\nend"));
    let results = json(with_main("print *, 'check total', sum(x)"), "bench . --rounds=1 -flto");
    assert!(results["results"][0]["n"].is_null() && results["results"][0]["times"]["flang"]["seconds"].is_number());
    for (line, message) in [
        ("print *, 'check version', index(compiler_version(), 'flang')", "flang's program disagrees with gfortran's"),
        ("print *, sum(x)", "prints no line `check NAME VALUE`"),
    ] {
        let refusal = with_main(line).fhoist("bench . --rounds=1").unwrap_err();
        assert!(refusal.contains(message), "{refusal}");
    }
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2, "it leaves files behind");
}

#[test]
fn threads_reach_the_program() {
    let sandbox = Sandbox::new();
    let source = "!@ real :: a(n)\n!@ call count_threads(a)\nsubroutine count_threads(a)\n  real a(*)\n  \
                  integer, external :: omp_get_max_threads\n  a(1) = 1/real(omp_get_max_threads() - 3)\nend\n";
    sandbox.write("k.f90", source).fhoist(&format!("bench k.f90 {QUICK} --threads=2")).unwrap();
    let (status, message) = failure(&sandbox, &["bench", "k.f90", "--sizes=1", "--threads=3"]);
    assert!(status == Some(1) && message.contains("an infinity in `a`"), "{message}");
}

#[test]
fn a_disagreement_names_the_compiler_and_the_argument() {
    let sandbox = Sandbox::new();
    let source = "!@ sizes 4\n!@ real :: a(n), b(n)\n!@ call differ(b)\nsubroutine differ(b)\n  real b(*)\n\
                  #ifdef __flang__\n  b(2) = 7\n#endif\nend\n";
    sandbox.write("k.F90", source);
    let (status, message) = failure(&sandbox, &["bench", "k.F90"]);
    assert!(status == Some(1) && message.contains("flang's program disagrees with gfortran's about `b`"), "{message}");
}

#[test]
fn wrong_requests_are_refused_with_advice() {
    let sandbox = with_kernel("triad");
    sandbox.write("bare.f90", "subroutine s\nend\n").write("typo.f90", "! A kernel.\n!@ sizes many\n");
    for (arguments, status, message) in [
        (&["bench"][..], 2, "name a kernel"),
        (&["bench", "bare.f90"], 1, "--call"),
        (&["bench", "typo.f90"], 1, "typo.f90:2: the size `many`"),
        (&["bench", "k.f90", "--declare", "a(n)"], 2, "`::`"),
        (&["bench", "k.f90", "--rounds=0"], 2, "--rounds"),
        (&["bench", "k.f90", "--target=aarch64-linux-gnu"], 2, "this machine"),
    ] {
        let (code, stderr) = failure(&sandbox, arguments);
        assert!(code == Some(status) && stderr.contains(message), "{arguments:?}: {code:?} {stderr}");
    }
}

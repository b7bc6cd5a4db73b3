//! `fhoist explain`.

use serde_json::Value;

use super::{failure, json, with_kernel};
use crate::support::Sandbox;

const AVX2: &str = "-O3 -march=x86-64-v3";

fn remarks(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    json(sandbox, &format!("explain k.f90 {flags}"))["remarks"].as_array().unwrap().clone()
}

fn applied(remarks: &[Value], pass: &str) -> bool {
    remarks.iter().any(|remark| remark["pass"] == pass && remark["applied"] == true)
}

#[test]
fn remarks_follow_what_the_passes_did() {
    let sandbox = with_kernel("row_major_update");
    assert!(applied(&remarks(&sandbox, AVX2), "interchange"));
    assert!(!applied(&remarks(&sandbox, &format!("{AVX2} --disable=interchange")), "interchange"));
}

#[test]
fn a_scalar_loop_shows_both_ends_of_its_dependence() {
    let sandbox = Sandbox::new();
    let source = "subroutine s(n, a)\n  real a(n)\n  do i = 2, n\n    x = a(i-1)\n    a(i) = a(i)/x\n  end do\nend\n";
    sandbox.write("k.f90", source);
    let remarks = remarks(&sandbox, AVX2);
    let refusal = remarks.iter().find(|remark| remark["pass"] == "vectorize").unwrap();
    assert_eq!((&refusal["line"], &refusal["applied"]), (&3.into(), &false.into()));
    let mut ends: Vec<_> = refusal["related"].as_array().unwrap().iter().map(|end| end["line"].as_u64()).collect();
    ends.sort();
    assert_eq!(ends, [Some(4), Some(5)]);
    assert!(refusal["advice"].is_string());

    let text = sandbox.fhoist(&format!("explain k.f90 {AVX2}")).unwrap();
    assert!(text.contains("k.f90:3:3: remark") && text.contains("x = a(i-1)") && !text.contains('\x1b'), "{text}");
}

#[test]
fn llvm_has_its_say() {
    let has = |sandbox: &Sandbox, pass: &str| remarks(sandbox, AVX2).iter().any(|remark| remark["pass"] == pass);
    let scatter = "subroutine s(n, a, k)\n  real a(n)\n  do i = 1, n\n    a(i*k) = 2*a(i*k)\n  end do\nend\n";
    assert!(has(Sandbox::new().write("k.f90", scatter), "llvm-vectorize"));
    assert!(has(&with_kernel("models/many_bounds"), "llvm-regalloc"));
    assert!(!has(&with_kernel("triad"), "llvm-regalloc"));
}

#[test]
fn a_sum_left_scalar_is_blamed_on_its_order() {
    let sandbox = Sandbox::new();
    let source =
        "function s(n, a, b)\n  real(8) s, a(n), b(n)\n  s = 0\n  do i = 1, n\n    s = s + a(i)*b(i)\n  end do\nend\n";
    let remarks = remarks(sandbox.write("k.f90", source), "-O3 -mcpu=neoverse-n1");
    let [remark] = &remarks[..] else { panic!("{remarks:?}") };
    assert!(remark["advice"].as_str().unwrap().contains("-ffast-math"), "{remark}");
}

#[test]
fn what_goes_to_the_host_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", "subroutine s(a)\n  real a(:)\n  sync all\nend\n");
    let remarks = remarks(&sandbox, "");
    assert!(remarks.iter().any(|remark| remark["pass"] == "host" && remark["line"] == 3), "{remarks:?}");
    assert_eq!(failure(&sandbox, &["explain", "k.f90", "--fallback=never"]).0, Some(1));
}

#[test]
fn an_error_in_the_source_is_reported_as_one() {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", "subroutine s(a)\n  real a(:)\n  a(1,2) = 0\nend\n");
    let (status, message) = failure(&sandbox, &["explain", "k.f90"]);
    assert!(status == Some(1) && message.contains("k.f90:3:"), "{message}");
}

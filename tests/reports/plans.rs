//! Which plan wins under which processor's table, and forcing another.

use super::{failure, json};
use crate::support::Sandbox;

const PRODUCT: &str = "subroutine s(n, a, b, c)\n  real(8) a(n, n), b(n, n), c(n, n)\n  do j = 1, n\n    do k = 1, n\n\
    do i = 1, n\n  c(i, j) = c(i, j) + a(i, k)*b(k, j)\n  end do\n  end do\n  end do\nend\n";
const RECURRENCE: &str = "subroutine s(n, a)\n  real(8) a(n, n)\n  do j = 1, n\n    do i = 2, n\n\
    a(i, j) = a(i, j)/a(i - 1, j)\n  end do\n  end do\nend\n";

/// The messages of the search, which spell out its plans.
fn plans(source: &str, flags: &str) -> String {
    let report = json(Sandbox::new().write("k.f90", source), &format!("explain --all k.f90 -O3 {flags}"));
    let own = report["remarks"].as_array().unwrap().iter().filter(|remark| remark["pass"] == "search");
    own.map(|remark| format!("{}\n", remark["message"].as_str().unwrap())).collect()
}

#[test]
fn a_plan_can_be_forced() {
    let forced = "j:jam3,k,i:lanes2";
    assert!(!plans(PRODUCT, "-march=znver5").contains(forced));
    assert!(plans(PRODUCT, &format!("-march=znver5 --plan={forced}")).contains(forced));
}

#[test]
fn an_illegal_plan_is_not_forced() {
    let said = plans(RECURRENCE, "-march=znver5 --plan=j,i:lanes4");
    assert!(said.contains("not legal") && !said.contains("i:lanes4"), "{said}");
}

#[test]
fn a_misspelled_plan_is_an_error() {
    let (status, message) = failure(Sandbox::new().write("k.f90", PRODUCT), &["-c", "k.f90", "--plan=i:lanes3"]);
    assert!(status == Some(2) && message.contains("`lanes3`"), "{message}");
}

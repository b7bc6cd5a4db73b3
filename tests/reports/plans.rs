//! Which plan wins under which processor's table, and forcing another.

use super::{failure, json};
use crate::support::Sandbox;

const PRODUCT: &str = "subroutine s(n, a, b, c)\n  real(8) a(n, n), b(n, n), c(n, n)\n  do j = 1, n\n    do k = 1, n\n\
    do i = 1, n\n  c(i, j) = c(i, j) + a(i, k)*b(k, j)\n  end do\n  end do\n  end do\nend\n";
const RECURRENCE: &str = "subroutine s(n, a)\n  real(8) a(n, n)\n  do j = 1, n\n    do i = 2, n\n\
    a(i, j) = a(i, j)/a(i - 1, j)\n  end do\n  end do\nend\n";

const ACROSS_ROWS: &str = "subroutine s(n, a, b)\n  real(8) a(n, n), b(n, n)\n  do i = 1, n\n    do j = 1, n\n\
    a(i, j) = a(i, j) + b(i, j)\n  end do\n  end do\nend\n";
const NESTED_SUMS: &str = "subroutine s(n, a, b, x, y)\n  real(8) a(n, n), b(n, n), x, y, p, q\n  do j = 1, n\n\
    p = 0; q = 0\n  do i = 1, n\n  p = p + a(i, j); q = q + b(i, j)\n  end do\n  x = x + p; y = y + q\n  end do\nend\n";

/// The messages of the search, which spell out its plans.
fn plans(source: &str, flags: &str) -> String {
    let report = json(Sandbox::new().write("k.f90", source), &format!("explain --all k.f90 -O3 {flags}"));
    let own = report["remarks"].as_array().unwrap().iter().filter(|remark| remark["pass"] == "search");
    own.map(|remark| format!("{}\n", remark["message"].as_str().unwrap())).collect()
}

#[test]
fn a_sweep_runs_in_memory_order_in_one_register() {
    for (processor, lanes) in [("znver5", 8), ("znver3", 4), ("skylake", 4), ("x86-64-v2 --dispatch=none", 2)] {
        let said = plans(ACROSS_ROWS, &format!("-march={processor}"));
        assert!(said.starts_with(&format!("plan j,i:lanes{lanes},")), "{processor}: {said}");
    }
}

#[test]
fn a_product_gets_a_tile_of_half_the_registers() {
    for (processor, tile) in
        [("znver5", "32:pack,j:jam4"), ("icelake-server", "32:pack,j:jam4"), ("znver3", "16,j:jam2")]
    {
        let said = plans(PRODUCT, &format!("-march={processor}"));
        assert!(said.starts_with(&format!("plan i:lanes{tile},k,")), "{processor}: {said}");
    }
}

#[test]
fn a_chain_of_divisions_gets_a_lane_for_each_column() {
    for flags in ["-march=znver5", "-march=znver3", "-march=icelake-server", "-mcpu=neoverse-v1"] {
        let said = plans(RECURRENCE, flags);
        assert!(said.starts_with("plan j:lanes"), "{flags}: {said}");
    }
}

#[test]
fn a_loop_around_vectors_gets_no_lanes() {
    for (plan, is_legal) in [("j:lanes4,i", true), ("j,i:lanes4", true), ("j:lanes4,i:lanes4", false)] {
        let said = plans(NESTED_SUMS, &format!("-march=znver5 --plan={plan}"));
        assert_eq!(said.contains("not legal"), !is_legal, "{plan}: {said}");
    }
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

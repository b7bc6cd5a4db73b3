//! OpenMP and DO CONCURRENT on threads, in programs of which the host compiles a part.

mod random;

use crate::support::{Checked, Platform, Sandbox, repository_path, same_lines};

const THREAD_FLAGS: &str = "-fopenmp -fdo-concurrent-to-openmp=host";

/// fhoist compiles `kernel` and the host `main`. Together they must print `expected` on any number of threads.
fn check(platform: Platform, flags: &str, kernel: &str, main: &str, expected: &str) -> Checked {
    let sandbox = Sandbox::new();
    sandbox.write("kernel.f90", kernel).write("main.f90", main);
    sandbox.fhoist(&format!("{} {flags} {THREAD_FLAGS} -c kernel.f90", platform.flags()))?;
    sandbox.run_with(platform.host(), "-fopenmp main.f90 kernel.o -o program")?;
    for threads in [1, 2, 5] {
        let environment = format!("OMP_NUM_THREADS={threads} OMP_WAIT_POLICY=passive OMP_SCHEDULE=dynamic,3");
        let emulator = if platform == Platform::Sve { "qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max" } else { "" };
        let printed = sandbox.run_with("env", &format!("{environment} {emulator} ./program"))?;
        same_lines(&printed, expected).map_err(|difference| format!("on {threads} thread(s), {difference}"))?;
    }
    Ok(())
}

fn source(name: &str) -> String {
    std::fs::read_to_string(repository_path("tests/openmp").join(name)).unwrap()
}

fn check_constructs(platform: Platform, flags: &str) {
    check(platform, flags, &source("constructs.f90"), &source("host.f90"), "25 checks\n").unwrap();
}

#[test]
fn constructs_unoptimized() {
    check_constructs(Platform::Gfortran, "-O0");
}

#[test]
fn constructs_with_gfortran() {
    check_constructs(Platform::Gfortran, "-O3 -march=native");
}

#[test]
fn constructs_with_flang() {
    check_constructs(Platform::Flang, "-O2");
}

#[test]
fn constructs_on_sve() {
    check_constructs(Platform::Sve, "-O3 -mcpu=neoverse-v1");
}

const BY_ROWS: &str = "subroutine by_rows(a, b, n)
    real(8) a(n, n), b(n, n)
    !$omp parallel do
    do i = 1, n
      do j = 1, n
        a(i, j) = a(i, j) + b(i, j)
      end do
    end do
    do concurrent (j=1:n)
      b(:, j) = 0
    end do
    end";

#[test]
fn a_nest_on_threads_is_still_interchanged() {
    let explained =
        Sandbox::new().write("k.f90", BY_ROWS).fhoist("explain k.f90 --fallback=never -O3 -fopenmp").unwrap();
    assert!(explained.contains("interchange"), "{explained}");
}

/// A nest that goes along rows, with the statement in it.
fn along_rows(directive: &str, statement: &str) -> String {
    format!(
        "subroutine rows(a, n, m)\ninteger a(0:n, 0:m)\n!$omp {directive}\ndo i = 1, n\ndo j = m, 1, -1\n{statement}\nend do\nend do\nend\n"
    )
}

#[test]
fn threads_get_whole_columns_only_where_nothing_can_tell() {
    let divides_by_columns = |directive: &str, statement: &str, flags: &str| {
        let command = format!("explain k.f90 --fallback=never -O2 -fopenmp {flags}");
        Sandbox::new()
            .write("k.f90", along_rows(directive, statement))
            .fhoist(&command)
            .unwrap()
            .contains("whole columns")
    };
    let update = "a(i, j) = 2*a(i, j) + i";
    assert!(divides_by_columns("parallel do", update, ""));
    assert!(!divides_by_columns("parallel do", update, "--disable=interchange"));
    assert!(!divides_by_columns("parallel do schedule(static)", update, ""));
    assert!(!divides_by_columns("parallel do lastprivate(i)", update, ""));
    assert!(!divides_by_columns("do", update, ""));
    for dependent in ["a(i, j) = a(i, j - 1)", "a(i, 0) = a(i, 0) + j", "a(i, j) = sum(a(i, :))", "a(i, j) = mine()"] {
        assert!(!divides_by_columns("parallel do", dependent, ""), "{dependent}");
    }
}

#[test]
fn threads_that_get_whole_columns_update_each_element_once() {
    let main = "integer a(0:7, 0:3)\na = 1\ncall rows(a, 7, 3)\nprint '(i0)', sum(a), a(7, 1)\nend\n";
    check(Platform::Gfortran, "-O3", &along_rows("parallel do", "a(i, j) = 2*a(i, j) + i*j"), main, "221\n9\n")
        .unwrap();
}

#[test]
fn each_flag_starts_only_its_own_threads() {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", BY_ROWS);
    let teams = |flags: &str| {
        let loops = sandbox.fhoist(&format!("--fallback=never -O0 --emit=loops -o - {flags} k.f90")).unwrap();
        loops.matches("GOMP_parallel").count()
    };
    assert_eq!(["", "-fopenmp", "-fdo-concurrent-to-openmp=host", THREAD_FLAGS].map(teams), [0, 1, 1, 2]);
}

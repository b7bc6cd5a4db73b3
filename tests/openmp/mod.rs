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

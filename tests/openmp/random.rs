//! Random parallel nests. Their arithmetic is on integers, so they must print what gfortran prints without threads.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::check;
use crate::support::{Platform, Sandbox};

const NESTS: usize = 24;

const RANGES: &[&str] = &["1, n", "n, 1, -1", "2, n, 3", "n - 1, 2, -2", "1, n, step", "3, 4", "n/2, n"];
const SCHEDULES: &[&str] = &[
    "",
    "schedule(static, 1)",
    "schedule(static, step + 5)",
    "schedule(dynamic)",
    "schedule(dynamic, 7)",
    "schedule(guided, 2)",
    "schedule(runtime)",
];
/// No iteration depends on another, once `t` and `w` are private and `s`, `m` and `bins` reduced.
const STATEMENTS: &[&str] = &[
    "a(i, j, k) = a(i, j, k) + b(k, i, j)*t",
    "a(i, j, k) = b(i, j, k) - b(n + 1 - i, j, k) + base",
    "if (b(i, j, k) > 5) a(i, j, k) = a(i, j, k)/b(i, j, k)",
    "w = b(1:3, j, k) + t; a(i, j, k) = a(i, j, k) + w(mod(i, 3) + 1)",
    "do l = 1, i; a(i, j, k) = a(i, j, k) + b(l, k, j); end do",
    "s = s + a(i, j, k)*i",
    "m = max(m, b(j, k, i) + t)",
    "bins(mod(t, 4)) = bins(mod(t, 4)) + j",
    "!$omp atomic\nshared = shared + t",
    "if (mod(t, 5) == 0) cycle",
];

/// The executable part of a procedure.
fn nest() -> impl Strategy<Value = String> {
    let order = Just(vec!["i", "j", "k"]).prop_shuffle();
    let ranges = prop::array::uniform3(select(RANGES));
    let statements = prop::collection::vec(select(STATEMENTS), 1..4);
    (order, ranges, 1..=3, select(SCHEDULES), statements, any::<bool>()).prop_map(
        |(order, ranges, depth, schedule, statements, is_combined)| {
            let loops: String = order.iter().zip(ranges).map(|(counter, range)| format!("do {counter} = {range}\n")).collect();
            let data = "private(t, w) firstprivate(base) reduction(+:s, bins) reduction(max:m)";
            let (open, close) = match is_combined {
                true => (format!("parallel do {data} &\n!$omp"), ""),
                false => (format!("parallel {data}\n!$omp do"), "!$omp end do nowait\n!$omp end parallel\n"),
            };
            let body = statements.join("\n");
            format!("!$omp {open} collapse({depth}) {schedule}\n{loops}t = i + 2*j + 3*k\n{body}\nend do\nend do\nend do\n{close}")
        },
    )
}

fn program() -> (String, String) {
    let mut runner = TestRunner::deterministic();
    let (mut kernel, mut calls) = (String::new(), String::new());
    for number in 0..NESTS {
        kernel += &format!(
            "subroutine nest{number}(a, b, n, step, base, results)
            implicit integer (a-z)
            integer a(n, n, n), b(19, 19, 19), w(3), bins(0:3), results(7)
            s = 1; m = 0; bins = 2; shared = 3
            \n{}results = [s, m, shared, bins]\nend\n",
            nest().new_tree(&mut runner).unwrap().current()
        );
        calls += &format!(
            "a = b + 1\ncall nest{number}(a, b, n, 2, 9, results)\nprint '(*(i0, 1x))', {number}, n, results, sum(a*b)\n"
        );
    }
    let main = format!(
        "integer a(6859), b(6859), results(7)\nb = [(mod(i*i, 13), i = 1, size(b))]\ndo n = 4, 19, 5\n{calls}end do\nend\n"
    );
    (kernel, main)
}

fn check_on(platform: Platform, flags: &str) {
    let ((kernel, main), sandbox) = (program(), Sandbox::new());
    sandbox.write("kernel.f90", &kernel).write("main.f90", &main);
    sandbox.run_with("gfortran", "kernel.f90 main.f90 -o serial").unwrap();
    check(platform, flags, &kernel, &main, &sandbox.run(&["./serial"]).unwrap())
        .unwrap_or_else(|why| panic!("{why}\n{kernel}"));
}

#[test]
fn with_gfortran() {
    check_on(Platform::Gfortran, "-O3 -march=native");
}

#[test]
fn with_flang() {
    check_on(Platform::Flang, "-O1");
}

#[test]
fn on_sve() {
    check_on(Platform::Sve, "-O2 -mcpu=neoverse-v1");
}

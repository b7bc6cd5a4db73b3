//! `--instrument`, `fhoist report`, `--profile` and `fhoist bisect`.

use serde_json::Value;

use super::{assert_holds, outcome, shell, summary};
use crate::support::Sandbox;

const KERNELS: &str = "\
subroutine heavy(n, m, a)
  real(8) :: a(n, m)
  do j = 2, m ! <script>
    do i = 2, n
      a(i, j) = sqrt(a(i - 1, j) + a(i, j - 1))
    end do
  end do
end
integer function search(n, a)
  real(8) :: a(n)
  do search = 1, n
    if (a(search) < 0) return
  end do
end
";
const MAIN: &str = "\
integer, external :: search
real(8), allocatable :: a(:, :)
!$omp parallel private(a, i, k)
allocate (a(301, 201), source=1d0)
a(5, 1) = -0.5d0
do i = 1, 20
  call heavy(301, 201, a)
end do
do i = 1, 3000
  k = search(9, a)
end do
!$omp end parallel
stop
end
";

fn recorded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", KERNELS).write("main.f90", MAIN);
    let build = "fhoist -O3 --instrument -c k.f90; gfortran -fopenmp main.f90 k.o";
    shell(&sandbox, &format!("{build}; export OMP_NUM_THREADS=3; ./a.out & ./a.out; wait"));
    sandbox
}

#[test]
fn threads_and_runs_add_up_in_the_report() {
    let sandbox = recorded();
    let report: Value = serde_json::from_str(&sandbox.fhoist("report fhoist.profile --format=json").unwrap()).unwrap();
    let facts = |nest: &Value| format!("{} {} {} {}", nest["file"], nest["line"], nest["entries"], nest["loops"]);
    assert_eq!(
        Vec::from_iter(report["nests"].as_array().unwrap().iter().map(facts)),
        [
            r#""k.f90" 3 120 [{"line":3,"trips":200.0},{"line":4,"trips":300.0}]"#,
            r#""k.f90" 11 18000 [{"line":11,"trips":9.0}]"#
        ]
    );
    assert_eq!(report["runs"], 2);
    assert!(report["nests"][0]["seconds"].as_f64() > Some(0.0));

    let text = sandbox.fhoist("report --against fhoist.profile").unwrap();
    assert_holds(&text, "1. k.f90:3 in heavy");
    assert_holds(&text, "1.00 times as fast");
    let page = sandbox.fhoist("report --format=html").unwrap();
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
    assert_eq!(outcome(&sandbox, "report -o fhoist.profile").0, 2);
}

#[test]
fn a_link_across_files_keeps_the_record() {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", KERNELS).write("main.f90", MAIN);
    shell(&sandbox, "fhoist -O3 -flto --instrument -c k.f90 main.f90; fhoist -O3 -flto k.o main.o; ./a.out");
    assert_holds(&sandbox.fhoist("report").unwrap(), "1. k.f90:3 in heavy");
}

/// Its product has a jam to leave out, and its fill takes no time.
const PRODUCT: &str = "\
subroutine product(n, a, b, c)
  real(8) :: a(n, n), b(n, n), c(n, n)
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k)*b(k, j)
      end do
    end do
  end do
end
subroutine fill(n, a)
  real(8) :: a(n)
  do i = 1, n
    a(i) = mod(i, 7)
  end do
end
";
const PRODUCT_MAIN: &str = "\
real(8) :: a(61, 61), c(61, 61) = 0
call fill(size(a), a)
do i = 1, 400
  call product(61, a, a, c)
end do
print *, sum(c), c(61, 60)
end
";

#[test]
fn finalists_take_turns_and_the_record_chooses_among_them() {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", PRODUCT).write("main.f90", PRODUCT_MAIN);
    let run = |flags: &str, record: &str| {
        shell(&sandbox, &format!("fhoist -O3 {flags} -c k.f90; gfortran main.f90 k.o; FHOIST_PROFILE={record} ./a.out"))
    };
    let printed = run("--instrument", "first");
    assert_eq!(run("--instrument --profile=first", "trials"), printed);
    let report: Value = serde_json::from_str(&sandbox.fhoist("report trials --format=json").unwrap()).unwrap();
    let product = report["nests"].as_array().unwrap().iter().find(|nest| nest["line"] == 3).unwrap();
    assert_eq!(product["entries"], 400);
    assert_eq!(Vec::from_iter(product["finalists"].as_object().unwrap().keys()).len(), 4);

    // The times are made up, so that the verdicts do not depend on the machine.
    let with_time = |line: &str| {
        let mut line: Value = serde_json::from_str(line).unwrap();
        if let Some(nest) = line.get_mut("nest") {
            let each = match (nest["about"]["line"].as_u64(), nest["about"]["finalist"].as_str()) {
                (Some(3), Some("narrower")) => 500_000,
                (Some(3), _) => 1_000_000,
                _ => 100,
            };
            nest["nanoseconds"] = (each * nest["covered"].as_u64().unwrap()).into();
        } else {
            line["run"]["nanoseconds"] = 1_000_000_000.into();
        }
        format!("{line}\n")
    };
    sandbox.write("made-up", shell(&sandbox, "cat trials").lines().map(with_time).collect::<String>());
    assert_holds(&sandbox.fhoist("report made-up").unwrap(), "finalist `narrower` wins");
    let loops = |flags: &str| sandbox.fhoist(&format!("-O3 -march=znver5 {flags} --emit=loops k.f90 -o -")).unwrap();
    let (usual, chosen) = (loops("--profile=first"), loops("--profile=made-up"));
    assert!(usual.contains("f64x32") && !chosen.contains("f64x32") && chosen.contains("f64x16"), "{chosen}");
    assert_holds(
        &sandbox.fhoist("explain k.f90 -O3 --profile=made-up").unwrap(),
        "it is cold, so it gets a plain plan",
    );
    assert_eq!(run("--profile=made-up", "unused"), printed);
}

#[test]
fn a_stale_record_gets_a_warning_and_a_damaged_one_an_error() {
    let sandbox = recorded();
    assert_eq!(outcome(&sandbox, "-O3 --profile=fhoist.profile -c k.f90"), (0, String::new()));
    sandbox
        .write("k.f90", format!("\n{KERNELS}"))
        .write("cut", "{\"version\":1,\"ne")
        .write("later", "{\"version\":2}");
    for (arguments, status, message) in [
        ("-O3 --profile=fhoist.profile -c k.f90", 0, "has changed since the profile"),
        ("-O3 --profile=cut -c k.f90", 1, "cut is not a record that this fhoist reads: line 1 is damaged"),
        ("report later", 1, "its version is 2"),
    ] {
        let found = outcome(&sandbox, arguments);
        assert_eq!(found.0, status, "{arguments}");
        assert_holds(&found.1, message);
    }
}

#[test]
fn the_directive_leaves_one_nest_to_the_host() {
    let nest = "      do j = 1, n\n        a(:, j) = j\n        do i = 1, n\n          b(i, j) = i\n        end do\n      end do\n";
    for (name, directive) in [("k.f90", "  !FHOIST$ host ! why\r"), ("k.f", "cfhoist$ host")] {
        let sandbox = Sandbox::new();
        sandbox.write(
            name,
            format!("      subroutine s(n, a, b)\n      real a(n, n), b(n, n)\n{directive}\n{nest}{nest}      end\n"),
        );
        shell(&sandbox, &format!("fhoist -O2 -c {name}"));
        assert_holds(&summary(&sandbox), "1 of 2 compiled");
        assert_holds(&summary(&sandbox), &format!("`!fhoist$ host` asks for that ({name}:6:"));
    }
}

#[test]
fn bisect_finds_the_sum_that_is_reordered() {
    let sandbox = Sandbox::new();
    let fill = |name| format!("subroutine {name}(n, a)\nreal a(n)\ndo i = 1, n\na(i) = 1\nend do\n");
    for name in ["a", "z"] {
        sandbox.write(&format!("{name}.f90"), fill(format!("fill_{name}")) + "end\n");
    }
    let sum = "a(1) = 2.0**24\ns = 0\ndo i = 1, n\ns = s + a(i)\nend do\na = s\nend\n";
    sandbox.write("m.f90", fill("total".into()) + sum);
    sandbox.write("main.f90", "real a(1000)\ncall total(1000, a)\nif (a(1) /= 2.0**24) stop 1\nend\n");
    // This host keeps the order of the sum.
    sandbox.write("plain-gfortran", "exec gfortran \"$@\" -O0");
    let bisect = |test| {
        let build = "fhoist --host=\"sh plain-gfortran\" -O3 -ffast-math a.f90 m.f90 z.f90 main.o";
        shell(
            &sandbox,
            &format!("gfortran -c main.f90; fhoist bisect --build '{build}' --test {test} 2>&1 || echo status $?"),
        )
    };
    let found = bisect("./a.out");
    assert_holds(&found, "m.f90:8: the test fails when fhoist compiles this nest\n");
    assert_holds(&found, "--disable=vectorize");
    assert_holds(&bisect("true"), "the test passes with fhoist, so there is nothing to look for\nstatus 1");
    assert_holds(&bisect("false"), "the test also fails with the host alone\nstatus 1");
    assert_holds(&outcome(&sandbox, "bisect --build true --test false").1, "fhoist compiled nothing");
}

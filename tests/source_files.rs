//! The whole compiler on files as people save them, and on files at and past its limits.

use fhoist_frontend::limits;

use crate::support::{FHOIST, Sandbox};

const FIXED: &str = "      subroutine scale(a, n)\n      real a(n)\n      do 10 i = 1,\n     & n\n      a(i) = 2*a(i)\n   10 continue\n      end\n";
const FREE: &str = "subroutine scale(a, n)\n  real a(n)\n  do i = 1, &\n    n\n    a(i) = 2*a(i)\n  end do\nend\n";

/// The assembly, without the line that names the file.
fn code(path: &str, text: impl AsRef<[u8]>) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write(path, text);
    let assembly = sandbox.run(&[FHOIST, "--fallback=never", "-O1", "-S", "-o", "-", path]).unwrap();
    assert!(assembly.contains("scale_:"), "{assembly}");
    assembly.lines().filter(|line| !line.contains(".file")).map(str::to_owned).collect()
}

#[test]
fn the_way_a_file_was_saved_does_not_change_its_code() {
    let numbered: String =
        FIXED.lines().zip(1..).map(|(line, number)| format!("{line:72}SCAL{number:04}\r\n")).collect();
    assert_eq!(code("old code/\u{e9}t\u{e9}.f", numbered.to_uppercase()), code("k.f", FIXED));

    let from_windows = format!("\u{feff}\x0c\n{}", FREE.trim_end()).replace('\n', "\r\n").replace("  ", "\t");
    let long = from_windows.replace('*', &format!("{:300}*", ""));
    assert_eq!(code("my file.F90", long), code("k.f90", FREE));
}

/// Compiles a procedure with this body in 4 GB of address space, and gives the exit status and the messages.
fn compile_capped(body: &str, fallback: &str) -> (Option<i32>, String) {
    let sandbox = Sandbox::new();
    sandbox.write("k.F90", format!("subroutine s(x, n)\n{body}\nend\n"));
    let capped = r#"ulimit -v 4000000; exec "$0" --fallback="$1" -O1 -c k.F90"#;
    let output = sandbox.output(&["sh", "-c", capped, FHOIST, fallback]);
    assert_eq!(sandbox.path("k.o").exists(), output.status.success());
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

fn nested_conditions(depth: usize) -> String {
    "if (x > n) then\nx = x*x\n".repeat(depth) + &"end if\n".repeat(depth)
}

fn nested_calls(depth: usize) -> String {
    format!("x = {}x{}", "abs(1-".repeat(depth), ")".repeat(depth))
}

fn long_sum(operators: usize) -> String {
    format!("x = x{}", "+x".repeat(operators))
}

#[test]
fn every_stage_copes_with_input_at_the_limits() {
    for body in [nested_conditions(limits::NESTING - 1), nested_calls(limits::PARENTHESES), long_sum(limits::OPERATORS)]
    {
        assert_eq!(compile_capped(&body, "never"), (Some(0), String::new()));
    }
}

#[test]
fn input_past_a_limit_is_an_error_and_never_reaches_the_host() {
    let cases = [
        (nested_conditions(100_000), "constructs are nested more than"),
        (nested_calls(100_000), "parentheses are nested more than"),
        (long_sum(200_000), "an expression chains more than"),
        ("#define A A\nA".to_owned(), "macros are nested more than"),
        ("#include \"k.F90\"".to_owned(), "included files are nested more than"),
        ("integer, parameter :: a = sum([(i, i = 1, 2000000000)])\nn = a".to_owned(), "this constant is too large"),
    ];
    for (body, message) in cases {
        let (status, messages) = compile_capped(&body, "auto");
        assert!(status == Some(1) && messages.contains(message), "{status:?} {messages}");
    }
}

#[test]
fn a_huge_initial_value_is_an_error() {
    let (status, messages) = compile_capped("integer, parameter :: a(2000000000) = 1\nn = a(n)", "never");
    assert!(status == Some(1) && messages.contains("a constant or initial value has more than"), "{messages}");
}

#[test]
fn a_long_procedure_reaches_llvm_in_short_parts_and_keeps_its_vector_loop() {
    let lines = |count| String::from_iter((1..=count).map(|k| format!("if (x > {k}) x = x*a({k}) + {k}\n")));
    let source = format!("subroutine s(a, n, x)\nreal a(n)\n{0}a = a*x\n{0}end\n", lines(1500));
    let code = Sandbox::new().write("k.f90", source).fhoist("-O2 -march=x86-64-v3 --emit=llvm k.f90 -o -").unwrap();
    let longest = code.split("\ndefine ").map(|function| function.lines().count()).max().unwrap();
    assert!(longest * 10 < code.lines().count(), "{longest} of {} lines", code.lines().count());
    assert!(code.contains("fmul <8 x float>"));
}

#[test]
fn a_procedure_too_long_for_llvm_costs_its_neighbours_nothing() {
    let long = format!("subroutine long(a, x)\nreal a(*)\n{}end\n", "a(1) = a(2)*x + a(3)\n".repeat(7000));
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", long + FREE);
    let compile = |stage| sandbox.fhoist(&format!("-O1 --disable=partition --emit={stage} k.f90 -o -")).unwrap();
    let code = compile("llvm");
    let is_optimized = |name| !code.split(name).next().unwrap().rsplit("\n\n").next().unwrap().contains("optnone");
    assert_eq!((is_optimized("@long_("), is_optimized("@scale_(")), (false, true));
    assert!(compile("asm").contains("long_:"));
}

//! `-flto`, with the kinds of input that a link can have.

use super::random_programs;
use crate::support::Sandbox;

const HELPER: &str = "module helper
integer :: factor = 3
contains
integer function scaled(x)
integer, save :: calls = 0
integer :: x
calls = calls + 1
scaled = factor*x + calls
end function
end module
";
const LOOP: &str = "subroutine total(n, a, s)
use helper
integer :: n, a(n), s, i
do i = 1, n
  s = s + scaled(a(i))
end do
end
";
/// It calls `scaled` too, which must count on from where its inlined copy stopped.
const MAIN: &str = "use helper
integer :: s = 0
call total(3, [1, 2, 3], s)
print '(i0, 1x, i0)', s, scaled(0)
end
";
const ANSWER: &str = "24 4\n";

/// With `helper.o` and `loop.o` from fhoist, and `main.o` from gfortran.
fn objects(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("helper.f90", HELPER).write("loop.f90", LOOP).write("main.f90", MAIN);
    sandbox.fhoist(&format!("-O2 -flto {flags} -c helper.f90 loop.f90")).unwrap();
    sandbox.run_with("gfortran", "-c main.f90").unwrap();
    sandbox
}

fn still_calls(sandbox: &Sandbox, file: &str) -> bool {
    let code = sandbox.run_with("objdump", &format!("--disassemble=total_ {file}")).unwrap();
    assert!(code.contains("<total_>:"), "{code}");
    code.contains("scaled")
}

#[test]
fn inlines_across_objects_and_archives() {
    let sandbox = objects("");
    sandbox.run_with("ar", "rcs libboth.a helper.o loop.o").unwrap();
    sandbox.run_with("ar", "rcsT libthin.a helper.o loop.o").unwrap();
    sandbox.run_with("ld", "-r helper.o loop.o -o both.o").unwrap();
    for inputs in ["helper.o loop.o", "-L. -lboth", "libthin.a -flto=2", "both.o -flto=auto", "helper.f90 loop.f90"] {
        sandbox.fhoist(&format!("-O2 -flto main.o {inputs} -o program")).unwrap();
        assert_eq!(sandbox.run(&["./program"]).unwrap(), ANSWER, "{inputs}");
        assert!(!still_calls(&sandbox, "program"), "{inputs}");
        assert!(!sandbox.run_with("objdump", "-h program").unwrap().contains("fhoist"), "{inputs}");
    }
}

#[test]
fn inlines_within_a_shared_library() {
    let sandbox = objects("-fPIC");
    sandbox.fhoist("-flto -shared helper.o loop.o -o libboth.so").unwrap();
    sandbox.write("main.f90", MAIN.replace("call total", "factor = 1\ncall total"));
    sandbox.run_with("gfortran", "main.f90 ./libboth.so -o program").unwrap();
    assert_eq!(sandbox.run(&["./program"]).unwrap(), "12 4\n");
    assert!(!still_calls(&sandbox, "libboth.so"));
}

#[test]
fn the_objects_link_without_it() {
    let sandbox = objects("");
    sandbox.run_with("gfortran", "main.o helper.o loop.o -o program").unwrap();
    assert_eq!(sandbox.run(&["./program"]).unwrap(), ANSWER);
    assert!(still_calls(&sandbox, "program"));
}

#[test]
fn c_code_may_change_a_module_variable() {
    let sandbox = objects("");
    let change =
        "extern int __helper_MOD_factor;\n__attribute__((constructor)) void set(void) { __helper_MOD_factor = 1; }";
    sandbox.write("change.c", change).fhoist("-flto main.o helper.o loop.o change.c -o program").unwrap();
    assert_eq!(sandbox.run(&["./program"]).unwrap(), "12 4\n");
}

#[test]
fn takes_the_definition_that_the_linker_takes() {
    let sandbox = objects("");
    sandbox.write("own.c", "int __helper_MOD_scaled(int *x) { return 7; }");
    sandbox.run_with("ar", "rcs libboth.a helper.o loop.o").unwrap();
    for rest in ["libboth.a", "helper.o loop.o -Wl,-z,muldefs"] {
        sandbox.fhoist(&format!("-flto main.o own.c {rest} -o program")).unwrap();
        assert_eq!(sandbox.run(&["./program"]).unwrap(), "21 7\n", "{rest}");
    }
    let twice = sandbox.fhoist("-flto main.o own.c helper.o loop.o -o program").unwrap_err();
    assert!(twice.contains("multiple definition"), "{twice}");
}

#[test]
fn unreadable_ir_gets_a_warning_and_the_machine_code_is_used() {
    let sandbox = objects("");
    let object = std::fs::read(sandbox.path("helper.o")).unwrap();
    let start = object.windows(8).position(|window| window == b"fhoistIR").unwrap();
    for (offset, message) in [(0, "is damaged"), (9, "has the format"), (60, "is damaged"), (200, "is damaged")] {
        let mut changed = object.clone();
        changed[start + offset] ^= 1;
        sandbox.write("changed.o", changed);
        let link = sandbox.output(&[crate::support::FHOIST, "-flto", "main.o", "changed.o", "loop.o", "-o", "program"]);
        let messages = String::from_utf8_lossy(&link.stderr);
        assert!(link.status.success() && messages.contains(&format!("changed.o {message}")), "{offset}: {messages}");
        assert_eq!(sandbox.run(&["./program"]).unwrap(), ANSWER);
    }
}

#[test]
fn a_common_block_may_have_another_layout_in_each_file() {
    let sandbox = Sandbox::new();
    let bump = "subroutine bump(i)\ncommon /c/ k(6)\nk(i) = k(i) + k(i + 3)\nend\n";
    let clear = "subroutine fill(n, k, v)\ninteger k(*), v\ndo i = 1, n\nk(i) = v\nend do\nend\n";
    let work = "subroutine work(r)\ninteger r(3)\ncommon /c/ i1(3), i2(3)\ndo j = 1, 3\ni2(j) = 9\ncall fill(6, i1, j)
        i2(j) = i2(j) + 1\ncall bump(j)\nr(j) = i1(j) + i2(j)\nend do\nend\n";
    let main = "integer r(3)\ncall work(r)\nprint '(3i3)', r\nend\n";
    sandbox.write("a.f90", bump).write("b.f90", clear).write("c.f90", work).write("d.f90", main);
    sandbox.fhoist("-O3 -flto a.f90 b.f90 c.f90 d.f90 -o program").unwrap();
    assert_eq!(sandbox.run(&["./program"]).unwrap(), "  5  8 11\n");
}

#[test]
fn random_calls_across_files_agree_with_gfortran() {
    let main = "use kernel\ninteger :: a(100), b(66), results(9)\ndo n = 1, 5
        a = [(mod(7*i, 11), i = 1, 100)]; b = a(3:68)\ncall work(n, a, b, results)\nprint '(*(i0, 1x))', results, a, b\nend do\nend\n";
    for (program, host) in random_programs(6).iter().zip(["gfortran", "flang"].iter().cycle()) {
        let sandbox = Sandbox::new();
        sandbox.write("a.f90", &program.helpers).write("b.f90", &program.kernel).write("c.f90", main);
        sandbox.run_with("gfortran", "-ffree-line-length-none a.f90 b.f90 c.f90 -o expected").unwrap();
        sandbox.run_with("rm", "helpers.mod kernel.mod").unwrap();
        sandbox.fhoist(&format!("--abi={host} -O3 -march=native -flto a.f90 b.f90 c.f90 -o found")).unwrap();
        assert_eq!(sandbox.run(&["./found"]), sandbox.run(&["./expected"]), "{host}\n{program:?}");
    }
}

#[test]
fn a_count_in_a_module_gets_a_version_for_its_likely_value() {
    let species = "module species\ninteger :: kinds = 3\ncontains\nsubroutine mix(n, a, axis)
        integer :: n, a(n, 5), axis, w(kinds)
        do i = 1, n\nw = a(i, 1:kinds)\nw(axis) = w(axis) + w(1)\na(i, 1:kinds) = w*2\nend do\nend subroutine\nend module\n";
    let step = "subroutine step(n, a)\nuse species\ninteger :: a(n, 5), axis\ndo axis = 1, 2\ncall mix(n, a, axis)\nend do\nend\n";
    let main = "use species\ninteger :: a(20, 5)\ndo k = 2, 4\nkinds = k\na = 1\ncall step(20, a)\nprint '(5i3)', a(19, :)\nend do\nend\n";
    let sandbox = Sandbox::new();
    sandbox.write("a.f90", species).write("b.f90", step).write("main.f90", main);
    sandbox.fhoist("-O3 -flto a.f90 b.f90 main.f90 -o program").unwrap();
    assert_eq!(sandbox.run(&["./program"]).unwrap(), "  8 12  1  1  1\n  8 12  4  1  1\n  8 12  4  4  1\n");
    assert!(sandbox.run_with("nm", "program").unwrap().contains(".guess"));
}

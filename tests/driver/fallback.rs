//! Programs that fhoist and the host compile between them.

use std::fs;
use std::path::Path;

use super::{assert_holds, outcome, shell, summary};
use crate::support::{Checked, Platform, Sandbox, case_paths, check_each, same_lines};

/// A program in `programs/` must print what it does when the host builds it alone. A comment in it says
/// `nests: 3 of 4`, which is how many fhoist compiles, and another may give `flags:`.
fn check_program(path: &Path, platform: Platform) -> Checked {
    let text = fs::read_to_string(path).unwrap();
    let directive = |name| text.lines().find_map(|line| Some(line.split_once(name)?.1.trim()));
    let flags = format!("-O2 -ffp-contract=off {}", directive("flags:").unwrap_or_default());
    let name = path.file_name().unwrap().to_str().unwrap();
    let (host, sandbox) = (platform.host(), Sandbox::new());
    sandbox.write(name, &text).write("declarations.inc", "      integer, parameter :: included = 40\n");

    let machine = if platform == Platform::Sve { "-mcpu=neoverse-v1" } else { "" };
    sandbox.run_with(host, &format!("{flags} -O0 {name} -o reference"))?;
    sandbox.fhoist(&format!(
        "--host={host} --log=build.log --disable=whole-procedures {flags} {machine} {name} -o program"
    ))?;
    let summary = summary(&sandbox);
    if !summary.contains(&format!("loop nests: {} ", directive("nests:").unwrap())) {
        return Err(summary);
    }
    let runs = platform.run(&sandbox, "./program")?.into_iter().zip(platform.run(&sandbox, "./reference")?);
    runs.map(|((_, found), (_, expected))| (found, expected)).try_for_each(|(found, expected)| {
        same_lines(&String::from_utf8_lossy(&found), &String::from_utf8_lossy(&expected))
    })
}

fn check_programs(platform: Platform) {
    check_each(&case_paths("tests/driver/programs"), |path| check_program(path, platform));
}

#[test]
fn programs_under_gfortran() {
    check_programs(Platform::Gfortran);
}

#[test]
fn programs_under_flang() {
    check_programs(Platform::Flang);
}

#[test]
fn programs_on_sve() {
    check_programs(Platform::Sve);
}

const WRITE_AND_NEST: &str = "\
subroutine scale(a, b, n, m)
  integer :: n, m, i, j
  real(8) :: a(n, m), b(n, m), t; namelist /for_the_host/ x
  write (*, *) 'scaling', (a(i, 1), i = 1, 2)
  do i = 1, n
    do j = 1, m
      t = 2 * b(i, j)
      a(i, j) = a(i, j) + t
    end do
  end do
  read (*, *) n
end
";

#[test]
fn a_nest_in_a_procedure_of_the_hosts_is_still_interchanged() {
    let sandbox = Sandbox::new();
    let report = sandbox.write("k.f90", WRITE_AND_NEST).fhoist("explain -O3 k.f90").unwrap();
    assert_holds(&report, "interchange");
    assert_holds(&report, "left to the host: not supported: NAMELIST");
}

#[test]
fn a_call_in_a_time_loop_does_not_make_its_nests_arrays_overlap() {
    let source = WRITE_AND_NEST.replace("  do i = 1, n\n", "  do k = 1, m\n  call exchange(a)\n  do i = 1, n\n");
    let source = source.replace("  read", "  end do\n  read");
    let report = Sandbox::new().write("k.f90", source).fhoist("explain -O3 k.f90").unwrap();
    assert_holds(&report, "interchange");
    assert!(!report.contains("overlap"), "{report}");
}

#[test]
fn the_host_keeps_the_users_file_and_lines() {
    let sandbox = Sandbox::new();
    sandbox.write("in a folder/k.f90", WRITE_AND_NEST);
    sandbox.write("main.f90", "real(8) :: a(2, 2) = 0, b(2, 2) = 0\nn = 2\ncall scale(a, b, n, 2)\nend\n");
    let printed = shell(&sandbox, "fhoist 'in a folder/k.f90' main.f90; ! ./a.out 2>&1 </dev/null");
    assert_holds(&summary(&sandbox), "1 of 1");
    assert_holds(&printed, "At line 11 of file in a folder/k.f90");
}

#[test]
fn line_markers_in_a_preprocessed_source_still_count() {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", format!("# 101 \"model.F90\"\n{WRITE_AND_NEST}"));
    sandbox.write("main.f90", "real(8) :: a(2, 2) = 0, b(2, 2) = 0\nn = 2\ncall scale(a, b, n, 2)\nend\n");
    let printed = shell(&sandbox, "fhoist -fpreprocessed -c k.f90; fhoist k.o main.f90; ! ./a.out 2>&1 </dev/null");
    assert_holds(&summary(&sandbox), "1 of 1");
    assert_holds(&printed, "At line 111 of file model.F90");
}

#[test]
fn a_real_error_is_reported_once() {
    // fhoist finds the first fault. Only the host finds the second, in a file whose nest is outlined.
    for (right, wrong, line) in [("2 * b(i, j)", "2 * b(i)", 7), ("read (*, *) n", "read (*, 99) n", 11)] {
        let sandbox = Sandbox::new();
        let (status, messages) = outcome(sandbox.write("k.f90", WRITE_AND_NEST.replace(right, wrong)), "-c k.f90");
        assert_eq!(status, 1);
        assert_holds(&messages, &format!("k.f90:{line}:"));
        assert_eq!(messages.to_lowercase().matches("error").count(), 1, "{messages}");
        assert!(!sandbox.path("k.o").exists());
    }
}

#[test]
fn the_hosts_warnings_come_once() {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", WRITE_AND_NEST.replace("i, j\n", "i, j, idle\n"));
    let (status, messages) = outcome(&sandbox, "-c -Wall -std=f95 --log=build.log k.f90");
    assert_eq!((status, messages.matches("Warning").count()), (0, 1), "{messages}");
    assert_holds(&summary(&sandbox), "1 of 1");
}

#[test]
fn the_chosen_standard_keeps_its_meaning() {
    let sandbox = Sandbox::new();
    sandbox
        .write("own.f90", "function gamma(x)\ngamma = -x\nend\n")
        .write("use.f90", "function f(x)\nf = gamma(x)\nend\n");
    sandbox.write("main.f90", "print '(f0.1)', f(4.0)\nend\n");
    assert_eq!(shell(&sandbox, "fhoist -std=f95 own.f90 use.f90 main.f90; ./a.out"), "-4.0\n");

    sandbox.write("mixed.f90", WRITE_AND_NEST.replace("read (*, *) n", "call other(n); call other(t)"));
    shell(&sandbox, "rm build.log; fhoist -std=legacy -c mixed.f90");
    assert_holds(&summary(&sandbox), "1 of 1");
}

#[test]
fn builds_are_reproducible() {
    let script = "fhoist -O2 -g -c k.f90 -o one.o; fhoist -O2 -g -c k.f90 -o two.o; cmp one.o two.o; nm one.o";
    assert_holds(&shell(Sandbox::new().write("k.f90", WRITE_AND_NEST), script), " t fhoist_scale_1_");
}

#[test]
fn two_objects_of_one_source_link_together() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.F90",
        WRITE_AND_NEST
            .replace("subroutine scale", "subroutine NAME")
            .replace("(a, b, n, m)", "(a, b, n, m) bind(c, name=LABEL)"),
    );
    let symbols = shell(
        &sandbox,
        r#"for label in one two; do fhoist -c -fPIC -DLABEL="'$label'" k.F90 -o $label.o; done
        fhoist -shared one.o two.o -o both.so; nm -D --defined-only both.so"#,
    );
    assert_holds(&summary(&sandbox), "1 of 1");
    assert_eq!(symbols.lines().filter_map(|line| line.split(' ').next_back()).collect::<Vec<_>>(), ["one", "two"]);
}

#[test]
fn the_host_can_extend_a_type_of_a_module_that_fhoist_compiled_whole() {
    let module = "module shapes\ntype box\nreal, allocatable :: sides(:)\ninteger :: corners = 8\nend type\n\
        real, parameter :: unit(2) = [1.5, 2.5]\ncontains\nsubroutine fill(b)\ntype(box) :: b\nb%sides = unit\nend\nend\n";
    let main = "use shapes\nclass(box), allocatable :: a, b\nallocate (a)\ncall fill(a)\nallocate (b, source=a)\n\
        deallocate (a)\nprint '(i0, 3f4.1)', b%corners, b%sides, unit(size(b%sides))\nend\n";
    for host in ["gfortran", "flang-22"] {
        let sandbox = Sandbox::new();
        sandbox.write("shapes.f90", module).write("main.f90", main);
        let printed =
            shell(&sandbox, &format!("fhoist --host={host} -c shapes.f90; {host} main.f90 shapes.o; ./a.out"));
        assert_eq!(printed, "8 1.5 2.5 2.5\n");
        assert_holds(&summary(&sandbox), "files: 1 compiled by fhoist");
        let undefined = sandbox.run_with("nm", "-u shapes.o").unwrap();
        assert!(!undefined.to_lowercase().contains("fortran"), "{undefined}");
    }
}

#[test]
fn locals_get_the_first_values_that_a_flag_asks_for() {
    let source = "\
module m
contains
real function unset(i)
if (i < 0) x = 0
unset = x
end
subroutine s(a)
real :: a(20, 3)
do i = 1, 20
  t = t + 1
  a(i, 1) = t
end do
print *
do i = 1, 20
  a(i, 2) = unset(i)
end do
do i = 1, 20
  block
    real :: fresh
    a(i, 3) = fresh
  end block
end do
end
end
use m
real :: a(20, 3)
call s(a)
print '(3f5.0)', a(20, :)
end
";
    let sandbox = Sandbox::new();
    assert_eq!(shell(sandbox.write("k.f90", source), "fhoist -finit-real=inf k.f90; ./a.out"), "\n  Inf  Inf  Inf\n");
    assert_holds(&summary(&sandbox), "2 of 3");
}

#[test]
fn nests_in_included_files_are_compiled() {
    let template = "\
subroutine NAME(a)
real :: a(20)
#include \"beside.h\"
print *, __FILE__, __LINE__
do i = 1, 20
  a(i) = a(i)*FACTOR + shift
end do
end
#undef NAME
#undef FACTOR
";
    let instance = |name, factor| format!("#define NAME {name}\n#define FACTOR {factor}\n#include \"in/template.h\"\n");
    let main =
        "real :: a(20)\ninclude 'fill.inc'\ncall twice(a)\ncall thrice(a)\nprint *, a(20), __LINE__\nread *, i\nend\n";
    for host in ["gfortran", "flang-22"] {
        let sandbox = Sandbox::new();
        sandbox.write("in/template.h", template).write("in/beside.h", "parameter (shift = 1)\n");
        sandbox.write("beside.h", "parameter (shift = 100)\n").write("fill.inc", "do i = 1, 20\na(i) = i\nend do\n");
        sandbox.write("k.F90", instance("twice", 2) + &instance("thrice", 3) + main);
        let run = |compiler: &str| shell(&sandbox, &format!("{compiler} -O2 $PWD/k.F90; echo 1 | ./a.out"));
        let printed = run(&format!("fhoist --host={host}"));
        assert_eq!(printed, run(host));
        assert_holds(&printed, "124.");
        assert_holds(&summary(&sandbox), "3 of 3");
    }
}

#[test]
fn nests_reach_static_data_of_more_than_two_gibibytes() {
    let source = "\
module m
real :: first(280000000), second(280000000), third(280000000), fourth(280000000), small(20)
! common /far/ third, fourth
end
use m
do i = 1, 20
  first(i) = i
  second(i) = first(i) + 1
  third(i) = second(i) + 1
  fourth(i) = third(i) + 1
  small(i) = fourth(i) + 1
end do
print '(5f4.0)', first(20), second(20), third(20), fourth(20), small(20)
end
";
    for (source, share) in [(source.to_owned(), "1 of 1"), (source.replace("! common", "common"), "0 of 1")] {
        let sandbox = Sandbox::new();
        let printed = shell(sandbox.write("k.f90", source), "fhoist -O2 -mcmodel=medium k.f90; ./a.out");
        assert_eq!(printed, " 20. 21. 22. 23. 24.\n");
        assert_holds(&summary(&sandbox), share);
    }
}

#[test]
fn other_spellings_of_preprocessor_flags_keep_a_file_from_the_host() {
    let sandbox = Sandbox::new();
    sandbox
        .write("k.f90", "function f()\nf = VALUE\n#ifdef GONE\nf = 0\n#endif\nend\n")
        .write("main.f90", "print '(f2.0)', f()\nend\n");
    let script = "fhoist -x f95-cpp-input -Wp,-DGONE,-DVALUE=7,-UGONE -c k.f90; gfortran main.f90 k.o; ./a.out";
    assert_eq!(shell(&sandbox, script), "7.\n");
    assert_holds(&summary(&sandbox), "files: 1 compiled by fhoist");
}

#[test]
fn a_module_file_gives_the_layout_of_polymorphic_components() {
    let types = "\
module types
type, abstract :: base
end type
type, extends(base) :: grid
  integer(1) :: tag = 5
end type
type, extends(grid) :: field
  class(grid), pointer :: g => null()
  integer(1) :: before = 1
  class(base), allocatable :: many(:, :), one
  class(base), pointer :: some(:)
  integer :: after = 2
end type
class(grid), allocatable :: shared
integer :: flat(20), square(4, 5)
equivalence (flat, square)
end
";
    let main = "\
use types
type(field), target :: f(20)
allocate (shared)
f(20)%g => f(1)%grid
square = 10000
print *
do i = 1, 20
  flat(i) = flat(i) + f(i)%before + 10*f(i)%after + 100*shared%tag
  if (associated(f(i)%g)) flat(i) = flat(i) + 1000*f(i)%g%tag
end do
print '(2i6)', square(3:, 5)
end
";
    for host in ["gfortran", "flang-22"] {
        let sandbox = Sandbox::new();
        sandbox.write("types.f90", types).write("main.f90", main);
        let printed = shell(&sandbox, &format!("{host} -c types.f90; fhoist --host={host} main.f90 types.o; ./a.out"));
        assert_eq!(printed.trim(), "10521 15521");
        assert_holds(&summary(&sandbox), "1 of 1");
    }
}

#[test]
fn a_submodule_sees_the_data_of_all_above_it() {
    let sources = [
        "module m\nprivate\npublic :: total\ninteger :: a = 1\ninterface\nmodule function total(n) result(t)\n\
            integer :: n, t\nend\nend interface\nend\n",
        "submodule (m) one\ninteger :: b = 10\nend\n",
        "submodule (m:one) two\ninteger :: c = 100\nend\n",
        "submodule (m:two) three\ninteger :: d = 1000\ncontains\nmodule procedure total\nt = 0\ndo i = 1, n\n\
            t = t + max(a, 0) + b + c + d\nend do\nend\nend\n",
        "use m\nprint '(i0)', total(2)\nend\n",
    ];
    for host in ["gfortran", "flang-22"] {
        for files in [sources.map(str::to_owned).to_vec(), vec![sources.concat()]] {
            let sandbox = Sandbox::new();
            files.iter().enumerate().for_each(|(number, text)| _ = sandbox.write(&format!("{number}.f90"), text));
            assert_eq!(shell(&sandbox, &format!("fhoist --host={host} ?.f90; ./a.out")), "2222\n");
            assert_holds(&summary(&sandbox), "1 of 1");
        }
    }
}

#[test]
fn a_log_of_the_first_format_still_opens() {
    let sandbox = Sandbox::new();
    let finding = r#"{"place":"k.f90:3:5","reason":"not supported: WRITE statement"}"#;
    let line =
        format!(r#"{{"file":"k.f90","share":"nests","cause":{finding},"compiled_nests":2,"host_nests":[{finding}]}}"#);
    sandbox.write("k.f90", "end\n").write("build.log", line + "\n");
    assert_holds(&summary(&sandbox), "2 of 3 compiled");
    assert_holds(&summary(&sandbox), "not supported: WRITE statement (k.f90:3:5)");
}

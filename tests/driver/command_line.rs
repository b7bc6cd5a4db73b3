//! Exit statuses, outputs, and what becomes of each kind of flag.

use std::fs;

use super::{assert_holds, outcome, shell, summary};
use crate::support::Sandbox;

const KERNEL: &str =
    "subroutine twice(a, n)\n  integer :: n, i\n  real :: a(n)\n  do i = 1, n\n    a(i) = 2 * a(i)\n  end do\nend\n";
const MODULE: &str = "module m\n  integer :: counted\nend module\n";

fn with_kernel() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", KERNEL);
    sandbox
}

#[test]
fn a_wrong_command_line_has_status_2() {
    let sandbox = with_kernel();
    for (arguments, message) in [
        ("", "no input files"),
        ("-c k.f90 -o", "a value is missing after `-o`"),
        ("-c k.f90 --emit=nonsense", "invalid value 'nonsense'"),
        ("-c k.f90 --disable=nonsense", "invalid value 'nonsense'"),
        ("-c k.f90 -march=nonsense", "nonsense"),
        ("-c k.f90 -ffp-contract=nonsense", "takes off, on or fast"),
        ("-c k.f90 -fnonsense", "neither fhoist nor the host takes -fnonsense"),
        ("-c k.f90 --nonsense", "neither fhoist nor the host takes --nonsense"),
        ("-c k.f90 -fwrapv --fallback=never", "not supported: `-fwrapv`"),
        ("-c k.f90 k.f90 -o k.o", "one input"),
    ] {
        let (status, messages) = outcome(&sandbox, arguments);
        assert_eq!(status, 2, "{arguments}: {messages}");
        assert_holds(&messages, message);
        assert!(!sandbox.path("k.o").exists());
    }
}

#[test]
fn a_fault_in_the_input_has_status_1_and_spares_the_old_output() {
    let sandbox = Sandbox::new();
    sandbox.write("wrong.f90", KERNEL.replace("2 * a(i)", "2 *")).write("out.o", "old");
    sandbox.write("waits.f90", KERNEL.replace("a(i) = 2 * a(i)", "sync all"));
    for (source, message) in [
        ("absent.f90", "cannot read absent.f90"),
        ("wrong.f90", "wrong.f90:5:"),
        ("waits.f90", "waits.f90:5:5: error: not supported:"),
    ] {
        let (status, messages) = outcome(&sandbox, &format!("--fallback=never -c {source} -o out.o"));
        assert_eq!(status, 1);
        assert_holds(&messages, message);
    }
    assert_eq!(fs::read_to_string(sandbox.path("out.o")).unwrap(), "old");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 3);
}

#[test]
fn an_output_never_replaces_an_input() {
    let sandbox = with_kernel();
    sandbox.write("outer.f90", "include 'k.f90'\n");
    std::os::unix::fs::symlink("k.f90", sandbox.path("link")).unwrap();
    for arguments in
        ["-c k.f90 -o k.f90", "k.f90 -o ./k.f90", "-E k.f90 -o link", "-c outer.f90 -o k.f90", "-c k.f90 -MD -MF k.f90"]
    {
        assert_eq!(outcome(&sandbox, arguments).0, 2, "{arguments}");
        assert_eq!(fs::read_to_string(sandbox.path("k.f90")).unwrap(), KERNEL);
    }
}

#[test]
fn each_stage_can_be_written() {
    let sandbox = with_kernel();
    for (stage, file, sign) in [
        ("ast", "k.ast", "Subroutine"),
        ("loops", "k.loops", "twice"),
        ("fir", "k.fir", "xarray_coor"),
        ("mlir", "k.mlir", "getelementptr"),
        ("llvm", "k.ll", "@twice_("),
        ("asm", "k.s", "twice_:"),
    ] {
        let printed = sandbox.fhoist(&format!("k.f90 --emit={stage} -o -")).unwrap();
        assert_holds(&printed, sign);
        sandbox.fhoist(&format!("k.f90 --emit {stage}")).unwrap();
        assert_eq!(fs::read_to_string(sandbox.path(file)).unwrap(), printed);
    }
}

#[test]
fn the_default_level_is_2_and_0_with_a_bare_g() {
    let sandbox = with_kernel();
    let code = |flags: &str| sandbox.fhoist(&format!("k.f90 --emit=llvm -o - {flags}")).unwrap();
    assert_eq!(code(""), code("-O0 -O2"));
    assert_eq!(code("-g"), code("-g -O0"));
    assert_ne!(code("-g"), code("-g -O2"));
}

#[test]
fn objects_do_not_need_the_host() {
    let sandbox = with_kernel();
    sandbox.write("m.f90", MODULE).write("gfortran-spy", "touch started; exit 1");
    let host = "--host='sh gfortran-spy' --fallback=never";
    shell(&sandbox, &format!("fhoist {host} -cpp -Wall -c k.f90; test -s k.o; test ! -e started"));
    let warning = shell(&sandbox, &format!("fhoist {host} -c m.f90 2>&1; test -s m.o; test -e started"));
    assert_holds(&warning, "the host wrote no module file for m.f90");
    shell(&sandbox, "rm ./*.o; fhoist --host=absent-gfortran -c k.f90 m.f90; test -s k.o -a -s m.o");
}

#[test]
fn a_missing_host_is_named() {
    let sandbox = with_kernel();
    sandbox.write("main.f90", "print *, 1\nend\n");
    for (arguments, message) in [("-c main.f90", "absent-gfortran is not installed"), ("k.f90", "cannot run the host")]
    {
        let (status, messages) = outcome(&sandbox, &format!("--host=absent-gfortran {arguments}"));
        assert_eq!(status, 1);
        assert_holds(&messages, message);
    }
}

#[test]
fn the_host_writes_module_files_where_it_is_told() {
    let sandbox = Sandbox::new();
    sandbox.write("m.f90", MODULE).write("u.f90", "subroutine count\nuse m\ncounted = counted + 1\nend\n");
    for (abi, symbol) in [("gfortran", "__m_MOD_counted"), ("flang", "_QMmEcounted")] {
        let fhoist = format!("fhoist --abi={abi} --fallback=never -c");
        assert_holds(
            &shell(&sandbox, &format!("mkdir {abi}; {fhoist} -J {abi} m.f90; {fhoist} -I{abi} u.f90; nm -u u.o")),
            symbol,
        );
    }
}

#[test]
fn a_flag_that_changes_meaning_is_honoured_or_goes_to_the_host() {
    let function =
        "function f()\n  integer :: calls\n  calls = calls + 1\n  f = calls + 100 * kind(1.0) + 10 * kind(1)\nend\n";
    for (flags, expected, share) in [
        ("-finit-integer=5", "446.0", "0 compiled"),
        ("-fno-automatic -finit-local-zero", "442.0", "0 compiled"),
        ("-fdefault-real-8 -DSTART", "841.0", "1 compiled"),
        ("-fdefault-integer-8 -fno-underscoring -DSTART", "481.0", "1 compiled"),
        ("-funroll-loops -fno-tree-pre -fbacktrace -pipe -DSTART", "441.0", "1 compiled"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("f.F90", function.replace("  calls =", "#ifdef START\n  calls = 0\n#endif\n  calls ="));
        sandbox.write("main.f90", "x = f()\nx = f()\nprint '(f0.1)', x\nend\n");
        let printed = shell(&sandbox, &format!("fhoist {flags} -c f.F90; gfortran {flags} main.f90 f.o; ./a.out"));
        assert_eq!(printed.trim(), expected, "{flags}");
        assert_holds(&summary(&sandbox), &format!("files: {share}"));
    }
}

#[test]
fn both_compilers_see_the_same_macros() {
    let sandbox = Sandbox::new();
    sandbox.write("f.F90", "function k()\n#if defined A || __GNUC__ < 4\nk = 0\n#else\nk = B\n#endif\nend\n");
    sandbox.write("main.f90", "print '(i0)', k()\nend\n");
    assert_eq!(shell(&sandbox, "fhoist -DA -UA -UB -D B=7 f.F90 main.f90; ./a.out"), "7\n");
    assert_holds(&summary(&sandbox), "files: 1 compiled by fhoist");
    assert_holds(&sandbox.fhoist("-E -DB=8 f.F90").unwrap(), "k = 8");
}

#[test]
fn response_files_nest_and_quote() {
    let sandbox = Sandbox::new();
    sandbox.write("é a.f90", KERNEL).write("outer", "-c @inner\r\n-o 'b c.o'\r\n").write("inner", "\"é a.f90\"");
    sandbox.fhoist("@outer").unwrap();
    assert!(sandbox.path("b c.o").exists());
    assert_eq!(outcome(sandbox.write("cycle", "@cycle"), "@cycle").0, 2);
}

#[test]
fn make_rules_name_every_file_that_was_read() {
    for host in ["gfortran", "flang-22"] {
        let sandbox = Sandbox::new();
        sandbox.write("m.f90", MODULE).write("a b.inc", "integer :: j\n");
        sandbox.write("whole.f90", "module w\nuse m\ninclude 'a b.inc'\nend\n");
        sandbox.write("main.f90", "use m\nprint *, counted\nend\n");
        sandbox.fhoist(&format!("--host={host} -c m.f90 whole.f90 main.f90 -MD -MP")).unwrap();
        let rule = |name| fs::read_to_string(sandbox.path(name)).unwrap();
        assert_eq!(rule("whole.d"), "whole.o w.mod: whole.f90 \\\n a\\ b.inc \\\n m.mod\n\na\\ b.inc:\n\nm.mod:\n");
        assert_eq!(rule("main.d"), "main.o: main.f90 \\\n m.mod\n\nm.mod:\n");
    }
}

#[test]
fn libraries_keep_their_place_on_the_link_line() {
    let sandbox = with_kernel();
    sandbox.write("main.f90", "real :: a(1) = 21\ncall twice(a, 1)\nprint '(f0.1)', a\nend\n");
    let script = "fhoist -c k.f90; ar rc libk.a k.o; if fhoist -L. -lk main.f90; then exit 1; fi; fhoist main.f90 -L . -lk; ./a.out";
    assert_eq!(shell(&sandbox, script), "42.0\n");
}

#[test]
fn probes_get_the_hosts_answers() {
    let sandbox = Sandbox::new();
    let version = sandbox.fhoist("--version").unwrap();
    assert_eq!(
        version,
        format!("fhoist {}\n{}", env!("CARGO_PKG_VERSION"), sandbox.run_with("gfortran", "--version").unwrap())
    );
    for probe in ["-dumpversion", "-dumpmachine", "-print-file-name=libgfortran.so", "-Wl,--version"] {
        assert_eq!(sandbox.fhoist(probe).unwrap(), sandbox.run_with("gfortran", probe).unwrap());
    }
}

#[test]
fn a_host_that_is_fhoist_is_refused() {
    let messages = shell(&with_kernel(), "! FHOIST_HOST=fhoist-gfortran fhoist k.f90 2>&1");
    assert_holds(&messages, "the host compiler is fhoist itself");
}

#[test]
fn help_completions_and_the_manual_list_the_options() {
    let sandbox = Sandbox::new();
    for arguments in ["--help", "completions bash", "manual"] {
        assert_holds(&sandbox.fhoist(arguments).unwrap(), "fallback");
    }
}

#[test]
fn inputs_for_the_linker_do_not_stop_a_compilation() {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", "subroutine k\nend\n").write("other.o", "kept").write("modules/m.txt", "");
    for arguments in ["-c k.f90 other.o", "-c k.f90 -o k.o modules"] {
        let (status, messages) = outcome(&sandbox, arguments);
        assert_eq!(status, 0, "{messages}");
        assert_holds(&messages, "is not used");
        std::fs::remove_file(sandbox.path("k.o")).unwrap();
    }
    assert_eq!(std::fs::read(sandbox.path("other.o")).unwrap(), b"kept");
    assert_eq!(outcome(&sandbox, "-c k.f90 missing.o").0, 1);
}

//! The flags of real builds: which keep the optimizer, which cost it, and what the user is told.

use super::{assert_holds, outcome, shell};
use crate::support::Sandbox;

const AXPY: &str = "subroutine axpy(n, a, x, y)\n  real(8) :: a, x(n), y(n)\n  do i = 1, n\n    y(i) = y(i) + a * x(i)\n  end do\nend\n";

/// What fhoist says of a file, and the count of its nests.
fn compile(source: &str, flags: &str) -> (String, String) {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", source);
    let (status, messages) = outcome(&sandbox, &format!("--log=log -O2 {flags} -c k.f90"));
    assert_eq!(status, 0, "{flags}: {messages}");
    (messages, sandbox.fhoist("summary log").unwrap())
}

#[test]
fn the_flags_of_distributions_and_build_tools_keep_the_optimizer() {
    for flags in [
        "-g -ffile-prefix-map=/a=. -fstack-protector-strong -fstack-clash-protection -fcf-protection -Wdate-time",
        "-fexceptions -grecord-gcc-switches -pipe -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 -m64 -mtune=generic \
         -fasynchronous-unwind-tables -mtls-dialect=gnu2 -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer",
        "-funroll-loops -Wimplicit-interface -fPIC -fmax-errors=1 -fcoarray=single -fdiagnostics-color=always",
        "-fprofile-generate -fno-if-conversion -fira-region=one -frepack-arrays -mrecip -mno-3dnow --std=gnu -x f95",
        "-fwrapv -fno-wrapv -fsanitize=address -fno-sanitize=all -fcheck=all -fcheck=no-all -m32 -m64",
        "-fno-automatic -fautomatic -fcoarray=lib -fcoarray=none -fpack-derived -fshort-enums -fexternal-blas",
    ] {
        let (messages, summary) = compile(AXPY, flags);
        assert!(!messages.contains("fhoist:"), "{flags}: {messages}");
        assert_holds(&summary, "files: 1 compiled by fhoist");
    }
}

#[test]
fn a_flag_that_costs_a_file_is_named_once_and_its_nests_are_counted() {
    for (flag, statement) in [
        ("-fwrapv", ""),
        ("-fno-strict-overflow", ""),
        ("-fcheck=all", ""),
        ("-fno-sign-zero", "a = sign(1d0, a)"),
        ("-fbackslash", "a = len('\\n')"),
        ("-fopenacc", "!$acc kernels\na = 1\n!$acc end kernels"),
    ] {
        let source = AXPY.replace("end do\n", &format!("end do\n{statement}\n"));
        let (messages, summary) = compile(&source, &format!("{flag} -Werror"));
        assert_eq!(
            messages,
            format!("fhoist: note: the host compiles k.f90 and its loop nest: not supported: `{flag}`\n")
        );
        assert_holds(&summary, "0 of 1 compiled");
    }
    for (source, flags) in [(AXPY, "-fwrapv -w"), (AXPY, "-fwrapv -O0"), ("subroutine s\nend\n", "-fwrapv")] {
        assert_eq!(compile(source, flags).0, "");
    }
}

#[test]
fn later_flags_override_the_parts_of_fast_math_that_they_name() {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", "real function f(a, b)\nf = a / b\nend\n");
    for (flags, expected) in [
        ("-fno-finite-math-only -ffast-math", "fdiv reassoc nnan ninf nsz arcp afn float"),
        ("-fno-finite-math-only -Ofast", "fdiv reassoc nsz arcp afn float"),
        ("-fno-signed-zeros -fno-trapping-math", "fdiv reassoc nsz float"),
        ("-ffinite-math-only -ffp-contract=off -fno-trapping-math", "fdiv nnan ninf float"),
    ] {
        assert_holds(&sandbox.fhoist(&format!("{flags} k.f90 --emit=llvm -o -")).unwrap(), expected);
    }
}

#[test]
fn files_are_found_in_the_hosts_order() {
    let script = r#"mkdir -p s I J P
        printf 'integer function k()\nuse m\ninclude "i.inc"\n#include <i.h>\nk = 100*im + 10*ii + ih\nend\n' > s/k.F90
        printf 'print *, k()\nend\n' > main.f90; $HOST -c main.f90
        n=0
        for d in . s I J P; do
            n=$((n + 1)); echo "parameter (ii = $n)" > $d/i.inc; echo "parameter (ih = $n)" > $d/i.h
            printf "module m\nparameter (im = $n)\nend\n" > m.f90; $HOST -fsyntax-only -J $d m.f90
        done
        flags="-JJ -fintrinsic-modules-path P -II"
        for d in . s I J; do
            $HOST $flags s/k.F90 main.o -o theirs; fhoist --host=$HOST --fallback=never $flags s/k.F90 main.o -o ours
            test "$(./ours)" = "$(./theirs)"; rm $d/i.inc $d/i.h $d/m.mod
        done"#;
    for host in ["gfortran", "flang-22"] {
        shell(&Sandbox::new(), &format!("HOST={host}\n{script}"));
    }
}

#[test]
fn without_realloc_lhs_an_assignment_keeps_the_bounds() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.f90",
        "module m\nreal, allocatable :: a(:)\ncontains\nsubroutine s(b)\nreal b(:)\na = b\nend subroutine\nend\n",
    );
    let calls =
        |flag| shell(&sandbox, &format!("fhoist --fallback=never {flag} -c k.f90; nm -u k.o")).contains("alloc");
    assert!(calls("") && !calls("-fno-realloc-lhs") && !calls("-std=f95") && calls("-std=f95 -frealloc-lhs"));
}

#[test]
fn objects_are_hardened_and_arranged_as_asked() {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", AXPY);
    for (flags, sign) in [
        ("-fvisibility=hidden", "HIDDEN"),
        ("-ffunction-sections", ".text.axpy_"),
        ("-fstack-protector-all", "__stack_chk_fail"),
        ("--target=aarch64-linux-gnu -mbranch-protection=standard", "BTI, PAC"),
    ] {
        assert_holds(&shell(&sandbox, &format!("fhoist --fallback=never {flags} -c k.f90; readelf -aW k.o")), sign);
    }
}

#[test]
fn a_shared_file_gives_the_same_object_in_any_folder() {
    let sandbox = Sandbox::new();
    let source = AXPY.replace("end do\n", "end do\n  sync all\n");
    sandbox.write("a/k.f90", &source).write("bb/k.f90", &source);
    let flags = "-O2 -g -fcoarray=single -frecord-gcc-switches -ffile-prefix-map=$PWD=.";
    shell(&sandbox, &format!("for d in a bb; do (cd $d; fhoist {flags} -c $PWD/k.f90); done; cmp a/k.o bb/k.o"));
    assert_holds(&super::summary(&sandbox), "2 shared with the host");
    sandbox.write("k.f90", AXPY.replace("end do\n", "end do\n  call execute_command_line('')\n"));
    shell(&sandbox, "for o in 1 2; do fhoist --host=flang-22 -O2 -g -c k.f90 -o $o.o; done; cmp 1.o 2.o");
    assert_holds(&super::summary(&sandbox), "3 shared with the host");
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let sandbox = Sandbox::new();
    sandbox.write("k.f90", AXPY).write("gfortran-hanging-up", "kill -HUP $PPID; exec gfortran \"$@\"");
    shell(&sandbox, "trap '' HUP; TMPDIR=absent fhoist --host='sh gfortran-hanging-up' -Wall -c k.f90; test -s k.o");
}

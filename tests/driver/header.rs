//! `--emit=header`, and calls from C through it.

use super::{assert_holds, shell};
use crate::support::Sandbox;

#[test]
fn c_calls_fortran_under_both_hosts() {
    let flang_headers = "-I$(dirname $(realpath $(command -v flang-22)))/../include/flang";
    for (host, include) in [("gfortran", ""), ("flang-22", flang_headers)] {
        let script = format!(
            "cp \"$REPOSITORY\"/examples/c/* .; export FHOIST_HOST={host}; fhoist --emit=header norms.f90
            cc -Wall -Werror {include} -c main.c; fhoist --fallback=never norms.f90 main.o; ./a.out"
        );
        assert_eq!(shell(&Sandbox::new(), &script), "sum of squares: 169\nfrom -4 to 12\n");
    }
}

#[test]
fn every_interoperable_form_is_declared_for_c_and_cxx() {
    let source = "module m
        use iso_c_binding
        type, bind(c) :: inner
          real(c_float) :: grid(2, 0:2)
          type(c_funptr) :: switch
        end type
        type, bind(c) :: outer
          type(inner) :: parts(4)
        end type
        integer(c_int64_t), bind(c, name='Total') :: total
        contains
        subroutine plain()
        end subroutine
        function all(int, z, p, q, flag, text, name, o) result(r) bind(c)
          integer(c_short), value :: int
          complex(c_double_complex), intent(in) :: z(*)
          type(c_ptr), value :: p
          type(c_ptr), intent(in) :: q
          logical(c_bool), optional :: flag
          character(c_char), intent(in) :: text(*)
          character(*), intent(in) :: name
          type(outer), intent(inout) :: o
          type(c_ptr) :: r
          print *, name
        end function
        end module\n";
    let script = "fhoist --emit=header m.f90; echo '#include \"m.h\"' >use.c
        cc -Wall -Werror -pedantic -c use.c; c++ -Wall -Werror -x c++ -c use.c; cat m.h";
    let header = shell(Sandbox::new().write("m.f90", source), script);
    assert_holds(&header, "    float grid[3][2];\n    void (*switch_)(void);\n");
    assert_holds(&header, "    struct inner parts[4];\n");
    assert_holds(&header, "extern int64_t Total;\n");
    assert_holds(
        &header,
        "void *all(int16_t int_, const FHOIST_COMPLEX(double) *z, void *p, void *const *q, bool *flag, \
         const char *text, const CFI_cdesc_t *name, struct outer *o);\n",
    );
    assert!(!header.contains("plain"));
}

//! Files in which fhoist's procedures take the place of some of the host's.

use super::{assert_holds, shell, summary};
use crate::support::Sandbox;

/// The host's procedures call fhoist's, which save data, call the host's PRIVATE ones, and fill a type's table.
const SHARED_MODULE: &str = "\
module m
private
public :: for_the_host, count_calls
real :: hidden = 2
type, public :: base
end type
type, public, extends(base) :: grid
  real :: u(20) = 1
contains
  procedure :: sweep
  final :: last
end type
contains
integer function count_calls()
  integer :: calls = 0
  calls = calls + 1
  count_calls = calls
end
real function factor()
  namelist /kept/ hidden
  factor = hidden
end
subroutine last(g)
  type(grid) :: g
  print *, 'finalized', g%u(1)
end
subroutine sweep(g)
  class(grid) :: g
  do i = 1, 20
    g%u(i) = g%u(i) * factor() + count_calls()
    if (g%u(i) < 0) error stop 'negative'
  end do
end
subroutine reset(b)
  class(base), intent(out) :: b
end
subroutine sweep_and_reset(g)
  type(grid) :: g
  call g%sweep()
  call reset(g)
end
subroutine for_the_host(g)
  class(grid) :: g
  namelist /kept/ hidden
  hidden = count_calls()
  call sweep_and_reset(g)
  call sweep(g)
  call g%sweep()
end
end
";

#[test]
fn what_is_outside_the_subset_costs_only_its_procedure() {
    let main = "use m\ntype(grid) :: g\ncall for_the_host(g)\ncall g%sweep()\nprint *, g%u(20), count_calls()\nend\n";
    let without_state = SHARED_MODULE.replace("  integer :: calls = 0\n", "").replace("= 2\n", "= 2, calls = 0\n");
    for host in ["gfortran", "flang-22"] {
        for source in [SHARED_MODULE, &without_state] {
            let sandbox = Sandbox::new();
            sandbox.write("m.f90", source).write("main.f90", main);
            let run =
                |compiler: &str| shell(&sandbox, &format!("{compiler} -O3 -c m.f90; {host} main.f90 m.o; ./a.out"));
            assert_eq!(run(host), run(&format!("fhoist --host={host}")));
            assert_holds(&summary(&sandbox), "1 shared with the host");
            assert_holds(&summary(&sandbox), "1 of 1");
        }
    }
}

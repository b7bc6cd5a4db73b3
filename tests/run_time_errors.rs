//! What compiled code says when it stops: under `-fcheck=bounds`, and when an allocation goes wrong.

use crate::support::Sandbox;

const MAIN: &str = "
program main
  character(12) :: word
  integer :: i
  call get_command_argument(1, word)
  read (word, *) i
  call kernel(i)
  print '(a)', 'done'
end program";

/// Compiles `statement` as line 7 of a subroutine of `i`. It must run with `good`, and stop with `bad`.
fn check(flags: &str, statement: &str, good: i32, (bad, message): (i32, &str)) {
    let source = format!(
        "subroutine kernel(i)
integer, intent(in) :: i
integer, save :: a(-2:3, 4), v(3)
character(5), save :: text
real, allocatable, save :: w(:, :, :)
v = [1, i, 2]
{statement}
end subroutine"
    );
    let sandbox = Sandbox::new();
    sandbox.write("100%.f90", source).write("main.f90", MAIN);
    sandbox.fhoist(&format!("{flags} --fallback=never -c 100%.f90 -o kernel.o")).unwrap();
    sandbox.run(&["gfortran", "main.f90", "kernel.o", "-o", "program"]).unwrap();
    assert_eq!(sandbox.run(&["./program", &good.to_string()]).unwrap(), "done\n");
    let stopped = sandbox.output(&["./program", &bad.to_string()]);
    assert_eq!(String::from_utf8_lossy(&stopped.stderr), format!("100%.f90:7:{message}\n"));
    assert_eq!((stopped.status.code(), &stopped.stdout[..]), (Some(2), &b""[..]));
}

const CHECKED: &str = "-O2 -fcheck=bounds";

#[test]
fn an_element_is_checked() {
    let message = "1: run-time error: subscript -3 in dimension 1 of array 'a' is outside its bounds -2:3";
    check(CHECKED, "a(i, 1) = 0", -2, (-3, message));
}

#[test]
fn a_section_is_checked_unless_it_is_empty() {
    let message = "1: run-time error: subscript 5 in dimension 2 of array 'a' is outside its bounds 1:4";
    check(CHECKED, "a(:, 5:i:2) = 0", 4, (5, message));
}

#[test]
fn a_vector_subscript_is_checked() {
    let message = "8: run-time error: subscript 5 in dimension 2 of array 'a' is outside its bounds 1:4";
    check(CHECKED, "v(:) = a(0, (v))", 4, (5, message));
}

#[test]
fn a_substring_is_checked() {
    let message = "1: run-time error: position 6 of string 'text' is outside its bounds 1:5";
    check(CHECKED, "text(2:i) = 'x'", 5, (6, message));
}

#[test]
fn conformance_is_checked() {
    let message = "1: run-time error: arrays do not conform: extents 2 and 3 in dimension 1";
    check(CHECKED, "a(1:i, 1) = v", 3, (2, message));
}

#[test]
fn a_size_that_wraps_around_is_out_of_memory() {
    check("-O2", "allocate (w(i, i, i))", 2, (1 << 22, "1: run-time error: out of memory"));
}

#[test]
fn deallocating_twice_stops() {
    let statement = "if (i > 0) allocate (w(1, 1, 1)); deallocate (w)";
    check("-O2", statement, 1, (0, "35: run-time error: the object is not allocated"));
}

//! Constant expressions have the values that the standard gives them.

use super::{Options, typed, variable};
use crate::typed::{InitialRun, Type, Value};

const DECLARATIONS: &str = "
    use iso_c_binding
    type pair; integer :: tag = 7; real :: v(2) = 0.5; character(3) :: s = 'x'; end type
    type(pair), parameter :: p(2) = [pair(), pair(1, [2, 3], 'abcd')]
    integer, parameter :: m(0:1, -1:1) = reshape([(i*i, i = 1, 6)], [2, 3]), none(5:4) = 0
    character(*), parameter :: text = 'fort ran  '
    enum, bind(c); enumerator :: red = 3, green; end enum
    real(8) :: work(2:9, 3)";

const TRUTHS: &str = "
    7/2 == 3 .and. -7/2 == -3 .and. 2**(-1) == 0 .and. (-1)**(-3) == -1 .and. 2_8**62 == 4611686018427387904_8
    mod(-7, 3) == -1 .and. modulo(-7, 3) == 2 .and. modulo(7, -3) == -2 .and. modulo(-7., 3.) == 2
    0.1 /= 0.1d0 .and. 0.1 == real(0.1d0) .and. 16777216. + 1. == 16777216. .and. real(16777217) == 16777216.
    nint(-2.5) == -3 .and. floor(-.5) == -1 .and. ceiling(.5) == 1 .and. int(-1.9) == -1 .and. sign(2, -1) == -2
    (1., 2.)*(3, 4) == (-5, 10) .and. (-5., 10.)/(3, 4) == (1, 2) .and. abs((3., 4.)) == 5 .and. (0., 1.)**2 == -1
    2.**(-2) == .25 .and. 4*atan(1d0) == 3.141592653589793d0 .and. sqrt((-4., 0.)) == (0, 2) .and. gamma(5.) == 24
    ishft(-1, -28) == 15 .and. ishft(1_1, 7) == -128 .and. shiftl(1, 32) == 0 .and. shifta(-8, 32) == -1
    ishftc(3, -1, 4) == 9 .and. ibits(46, 1, 3) == 7 .and. dshiftl(1, -1, 4) == 31 .and. dshiftr(1, 0, 31) == 2
    leadz(1_2) == 15 .and. trailz(0) == 32 .and. popcnt(-1_8) == 64 .and. maskl(1, 1) == -128 .and. maskr(3) == 7
    bgt(-1, 1) .and. merge_bits(12, 10, 5) == 14 .and. iand(-1_2, z'ff00') == -256 .and. real(z'3f800000') == 1
    exponent(8.) == 4 .and. fraction(3.) == .75 .and. spacing(1d0) == epsilon(1d0) .and. spacing(0.) == tiny(1.)
    nearest(1., 1.) == 1 + epsilon(1.) .and. scale(3., 2) == 12 .and. rrspacing(1.) == 2**23
    huge(1_2) == 32767 .and. digits(1d0) == 53 .and. range(1.) == 37 .and. range(1_8) == 18 .and. precision(1d0) == 15
    selected_real_kind(7) == 8 .and. selected_real_kind(r=37) == 4 .and. selected_int_kind(3) == 2 .and. green == 4
    len(text) == 10 .and. len_trim(text) == 8 .and. trim(text)//'!' == 'fort ran!' .and. text(6:8) == 'ran'
    index(text, 'r', .true.) == 6 .and. scan(text, 'tr') == 3 .and. verify(text, 'fo') == 3 .and. index(text, '') == 1
    adjustr(text) == '  fort ran' .and. repeat('ab', 2) == 'abab' .and. 'a' < 'a!' .and. ichar('abc'(2:2)) == 98
    m(1, 0) == 16 .and. all(m(0, 1:-1:-2) == [25, 1]) .and. all(m([1, 1, 0], -1) == [4, 4, 1])
    all(lbound(m) == [0, -1]) .and. all(ubound(m + 1) == [2, 3]) .and. lbound(none, 1) == 1 .and. ubound(none, 1) == 0
    size(work) == 24 .and. size(work(::3, 1)) == 3 .and. storage_size(p) == 128 .and. c_sizeof(work) == 192
    all(sum(m, 2) == [35, 56]) .and. sum(m, m > 9) == 77 .and. maxval(none) == -huge(1) - 1 .and. count(m > 4) == 4
    all(maxloc(m) == [2, 3]) .and. minloc([2, 1, 1], 1, back=.true.) == 3 .and. all(findloc(m, 5) == 0)
    all(matmul(m, [1, 0, 1]) == [26, 40]) .and. dot_product([(0., 1.)], [(0., 1.)]) == 1
    all([transpose(m)] == [1, 9, 25, 4, 16, 36]) .and. all([spread([1, 2], 1, 2)] == [1, 1, 2, 2])
    all([reshape([1, 2, 3], [2, 3], [0], [2, 1])] == [1, 0, 2, 0, 3, 0])
    all([cshift(m, [1, -1], 2)] == [9, 36, 25, 4, 1, 16]) .and. all(eoshift([1, 2, 3], -1) == [0, 1, 2])
    all(pack(m, m > 20, [0, 0, 7]) == [25, 36, 7]) .and. all(unpack([5], [.false., .true.], 0) == [0, 5])
    transfer(1., 0) == 1065353216 .and. transfer('ab', 0_2) == 25185 .and. size(transfer(1d0, [0])) == 2
    all(p%tag == [7, 1]) .and. p(1)%v(2) == .5 .and. p(2)%s == 'abc' .and. all(p(2)%v == [2, 3])
    all([((i*j, i = 1, j), j = 1, 3)] == [1, 2, 4, 3, 6, 9]) .and. all([character(2) :: 'a', 'xyz'] == ['a ', 'xy'])";

fn value_of(condition: &str, options: &Options) -> Value {
    let text = format!("module m\n{DECLARATIONS}\nlogical :: answer = {condition}\nend");
    variable(&typed(&text, options), "answer").initial[0].value.clone()
}

#[test]
fn initializers_are_evaluated() {
    for truth in TRUTHS.lines().skip(1) {
        assert_eq!(value_of(truth, &Options::default()), Value::Logical(true), "{truth}");
    }
    assert_eq!(value_of("sum(m) == 90", &Options::default()), Value::Logical(false));
}

#[test]
fn flags_widen_the_default_kinds() {
    let wide = Options { default_integer_8: true, default_real_8: true, default_double_8: true, ..Options::default() };
    let kinds = "all([kind(1), kind(.true.), kind(1.), kind(1d0), kind(size(m)), kind(1._4)] == [8, 8, 8, 8, 8, 4])";
    assert_eq!(value_of(kinds, &wide), Value::Logical(true));
    let program = typed("subroutine s(i, x)\nend", &wide);
    assert_eq!(
        [variable(&program, "i").declared.ty, variable(&program, "x").declared.ty],
        [Type::Integer(8), Type::Real(8)]
    );
}

#[test]
fn data_gives_runs_without_expanding_them() {
    let text = "subroutine s
        integer big(1000000000), k(2, 3)
        character(4) c
        data big /999999999*1, 2/, (k(2, j), j = 3, 1, -2) /5, 6.5/, c(2:3) /'xyz'/
        end";
    let program = typed(text, &Options::default());
    let run = |first, count, value| InitialRun { first, count, value: Value::Integer(value) };
    assert_eq!(variable(&program, "big").initial, [run(0, 999_999_999, 1), run(999_999_999, 1, 2)]);
    assert_eq!(variable(&program, "k").initial, [run(1, 1, 6), run(5, 1, 5)]);
    assert_eq!(variable(&program, "c").initial[0].value, Value::Character((*b" xy ").into()));
}

//! Random trees of calls, over every pairing of a kind of dummy with a kind of actual argument. The arithmetic is on
//! integers, so all compilers must agree.

use proptest::prelude::*;
use proptest::sample::select;

/// The declaration of a dummy of `k` elements, its first subscript, and whether an element may be passed for it.
const VECTORS: &[(&str, i32, bool)] = &[
    (":: @(k)", 1, true),
    (":: @(*)", 1, true),
    (":: @(-1:k-2)", -1, true),
    (":: @(:)", 1, false),
    (":: @(0:)", 0, false),
    (", contiguous :: @(:)", 1, false),
    (", target :: @(:)", 1, false),
];
/// Parts of `n` elements, which do not overlap for different `#`.
const SECTIONS: &[&str] = &[
    "a(:, 2, #)",
    "b(1:2*n:2, #)",
    "b(n:1:-1, #)",
    "automatic(:, #)",
    "heap(:, #)",
    "pointed(:, #)",
    "fixed(1:n, #)",
    "run(8*# - 7:8*# + n - 8)",
    "cells(1:n, #)%v",
    "cells(#, 2)%w(1:n)",
    "owner%h(:, #)",
];
const ELEMENTS: &[&str] =
    &["a(1, 3, #)", "b(1, #)", "automatic(1, #)", "heap(1, #)", "fixed(1, #)", "run(8*# - 7)", "cells(#, 2)%w(1)"];
const MATRICES: &[(&str, &str)] = &[
    ("(k, 2)", "a(1, 1, j)"),
    ("(k, *)", "a(1, 2, j)"),
    ("(k, 2)", "a(:, 1:3:2, j)"),
    ("(:, :)", "a(n:1:-1, 3:4, j)"),
    ("(:, :)", "transpose(a(1, 1:2, 1:n))"),
    ("(k, 2)", "b(1, j)"),
];
const SCALARS: &[&str] = &["total", "counts(j)", "cells(j, 3)%u", "in_common"];
/// `X` and `Y` are the elements in hand.
const STATEMENTS: &[&str] = &[
    "X = mod(X + 3*Y + i, 97)",
    "s = mod(s + X*Y, 89)",
    "if (Y > X) X = X + step",
    "if (present(extra)) X = X + extra(i)",
    "work(i) = Y - X; X = work(i) + work(1)",
    "if (X == 2) return",
    "calls = mod(calls + Y, 7); X = X + calls",
    "X = X + z(i, 2) - z(k + 1 - i, 1)",
    "X = X + cell%w(2) + cell%v",
    "X = X + holder%g(1); holder%g(2) = mod(holder%g(2) + X, 83)",
];
const OPTIONALS: &[&str] = &["", ", b(1:n, 0)", ", maybe"];

const DEPTH: usize = 3;

pub struct Program {
    /// The module `helpers`.
    pub helpers: String,
    /// The module `kernel`, with the directives of a file test.
    pub kernel: String,
}

#[derive(Clone, Debug)]
struct Callee {
    vectors: [(&'static str, i32, bool); 2],
    statements: Vec<&'static str>,
}

fn callee() -> impl Strategy<Value = Callee> {
    let statements = prop::collection::vec(select(STATEMENTS), 1..4);
    (prop::array::uniform2(select(VECTORS)), statements)
        .prop_map(|(vectors, statements)| Callee { vectors, statements })
}

/// Its SAVE keeps it from the builder's inliner. It passes its arguments on to the next, if there is one.
fn callee_text(level: usize, Callee { vectors: [x, y], statements }: &Callee, matrix: &str, is_last: bool) -> String {
    let body = statements.join("\n").replace('X', &format!("x(i + ({}))", x.1 - 1));
    let body = body.replace('Y', &format!("y(i + ({}))", y.1 - 1));
    let whole = |name: &str, first: i32| format!("{name}({first}:k + ({}))", first - 1);
    let (x_all, y_all) = (whole("x", x.1), whole("y", y.1));
    let next = format!("call level{}(k, step, s, {x_all}, {y_all}, z(:, 1:2), cell, holder, extra)", level + 1);
    format!(
        "subroutine level{level}(k, step, s, x, y, z, cell, holder, extra)
         integer :: k, step, s, i, work(k), z{matrix}
         integer{}
         integer{}
         type(record) :: cell
         type(owning) :: holder
         integer, optional :: extra(:)
         integer, save :: calls
         calls = 0
         work(1) = 1
         {}
         do i = 1, k\n{body}\nend do
         end subroutine\n",
        x.0.replace('@', "x"),
        y.0.replace('@', "y"),
        if is_last { "" } else { &next },
    )
}

pub fn program() -> impl Strategy<Value = Program> {
    let actual = || (select(SECTIONS), select(ELEMENTS), any::<bool>());
    let others = (select(MATRICES), select(SCALARS), select(OPTIONALS), select(&["2", "j", "counts(5)"][..]));
    (prop::collection::vec(callee(), 1..=DEPTH), actual(), actual(), others).prop_map(
        |(callees, x, y, ((shape, matrix), scalar, optional, step))| {
            let text = |(level, callee)| callee_text(level, callee, shape, level + 1 == callees.len());
            let procedures: String = callees.iter().enumerate().map(text).collect();
            let choose = |(section, element, prefers): (&str, &str, bool), takes_element: bool, column: &str| {
                if prefers && takes_element { element } else { section }.replace('#', column)
            };
            let (x, y) = (choose(x, callees[0].vectors[0].2, "j"), choose(y, callees[0].vectors[1].2, "(j + 1)"));
            // The matrix is read while `x` is written, so it is a part of a copy.
            let matrix = matrix.replace("a(", "a2(").replace("b(", "b2(");
            let call = format!("call level0(n, {step}, {scalar}, {x}, {y}, {matrix}, cells(j, 6), spare{optional})");
            Program { helpers: HELPERS.replace("PROCEDURES", &procedures), kernel: KERNEL.replace("CALL", &call) }
        },
    )
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.helpers, self.kernel)
    }
}

const HELPERS: &str = "module helpers
type record
  integer :: u, v, w(8)
end type
type owning
  integer, allocatable :: g(:), h(:, :)
end type
contains
PROCEDURES
end module
";

const KERNEL: &str = "!@ sizes 1 4 5
!@ data integer :: a(n, 4, 5), b(0:2*n, 0:5), results(9)
!@ run call work(n, a, b, results)
module kernel
contains
subroutine work(n, a, b, results)
use helpers
integer :: n, a(n, 4, 5), b(0:2*n, 0:5), results(9), a2(n, 4, 5), b2(0:2*n, 0:5), automatic(n, 5), counts(5), total, i, j
integer :: fixed(8, 5), run(40), in_common
common /shared/ fixed, run, in_common
integer, allocatable :: heap(:, :), maybe(:)
integer, pointer :: pointed(:, :)
type(record) :: cells(8, 6)
type(owning) :: owner, spare
allocate (pointed(n, 5))
a2 = a; b2 = b; automatic = a(:, 1, :); heap = a(:, 2, :); pointed = a(:, 3, :); owner%h = a(:, 4, :); spare%g = [3, 4]
fixed = 5; counts = 2; total = 1; in_common = 3
do i = 1, 40
  run(i) = i
end do
do i = 1, 8
  cells(i, :) = record(i, 2*i, run(i:i + 7))
end do
if (n == 4) maybe = a(:, 1, 1)
do j = 1, 4
  CALL
end do
results(1:5) = [sum(automatic*a(:, 1, :)), sum(heap*heap), sum(pointed*automatic), sum(fixed*fixed), sum(run*run)]
results(6:9) = [sum(owner%h) + sum(spare%g), total + sum(counts) + in_common, sum(cells%u + 3*cells%v), sum(cells%w(1))]
deallocate (pointed)
end subroutine
end module
";

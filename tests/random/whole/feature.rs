//! Features that take several declarations, and old habits. A program holds each one's declarations at most once.

use super::program::Part::{self, BaseDeclarations, BaseProcedures, Declarations, Externals, ModuleProcedures, Setup};

pub struct Feature {
    pub name: &'static str,
    pub pieces: &'static [(Part, &'static str)],
    /// These go to either module.
    pub procedures: &'static str,
    /// Ways to use it, in which `SCALAR` and `SECTION` stand for random variables.
    pub statements: &'static [&'static str],
    pub needs_cells: bool,
    pub needs_host: bool,
}

const PLAIN: Feature =
    Feature { name: "", pieces: &[], procedures: "", statements: &[], needs_cells: false, needs_host: false };

pub const FEATURES: [Feature; 17] = [
    Feature {
        name: "operators",
        pieces: &[
            (BaseDeclarations, "interface operator(<)\nmodule procedure before\nend interface"),
            (BaseDeclarations, "interface operator(.ge.)\nmodule procedure after\nend interface"),
            (BaseDeclarations, "interface operator(>)\nmodule procedure after\nend interface"),
            (BaseDeclarations, "interface operator(.mix.)\nmodule procedure mix\nend interface"),
            (BaseDeclarations, "interface assignment(=)\nmodule procedure put\nend interface"),
            (BaseProcedures, "logical function before(l, r)\ntype(cell), intent(in) :: l, r\nbefore = l%x < r%x\nend"),
            (BaseProcedures, "logical function after(l, r)\ntype(cell), intent(in) :: l, r\nafter = l%v(1) > r%x\nend"),
            (
                BaseProcedures,
                "elemental type(cell) function mix(l, r)\ntype(cell), intent(in) :: l, r\n\
                 mix = cell((l%x - r%x)/2, r%link, l%v(3:1:-1))\nend",
            ),
            (
                BaseProcedures,
                "elemental subroutine put(l, e)\ntype(cell), intent(inout) :: l\nreal(wp), intent(in) :: e\nl%v(2) = e\nend",
            ),
        ],
        statements: &[
            "if (cells(1) > cells(k)) SCALAR = 0.5_#\nif (cells(2) .lt. cells(3)) SECTION = 0.25_#",
            "if (cells(h) >= cells(2)) SCALAR = -0.5_#",
            "cells = cells(h:1:-1) .mix. cells(k)",
            "cells = d(k, :)",
        ],
        needs_cells: true,
        ..PLAIN
    },
    Feature {
        name: "generic",
        pieces: &[
            (BaseDeclarations, "interface blend\nmodule procedure of_integer, of_real, of_array\nend interface"),
            (BaseDeclarations, "private of_real\nintrinsic :: erf\npublic gain"),
            (BaseProcedures, "real(wp) function of_integer(i)\nof_integer = gain/i\nend"),
            (BaseProcedures, "real(wp) function of_real(e)\nreal(wp) e\nof_real = erf(e)\nend"),
            (BaseProcedures, "real(wp) function of_array(e)\nreal(wp) e(0:)\nof_array = e(1)/ubound(e, 1)\nend"),
            (Setup, "gain = 1.5"),
        ],
        statements: &["SCALAR = blend(k)", "SCALAR = blend(SECTION)", "SECTION = blend(SCALAR) + erf(SCALAR)"],
        ..PLAIN
    },
    Feature {
        name: "links",
        pieces: &[(Declarations, "real(wp), allocatable :: list(:)"), (Setup, "list = noise(1:2)")],
        statements: &[
            "cells(cells(1)%link(1))%link = [2, 3, 1]",
            "cells(cells(2)%link(2))%link = [3, 1, 1]",
            "list = cells(min(size(list), h))%v\nSCALAR = list(2)",
            "list = [list(2:1:-1), SECTION]\nSCALAR = list(size(list) - 1)",
        ],
        needs_cells: true,
        ..PLAIN
    },
    Feature {
        name: "constants",
        pieces: &[(BaseDeclarations, "real(wp), parameter :: fill = 1.1_wp**11, slope = tanh(0.37_wp)*1.3_wp**(-5)")],
        statements: &["SCALAR = fill", "SECTION = slope", "SCALAR = 1.1_#**11 - fill + (0.9_# + SCALAR/50)**(k - 7)"],
        ..PLAIN
    },
    Feature {
        name: "absent",
        pieces: &[
            (
                BaseDeclarations,
                "abstract interface\nreal(#) function curve(e)\nreal(#), intent(in) :: e\nend\nend interface",
            ),
            (Declarations, "procedure(curve), pointer :: chosen\nreal(wp), allocatable :: nothing(:)"),
            (Setup, "chosen => null()"),
        ],
        procedures: "real(#) function half(e)\nreal(#), intent(in) :: e\nhalf = e/2\nend\n\
            real(#) function maybe(e, f, more, by)\nreal(#), intent(in) :: e\nprocedure(curve), optional :: f\n\
            real(#), optional :: more(:)\ninteger, value, optional :: by\nmaybe = -e\nif (present(f)) maybe = f(e)\n\
            if (present(more)) maybe = more(2)\nif (present(by)) maybe = maybe/by\nend",
        statements: &[
            "SCALAR = maybe(SCALAR, chosen)",
            "chosen => half\nSCALAR = maybe(SCALAR, chosen, nothing)",
            "SCALAR = maybe(0.5_#, more=SECTION, by=k)",
        ],
        ..PLAIN
    },
    Feature {
        name: "counter",
        pieces: &[
            (BaseDeclarations, "type meter\nreal(wp), pointer :: at\nend type"),
            (Declarations, "type(meter) :: gauge\nreal(wp), target :: reading"),
            (Setup, "reading = 1\ngauge%at => reading"),
        ],
        procedures: "pure subroutine tick(g)\ntype(meter), intent(inout) :: g\ng%at = 0.5_# - g%at/2\nend",
        statements: &[
            "do i3 = 1, h\nd(i3, k) = reading\ncall tick(gauge)\nend do",
            "call tick(gauge)\nSCALAR = reading",
        ],
        ..PLAIN
    },
    Feature {
        name: "holder",
        pieces: &[
            (BaseDeclarations, "type holder\nreal(wp), allocatable :: v(:)\nend type"),
            (Declarations, "type(holder) :: held(2)\nlogical :: flags(2)"),
        ],
        procedures: "subroutine slide(s)\ntype(holder), target :: s\nreal(wp), pointer :: q(:)\nq => s%v\n\
            do i = 2, size(q)\nq(i) = (s%v(i - 1) + 1)/2\nend do\nend",
        statements: &[
            "held(1)%v = SECTION\ncall slide(held(1))\nSECTION = held(1)%v",
            "held(2) = holder(SECTION + 0)\nheld(1) = held(2)\nheld(2)%v = 0\nd(k, :) = held(1)%v",
            "held(2) = holder()\nheld(1)%v = SECTION\nflags = [.true., k < 0]\n\
             do i3 = 1, 2\nif (flags(i3) .and. held(i3)%v(1) > -9) SCALAR = 0.125_#\nend do",
        ],
        ..PLAIN
    },
    Feature {
        name: "strings",
        pieces: &[
            (BaseDeclarations, "type text\ncharacter(:), allocatable :: chars\nend type"),
            (Declarations, "type(text) :: note"),
        ],
        procedures: "integer function code(word, long, i)\ncharacter(5), value :: word\ncharacter(20), value :: long\n\
            integer, value :: i\ncode = ichar(word(i:i)) + ichar(long(20 - i:20 - i))\nend\n\
            function wrap(chars) result(r)\ncharacter(*) :: chars\ntype(text) :: r\nr%chars = '(' // chars // ')'\nend",
        statements: &[
            "SCALAR = code('hello', 'abcdefghijklmnopqrst', k)/128._#",
            "note = wrap(repeat('x', k))\nSCALAR = len(note%chars)/4._#",
        ],
        ..PLAIN
    },
    Feature {
        name: "common",
        pieces: &[
            (
                Declarations,
                "real(wp) :: head(2), tail(h), last\ninteger(8) :: uses\ncommon /state@/ uses, head, tail, last",
            ),
            (Setup, "uses = 0\nhead = 1\ntail = 2\nlast = -1"),
            (
                Externals,
                "subroutine stir@(s)\nimplicit real(#) (a-h, o-z)\ninteger(8) n\ncommon /state@/ n, all(5)\ndimension part(2)\n\
                 equivalence (part(1), all(3))\nn = n + 1\ndo 10 i = 1, 2\n10 part(i) = (all(i + 1) + s)/2\nend",
            ),
        ],
        procedures: "subroutine flood(x, m, s)\nreal(#) :: x(m), s\ndo i = 1, m\nx(i) = s\nend do\nend",
        statements: &[
            "call stir@(SCALAR)\nSECTION = tail/uses",
            "last = 1\ncall flood(head, h + 1 + k, SCALAR)\nSCALAR = (last + tail(1))/2",
        ],
        ..PLAIN
    },
    Feature {
        name: "forgotten save",
        pieces: &[(
            Externals,
            "subroutine recall@(s, i)\nreal(#) :: s, memory(20000)\nif (i > 0) call keep@(memory, s)\ns = -memory(7)\nend\n\
             subroutine keep@(memory, s)\nreal(#) :: memory(*), s\nmemory(7) = s\nend",
        )],
        statements: &["call recall@(d(1, 2), 1)\ncall recall@(SCALAR, 0)"],
        ..PLAIN
    },
    Feature {
        name: "implicit function",
        pieces: &[
            (Declarations, "real(#), external :: inner@\nreal(#) :: kept"),
            (
                Externals,
                "real(#) function inner@(m, x, y)\nimplicit real(#) (a-h, o-z)\ndimension x(m), y(m)\nf(t) = t/(3*m)\n\
                 inner@ = 0\ni = 0\n10 i = i + 1\ninner@ = inner@ + f(x(i)*y(i))\nif (i - m) 10, 20, 20\n20 end",
            ),
        ],
        // gfortran copies a section back only after it has assigned the result.
        statements: &[
            "kept = inner@(h, SECTION, d(k, :))\nSCALAR = kept",
            "kept = inner@(h, d(1, k), SECTION)\nSCALAR = kept",
        ],
        ..PLAIN
    },
    // In most other places, gfortran leaves MATMUL to a library that fuses.
    Feature {
        name: "products",
        pieces: &[(Declarations, "real(wp) :: factor(h), image(h)")],
        statements: &[
            "factor = SECTION\nimage = matmul(d, factor)\nSECTION = image/(3*h)",
            "factor = SECTION\nimage = matmul(factor, d)\nSECTION = image/(3*h)",
        ],
        ..PLAIN
    },
    Feature {
        name: "recursion",
        procedures: "recursive subroutine halve(x, level)\nreal(#) :: x(:)\nif (size(x) < 2) return\n\
            x(1) = (x(1) + x(size(x)))/(1 + level)\ncall halve(x(2::2), level + 1)\nx(2) = -x(2)\nend",
        statements: &["call halve(SECTION, 1)"],
        ..PLAIN
    },
    Feature {
        name: "sequence",
        procedures: "subroutine shear(x, rows, columns)\ninteger :: rows, columns\nreal(#) :: x(rows, columns)\n\
            do j = 2, columns\nx(:, j) = (x(:, j) + x(rows:1:-1, j - 1))/2\nend do\nend",
        statements: &[
            "call shear(d, h, h)",
            "call shear(d(2, 1), 2, h)",
            "call shear(d(2:, :2), h - 1, 2)",
            "call shear(SECTION, 1, h)",
        ],
        ..PLAIN
    },
    Feature {
        name: "pointer result",
        pieces: &[(BaseDeclarations, "real(wp), target :: pool(n) = 0.5")],
        procedures: "function window(first) result(r)\ninteger :: first\nreal(#), pointer :: r(:)\nr => pool(first:first + h - 1)\nend",
        statements: &["pool(:h) = SECTION\nd(:, 1) = window(k)/2\nSECTION = window(1)"],
        ..PLAIN
    },
    Feature {
        name: "class",
        pieces: &[
            (BaseDeclarations, "type shape\nreal(wp) :: side = 0.5\ncontains\nprocedure :: area\nend type"),
            (
                BaseDeclarations,
                "type, extends(shape) :: ring\nreal(wp) :: hole = 0.25\ncontains\nprocedure :: area => rim\nend type",
            ),
            (BaseProcedures, "real(wp) function area(s, e)\nclass(shape) :: s\nreal(wp) :: e\narea = s%side*e\nend"),
            (
                BaseProcedures,
                "real(wp) function rim(s, e)\nclass(ring) :: s\nreal(wp) :: e\nrim = s%side*e - s%hole\nend",
            ),
            (
                ModuleProcedures,
                "subroutine measure(s, x)\nclass(shape) :: s\nreal(wp) :: x(:)\ndo i = 1, size(x)\nx(i) = s%area(x(i))\nend do\n\
                 select type (s)\ntype is (ring)\ns%hole = x(1)/4\nend select\nend",
            ),
            (Declarations, "class(shape), allocatable :: figure\ntype(ring) :: donut"),
            (Setup, "if (k > 1) allocate (ring :: figure)\nif (k < 2) allocate (figure)"),
        ],
        statements: &[
            "call measure(figure, SECTION)",
            "call measure(donut, SECTION)\nSCALAR = donut%area(SCALAR)",
            "SCALAR = figure%area(SCALAR)",
        ],
        needs_host: true,
        ..PLAIN
    },
    Feature {
        name: "printing",
        procedures: "subroutine show(x)\nreal(#) :: x(:)\nprint '(*(z17))', (x(i), i = 1, size(x), 2), x(2:3)/2\nend",
        statements: &["call show(SECTION)"],
        needs_host: true,
        ..PLAIN
    },
];

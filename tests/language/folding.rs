//! An expression has the bits that it has with gfortran, whether its operands are constants or arrive at run time.

use std::fmt::Write;

use crate::support::{Platform, Sandbox};

/// Over reals `x` and `y`, complexes `z` and `w`, a vector `v` and integers `i` and `j`.
const EXPRESSIONS: &str = "
    x + y; x - y; x*y; x/y; x*y + x; abs(x)**y; x**j; x**(-j); x**2; x**3; x**7; x**(-2); x**5; x**6; y**11; y**13; y**23; y**45; y**(-63); y**(-9_8); y**int(-j, 8);
    norm2([x, y, real(j, k)]); z**(-j); z**7; -x*cmplx(j, 0, k); gamma(y); erf(y); asinh(x); exp(cmplx(0, y, k)); x*i; real(i, k)/j
    z*w; z/w; w/z; z*x; z/x; x/z; z + i; z**j; z**(-3); z**2; abs(z); conjg(z)*z; cmplx(x, i, k)
    mod(x, y); modulo(x, y); modulo(2*x, -x); sign(x, y); dim(x, y); max(x, y, -x); min(x, -y); aint(x); anint(x); real(x, 4)
    nint(x); floor(x); ceiling(x); int(x); sqrt(abs(x)); exp(y); log(abs(x)); log10(abs(x)); hypot(x, y)
    sin(x); cos(x); tan(x); asin(y/9); acos(y/9); atan(x); atan2(x, y); sinh(y); cosh(y); tanh(y)
    exponent(x); fraction(x); spacing(x); rrspacing(x); scale(x, j); set_exponent(abs(x) + 1, j); nearest(x, y)
    i/j; mod(i, j); modulo(i, -j); j**j; j**(-j); sign(j, i); dim(i, j); ishft(i, j); ishft(i, -j); ishftc(i, -j)
    ishftc(i, 2, j); shifta(i, j); ibits(i, j, 9); ibclr(i, j); leadz(i); trailz(i); popcnt(i); dshiftl(i, j, j)
    sum(v); product(v); dot_product(v, v); maxval(v); minloc(v, 1); sum(v, v > 0); sum(matmul(v, spread(v, 2, 2)))";

/// `x`, `y`, `i` and `j`.
const OPERANDS: [[&str; 4]; 3] =
    [["0.1_k", "3.3_k", "16777217", "3"], ["-2.5_k", "0.7_k", "-91", "5"], ["1234.567_k", "-1.9_k", "1073741823", "6"]];

fn expressions() -> impl Iterator<Item = &'static str> {
    EXPRESSIONS.split([';', '\n']).map(str::trim).filter(|expression| !expression.is_empty())
}

/// Two procedures that store every expression, and the main program's calls that print what they stored.
fn add_pair(name: &str, kind: u8, [x, y, i, j]: [&str; 4], kernel: &mut String, main: &mut String) {
    let stores: String = (1..).zip(expressions()).map(|(at, value)| format!("r({at}) = {value}\n")).collect();
    let head = format!("integer, parameter :: k = {kind}\ncomplex(8) r(*)");
    let (z, w, v) = ("cmplx(x, y, k)", "cmplx(y/7, -x, k)", "[x, y, x/3, -y/7, x*y]");
    let constants = format!(
        "real(k), parameter :: x = {x}, y = {y}, v(5) = {v}\ncomplex(k), parameter :: z = {z}, w = {w}\n\
         integer, parameter :: i = {i}, j = {j}"
    );
    writeln!(kernel, "subroutine folded_{name}(r)\n{head}\n{constants}\n{stores}end").unwrap();
    let variables = format!("real(k) x, y, v(5)\ncomplex(k) z, w\nz = {z}\nw = {w}\nv = {v}");
    writeln!(kernel, "subroutine computed_{name}(r, x, y, i, j)\n{head}\n{variables}\n{stores}end").unwrap();
    let report = |way: &str| format!("print '(i4, a, 2z17)', (n, ' {way} {name}', a(n), n = 1, size(a))");
    let (folded, computed) = (report("folded"), report("computed"));
    let calls = format!("call folded_{name}(a)\n{folded}\ncall computed_{name}(a, {x}, {y}, {i}, {j})\n{computed}");
    writeln!(main, "block\ninteger, parameter :: k = {kind}\n{calls}\nend block").unwrap();
}

#[test]
fn values_are_those_of_gfortran() {
    let (mut kernel, mut main) = (String::new(), format!("complex(8) :: a({})\n", expressions().count()));
    for (number, operands) in OPERANDS.into_iter().enumerate() {
        [4, 8]
            .into_iter()
            .for_each(|kind| add_pair(&format!("{number}_{kind}"), kind, operands, &mut kernel, &mut main));
    }
    let sandbox = Sandbox::new();
    sandbox.write("kernel.f90", kernel).write("main.f90", main + "end\n");
    sandbox.fhoist(&format!("{} -O2 -ffp-contract=off -c kernel.f90", Platform::Gfortran.flags())).unwrap();
    sandbox.run_with("gfortran", "main.f90 kernel.o -o ours").unwrap();
    sandbox.run_with("gfortran", "-O2 -ffp-contract=off -fno-tree-vectorize main.f90 kernel.f90 -o theirs").unwrap();
    let [ours, theirs] = ["./ours", "./theirs"].map(|program| sandbox.run(&[program]).unwrap());
    let named = |(ours, theirs): (&str, &str)| {
        let position: usize = ours.split_whitespace().next().unwrap().parse().unwrap();
        format!("{}:{ours}, not{theirs}", expressions().nth(position - 1).unwrap())
    };
    let differences: Vec<_> =
        ours.lines().zip(theirs.lines()).filter(|(ours, theirs)| ours != theirs).map(named).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

//! Precedence, literals and designators.

use fhoist_frontend::ast::*;

use crate::{Sample, unpack};

fn print_all<T>(items: &[T], print: impl Fn(&T) -> String) -> String {
    items.iter().map(print).collect::<Vec<_>>().join(",")
}

fn print_optional(value: Option<&Expr>) -> String {
    value.map(print).unwrap_or_default()
}

fn print_argument(argument: &Argument) -> String {
    let keyword = argument.keyword.as_ref().map(|name| format!("{}=", name.text)).unwrap_or_default();
    keyword
        + &match &argument.value {
            ArgumentValue::Expr(value) => print(value),
            ArgumentValue::Range(range) => {
                [&range.lower, &range.upper, &range.stride].map(|part| print_optional(part.as_ref())).join(":")
            }
            other => format!("{other:?}"),
        }
}

/// Shows the structure that the parser found.
fn print(expression: &Expr) -> String {
    let suffix = |kind: &Option<Box<Expr>>| kind.as_ref().map(|kind| format!("_{}", print(kind))).unwrap_or_default();
    match &expression.kind {
        ExprKind::Integer { digits, kind } => format!("{digits}{}", suffix(kind)),
        ExprKind::Real { text, exponent, kind } => format!("{exponent:?}<{text}>{}", suffix(kind)),
        ExprKind::Logical { value, kind } => format!("{value}{}", suffix(kind)),
        ExprKind::Character { bytes, kind } => format!("<{}>{}", String::from_utf8_lossy(bytes), suffix(kind)),
        ExprKind::Boz { radix, digits } => format!("{radix}#{digits}"),
        ExprKind::Complex(real, imaginary) => format!("complex({},{})", print(real), print(imaginary)),
        ExprKind::Name(name) => name.text.clone(),
        ExprKind::Apply { base, arguments } => format!("{}({})", print(base), print_all(arguments, print_argument)),
        ExprKind::Component { base, name } => format!("{}%{}", print(base), name.text),
        ExprKind::Parenthesized(inner) => format!("paren({})", print(inner)),
        ExprKind::Unary(UnaryOperator::Defined(name), operand) => format!("(.{}. {})", name.text, print(operand)),
        ExprKind::Unary(operator, operand) => format!("({operator:?} {})", print(operand)),
        ExprKind::Binary(BinaryOperator::Defined(name), left, right) => {
            format!("({} .{}. {})", print(left), name.text, print(right))
        }
        ExprKind::Binary(operator, left, right) => format!("({} {operator:?} {})", print(left), print(right)),
        ExprKind::Constructor { type_spec, items } => {
            format!("[{}{}]", if type_spec.is_some() { "typed " } else { "" }, print_all(items, print))
        }
        ExprKind::ImpliedDo(implied) => {
            let Counter { variable, start, end, step } = &implied.control;
            let items = print_all(&implied.items, print);
            format!("({items} for {} {} {} {})", variable.text, print(start), print(end), print_optional(step.as_ref()))
        }
        ExprKind::Unsupported { construct, operands } => format!("{construct}({})", print_all(operands, print)),
    }
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let sample = Sample::statements(&format!("x = {source}"));
        unpack!(StatementKind::Assignment { value, .. } = sample.first());
        assert_eq!(print(value), *expected);
        assert_eq!(sample.text(value.span), *source);
    }
}

#[test]
fn operators_bind_as_the_standard_says() {
    check(&[
        ("a - b - c", "((a Subtract b) Subtract c)"),
        ("a ** b ** c", "(a Power (b Power c))"),
        ("-a ** 2", "(Minus (a Power 2))"),
        ("-a * b + c", "((Minus (a Multiply b)) Add c)"),
        ("a // b == c", "((a Concatenate b) Equal c)"),
        ("a + 1 /= b / 2", "((a Add 1) NotEqual (b Divide 2))"),
        (".not. a < b .and. c", "((Not (a Less b)) And c)"),
        ("a .or. b .and. .not. c .eqv. d", "((a Or (b And (Not c))) Equivalent d)"),
        ("a .XOR. b .ge. -c", "(a NotEquivalent (b GreaterEqual (Minus c)))"),
        (".inv. a ** 2 .cross. b .or. c", "(((.inv. a) Power 2) .cross. (b Or c))"),
        ("(a + b) + c", "(paren((a Add b)) Add c)"),
    ]);
}

#[test]
fn a_sign_after_an_operator_takes_one_operand() {
    check(&[
        ("a / -b * c", "((a Divide (Minus b)) Multiply c)"),
        ("a ** -b * c", "((a Power (Minus b)) Multiply c)"),
        ("a * -b ** c", "(a Multiply (Minus (b Power c)))"),
        ("a - -b + c", "((a Subtract (Minus b)) Add c)"),
    ]);
}

#[test]
fn literals() {
    check(&[
        ("1.eq.2", "(1 Equal 2)"),
        ("1..eq..5", "(E<1.> Equal E<.5>)"),
        ("1.E0.lt.2.d-3", "(E<1.e0> Less D<2.e-3>)"),
        ("1q+5 + 2._dp + 3_8", "((Q<1e+5> Add E<2.>_dp) Add 3_8)"),
        (".TRUE._1", "true_1"),
        ("'It''s \"A\" ! ; & x'", "<It's \"A\" ! ; & x>"),
        ("ascii_'a' // 4_\"\"", "(<a>_ascii Concatenate <>_4)"),
        ("[Z'1F', b\"10\", '17'o]", "[16#1f,2#10,8#17]"),
        ("(1.0, -pi)", "complex(E<1.0>,(Minus pi))"),
        ("f(4H'!,), 2)", "f(Hollerith constant(),2)"),
    ]);
}

#[test]
fn designators_and_constructors() {
    check(&[
        ("a(:, 1:, :n, ::2, i:j:-1)%b(2)(1:3)", "a(::,1::,:n:,::2,i:j:(Minus 1))%b(2)(1:3:)"),
        ("f(a == b, dim = 1, mask=c>=d)", "f((a Equal b),dim=1,mask=(c GreaterEqual d))"),
        ("'abc'(i:i)", "<abc>(i:i:)"),
        ("(/ a / b, c /) / 2", "([(a Divide b),c] Divide 2)"),
        ("[real(8) :: real(i), (j, j**2, j = 1, n, 2)]", "[typed real(i),(j,(j Power 2) for j 1 n 2)]"),
        ("[double precision ::]", "[typed ]"),
        ("a(i)[p, q]%b", "coarray(a(i),p,q)%b"),
        ("f(%val(n))", "f(%VAL, %REF or %LOC(n))"),
        ("(a ? b : c)", "conditional expression(a,b,c)"),
    ]);
}

//! The C preprocessor.

use fhoist_frontend::ast::StatementKind;
use fhoist_frontend::source::{MacroOption, SourceOptions};

use crate::{Sample, options, unpack};

fn preprocessed(text: &str) -> Sample {
    Sample::new("t.F90", format!("{text}\nend"))
}

#[test]
fn macros_expand_in_the_traditional_way() {
    let cases = [
        ("#define N 2\n#define M N*N\nx = M + n + N1 + 'N'", "x = 2*2 + n + n1 + 'N'"),
        ("#define F(a, b) a+b\nx = F(g(1, 2), F (3, ',)')) * F", "x = g(1, 2)+3+',)' * f"),
        ("#define F(a, b) a+b\nx = F(1,\n 2)", "x = 1+2"),
        ("#define JOIN(a, b) a/**/b\n#define ID(a) a\nx = JOIN(p,q) + ID(r)ID(s)", "x = pq + rs"),
        ("#define TEXT(a) \"a\"\nx = TEXT(hello) // 'b' // 'c'", "x = 'hello' // 'b' // 'c'"),
        ("#define G F\n#define F(a) a+1\n#define Z() 0\nx = G(Z())", "x = 0+1"),
        ("#define LONG 1 + \\\n 2 /* why */\nx = LONG /* a\n b */ + 3\ns = '/*'", "x = 1 + 2 + 3\ns = '/*'"),
        ("#define A 1\n#undef A\n# pragma once\n#\nx = A + __LINE__ // __FILE__", "x = a + 5 // 't.F90'"),
        ("#define N 2\n! isn't N\nx = N", "x = 2"),
    ];
    for (text, meaning) in cases {
        preprocessed(text).means(meaning);
    }
}

#[test]
fn conditions_are_c_expressions() {
    let true_conditions = [
        "defined A && defined(F) && !defined (B)",
        "A == 2 && F(A) > 3 && B == 0",
        "1 + 2 * 3 == 7 && -7 / 2 == -3 && 7 % 4 == 3",
        "(1 << 4 | 1) == 0x11 && 010 == 8L && (6 & 3 ^ 1) == 3 && ~0 == -1",
        "1 || 1 / 0",
        "B ? 1 / B : 2 <= 2",
    ];
    for condition in true_conditions {
        let branches = format!("#if !({condition})\nx = 1\n#elif {condition} /* yes */\nx = 2\n#else\nx = 3\n#endif");
        preprocessed(&format!("#define A 2\n#define F(x) x*2\n{branches}")).means("x = 2");
    }
}

#[test]
fn skipped_text_is_not_read() {
    preprocessed("#ifdef A\n#if 1/0\n#error no\n#else\n#nonsense\n#endif\nit's not Fortran\n#else\nx = 1\n#endif")
        .means("x = 1");
}

#[test]
fn options_define_and_undefine_in_order() {
    let define = |text: &str| MacroOption::Define(text.into());
    let macros = vec![define("A"), define("B=2"), define("F(x)=x==x"), define("C"), MacroOption::Undefine("C".into())];
    Sample::with("t.F90", "x = A + B + F(C)\nend", &SourceOptions { macros, ..options("t.F90") })
        .means("x = 1 + 2 + c == c");
}

#[test]
fn an_expansion_has_the_span_of_its_use() {
    let sample = preprocessed("#define SQUARE(a) a*a\nx = SQUARE(y + 1)");
    unpack!(StatementKind::Assignment { target, value } = sample.first());
    assert_eq!([target.span, value.span].map(|span| sample.text(span)), ["x", "SQUARE(y + 1)"]);
}

#[test]
fn faults_are_named() {
    let cases = [
        ("#if 1", "1:1: this #if has no #endif"),
        ("#endif", "1:1: this #endif has no #if"),
        ("#if 1\n#else\n#elif 1\n#endif", "3:1: this #elif comes after #else"),
        ("#if 1 +\n#endif", "1:1: this condition is not a C integer expression"),
        ("#if 1 / 0\n#endif", "1:1: division by zero in this condition"),
        ("#error set N", "1:1: #error set N"),
        ("#defin N", "1:1: unknown directive #defin"),
        ("#define F(a, a)", "1:1: the parameters of a macro are distinct names"),
        ("#define F(a) a\nx = F(1, 2)", "2:5: the macro `F` takes 1 arguments, not 2"),
        ("#define F(a) a\nx = F(1", "2:5: the arguments of this macro have no `)`"),
        ("x = 1 /* 2", "1:7: this /* comment has no end"),
        ("#include \"absent.h\"", "1:1: cannot find the included file `absent.h`"),
    ];
    for (text, message) in cases {
        assert_eq!(preprocessed(text).messages(), [message]);
    }
}

#[test]
fn directives_without_the_preprocessor_get_a_warning() {
    let sample = Sample::statements("#define A\n#define B");
    assert_eq!(sample.messages(), ["1:1: preprocessor directives in this file are ignored"]);
    assert!(!sample.diagnostics[0].is_fatal());
}

//! What wrong input is told, and how it is shown.

use fhoist_frontend::Coloring;

use crate::Sample;

#[test]
fn each_fault_gets_one_message_at_its_place() {
    let cases = [
        ("real :: a(10", "1:13: syntax error: expected `,` or `)`"),
        ("integer, intnet(in) :: n", "1:10: syntax error: expected an attribute"),
        ("x = 2 * * 3 +", "1:14: syntax error: expected an expression"),
        ("integerx", "1:1: syntax error: this is not a Fortran statement"),
        ("x = 'a' 'b'", "1:8: syntax error: expected the end of the statement"),
        ("x = (1, 2, 3)", "1:13: syntax error: expected `,`"),
        ("x = 'abc", "1:1: a character literal in this statement has no end"),
        ("x =\u{a0}1", "1:4: syntax error: this character can stand only in a comment or a character literal"),
        ("123456 x = 1", "1:1: a label is a number from 1 to 99999"),
        ("if (a >) then\nelse\nend if", "1:8: syntax error: expected an expression"),
        ("do i = 1, n\nif (a) then\nend do", "2:1: this has no END IF"),
        ("do 10 i = 1, n\nend do", "1:1: this has no last statement labelled 10"),
        ("end do", "1:1: this END DO ends nothing"),
        ("else", "1:1: this ELSE is not in an IF construct"),
        ("if (a) then\nelse\nelse\nend if", "3:1: no branch can follow the one with no condition"),
        ("a: do\nend do b", "2:8: expected the name `a`"),
        ("a: do\nend do", "2:1: this END DO must name its construct, `a`"),
        ("select case (i)\nx = 1\nend select", "2:1: this statement comes before the first case"),
        ("type t\nx = 1\nend type", "2:1: this statement cannot stand in a type definition"),
        ("subroutine s\nend function", "1:1: this has no END SUBROUTINE"),
        ("subroutine s\nsubroutine t", "1:1: this has no END SUBROUTINE"),
        ("!$omp parallel\nx = 1", "1:1: this has no `!$omp end parallel`"),
        ("!$omp do\nx = 1", "1:1: a DO loop must follow this directive"),
    ];
    for (text, message) in cases {
        assert_eq!(Sample::statements(text).messages(), [message], "{text}");
    }
    assert_eq!(Sample::new("t.f90", "x = 1 &").messages(), ["1:7: the file ends before the continuation of this line"]);
    assert_eq!(
        Sample::new("t.f", " x = 1\n      end").messages(),
        ["1:2: in fixed form, columns 1 to 5 hold only a label"]
    );
}

#[test]
fn one_run_reports_every_bad_statement() {
    let sample = Sample::new("t.f90", "subroutine s(a,\nx = (\ny = 1\nend\nsubroutine t\ncall f(,)\nend");
    let lines: Vec<_> = sample.diagnostics.iter().map(|error| sample.sources.locate(error.span).line).collect();
    assert_eq!(lines, [1, 2, 6]);
}

#[test]
fn a_message_quotes_its_line() {
    let sample = Sample::new("t.f90", b"! \xe9\r\n\r\ns = '\xe9\x1b' oops\r\nend");
    let rendered = sample.diagnostics[0].render(&sample.sources, Coloring::Plain);
    let lines: Vec<_> = rendered.lines().map(str::trim_end).collect();
    let expected = [
        "t.f90:3:10: error: syntax error: expected the end of the statement",
        "   ╭─[ t.f90:3:10 ]",
        "   │",
        " 3 │ s = '? ' oops",
        "   │          ──┬─",
        "   │            ╰─── here",
        "───╯",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_huge_line_is_not_quoted() {
    let sample = Sample::statements(&format!("x = '{}' oops", "a".repeat(100_000)));
    let rendered = sample.diagnostics[0].render(&sample.sources, Coloring::Plain);
    assert_eq!(rendered.trim_end(), "t.f90:1:100008: error: syntax error: expected the end of the statement");
}

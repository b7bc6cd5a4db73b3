//! Free and fixed form, and files as people save them.

use fhoist_frontend::ast::*;
use fhoist_frontend::source::SourceOptions;

use crate::{Sample, options, unpack};

fn fixed(lines: &[&str]) -> Sample {
    Sample::new("t.f", format!("{}\n      END\n", lines.join("\n")))
}

#[test]
fn free_form_continuations_and_separators() {
    Sample::statements("x = 1 + & ! why\n\n ! a comment\n  2").means("x = 1 + 2");
    Sample::statements("call lo&\n  &ng(1.&\n&5)").means("call long(1.5)");
    Sample::statements("real&\nx").means("real x");
    Sample::statements("s = 'a & b ! &\n ! a comment\n  & c'").means("s = 'a & b !  c'");
    Sample::statements("a = 1;; 10 b = ';' ;").means("a = 1\n10 b = ';'");
    Sample::statements("doubleprecision x\nselectcase (i)\nendselect\ngoto 1")
        .means("double precision x\nselect case (i)\nend select\ngo to 1");
}

#[test]
fn blanks_mean_nothing_in_fixed_form() {
    fixed(&["      DO10I=1,1 0", "      DO 10 I = 1.10", "1 0   C O N T I N U E"])
        .means("do 10 i = 1, 10\ndo10i = 1.10\n10 continue");
    fixed(&[
        "      REAL*8D1,E2(2)",
        "      INTEGERFUNCTIONS(N)",
        "      IF(X)THEN=1",
        "      IF(X)=1",
        "      CALLH(1)",
    ])
    .means("real(8) d1, e2(2)\ninteger functions(n)\nif (x) then = 1\nif(x) = 1\ncall h(1)");
    fixed(&["      CHARACTER*8,H", "      COMPLEX*16Z", "      ASSIGN10TOK", "      GOTOK,(10)"])
        .means("character(len=8) h\ncomplex(8) z\nassign 10 to k\ngo to k (10)");
}

#[test]
fn a_function_statement_is_known_by_its_place() {
    let sample = fixed(&["      INTEGERFUNCTIONS(N)"]);
    unpack!([Unit::Procedure(function)] = &sample.valid_file().units[..]);
    assert_eq!((function.kind, function.name.text.as_str()), (ProcedureKind::Function, "s"));
}

#[test]
fn fixed_form_columns() {
    fixed(&["C a", "* b", "      X = 1 ! c", "   ! d", "", "     !+ 2", "     0Y = 3; Z = 4"])
        .means("x = 1 + 2\ny = 3\nz = 4");
    fixed(&["\tX = 1", "\t1+ 2", "10\tY = 3"]).means("x = 1 + 2\n10 y = 3");
    fixed(&[&format!("{:72}SEQ00010", "      X = 1"), &format!("{:72}SEQ00020", "")]).means("x = 1");
    fixed(&["      S = 'A", "     &B'"]).means(&format!("s = 'A{}B'", " ".repeat(60)));
    fixed(&["10    FORMAT(1X,5HDON'T,I2)"]).means("10 format(1x,5hDON'T,i2)");
}

#[test]
fn the_fixed_line_length_can_change() {
    let text = format!("{:100}+ 2{:40}+ 3\n      END", "      X = 1", "");
    for (length, meaning) in [(None, "x = 1"), (Some(132), "x = 1 + 2"), (Some(0), "x = 1 + 2 + 3")] {
        Sample::with("t.f", &text, &SourceOptions { fixed_line_length: length, ..options("t.f") }).means(meaning);
    }
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    let free = "subroutine s(a)\n  a = a + & ! caf\u{e9}\n    1\nend subroutine\n";
    let fixed = "      subroutine s(a)\nc caf\u{e9}\n      a = a +\n     & 1\n      end\n";
    for (name, text) in [("t.f90", free), ("t.F90", free), ("t.f", fixed), ("t.F", fixed)] {
        let variants = [
            text.replace('\n', "\r\n"),
            format!("\u{feff}{text}"),
            text.replace('\n', "\r"),
            text.to_uppercase(),
            text.trim_end().to_owned(),
            text.replace('\n', "\n\x0c\n\x0c"),
            text.replace('\n', " \t\n").replace(" = ", "\t=\t"),
            text.replace("      ", "\t"),
        ];
        for variant in variants {
            assert_eq!(Sample::new(name, &variant).shape(), Sample::new("t.f90", free).shape(), "{variant:?}");
        }
    }
}

#[test]
fn a_literal_keeps_its_bytes() {
    for name in ["t.f90", "t.f", "t.F90"] {
        let sample = Sample::new(name, b"      s = 'Caf\xe9\t\xc3\xa9\\n' ! \xff\n      end");
        unpack!(
            StatementKind::Assignment { value: Expr { kind: ExprKind::Character { bytes, .. }, .. }, .. } =
                sample.first()
        );
        assert_eq!(bytes, b"Caf\xe9\t\xc3\xa9\\n");
    }
}

#[test]
fn spans_cover_the_text_as_saved() {
    let sample = Sample::new("t.f90", "\u{feff}10 A = &\r\n  1 ! c\r\nif (a) call f ; b = 2\r\nend");
    assert_eq!(sample.texts(sample.body()), ["A = &\r\n  1", "if (a) call f", "b = 2"]);
    assert_eq!(sample.text(sample.body()[0].label.unwrap().span), "10");
}

#[test]
fn included_files_are_found_and_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        path
    };
    let beside = write("Beside \u{e9}.h", "integer a\n");
    let outer = write("inc/outer.h", "#include \"inner.h\"\ninclude 'Beside \u{e9}.h' ! twice\n");
    let inner = write("inc/inner.h", "#define N 3\n");
    let main = folder.path().join("t.F90");
    let mut options = options("t.F90");
    options.search.directives.push(folder.path().join("inc"));
    let text = "INCLUDE \"Beside \u{e9}.h\"\n#include <outer.h>\na = N\nend";
    let sample = Sample::with(main.to_str().unwrap(), text, &options);
    sample.means("integer a\ninteger a\na = 3");
    assert_eq!(sample.sources.paths().collect::<Vec<_>>(), [&main, &outer, &inner, &beside]);
    assert_eq!(sample.sources.locate(sample.body()[0].span).path, beside);
}

#[test]
fn line_markers_name_the_original_place() {
    let sample = Sample::new("t.f90", "# 1 \"a.F90\"\nx = 1\n# 40 \"b.h\" 1\n\ny = 2\nend");
    let places = sample.body().iter().map(|statement| sample.sources.locate_original(statement.span).to_string());
    assert_eq!(places.collect::<Vec<_>>(), ["a.F90:1:1", "b.h:41:1"]);
}

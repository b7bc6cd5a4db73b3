//! Input at each limit is read, and input past it gets an error.

use fhoist_frontend::limits;

use crate::Sample;

const STACK_BYTES: usize = 256 << 20;

#[track_caller]
fn check_boundary(limit: usize, message: &str, text: impl Fn(usize) -> String + Sync) {
    let messages = |size| {
        let read = || Sample::new("t.F90", format!("{}\nend", text(size))).messages();
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        std::thread::scope(|scope| thread.spawn_scoped(scope, read).unwrap().join().unwrap())
    };
    assert_eq!(messages(limit), [""; 0]);
    let past = messages(limit + 1);
    assert!(past.len() == 1 && past[0].contains(message), "{past:?}");
}

#[test]
fn constructs() {
    let nest = |depth| "do\n".repeat(depth) + &"end do\n".repeat(depth);
    check_boundary(limits::NESTING - 1, "constructs are nested more than 250 deep", nest);
}

/// A parser that read any level twice would never finish these.
#[test]
fn parentheses() {
    for (open, close) in [("(", ")"), ("f(", ")"), ("[", "]"), ("(/", "/)"), ("(", ",i=1,2)"), ("a(:", ")")] {
        let nest = |depth| format!("if (a) x = {}1{}", open.repeat(depth), close.repeat(depth));
        check_boundary(limits::PARENTHESES, "parentheses are nested more than 250 deep", nest);
    }
    for open in ["[real(", "(real(", "[t(k="] {
        let unclosed = Sample::statements(&format!("x = {}", open.repeat(40)));
        assert!(unclosed.messages()[0].contains("syntax error"));
    }
}

#[test]
fn operations() {
    for link in ["+a", "**a", ".and.a", "%a", "(1)", "<=a", "//a"] {
        check_boundary(limits::OPERATORS, "more than 10000 operations", |count| format!("x = a{}", link.repeat(count)));
    }
    let long_list = Sample::statements(&format!("x = [{}1]", "-1.5,".repeat(2 * limits::OPERATORS)));
    assert_eq!(long_list.body().len(), 1);
}

#[test]
fn macro_depth() {
    let chain =
        |depth| (0..depth).map(|level| format!("#define M{level} M{}\n", level + 1)).collect::<String>() + "x = M0";
    check_boundary(limits::MACRO_DEPTH, "macros are nested more than 200 deep", chain);
    for text in ["#define A A\nA", "#define F(a) F(a)\nF(1)"] {
        assert_eq!(Sample::new("t.F90", text).messages(), ["2:1: macros are nested more than 200 deep"]);
    }
}

#[test]
fn condition_length() {
    let condition = |length: usize| format!("#if {}1\n#endif", "-".repeat(length - 1));
    check_boundary(limits::CONDITION_BYTES, "longer than 16384 bytes", condition);
}

#[test]
fn added_text() {
    let text = format!("#define F(a) {}\nx = F({})", "a ".repeat(5000), "b".repeat(5000));
    assert_eq!(Sample::new("t.F90", text).messages(), ["2:5: macros and included files add more than 16 MiB"]);
}

#[test]
fn files_that_include_themselves() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("self.F90");
    for text in ["include 'self.F90'", "#include \"self.F90\""] {
        std::fs::write(&path, text).unwrap();
        assert_eq!(
            Sample::new(path.to_str().unwrap(), text).messages(),
            ["1:1: included files are nested more than 100 deep"]
        );
    }
}

#[test]
fn errors() {
    assert_eq!(Sample::statements(&"?\n".repeat(1000)).diagnostics.len(), limits::ERRORS);
}

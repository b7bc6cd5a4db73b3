//! Constructs, declarations, program units, and what is kept of unsupported statements.

use fhoist_frontend::ast::*;

use crate::{Sample, unpack};

fn spelled(names: &[Name]) -> String {
    names.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn loops_may_share_their_last_statement() {
    let sample = Sample::statements("do 10 i = 1, n\ndo 10, j = 1, n\na = 1\n10 b = 2\nc = 3");
    assert_eq!(sample.texts(sample.body()), ["do 10 i = 1, n\ndo 10, j = 1, n\na = 1\n10 b = 2", "c = 3"]);
    unpack!(StatementKind::Do(outer) = sample.first());
    unpack!([Statement { kind: StatementKind::Do(inner), .. }] = &outer.body[..]);
    assert_eq!(sample.texts(&inner.body), ["a = 1", "b = 2"]);
}

#[test]
fn the_label_of_an_end_statement_is_kept_where_a_jump_lands() {
    let sample = Sample::new("t.f90", "do\nif (a) then\n1 end if\n2 end do\n3 end");
    let end_label = |block: &Block| {
        unpack!([_, Statement { kind: StatementKind::EndLabel, label: Some(label), .. }, ..] = &block[..]);
        label.value
    };
    unpack!(StatementKind::Do(looped) = sample.first());
    assert_eq!((end_label(&looped.body), looped.body[2].label.unwrap().value, end_label(sample.body())), (1, 2, 3));
}

#[test]
fn branches_keep_their_own_statements() {
    let sample = Sample::statements("a: if (p) then\nx = 1\nelse if (q) then a\nelse a\nx = 2\nx = 3\nend if a");
    unpack!(StatementKind::If(construct) = sample.first());
    let branches = construct.branches.iter().map(|branch| (sample.text(branch.header), branch.body.len()));
    let expected = [("a: if (p) then", 1), ("else if (q) then a", 0), ("else a", 2)];
    assert_eq!(branches.collect::<Vec<_>>(), expected.map(|(header, length)| (header.to_owned(), length)));

    let sample = Sample::statements("select case (i)\ncase default\nx = 1\ncase (:0, 2, 4:5)\nend select");
    unpack!(StatementKind::SelectCase(SelectCase { cases, .. }) = sample.first());
    assert_eq!((cases[0].values.len(), cases[0].body.len()), (0, 1));
    unpack!(
        [CaseValue::Range(None, Some(_)), CaseValue::Single(_), CaseValue::Range(Some(_), Some(_))] =
            &cases[1].values[..]
    );
}

#[test]
fn keywords_are_not_reserved() {
    for name in ["if", "do", "end", "else", "real", "where(1)", "format(2)", "data", "call%x", "contains", "include"] {
        unpack!(StatementKind::Assignment { .. } = Sample::statements(&format!("10 {name} = (1)")).first().clone());
    }
}

#[test]
fn do_concurrent_has_a_mask_and_locality() {
    let text = "do concurrent (integer :: i = 1:n, j = n:1:-1, i == j) local(t) local_init(u) reduce(max: s)\nend do";
    let sample = Sample::statements(text);
    unpack!(StatementKind::Do(looped) = sample.first());
    unpack!(DoControl::Concurrent(header, locality) = &looped.control);
    assert_eq!((header.counters.len(), sample.text(header.mask.as_ref().unwrap().span)), (2, "i == j".into()));
    unpack!([Locality::Local(_), Locality::LocalInit(_), Locality::Reduce(ReductionOperator::Max, _)] = &locality[..]);
}

#[test]
fn spellings_of_one_declaration_agree() {
    let pairs = [
        ("character*(*) s", "character(len=*) :: s"),
        ("character(kind=1, len=n) s", "character(n, 1) s"),
        ("byte b", "integer(kind=1) b"),
        ("type(real(8)) x", "real*8 x"),
        ("parameter n = 1", "parameter (n = 1)"),
        ("intent(in out) x", "intent(inout) :: x"),
        ("common a /b/ c // d", "common // a, /b/ c, / / d"),
        ("data a /1/ b /2*-1/", "data a /1/, b /2*-1/"),
        ("implicit real*8 (a-h), integer (i)", "implicit real(8) (a-h), integer (i-i)"),
        ("generic :: g => a, b", "interface g\nmodule procedure a\nprocedure :: b\nend interface g"),
        ("use m, only: operator(.eq.)", "use :: m, only : operator(==)"),
    ];
    for (text, meaning) in pairs {
        Sample::statements(text).means(meaning);
    }
}

#[test]
fn a_format_keeps_its_literals() {
    let cases = [
        ("1 FORMAT (3(A, ')h'), /)", Some("(3(a,')h'),/)")),
        ("1 format (4HI'm , 1x2Ha1 1Hb)", Some("(4HI'm ,1x2Ha1,1Hb)")),
        ("1 format (1p2HAB)", None),
    ];
    for (text, kept) in cases {
        assert_eq!(*Sample::statements(text).first(), StatementKind::Format(kept.map(Vec::from)));
    }
}

#[test]
fn unsupported_statements_keep_their_names_and_jumps() {
    let cases = [
        ("wait (u, id=f(n), err=10, end=20)", "WAIT statement", "", "u f n", &[10, 20][..]),
        ("pause code", "PAUSE statement", "", "code", &[]),
        ("sync images (*, stat=s)", "SYNC IMAGES statement", "", "s", &[]),
        ("namelist /g/ a, b /h/ c", "NAMELIST statement", "g h", "a b c", &[]),
        ("entry e(a, *) result(r)", "ENTRY statement", "e a r", "", &[]),
        ("pointer (p, x(10))", "Cray pointer", "p x", "", &[]),
        ("!GCC$ ATTRIBUTES NO_ARG_CHECK :: a, b", "NO_ARG_CHECK directive", "a b", "", &[]),
        ("!dir$ ignore_tkr(tkr) a", "IGNORE_TKR directive", "a", "", &[]),
    ];
    for (text, construct, declares, mentions, jumps) in cases {
        let sample = Sample::statements(text);
        unpack!(StatementKind::Unsupported(found) = sample.first());
        assert_eq!(
            (found.construct, &*spelled(&found.declares), &*spelled(&found.mentions)),
            (construct, declares, mentions)
        );
        assert_eq!(found.jumps.iter().map(|label| label.value).collect::<Vec<_>>(), jumps);
        assert_eq!(sample.text(found.header), text.trim_start_matches("1 "));
    }
}

#[test]
fn unsupported_constructs_keep_their_bodies() {
    let sample =
        Sample::statements("select type (p => q)\ntype is (t)\na = 1\nclass default\nb = 2\nc = 3\nend select");
    unpack!(StatementKind::Unsupported(found) = sample.first());
    assert_eq!([spelled(&found.declares), spelled(&found.mentions)], ["p", "q t"]);
    assert_eq!(
        found.bodies.iter().map(|body| sample.texts(body).join(";")).collect::<Vec<_>>(),
        ["a = 1", "b = 2;c = 3"]
    );
}

#[test]
fn a_type_keeps_its_components_and_bindings() {
    let text = "type, extends(b), public :: t\nprivate\nreal :: x(2) = 0\nprocedure(f), pointer, nopass :: p\ncontains\n\
                private\nprocedure, pass(s) :: m => impl\ngeneric :: operator(+) => m\nfinal :: last\nend type";
    let sample = Sample::statements(text);
    unpack!(StatementKind::Declaration(declaration) = sample.first());
    unpack!(Declaration::DerivedType(found) = &**declaration);
    assert!(found.private_components && found.private_bindings && found.access == Some(Access::Public));
    assert_eq!((found.components.len(), found.bindings.len()), (2, 3));
    unpack!(Binding::Specific(binding) = &found.bindings[0]);
    unpack!(Passing::Named(dummy) = &binding.passing);
    assert_eq!([&binding.name.text, &binding.procedure.text, &dummy.text], ["m", "impl", "s"]);
}

#[test]
fn program_units_have_their_whole_span() {
    let units = [
        "module m\ninterface\nmodule subroutine s\nend\nend interface\ncontains\npure real(8) function f(x) result(y)\nend function\nend",
        "submodule (m:p) n\ncontains\nmodule procedure s\nend procedure\nend submodule n",
        "block data d\nend block data",
        "subroutine t(a, *) bind(c, name='T')\ncontains\nsubroutine u\nend subroutine u\nend subroutine",
        "x = 1\nend program",
    ];
    let sample = Sample::new("t.f90", units.join("\n! between\n"));
    let found = &sample.valid_file().units;
    assert_eq!(found.iter().map(|unit| sample.text(unit.scope().span())).collect::<Vec<_>>(), units);
    assert_eq!(found.iter().map(|unit| unit.scope().procedures.len()).collect::<Vec<_>>(), [1, 1, 0, 1, 0]);
}

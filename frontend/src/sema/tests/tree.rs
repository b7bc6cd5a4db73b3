//! Facts in the typed tree that later stages rely on.

use super::{Options, analyzed, typed, variable};
use crate::typed::*;

fn body<'p>(program: &'p Program, name: &str) -> &'p Body {
    program
        .procedures
        .iter()
        .filter(|procedure| procedure.name == name)
        .find_map(|procedure| procedure.body.as_ref())
        .unwrap()
}

#[test]
fn shared_storage_is_padded_and_extended() {
    let text = "subroutine s
        integer(1) flag
        real(8) first, x(2)
        real tail(6), a(3), b(3)
        common /c/ flag, first, x
        equivalence (x(2), tail), (a(1), b(3))
        end";
    let program = typed(text, &Options::default());
    let place = |name| match variable(&program, name).storage {
        Storage::Group { group, offset } => (offset, program[group].size),
        other => panic!("{name} is {other:?}"),
    };
    assert_eq!(["flag", "x", "tail", "a", "b"].map(place), [(0, 48), (16, 48), (24, 48), (8, 20), (0, 20)]);
}

#[test]
fn variables_follow_those_that_their_bounds_use() {
    let program = typed("subroutine s(a, n)\nreal w(size(a)), a(n)\nreal f\nw = f(n)\nend", &Options::default());
    let names: Vec<_> = body(&program, "s").variables.iter().map(|&id| program[id].name.as_str()).collect();
    assert_eq!(names, ["n", "a", "w"]);
}

#[test]
fn only_what_an_internal_procedure_names_is_captured() {
    let text = "subroutine s(seen, bound, hidden, unseen)
        integer bound
        unseen = 1
        contains
        subroutine inner(hidden)
        real w(bound)
        w = seen + hidden
        end subroutine
        end";
    let program = typed(text, &Options::default());
    assert_eq!(
        ["seen", "bound", "hidden", "unseen"].map(|name| variable(&program, name).captured),
        [true, true, false, false]
    );
}

#[test]
fn generics_choose_by_type_and_rank_and_fall_back_to_the_intrinsic() {
    let text = "module m
        interface sqrt
          module procedure each, whole
        end interface
        contains
        elemental integer function each(k)
          integer, intent(in) :: k
          each = k
        end function
        integer function whole(k)
          dimension k(:)
          whole = 0
        end function
        end
        subroutine s(v, w, x)
          use m
          integer v(2), w(2, 2)
          x = sqrt(k=v) + sum(sqrt(w)) + sqrt(x)
        end";
    let program = typed(text, &Options::default());
    let mut called = Vec::new();
    body(&program, "s").statements[0].expressions()[1].walk(&mut |expr| match &expr.kind {
        ExprKind::Call(call) => called.push((program[call.interface].name.as_str(), expr.rank)),
        ExprKind::Elemental(Elemental::Math(Math::Sqrt), _) => called.push(("sqrt", expr.rank)),
        _ => {}
    });
    assert_eq!(called, [("whole", 0), ("each", 2), ("sqrt", 0)]);
}

#[test]
fn loops_stay_typed_around_what_is_unsupported() {
    let text = "subroutine s(a, q)
        real a(9)
        real(16) q
        if (q > a(1)) then
          do i = 1, 9
            a(i) = 0
          end do
        end if
        end";
    let program = analyzed(text, &Options::default()).0.program;
    let StmtKind::Unsupported { bodies, mentions, .. } = &body(&program, "s").statements[0].kind else {
        panic!("typed")
    };
    assert!(matches!(&bodies[0][0].kind, StmtKind::Loop(inner) if matches!(inner.body[0].kind, StmtKind::Assign(_))));
    assert_eq!(mentions.iter().map(|&id| program[id].name.as_str()).collect::<Vec<_>>(), ["a", "q"]);
}

#[test]
fn simd_promises_nothing_about_a_private_array() {
    let promised = |clause: &str| {
        let text =
            format!("subroutine s(a)\nreal a(9), w(2), t\n!$omp simd {clause}\ndo i = 1, 9\na(i) = 0\nend do\nend");
        let program = typed(&text, &Options::default());
        matches!(&body(&program, "s").statements[0].kind, StmtKind::Loop(only) if only.directives.ivdep)
    };
    assert_eq!(["", "private(t)", "private(w)", "safelen(2)"].map(promised), [true, true, false, false]);
}

#[test]
fn a_default_may_construct_a_type_that_points_back() {
    let text = "module m
        type memory
          type(area), pointer :: pool => null()
          integer :: size = 3
        end type
        type area
          type(memory) :: held = memory(pool=null())
        end type
        end";
    let program = typed(text, &Options::default());
    let area = program.records.iter().find(|record| record.name == "area").unwrap();
    assert_eq!(area.components[0].default, Some(Value::Record([Value::Null, Value::Integer(3)].into())));
}

#[test]
fn a_separate_procedure_takes_its_dummies_from_its_interface() {
    let text = "module m
        interface
          module subroutine fill(a, k)
            real(8) :: k(2), a(size(k):int(k(1)))
          end subroutine
        end interface
        end
        submodule (m) bodies
        contains
        module procedure fill
          a = k(2)
        end procedure
        end";
    let program = analyzed(text, &Options::default()).0.program;
    let Body { variables, statements, .. } = body(&program, "fill");
    let mut named = Vec::new();
    for expr in statements[0].expressions().into_iter().chain(program[variables[1]].declared.expressions()) {
        expr.walk(&mut |part| named.extend(part.as_designator().map(|designator| (designator.base, part.ty))));
    }
    assert_eq!(named, [1, 0, 0].map(|position| (variables[position], Type::Real(8))));
}

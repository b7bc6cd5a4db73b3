//! Variables across jumps and loops, the ends of the integer range, and scratch objects.

use std::rc::Rc;

use fhoist_dialects::loops::{
    Access, Comparison, Expr, LabelId, Loop, Object, Op, Scalar, Stmt, StmtKind, Storage, VarId, View,
};
use proptest::prelude::*;

use super::{Sample, interpreted, native, runnable, text};
use crate::backend::Stage;
use crate::testing::{options, runner, stmt};
use crate::{Level, Options, Pass};

const VARIABLES: usize = 4;
const LABELS: u32 = 3;

#[derive(Clone, Debug)]
enum Shape {
    Mix {
        into: usize,
        from: usize,
    },
    /// A jump to one of the labels of the outermost list, as long as there is fuel.
    Jump(u32),
    If(usize, Vec<Shape>, Vec<Shape>),
    Loop(Vec<Shape>),
    While(Vec<Shape>, Vec<Shape>),
}

fn shapes() -> impl Strategy<Value = Vec<Shape>> {
    let mix = (0..VARIABLES, 0..VARIABLES).prop_map(|(into, from)| Shape::Mix { into, from });
    let shape = prop_oneof![3 => mix, 1 => (0..LABELS).prop_map(Shape::Jump)].prop_recursive(3, 12, 3, |inner| {
        let list = || prop::collection::vec(inner.clone(), 0..3);
        prop_oneof![
            (0..VARIABLES, list(), list()).prop_map(|(test, then, otherwise)| Shape::If(test, then, otherwise)),
            list().prop_map(Shape::Loop),
            (list(), list()).prop_map(|(head, body)| Shape::While(head, body)),
        ]
    });
    prop::collection::vec(shape, 0..3)
}

struct Program {
    sample: Sample,
    variables: [VarId; VARIABLES],
    fuel: VarId,
}

impl Program {
    fn read(&self, variable: usize) -> Expr {
        self.sample.draft.locals.read(self.variables[variable])
    }

    fn list(&mut self, shapes: &[Shape]) -> Vec<Stmt> {
        shapes.iter().flat_map(|shape| self.statements(shape)).collect()
    }

    fn statements(&mut self, shape: &Shape) -> Vec<Stmt> {
        let fuel = self.sample.draft.locals.read(self.fuel);
        let (burn, has_fuel) =
            (stmt(StmtKind::Assign(self.fuel, &fuel - 1)), fuel.compare(Comparison::Gt, &Expr::index(0)));
        let last = match shape {
            Shape::Mix { into, from } => StmtKind::Assign(self.variables[*into], self.read(*from) * 3 + fuel),
            Shape::Jump(label) => StmtKind::If {
                condition: has_fuel,
                then: vec![stmt(StmtKind::Goto(LabelId(*label)))],
                otherwise: Vec::new(),
            },
            Shape::If(test, then, otherwise) => {
                let condition = self.read(*test).and(&Expr::index(1)).compare(Comparison::Eq, &Expr::index(0));
                StmtKind::If { condition, then: self.list(then), otherwise: self.list(otherwise) }
            }
            Shape::Loop(body) => {
                let counter = self.sample.draft.locals.new_var("i", Scalar::I64);
                StmtKind::Loop(Loop::new(counter, Expr::index(1), fuel.and(&Expr::index(3)), self.list(body)))
            }
            Shape::While(head, body) => {
                let condition = has_fuel.and(&(fuel % 4).compare(Comparison::Ne, &Expr::index(0)));
                StmtKind::While {
                    head: [vec![burn.clone()], self.list(head)].concat(),
                    condition,
                    body: self.list(body),
                }
            }
        };
        vec![burn, stmt(last)]
    }
}

#[test]
fn variables_keep_their_values_across_any_jumps() {
    let machines = runnable();
    let outcome = runner(100).run(&prop::collection::vec(shapes(), LABELS as usize), |sections| {
        let mut sample = Sample::new();
        let [fuel, variables @ ..] = [(); VARIABLES + 1].map(|()| sample.draft.locals.new_var("v", Scalar::I64));
        let places = || variables.into_iter().chain([fuel]).zip((0..).step_by(8));
        let mut body: Vec<_> =
            places().map(|(var, at)| stmt(StmtKind::Assign(var, sample.load(at, Scalar::I64)))).collect();
        let mut program = Program { sample, variables, fuel };
        for section in &sections {
            body.push(stmt(StmtKind::Label(program.sample.draft.locals.new_label())));
            body.extend(program.list(section));
        }
        let sample = program.sample;
        body.extend(places().map(|(var, at)| sample.store(at, sample.draft.locals.read(var))));
        let (module, buffer) = (sample.draft.finish(body), [1, 2, 3, 4, 60]);
        for options in machines.iter().rev().take(2) {
            prop_assert_eq!(native(&module, options, &buffer), interpreted(&module, &buffer));
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Runs a loop whose bounds are not known, and gives its number of iterations and its last counter.
fn count_iterations(options: &Options, kind: Scalar, [start, end, step]: [i64; 3], knows_step: bool) -> [i64; 2] {
    let mut sample = Sample::new();
    let counter = sample.draft.locals.new_var("i", Scalar::I64);
    let mut inner = Loop::new(counter, sample.load(0, Scalar::I64), sample.load(8, Scalar::I64), Vec::new());
    inner.step = if knows_step { Expr::index(step) } else { sample.load(16, Scalar::I64) };
    inner.hints.source_type = Some(kind);
    inner.body = vec![sample.store(24, sample.load(24, Scalar::I64) + 1), sample.store(32, inner.index())];
    let module = sample.draft.finish(vec![stmt(StmtKind::Loop(inner))]);
    let buffer = native(&module, options, &[start, end, step, 0, 0].map(|value| value as u64));
    [buffer[3] as i64, buffer[4] as i64]
}

#[test]
fn loops_reach_the_ends_of_their_range() {
    let (top, bottom, top32) = (i64::MAX, i64::MIN, i64::from(i32::MAX));
    let cases = [
        (Scalar::I64, [top - 2, top, 1], [3, top]),
        (Scalar::I64, [top - 7, top, 3], [3, top - 1]),
        (Scalar::I64, [bottom, bottom + 1, 5], [1, bottom]),
        (Scalar::I64, [bottom, top, 1 << 62], [4, 1 << 62]),
        (Scalar::I32, [top32 - 4, top32, 2], [3, top32]),
        (Scalar::I32, [5, 4, 2], [0, 0]),
    ];
    let promoted = runnable().swap_remove(0);
    let narrow = Options { disabled: [Pass::Promote].into(), ..promoted.clone() };
    for (kind, bounds, expected) in cases {
        for (options, knows_step) in [(&promoted, true), (&promoted, false), (&narrow, true)] {
            assert_eq!(count_iterations(options, kind, bounds, knows_step), expected, "{bounds:?}");
        }
    }
}

#[test]
fn scratch_objects_are_aligned_at_any_size_and_are_freed() {
    let mut sample = Sample::new();
    let object = sample.draft.locals.new_object(Object::private("work", Storage::Scratch));
    let count = sample.load(0, Scalar::I64);
    let view = Rc::new(View::packed(object, Expr::address(object), 8, [(Expr::index(1), count.clone())]));
    let at = |index: &Expr| Access::new(view.clone(), vec![index.clone()], Scalar::I64);
    let mut fill = Loop::new(sample.draft.locals.new_var("i", Scalar::I64), Expr::index(1), count.clone(), Vec::new());
    fill.body.push(stmt(StmtKind::Store(at(&fill.index()), fill.index() * 2)));
    let body = vec![
        stmt(StmtKind::Reserve(object, &count * 4)),
        stmt(StmtKind::Reserve(object, &count * 8)),
        stmt(StmtKind::Loop(fill)),
        sample.store(8, Expr::op(Op::Bitcast, Scalar::I64, [Expr::address(object)]) % 64),
        sample.store(16, Expr::load(at(&count))),
    ];
    let module = sample.draft.finish(body);
    for options in runnable() {
        // The last is larger than the stack of a test.
        for count in [1, 8192, 8193, 2 << 20] {
            assert_eq!(native(&module, &options, &[count, 1, 0]), [count, 0, 2 * count]);
        }
    }
    let code = text(&module, &Options { level: Level::O2, ..options("x86_64", "x86-64") }, Stage::Llvm);
    assert!(code.contains("call void @free") && code.contains("not enough memory for `work` in sample"), "{code}");
}

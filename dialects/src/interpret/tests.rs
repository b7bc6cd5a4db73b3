//! Each trap fires, and vector operations mean what the IR says.

use std::rc::Rc;

use fhoist_frontend::Span;

use super::{Fault, Machine, Memory, Outside, Settings, Value};
use crate::loops::*;

struct Nobody;

impl Outside for Nobody {
    fn call(&mut self, symbol: &str, _: &[Value], _: &mut Memory) -> Result<Vec<Value>, Fault> {
        Err(Fault::UnknownProcedure(symbol.into()))
    }
}

/// A procedure under construction, with a scratch array `a(1:5)` that holds 1 to 5.
struct Sample {
    locals: Locals,
    body: Vec<Stmt>,
    view: Rc<View>,
}

impl Sample {
    fn new() -> Self {
        let mut locals = Locals::default();
        let a = locals.new_object(Object::private("a", Storage::Scratch));
        let view = Rc::new(View::packed(a, Expr::address(a), 8, [(Expr::index(1), Expr::index(5))]));
        let mut sample = Self { locals, body: Vec::new(), view };
        sample.push(StmtKind::Reserve(a, Expr::index(40)));
        sample.store_in_loop(1, true, |_, i| i.clone());
        sample
    }

    fn push(&mut self, kind: StmtKind) {
        self.body.push(kind.at(Span::default()));
    }

    fn at(&self, subscript: Expr, lanes: Lanes) -> Access {
        Access::new(self.view.clone(), vec![subscript], Scalar::I64.with(lanes))
    }

    fn element(&self, subscript: Expr) -> Expr {
        Expr::load(self.at(subscript, Lanes::ONE))
    }

    fn store_in_loop(&mut self, first: i64, parallel: bool, value: fn(&Self, &Expr) -> Expr) {
        let counter = self.locals.new_var("i", Scalar::I64);
        let i = self.locals.read(counter);
        let store = StmtKind::Store(self.at(i.clone(), Lanes::ONE), value(self, &i)).at(Span::default());
        let mut inner = Loop::new(counter, Expr::index(first), Expr::index(5), vec![store]);
        inner.hints.parallel = parallel;
        self.push(StmtKind::Loop(inner));
    }

    fn finish(mut self, result: Expr) -> Procedure {
        let signature = Rc::new(Signature { parameters: Vec::new(), results: vec![result.ty()] });
        self.push(StmtKind::Return(vec![result]));
        let (name, symbol, span) = ("f".to_owned(), "f".into(), Span::default());
        let Self { locals, body, .. } = self;
        Procedure { name, symbol, linkage: Linkage::Public, span, signature, parameters: Vec::new(), locals, body }
    }

    fn run(self, result: Expr) -> Result<Vec<u64>, Fault> {
        let module = Module { procedures: vec![self.finish(result)], ..Module::default() };
        verify(&module.procedures[0]).unwrap();
        let mut nobody = Nobody;
        let mut machine = Machine::new(Settings { vscale: 2, fuel: 100 }, &mut nobody);
        let results = machine.load(&module).and_then(|()| machine.call("f", &[]));
        results.map(|results| results[0].lanes().to_vec()).map_err(|trap| trap.fault)
    }
}

const SCALABLE: Lanes = Lanes { count: 2, scalable: true };

fn evaluate(result: impl Fn(&Sample) -> Expr) -> Result<Vec<u64>, Fault> {
    let sample = Sample::new();
    let result = result(&sample);
    sample.run(result)
}

fn active(end: i64) -> Option<Expr> {
    Some(Expr::op(Op::ActiveLanes, Scalar::Bool.with(SCALABLE), [Expr::index(0), Expr::index(end)]))
}

#[test]
fn a_subscript_must_be_in_bounds() {
    assert_eq!(evaluate(|s| s.element(Expr::index(5))), Ok(vec![5]));
    for subscript in [0, 6] {
        assert!(matches!(evaluate(|s| s.element(Expr::index(subscript))), Err(Fault::Subscript { .. })));
    }
}

#[test]
fn only_active_lanes_touch_memory() {
    let tail = |end| evaluate(|s| Expr::load(Access { mask: active(end), ..s.at(Expr::index(4), SCALABLE) }));
    assert_eq!(tail(2), Ok(vec![4, 5, 0, 0]));
    assert!(matches!(tail(3), Err(Fault::Address { offset: 40, .. })));
}

#[test]
fn a_gather_checks_each_lane() {
    let odd = Expr::op(Op::Iota, Scalar::I32.with(SCALABLE), []) * 2 + 1;
    let gather = |end| evaluate(|s| Expr::load(Access { mask: active(end), ..s.at(odd.clone(), SCALABLE) }));
    assert_eq!(gather(3), Ok(vec![1, 3, 5, 0]));
    assert!(matches!(gather(4), Err(Fault::Subscript { value: 7, .. })));
}

#[test]
fn lanes_are_shuffled_and_reduced() {
    let row = |s: &Sample| Expr::load(s.at(Expr::index(2), Lanes::fixed(4)));
    let pair = Scalar::I64.with(Lanes::fixed(2));
    assert_eq!(evaluate(|s| Expr::op(Op::Shuffle([3, 4].into()), pair, [row(s), row(s) * 10])), Ok(vec![5, 20]));
    assert_eq!(evaluate(|s| row(s).unary(Op::Reverse)), Ok(vec![5, 4, 3, 2]));
    assert_eq!(
        evaluate(|s| Expr::op(Op::Reduce(Reduction::Mul), Scalar::I64, [Expr::index(2), row(s)])),
        Ok(vec![240])
    );
}

#[test]
fn released_scratch_is_gone() {
    let mut sample = Sample::new();
    sample.push(StmtKind::Release(sample.view.object));
    let first = sample.element(Expr::index(1));
    assert_eq!(sample.run(first), Err(Fault::NoStorage));
}

#[test]
fn division_by_zero_traps() {
    assert_eq!(evaluate(|s| Expr::index(7) / (s.element(Expr::index(1)) - 1)), Err(Fault::Division));
}

#[test]
fn arithmetic_wraps_except_in_a_subscript() {
    let wrapping = |s: &Sample| s.element(Expr::index(4)).convert(Scalar::I8) * 65;
    assert_eq!(evaluate(wrapping), Ok(vec![4]));
    assert_eq!(evaluate(|s| s.element(wrapping(s))), Err(Fault::Inexact));
}

#[test]
fn a_parallel_loop_may_not_carry_a_dependence() {
    let recurrence = |parallel| {
        let mut sample = Sample::new();
        sample.store_in_loop(2, parallel, |s, i| s.element(i - 1) * 2);
        let last = sample.element(Expr::index(5));
        sample.run(last)
    };
    assert_eq!(recurrence(false), Ok(vec![16]));
    assert!(matches!(recurrence(true), Err(Fault::BrokenRule(_))));
}

#[test]
fn an_endless_loop_runs_out_of_fuel() {
    let mut sample = Sample::new();
    sample.push(StmtKind::While { head: Vec::new(), condition: Expr::bool(true), body: Vec::new() });
    assert_eq!(sample.run(Expr::index(0)), Err(Fault::Exhausted));
}

#[test]
fn the_verifier_names_each_broken_rule() {
    let counter = VarId(0);
    let real = Expr::real(Scalar::F64, 1.0);
    let sample = Sample::new();
    let cases = [
        (StmtKind::Assign(counter, Expr::index(0)), "a counter is assigned"),
        (StmtKind::Reserve(sample.view.object, sample.locals.read(counter)), "a counter is read outside its loop"),
        (StmtKind::Goto(LabelId(0)), "no enclosing list holds the label"),
        (StmtKind::Store(sample.at(Expr::index(1), Lanes::ONE), real.clone()), "the value is f64, not i64"),
        (StmtKind::Store(sample.at(real.clone(), Lanes::ONE), Expr::index(1)), "a subscript is not an integer"),
        (StmtKind::Return(vec![&real + Expr::index(1)]), "Add cannot make f64 from (f64, i64)"),
    ];
    for (stmt, expected) in cases {
        let mut sample = Sample::new();
        sample.push(stmt);
        let fault = verify(&sample.finish(Expr::index(0))).unwrap_err();
        assert!(fault.starts_with(expected), "{fault}");
    }
}

#[test]
fn a_procedure_prints_its_views_once() {
    let mut sample = Sample::new();
    sample.store_in_loop(2, false, |s, i| (s.element(i + -1) + 1) * 2);
    let tail = Expr::load(Access { mask: active(2), ..sample.at(Expr::index(4), SCALABLE) });
    let expected = "\
procedure f @f() -> i64x2s
  var i64: i, i.1
  object a [scratch]
  view a(5 from 1 by 8) of 8 bytes at &a [i64]
  reserve a, 40
  for i = 1 to 5 [parallel]
    a(i) = i
  end for
  for i.1 = 2 to 5
    a(i.1) = (a(i.1 - 1) + 1) * 2
  end for
  return a(4):i64x2s{activelanes.boolx2s(0, 2)}
end procedure
";
    assert_eq!(sample.finish(tail).to_string(), expected);
}

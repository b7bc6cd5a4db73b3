//! The instructions that the operations which matter for speed or safety become.

use fhoist_dialects::loops::{Access, Comparison, Expr, Lanes, Loop, MathFunction, Module, Op, Scalar, StmtKind, Type};

use super::{Sample, native, runnable, text};
use crate::backend::Stage;
use crate::testing::{options, stmt};
use crate::{Options, Pass};

const SCALABLE: Lanes = Lanes { count: 4, scalable: true };

fn storing(value: impl FnOnce(&Sample) -> Expr) -> Module {
    let sample = Sample::new();
    let body = vec![sample.store(1024, value(&sample))];
    sample.draft.finish(body)
}

#[track_caller]
fn check(module: &Module, options: &Options, present: &[&str], absent: &[&str]) {
    let assembly = text(module, options, Stage::Asm);
    present.iter().for_each(|word| assert!(assembly.contains(word), "no {word} in {assembly}"));
    absent.iter().for_each(|word| assert!(!assembly.contains(word), "{word} in {assembly}"));
}

#[test]
fn a_fence_keeps_a_product_and_a_sum_apart() {
    for (triple, cpu, fused, lanes) in [
        ("x86_64", "x86-64-v3", "vfmadd", Lanes::ONE),
        ("x86_64", "x86-64-v3", "vfmadd", Lanes::fixed(16)),
        ("aarch64", "generic", "fmadd", Lanes::ONE),
        ("aarch64", "neoverse-v1", "fmla", Lanes::fixed(4)),
        ("aarch64", "neoverse-v1", "fmad", SCALABLE),
    ] {
        let mut options = options(triple, cpu);
        let sum = |fence: fn(Expr) -> Expr| {
            storing(|sample| {
                let [a, b, c] = [0, 256, 512].map(|start| sample.load(start, Scalar::F32.with(lanes)));
                fence(a * b) + c
            })
        };
        check(&sum(|product| product), &options, &[], &[fused]);
        options.floats.contract = true;
        check(&sum(|product| product), &options, &[fused], &[]);
        check(&sum(|product| product.unary(Op::Fence)), &options, &[], &["fmad", "fmla"]);
    }
}

fn tail(ty: Type) -> Module {
    storing(|sample| {
        let bounds = [0, 8].map(|start| sample.load(start, Scalar::I64));
        let mask = Some(Expr::op(Op::ActiveLanes, Scalar::Bool.with(ty.lanes), bounds));
        Expr::load(Access { mask, ..sample.element(64, Expr::index(0), ty) })
    })
}

#[test]
fn a_tail_is_one_masked_load_of_full_width() {
    let eight = Scalar::F64.with(Lanes::fixed(8));
    check(&tail(eight), &options("x86_64", "skylake-avx512"), &["kmov", "%zmm0 {%k1}"], &["vpcmp", "ymm"]);
    check(
        &tail(Scalar::F32.with(Lanes::fixed(8))),
        &options("x86_64", "x86-64-v3"),
        &["vpcmpgtd", "maskmov"],
        &["\tj"],
    );
    check(&tail(Scalar::F32.with(SCALABLE)), &options("aarch64", "neoverse-v1"), &["whilelo", "ld1w"], &["\tcmp"]);
}

#[test]
fn a_gather_is_one_base_and_the_subscripts_as_they_were_loaded() {
    let gather = |lanes| {
        storing(|sample| {
            let subscripts = sample.load(0, Scalar::I32.with(lanes)) - sample.load(512, Scalar::I32).splat(lanes) + 1;
            Expr::load(sample.element(2048, subscripts, Scalar::F32.with(lanes)))
        })
    };
    check(
        &gather(Lanes::fixed(16)),
        &options("x86_64", "skylake-avx512"),
        &["vgatherdps"],
        &["vpadd", "vpsub", "vpmovsx"],
    );
    check(&gather(SCALABLE), &options("aarch64", "neoverse-v1"), &[".s, sxtw #2]"], &["add\tz", "sub\tz", "unpk"]);
}

#[test]
fn vector_math_takes_the_widest_form_only_if_it_is_asked_for() {
    let module = storing(|sample| sample.load(0, Scalar::F64.with(Lanes::fixed(8))).unary(Op::Math(MathFunction::Exp)));
    for (cpu, name) in [("x86-64", "_ZGVbN2v_exp"), ("x86-64-v3", "_ZGVdN4v_exp"), ("x86-64-v4", "_ZGVeN8v_exp")] {
        let mut options = options("x86_64", cpu);
        check(&module, &options, &["\texp@PLT"], &["_ZGV"]);
        options.floats.library = crate::MathLibrary::Libmvec;
        check(&module, &options, &[name], &["\texp@PLT"]);
    }
}

#[test]
fn an_operation_that_may_trap_stays_behind_its_test() {
    let mut sample = Sample::new();
    let (x, var) = (sample.load(0, Scalar::F64), sample.draft.locals.new_var("y", Scalar::F64));
    let condition = x.compare(Comparison::Lt, &sample.load(8, Scalar::F64));
    let guarded = StmtKind::If { condition, then: vec![stmt(StmtKind::Assign(var, &x * &x))], otherwise: Vec::new() };
    let body = vec![stmt(StmtKind::Assign(var, x)), stmt(guarded), sample.store(16, sample.draft.locals.read(var))];
    let (module, mut options) = (sample.draft.finish(body), options("x86_64", "x86-64-v3"));
    check(&module, &options, &["\tj"], &["vblendv"]);
    options.floats.ignores_exceptions = true;
    check(&module, &options, &["vblendv"], &["\tj"]);
}

#[test]
fn llvm_vectorizes_only_the_loops_that_are_left_to_it() {
    let doubling = |scheduled| {
        let mut sample = Sample::new();
        let counter = sample.draft.locals.new_var("i", Scalar::I64);
        let mut inner = Loop::new(counter, Expr::index(0), sample.load(0, Scalar::I64), Vec::new());
        let element = sample.element(8, inner.index(), Scalar::F64);
        inner.body.push(stmt(StmtKind::Store(element.clone(), Expr::load(element) * 3)));
        (inner.hints.scheduled, inner.hints.parallel) = (scheduled, true);
        sample.draft.finish(vec![stmt(StmtKind::Loop(inner))])
    };
    let mut options = options("x86_64", "x86-64-v3");
    check(&doubling(false), &options, &["vmulpd"], &[]);
    assert_eq!(text(&doubling(true), &options, Stage::Asm).matches("vmul").count(), 1);
    let code = text(&doubling(true), &options, Stage::Llvm);
    assert!(code.matches("!llvm.access.group").count() == 2 && code.contains("parallel_accesses"), "{code}");
    options.disabled.insert(Pass::Vectorize);
    check(&doubling(false), &options, &["vmulsd"], &["vmulpd"]);
}

#[test]
fn prefetches_and_streaming_stores_reach_the_machine() {
    for ty in [Scalar::F64.with(Lanes::fixed(4)), Scalar::F32.with(Lanes::fixed(16)), Scalar::I32.with(Lanes::fixed(8))]
    {
        let sample = Sample::new();
        let target = sample.element(64, Expr::index(0), ty);
        let ahead = StmtKind::Prefetch(sample.element(0, sample.load(0, Scalar::I64), Scalar::F64));
        let store = |streams| vec![stmt(StmtKind::Store(Access { streams, ..target.clone() }, sample.load(0, ty) * 3))];
        let condition = sample.load(8, Scalar::I64).compare(Comparison::Gt, &Expr::index(0));
        let either = StmtKind::If { condition, then: store(true), otherwise: store(false) };
        let body = [ahead, either, StmtKind::StoreFence].map(stmt);
        let module = sample.draft.finish(body.into());
        check(&module, &options("x86_64", "znver4"), &["prefetcht0", "vmovnt", "sfence"], &["movnti", "movntsd"]);
        check(&module, &options("aarch64", "generic"), &["pldl1keep"], &[]);
    }
}

#[test]
fn wide_vectors_are_spilled_to_aligned_slots() {
    let module = storing(|sample| {
        let x = sample.load(0, Scalar::F64.with(Lanes::fixed(8)));
        x.unary(Op::Math(MathFunction::Exp)) + x
    });
    let mut options = options("x86_64", "x86-64-v4");
    options.floats.library = crate::MathLibrary::Libmvec;
    check(&module, &options, &["andq\t$-64, %rsp"], &[]);
}

#[test]
fn a_strided_loop_multiplies_nothing() {
    let mut sample = Sample::new();
    let counter = sample.draft.locals.new_var("i", Scalar::I64);
    let [last, stride] =
        [0, 8].map(|start| (sample.draft.locals.new_var("n", Scalar::I64), sample.load(start, Scalar::I64)));
    let mut inner = Loop::new(counter, Expr::index(0), sample.draft.locals.read(last.0), Vec::new());
    let element = sample.element(16, inner.index() * sample.draft.locals.read(stride.0), Scalar::I64);
    inner.body.push(stmt(StmtKind::Store(element, inner.index() + 7)));
    inner.hints.scheduled = true;
    let body = [StmtKind::Assign(last.0, last.1), StmtKind::Assign(stride.0, stride.1), StmtKind::Loop(inner)];
    let module = sample.draft.finish(body.map(stmt).into());
    for options in runnable() {
        assert_eq!(native(&module, &options, &[2, 3, 0, 0, 0, 0, 0, 0, 0]), [2, 3, 7, 0, 0, 8, 0, 0, 9]);
    }
    let assembly = text(&module, &options("x86_64", "x86-64-v3"), Stage::Asm);
    let (_, from_the_loop) = assembly.split_once("Inner Loop Header").unwrap();
    assert!(!from_the_loop.contains("imul"), "{assembly}");
}

#[test]
fn a_huge_block_is_spared_the_quadratic_passes() {
    let sums = |count: i64| {
        let sample = Sample::new();
        let body = (0..count).map(|place| sample.store(8 * place, sample.load(8 * place, Scalar::F64) + 1)).collect();
        text(&sample.draft.finish(body), &options("x86_64", "x86-64-v3"), Stage::Llvm)
    };
    assert!(sums(8).contains("x double>"));
    assert!(!sums(600).contains("x double>"));
}

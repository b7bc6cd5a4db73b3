//! Every operation and kind of access, on scalars and on vectors of several lengths.

use fhoist_dialects::loops::{
    Access, Comparison, Expr, Lanes, MathFunction, Module, Op, Reduction, Scalar, Stmt, StmtKind, Type,
};

use super::{Sample, interpreted, native, runnable, text};
use crate::backend::Stage;
use crate::testing::{options, stmt};

/// The bytes for one operand or result.
const SLOT: i64 = 256;
const INPUTS: i64 = 2;

/// Small integers of both signs, from the inputs.
fn operand(sample: &Sample, number: i64, ty: Type) -> Expr {
    let value = sample.load(number * SLOT, Scalar::I8.with(ty.lanes)).convert(ty.scalar);
    if ty.scalar.is_real() { value / 4 } else { value }
}

fn lane_by_lane(a: &Expr, b: &Expr) -> Vec<Expr> {
    let (ty, one) = (a.ty(), Expr::number(a.ty(), 1));
    let (less, positive) = (a.compare(Comparison::Lt, b), b.compare(Comparison::Gt, &one));
    let divisor = b.compare(Comparison::Eq, &Expr::number(ty, 0)).select(&one, b);
    let mut results = vec![a + b, a - b, a * b, a / &divisor, a.min(b), a.max(b), less.select(a, b)];
    results.extend([Op::Neg, Op::Abs, Op::Fence].map(|op| a.unary(op)));
    results.extend([Scalar::I16, Scalar::I64, Scalar::F32, Scalar::F64].map(|scalar| a.convert(scalar)));
    let comparisons = [Comparison::Eq, Comparison::Ne, Comparison::Le, Comparison::Ge].map(|how| a.compare(how, b));
    let conditions = [less.and(&positive), less.or(&positive), less.binary(Op::Xor, &positive), less.not()];
    results.extend(comparisons.iter().chain(&conditions).map(|condition| condition.convert(ty.scalar)));
    if ty.scalar.is_real() {
        results.extend([Op::Floor, Op::Ceil, Op::Trunc, Op::Round].map(|op| a.unary(op)));
        results.extend([a.unary(Op::Abs).unary(Op::Sqrt), a.binary(Op::CopySign, b)]);
        let exact = (!ty.lanes.scalable).then(|| a.binary(Op::Math(MathFunction::Fmod), &divisor));
        return results.into_iter().chain(exact).collect();
    }
    let distance = b.and(&Expr::number(ty, 7));
    results.extend([a % &divisor, a.and(b), a.or(b), a.binary(Op::Xor, b)]);
    results.extend([Op::Not, Op::PopCount, Op::LeadingZeros, Op::TrailingZeros].map(|op| a.unary(op)));
    results.extend([Op::ShiftLeft, Op::ShiftRightLogical, Op::ShiftRightArithmetic].map(|op| a.binary(op, &distance)));
    results
        .extend((ty.scalar < Scalar::I64).then(|| Expr::op(Op::ZeroExtend, Scalar::I64.with(ty.lanes), [a.clone()])));
    results
}

fn across_lanes(sample: &Sample, a: &Expr, b: &Expr) -> Vec<Expr> {
    let (ty, count) = (a.ty(), a.ty().lanes.count);
    let start = operand(sample, 1, ty.scalar.into());
    let reduce =
        |how, start: &Expr, vector: &Expr| Expr::op(Op::Reduce(how), start.ty(), [start.clone(), vector.clone()]);
    let any = reduce(Reduction::Or, &Expr::bool(false), &a.compare(Comparison::Eq, b));
    let lane = Expr::op(Op::Extract, ty.scalar, [a.clone(), Expr::index(1)]);
    let iota = Expr::op(Op::Iota, Scalar::I32.with(ty.lanes), []);
    let mut results = vec![start.splat(ty.lanes), a.unary(Op::Reverse), lane, iota, any.select(a, b)];
    results.extend([Reduction::Add, Reduction::Min, Reduction::Max].map(|how| reduce(how, &start, a)));
    // The first input is 3, and is not known when the sample is compiled.
    let first = sample.load(0, Scalar::I8).convert(Scalar::I64);
    let active = |end| Expr::op(Op::ActiveLanes, Scalar::Bool.with(ty.lanes), [first.clone(), Expr::index(end)]);
    results.extend([0, 3, 4, 2 + i64::from(count), 1 << 40].map(|end| active(end).select(a, b)));
    if !ty.lanes.scalable {
        let picks = (0..count).map(|lane| (3 * lane + 1) % (2 * count)).collect();
        results.push(Expr::op(Op::Shuffle(picks), ty, [a.clone(), b.clone()]));
        results.push(Expr::op(Op::Concat, ty.scalar.with(Lanes::fixed(3)), [start.clone(), &start + 1, &start + 2]));
        let joined = Expr::op(Op::Concat, ty.scalar.with(Lanes::fixed(3 * count)), [a.clone(), b.clone(), a + b]);
        results.push(Expr::op(Op::Shuffle((0..count).map(|lane| 3 * lane + 2).collect()), ty, [joined]));
        results.push(reduce(Reduction::Mul, &start, a));
    }
    results
}

/// Masked, gathered and scattered accesses. They copy from the slot at `from` to the slots after it.
fn accesses(sample: &Sample, a: &Expr, b: &Expr, from: i64) -> Vec<Stmt> {
    let (ty, mask) = (a.ty(), a.compare(Comparison::Lt, b));
    let repeating = operand(sample, 1, Scalar::I32.with(ty.lanes)).and(&Expr::number(Scalar::I32.with(ty.lanes), 7));
    let backwards = Expr::index(31).splat(ty.lanes) - Expr::op(Op::Iota, Scalar::I64.with(ty.lanes), []);
    let indices = [Expr::index(1), &repeating + 2, &repeating * 3, backwards];
    let forms = indices.iter().flat_map(|index| [(index, None), (index, Some(&mask))]);
    let copies = forms.zip((from + SLOT..).step_by(2 * SLOT as usize)).flat_map(|((index, mask), to)| {
        let at = |start| Access { mask: mask.cloned(), ..sample.element(start, index.clone(), ty) };
        [sample.store(to, Expr::load(at(from))), stmt(StmtKind::Store(at(to + SLOT), a.clone()))]
    });
    std::iter::once(sample.store(from, a + b)).chain(copies).collect()
}

fn everything(ty: Type) -> Module {
    let sample = Sample::new();
    let (a, b) = (operand(&sample, 0, ty), operand(&sample, 1, ty));
    let mut results = lane_by_lane(&a, &b);
    let mut body = Vec::new();
    if ty.is_vector() {
        results.extend(across_lanes(&sample, &a, &b));
        body = accesses(&sample, &a, &b, (INPUTS + results.len() as i64) * SLOT);
    }
    body.extend(results.into_iter().zip(INPUTS..).map(|(result, slot)| sample.store(slot * SLOT, result)));
    sample.draft.finish(body)
}

#[test]
fn every_operation_agrees_with_the_interpreter() {
    let mut buffer = vec![0; 100 * SLOT as usize / 8];
    let word = |number: u64| {
        u64::from_le_bytes(
            std::array::from_fn(|byte| ((8 * number + byte as u64).pow(3) % 23) as u8)
                .map(|byte| byte.wrapping_sub(11)),
        )
    };
    buffer.iter_mut().zip(0..(INPUTS * SLOT / 8) as u64).for_each(|(place, number)| *place = word(number));
    buffer[0] = buffer[0] & !0xff | 3;
    let types =
        [(Scalar::I8, 16), (Scalar::I32, 1), (Scalar::I32, 8), (Scalar::I64, 3), (Scalar::F32, 1), (Scalar::F32, 4)];
    for (scalar, count) in types.into_iter().chain([(Scalar::F64, 1), (Scalar::F64, 2), (Scalar::F64, 16)]) {
        let module = everything(scalar.with(Lanes::fixed(count)));
        let expected = interpreted(&module, &buffer);
        for options in runnable() {
            let found = native(&module, &options, &buffer);
            let wrong = found.iter().zip(&expected).position(|(found, expected)| found != expected);
            let slot = wrong.map(|word| 8 * word as i64 / SLOT - INPUTS);
            assert_eq!(slot, None, "{count} of {scalar} on {} at {:?}", options.target.cpu, options.level);
        }
    }
}

#[test]
fn every_operation_compiles_for_aarch64() {
    for (scalar, count) in [(Scalar::I32, 2), (Scalar::I64, 4), (Scalar::F32, 4), (Scalar::F64, 2), (Scalar::F64, 8)] {
        let scalable = everything(scalar.with(Lanes { count, scalable: true }));
        assert!(text(&scalable, &options("aarch64", "neoverse-v1"), Stage::Asm).contains("whilelo"));
        let fixed = everything(scalar.with(Lanes::fixed(count)));
        assert!(text(&fixed, &options("aarch64", "generic"), Stage::Asm).contains("\tv0."));
    }
}

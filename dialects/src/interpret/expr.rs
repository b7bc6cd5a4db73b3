//! Evaluation of expressions.

use super::stmt::Frame;
use super::{Fault, Value, lane};
use crate::loops::{Expr, ExprKind, Op, Reduction, Scalar, Type};

impl Frame<'_, '_> {
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Result<Value, Fault> {
        match expr.kind() {
            ExprKind::Var(var) => Ok(self.vars[var.0 as usize].clone()),
            ExprKind::Load(access) if expr.ty().is_vector() => self.load_vector(access),
            ExprKind::Op(op, operands) if expr.ty().is_vector() => self.operation(op, expr.ty(), operands),
            _ => self.scalar(expr).map(Value::Scalar),
        }
    }

    /// Most of a run is spent on scalars, so they have a path that builds no `Value`.
    pub(super) fn scalar(&mut self, expr: &Expr) -> Result<u64, Fault> {
        match expr.kind() {
            ExprKind::Int(value) => Ok(*value as u64),
            ExprKind::Real(bits) => Ok(lane::from_real(expr.scalar(), f64::from_bits(*bits))),
            ExprKind::Var(var) => Ok(self.vars[var.0 as usize].bits()),
            ExprKind::Address(object) => Ok(self.objects[object.0 as usize]),
            ExprKind::Procedure(symbol) => self.machine.address_of(symbol),
            ExprKind::Load(access) => self.load_scalar(access),
            ExprKind::Op(op, operands) if works_lane_by_lane(op) => {
                let left = self.scalar(&operands[0])?;
                let right = if operands.len() == 2 { self.scalar(&operands[1])? } else { 0 };
                self.apply(op, operands[0].scalar(), expr.scalar(), left, right)
            }
            ExprKind::Op(op, operands) => Ok(self.operation(op, expr.ty(), operands)?.bits()),
        }
    }

    pub(super) fn integer(&mut self, expr: &Expr) -> Result<i64, Fault> {
        Ok(self.scalar(expr)? as i64)
    }

    /// Evaluates one lane of a subscript or a loop bound, whose arithmetic must not wrap.
    pub(super) fn exact(&mut self, expr: &Expr, lane: usize) -> Result<i64, Fault> {
        let result = match expr.as_op() {
            Some((Op::Add, [left, right])) => self.exact(left, lane)?.checked_add(self.exact(right, lane)?),
            Some((Op::Sub, [left, right])) => self.exact(left, lane)?.checked_sub(self.exact(right, lane)?),
            Some((Op::Mul, [left, right])) => self.exact(left, lane)?.checked_mul(self.exact(right, lane)?),
            Some((Op::Neg, [value])) => self.exact(value, lane)?.checked_neg(),
            Some((Op::Convert, [value])) if value.scalar().is_integer() => Some(self.exact(value, lane)?),
            Some((Op::Splat, [value])) => return self.integer(value),
            Some((Op::Iota, _)) => return Ok(lane as i64),
            _ if expr.ty().is_vector() => return Ok(self.evaluate(expr)?.lane(lane) as i64),
            _ => return self.integer(expr),
        };
        result.filter(|value| expr.scalar().wrap(*value) == *value).ok_or(Fault::Inexact)
    }

    pub(super) fn lanes(&self, ty: Type) -> usize {
        ty.lanes.count as usize * if ty.lanes.scalable { self.machine.settings.vscale as usize } else { 1 }
    }

    fn operation(&mut self, op: &Op, ty: Type, operands: &[Expr]) -> Result<Value, Fault> {
        if !works_lane_by_lane(op) {
            let values: Vec<_> = operands.iter().map(|operand| self.evaluate(operand)).collect::<Result<_, _>>()?;
            return self.across_lanes(op, ty, operands, &values);
        }
        let left = self.evaluate(&operands[0])?;
        let right = if operands.len() == 2 { self.evaluate(&operands[1])? } else { Value::Scalar(0) };
        let from = operands[0].scalar();
        Value::from_fn(self.lanes(ty), |lane| self.apply(op, from, ty.scalar, left.lane(lane), right.lane(lane)))
    }

    fn apply(&mut self, op: &Op, from: Scalar, to: Scalar, left: u64, right: u64) -> Result<u64, Fault> {
        let result = lane::apply(op, from, to, left, right)?;
        self.machine.raised.record(op, from, to, [left, right], result);
        Ok(result)
    }

    fn across_lanes(&mut self, op: &Op, ty: Type, operands: &[Expr], values: &[Value]) -> Result<Value, Fault> {
        let count = self.lanes(ty);
        let joined = || values.iter().flat_map(Value::lanes).copied().collect::<Vec<_>>();
        let each = |lane: &dyn Fn(usize) -> u64| Value::from_fn(count, |index| Ok(lane(index)));
        match (op, values) {
            (Op::Select, [test, then, otherwise]) => {
                each(&|l| if test.lane(l) != 0 { then } else { otherwise }.lane(l))
            }
            (Op::MulAdd, [a, b, c]) => each(&|l| lane::mul_add(ty.scalar, [a, b, c].map(|value| value.lane(l)))),
            (Op::Lookup(table), [index]) => {
                each(&|l| lane::from_real(ty.scalar, f64::from_bits(table[index.lane(l) as usize % table.len()])))
            }
            (Op::VScale, []) => Ok(Value::Scalar(self.machine.settings.vscale.into())),
            (Op::Splat, [value]) => each(&|_| value.bits()),
            (Op::Iota, []) => each(&|l| lane::normalize(ty.scalar, l as u64)),
            (Op::ActiveLanes, [first, end]) if (first.bits() | end.bits()) as i64 >= 0 => {
                each(&|l| (first.bits() + (l as u64) < end.bits()).into())
            }
            (Op::ActiveLanes, _) => Err(Fault::BrokenRule("a bound of the active lanes is negative")),
            (Op::Extract, [vector, lane]) => match vector.lanes().get(lane.bits() as usize) {
                Some(bits) => Ok(Value::Scalar(*bits)),
                None => Err(Fault::BrokenRule("the lane to extract does not exist")),
            },
            (Op::Concat, _) => Ok(Value::Vector(joined())),
            (Op::Shuffle(picks), _) => {
                let lanes = joined();
                each(&|l| lanes[usize::from(picks[l])])
            }
            (Op::Compress, [vector, chosen]) => {
                let kept: Vec<_> = (0..count).filter(|&l| chosen.lane(l) != 0).map(|l| vector.lane(l)).collect();
                each(&|l| kept.get(l).copied().unwrap_or(0))
            }
            (Op::Even | Op::Odd, [vector]) => each(&|l| vector.lane(2 * l + usize::from(*op == Op::Odd))),
            (Op::Zip, _) => each(&|l| values[l % 2].lane(l / 2)),
            (Op::Reverse, [vector]) => each(&|l| vector.lane(count - 1 - l)),
            (Op::Reduce(reduction), [start, vector]) => {
                reduce(*reduction, ty.scalar, start.bits(), vector.lanes(), self)
            }
            (Op::Bitcast, [value]) => bitcast(operands[0].scalar(), value.lanes(), ty.scalar, count),
            _ => unreachable!("the verifier refuses {op:?} on {} operands", values.len()),
        }
    }
}

fn works_lane_by_lane(op: &Op) -> bool {
    use Op::{ActiveLanes, Bitcast, Compress, Concat, Extract, Iota, Reduce, Reverse, Select, Shuffle, Splat, VScale};
    !matches!(
        op,
        Select
            | Op::MulAdd
            | Op::Lookup(_)
            | Bitcast
            | VScale
            | Splat
            | Iota
            | ActiveLanes
            | Extract
            | Concat
            | Shuffle(_)
            | Reverse
            | Op::Even
            | Op::Odd
            | Op::Zip
            | Compress
            | Reduce(_)
    )
}

fn reduce(reduction: Reduction, scalar: Scalar, start: u64, lanes: &[u64], frame: &mut Frame) -> Result<Value, Fault> {
    let op = match reduction {
        Reduction::Add => Op::Add,
        Reduction::Mul => Op::Mul,
        Reduction::Min => Op::Min,
        Reduction::Max => Op::Max,
        Reduction::And => Op::And,
        Reduction::Or => Op::Or,
        Reduction::Xor => Op::Xor,
    };
    let fold = |total, lane: &u64| {
        if matches!(op, Op::Min | Op::Max) && lane::is_nan(scalar, *lane) {
            return Err(Fault::BrokenRule("a minimum or maximum over lanes meets a NaN"));
        }
        frame.apply(&op, scalar, scalar, total, *lane)
    };
    lanes.iter().try_fold(start, fold).map(Value::Scalar)
}

/// Lane 0 has the lowest bits, and a condition is one bit.
fn bitcast(from: Scalar, lanes: &[u64], to: Scalar, count: usize) -> Result<Value, Fault> {
    let width = |scalar: Scalar| if scalar == Scalar::Bool { 1 } else { 8 * scalar.bytes() as usize };
    let bit = |index: usize| lanes[index / width(from)] >> (index % width(from)) & 1;
    Value::from_fn(count, |lane| {
        Ok(lane::normalize(to, (0..width(to)).map(|place| bit(lane * width(to) + place) << place).sum()))
    })
}

//! Emission of expressions.

use fhoist_dialects::fir::{Arithmetic, Bounds, Overflow, RealFlags, Value, ValueId};
use fhoist_dialects::loops::{Expr, ExprKind, ObjectId, Op, Scalar, Storage, Type};

use super::procedure::Emitter;
use crate::VectorIsa;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn value(&mut self, expr: &Expr) -> Value<'c> {
        self.once(expr, false, |this| match expr.kind() {
            ExprKind::Int(_) if expr.scalar() == Scalar::Ptr => this.builder.zero(Scalar::Ptr),
            ExprKind::Int(value) => this.builder.int(expr.ty(), *value),
            ExprKind::Real(bits) => this.builder.real(expr.scalar(), f64::from_bits(*bits)),
            ExprKind::Var(var) => this.read(*var),
            ExprKind::Address(object) => this.object_address(*object),
            ExprKind::Procedure(symbol) => this.unit.symbols.address(symbol),
            ExprKind::Load(access) => this.load(access),
            ExprKind::Op(Op::Math(function), operands) => this.math(*function, expr, operands),
            ExprKind::Op(Op::Modulo, operands) => this.value(&operands[0].modulo_by_remainder(&operands[1])),
            ExprKind::Op(op, operands) => match this.respelled(expr) {
                Some(other) => this.value(&other),
                None => this.multiply_add(expr).unwrap_or_else(|| {
                    let operands: Vec<_> = operands.iter().map(|operand| this.value(operand)).collect();
                    this.operation(op, expr.ty(), &operands)
                }),
            },
        })
    }

    /// A subscript or a loop bound. `nsw` marks the arithmetic that Fortran requires to be exact, which is what allows
    /// the lowering of offsets to see through it.
    pub(super) fn exact(&mut self, expr: &Expr) -> Value<'c> {
        let builder = self.builder;
        let Some((op, operands)) = expr.as_op() else { return self.value(expr) };
        self.once(expr, true, |this| match (op, operands) {
            (Op::Add | Op::Sub | Op::Mul, [left, right]) => {
                let kind = arithmetic(op).expect("it is arithmetic");
                builder.integer(kind, this.exact(left), this.exact(right), Overflow::Never)
            }
            (Op::Neg, [value]) => {
                builder.integer(Arithmetic::Sub, builder.zero(expr.ty()), this.exact(value), Overflow::Never)
            }
            (Op::Convert, [value]) if value.scalar().is_integer() => {
                builder.resize(this.exact(value), expr.scalar(), Overflow::Never)
            }
            (Op::Splat, [value]) => builder.splat(this.exact(value), expr.ty().lanes),
            _ => this.value(expr),
        })
    }

    /// Expressions share their parts, and each part is emitted once in a statement.
    fn once(&mut self, expr: &Expr, exact: bool, emit: impl FnOnce(&mut Self) -> Value<'c>) -> Value<'c> {
        let has_lanes = !expr.ty().lanes.scalable || self.unit.options.target.vectors == VectorIsa::Sve;
        assert!(has_lanes, "the target has no scalable vectors");

        let key = (expr.clone(), exact);
        if let Some(known) = self.computed.get(&key) {
            return *known;
        }
        let value = emit(self);
        self.computed.insert(key, value);
        value
    }

    fn object_address(&self, object: ObjectId) -> Value<'c> {
        match self.procedure.locals[object].storage {
            Storage::Global(global) => self.builder.address_of(&self.unit.module[global].symbol),
            Storage::Scratch => self.scratch_address(object),
            _ => self.stack[object.0 as usize].expect("an indirect object has no address"),
        }
    }

    pub(super) fn operation(&self, op: &Op, ty: Type, operands: &[Value<'c>]) -> Value<'c> {
        let builder = self.builder;
        match (op, operands) {
            (Op::Compare(comparison), &[left, right]) => {
                builder.compare(*comparison, left, right, self.unit.real_flags())
            }
            (Op::Select, &[condition, then, otherwise]) => builder.select(condition, then, otherwise),
            (Op::Convert, &[value]) => match self.counter_types.get(&ValueId::of(value)) {
                Some(fits) if ty.scalar.is_integer() && *fits <= ty.scalar => {
                    builder.resize(value, ty.scalar, Overflow::Never)
                }
                _ => builder.convert(value, ty.scalar),
            },
            (Op::ZeroExtend, &[value]) => builder.zero_extend(value, ty.scalar),
            (Op::Bitcast, &[value]) => builder.bitcast(value, ty),
            (Op::Offset, &[pointer, bytes]) => builder.offset(pointer, bytes, Bounds::Anywhere),
            _ => self.across_lanes(op, ty, operands).unwrap_or_else(|| match ty.scalar {
                Scalar::F32 | Scalar::F64 => self.on_reals(op, ty, operands),
                _ => self.on_bits(op, ty, operands),
            }),
        }
    }

    fn on_bits(&self, op: &Op, ty: Type, operands: &[Value<'c>]) -> Value<'c> {
        let builder = self.builder;
        let intrinsic = |name, operands: &[Value<'c>]| builder.intrinsic(name, operands, ty, RealFlags::Strict);
        let never_poison = || builder.int(Scalar::Bool, 0);
        match (op, operands) {
            // Unlike `and` and `or`, a selection is not spoiled by a right operand that is poison.
            (Op::And, &[left, right]) if ty.scalar == Scalar::Bool => builder.select(left, right, builder.int(ty, 0)),
            (Op::Or, &[left, right]) if ty.scalar == Scalar::Bool => builder.select(left, builder.int(ty, 1), right),
            (_, &[left, right]) => builder.wrapping(arithmetic(op).expect("it is arithmetic"), left, right),
            (Op::Neg, &[value]) => builder.wrapping(Arithmetic::Sub, builder.zero(ty), value),
            (Op::Not, &[value]) => builder.wrapping(Arithmetic::Xor, value, builder.int(ty, -1)),
            (Op::Abs, &[value]) => intrinsic("llvm.abs", &[value, never_poison()]),
            (Op::PopCount, _) => intrinsic("llvm.ctpop", operands),
            (Op::LeadingZeros, &[value]) => intrinsic("llvm.ctlz", &[value, never_poison()]),
            (Op::TrailingZeros, &[value]) => intrinsic("llvm.cttz", &[value, never_poison()]),
            (Op::Fence, &[value]) => value,
            _ => unreachable!("{op:?} is not defined on {ty}"),
        }
    }

    fn on_reals(&self, op: &Op, ty: Type, operands: &[Value<'c>]) -> Value<'c> {
        let (builder, flags) = (self.builder, self.unit.real_flags());
        let intrinsic = |name| builder.intrinsic(name, operands, ty, flags);
        match (op, operands) {
            (Op::Neg, &[value]) => builder.negate_real(value, flags),
            (Op::Abs, _) => intrinsic("llvm.fabs"),
            (Op::MulAdd, _) => intrinsic("llvm.fma"),
            (Op::Sqrt, _) => intrinsic("llvm.sqrt"),
            (Op::CopySign, _) => intrinsic("llvm.copysign"),
            (Op::Floor, _) => intrinsic("llvm.floor"),
            (Op::Ceil, _) => intrinsic("llvm.ceil"),
            (Op::Trunc, _) => intrinsic("llvm.trunc"),
            (Op::Round, _) => intrinsic("llvm.round"),
            (Op::Fence, &[value]) if flags == RealFlags::Strict && !self.unit.is_in_routines => value,
            (Op::Fence, _) => builder.intrinsic("llvm.arithmetic.fence", operands, ty, RealFlags::Strict),
            (Op::Lookup(table), &[index]) => self.look_up(table, ty, index),
            (_, &[left, right]) => builder.floating(arithmetic(op).expect("it is arithmetic"), left, right, flags),
            _ => unreachable!("{op:?} is not defined on {ty}"),
        }
    }
}

fn arithmetic(op: &Op) -> Option<Arithmetic> {
    Some(match op {
        Op::Add => Arithmetic::Add,
        Op::Sub => Arithmetic::Sub,
        Op::Mul => Arithmetic::Mul,
        Op::Div => Arithmetic::Div,
        Op::Rem => Arithmetic::Rem,
        Op::Min => Arithmetic::Min,
        Op::Max => Arithmetic::Max,
        Op::And => Arithmetic::And,
        Op::Or => Arithmetic::Or,
        Op::Xor => Arithmetic::Xor,
        Op::ShiftLeft => Arithmetic::ShiftLeft,
        Op::ShiftRightLogical => Arithmetic::ShiftRightLogical,
        Op::ShiftRightArithmetic => Arithmetic::ShiftRightArithmetic,
        _ => return None,
    })
}

//! Constants, arithmetic, comparisons and conversions. All work lane by lane on vectors.

use melior::ir::attribute::{FloatAttribute, IntegerAttribute};
use melior::ir::{Attribute, ValueLike};

use super::builder::Named;
use super::{Builder, Definition, Value};
use crate::loops::{Comparison, Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    UnsignedDiv,
    Rem,
    Min,
    Max,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRightLogical,
    ShiftRightArithmetic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Wraps,
    /// The signed result fits its type: LLVM's `nsw`.
    Never,
}

/// What LLVM may assume of an operation on reals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RealFlags {
    Strict,
    NoNans,
    /// Some of the parts of `-ffast-math`.
    Fast {
        contract: bool,
        reorder: bool,
        approximate: bool,
        finite: bool,
    },
}

pub(super) const NO_SIGNED_WRAP: &str = "#arith.overflow<nsw>";

impl RealFlags {
    fn list(self) -> String {
        match self {
            Self::Strict => "none".into(),
            Self::NoNans => "nnan".into(),
            Self::Fast { contract, reorder, approximate, finite } => {
                let parts = [
                    (contract, "contract"),
                    (reorder, "reassoc, nsz"),
                    (approximate, "arcp, afn"),
                    (finite, "nnan, ninf"),
                ];
                Vec::from_iter(parts.into_iter().filter_map(|(is_allowed, names)| is_allowed.then_some(names)))
                    .join(", ")
            }
        }
    }
}

impl<'c> Builder<'c> {
    pub fn int(&self, ty: impl Into<Type>, value: i64) -> Value<'c> {
        let Type { scalar, lanes } = ty.into();
        let value = IntegerAttribute::new(self.ty(scalar), scalar.wrap(value)).into();
        self.splat(self.constant("arith.constant", self.ty(scalar), &[("value", value)]), lanes)
    }

    pub fn index(&self, value: i64) -> Value<'c> {
        self.int(Scalar::I64, value)
    }

    pub fn real(&self, scalar: Scalar, value: f64) -> Value<'c> {
        let value = FloatAttribute::new(self.context, self.ty(scalar), value).into();
        self.constant("arith.constant", self.ty(scalar), &[("value", value)])
    }

    pub fn zero(&self, ty: impl Into<Type>) -> Value<'c> {
        let ty = ty.into();
        if ty.scalar.is_integer() { self.int(ty, 0) } else { self.constant("llvm.mlir.zero", self.ty(ty), &[]) }
    }

    /// `overflow` concerns addition, subtraction and multiplication.
    pub fn integer(&self, operation: Arithmetic, left: Value<'c>, right: Value<'c>, overflow: Overflow) -> Value<'c> {
        let name = match operation {
            Arithmetic::Add => "arith.addi",
            Arithmetic::Sub => "arith.subi",
            Arithmetic::Mul => "arith.muli",
            Arithmetic::Div => "arith.divsi",
            Arithmetic::UnsignedDiv => "arith.divui",
            Arithmetic::Rem => "arith.remsi",
            Arithmetic::Min => "arith.minsi",
            Arithmetic::Max => "arith.maxsi",
            Arithmetic::And => "arith.andi",
            Arithmetic::Or => "arith.ori",
            Arithmetic::Xor => "arith.xori",
            Arithmetic::ShiftLeft => "arith.shli",
            Arithmetic::ShiftRightLogical => "arith.shrui",
            Arithmetic::ShiftRightArithmetic => "arith.shrsi",
        };
        self.pure(name, &[left, right], left.r#type(), self.overflow(overflow).as_slice())
    }

    pub fn wrapping(&self, operation: Arithmetic, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        self.integer(operation, left, right, Overflow::Wraps)
    }

    pub fn floating(&self, operation: Arithmetic, left: Value<'c>, right: Value<'c>, flags: RealFlags) -> Value<'c> {
        let name = match operation {
            Arithmetic::Add => "arith.addf",
            Arithmetic::Sub => "arith.subf",
            Arithmetic::Mul => "arith.mulf",
            Arithmetic::Div => "arith.divf",
            Arithmetic::Min | Arithmetic::Max => {
                let comparison = if operation == Arithmetic::Min { Comparison::Lt } else { Comparison::Gt };
                let operands = [self.compare(comparison, left, right, flags), left, right];
                return self.pure("llvm.select", &operands, left.r#type(), &[self.llvm_flags(flags)]);
            }
            _ => unreachable!("{operation:?} is not defined on reals"),
        };
        self.pure(name, &[left, right], left.r#type(), &[self.arith_flags(flags)])
    }

    pub fn negate_real(&self, value: Value<'c>, flags: RealFlags) -> Value<'c> {
        self.pure("arith.negf", &[value], value.r#type(), &[self.arith_flags(flags)])
    }

    /// Integers are compared as signed, and pointers as unsigned.
    pub fn compare(&self, comparison: Comparison, left: Value<'c>, right: Value<'c>, flags: RealFlags) -> Value<'c> {
        let ty = self.type_of(left);
        let result = self.ty(Scalar::Bool.with(ty.lanes));
        // The numbers of the predicates in MLIR's enumerations.
        let (signed, unsigned, real) = match comparison {
            Comparison::Eq => (0, 0, 1),
            Comparison::Ne => (1, 1, 13),
            Comparison::Lt => (2, 6, 4),
            Comparison::Le => (3, 7, 5),
            Comparison::Gt => (4, 8, 2),
            Comparison::Ge => (5, 9, 3),
        };
        let predicate = |number| ("predicate", self.number(number));
        match ty.scalar {
            Scalar::F32 | Scalar::F64 => {
                self.pure("arith.cmpf", &[left, right], result, &[predicate(real), self.arith_flags(flags)])
            }
            Scalar::Ptr => self.pure("llvm.icmp", &[left, right], result, &[predicate(unsigned)]),
            _ => self.pure("arith.cmpi", &[left, right], result, &[predicate(signed)]),
        }
    }

    pub fn select(&self, condition: Value<'c>, then: Value<'c>, otherwise: Value<'c>) -> Value<'c> {
        self.pure("llvm.select", &[condition, then, otherwise], then.r#type(), &[])
    }

    /// Sign-extends or truncates an integer.
    pub fn resize(&self, value: Value<'c>, to: Scalar, overflow: Overflow) -> Value<'c> {
        let from = self.type_of(value);
        let result = to.with(from.lanes);
        match self.definition(value) {
            _ if from.scalar == to => value,
            Definition::Constant(number) => self.int(result, number),
            Definition::Extension(narrow) => self.resize(narrow, to, overflow),
            _ if from.scalar < to => self.pure("arith.extsi", &[value], self.ty(result), &[]),
            _ => self.pure("arith.trunci", &[value], self.ty(result), self.overflow(overflow).as_slice()),
        }
    }

    pub fn zero_extend(&self, value: Value<'c>, to: Scalar) -> Value<'c> {
        self.cast("arith.extui", value, to)
    }

    /// Converts between numbers as signed, or from a condition.
    pub fn convert(&self, value: Value<'c>, to: Scalar) -> Value<'c> {
        match (self.type_of(value).scalar, to) {
            (from, to) if from == to => value,
            (Scalar::Bool, Scalar::F32 | Scalar::F64) => self.cast("arith.uitofp", value, to),
            (Scalar::Bool, _) => self.zero_extend(value, to),
            (Scalar::F32, Scalar::F64) => self.cast("arith.extf", value, to),
            (Scalar::F64, Scalar::F32) => self.cast("arith.truncf", value, to),
            // Out of range the result is only unspecified, where LLVM would make it poison.
            (Scalar::F32 | Scalar::F64, _) => self.cast("llvm.freeze", self.cast("arith.fptosi", value, to), to),
            (_, Scalar::F32 | Scalar::F64) => self.cast("arith.sitofp", value, to),
            _ => self.resize(value, to, Overflow::Wraps),
        }
    }

    pub fn bitcast(&self, value: Value<'c>, to: Type) -> Value<'c> {
        match (self.type_of(value), to.scalar) {
            (from, _) if from == to => value,
            (Type { scalar: Scalar::Ptr, .. }, _) => self.bitcast(self.cast("llvm.ptrtoint", value, Scalar::I64), to),
            (_, Scalar::Ptr) => {
                self.cast("llvm.inttoptr", self.bitcast(value, Scalar::I64.with(to.lanes)), Scalar::Ptr)
            }
            _ => self.pure("llvm.bitcast", &[value], self.ty(to), &[]),
        }
    }

    /// A call to an LLVM intrinsic that has no effects. LLVM adds the types to the name.
    pub fn intrinsic(&self, name: &str, operands: &[Value<'c>], result: Type, flags: RealFlags) -> Value<'c> {
        let [segments, bundles] = self.call_layout(operands);
        let attributes = [("intrin", self.text(name)), self.llvm_flags(flags), segments, bundles];
        self.pure("llvm.call_intrinsic", operands, self.ty(result), &attributes)
    }

    fn cast(&self, name: &'static str, value: Value<'c>, to: Scalar) -> Value<'c> {
        self.pure(name, &[value], self.ty(to.with(self.type_of(value).lanes)), &[])
    }

    fn overflow(&self, overflow: Overflow) -> Option<Named<'c>> {
        (overflow == Overflow::Never).then(|| ("overflowFlags", self.parsed(NO_SIGNED_WRAP)))
    }

    fn arith_flags(&self, flags: RealFlags) -> Named<'c> {
        ("fastmath", self.flags("arith", flags))
    }

    pub(super) fn llvm_flags(&self, flags: RealFlags) -> Named<'c> {
        ("fastmathFlags", self.flags("llvm", flags))
    }

    fn flags(&self, dialect: &str, flags: RealFlags) -> Attribute<'c> {
        self.parsed(&["#", dialect, ".fastmath<", &flags.list(), ">"].concat())
    }
}

//! Expressions. They have no side effects, evaluate all their operands, and are cheap to clone and compare.
//!
//! Only loads and integer division can trap. Integer arithmetic wraps, with one exception: the `Add`, `Sub`, `Mul`,
//! `Neg` and `Convert` nodes that lead directly to a subscript or a loop bound are exact, as Fortran requires.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHasher;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::{EnumString, IntoStaticStr};

use super::{Access, Lanes, ObjectId, Scalar, Type, VarId, fold::fold};

#[derive(Clone, Debug)]
pub struct Expr(Rc<Node>);

#[derive(Debug, PartialEq, Eq)]
struct Node {
    hash: u64,
    ty: Type,
    kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ExprKind {
    /// A scalar integer, a condition (0 or 1), or the null pointer (0).
    Int(i64),
    /// The bits of an `f64`; an `F32` constant is widened exactly.
    Real(u64),
    /// A variable that has not been assigned holds some ordinary value.
    Var(VarId),
    /// Where a stack, scratch or global object starts.
    Address(ObjectId),
    /// The address of the procedure with this symbol.
    Procedure(Rc<str>),
    Load(Access),
    Op(Op, Vec<Expr>),
}

/// An operation. Operands have the result's type and vectors work lane by lane, unless the variant says otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Hash, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Op {
    Add,
    Sub,
    Mul,
    /// On integers it rounds towards zero.
    Div,
    /// The integer remainder, with the sign of the dividend.
    #[strum(serialize = "mod")]
    Rem,
    /// The integer remainder, with the sign of the divisor.
    Modulo,
    Neg,
    Abs,
    /// `if a < b { a } else { b }`, for NaNs and signed zeros too.
    Min,
    /// `if a > b { a } else { b }`, for NaNs and signed zeros too.
    Max,
    /// Bitwise. On conditions, a false left operand decides the result even if the right one is unspecified.
    And,
    /// Bitwise. On conditions, a true left operand decides the result even if the right one is unspecified.
    Or,
    Xor,
    Not,
    /// The result of each shift is unspecified unless the distance is below the width.
    ShiftLeft,
    ShiftRightLogical,
    ShiftRightArithmetic,
    PopCount,
    LeadingZeros,
    TrailingZeros,
    /// Compares two operands of one type, integers as signed, and gives a condition.
    #[strum(disabled)]
    Compare(Comparison),
    /// `[condition, then, otherwise]`; the condition has the result's lanes or is a scalar.
    Select,
    /// Between numeric types, as signed, and from a condition to 0 or 1. Real to integer rounds towards zero, and is
    /// unspecified out of range.
    Convert,
    ZeroExtend,
    /// The same bits as another type of the same size.
    Bitcast,
    /// `[pointer, i64 bytes]`.
    Offset,
    /// `[a, b, c]`: `a·b + c`, rounded once.
    MulAdd,
    Sqrt,
    CopySign,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest whole number, halves away from zero.
    Round,
    /// Its operand, rounded: neither contraction nor reassociation reaches across it.
    Fence,
    /// A math function, from the library that the options name.
    #[strum(disabled)]
    Math(MathFunction),
    /// `[integer]`: the real at this index, modulo the table's length, which is a power of two. Entries are as in `Real`.
    #[strum(disabled)]
    Lookup(Rc<[u64]>),
    /// The `i64` factor of scalable vectors.
    VScale,
    /// A scalar in every lane.
    Splat,
    /// The integers 0, 1, 2, ….
    Iota,
    /// `[first, end]`, scalar `i64`s with `0 <= first` and `0 <= end`: lane `l` is true when `first + l < end`.
    ActiveLanes,
    /// `[vector, scalar integer]`: one lane, as a scalar.
    Extract,
    /// Scalars, or fixed vectors of one type, joined end to end.
    Concat,
    /// Picks lanes from one fixed vector, or from two of one type joined end to end.
    #[strum(disabled)]
    Shuffle(Rc<[u16]>),
    Reverse,
    /// The even lanes of a vector, fixed or scalable.
    Even,
    Odd,
    /// `[even, odd]`: the vector with these lanes.
    Zip,
    /// `[vector, conditions]`: the chosen lanes, moved to the front in order. The rest are zero.
    Compress,
    /// `[scalar start, vector]`: the lanes folded into the start.
    #[strum(disabled)]
    Reduce(Reduction),
}

/// Each is false when an operand is a NaN, except `Ne`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// Reals are added and multiplied in lane order, unless fast math is on. `Min` and `Max` never see a NaN in a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Reduction {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// A function of C's math library. As a string it is the name of the `double` form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum MathFunction {
    Exp,
    Log,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Pow,
    Hypot,
    Fmod,
    Erf,
    Erfc,
    Tgamma,
    Lgamma,
    J0,
    J1,
    Y0,
    Y1,
    /// The parts of `cexp` and `csqrt`, from the parts of their argument. They exist only as built-in functions.
    CexpReal,
    CexpImaginary,
    CsqrtReal,
    CsqrtImaginary,
}

impl MathFunction {
    pub fn arguments(self) -> usize {
        use MathFunction::*;
        match self {
            Atan2 | Pow | Hypot | Fmod | CexpReal | CexpImaginary | CsqrtReal | CsqrtImaginary => 2,
            _ => 1,
        }
    }
}

impl Expr {
    pub fn new(ty: impl Into<Type>, kind: ExprKind) -> Self {
        let ty = ty.into();
        let mut hasher = FxHasher::default();
        (ty, &kind).hash(&mut hasher);
        Self(Rc::new(Node { hash: hasher.finish(), ty, kind }))
    }

    /// Builds an operation, and folds it where its integer or condition operands allow.
    pub fn op(op: Op, ty: impl Into<Type>, operands: impl Into<Vec<Expr>>) -> Self {
        let (ty, operands) = (ty.into(), operands.into());
        fold(&op, ty, &operands).unwrap_or_else(|| Self::new(ty, ExprKind::Op(op, operands)))
    }

    pub fn int(scalar: Scalar, value: i64) -> Self {
        Self::new(scalar, ExprKind::Int(scalar.wrap(value)))
    }

    /// An `i64` constant.
    pub fn index(value: i64) -> Self {
        Self::int(Scalar::I64, value)
    }

    pub fn bool(value: bool) -> Self {
        Self::int(Scalar::Bool, value.into())
    }

    pub fn real(scalar: Scalar, value: f64) -> Self {
        let value = if scalar == Scalar::F32 { f64::from(value as f32) } else { value };
        Self::new(scalar, ExprKind::Real(value.to_bits()))
    }

    /// A small whole number in any type, vectors included.
    pub fn number(ty: impl Into<Type>, value: i64) -> Self {
        let Type { scalar, lanes } = ty.into();
        if scalar.is_real() { Self::real(scalar, value as f64) } else { Self::int(scalar, value) }.splat(lanes)
    }

    pub fn var(var: VarId, ty: impl Into<Type>) -> Self {
        Self::new(ty, ExprKind::Var(var))
    }

    pub fn address(object: ObjectId) -> Self {
        Self::new(Scalar::Ptr, ExprKind::Address(object))
    }

    pub fn load(access: Access) -> Self {
        Self::new(access.ty, ExprKind::Load(access))
    }

    pub fn ty(&self) -> Type {
        self.0.ty
    }

    pub fn scalar(&self) -> Scalar {
        self.0.ty.scalar
    }

    pub fn kind(&self) -> &ExprKind {
        &self.0.kind
    }

    /// A hash that is the same in every run, which gives expressions an order.
    pub fn fingerprint(&self) -> u64 {
        self.0.hash
    }

    pub fn as_int(&self) -> Option<i64> {
        if let ExprKind::Int(value) = self.kind() { Some(*value) } else { None }
    }

    pub fn as_var(&self) -> Option<VarId> {
        if let ExprKind::Var(var) = self.kind() { Some(*var) } else { None }
    }

    pub fn as_load(&self) -> Option<&Access> {
        if let ExprKind::Load(access) = self.kind() { Some(access) } else { None }
    }

    pub fn as_op(&self) -> Option<(&Op, &[Expr])> {
        if let ExprKind::Op(op, operands) = self.kind() { Some((op, operands)) } else { None }
    }

    pub fn unary(&self, op: Op) -> Self {
        Self::op(op, self.ty(), [self.clone()])
    }

    pub fn binary(&self, op: Op, right: &Self) -> Self {
        Self::op(op, self.ty(), [self.clone(), right.clone()])
    }

    pub fn compare(&self, comparison: Comparison, right: &Self) -> Self {
        Self::op(Op::Compare(comparison), Scalar::Bool.with(self.ty().lanes), [self.clone(), right.clone()])
    }

    pub fn and(&self, right: &Self) -> Self {
        self.binary(Op::And, right)
    }

    pub fn or(&self, right: &Self) -> Self {
        self.binary(Op::Or, right)
    }

    pub fn not(&self) -> Self {
        self.unary(Op::Not)
    }

    pub fn min(&self, right: &Self) -> Self {
        self.binary(Op::Min, right)
    }

    pub fn max(&self, right: &Self) -> Self {
        self.binary(Op::Max, right)
    }

    pub fn select(&self, then: &Self, otherwise: &Self) -> Self {
        Self::op(Op::Select, then.ty(), [self.clone(), then.clone(), otherwise.clone()])
    }

    pub fn convert(&self, scalar: Scalar) -> Self {
        Self::op(Op::Convert, scalar.with(self.ty().lanes), [self.clone()])
    }

    pub fn offset(&self, bytes: &Self) -> Self {
        self.binary(Op::Offset, bytes)
    }

    /// `Modulo` in terms of `Rem`.
    pub fn modulo_by_remainder(&self, divisor: &Self) -> Self {
        let (rest, zero) = (self % divisor, Self::number(self.ty(), 0));
        let [is_below, is_above] = [Comparison::Lt, Comparison::Gt].map(|side| rest.compare(side, &zero));
        let is_opposed = divisor.compare(Comparison::Gt, &zero).select(&is_below, &is_above);
        is_opposed.select(&(&rest + divisor), &rest)
    }

    /// This value with `lanes` lanes; one that has them already is returned as it is.
    pub fn splat(&self, lanes: Lanes) -> Self {
        if self.ty().lanes == lanes {
            self.clone()
        } else {
            Self::op(Op::Splat, self.scalar().with(lanes), [self.clone()])
        }
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Serialize for Expr {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.ty(), self.kind()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Expr {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <(Type, ExprKind)>::deserialize(deserializer).map(|(ty, kind)| Self::new(ty, kind))
    }
}

/// `a + b` for owned or borrowed expressions, and for a whole number on the right.
macro_rules! arithmetic {
    ($($name:ident $method:ident),*) => {$(
        arithmetic!(@for Expr, $name, $method);
        arithmetic!(@for &Expr, $name, $method);
    )*};
    (@for $left:ty, $name:ident, $method:ident) => {
        impl std::ops::$name<Expr> for $left {
            type Output = Expr;
            fn $method(self, right: Expr) -> Expr {
                self.binary(Op::$name, &right)
            }
        }
        impl std::ops::$name<&Expr> for $left {
            type Output = Expr;
            fn $method(self, right: &Expr) -> Expr {
                self.binary(Op::$name, right)
            }
        }
        impl std::ops::$name<i64> for $left {
            type Output = Expr;
            fn $method(self, right: i64) -> Expr {
                self.binary(Op::$name, &Expr::number(self.ty(), right))
            }
        }
    };
}

arithmetic!(Add add, Sub sub, Mul mul, Div div, Rem rem);

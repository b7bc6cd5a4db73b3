//! Writes a routine's statements from ordinary Rust arithmetic. Each operation gets a variable of its own.

use std::cell::{Cell, RefCell};

use fhoist_dialects::loops::{Comparison, Expr, Lanes, Locals, Op, Reduction, Scalar, Stmt, StmtKind, VarId};
use fhoist_frontend::Span;

pub(super) struct Kit {
    pub locals: RefCell<Locals>,
    pub body: RefCell<Vec<Stmt>>,
    pub lanes: Lanes,
    pub fuses: bool,
    /// Whether a common path may be up to 4 ULP off and raise what it likes, as fast math allows.
    pub is_rough: bool,
    /// What runs, and returns, as soon as a lane is rare. Without it, rare lanes go on with harmless values.
    pub escape: RefCell<Option<Vec<Stmt>>>,
    /// The lanes that have been admitted so far, where there is no escape.
    admitted: Cell<Option<VarId>>,
}

/// A real, an integer or a condition in each lane.
#[derive(Clone, Copy)]
pub(super) struct Value<'k> {
    pub kit: &'k Kit,
    pub var: VarId,
}

/// A value, or a constant that takes the type of the value beside it.
pub(super) trait Operand<'k>: Copy {
    fn beside(self, other: Value<'k>) -> Value<'k>;
}

impl<'k> Operand<'k> for Value<'k> {
    fn beside(self, _: Value<'k>) -> Value<'k> {
        self
    }
}

impl<'k> Operand<'k> for f64 {
    fn beside(self, other: Value<'k>) -> Value<'k> {
        other.kit.bind(Expr::real(other.scalar(), self).splat(other.kit.lanes))
    }
}

impl<'k> Operand<'k> for i64 {
    fn beside(self, other: Value<'k>) -> Value<'k> {
        other.kit.bind(Expr::int(other.scalar(), self).splat(other.kit.lanes))
    }
}

impl Kit {
    pub fn new(lanes: Lanes, fuses: bool) -> Self {
        let (locals, body, escape, admitted) = Default::default();
        Self { locals, body, lanes, fuses, is_rough: false, escape, admitted }
    }

    pub fn variable(&self, scalar: Scalar) -> Value<'_> {
        Value { kit: self, var: self.locals.borrow_mut().new_var("t", scalar.with(self.lanes)) }
    }

    pub fn bind(&self, expr: Expr) -> Value<'_> {
        let var = self.locals.borrow_mut().new_var("t", expr.ty());
        self.push(StmtKind::Assign(var, expr));
        Value { kit: self, var }
    }

    pub fn push(&self, kind: StmtKind) {
        self.body.borrow_mut().push(kind.at(Span::default()));
    }

    /// The statements that `write` makes, as a block of their own.
    pub fn block(&self, write: impl FnOnce()) -> Vec<Stmt> {
        let outer = self.body.take();
        write();
        self.body.replace(outer)
    }

    /// The lanes that every `admit` since the last call has let through, if there was one.
    pub fn take_admitted(&self) -> Option<Value<'_>> {
        self.admitted.take().map(|var| Value { kit: self, var })
    }
}

impl<'k> Value<'k> {
    pub fn expr(self) -> Expr {
        self.kit.locals.borrow().read(self.var)
    }

    pub fn scalar(self) -> Scalar {
        self.expr().scalar()
    }

    /// A constant of this value's type.
    pub fn constant(self, number: impl Operand<'k>) -> Self {
        number.beside(self)
    }

    pub fn unary(self, op: Op) -> Self {
        self.kit.bind(self.expr().unary(op))
    }

    pub fn binary(self, op: Op, right: impl Operand<'k>) -> Self {
        self.kit.bind(self.expr().binary(op, &right.beside(self).expr()))
    }

    pub fn cast(self, op: Op, scalar: Scalar) -> Self {
        self.kit.bind(Expr::op(op, scalar.with(self.kit.lanes), [self.expr()]))
    }

    pub fn convert(self, scalar: Scalar) -> Self {
        self.cast(Op::Convert, scalar)
    }

    /// `self * factor + term`, rounded once where multiply-adds fuse.
    pub fn mul_add(self, factor: impl Operand<'k>, term: impl Operand<'k>) -> Self {
        if !self.kit.fuses {
            return self * factor + term;
        }
        let operands = [self, factor.beside(self), term.beside(self)].map(Self::expr);
        self.kit.bind(Expr::op(Op::MulAdd, self.expr().ty(), operands))
    }

    fn compare(self, comparison: Comparison, right: impl Operand<'k>) -> Self {
        self.kit.bind(self.expr().compare(comparison, &right.beside(self).expr()))
    }

    /// On reals this raises the invalid exception for a NaN, as `above` does.
    pub fn below(self, right: impl Operand<'k>) -> Self {
        self.compare(Comparison::Lt, right)
    }

    pub fn above(self, right: impl Operand<'k>) -> Self {
        self.compare(Comparison::Gt, right)
    }

    pub fn equals(self, right: impl Operand<'k>) -> Self {
        self.compare(Comparison::Eq, right)
    }

    /// `then` where this condition holds.
    pub fn select(self, then: Self, otherwise: impl Operand<'k>) -> Self {
        self.kit.bind(self.expr().select(&then.expr(), &otherwise.beside(then).expr()))
    }

    /// This value, with another in its place where the condition holds.
    pub fn unless(self, condition: Self, other: impl Operand<'k>) -> Self {
        condition.select(other.beside(self), self)
    }

    /// As `unless`, for a value that must not reach later operations. LLVM would otherwise move the choice after them.
    pub fn guarded(self, condition: Self, harmless: impl Operand<'k>) -> Self {
        self.unless(condition, harmless).fenced()
    }

    pub fn fenced(self) -> Self {
        self.unary(Op::Fence)
    }

    /// This value for the rest of a common path, which computes only the lanes in which the condition holds.
    pub fn admit(self, is_common: Self, harmless: f64) -> Self {
        let kit = self.kit;
        let Some(then) = kit.escape.borrow().clone() else {
            kit.admitted.set(Some(kit.take_admitted().map_or(is_common, |earlier| earlier & is_common).var));
            return self.guarded(!is_common, harmless);
        };
        kit.push(StmtKind::If { condition: (!is_common).in_any_lane(), then, otherwise: Vec::new() });
        self
    }

    pub fn in_any_lane(self) -> Expr {
        if self.kit.lanes == Lanes::ONE {
            return self.expr();
        }
        Expr::op(Op::Reduce(Reduction::Or), Scalar::Bool, [Expr::bool(false), self.expr()])
    }

    /// Gives this value's variable a new value.
    pub fn set(self, new: Self) {
        self.kit.push(StmtKind::Assign(self.var, new.expr()));
    }

    /// The entry of a table at this index, modulo its length.
    pub fn look_up(self, table: &[f64], scalar: Scalar) -> Self {
        self.cast(Op::Lookup(table.iter().map(|entry| entry.to_bits()).collect()), scalar)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl<'k, Right: Operand<'k>> std::ops::$name<Right> for Value<'k> {
            type Output = Self;
            fn $method(self, right: Right) -> Self {
                self.binary(Op::$op, right)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem);
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl ShiftLeft, Shr shr ShiftRightLogical);

impl std::ops::Neg for Value<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.unary(Op::Neg)
    }
}

impl std::ops::Not for Value<'_> {
    type Output = Self;
    fn not(self) -> Self {
        self.unary(Op::Not)
    }
}

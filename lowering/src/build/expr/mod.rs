//! Expressions. Scalars are evaluated here, and arrays handed to `array`.

mod arithmetic;
mod bits;
mod complex;
mod inquiry;
mod invariant;
mod numeric;
mod power;
mod text;

use fhoist_dialects::loops::{Comparison, any_stmt};
use typed::{BinaryOp, Elemental, UnaryOp};

pub(super) use self::invariant::{Preamble, untrimmed};
pub(super) use self::numeric::huge;
use crate::build::*;

/// What is done to scalars, or to arrays element by element.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// A power whose exponent is an integer constant.
    LiteralPower,
    Compare(typed::Comparison),
    Convert,
    Intrinsic(Elemental),
}

impl Operation {
    /// The operation at the top of `expr`, whose operands are `expr.children()`.
    pub fn of(expr: &typed::Expr) -> Option<Self> {
        Some(match expr.kind {
            typed::ExprKind::Unary(op, _) => Self::Unary(op),
            typed::ExprKind::Binary(BinaryOp::Power, _, ref exponent) if exponent.as_integer().is_some() => {
                Self::LiteralPower
            }
            typed::ExprKind::Binary(op, ..) => Self::Binary(op),
            typed::ExprKind::Compare(comparison, ..) => Self::Compare(comparison),
            typed::ExprKind::Convert(_) => Self::Convert,
            typed::ExprKind::Elemental(intrinsic, _) => Self::Intrinsic(intrinsic),
            _ => return None,
        })
    }
}

fn comparison_of(comparison: typed::Comparison) -> Comparison {
    match comparison {
        typed::Comparison::Eq => Eq,
        typed::Comparison::Ne => Ne,
        typed::Comparison::Lt => Lt,
        typed::Comparison::Le => Le,
        typed::Comparison::Gt => Gt,
        typed::Comparison::Ge => Ge,
    }
}

fn divides_integers(expr: &Expr) -> bool {
    let traps = |divisor: &Expr| divisor.scalar().is_integer() && divisor.as_int().is_none_or(|value| value <= 0);
    expr.any(
        &mut |inner| matches!(inner.as_op(), Some((Op::Div | Op::Rem | Op::Modulo, [_, divisor])) if traps(divisor)),
    )
}

fn is_product(expr: &Expr) -> bool {
    match expr.as_op() {
        Some((Op::Neg, [value])) => is_product(value),
        other => matches!(other, Some((Op::Mul, _))),
    }
}

pub(super) fn reads_elements(expr: &Expr) -> bool {
    expr.any(&mut |inner| inner.as_load().is_some_and(|load| !load.subscripts.is_empty()))
}

/// Whether it reads an element at a subscript that comes from an array.
pub(super) fn gathers(expr: &Expr) -> bool {
    expr.any(&mut |inner| inner.as_load().is_some_and(|load| load.subscripts.iter().any(reads_elements)))
}

/// Whether these statements do more than name values that are safe to compute.
fn is_involved(code: &[Stmt]) -> bool {
    any_stmt(code, &mut |stmt| !matches!(&stmt.kind, StmtKind::Assign(_, value) if !divides_integers(value)))
}

impl Builder<'_> {
    /// Evaluates as much of `expr` as it takes to say where its value is.
    pub fn place(&mut self, expr: &typed::Expr) -> Place {
        self.at_span(expr.span, |b| b.evaluate(expr))
    }

    fn evaluate(&mut self, expr: &typed::Expr) -> Place {
        use typed::ExprKind::*;
        match &expr.kind {
            Constant(value) => self.constant(value, expr.ty),
            Designator(designator) => self.designator(designator),
            Call(call) => self.function_reference(call, expr),
            Inquiry(inquiry, arguments) => Place::Value(self.inquiry(*inquiry, arguments, expr.ty).into()),
            Reduce(reduce) => self.reduction(reduce, expr),
            ArrayFunction(function, arguments) => self.array_function(*function, arguments, expr),
            Array { items, length } => Place::Memory(self.construct_array(items, length.as_deref(), expr.ty)),
            Structure(values) => Place::Memory(self.construct_record(expr.ty, values)),
            Procedure(id) => Place::Value(self.procedure_address(*id).into()),
            Let { bindings, value } => Place::Value(self.statement_function(bindings, value)),
            Unary(..) | Binary(..) | Compare(..) | Convert(_) | Elemental(..) => {
                let operation = Operation::of(expr).expect("these are the operations");
                if expr.rank == 0 {
                    Place::Value(self.scalar_operation(operation, expr))
                } else {
                    Place::Array(self.elementwise(operation, expr))
                }
            }
        }
    }

    pub fn scalar(&mut self, expr: &typed::Expr) -> Value {
        let place = self.place(expr);
        self.at_span(expr.span, |b| b.code.read(&place))
    }

    /// An integer, a real or a condition.
    pub fn number(&mut self, expr: &typed::Expr) -> Expr {
        self.scalar(expr).number()
    }

    /// An integer as an `i64`.
    pub fn index(&mut self, expr: &typed::Expr) -> Expr {
        self.scalar(expr).index()
    }

    /// A condition, which is false if `expr` is an absent optional dummy.
    pub fn presence(&mut self, expr: &typed::Expr) -> Expr {
        expr.as_variable().map_or_else(|| Expr::bool(true), |variable| self.binding(variable).present)
    }

    fn statement_function(&mut self, bindings: &[(typed::VarId, typed::Expr)], value: &typed::Expr) -> Value {
        for (id, bound) in bindings {
            let (declared, bound) = (&self.file.program[*id].declared, self.scalar(bound));
            let place = if declared.ty == Type::Character {
                let element = self.declared_element(declared, Some(bound.memory().length()));
                Place::Memory(self.temporary(&element, &[]))
            } else {
                self.scalar_temporary(&self.file.program[*id].name, &declared.ty.into())
            };
            self.write(&place, &bound);
            self.bind(*id, place);
        }
        self.scalar(value)
    }

    fn scalar_operation(&mut self, operation: Operation, expr: &typed::Expr) -> Value {
        let mut operands = expr.children();
        if let Operation::Compare(_) = operation {
            operands = operands.into_iter().map(untrimmed).collect();
        }
        match (operation, &operands[..]) {
            (Operation::Binary(op @ (BinaryOp::And | BinaryOp::Or)), [left, right]) => {
                let (left, mut calls) = (self.number(left), false);
                right.walk(&mut |part| calls |= matches!(part.kind, typed::ExprKind::Call(_)));
                if calls && self.file.abi.conventions().calls_both_operands {
                    let (left, right) = (self.code.pin(&left), self.number(right));
                    return if op == BinaryOp::And { left.and(&right) } else { left.or(&right) }.into();
                }
                self.connective(op, left, |b| b.number(right), |code, load| code.may_fault(load)).into()
            }
            (Operation::Intrinsic(Elemental::Merge), [then, otherwise, mask]) => {
                let mask = self.number(mask);
                let arms = [then, otherwise].map(|arm| self.detached_arm(|b| b.scalar(arm)));
                let safe = |arm: &Arm| arm.all_parts(|part| !self.code.may_fault(part));
                let eager = arms.iter().all(safe);
                self.merge(&mask, arms, expr.ty, eager)
            }
            (Operation::Intrinsic(Elemental::Max | Elemental::Min), [first, rest @ ..]) => {
                let first = self.number(first);
                let further = |operand: &&typed::Expr| {
                    let present = self.presence(operand);
                    self.value_if(&present, &first, |b| b.number(operand)).into()
                };
                let values: Vec<Value> =
                    std::iter::once(first.clone().into()).chain(rest.iter().map(further)).collect();
                self.apply(operation, expr.ty, &values)
            }
            _ => {
                let values: Vec<_> = operands.iter().map(|operand| self.scalar(operand)).collect();
                self.apply(operation, expr.ty, &values)
            }
        }
    }

    /// The standard lets both operands be evaluated, but much code counts on the left one guarding the right.
    pub fn connective(
        &mut self,
        op: BinaryOp,
        left: Expr,
        right: impl FnOnce(&mut Self) -> Expr,
        may_fault: fn(&Code, &Expr) -> bool,
    ) -> Expr {
        let (code, right) = self.detached_value(right);
        let is_risky = |value: &Expr| {
            value.any(&mut |part| {
                part.as_load().is_some() && may_fault(&self.code, part) && !left.any(&mut |read| read == part)
            })
        };
        let mut guards = self.file.may_raise(&right, Some(&left)) || is_risky(&right);
        for stmt in &code {
            stmt.for_each_operand(&mut |operand| guards |= self.file.may_raise(operand, None) || is_risky(operand));
        }
        if !guards && !is_involved(&code) && !divides_integers(&right) {
            self.code.append(code);
            return if op == BinaryOp::And { left.and(&right) } else { left.or(&right) };
        }
        let undecided = if op == BinaryOp::And { left } else { left.not() };
        self.value_if(&undecided, &Expr::bool(op == BinaryOp::Or), |b| {
            b.code.append(code);
            right
        })
    }

    pub fn detached_arm(&mut self, build: impl FnOnce(&mut Self) -> Value) -> Arm {
        let (code, (cleanups, value)) = self.detached(|b| b.taking_cleanups(build));
        Arm { code, cleanups, value }
    }

    /// MERGE. Both arms are evaluated if `eager` allows it and nothing else in them can trap.
    pub fn merge(&mut self, mask: &Expr, arms: [Arm; 2], ty: Type, eager: bool) -> Value {
        let is_harmless = |part: &Expr| !divides_integers(part) && !self.file.may_raise(part, None);
        let simple = |arm: &Arm| !is_involved(&arm.code) && arm.all_parts(is_harmless);
        let [then, otherwise] = arms;
        if matches!(then.value, Value::Memory(_)) {
            let [then, otherwise] = [then, otherwise].map(|arm| self.take_arm(arm));
            let result = self.temporary(&then.element(ty), &[]);
            self.branch(mask, |b| b.store(&result, &then), |b| b.store(&result, &otherwise));
            Value::Memory(result)
        } else if eager && simple(&then) && simple(&otherwise) {
            let [then, otherwise] = [then, otherwise].map(|arm| self.take_arm(arm));
            then.zip(&otherwise, |then, otherwise| mask.select(then, otherwise))
        } else {
            let result = self.scalar_temporary("merge", &ty.into());
            let run = |b: &mut Self, arm: Arm| {
                let value = b.take_arm(arm);
                b.write(&result, &value);
            };
            self.branch(mask, |b| run(b, then), |b| run(b, otherwise));
            self.code.read(&result)
        }
    }

    fn take_arm(&mut self, arm: Arm) -> Value {
        self.code.append(arm.code);
        self.cleanups.extend(arm.cleanups);
        arm.value
    }

    /// `ty` is the type of the result.
    pub fn apply(&mut self, operation: Operation, ty: Type, operands: &[Value]) -> Value {
        match operation {
            Operation::Unary(UnaryOp::Negate) => operands[0].map(|part| part.unary(Op::Neg)),
            Operation::Unary(UnaryOp::Not) => operands[0].number().not().into(),
            Operation::Unary(UnaryOp::Parentheses) => match ty {
                Type::Character | Type::Record(_) => Value::Memory(self.copy_of(&operands[0], ty)),
                Type::Real(_) | Type::Complex(_) if self.file.options.floats.reorder => {
                    operands[0].map(|part| if part.as_op().is_some() { part.unary(Op::Fence) } else { part.clone() })
                }
                // Only a product could fuse with what is outside.
                Type::Real(_) | Type::Complex(_) if self.file.options.floats.contract => {
                    operands[0].map(|part| if is_product(part) { part.unary(Op::Fence) } else { part.clone() })
                }
                _ => operands[0].clone(),
            },
            Operation::Binary(op) => self.binary(op, ty, &operands[0], &operands[1]),
            Operation::LiteralPower => self.literal_power(ty, &operands[0], &operands[1].number()),
            Operation::Compare(comparison) => {
                self.compare(comparison_of(comparison), &operands[0], &operands[1]).into()
            }
            Operation::Convert => arithmetic::convert(&operands[0], ty),
            Operation::Intrinsic(intrinsic) => self.intrinsic(intrinsic, ty, operands),
        }
    }

    pub fn compare(&mut self, comparison: Comparison, left: &Value, right: &Value) -> Expr {
        match (left, right) {
            (Value::Memory(left), Value::Memory(right)) => self.compare_text_once(comparison, left, right),
            (Value::Complex(a, b), Value::Complex(c, d)) if comparison == Eq => a.compare(Eq, c).and(&b.compare(Eq, d)),
            (Value::Complex(a, b), Value::Complex(c, d)) => a.compare(Ne, c).or(&b.compare(Ne, d)),
            _ => left.number().compare(comparison, &right.number()),
        }
    }
}

impl Code<'_> {
    fn may_fault(&self, expr: &Expr) -> bool {
        let unsafe_load = |inner: &Expr| inner.as_load().is_some_and(|load| !self.locals[load.object()].always_present);
        reads_elements(expr) || expr.any(&mut { unsafe_load })
    }
}

impl File<'_> {
    /// Whether evaluating it may raise a floating-point exception that matters, and that `earlier` has not raised.
    fn may_raise(&self, expr: &Expr, earlier: Option<&Expr>) -> bool {
        fn ordered(part: &Expr) -> &[Expr] {
            match part.as_op() {
                Some((Op::Compare(Lt | Le | Gt | Ge), operands)) => operands,
                _ => &[],
            }
        }
        let was_ordered = |value: &Expr| {
            arithmetic::real_constant(value).is_some()
                || earlier.is_some_and(|earlier| earlier.any(&mut |part| ordered(part).contains(value)))
        };
        let is_repeated = |part: &Expr| {
            earlier.is_some_and(|earlier| earlier.any(&mut |other| other == part))
                || !ordered(part).is_empty() && ordered(part).iter().all(was_ordered)
        };
        !self.options.floats.ignores_exceptions && expr.any(&mut |part| part.hazard().is_some() && !is_repeated(part))
    }
}

/// A value whose evaluation has not been added to the code yet.
pub(super) struct Arm {
    code: Vec<Stmt>,
    cleanups: Vec<builder::Cleanup>,
    value: Value,
}

impl Arm {
    /// Whether the value and everything that its code computes pass the test.
    pub fn all_parts(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut holds = matches!(self.value, Value::Memory(_)) || self.value.parts().iter().all(&test);
        self.code.iter().for_each(|stmt| stmt.for_each_operand(&mut |operand| holds &= test(operand)));
        holds
    }
}

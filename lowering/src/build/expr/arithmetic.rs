//! Binary operators and conversions.

use typed::BinaryOp;

use crate::build::*;

pub fn convert(value: &Value, ty: Type) -> Value {
    let part = |part: &Expr| part.convert(scalar_of(ty));
    match (value, ty) {
        (_, Type::Logical(_) | Type::Character | Type::Record(_)) => value.clone(),
        (Value::Number(real), Type::Complex(_)) => Value::Complex(part(real), Expr::number(scalar_of(ty), 0)),
        (_, Type::Complex(_)) => value.map(part),
        _ => part(&value.parts()[0]).into(),
    }
}

pub fn real_constant(expr: &Expr) -> Option<f64> {
    if let ExprKind::Real(bits) = expr.kind() { Some(f64::from_bits(*bits)) } else { None }
}

impl Builder<'_> {
    pub fn binary(&mut self, op: BinaryOp, ty: Type, left: &Value, right: &Value) -> Value {
        let by_parts = |op: Op| left.zip(right, |left, right| left.binary(op.clone(), right));
        match op {
            BinaryOp::Add => by_parts(Op::Add),
            BinaryOp::Subtract => by_parts(Op::Sub),
            BinaryOp::Multiply => self.code.multiply(left, right),
            BinaryOp::Divide => self.code.divide(left, right),
            BinaryOp::Power => self.power(ty, left, right),
            BinaryOp::Concatenate => Value::Memory(self.concatenate(left.memory(), right.memory())),
            BinaryOp::And => by_parts(Op::And),
            BinaryOp::Or => by_parts(Op::Or),
            BinaryOp::Neqv => by_parts(Op::Xor),
            BinaryOp::Eqv => by_parts(Op::Xor).number().not().into(),
        }
    }
}

impl Code<'_> {
    pub fn multiply(&mut self, left: &Value, right: &Value) -> Value {
        if let Value::Number(left) = left { (left * right.number()).into() } else { self.complex_product(left, right) }
    }

    pub(super) fn divide(&mut self, left: &Value, right: &Value) -> Value {
        if let Value::Number(left) = left { (left / right.number()).into() } else { self.complex_quotient(left, right) }
    }
}

//! Binary operators, conversions and powers.

use fhoist_dialects::loops::MathFunction;
use typed::BinaryOp;

use crate::build::*;

const LARGEST_MULTIPLIED_OUT: f64 = 32.0;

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
            BinaryOp::Multiply => self.multiply(left, right),
            BinaryOp::Divide => self.divide(left, right),
            BinaryOp::Power => self.power(ty, left, right),
            BinaryOp::Concatenate => Value::Memory(self.concatenate(left.memory(), right.memory())),
            BinaryOp::And => by_parts(Op::And),
            BinaryOp::Or => by_parts(Op::Or),
            BinaryOp::Neqv => by_parts(Op::Xor),
            BinaryOp::Eqv => by_parts(Op::Xor).number().not().into(),
        }
    }

    pub fn multiply(&mut self, left: &Value, right: &Value) -> Value {
        if let Value::Number(left) = left { (left * right.number()).into() } else { self.complex_product(left, right) }
    }

    fn divide(&mut self, left: &Value, right: &Value) -> Value {
        if let Value::Number(left) = left { (left / right.number()).into() } else { self.complex_quotient(left, right) }
    }

    /// Without fast math, only the powers that are exact agree with `pow`.
    fn may_multiply_out(&self, exponent: f64) -> bool {
        let is_small_and_whole = exponent.fract() == 0.0 && exponent.abs() <= LARGEST_MULTIPLIED_OUT;
        [-1.0, 1.0, 2.0].contains(&exponent) || self.file.options.floats.approximate && is_small_and_whole
    }

    fn power(&mut self, ty: Type, base: &Value, exponent: &Value) -> Value {
        let Value::Number(exponent) = exponent else {
            return self.call_math("cpow", ty, &[base.clone(), exponent.clone()]);
        };
        let whole = real_constant(exponent).filter(|&value| self.may_multiply_out(value)).map(|value| value as i64);
        if let Some(half) = real_constant(exponent)
            .filter(|value| self.file.options.floats.approximate && self.may_multiply_out(value - 0.5))
        {
            let base = self.share_value(base);
            let rest = self.power(ty, &base, &Expr::index((half - 0.5) as i64).into());
            return (rest.number() * base.number().unary(Op::Sqrt)).into();
        }
        if exponent.scalar().is_real() && whole.is_none() {
            return base.number().binary(Op::Math(MathFunction::Pow), exponent).into();
        }
        let (power, negative) = match whole.or(exponent.as_int()) {
            Some(times) => (self.constant_power(ty, base, times.unsigned_abs()), Expr::bool(times < 0)),
            None => {
                let exponent = self.pin(exponent);
                (self.variable_power(ty, base, &exponent), exponent.compare(Lt, &Expr::number(exponent.ty(), 0)))
            }
        };
        if negative.as_int() == Some(0) {
            return power;
        }
        if let Type::Integer(_) = ty {
            // The reciprocal is zero unless the base is 1 or -1.
            let (base, power) = (base.number(), power.number());
            let vanishes = negative.and(&base.unary(Op::Abs).compare(Ne, &Expr::number(base.ty(), 1)));
            return vanishes.select(&Expr::number(base.ty(), 0), &power).into();
        }
        let result = self.scalar_temporary("power", &ty.into());
        self.write(&result, &power);
        self.when(&negative, |b| {
            let reciprocal = b.divide(&Value::whole(ty, 1), &b.read(&result));
            b.write(&result, &reciprocal);
        });
        self.read(&result)
    }

    /// By squaring, from the lowest bit of the exponent up, as both hosts' libraries do.
    fn constant_power(&mut self, ty: Type, base: &Value, mut times: u64) -> Value {
        let (mut square, mut result) = (base.clone(), None);
        while times > 0 {
            if times > 1 {
                square = self.share_value(&square);
            }
            if times & 1 == 1 {
                result = Some(result.map_or_else(|| square.clone(), |result| self.multiply(&result, &square)));
            }
            times >>= 1;
            if times > 0 {
                square = self.multiply(&square, &square);
            }
        }
        result.unwrap_or_else(|| Value::whole(ty, 1))
    }

    /// `base` to the absolute value of `exponent`.
    fn variable_power(&mut self, ty: Type, base: &Value, exponent: &Expr) -> Value {
        let [result, square] = ["power", "square"].map(|name| self.scalar_temporary(name, &ty.into()));
        self.write(&result, &Value::whole(ty, 1));
        self.write(&square, base);
        let bits = self.variable_with("bits", &exponent.convert(Scalar::I64).unary(Op::Abs));
        let (zero, one) = (Expr::index(0), Expr::index(1));
        let multiply_into = |b: &mut Self, target: &Place| {
            let product = b.multiply(&b.read(target), &b.read(&square));
            b.write(target, &product);
        };
        self.repeat_while(
            |b| {
                b.when(&bits.and(&one).compare(Ne, &zero), |b| multiply_into(b, &result));
                b.set(&bits, &bits.binary(Op::ShiftRightLogical, &one));
                bits.compare(Ne, &zero)
            },
            |b| multiply_into(b, &square),
        );
        self.read(&result)
    }
}

//! Powers, with the multiplications and the one division that gfortran makes, so that they round alike.

use fhoist_dialects::loops::MathFunction;

use super::arithmetic::real_constant;
use crate::build::*;

const LARGEST_MULTIPLIED_OUT: f64 = 32.0;

/// gfortran makes an odd constant power from two smaller ones. For 3, 5, 7 and so on, the smaller of their exponents.
const SMALLER_PARTS: [u64; 31] =
    [1, 2, 3, 3, 5, 3, 6, 1, 3, 9, 10, 8, 9, 5, 5, 16, 16, 4, 13, 16, 3, 18, 3, 17, 17, 24, 11, 26, 25, 1, 27];

fn smaller_part(exponent: u64) -> u64 {
    match exponent % 2 {
        0 => exponent / 2,
        _ => SMALLER_PARTS.get((exponent / 2 - 1) as usize).copied().unwrap_or(1),
    }
}

impl Builder<'_> {
    pub(super) fn power(&mut self, ty: Type, base: &Value, exponent: &Value) -> Value {
        let Value::Number(exponent) = exponent else {
            return self.call_math("cpow", ty, &[base.clone(), exponent.clone()]);
        };
        match real_constant(exponent) {
            _ if exponent.scalar().is_integer() => self.whole_power(ty, base, exponent),
            Some(whole) if self.file.may_multiply_out(whole) => self.code.chained_power(ty, base, whole as i64),
            Some(half) if self.file.options.floats.approximate && self.file.may_multiply_out(half - 0.5) => {
                let base = self.code.share_value(base);
                let rest = self.code.chained_power(ty, &base, (half - 0.5) as i64);
                (rest.number() * base.number().unary(Op::Sqrt)).into()
            }
            _ => base.number().binary(Op::Math(MathFunction::Pow), exponent).into(),
        }
    }

    /// For an exponent that is an integer constant in the source. One that only inlining makes constant must round as
    /// it does in a call.
    pub(super) fn literal_power(&mut self, ty: Type, base: &Value, exponent: &Expr) -> Value {
        match (ty, exponent.as_int()) {
            (Type::Real(_) | Type::Complex(_), Some(times @ -1..=2)) => self.code.chained_power(ty, base, times),
            (Type::Real(_), Some(times)) if exponent.scalar() != Scalar::I64 => {
                self.code.chained_power(ty, base, times)
            }
            _ => self.whole_power(ty, base, exponent),
        }
    }

    /// As the run-time libraries do it. For a complex base or a long exponent, the reciprocal comes first.
    fn whole_power(&mut self, ty: Type, base: &Value, exponent: &Expr) -> Value {
        let (base, exponent) = (self.code.share_value(base), self.code.pin(exponent));
        let is_negative = exponent.compare(Lt, &Expr::number(exponent.ty(), 0));
        match ty {
            Type::Integer(_) => {
                // The reciprocal is zero unless the base is 1 or -1.
                let (power, base) = (self.by_squaring(ty, &base, &exponent).number(), base.number());
                let vanishes = is_negative.and(&base.unary(Op::Abs).compare(Ne, &Expr::number(base.ty(), 1)));
                vanishes.select(&Expr::number(base.ty(), 0), &power).into()
            }
            Type::Real(_) if exponent.scalar() != Scalar::I64 => {
                let power = self.by_squaring(ty, &base, &exponent);
                self.reciprocal_if(&is_negative, ty, &power)
            }
            _ => {
                let base = self.reciprocal_if(&is_negative, ty, &base);
                self.by_squaring(ty, &base, &exponent)
            }
        }
    }

    fn reciprocal_if(&mut self, condition: &Expr, ty: Type, value: &Value) -> Value {
        if condition.as_int() == Some(0) {
            return value.clone();
        }
        let result = self.scalar_temporary("power", &ty.into());
        self.write(&result, value);
        self.when(condition, |b| {
            let reciprocal = b.code.divide(&Value::whole(ty, 1), &b.code.read(&result));
            b.write(&result, &reciprocal);
        });
        self.code.read(&result)
    }

    /// `base` to the absolute value of `exponent`, from its lowest bit up.
    fn by_squaring(&mut self, ty: Type, base: &Value, exponent: &Expr) -> Value {
        let Some(mut times) = exponent.as_int().map(i64::unsigned_abs) else {
            return self.squaring_loop(ty, base, exponent);
        };
        // A complex one decides the signs of zeros.
        let (mut square, mut result) = (base.clone(), matches!(ty, Type::Complex(_)).then(|| Value::whole(ty, 1)));
        while times > 0 {
            if times > 1 {
                square = self.code.share_value(&square);
            }
            if times & 1 == 1 {
                result = Some(result.map_or_else(|| square.clone(), |result| self.code.multiply(&result, &square)));
            }
            times >>= 1;
            if times > 0 {
                square = self.code.multiply(&square, &square);
            }
        }
        result.unwrap_or_else(|| Value::whole(ty, 1))
    }

    fn squaring_loop(&mut self, ty: Type, base: &Value, exponent: &Expr) -> Value {
        let [result, square] = ["power", "square"].map(|name| self.scalar_temporary(name, &ty.into()));
        self.write(&result, &Value::whole(ty, 1));
        self.write(&square, base);
        let bits = self.code.variable_with("bits", &exponent.convert(Scalar::I64).unary(Op::Abs));
        let (zero, one) = (Expr::index(0), Expr::index(1));
        let multiply_into = |b: &mut Self, target: &Place| {
            let product = b.code.multiply(&b.code.read(target), &b.code.read(&square));
            b.write(target, &product);
        };
        self.repeat_while(
            |b| {
                b.when(&bits.and(&one).compare(Ne, &zero), |b| multiply_into(b, &result));
                b.code.set(&bits, &bits.binary(Op::ShiftRightLogical, &one));
                bits.compare(Ne, &zero)
            },
            |b| multiply_into(b, &square),
        );
        self.code.read(&result)
    }
}

impl Code<'_> {
    fn chained_power(&mut self, ty: Type, base: &Value, times: i64) -> Value {
        let mut known = FxHashMap::from_iter([(0, Value::whole(ty, 1)), (1, self.share_value(base))]);
        let power = self.power_from(&mut known, times.unsigned_abs());
        if times < 0 { self.divide(&Value::whole(ty, 1), &power) } else { power }
    }

    fn power_from(&mut self, known: &mut FxHashMap<u64, Value>, times: u64) -> Value {
        if let Some(power) = known.get(&times) {
            return power.clone();
        }
        let [left, right] = [smaller_part(times), times - smaller_part(times)].map(|part| {
            let factor = self.power_from(known, part);
            let factor = self.share_value(&factor);
            known.insert(part, factor.clone());
            factor
        });
        self.multiply(&left, &right)
    }
}

impl File<'_> {
    /// Without fast math, only the powers that are exact agree with `pow`.
    fn may_multiply_out(&self, exponent: f64) -> bool {
        let is_small_and_whole = exponent.fract() == 0.0 && exponent.abs() <= LARGEST_MULTIPLIED_OUT;
        [-1.0, 1.0, 2.0].contains(&exponent) || self.options.floats.approximate && is_small_and_whole
    }
}

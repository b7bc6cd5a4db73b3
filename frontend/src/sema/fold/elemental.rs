//! Elemental intrinsics on scalar constants.

use num_complex::Complex64;

use super::operator::{compare, convert, integer, rounded, wrapped};
use super::{Fault, Folded, Need, exact};
use crate::typed::{Comparison, Elemental, Math, Type, Value};

const BAD_ARGUMENT: Fault = Fault::Invalid("an argument is out of range");

pub(super) struct Call {
    pub function: Elemental,
    pub ty: Type,
    /// The type of the first argument.
    pub first: Type,
    pub need: Need,
    pub is_exact: bool,
}

impl Call {
    pub(super) fn apply(&self, arguments: &[&Value]) -> Folded<Value> {
        match (self.function, arguments) {
            (Elemental::Merge, &[yes, no, mask]) => Ok(if *mask == Value::Logical(true) { yes } else { no }.clone()),
            (Elemental::Max | Elemental::Min, &[first, ref rest @ ..]) => {
                let beats = if self.function == Elemental::Max { Comparison::Gt } else { Comparison::Lt };
                Ok(rest.iter().fold(first, |best, next| if compare(beats, best, next) { best } else { next }).clone())
            }
            (_, [Value::Integer(_), ..]) => {
                self.of_integers(&arguments.iter().filter_map(|value| value.as_integer()).collect::<Vec<_>>())
            }
            (_, [Value::Real(x), rest @ ..]) => self.of_real(*x, rest.first().copied()),
            (_, [Value::Complex(re, im)]) => self.of_complex(*re, *im),
            (_, [Value::Character(text), rest @ ..]) => self.of_text(text, rest),
            _ => Err(Fault::NotConstant),
        }
    }

    fn of_integers(&self, arguments: &[i64]) -> Folded<Value> {
        let (a, b) = (i128::from(arguments[0]), i128::from(arguments.get(1).copied().unwrap_or_default()));
        let value = match self.function {
            Elemental::Mod | Elemental::Modulo if b == 0 => return Err(Fault::DivisionByZero),
            Elemental::Char => return Ok(Value::Character([u8::try_from(a).or(Err(BAD_ARGUMENT))?].into())),
            Elemental::Abs => a.abs(),
            Elemental::Mod => a % b,
            Elemental::Modulo => (a % b + b) % b,
            Elemental::Sign => a.abs() * if b < 0 { -1 } else { 1 },
            Elemental::Dim => (a - b).max(0),
            Elemental::Not => !a,
            Elemental::Iand => a & b,
            Elemental::Ior => a | b,
            Elemental::Ieor => a ^ b,
            _ => return self.of_bits(arguments),
        };
        integer(value, self.ty)
    }

    fn of_bits(&self, arguments: &[i64]) -> Folded<Value> {
        let kind = self.first.kind().unwrap_or(8);
        let width = 8 * i64::from(kind);
        let low = |count: i64| (1u128 << count) - 1;
        let unsigned = |value: i64| value as u128 & low(width);
        let bits = unsigned(arguments[0]);
        let within = |count: i64, most: i64| (0..=most).contains(&count);
        let result = match (self.function, &arguments[1..]) {
            (Elemental::Popcnt, _) => return integer(bits.count_ones(), self.ty),
            (Elemental::Leadz, _) => return integer(i64::from(bits.leading_zeros()) - (128 - width), self.ty),
            (Elemental::Trailz, _) => return integer(i64::from(bits.trailing_zeros()).min(width), self.ty),
            (Elemental::Btest, &[at]) if within(at, width - 1) => return Ok(Value::Logical(bits >> at & 1 == 1)),
            (Elemental::Ibset, &[at]) if within(at, width - 1) => bits | 1 << at,
            (Elemental::Ibclr, &[at]) if within(at, width - 1) => bits & !(1 << at),
            (Elemental::Ibits, &[at, count]) if within(at, width) && within(count, width - at) => {
                bits >> at & low(count)
            }
            (Elemental::Shiftl | Elemental::Ishft, &[by]) if within(by, width) => bits << by,
            (Elemental::Ishft, &[by]) if (-width..0).contains(&by) => bits >> -by,
            (Elemental::Shiftr, &[by]) if within(by, width) => bits >> by,
            (Elemental::Shifta, &[by]) if within(by, width) => (i128::from(arguments[0]) >> by) as u128,
            (Elemental::Dshiftl, &[right, by]) if within(by, width) => {
                (bits << width | unsigned(right)) >> (width - by)
            }
            (Elemental::Dshiftr, &[right, by]) if within(by, width) => (bits << width | unsigned(right)) >> by,
            (Elemental::Ishftc, &[by, size]) if (1..=width).contains(&size) => {
                let (field, by) = (bits & low(size), by.rem_euclid(size));
                bits & !low(size) | (field << by | field >> (size - by)) & low(size)
            }
            _ => return Err(BAD_ARGUMENT),
        };
        Ok(Value::Integer(wrapped(result as u64, kind)))
    }

    fn of_real(&self, x: f64, second: Option<&Value>) -> Folded<Value> {
        let y = match second {
            Some(Value::Real(y)) => *y,
            Some(Value::Integer(y)) => *y as f64,
            _ => 0.0,
        };
        let (fraction, exponent) = libm::frexp(x);
        let (digits, least_exponent) = if self.is_single() { (24, f32::MIN_EXP) } else { (53, f64::MIN_EXP) };
        let value = match self.function {
            Elemental::Complex => return Ok(Value::Complex(x, y)),
            Elemental::IsNan => return Ok(Value::Logical(x.is_nan())),
            Elemental::Math(function) => self.math(function, x, y)?,
            Elemental::Abs => x.abs(),
            Elemental::Sign => x.copysign(y),
            Elemental::Dim => {
                if x > y {
                    x - y
                } else {
                    0.0
                }
            }
            Elemental::Modulo if x % y == 0.0 => 0f64.copysign(y),
            Elemental::Modulo if (x < 0.0) != (y < 0.0) => x % y + y,
            Elemental::Mod | Elemental::Modulo => x % y,
            Elemental::Aint => x.trunc(),
            Elemental::Anint | Elemental::Nint => x.round(),
            Elemental::Floor => x.floor(),
            Elemental::Ceiling => x.ceil(),
            Elemental::Scale => libm::scalbn(x, y as i32),
            Elemental::Nearest => match (self.is_single(), y > 0.0) {
                (true, true) => (x as f32).next_up().into(),
                (true, false) => (x as f32).next_down().into(),
                (false, true) => x.next_up(),
                (false, false) => x.next_down(),
            },
            _ if !x.is_finite() => return Err(Fault::Unsupported),
            Elemental::Exponent => exponent.into(),
            Elemental::Fraction => fraction,
            Elemental::SetExponent => libm::scalbn(fraction, y as i32),
            Elemental::Rrspacing => libm::scalbn(fraction.abs(), digits),
            Elemental::Spacing if x == 0.0 => libm::scalbn(1.0, least_exponent - 1),
            Elemental::Spacing => libm::scalbn(1.0, (exponent - digits).max(least_exponent - 1)),
            _ => return Err(Fault::NotConstant),
        };
        convert(&Value::Real(value), self.ty)
    }

    fn is_single(&self) -> bool {
        self.first.kind() == Some(4)
    }

    fn math(&self, function: Math, x: f64, y: f64) -> Folded<f64> {
        if self.is_exact {
            return exact::math(function, x, y).ok_or(Fault::Unsupported);
        }
        // Rust's own methods call the C library, as flang and the compiled program do.
        macro_rules! c_library {
            ($method:ident $(, $second:ident)?) => {
                if self.is_single() { (x as f32).$method($($second as f32)?).into() } else { x.$method($($second)?) }
            };
        }
        Ok(match function {
            Math::Sqrt => x.sqrt(),
            Math::Exp => c_library!(exp),
            Math::Log => c_library!(ln),
            Math::Log10 => c_library!(log10),
            Math::Sin => c_library!(sin),
            Math::Cos => c_library!(cos),
            Math::Tan => c_library!(tan),
            Math::Asin => c_library!(asin),
            Math::Acos => c_library!(acos),
            Math::Atan => c_library!(atan),
            Math::Sinh => c_library!(sinh),
            Math::Cosh => c_library!(cosh),
            Math::Tanh => c_library!(tanh),
            Math::Atan2 => c_library!(atan2, y),
            Math::Hypot => c_library!(hypot, y),
            // Rust has no way to the C library's forms of the rest.
            _ => return Err(Fault::Unsupported),
        })
    }

    fn of_complex(&self, re: f64, im: f64) -> Folded<Value> {
        let z = Complex64::new(re, im);
        let value = match self.function {
            Elemental::Aimag => return Ok(Value::Real(im)),
            Elemental::Abs => return convert(&Value::Real(self.math(Math::Hypot, re, im)?), self.ty),
            Elemental::Conjg => z.conj(),
            Elemental::Math(function) if let Some((re, im)) = exact::complex_math(function, re, im) => {
                Complex64::new(re, im)
            }
            // The rest are exact enough only for the single kind.
            _ if !self.is_exact || !self.is_single() => return Err(Fault::Unsupported),
            _ if self.need == Need::Optional => return Err(Fault::Unsupported),
            Elemental::Math(Math::Sqrt) => z.sqrt(),
            Elemental::Math(Math::Exp) => z.exp(),
            Elemental::Math(Math::Log) => z.ln(),
            Elemental::Math(Math::Sin) => z.sin(),
            Elemental::Math(Math::Cos) => z.cos(),
            _ => return Err(Fault::Unsupported),
        };
        Ok(Value::Complex(rounded(value.re, self.ty), rounded(value.im, self.ty)))
    }

    fn of_text(&self, text: &[u8], rest: &[&Value]) -> Folded<Value> {
        let trimmed = trimmed_length(text);
        let rotated = |by: usize| Ok(Value::Character([&text[by..], &text[..by]].concat().into()));
        let other = rest.first().map_or(&[][..], |other| other.text());
        let search = |mut positions: std::ops::Range<usize>, found: &dyn Fn(&usize) -> bool| {
            let back = rest.get(1) == Some(&&Value::Logical(true));
            if back { positions.rfind(found) } else { positions.find(found) }.map_or(0, |position| position + 1)
        };
        let value = match self.function {
            Elemental::Adjustl => return rotated(text.iter().take_while(|&&byte| byte == b' ').count()),
            Elemental::Adjustr => return rotated(trimmed),
            Elemental::Ichar => (*text.first().ok_or(BAD_ARGUMENT)?).into(),
            Elemental::LenTrim => trimmed,
            Elemental::Index => search(0..text.len() + 1, &|&at| text[at..].starts_with(other)),
            Elemental::Scan => search(0..text.len(), &|&at| other.contains(&text[at])),
            Elemental::Verify => search(0..text.len(), &|&at| !other.contains(&text[at])),
            _ => return Err(Fault::NotConstant),
        };
        integer(value as i64, self.ty)
    }
}

pub(super) fn trimmed_length(text: &[u8]) -> usize {
    text.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)
}

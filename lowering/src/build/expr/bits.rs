//! The intrinsic functions of bits.

use typed::Elemental;

use crate::build::*;

fn width(value: &Expr) -> Expr {
    Expr::index(8 * value.scalar().bytes())
}

/// A shift by an `i64` from zero up to the width, or beyond it.
fn shift(value: &Expr, op: Op, distance: &Expr) -> Expr {
    let last = width(value) - 1;
    let shifted = value.binary(op.clone(), &distance.min(&last).convert(value.scalar()));
    if op == Op::ShiftRightArithmetic {
        shifted
    } else {
        distance.compare(Gt, &last).select(&Expr::number(value.ty(), 0), &shifted)
    }
}

fn left(value: &Expr, distance: &Expr) -> Expr {
    shift(value, Op::ShiftLeft, distance)
}

fn right(value: &Expr, distance: &Expr) -> Expr {
    shift(value, Op::ShiftRightLogical, distance)
}

/// The lowest `count` bits of the type of `like`.
fn low_bits(like: &Expr, count: &Expr) -> Expr {
    left(&Expr::number(like.ty(), -1), count).not()
}

impl Code<'_> {
    pub(super) fn bit_intrinsic(&mut self, intrinsic: Elemental, ty: Type, arguments: &[Value]) -> Expr {
        use Elemental::*;
        let first = arguments[0].number();
        let second = || arguments[1].number().convert(first.scalar());
        let bit = || Expr::number(first.ty(), 1).binary(Op::ShiftLeft, &second());
        let counted = |op: Op| first.unary(op).convert(scalar_of(ty));
        match intrinsic {
            Not => first.not(),
            Iand => first.and(&second()),
            Ior => first.or(&second()),
            Ieor => first.binary(Op::Xor, &second()),
            Ibset => first.or(&bit()),
            Ibclr => first.and(&bit().not()),
            Btest => first.and(&bit()).compare(Ne, &Expr::number(first.ty(), 0)),
            Popcnt => counted(Op::PopCount),
            Leadz => counted(Op::LeadingZeros),
            Trailz => counted(Op::TrailingZeros),
            _ => self.shift_intrinsic(intrinsic, arguments),
        }
    }

    fn shift_intrinsic(&mut self, intrinsic: Elemental, arguments: &[Value]) -> Expr {
        use Elemental::*;
        let shared: Vec<_> = arguments.iter().map(|argument| self.share_value(argument)).collect();
        let (value, count) = (shared[0].number(), shared[shared.len() - 1].index());
        let zero = Expr::index(0);
        match intrinsic {
            Shiftl => left(&value, &count),
            Shiftr => right(&value, &count),
            Shifta => shift(&value, Op::ShiftRightArithmetic, &count),
            Ishft => count.compare(Lt, &zero).select(&right(&value, &count.unary(Op::Neg)), &left(&value, &count)),
            Dshiftl => left(&value, &count).or(&right(&shared[1].number(), &(width(&value) - &count))),
            Dshiftr => left(&value, &(width(&value) - &count)).or(&right(&shared[1].number(), &count)),
            Ibits => right(&value, &shared[1].index()).and(&low_bits(&value, &count)),
            Ishftc => {
                let by = shared[1].index();
                let by = self.share(&by.compare(Lt, &zero).select(&(&by + &count), &by));
                let mask = self.share(&low_bits(&value, &count));
                let field = self.share(&value.and(&mask));
                let rotated = left(&field, &by).or(&right(&field, &(&count - &by)));
                value.and(&mask.not()).or(&rotated.and(&mask))
            }
            _ => unreachable!("the other intrinsics are not shifts"),
        }
    }
}

//! The reductions. Each takes its elements in array element order.

use typed::{Reduce, Reduction};

use super::{Cost, choose, with, without};
use crate::build::*;

/// How many elements ALL and ANY look at between tests for an early answer, so that the loop can be vectorized.
const ELEMENTS_PER_TEST: i64 = 64;

/// The elements that give one result.
#[derive(Clone)]
pub struct Operand {
    pub values: Array,
    pub mask: Array,
    /// What FINDLOC looks for.
    pub sought: Option<Value>,
    pub back: Expr,
    /// They are one of several lines along DIM.
    pub is_line: bool,
}

impl Operand {
    /// Runs `body` for each element under the mask.
    pub fn each(&self, b: &mut Builder, body: impl FnOnce(&mut Builder, Value, &[Expr])) {
        b.nest(&self.values.extents, |b, at| self.visit(b, at, body));
    }

    pub fn visit(&self, b: &mut Builder, at: &[Expr], body: impl FnOnce(&mut Builder, Value, &[Expr])) {
        let active = self.mask.at(b, at).number();
        b.when(&active, |b| {
            let value = self.values.at(b, at);
            body(b, value, at);
        });
    }

    /// The line along `axis` through a position in the other dimensions.
    fn line(&self, axis: &Expr, through: &[Expr]) -> Self {
        let extent = choose(axis, &self.values.extents);
        let [values, mask] = [&self.values, &self.mask].map(|array| {
            let (axis, through) = (axis.clone(), through.to_vec());
            array.clone().rearranged(vec![extent.clone()], move |_, at| with(&through, &axis, &at[0]))
        });
        Self { values, mask, is_line: true, ..self.clone() }
    }
}

impl Builder<'_> {
    pub fn reduction(&mut self, reduce: &Reduce, expr: &typed::Expr) -> Place {
        let (op, ty) = (reduce.op, expr.ty);
        let limit = if op == Reduction::Norm2 { Cost::Arithmetic } else { Cost::High };
        let values = self.array_costing_at_most(&reduce.array, limit);
        let mask = self.optional_condition(reduce.mask.as_ref(), true);
        self.check_conformance(&values.extents, &mask.extents);
        let sought = reduce.value.as_ref().map(|value| {
            let value = self.scalar(value);
            self.code.pin_value(&value)
        });
        let back = self.optional_condition(reduce.back.as_ref(), false).at(self, &[]).number();
        let operand = Operand { values, mask, sought, back, is_line: false };
        match &reduce.dim {
            Some(dim) if expr.rank > 0 => {
                let axis = self.axis_number(dim);
                let extents = without(&operand.values.extents, &axis);
                let length = operand.values.element.length.clone().filter(|_| ty == Type::Character);
                let element =
                    move |b: &mut Builder, at: &[Expr]| b.reduce(op, ty, &operand.line(&axis, at)).swap_remove(0);
                Place::Array(Array::computed(Element { ty, length }, extents, element).costing(Cost::High))
            }
            _ if matches!(op, Reduction::All | Reduction::Any) => Place::Value(self.search_mask(op, &operand).into()),
            _ if expr.rank == 0 => Place::Value(self.reduce(op, ty, &operand).swap_remove(0)),
            _ => {
                let positions = self.reduce(op, ty, &operand);
                let list = self.temporary(&ty.into(), &[Expr::index(positions.len() as i64)]);
                (0..).zip(&positions).for_each(|(at, position)| self.store(&list.at(&[Expr::index(at)]), position));
                Place::Memory(list)
            }
        }
    }

    /// One value, or for a location one for each dimension.
    fn reduce(&mut self, op: Reduction, ty: Type, operand: &Operand) -> Vec<Value> {
        let (start, combine) = match op {
            Reduction::Sum | Reduction::Count => (0, Op::Add),
            Reduction::Product => (1, Op::Mul),
            Reduction::Iall | Reduction::All => (-1, Op::And),
            Reduction::Iany | Reduction::Any => (0, Op::Or),
            Reduction::Iparity | Reduction::Parity => (0, Op::Xor),
            Reduction::Norm2 => return vec![self.norm(scalar_of(ty), operand).into()],
            Reduction::Maxval => return vec![self.extreme_value(Gt, operand)],
            Reduction::Minval => return vec![self.extreme_value(Lt, operand)],
            Reduction::Maxloc | Reduction::Minloc | Reduction::Findloc => {
                let positions = self.location(op, operand);
                return positions.iter().map(|position| position.convert(scalar_of(ty)).into()).collect();
            }
        };
        vec![self.accumulate(ty, start, operand, |b, total, value| match op {
            Reduction::Product => b.code.multiply(&total, &value),
            Reduction::Count => (total.number() + value.number().convert(scalar_of(ty))).into(),
            _ => total.zip(&value, |total, value| total.binary(combine.clone(), value)),
        })]
    }

    pub fn accumulate(
        &mut self,
        ty: Type,
        start: i64,
        operand: &Operand,
        combine: impl FnOnce(&mut Builder, Value, Value) -> Value,
    ) -> Value {
        let total = self.scalar_temporary("total", &ty.into());
        self.write(&total, &Value::whole(ty, start));
        operand.each(self, |b, value, _| {
            let next = combine(b, b.code.read(&total), value);
            b.write(&total, &next);
        });
        self.code.read(&total)
    }

    /// ALL or ANY of a whole array, which stops soon after the answer is known.
    fn search_mask(&mut self, op: Reduction, operand: &Operand) -> Expr {
        let (values, logical) = (&operand.values, Type::Logical(4));
        if values.size().as_int().is_some_and(|size| size <= ELEMENTS_PER_TEST) {
            return self.reduce(op, logical, operand)[0].number();
        }
        let decisive = |condition: &Expr| if op == Reduction::Any { condition.clone() } else { condition.not() };
        let answer = self.code.variable_with("answer", &Expr::bool(op == Reduction::All));
        let row = self.code.pin(&values.extents[0]);
        let mut extents = values.extents.clone();
        extents[0] = (&row + (ELEMENTS_PER_TEST - 1)) / ELEMENTS_PER_TEST;
        self.escapable(|b, leave| {
            b.nest(&extents, |b, outer| {
                let first = b.code.pin(&(&outer[0] * ELEMENTS_PER_TEST));
                let count = b.code.pin(&(&row - &first).min(&Expr::index(ELEMENTS_PER_TEST)));
                let rest = outer[1..].to_vec();
                let chunk =
                    values.clone().rearranged(vec![count], move |_, at| [&[&first + &at[0]], &rest[..]].concat());
                let partial = b.reduce(op, logical, &Operand { values: chunk, ..operand.clone() })[0].number();
                b.code.set(&answer, &partial);
                b.when(&decisive(&answer), |b| b.code.emit(leave));
            });
        });
        answer
    }
}

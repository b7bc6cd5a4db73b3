//! Array expressions. Evaluating one yields its extents and a recipe that builds the code for any one element.

mod assign;
mod constructor;
mod extremum;
mod forall;
mod linear;
mod masked;
mod norm;
mod overlap;
mod reallocate;
mod rearrange;
mod reduce;
mod sweep;
mod transform;

use std::rc::Rc;

use typed::{BinaryOp, Elemental};

pub(super) use self::sweep::Sweep;
use super::expr::{Operation, gathers};
use crate::build::*;

/// Builds the code for the element at some positions, which count from zero.
type Recipe<T> = Rc<dyn Fn(&mut Builder, &[Expr]) -> T>;

/// A scalar operand is an array with no extents, which ignores the positions.
#[derive(Clone)]
pub(super) struct Array {
    pub element: Element,
    /// Stores to memory do not change them.
    pub extents: Vec<Expr>,
    /// Empty if they are all one.
    lower_bounds: Vec<Expr>,
    pub source: Source,
    pub cost: Cost,
    /// The expression, if it is one of the source.
    span: Option<Span>,
}

#[derive(Clone)]
pub(super) enum Source {
    Stored(Reference),
    /// In memory, behind vector subscripts.
    Located(Recipe<Reference>),
    Computed(Recipe<Value>),
}

/// What it means to evaluate an element twice.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cost {
    /// It only selects from memory.
    Free,
    Arithmetic,
    /// It runs a loop or a pure procedure.
    High,
    /// It has side effects.
    Forbidden,
}

/// `options[index]`, or the last option if there is no such one.
pub(super) fn choose(index: &Expr, options: &[Expr]) -> Expr {
    let mut numbered = options.iter().enumerate().rev();
    let last = numbered.next().map_or_else(|| Expr::index(0), |(_, option)| option.clone());
    numbered.fold(last, |rest, (number, option)| index.compare(Eq, &Expr::index(number as i64)).select(option, &rest))
}

/// `list` without entry `axis`, which need not be constant.
fn without(list: &[Expr], axis: &Expr) -> Vec<Expr> {
    (0..).zip(list.windows(2)).map(|(at, pair)| Expr::index(at).compare(Lt, axis).select(&pair[0], &pair[1])).collect()
}

/// `list` with `entry` put in at `axis`.
fn with(list: &[Expr], axis: &Expr, entry: &Expr) -> Vec<Expr> {
    let merged = |at: usize| {
        let here = Expr::index(at as i64);
        let (before, after) = (list.get(at).unwrap_or(entry), at.checked_sub(1).map_or(entry, |at| &list[at]));
        here.compare(Lt, axis).select(before, &here.compare(Eq, axis).select(entry, after))
    };
    (0..=list.len()).map(merged).collect()
}

/// The place of an element in array element order.
fn linear_position(at: &[Expr], extents: &[Expr]) -> Expr {
    at.iter().zip(extents).rev().fold(Expr::index(0), |outer, (position, extent)| outer * extent + position)
}

/// The extents of conforming arrays: constants where any has them, and otherwise those of the first.
pub(super) fn common_extents<'x>(shapes: impl IntoIterator<Item = &'x [Expr]>) -> Vec<Expr> {
    let mut shapes = shapes.into_iter().filter(|shape| !shape.is_empty());
    let mut extents = shapes.next().unwrap_or_default().to_vec();
    for (axis, extent) in shapes.flat_map(|shape| shape.iter().enumerate()) {
        if extent.as_int().is_some() && extents[axis].as_int().is_none() {
            extents[axis] = extent.clone();
        }
    }
    extents
}

impl Array {
    pub fn stored(reference: Reference) -> Self {
        let (element, extents) = (reference.element.clone(), reference.extents());
        let lower_bounds = reference.axes.iter().map(|axis| axis.lower.clone()).collect();
        Self { element, extents, lower_bounds, source: Source::Stored(reference), cost: Cost::Free, span: None }
    }

    pub fn located(
        element: Element,
        extents: Vec<Expr>,
        recipe: impl Fn(&mut Builder, &[Expr]) -> Reference + 'static,
    ) -> Self {
        Self {
            element,
            extents,
            lower_bounds: Vec::new(),
            source: Source::Located(Rc::new(recipe)),
            cost: Cost::Free,
            span: None,
        }
    }

    pub fn computed(
        element: Element,
        extents: Vec<Expr>,
        recipe: impl Fn(&mut Builder, &[Expr]) -> Value + 'static,
    ) -> Self {
        Self {
            element,
            extents,
            lower_bounds: Vec::new(),
            source: Source::Computed(Rc::new(recipe)),
            cost: Cost::Free,
            span: None,
        }
    }

    pub fn uniform(value: Value, ty: Type) -> Self {
        Self::computed(value.element(ty), Vec::new(), move |_, _| value.clone())
    }

    pub fn costing(self, cost: Cost) -> Self {
        Self { cost: self.cost.max(cost), ..self }
    }

    /// Another array of the same elements. `from` gives the position of each in this one.
    pub fn rearranged(self, extents: Vec<Expr>, from: impl Fn(&mut Builder, &[Expr]) -> Vec<Expr> + 'static) -> Self {
        let cost = self.cost;
        Self::computed(self.element.clone(), extents, move |b, at| {
            let from = from(b, at);
            self.at(b, &from)
        })
        .costing(cost)
    }

    pub fn axes(&self) -> Vec<Axis> {
        let mut axes: Vec<_> = self.extents.iter().map(Axis::from_one).collect();
        axes.iter_mut().zip(&self.lower_bounds).for_each(|(axis, lower)| axis.lower = lower.clone());
        axes
    }

    pub fn size(&self) -> Expr {
        product(&self.extents)
    }

    pub fn place_at(&self, builder: &mut Builder, at: &[Expr]) -> Place {
        match &self.source {
            Source::Stored(reference) => Place::Memory(reference.at(at)),
            Source::Located(recipe) => Place::Memory(recipe(builder, at)),
            Source::Computed(recipe) => Place::Value(recipe(builder, at)),
        }
    }

    pub fn at(&self, builder: &mut Builder, at: &[Expr]) -> Value {
        builder.at_span(self.span.unwrap_or(builder.code.span), |b| {
            let place = self.place_at(b, at);
            b.code.read(&place)
        })
    }
}

impl Builder<'_> {
    pub fn array(&mut self, expr: &typed::Expr) -> Array {
        let place = self.place(expr);
        Array { span: Some(expr.span), ..self.array_of(place, expr.ty) }
    }

    /// A scalar number is read now; the elements of an array, strings and records when they are asked for.
    pub fn array_of(&mut self, place: Place, ty: Type) -> Array {
        match place.followed(self) {
            Place::Array(array) => array,
            Place::Memory(reference) if !reference.axes.is_empty() => self.code.array_in(reference),
            scalar => match self.code.read(&scalar) {
                Value::Memory(reference) => self.code.array_in(reference),
                number => Array::uniform(self.code.pin_value(&number), ty),
            },
        }
    }

    /// An argument that may be an absent optional dummy, which then counts as the scalar `default`.
    pub fn optional_array(&mut self, expr: Option<&typed::Expr>, default: Array) -> Array {
        let Some(expr) = expr else { return default };
        let present = self.presence(expr);
        if present.as_int() == Some(1) {
            return self.array(expr);
        }
        let mut given = default.clone();
        self.provided(&present, |b| given = b.array(expr));
        Array::computed(default.element.clone(), Vec::new(), move |b, at| {
            let result = b.scalar_temporary("t", &default.element);
            let take = |b: &mut Builder, array: &Array| {
                let value = array.at(b, at);
                b.write(&result, &value);
            };
            b.branch(&present, |b| take(b, &given), |b| take(b, &default));
            b.code.read(&result)
        })
    }

    /// An optional logical argument.
    pub fn optional_condition(&mut self, expr: Option<&typed::Expr>, default: bool) -> Array {
        self.optional_array(expr, Array::uniform(Expr::bool(default).into(), Type::Logical(4)))
    }

    /// DIM, counted from zero.
    pub fn axis_number(&mut self, dim: &typed::Expr) -> Expr {
        let dim = self.index(dim);
        self.code.pin(&(dim - 1))
    }

    /// An array whose elements may be asked for many times.
    pub fn reusable_array(&mut self, expr: &typed::Expr) -> Array {
        self.array_costing_at_most(expr, Cost::Arithmetic)
    }

    fn array_costing_at_most(&mut self, expr: &typed::Expr, limit: Cost) -> Array {
        let array = self.array(expr);
        if array.cost > limit { Array::stored(self.materialize(&array)) } else { array }
    }

    pub fn stored(&mut self, array: &Array) -> Reference {
        if let Source::Stored(reference) = &array.source { reference.clone() } else { self.materialize(array) }
    }

    /// A contiguous copy.
    pub fn materialize(&mut self, array: &Array) -> Reference {
        let copy = self.temporary(&array.element, &array.extents);
        self.fill(&copy, array);
        copy
    }

    pub fn elementwise(&mut self, operation: Operation, expr: &typed::Expr) -> Array {
        let operands: Vec<_> = expr.children().into_iter().map(|operand| self.array(operand)).collect();
        let extents = common_extents(operands.iter().map(|operand| &operand.extents[..]));
        operands.iter().for_each(|operand| self.check_conformance(&extents, &operand.extents));
        let lengths = operands.iter().filter_map(|operand| operand.element.length.clone());
        let length = (expr.ty == Type::Character).then(|| match operation {
            Operation::Binary(BinaryOp::Concatenate) => lengths.fold(Expr::index(0), |sum, length| sum + length),
            _ => lengths.into_iter().next().unwrap_or_else(|| Expr::index(1)),
        });
        let ty = expr.ty;
        let own =
            if matches!(operation, Operation::Intrinsic(Elemental::Math(_))) { Cost::High } else { Cost::Arithmetic };
        let cost = operands.iter().map(|operand| operand.cost).fold(own, Cost::max);
        // A conversion that the source does not spell out leaves the bounds as they are.
        let is_implicit = operation == Operation::Convert && expr.children()[0].span == expr.span;
        let lower_bounds = if is_implicit { operands[0].lower_bounds.clone() } else { Vec::new() };
        let element = move |b: &mut Builder, at: &[Expr]| {
            if let (Operation::Intrinsic(Elemental::Merge), [then, otherwise, mask]) = (operation, &operands[..]) {
                let mask = mask.at(b, at).number();
                let arms = [then, otherwise].map(|arm| b.detached_arm(|b| arm.at(b, at)));
                // The mask may be all that keeps a vector subscript in bounds.
                let eager = arms.iter().all(|arm| arm.all_parts(|part| !gathers(part)));
                return b.merge(&mask, arms, ty, eager);
            }
            if let (Operation::Binary(op @ (BinaryOp::And | BinaryOp::Or)), [left, right]) = (operation, &operands[..])
            {
                let left = left.at(b, at).number();
                return b.connective(op, left, |b| right.at(b, at).number(), |_, load| gathers(load)).into();
            }
            let values: Vec<_> = operands.iter().map(|operand| operand.at(b, at)).collect();
            b.apply(operation, ty, &values)
        };
        Array { lower_bounds, cost, ..Array::computed(Element { ty, length }, extents, element) }
    }

    /// Under `-fcheck=bounds`, stops the program unless the extents are equal.
    pub fn check_conformance(&mut self, expected: &[Expr], found: &[Expr]) {
        if !self.file.options.check_bounds {
            return;
        }
        for ((expected, found), dimension) in expected.iter().zip(found).zip(1..) {
            let message = format!("arrays do not conform: extents %ld and %ld in dimension {dimension}");
            self.when(&expected.compare(Ne, found), |b| b.stop(&message, &[expected.clone(), found.clone()]));
        }
    }
}

impl Code<'_> {
    pub fn array_in(&mut self, reference: Reference) -> Array {
        let extents = reference.extents().iter().map(|extent| self.hold(extent)).collect();
        let element = Element {
            ty: reference.element.ty,
            length: reference.element.length.as_ref().map(|length| self.hold(length)),
        };
        Array { element, extents, ..Array::stored(reference) }
    }
}

//! Evaluates constant expressions in the order of run time, and with the roundings of the host.

mod array;
mod elemental;
mod exact;
mod operator;
mod part;
mod reduce;

use std::collections::HashMap;

use super::{Analyzer, Failure, Result, error};
use crate::typed::*;
use crate::{Diagnostic, Span};

/// The most elements or characters in one constant.
const MAX_ELEMENTS: usize = 1 << 22;
/// The most elements that evaluating one constant may go through.
const MAX_WORK: usize = 1 << 25;
/// Larger arrays are left to run time where that is possible, to keep objects small.
const MAX_OPTIONAL_ELEMENTS: usize = 256;

type Folded<T> = std::result::Result<T, Fault>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    NotConstant,
    /// It may be a constant, but only the host can work it out.
    Unsupported,
    TooLarge,
    DivisionByZero,
    Invalid(&'static str),
}

const OVERFLOW: Fault = Fault::Invalid("the value overflows its kind");

impl Fault {
    pub(super) fn at(self, span: Span) -> Failure {
        let message = match self {
            Fault::Unsupported => {
                return Failure::Unsupported(Unsupported { construct: "this constant expression".to_owned(), span });
            }
            Fault::NotConstant => "a constant is needed here".to_owned(),
            Fault::TooLarge => {
                let message = format!("this constant is too large: the limit is {MAX_ELEMENTS} elements");
                return Failure::Error(Box::new(Diagnostic::limit(span, message)));
            }
            Fault::DivisionByZero => "division by zero".to_owned(),
            Fault::Invalid(reason) => reason.to_owned(),
        };
        Failure::Error(Box::new(Diagnostic::error(span, message)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    /// Run time can do it, so fold only what is cheap and sure to match.
    Optional,
    Required,
}

pub(super) struct Evaluator<'p> {
    pub program: &'p Program,
    constants: &'p HashMap<VarId, Value>,
    /// The counters of the implied loops around the expression.
    counters: Vec<(VarId, i64)>,
    need: Need,
    is_exact: bool,
    work_left: usize,
}

impl Analyzer<'_> {
    pub(super) fn evaluator(&self) -> Evaluator<'_> {
        let (program, constants, is_exact) = (&self.program, &self.constants, !self.options.folds_like_flang);
        Evaluator { program, constants, counters: Vec::new(), need: Need::Required, is_exact, work_left: MAX_WORK }
    }

    pub(super) fn constant(&self, expr: &Expr) -> Result<Value> {
        self.evaluator().value(expr).map_err(|fault| fault.at(expr.span))
    }

    /// The constant as an entity with this character length holds it.
    pub(super) fn stored_constant(&self, expr: &Expr, length: Option<i64>) -> Result<Value> {
        self.evaluator().fitted(expr, length).map_err(|fault| fault.at(expr.span))
    }

    pub(super) fn constant_if_possible(&self, expr: Expr) -> Expr {
        match self.evaluator().value(&expr) {
            Ok(value) => Expr { kind: ExprKind::Constant(value), ..expr },
            Err(_) => expr,
        }
    }

    /// Folds a new node whose operands are folded already. Records, and the parts of named arrays that are
    /// arrays themselves, stay as they are.
    pub(super) fn folded(&self, expr: Expr) -> Result<Expr> {
        let is_named = |expr: &Expr| expr.as_designator().is_some_and(|part| self.constants.contains_key(&part.base));
        let is_candidate = match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Call(_) | ExprKind::Procedure(_) | ExprKind::Let { .. } => false,
            ExprKind::Designator(_) => expr.rank == 0 && is_named(&expr),
            _ => true,
        };
        let is_known = |operand: &&Expr| operand.as_constant().is_some() || is_named(operand);
        if !is_candidate || expr.ty.kind().is_none() || !expr.children().iter().all(is_known) {
            return Ok(expr);
        }
        let mut evaluator =
            Evaluator { need: Need::Optional, work_left: 64 * MAX_OPTIONAL_ELEMENTS, ..self.evaluator() };
        match evaluator.value(&expr) {
            // An empty array would lose its length.
            Ok(value) if expr.ty == Type::Character && value.elements().is_empty() => Ok(expr),
            Ok(value) => Ok(Expr { kind: ExprKind::Constant(value), ..expr }),
            Err(Fault::DivisionByZero) => error(expr.span, "division by zero"),
            Err(_) => Ok(expr),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn check_size(&self, elements: usize) -> Folded<()> {
        let limit = if self.need == Need::Required { MAX_ELEMENTS } else { MAX_OPTIONAL_ELEMENTS };
        if elements <= limit { Ok(()) } else { Err(Fault::TooLarge) }
    }

    /// Accounts for an array or a string that is about to be made.
    pub(super) fn spend(&mut self, elements: usize) -> Folded<()> {
        self.check_size(elements)?;
        self.work_left = self.work_left.checked_sub(elements).ok_or(Fault::TooLarge)?;
        Ok(())
    }

    fn integer(&mut self, expr: &Expr) -> Folded<i64> {
        self.value(expr)?.as_integer().ok_or(Fault::NotConstant)
    }

    fn fitted(&mut self, expr: &Expr, length: Option<i64>) -> Folded<Value> {
        let value = self.value(expr)?;
        self.spend(value.elements().len().saturating_mul(length.unwrap_or(1).max(1) as usize))?;
        Ok(value.fitted(length))
    }

    fn optional(&mut self, expr: Option<&Expr>) -> Folded<Option<Value>> {
        expr.map(|expr| self.value(expr)).transpose()
    }

    fn value(&mut self, expr: &Expr) -> Folded<Value> {
        let (ty, need, is_exact) = (expr.ty, self.need, self.is_exact);
        match &expr.kind {
            ExprKind::Constant(value) => Ok(value.clone()),
            ExprKind::Designator(designator) => self.designator(designator),
            ExprKind::Unary(op, operand) => self.map(&[operand], |x| operator::unary(*op, x[0], ty)),
            ExprKind::Binary(op, left, right) => self.map(&[left, right], |x| {
                let exact = is_exact.then(|| exact::binary(*op, x[0], x[1], ty)).flatten();
                exact.map_or_else(|| operator::binary(*op, x[0], x[1], ty), Ok)
            }),
            ExprKind::Compare(op, left, right) => {
                self.map(&[left, right], |x| Ok(Value::Logical(operator::compare(*op, x[0], x[1]))))
            }
            ExprKind::Convert(operand) => self.map(&[operand], |x| operator::convert(x[0], ty)),
            ExprKind::Elemental(function, arguments) => {
                let call = elemental::Call { function: *function, ty, first: arguments[0].ty, need, is_exact };
                self.map(&arguments.iter().collect::<Vec<_>>(), |x| call.apply(x))
            }
            ExprKind::Inquiry(inquiry, arguments) => self.inquiry(*inquiry, arguments),
            ExprKind::Reduce(reduce) => self.reduce(reduce, ty),
            ExprKind::ArrayFunction(function, arguments) => self.array_function(*function, arguments, ty),
            ExprKind::Array { items, length } => self.constructor(items, length.as_deref()),
            ExprKind::Structure(values) => self.structure(ty, values),
            ExprKind::Call(_) | ExprKind::Procedure(_) | ExprKind::Let { .. } => Err(Fault::NotConstant),
        }
    }

    /// Applies an operation on scalars to each position of its operands.
    fn map(&mut self, operands: &[&Expr], operation: impl Fn(&[&Value]) -> Folded<Value>) -> Folded<Value> {
        let values: Vec<Value> = operands.iter().map(|operand| self.value(operand)).collect::<Folded<_>>()?;
        let extents = values.iter().map(Value::extents).find(|extents| !extents.is_empty()).unwrap_or_default();
        if values.iter().any(|value| !value.extents().is_empty() && value.extents() != extents) {
            return Err(Fault::Invalid("the shapes of the operands differ"));
        }
        self.spend(element_count(extents))?;
        let mut elements = Vec::new();
        for position in 0..element_count(extents) {
            let element = operation(&values.iter().map(|value| value.at(position)).collect::<Vec<_>>())?;
            if let Value::Character(text) = &element {
                self.spend(text.len())?;
            }
            elements.push(element);
        }
        Ok(Value::shaped(extents.to_vec(), elements))
    }

    /// Visits the items of a constructor or of DATA, with the counters of their loops set.
    pub(super) fn each_item(
        &mut self,
        items: &[ArrayItem],
        visit: &mut impl FnMut(&mut Self, &Expr) -> Folded<()>,
    ) -> Folded<()> {
        for item in items {
            match item {
                ArrayItem::Value(value) => visit(self, value)?,
                ArrayItem::Loop { range, items } => {
                    let [start, end, step] = range.expressions().map(|bound| self.integer(bound));
                    for counter in self.sequence(start?, end?, step?)? {
                        self.counters.push((range.counter, counter));
                        self.each_item(items, visit)?;
                        self.counters.pop();
                    }
                }
            }
        }
        Ok(())
    }

    fn sequence(&mut self, start: i64, end: i64, step: i64) -> Folded<impl Iterator<Item = i64> + use<>> {
        let count = trip_count(start, end, step).ok_or(Fault::Invalid("the step is zero"))?;
        self.spend(count as usize)?;
        Ok((0..count).map(move |position| start.wrapping_add(position.wrapping_mul(step))))
    }

    fn constructor(&mut self, items: &[ArrayItem], length: Option<&Expr>) -> Folded<Value> {
        let length = length.map(|length| self.integer(length)).transpose()?;
        let mut elements = Vec::new();
        self.each_item(items, &mut |this, item| {
            let value = this.fitted(item, length)?;
            this.check_size(elements.len() + value.elements().len())?;
            elements.extend_from_slice(value.elements());
            Ok(())
        })?;
        Ok(Value::array(vec![elements.len()], elements))
    }

    fn structure(&mut self, ty: Type, values: &[Expr]) -> Folded<Value> {
        let Type::Record(record) = ty else { return Err(Fault::NotConstant) };
        let program = self.program;
        let component = |(value, component): (&Expr, &Component)| {
            let value = self.fitted(value, component.declared.constant_length())?;
            let is_set = component.declared.indirection == Indirection::Direct || value == Value::Null;
            if is_set { Ok(value) } else { Err(Fault::NotConstant) }
        };
        values.iter().zip(&program[record].components).map(component).collect::<Folded<_>>().map(Value::Record)
    }

    /// Those that types and declarations answer are folded before they get here.
    fn inquiry(&mut self, inquiry: Inquiry, arguments: &[Expr]) -> Folded<Value> {
        let value = self.value(&arguments[0])?;
        let dimension = arguments.get(1).map(|dim| self.dimension(dim, &value)).transpose()?;
        let declared = arguments[0].whole_entity(self.program).and_then(|whole| whole.shape.constant_bounds());
        let extent = dimension.map_or(value.elements().len(), |d| value.extents()[d]) as i64;
        let lower = declared.zip(dimension).filter(|_| extent > 0).map_or(1, |(bounds, d)| bounds[d].0);
        Ok(Value::Integer(match (inquiry, value.elements().first()) {
            (Inquiry::Size, _) => extent,
            (Inquiry::Lbound, _) => lower,
            (Inquiry::Ubound, _) => lower + (extent - 1),
            (Inquiry::Len, Some(Value::Character(text))) => text.len() as i64,
            _ => return Err(Fault::Unsupported),
        }))
    }

    /// A DIM argument, from zero.
    fn dimension(&mut self, dim: &Expr, array: &Value) -> Folded<usize> {
        position_in(self.integer(dim)?, (1, array.extents().len() as i64))
    }
}

fn position_in(index: i64, (lower, upper): (i64, i64)) -> Folded<usize> {
    let inside = (lower..=upper).contains(&index);
    if inside { Ok(index.abs_diff(lower) as usize) } else { Err(Fault::Invalid("an index is out of bounds")) }
}

/// `None` for a step of zero.
pub(super) fn trip_count(start: i64, end: i64, step: i64) -> Option<i64> {
    let count = (i128::from(end) - i128::from(start) + i128::from(step)).checked_div(step.into())?;
    Some(count.clamp(0, i64::MAX.into()) as i64)
}

pub(super) fn extents_of(bounds: &[(i64, i64)]) -> Vec<usize> {
    bounds.iter().map(|&(lower, upper)| trip_count(lower, upper, 1).unwrap_or_default() as usize).collect()
}

pub(super) fn element_count(extents: &[usize]) -> usize {
    extents.iter().fold(1, |count, &extent| count.saturating_mul(extent))
}

impl Value {
    /// A scalar if there are no extents.
    fn shaped(extents: Vec<usize>, mut elements: Vec<Value>) -> Value {
        if extents.is_empty() { elements.swap_remove(0) } else { Value::array(extents, elements) }
    }

    /// An element of an array, or a scalar at any position.
    fn at(&self, position: usize) -> &Value {
        if let Value::Array(array) = self { &array.elements[position] } else { self }
    }

    fn text(&self) -> &[u8] {
        if let Value::Character(text) = self { text } else { &[] }
    }

    /// Pads or cuts characters to `length`.
    pub(super) fn fitted(self, length: Option<i64>) -> Value {
        match (&self, length.map(|length| length.max(0) as usize)) {
            (Value::Character(text), Some(length)) if text.len() != length => {
                Value::Character(text.iter().copied().chain(std::iter::repeat(b' ')).take(length).collect())
            }
            (Value::Array(array), Some(_)) => Value::array(
                array.extents.clone(),
                array.elements.iter().map(|text| text.clone().fitted(length)).collect(),
            ),
            _ => self,
        }
    }
}

pub(super) use array::from_bytes;
pub(super) use operator::integer_range;

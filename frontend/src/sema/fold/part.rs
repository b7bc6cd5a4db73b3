//! Elements, sections, components and substrings of constants.

use std::ops::Range;

use super::{Evaluator, Fault, Folded, element_count, extents_of, position_in};
use crate::typed::{Declared, Designator, Expr, Indirection, Selector, Subscript, Type, Value};

/// Positions in array element order, and the shape that they make.
struct Selection {
    extents: Vec<usize>,
    positions: Vec<usize>,
}

impl Evaluator<'_> {
    pub(super) fn designator(&mut self, designator: &Designator) -> Folded<Value> {
        if let Some(&(_, counter)) = self.counters.iter().find(|(counter, _)| *counter == designator.base) {
            return Ok(Value::Integer(counter));
        }
        let value = self.constants.get(&designator.base).ok_or(Fault::NotConstant)?;
        self.part(value, &self.program[designator.base].declared, &designator.path)
    }

    fn part(&mut self, whole: &Value, declared: &Declared, path: &[Selector]) -> Folded<Value> {
        if path.is_empty() && (declared.rank() == 0 || matches!(whole, Value::Array(_) | Value::Null)) {
            return Ok(whole.clone());
        }
        let (Selection { extents, positions }, rest) = self.select(declared, path)?;
        let element = |position: usize| self.part_of_element(whole.at(position), declared.ty, rest);
        Ok(Value::shaped(extents, positions.into_iter().map(element).collect::<Folded<_>>()?))
    }

    fn part_of_element(&mut self, element: &Value, ty: Type, path: &[Selector]) -> Folded<Value> {
        match (path, element, ty) {
            ([], ..) => Ok(element.clone()),
            ([Selector::Component(index), rest @ ..], Value::Record(values), Type::Record(record)) => {
                self.part(&values[*index], &self.program[record].components[*index].declared, rest)
            }
            ([Selector::Substring { start, end }], Value::Character(text), _) => {
                let range = self.substring_range(start.as_deref(), end.as_deref(), text.len())?;
                Ok(Value::Character(text[range].into()))
            }
            ([Selector::RealPart], Value::Complex(re, _), _) => Ok(Value::Real(*re)),
            ([Selector::ImaginaryPart], Value::Complex(_, im), _) => Ok(Value::Real(*im)),
            _ => Err(Fault::NotConstant),
        }
    }

    pub(in crate::sema) fn substring_range(
        &mut self,
        start: Option<&Expr>,
        end: Option<&Expr>,
        length: usize,
    ) -> Folded<Range<usize>> {
        let start = start.map_or(Ok(1), |start| self.integer(start))?;
        let end = end.map_or(Ok(length as i64), |end| self.integer(end))?;
        let bounds = (1, length as i64);
        if end < start { Ok(0..0) } else { Ok(position_in(start, bounds)?..position_in(end, bounds)? + 1) }
    }

    /// The positions that the subscripts at the head of `path` pick, or all of them, and the rest of `path`.
    pub(in crate::sema) fn chosen_elements<'s>(
        &mut self,
        declared: &Declared,
        path: &'s [Selector],
    ) -> Folded<(Vec<usize>, &'s [Selector])> {
        self.select(declared, path).map(|(selection, rest)| (selection.positions, rest))
    }

    fn select<'s>(&mut self, declared: &Declared, path: &'s [Selector]) -> Folded<(Selection, &'s [Selector])> {
        let bounds = declared.shape.constant_bounds().filter(|_| declared.indirection == Indirection::Direct);
        let bounds = bounds.ok_or(Fault::NotConstant)?;
        let whole = extents_of(&bounds);
        let [Selector::Subscripts(subscripts), rest @ ..] = path else {
            self.spend(element_count(&whole))?;
            return Ok((Selection { positions: (0..element_count(&whole)).collect(), extents: whole }, path));
        };
        let mut selection = Selection { extents: Vec::new(), positions: vec![0] };
        for (dimension, subscript) in subscripts.iter().enumerate() {
            let indices = self.indices(subscript, bounds[dimension])?;
            self.check_size(selection.positions.len().saturating_mul(indices.len()))?;
            if !matches!(subscript, Subscript::Index(_)) {
                selection.extents.push(indices.len());
            }
            let (stride, inner) = (element_count(&whole[..dimension]), std::mem::take(&mut selection.positions));
            for index in indices {
                let offset = position_in(index, bounds[dimension])?.saturating_mul(stride);
                selection.positions.extend(inner.iter().map(|position| position.saturating_add(offset)));
            }
        }
        self.spend(selection.positions.len())?;
        Ok((selection, rest))
    }

    fn indices(&mut self, subscript: &Subscript, bounds: (i64, i64)) -> Folded<Vec<i64>> {
        match subscript {
            Subscript::Index(index) | Subscript::Vector(index) => Ok(self.value(index)?.integers()),
            Subscript::Triplet { lower, upper, stride } => {
                let mut given = |bound: &Option<Expr>, default| bound.as_ref().map_or(Ok(default), |x| self.integer(x));
                let (start, end, step) = (given(lower, bounds.0)?, given(upper, bounds.1)?, given(stride, 1)?);
                Ok(self.sequence(start, end, step)?.collect())
            }
        }
    }
}

impl Value {
    pub(in crate::sema) fn integers(&self) -> Vec<i64> {
        self.elements().iter().filter_map(Value::as_integer).collect()
    }
}

//! What is known of shapes and lengths before run time, and the checks that rest on it.

use crate::sema::fold::trip_count;
use crate::sema::{Analyzer, Result, error};
use crate::typed::*;

/// How deep in an elementwise expression extents are looked for, which keeps a long sum linear.
const MAX_OPERAND_DEPTH: usize = 16;

/// One entry per dimension: its extent, where that is known.
pub(in crate::sema) type Extents = Vec<Option<i64>>;

impl Declared {
    /// The constant bounds of each dimension.
    pub(in crate::sema) fn static_bounds(&self) -> Vec<(Option<i64>, Option<i64>)> {
        let explicit = |bounds: &Bounds| (bounds.lower.as_integer(), bounds.upper.as_integer());
        match &self.shape {
            Shape::Explicit(bounds) => bounds.iter().map(explicit).collect(),
            Shape::AssumedSize { leading, last_lower } => {
                leading.iter().map(explicit).chain([(last_lower.as_integer(), None)]).collect()
            }
            shape => vec![(None, None); shape.rank().into()],
        }
    }

    pub(in crate::sema) fn static_shape(&self) -> Extents {
        self.static_bounds().into_iter().map(|(lower, upper)| trip_count(lower?, upper?, 1)).collect()
    }
}

impl Designator {
    /// The variable and each component on the way, with the subscripts that apply to it.
    pub fn entities<'p>(&'p self, program: &'p Program) -> Vec<(&'p Declared, Option<&'p [Subscript]>)> {
        let mut entities = vec![(&program[self.base].declared, None)];
        for selector in &self.path {
            let last = entities.len() - 1;
            match (selector, entities[last].0.ty) {
                (Selector::Subscripts(subscripts), _) => entities[last].1 = Some(&subscripts[..]),
                (Selector::Component(index), Type::Record(record)) => {
                    entities.push((&program[record].components[*index].declared, None));
                }
                _ => {}
            }
        }
        entities
    }

    pub(in crate::sema) fn last_entity<'p>(&'p self, program: &'p Program) -> &'p Declared {
        self.entities(program).last().map_or(&program[self.base].declared, |&(declared, _)| declared)
    }

    pub(in crate::sema) fn has_vector_subscript(&self) -> bool {
        let is_vector = |subscript: &Subscript| matches!(subscript, Subscript::Vector(_));
        self.path.iter().any(|selector| matches!(selector, Selector::Subscripts(list) if list.iter().any(is_vector)))
    }

    fn static_shape(&self, program: &Program) -> Extents {
        let of_entity = |(declared, subscripts): (&Declared, Option<&[Subscript]>)| match subscripts {
            None => declared.static_shape(),
            Some(subscripts) => (subscripts.iter().zip(declared.static_bounds()))
                .filter_map(|(subscript, bounds)| subscript.static_extent(bounds, program))
                .collect(),
        };
        self.entities(program).into_iter().flat_map(of_entity).collect()
    }
}

impl Subscript {
    /// `None` for a subscript that makes no dimension.
    fn static_extent(&self, bounds: (Option<i64>, Option<i64>), program: &Program) -> Option<Option<i64>> {
        let given = |bound: &Option<Expr>, default| bound.as_ref().map_or(default, Expr::as_integer);
        match self {
            Subscript::Index(_) => None,
            Subscript::Vector(indices) => Some(indices.static_size(program)),
            Subscript::Triplet { lower, upper, stride } => {
                Some((|| trip_count(given(lower, bounds.0)?, given(upper, bounds.1)?, given(stride, Some(1))?))())
            }
        }
    }
}

impl Expr {
    /// The declaration of the variable or component, if the expression is all of one and has its rank.
    pub(in crate::sema) fn whole_entity<'p>(&'p self, program: &'p Program) -> Option<&'p Declared> {
        let designator = self.as_designator()?;
        let is_whole = matches!(designator.path.last(), None | Some(Selector::Component(_)));
        Some(designator.last_entity(program)).filter(|declared| is_whole && declared.rank() == self.rank)
    }

    pub(in crate::sema) fn indirection(&self, program: &Program) -> Indirection {
        self.whole_entity(program).map_or(Indirection::Direct, |declared| declared.indirection)
    }

    pub(in crate::sema) fn is_assumed_size(&self, program: &Program) -> bool {
        self.whole_entity(program).is_some_and(|declared| matches!(declared.shape, Shape::AssumedSize { .. }))
    }

    pub(in crate::sema) fn static_size(&self, program: &Program) -> Option<i64> {
        self.static_shape(program).into_iter().try_fold(1i64, |size, extent| size.checked_mul(extent?))
    }

    pub(in crate::sema) fn static_shape(&self, program: &Program) -> Extents {
        self.shape_within(MAX_OPERAND_DEPTH, program)
    }

    fn shape_within(&self, depth: usize, program: &Program) -> Extents {
        let unknown = vec![None; self.rank.into()];
        let found = match &self.kind {
            _ if self.rank == 0 || depth == 0 => return unknown,
            ExprKind::Constant(value) => value.extents().iter().map(|&extent| Some(extent as i64)).collect(),
            ExprKind::Designator(designator) => designator.static_shape(program),
            ExprKind::Call(call) if !program[call.interface].elemental => {
                program[call.interface].result.map(|result| program[result].declared.static_shape()).unwrap_or_default()
            }
            ExprKind::Array { items, .. } => vec![static_count(items, program)],
            ExprKind::Reduce(reduce) => match &reduce.dim {
                None => vec![Some(reduce.array.rank.into())],
                Some(dim) => (1..)
                    .zip(reduce.array.static_shape(program))
                    .filter_map(|(dimension, extent)| (dimension != dim.as_integer()?).then_some(extent))
                    .collect(),
            },
            ExprKind::ArrayFunction(function, arguments) => {
                function_shape(*function, arguments, program).unwrap_or_default()
            }
            _ => (self.children().into_iter().filter(|operand| operand.rank == self.rank))
                .fold(unknown.clone(), |known, operand| merged(&known, &operand.shape_within(depth - 1, program))),
        };
        if found.len() == unknown.len() { found } else { unknown }
    }

    pub(in crate::sema) fn static_length(&self, program: &Program) -> Option<i64> {
        match &self.kind {
            ExprKind::Constant(value) => match value.elements().first()? {
                Value::Character(text) => Some(text.len() as i64),
                _ => None,
            },
            ExprKind::Designator(designator) => {
                let whole = designator.last_entity(program).constant_length();
                let Some(Selector::Substring { start, end }) = designator.path.last() else { return whole };
                let start = start.as_deref().map_or(Some(1), Expr::as_integer)?;
                trip_count(start, end.as_deref().map_or(whole, Expr::as_integer)?, 1)
            }
            ExprKind::Binary(_, left, right) => left.static_length(program)?.checked_add(right.static_length(program)?),
            ExprKind::Call(call) => program[program[call.interface].result?].declared.constant_length(),
            ExprKind::Elemental(Elemental::Char, _) => Some(1),
            ExprKind::Array { length: Some(length), .. } => Some(length.as_integer()?.max(0)),
            ExprKind::Array { items, .. } => match items.first()? {
                ArrayItem::Value(first) => first.static_length(program),
                ArrayItem::Loop { .. } => None,
            },
            ExprKind::ArrayFunction(ArrayFunction::Trim | ArrayFunction::Repeat | ArrayFunction::Transfer, _) => None,
            ExprKind::Unary(..) | ExprKind::Elemental(..) | ExprKind::ArrayFunction(..) | ExprKind::Reduce(_) => {
                self.children().first()?.static_length(program)
            }
            _ => None,
        }
    }
}

fn merged(a: &[Option<i64>], b: &[Option<i64>]) -> Extents {
    a.iter().zip(b).map(|(a, b)| a.or(*b)).collect()
}

fn static_count(items: &[ArrayItem], program: &Program) -> Option<i64> {
    items.iter().try_fold(0i64, |count, item| {
        count.checked_add(match item {
            ArrayItem::Value(value) => value.static_size(program)?,
            ArrayItem::Loop { range, items } => {
                let [start, end, step] = range.expressions().map(Expr::as_integer);
                trip_count(start?, end?, step?)?.checked_mul(static_count(items, program)?)?
            }
        })
    })
}

fn function_shape(function: ArrayFunction, arguments: &[Option<Expr>], program: &Program) -> Option<Extents> {
    let argument = |position: usize| arguments[position].as_ref();
    let shape = |position| Some(argument(position)?.static_shape(program));
    Some(match function {
        ArrayFunction::Cshift | ArrayFunction::Eoshift => shape(0)?,
        ArrayFunction::Unpack => shape(1)?,
        ArrayFunction::Pack => shape(2)?,
        ArrayFunction::Transpose => shape(0)?.into_iter().rev().collect(),
        ArrayFunction::Matmul => [shape(0)?.split_last()?.1, shape(1)?.split_first()?.1].concat(),
        ArrayFunction::Reshape => argument(1)?.as_constant()?.integers().into_iter().map(Some).collect(),
        ArrayFunction::Transfer => vec![Some(argument(2)?.as_integer()?.max(0))],
        ArrayFunction::Spread => {
            let mut extents = shape(0)?;
            extents
                .insert(argument(1)?.as_integer()? as usize - 1, argument(2)?.as_integer().map(|copies| copies.max(0)));
            extents
        }
        ArrayFunction::Trim | ArrayFunction::Repeat => return None,
    })
}

impl Analyzer<'_> {
    /// Checks that `value` is a scalar or may have the given shape.
    pub(in crate::sema) fn check_conforms(&self, shape: &[Option<i64>], value: &Expr) -> Result<()> {
        if value.rank == 0 {
            return Ok(());
        }
        if usize::from(value.rank) != shape.len() {
            return error(value.span, format!("this has rank {}, but rank {} is needed", value.rank, shape.len()));
        }
        self.require_known_size(value)?;
        if shape.iter().all(Option::is_none) {
            return Ok(());
        }
        for (dimension, extents) in (1..).zip(value.static_shape(&self.program).into_iter().zip(shape)) {
            if let (Some(has), &Some(needed)) = extents
                && has != needed
            {
                return error(
                    value.span,
                    format!("dimension {dimension} has {has} element(s), but {needed} are needed"),
                );
            }
        }
        Ok(())
    }

    pub(in crate::sema) fn require_known_size(&self, value: &Expr) -> Result<()> {
        if value.is_assumed_size(&self.program) {
            return error(value.span, "an assumed-size array needs an upper bound for its last dimension here");
        }
        Ok(())
    }

    /// Checks that the operands of an elementwise operation conform, and gives the rank of its result.
    pub(in crate::sema) fn check_operands<'e>(&self, operands: impl IntoIterator<Item = &'e Expr>) -> Result<u8> {
        let arrays: Vec<_> = operands.into_iter().filter(|operand| operand.rank > 0).collect();
        let Some((first, others)) = arrays.split_first() else { return Ok(0) };
        self.require_known_size(first)?;
        if !others.is_empty() {
            let shape = first.static_shape(&self.program);
            others.iter().try_for_each(|other| self.check_conforms(&shape, other))?;
        }
        Ok(first.rank)
    }
}

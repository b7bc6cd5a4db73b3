//! DATA statements.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::sema::expr::variable_expr;
use crate::sema::fold::{Evaluator, Fault, extents_of};
use crate::sema::names::ScopeKind;
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;
use crate::{Span, ast};

/// `count` successive elements of a variable, or a part of one element.
struct Target {
    variable: VarId,
    first: u64,
    count: u64,
    part: Vec<Step>,
    ty: Type,
    length: Option<i64>,
}

#[derive(Clone)]
enum Step {
    Component(usize),
    Element { position: usize, extents: Vec<usize> },
    Substring { start: usize, whole: usize },
}

impl<'a> Analyzer<'a> {
    pub(in crate::sema) fn data_set(&mut self, set: &'a ast::DataSet) -> Result<()> {
        let Some(span) = set.objects.first().map(|object| object.span) else { return Ok(()) };
        let objects = self.data_objects(&set.objects)?;
        self.initialize(&objects, &set.values, span)
    }

    pub(super) fn initialize_whole(&mut self, variable: VarId, values: &'a [ast::DataValue]) -> Result<()> {
        let span = self.program[variable].span;
        self.initialize(&[ArrayItem::Value(variable_expr(&self.program, variable, span))], values, span)
    }

    fn data_objects(&mut self, objects: &'a [ast::Expr]) -> Result<Vec<ArrayItem>> {
        let object = |object: &'a ast::Expr| match &object.kind {
            ast::ExprKind::ImpliedDo(implied) => self.in_new_scope(ScopeKind::Construct, |this| {
                let range = this.construct_range(&implied.control, implied.type_spec.as_ref())?;
                Ok(ArrayItem::Loop { range: Box::new(range), items: this.data_objects(&implied.items)? })
            }),
            _ => self.variable(object).map(ArrayItem::Value),
        };
        objects.iter().map(object).collect()
    }

    fn initialize(&mut self, objects: &[ArrayItem], values: &'a [ast::DataValue], span: Span) -> Result<()> {
        let mut targets = VecDeque::new();
        let expanded = self.evaluator().each_item(objects, &mut |evaluator, object| {
            targets.extend(targets_of(evaluator, object)?);
            Ok(())
        });
        expanded.map_err(|fault| fault.at(span))?;
        targets.retain(|target| target.count > 0);
        for item in values {
            let repeat = item.repeat.as_ref().map_or(Ok(1), |repeat| self.constant_integer(repeat))?;
            let mut left = repeat.max(0) as u64;
            while left > 0 {
                let Some(target) = targets.front_mut() else { return unsupported(span, "DATA with values left over") };
                let count = left.min(target.count);
                self.store(target, count, &item.value)?;
                (left, target.first, target.count) = (left - count, target.first + count, target.count - count);
                if target.count == 0 {
                    targets.pop_front();
                }
            }
        }
        if targets.is_empty() { Ok(()) } else { error(span, "DATA has fewer values than variables") }
    }

    fn store(&mut self, target: &Target, count: u64, source: &'a ast::Expr) -> Result<()> {
        self.make_static(target.variable, source.span)?;
        let value = match self.actual_value(source) {
            Ok(null) if null.is_null() => Value::Null,
            Ok(pointee) if pointee.as_designator().is_some_and(|part| self.program[part.base].target) => {
                return unsupported(source.span, "a pointer's initial target");
            }
            _ => {
                let value = self.value_for(target.ty, source)?;
                self.require_scalar(&value)?;
                self.stored_constant(&value, target.length)?
            }
        };
        let mut runs = self.initial.remove(&target.variable).unwrap_or_default();
        let value = if target.part.is_empty() {
            value
        } else {
            let ty = self.program[target.variable].declared.ty;
            let mut element = runs.take(target.first).unwrap_or_else(|| self.default_value(ty));
            set_part(&mut element, &target.part, value);
            element
        };
        runs.set(target.first, count, value);
        self.initial.insert(target.variable, runs);
        Ok(())
    }

    /// DATA implies SAVE.
    fn make_static(&mut self, id: VarId, span: Span) -> Result<()> {
        let variable = &mut self.program[id];
        match variable.storage {
            Storage::Local | Storage::Saved => variable.storage = Storage::Saved,
            Storage::Module(_) => {}
            Storage::Group { group, .. } => {
                if let GroupKind::Local { saved, .. } = &mut self.program[group].kind {
                    *saved = true;
                }
            }
            _ => return error(span, format!("`{}` cannot be initialized by DATA", variable.name)),
        }
        Ok(())
    }
}

fn targets_of(evaluator: &mut Evaluator, object: &Expr) -> std::result::Result<Vec<Target>, Fault> {
    let designator = object.as_designator().ok_or(Fault::NotConstant)?;
    let declared = &evaluator.program[designator.base].declared;
    let length = declared.constant_length();
    let target =
        |first, count, part, length| Target { variable: designator.base, first, count, part, ty: object.ty, length };
    if designator.path.is_empty() {
        let is_static = declared.indirection == Indirection::Pointer || declared.shape.constant_bounds().is_some();
        return if is_static {
            Ok(vec![target(0, declared.element_count(), Vec::new(), length)])
        } else {
            Err(Fault::NotConstant)
        };
    }
    let (positions, rest) = evaluator.chosen_elements(declared, &designator.path)?;
    let parts = parts_of(evaluator, declared, rest)?;
    evaluator.spend(positions.len().saturating_mul(parts.len()))?;
    let each_part =
        |position: usize| parts.iter().map(move |(steps, length)| target(position as u64, 1, steps.clone(), *length));
    Ok(positions.into_iter().flat_map(each_part).collect())
}

/// The ways from one element of an entity to the scalars that `path` picks, each with its character length.
type Parts = Vec<(Vec<Step>, Option<i64>)>;

fn parts_of(evaluator: &mut Evaluator, declared: &Declared, path: &[Selector]) -> std::result::Result<Parts, Fault> {
    match (path, declared.ty) {
        ([], _) => Ok(vec![(Vec::new(), declared.constant_length())]),
        ([Selector::Substring { start, end }], _) => {
            let whole = declared.constant_length().ok_or(Fault::NotConstant)? as usize;
            evaluator.spend(whole)?;
            let range = evaluator.substring_range(start.as_deref(), end.as_deref(), whole)?;
            Ok(vec![(vec![Step::Substring { start: range.start, whole }], Some(range.len() as i64))])
        }
        ([Selector::Component(index), rest @ ..], Type::Record(record)) => {
            let component = &evaluator.program[record].components[*index].declared;
            if component.indirection == Indirection::Pointer && rest.is_empty() {
                return Ok(vec![(vec![Step::Component(*index)], None)]);
            }
            let (positions, rest) = evaluator.chosen_elements(component, rest)?;
            let extents = extents_of(&component.shape.constant_bounds().unwrap_or_default());
            evaluator.check_size(component.element_count() as usize)?;
            let inner = parts_of(evaluator, component, rest)?;
            let mut parts = Vec::new();
            for position in positions {
                let element = (!extents.is_empty()).then(|| Step::Element { position, extents: extents.clone() });
                let way: Vec<_> = std::iter::once(Step::Component(*index)).chain(element).collect();
                parts.extend(inner.iter().map(|(steps, length)| ([&way[..], steps].concat(), *length)));
            }
            Ok(parts)
        }
        _ => Err(Fault::Unsupported),
    }
}

fn set_part(whole: &mut Value, steps: &[Step], value: Value) {
    let Some((step, rest)) = steps.split_first() else { return *whole = value };
    match (step, &mut *whole) {
        (Step::Component(index), Value::Record(components)) => {
            set_part(&mut Arc::make_mut(components)[*index], rest, value)
        }
        (Step::Component(_), _) => {}
        (Step::Element { position, .. }, Value::Array(array)) => {
            set_part(&mut Arc::make_mut(array).elements[*position], rest, value);
        }
        (Step::Element { extents, .. }, fill) => {
            *whole = Value::array(extents.clone(), vec![fill.clone(); extents.iter().product()]);
            set_part(whole, steps, value);
        }
        (Step::Substring { start, .. }, Value::Character(text)) => {
            if let Value::Character(part) = value {
                Arc::make_mut(text)[*start..*start + part.len()].copy_from_slice(&part);
            }
        }
        (Step::Substring { whole: length, .. }, _) => {
            *whole = Value::Character(vec![b' '; *length].into());
            set_part(whole, steps, value);
        }
    }
}

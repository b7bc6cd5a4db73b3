//! Array and structure constructors.

use super::{Actual, match_keywords};
use crate::sema::names::ScopeKind;
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;
use crate::{Span, ast};

/// The type of a constructor's items.
#[derive(Clone, Copy)]
enum ItemType {
    Unknown,
    OfFirst { ty: Type, length: Option<i64> },
    Specified(Type),
}

impl<'a> Analyzer<'a> {
    pub(super) fn array_constructor(
        &mut self,
        type_spec: Option<&'a ast::TypeSpec>,
        items: &'a [ast::Expr],
        span: Span,
    ) -> Result<Expr> {
        let specified = type_spec.map(|spec| self.type_spec(spec, None)).transpose()?;
        let mut item_type = specified.as_ref().map_or(ItemType::Unknown, |declared| ItemType::Specified(declared.ty));
        let length = match specified.and_then(|declared| declared.length) {
            Some(Length::Explicit(length)) => Some(Box::new(length)),
            Some(_) => return error(span, "the length of a constructor's items must be given"),
            None => None,
        };
        let items = self.array_items(items, &mut item_type)?;
        let (ItemType::OfFirst { ty, .. } | ItemType::Specified(ty)) = item_type else {
            return error(span, "an empty constructor needs a type, as in `[integer ::]`");
        };
        self.folded(Expr { kind: ExprKind::Array { items, length }, ty, rank: 1, span })
    }

    fn array_items(&mut self, items: &'a [ast::Expr], item_type: &mut ItemType) -> Result<Vec<ArrayItem>> {
        let item = |item: &'a ast::Expr| match &item.kind {
            ast::ExprKind::ImpliedDo(implied) => self.in_new_scope(ScopeKind::Construct, |this| {
                let range = Box::new(this.construct_range(&implied.control, implied.type_spec.as_ref())?);
                Ok(ArrayItem::Loop { range, items: this.array_items(&implied.items, item_type)? })
            }),
            _ => self.array_item(item, item_type).map(ArrayItem::Value),
        };
        items.iter().map(item).collect()
    }

    fn array_item(&mut self, item: &'a ast::Expr, item_type: &mut ItemType) -> Result<Expr> {
        let value = if let ItemType::Specified(ty) = *item_type { self.value_for(ty, item)? } else { self.expr(item)? };
        self.require_known_size(&value)?;
        let own_length = value.static_length(&self.program).filter(|_| value.ty == Type::Character);
        match *item_type {
            ItemType::Unknown => *item_type = ItemType::OfFirst { ty: value.ty, length: own_length },
            ItemType::OfFirst { ty, .. } if !self.same_type(ty, value.ty) => {
                return self.wrong_type(&value, &self.type_name(ty));
            }
            ItemType::OfFirst { length: Some(first), .. } if own_length.is_some_and(|own| own != first) => {
                return error(value.span, format!("this item's length differs from the first one's, {first}"));
            }
            _ => {}
        }
        Ok(value)
    }

    pub(super) fn structure(&mut self, record: RecordId, mut actuals: Vec<Actual<'a>>, span: Span) -> Result<Expr> {
        if self.open_records == 0 {
            self.finish_record(record);
        }
        let Record { name, components, extends, unsupported: refusal, .. } = self.program[record].clone();
        refusal.map_or(Ok(()), |construct| unsupported(span, construct))?;
        if let (true, Some(Type::Record(parent))) = (extends, components.first().map(|parent| parent.declared.ty)) {
            self.gather_inherited(parent, &mut actuals, span)?;
        }
        // flang's module files name the one component of `c_ptr`.
        actuals.iter_mut().for_each(|actual| _ = actual.keyword.take_if(|keyword| keyword.text == "__address"));
        let names: Vec<_> = components.iter().map(|component| component.name.as_str()).collect();
        let slots = match_keywords(&name, &names, &actuals)?;
        let value = |(component, slot): (&Component, Option<usize>)| match slot {
            Some(position) => self.component_value(&component.declared, actuals[position].clone()),
            None => self.default_component(component, span),
        };
        let values = components.iter().zip(slots).map(value).collect::<Result<_>>()?;
        Ok(Expr { kind: ExprKind::Structure(values), ty: Type::Record(record), rank: 0, span })
    }

    /// Replaces the arguments for inherited components by one for the parent component.
    fn gather_inherited(&mut self, parent: RecordId, actuals: &mut Vec<Actual<'a>>, span: Span) -> Result<()> {
        let parent_name = &self.program[parent].name;
        let leads =
            actuals.first().is_some_and(|first| first.keyword.is_none() && first.value.ty == Type::Record(parent));
        let has_own_type =
            self.program[parent].components.first().is_some_and(|first| first.declared.ty == Type::Record(parent));
        if (leads && !has_own_type)
            || actuals.iter().any(|actual| actual.keyword.is_some_and(|keyword| keyword.text == *parent_name))
        {
            return Ok(());
        }
        let count = self.flat_component_count(parent);
        let (inherited, own): (Vec<_>, Vec<_>) = actuals.drain(..).enumerate().partition(|(position, actual)| {
            actual.keyword.map_or(*position < count, |keyword| self.find_component(parent, &keyword.text).is_some())
        });
        let value = self.structure(parent, inherited.into_iter().map(|(_, actual)| actual).collect(), span)?;
        actuals.extend(std::iter::once(Actual::positional(value)).chain(own.into_iter().map(|(_, actual)| actual)));
        Ok(())
    }

    fn flat_component_count(&self, record: RecordId) -> usize {
        let Record { components, extends, .. } = &self.program[record];
        match components.first().map(|first| first.declared.ty) {
            Some(Type::Record(parent)) if *extends => components.len() - 1 + self.flat_component_count(parent),
            _ => components.len(),
        }
    }

    fn component_value(&self, declared: &Declared, actual: Actual) -> Result<Expr> {
        self.require_typed(declared, actual.value.span)?;
        match declared.indirection {
            Indirection::Allocatable if declared.polymorphic && !actual.value.is_null() => {
                crate::sema::unsupported(actual.value.span, "a polymorphic component in a constructor")
            }
            Indirection::Pointer => self.pointer_target(declared, actual.value, Some(declared.rank())),
            Indirection::Allocatable if actual.value.is_null() => {
                Ok(Expr { ty: declared.ty, rank: declared.rank(), ..actual.value })
            }
            _ if actual.is_boz => self.bits_as(&actual.value, declared.ty),
            indirection => {
                let value = self.converted(self.data_value(actual.value)?, declared.ty)?;
                self.check_conforms(&declared.static_shape(), &value)?;
                if indirection == Indirection::Allocatable && value.rank != declared.rank() {
                    return error(value.span, "an allocatable array component needs an array value");
                }
                Ok(value)
            }
        }
    }

    fn default_component(&self, component: &Component, span: Span) -> Result<Expr> {
        let declared = &component.declared;
        let (value, rank) = match (&component.default, declared.indirection) {
            (Some(Value::Null), _) | (None, Indirection::Allocatable) => (Value::Null, declared.rank()),
            (Some(value), _) => (value.clone(), value.extents().len() as u8),
            (None, Indirection::Direct) if matches!(declared.ty, Type::Record(_)) => {
                (self.default_value(declared.ty), 0)
            }
            (None, _) => return error(span, format!("component `{}` needs a value", component.name)),
        };
        Ok(Expr { kind: ExprKind::Constant(value), ty: declared.ty, rank, span })
    }
}

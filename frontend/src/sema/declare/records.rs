//! Derived types.

use super::bindings::unresolved_bindings;
use crate::ast::{self, Attribute};
use crate::sema::names::{Attributes, Entity, ScopeId, ScopeKind, SymbolId};
use crate::sema::{Analyzer, Failure, Result, error};
use crate::typed::*;

pub(in crate::sema) struct RecordState<'a> {
    definition: &'a ast::DerivedType,
    /// All its components are declared.
    complete: bool,
    /// Their defaults are known too.
    finished: bool,
    /// One of its pointer components is being declared.
    at_pointer: bool,
    scope: ScopeId,
    /// Components with their initializers, which may construct a type that is not complete yet.
    waiting_defaults: Vec<(usize, &'a ast::Entity)>,
    /// The procedure components without NOPASS, whose interfaces refer to the type.
    passing_components: Vec<(usize, Attributes<'a>)>,
}

fn is_passed_its_object(attributes: &Attributes) -> bool {
    attributes.is_procedure() && !attributes.has(&Attribute::NoPass)
}

impl<'a> Analyzer<'a> {
    pub(super) fn declare_record(&mut self, symbol: SymbolId, definition: &'a ast::DerivedType) -> RecordId {
        let id = RecordId(self.records.len() as u32);
        let scope = self.current();
        let has_finalizer = definition.bindings.iter().any(|binding| matches!(binding, ast::Binding::Final(_)));
        let refusal = has_finalizer.then_some("FINAL procedure");
        let table_fields = crate::modfile::table_fields(definition);
        let refusal = if definition.parameters.is_empty() { refusal } else { Some("parameterized derived type") };
        let record = Record {
            name: definition.name.text.clone(),
            span: definition.name.span,
            module: scope.module,
            owner: scope.owner.filter(|_| scope.kind != ScopeKind::Module),
            components: Vec::new(),
            extends: definition.extends.is_some(),
            bind_c: definition.bind_c,
            sequence: definition.sequence,
            has_bindings: definition.bindings.len() > usize::from(table_fields.is_some()),
            bindings: unresolved_bindings(definition),
            is_abstract: definition.is_abstract,
            dispatched: Default::default(),
            table_fields,
            opaque: !definition.parameters.is_empty(),
            unsupported: refusal.map(str::to_owned),
        };
        self.program.records.push(record);
        let (scope, waiting_defaults) = (self.scope, Vec::new());
        self.records.push(RecordState {
            definition,
            complete: false,
            finished: false,
            at_pointer: false,
            scope,
            waiting_defaults,
            passing_components: Vec::new(),
        });
        self.open_records += 1;
        self.set_entity(symbol, Ok(Entity::Record(id)));
        if definition.parameters.is_empty() {
            self.declare_components(id, definition);
        }
        let state = &mut self.records[id.0 as usize];
        (state.complete, state.at_pointer) = (true, false);
        self.open_records -= 1;
        if self.open_records == 0 {
            (id.0..self.records.len() as u32).for_each(|reached| self.finish_record(RecordId(reached)));
        }
        id
    }

    /// Evaluates the defaults of a type and of those that it holds, and takes on what they cannot do.
    pub(in crate::sema) fn finish_record(&mut self, id: RecordId) {
        if std::mem::replace(&mut self.records[id.0 as usize].finished, true) {
            return;
        }
        for index in 0..self.program[id].components.len() {
            let declared = &self.program[id].components[index].declared;
            let indirection = declared.indirection;
            if let (Type::Record(held), false) = (declared.ty, indirection == Indirection::Pointer) {
                self.finish_record(held);
                self.program[id].opaque |= self.program[held].opaque && indirection == Indirection::Direct;
                self.program[id].has_bindings |= self.program[held].has_bindings;
                self.refuse_record(id, self.program[held].unsupported.clone());
            }
        }
        let state = &mut self.records[id.0 as usize];
        let (scope, waiting) = (state.scope, std::mem::take(&mut state.waiting_defaults));
        let passing = state.passing_components.clone();
        self.in_scope(scope, |this| {
            passing.iter().for_each(|(index, attributes)| this.set_interface(id, *index, attributes));
            waiting.into_iter().for_each(|(index, entity)| this.set_default(id, index, entity))
        });
    }

    fn set_interface(&mut self, id: RecordId, index: usize, attributes: &Attributes<'a>) {
        let name = ast::Name { text: self.program[id].components[index].name.clone(), span: self.program[id].span };
        match self.interface_of(&name, attributes).map_err(|failure| self.settle(failure)) {
            Ok(interface) => self.program[id].components[index].declared.ty = Type::Procedure(interface),
            Err(Failure::Unsupported(what)) => self.refuse_record(id, Some(what.construct)),
            Err(_) => {}
        }
    }

    /// For a procedure component that is passed its object, the name after PASS, if there is one.
    pub(in crate::sema) fn component_passing(&self, id: RecordId, name: &str) -> Option<Option<&'a ast::Name>> {
        let (_, attributes) = self.program.lineage(id).find_map(|id| {
            let mut passing = self.records[id.0 as usize].passing_components.iter();
            passing.find(|(index, _)| self.program[id].components[*index].name == name)
        })?;
        Some(
            attributes
                .list
                .iter()
                .find_map(|&given| if let Attribute::Pass(dummy) = given { dummy.as_ref() } else { None }),
        )
    }

    pub(super) fn definition_of(&self, id: RecordId) -> &'a ast::DerivedType {
        self.records[id.0 as usize].definition
    }

    pub(super) fn scope_of(&self, id: RecordId) -> ScopeId {
        self.records[id.0 as usize].scope
    }

    fn set_default(&mut self, id: RecordId, index: usize, entity: &'a ast::Entity) {
        let declared = self.program[id].components[index].declared.clone();
        let Some(initializer) = entity.initializer.as_ref().filter(|_| declared.ty != Type::Opaque) else { return };
        match self.initial_value(&declared, initializer, entity.name.span).map_err(|failure| self.settle(failure)) {
            Ok(value) => self.program[id].components[index].default = Some(value),
            Err(Failure::Unsupported(what)) => self.refuse_record(id, Some(what.construct)),
            Err(_) => {}
        }
    }

    fn refuse_record(&mut self, id: RecordId, construct: Option<String>) {
        let record = &mut self.program[id];
        record.unsupported = record.unsupported.take().or(construct);
    }

    fn declare_components(&mut self, id: RecordId, definition: &'a ast::DerivedType) {
        if let Some(parent) = &definition.extends {
            let declared = self.record_named(parent).and_then(|parent| self.held_record(parent, Indirection::Direct));
            self.add_component(id, parent, declared);
        }
        let mut names = std::collections::HashSet::new();
        for declaration in &definition.components {
            for entity in &declaration.entities {
                let mut attributes = Attributes::default();
                attributes.merge(declaration, entity);
                self.records[id.0 as usize].at_pointer = attributes.has(&Attribute::Pointer);
                let component = match names.insert(&entity.name.text) {
                    true => self.component(&entity.name, &attributes),
                    false => error(entity.name.span, format!("`{}` is already a component", entity.name.text)),
                };
                let (index, state) = (self.program[id].components.len(), &mut self.records[id.0 as usize]);
                state.waiting_defaults.push((index, entity));
                if is_passed_its_object(&attributes) {
                    state.passing_components.push((index, attributes));
                }
                self.add_component(id, &entity.name, component);
            }
        }
    }

    fn add_component(&mut self, id: RecordId, name: &ast::Name, declared: Result<Declared>) {
        let declared =
            declared.or_else(|failure| self.opaque(failure)).unwrap_or_else(|_| Declared::scalar(Type::Opaque));
        self.refuse_record(id, declared.unsupported.clone());
        self.program[id].opaque |= declared.ty == Type::Opaque;
        self.program[id].components.push(Component { name: name.text.clone(), declared, default: None });
    }

    fn component(&mut self, name: &ast::Name, attributes: &Attributes<'a>) -> Result<Declared> {
        if is_passed_its_object(attributes) {
            // It gets its interface when the type is complete.
            let pointer = Declared::scalar(Type::Procedure(self.implicit_interface(name, None, Linkage::Interface)));
            return Ok(Declared { indirection: Indirection::Pointer, ..pointer });
        }
        let mut declared = self.declared(name, attributes)?;
        if declared.polymorphic && declared.indirection == Indirection::Direct {
            return error(name.span, format!("`{}` is polymorphic, so it must be a pointer or allocatable", name.text));
        }
        if let (Type::Record(record), false) = (declared.ty, declared.polymorphic && declared.rank() > 0) {
            declared.unsupported = self.held_record(record, declared.indirection)?.unsupported;
        }
        let assumed = matches!(declared.shape, Shape::Assumed(_) | Shape::AssumedSize { .. });
        if assumed
            || declared.length == Some(Length::Assumed)
            || declared.expressions().iter().any(|expr| expr.as_constant().is_none())
        {
            return error(name.span, format!("the bounds and length of `{}` must be constant or deferred", name.text));
        }
        Ok(declared)
    }

    /// A component of a derived type. Only a pointer may lead back to a type that is still being defined.
    fn held_record(&self, record: RecordId, indirection: Indirection) -> Result<Declared> {
        let Record { name, span, unsupported: refusal, .. } = &self.program[record];
        let declared = Declared::scalar(Type::Record(record));
        match indirection {
            Indirection::Pointer => Ok(declared),
            _ if self.records[record.0 as usize].complete => Ok(Declared { unsupported: refusal.clone(), ..declared }),
            Indirection::Allocatable => {
                Ok(Declared { unsupported: Some("a recursive allocatable component".into()), ..declared })
            }
            // Defining the type has led, through a pointer, to one that holds it.
            Indirection::Direct if self.records[record.0 as usize..].iter().any(|open| open.at_pointer) => Ok(declared),
            Indirection::Direct => error(*span, format!("type `{name}` contains itself")),
        }
    }

    pub(super) fn is_parameterized(&self, record: RecordId) -> bool {
        !self.records[record.0 as usize].definition.parameters.is_empty()
    }

    /// Whether the entity is a record whose components can be reached, even if only the host can create or copy it.
    pub(in crate::sema) fn has_known_layout(&self, declared: &Declared) -> bool {
        matches!(declared.ty, Type::Record(id) if !self.program[id].opaque)
            && !(declared.polymorphic && declared.rank() > 0)
    }

    /// The component indices that lead to `name`, through parent components if it is inherited.
    pub(in crate::sema) fn find_component(&self, record: RecordId, name: &str) -> Option<Vec<usize>> {
        let Record { components, extends, .. } = &self.program[record];
        if let Some(index) = components.iter().position(|component| component.name == name) {
            return Some(vec![index]);
        }
        let Type::Record(parent) = components.first().filter(|_| *extends)?.declared.ty else { return None };
        Some([vec![0], self.find_component(parent, name)?].concat())
    }

    /// SEQUENCE and BIND(C) types are the same if their definitions are.
    pub(in crate::sema) fn same_type(&self, a: Type, b: Type) -> bool {
        let (Type::Record(left), Type::Record(right)) = (a, b) else { return a == b };
        let (left, right) = (&self.program[left], &self.program[right]);
        let same_component = |(a, b): (&Component, &Component)| {
            let (x, y) = (&a.declared, &b.declared);
            a.name == b.name
                && x.indirection == y.indirection
                && x.static_shape() == y.static_shape()
                && x.constant_length() == y.constant_length()
                && (x.indirection == Indirection::Pointer || self.same_type(x.ty, y.ty))
        };
        a == b
            || (((left.sequence && right.sequence) || (left.bind_c && right.bind_c))
                && left.name == right.name
                && left.components.len() == right.components.len()
                && left.components.iter().zip(&right.components).all(same_component))
    }

    /// The value that default initialization gives to an object of the type.
    pub(in crate::sema) fn default_value(&self, ty: Type) -> Value {
        let Type::Record(record) = ty else { return Value::Undefined };
        let value = |component: &Component| match (&component.default, component.declared.indirection) {
            (Some(default), _) => default.clone(),
            (None, Indirection::Direct) => self.default_value(component.declared.ty),
            (None, _) => Value::Null,
        };
        Value::Record(self.program[record].components.iter().map(value).collect())
    }
}

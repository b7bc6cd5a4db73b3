//! Variables and named constants.

use crate::Span;
use crate::ast::{self, Attribute};
use crate::sema::expr::{integer, variable_expr};
use crate::sema::fold::{element_count, extents_of};
use crate::sema::names::{Attributes, Entity, Role, ScopeKind, SymbolId};
use crate::sema::{Analyzer, Failure, Result, error, unsupported};
use crate::typed::*;

impl<'a> Analyzer<'a> {
    pub(super) fn declare_object(&mut self, symbol: SymbolId, attributes: &Attributes<'a>) -> Result<Entity<'a>> {
        let name = self[symbol].name.clone();
        if attributes.only_amends() && self.lookup_outside(&name)?.is_some() {
            return unsupported(name.span, "VOLATILE or ASYNCHRONOUS for a variable of another scope");
        }
        if attributes.is_procedure() && attributes.role == Role::Local && !attributes.has(&Attribute::Pointer) {
            // A Cray pointee has no symbol.
            attributes.unsupported.map_or(Ok(()), |construct| unsupported(name.span, construct))?;
            return self.declare_external(symbol, attributes).map(Entity::Procedure);
        }
        let mut declared = self.declared(&name, attributes).or_else(|failure| self.opaque(failure))?;
        let storage = self.storage(&name, attributes)?;
        // The life of such a dummy begins and ends elsewhere.
        let is_lent = matches!(storage, Storage::Dummy(how) if how.intent != Intent::Out && !how.value);
        if is_lent && declared.indirection == Indirection::Direct && self.has_known_layout(&declared) {
            declared.unsupported = None;
        }
        let id = self.new_variable(&name, declared, storage);
        self.set_entity(symbol, Ok(Entity::Variable(id)));
        let binding = attributes.bind().map(|bind| self.binding_label(&name.text, bind)).transpose()?.flatten();
        let private = self.is_private(self.scope, &name.text);
        let variable = &mut self.program[id];
        (variable.binding, variable.private, variable.thread_private) = (binding, private, attributes.thread_private);
        variable.target = attributes.has(&Attribute::Target) || attributes.has(&Attribute::Asynchronous);
        if attributes.has(&Attribute::Protected) {
            self.read_only.insert(id);
        }
        if variable.declared.ty != Type::Opaque
            && let Err(failure) = self.complete_variable(id, attributes)
        {
            self.program[id].declared = self.opaque(failure)?;
        }
        if storage != Storage::Constant {
            self.current_mut().variables.push(id);
        }
        Ok(Entity::Variable(id))
    }

    /// What stands in for a declaration that is outside the subset.
    pub(super) fn opaque(&mut self, failure: Failure) -> Result<Declared> {
        match self.settle(failure) {
            Failure::Unsupported(what) => {
                Ok(Declared { unsupported: Some(what.construct), ..Declared::scalar(Type::Opaque) })
            }
            other => Err(other),
        }
    }

    fn storage(&self, name: &ast::Name, attributes: &Attributes<'a>) -> Result<Storage> {
        let intent = attributes.find(|attribute| match attribute {
            Attribute::Intent(ast::Intent::In) => Some(Intent::In),
            Attribute::Intent(ast::Intent::Out) => Some(Intent::Out),
            Attribute::Intent(ast::Intent::InOut) => Some(Intent::InOut),
            _ => None,
        });
        let (optional, value) = (attributes.has(&Attribute::Optional), attributes.has(&Attribute::Value));
        let dummy = Dummy { intent: intent.unwrap_or_default(), optional, value };
        let saved = attributes.has(&Attribute::Save) || attributes.initializer.is_some();
        let scope = self.current();
        Ok(match (attributes.role, scope.module) {
            (Role::Dummy | Role::Result, _) if saved || attributes.in_common => {
                let message = format!("`{}` is passed in or out, so it cannot be saved or initialized", name.text);
                return error(name.span, message);
            }
            (Role::Dummy, _) => Storage::Dummy(dummy),
            _ if dummy != Dummy::default() => {
                return error(name.span, format!("`{}` is not a dummy argument", name.text));
            }
            (Role::Result, _) => Storage::Result,
            _ if attributes.has(&Attribute::Parameter) => Storage::Constant,
            (_, Some(module)) if scope.kind == ScopeKind::Module => Storage::Module(module),
            _ if saved => Storage::Saved,
            _ => Storage::Local,
        })
    }

    fn complete_variable(&mut self, id: VarId, attributes: &Attributes<'a>) -> Result<()> {
        if self.program[id].storage == Storage::Constant {
            return self.define_constant(id, attributes.initializer);
        }
        let Variable { name, span, declared, storage, .. } = &self.program[id];
        let (span, is_dummy) = (*span, matches!(storage, Storage::Dummy(_)));
        let assumed_length = declared.length == Some(Length::Assumed) && *storage != Storage::Result;
        if !is_dummy && (assumed_length || matches!(declared.shape, Shape::Assumed(_) | Shape::AssumedSize { .. })) {
            return error(span, format!("`{name}` is not a dummy argument, so its shape and length must be given"));
        }
        let automatic = declared.expressions().iter().any(|expr| expr.as_constant().is_none());
        if automatic && (attributes.in_common || matches!(storage, Storage::Saved | Storage::Module(_))) {
            return error(span, format!("the bounds and length of `{name}` must be constant"));
        }
        if declared.shape.constant_bounds().is_some() && self.size_of(declared).is_some_and(|(size, _)| size >> 62 != 0)
        {
            return error(span, format!("`{name}` is too large for any machine"));
        }
        if *storage == Storage::Local && self.current().save_all && !automatic {
            self.program[id].storage = Storage::Saved;
        }
        match attributes.initializer.filter(|_| !self.current().imported) {
            Some(ast::Initializer::Data(values)) => self.initialize_whole(id, values),
            Some(initializer) => {
                let declared = self.program[id].declared.clone();
                let value = self.initial_value(&declared, initializer, span)?;
                self.set_whole_initial(id, &value);
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// The value of an initializer for an entity. A scalar stays one even if the entity is an array.
    pub(super) fn initial_value(
        &mut self,
        declared: &Declared,
        initializer: &'a ast::Initializer,
        span: Span,
    ) -> Result<Value> {
        match initializer {
            ast::Initializer::Value(value) if declared.indirection == Indirection::Direct => {
                let value = self.value_for(declared.ty, value)?;
                self.check_conforms(&declared.static_shape(), &value)?;
                self.stored_constant(&value, declared.constant_length())
            }
            ast::Initializer::Pointer(target) if declared.indirection == Indirection::Pointer => {
                match self.actual_value(target)?.as_constant() {
                    Some(Value::Null) => Ok(Value::Null),
                    _ => unsupported(target.span, "a pointer's initial target"),
                }
            }
            ast::Initializer::Data(_) => unsupported(span, "a component or constant initialized between slashes"),
            _ => error(span, "a pointer is initialized with `=>`, an allocatable not at all, the rest with `=`"),
        }
    }

    fn define_constant(&mut self, id: VarId, initializer: Option<&'a ast::Initializer>) -> Result<()> {
        let Variable { name, span, mut declared, .. } = self.program[id].clone();
        let Some(initializer) = initializer else { return error(span, format!("constant `{name}` has no value")) };
        let value = self.initial_value(&declared, initializer, span)?;
        if declared.length == Some(Length::Assumed) {
            let Some(Value::Character(text)) = value.elements().first() else {
                return unsupported(span, "an empty constant array of assumed length");
            };
            declared.length = Some(Length::Explicit(integer(text.len() as i64, span)));
        }
        if let Shape::Assumed(lower) = &declared.shape {
            let bounds = lower.iter().zip(value.extents()).map(|(lower, &extent)| {
                let upper = integer(lower.as_integer()?.checked_add(extent as i64 - 1)?, span);
                Some(Bounds { lower: lower.clone(), upper })
            });
            let bounds: Option<Vec<_>> = bounds.collect();
            declared.shape = bounds.filter(|bounds| !bounds.is_empty()).map_or(declared.shape.clone(), Shape::Explicit);
        }
        if declared.shape.constant_bounds().is_none()
            || declared.length.is_some() != declared.constant_length().is_some()
        {
            return error(span, format!("the bounds and length of `{name}` must be constant"));
        }
        self.program[id].declared = declared;
        self.set_constant(id, value);
        Ok(())
    }

    /// A named constant for a literal, so that a designator can take a substring of it.
    pub(in crate::sema) fn hidden_constant(&mut self, text: Value, length: Option<i64>, span: Span) -> Expr {
        let length = length.map(|length| Length::Explicit(integer(length, span)));
        let name = ast::Name { text: format!("literal.{}", self.program.variables.len()), span };
        let id = self.new_variable(&name, Declared { length, ..Declared::scalar(Type::Character) }, Storage::Constant);
        self.program[id].module = None;
        self.set_constant(id, text);
        variable_expr(&self.program, id, span)
    }

    fn set_constant(&mut self, id: VarId, value: Value) {
        self.set_whole_initial(id, &value);
        self.constants.insert(id, value);
    }

    fn set_whole_initial(&mut self, id: VarId, value: &Value) {
        let count = self.program[id].declared.element_count();
        let runs = self.initial.entry(id).or_default();
        match value {
            Value::Array(array) => {
                (0..).zip(&array.elements).for_each(|(at, element)| runs.set(at, 1, element.clone()))
            }
            scalar => runs.set(0, count, scalar.clone()),
        }
    }

    pub(super) fn declare_enumerator(
        &mut self,
        symbol: SymbolId,
        value: Option<&'a ast::Initializer>,
        previous: Option<SymbolId>,
    ) -> Result<Entity<'a>> {
        let value = match (value, previous.map(|previous| self.resolve(previous)).transpose()?) {
            (Some(ast::Initializer::Value(value)), _) => self.constant_integer(value)?,
            (_, Some(Entity::Variable(previous))) => self.constants[&previous].as_integer().unwrap_or_default() + 1,
            _ => 0,
        };
        let name = self[symbol].name.clone();
        if i32::try_from(value).is_err() {
            return error(name.span, format!("enumerator `{}` does not fit a C int", name.text));
        }
        let id = self.new_variable(&name, Declared::scalar(Type::Integer(4)), Storage::Constant);
        self.set_constant(id, Value::Integer(value));
        Ok(Entity::Variable(id))
    }

    /// `None` for `name=""`, which asks for no label.
    pub(super) fn binding_label(&mut self, name: &str, bind: &'a ast::Bind) -> Result<Option<String>> {
        let Some(label) = &bind.name else { return Ok(Some(name.to_owned())) };
        let value = self.expr(label)?;
        let Value::Character(text) = self.constant(&value)? else {
            return error(label.span, "a binding label is a character constant");
        };
        let text = String::from_utf8_lossy(text.trim_ascii()).into_owned();
        let is_word = text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '$'));
        if !is_word || text.starts_with(|c: char| c.is_ascii_digit()) {
            return error(label.span, "a binding label must be a C identifier");
        }
        Ok(Some(text).filter(|text| !text.is_empty()))
    }

    /// A variable that no scope lists yet.
    pub(in crate::sema) fn new_variable(&mut self, name: &ast::Name, declared: Declared, storage: Storage) -> VarId {
        let scope = self.current();
        let variable = Variable {
            name: name.text.clone(),
            span: name.span,
            declared,
            storage,
            owner: scope.owner,
            module: scope.module.filter(|_| scope.kind == ScopeKind::Module),
            initial: Vec::new(),
            binding: None,
            target: false,
            private: false,
            thread_private: false,
            captured: false,
        };
        self.program.variables.push(variable);
        VarId(self.program.variables.len() as u32 - 1)
    }

    /// A local of the enclosing procedure that no name reaches yet.
    pub(in crate::sema) fn temporary(&mut self, name: &ast::Name, declared: Declared) -> VarId {
        let id = self.new_variable(name, declared, Storage::Local);
        self.body.temporaries.insert(id);
        let unit = self.unit_scope();
        self[unit].variables.push(id);
        id
    }

    /// A new local with the type, bounds and length that `outer` has when the local comes into being.
    pub(in crate::sema) fn variable_like(&mut self, name: &ast::Name, outer: VarId) -> Result<VarId> {
        let span = name.span;
        let mut declared = self.program[outer].declared.clone();
        let whole = variable_expr(&self.program, outer, span);
        let ask = |inquiry, dimension: Option<u8>| {
            let arguments = std::iter::once(whole.clone()).chain(dimension.map(|d| integer(d.into(), span))).collect();
            Expr { kind: ExprKind::Inquiry(inquiry, arguments), ty: Type::Integer(8), rank: 0, span }
        };
        if matches!(declared.shape, Shape::AssumedSize { .. }) {
            return error(span, format!("`{}` has an assumed size, so it cannot be copied", name.text));
        }
        if declared.indirection == Indirection::Direct && declared.shape.constant_bounds().is_none() {
            let bounds = |d| Bounds { lower: ask(Inquiry::Lbound, Some(d)), upper: ask(Inquiry::Ubound, Some(d)) };
            declared.shape = Shape::Explicit((1..=whole.rank).map(bounds).collect());
            declared.contiguous = false;
        }
        if declared.length.as_ref().is_some_and(|length| *length != Length::Deferred)
            && declared.constant_length().is_none()
        {
            declared.length = Some(Length::Explicit(ask(Inquiry::Len, None)));
        }
        let id = self.new_variable(name, declared, Storage::Local);
        self.program[id].target = self.program[outer].target;
        Ok(id)
    }
}

impl Attributes<'_> {
    /// Such statements may be about a variable of the host or of a module.
    fn only_amends(&self) -> bool {
        let amends = |attribute: &&Attribute| matches!(attribute, Attribute::Volatile | Attribute::Asynchronous);
        let declares = self.type_spec.is_some() || self.shape.is_some() || self.in_common || self.role != Role::Local;
        !declares && !self.list.is_empty() && self.list.iter().all(amends)
    }
}

impl Declared {
    /// How many values initialize it: a pointer takes one, whatever its rank.
    pub(in crate::sema) fn element_count(&self) -> u64 {
        self.shape.constant_bounds().map_or(1, |bounds| element_count(&extents_of(&bounds)) as u64)
    }
}

//! The interfaces of defined, external and dummy procedures.

use std::collections::{BTreeSet, HashMap};

use crate::Span;
use crate::ast::{self, Prefix, ProcedureInterface, TypeKind};
use crate::sema::names::{Attributes, Entity, ScopeKind, Source, SymbolId};
use crate::sema::{Analyzer, Failure, Result, error, unsupported};
use crate::typed::{Declared, Linkage, ProcId, Procedure, Storage, Type, Unsupported, VarId, Variable};

impl<'a> Analyzer<'a> {
    pub(in crate::sema) fn new_procedure(&mut self, name: &str, span: Span, linkage: Linkage) -> ProcId {
        let private = self.is_private(self.scope, name);
        self.add_procedure(Procedure {
            name: name.to_owned(),
            span,
            linkage,
            bind_c: false,
            binding: None,
            explicit_interface: false,
            dummies: Vec::new(),
            result: None,
            alternate_returns: false,
            pure: false,
            elemental: false,
            recursive: false,
            private,
            body: None,
        })
    }

    fn add_procedure(&mut self, procedure: Procedure) -> ProcId {
        self.program.procedures.push(procedure);
        ProcId(self.program.procedures.len() as u32 - 1)
    }

    /// The interface of a definition or an interface body. `symbol` may be referred to from inside it.
    pub(super) fn declare_interface(
        &mut self,
        source: &'a ast::Procedure,
        linkage: Linkage,
        symbol: Option<SymbolId>,
    ) -> ProcId {
        let id = self.new_procedure(&source.name.text, source.name.span, linkage);
        let has = |prefix| source.prefixes.contains(&prefix);
        let procedure = &mut self.program[id];
        procedure.explicit_interface = true;
        procedure.elemental = has(Prefix::Elemental);
        procedure.pure = has(Prefix::Pure) || (procedure.elemental && !has(Prefix::Impure));
        procedure.recursive = has(Prefix::Recursive);
        procedure.bind_c = source.bind.is_some();
        procedure.alternate_returns =
            source.dummies.iter().any(|dummy| matches!(dummy, ast::Dummy::AlternateReturn(_)));
        if let Some(symbol) = symbol {
            self.set_entity(symbol, Ok(Entity::Procedure(id)));
        }
        let defined = symbol.is_some_and(|symbol| matches!(self[symbol].source, Source::Definition(..)));
        self.in_new_scope(if defined { ScopeKind::Procedure } else { ScopeKind::Interface }, |this| {
            this.current_mut().owner = Some(id);
            this.procedure_scopes.insert(id, this.scope);
            this.collect_procedure(source);
            this.complete_interface(id, source);
        });
        id
    }

    fn complete_interface(&mut self, id: ProcId, source: &'a ast::Procedure) {
        for dummy in &source.dummies {
            if let ast::Dummy::Name(name) = dummy {
                let variable = self.interface_variable(name);
                self.program[id].dummies.push(variable);
            }
        }
        if source.kind == ast::ProcedureKind::Function {
            self.program[id].result = Some(self.interface_variable(source.result.as_ref().unwrap_or(&source.name)));
        }
        let has_label = matches!(self.program[id].linkage, Linkage::External | Linkage::Module(_));
        if let Some(bind) = source.bind.as_ref().filter(|_| has_label) {
            let label = self.binding_label(&source.name.text, bind);
            self.program[id].binding = self.check(label).flatten();
        }
    }

    /// A dummy or a result, even if its declaration is wrong.
    fn interface_variable(&mut self, name: &ast::Name) -> VarId {
        let construct = match self.own_symbol(&name.text).map(|symbol| self.resolve(symbol)) {
            Some(Ok(Entity::Variable(variable))) => return variable,
            Some(Err(Failure::Unsupported(what))) => Some(what.construct),
            Some(Err(_)) => None,
            _ => {
                self.report_error(name.span, format!("`{}` cannot be an argument or a result", name.text));
                None
            }
        };
        let declared = Declared { unsupported: construct, ..Declared::scalar(Type::Opaque) };
        self.new_variable(name, declared, Storage::Dummy(Default::default()))
    }

    /// `module procedure name`, which gets a copy of the dummies and the result in its interface.
    pub(in crate::sema) fn declare_separate(&mut self, source: &'a ast::Procedure) -> Result<ProcId> {
        let what = Unsupported { construct: "separate module procedure".to_owned(), span: source.scope.header };
        let specific = self.lookup_all(&source.name)?.1.map(|symbol| self.resolve(symbol));
        let Some(Ok(Entity::Procedure(interface))) = specific else { return Err(Failure::Unsupported(what)) };
        // A module file may have lost the name by which the body refers to the result.
        if self.program[interface].result.is_some_and(|result| self.program[result].name.starts_with('_')) {
            return Err(Failure::Unsupported(what));
        }
        let id = self.add_procedure(Procedure { span: source.name.span, ..self.program[interface].clone() });
        self.in_new_scope(ScopeKind::Procedure, |this| {
            this.procedure_scopes.insert(id, this.scope);
            this.current_mut().owner = Some(id);
            this.current_mut().unsupported.push(what);
            this.copy_interface_variables(id, source.name.span);
            this.collect(&source.scope);
        });
        Ok(id)
    }

    fn copy_interface_variables(&mut self, id: ProcId, span: Span) {
        let Procedure { dummies, result, .. } = &self.program[id];
        // Ids follow the order in which the variables were resolved.
        let originals: BTreeSet<_> = dummies.iter().chain(result).copied().collect();
        let mut copies = HashMap::new();
        for original in originals {
            let mut variable = Variable { owner: Some(id), span, ..self.program[original].clone() };
            variable.declared.expressions_mut().into_iter().for_each(|bound| bound.rename(&copies));
            let (name, copy) =
                (ast::Name { text: variable.name.clone(), span }, VarId(self.program.variables.len() as u32));
            self.program.variables.push(variable);
            self.bind(&name, Ok(Entity::Variable(copy)));
            self.current_mut().variables.push(copy);
            copies.insert(original, copy);
        }
        let Procedure { dummies, result, .. } = &mut self.program[id];
        dummies.iter_mut().chain(result).for_each(|variable| *variable = copies[variable]);
    }

    /// A procedure that is declared here and defined elsewhere.
    pub(super) fn declare_external(&mut self, symbol: SymbolId, attributes: &Attributes<'a>) -> Result<ProcId> {
        let name = self[symbol].name.clone();
        if let Some((body, is_abstract)) = attributes.interface {
            let linkage = match self.current().module {
                _ if is_abstract => Linkage::Interface,
                Some(module) if body.prefixes.contains(&Prefix::Module) => Linkage::Module(module),
                _ => Linkage::External,
            };
            return Ok(self.declare_interface(body, linkage, Some(symbol)));
        }
        let interface = self.interface_of(&name, attributes)?;
        let binding = match attributes.bind() {
            Some(bind) => self.binding_label(&name.text, bind)?,
            None => self.program[interface].bind_c.then(|| name.text.clone()),
        };
        let like = &mut self.program[interface];
        let body = like.body.take();
        let external =
            Procedure { name: name.text, span: name.span, linkage: Linkage::External, binding, ..like.clone() };
        like.body = body;
        Ok(self.add_procedure(Procedure { private: false, ..external }))
    }

    /// The interface that `attributes` give to a procedure, a dummy procedure or a procedure pointer.
    pub(super) fn interface_of(&mut self, name: &ast::Name, attributes: &Attributes<'a>) -> Result<ProcId> {
        if let Some((body, _)) = attributes.interface {
            return Ok(self.declare_interface(body, Linkage::Interface, None));
        }
        let result = match attributes.type_spec.map(|spec| (spec, &spec.kind)) {
            Some((_, TypeKind::Procedure(Some(ProcedureInterface::Named(other))))) => {
                return self.named_interface(other);
            }
            Some((_, TypeKind::Procedure(Some(ProcedureInterface::Result(spec))))) => Some(self.type_spec(spec, None)?),
            Some((_, TypeKind::Procedure(None))) | None => None,
            Some((spec, _)) => Some(self.type_spec(spec, attributes.length)?),
        };
        Ok(self.implicit_interface(name, result, Linkage::Interface))
    }

    fn named_interface(&mut self, name: &ast::Name) -> Result<ProcId> {
        match self.lookup(name)?.map(|symbol| self.entity_at(symbol, name)).transpose()? {
            Some(Entity::Procedure(procedure)) => Ok(procedure),
            Some(Entity::Variable(variable)) => match self.program[variable].declared.ty {
                Type::Procedure(interface) => Ok(interface),
                _ => error(name.span, format!("`{}` is not a procedure", name.text)),
            },
            Some(Entity::Intrinsic(_)) | None if self.is_intrinsic_function(&name.text) => {
                unsupported(name.span, "an intrinsic function as an interface")
            }
            _ => error(name.span, format!("there is no interface `{}`", name.text)),
        }
    }

    pub(in crate::sema) fn implicit_interface(
        &mut self,
        name: &ast::Name,
        result: Option<Declared>,
        linkage: Linkage,
    ) -> ProcId {
        let id = self.new_procedure(&name.text, name.span, linkage);
        self.program[id].private = false;
        if let Some(result) = result {
            self.set_result(id, name, result);
        }
        id
    }

    pub(in crate::sema) fn set_result(&mut self, procedure: ProcId, name: &ast::Name, declared: Declared) {
        let result = self.new_variable(name, declared, Storage::Result);
        self.program[result].owner = Some(procedure);
        self.program[procedure].result = Some(result);
    }
}

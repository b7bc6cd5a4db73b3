//! Scopes and symbols: what a name means at a place.

mod collect;
mod lookup;
mod modules;

use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use super::{Analyzer, Failure, Result, error};
use crate::typed::{Declared, Linkage, ModuleId, ProcId, RecordId, Unsupported, VarId};
use crate::{Span, ast};

pub(super) use collect::{ASSIGNMENT, generic_name, operator_name};
pub(super) use modules::Modules;

/// How long a chain of declarations may be in which each needs one that is not resolved yet.
const MAX_RESOLUTION_DEPTH: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ScopeId(u32);

impl ScopeId {
    pub(super) const ROOT: ScopeId = ScopeId(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SymbolId(u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum ScopeKind {
    #[default]
    Global,
    Module,
    Procedure,
    /// An interface body, which inherits no IMPLICIT rules.
    Interface,
    Block,
    /// Holds only counters, associate names or the like.
    Construct,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub owner: Option<ProcId>,
    pub module: Option<ModuleId>,
    /// It comes from a module file or an intrinsic module.
    pub imported: bool,
    names: HashMap<String, SymbolId>,
    /// Apart from `names`, since a generic may share its name with a type or a procedure.
    generics: HashMap<String, SymbolId>,
    pub declared: Vec<SymbolId>,
    /// Modules used without ONLY.
    uses: Vec<ScopeId>,
    /// Names of used modules that a rename hides.
    renamed: HashSet<(ScopeId, String)>,
    /// Local names from ONLY lists and renames, each with its modules and its names there.
    use_items: HashMap<String, Vec<(ScopeId, String)>>,
    use_cache: HashMap<String, Rc<[SymbolId]>>,
    /// What USE means in a module file that carries parts of other modules.
    excerpts: Rc<HashMap<String, ScopeId>>,
    unlisted: Option<Unlisted>,
    /// The only names of the host that an interface body sees.
    pub imports: Option<HashSet<String>>,
    pub implicit_rules: Vec<&'a ast::ImplicitRule>,
    pub implicit_none: bool,
    access: HashMap<String, ast::Access>,
    private_by_default: bool,
    pub save_all: bool,
    pub commons: Vec<&'a ast::CommonBlock>,
    pub common_bindings: HashMap<&'a str, &'a ast::Bind>,
    pub equivalences: Vec<&'a [ast::Expr]>,
    /// Specification statements outside the subset.
    pub unsupported: Vec<Unsupported>,
    /// In the order in which they were resolved.
    pub variables: Vec<VarId>,
    /// Those of `variables` that turned out to be functions.
    pub retired: HashSet<VarId>,
}

/// A module that is known only in part may hold any name with this prefix.
#[derive(Clone)]
struct Unlisted {
    prefix: &'static str,
    construct: String,
}

pub(super) struct Symbol<'a> {
    pub name: ast::Name,
    pub scope: ScopeId,
    pub source: Source<'a>,
    state: State<'a>,
}

enum State<'a> {
    Waiting,
    Resolving,
    Resolved(Result<Entity<'a>>),
}

/// What the source says about a name.
#[derive(Clone)]
pub(super) enum Source<'a> {
    Object(Box<Attributes<'a>>),
    Definition(&'a ast::Procedure, Linkage),
    Record(&'a ast::DerivedType),
    Generic(Vec<&'a ast::Name>),
    Enumerator {
        value: Option<&'a ast::Initializer>,
        previous: Option<SymbolId>,
    },
    /// It was resolved as it was made.
    Given,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Local,
    Dummy,
    Result,
}

/// All the statements about one variable, constant or declared procedure.
#[derive(Clone, Default)]
pub(super) struct Attributes<'a> {
    pub role: Role,
    pub type_spec: Option<&'a ast::TypeSpec>,
    pub shape: Option<&'a ast::Shape>,
    pub length: Option<&'a ast::Length>,
    pub initializer: Option<&'a ast::Initializer>,
    pub list: Vec<&'a ast::Attribute>,
    /// An interface body, and whether it is abstract.
    pub interface: Option<(&'a ast::Procedure, bool)>,
    pub in_common: bool,
    pub thread_private: bool,
    pub unsupported: Option<&'static str>,
}

#[derive(Clone)]
pub(super) enum Entity<'a> {
    /// Named constants, dummy procedures and procedure pointers too.
    Variable(VarId),
    Procedure(ProcId),
    Record(RecordId),
    Intrinsic(Rc<str>),
    StatementFunction(Rc<StatementFunction<'a>>),
    Generic,
}

pub(super) struct StatementFunction<'a> {
    pub scope: ScopeId,
    pub result: Declared,
    pub dummies: Vec<(&'a ast::Name, Declared)>,
    pub value: &'a ast::Expr,
}

impl<'a> Index<ScopeId> for Analyzer<'a> {
    type Output = Scope<'a>;
    fn index(&self, id: ScopeId) -> &Scope<'a> {
        &self.scopes[id.0 as usize]
    }
}

impl IndexMut<ScopeId> for Analyzer<'_> {
    fn index_mut(&mut self, id: ScopeId) -> &mut Self::Output {
        &mut self.scopes[id.0 as usize]
    }
}

impl<'a> Index<SymbolId> for Analyzer<'a> {
    type Output = Symbol<'a>;
    fn index(&self, id: SymbolId) -> &Symbol<'a> {
        &self.symbols[id.0 as usize]
    }
}

impl IndexMut<SymbolId> for Analyzer<'_> {
    fn index_mut(&mut self, id: SymbolId) -> &mut Self::Output {
        &mut self.symbols[id.0 as usize]
    }
}

impl<'a> Analyzer<'a> {
    pub(super) fn current(&self) -> &Scope<'a> {
        &self[self.scope]
    }

    pub(super) fn current_mut(&mut self) -> &mut Scope<'a> {
        let scope = self.scope;
        &mut self[scope]
    }

    pub(super) fn new_scope(&mut self, kind: ScopeKind, parent: ScopeId) -> ScopeId {
        let Scope { owner, module, imported, ref excerpts, .. } = self[parent];
        let excerpts = excerpts.clone();
        self.scopes.push(Scope { kind, parent: Some(parent), owner, module, imported, excerpts, ..Scope::default() });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    pub(super) fn in_scope<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    pub(super) fn in_new_scope<T>(&mut self, kind: ScopeKind, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.new_scope(kind, self.scope);
        self.in_scope(scope, work)
    }

    /// The innermost scope that is not that of a construct.
    pub(super) fn unit_scope(&self) -> ScopeId {
        let mut scope = self.scope;
        while let (ScopeKind::Block | ScopeKind::Construct, Some(parent)) = (self[scope].kind, self[scope].parent) {
            scope = parent;
        }
        scope
    }

    pub(super) fn take_variables(&mut self) -> Vec<VarId> {
        let scope = self.current_mut();
        let mut variables = std::mem::take(&mut scope.variables);
        variables.retain(|variable| !scope.retired.contains(variable));
        variables
    }

    pub(super) fn own_symbol(&self, name: &str) -> Option<SymbolId> {
        self.current().names.get(name).copied()
    }

    /// The procedures of the current scope that belong to its generics.
    pub(super) fn specifics(&self) -> Vec<SymbolId> {
        let names = self.current().generics.values().filter_map(|&generic| match &self[generic].source {
            Source::Generic(names) => Some(names),
            _ => None,
        });
        names.flatten().filter_map(|name| self.own_symbol(&name.text)).collect()
    }

    fn new_symbol(&mut self, name: &ast::Name, source: Source<'a>) -> SymbolId {
        self.symbols.push(Symbol { name: name.clone(), scope: self.scope, source, state: State::Waiting });
        SymbolId(self.symbols.len() as u32 - 1)
    }

    /// Adds a name to the current scope. If it is there already, that is an error and the first one stands.
    pub(super) fn declare(&mut self, name: &ast::Name, source: Source<'a>) -> SymbolId {
        let symbol = self.new_symbol(name, source);
        if let Some(earlier) = self.own_symbol(&name.text) {
            self.report_redeclared(name, self[earlier].name.span);
        } else {
            self.current_mut().names.insert(name.text.clone(), symbol);
            self.current_mut().declared.push(symbol);
        }
        symbol
    }

    fn report_redeclared(&mut self, name: &ast::Name, earlier: Span) {
        let diagnostic = crate::Diagnostic::error(name.span, format!("`{}` is already declared", name.text));
        self.settle(Failure::Error(Box::new(diagnostic.with_label(earlier, "first declared here"))));
    }

    pub(super) fn bind(&mut self, name: &ast::Name, entity: Result<Entity<'a>>) -> SymbolId {
        let symbol = self.declare(name, Source::Given);
        self.set_entity(symbol, entity);
        symbol
    }

    /// Also called midway through resolving, as soon as the rest of a declaration may refer to the entity.
    pub(super) fn set_entity(&mut self, symbol: SymbolId, entity: Result<Entity<'a>>) {
        self[symbol].state = State::Resolved(entity);
    }

    pub(super) fn resolve(&mut self, symbol: SymbolId) -> Result<Entity<'a>> {
        let Symbol { name, scope, state, .. } = &self[symbol];
        match state {
            State::Resolved(entity) => return entity.clone(),
            State::Resolving => {
                return error(name.span, format!("the declaration of `{}` depends on itself", name.text));
            }
            State::Waiting if self.resolving == MAX_RESOLUTION_DEPTH => {
                return error(name.span, format!("more than {MAX_RESOLUTION_DEPTH} declarations wait for each other"));
            }
            State::Waiting => {}
        }
        let scope = *scope;
        self[symbol].state = State::Resolving;
        self.resolving += 1;
        let entity = self.in_scope(scope, |this| this.declare_entity(symbol).map_err(|failure| this.settle(failure)));
        self.resolving -= 1;
        self.set_entity(symbol, entity.clone());
        entity
    }
}

impl<'a> Attributes<'a> {
    pub(super) fn has(&self, attribute: &ast::Attribute) -> bool {
        self.list.contains(&attribute)
    }

    pub(super) fn find<T>(&self, pick: impl FnMut(&'a ast::Attribute) -> Option<T>) -> Option<T> {
        self.list.iter().copied().find_map(pick)
    }

    pub(super) fn bind(&self) -> Option<&'a ast::Bind> {
        self.find(|attribute| if let ast::Attribute::Bind(bind) = attribute { Some(bind) } else { None })
    }

    /// Takes in what one declaration says of `entity`.
    pub(super) fn merge(&mut self, declaration: &'a ast::Entities, entity: &'a ast::Entity) {
        self.list.extend(&declaration.attributes);
        let dimension = declaration.attributes.iter().find_map(|attribute| match attribute {
            ast::Attribute::Dimension(shape) => Some(shape),
            _ => None,
        });
        self.type_spec = declaration.type_spec.as_ref().or(self.type_spec);
        self.shape = entity.shape.as_ref().or(dimension).or(self.shape);
        self.length = entity.length.as_ref().or(self.length);
        self.initializer = entity.initializer.as_ref().or(self.initializer);
        let refused = self.find(|attribute| match attribute {
            ast::Attribute::Codimension => Some("coarray"),
            ast::Attribute::Volatile => Some("VOLATILE"),
            ast::Attribute::Unsupported(construct) => Some(*construct),
            _ => None,
        });
        self.unsupported = self.unsupported.or(refused).or(entity.coarray.then_some("coarray"));
    }
}

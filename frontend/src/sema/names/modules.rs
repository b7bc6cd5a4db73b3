//! USE: modules of this file, the host's module files and the intrinsic modules.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::collect::generic_name;
use super::{ScopeId, ScopeKind, SymbolId, Unlisted};
use crate::modfile::{self, Host, ModuleFile, SUBMODULE_MARK, submodule_name};
use crate::sema::Analyzer;
use crate::source::SourceOptions;
use crate::typed::{Module, ModuleId, Unsupported};
use crate::{Span, ast, parse};

struct IntrinsicModule {
    names: &'static [&'static str],
    /// Names with this prefix that `source` leaves out are unsupported, not unknown.
    prefix: Option<&'static str>,
    source: &'static str,
}

const INTRINSIC_MODULES: &[IntrinsicModule] = &[
    IntrinsicModule {
        names: &["iso_c_binding", "__iso_c_binding"],
        prefix: Some("c_"),
        source: include_str!("intrinsic_modules/iso_c_binding.f90"),
    },
    IntrinsicModule {
        names: &["__fortran_builtins"],
        prefix: Some("__builtin_"),
        source: "module builtins\nuse, intrinsic :: iso_c_binding, only:\nend module\n",
    },
    IntrinsicModule {
        names: &["iso_fortran_env"],
        prefix: None,
        source: include_str!("intrinsic_modules/iso_fortran_env.f90"),
    },
    IntrinsicModule {
        names: &["ieee_arithmetic", "ieee_exceptions", "ieee_features"],
        prefix: Some("ieee_"),
        source: include_str!("intrinsic_modules/ieee_arithmetic.f90"),
    },
    IntrinsicModule {
        names: &["omp_lib", "omp_lib_kinds"],
        prefix: Some("omp_"),
        source: include_str!("intrinsic_modules/omp_lib.f90"),
    },
];

#[derive(Default)]
pub(in crate::sema) struct Modules {
    by_name: HashMap<String, ScopeId>,
    intrinsic: HashMap<&'static str, ScopeId>,
    /// Modules whose files are being read, which a USE in them must not reach again.
    loading: HashSet<String>,
    ids: HashMap<String, ModuleId>,
    /// The one symbol for each module entity, however many module files repeat it.
    entities: HashMap<(ModuleId, String), SymbolId>,
}

impl<'a> Analyzer<'a> {
    pub(super) fn use_module(&mut self, statement: &'a ast::Use) {
        let module = self.find_module(&statement.module, statement.nature);
        if self[module].module.is_none() {
            let construct = self[module].unlisted.as_ref().map(|unknown| unknown.construct.clone());
            let span = statement.module.span;
            self.current_mut().unsupported.extend(construct.map(|construct| Unsupported { construct, span }));
        }
        let mut renamed = Vec::new();
        for item in &statement.items {
            let name = generic_name(&item.name);
            let is_name = matches!(item.name, ast::GenericName::Name(_));
            if is_name && !self.current().imported && self.exported(module, &name.text).is_empty() {
                self.report_error(name.span, format!("module `{}` has no `{}`", statement.module.text, name.text));
            }
            let local = item.local.as_ref().map_or_else(|| name.text.clone(), |local| generic_name(local).text);
            renamed.extend(item.local.as_ref().map(|_| name.text.clone()));
            self.current_mut().use_items.entry(local).or_default().push((module, name.text));
        }
        let scope = self.current_mut();
        if !statement.only && !scope.uses.contains(&module) {
            scope.uses.push(module);
        }
        scope.renamed.extend(renamed.into_iter().map(|name| (module, name)));
    }

    fn find_module(&mut self, name: &ast::Name, nature: Option<ast::ModuleNature>) -> ScopeId {
        let intrinsic = INTRINSIC_MODULES.iter().find(|module| module.names.contains(&name.text.as_str()));
        let defined = self.modules.by_name.get(&name.text).copied();
        let has_file =
            || self.options.module_dirs.iter().any(|folder| folder.join(format!("{}.mod", name.text)).is_file());
        let is_users = || {
            nature.map_or_else(|| defined.is_some() || has_file(), |nature| nature == ast::ModuleNature::NonIntrinsic)
        };
        if let Some(intrinsic) = intrinsic.filter(|_| !is_users()) {
            return self.intrinsic_module(intrinsic);
        }
        if let Some(known) = self.current().excerpts.get(&name.text).copied().or(defined) {
            return known;
        }
        if !self.modules.loading.insert(name.text.clone()) {
            return self.unknown_module(format!("module `{}`, which uses itself", name.text));
        }
        let module = match modfile::read(self.sources, name, &self.options.module_dirs) {
            Ok(Some(file)) => self.import(file, ScopeId::ROOT),
            Ok(None) => self.unknown_module(format!("module `{0}`, since `{0}.mod` was not found", name.text)),
            Err(problem) => {
                let reason = problem.message.trim_start_matches("not supported: ");
                self.unknown_module(format!("module `{}` ({reason})", name.text))
            }
        };
        self.modules.loading.remove(&name.text);
        self.modules.by_name.insert(name.text.clone(), module);
        module
    }

    /// Stands for a module that only the host may be able to read.
    fn unknown_module(&mut self, construct: String) -> ScopeId {
        let scope = self.new_scope(ScopeKind::Module, ScopeId::ROOT);
        self[scope].unlisted = Some(Unlisted { prefix: "", construct });
        scope
    }

    fn intrinsic_module(&mut self, module: &IntrinsicModule) -> ScopeId {
        let name = module.names[0];
        if let Some(&known) = self.modules.intrinsic.get(name) {
            return known;
        }
        let path = std::path::PathBuf::from(format!("<{name}>.f90"));
        let options = SourceOptions::for_path(&path).expect("the path ends in .f90");
        let file = self.sources.add_builtin(path, module.source);
        let Some(ast::Unit::Module { name: own_name, scope }) =
            parse::parse(self.sources, file, &options).file.units.pop()
        else {
            unreachable!("the source of an intrinsic module is one module");
        };
        let own_name = ast::Name { text: format!("intrinsic {name}"), ..own_name };
        let scope =
            self.import(ModuleFile { excerpts: Vec::new(), name: own_name, scope, host: Host::Nothing }, ScopeId::ROOT);
        let construct = "an intrinsic module".to_owned();
        self[scope].unlisted = module.prefix.map(|prefix| Unlisted { prefix, construct });
        self.modules.intrinsic.insert(name, scope);
        if name == "__fortran_builtins" {
            // flang's module files call the two C address types by these names.
            let binding = self.intrinsic_module(&INTRINSIC_MODULES[0]);
            let items = ["c_ptr", "c_funptr"].map(|ty| (format!("__builtin_{ty}"), vec![(binding, ty.to_owned())]));
            self[scope].use_items.extend(items);
        }
        scope
    }

    /// The scope of ISO_C_BINDING, whether or not anything has used it.
    pub(in crate::sema) fn c_binding_scope(&mut self) -> ScopeId {
        self.intrinsic_module(&INTRINSIC_MODULES[0])
    }

    fn import(&mut self, file: ModuleFile, host: ScopeId) -> ScopeId {
        let file: &'a ModuleFile = self.module_files.alloc(file);
        let mut excerpts = HashMap::new();
        for (name, scope) in &file.excerpts {
            let excerpt = self.import_scope(name, ScopeId::ROOT, scope, &excerpts);
            excerpts.insert(name.text.clone(), excerpt);
        }
        self.import_scope(&file.name, host, &file.scope, &excerpts)
    }

    fn import_scope(
        &mut self,
        name: &ast::Name,
        host: ScopeId,
        body: &'a ast::Scope,
        excerpts: &HashMap<String, ScopeId>,
    ) -> ScopeId {
        let scope = self.module_scope(name, host);
        self[scope].imported = true;
        self[scope].excerpts = Rc::new(excerpts.clone());
        self.in_scope(scope, |this| {
            this.collect(body);
            this.share_entities();
            this.lay_out_shared_storage();
        });
        scope
    }

    fn module_id(&mut self, name: &str, span: Span) -> ModuleId {
        if let Some(&known) = self.modules.ids.get(name) {
            return known;
        }
        let (ancestor, own) = name
            .split_once(SUBMODULE_MARK)
            .map_or((None, name), |(ancestor, own)| (Some(self.module_id(ancestor, span)), own));
        let id = ModuleId(self.program.modules.len() as u32);
        self.program.modules.push(Module { name: own.to_owned(), ancestor, parent: None, defined_here: false, span });
        self.modules.ids.insert(name.to_owned(), id);
        id
    }

    fn module_scope(&mut self, name: &ast::Name, host: ScopeId) -> ScopeId {
        let id = self.module_id(&name.text, name.span);
        self.program[id].parent =
            self[host].module.filter(|&parent| parent != id && self.program[parent].ancestor.is_some());
        let scope = self.new_scope(ScopeKind::Module, host);
        self[scope].module = Some(id);
        self[scope].imported = false;
        scope
    }

    /// The types that extend another, in all the modules that are known.
    pub(in crate::sema) fn extension_types(&self) -> Vec<SymbolId> {
        let extends = |&id: &SymbolId| matches!(self[id].source, super::Source::Record(ty) if ty.extends.is_some());
        let mut types: Vec<_> = self.modules.entities.values().copied().filter(extends).collect();
        types.sort_by_key(|id| id.0);
        types
    }

    fn share_entities(&mut self) {
        let scope = &mut self.scopes[self.scope.0 as usize];
        let Some(module) = scope.module else { return };
        for (name, symbol) in &mut scope.names {
            let shared = self.modules.entities.entry((module, name.clone())).or_insert(*symbol);
            if scope.imported {
                *symbol = *shared;
            }
        }
    }

    fn define_module_scope(&mut self, name: &ast::Name, host: ScopeId, body: &'a ast::Scope) -> ScopeId {
        let scope = self.module_scope(name, host);
        let module = &mut self.program[self.modules.ids[&name.text]];
        module.span = name.span;
        if std::mem::replace(&mut module.defined_here, true) {
            self.report_error(name.span, format!("module `{}` is defined twice", name.text));
        }
        self.in_scope(scope, |this| this.collect(body));
        scope
    }

    pub(in crate::sema) fn define_module(&mut self, name: &ast::Name, body: &'a ast::Scope) -> ScopeId {
        let scope = self.define_module_scope(name, ScopeId::ROOT, body);
        self.in_scope(scope, Self::share_entities);
        self.modules.by_name.insert(name.text.clone(), scope);
        scope
    }

    /// The first file of one of these names in the module folders, if it can be read.
    fn read_host_file(&mut self, name: &ast::Name, file_names: &[String]) -> Option<Result<ModuleFile, String>> {
        let folders = self.options.module_dirs.iter();
        let path =
            folders.flat_map(|folder| file_names.iter().map(|file| folder.join(file))).find(|path| path.is_file())?;
        let bytes = std::fs::read(&path).map_err(|error| error.to_string());
        Some(bytes.and_then(|bytes| modfile::from_bytes(self.sources, &name.text, &path, &bytes)))
    }

    /// A module with its private names. gfortran keeps those in a file of their own, and flang in the module file.
    fn whole_module(&mut self, name: &ast::Name) -> ScopeId {
        let defined_here = self.modules.ids.get(&name.text).is_some_and(|&id| self.program[id].defined_here);
        match (!defined_here).then(|| self.read_host_file(name, &[format!("{}.smod", name.text)])).flatten() {
            None => self.find_module(name, Some(ast::ModuleNature::NonIntrinsic)),
            Some(Ok(file)) => self.import(file, ScopeId::ROOT),
            Some(Err(_)) => self.unknown_module(format!("module `{}`", name.text)),
        }
    }

    /// All that a submodule of `ancestor` sees by host association.
    fn submodule_host(&mut self, ancestor: &ast::Name, parent: Option<&ast::Name>) -> Option<ScopeId> {
        let Some(parent) = parent else { return Some(self.whole_module(ancestor)) };
        let name = submodule_name(ancestor, parent);
        if let Some(&known) = self.modules.by_name.get(&name.text) {
            return Some(known);
        }
        self.modules.loading.insert(name.text.clone()).then_some(())?;
        let file_names =
            [format!("{}@{}.smod", ancestor.text, parent.text), format!("{}-{}.mod", ancestor.text, parent.text)];
        let file = self.read_host_file(&name, &file_names)?.ok()?;
        let host = match &file.host {
            Host::Nothing => ScopeId::ROOT,
            Host::Ancestor => self.submodule_host(ancestor, None)?,
            Host::Parent(above) => self.submodule_host(ancestor, Some(above))?,
        };
        let scope = self.import(file, host);
        self.modules.by_name.insert(name.text, scope);
        Some(scope)
    }

    pub(in crate::sema) fn define_submodule(
        &mut self,
        name: &ast::Name,
        ancestor: &ast::Name,
        parent: Option<&ast::Name>,
        body: &'a ast::Scope,
    ) -> ScopeId {
        let host = self
            .submodule_host(ancestor, parent)
            .unwrap_or_else(|| self.unknown_module("a parent submodule".to_owned()));
        let name = submodule_name(ancestor, name);
        let scope = self.define_module_scope(&name, host, body);
        self.modules.by_name.insert(name.text, scope);
        scope
    }
}

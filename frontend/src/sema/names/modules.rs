//! USE: modules of this file, the host's module files and the intrinsic modules.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::collect::generic_name;
use super::{ScopeId, ScopeKind, SymbolId, Unlisted};
use crate::modfile::{self, ModuleFile};
use crate::sema::Analyzer;
use crate::source::SourceOptions;
use crate::typed::{Module, ModuleId, Unsupported};
use crate::{ast, parse};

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
        let overridden = nature == Some(ast::ModuleNature::NonIntrinsic) || (nature.is_none() && defined.is_some());
        if let Some(intrinsic) = intrinsic.filter(|_| !overridden) {
            return self.intrinsic_module(intrinsic);
        }
        if let Some(known) = self.current().excerpts.get(&name.text).copied().or(defined) {
            return known;
        }
        if !self.modules.loading.insert(name.text.clone()) {
            return self.unknown_module(format!("module `{}`, which uses itself", name.text));
        }
        let module = match modfile::read(self.sources, name, &self.options.module_dirs) {
            Ok(Some(file)) => self.import(file),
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
        let scope = self.import(ModuleFile { excerpts: Vec::new(), name: own_name, scope });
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

    fn import(&mut self, file: ModuleFile) -> ScopeId {
        let file: &'a ModuleFile = self.module_files.alloc(file);
        let mut excerpts = HashMap::new();
        for (name, scope) in &file.excerpts {
            let excerpt = self.import_scope(name, scope, &excerpts);
            excerpts.insert(name.text.clone(), excerpt);
        }
        self.import_scope(&file.name, &file.scope, &excerpts)
    }

    fn import_scope(&mut self, name: &ast::Name, body: &'a ast::Scope, excerpts: &HashMap<String, ScopeId>) -> ScopeId {
        let scope = self.module_scope(name, ScopeId::ROOT);
        self[scope].imported = true;
        self[scope].excerpts = Rc::new(excerpts.clone());
        self.in_scope(scope, |this| {
            this.collect(body);
            this.share_entities();
            this.lay_out_shared_storage();
        });
        scope
    }

    fn module_scope(&mut self, name: &ast::Name, host: ScopeId) -> ScopeId {
        let modules = &mut self.program.modules;
        let id = *self.modules.ids.entry(name.text.clone()).or_insert_with(|| {
            modules.push(Module { name: name.text.clone(), ancestor: None, defined_here: false, span: name.span });
            ModuleId(modules.len() as u32 - 1)
        });
        let scope = self.new_scope(ScopeKind::Module, host);
        self[scope].module = Some(id);
        self[scope].imported = false;
        scope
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

    /// A module with its private names. gfortran keeps those in a file of their own, and flang in the module file.
    fn whole_module(&mut self, name: &ast::Name) -> ScopeId {
        let mut paths = self.options.module_dirs.iter().map(|dir| dir.join(format!("{}.smod", name.text)));
        let defined_here = self.modules.ids.get(&name.text).is_some_and(|&id| self.program[id].defined_here);
        let Some(path) = paths.find(|path| path.is_file()).filter(|_| !defined_here) else {
            return self.find_module(name, Some(ast::ModuleNature::NonIntrinsic));
        };
        match std::fs::read(&path)
            .ok()
            .and_then(|bytes| modfile::from_bytes(self.sources, &name.text, &path, &bytes).ok())
        {
            Some(file) => self.import(file),
            None => self.unknown_module(format!("module `{}`", name.text)),
        }
    }

    pub(in crate::sema) fn define_submodule(
        &mut self,
        name: &ast::Name,
        ancestor: &ast::Name,
        has_parent: bool,
        body: &'a ast::Scope,
    ) -> ScopeId {
        let root = self.whole_module(ancestor);
        let host = if has_parent { self.unknown_module("a parent submodule".to_owned()) } else { root };
        let qualified = ast::Name { text: format!("{}:{}", ancestor.text, name.text), span: name.span };
        let scope = self.define_module_scope(&qualified, host, body);
        let root = self[root].module;
        let module = &mut self.program[self.modules.ids[&qualified.text]];
        (module.name, module.ancestor) = (name.text.clone(), root);
        scope
    }
}

//! Joins the modules of several files into one.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Expr, ExprKind, Global, GlobalId, Linkage, Module, Origin, Procedure, StmtKind};
use fhoist_dialects::loops::{Storage, View, visit_stmts_mut};
use fhoist_frontend::source::Sources;
use fhoist_frontend::{FileId, Span};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Merged {
    pub module: Module,
    pub sources: Sources,
    /// For each procedure, the number of the file that it comes from.
    pub homes: Vec<usize>,
    files: usize,
    globals: FxHashMap<Rc<str>, GlobalId>,
}

impl Merged {
    pub fn add(&mut self, module: Module, sources: Sources) {
        let procedures = module.procedures.iter().map(|procedure| (&procedure.symbol, procedure.linkage));
        let defined = procedures.chain(module.globals.iter().map(|global| (&global.symbol, global.linkage)));
        let internal = defined.filter(|(_, linkage)| *linkage == Linkage::Internal);
        let symbols = internal.map(|(symbol, _)| (symbol.clone(), format!("{symbol}.{}", self.files).into())).collect();
        let mut mover = Mover { symbols, first_file: self.sources.append(sources), views: FxHashMap::default() };
        let globals: Vec<_> = module.globals.into_iter().map(|global| self.global(mover.global(global))).collect();
        for mut procedure in module.procedures {
            mover.procedure(&mut procedure, &globals);
            self.module.procedures.push(procedure);
            self.homes.push(self.files);
        }
        self.files += 1;
    }

    /// A definition says more of a global than a use does.
    fn global(&mut self, global: Global) -> GlobalId {
        let next = GlobalId(self.module.globals.len() as u32);
        let id = *self.globals.entry(global.symbol.clone()).or_insert(next);
        let Some(known) = self.module.globals.get_mut(id.0 as usize) else {
            self.module.globals.push(global);
            return id;
        };
        let bytes = known.bytes.max(global.bytes);
        if matches!(global.linkage, Linkage::Public | Linkage::Hidden) {
            *known = global;
        }
        known.bytes = bytes;
        id
    }
}

/// Gives a file's private symbols and its places their names in the whole.
struct Mover {
    symbols: FxHashMap<Rc<str>, Rc<str>>,
    first_file: FileId,
    /// Reading has given each access a view of its own, and they are shared again.
    views: FxHashMap<Rc<View>, Rc<View>>,
}

impl Mover {
    fn symbol(&self, symbol: &Rc<str>) -> Rc<str> {
        self.symbols.get(symbol).unwrap_or(symbol).clone()
    }

    fn span(&self, span: Span) -> Span {
        if span == Span::default() { span } else { Span { file: FileId(self.first_file.0 + span.file.0), ..span } }
    }

    fn global(&self, mut global: Global) -> Global {
        global.symbol = self.symbol(&global.symbol);
        global.addresses.iter_mut().for_each(|(_, symbol)| *symbol = self.symbol(symbol));
        global
    }

    fn procedure(&mut self, procedure: &mut Procedure, globals: &[GlobalId]) {
        (procedure.symbol, procedure.span) = (self.symbol(&procedure.symbol), self.span(procedure.span));
        for object in &mut procedure.locals.objects {
            if let Storage::Global(id) = &mut object.storage {
                *id = globals[id.0 as usize];
            }
        }
        visit_stmts_mut(&mut procedure.body, &mut |stmt| {
            stmt.span = self.span(stmt.span);
            match &mut stmt.kind {
                StmtKind::Store(access, value) => (*access, *value) = (self.access(access), self.expr(value)),
                _ => stmt.map_operands(&mut |operand| self.expr(operand)),
            }
        });
    }

    /// `Expr::map` would keep an expression of which only the origins change.
    fn expr(&mut self, expr: &Expr) -> Expr {
        let kind = match expr.kind() {
            ExprKind::Procedure(symbol) => ExprKind::Procedure(self.symbol(symbol)),
            ExprKind::Load(access) => ExprKind::Load(self.access(access)),
            ExprKind::Op(op, operands) => ExprKind::Op(op.clone(), operands.iter().map(|own| self.expr(own)).collect()),
            _ => return expr.clone(),
        };
        Expr::new(expr.ty(), kind)
    }

    fn access(&mut self, access: &Access) -> Access {
        if !self.views.contains_key(&access.view) {
            let view = access.view.map(&mut |operand| self.expr(operand));
            self.views.insert(access.view.clone(), Rc::new(view));
        }
        Access {
            view: self.views[&access.view].clone(),
            subscripts: access.subscripts.iter().map(|subscript| self.expr(subscript)).collect(),
            origin: Origin(self.span(access.origin.0)),
            ..access.clone()
        }
    }
}

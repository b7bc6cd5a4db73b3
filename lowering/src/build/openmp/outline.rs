//! Cuts a parallel region out as a procedure of its own.
//!
//! The region is built in place, like any block. It then keeps the variables, objects and views that it had, so
//! the optimizer knows as much about its loops as it would without threads. The values and addresses that it
//! takes from outside travel in a context, one word each.

use std::collections::BTreeSet;
use std::rc::Rc;

use fhoist_dialects::loops::{
    Access, Linkage, Locals, Object, Parameter, Passing, Procedure, Reach, Rename, Role, Signature, Storage, VarId,
    replace_exprs, visit_exprs, visit_stmts,
};

use super::frame::Renumbering;
use crate::build::call::touching;
use crate::build::code::id_of;
use crate::build::*;

const WORD: i64 = 8;

pub(super) struct Region {
    symbol: Rc<str>,
    span: Span,
    context: VarId,
    body: Vec<Stmt>,
    /// The objects in the frames of enclosing procedures.
    borrowed: BTreeSet<ObjectId>,
}

/// What a call of a region needs.
pub(super) struct Launch {
    symbol: Rc<str>,
    context: Expr,
    uses: Uses,
}

/// What a block of statements refers to.
#[derive(Default)]
struct Uses {
    read_variables: BTreeSet<VarId>,
    assigned: BTreeSet<VarId>,
    addressed: BTreeSet<ObjectId>,
    read: BTreeSet<ObjectId>,
    written: BTreeSet<ObjectId>,
}

impl Uses {
    fn of(block: &[Stmt]) -> Self {
        let mut uses = Uses::default();
        visit_exprs(block, &mut |expr| match expr.kind() {
            ExprKind::Var(variable) => _ = uses.read_variables.insert(*variable),
            ExprKind::Address(object) => _ = uses.addressed.insert(*object),
            ExprKind::Load(access) => _ = uses.read.insert(access.object()),
            _ => {}
        });
        visit_stmts(block, &mut |stmt| match &stmt.kind {
            StmtKind::Assign(variable, _) => _ = uses.assigned.insert(*variable),
            StmtKind::Store(access, _) => _ = uses.written.insert(access.object()),
            StmtKind::Reserve(object, _) | StmtKind::Release(object) => _ = uses.addressed.insert(*object),
            StmtKind::Call(call) => {
                uses.assigned.extend(&call.results);
                uses.read.extend(&call.reads);
                uses.written.extend(&call.writes);
            }
            _ => {}
        });
        uses
    }
}

fn is_in_frame(object: &Object) -> bool {
    matches!(object.storage, Storage::Stack { .. } | Storage::Scratch)
}

/// Conditions travel as bytes.
fn slot(context: &Reference, position: i64, scalar: Scalar) -> Access {
    context.access(position * WORD, if scalar == Scalar::Bool { Scalar::I8 } else { scalar }, Role::Data)
}

impl Builder<'_> {
    /// Makes a procedure of `body`, which `run` calls.
    ///
    /// The scalars that threads change must be in memory. Only building the body shows which they are, through
    /// inlined calls as well, so it may be built twice.
    pub(super) fn outlined(&mut self, body: &[typed::Stmt], run: impl FnOnce(&mut Self, &Launch)) {
        let known = self.threads.changed.get(&body.as_ptr()).cloned().unwrap_or_default();
        self.rebinding(&known, |b| {
            let cells = b.move_to_memory(&known);
            let (variables, objects, regions) =
                (b.code.locals.vars.len(), b.code.locals.objects.len(), b.threads.regions.len());
            let code = b.region_code(body);
            let changed = b.changed_scalars(&Uses::of(&code).assigned);
            if changed.is_empty() {
                let launch = b.cut_out(code, variables, objects);
                run(b, &launch);
            } else {
                b.threads.regions.truncate(regions);
                b.threads.changed.entry(body.as_ptr()).or_default().extend(changed);
                b.outlined(body, run);
            }
            cells
                .iter()
                .for_each(|(variables, cell)| b.write(&Place::Variables(variables.clone()), &b.code.load(cell)));
        });
    }

    fn region_code(&mut self, body: &[typed::Stmt]) -> Vec<Stmt> {
        let outer = self.bindings.clone();
        // Each thread needs parameter blocks of its own.
        let blocks = std::mem::take(&mut self.runtime.spare_blocks);
        self.threads.depth += 1;
        let code = self.detached(|b| b.block(body)).0;
        self.runtime.spare_blocks = blocks;
        self.threads.depth -= 1;
        self.bindings = outer;
        code
    }

    /// The names from outside the region whose values are held in any of `assigned`.
    fn changed_scalars(&self, assigned: &BTreeSet<VarId>) -> BTreeSet<typed::VarId> {
        let is_changed = |binding: &Binding| match &binding.place {
            Place::Variables(value) => value.parts().iter().any(|part| assigned.contains(&id_of(part))),
            _ => false,
        };
        self.bindings.iter().filter(|(_, binding)| is_changed(binding)).map(|(id, _)| *id).collect()
    }

    /// An associate name and its selector share their variables, and then share a cell.
    fn move_to_memory(&mut self, scalars: &[typed::VarId]) -> Vec<(Value, Reference)> {
        let mut cells: Vec<(Value, Reference)> = Vec::new();
        for &id in scalars {
            let Binding { place: Place::Variables(value), present } = self.binding(id) else { continue };
            let known = cells.iter().find(|(other, _)| other.parts() == value.parts()).map(|(_, cell)| cell.clone());
            let cell = known.unwrap_or_else(|| {
                let cell = self.copy_of(&value, self.file.program[id].declared.ty);
                self.code.locals[cell.object()].name = self.file.program[id].name.as_str().into();
                cells.push((value, cell.clone()));
                cell
            });
            self.bind(id, Binding { place: Place::Memory(cell), present });
        }
        cells
    }

    /// The first `variables` variables and `objects` objects are from outside the region.
    fn cut_out(&mut self, mut body: Vec<Stmt>, variables: usize, objects: usize) -> Launch {
        let mut uses = Uses::of(&body);
        let all = uses.addressed.iter().chain(&uses.read).chain(&uses.written).copied();
        let outer_objects = all.filter(|object| (object.0 as usize) < objects);
        let borrowed: BTreeSet<_> = outer_objects.filter(|&object| is_in_frame(&self.code.locals[object])).collect();
        let mut passed: Vec<(Expr, Expr)> = (uses.read_variables.range(..VarId(variables as u32)))
            .map(|&variable| (self.code.locals.read(variable), self.code.locals.read(variable)))
            .collect();
        let mut addresses = FxHashMap::default();
        for &object in uses.addressed.intersection(&borrowed) {
            let inside = self.code.variable(&self.code.locals[object].name.clone(), Scalar::Ptr);
            addresses.insert(Expr::address(object), inside.clone());
            passed.push((Expr::address(object), inside));
        }
        replace_exprs(&mut body, &mut |expr| addresses.get(expr).cloned());

        let outside = self.words("context", WORD * passed.len() as i64);
        for (position, (value, _)) in (0..).zip(&passed) {
            let slot = slot(&outside, position, value.scalar());
            self.code.emit(StmtKind::Store(slot.clone(), value.convert(slot.ty.scalar)));
        }
        let context = self.code.variable("context", Scalar::Ptr);
        body.splice(0..0, self.code.read_context(&context, &passed));
        body.push(StmtKind::Return(Vec::new()).at(self.code.span));

        let is_visible_outside =
            |object: &ObjectId| borrowed.contains(object) || !is_in_frame(&self.code.locals[*object]);
        uses.read.retain(is_visible_outside);
        uses.written.retain(is_visible_outside);
        uses.read.insert(outside.object());
        let number = self.output.module.procedures.len() + self.threads.regions.len();
        let symbol: Rc<str> = format!("omp.line{}.{number}", self.file.sources.locate(self.code.span).line).into();
        self.threads.regions.push(Region {
            symbol: symbol.clone(),
            span: self.code.span,
            context: id_of(&context),
            body,
            borrowed,
        });
        Launch { symbol, context: outside.address(), uses }
    }

    /// Adds the regions of the procedure called `name` to the module, once its own `code` is complete.
    pub(in crate::build) fn define_regions(&mut self, name: &str, code: &[Stmt]) {
        let regions = std::mem::take(&mut self.threads.regions);
        let has_regions = !regions.is_empty();
        for Region { symbol, span, context, mut body, borrowed } in regions {
            self.code.complete_objects(&mut body);
            let mut tables = Renumbering::new(&self.code.locals);
            tables.block(&mut body);
            let context = tables.var(context);
            let Renumbering { mut locals, objects, .. } = tables;
            for object in borrowed.iter().filter_map(|object| objects.get(object)) {
                locals[*object].storage = Storage::Indirect;
            }
            expose_to_threads(&mut locals);
            let parameters = vec![Parameter { ty: Scalar::Ptr.into(), passing: Passing::Direct }];
            let signature = Rc::new(Signature { parameters, results: Vec::new() });
            let (name, linkage, parameters) = (name.to_owned(), Linkage::Internal, vec![context]);
            self.output.module.procedures.push(Procedure {
                name,
                symbol,
                linkage,
                span,
                signature,
                parameters,
                locals,
                body,
            });
        }
        if has_regions {
            trim_frame(&mut self.code.locals, code);
        }
        if self.threads.has_orphans {
            expose_to_threads(&mut self.code.locals);
        }
    }
}

impl Code<'_> {
    fn read_context(&mut self, context: &Expr, passed: &[(Expr, Expr)]) -> Vec<Stmt> {
        let object = Object { read_only: true, always_present: true, ..Object::private("context", Storage::Indirect) };
        let object = self.locals.new_object(object);
        let context = self.file.bytes_at(object, context.clone(), Expr::index(WORD * passed.len() as i64));
        let load = |(position, (_, inside)): (i64, &(Expr, Expr))| {
            let value = Expr::load(slot(&context, position, inside.scalar()));
            let value =
                if inside.scalar() == Scalar::Bool { value.compare(Ne, &Expr::int(Scalar::I8, 0)) } else { value };
            StmtKind::Assign(id_of(inside), value).at(self.span)
        };
        (0..).zip(passed).map(load).collect()
    }

    fn call_with(&mut self, symbol: &str, arguments: &[Expr], uses: &Uses) {
        let (reads, writes): (Vec<_>, Vec<_>) =
            (uses.read.iter().copied().collect(), uses.written.iter().copied().collect());
        self.call_c(symbol, None, touching(arguments, &reads, &writes), Reach::Anything);
    }

    pub(super) fn start_team(&mut self, launch: &Launch, threads: &Expr) {
        let code = Expr::new(Scalar::Ptr, ExprKind::Procedure(launch.symbol.clone()));
        let no_flags = Expr::int(Scalar::I32, 0);
        self.call_with(
            "GOMP_parallel",
            &[code, launch.context.clone(), threads.convert(Scalar::I32), no_flags],
            &launch.uses,
        );
    }

    pub(super) fn run_alone(&mut self, launch: &Launch) {
        self.call_with(&launch.symbol, std::slice::from_ref(&launch.context), &launch.uses);
    }
}

/// Leaves out of the frame what only its regions use.
fn trim_frame(locals: &mut Locals, body: &[Stmt]) {
    let addressed = Uses::of(body).addressed;
    for (id, object) in (0..).map(ObjectId).zip(&mut locals.objects) {
        if is_in_frame(object) && !addressed.contains(&id) {
            object.storage = Storage::Indirect;
        }
    }
}

/// Any call may wait at a barrier, while other threads change what is not in this one's frame.
fn expose_to_threads(locals: &mut Locals) {
    let shared = locals.objects.iter_mut().filter(|object| !is_in_frame(object) && !object.read_only);
    shared.for_each(|object| object.visible_to_calls = true);
}

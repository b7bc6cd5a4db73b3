//! Makes a procedure of a run of statements, and the call that takes its place.

use std::collections::BTreeMap;
use std::rc::Rc;

use fhoist_dialects::loops::{
    Call, Comparison, Expr, ExprKind, LabelId, Linkage, Locals, ObjectId, Procedure, Rename, Scalar, Signature, Stmt,
    StmtKind, Storage, VarId,
};
use fhoist_frontend::Span;

use super::runs::exits;
use super::storage::is_local;
use crate::analysis::effects::assigned_in;
use crate::analysis::liveness::{Liveness, Vars};
use crate::procedures::summary::{furthest_reach, touched_objects};
use crate::transform::edit::when;

/// How control and values enter and leave a run.
pub struct Boundary {
    pub live_before: Vars,
    outputs: Vec<VarId>,
    exits: Vec<LabelId>,
}

impl Boundary {
    pub fn of(body: &[Stmt], liveness: &Liveness, mut live_after: Vars) -> Self {
        let live_before = liveness.before(body, live_after.clone());
        let exits = Vec::from_iter(exits(body));
        for label in &exits {
            live_after.extend(liveness.before(&[StmtKind::Goto(*label).at(Span::default())], Vars::default()));
        }
        let mut outputs = Vec::from_iter(assigned_in(body).intersection(&live_after).copied());
        outputs.sort();
        Self { live_before, outputs, exits }
    }

    /// What ends the part. If it has exits, its last result is the number of the one taken, or zero.
    fn returns(&self, outputs: &[Expr]) -> Vec<StmtKind> {
        let leave = |way| {
            let way = (!self.exits.is_empty()).then(|| Expr::index(way));
            StmtKind::Return(outputs.iter().cloned().chain(way).collect())
        };
        let by_jumps = self.exits.iter().zip(1..).flat_map(|(label, way)| [StmtKind::Label(*label), leave(way)]);
        std::iter::once(leave(0)).chain(by_jumps).collect()
    }

    /// The jumps that the parent makes on the part's behalf.
    fn jumps(&self, way: &Expr, span: Span) -> Vec<Stmt> {
        let jump = |(label, number): (&LabelId, i64)| {
            when(way.compare(Comparison::Eq, &Expr::index(number)), vec![StmtKind::Goto(*label).at(span)], span)
        };
        self.exits.iter().zip(1..).flat_map(jump).collect()
    }
}

pub fn extract(
    mut body: Vec<Stmt>,
    boundary: &Boundary,
    owns: &dyn Fn(ObjectId) -> bool,
    parent: &mut Procedure,
    number: usize,
) -> (Procedure, Vec<Stmt>) {
    let (span, end) = (body[0].span, body[body.len() - 1].span);
    let mut mover = Mover::new(&mut parent.locals, owns);
    let (written, reach) = (touched_objects(&body).1, furthest_reach(&body));
    mover.block(&mut body);
    let outputs: Vec<_> = boundary.outputs.iter().map(|var| mover.locals.read(mover.vars[var])).collect();
    body.extend(boundary.returns(&outputs).into_iter().map(|kind| kind.at(end)));

    let (parameters, arguments): (Vec<_>, Vec<_>) = mover.inputs(&boundary.live_before).unzip();
    let (writes, reads) = mover.objects.keys().partition(|object| written.contains(object));
    let locals = mover.locals;
    let way = (!boundary.exits.is_empty()).then(|| parent.locals.new_var("way", Scalar::I64));
    let results: Vec<_> = boundary.outputs.iter().copied().chain(way).collect();
    let result_types = results.iter().map(|var| parent.locals[*var].ty);
    let signature = Rc::new(Signature::direct(arguments.iter().map(Expr::ty), result_types));
    let symbol: Rc<str> = format!("{}.part{number}", parent.symbol).into();
    let callee = Expr::new(Scalar::Ptr, ExprKind::Procedure(symbol.clone()));
    let call =
        Call { callee, signature: signature.clone(), arguments, results, reads, writes, reach, actuals: Vec::new() };
    let mut replacement = vec![StmtKind::Call(Box::new(call)).at(span)];
    replacement.extend(way.into_iter().flat_map(|way| boundary.jumps(&parent.locals.read(way), span)));
    let (name, linkage) = (parent.name.clone(), Linkage::Internal);
    (Procedure { name, symbol, linkage, span: parent.span, signature, parameters, locals, body }, replacement)
}

/// Renumbers statements for the part, which declares only what they mention.
struct Mover<'a> {
    parent: &'a mut Locals,
    owns: &'a dyn Fn(ObjectId) -> bool,
    locals: Locals,
    vars: BTreeMap<VarId, VarId>,
    objects: BTreeMap<ObjectId, ObjectId>,
    /// The parameters that hold the addresses of the parent's own objects.
    addresses: BTreeMap<ObjectId, VarId>,
}

impl<'a> Mover<'a> {
    fn new(parent: &'a mut Locals, owns: &'a dyn Fn(ObjectId) -> bool) -> Self {
        let locals = Locals { labels: parent.labels, ..Locals::default() };
        let (vars, objects, addresses) = Default::default();
        Self { parent, owns, locals, vars, objects, addresses }
    }

    /// Each parameter, with what the parent passes for it.
    fn inputs(&self, live: &Vars) -> impl Iterator<Item = (VarId, Expr)> {
        let values = self.vars.iter().filter(|(var, _)| live.contains(var));
        let addresses = self.addresses.iter().map(|(object, parameter)| (*parameter, Expr::address(*object)));
        values.map(|(var, parameter)| (*parameter, self.parent.read(*var))).chain(addresses)
    }
}

impl Rename for Mover<'_> {
    fn address(&mut self, object: ObjectId) -> Expr {
        let own = self.object(object);
        if self.locals[own].storage != Storage::Indirect {
            return Expr::address(own);
        }
        let name = self.locals[own].name.clone();
        Expr::var(*self.addresses.entry(object).or_insert_with(|| self.locals.new_var(name, Scalar::Ptr)), Scalar::Ptr)
    }

    fn var(&mut self, var: VarId) -> VarId {
        let original = &self.parent[var];
        *self.vars.entry(var).or_insert_with(|| self.locals.new_var(original.name.clone(), original.ty))
    }

    /// Local storage is in one of the two procedures, and the other sees the object as indirect.
    fn object(&mut self, object: ObjectId) -> ObjectId {
        *self.objects.entry(object).or_insert_with(|| {
            let mut own = self.parent[object].clone();
            if (self.owns)(object) {
                self.parent[object].storage = Storage::Indirect;
            } else if is_local(own.storage) {
                own.storage = Storage::Indirect;
            }
            self.locals.new_object(own)
        })
    }
}

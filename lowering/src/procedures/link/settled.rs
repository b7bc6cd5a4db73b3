//! Module variables that the whole program never changes.

use fhoist_dialects::loops::{GlobalId, Linkage, Module, ObjectId, Sharing, Storage, replace_exprs};
use rustc_hash::FxHashSet;

use crate::analysis::place::constant_at;
use crate::analysis::shape::has_loop;
use crate::procedures::escape::escaping_objects;
use crate::procedures::summary::touched_objects;

/// Makes constants of the variables that keep their initial values. Returns the procedures whose loops may gain.
pub fn fold_variables(module: &mut Module, is_named: &dyn Fn(&str) -> bool) -> FxHashSet<usize> {
    let settled = settled_globals(module, is_named);
    settled.iter().for_each(|id| module[*id].constant = true);
    let mut gained = FxHashSet::default();
    let is_settled = |storage| matches!(storage, Storage::Global(id) if settled.contains(&id));
    for (index, procedure) in module.procedures.iter_mut().enumerate() {
        let locals = &mut procedure.locals;
        let mut has_any = false;
        for object in locals.objects.iter_mut().filter(|object| is_settled(object.storage)) {
            (object.read_only, object.visible_to_calls, has_any) = (true, false, true);
        }
        if !has_any {
            continue;
        }
        // A switch or an extent can change the code of a loop; a real factor saves only a load.
        let mut has_folded = false;
        replace_exprs(&mut procedure.body, &mut |expr| {
            let access =
                expr.as_load().filter(|own| is_settled(locals[own.object()].storage) && own.ty.scalar.is_integer())?;
            constant_at(access, locals, &module.globals).inspect(|_| has_folded = true)
        });
        if has_folded && has_loop(&procedure.body) {
            gained.insert(index);
        }
    }
    gained
}

fn settled_globals(module: &Module, is_named: &dyn Fn(&str) -> bool) -> FxHashSet<GlobalId> {
    let pointed_to: FxHashSet<_> =
        module.globals.iter().flat_map(|own| &own.addresses).map(|(_, symbol)| symbol).collect();
    let candidates = module.globals.iter().zip(0..).filter(|(global, _)| {
        let is_defined = matches!(global.linkage, Linkage::Public | Linkage::Hidden);
        is_defined
            && !global.constant
            && global.addresses.is_empty()
            && !pointed_to.contains(&global.symbol)
            && !is_named(&global.symbol)
    });
    let mut settled: FxHashSet<_> = candidates.map(|(_, at)| GlobalId(at)).collect();
    for procedure in &module.procedures {
        let locals = &procedure.locals;
        let shared = (0..).map(ObjectId).zip(&locals.objects).filter(|(_, own)| own.sharing != Sharing::Exclusive);
        let changed = touched_objects(&procedure.body).1.into_iter().chain(escaping_objects(procedure));
        for object in changed.chain(shared.map(|(id, _)| id)).flat_map(|object| locals.association.lineage(object)) {
            if let Storage::Global(id) = locals[object].storage {
                settled.remove(&id);
            }
        }
    }
    settled
}

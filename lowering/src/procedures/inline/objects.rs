//! Gives each object of an inlined procedure its place among the caller's.

use std::collections::BTreeMap;
use std::ops::Range;

use fhoist_dialects::loops::{Actual, Dummy, GlobalId, Locals, Object, ObjectId, Procedure, Rename, Sharing};
use fhoist_dialects::loops::{Provenance, StmtKind, Storage, VarId, visit_stmts_mut};
use rustc_hash::FxHashMap;

use crate::procedures::summary::is_library_state;

/// An object of the caller for each of the callee's, and what the `member` of its contents counts from.
pub fn place(callee: &Locals, pairs: &[(&Dummy, &Actual)], caller: &mut Locals) -> Vec<(ObjectId, i64)> {
    let mut placer = Placer { callee, caller, placed: FxHashMap::default() };
    for (dummy, actual) in pairs {
        placer.placed.insert(dummy.view.object, (actual.object, actual.member));
        let descriptor = descriptor_object(dummy).zip(actual.descriptor);
        placer.placed.extend(descriptor.map(|(own, passed)| (own, (passed, 0))));
    }
    (0..callee.objects.len() as u32).map(|id| placer.object(ObjectId(id))).collect()
}

fn descriptor_object(dummy: &Dummy) -> Option<ObjectId> {
    Some(dummy.described.as_ref()?.base.as_load()?.object())
}

struct Placer<'a> {
    callee: &'a Locals,
    caller: &'a mut Locals,
    placed: FxHashMap<ObjectId, (ObjectId, i64)>,
}

impl Placer<'_> {
    fn object(&mut self, id: ObjectId) -> (ObjectId, i64) {
        if let Some(known) = self.placed.get(&id) {
            return *known;
        }
        let (object, source) = (&self.callee[id], self.callee.association.sources.get(&id));
        let placed = match (object.storage, source) {
            (Storage::Global(global), _) => self.global(global, object, source),
            (_, Some(&Provenance::Contents { holder, member, is_pointer })) => {
                let (holder, start) = self.object(holder);
                self.contents(holder, start + member, is_pointer, object)
            }
            _ if is_library_state(id, self.callee) => {
                let is_same =
                    |own: &ObjectId| self.caller[*own].name == object.name && is_library_state(*own, self.caller);
                let known = (0..self.caller.objects.len() as u32).map(ObjectId).find(is_same);
                known.unwrap_or_else(|| {
                    self.add(Object { read_only: false, always_present: false, ..object.clone() }, None)
                })
            }
            // That of an absent dummy, which is never touched.
            (Storage::Indirect, _) => {
                self.caller.new_object(Object { read_only: false, always_present: false, ..object.clone() })
            }
            _ => self.caller.new_object(object.clone()),
        };
        self.placed.insert(id, (placed, 0));
        if let Some(&Provenance::Copy(original)) = source {
            let original = self.object(original).0;
            self.caller.association.sources.insert(placed, Provenance::Copy(original));
        }
        (placed, 0)
    }

    fn add(&mut self, object: Object, source: Option<Provenance>) -> ObjectId {
        let id = self.caller.new_object(object);
        self.caller.association.sources.extend(source.map(|source| (id, source)));
        id
    }

    fn global(&mut self, global: GlobalId, object: &Object, source: Option<&Provenance>) -> ObjectId {
        let wanted = part_of(source);
        let covers = |id: &ObjectId| {
            self.caller[*id].storage == Storage::Global(global) && {
                let own = part_of(self.caller.association.sources.get(id));
                own.start <= wanted.start && wanted.end <= own.end
            }
        };
        let known = (0..self.caller.objects.len() as u32).map(ObjectId).find(covers);
        known.unwrap_or_else(|| self.add(object.clone(), source.cloned()))
    }

    fn contents(&mut self, holder: ObjectId, member: i64, is_pointer: bool, object: &Object) -> ObjectId {
        let sources = &self.caller.association.sources;
        let holder = if let Some(&Provenance::Copy(original)) = sources.get(&holder) { original } else { holder };
        let is_wanted = |source: &Provenance| matches!(source, Provenance::Contents { holder: own, member: at, .. } if (*own, *at) == (holder, member));
        if let Some((&known, _)) = sources.iter().find(|(_, source)| is_wanted(source)) {
            return known;
        }
        let outer = if is_pointer { object } else { &self.caller[holder] };
        let object = Object { name: object.name.clone(), storage: Storage::Indirect, always_present: false, ..*outer };
        self.add(object, Some(Provenance::Contents { holder, member, is_pointer }))
    }
}

/// The bytes of its global that an object stands for.
fn part_of(source: Option<&Provenance>) -> Range<u64> {
    if let Some(Provenance::Part(bytes)) = source { bytes.clone() } else { 0..u64::MAX }
}

/// Whether two objects of one procedure have bytes of a global in common.
pub fn share_a_global(a: ObjectId, b: ObjectId, locals: &Locals) -> bool {
    let [first, second] = [a, b].map(|id| part_of(locals.association.sources.get(&id)));
    matches!(locals[a].storage, Storage::Global(_))
        && locals[a].storage == locals[b].storage
        && first.start < second.end
        && second.start < first.end
}

/// Lets an object have what another name for it has: pointers to it, callees that know it, and stores.
pub fn widen(object: &mut Object, other: &Object, is_dummy: bool, is_written: bool) {
    object.visible_to_calls |= other.visible_to_calls && !is_constant(object);
    object.read_only &= !is_written || is_constant(object);
    object.sharing = match (object.sharing, other.sharing) {
        (own, Sharing::Exclusive) | (own @ Sharing::Pointee, _) => own,
        (_, Sharing::Pointee) if !is_dummy => Sharing::Pointee,
        _ => Sharing::Target,
    };
}

fn is_constant(object: &Object) -> bool {
    object.read_only && matches!(object.storage, Storage::Global(_))
}

/// Makes one object of those that overlap in a global, as the variables of a COMMON block with two layouts do.
pub fn merge_overlapping(procedure: &mut Procedure) {
    let locals = &mut procedure.locals;
    let mut parts = Vec::new();
    for (id, object) in (0..).map(ObjectId).zip(&locals.objects) {
        if let Storage::Global(global) = object.storage {
            parts.push((global, part_of(locals.association.sources.get(&id)), id));
        }
    }
    parts.sort_by_key(|(global, bytes, id)| (*global, bytes.start, *id));
    let mut merged = Merged::default();
    parts.dedup_by(|(global, bytes, id), (run_global, run, first)| {
        let overlaps = global == run_global && bytes.start < run.end;
        if overlaps {
            run.end = run.end.max(bytes.end);
            let other = locals[*id].clone();
            widen(&mut locals[*first], &other, false, false);
            locals[*id].storage = Storage::Indirect;
            locals.association.sources.remove(id);
            locals.association.sources.insert(*first, Provenance::Part(run.clone()));
            merged.0.insert(*id, *first);
        }
        overlaps
    });
    if merged.0.is_empty() {
        return;
    }
    merged.block(&mut procedure.body);
    for source in locals.association.sources.values_mut() {
        if let Provenance::Contents { holder, .. } | Provenance::Copy(holder) = source {
            *holder = merged.object(*holder);
        }
    }
}

#[derive(Default)]
struct Merged(FxHashMap<ObjectId, ObjectId>);

impl Rename for Merged {
    fn var(&mut self, var: VarId) -> VarId {
        var
    }

    fn object(&mut self, object: ObjectId) -> ObjectId {
        *self.0.get(&object).unwrap_or(&object)
    }
}

/// Hands down to contents what is known of their holders, and lets each call reach the contents of what it is given.
pub fn complete(procedure: &mut Procedure) {
    let locals = &mut procedure.locals;
    let mut below: BTreeMap<ObjectId, Vec<ObjectId>> = BTreeMap::new();
    for id in locals.association.sources.keys().copied().collect::<Vec<_>>() {
        for holder in locals.association.lineage(id).skip(1).collect::<Vec<_>>() {
            let outer = locals[holder].clone();
            widen(&mut locals[id], &outer, false, !outer.read_only);
            below.entry(holder).or_default().push(id);
        }
    }
    visit_stmts_mut(&mut procedure.body, &mut |stmt| {
        let StmtKind::Call(call) = &mut stmt.kind else { return };
        call.reach_further(&below);
    });
}

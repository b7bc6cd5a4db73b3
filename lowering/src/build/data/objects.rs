//! Which memory objects are reached through descriptors in which others.

use std::collections::BTreeMap;

use fhoist_dialects::loops::{Access, GlobalId, Object, Provenance, Role, Sharing, Storage, visit_stmts_mut};

use crate::build::*;

#[derive(Default)]
pub struct Objects {
    /// By the object that holds a descriptor and the descriptor's `Reference::member`.
    contents: FxHashMap<(ObjectId, i64), ObjectId>,
    /// The reverse, and whether the descriptor is a pointer.
    holders: FxHashMap<ObjectId, (ObjectId, Indirection)>,
    /// Bitwise copies of records, whose components still belong to the original.
    pub originals: FxHashMap<ObjectId, ObjectId>,
    /// By global and the offset of the part that the object stands for.
    pub globals: FxHashMap<(GlobalId, u64), ObjectId>,
    /// The size of the stack objects so far.
    pub frame_bytes: i64,
    /// In a recursive procedure, the size that its own variables take.
    pub closed_frame_bytes: Option<i64>,
    pub type_tables: Option<ObjectId>,
    pub groups: FxHashMap<typed::GroupId, ObjectId>,
}

impl Objects {
    /// `object`, then the one that holds its descriptor, and so on.
    pub fn lineage(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(object), |object| self.holders.get(object).map(|(holder, _)| *holder))
    }

    /// Whether `load` reads a descriptor on the way to `object`, from which only allocatables lead there.
    pub fn is_allocatable_descriptor(&self, load: &Access, mut object: ObjectId) -> bool {
        while let Some(&(holder, Indirection::Allocatable)) = self.holders.get(&object) {
            if holder == load.object() {
                return load.role == Role::Descriptor;
            }
            object = holder;
        }
        false
    }
}

impl Code<'_> {
    /// The object for the data of the pointer or allocatable whose descriptor is at `cell`.
    pub fn contents_object(&mut self, cell: &Reference, indirection: Indirection, name: &str) -> ObjectId {
        let holder = self.objects.originals.get(&cell.object()).copied().unwrap_or(cell.object());
        if let Some(&known) = self.objects.contents.get(&(holder, cell.member)) {
            // Two extensions of a type may have a pointer and an allocatable at the same place.
            if indirection == Indirection::Pointer {
                let object = &mut self.locals[known];
                (object.sharing, object.visible_to_calls, object.read_only) = (Sharing::Pointee, true, false);
                self.objects.holders.insert(known, (holder, indirection));
            }
            return known;
        }
        let outer = &self.locals[holder];
        let name = format!("{}{name}", outer.name).into();
        let mut object = Object { name, storage: Storage::Indirect, always_present: false, ..*outer };
        if indirection == Indirection::Pointer {
            object = Object { sharing: Sharing::Pointee, visible_to_calls: true, read_only: false, ..object };
        }
        let id = self.locals.new_object(object);
        self.objects.contents.insert((holder, cell.member), id);
        self.objects.holders.insert(id, (holder, indirection));
        id
    }

    /// Lets pointers reach an object and all that it owns.
    pub fn make_target(&mut self, object: ObjectId) {
        let original = self.objects.originals.get(&object).copied();
        for id in (0..self.locals.objects.len() as u32).map(ObjectId) {
            let is_owned = self.objects.lineage(id).any(|holder| holder == object || Some(holder) == original);
            if is_owned && self.locals[id].sharing == Sharing::Exclusive {
                (self.locals[id].sharing, self.locals[id].visible_to_calls) = (Sharing::Target, true);
            }
        }
    }

    pub fn may_overlap(&self, first: ObjectId, second: ObjectId) -> bool {
        first == second || self.locals[first].may_overlap(&self.locals[second])
    }

    fn note_provenance(&mut self) {
        let sources = &mut self.locals.association.sources;
        for (&(holder, member), &id) in &self.objects.contents {
            let is_pointer = self.objects.holders[&id].1 == Indirection::Pointer;
            sources.insert(id, Provenance::Contents { holder, member, is_pointer });
        }
        sources.extend(self.objects.originals.iter().map(|(copy, original)| (*copy, Provenance::Copy(*original))));
    }

    /// Hands down what was learnt about objects to their contents, which calls reach too.
    pub fn complete_objects(&mut self, body: &mut [Stmt]) {
        self.note_provenance();
        let mut below: BTreeMap<ObjectId, Vec<ObjectId>> = BTreeMap::new();
        for id in (0..self.locals.objects.len() as u32).map(ObjectId) {
            let Some(&(holder, _)) = self.objects.holders.get(&id) else { continue };
            self.locals[id].visible_to_calls |= self.locals[holder].visible_to_calls;
            if self.locals[holder].sharing == Sharing::Pointee {
                self.locals[id].sharing = Sharing::Pointee;
            }
            self.objects.lineage(holder).for_each(|outer| below.entry(outer).or_default().push(id));
        }
        visit_stmts_mut(body, &mut |stmt| {
            let StmtKind::Call(call) = &mut stmt.kind else { return };
            call.reach_further(&below);
            let (constant, written) = call.writes.iter().partition(|&&object| self.locals[object].read_only);
            call.writes = written;
            call.reads.extend::<Vec<_>>(constant);
        });
    }
}

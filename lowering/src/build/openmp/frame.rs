//! Gives a region its own tables of variables and objects, which hold only what it uses.

use fhoist_dialects::loops::{Locals, Provenance, Rename, VarId};

use crate::build::*;

/// Copies entries from the tables of the procedure in which a region was built.
pub(super) struct Renumbering<'a> {
    from: &'a Locals,
    pub locals: Locals,
    variables: FxHashMap<VarId, VarId>,
    pub objects: FxHashMap<ObjectId, ObjectId>,
}

impl<'a> Renumbering<'a> {
    pub fn new(from: &'a Locals) -> Self {
        let locals = Locals { labels: from.labels, ..Locals::default() };
        Self { from, locals, variables: FxHashMap::default(), objects: FxHashMap::default() }
    }
}

impl Rename for Renumbering<'_> {
    fn var(&mut self, id: VarId) -> VarId {
        *self.variables.entry(id).or_insert_with(|| self.locals.new_var(self.from[id].name.clone(), self.from[id].ty))
    }

    fn object(&mut self, id: ObjectId) -> ObjectId {
        if let Some(known) = self.objects.get(&id) {
            return *known;
        }
        let own = self.locals.new_object(self.from[id].clone());
        self.objects.insert(id, own);
        if let Some(mut source) = self.from.association.sources.get(&id).cloned() {
            if let Provenance::Contents { holder, .. } | Provenance::Copy(holder) = &mut source {
                *holder = self.object(*holder);
            }
            self.locals.association.sources.insert(own, source);
        }
        own
    }
}

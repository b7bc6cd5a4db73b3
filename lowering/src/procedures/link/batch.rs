//! Picks the procedures that are worth compiling again, and packs them for the threads that do so.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fhoist_dialects::loops::{Global, GlobalId, Linkage, Module, Procedure, Storage};
use rustc_hash::{FxHashMap, FxHashSet};

use super::format::plain_bytes;
use crate::analysis::shape::size;
use crate::procedures::graph::named_procedures;

/// A module in a form that can go to another thread. It defines some procedures again, and shares their static data.
pub struct Batch {
    bytes: Vec<u8>,
    /// In operations.
    pub size: usize,
}

impl Batch {
    pub fn module(&self) -> Module {
        postcard::from_bytes(&self.bytes).expect("this process wrote it")
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Entity {
    Procedure(usize),
    Global(GlobalId),
}

/// What each procedure and global of a module names.
pub struct References<'a> {
    module: &'a Module,
    by_symbol: FxHashMap<Rc<str>, Entity>,
}

impl<'a> References<'a> {
    pub fn of(module: &'a Module) -> Self {
        let code = module.procedures.iter().enumerate().filter(|(_, own)| own.linkage != Linkage::Weak);
        let code = code.map(|(at, own)| (own.symbol.clone(), Entity::Procedure(at)));
        let data = module.globals.iter().zip(0..).map(|(own, at)| (own.symbol.clone(), Entity::Global(GlobalId(at))));
        Self { module, by_symbol: data.chain(code).collect() }
    }

    fn named_by(&self, entity: Entity) -> Vec<Entity> {
        let find = |symbol: &Rc<str>| self.by_symbol.get(symbol).copied();
        match entity {
            Entity::Global(id) => self.module[id].addresses.iter().filter_map(|(_, symbol)| find(symbol)).collect(),
            Entity::Procedure(at) => {
                let procedure = &self.module.procedures[at];
                named_procedures(procedure)
                    .iter()
                    .filter_map(find)
                    .chain(globals_of(procedure).map(Entity::Global))
                    .collect()
            }
        }
    }

    fn linkage(&self, entity: Entity) -> Linkage {
        match entity {
            Entity::Procedure(at) => self.module.procedures[at].linkage,
            Entity::Global(id) => self.module[id].linkage,
        }
    }

    /// The roots, and all that they lead to through entities that pass the test.
    fn reached(&self, roots: impl IntoIterator<Item = Entity>, follows: impl Fn(Entity) -> bool) -> BTreeSet<Entity> {
        let mut pending = Vec::from_iter(roots);
        let mut reached: BTreeSet<_> = pending.iter().copied().collect();
        while let Some(entity) = pending.pop() {
            pending.extend(self.named_by(entity).into_iter().filter(|named| follows(*named) && reached.insert(*named)));
        }
        reached
    }

    fn with_private_parts(&self, roots: impl IntoIterator<Item = Entity>) -> BTreeSet<Entity> {
        self.reached(roots, |entity| self.linkage(entity) == Linkage::Internal)
    }

    /// One batch for each file, of the procedures that have `gained` and can still be called.
    pub fn batches(&self, gained: &FxHashSet<usize>, homes: &[usize], is_named: &dyn Fn(&str) -> bool) -> Vec<Batch> {
        let entries = self.by_symbol.iter().filter(|(symbol, _)| is_named(symbol)).map(|(_, entity)| *entity);
        let has_gained = |entity: &Entity| matches!(entity, Entity::Procedure(at) if gained.contains(at));
        let mut by_file: BTreeMap<usize, Vec<Entity>> = BTreeMap::new();
        for entity in self.reached(entries, |_| true) {
            if let (Entity::Procedure(at), Linkage::Public | Linkage::Hidden) = (entity, self.linkage(entity))
                && self.with_private_parts([entity]).iter().any(has_gained)
            {
                by_file.entry(homes[at]).or_default().push(entity);
            }
        }
        by_file.into_values().map(|roots| self.batch(roots)).collect()
    }

    fn batch(&self, roots: Vec<Entity>) -> Batch {
        let (mut part, mut numbers) = (Module::default(), FxHashMap::default());
        let mut number = |id: GlobalId, globals: &mut Vec<Global>| {
            *numbers.entry(id).or_insert_with(|| {
                globals.push(shared(&self.module[id]));
                GlobalId(globals.len() as u32 - 1)
            })
        };
        for entity in self.with_private_parts(roots) {
            match entity {
                Entity::Global(id) => _ = number(id, &mut part.globals),
                Entity::Procedure(at) => {
                    let mut procedure = self.module.procedures[at].clone();
                    for object in &mut procedure.locals.objects {
                        if let Storage::Global(id) = &mut object.storage {
                            *id = number(*id, &mut part.globals);
                        }
                    }
                    part.procedures.push(procedure);
                }
            }
        }
        Batch { size: part.procedures.iter().map(|procedure| size(&procedure.body)).sum(), bytes: plain_bytes(&part) }
    }
}

fn globals_of(procedure: &Procedure) -> impl Iterator<Item = GlobalId> {
    let storages = procedure.locals.objects.iter().map(|object| object.storage);
    storages.filter_map(|storage| if let Storage::Global(id) = storage { Some(id) } else { None })
}

/// The global as a batch sees it: a private constant is copied, and all else stays in its own object file.
fn shared(global: &Global) -> Global {
    match global.linkage {
        Linkage::Internal | Linkage::Optional => global.clone(),
        _ if global.constant && global.addresses.is_empty() => Global { linkage: Linkage::Imported, ..global.clone() },
        _ => Global {
            linkage: Linkage::Imported,
            constant: false,
            initial: Vec::new(),
            addresses: Vec::new(),
            ..global.clone()
        },
    }
}

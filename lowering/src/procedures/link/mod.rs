//! `-flto`: the procedure layer over all the files of a link.
//!
//! The machine code of each object stays in the program. The procedures that gain from other files are compiled again,
//! into objects whose definitions the linker takes first.

mod batch;
mod format;
mod guess;
mod merge;
mod settled;

use std::hash::BuildHasher;
use std::rc::Rc;

use fhoist_dialects::loops::{Global, Linkage, Module};
use fhoist_frontend::source::Sources;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use self::batch::Batch;
use self::batch::References;
pub use self::format::{Carried, Unreadable};
use self::merge::Merged;
use super::{Extent, join};
use crate::{Level, Options, Pass, Remark};

/// Makes a module ready to be compiled twice, and returns what its object is to carry. Both versions of a procedure
/// must use one copy of each saved variable, so those get symbols that the linker can see.
pub fn carry(module: &mut Module, sources: &Sources, options: &Options, flags: Vec<String>) -> Carried {
    let tag = FxBuildHasher.hash_one(format::plain_bytes(&(&*module, sources)));
    let mut renamed: FxHashMap<Rc<str>, Rc<str>> = FxHashMap::default();
    for global in module.globals.iter_mut().filter(|own| own.linkage == Linkage::Internal && !own.constant) {
        let symbol: Rc<str> = format!("{}.{tag:016x}", global.symbol).into();
        renamed.insert(std::mem::replace(&mut global.symbol, symbol.clone()), symbol);
        global.linkage = Linkage::Hidden;
    }
    for (_, symbol) in module.globals.iter_mut().flat_map(|global| &mut global.addresses) {
        *symbol = renamed.get(symbol).unwrap_or(symbol).clone();
    }
    let marker = format!("fhoist.ir.{tag:016x}");
    let carried = Carried {
        marker: marker.clone(),
        is_whole: true,
        flags,
        options: describe(options),
        sources: sources.clone(),
        module: module.clone(),
    };
    let (symbol, initial, addresses) = (marker.into(), Vec::new(), Vec::new());
    module.globals.push(Global {
        symbol,
        linkage: Linkage::Weak,
        bytes: 1,
        align: 1,
        constant: true,
        initial,
        addresses,
    });
    carried
}

fn describe(options: &Options) -> String {
    format!("{options:?}")
}

/// The files of a link that were compiled with the same options.
pub struct Group {
    options: Options,
    merged: Merged,
}

/// What is to be compiled again.
pub struct Plan {
    pub options: Options,
    pub sources: Sources,
    pub batches: Vec<Batch>,
    pub remarks: Vec<Remark>,
}

impl Group {
    /// Absent if the file's flags now give other options than they did, as `-march=native` may on another machine.
    pub fn like(file: &Carried, options: Options) -> Option<Self> {
        Some(Self { options, merged: Merged::default() }).filter(|group| group.takes(file))
    }

    pub fn takes(&self, file: &Carried) -> bool {
        describe(&self.options) == file.options
    }

    pub fn add(&mut self, file: Carried) {
        self.merged.add(file.module, file.sources);
    }

    /// `is_named` says whether code outside the group may name a symbol, and `extent` whether it may replace one.
    pub fn plan(self, extent: Extent, is_named: &dyn Fn(&str) -> bool) -> Plan {
        let Merged { mut module, sources, mut homes, .. } = self.merged;
        let mut gained: FxHashSet<usize> = settled::fold_variables(&mut module, is_named);
        if self.options.level == Level::O3 && self.options.enables(Pass::Inline) {
            let (testing, originals) = guess::add_versions(&mut module);
            gained.extend(testing);
            homes.extend(originals.into_iter().map(|original| homes[original]).collect::<Vec<_>>());
        }
        let joined = join(&mut module, &self.options, extent);
        for (index, callee) in joined.taken {
            // A specialized copy has no home, and is only compiled for a caller that has gained.
            if homes.get(index).is_some_and(|home| gained.contains(&callee) || *home != homes[callee]) {
                gained.insert(index);
            }
        }
        let batches = References::of(&module).batches(&gained, &homes, is_named);
        Plan { options: self.options, sources, batches, remarks: joined.remarks }
    }
}

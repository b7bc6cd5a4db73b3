//! Argument association, which addresses and descriptors no longer show. It adds nothing to the meaning of a call,
//! serves only to join procedures, and is dropped once they are joined.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Access, Expr, ObjectId, View};

/// How the objects of a procedure relate to those of its callers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Association {
    /// Absent if the procedure reaches its caller's memory in ways that dummies do not describe.
    pub dummies: Option<Vec<Dummy>>,
    pub sources: BTreeMap<ObjectId, Provenance>,
}

/// Where the memory of an object comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Provenance {
    /// These bytes of a global that holds several variables.
    Part(Range<u64>),
    /// The data of the descriptor in `holder` whose components' offsets add up to `member`.
    Contents { holder: ObjectId, member: i64, is_pointer: bool },
    /// A bitwise copy of records, whose contents are those of the original.
    Copy(ObjectId),
}

/// A dummy argument that is passed by address or by descriptor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dummy {
    pub parameter: usize,
    /// As the procedure sees it. That of a pointer or allocatable is the view of its descriptor.
    pub view: Rc<View>,
    /// The array as the procedure reads it from its descriptor on entry.
    pub described: Option<Rc<View>>,
}

/// What a call passes for a [`Dummy`]. Its expressions keep their values while the callee runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Actual {
    pub parameter: usize,
    pub object: ObjectId,
    /// What the `member` of the dummy's contents counts from.
    pub member: i64,
    /// A condition. The other expressions have values only if it holds.
    pub present: Expr,
    /// False, or a variable that says whether a packed copy is passed. Making it false leaves the copy out.
    pub copied: Expr,
    /// The object that holds the descriptor, if one is made for the call.
    pub descriptor: Option<ObjectId>,
    /// Absent for strings.
    pub section: Option<Section>,
}

/// A regular part of a view, or with no axes one element of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// The start of the first element.
    pub first: Access,
    pub element_bytes: i64,
    pub axes: Vec<SectionAxis>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SectionAxis {
    /// Which subscript of the view moves along it.
    pub dimension: usize,
    pub step: Expr,
    pub extent: Option<Expr>,
}

impl Actual {
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let axes = self.section.iter().flat_map(|section| &section.axes);
        let first = self.section.iter().flat_map(|section| section.first.operands());
        let steps = axes.flat_map(|axis| std::iter::once(&axis.step).chain(&axis.extent));
        [&self.present, &self.copied].into_iter().chain(first).chain(steps)
    }

    pub fn map_operands(&mut self, f: &mut impl FnMut(&Expr) -> Expr) {
        (self.present, self.copied) = (f(&self.present), f(&self.copied));
        let Some(section) = &mut self.section else { return };
        section.first = section.first.map(f);
        for axis in &mut section.axes {
            (axis.step, axis.extent) = (f(&axis.step), axis.extent.as_ref().map(&mut *f));
        }
    }
}

impl Association {
    /// The object in which the descriptor of `object` lies.
    pub fn holder(&self, object: ObjectId) -> Option<ObjectId> {
        match self.sources.get(&object)? {
            Provenance::Contents { holder, .. } => Some(*holder),
            Provenance::Part(_) | Provenance::Copy(_) => None,
        }
    }

    /// `object`, then its holder, and so on.
    pub fn lineage(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(object), |object| self.holder(*object))
    }
}

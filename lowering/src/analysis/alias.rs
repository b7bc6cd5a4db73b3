//! Whether two accesses can touch the same memory, whatever their subscripts.

use std::ops::Range;

use fhoist_dialects::loops::{Access, Expr, Locals, Object, ObjectId, Op, Role, Sharing, Storage, View};
use rustc_hash::FxHashSet;

use super::poly::Poly;

/// What is known of a procedure's variables and memory at the place being optimized.
#[derive(Debug, Default)]
pub struct Facts {
    pub locals: Locals,
    /// Whether accesses of different types may touch the same storage.
    pub ignores_types: bool,
    /// Pairs of arrays that a run-time test around this place has found apart.
    pub apart: FxHashSet<(ArrayKey, ArrayKey)>,
    /// Pairs of unchanging subscripts that such a test has found to differ, in both orders.
    pub unequal: Vec<[Poly; 2]>,
    /// Polynomials that the bounds of the loops around this place keep from being negative.
    pub bounds: Vec<Poly>,
}

/// Names an array across changes to its strides.
pub type ArrayKey = (ObjectId, Expr);

pub fn array_key(view: &View) -> ArrayKey {
    (view.object, view.base.clone())
}

impl Facts {
    pub fn may_alias(&self, a: &Access, b: &Access) -> bool {
        let untyped = a.role == Role::Bytes || b.role == Role::Bytes;
        let may_share = if a.object() == b.object() {
            (untyped || a.role == b.role) && !in_different_components(a, b)
        } else {
            let types_agree = a.role == b.role && (self.ignores_types || a.ty.scalar == b.ty.scalar);
            self.objects_overlap(a.object(), b.object()) && (untyped || types_agree)
        };
        may_share && (self.apart.is_empty() || !self.apart.contains(&(array_key(&a.view), array_key(&b.view))))
    }

    /// Whether the accesses are to two arrays that the standard keeps apart, but that a caller may have made one, as
    /// in `call smooth(u, u)`.
    pub fn may_be_passed_twice(&self, a: &Access, b: &Access) -> bool {
        let is_array = |access: &Access| access.role == Role::Data && !access.subscripts.is_empty();
        let is_argument = |object: &Object| object.storage == Storage::Indirect && !object.visible_to_calls;
        let is_callers = |object: &Object| object.storage == Storage::Indirect || object.visible_to_calls;
        let (one, other) = (&self.locals[a.object()], &self.locals[b.object()]);
        is_array(a)
            && is_array(b)
            && a.ty.scalar == b.ty.scalar
            && !self.objects_overlap(a.object(), b.object())
            && (is_argument(one) && is_callers(other) || is_argument(other) && is_callers(one))
    }

    /// Whether a run-time test has shown that the accesses are to different slices of one array.
    pub fn are_in_different_slices(&self, a: &Access, b: &Access) -> bool {
        let differ = |(ours, theirs): (&Expr, &Expr)| self.unequal.contains(&[ours, theirs].map(Poly::of));
        !self.unequal.is_empty() && a.view == b.view && a.subscripts.iter().zip(&b.subscripts).any(differ)
    }

    pub fn objects_overlap(&self, a: ObjectId, b: ObjectId) -> bool {
        a == b || self.locals[a].may_overlap(&self.locals[b])
    }

    /// Whether the object belongs to this call alone, so that its storage can be changed at will.
    pub fn is_private(&self, object: ObjectId) -> bool {
        let object = &self.locals[object];
        matches!(object.storage, Storage::Stack { .. } | Storage::Scratch)
            && object.sharing == Sharing::Exclusive
            && !object.visible_to_calls
    }
}

/// An address as a pointer and a constant number of bytes.
pub fn split_base(base: &Expr) -> (&Expr, i64) {
    let Some((Op::Offset, [pointer, bytes])) = base.as_op() else { return (base, 0) };
    let Some(bytes) = bytes.as_int() else { return (base, 0) };
    let (root, more) = split_base(pointer);
    (root, more.wrapping_add(bytes))
}

/// Whether the accesses lie in different parts of one record, or of the records of one array.
fn in_different_components(a: &Access, b: &Access) -> bool {
    if a.ty.is_vector() || b.ty.is_vector() {
        return false;
    }
    let apart = |a: Range<i64>, b: Range<i64>| a.end <= b.start || b.end <= a.start;
    if a.view == b.view {
        return apart(a.offset..a.offset + a.ty.scalar.bytes(), b.offset..b.offset + b.ty.scalar.bytes());
    }
    // Without a root in common, or in storage that names overlay, the offsets say nothing.
    let (first, second) = (&a.view.dims, &b.view.dims);
    let shared = first.iter().rev().zip(second.iter().rev()).take_while(|(first, second)| first == second).count();
    split_base(&a.view.base).0 == split_base(&b.view.base).0
        && (0..=shared).any(|outer| match (span_within(a, outer), span_within(b, outer)) {
            (Some(one), Some(other)) => {
                let width = one.end.max(other.end) - one.start.min(other.start);
                let fits = |record: i64| width <= record;
                (outer == 0 || first[first.len() - outer].stride.as_int().is_some_and(fits)) && apart(one, other)
            }
            _ => false,
        })
}

/// The bytes, from the root of its base, that an access may touch while its last `outer` subscripts are at their
/// lower bounds.
fn span_within(access: &Access, outer: usize) -> Option<Range<i64>> {
    let start = split_base(&access.view.base).1.checked_add(access.offset)?;
    let inner = &access.view.dims[..access.view.dims.len() - outer];
    let end = inner.iter().try_fold(start.checked_add(access.ty.scalar.bytes())?, |end, dim| {
        // Old code declares `a(1)` for an array of any length.
        let last = dim.extent.as_ref()?.as_int().filter(|extent| *extent > 1)? - 1;
        end.checked_add(dim.stride.as_int().filter(|stride| *stride > 0)?.checked_mul(last)?)
    })?;
    Some(start..end)
}

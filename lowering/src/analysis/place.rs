//! Where an access points, and how that moves with a loop.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Expr, Global, Linkage, Locals, Op, Scalar, Stmt, StmtKind, Storage, VarId, View};
use rustc_hash::FxHashSet;

use super::alias::split_base;
use super::poly::Poly;
use super::shape::accesses_of;

/// An address and type in a normal form, so that `a(i + 1 - 1)` and `a(i)` are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub family: Family,
    /// From the family's origin.
    pub bytes: i128,
}

/// The places that lie a constant number of bytes apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Family {
    view: Rc<View>,
    subscripts: Vec<Poly>,
    scalar: Scalar,
}

impl Place {
    pub fn of(access: &Access) -> Self {
        let mut bytes = i128::from(access.offset);
        let mut subscripts: Vec<_> = access.subscripts.iter().map(Poly::of).collect();
        for (subscript, dim) in subscripts.iter_mut().zip(&access.view.dims) {
            if let Some(stride) = dim.stride.as_int() {
                bytes = bytes.wrapping_add(std::mem::take(&mut subscript.constant).wrapping_mul(stride.into()));
            }
        }
        Self { family: Family { view: access.view.clone(), subscripts, scalar: access.ty.scalar }, bytes }
    }

    pub fn shifted(&self, bytes: i64) -> Self {
        Self { family: self.family.clone(), bytes: self.bytes + i128::from(bytes) }
    }

    /// Whether the two are different elements of one view, for any values of their variables.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.family, &other.family);
        let distance = |(ours, theirs): (&Poly, &Poly)| (ours.clone() - theirs).as_constant();
        let distances: Option<Vec<_>> = ours.subscripts.iter().zip(&theirs.subscripts).map(distance).collect();
        let is_beside = (self.bytes - other.bytes).abs() >= ours.scalar.bytes().into();
        (&ours.view, ours.scalar) == (&theirs.view, theirs.scalar)
            && distances.is_some_and(|distances| is_beside || distances.iter().any(|&distance| distance != 0))
    }

    /// The parts of the address other than sums and products.
    pub fn unknowns(&self) -> impl Iterator<Item = &Expr> {
        self.family.view.operands().chain(self.family.subscripts.iter().flat_map(Poly::unknowns))
    }
}

/// How far an access moves when a counter goes up by one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Bytes(i64),
    /// The same distance each time, known only at run time.
    Strided,
    Irregular,
}

/// `varies` says whether an expression may differ between iterations; the counter itself is never put to it.
pub fn step(access: &Access, counter: VarId, varies: &impl Fn(&Expr) -> bool) -> Step {
    let is_moving = |expr: &Expr| expr.mentions(counter) || varies(expr);
    if access.view.operands().any(is_moving) {
        return Step::Irregular;
    }
    let mut bytes = Poly::default();
    for (subscript, dim) in access.subscripts.iter().zip(&access.view.dims) {
        match Poly::of(subscript).split(counter) {
            Some((factor, rest)) if !factor.unknowns().chain(rest.unknowns()).any(varies) => {
                if factor != Poly::default() {
                    bytes = bytes + &(factor * &Poly::of(&dim.stride));
                }
            }
            _ => return Step::Irregular,
        }
    }
    bytes.as_constant().map_or(Step::Strided, Step::Bytes)
}

/// The step, taking all other variables as fixed. It serves estimates, not proofs.
pub fn apparent_step(access: &Access, counter: VarId) -> Step {
    step(access, counter, &|_| false)
}

/// Where the access starts, as an integer. It must not be a gather.
pub fn address(access: &Access) -> Expr {
    let base = Expr::op(Op::Bitcast, Scalar::I64, [access.view.base.clone()]) + access.offset;
    let steps = access.subscripts.iter().zip(&access.view.dims);
    steps.fold(base, |address, (subscript, dim)| address + (subscript.convert(Scalar::I64) - &dim.lower) * &dim.stride)
}

/// The number of bytes from the view's base, if it is a constant.
pub fn constant_offset(access: &Access) -> Option<i64> {
    access.subscripts.iter().zip(&access.view.dims).try_fold(access.offset, |bytes, (subscript, dim)| {
        bytes.checked_add(Poly::difference(subscript, &dim.lower).as_constant()?.checked_mul(dim.stride.as_int()?)?)
    })
}

/// The places that every path through the block stores to, or, unless `stores_only`, loads from.
pub fn on_all_paths(block: &[Stmt], stores_only: bool) -> FxHashSet<Place> {
    let mut places = FxHashSet::default();
    for stmt in block {
        accesses_of(stmt, &mut |access, writes| places.extend((writes || !stores_only).then(|| Place::of(access))));
        match &stmt.kind {
            StmtKind::If { then, otherwise, .. } if !otherwise.is_empty() => {
                let other = on_all_paths(otherwise, stores_only);
                places.extend(on_all_paths(then, stores_only).into_iter().filter(|place| other.contains(place)));
            }
            _ => {}
        }
    }
    places
}

/// The value of an element of a constant table.
pub fn constant_at(access: &Access, locals: &Locals, globals: &[Global]) -> Option<Expr> {
    let Storage::Global(global) = locals[access.object()].storage else { return None };
    let (global, scalar) = (&globals[global.0 as usize], access.ty.scalar);
    let (root, base) = split_base(&access.view.base);
    if !global.constant
        || !global.addresses.is_empty()
        || access.ty.is_vector()
        || *root != Expr::address(access.object())
    {
        return None;
    }
    initial_value(global, base.checked_add(constant_offset(access)?)?, scalar)
}

/// The number that a global starts with at this offset.
pub fn initial_value(global: &Global, offset: i64, scalar: Scalar) -> Option<Expr> {
    let start = usize::try_from(offset).ok()?;
    let end = start + scalar.bytes() as usize;
    let is_known = global.linkage != Linkage::Imported && end as u64 <= global.bytes || end <= global.initial.len();
    let bytes = is_known.then_some(start..end)?.map(|at| global.initial.get(at).copied().unwrap_or(0));
    let bits = bytes.rev().fold(0, |bits, byte| bits << 8 | u64::from(byte));
    match scalar {
        Scalar::F32 => Some(f32::from_bits(bits as u32))
            .filter(|value| !value.is_nan())
            .map(|value| Expr::real(scalar, value.into())),
        Scalar::F64 => Some(Expr::real(scalar, f64::from_bits(bits))),
        _ => scalar.is_integer().then(|| Expr::int(scalar, bits as i64)),
    }
}

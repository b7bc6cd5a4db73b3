//! Shrinks or removes the scratch arrays of a run of nests.
//!
//! An array that one cheap statement fills is computed again where it is read. One that a single loop both fills and
//! reads keeps only the slices that are still wanted, in a ring; with one slice the dimension goes.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Dim, Expr, Loop, ObjectId, Op, Stmt, StmtKind, VarId, View, replace_exprs};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Pass;
use crate::analysis::cover::Cover;
use crate::analysis::effects::{Effects, can_trap};
use crate::analysis::obstacle::Obstacle;
use crate::analysis::poly::Poly;
use crate::analysis::shape::{has_loop, objects_in, operations, visit_accesses};
use crate::analysis::sites::sites_in;
use crate::transform::context::Context;
use crate::transform::edit::replace_accesses;

/// The operations that recomputing an array may add for each element, which is about what storing it costs.
const MAX_EXTRA_OPERATIONS: usize = 12;
const MAX_SLICES: i64 = 8;

/// The arrays that only these nests use, and from which they read nothing that they have not written.
pub fn scratch_arrays(nests: &[Stmt], cx: &mut Context) -> Vec<ObjectId> {
    let objects = if cx.enables(Pass::Contract) { cx.confined_to(nests) } else { Vec::new() };
    if objects.is_empty() {
        return objects;
    }
    let cover = Cover::of(nests, &cx.facts);
    let (scratch, others): (_, Vec<_>) = objects.into_iter().partition(|&object| cover.reads_only_own_writes(object));
    for object in others {
        cx.passed_over(Pass::Contract, nests[0].span, &Obstacle::Array(object, "may be read before it is written"));
    }
    scratch
}

pub fn recompute(nests: &mut Vec<Stmt>, scratch: &[ObjectId], cx: &mut Context) {
    for position in (0..nests.len()).rev() {
        let Some(producer) = Producer::of(&nests[position]).filter(|producer| scratch.contains(&producer.object()))
        else {
            continue;
        };
        let object = producer.object();
        let uses = |nest: &Stmt| objects_in(std::slice::from_ref(nest)).contains(&object);
        let Some(last) = nests.iter().rposition(uses).filter(|_| nests.iter().position(uses) == Some(position)) else {
            continue;
        };
        let (mut reads, mut is_written) = (FxHashSet::default(), false);
        visit_accesses(&nests[position + 1..], &mut |access, writes| {
            if access.object() == object {
                is_written |= writes;
                reads.insert(access);
            }
        });
        let mut effects = Effects::of(&nests[position..=last]);
        effects.assigned.retain(|var| !producer.counters.iter().any(|(counter, _)| counter == var));
        let is_cheap = reads.len().saturating_sub(1) * operations(&producer.value) <= MAX_EXTRA_OPERATIONS
            && (reads.len() == 1
                || !producer
                    .value
                    .any(&mut |part| matches!(part.as_op(), Some((Op::Div | Op::Sqrt | Op::Math(_), _)))));
        let is_reread = sites_in(&nests[position + 1..])
            .iter()
            .any(|site| site.access.object() == object && !site.moves_with_all_loops());
        if is_written || is_reread || !is_cheap || effects.changes(&producer.value, &cx.facts) {
            continue;
        }
        fn substitute(part: &Expr, producer: &Producer) -> Option<Expr> {
            Some(producer.value_at(part.as_load().filter(|access| access.object() == producer.object())?))
        }
        let span = nests.remove(position).span;
        replace_exprs(&mut nests[position..], &mut |part| substitute(part, &producer));
        cx.applied(
            Pass::Contract,
            span,
            format!("`{}` is computed where it is read, and never stored", cx.facts.locals[object].name),
        );
    }
}

/// A perfect nest whose one statement stores each element of an array once.
struct Producer {
    target: Access,
    value: Expr,
    /// For each dimension, its counter and what the subscript adds to it.
    counters: Vec<(VarId, Poly)>,
}

impl Producer {
    fn of(nest: &Stmt) -> Option<Self> {
        let (mut stmt, mut loops) = (nest, Vec::new());
        while let Some(inner) = stmt.as_loop() {
            let [only] = &inner.body[..] else { return None };
            loops.push(inner.counter);
            stmt = only;
        }
        let StmtKind::Store(target, value) = &stmt.kind else { return None };
        let mut unused = loops.clone();
        let mut counter_of = |subscript: &Expr| {
            let counter = unused.swap_remove(unused.iter().position(|&counter| subscript.mentions(counter))?);
            let (factor, rest) = Poly::of(subscript).linear_in(counter)?;
            (factor == 1 && !loops.iter().any(|&other| rest.mentions(other))).then_some((counter, rest))
        };
        let counters = target.subscripts.iter().map(&mut counter_of).collect::<Option<_>>()?;
        unused.is_empty().then(|| Self { target: target.clone(), value: value.clone(), counters })
    }

    fn object(&self) -> ObjectId {
        self.target.object()
    }

    fn value_at(&self, read: &Access) -> Expr {
        let solve =
            |((counter, rest), subscript): (&(VarId, Poly), &Expr)| (*counter, (Poly::of(subscript) - rest).to_expr());
        let values: FxHashMap<_, _> = self.counters.iter().zip(&read.subscripts).map(solve).collect();
        self.value.replace(&mut |part| values.get(&part.as_var()?).cloned())
    }
}

/// Contracts each scratch array that only one of the nests uses.
pub fn shrink(nests: Vec<Stmt>, scratch: &[ObjectId], cx: &mut Context) -> Vec<Stmt> {
    if scratch.is_empty() {
        return nests;
    }
    let users: Vec<_> = nests.iter().map(|nest| objects_in(std::slice::from_ref(nest))).collect();
    let mut out = Vec::new();
    for (mut nest, used) in nests.into_iter().zip(&users) {
        let mut releases = Vec::new();
        for &object in scratch.iter().filter(|object| used.contains(object)) {
            let is_alone = users.iter().filter(|other| other.contains(&object)).count() == 1;
            let Some(ring) = nest.as_loop().and_then(|outer| Ring::of(object, outer, cx)).filter(|_| is_alone) else {
                let cause = if is_alone { "has too many slices in use at once" } else { "is used by several nests" };
                cx.passed_over(Pass::Contract, nest.span, &Obstacle::Array(object, cause));
                continue;
            };
            ring.apply(&mut nest, &mut out, &mut releases, cx);
        }
        out.push(nest);
        out.append(&mut releases);
    }
    out
}

/// The dimension of an array that a loop's counter walks, and how many of its slices are in use at once.
struct Ring {
    view: Rc<View>,
    dim: usize,
    slices: i64,
}

impl Ring {
    fn of(object: ObjectId, outer: &Loop, cx: &Context) -> Option<Self> {
        let mut accesses = Vec::new();
        visit_accesses(&outer.body, &mut |access, _| accesses.extend((access.object() == object).then_some(access)));
        let first = accesses.first()?;
        let dim = first.subscripts.iter().position(|index| index.mentions(outer.counter))?;
        let origin = Poly::of(&first.subscripts[dim]);
        let effects = Effects::of(&outer.body);
        let is_fixed =
            |expr: &Expr| !effects.changes(expr, &cx.facts) && !expr.mentions(outer.counter) && !can_trap(expr);
        let (factor, rest) = origin.linear_in(outer.counter)?;
        if factor.abs() != 1 || !rest.unknowns().chain(first.view.operands()).all(is_fixed) {
            return None;
        }
        let offset = |access: &&Access| {
            (access.view == first.view).then(|| (Poly::of(&access.subscripts[dim]) - &origin).as_constant())?
        };
        let offsets: Vec<_> = accesses.iter().map(offset).collect::<Option<_>>()?;
        let slices = offsets.iter().max()?.checked_sub(*offsets.iter().min()?)? + 1;
        // A ring in the innermost loop would stop it being vectorized.
        let most = if has_loop(&outer.body) && dim > 0 { MAX_SLICES } else { 1 };
        let has_extents = first.view.dims.iter().all(|dim| dim.extent.is_some());
        let fits = accesses.iter().all(|access| access.offset + access.ty.scalar.bytes() <= first.view.element_bytes);
        (slices <= most && has_extents && fits).then(|| Self {
            view: first.view.clone(),
            dim,
            slices: (slices as u64).next_power_of_two() as i64,
        })
    }

    fn apply(&self, nest: &mut Stmt, before: &mut Vec<Stmt>, after: &mut Vec<Stmt>, cx: &mut Context) {
        let bound = |dim: &Dim| (dim.lower.clone(), dim.extent.clone().unwrap_or_else(|| Expr::index(1)));
        let mut bounds: Vec<_> = self.view.dims.iter().map(bound).collect();
        bounds[self.dim] = (Expr::index(0), Expr::index(self.slices));
        let bytes = bounds.iter().fold(Expr::index(self.view.element_bytes), |bytes, (_, extent)| bytes * extent);
        let name = cx.facts.locals[self.view.object].name.clone();
        let (object, reserve) = cx.new_scratch(&name, bytes, nest.span);
        after.extend(reserve.is_some().then(|| StmtKind::Release(object).at(nest.span)));
        before.extend(reserve);
        let view = Rc::new(View::packed(object, Expr::address(object), self.view.element_bytes, bounds));
        replace_accesses(std::slice::from_mut(nest), &|access| {
            (access.view == self.view).then(|| {
                let mut subscripts = access.subscripts.clone();
                let slot = &subscripts[self.dim];
                subscripts[self.dim] = slot.and(&Expr::int(slot.scalar(), self.slices - 1));
                Access { view: view.clone(), subscripts, mask: None, ..*access }
            })
        });
        cx.applied(
            Pass::Contract,
            nest.span,
            format!("`{name}` shrinks to {} in dimension {}", self.slices, self.dim + 1),
        );
    }
}

//! Inlining, for each call site. The walk goes on into the code that it brings in, so a loop takes in the whole tree
//! of its callees.

mod objects;
mod profit;
mod splice;
mod views;

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Expr, ObjectId, Procedure, Provenance, Stmt, StmtKind, Storage, View};
use fhoist_dialects::loops::{replace_exprs, visit_stmts_mut};
use rustc_hash::FxHashSet;

use self::splice::{Site, Splice, splice};
use super::lifetimes::Sizes;
use super::outline::frame_bytes;
use super::walk::{Found, Visitor, Walk, visit_calls};
use super::{Program, escape, prune};
use crate::analysis::liveness::Vars;
use crate::analysis::shape::size;
use crate::transform::edit::replace_accesses;
use crate::{Pass, Remark};

/// The operations that inlining may add to a procedure, beyond as many as it has.
const GROWTH: usize = 16_000;
/// The stack that inlining may bring a frame to, and what it may add to one that recursion repeats.
const FULL_FRAME: u64 = 512 << 10;
const RECURSIVE_FRAME: u64 = 128;

/// Narrows the calls of a procedure, and inlines those that pay. Returns the procedures that it took in.
pub fn run(procedure: &mut Procedure, is_recursive: bool, program: &Program, remarks: &mut Vec<Remark>) -> Vec<usize> {
    let spare_frame = if is_recursive { RECURSIVE_FRAME } else { FULL_FRAME.saturating_sub(frame_bytes(procedure)) };
    let mut inliner = Inliner {
        spare_size: GROWTH + size(&procedure.body),
        spare_frame,
        uncopied: Vars::default(),
        opened: FxHashSet::default(),
        sizes: Sizes::default(),
        taken: Vec::new(),
        remarks,
    };
    visit_calls(&mut procedure.body, &mut procedure.locals, program, &mut inliner);
    let Inliner { uncopied, opened, sizes, spare_frame, taken, .. } = inliner;
    sizes.fix_small_arrays(procedure, spare_frame);
    if !taken.is_empty() {
        replace_exprs(&mut procedure.body, &mut |expr| uncopied.contains(&expr.as_var()?).then(|| Expr::bool(false)));
        open_last_dimensions(procedure, &opened);
        objects::merge_overlapping(procedure);
        objects::complete(procedure);
    }
    prune::run(procedure);
    if !taken.is_empty() {
        escape::hide_local_objects(procedure);
    }
    taken
}

struct Inliner<'a> {
    spare_size: usize,
    spare_frame: u64,
    uncopied: Vars,
    /// The objects whose declared ends no longer bound their accesses.
    opened: FxHashSet<ObjectId>,
    sizes: Sizes,
    taken: Vec<usize>,
    remarks: &'a mut Vec<Remark>,
}

impl Visitor for Inliner<'_> {
    fn call(&mut self, found: Found, walk: &mut Walk) -> Option<Vec<Stmt>> {
        let (module, span) = (&walk.program.module, found.span);
        let (callee, outline) = (&module.procedures[found.callee], walk.program.outline(found.callee));
        let name = &callee.name;
        let kept = |cause| Remark::declined(Pass::Inline, span, format!("kept the call of `{name}`, {cause}"));
        let Some((outline, reason)) = outline.zip(outline.and_then(|outline| profit::reason(outline, found.around)))
        else {
            let cause = match outline {
                Some(_) => "since no loop would gain enough",
                None => "since it is recursive, never returns, or has dummies that cannot be followed",
            };
            self.remarks.extend(walk.program.gives_all_reasons.then(|| kept(cause)));
            return None;
        };
        let site =
            Site { call: found.call, span, callee, outline, globals: &module.globals, counter: found.around.counter };
        let body = self.try_splice(&site, walk);
        self.remarks.push(match body {
            Ok(_) => Remark::applied(Pass::Inline, span, format!("inlined `{name}`: {reason}")),
            Err(cause) => kept(cause),
        });
        let mut body = body.ok()?;
        module.note_inlined(&mut body, name, callee.span, span);
        self.taken.push(found.callee);
        Some(body)
    }

    fn reserve(&mut self, object: ObjectId, bytes: &Expr) {
        self.sizes.note(object, bytes);
    }
}

impl Inliner<'_> {
    fn try_splice(&mut self, site: &Site, walk: &mut Walk) -> Result<Vec<Stmt>, &'static str> {
        let spare_size = self.spare_size.checked_sub(site.outline.size).ok_or("since its caller is long enough")?;
        let spare_frame = self.spare_frame.checked_sub(site.outline.frame_bytes).ok_or("which needs much stack")?;
        let (vars, objects) = (walk.facts.locals.vars.len(), walk.facts.locals.objects.len());
        let spliced = splice(site, &mut walk.facts, &walk.values).inspect_err(|_| {
            walk.facts.locals.vars.truncate(vars);
            walk.facts.locals.objects.truncate(objects);
            walk.facts.locals.association.sources.split_off(&ObjectId(objects as u32));
        })?;
        (self.spare_size, self.spare_frame) = (spare_size, spare_frame);
        self.adopt(site, &spliced, objects, walk);
        Ok(spliced.body)
    }

    /// Takes note of what the inlined code does to the caller's objects, of which there were `known`.
    fn adopt(&mut self, site: &Site, spliced: &Splice, known: usize, walk: &mut Walk) {
        let locals = &mut walk.facts.locals;
        let dummies = site.callee.locals.association.dummies.as_deref().unwrap_or_default();
        for (own, &placed) in (0..).map(ObjectId).zip(&spliced.objects) {
            let is_dummy = dummies.iter().any(|dummy| dummy.view.object == own);
            objects::widen(
                &mut locals[placed],
                &site.callee.locals[own],
                is_dummy,
                site.outline.written.contains(&own),
            );
            if let Storage::Global(global) = locals[placed].storage
                && placed.0 as usize >= known
                && (0..known as u32).any(|other| objects::share_a_global(placed, ObjectId(other), locals))
            {
                walk.values.blurred.insert(global);
            }
        }
        self.uncopied.extend(&spliced.uncopied);
        for &object in &spliced.overrun {
            match (locals[object].storage, locals.association.sources.get_mut(&object)) {
                // The variables that follow it in its COMMON block are reached through it.
                (Storage::Global(global), Some(Provenance::Part(bytes))) => {
                    bytes.end = u64::MAX;
                    walk.values.blurred.insert(global);
                }
                (Storage::Indirect, None) => {}
                _ => continue,
            }
            self.opened.insert(object);
        }
    }
}

/// Takes the last extent from the views of these objects.
fn open_last_dimensions(procedure: &mut Procedure, opened: &FxHashSet<ObjectId>) {
    let open = |view: &Rc<View>| {
        let inner: usize = view.components.iter().map(|component| component.rank).sum();
        let last = view.dims.len().checked_sub(1).filter(|last| *last >= inner && opened.contains(&view.object))?;
        let mut view = View::clone(view);
        view.dims[last].extent = None;
        Some(Rc::new(view))
    };
    let reopened = |access: &Access| Some(Access { view: open(&access.view)?, ..access.clone() });
    if opened.is_empty() {
        return;
    }
    replace_accesses(&mut procedure.body, &reopened);
    visit_stmts_mut(&mut procedure.body, &mut |stmt| {
        let StmtKind::Call(call) = &mut stmt.kind else { return };
        for section in call.actuals.iter_mut().filter_map(|actual| actual.section.as_mut()) {
            section.first = reopened(&section.first).unwrap_or_else(|| section.first.clone());
        }
    });
    for dummy in procedure.locals.association.dummies.iter_mut().flatten() {
        dummy.view = open(&dummy.view).unwrap_or_else(|| dummy.view.clone());
    }
}

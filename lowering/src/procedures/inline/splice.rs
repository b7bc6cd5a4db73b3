//! The body of a procedure in the terms of one of its callers.

use std::rc::Rc;

use fhoist_dialects::loops::{
    Access, Actual, Call, Comparison, Dummy, Expr, Global, LabelId, Locals, ObjectId, Procedure,
};
use fhoist_dialects::loops::{Rename, Scalar, Section, Stmt, StmtKind, Storage, VarId, View};
use fhoist_dialects::loops::{any_stmt, replace_exprs, visit_stmts, visit_stmts_mut};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use super::objects;
use super::views::{Binding, Matcher, rebind};
use crate::analysis::alias::Facts;
use crate::analysis::liveness::exposed;
use crate::analysis::shape::{count_reads, is_loop, visit_accesses};
use crate::procedures::outline::Outline;
use crate::procedures::values::{Scene, Values};
use crate::transform::edit::assign;

/// What takes the place of a call.
pub struct Splice {
    pub body: Vec<Stmt>,
    /// For each of the callee's objects, the caller's.
    pub objects: Vec<ObjectId>,
    /// The variables that asked for copies of arguments, and must now be false.
    pub uncopied: Vec<VarId>,
    /// The objects that are indexed past their declared ends, for all that is known.
    pub overrun: Vec<ObjectId>,
}

pub struct Site<'a> {
    pub call: &'a Call,
    pub span: Span,
    pub callee: &'a Procedure,
    pub outline: &'a Outline,
    pub globals: &'a [Global],
    /// That of the innermost counted loop around the call.
    pub counter: Option<VarId>,
}

/// A dummy, in the caller's numbering, with its actual argument.
struct Pair<'a> {
    /// In the callee's numbering.
    object: ObjectId,
    view: Rc<View>,
    described: Option<Rc<View>>,
    actual: &'a Actual,
    binding: Option<Binding>,
}

/// Adds the callee's variables and objects to `facts`. The error says why the call is better kept.
pub fn splice(site: &Site, facts: &mut Facts, values: &Values) -> Result<Splice, &'static str> {
    let Site { call, callee, span, .. } = *site;
    let passed = pair_up(site)?;
    let mut names = Names::new(&callee.locals, &passed, &mut facts.locals);
    let mut body = callee.body.clone();
    count_members_on(&mut body, &names.objects);
    names.block(&mut body);
    let pair = |(dummy, actual): (&Dummy, _)| {
        let (view, described) = (names.view(&dummy.view), dummy.described.as_ref().map(|view| names.view(view)));
        Pair { object: dummy.view.object, view, described, actual, binding: None }
    };
    let mut pairs: Vec<_> = passed.into_iter().map(pair).collect();
    let parameters: Vec<_> = callee.parameters.iter().map(|var| names.var(*var)).collect();
    let passing = parameters.iter().zip(&call.arguments).map(|(var, value)| assign(*var, value.clone(), span));
    bypass_descriptors(&mut body, &pairs, &parameters);
    body.splice(0..0, passing);

    for pair in pairs.iter_mut().filter(|pair| pair.view.dims.is_empty() && pair.described.is_none()) {
        pair.binding = pair.actual.section.as_ref().and_then(|section| Binding::of_scalar(&pair.view, section));
    }
    rebind(&mut body, &pairs.iter().filter_map(|pair| pair.binding.as_ref()).collect::<Vec<_>>());
    let (mut inside, scene) = (values.clone(), Scene { facts, globals: site.globals });
    body.iter().take_while(|stmt| stmt.as_label().is_none()).for_each(|stmt| inside.step(stmt, scene));
    let mut matcher = Matcher { values: &mut inside, scene };
    bind_arrays(&mut body, &mut pairs, &mut matcher);

    let objects: Vec<_> = names.objects.iter().map(|(object, _)| *object).collect();
    if site.outline.has_long_loops && loses_independence(site, &pairs, &objects, &mut matcher) {
        return Err("which knows that its arguments do not overlap");
    }
    let uncopied = copies_to_drop(site, &pairs, &body)?;
    let overrun = pairs.iter().filter(|pair| may_overrun(pair, site.outline)).map(|pair| pair.actual.object).collect();
    read_inputs_once(&mut body, site, &pairs, &objects, &mut facts.locals);
    leave_by_jumps(&mut body, &call.results, &mut facts.locals);
    // Without a first value they would seem to come from an earlier iteration of the caller's loops.
    let mut unset: Vec<_> = exposed(&body).into_iter().filter(|var| var.0 >= names.first_var).collect();
    unset.sort();
    body.splice(0..0, unset.into_iter().map(|var| assign(var, Expr::number(facts.locals[var].ty, 0), span)));
    note_renewed(site, &mut names, &mut facts.locals);
    Ok(Splice { body, objects, uncopied, overrun })
}

fn note_renewed(site: &Site, names: &mut Names, caller: &mut Locals) {
    let own = &site.callee.locals;
    let is_local = |object: &ObjectId| matches!(own[*object].storage, Storage::Stack { .. } | Storage::Scratch);
    caller.renewed.extend(own.renewed.iter().map(|&(counter, object)| (names.var(counter), names.object(object))));
    let locals = (0..own.objects.len() as u32).map(ObjectId).filter(is_local);
    caller.renewed.extend(locals.filter_map(|object| Some((site.counter?, names.object(object)))));
}

/// The dummies that are present, with their actual arguments.
fn pair_up<'a>(site: &Site<'a>) -> Result<Vec<(&'a Dummy, &'a Actual)>, &'static str> {
    let (mut pairs, mismatch) = (Vec::new(), "whose dummies differ from its arguments");
    for dummy in site.callee.locals.association.dummies.iter().flatten() {
        match site.call.actuals.iter().find(|actual| actual.parameter == dummy.parameter) {
            Some(actual) if actual.descriptor.is_some() == dummy.described.is_some() => pairs.push((dummy, actual)),
            None if site.call.arguments[dummy.parameter].as_int() == Some(0) => {}
            _ => return Err(mismatch),
        }
    }
    if pairs.len() == site.call.actuals.len() { Ok(pairs) } else { Err(mismatch) }
}

struct Names {
    first_var: u32,
    first_label: u32,
    objects: Vec<(ObjectId, i64)>,
}

impl Names {
    fn new(callee: &Locals, pairs: &[(&Dummy, &Actual)], caller: &mut Locals) -> Self {
        let (first_var, first_label) = (caller.vars.len() as u32, caller.labels);
        caller.vars.extend(callee.vars.iter().cloned());
        caller.labels += callee.labels;
        Self { first_var, first_label, objects: objects::place(callee, pairs, caller) }
    }
}

impl Rename for Names {
    fn var(&mut self, var: VarId) -> VarId {
        VarId(self.first_var + var.0)
    }

    fn object(&mut self, object: ObjectId) -> ObjectId {
        self.objects[object.0 as usize].0
    }

    fn label(&mut self, label: LabelId) -> LabelId {
        LabelId(self.first_label + label.0)
    }
}

/// A part of a dummy that is passed on is now a part of the actual argument.
fn count_members_on(body: &mut [Stmt], objects: &[(ObjectId, i64)]) {
    visit_stmts_mut(body, &mut |stmt| {
        let StmtKind::Call(call) = &mut stmt.kind else { return };
        call.actuals.iter_mut().for_each(|actual| actual.member += objects[actual.object.0 as usize].1);
    });
}

/// Gives the callee the presence, address, extents and strides that it would work out from what it is passed.
fn bypass_descriptors(body: &mut [Stmt], pairs: &[Pair], parameters: &[VarId]) {
    let mut known = FxHashMap::default();
    let is_set = |address: &Expr| address.compare(Comparison::Ne, &Expr::int(Scalar::Ptr, 0));
    for Pair { view, described, actual, .. } in pairs {
        known.insert(is_set(&Expr::var(parameters[actual.parameter], Scalar::Ptr)), actual.present.clone());
        let (Some(described), Some(section)) = (described, &actual.section) else { continue };
        known.insert(is_set(&view.base), actual.present.clone());
        known.insert(described.base.clone(), section.first.address());
        for (dim, axis) in described.dims.iter().zip(&section.axes) {
            known.insert(dim.stride.clone(), &axis.step * &section.first.view.dims[axis.dimension].stride);
            known.extend(dim.extent.clone().zip(axis.extent.clone()));
        }
    }
    replace_exprs(body, &mut |expr| known.get(expr).cloned());
}

fn bind_arrays(body: &mut [Stmt], pairs: &mut [Pair], matcher: &mut Matcher) {
    let mut bindings = Vec::new();
    for pair in pairs.iter_mut().filter(|pair| !pair.view.dims.is_empty()) {
        pair.binding = pair.actual.section.as_ref().and_then(|section| match pair.described {
            Some(_) => matcher.described(&pair.view, section),
            None => matcher.sequence(&pair.view, section, pair.actual.copied.as_var().is_some()),
        });
        bindings.extend(pair.binding.as_ref());
    }
    rebind(body, &bindings);
}

/// Whether the callee can tell that an array it writes is apart from other memory, and the caller cannot.
fn loses_independence(site: &Site, pairs: &[Pair], objects: &[ObjectId], matcher: &mut Matcher) -> bool {
    let (outline, facts) = (site.outline, matcher.scene.facts);
    let section = |object| Some(pairs.iter().find(|pair| pair.object == object)?.binding.as_ref()?.section());
    let is_in_array = |object: &ObjectId| {
        outline.arrays.contains(object)
            || section(*object).is_some_and(|own: &Section| !own.first.subscripts.is_empty())
    };
    let arrays: Vec<_> = outline.used_in_loops.iter().copied().filter(is_in_array).collect();
    let is_stored = |object: &&ObjectId| outline.written.contains(object) && outline.arrays.contains(object);
    arrays.iter().filter(is_stored).any(|&stored| {
        arrays.iter().any(|&other| {
            let [a, b] = [stored, other].map(|object| objects[object.0 as usize]);
            let were_apart = stored != other && !site.callee.locals[stored].may_overlap(&site.callee.locals[other]);
            were_apart
                && (facts.objects_overlap(a, b) || objects::share_a_global(a, b, &facts.locals))
                && !section(stored).zip(section(other)).is_some_and(|(a, b)| matcher.are_apart(a, b))
        })
    })
}

/// A copy is needless if the dummy is reached only through the view of the original.
fn copies_to_drop(site: &Site, pairs: &[Pair], body: &[Stmt]) -> Result<Vec<VarId>, &'static str> {
    let copies = pairs.iter().filter_map(|pair| Some((pair, pair.actual.copied.as_var()?)));
    let drop_copy = |(pair, flag): (&Pair, VarId)| {
        let is_unaddressed = pair.view.base.as_var().is_some_and(|base| count_reads(body, base) == 0);
        let is_shared = pairs.iter().filter(|other| other.actual.object == pair.actual.object).count() > 1;
        let is_read_only =
            |other: &Pair| other.actual.object != pair.actual.object || !site.outline.written.contains(&other.object);
        // With a copy, old code may read one dummy after it has written another that overlaps it.
        let is_needless = pair.binding.is_some() && is_unaddressed && (!is_shared || pairs.iter().all(is_read_only));
        if is_needless { Ok(flag) } else { Err("which needs a contiguous copy of an array") }
    };
    copies.map(drop_copy).collect()
}

fn may_overrun(pair: &Pair, outline: &Outline) -> bool {
    outline.overlaid.contains(&pair.object)
        || pair.described.is_none() && pair.binding.as_ref().is_none_or(|binding| binding.may_overrun)
}

/// Reads on entry the array elements that the callee's loops take as scalars, as it would have read its own dummies.
fn read_inputs_once(body: &mut Vec<Stmt>, site: &Site, pairs: &[Pair], objects: &[ObjectId], caller: &mut Locals) {
    let changes = |object: ObjectId| {
        let mut written = site.outline.written.iter().map(|own| objects[own.0 as usize]);
        written.any(|other| other == object || caller[other].may_overlap(&caller[object]))
            || site.outline.calls_out && caller[object].visible_to_calls
    };
    let is_input = |pair: &&Pair| site.callee.locals[pair.object].always_present && !changes(pair.actual.object);
    let sections = pairs.iter().filter(is_input).filter_map(|pair| Some(pair.binding.as_ref()?.section()));
    let elements: Vec<_> = sections.filter(|own| own.axes.is_empty() && !own.first.subscripts.is_empty()).collect();
    if elements.is_empty() {
        return;
    }
    let mut loads = Vec::new();
    visit_stmts(body, &mut |stmt| {
        let loops = stmt.blocks().filter(|_| is_loop(stmt));
        loops.for_each(|inner| {
            visit_accesses(inner, &mut |access, _| {
                let is_named =
                    |own: &&Section| own.first.view == access.view && own.first.subscripts == access.subscripts;
                if elements.iter().any(is_named) && !loads.contains(access) {
                    loads.push(access.clone());
                }
            });
        });
    });
    let mut hold = |access: Access| {
        let var = caller.new_var(caller[access.object()].name.clone(), access.ty);
        (Expr::load(access), var)
    };
    let held: Vec<_> = loads.into_iter().map(&mut hold).collect();
    replace_exprs(body, &mut |expr| held.iter().find(|(load, _)| load == expr).map(|(_, var)| caller.read(*var)));
    body.splice(0..0, held.into_iter().map(|(load, var)| assign(var, load, site.span)));
}

/// Turns each return into assignments to the call's results and a jump to the end.
fn leave_by_jumps(body: &mut Vec<Stmt>, results: &[VarId], caller: &mut Locals) {
    fn replace_returns(block: &mut Vec<Stmt>, results: &[VarId], end: LabelId) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut().for_each(|inner| replace_returns(inner, results, end));
            if let StmtKind::Return(values) = &stmt.kind {
                block.extend(results.iter().zip(values).map(|(var, value)| assign(*var, value.clone(), stmt.span)));
                stmt.kind = StmtKind::Goto(end);
            }
            block.push(stmt);
        }
    }
    let end = caller.new_label();
    replace_returns(body, results, end);
    let last = body.pop_if(|last| last.kind == StmtKind::Goto(end));
    if any_stmt(body, &mut |stmt| stmt.kind == StmtKind::Goto(end)) {
        body.push(StmtKind::Label(end).at(last.map_or(body[0].span, |last| last.span)));
    }
}

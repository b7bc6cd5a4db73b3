//! Versions for the likely value of a module variable that counts species, moments or the like.
//!
//! ```text
//! integer :: nvar = 6        subroutine step(q)
//!                              if (nvar == 6) then; call step.guess(q); return; end if
//! ```
//!
//! The copies call each other, so one test covers a whole tree of calls, none of which can change the variable.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fhoist_dialects::loops::{
    Access, Call, Comparison, Expr, ExprKind, GlobalId, Linkage, Locals, Module, Object, ObjectId,
};
use fhoist_dialects::loops::{Procedure, Reach, Role, Scalar, Sharing, Stmt, StmtKind, Storage, View};
use fhoist_dialects::loops::{replace_exprs, visit_exprs, visit_stmts, visit_stmts_mut};

use crate::analysis::alias::split_base;
use crate::analysis::place::initial_value;
use crate::analysis::shape::size;
use crate::procedures::gains::{Fact, Gain, gains, is_short};
use crate::procedures::graph::Graph;
use crate::procedures::summary::{is_cold, touched_objects};
use crate::transform::edit::when;

/// The most variables that are looked at, and the most operations that are copied.
const MAX_CANDIDATES: usize = 16;
const MAX_SIZE: usize = 30_000;

/// An integer in a global.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    global: GlobalId,
    offset: i64,
    scalar: Scalar,
}

/// Makes versions for the one variable that gives most inner loops a constant length. Returns the procedures that
/// now test it, and for each copy its original.
pub fn add_versions(module: &mut Module) -> (Vec<usize>, Vec<usize>) {
    let graph = Graph::of(module);
    let regions = candidates(module).into_iter().map(|(cell, value, gainers)| {
        let region = region(module, &graph, cell, &gainers);
        (
            gainers.iter().filter(|(at, _)| region.contains(at)).map(|(_, loops)| loops).sum::<usize>(),
            cell,
            value,
            region,
        )
    });
    let fits = |region: &BTreeSet<usize>| {
        region.iter().map(|at| size(&module.procedures[*at].body)).sum::<usize>() <= MAX_SIZE
    };
    let best = regions.filter(|(loops, .., region)| *loops > 0 && fits(region)).max_by_key(|(loops, ..)| *loops);
    let Some((_, cell, value, region)) = best else { return (Vec::new(), Vec::new()) };
    let copies: Vec<_> = region.iter().map(|at| copy(&module.procedures[*at], cell, &value, &graph, &region)).collect();
    let (mut from_inside, mut from_outside) = (BTreeSet::new(), BTreeSet::new());
    for (at, caller) in module.procedures.iter().enumerate() {
        let callees = warm_calls(&caller.body).into_iter().filter_map(|call| graph.find(&call.callee));
        if region.contains(&at) { &mut from_inside } else { &mut from_outside }.extend(callees);
    }
    let entries: Vec<_> =
        region.iter().copied().filter(|at| from_outside.contains(at) || !from_inside.contains(at)).collect();
    entries.iter().for_each(|at| add_test(&mut module.procedures[*at], cell, &value));
    module.procedures.extend(copies);
    (entries, region.into_iter().collect())
}

fn cell_of(access: &Access, locals: &Locals) -> Option<Cell> {
    let (object, (root, base)) = (access.object(), split_base(&access.view.base));
    let Storage::Global(global) = locals[object].storage else { return None };
    // A COMMON block may be reached through any of its variables.
    let is_plain = access.subscripts.is_empty() && access.role == Role::Data && access.ty.scalar.is_integer();
    let is_alone = locals[object].sharing == Sharing::Exclusive && !locals.association.sources.contains_key(&object);
    (is_plain && is_alone && *root == Expr::address(object)).then(|| Cell {
        global,
        offset: base + access.offset,
        scalar: access.ty.scalar,
    })
}

/// Each with its likely value, and the number of inner loops that gain in each procedure.
fn candidates(module: &Module) -> Vec<(Cell, Expr, BTreeMap<usize, usize>)> {
    let mut stored: BTreeMap<Cell, BTreeSet<i64>> = BTreeMap::new();
    for procedure in &module.procedures {
        visit_stmts(&procedure.body, &mut |stmt| {
            if let StmtKind::Store(access, value) = &stmt.kind
                && let Some(cell) = cell_of(access, &procedure.locals)
            {
                stored.entry(cell).or_default().extend(value.as_int());
            }
        });
    }
    // The one constant that is assigned to it, or else its initial value.
    let likely =
        |cell: &Cell| match stored.get(cell).map_or(Vec::new(), |values| Vec::from_iter(values.iter().copied()))[..] {
            [] => initial_value(&module[cell.global], cell.offset, cell.scalar),
            [only] => Some(Expr::int(cell.scalar, only)),
            _ => None,
        };
    let mut found: BTreeMap<Cell, (Expr, BTreeMap<usize, usize>)> = BTreeMap::new();
    for (at, procedure) in module.procedures.iter().enumerate() {
        for (cell, load) in loads(procedure) {
            let Some(value) = likely(&cell).filter(is_short) else { continue };
            let fact: Fact = (load, value.clone());
            let loops = gains(procedure, &[fact]).into_iter().filter(|gain| *gain == Gain::ShortInnerLoop).count();
            if loops > 0 {
                found.entry(cell).or_insert((value, BTreeMap::new())).1.insert(at, loops);
            }
        }
    }
    let mut found: Vec<_> = found.into_iter().map(|(cell, (value, gainers))| (cell, value, gainers)).collect();
    found.sort_by_key(|(.., gainers)| std::cmp::Reverse(gainers.values().sum::<usize>()));
    found.truncate(MAX_CANDIDATES);
    found
}

fn loads(procedure: &Procedure) -> BTreeMap<Cell, Expr> {
    let mut loads = BTreeMap::new();
    visit_exprs(&procedure.body, &mut |expr| {
        loads.extend(
            expr.as_load().and_then(|access| cell_of(access, &procedure.locals)).map(|cell| (cell, expr.clone())),
        );
    });
    loads
}

/// Those after which the program may go on.
fn warm_calls(block: &[Stmt]) -> Vec<&Call> {
    let own = block.iter().filter_map(|stmt| if let StmtKind::Call(call) = &stmt.kind { Some(&**call) } else { None });
    let nested = block.iter().flat_map(Stmt::blocks).flat_map(|inner| warm_calls(inner));
    if is_cold(block) { Vec::new() } else { own.chain(nested).collect() }
}

/// The procedures that lead to one that gains, and that cannot change the cell.
fn region(module: &Module, graph: &Graph, cell: Cell, gainers: &BTreeMap<usize, usize>) -> BTreeSet<usize> {
    let (mut steady, mut leading, mut region) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for &at in &graph.bottom_up {
        let procedure = &module.procedures[at];
        let is_the_global = |object: &ObjectId| procedure.locals[*object].storage == Storage::Global(cell.global);
        let mut calls = Vec::new();
        visit_stmts(&procedure.body, &mut |stmt| {
            if let StmtKind::Call(call) = &stmt.kind {
                calls.push((graph.find(&call.callee), call.reach));
            }
        });
        let keeps = |(callee, reach): &(Option<usize>, Reach)| {
            *reach < Reach::Anything || callee.is_some_and(|own| steady.contains(&own))
        };
        if touched_objects(&procedure.body).1.iter().any(is_the_global) || !calls.iter().all(keeps) {
            continue;
        }
        steady.insert(at);
        if gainers.contains_key(&at) || calls.iter().any(|(callee, _)| callee.is_some_and(|own| leading.contains(&own)))
        {
            leading.insert(at);
            let is_plain = procedure.locals.association.dummies.is_some();
            region.extend((is_plain && procedure.linkage != Linkage::Weak).then_some(at));
        }
    }
    region
}

fn symbol_of_copy(original: &Rc<str>) -> Rc<str> {
    format!("{original}.guess").into()
}

fn copy(original: &Procedure, cell: Cell, value: &Expr, graph: &Graph, region: &BTreeSet<usize>) -> Procedure {
    let mut copy =
        Procedure { symbol: symbol_of_copy(&original.symbol), linkage: Linkage::Internal, ..original.clone() };
    replace_exprs(&mut copy.body, &mut |expr| {
        (cell_of(expr.as_load()?, &original.locals)? == cell).then(|| value.clone())
    });
    visit_stmts_mut(&mut copy.body, &mut |stmt| {
        if let StmtKind::Call(call) = &mut stmt.kind
            && let ExprKind::Procedure(symbol) = call.callee.kind()
            && graph.find(&call.callee).is_some_and(|callee| region.contains(&callee))
        {
            call.callee = Expr::new(Scalar::Ptr, ExprKind::Procedure(symbol_of_copy(symbol)));
        }
    });
    copy
}

/// Has the procedure hand its arguments to its copy when the guess is right.
fn add_test(procedure: &mut Procedure, cell: Cell, value: &Expr) {
    let (locals, span) = (&mut procedure.locals, procedure.span);
    let ids = (0..locals.objects.len() as u32).map(ObjectId);
    let (reads, writes) =
        ids.clone().filter(|id| locals[*id].storage == Storage::Indirect).partition(|id| locals[*id].read_only);
    let known = ids.into_iter().find(|id| locals[*id].storage == Storage::Global(cell.global));
    let object = known.unwrap_or_else(|| {
        let private = Object::private("guessed", Storage::Global(cell.global));
        locals.new_object(Object { visible_to_calls: true, always_present: true, ..private })
    });
    let view = View::packed(object, Expr::address(object), cell.offset + cell.scalar.bytes(), []);
    let found = Expr::load(Access { offset: cell.offset, ..Access::new(Rc::new(view), Vec::new(), cell.scalar) });
    let results: Vec<_> = procedure.signature.results.iter().map(|ty| locals.new_var("result", *ty)).collect();
    let back = StmtKind::Return(results.iter().map(|var| locals.read(*var)).collect());
    let call = Call {
        callee: Expr::new(Scalar::Ptr, ExprKind::Procedure(symbol_of_copy(&procedure.symbol))),
        signature: procedure.signature.clone(),
        arguments: procedure.parameters.iter().map(|var| locals.read(*var)).collect(),
        results,
        reads,
        writes,
        reach: Reach::Anything,
        actuals: Vec::new(),
    };
    let hand_over = vec![StmtKind::Call(Box::new(call)).at(span), back.at(span)];
    procedure.body.splice(0..0, when(found.compare(Comparison::Eq, value), hand_over, span));
}

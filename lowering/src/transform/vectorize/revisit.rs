//! Finds the loops whose results are read again at once, by the next row or the next loop over the same row.
//!
//! A load cannot take its lanes from two stores that are still in flight, so such a loop must not end in a vector that
//! overlaps the one before (a third slower on Zen 5, `cell_divergence`).

use fhoist_dialects::loops::{Access, Expr, Loop, Stmt};

use crate::analysis::effects::assigned_in;
use crate::analysis::liveness::Vars;
use crate::analysis::shape::{has_loop, loops_in, visit_accesses};

/// Their counters.
pub fn revisited(nest: &[Stmt]) -> Vars {
    loops_in(nest).into_iter().flat_map(revisited_in).map(|row| row.counter).collect()
}

fn revisited_in(outer: &Loop) -> Vec<&Loop> {
    let mut rows = loops_in(&outer.body);
    if rows.iter().any(|row| has_loop(&row.body)) {
        return Vec::new();
    }
    let (mut varying, mut loads) = (assigned_in(&outer.body), Vec::new());
    varying.insert(outer.counter);
    for row in &rows {
        varying.remove(&row.counter);
        visit_accesses(&row.body, &mut |access, is_store| loads.extend((!is_store).then_some((row.counter, access))));
    }
    let is_varying = |part: &Expr| part.as_var().is_some_and(|var| varying.contains(&var));
    let moves = |access: &Access| access.operands().any(|operand| operand.any(&mut &is_varying));
    rows.retain(|row| {
        let mut stores = Vec::new();
        visit_accesses(&row.body, &mut |access, is_store| stores.extend(is_store.then_some(access)));
        loads.iter().any(|&(counter, load)| {
            let is_updated_once = counter == row.counter && moves(load) && stores.contains(&load);
            !is_updated_once
                && stores.iter().any(|store| store.object() == load.object() && moves(store) == moves(load))
        })
    });
    rows
}

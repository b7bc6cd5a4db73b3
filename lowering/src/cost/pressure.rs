//! How many vector registers a loop's body needs.

use fhoist_dialects::loops::{Locals, Loop, Op, Scalar, Stmt, StmtKind, VarId, visit_exprs, visit_stmts};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use crate::analysis::shape::{has_unit_step, loops_in};

/// With this many distinct operations in a body for each register, some values are likely to wait on the stack.
const OPERATIONS_PER_REGISTER: f64 = 3.0;

/// Each value is taken to live from its assignment to its last reading, in the order of the text.
pub fn most_live(body: &[Stmt], locals: &Locals, machine: &Machine) -> f64 {
    let (mut lives, mut current) = (Vec::new(), FxHashMap::<VarId, usize>::default());
    let mut time = 0;
    visit_stmts(body, &mut |stmt| {
        time += 1;
        stmt.for_each_operand(&mut |operand| {
            operand.visit(&mut |part| {
                if let Some(&life) = part.as_var().and_then(|var| current.get(&var)) {
                    lives[life] = Life { end: time, ..lives[life] };
                }
            })
        });
        if let StmtKind::Assign(var, _) = stmt.kind
            && let ty = locals[var].ty
            && ty.is_vector()
            && ty.scalar != Scalar::Bool
        {
            current.insert(var, lives.len());
            lives.push(Life { start: time, end: time, registers: machine.registers(ty) });
        }
    });
    let mut changes = vec![0.0; time + 1];
    for Life { start, end, registers } in lives {
        changes[start] += registers;
        changes[end] -= registers;
    }
    changes.iter().fold((0.0, 0.0), |(live, most), change| (live + change, f64::max(most, live + change))).1
}

#[derive(Clone, Copy)]
struct Life {
    start: usize,
    end: usize,
    registers: f64,
}

/// Whether vectors of more than 16 bytes meet a call, or are in a loop that is large enough to run out of registers.
pub fn may_spill_vectors(body: &[Stmt], machine: &Machine) -> bool {
    let operations = |block: &[Stmt]| {
        let mut seen = FxHashSet::default();
        visit_exprs(block, &mut |part| {
            seen.extend(
                (part.ty().bytes() > 16 && part.scalar().is_real() && part.as_var().is_none()).then(|| part.clone()),
            );
        });
        seen.iter().map(|part| machine.registers(part.ty())).sum::<f64>()
    };
    let mut calls = false;
    visit_exprs(body, &mut |part| calls |= matches!(part.as_op(), Some((Op::Math(_), _))));
    let is_crowded = |inner: &&Loop| {
        !has_unit_step(inner) && operations(&inner.body) > OPERATIONS_PER_REGISTER * machine.vector_registers
    };
    calls && operations(body) > 0.0 || loops_in(body).iter().any(is_crowded)
}

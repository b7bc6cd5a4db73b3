//! How many vector registers the variables of a loop's body fill at once.

use fhoist_dialects::loops::{Locals, Scalar, Stmt, StmtKind, VarId, visit_stmts};
use rustc_hash::FxHashMap;

use super::Machine;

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

//! Which routine serves each call of a built-in function.

use std::cmp::Reverse;

use fhoist_dialects::loops::{Expr, MathFunction, Op, Procedure, Stmt, StmtKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::pair_of;
use super::routine::{Role, Routine};
use super::{Source, fuses, operations, source};
use crate::{Level, Options};

/// How many operations a procedure may grow by. A call costs little beside the function unless the loop is small, and
/// a procedure with many calls has large loops.
const INLINED_OPERATIONS: f64 = 1500.0;

#[derive(Default)]
pub(crate) struct Uses {
    /// By the symbol of the procedure that calls.
    served: FxHashMap<(String, Expr), Routine>,
    /// All that the module needs, each once.
    pub routines: Vec<Routine>,
}

impl Uses {
    pub fn of(procedures: &[&Procedure], options: &Options) -> Self {
        let mut uses = Self::default();
        for procedure in procedures {
            uses.add(procedure, options);
        }
        uses
    }

    /// The routine for an `Op::Math`, unless a library has to supply it.
    pub fn routine(&self, procedure: &Procedure, call: &Expr) -> Option<&Routine> {
        self.served.get(&(procedure.symbol.to_string(), call.clone()))
    }

    fn add(&mut self, procedure: &Procedure, options: &Options) {
        let mut calls = Vec::new();
        find_calls(&procedure.body, 0, &mut calls);
        calls.retain(|call| source(call.function, call.expr.ty(), options) == Source::Builtin);
        // The widest vectors do most of the work, and the other forms are mostly for what they leave over.
        calls.sort_by_key(|call| Reverse((call.expr.ty().lanes, call.depth)));
        let present: FxHashSet<_> = calls.iter().map(|call| (call.function, call.arguments)).collect();
        let mut chosen = FxHashMap::default();
        let mut room = if options.level >= Level::O2 { INLINED_OPERATIONS } else { 0.0 };
        for call in &calls {
            let is_present = |function: &MathFunction| present.contains(&(*function, call.arguments));
            let pair = pair_of(call.function).filter(|pair| pair.iter().all(is_present));
            let (ty, functions) = (call.expr.ty(), pair.map_or(vec![call.function], Vec::from));
            let role = *chosen.entry((functions.clone(), call.arguments)).or_insert_with(|| {
                let registers = (ty.bytes() as f64 / options.target.vector_bytes() as f64).ceil();
                let size =
                    registers * operations(call.function, ty.scalar, fuses(options)).map_or(0.0, |all| all.total());
                if call.depth == 0 || size > room {
                    return Role::Called;
                }
                room -= size;
                Role::Inlined
            });
            let routine = Routine { functions, ty, role };
            for needed in [routine.complete(options), routine.clone()] {
                if !self.routines.contains(&needed) {
                    self.routines.push(needed);
                }
            }
            self.served.insert((procedure.symbol.to_string(), call.expr.clone()), routine);
        }
    }
}

struct Site<'a> {
    expr: &'a Expr,
    function: MathFunction,
    arguments: &'a [Expr],
    /// The number of loops around it.
    depth: usize,
}

fn find_calls<'a>(block: &'a [Stmt], depth: usize, calls: &mut Vec<Site<'a>>) {
    for stmt in block {
        stmt.for_each_operand(&mut |operand| {
            operand.visit(&mut |expr| {
                if let Some((&Op::Math(function), arguments)) = expr.as_op() {
                    calls.push(Site { expr, function, arguments, depth });
                }
            });
        });
        let repeats = matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::While { .. });
        stmt.blocks().for_each(|inner| find_calls(inner, depth + usize::from(repeats), calls));
    }
}

//! Cuts a very long procedure into parts, since the loop passes and LLVM take more than linear time in its length.
//!
//! ```text
//! a = …                      x = part1(a, b, n)
//! …  (many statements)  =>   x, way = part2(a, n, x)
//! if (x > 0) goto 10         if (way == 1) goto 10
//! ```
//!
//! A statement that is not itself too long is never cut, so a nest is optimized as it would be in a short procedure.

mod part;
mod runs;
mod storage;

use fhoist_dialects::loops::{Module, Procedure, Stmt, StmtKind};

use self::part::Boundary;
use self::storage::Census;
use crate::analysis::liveness::{Liveness, Vars};
use crate::analysis::shape::{is_loop, weight};
use crate::{Options, Pass, Remark};

/// Cuts each procedure that weighs more than the options allow.
pub fn run(module: &mut Module, options: &Options) -> Vec<Remark> {
    let limit = if options.enables(Pass::Partition) { options.long_procedure } else { usize::MAX };
    let (mut parts, mut remarks) = (Vec::new(), Vec::new());
    for parent in &mut module.procedures {
        if weight(&parent.body) <= limit {
            if options.gives_all_reasons && options.enables(Pass::Partition) {
                remarks.push(Remark::declined(Pass::Partition, parent.span, "not applied: it is short enough"));
            }
            continue;
        }
        let own = cut(parent, limit);
        if !own.is_empty() {
            let message = format!("this long procedure is compiled in {} parts", own.len() + 1);
            remarks.push(Remark::applied(Pass::Partition, parent.span, message));
        }
        parts.extend(own);
    }
    module.procedures.extend(parts);
    remarks
}

fn cut(parent: &mut Procedure, limit: usize) -> Vec<Procedure> {
    let mut body = std::mem::take(&mut parent.body);
    let (liveness, census) = (Liveness::of(&body, &Vars::default()), Census::of(&body, &parent.locals));
    let mut cutter = Cutter { parent, limit, liveness, census, parts: Vec::new() };
    cutter.block(&mut body, Vars::default(), false);
    if !body.last().is_some_and(|last| matches!(last.kind, StmtKind::Return(_))) {
        // What kept control from the end may now be in a part.
        body.push(StmtKind::Unreachable.at(cutter.parent.span));
    }
    cutter.parent.body = body;
    cutter.parts
}

struct Cutter<'a> {
    /// Without its body.
    parent: &'a mut Procedure,
    limit: usize,
    liveness: Liveness,
    census: Census,
    parts: Vec<Procedure>,
}

impl Cutter<'_> {
    /// Moves what it can of a block into parts, and looks inside the statements that stay.
    fn block(&mut self, block: &mut Vec<Stmt>, mut live: Vars, in_loop: bool) {
        let repeats = in_loop || runs::jumps_back(block);
        let movable = self.census.movable(block, &self.parent.locals, repeats);
        let mut runs = runs::choose(block, &movable, self.limit);
        let mut reversed = Vec::new();
        while !block.is_empty() {
            if let Some(run) = runs.pop_if(|run| run.end == block.len()) {
                let body = block.split_off(run.start);
                let owns = |object| movable.get(&object).is_some_and(|uses| runs::contains(&run, uses));
                let boundary = Boundary::of(&body, &self.liveness, live);
                let (part, call) = part::extract(body, &boundary, &owns, self.parent, self.parts.len() + 1);
                self.parts.push(part);
                reversed.extend(call.into_iter().rev());
                live = boundary.live_before;
            } else if let Some(mut stmt) = block.pop() {
                let inside = stmt.blocks().next().map(|_| self.liveness.at_end_of_blocks(&stmt, &live));
                self.liveness.step_back(&stmt, &mut live);
                let repeats = repeats || is_loop(&stmt);
                stmt.blocks_mut().for_each(|inner| self.block(inner, inside.clone().unwrap_or_default(), repeats));
                reversed.push(stmt);
            }
        }
        block.extend(reversed.into_iter().rev());
    }
}

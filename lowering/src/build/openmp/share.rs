//! Divides loops and array assignments among the threads of a team.
//!
//! The iterations of a nest are numbered from zero, and a thread gets ranges of these numbers. It runs each range
//! through the source's own loops with narrower bounds, so that they remain an ordinary nest.

use fhoist_dialects::loops::{Claim, Role};
use fhoist_dialects::remark::{Pass, Remark};
use fhoist_frontend::sema::divide_by_columns;
use typed::{LoopControl, LoopRange, Schedule, perfect_nest};

use crate::build::*;

/// One loop of a nest that is divided. All are `i64`s.
struct Level {
    counter: typed::VarId,
    start: Expr,
    step: Expr,
    trips: Expr,
}

fn divided_range(looped: &typed::Loop) -> Option<&LoopRange> {
    match &looped.control {
        LoopControl::Counted(range) => Some(range),
        LoopControl::Concurrent { space, .. } => space.ranges.last(),
        LoopControl::While(_) | LoopControl::Forever => None,
    }
}

impl Builder<'_> {
    pub(super) fn shared_loop(
        &mut self,
        depth: usize,
        schedule: Schedule,
        chunk: Option<&typed::Expr>,
        body: &[typed::Stmt],
        last: &[typed::Stmt],
    ) {
        let is_free = schedule == Schedule::Any && depth == 1 && self.file.options.interchange;
        let by_columns = is_free.then(|| divide_by_columns(self.file.program, body)).flatten();
        let (body, depth) = by_columns.as_ref().map_or((body, depth), |(body, depth)| (body, *depth));
        if by_columns.is_some() {
            self.output.remarks.push(Remark::applied(
                Pass::Interchange,
                body[0].span,
                "each thread gets whole columns, rather than a part of each",
            ));
        }
        let levels: Vec<_> =
            perfect_nest(body).take(depth).filter_map(divided_range).map(|range| self.level(range)).collect();
        let total = self.code.pin_as("iterations", &iterations(&levels));
        let chunk = chunk.map(|chunk| self.pinned_index("chunk", chunk));
        let run = |b: &mut Self, first: &Expr, end: &Expr| {
            b.run_range(&levels, first, end, body);
            b.when(&end.compare(Eq, &total), |b| b.block(last));
        };
        let library_chunk = [chunk.clone().unwrap_or_else(|| Expr::index(1))];
        match (schedule, chunk) {
            (Schedule::Static | Schedule::Any, None) => {
                let (first, end) = self.own_block(&total);
                self.when(&first.compare(Lt, &end), |b| run(b, &first, &end));
            }
            (Schedule::Static | Schedule::Any, Some(chunk)) => self.deal_chunks(&total, &chunk, run),
            (Schedule::Dynamic, _) => self.fetch_chunks("dynamic", &total, &library_chunk, run),
            (Schedule::Guided, _) => self.fetch_chunks("guided", &total, &library_chunk, run),
            (Schedule::Runtime, _) => self.fetch_chunks("runtime", &total, &[], run),
        }
    }

    fn level(&mut self, range: &LoopRange) -> Level {
        let [start, end, step] = self.range_bounds(std::slice::from_ref(range)).remove(0);
        let trips = self.code.trip_count(&start, &end, &step);
        Level { counter: range.counter, start, step, trips: self.code.pin_as("trips", &trips) }
    }

    /// This thread's one range, as both hosts choose it: the first threads get one iteration more.
    fn own_block(&mut self, total: &Expr) -> (Expr, Expr) {
        let (thread, threads) = (self.thread_number(), self.team_size());
        let (each, left_over) = (self.code.pin(&(total / &threads)), self.code.pin(&(total % &threads)));
        let start_of = |thread: &Expr| thread * &each + thread.min(&left_over);
        (self.code.pin_as("first", &start_of(&thread)), self.code.pin_as("end", &start_of(&(&thread + 1))))
    }

    /// Chunks go to the threads in turn.
    fn deal_chunks(&mut self, total: &Expr, chunk: &Expr, run: impl FnOnce(&mut Self, &Expr, &Expr)) {
        let chunk = self.code.pin(&chunk.min(total).max(&Expr::index(1)));
        let (thread, threads) = (self.thread_number(), self.team_size());
        let next = self.code.variable_with("next", &(thread * &chunk));
        self.repeat_while(
            |_| next.compare(Lt, total),
            |b| {
                let (first, end) = (b.code.pin_as("first", &next), b.code.pin_as("end", &(&next + &chunk).min(total)));
                b.code.set(&next, &(&next + threads * &chunk));
                run(b, &first, &end);
            },
        );
    }

    /// The library hands out the chunks.
    fn fetch_chunks(
        &mut self,
        schedule: &str,
        total: &Expr,
        chunk: &[Expr],
        run: impl FnOnce(&mut Self, &Expr, &Expr),
    ) {
        let range = self.words("chunk", 16);
        let answer = [range.address(), range.address().offset(&Expr::index(8))];
        let arguments = [&[Expr::index(0), total.clone(), Expr::index(1)], chunk, &answer].concat();
        let more = self.ask_runtime(&format!("GOMP_loop_{schedule}_start"), &arguments, &[range.object()]);
        let more = self.code.variable_with("more", &more);
        self.repeat_while(
            |_| more.clone(),
            |b| {
                let [first, end] =
                    [0, 8].map(|offset| b.code.pin(&Expr::load(range.access(offset, Scalar::I64, Role::Data))));
                run(b, &first, &end);
                let next = b.ask_runtime(&format!("GOMP_loop_{schedule}_next"), &answer, &[range.object()]);
                b.code.set(&more, &next);
            },
        );
        self.code.runtime("GOMP_loop_end_nowait", None, &[], &[]);
    }

    /// A range of a collapsed nest is a few rectangular boxes: part of a row, whole rows, part of a row.
    fn run_range(&mut self, levels: &[Level], first: &Expr, end: &Expr, body: &[typed::Stmt]) {
        if let [_] = levels {
            return self.run_box(levels, &[(first.clone(), end - first)], body);
        }
        let position = self.code.variable_with("position", first);
        self.repeat_while(
            |_| position.compare(Lt, end),
            |b| {
                let sides: Vec<_> =
                    (0..levels.len()).map(|level| b.code.side(&levels[level..], &position, end)).collect();
                let counts: Vec<_> = sides.iter().map(|(_, count)| count.clone()).collect();
                b.code.set(&position, &(&position + product(&counts)));
                b.run_box(levels, &sides, body);
            },
        );
    }

    fn run_box(&mut self, levels: &[Level], sides: &[(Expr, Expr)], body: &[typed::Stmt]) {
        for (Level { counter, start, step, .. }, (first, count)) in levels.iter().zip(sides) {
            let from = self.code.pin_as("start", &(start + first * step));
            let to = self.code.pin_as("end", &(&from + (count - 1) * step));
            self.threads.shares.insert(*counter, [from, to, step.clone()]);
        }
        self.block(body);
        levels.iter().for_each(|level| _ = self.threads.shares.remove(&level.counter));
    }

    pub(super) fn workshare(&mut self, body: &[typed::Stmt]) {
        for (position, statement) in body.iter().enumerate() {
            if position > 0 {
                self.barrier();
            }
            let is_array = match &statement.kind {
                typed::StmtKind::Assign(assignment) => assignment.target.rank > 0,
                other => matches!(other, typed::StmtKind::Where(_)),
            };
            let code = self.detached(|b| b.block(std::slice::from_ref(statement))).0;
            if is_array && is_divisible(&code) { self.divide_nest(code) } else { self.single(|b| b.code.append(code)) }
        }
    }

    fn divide_nest(&mut self, mut code: Vec<Stmt>) {
        let Some(Stmt { kind: StmtKind::Loop(mut outermost), span }) = code.pop() else {
            unreachable!("it is divisible")
        };
        if !code.is_empty() {
            self.code.append(code);
            // The scalars on the right may be elements that another thread is about to assign.
            self.barrier();
        }
        let total = self.code.pin(&(&outermost.end - &outermost.start + 1).max(&Expr::index(0)));
        let (first, end) = self.own_block(&total);
        (outermost.start, outermost.end) = (&outermost.start + first, &outermost.start + end - 1);
        self.code.append(vec![outermost.at(span)]);
    }
}

impl Code<'_> {
    /// The first iteration and the number of iterations of `levels[0]` in the largest box that starts at `position`.
    fn side(&mut self, levels: &[Level], position: &Expr, end: &Expr) -> (Expr, Expr) {
        let (inner, trips) = (self.pin(&iterations(&levels[1..])), &levels[0].trips);
        let first = self.pin(&(position / &inner % trips));
        let whole = ((end - position) / &inner).min(&(trips - &first)).max(&Expr::index(1));
        let is_aligned = (position % &inner).compare(Eq, &Expr::index(0));
        (first, self.pin(&is_aligned.select(&whole, &Expr::index(1))))
    }
}

fn iterations(levels: &[Level]) -> Expr {
    product(&levels.iter().map(|level| level.trips.clone()).collect::<Vec<_>>())
}

/// Whether `code` sets some variables and then runs one nest whose iterations touch different elements.
fn is_divisible(code: &[Stmt]) -> bool {
    code.split_last().is_some_and(|(last, before)| {
        last.as_loop().is_some_and(|nest| nest.hints.claim == Claim::Disjoint && nest.step.as_int() == Some(1))
            && before.iter().all(|stmt| matches!(stmt.kind, StmtKind::Assign(..)))
    })
}

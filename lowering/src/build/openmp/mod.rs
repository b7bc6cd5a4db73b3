//! OpenMP constructs, as calls to the host's run-time library.
//!
//! libomp exports libgomp's entry points too, so one set of calls serves both hosts.

mod exclusion;
mod frame;
mod outline;
mod share;

use fhoist_dialects::loops::Reach;
use outline::Region;
use typed::Construct;

use super::call::touching;
use crate::build::*;

/// What the construction of one procedure knows about threads.
#[derive(Default)]
pub(super) struct Threads {
    /// The bodies that become procedures once the objects of this one are complete.
    regions: Vec<Region>,
    /// By counter, the start, end and step of the part of a loop that this thread runs.
    pub shares: FxHashMap<typed::VarId, [Expr; 3]>,
    /// Inside a DO CONCURRENT, a condition: one thread runs it without starting a team.
    alone: Option<Expr>,
    /// By the address of a region's body, the scalars that an earlier attempt saw it change.
    changed: FxHashMap<*const typed::Stmt, Vec<typed::VarId>>,
    /// How many regions are being built.
    depth: usize,
    /// A construct outside any region, here or in a callee, lets the caller's team change the procedure's arguments.
    pub has_orphans: bool,
}

impl Builder<'_> {
    pub(super) fn openmp(&mut self, directive: &typed::OpenMp) {
        let typed::OpenMp { construct, body, .. } = directive;
        let starts_team = matches!(construct, Construct::Parallel { .. } | Construct::Concurrent { .. });
        self.threads.has_orphans |= self.threads.depth == 0 && !starts_team;
        match construct {
            Construct::Parallel { condition, threads } => self.parallel(condition.as_ref(), threads.as_ref(), body),
            Construct::Concurrent { worthwhile } => self.concurrent(worthwhile, body),
            Construct::Loop { depth, schedule, chunk, last } => {
                self.shared_loop(*depth, *schedule, chunk.as_ref(), body, last)
            }
            Construct::Workshare => self.workshare(body),
            Construct::Single => self.single(|b| b.block(body)),
            Construct::Master => {
                let is_master = self.thread_number().compare(Eq, &Expr::index(0));
                self.when(&is_master, |b| b.block(body));
            }
            Construct::Critical(name) => self.critical(name.as_deref(), body),
            Construct::Combine => self.under_atomic_lock(|b| b.block(body)),
            Construct::Barrier => self.barrier(),
            Construct::Atomic { target, seen, value } => self.atomic(target, seen, value.as_ref()),
        }
    }

    fn parallel(&mut self, condition: Option<&typed::Expr>, threads: Option<&typed::Expr>, body: &[typed::Stmt]) {
        // Zero asks for the default number of threads.
        let threads = threads.map_or(Expr::index(0), |threads| self.pinned_index("threads", threads));
        let condition = condition.map_or(Expr::bool(true), |condition| self.scoped_value(|b| b.number(condition)));
        let threads = self.code.pin(&condition.select(&threads, &Expr::index(1)));
        self.outlined(body, |b, launch| b.code.start_team(launch, &threads));
    }

    fn concurrent(&mut self, worthwhile: &typed::Expr, body: &[typed::Stmt]) {
        let alone = self.scoped_value(|b| b.number(worthwhile)).not();
        let alone = self.code.pin_as("alone", &alone);
        self.threads.alone = Some(alone.clone());
        self.outlined(body, |b, launch| {
            b.branch(&alone, |b| b.code.run_alone(launch), |b| b.code.start_team(launch, &Expr::index(0)))
        });
        self.threads.alone = None;
    }

    /// Calls a function that returns a C `bool`.
    fn ask_runtime(&mut self, symbol: &str, arguments: &[Expr], writes: &[ObjectId]) -> Expr {
        let answer = self.code.runtime(symbol, Some(Scalar::I8), arguments, writes).expect("it has a result");
        answer.compare(Ne, &Expr::int(Scalar::I8, 0))
    }

    fn about_team(&mut self, symbol: &str, when_alone: i64) -> Expr {
        let in_team = self.threads.alone.as_ref().map_or(Expr::bool(true), Expr::not);
        let answer = self.value_if(&in_team, &Expr::index(when_alone), |b| {
            b.code.runtime(symbol, Some(Scalar::I32), &[], &[]).expect("it has a result").convert(Scalar::I64)
        });
        self.code.pin(&answer)
    }

    fn thread_number(&mut self) -> Expr {
        self.about_team("omp_get_thread_num", 0)
    }

    fn team_size(&mut self) -> Expr {
        self.about_team("omp_get_num_threads", 1)
    }

    fn barrier(&mut self) {
        self.code.runtime("GOMP_barrier", None, &[], &[]);
    }

    fn single(&mut self, body: impl FnOnce(&mut Self)) {
        let is_first = self.ask_runtime("GOMP_single_start", &[], &[]);
        self.when(&is_first, body);
    }
}

impl Code<'_> {
    /// No access to memory that other threads can reach moves across such a call.
    fn runtime(
        &mut self,
        symbol: &str,
        result: Option<Scalar>,
        arguments: &[Expr],
        writes: &[ObjectId],
    ) -> Option<Expr> {
        self.call_c(symbol, result, touching(arguments, &[], writes), Reach::Anything)
    }
}

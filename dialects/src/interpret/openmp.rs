//! Enough of OpenMP's run-time library for statically scheduled loops. A team's threads run one after another.

use super::{Fault, Machine, Trap, Value};

const DEFAULT_TEAM: u64 = 3;

#[derive(Clone, Copy)]
pub(super) struct Thread {
    number: u64,
    team: u64,
}

impl Thread {
    pub const ALONE: Self = Self { number: 0, team: 1 };
}

impl Machine<'_> {
    /// Gives nothing for a symbol that is not among these. A barrier is not, since no thread can wait for another.
    pub(super) fn call_openmp(&mut self, symbol: &str, arguments: &[Value]) -> Result<Option<Vec<Value>>, Trap> {
        Ok(Some(match (symbol, arguments) {
            ("omp_get_thread_num", []) => vec![Value::Scalar(self.thread.number)],
            ("omp_get_num_threads", []) => vec![Value::Scalar(self.thread.team)],
            ("GOMP_atomic_start" | "GOMP_atomic_end", []) => Vec::new(),
            ("GOMP_parallel", [code, context, threads, _]) => {
                let body = self.symbols.get(&code.bits()).ok_or(Fault::NoStorage)?.clone();
                let (outer, team) = (self.thread, if threads.bits() == 0 { DEFAULT_TEAM } else { threads.bits() });
                // Last first, so that code which counts on the order of the iterations goes wrong.
                for number in (0..team).rev() {
                    self.thread = Thread { number, team };
                    self.call(&body, std::slice::from_ref(context))?;
                }
                self.thread = outer;
                Vec::new()
            }
            _ => return Ok(None),
        }))
    }
}

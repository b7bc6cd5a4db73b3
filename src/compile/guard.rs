//! Keeps a fault in the compiler from reaching the user as a panic or a stack overflow.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use fhoist_lowering::pipeline::CompilerBug;
use rustix::process::{Resource, getrlimit};

/// The stages recurse on nested source, up to the front end's limits. Pages are only touched as needed.
const STACK_BYTES: usize = 512 << 20;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static PANIC_PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs `work` on a stack that holds the deepest source that the front end accepts.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(stack_bytes()).spawn_scoped(scope, work);
        thread.expect("a thread can be started").join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// Untouched pages count against `ulimit -v` and `-d`, and most of such a limit is needed for LLVM and the heap.
fn stack_bytes() -> usize {
    let limits = [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current);
    limits.fold(STACK_BYTES, |bytes, limit| bytes.min((limit / 16) as usize))
}

/// Stops a panic in a stage from printing, since it becomes an internal error. `RUST_BACKTRACE` lets it print.
pub(crate) fn keep_panics_quiet() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        PANIC_PLACE.set(panic.location().map(ToString::to_string));
        if !CATCHING.get() || std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
            print(panic);
        }
    }));
}

/// Turns a panic in `stage` into a bug in the procedure that `blame` names.
pub(crate) fn guarded<T>(stage: impl FnOnce() -> T, blame: impl FnOnce() -> String) -> Result<T, CompilerBug> {
    catch(stage).map_err(|message| CompilerBug { procedure: blame(), message })
}

pub(super) fn panics<T>(stage: impl FnOnce() -> T) -> bool {
    catch(stage).is_err()
}

fn catch<T>(stage: impl FnOnce() -> T) -> Result<T, String> {
    let outer = CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(stage));
    CATCHING.set(outer);
    outcome.map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let place = PANIC_PLACE.take().map(|place| format!(" (at {place})")).unwrap_or_default();
        format!("{}{place}", text.unwrap_or("a panic"))
    })
}

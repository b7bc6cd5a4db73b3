//! Runs the iterations of a loop side by side, one in each lane of a vector. The loop need not be innermost.
//!
//! Branches become masks, loops inside run until their last lane is done, and each lane does the source's operations
//! in the source's order. `layout` arranges the passes, and `widen` translates one of them.

mod access;
mod calls;
mod control;
mod cursor;
mod exits;
mod idle;
mod layout;
mod legality;
mod load;
mod ordered;
mod prepare;
mod reduce;
mod registers;
pub mod revisit;
mod shuffle;
mod store;
mod uniformity;
mod widen;

use fhoist_dialects::loops::{Expr, Lanes, Loop, Op, Scalar, Stmt};
use fhoist_frontend::Span;

use self::layout::Layout;
pub use self::legality::{Legal, MAX_SIZE, analyze, lane_arrays};
pub use self::prepare::prepare;
use super::context::{Context, Detail};
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The iterations in one pass of the main loop, which may fill several registers.
    pub lanes: Lanes,
    pub packs: bool,
    /// A vector that lies between two others which are loaded is shuffled out of them.
    pub realigns: bool,
    /// The iterations that are left over run in a scalar loop, which takes the least code.
    pub is_compact: bool,
    /// The loop seldom fills a vector, so where masks allow, all its passes have one.
    pub is_short: bool,
    /// What the loop stores is read again at once.
    pub is_revisited: bool,
    /// The loop has the same length each time that its nest runs it.
    pub has_fixed_length: bool,
    /// The main loop stops at the end of a cache line, if it starts at the start of one.
    pub fills_lines: bool,
}

impl Shape {
    pub fn of(lanes: Lanes) -> Self {
        Self {
            lanes,
            packs: false,
            realigns: false,
            is_compact: false,
            is_short: false,
            is_revisited: false,
            has_fixed_length: false,
            fills_lines: false,
        }
    }
}

pub fn lane_count(lanes: Lanes) -> Expr {
    let count = Expr::index(lanes.count.into());
    if lanes.scalable { Expr::op(Op::VScale, Scalar::I64, []) * count } else { count }
}

pub fn vectorize(
    original: &Loop,
    shape: Shape,
    live_after: &Vars,
    detail: Detail,
    span: Span,
    cx: &mut Context,
) -> Result<Vec<Stmt>, Obstacle> {
    let prepared = prepare(original, live_after, cx);
    let legal = analyze(&prepared, live_after, cx)?;
    legal.allows(shape.lanes, cx)?;
    let mut layout = Layout { original, prepared: &prepared, legal: &legal, shape, span, cx };
    Ok(if detail == Detail::Sketch { layout.sketch() } else { layout.whole() })
}

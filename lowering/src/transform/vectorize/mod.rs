//! Runs the iterations of a loop side by side, one in each lane of a vector. The loop need not be innermost.
//!
//! Branches become masks, loops inside run until their last lane is done, and each lane does the source's operations
//! in the source's order. `layout` arranges the passes, and `widen` translates one of them.

mod access;
mod calls;
mod control;
mod cursor;
mod exits;
mod failure;
mod held;
mod idle;
mod layout;
mod legality;
mod load;
mod ordered;
mod pack;
mod prepare;
mod reduce;
mod registers;
pub mod revisit;
mod shuffle;
mod store;
mod sums;
mod uniformity;
mod widen;

use fhoist_dialects::loops::{Expr, Lanes, Loop, Op, Scalar, Stmt};
use fhoist_frontend::Span;

use self::layout::Layout;
pub use self::legality::{Legal, analyze, analyze_prepared, lane_arrays};
pub use self::prepare::prepare;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::shape::has_loop;
use crate::transform::context::{Context, Detail};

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
    /// The loop's data comes from beyond the second cache.
    pub is_large: bool,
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
            is_large: false,
        }
    }
}

pub fn lane_count(lanes: Lanes) -> Expr {
    let count = Expr::index(lanes.count.into());
    if lanes.scalable { Expr::op(Op::VScale, Scalar::I64, []) * count } else { count }
}

/// The remark on a loop that runs in vectors.
pub fn describe(inner: &Loop, lanes: Lanes) -> String {
    let scale = if lanes.scalable { "vscale × " } else { "" };
    let outer = if has_loop(&inner.body) { ", through the loops inside it" } else { "" };
    format!("vectorized: {scale}{} iterations at a time{outer}", lanes.count)
}

/// The least code for these counter values: one loop. Unless it is masked, they must fill whole vectors.
pub fn in_one_loop(
    legal: &Legal,
    lanes: Lanes,
    [start, end]: [&Expr; 2],
    is_masked: bool,
    span: Span,
    cx: &mut Context,
) -> Vec<Stmt> {
    let (looped, shape) = (legal.looped(), Shape::of(lanes));
    Layout { original: looped, prepared: looped, legal, shape, span, cx }.one_loop(start, end, is_masked)
}

pub fn vectorize(
    original: &Loop,
    shape: Shape,
    live_after: &Vars,
    detail: Detail,
    span: Span,
    cx: &mut Context,
) -> Result<Vec<Stmt>, Obstacle> {
    let legal = analyze(original, live_after, cx)?;
    legal.allows(shape.lanes, cx)?;
    let mut layout = Layout { original, prepared: legal.looped(), legal: &legal, shape, span, cx };
    Ok(if detail == Detail::Sketch { layout.sketch() } else { layout.whole() })
}

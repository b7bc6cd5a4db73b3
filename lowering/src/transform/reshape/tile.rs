//! Cache tiling: runs two nested loops a square at a time, for an array that is read across its rows.
//!
//! ```text
//! do j = 1, m                    do jt = 1, m, 64; do it = 1, n, 64
//!   do i = 1, n           =>       do j = jt, min(jt + 63, m); do i = it, min(it + 63, n)
//!     b(i,j) = a(j,i)                b(i,j) = a(j,i)
//! ```
//!
//! Legal when the loops could be interchanged.

use fhoist_dialects::loops::{Claim, Expr, Loop, Stmt};
use fhoist_frontend::Span;

use super::interchange::Band;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::transform::context::Context;
use crate::transform::edit::over;

/// Tiles a band of two loops. `sides` are the tile's extents, outer first.
pub fn tile(band: &Band, sides: [i64; 2], live_after: &Vars, cx: &mut Context) -> Result<Stmt, Obstacle> {
    let [(outer, outer_span), (inner, inner_span)] = band.loops[..] else {
        return Err(Obstacle::Form("it is not a perfect nest"));
    };
    if inner.start.mentions(outer.counter) || inner.end.mentions(outer.counter) {
        return Err(Obstacle::Form("it is not rectangular"));
    }
    band.permute(&[1, 0], live_after, cx)?;
    let [rows, columns] = [(outer, sides[0]), (inner, sides[1])].map(|(original, side)| {
        let counter = cx.copy_of(original.counter);
        Loop { step: Expr::index(side), ..Loop::new(counter, original.start.clone(), original.end.clone(), Vec::new()) }
    });
    let within = |original: &Loop, tiles: &Loop, body: Vec<Stmt>, span: Span| {
        let mut part = over(original, tiles.index(), original.end.min(&(tiles.index() + &tiles.step - 1)), body);
        if part.hints.claim == Claim::Lockstep {
            part.hints.claim = Claim::Nothing;
        }
        part.at(span)
    };
    let square = within(outer, &rows, vec![within(inner, &columns, inner.body.clone(), inner_span)], outer_span);
    Ok(Loop { body: vec![Loop { body: vec![square], ..columns }.at(inner_span)], ..rows }.at(outer_span))
}

//! Whether a call is worth inlining, by what that does for the loops around it.

use crate::procedures::outline::{Outline, Tree};
use crate::procedures::walk::Surroundings;

/// Sizes count operations. Below this one a call costs about as much.
const SMALL: usize = 60;
/// For a call in a loop that will hold calls whatever is done, or whose callee has the loops that matter.
const MODEST: usize = 250;
/// For all the callees of a loop over elements, columns or particles, which can then run in vector lanes.
const GENEROUS: usize = 6000;
/// A column may have two dimensions, such as levels and bands. Callees that sweep a grid have vectors of their own.
const MAX_RANK: usize = 2;

impl Tree {
    /// Whether a loop with these callees can take them all in, and is then the one to run in lanes.
    pub fn fits(self) -> bool {
        !self.is_open && self.size <= GENEROUS && self.rank <= MAX_RANK
    }
}

/// The reason to inline, if there is one.
pub fn reason(callee: &Outline, around: Surroundings) -> Option<&'static str> {
    let frees_the_loop = around.walk.is_some_and(Tree::fits);
    if around.is_cold {
        None
    } else if callee.size <= SMALL && (around.in_loop || !callee.has_long_loops) {
        Some("it is small")
    } else if frees_the_loop && callee.tree.size <= GENEROUS {
        Some("that leaves no call in the loop")
    } else if around.in_loop && callee.size <= MODEST && !callee.has_long_loops {
        Some("it is called in a loop")
    } else {
        None
    }
}

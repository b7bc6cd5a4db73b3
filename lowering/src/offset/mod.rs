//! The lowering of `fir.xarray_coor`: the only place where subscripts become address arithmetic.
//!
//! For `a(i+1, j)` in a loop over `j` around a loop over `i`:
//!
//! ```text
//! textbook       a + ((sext(i+1) − lb1)·s1 + (sext(j) − lb2)·s2)
//! reassociated   (((a + (−lb1·s1 − lb2·s2)) + j·s2) + i·s1) + s1
//! ```
//!
//! Each pair of parentheses varies only with the loops that it names, so LLVM hoists it out of the others.

mod depth;
mod linear;
mod number;
mod reassociate;
#[cfg(test)]
mod tests;
mod textbook;

use fhoist_dialects::fir::{Block, Builder, blocks, functions, operations};
use melior::ir::Module;

use crate::{Options, Pass};
use depth::Depths;

/// The three parts of the rewrite. With all off, the arithmetic is flang's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Switches {
    /// Order the terms of an offset by the depth of the loop with which they vary.
    pub reassociate: bool,
    /// Mark the operations that provably do not overflow.
    pub nsw: bool,
    /// Compute subscripts in 64 bits.
    pub promote: bool,
}

impl From<&Options> for Switches {
    fn from(options: &Options) -> Self {
        Self {
            // Nothing is hoisted without optimization, so the textbook form is the shorter one.
            reassociate: options.enables(Pass::Reassociate) && options.level > crate::Level::O0,
            nsw: options.enables(Pass::Nsw),
            promote: options.enables(Pass::Promote),
        }
    }
}

/// What the lowering of one reference works with.
#[derive(Clone, Copy)]
struct Lowering<'a, 'c> {
    builder: &'a Builder<'c>,
    depths: &'a Depths,
    switches: Switches,
    /// Whether the subscripts are known to be in bounds.
    in_bounds: bool,
}

pub(crate) fn lower<'c>(builder: &Builder<'c>, module: &Module<'c>, switches: Switches) {
    functions(module).for_each(|entry| lower_function(builder, entry, switches));
}

fn lower_function<'c>(builder: &Builder<'c>, entry: Block<'c>, switches: Switches) {
    builder.enter(entry);
    if switches.reassociate {
        builder.hoist();
    }
    let mut depths = Depths::new(entry);
    for block in blocks(entry) {
        builder.append_to(block);
        depths.enter(block);
        for operation in operations(block) {
            depths.record(builder, operation);
            let Some(coordinate) = builder.coordinate(operation) else { continue };
            builder.advance_to(operation);
            let lowering = Lowering { builder, depths: &depths, switches, in_bounds: !coordinate.masked };
            let address =
                if switches.reassociate { lowering.reassociated(&coordinate) } else { lowering.textbook(&coordinate) };
            // A vector of subscripts may have turned out to be the same in all lanes.
            let lanes = coordinate.axes.iter().map(|axis| builder.type_of(axis.index)).find(|ty| ty.is_vector());
            let address = lanes.map_or(address, |ty| builder.splat(address, ty.lanes));
            depths.inherit(operation, address);
            builder.replace_result(operation, address);
        }
    }
    builder.erase_unused(entry);
    if !switches.nsw {
        builder.forget_overflow_flags(entry);
    }
}

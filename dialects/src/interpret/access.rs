//! Loads and stores, by the textbook address formula.

use rustc_hash::FxHashMap;

use super::stmt::Frame;
use super::{Fault, Value};
use crate::loops::{Access, Expr};

const ALL_LANES: Value = Value::Scalar(1);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Write,
}

/// What the iterations of a loop that is hinted to be parallel have touched so far.
#[derive(Default)]
pub(super) struct Footprint {
    pub iteration: i64,
    /// For each address, the first iteration to touch it, and its strongest use.
    touched: FxHashMap<u64, (i64, Use)>,
}

impl Footprint {
    fn touch(&mut self, address: u64, now: Use) -> Result<(), Fault> {
        let (first, strongest) = self.touched.entry(address).or_insert((self.iteration, now));
        if now == Use::Write {
            *strongest = now;
        }
        if *first != self.iteration && *strongest == Use::Write {
            return Err(Fault::BrokenRule("a loop hinted to be parallel carries a dependence"));
        }
        Ok(())
    }
}

impl Frame<'_, '_> {
    pub(super) fn load(&mut self, access: &Access) -> Result<Value, Fault> {
        let (mask, addresses) = self.locate(access, Use::Read)?;
        Value::from_fn(self.lanes(access.ty), |lane| {
            if mask.lane(lane) == 0 { Ok(0) } else { self.machine.memory.load(addresses.lane(lane), access.ty.scalar) }
        })
    }

    pub(super) fn store(&mut self, access: &Access, value: &Value) -> Result<(), Fault> {
        if self.procedure.locals[access.object()].read_only {
            return Err(Fault::ReadOnly);
        }
        let (mask, addresses) = self.locate(access, Use::Write)?;
        (0..self.lanes(access.ty))
            .filter(|lane| mask.lane(*lane) != 0)
            .try_for_each(|lane| self.machine.memory.store(addresses.lane(lane), access.ty.scalar, value.lane(lane)))
    }

    /// The mask, and the address of each lane.
    fn locate(&mut self, access: &Access, purpose: Use) -> Result<(Value, Value), Fault> {
        let mask = access.mask.as_ref().map_or(Ok(ALL_LANES), |mask| self.evaluate(mask))?;
        let count = self.lanes(access.ty);
        let addresses = if count == 1 || access.is_gather() {
            self.elements(access, &mask, count)?
        } else {
            // The subscripts name lane 0, so they are free when that lane is inactive.
            let first = self.elements(access, &mask, 1)?.bits();
            Value::from_fn(count, |lane| Ok(first.wrapping_add(lane as u64 * access.ty.scalar.bytes() as u64)))?
        };
        for footprint in &mut self.footprints {
            let mut active = (0..count).filter(|lane| mask.lane(*lane) != 0);
            active.try_for_each(|lane| footprint.touch(addresses.lane(lane), purpose))?;
        }
        Ok((mask, addresses))
    }

    /// The addresses that the subscripts name in the first `count` lanes.
    fn elements(&mut self, access: &Access, mask: &Value, count: usize) -> Result<Value, Fault> {
        let mut addresses = Value::Scalar(self.integer(&access.view.base)?.wrapping_add(access.offset) as u64);
        for (dimension, (dim, subscript)) in access.view.dims.iter().zip(&access.subscripts).enumerate() {
            let subscripts = self.exact(subscript, mask)?;
            let (lower, stride) = (self.integer(&dim.lower)?, self.integer(&dim.stride)?);
            let extent = dim.extent.as_ref().map(|extent| self.integer(extent)).transpose()?;
            addresses = Value::from_fn(count, |lane| {
                let value = subscripts.lane(lane) as i64;
                let position = value.wrapping_sub(lower);
                if mask.lane(lane) != 0 && (value < lower || extent.is_some_and(|extent| position >= extent)) {
                    return Err(Fault::Subscript { dimension: dimension + 1, value, lower, extent });
                }
                Ok(addresses.lane(lane).wrapping_add(position.wrapping_mul(stride) as u64))
            })?;
        }
        Ok(addresses)
    }

    pub(super) fn bound(&mut self, expr: &Expr) -> Result<i64, Fault> {
        Ok(self.exact(expr, &ALL_LANES)?.bits() as i64)
    }
}

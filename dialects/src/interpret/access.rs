//! Loads and stores, by the textbook address formula.

use rustc_hash::FxHashMap;

use super::stmt::Frame;
use super::{Fault, Value};
use crate::loops::Access;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bounds {
    Checked,
    Free,
}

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
    pub(super) fn load_scalar(&mut self, access: &Access) -> Result<u64, Fault> {
        let address = self.element(access, 0, Bounds::Checked)?;
        self.touch(address, Use::Read)?;
        self.machine.memory.load(address, access.ty.scalar)
    }

    pub(super) fn load_vector(&mut self, access: &Access) -> Result<Value, Fault> {
        let addresses = self.locate(access, Use::Read)?;
        Value::from_fn(addresses.len(), |lane| {
            addresses[lane].map_or(Ok(0), |address| self.machine.memory.load(address, access.ty.scalar))
        })
    }

    pub(super) fn store(&mut self, access: &Access, value: &Value) -> Result<(), Fault> {
        if self.procedure.locals[access.object()].read_only {
            return Err(Fault::ReadOnly);
        }
        let addresses = self.locate(access, Use::Write)?;
        if access.streams && addresses[0].is_some_and(|first| first % access.alignment() as u64 != 0) {
            return Err(Fault::BrokenRule("a streaming store is not aligned"));
        }
        addresses
            .into_iter()
            .zip(value.lanes())
            .filter_map(|(address, bits)| Some((address?, *bits)))
            .try_for_each(|(address, bits)| self.machine.memory.store(address, access.ty.scalar, bits))
    }

    /// The address of each lane, if it is active.
    fn locate(&mut self, access: &Access, purpose: Use) -> Result<Vec<Option<u64>>, Fault> {
        let mask = access.mask.as_ref().map_or(Ok(Value::Scalar(1)), |mask| self.evaluate(mask))?;
        // Consecutive lanes start where the subscripts say, which a mask frees unless lane 0 is active in that element.
        let names_active_lane = mask.lane(0) != 0 && (0..access.view.element_bytes).contains(&access.offset);
        let bounds = if access.mask.is_none() || names_active_lane { Bounds::Checked } else { Bounds::Free };
        let first = (!access.is_gather()).then(|| self.element(access, 0, bounds)).transpose()?;
        let mut addresses = vec![None; self.lanes(access.ty)];
        for lane in (0..addresses.len()).filter(|lane| mask.lane(*lane) != 0) {
            let address = match first {
                Some(first) => first.wrapping_add(lane as u64 * access.ty.scalar.bytes() as u64),
                None => self.element(access, lane, Bounds::Checked)?,
            };
            self.touch(address, purpose)?;
            addresses[lane] = Some(address);
        }
        Ok(addresses)
    }

    /// The address that one lane of the subscripts names.
    fn element(&mut self, access: &Access, lane: usize, bounds: Bounds) -> Result<u64, Fault> {
        let mut address = self.integer(&access.view.base)?.wrapping_add(access.offset);
        for (dimension, (dim, subscript)) in access.view.dims.iter().zip(&access.subscripts).enumerate() {
            let (value, lower) = (self.exact(subscript, lane)?, self.integer(&dim.lower)?);
            let extent = dim.extent.as_ref().map(|extent| self.integer(extent)).transpose()?;
            let position = value.wrapping_sub(lower);
            if bounds == Bounds::Checked && (value < lower || extent.is_some_and(|extent| position >= extent)) {
                return Err(Fault::Subscript { dimension: dimension + 1, value, lower, extent });
            }
            address = address.wrapping_add(position.wrapping_mul(self.integer(&dim.stride)?));
        }
        Ok(address as u64)
    }

    fn touch(&mut self, address: u64, purpose: Use) -> Result<(), Fault> {
        self.footprints.iter_mut().try_for_each(|footprint| footprint.touch(address, purpose))
    }
}

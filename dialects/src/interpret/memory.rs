//! Memory as separate blocks that lie far apart, so that a stray address belongs to none.

use std::ops::Range;

use super::Fault;
use super::value::JUNK;
use crate::loops::Scalar;

/// The upper bits of an address number its block, and the lower ones hold the offset plus `MIDDLE`.
const BLOCK_SHIFT: u32 = 36;
const MIDDLE: u64 = 1 << (BLOCK_SHIFT - 1);
const MAX_BLOCK_BYTES: u64 = 1 << 30;

#[derive(Debug, Default)]
pub struct Memory {
    /// A number is never used again, so a stale address always traps.
    blocks: Vec<Option<Box<[u8]>>>,
}

impl Memory {
    /// The address of a new block of undefined content.
    pub fn allocate(&mut self, bytes: u64) -> Result<u64, Fault> {
        if bytes > MAX_BLOCK_BYTES {
            return Err(Fault::BrokenRule("a size is negative or enormous"));
        }
        self.blocks.push(Some(vec![JUNK as u8; bytes as usize].into()));
        Ok(((self.blocks.len() as u64) << BLOCK_SHIFT) + MIDDLE)
    }

    /// Ends the life of the block that starts at `address`, and gives its content.
    pub fn free(&mut self, address: u64) -> Result<Box<[u8]>, Fault> {
        match self.locate(address, 0)? {
            (block, Range { start: 0, .. }) => self.blocks[block].take().ok_or(Fault::NoStorage),
            _ => Err(Fault::BrokenRule("the address freed is not the start of a block")),
        }
    }

    pub fn bytes(&self, address: u64, bytes: u64) -> Result<&[u8], Fault> {
        let (block, range) = self.locate(address, bytes)?;
        Ok(&self.blocks[block].as_ref().ok_or(Fault::NoStorage)?[range])
    }

    pub fn bytes_mut(&mut self, address: u64, bytes: u64) -> Result<&mut [u8], Fault> {
        let (block, range) = self.locate(address, bytes)?;
        Ok(&mut self.blocks[block].as_mut().ok_or(Fault::NoStorage)?[range])
    }

    pub fn load(&self, address: u64, scalar: Scalar) -> Result<u64, Fault> {
        let bits = match *self.bytes(address, scalar.bytes() as u64)? {
            [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
            ref bytes => bytes.iter().rfold(0, |bits, byte| bits << 8 | u64::from(*byte)),
        };
        Ok(super::lane::normalize(scalar, bits))
    }

    pub fn store(&mut self, address: u64, scalar: Scalar, bits: u64) -> Result<(), Fault> {
        let bytes = self.bytes_mut(address, scalar.bytes() as u64)?;
        bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
        Ok(())
    }

    /// The two ranges may overlap, and need not exist if they are empty.
    pub fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Fault> {
        if bytes > 0 {
            let content = self.bytes(from, bytes)?.to_vec();
            self.bytes_mut(to, bytes)?.copy_from_slice(&content);
        }
        Ok(())
    }

    fn locate(&self, address: u64, bytes: u64) -> Result<(usize, Range<usize>), Fault> {
        let block = ((address >> BLOCK_SHIFT) as usize).wrapping_sub(1);
        let Some(Some(content)) = self.blocks.get(block) else { return Err(Fault::NoStorage) };
        let offset = (address % (2 * MIDDLE)) as i64 - MIDDLE as i64;
        let block_bytes = content.len() as u64;
        if offset < 0 || bytes.saturating_add(offset as u64) > block_bytes {
            return Err(Fault::Address { offset, bytes, block_bytes });
        }
        Ok((block, offset as usize..offset as usize + bytes as usize))
    }
}

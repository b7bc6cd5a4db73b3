//! Prices what `work` counts: how long each feature of a loop keeps each unit of the processor busy.

use fhoist_dialects::loops::{Scalar, Type};

use super::{LINE_BYTES, Machine, Masking};

/// Real loops keep the vector units this busy at best.
const SUSTAINED: f64 = 0.875;
/// The same for divisions and gathers, which stall the ports that they share.
const SLOW_SUSTAINED: f64 = 0.8;
/// No loop keeps its busiest unit perfectly fed: this share of every unit's time is added to it.
const INTERFERENCE: f64 = 0.1;
/// A lane that is loaded on its own: its subscript is taken out of a register, and its value put into one.
const LANE_CYCLES: f64 = 2.0;
const SCATTER_OVER_GATHER: f64 = 2.0;
/// The expected cost of a branch on the data: a misprediction now and then.
pub const BRANCH_CYCLES: f64 = 3.0;
/// Scalar stores to one cache line are often merged.
const SCALAR_STORE: f64 = 0.75;
/// A vector store takes this many times as long as a plain one at least, with AVX's masks and the tests around it.
const LEAST_MASKED_STORE: f64 = 3.0;
/// Any 512-bit code lowers the clock by this share of what busy multipliers do.
const LEAST_CLOCK_SHARE: f64 = 0.15;

/// One instruction, on one register of the type.
#[derive(Clone, Copy)]
pub enum Feature {
    /// Scalar integer work.
    Bookkeeping,
    Operation(Type),
    Multiplication(Type),
    Division(Type),
    SquareRoot(Type),
    IntegerDivision,
    Load {
        ty: Type,
        is_aligned: bool,
    },
    Store {
        ty: Type,
        is_aligned: bool,
        is_masked: bool,
    },
    /// One lane of a gather or a scatter.
    Lane {
        ty: Type,
        writes: bool,
    },
    /// A value that the loop does not change, and for which it has no register.
    Reread,
    /// A value that the loop changes goes to the stack, or comes back.
    Spill,
    Reload,
}

/// The cycles for which one iteration keeps each kind of unit busy.
#[derive(Default)]
pub struct Work {
    pub instructions: f64,
    arithmetic: f64,
    multipliers: f64,
    loads: f64,
    stores: f64,
    divider: f64,
    /// What overlaps with nothing: inner loops, calls and mispredictions.
    pub serial: f64,
    uses_widest: bool,
}

impl Work {
    pub fn cycles(&self, machine: &Machine) -> f64 {
        let issue = self.instructions * machine.processor.issue;
        let divider = self.divider / SLOW_SUSTAINED;
        let units = [issue, self.arithmetic, self.multipliers, self.loads, self.stores, divider];
        units.iter().copied().fold(0.0, f64::max) + INTERFERENCE * units.iter().sum::<f64>() + self.serial
    }

    /// The time of an iteration that also waits this long for its own results, in cycles of the usual clock.
    pub fn cycles_with_latency(&self, latency: f64, machine: &Machine) -> f64 {
        let busy = self.cycles(machine);
        let cycles = busy.max(latency + INTERFERENCE * busy);
        let share = if self.uses_widest { (self.multipliers / cycles).max(LEAST_CLOCK_SHARE) } else { 0.0 };
        cycles / (1.0 - share * (1.0 - machine.processor.wide_clock))
    }

    pub fn add(&mut self, count: f64, feature: Feature, machine: &Machine) {
        let table = machine.processor;
        let divide = |ty: Type| match ty.scalar {
            Scalar::F32 => table.divide_single[machine.width(ty)],
            _ => table.divide_double[machine.width(ty)],
        };
        // The chance that an access lies in two cache lines grows with its size.
        let access = |ty: Type, is_aligned: bool, whole: f64, split: f64| {
            let bytes = if is_aligned || !ty.is_vector() { 0 } else { ty.bytes().min(machine.vector_bytes) };
            let split = if machine.width(ty) == machine.widest() { split } else { split.min(2.0 * whole) };
            whole + (split - whole) * bytes as f64 / LINE_BYTES as f64
        };
        self.instructions += count;
        match feature {
            Feature::Bookkeeping => {}
            Feature::Operation(ty) | Feature::Multiplication(ty) => {
                let width = machine.width(ty);
                self.uses_widest |= width == 2;
                self.arithmetic += count * table.operation[width] / SUSTAINED;
                if matches!(feature, Feature::Multiplication(_)) {
                    self.multipliers += count * table.multiplication[width];
                }
            }
            Feature::Division(ty) => self.divider += count * divide(ty),
            Feature::SquareRoot(ty) => self.divider += count * divide(ty) * table.root_over_divide,
            Feature::IntegerDivision => self.divider += count * table.divide_integer,
            Feature::Load { ty, is_aligned } => {
                self.loads += count * access(ty, is_aligned, table.load[machine.width(ty)], table.split_load);
            }
            Feature::Store { ty, is_aligned, is_masked } => {
                let plain = access(ty, is_aligned, table.store[machine.width(ty)], table.split_store);
                self.stores += count
                    * match machine.masking {
                        Masking::Slow if is_masked => table.masked_store.max(LEAST_MASKED_STORE * plain),
                        _ if ty.is_vector() => plain,
                        _ => SCALAR_STORE * plain,
                    };
            }
            Feature::Lane { ty, writes } => {
                let gathers = machine.has_fast_gather() || machine.gathers_sixteen() && ty.lanes.count >= 16;
                let cycles = if gathers { machine.gathered_lane(ty.scalar) / SLOW_SUSTAINED } else { LANE_CYCLES };
                match writes {
                    true => self.stores += count * cycles * SCATTER_OVER_GATHER,
                    false => self.loads += count * cycles,
                }
            }
            Feature::Reread => self.loads += count * table.load[machine.widest()],
            Feature::Reload => self.loads += count * table.split_load,
            Feature::Spill => self.stores += count * table.split_store,
        }
    }
}

//! The time that a nest takes when its data is in the first cache: each loop is as slow as its busiest unit or its
//! longest recurrence. Values that a loop does not change, and repeated ones, are counted as LLVM will leave them.

use fhoist_dialects::loops::{
    Access, Expr, ExprKind, Locals, Loop, Op, Reduction, Scalar, Stmt, StmtKind, Storage, Type, any_stmt, visit_stmts,
};
use rustc_hash::FxHashSet;

use super::latency::{fused_parts, latency};
use super::pressure::most_live;
use super::trips::UNKNOWN_TRIPS;
use super::units::{BRANCH_CYCLES, Feature, Work};
use super::{Machine, Masking, Trips};
use crate::analysis::effects::assigned_in;
use crate::analysis::failure::is_failure;
use crate::analysis::liveness::{Vars, exposed};
use crate::analysis::place::{Family, Place};
use crate::analysis::poly::Poly;
use crate::analysis::shape::{constant_length, has_loop, has_unit_step};
use crate::math::{keeps_to_libm, operations};
use crate::{Floats, MathLibrary};

/// The cost of entering a loop, beside that of setting up its addresses.
const ENTRY_CYCLES: f64 = 3.0;
/// Entries and remainders are weighed as they are in a loop of this length, since rows are often this short.
const SHORT_ROW: f64 = 48.0;
const MATH_CALL_CYCLES: f64 = 12.0;
/// Around the calls for the lanes of a vector, registers are saved and the vector work has nothing to overlap with.
const LANE_CALLS_CYCLES: f64 = 50.0;
/// A shorter pass of a long vector loop takes this long if its code lies badly (`triad`), so it is better made wider.
const LEAST_PASS_CYCLES: f64 = 3.0;
const LONG_ROW: f64 = 1000.0;
/// Beyond this share of the registers, values that an outer loop hands to an inner one go through the stack, and each
/// costs an iteration this much (`matrix_product` with two jams around its vectors).
const RENEWED_SHARE: f64 = 0.5;
const RENEWED_SPILL_CYCLES: f64 = 0.25;
const WHILE_TRIPS: f64 = 8.0;

pub fn compute_cycles(nest: &[Stmt], locals: &Locals, machine: &Machine, floats: Floats, trips: &Trips) -> f64 {
    let fuses = floats.contract && machine.has_fma;
    let library = floats.library;
    let mut counter = Counter { frames: vec![Frame::default()], locals, machine, trips, fuses, library, weight: 1.0 };
    counter.block(nest);
    counter.frames[0].work.cycles(machine)
}

/// The operations beyond one that fill a register from a small table. Only AVX-512 permutes a whole one at once.
fn gathering(machine: &Machine, ty: Type) -> f64 {
    if machine.vector_bytes > 32 { 0.0 } else { f64::from(ty.lanes.count.min(4) - 1) }
}

/// One open loop.
#[derive(Default)]
struct Frame {
    changing: Vars,
    work: Work,
    computed: FxHashSet<Expr>,
    loaded: FxHashSet<(Place, Type)>,
    stored: FxHashSet<Place>,
    rows: FxHashSet<Family>,
    /// The values from outside that it keeps in vector registers.
    invariants: FxHashSet<Expr>,
    /// How many of them change in a loop around this one.
    renewed: f64,
}

struct Counter<'a> {
    frames: Vec<Frame>,
    locals: &'a Locals,
    machine: &'a Machine,
    trips: &'a Trips,
    fuses: bool,
    library: MathLibrary,
    /// The chance that the code being counted runs in an iteration of the innermost open loop.
    weight: f64,
}

impl Counter<'_> {
    fn depth(&self) -> usize {
        self.frames.len() - 1
    }

    fn innermost(&mut self) -> &mut Frame {
        let depth = self.depth();
        &mut self.frames[depth]
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Assign(var, value) => {
                    let is_constant = matches!(value.kind(), ExprKind::Int(_) | ExprKind::Real(_))
                        || value.as_op().is_some_and(|(op, _)| *op == Op::Splat);
                    // A constant is most likely the start of something that goes on to change.
                    if self.value(value) == self.depth() || is_constant {
                        self.innermost().changing.insert(*var);
                    } else {
                        self.innermost().changing.remove(var);
                    }
                }
                StmtKind::Store(access, value) => {
                    self.value(value);
                    self.address(access);
                    self.access(access, true, self.depth());
                }
                StmtKind::If { condition, then, otherwise } => self.conditional(condition, [then, otherwise]),
                StmtKind::Loop(inner) => self.counted_loop(inner),
                StmtKind::While { head, body, .. } => {
                    let (iteration, _) = self.iteration(&[head.as_slice(), body].concat(), None, WHILE_TRIPS);
                    self.innermost().work.serial += self.weight * (iteration * WHILE_TRIPS + 4.0 * BRANCH_CYCLES);
                }
                _ => {}
            }
        }
    }

    fn conditional(&mut self, condition: &Expr, arms: [&Vec<Stmt>; 2]) {
        let (is_changing, outer) = (self.value(condition) == self.depth(), self.weight);
        if let Some(failure) = arms.iter().position(|arm| is_failure(arm)) {
            return self.block(arms[1 - failure]);
        }
        let guards_loop = arms.iter().any(|arm| has_loop(arm));
        let tests_lanes = condition.any(&mut |part| matches!(part.as_op(), Some((Op::Reduce(_), _))));
        if is_changing && !guards_loop {
            self.innermost().work.serial += outer * if tests_lanes { 1.0 } else { BRANCH_CYCLES };
        }
        self.weight *= if guards_loop || tests_lanes { 1.0 } else { 0.6 };
        arms.into_iter().for_each(|arm| self.block(arm));
        self.weight = outer;
    }

    fn counted_loop(&mut self, inner: &Loop) {
        let length = self.trips.length(inner);
        let step =
            Poly::of(&inner.step).terms().first().map_or(inner.step.as_int().unwrap_or(1) as f64, |term| term.1 as f64);
        let is_scaled = inner.step.any(&mut |part| matches!(part.as_op(), Some((Op::VScale, _))));
        let step = if is_scaled { step * self.machine.vscale() } else { step };
        let (iteration, rows) = self.iteration(&inner.body, Some(inner), (length / step).ceil());
        let calls = inner.hints.scheduled
            && any_stmt(
                &inner.body,
                &mut |stmt| matches!(&stmt.kind, StmtKind::Store(_, value) if !value.ty().is_vector() && matches!(value.as_op(), Some((Op::Math(_), _)))),
            );
        let entry = ENTRY_CYCLES + rows + if calls { LANE_CALLS_CYCLES } else { 0.0 };
        let is_strips =
            step > 1.0 && inner.body.iter().filter_map(Stmt::as_loop).any(|part| part.start == inner.index());
        let cycles = if is_strips {
            iteration * length / step
        } else if constant_length(inner).is_some() {
            iteration * (length / step).ceil() + entry
        } else {
            // What is left after the last whole step runs in a slower form.
            let is_short_sum = length <= UNKNOWN_TRIPS
                && !has_loop(&inner.body)
                && !assigned_in(&inner.body).is_disjoint(&exposed(&inner.body));
            let share = if is_short_sum { 1.0 } else { 0.3 };
            let remainder = if step > 1.0 { share * iteration } else { 0.0 };
            iteration * (length / step).max(1.0) + (entry + remainder) * (length / SHORT_ROW).max(1.0)
        };
        self.innermost().work.serial += self.weight * cycles;
    }

    /// The cycles of one iteration, and the number of rows that it walks.
    fn iteration(&mut self, body: &[Stmt], header: Option<&Loop>, trips: f64) -> (f64, f64) {
        let mut changing = assigned_in(body);
        let carried: Vec<_> =
            exposed(body).into_iter().filter(|var| changing.contains(var)).map(|var| self.locals[var].ty).collect();
        changing.extend(header.map(|inner| inner.counter));
        let mut stored = FxHashSet::default();
        visit_stmts(body, &mut |stmt| {
            if let StmtKind::Store(access, _) = &stmt.kind {
                stored.insert(Place::of(access));
            }
        });
        self.frames.push(Frame { changing, stored, ..Frame::default() });
        let outer = std::mem::replace(&mut self.weight, 1.0);
        self.block(body);
        self.weight = outer;
        let Frame { mut work, rows, invariants, renewed, .. } = self.frames.pop().unwrap_or_default();
        work.add(2.0, Feature::Bookkeeping, self.machine);
        work.add((rows.len() as f64 - self.machine.address_registers).max(0.0), Feature::Reread, self.machine);
        if has_loop(body) {
            return (work.cycles(self.machine), 0.0);
        }
        self.add_spills(&mut work, &carried, &invariants);
        let crowd = (most_live(body, self.locals, self.machine) - self.machine.vector_registers).max(0.0);
        work.serial += RENEWED_SPILL_CYCLES * (renewed - RENEWED_SHARE * self.machine.vector_registers).max(0.0);
        // What does not fit goes to the stack and back more than once (`kalman_update` with AVX2).
        work.add(4.0 * crowd, Feature::Reload, self.machine);
        work.add(2.0 * crowd, Feature::Spill, self.machine);
        let is_long_vector_loop =
            header.is_some_and(|inner| !has_unit_step(inner) && self.trips.length(inner) >= LONG_ROW);
        let least = if is_long_vector_loop { LEAST_PASS_CYCLES } else { 1.0 };
        let overlap = (trips * work.instructions / self.machine.window()).clamp(0.25, 1.0);
        let chains = latency(body, self.machine, self.fuses);
        let latency =
            (chains.recurrence * overlap).max(chains.path * (work.instructions / self.machine.window()).min(1.0));
        (work.cycles_with_latency(latency, self.machine).max(least), rows.len() as f64)
    }

    fn add_spills(&self, work: &mut Work, carried: &[Type], invariants: &FxHashSet<Expr>) {
        let in_vector_file = |ty: &&Type| ty.scalar != Scalar::Bool && (ty.is_vector() || ty.scalar.is_real());
        let sizes: Vec<_> = carried.iter().filter(in_vector_file).map(|ty| self.machine.registers(*ty)).collect();
        let temporaries = 1.0 + sizes.iter().copied().fold(1.0, f64::max).min(sizes.len() as f64).max(1.0);
        let spare = self.machine.vector_registers - temporaries - sizes.iter().sum::<f64>();
        work.add((-spare).max(0.0), Feature::Reload, self.machine);
        work.add((-spare).max(0.0), Feature::Spill, self.machine);
        // The next iteration waits for what this one spills, however idle the other units are.
        work.serial += (-spare).max(0.0);
        let kept: f64 = invariants.iter().map(|value| self.machine.registers(value.ty())).sum();
        work.add((kept - spare.max(0.0)).max(0.0), Feature::Reread, self.machine);
    }

    /// Counts the expression, and returns the depth of the innermost loop in which it changes.
    fn value(&mut self, expr: &Expr) -> usize {
        match expr.kind() {
            ExprKind::Var(var) => self.frames.iter().rposition(|frame| frame.changing.contains(var)).unwrap_or(0),
            ExprKind::Load(access) => {
                let is_stored = self.innermost().stored.contains(&Place::of(access));
                let depth = self.address(access).max(if is_stored { self.depth() } else { 0 });
                if self.frames[depth].loaded.insert((Place::of(access), access.ty)) {
                    self.access(access, false, depth);
                }
                depth
            }
            ExprKind::Op(op, operands) => {
                let fused = fused_parts(expr).filter(|_| self.fuses);
                let inputs: Vec<_> = fused.map_or_else(
                    || operands.iter().collect(),
                    |(factors, addend)| factors.iter().chain([addend]).collect(),
                );
                let depths: Vec<_> = inputs.iter().map(|input| self.value(input)).collect();
                let depth = depths.iter().copied().max().unwrap_or(0);
                for (input, own) in
                    inputs.iter().zip(depths).filter(|(input, own)| *own < depth && input.scalar().is_real())
                {
                    let shared = if let Some((Op::Splat, [scalar])) = input.as_op() { scalar } else { input };
                    if self.frames[depth].invariants.insert(shared.clone()) && own > 0 {
                        self.frames[depth].renewed += 1.0;
                    }
                }
                if self.frames[depth].computed.insert(expr.clone()) {
                    self.operation(if fused.is_some() { &Op::Mul } else { op }, expr.ty(), operands, depth);
                }
                depth
            }
            _ => 0,
        }
    }

    /// Sums and products in subscripts become the increments of pointers, and cost nothing.
    fn address(&mut self, access: &Access) -> usize {
        let polys: Vec<_> = access.subscripts.iter().map(Poly::of).collect();
        let parts = polys.iter().flat_map(Poly::unknowns).chain(&access.mask).chain([&access.view.base]);
        parts.map(|part| self.value(part)).max().unwrap_or(0)
    }

    fn weight_at(&self, depth: usize) -> f64 {
        if depth == self.depth() { self.weight } else { 1.0 }
    }

    fn access(&mut self, access: &Access, writes: bool, depth: usize) {
        let (machine, weight, ty) = (self.machine, self.weight_at(depth), access.ty);
        let is_aligned = matches!(self.locals[access.object()].storage, Storage::Scratch | Storage::Stack { .. });
        let (frame, lanes, is_masked) = (&mut self.frames[depth], machine.lane_count(ty), access.mask.is_some());
        frame.rows.insert(Place::of(access).family);
        if is_masked && machine.masking == Masking::None {
            frame.work.serial += weight * lanes * BRANCH_CYCLES;
        }
        let (count, feature) = match (access.is_gather(), writes) {
            (true, _) => (lanes, Feature::Lane { ty, writes }),
            (false, true) => (machine.registers(ty), Feature::Store { ty, is_aligned, is_masked }),
            (false, false) => (machine.registers(ty), Feature::Load { ty, is_aligned }),
        };
        frame.work.add(weight * count, feature, machine);
    }

    fn operation(&mut self, op: &Op, ty: Type, operands: &[Expr], depth: usize) {
        let (machine, weight) = (self.machine, self.weight_at(depth));
        let widest = operands.iter().map(Expr::ty).chain([ty]).max_by_key(|ty| ty.bytes()).unwrap_or(ty);
        let registers =
            operands.iter().map(|operand| machine.registers(operand.ty())).fold(machine.registers(ty), f64::max);
        let work = &mut self.frames[depth].work;
        let mut add = |count: f64, feature| work.add(weight * count, feature, machine);
        match op {
            Op::Div | Op::Rem | Op::Modulo if ty.scalar.is_integer() && !is_constant(&operands[1]) => {
                add(machine.lane_count(ty), Feature::IntegerDivision);
            }
            Op::Div if ty.scalar.is_real() => add(registers, Feature::Division(ty)),
            Op::Sqrt => add(registers, Feature::SquareRoot(ty)),
            Op::Math(function) => {
                match operations(*function, ty.scalar, self.fuses).filter(|_| !keeps_to_libm(*function, self.library)) {
                    Some(counts) => {
                        let others = counts.total() - counts.multiplications + counts.lookups * gathering(machine, ty);
                        add(registers * others, Feature::Operation(ty));
                        add(registers * counts.multiplications, Feature::Multiplication(ty));
                        add(registers * counts.divisions, Feature::Division(ty));
                    }
                    None => work.serial += weight * registers * MATH_CALL_CYCLES,
                }
            }
            _ => match special_operations(op, ty, operands, registers, machine) {
                Some(count) => add(count, Feature::Operation(widest)),
                None if !ty.is_vector() && !ty.scalar.is_real() => add(registers, Feature::Bookkeeping),
                None if *op == Op::Mul => add(registers, Feature::Multiplication(ty)),
                None => add(registers, Feature::Operation(widest)),
            },
        }
    }
}

/// Whether all lanes hold the same known integer.
fn is_constant(value: &Expr) -> bool {
    value.as_int().is_some() || value.as_op().is_some_and(|(_, operands)| operands[0].as_int().is_some())
}

/// The instructions of an operation that is not one for each register.
fn special_operations(op: &Op, ty: Type, operands: &[Expr], registers: f64, machine: &Machine) -> Option<f64> {
    let lanes = machine.lane_count(ty);
    let takes_whole_registers = |picked: &[_]| {
        picked.windows(2).all(|pair| pair[1] == pair[0] + 1) && machine.registers(operands[0].ty()) > 1.0
    };
    let converts_long_integers = || {
        [ty.scalar, operands[0].scalar()].contains(&Scalar::I64)
            && ty.scalar.is_real() != operands[0].scalar().is_real()
    };
    Some(match op {
        Op::Fence | Op::Iota | Op::VScale | Op::Bitcast => 0.0,
        Op::Splat => f64::from(operands[0].as_load().is_none()),
        Op::Div | Op::Rem | Op::Modulo if ty.scalar == Scalar::I64 => registers * 2.0 * lanes.min(8.0),
        Op::Div | Op::Rem | Op::Modulo if ty.scalar.is_integer() => registers * 6.0,
        Op::Concat if i64::from(operands[0].ty().lanes.count) * ty.scalar.bytes() >= machine.vector_bytes => 0.0,
        Op::Concat => (operands.len() - 1) as f64,
        Op::Shuffle(picked) if takes_whole_registers(picked) => 0.0,
        Op::Even | Op::Odd | Op::Zip => machine.registers(ty),
        Op::Shuffle(_) | Op::Reverse => machine.shuffle_operations * (registers - 1.0).max(machine.registers(ty)),
        Op::Extract => 1.5,
        Op::Reduce(Reduction::Add) if ty.scalar.is_real() => 2.0 * machine.lane_count(operands[1].ty()),
        Op::Reduce(_) => registers + if ty.scalar == Scalar::Bool { 1.0 } else { 6.0 },
        Op::Convert if ty.is_vector() && machine.masking != Masking::Fast && converts_long_integers() => lanes * 3.0,
        _ => return None,
    })
}

//! DO constructs.

use fhoist_dialects::loops::{Claim, Hints, Loop};
use typed::{LoopControl, LoopRange};

use super::Jump;
use crate::build::code::id_of;
use crate::build::*;

/// The values of a DO variable, in terms of a counter that goes up by one. All are `i64`s.
struct Counting {
    counter: Expr,
    start: Expr,
    end: Expr,
    /// In the iteration that the counter stands for.
    value: Expr,
    /// After the last iteration.
    after: Expr,
}

fn is_wide(range: &LoopRange) -> bool {
    scalar_of(range.start.ty) == Scalar::I64
}

impl Builder<'_> {
    pub(super) fn do_construct(&mut self, looped: &typed::Loop) {
        let body = |b: &mut Self| {
            b.expect_jumps_to(Jump::Cycle(looped.id));
            b.block(&looped.body);
            b.land(Jump::Cycle(looped.id));
        };
        self.expect_jumps_to(Jump::Exit(looped.id));
        let claim = if looped.directives.ivdep { Claim::Lockstep } else { Claim::Nothing };
        match &looped.control {
            LoopControl::Counted(range) => self.counted_loop(range, claim, body),
            LoopControl::While(condition) => self.repeat_while(|b| b.number(condition), body),
            LoopControl::Forever => self.repeat_while(|_| Expr::bool(true), body),
            LoopControl::Concurrent { space, locality } => {
                let bounds = self.range_bounds(&space.ranges);
                // Iterations may meet at one element of an array that they reduce into.
                let reduces_array =
                    locality.reductions.iter().any(|(_, var)| self.file.program[*var].declared.rank() > 0);
                let claim = if reduces_array { Claim::Nothing } else { Claim::AnyOrder };
                self.index_nest(&space.ranges, &bounds, claim, |b| {
                    let active =
                        space.mask.as_ref().map_or(Expr::bool(true), |mask| b.scoped_value(|b| b.number(mask)));
                    b.when(&active, |b| {
                        locality.locals.iter().for_each(|&local| b.declare(local));
                        body(b);
                    });
                });
            }
        }
        self.land(Jump::Exit(looped.id));
    }

    /// The start, end and step of each range, as `i64`s.
    pub fn range_bounds(&mut self, ranges: &[LoopRange]) -> Vec<[Expr; 3]> {
        let mut pinned = |range: &LoopRange| {
            if let Some(share) = self.threads.shares.get(&range.counter) {
                return share.clone();
            }
            [("start", &range.start), ("end", &range.end), ("step", &range.step)]
                .map(|(name, bound)| self.pinned_index(name, bound))
        };
        ranges.iter().map(&mut pinned).collect()
    }

    fn close_loop(&mut self, range: &LoopRange, counting: &Counting, claim: Claim, body: Vec<Stmt>) {
        let source_type = (counting.value == counting.counter).then(|| scalar_of(range.start.ty));
        let counter = id_of(&counting.counter);
        let inside = self.callee_locals.iter().rev().take_while(|(vars, _)| *vars > counter.0 as usize);
        self.code.locals.renewed.extend(inside.map(|(_, object)| (counter, *object)));
        let looped = Loop::new(counter, counting.start.clone(), counting.end.clone(), body);
        self.code.emit(StmtKind::Loop(Loop {
            hints: Hints { claim, source_type, is_wide: is_wide(range), ..Hints::default() },
            ..looped
        }));
    }

    pub fn counted_loop(&mut self, range: &LoopRange, claim: Claim, body: impl FnOnce(&mut Self)) {
        let bounds = self.range_bounds(std::slice::from_ref(range));
        let (counting, variable) = (self.code.counting(range, &bounds[0]), self.binding(range.counter).place);
        let assign = |b: &mut Self, value: &Expr| b.write(&variable, &value.convert(scalar_of(range.start.ty)).into());
        self.code.loops.variables.push(self.code.read(&variable).number());
        let (code, ()) = self.detached(|b| {
            assign(b, &counting.value);
            body(b);
        });
        self.code.loops.variables.pop();
        self.close_loop(range, &counting, claim, code);
        assign(self, &counting.after);
    }

    /// The loops of FORALL or DO CONCURRENT, with the first index innermost.
    pub fn index_nest(
        &mut self,
        ranges: &[LoopRange],
        bounds: &[[Expr; 3]],
        claim: Claim,
        body: impl FnOnce(&mut Self),
    ) {
        let countings: Vec<_> =
            ranges.iter().zip(bounds).map(|(range, bounds)| self.code.counting(range, bounds)).collect();
        let indices: Vec<_> = ranges.iter().map(|range| range.counter).collect();
        let (mut code, ()) = self.rebinding(&indices, |b| {
            for (range, counting) in ranges.iter().zip(&countings) {
                b.bind(range.counter, Place::Value(counting.value.convert(scalar_of(range.start.ty)).into()));
            }
            b.detached(body)
        });
        for (range, counting) in ranges.iter().zip(&countings) {
            code = self.detached(|b| b.close_loop(range, counting, claim, code)).0;
        }
        self.code.append(code);
    }
}

impl Code<'_> {
    fn counting(&mut self, range: &LoopRange, [first, last, step]: &[Expr; 3]) -> Counting {
        let counter = self.settled_variable(&self.file.program[range.counter].name, Scalar::I64);
        let negated = |value: &Expr| value.unary(Op::Neg);
        let (start, end, value, after) = match step.as_int() {
            Some(1) => {
                self.loops.counters.insert(id_of(&counter));
                (first.clone(), last.clone(), counter.clone(), first.max(&(last + 1)))
            }
            Some(-1) => {
                // The least integer, which MAXVAL gives for no elements, has no negative.
                let start = if is_wide(range) { first.max(&Expr::index(-i64::MAX)) } else { first.clone() };
                (negated(&start), negated(last), negated(&counter), first.min(&(last - 1)))
            }
            _ => {
                let trips = if is_wide(range) {
                    self.wide_trip_count(first, last, step)
                } else {
                    self.trip_count(first, last, step)
                };
                let trips = self.pin_as("trips", &trips);
                (Expr::index(0), &trips - 1, first + &counter * step, first + trips * step)
            }
        };
        Counting { counter, start, end, value, after }
    }

    /// The distance between the bounds may need all 64 bits, so it is halved before the signed division.
    fn wide_trip_count(&mut self, first: &Expr, last: &Expr, step: &Expr) -> Expr {
        let upward = step.compare(Gt, &Expr::index(0));
        let (low, high, step) = (upward.select(first, last), upward.select(last, first), step.unary(Op::Abs));
        if let Some(distance @ 0..) = self.difference(&high, &low).as_int() {
            return low.compare(Le, &high).select(&(Expr::index(distance) / step + 1), &Expr::index(0));
        }
        let distance = self.pin(&(&high - &low));
        let even = self.pin(&(distance.binary(Op::ShiftRightLogical, &Expr::index(1)) / &step * 2));
        let odd = (distance - &even * &step - &step).compare(Ge, &Expr::index(0));
        low.compare(Le, &high).select(&(even + odd.convert(Scalar::I64) + 1), &Expr::index(0))
    }
}

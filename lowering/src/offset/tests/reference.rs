//! Random array references in loop nests, with the addresses that the textbook formula gives them.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Dim, Expr, Lanes, Loop, Module, Op, Scalar, Stmt, StmtKind, View};
use proptest::prelude::*;
use proptest::sample::select;

use crate::testing::{Draft, stmt};

pub(super) const BASE: i128 = 1 << 56;
const LANES: Lanes = Lanes::fixed(4);

#[derive(Clone, Debug)]
pub(super) struct Reference {
    loops: Vec<Counter>,
    dims: Vec<Dimension>,
    component: i64,
    /// If so, the access is masked and its subscripts lie this far out of bounds.
    strays: Option<i64>,
}

#[derive(Clone, Copy, Debug)]
struct Counter {
    kind: Scalar,
    start: Given,
    step: i64,
    trips: i64,
}

/// The subscript `shift + counter·factor + lane·spacing`, and the dimension that it indexes.
#[derive(Clone, Copy, Debug)]
struct Dimension {
    counter: Option<usize>,
    kind: Scalar,
    shift: Given,
    factor: Given,
    spacing: Option<Given>,
    spelling: Spelling,
    /// How far the lower bound lies below the least subscript.
    slack: Given,
    stride: Given,
}

#[derive(Clone, Copy, Debug)]
enum Spelling {
    Section,
    Negated,
    /// The shift is a variable whose own computation wraps around, which is no part of the subscript.
    AfterWrapping,
}

/// A number, which the compiler knows or gets as an argument.
#[derive(Clone, Copy, Debug)]
struct Given {
    value: i64,
    is_known: bool,
}

fn given(values: impl Strategy<Value = i64>) -> impl Strategy<Value = Given> {
    (values, any::<bool>()).prop_map(|(value, is_known)| Given { value, is_known })
}

fn extreme() -> impl Strategy<Value = i64> {
    let centres = [0, 0, 0, 0, 0, 120, 1 << 31, -(1 << 31), 1 << 59, 1 << 62, -(1 << 62), i64::MAX, i64::MIN];
    (select(centres.to_vec()), -8..8i64).prop_map(|(centre, distance)| centre.saturating_add(distance))
}

fn kind() -> impl Strategy<Value = Scalar> {
    select(&[Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I32, Scalar::I64, Scalar::I64])
}

pub(super) fn reference() -> impl Strategy<Value = Reference> {
    let counter = (kind(), given(extreme()), 1..4i64, prop_oneof![1 => Just(0), 15 => 1..3i64])
        .prop_map(|(kind, start, step, trips)| Counter { kind, start, step, trips });
    let spellings = select(&[Spelling::Section, Spelling::Negated, Spelling::AfterWrapping]);
    let subscript =
        (kind(), given(extreme()), given(-2..4i64), prop::option::weighted(0.15, given(-1..3i64)), spellings);
    let slack = given(select(&[0, 0, 1, 5, 1 << 20, 1 << 33]));
    let stride = given(select(&[8, 8, 4, 1, 12, -8, -24, 0, 800, 1 << 20, -(1 << 20)]));
    let dimension = (prop::option::weighted(0.8, 0..3usize), subscript, slack, stride).prop_map(
        |(counter, (kind, shift, factor, spacing, spelling), slack, stride)| Dimension {
            counter,
            kind,
            shift,
            factor,
            spacing,
            spelling,
            slack,
            stride,
        },
    );
    let (loops, dims) = (prop::collection::vec(counter, 3), prop::collection::vec(dimension, 1..5));
    (loops, dims, select(&[0, 0, 4]), prop::option::weighted(0.2, extreme()))
        .prop_map(|(loops, dims, component, strays)| Reference { loops, dims, component, strays }.conforming())
}

fn fits(value: i128, kind: Scalar) -> bool {
    i128::from(kind.wrap(value as i64)) == value
}

impl Counter {
    fn values(&self) -> impl Iterator<Item = i128> + use<> {
        let Self { start, step, .. } = *self;
        (0..self.trips).map(move |trip| i128::from(start.value) + i128::from(trip * step))
    }
}

impl Dimension {
    /// Every value that computing the subscript passes through; the last is the subscript.
    fn partial_values(&self, counters: &[i128], lane: i128) -> [i128; 5] {
        let counter = self.counter.map_or(1, |index| counters[index]);
        let product = counter * i128::from(self.factor.value);
        let scalar = i128::from(self.shift.value) + product;
        [counter, product, -product, scalar, scalar + lane * self.spacing.map_or(0, |spacing| spacing.value.into())]
    }
}

impl Reference {
    /// Moves what does not fit its type to where it does, as Fortran requires of a program.
    fn conforming(mut self) -> Self {
        for counter in &mut self.loops {
            let largest = i64::MAX >> (64 - 8 * counter.kind.bytes());
            let room = counter.step * (counter.trips - 1).max(0);
            counter.start.value = counter.start.value.clamp(-largest, largest - room);
        }
        let repairs: [fn(&mut Dimension); 4] = [
            |dim| dim.factor.value = 1,
            |dim| dim.kind = Scalar::I64,
            |dim| dim.shift.value = 0,
            |dim| dim.counter = None,
        ];
        let points = self.points();
        for dim in &mut self.dims {
            dim.shift.value = dim.kind.wrap(dim.shift.value);
            for repair in repairs {
                let values = points.iter().flat_map(|(counters, lane)| dim.partial_values(counters, *lane));
                if !Vec::from_iter(values).into_iter().all(|value| fits(value, dim.kind)) {
                    repair(dim);
                }
            }
        }
        self
    }

    fn is_gather(&self) -> bool {
        self.dims.iter().any(|dim| dim.spacing.is_some())
    }

    /// The counters and the lane of each address, in order.
    fn points(&self) -> Vec<(Vec<i128>, i128)> {
        let nested = self.loops.iter().fold(vec![Vec::new()], |outer, counter| {
            outer
                .iter()
                .flat_map(|prefix| counter.values().map(move |value| [&prefix[..], &[value]].concat()))
                .collect()
        });
        let lanes = if self.is_gather() { LANES.count.into() } else { 1 };
        nested.into_iter().flat_map(|counters| (0..lanes).map(move |lane| (counters.clone(), lane))).collect()
    }

    fn lower(&self, dim: &Dimension) -> i64 {
        let subscripts = self.points().into_iter().map(|(counters, lane)| dim.partial_values(&counters, lane)[4]);
        let least = subscripts.min().unwrap_or(0) as i64;
        least.saturating_sub(dim.slack.value).wrapping_add(self.strays.unwrap_or(0))
    }

    /// The addresses by the textbook formula, and the range that the array covers.
    pub(super) fn expected(&self) -> (Vec<Option<i128>>, std::ops::RangeInclusive<i128>) {
        let distance = |dim: &Dimension, counters: &[i128], lane| {
            (dim.partial_values(counters, lane)[4] - i128::from(self.lower(dim))) * i128::from(dim.stride.value)
        };
        let points = self.points();
        let address = |(counters, lane): &(Vec<i128>, i128)| {
            let offset: i128 = self.dims.iter().map(|dim| distance(dim, counters, *lane)).sum();
            Some(((BASE + offset + i128::from(self.component)) as i64).into())
        };
        let reach = |dim| points.iter().map(move |(counters, lane)| distance(dim, counters, *lane));
        let below: i128 = self.dims.iter().map(|dim| reach(dim).fold(0, i128::min)).sum();
        let above: i128 = self.dims.iter().map(|dim| reach(dim).fold(0, i128::max)).sum();
        let object = if self.strays.is_some() { BASE..=BASE } else { BASE + below..=BASE + above + 8 };
        (points.iter().map(address).collect(), object)
    }

    /// A procedure that stores through the reference, and its arguments.
    pub(super) fn procedure(&self) -> (Module, Vec<i128>) {
        let mut writer = Writer::default();
        let base = writer.pass(BASE as i64, Scalar::Ptr);
        let mut loops: Vec<_> = self.loops.iter().map(|counter| writer.counted(counter)).collect();
        let counters: Vec<_> =
            loops.iter().zip(&self.loops).map(|(l, counter)| l.index().convert(counter.kind)).collect();
        let subscripts = self.dims.iter().map(|dim| writer.subscript(dim, &counters)).collect();
        let dims = self.dims.iter().map(|dim| writer.dim(self.lower(dim), dim)).collect();
        let view =
            Rc::new(View { object: writer.draft.object(), base, element_bytes: 8, dims, components: Vec::new() });
        let lanes = if self.is_gather() || self.strays.is_some() { LANES } else { Lanes::ONE };
        let mask = self.strays.map(|_| Expr::bool(false).splat(lanes));
        let access = Access { offset: self.component, mask, ..Access::new(view, subscripts, Scalar::I32.with(lanes)) };
        let mut nest = stmt(StmtKind::Store(access, Expr::number(Scalar::I32.with(lanes), 0)));
        while let Some(inner) = loops.pop() {
            nest = stmt(StmtKind::Loop(Loop { body: vec![nest], ..inner }));
        }
        writer.prologue.push(nest);
        (writer.draft.finish(writer.prologue), writer.arguments)
    }
}

#[derive(Default)]
struct Writer {
    draft: Draft,
    arguments: Vec<i128>,
    prologue: Vec<Stmt>,
}

impl Writer {
    fn pass(&mut self, value: i64, kind: Scalar) -> Expr {
        self.arguments.push(value.into());
        self.draft.parameter(kind)
    }

    fn give(&mut self, given: Given, kind: Scalar) -> Expr {
        if given.is_known { Expr::int(kind, given.value) } else { self.pass(given.value, kind) }
    }

    fn counted(&mut self, counter: &Counter) -> Loop {
        let start = self.give(counter.start, counter.kind).convert(Scalar::I64);
        let end = Expr::index(counter.values().last().map_or(counter.start.value - 1, |last| last as i64));
        let mut inner = Loop::new(self.draft.locals.new_var("i", Scalar::I64), start, end, Vec::new());
        (inner.step, inner.hints.source_type) = (Expr::index(counter.step), Some(counter.kind));
        inner
    }

    fn subscript(&mut self, dim: &Dimension, counters: &[Expr]) -> Expr {
        let counter = dim.counter.map_or(Expr::int(dim.kind, 1), |index| counters[index].convert(dim.kind));
        let product = counter * self.give(dim.factor, dim.kind);
        let scalar = match dim.spelling {
            Spelling::Section => self.give(dim.shift, dim.kind) + product,
            Spelling::Negated => self.give(dim.shift, dim.kind) - product.unary(Op::Neg),
            Spelling::AfterWrapping => product + self.wrapped(dim.shift.value, dim.kind),
        };
        let Some(spacing) = dim.spacing else { return scalar };
        let lanes = Expr::op(Op::Iota, dim.kind.with(LANES), []);
        scalar.splat(LANES) + lanes * self.give(spacing, dim.kind).splat(LANES)
    }

    fn wrapped(&mut self, value: i64, kind: Scalar) -> Expr {
        let (var, far) = (self.draft.locals.new_var("t", kind), i64::MAX >> (64 - 8 * kind.bytes()));
        let sum = self.pass(kind.wrap(value.wrapping_sub(far)), kind) + far;
        self.prologue.push(stmt(StmtKind::Assign(var, sum)));
        self.draft.locals.read(var)
    }

    fn dim(&mut self, lower: i64, dim: &Dimension) -> Dim {
        let kind = if fits(lower.into(), dim.kind) { dim.kind } else { Scalar::I64 };
        let lower = self.give(Given { value: lower, ..dim.slack }, kind).convert(Scalar::I64);
        Dim { lower, extent: Some(Expr::index(i64::MAX)), stride: self.give(dim.stride, Scalar::I64) }
    }
}

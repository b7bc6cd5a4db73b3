//! The variables and buffers that hold the lanes of one vector length.

use super::legality::Legal;
use super::ordered::Bundle;
use super::{lane_count, reduce};
use crate::transform::context::Context;
use fhoist_dialects::loops::{Expr, Lanes, Loop, ObjectId, Stmt, VarId, View};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Where the values of the lanes are kept, for one vector length.
pub(super) struct Registers {
    pub lanes: Lanes,
    /// As in `Shape`.
    pub realigns: bool,
    /// The vector for each varying variable.
    pub vectors: FxHashMap<VarId, VarId>,
    /// For a variable whose last assignment matters, the iteration in which each lane made it, counted from `start`.
    pub stamps: FxHashMap<VarId, VarId>,
    pub start: Expr,
    pub bundles: Vec<Bundle>,
    /// For each array that the lanes have copies of, a view with the lane and the part of the element in front.
    pub lane_arrays: FxHashMap<ObjectId, Rc<View>>,
}

impl Registers {
    /// The registers, and the statements that make them ready.
    pub fn new(
        outer: &Loop,
        legal: &Legal,
        lanes: Lanes,
        start: &Expr,
        span: Span,
        cx: &mut Context,
    ) -> (Self, Vec<Stmt>) {
        let mut varying = Vec::from_iter(legal.uniformity.varying.iter().copied());
        varying.sort();
        let widen = |var: VarId| {
            let original = cx.facts.locals[var].clone();
            (var, cx.new_var(&original.name, original.ty.scalar.with(lanes)))
        };
        let vectors = varying.into_iter().map(widen).collect();
        let mut registers = Self {
            lanes,
            realigns: false,
            vectors,
            stamps: FxHashMap::default(),
            start: start.clone(),
            bundles: Bundle::all(legal, lanes, cx),
            lane_arrays: FxHashMap::default(),
        };
        let mut setup = reduce::start(outer, legal, &mut registers, span, cx);
        for (view, scalar) in &legal.lane_arrays {
            let front = [lane_count(lanes), Expr::index(view.element_bytes / scalar.bytes())]
                .map(|extent| (Expr::index(0), extent));
            let own = view.dims.iter().filter_map(|dim| Some((dim.lower.clone(), dim.extent.clone()?)));
            let bounds: Vec<_> = front.into_iter().chain(own).collect();
            let bytes = bounds.iter().fold(Expr::index(scalar.bytes()), |bytes, (_, extent)| bytes * extent);
            let (object, reserve) = cx.new_scratch(&cx.facts.locals[view.object].name.clone(), bytes, span);
            setup.extend(reserve);
            registers
                .lane_arrays
                .insert(view.object, Rc::new(View::packed(object, Expr::address(object), scalar.bytes(), bounds)));
        }
        (registers, setup)
    }
}

//! What the search settles on, and its turning into code.

use super::bandwidth::Large;
use super::plan::Plan;
use super::sets::Crowded;
use super::{large, report};
use crate::analysis::liveness::Vars;
use crate::transform::context::Context;
use crate::transform::edit::branch;
use crate::{Pass, Remark};
use fhoist_dialects::loops::{Expr, Stmt, StmtKind};

/// Nests in their new order, each with its plan.
#[derive(Default)]
pub struct Choice {
    pub cycles: f64,
    pub is_forced: bool,
    pub reserves: Vec<Stmt>,
    /// What must hold for the parts to be right.
    pub tests: Vec<Expr>,
    pub parts: Vec<Part>,
    pub remarks: Vec<Remark>,
}

pub struct Part {
    pub nest: Vec<Stmt>,
    pub live_after: Vars,
    pub plan: Plan,
    pub large: Option<Large>,
    pub crowded: Option<Crowded>,
}

impl Part {
    fn realize(&self, cx: &mut Context) -> Vec<Stmt> {
        let span = self.nest[0].span;
        let usual = large::realize(self, span, cx);
        let Some(Crowded { condition, plan }) = &self.crowded else { return usual };
        let (without_lanes, _) = cx.quietly(|cx| plan.realize(&self.nest, &self.live_after, cx));
        cx.applied(Pass::Version, span, "columns that would share a set of the cache do not run in lanes");
        branch(condition.clone(), without_lanes, usual, span)
    }
}

impl Choice {
    pub fn is_vectorized(&self) -> bool {
        self.parts.iter().any(|part| !part.plan.vectors.is_empty())
    }

    pub fn has_outer_vector(&self) -> bool {
        self.parts.iter().any(|part| !part.plan.loops_in_vectors(&part.nest).is_empty())
    }

    pub fn in_one_version(mut self) -> Self {
        self.parts.iter_mut().for_each(|part| (part.large, part.crowded) = (None, None));
        self
    }

    pub fn apply(self, cx: &mut Context) -> Vec<Stmt> {
        cx.remarks.extend(self.remarks);
        let release = |reserve: &Stmt| {
            if let StmtKind::Reserve(object, _) = reserve.kind {
                Some(StmtKind::Release(object).at(reserve.span))
            } else {
                None
            }
        };
        let mut out = self.reserves.clone();
        for part in self.parts {
            part.nest.iter().for_each(|stmt| report::why_scalar(stmt, &part.live_after, &part.plan, cx));
            if cx.options.gives_all_reasons {
                report::why_no_more(&part, cx);
            }
            out.extend(part.realize(cx));
        }
        out.extend(self.reserves.iter().filter_map(release));
        out
    }
}

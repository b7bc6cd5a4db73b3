//! WHERE, as one loop nest if no element is read in another iteration than the one that stores it.

use fhoist_dialects::loops::{Access, Claim};
use fhoist_dialects::remark::Pass;

use super::common_extents;
use super::overlap::Footprint;
use super::sweep::Sweep;
use crate::build::call::ElementalCall;
use crate::build::expr::reads_elements;
use crate::build::*;

pub type Arms = [(Option<typed::Expr>, typed::Block)];

/// A statement of a WHERE construct, evaluated as far as it can be without a position.
enum Step {
    Assign { target: Array, value: Array },
    Call(ElementalCall),
    Where(Vec<(Array, Vec<Step>)>),
}

impl Step {
    fn shapes<'s>(&'s self, shapes: &mut Vec<&'s [Expr]>) {
        match self {
            Step::Assign { target, value } => shapes.extend([&target.extents[..], &value.extents]),
            Step::Call(_) => {}
            Step::Where(arms) => {
                for (mask, body) in arms {
                    shapes.push(&mask.extents);
                    body.iter().for_each(|step| step.shapes(shapes));
                }
            }
        }
    }
}

impl Builder<'_> {
    pub fn where_construct(&mut self, arms: &Arms) {
        let first_private = self.code.next_object();
        let (code, fits) = self.detached(|b| b.fused_where(arms, first_private));
        if fits && !self.file.options.always_copy {
            self.code.append(code);
            self.output.remarks.push(Remark::applied(
                Pass::InPlace,
                self.code.span,
                "runs as one loop nest, with no stored mask",
            ));
        } else {
            let message = "stores its masks, since one assignment may change what another element reads";
            self.output.remarks.push(Remark::declined(Pass::InPlace, self.code.span, message));
            self.staged_where(&Sweep::default(), arms, None);
        }
    }

    /// Returns whether what it built is right.
    fn fused_where(&mut self, arms: &Arms, first_private: ObjectId) -> bool {
        let mut later = Vec::new();
        let construct = self.prepare_where(arms, &mut later);
        let mut shapes = Vec::new();
        construct.shapes(&mut shapes);
        let extents = common_extents(shapes.iter().copied());
        shapes.iter().for_each(|shape| self.check_conformance(&extents, shape));
        let counters = self.code.counters(&extents);
        let (body, ()) = self.detached(|b| b.run_step(&construct, &counters));
        let footprint = Footprint::of(&body, &[]).counting(&counters);
        // What a statement evaluates once must not depend on the statements before it.
        let preparation = Footprint::of(&later[later.len().min(1)..].concat(), &[]);
        let fits = self.code.is_elementwise(&footprint, first_private)
            && footprint.written().all(|object| !self.code.can_read(&preparation, object));
        let is_plain = footprint.written().all(|object| self.code.is_shared(object, first_private));
        let regular = |store: &Access| !store.subscripts.iter().any(reads_elements);
        let claim = if is_plain && footprint.stores.iter().all(regular) { Claim::Disjoint } else { Claim::Nothing };
        self.code.enclose(&counters, claim, body);
        fits
    }

    /// `stages` gets the code that is run beforehand, split after each assignment.
    fn prepare_where(&mut self, arms: &Arms, stages: &mut Vec<Vec<Stmt>>) -> Step {
        let arm = |(mask, body): &(Option<typed::Expr>, typed::Block)| {
            let mask = self.recording(stages, |b| b.optional_condition(mask.as_ref(), true));
            (mask, body.iter().map(|stmt| self.prepare_step(stmt, stages)).collect())
        };
        Step::Where(arms.iter().map(arm).collect())
    }

    fn prepare_step(&mut self, stmt: &typed::Stmt, stages: &mut Vec<Vec<Stmt>>) -> Step {
        let step = match &stmt.kind {
            typed::StmtKind::Where(arms) => return self.prepare_where(arms, stages),
            typed::StmtKind::Assign(assignment) => self.recording(stages, |b| {
                let value = b.array(&assignment.value);
                Step::Assign { target: b.array(&assignment.target), value }
            }),
            typed::StmtKind::Call { call, .. } => self.recording(stages, |b| Step::Call(b.elemental_call(call))),
            _ => unreachable!("WHERE holds nothing else"),
        };
        stages.push(Vec::new());
        step
    }

    /// Adds a copy of what `build` emits to the last stage.
    fn recording<T>(&mut self, stages: &mut Vec<Vec<Stmt>>, build: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.code.statements.len();
        let result = build(self);
        let mut stage = stages.pop().unwrap_or_default();
        stage.extend_from_slice(&self.code.statements[start..]);
        stages.push(stage);
        result
    }

    fn run_step(&mut self, step: &Step, at: &[Expr]) {
        match step {
            Step::Assign { target, value } => self.assign_element(target, value, at),
            Step::Call(call) => drop(call.at(self, at)),
            Step::Where(arms) => self.run_arms(arms, at),
        }
    }

    fn run_arms(&mut self, arms: &[(Array, Vec<Step>)], at: &[Expr]) {
        let Some(((mask, body), rest)) = arms.split_first() else { return };
        let active = self.scoped_value(|b| mask.at(b, at).number());
        self.branch(
            &active,
            |b| body.iter().for_each(|step| b.scope(|b| b.run_step(step, at))),
            |b| b.run_arms(rest, at),
        );
    }
}

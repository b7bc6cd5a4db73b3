//! What a built-in function asks of the processor, counted from its common path.

use std::cell::RefCell;

use fhoist_dialects::loops::{Lanes, MathFunction, Op, Scalar, Stmt, StmtKind, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::{Path, paths};
use super::kit::Kit;

/// For one register of arguments. An operation on doubles for a function of singles counts twice.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Operations {
    pub multiplications: f64,
    /// Square roots too.
    pub divisions: f64,
    pub lookups: f64,
    pub others: f64,
    /// The operations in the longest chain, of which each waits for the one before.
    pub chain: f64,
}

impl Operations {
    pub fn total(&self) -> f64 {
        self.multiplications + self.divisions + self.lookups + self.others
    }
}

/// `None` unless the function is built in.
pub(crate) fn operations(function: MathFunction, scalar: Scalar, fuses: bool) -> Option<Operations> {
    thread_local! {
        static KNOWN: RefCell<FxHashMap<(MathFunction, Scalar, bool), Operations>> = RefCell::default();
    }
    let (common, _) = paths(function)?;
    Some(KNOWN.with_borrow_mut(|known| {
        *known.entry((function, scalar, fuses)).or_insert_with(|| count(common, function.arguments(), scalar, fuses))
    }))
}

fn count(common: Path, arguments: usize, scalar: Scalar, fuses: bool) -> Operations {
    let kit = Kit::new(Lanes::ONE, fuses);
    kit.escape.replace(Some(Vec::new()));
    let arguments = Vec::from_iter((0..arguments).map(|_| kit.variable(scalar)));
    let result = common.write(&arguments).var;
    let mut counts = Operations::default();
    // The variables whose values are not constant, each with the length of its chain.
    let mut chains: FxHashMap<VarId, f64> = arguments.iter().map(|argument| (argument.var, 0.0)).collect();
    let mut seen = FxHashSet::default();
    for Stmt { kind, .. } in kit.body.borrow().iter() {
        let StmtKind::Assign(var, value) = kind else { continue };
        let mut longest = None::<f64>;
        value.visit(&mut |part| {
            longest =
                part.as_var().and_then(|var| chains.get(&var).copied()).into_iter().chain(longest).reduce(f64::max)
        });
        let Some(longest) = longest else { continue };
        let counter = match value.as_op() {
            None | Some((Op::Bitcast | Op::Fence | Op::Neg | Op::Not, _)) => None,
            Some((Op::Mul | Op::MulAdd, _)) => Some(&mut counts.multiplications),
            Some((Op::Div | Op::Sqrt, _)) => Some(&mut counts.divisions),
            Some((Op::Lookup(_), _)) => Some(&mut counts.lookups),
            Some(_) => Some(&mut counts.others),
        };
        chains.insert(*var, longest + f64::from(counter.is_some()));
        if let Some(counter) = counter.filter(|_| seen.insert(value.clone())) {
            *counter += (value.scalar().bytes() / scalar.bytes()).max(1) as f64;
        }
    }
    Operations { chain: chains[&result], ..counts }
}

//! The accesses in a piece of code, each with what surrounds it.

use fhoist_dialects::loops::{Access, Expr, Loop, Stmt, StmtKind};

use super::alias::Facts;
use super::shape::{accesses_of, holds_loop};

#[derive(Clone, Debug)]
pub struct Site<'a> {
    pub access: &'a Access,
    pub writes: bool,
    /// The counted loops around it, outermost first.
    pub loops: Vec<&'a Loop>,
    /// The conditional arms and WHILE loops around it, outermost first.
    pub guards: Vec<Guard>,
    /// Its place in the text, where a statement's store comes after its loads.
    pub order: usize,
    /// Sites with no start or end of a loop between them have the same number.
    pub run: usize,
    /// Which statement of the outermost loop's body holds it.
    pub top: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guard {
    /// The place of its statement in the text.
    pub order: usize,
    /// How many counted loops surround that statement.
    pub depth: usize,
    /// What holds in a conditional arm. A WHILE loop has none.
    pub condition: Option<Expr>,
}

impl Site<'_> {
    /// How many loops surround both sites.
    pub fn shared_loops(&self, other: &Self) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(a, b)| std::ptr::eq(**a, **b)).count()
    }

    pub fn moves_with_all_loops(&self) -> bool {
        self.loops.iter().all(|around| self.access.moves_with(around.counter))
    }

    /// Whether this is a store that one of its loops sends to the same element again.
    pub fn stores_again(&self) -> bool {
        self.writes && !self.moves_with_all_loops()
    }

    pub fn shares_while(&self, other: &Self) -> bool {
        self.guards.iter().any(|guard| guard.condition.is_none() && other.guards.contains(guard))
    }

    /// What holds in the conditional arms around it.
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.guards.iter().filter_map(|guard| guard.condition.as_ref())
    }
}

/// The sites in a loop's body. That loop is the first of each one's `loops`.
pub fn sites_in_loop(outer: &Loop) -> Vec<Site<'_>> {
    Collector { loops: vec![outer], ..Collector::default() }.collect(&outer.body)
}

pub fn sites_in(block: &[Stmt]) -> Vec<Site<'_>> {
    Collector::default().collect(block)
}

#[derive(Default)]
struct Collector<'a> {
    sites: Vec<Site<'a>>,
    loops: Vec<&'a Loop>,
    guards: Vec<Guard>,
    order: usize,
    run: usize,
    top: usize,
}

impl<'a> Collector<'a> {
    fn collect(mut self, block: &'a [Stmt]) -> Vec<Site<'a>> {
        for (top, stmt) in block.iter().enumerate() {
            self.top = top;
            self.stmt(stmt);
        }
        self.sites
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        let breaks_run = usize::from(holds_loop(stmt));
        self.run += breaks_run;
        self.order += 1;
        let guard = Guard { order: self.order, depth: self.loops.len(), condition: None };
        if let StmtKind::While { head, body, .. } = &stmt.kind {
            self.guards.push(guard.clone());
            head.iter().for_each(|inner| self.stmt(inner));
            self.own_accesses(stmt);
            // The body runs less often than the head.
            self.guarded(body, Guard { order: self.order, ..guard });
            self.guards.pop();
        } else {
            self.own_accesses(stmt);
            for (position, block) in stmt.blocks().enumerate() {
                self.run += breaks_run;
                match &stmt.kind {
                    StmtKind::Loop(inner) => {
                        self.loops.push(inner);
                        block.iter().for_each(|inner| self.stmt(inner));
                        self.loops.pop();
                    }
                    StmtKind::If { condition, .. } => {
                        let condition = if position == 0 { condition.clone() } else { condition.not() };
                        self.guarded(block, Guard { condition: Some(condition), ..guard });
                    }
                    _ => {}
                }
            }
        }
        self.run += breaks_run;
    }

    fn guarded(&mut self, block: &'a [Stmt], guard: Guard) {
        self.guards.push(guard);
        block.iter().for_each(|inner| self.stmt(inner));
        self.guards.pop();
    }

    fn own_accesses(&mut self, stmt: &'a Stmt) {
        self.order += 2;
        accesses_of(stmt, &mut |access, writes| {
            let (loops, guards, order) = (self.loops.clone(), self.guards.clone(), self.order + usize::from(writes));
            self.sites.push(Site { access, writes, loops, guards, order, run: self.run, top: self.top });
        });
    }
}

/// Whether no element is updated again and again: each store moves with every loop around it, or refills scratch space.
pub fn stores_once(nest: &[Stmt], facts: &Facts) -> bool {
    let sites = sites_in(nest);
    let refills = |store: &Site| {
        facts.is_private(store.access.object())
            && !sites.iter().any(|load| !load.writes && load.access == store.access && load.order < store.order)
    };
    sites.iter().filter(|site| site.stores_again()).all(refills)
}

//! Chooses the runs of statements to outline: the longest that can be, and else the nests inside them.

use std::collections::HashMap;

use fhoist_frontend::Span;
use fhoist_frontend::ast;
use fhoist_frontend::typed::{Expr, ProcId, Stmt, StmtKind, VarId};

use super::arguments::{Plan, Planner};
use super::callees::Callees;
use super::flow::Flow;
use super::landmarks::{Landmarks, Place};
use super::profit::{Heat, heat};
use super::references::References;
use crate::compile::Analyzed;
use crate::coverage::{Obstacle, contains};

const TOO_SHORT: &str = "it is too short to pay for a call";

pub struct Nest<'a> {
    pub procedure: ProcId,
    pub statements: &'a [Stmt],
    pub place: Place,
    pub plan: Plan,
    /// The jumps out of the nest, each with its text. The host makes them after the call.
    pub exits: Vec<(Span, String)>,
}

pub struct Selector<'a, 'c> {
    file: &'a Analyzed,
    procedure: ProcId,
    statements: &'a [Stmt],
    callees: &'c Callees<'a>,
    refused: &'c [Obstacle],
    landmarks: Landmarks<'a>,
    flow: Flow<'a>,
    selectors: HashMap<VarId, &'a Expr>,
    nests: Vec<Nest<'a>>,
    /// Statements that stay with the host, and why.
    declined: Vec<(Span, Obstacle)>,
}

impl<'a, 'c> Selector<'a, 'c> {
    pub fn new(
        file: &'a Analyzed,
        procedure: ProcId,
        scope: &'a ast::Scope,
        callees: &'c Callees<'a>,
        refused: &'c [Obstacle],
    ) -> Self {
        let statements = file.program[procedure].body.as_ref().map_or(&[][..], |body| &body.statements);
        let (landmarks, flow) = (Landmarks::new(scope), Flow::new(&file.program, procedure, statements));
        let (selectors, nests, declined) = Default::default();
        Self { file, procedure, statements, callees, refused, landmarks, flow, selectors, nests, declined }
    }

    pub fn run(mut self, nests: &mut Vec<Nest<'a>>, declined: &mut Vec<(Span, Obstacle)>) {
        match self.landmarks.entry {
            Some(entry) => {
                let obstacle = Obstacle::new(entry, "not supported: ENTRY statement");
                self.declined.extend(self.statements.iter().map(|statement| (statement.span, obstacle.clone())));
            }
            None => self.block(self.statements),
        }
        nests.append(&mut self.nests);
        declined.append(&mut self.declined);
    }

    fn block(&mut self, block: &'a [Stmt]) {
        let mut start = 0;
        for index in 0..block.len() {
            if let Err(obstacle) = self.check_member(block, index) {
                self.stretch(&block[start..index]);
                self.descend(&block[index], obstacle);
                start = index + 1;
            }
        }
        self.stretch(&block[start..]);
    }

    /// Whether a statement can be a member of a run, as far as it alone decides.
    fn check_member(&self, block: &[Stmt], index: usize) -> Result<(), Obstacle> {
        let statement = &block[index];
        let span = statement.span;
        if matches!(statement.kind, StmtKind::Label(_)) {
            return Ok(());
        }
        let references = References::of(&self.file.program, &block[index..=index]);
        if let Some(obstacle) =
            references.obstacle.clone().or(self.refused.iter().find(|o| contains(span, o.span)).cloned())
        {
            return Err(obstacle);
        }
        if let Some(&(callee, span)) = references.calls.iter().find(|&&(callee, _)| !self.callees.is_reachable(callee))
        {
            let name = &self.file.program[callee].name;
            return Err(Obstacle::new(span, format!("it calls `{name}`, which only the host's code can reach")));
        }
        // Loops cannot fuse across such a call, and with it in their nest they would have to assume the worst of it.
        if self.calls_unknown(&references) && heat(&self.file.program, statement) != Heat::Hot {
            return Err(Obstacle::new(span, TOO_SHORT));
        }
        if span.file != self.file.file {
            return Err(Obstacle::new(span, "it is in an included file"));
        }
        let shares_text = |other: &Stmt| other.span == span && !matches!(other.kind, StmtKind::Label(_));
        let neighbours = block[..index].last().into_iter().chain(block.get(index + 1));
        if !self.landmarks.is_free(span) || neighbours.into_iter().any(shares_text) {
            return Err(Obstacle::new(span, "no call can stand in its place"));
        }
        Ok(())
    }

    fn calls_unknown(&self, references: &References) -> bool {
        references.calls.iter().any(|&(callee, _)| self.callees.is_unknown(callee))
    }

    fn descend(&mut self, statement: &'a Stmt, obstacle: Obstacle) {
        self.declined.push((statement.span, obstacle));
        if let StmtKind::Associate { names, .. } = &statement.kind {
            self.selectors.extend(names.iter().map(|(name, selector)| (*name, selector)));
        }
        // The clauses of such a construct may have given any name a private copy.
        if !(matches!(statement.kind, StmtKind::Unsupported { .. }) && self.landmarks.is_openmp(statement.span)) {
            statement.blocks().into_iter().for_each(|block| self.block(block));
        }
    }

    /// Outlines a stretch of members as one, so that its loops can fuse, or else its hot statements one by one.
    fn stretch(&mut self, members: &'a [Stmt]) {
        let heats: Vec<Heat> = members.iter().map(|statement| heat(&self.file.program, statement)).collect();
        let mut arrays = (0..members.len()).filter(|&index| heats[index] > Heat::Scalar);
        if let (Some(first), Some(last), true) = (arrays.next(), arrays.next_back(), heats.contains(&Heat::Hot)) {
            // A guard that fails, or an unknown call, would cost the other statements their speed too.
            if let Some(nest) = self.nest(members, first, last).ok().filter(|nest| {
                nest.plan.guards.is_empty() && !nest.plan.calls.iter().any(|&callee| self.callees.is_unknown(callee))
            }) {
                return self.nests.push(nest);
            }
        }
        for (index, statement) in members.iter().enumerate() {
            match heats[index] {
                Heat::Scalar => {}
                Heat::Warm => self.declined.push((statement.span, Obstacle::new(statement.span, TOO_SHORT))),
                Heat::Hot => match self.nest(members, index, index) {
                    Ok(nest) => self.nests.push(nest),
                    Err(obstacle) => self.descend(statement, obstacle),
                },
            }
        }
    }

    fn nest(&mut self, members: &'a [Stmt], first: usize, last: usize) -> Result<Nest<'a>, Obstacle> {
        let program = &self.file.program;
        let place = self.landmarks.place(members[first].span, members[last].span)?;
        // The label of an END IF, or the target of an EXIT from a construct, follows the construct.
        let is_own_label = |next: &&Stmt| matches!(next.kind, StmtKind::Label(_)) && next.span.start < place.span.end;
        let statements = &members[first..=last + members[last + 1..].iter().take_while(is_own_label).count()];
        if self.flow.is_entered(statements) {
            return Err(Obstacle::new(place.span, "a jump from outside lands in it"));
        }
        let references = References::of(program, statements);
        let exits = references.exits().map(|jump| match self.landmarks.jump(jump.span) {
            Some(text) => Ok((jump.span, text)),
            None => Err(Obstacle::new(jump.span, "a computed jump leaves it")),
        });
        let exits = exits.collect::<Result<_, _>>()?;
        let planner = Planner {
            program,
            sources: &self.file.sources,
            procedure: self.procedure,
            lifetimes: self.flow.lifetimes(statements, references.variables.iter().map(|reference| reference.base)),
            references: &references,
            selectors: &self.selectors,
            threaded: place.threaded,
            calls_unknown: self.calls_unknown(&references),
        };
        let plan = planner.plan()?;
        if place.closes.is_some() && !plan.guards.is_empty() {
            return Err(Obstacle::new(place.span, "it shares its last statement with another DO loop"));
        }
        Ok(Nest { procedure: self.procedure, statements, place, plan, exits })
    }
}

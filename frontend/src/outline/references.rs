//! What a run of statements refers to outside itself: variables, procedures and jump targets.

use std::collections::{BTreeSet, HashSet};

use super::Obstacle;
use super::callees::is_global;
use crate::Span;
use crate::typed::{
    Body, Call, Callee, Construct, Designator, Expr, ExprKind, Indirection, Inquiry, Intent, Label, LoopControl,
    LoopId, ProcId, Program, Selector, Stmt, StmtKind, Storage, VarId, Variable,
};

pub struct Reference<'a> {
    pub base: VarId,
    pub path: &'a [Selector],
    pub span: Span,
    pub written: bool,
    /// Whether a test inside the run may skip it.
    pub conditional: bool,
    /// It is made by an internal procedure that the run calls, in whose scope its name has been looked up.
    pub by_callee: bool,
}

impl Reference<'_> {
    fn updating(base: VarId, span: Span) -> Self {
        Self { base, path: &[], span, written: true, conditional: true, by_callee: false }
    }
}

#[derive(Default)]
pub struct References<'a> {
    pub variables: Vec<Reference<'a>>,
    pub counters: BTreeSet<VarId>,
    /// Variables that constructs in the run declare.
    pub scoped: BTreeSet<VarId>,
    /// The indices of FORALL and implied DO, and the arguments of statement functions.
    pub temporaries: BTreeSet<VarId>,
    pub calls: Vec<(ProcId, Span)>,
    /// Whether it holds an OpenMP construct.
    pub synchronizes: bool,
    /// Whether it starts threads.
    pub forks: bool,
    /// Pointers and allocatables that it allocates, points, asks the status of, or passes on as such.
    pub descriptors: Vec<&'a Designator>,
    /// The first thing that cannot be moved to another procedure.
    pub obstacle: Option<Obstacle>,
    jumps: Vec<&'a Stmt>,
    labels: HashSet<Label>,
    loops: HashSet<LoopId>,
}

struct Collector<'a> {
    program: &'a Program,
    found: References<'a>,
    conditional: bool,
}

impl<'a> References<'a> {
    pub fn of(program: &'a Program, run: &'a [Stmt]) -> Self {
        let mut collector = Collector { program, found: Self::default(), conditional: false };
        run.iter().for_each(|statement| collector.statement(statement));
        collector.found
    }

    /// Those of a whole procedure, with its declarations.
    pub fn of_body(program: &'a Program, body: &'a Body) -> Self {
        let mut collector = Collector { program, found: Self::default(), conditional: true };
        collector.declare(&body.variables);
        body.statements.iter().for_each(|statement| collector.statement(statement));
        collector.found
    }

    /// Takes on what the internal procedures `callees` refer to outside themselves, as if the run did so itself.
    pub fn absorb(&mut self, program: &'a Program, callees: &BTreeSet<ProcId>) {
        for (&id, body) in callees.iter().filter_map(|id| Some((id, program[*id].body.as_ref()?))) {
            let inner = Self::of_body(program, body);
            let outer = inner
                .variables
                .into_iter()
                .filter(|reference| program[reference.base].owner != Some(id) || is_global(program, reference.base));
            self.variables.extend(outer.map(|reference| Reference { conditional: true, by_callee: true, ..reference }));
            self.calls.extend(inner.calls);
            self.descriptors.extend(inner.descriptors);

            self.synchronizes |= inner.synchronizes;
            self.forks |= inner.forks;
        }
        self.calls.retain(|(callee, _)| !callees.contains(callee));
    }

    pub fn is_inner(&self, variable: VarId) -> bool {
        self.scoped.contains(&variable) || self.temporaries.contains(&variable)
    }

    /// The jumps that leave the run, in source order.
    pub fn exits(&self) -> impl Iterator<Item = &'a Stmt> {
        self.jumps.iter().copied().filter(|jump| match &jump.kind {
            StmtKind::Goto(label) => !self.labels.contains(label),
            StmtKind::Exit(id) | StmtKind::Cycle(id) => !self.loops.contains(id),
            _ => true,
        })
    }
}

impl<'a> Collector<'a> {
    fn refuse(&mut self, span: Span, reason: impl Into<String>) {
        self.found.obstacle.get_or_insert_with(|| Obstacle::new(span, reason));
    }

    /// A nest is given only the part of a polymorphic object that its declared type has.
    fn require_monomorphic(&mut self, whole: &Expr) {
        if whole.is_polymorphic(self.program) {
            self.refuse(whole.span, "it uses a polymorphic object as a whole");
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        let written = self.effects(statement);
        let keeps_allocation = match &statement.kind {
            StmtKind::Assign(assignment) => !assignment.reallocate,
            other => matches!(other, StmtKind::Associate { .. }),
        };
        if !matches!(statement.kind, StmtKind::Associate { .. }) {
            statement.expressions().into_iter().for_each(|operand| self.require_monomorphic(operand));
        }
        if !keeps_allocation {
            self.found.descriptors.extend(written.iter().filter_map(|target| target.as_designator()));
        }
        statement.expressions().into_iter().for_each(|expression| self.expression(expression));
        written.into_iter().for_each(|target| self.write(target));

        let outer = self.conditional;
        let always_runs =
            matches!(statement.kind, StmtKind::Loop(_) | StmtKind::Block { .. } | StmtKind::Associate { .. });
        self.conditional |= !always_runs;
        statement.blocks().into_iter().flatten().for_each(|nested| self.statement(nested));
        self.conditional = outer || !self.found.jumps.is_empty();
    }

    /// Notes what the statement itself declares or jumps to, and returns what it may change.
    fn effects(&mut self, statement: &'a Stmt) -> Vec<&'a Expr> {
        match &statement.kind {
            StmtKind::Assign(assignment) => return vec![&assignment.target],
            StmtKind::If { .. } | StmtKind::Select { .. } | StmtKind::Where(_) => {}
            StmtKind::Loop(looped) => self.loop_control(looped.id, &looped.control, looped.header),
            StmtKind::Forall { space, .. } => self.found.temporaries.extend(space.ranges.iter().map(|r| r.counter)),
            StmtKind::Label(label) => _ = self.found.labels.insert(*label),
            StmtKind::Goto(_) | StmtKind::Exit(_) | StmtKind::Cycle(_) | StmtKind::Return(_) => {
                self.found.jumps.push(statement);
            }
            StmtKind::Call { call, alternate_returns } => {
                if !alternate_returns.is_empty() {
                    self.refuse(statement.span, "it holds a call with alternate returns");
                }
                self.call(call, statement.span);
            }
            StmtKind::Block { variables, .. } => self.declare(variables),
            StmtKind::Associate { names, body } => {
                self.found.scoped.extend(names.iter().map(|(name, _)| name));
                let inside = References::of(self.program, body).variables;
                let changed = names.iter().filter(|(name, _)| inside.iter().any(|r| r.base == *name && r.written));
                return changed.map(|(_, selector)| selector).collect();
            }
            StmtKind::Unsupported { what, .. } => self.refuse(what.span, format!("not supported: {}", what.construct)),
            StmtKind::PointerAssign { pointer, .. } | StmtKind::PointAt { pointer, .. } => return vec![pointer],
            StmtKind::Runtime(runtime) => {
                self.refuse(statement.span, "it calls the host's run-time library");
                return runtime.written();
            }
            StmtKind::MoveAlloc { from, to } => return vec![from, to],
            StmtKind::Allocate(allocate) => {
                let objects = allocate.objects.iter().map(|(object, _)| object);
                return objects.chain(&allocate.status.stat).chain(&allocate.status.message).collect();
            }
            StmtKind::OpenMp(directive) => {
                self.found.synchronizes = true;
                match &directive.construct {
                    Construct::Parallel { .. } | Construct::Concurrent { .. } => self.found.forks = true,
                    Construct::Atomic { target, seen, .. } => return vec![target, seen],
                    Construct::Loop { .. }
                    | Construct::Workshare
                    | Construct::Single
                    | Construct::Master
                    | Construct::Critical(_)
                    | Construct::Combine
                    | Construct::Barrier => {}
                }
            }
            StmtKind::Deallocate { .. } => return statement.expressions(),
        }
        Vec::new()
    }

    fn loop_control(&mut self, id: LoopId, control: &LoopControl, span: Span) {
        self.found.loops.insert(id);
        match control {
            LoopControl::Counted(range) => {
                self.found.counters.insert(range.counter);
                self.found.variables.push(Reference::updating(range.counter, span));
            }
            LoopControl::Concurrent { space, locality } => {
                self.found.temporaries.extend(space.ranges.iter().map(|range| range.counter));
                self.declare(&locality.locals);
                self.found
                    .variables
                    .extend(locality.reductions.iter().map(|&(_, base)| Reference::updating(base, span)));
            }
            LoopControl::While(_) | LoopControl::Forever => {}
        }
    }

    fn declare(&mut self, variables: &[VarId]) {
        self.found.scoped.extend(variables);
        for &variable in variables {
            let Variable { declared, span, .. } = &self.program[variable];
            if let Some(construct) = &declared.unsupported {
                self.refuse(*span, format!("not supported: {construct}"));
            }
            declared.expressions().into_iter().for_each(|bound| self.expression(bound));
        }
    }

    fn expression(&mut self, expression: &'a Expr) {
        expression.walk(&mut |part| match &part.kind {
            ExprKind::Designator(designator) => self.refer(designator, part.span, false),
            ExprKind::Call(call) => self.call(call, part.span),
            ExprKind::Inquiry(inquiry, operands) => match inquiry {
                Inquiry::Allocated | Inquiry::Associated => self.found.descriptors.extend(operands[0].as_designator()),
                Inquiry::TypeIs(_) | Inquiry::ClassIs(_) => self.refuse(part.span, "it asks for a dynamic type"),
                // A call keeps the bounds, length, presence, steps and address of what it passes.
                Inquiry::Size
                | Inquiry::Lbound
                | Inquiry::Ubound
                | Inquiry::Len
                | Inquiry::Present
                | Inquiry::IsContiguous
                | Inquiry::Address => {}
            },
            ExprKind::Procedure(_) => self.refuse(part.span, "it passes a procedure"),
            ExprKind::Let { .. } | ExprKind::Array { .. } => self.found.temporaries.extend(part.named_variables()),
            // These need only the values of their operands.
            ExprKind::Constant(_)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Compare(..)
            | ExprKind::Convert(_)
            | ExprKind::Elemental(..)
            | ExprKind::Reduce(_)
            | ExprKind::ArrayFunction(..)
            | ExprKind::Structure(_) => {}
        });
    }

    fn call(&mut self, call: &'a Call, span: Span) {
        match call.callee {
            Callee::Direct(callee) => self.found.calls.push((callee, span)),
            Callee::Bound(_) => self.refuse(span, "it calls a procedure that depends on a dynamic type"),
            Callee::Indirect(_) => self.refuse(span, "it calls through a procedure argument or pointer"),
        }
        let interface = &self.program[call.interface];
        for (position, actual) in call.arguments.iter().enumerate() {
            let Some(actual) = actual else { continue };
            self.require_monomorphic(actual);
            let dummy = interface.dummies.get(position).map(|&dummy| &self.program[dummy]);
            if dummy.is_some_and(|dummy| dummy.declared.indirection != Indirection::Direct) {
                self.found.descriptors.extend(actual.as_designator());
            }
            let storage = dummy.map(|dummy| dummy.storage);
            if !matches!(storage, Some(Storage::Dummy(dummy)) if dummy.intent == Intent::In || dummy.value) {
                self.write(actual);
            }
        }
    }

    fn write(&mut self, target: &'a Expr) {
        if let Some(designator) = target.as_designator() {
            self.refer(designator, target.span, true);
        }
    }

    fn refer(&mut self, designator: &'a Designator, span: Span, written: bool) {
        let Designator { base, path } = designator;
        self.found.variables.push(Reference {
            base: *base,
            path,
            span,
            written,
            conditional: self.conditional,
            by_callee: false,
        });
    }
}

//! Chooses the runs of statements to outline: the longest that can be, and else the nests inside them.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::Obstacle;
use super::arguments::{Plan, Planner};
use super::call::{is_pure, named_variables};
use super::callees::{Callees, is_global};
use super::flow::{Flow, Locals, Surroundings};
use super::landmarks::{Landmarks, Place};
use super::names::{Names, Site};
use super::notes::Notes;
use super::profit::{Heat, heat};
use super::references::{Reference, References};
use super::switches::{Pruned, prune};
use crate::Analyzed;
use crate::Span;
use crate::ast;
use crate::typed::{Expr, ProcId, Stmt, StmtKind, Storage, VarId, Variable};

const TOO_SHORT: &str = "it is too short to pay for a call";

pub struct Nest<'a> {
    pub procedure: ProcId,
    pub statements: Cow<'a, [Stmt]>,
    pub place: Place,
    pub plan: Plan,
    /// The jumps out of the nest, each with what the host does for it after the call.
    pub exits: Vec<(Span, Exit)>,
}

#[derive(PartialEq, Eq)]
pub enum Exit {
    /// The text of the jump.
    Jump(String),
    /// The nest has done nothing, and the host's own code for it must run.
    Declined,
}

/// What the choice in each procedure needs to know of the whole file.
pub struct Survey<'a> {
    pub file: &'a Analyzed,
    pub callees: Callees<'a>,
    names: Names<'a>,
    include_lines: BTreeSet<Span>,
    /// The places that a later stage could not compile.
    refused: &'a [Obstacle],
    locals: Locals,
    defines_elementals: bool,
}

pub struct Selector<'a, 's> {
    survey: &'s Survey<'a>,
    file: &'a Analyzed,
    procedure: ProcId,
    landmarks: Landmarks<'a>,
    flow: Flow<'a>,
    notes: Notes<'a>,
    selectors: HashMap<VarId, &'a Expr>,
    /// The current block lies in an OpenMP construct that is outside the subset.
    privatized: bool,
    /// The constructs that stay with the host.
    entered: HashSet<Span>,
    nests: Vec<Nest<'a>>,
    /// Statements that stay with the host, and why.
    declined: Vec<(Span, Obstacle)>,
}

impl<'a> Survey<'a> {
    pub fn new(
        file: &'a Analyzed,
        scopes: &[(ProcId, &'a ast::Scope)],
        refused: &'a [Obstacle],
        locals: Locals,
    ) -> Self {
        let (callees, names) = (Callees::new(&file.program, refused, locals), Names::new(file, scopes));
        let include_lines = file.sources.inclusions().map(|(_, line)| line).collect();
        let defines_elementals = scopes.iter().any(|&(id, _)| file.program[id].elemental);
        Self { file, callees, names, include_lines, refused, locals, defines_elementals }
    }

    /// gfortran reads an elemental function's text, and that of its callees, to learn whether `a = f(a)` needs a
    /// temporary. It does not look into a nest.
    fn require_visible_dependences(&self, id: ProcId, references: &References, nest: Span) -> Result<(), Obstacle> {
        let program = &self.file.program;
        let may_serve_elemental = self.defines_elementals && (program[id].elemental || is_pure(program, id));
        let is_outer_array = |reference: &Reference| {
            let Variable { owner, storage, declared, .. } = &program[reference.base];
            let is_outer = *owner != Some(id) || is_global(program, reference.base);
            is_outer && *storage != Storage::Constant && (declared.rank() > 0 || !reference.path.is_empty())
        };
        if may_serve_elemental && (!references.calls.is_empty() || references.variables.iter().any(is_outer_array)) {
            return Err(Obstacle::new(nest, "an elemental procedure may reach outer arrays through it"));
        }
        Ok(())
    }

    fn require_one_file(&self, span: Span) -> Result<(), Obstacle> {
        match self.include_lines.range(Span { end: span.start, ..span }..).next() {
            Some(&line) if span.contains(line) => Err(Obstacle::new(line, "it holds an included file")),
            _ => Ok(()),
        }
    }
}

impl<'a, 's> Selector<'a, 's> {
    pub fn new(survey: &'s Survey<'a>, procedure: ProcId, scope: &'a ast::Scope) -> Self {
        let (file, landmarks) = (survey.file, Landmarks::new(scope));
        let specifications = &survey.names.specifications[&procedure];
        let surroundings = Surroundings {
            threaded: landmarks.openmp_constructs(),
            specified: specifications.used.clone(),
            has_entries: !specifications.entries.is_empty(),
        };
        let flow = Flow::new(&file.program, procedure, survey.locals, surroundings);
        let (selectors, privatized, entered, nests, declined) = Default::default();
        let notes = Notes::of(&file.program[procedure]);
        Self { survey, file, procedure, landmarks, flow, notes, selectors, privatized, entered, nests, declined }
    }

    pub fn run(mut self, nests: &mut Vec<Nest<'a>>, declined: &mut Vec<(Span, Obstacle)>) {
        let statements = self.file.program[self.procedure].body.as_ref().map_or(&[][..], |body| &body.statements);
        match self.obstacle_to_all() {
            Some(obstacle) => {
                self.declined.extend(statements.iter().map(|statement| (statement.span, obstacle.clone())))
            }
            None => self.block(statements),
        }
        nests.append(&mut self.nests);
        declined.append(&mut self.declined);
    }

    fn obstacle_to_all(&self) -> Option<Obstacle> {
        // Liveness knows only the procedure's first start.
        let entries = &self.survey.names.specifications[&self.procedure].entries;
        let entry = entries.first().filter(|_| self.survey.locals == Locals::Defined);
        let entry = entry.map(|entry| Obstacle::new(entry.header, "not supported: ENTRY statement"));
        // gfortran loses the address of a label that stands before a BLOCK.
        entry.or(self.landmarks.assigned_goto.map(|span| Obstacle::new(span, "its procedure has an assigned GO TO")))
    }

    fn block(&mut self, block: &'a [Stmt]) {
        let mut start = 0;
        for index in 0..block.len() {
            if let Err(obstacle) = self.check_member(block, index, &block[index]) {
                self.stretch(&block[start..index]);
                match self.nest_without_switched_parts(block, index) {
                    Some(nest) => self.nests.push(nest),
                    None => self.descend(&block[index], obstacle),
                }
                start = index + 1;
            }
        }
        self.stretch(&block[start..]);
    }

    fn nest_without_switched_parts(&mut self, block: &'a [Stmt], index: usize) -> Option<Nest<'a>> {
        let pruned = prune(&self.file.program, &block[index])?;
        self.check_member(block, index, &pruned.statement).ok()?;
        (heat(&self.file.program, &pruned.statement) == Heat::Hot).then_some(())?;
        self.nest(block, index, index, Some(pruned)).ok()
    }

    /// Whether `statement` can be a member of a run in the place of `block[index]`, as far as it alone decides.
    fn check_member(&self, block: &[Stmt], index: usize, statement: &Stmt) -> Result<(), Obstacle> {
        let (span, Survey { callees, refused, .. }) = (statement.span, self.survey);
        if matches!(statement.kind, StmtKind::Label(_)) {
            return Ok(());
        }
        let references = References::of(&self.file.program, std::slice::from_ref(statement));
        if let Some(obstacle) = references.obstacle.clone().or(refused.iter().find(|o| span.contains(o.span)).cloned())
        {
            return Err(obstacle);
        }
        self.notes.check(&block[index])?;
        if let Some(&(callee, span)) = references.calls.iter().find(|&&(callee, _)| !callees.is_reachable(callee)) {
            let name = &self.file.program[callee].name;
            return Err(Obstacle::new(span, format!("it calls `{name}`, which only the host's code can reach")));
        }
        // Loops cannot fuse across such a call, and with it in their nest they would have to assume the worst of it.
        if self.calls_unknown(&references)
            && (heat(&self.file.program, statement) != Heat::Hot || self.holds_nest(statement))
        {
            return Err(Obstacle::new(span, TOO_SHORT));
        }
        self.survey.require_one_file(span)?;
        let shares_text = |other: &Stmt| other.span == span && !matches!(other.kind, StmtKind::Label(_));
        let neighbours = block[..index].last().into_iter().chain(block.get(index + 1));
        if !self.landmarks.is_free(span) || self.entered.contains(&span) || neighbours.into_iter().any(shares_text) {
            return Err(Obstacle::new(span, "no call can stand in its place"));
        }
        Ok(())
    }

    fn calls_unknown(&self, references: &References) -> bool {
        references.calls.iter().any(|&(callee, _)| self.survey.callees.is_unknown(callee))
    }

    /// Whether a loop inside the statement is worth a call of its own, and makes no unknown calls.
    fn holds_nest(&self, statement: &Stmt) -> bool {
        let program = &self.file.program;
        statement.blocks().into_iter().flatten().any(|inner| {
            let is_nest = matches!(inner.kind, StmtKind::Loop(_))
                && heat(program, inner) == Heat::Hot
                && !self.calls_unknown(&References::of(program, std::slice::from_ref(inner)));
            is_nest || self.holds_nest(inner)
        })
    }

    fn descend(&mut self, statement: &'a Stmt, obstacle: Obstacle) {
        self.declined.push((statement.span, obstacle));
        self.entered.insert(statement.span);
        if let StmtKind::Associate { names, .. } = &statement.kind {
            self.selectors.extend(names.iter().map(|(name, selector)| (*name, selector)));
        }
        let outer = self.privatized;
        self.privatized |=
            matches!(statement.kind, StmtKind::Unsupported { .. }) && self.landmarks.is_openmp(statement.span);
        statement.blocks().into_iter().for_each(|block| self.block(block));
        self.privatized = outer;
    }

    /// Outlines a stretch of members as one, so that its loops can fuse, or else its hot statements one by one.
    fn stretch(&mut self, members: &'a [Stmt]) {
        let heats: Vec<Heat> = members.iter().map(|statement| heat(&self.file.program, statement)).collect();
        let mut arrays = (0..members.len()).filter(|&index| heats[index] > Heat::Scalar);
        if let (Some(first), Some(last), true) = (arrays.next(), arrays.next_back(), heats.contains(&Heat::Hot)) {
            // A guard that fails, or an unknown call, would cost the other statements their speed too.
            if let Some(nest) = self
                .nest(members, first, last, None)
                .ok()
                .filter(|nest| nest.plan.guards.is_empty() && !nest.plan.calls_unknown)
            {
                return self.nests.push(nest);
            }
        }
        for (index, statement) in members.iter().enumerate() {
            match heats[index] {
                Heat::Scalar => {}
                Heat::Warm => self.declined.push((statement.span, Obstacle::new(statement.span, TOO_SHORT))),
                Heat::Hot => match self.nest(members, index, index, None) {
                    Ok(nest) => self.nests.push(nest),
                    Err(obstacle) => self.descend(statement, obstacle),
                },
            }
        }
    }

    fn nest(
        &mut self,
        members: &'a [Stmt],
        first: usize,
        last: usize,
        pruned: Option<Pruned>,
    ) -> Result<Nest<'a>, Obstacle> {
        let place = self.landmarks.place(members[first].span, members[last].span)?;
        self.survey.require_one_file(place.span)?;
        // The label of an END IF, or the target of an EXIT from a construct, follows the construct.
        let is_own_label = |next: &&Stmt| {
            matches!(next.kind, StmtKind::Label(_))
                && next.span.file == place.span.file
                && next.span.start < place.span.end
        };
        let run = &members[first..=last + members[last + 1..].iter().take_while(is_own_label).count()];
        if self.flow.is_entered(run) {
            return Err(Obstacle::new(place.span, "a jump from outside lands in it"));
        }
        let declining = Span { end: place.span.start, ..place.span };
        let statements = match pruned {
            Some(pruned) => pruned.behind_switches(declining).chain(run[1..].iter().cloned()).collect(),
            None => Cow::Borrowed(run),
        };
        let references = References::of(&self.file.program, &statements);
        let exits = references.exits().map(|jump| match self.landmarks.jump(jump.span) {
            _ if jump.span == declining => Ok((declining, Exit::Declined)),
            Some(text) => Ok((jump.span, Exit::Jump(text))),
            None => Err(Obstacle::new(jump.span, "a computed jump leaves it")),
        });
        let exits = exits.collect::<Result<_, _>>()?;
        let plan = self.plan(run, references, &place)?;
        let nest = Nest { procedure: self.procedure, statements, place, plan, exits };
        if nest.place.closes.is_some() && nest.keeps_its_text() {
            return Err(Obstacle::new(nest.place.span, "it shares its last statement with another DO loop"));
        }
        Ok(nest)
    }

    fn plan<'r>(&mut self, run: &[Stmt], mut references: References<'r>, place: &Place) -> Result<Plan, Obstacle>
    where
        'a: 'r,
    {
        let program = &self.file.program;
        let internals = self.survey.callees.dependents(references.calls.iter().map(|&(callee, _)| callee));
        // An internal procedure sees its host's variables, and not a thread's private copies of them.
        let is_impossible = place.threaded || internals.contains(&self.procedure);
        if let Some(&id) = internals.first().filter(|_| is_impossible || !self.survey.callees.fit_in_a_nest(&internals))
        {
            let name = &program[id].name;
            return Err(Obstacle::new(place.span, format!("it calls `{name}`, which only the host's code can reach")));
        }
        references.absorb(program, &internals);
        self.survey.require_visible_dependences(self.procedure, &references, place.span)?;
        let planner = Planner {
            program,
            procedure: self.procedure,
            lifetimes: self.flow.lifetimes(run, references.variables.iter().map(|reference| reference.base)),
            references: &references,
            selectors: &self.selectors,
            threaded: place.threaded,
            privatized: self.privatized,
            locals: self.survey.locals,
            reach: self.survey.callees.reach(references.calls.iter().map(|&(callee, _)| callee)),
        };
        let mut plan = Plan { internals, ..planner.plan()? };
        let named = named_variables(program, &plan.arguments);
        let (names, landmarks) = (&self.survey.names, &self.landmarks);
        let site = Site { procedure: self.procedure, landmarks, nest: place.span, references: &references };
        names.check(&site, named.union(&plan.private_counters).copied())?;
        plan.implicit.extend(named.iter().filter(|&&id| names.may_be_implicit(id, self.procedure)));
        Ok(plan)
    }
}

impl Nest<'_> {
    /// Whether the host must keep its own code for the nest.
    pub fn keeps_its_text(&self) -> bool {
        !self.plan.guards.is_empty() || self.exits.iter().any(|(_, exit)| *exit == Exit::Declined)
    }
}

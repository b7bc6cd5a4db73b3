//! Makes a procedure of a nest, in the typed tree.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::arguments::{Argument, Passing};
use super::call::{Bound, bounds_of, travels_as_class};
use super::callees::is_global;
use super::part::Part;
use super::references::References;
use super::select::Nest;
use crate::Span;
use crate::typed::*;

/// Adds the nest's procedure to `program`, a copy of `source`. Its dummy arguments are the passed parts, then their bounds that are not
/// constants, then the number of the exit taken, if it has exits. The host's call has the same order.
pub fn add_procedure(program: &mut Program, source: &Program, nest: &Nest, name: &str) -> ProcId {
    let id = ProcId(program.procedures.len() as u32);
    let span = nest.place.span;
    let internals: HashMap<_, _> = nest.plan.internals.iter().copied().zip((id.0 + 1..).map(ProcId)).collect();
    let (parts, exits, exit, used) = Default::default();
    let mut extractor = Extractor { program, source, owner: id, span, parts, internals, exits, exit, used };
    let (dummies, variables) = extractor.declare(nest);
    let mut statements = nest.statements.to_vec();
    statements.iter_mut().for_each(|statement| extractor.statement(statement));
    let copies: Vec<_> = nest.plan.internals.iter().map(|&internal| extractor.internal(internal, id)).collect();
    let internals = (id.0 + 1..).map(ProcId).take(copies.len()).collect();
    let end = Span { start: span.end, ..span };
    program.procedures.push(Procedure {
        name: name.to_owned(),
        span,
        linkage: Linkage::External,
        bind_c: false,
        binding: None,
        explicit_interface: true,
        dummies,
        result: None,
        alternate_returns: false,
        pure: false,
        elemental: false,
        // Several threads may run it at once, so nothing in it may be static.
        recursive: true,
        private: false,
        body: Some(Body { variables, statements, internals, end, ..Body::default() }),
    });
    program.procedures.extend(copies);
    id
}

struct Extractor<'a> {
    program: &'a mut Program,
    source: &'a Program,
    /// The procedure that is being made.
    owner: ProcId,
    span: Span,
    /// The copy of each internal procedure that the nest holds.
    internals: HashMap<ProcId, ProcId>,
    /// The new variables that have been referred to.
    used: HashSet<VarId>,
    /// For each variable of the source, the new variables that stand for its parts.
    parts: HashMap<VarId, Vec<(Part, VarId)>>,
    exits: HashMap<Span, i64>,
    exit: Option<VarId>,
}

impl Extractor<'_> {
    /// Returns the dummy arguments, and all variables with each after those that its bounds need.
    fn declare(&mut self, nest: &Nest) -> (Vec<VarId>, Vec<VarId>) {
        let arguments = &nest.plan.arguments;
        let mut stand_ins: Vec<VarId> = arguments.iter().map(|argument| self.add_stand_in(argument)).collect();
        let mut bounds = Vec::new();
        for (argument, &variable) in arguments.iter().zip(&stand_ins) {
            self.program[variable].declared.shape = self.shape(argument, arguments, &mut bounds);
        }
        let passed = arguments.iter().zip(&stand_ins).filter(|(argument, _)| argument.passing != Passing::Nothing);
        self.exits = nest.exits.iter().map(|&(span, _)| span).zip(1..).collect();
        self.exit = (!nest.exits.is_empty()).then(|| self.add_integer("exit", Dummy::default()));
        let dummies = passed.map(|(_, &variable)| variable).chain(bounds.iter().copied()).chain(self.exit).collect();

        let copies = self.add_copies(nest.plan.temporaries.union(&nest.plan.scoped));
        let temporaries = copies.into_iter().filter(|(variable, _)| !nest.plan.scoped.contains(variable));
        stand_ins.sort_by_key(|&variable| self.program[variable].declared.rank());
        let variables = bounds.into_iter().chain(self.exit).chain(stand_ins).chain(temporaries.map(|(_, copy)| copy));
        (dummies, variables.collect())
    }

    fn add(&mut self, part: Option<Part>, variable: Variable) -> VarId {
        let id = VarId(self.program.variables.len() as u32);
        self.program.variables.push(Variable { owner: Some(self.owner), captured: false, ..variable });
        if let Some(part) = part {
            self.parts.entry(part.base).or_default().push((part, id));
        }
        id
    }

    /// Each variable with its copy.
    fn add_copies<'v>(&mut self, variables: impl Iterator<Item = &'v VarId>) -> Vec<(VarId, VarId)> {
        let copy =
            |&base: &VarId| (base, self.add(Some(Part { base, components: Vec::new() }), self.source[base].clone()));
        let copies: Vec<_> = variables.map(copy).collect();
        for &(_, copy) in &copies {
            let mut declared = self.program[copy].declared.clone();
            declared.expressions_mut().into_iter().for_each(|bound| self.expression(bound));
            self.program[copy].declared = declared;
        }
        copies
    }

    /// A copy of an internal procedure, which has the nest `host` for its host.
    fn internal(&mut self, id: ProcId, host: ProcId) -> Procedure {
        let source = self.source;
        let mut copy = Procedure { linkage: Linkage::Internal { host }, ..source[id].clone() };
        let (Some(original), Some(body)) = (&source[id].body, &mut copy.body) else { return copy };
        let References { scoped, temporaries, .. } = References::of_body(source, original);
        let own: BTreeSet<_> = scoped.union(&temporaries).copied().filter(|&id| !is_global(source, id)).collect();
        (self.owner, self.exit) = (self.internals[&id], None);
        self.used.clear();
        self.add_copies(own.iter());
        copy.dummies.iter_mut().chain(&mut copy.result).chain(&mut body.variables).for_each(|id| self.variable(id));
        body.statements.iter_mut().for_each(|statement| self.statement(statement));
        for &variable in &self.used {
            self.program[variable].captured |= self.program[variable].owner == Some(host);
        }
        copy
    }

    fn add_integer(&mut self, name: &str, dummy: Dummy) -> VarId {
        let variable =
            plain_variable(name.into(), self.span, Declared::scalar(Type::Integer(8)), Storage::Dummy(dummy));
        self.add(None, variable)
    }

    fn add_stand_in(&mut self, argument: &Argument) -> VarId {
        let part = &argument.part;
        let mut declared = part.declared(self.program).clone();
        if argument.followed || (matches!(declared.ty, Type::Record(_)) && argument.passing != Passing::Nothing) {
            let is_contiguous =
                declared.indirection == Indirection::Allocatable || matches!(declared.shape, Shape::Explicit(_));
            declared.contiguous |= is_contiguous && declared.rank() > 0;
            let is_pointer = declared.rank() == 0 && travels_as_class(self.program, &declared);
            declared.indirection = if is_pointer { Indirection::Pointer } else { Indirection::Direct };
        }
        if declared.length.is_some() && declared.constant_length().is_none() {
            declared.length = Some(Length::Assumed);
        }
        let intent = if argument.written || argument.target { Intent::Unspecified } else { Intent::In };
        let storage = match argument.passing {
            Passing::Nothing => Storage::Local,
            passing => Storage::Dummy(Dummy { intent, optional: argument.optional, value: passing == Passing::Value }),
        };
        let target = argument.target && declared.indirection != Indirection::Pointer;
        let variable =
            plain_variable(part.names(self.program).join("%"), self.program[part.base].span, declared, storage);
        self.add(Some(part.clone()), Variable { target, ..variable })
    }

    /// The shape of an argument's stand-in. The bounds that the host passes are added to `passed`.
    fn shape(&mut self, argument: &Argument, all: &[Argument], passed: &mut Vec<VarId>) -> Shape {
        let Some(dimensions) = bounds_of(self.program, argument, all) else {
            return argument.part.declared(self.program).shape.clone();
        };
        let mut value = |bound: Bound| match bound {
            Bound::Known(mut known) => {
                self.expression(&mut known);
                known
            }
            Bound::Passed => {
                let variable = self.add_integer("bound", Dummy { intent: Intent::In, optional: false, value: true });
                passed.push(variable);
                integer(ExprKind::Designator(Designator { base: variable, path: Vec::new() }), self.span)
            }
        };
        let dimensions: Vec<_> =
            dimensions.into_iter().map(|(lower, upper)| (value(lower), upper.map(&mut value))).collect();
        let complete =
            dimensions.iter().filter_map(|(lower, upper)| Some(Bounds { lower: lower.clone(), upper: upper.clone()? }));
        let complete: Vec<Bounds> = complete.collect();
        match (&argument.part.declared(self.program).shape, dimensions.last()) {
            (Shape::AssumedSize { .. }, Some((last_lower, _))) => {
                Shape::AssumedSize { leading: complete, last_lower: last_lower.clone() }
            }
            _ if complete.is_empty() => Shape::Assumed(dimensions.into_iter().map(|(lower, _)| lower).collect()),
            _ => Shape::Explicit(complete),
        }
    }

    fn statement(&mut self, statement: &mut Stmt) {
        if let (Some(&number), Some(exit)) = (self.exits.get(&statement.span), self.exit)
            && !matches!(statement.kind, StmtKind::Label(_))
        {
            return *statement = leave(exit, number, statement.span);
        }
        if let StmtKind::Call { call, .. } = &mut statement.kind {
            self.call(call);
        }
        declared_variables(statement).into_iter().for_each(|variable| self.variable(variable));
        statement.named_variables_mut().into_iter().for_each(|variable| self.variable(variable));
        statement.expressions_mut().into_iter().for_each(|expression| self.expression(expression));
        statement.blocks_mut().into_iter().flatten().for_each(|nested| self.statement(nested));
    }

    fn call(&self, call: &mut Call) {
        if let (Callee::Direct(callee), Some(&copy)) = (&mut call.callee, self.internals.get(&call.interface)) {
            (*callee, call.interface) = (copy, copy);
        }
    }

    fn expression(&mut self, expression: &mut Expr) {
        if let ExprKind::Call(call) = &mut expression.kind {
            self.call(call);
        }
        if let ExprKind::Designator(Designator { base, path }) = &mut expression.kind {
            let mut parts = self.parts.get(base).into_iter().flatten();
            if let Some((part, stand_in)) = parts.find(|(part, _)| part.starts(*base, path)) {
                *base = *stand_in;
                self.used.insert(*stand_in);
                path.drain(..part.components.len());
            }
        } else {
            expression.named_variables_mut().into_iter().for_each(|variable| self.variable(variable));
        }
        expression.children_mut().into_iter().for_each(|child| self.expression(child));
    }

    fn variable(&mut self, variable: &mut VarId) {
        if let Some(parts) = self.parts.get(variable) {
            *variable = parts[0].1;
            self.used.insert(*variable);
        }
    }
}

fn declared_variables(statement: &mut Stmt) -> Vec<&mut VarId> {
    match &mut statement.kind {
        StmtKind::Block { variables, .. } => variables.iter_mut().collect(),
        StmtKind::Associate { names, .. } => names.iter_mut().map(|(name, _)| name).collect(),
        StmtKind::Loop(looped) => match &mut looped.control {
            LoopControl::Concurrent { locality, .. } => locality.locals.iter_mut().collect(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

fn plain_variable(name: String, span: Span, declared: Declared, storage: Storage) -> Variable {
    let (owner, module, initial, binding, target, private, thread_private, captured) = Default::default();
    Variable {
        name,
        span,
        declared,
        storage,
        owner,
        module,
        initial,
        binding,
        target,
        private,
        thread_private,
        captured,
    }
}

fn integer(kind: ExprKind, span: Span) -> Expr {
    Expr { kind, ty: Type::Integer(8), rank: 0, span }
}

/// `exit = number; return`.
fn leave(exit: VarId, number: i64, span: Span) -> Stmt {
    let target = integer(ExprKind::Designator(Designator { base: exit, path: Vec::new() }), span);
    let value = integer(ExprKind::Constant(Value::Integer(number)), span);
    let steps = [StmtKind::Assign(Box::new(Assignment { target, value, reallocate: false })), StmtKind::Return(None)];
    Stmt { kind: StmtKind::Block { variables: Vec::new(), body: steps.map(|kind| Stmt { kind, span }).into() }, span }
}

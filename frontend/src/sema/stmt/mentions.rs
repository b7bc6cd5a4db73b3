//! The variables that a statement names, found without typing it.

use crate::ast::{self, ArgumentValue, ClauseKind, DoControl, ExprKind, Locality, StatementKind};
use crate::sema::Analyzer;
use crate::sema::names::Entity;
use crate::typed::VarId;

#[derive(Default)]
struct Names<'a>(Vec<&'a ast::Name>);

impl<'a> Analyzer<'a> {
    /// Those outside the statement's nested blocks.
    pub(super) fn mentioned_variables(&mut self, statement: &'a StatementKind) -> Vec<VarId> {
        let mut names = Names::default();
        names.statement(statement);
        self.variables_named(names.0)
    }

    /// A statement function stands for all that its expression names.
    pub(in crate::sema) fn variables_named(&mut self, names: impl IntoIterator<Item = &'a ast::Name>) -> Vec<VarId> {
        let mut pending = Names(names.into_iter().collect());
        let (mut seen, mut variables) = (std::collections::HashSet::new(), Vec::new());
        while let Some(name) = pending.0.pop() {
            // An unknown name may as well be a function's, so it is no error here.
            let is_known = matches!(self.lookup(name), Ok(Some(_)));
            if !seen.insert(&name.text) || !(is_known || self.has_implicit_type(name)) {
                continue;
            }
            match self.entity(name) {
                Ok(Entity::Variable(variable)) => {
                    self.note_use(variable);
                    variables.push(variable);
                }
                Ok(Entity::StatementFunction(function)) => pending.expr(function.value),
                _ => {}
            }
        }
        variables.sort();
        variables
    }
}

impl<'a> Names<'a> {
    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a ast::Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &'a ast::Expr) {
        match &expr.kind {
            ExprKind::Name(name) => self.0.push(name),
            ExprKind::Apply { base, arguments } => self.call(base, arguments),
            ExprKind::Component { base: inner, .. } | ExprKind::Parenthesized(inner) | ExprKind::Unary(_, inner) => {
                self.expr(inner)
            }
            ExprKind::Binary(_, left, right) => self.exprs([&**left, right]),
            ExprKind::Unsupported { operands, .. } => self.exprs(operands),
            ExprKind::Constructor { type_spec, items } => {
                self.type_spec(type_spec.as_deref());
                self.exprs(items);
            }
            ExprKind::ImpliedDo(implied) => {
                self.counter(&implied.control);
                self.exprs(&implied.items);
            }
            _ => {}
        }
    }

    fn type_spec(&mut self, spec: Option<&'a ast::TypeSpec>) {
        if let Some(ast::TypeKind::Character { length: Some(ast::Length::Expr(length)), .. }) =
            spec.map(|spec| &spec.kind)
        {
            self.expr(length);
        }
    }

    fn call(&mut self, base: &'a ast::Expr, arguments: &'a [ast::Argument]) {
        self.expr(base);
        self.arguments(arguments);
    }

    fn arguments(&mut self, arguments: &'a [ast::Argument]) {
        for argument in arguments {
            match &argument.value {
                ArgumentValue::Expr(value) => self.expr(value),
                ArgumentValue::Range(range) => {
                    self.exprs([&range.lower, &range.upper, &range.stride].into_iter().flatten())
                }
                ArgumentValue::AlternateReturn(_) | ArgumentValue::Star => {}
            }
        }
    }

    fn counter(&mut self, counter: &'a ast::Counter) {
        self.0.push(&counter.variable);
        self.exprs([&counter.start, &counter.end].into_iter().chain(&counter.step));
    }

    fn header(&mut self, header: &'a ast::ConcurrentHeader) {
        header.counters.iter().for_each(|counter| self.counter(counter));
        self.exprs(&header.mask);
    }

    fn control(&mut self, control: &'a DoControl) {
        match control {
            DoControl::Forever => {}
            DoControl::Counted(counter) => self.counter(counter),
            DoControl::While(condition) => self.expr(condition),
            DoControl::Concurrent(header, specs) => {
                self.header(header);
                for spec in specs {
                    if let Locality::LocalInit(names) | Locality::Reduce(_, names) = spec {
                        self.0.extend(names);
                    }
                }
            }
        }
    }

    /// PRIVATE makes new variables, and neither reads nor writes those that it names.
    fn clause(&mut self, clause: &'a ClauseKind) {
        match clause {
            ClauseKind::FirstPrivate(names)
            | ClauseKind::LastPrivate(names)
            | ClauseKind::Shared(names)
            | ClauseKind::Reduction(_, names)
            | ClauseKind::Aligned(names)
            | ClauseKind::Other { mentions: names, .. } => self.0.extend(names),
            ClauseKind::Linear(names, step) => {
                self.0.extend(names);
                self.exprs(step);
            }
            ClauseKind::Schedule(_, chunk) => self.exprs(chunk),
            ClauseKind::If(value) | ClauseKind::NumThreads(value) => self.expr(value),
            _ => {}
        }
    }

    fn statement(&mut self, statement: &'a StatementKind) {
        match statement {
            StatementKind::Assignment { target, value } | StatementKind::PointerAssignment { target, value } => {
                self.exprs([target, value]);
            }
            StatementKind::Call { procedure, arguments } => self.call(procedure, arguments),
            StatementKind::If(ast::If { branches, .. }) | StatementKind::Where(ast::Where { branches, .. }) => {
                self.exprs(branches.iter().filter_map(|branch| branch.condition.as_ref()));
            }
            StatementKind::Do(construct) => self.control(&construct.control),
            StatementKind::SelectCase(construct) => self.expr(&construct.selector),
            StatementKind::Forall(construct) => self.header(&construct.header),
            StatementKind::Associate { associations, .. } => self.exprs(associations.iter().map(|pair| &pair.selector)),
            StatementKind::Allocate { type_spec, objects, options } => {
                self.type_spec(type_spec.as_deref());
                self.exprs(objects.iter().chain(options.iter().map(|(_, value)| value)));
            }
            StatementKind::Deallocate { objects, options } => {
                self.exprs(objects.iter().chain(options.iter().map(|(_, value)| value)))
            }
            StatementKind::Io(io) => [&io.controls, &io.items].into_iter().for_each(|list| self.arguments(list)),
            StatementKind::Stop { operands, .. } => self.arguments(operands),
            StatementKind::Nullify(pointers) => self.exprs(pointers),
            StatementKind::Return(number) => self.exprs(number),
            StatementKind::ComputedGoTo { selector: value, .. } | StatementKind::ArithmeticIf { value, .. } => {
                self.expr(value)
            }
            StatementKind::AssignedGoTo { variable, .. } | StatementKind::AssignLabel { variable, .. } => {
                self.0.push(variable)
            }
            StatementKind::OpenMp(construct) => construct.clauses.iter().for_each(|clause| self.clause(&clause.kind)),
            StatementKind::Unsupported(statement) => self.0.extend(&statement.mentions),
            _ => {}
        }
    }
}

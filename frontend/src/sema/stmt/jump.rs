//! Labels, and every kind of jump.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::Span;
use crate::ast::{self, ArgumentValue, StatementKind};
use crate::sema::expr::{scalar, variable_expr};
use crate::sema::{Analyzer, Result, error};
use crate::typed::*;

/// The user's labels have at most five digits.
const FIRST_MADE_LABEL: u32 = 100_000;

#[derive(Default)]
pub(super) struct Labels {
    targets: HashSet<u32>,
    /// Those that ASSIGN statements name, without the labels of FORMATs.
    assigned: BTreeMap<u32, ast::Label>,
    formats: HashMap<u32, Option<Arc<[u8]>>>,
    made: u32,
}

impl Labels {
    /// The text of a FORMAT statement, as the syntax tree has it.
    pub(super) fn format(&self, label: u32) -> Option<Option<Arc<[u8]>>> {
        self.formats.get(&label).cloned()
    }

    pub(super) fn is_target(&self, label: u32) -> bool {
        self.targets.contains(&label)
    }
}

/// All statements of a procedure in source order, each with the positions that its block covers.
pub(in crate::sema) fn flattened(block: &[ast::Statement]) -> Vec<(&ast::Statement, Range<usize>)> {
    let mut all = Vec::new();
    flatten(block, &mut all);
    all
}

fn flatten<'a>(block: &'a [ast::Statement], all: &mut Vec<(&'a ast::Statement, Range<usize>)>) {
    let start = all.len();
    let mut own = Vec::new();
    for statement in block {
        own.push(all.len());
        all.push((statement, 0..0));
        nested_blocks(&statement.kind).into_iter().for_each(|nested| flatten(nested, all));
    }
    let end = all.len();
    own.into_iter().for_each(|position| all[position].1 = start..end);
}

fn nested_blocks(kind: &StatementKind) -> Vec<&ast::Block> {
    match kind {
        StatementKind::If(ast::If { branches, .. }) | StatementKind::Where(ast::Where { branches, .. }) => {
            branches.iter().map(|branch| &branch.body).collect()
        }
        StatementKind::Do(construct) => vec![&construct.body],
        StatementKind::SelectCase(construct) => construct.cases.iter().map(|case| &case.body).collect(),
        StatementKind::Forall(construct) => vec![&construct.body],
        StatementKind::Block { body, .. } | StatementKind::Associate { body, .. } => vec![body],
        StatementKind::OpenMp(construct) => vec![&construct.body],
        StatementKind::Unsupported(construct) => construct.bodies.iter().collect(),
        _ => Vec::new(),
    }
}

fn is_format(statement: &ast::Statement) -> bool {
    matches!(statement.kind, StatementKind::Format(_))
}

fn goto(label: ast::Label) -> Block {
    vec![Stmt { kind: StmtKind::Goto(Label(label.value)), span: label.span }]
}

/// Jumps to the label whose number the selector has, if there is one.
fn jump_table(selector: Expr, targets: impl Iterator<Item = (i64, ast::Label)>) -> StmtKind {
    let case = |(number, label)| Case {
        ranges: vec![(Some(Value::Integer(number)), Some(Value::Integer(number)))],
        body: goto(label),
    };
    StmtKind::Select { selector: Box::new(selector), cases: targets.map(case).collect(), default: Block::new() }
}

impl<'a> Analyzer<'a> {
    /// Finds the labels that are jumped to, and checks that each jump can reach its label.
    pub(in crate::sema) fn scan_labels(&mut self, body: &'a [ast::Statement]) {
        let all = flattened(body);
        let mut defined = HashMap::new();
        for (statement, block) in &all {
            if let Some(label) = statement.label
                && defined.insert(label.value, (!is_format(statement)).then_some(block)).is_some()
            {
                self.report_error(label.span, format!("label {} is already defined", label.value));
            }
        }
        for (statement, _) in &all {
            if let (Some(label), StatementKind::Format(text)) = (statement.label, &statement.kind) {
                self.body.labels.formats.insert(label.value, text.as_deref().map(Arc::from));
            }
            if let StatementKind::AssignLabel { label, .. } = statement.kind
                && defined.get(&label.value) != Some(&None)
            {
                self.body.labels.assigned.insert(label.value, label);
            }
        }
        for (position, (statement, _)) in all.iter().enumerate() {
            for label in self.jumps_of(&statement.kind) {
                self.body.labels.targets.insert(label.value);
                match defined.get(&label.value) {
                    Some(Some(block)) if block.contains(&position) => {}
                    Some(Some(_)) => self.report_unsupported(label.span, "a jump into a construct"),
                    _ => self.report_error(label.span, format!("no executable statement has label {}", label.value)),
                }
            }
        }
    }

    /// Where a statement itself may jump to.
    pub(super) fn jumps_of(&self, kind: &StatementKind) -> Vec<ast::Label> {
        match kind {
            StatementKind::GoTo(label) => vec![*label],
            StatementKind::AssignedGoTo { labels, .. } if labels.is_empty() => {
                self.body.labels.assigned.values().copied().collect()
            }
            StatementKind::ComputedGoTo { labels, .. } | StatementKind::AssignedGoTo { labels, .. } => labels.clone(),
            StatementKind::ArithmeticIf { negative, zero, positive, .. } => vec![*negative, *zero, *positive],
            StatementKind::Io(io) => io.jumps(),
            StatementKind::Unsupported(statement) => statement.jumps.clone(),
            StatementKind::Call { arguments, .. } => {
                (arguments.iter())
                    .filter_map(|argument| {
                        if let ArgumentValue::AlternateReturn(label) = argument.value { Some(label) } else { None }
                    })
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn computed_goto(&mut self, labels: &[ast::Label], selector: &'a ast::Expr) -> Result<StmtKind> {
        Ok(jump_table(self.scalar_integer(selector)?, (1..).zip(labels.iter().copied())))
    }

    fn label_variable(&mut self, name: &ast::Name) -> Result<Expr> {
        let (_, variable) = self.named_variable(name)?;
        self.require_scalar(&variable)?;
        if matches!(variable.ty, Type::Integer(4 | 8)) {
            Ok(variable)
        } else {
            self.wrong_type(&variable, "an integer")
        }
    }

    /// The variable holds the label's number.
    pub(super) fn assign_label(&mut self, label: ast::Label, variable: &ast::Name) -> Result<StmtKind> {
        let target = self.label_variable(variable)?;
        self.require_definable(&target, false)?;
        let value = scalar(Value::Integer(label.value.into()), target.ty, label.span);
        Ok(self.copy_of(target, value).kind)
    }

    pub(super) fn assigned_goto(&mut self, variable: &ast::Name, statement: &StatementKind) -> Result<StmtKind> {
        let labels: BTreeMap<i64, _> =
            self.jumps_of(statement).into_iter().map(|label| (label.value.into(), label)).collect();
        Ok(jump_table(self.label_variable(variable)?, labels.into_iter()))
    }

    /// The tests come in gfortran's order, which sends a NaN to the last label.
    pub(super) fn arithmetic_if(
        &mut self,
        value: &'a ast::Expr,
        labels: [ast::Label; 3],
        span: Span,
    ) -> Result<Vec<StmtKind>> {
        let value = self.expr(value)?;
        self.require_scalar(&value)?;
        if !matches!(value.ty, Type::Integer(_) | Type::Real(_)) {
            return self.wrong_type(&value, "an integer or a real");
        }
        let held = self.temporary(&ast::Name { text: "tested".to_owned(), span }, Declared::scalar(value.ty));
        let held = variable_expr(&self.program, held, value.span);
        let test = |comparison| {
            self.comparison(comparison, held.clone(), scalar(Value::Integer(0), Type::Integer(1), span), span)
        };
        let [negative, zero, positive] = labels.map(goto);
        let arms = vec![(test(Comparison::Lt)?, negative), (test(Comparison::Eq)?, zero)];
        Ok(vec![self.copy_of(held, value).kind, StmtKind::If { arms, otherwise: positive }])
    }

    /// The position among the enclosing constructs of the one named, or else of the innermost loop.
    fn enclosing(&self, name: Option<&ast::Name>, span: Span) -> Result<usize> {
        let found = self.body.constructs.iter().rposition(|construct| match name {
            Some(name) => construct.name.is_some_and(|own| own.text == name.text),
            None => construct.is_loop.is_some(),
        });
        match (found, name) {
            (Some(position), _) => Ok(position),
            (None, Some(name)) => error(name.span, format!("this is not inside a construct called `{}`", name.text)),
            (None, None) => error(span, "this is not inside a loop"),
        }
    }

    pub(super) fn cycle(&mut self, name: Option<&ast::Name>, span: Span) -> Result<StmtKind> {
        let construct = &self.body.constructs[self.enclosing(name, span)?];
        construct.is_loop.map_or_else(|| error(span, "CYCLE must name a loop"), |id| Ok(StmtKind::Cycle(id)))
    }

    pub(super) fn exit(&mut self, name: Option<&ast::Name>, span: Span) -> Result<StmtKind> {
        let position = self.enclosing(name, span)?;
        let (construct, labels) = (&mut self.body.constructs[position], &mut self.body.labels);
        let new_label = || {
            labels.made += 1;
            Label(FIRST_MADE_LABEL + labels.made)
        };
        Ok(construct
            .is_loop
            .map_or_else(|| StmtKind::Goto(*construct.end.get_or_insert_with(new_label)), StmtKind::Exit))
    }
}

//! IF, SELECT CASE, WHERE, BLOCK and ASSOCIATE.

use std::cmp::Ordering;

use super::{Refusal, Typed, with_body};
use crate::Span;
use crate::ast::{self, CaseValue, StatementKind};
use crate::sema::names::{Entity, ScopeKind};
use crate::sema::{Analyzer, Result, error};
use crate::typed::*;

type Range = (Option<Value>, Option<Value>);

/// Pairs headers with their bodies, or keeps only the bodies if a header failed.
fn paired<H>(headers: Result<Vec<H>>, bodies: Vec<Block>) -> std::result::Result<Vec<(H, Block)>, Refusal> {
    match headers {
        Ok(headers) => Ok(headers.into_iter().zip(bodies).collect()),
        Err(failure) => Err(Refusal { failure, bodies }),
    }
}

impl<'a> Analyzer<'a> {
    pub(super) fn if_construct(&mut self, branches: &'a [ast::Branch]) -> Typed {
        let conditions =
            branches.iter().map(|branch| branch.condition.as_ref().map(|test| self.condition(test)).transpose());
        let conditions = conditions.collect();
        let bodies = branches.iter().map(|branch| self.block(&branch.body)).collect();
        let (mut arms, mut otherwise) = (Vec::new(), Block::new());
        for (condition, body) in paired(conditions, bodies)? {
            match condition {
                Some(condition) => arms.push((condition, body)),
                None => otherwise = body,
            }
        }
        Ok(StmtKind::If { arms, otherwise })
    }

    pub(super) fn select_case(&mut self, construct: &'a ast::SelectCase) -> Typed {
        let header = self.case_ranges(construct);
        let bodies: Vec<_> = construct.cases.iter().map(|case| self.block(&case.body)).collect();
        let (selector, ranges) = match header {
            Ok(header) => header,
            Err(failure) => return Err(Refusal { failure, bodies }),
        };
        let (mut cases, mut default) = (Vec::new(), Block::new());
        for (ranges, body) in ranges.into_iter().zip(bodies) {
            if ranges.is_empty() { default = body } else { cases.push(Case { ranges, body }) }
        }
        Ok(StmtKind::Select { selector: Box::new(selector), cases, default })
    }

    fn case_ranges(&mut self, construct: &'a ast::SelectCase) -> Result<(Expr, Vec<Vec<Range>>)> {
        let selector = self.expr(&construct.selector)?;
        self.require_scalar(&selector)?;
        if !matches!(selector.ty, Type::Integer(_) | Type::Logical(_) | Type::Character) {
            return self.wrong_type(&selector, "an integer, a logical or a character");
        }
        let mut all = Vec::new();
        for case in &construct.cases {
            let ranges: Vec<_> =
                case.values.iter().map(|value| self.case_range(value, selector.ty)).collect::<Result<_>>()?;
            all.push(ranges);
        }
        let spans = construct.cases.iter().map(|case| case.header);
        check_disjoint(all.iter().zip(spans).flat_map(|(ranges, span)| ranges.iter().map(move |range| (range, span))))?;
        Ok((selector, all))
    }

    fn case_range(&mut self, range: &'a CaseValue, ty: Type) -> Result<Range> {
        let mut end = |end: Option<&'a ast::Expr>| {
            let Some(end) = end else { return Ok(None) };
            let end = self.expr(end)?;
            self.require_scalar(&end)?;
            if std::mem::discriminant(&end.ty) != std::mem::discriminant(&ty) {
                return self.wrong_type(&end, &self.type_name(ty));
            }
            self.constant(&self.converted(end, ty)?).map(Some)
        };
        match range {
            CaseValue::Single(value) => end(Some(value)).map(|value| (value.clone(), value)),
            CaseValue::Range(low, high) => Ok((end(low.as_ref())?, end(high.as_ref())?)),
        }
    }

    pub(super) fn where_construct(&mut self, branches: &'a [ast::Branch]) -> Typed {
        let masks = branches.iter().map(|branch| branch.condition.as_ref().map(|mask| self.logicals(mask)).transpose());
        let masks = masks.collect();
        let bodies = branches.iter().map(|branch| self.masked_block(&branch.body)).collect();
        let arms = paired(masks, bodies)?;
        let shape = arms.first().and_then(|(mask, _)| mask.as_ref()).map(|mask| mask.static_shape(&self.program));
        for (mask, body) in &arms {
            let operands = body.iter().map(|statement| match &statement.kind {
                StmtKind::Assign(assignment) => Ok(Some(&assignment.target)),
                StmtKind::Where(arms) => Ok(arms.first().and_then(|(mask, _)| mask.as_ref())),
                StmtKind::Call { call, .. } if self.program[call.interface].elemental => Ok(call.arguments[0].as_ref()),
                StmtKind::Unsupported { .. } | StmtKind::Label(_) => Ok(None),
                _ => error(statement.span, "only array assignments and WHERE can stand inside WHERE"),
            });
            for array in operands.collect::<Result<Vec<_>>>()?.into_iter().flatten().chain(mask) {
                if array.rank == 0 {
                    error(array.span, "WHERE needs an array here, not a scalar")?;
                }
                self.check_conforms(shape.as_deref().unwrap_or_default(), array)?;
            }
        }
        Ok(StmtKind::Where(arms))
    }

    /// The body of WHERE or FORALL.
    pub(super) fn masked_block(&mut self, statements: &'a [ast::Statement]) -> Block {
        for statement in statements {
            let assigns =
                matches!(statement.kind, StatementKind::Assignment { .. } | StatementKind::PointerAssignment { .. });
            if !assigns
                && !matches!(
                    statement.kind,
                    StatementKind::Where(_) | StatementKind::Forall(_) | StatementKind::EndLabel
                )
            {
                self.report_error(statement.span, "only assignments can stand inside WHERE or FORALL");
            }
        }
        let outer = std::mem::replace(&mut self.body.masked, true);
        let block = self.block(statements);
        self.body.masked = outer;
        block
    }

    pub(super) fn block_construct(&mut self, body: &'a [ast::Statement]) -> StmtKind {
        self.in_new_scope(ScopeKind::Block, |this| {
            this.collect_statements(body);
            this.resolve_declarations();
            let body = this.block(body);
            StmtKind::Block { variables: this.take_variables(), body }
        })
    }

    pub(super) fn associate_construct(
        &mut self,
        associations: &'a [ast::Association],
        body: &'a [ast::Statement],
    ) -> Typed {
        let selectors: Vec<_> = associations
            .iter()
            .map(|association| self.located_value(&association.selector).and_then(|value| self.data_value(value)))
            .collect();
        self.in_new_scope(ScopeKind::Construct, |this| {
            let mut names = Vec::new();
            for (association, selector) in associations.iter().zip(selectors) {
                let name = selector.and_then(|selector| this.associate_name(&association.name, selector));
                let name = name.map_err(|failure| this.settle(failure));
                this.bind(
                    &association.name,
                    name.as_ref().map(|(name, _)| Entity::Variable(*name)).map_err(Clone::clone),
                );
                names.push(name);
            }
            let body = this.block(body);
            with_body(names.into_iter().collect(), body, |names, body| StmtKind::Associate { names, body })
        })
    }

    pub(super) fn associate_name(&mut self, name: &ast::Name, selector: Expr) -> Result<(VarId, Expr)> {
        self.require_known_size(&selector)?;
        let shape = if selector.rank == 0 { Shape::Scalar } else { Shape::Deferred(selector.rank) };
        let length = (selector.ty == Type::Character).then_some(Length::Assumed);
        let scalar = match (selector.ty, selector.as_designator()) {
            (Type::Record(record), Some(part)) => {
                self.record_object(record, part.last_entity(&self.program).polymorphic)
            }
            (ty, _) => Declared::scalar(ty),
        };
        let unsupported =
            (scalar.polymorphic && selector.rank > 0).then(|| "polymorphic array".to_owned()).or(scalar.unsupported);
        let id = self.new_variable(name, Declared { shape, length, unsupported, ..scalar }, Storage::Associate);
        let is_pointer_call = matches!(&selector.kind, ExprKind::Call(call) if self.returns_pointer(call));
        self.program[id].target = is_pointer_call || selector.as_designator().is_some_and(|part| self.is_target(part));
        let has_pointers = matches!(selector.ty, Type::Record(_));
        if !is_pointer_call && !has_pointers && self.require_definable(&selector, false).is_err() {
            self.read_only.insert(id);
        }
        Ok((id, selector))
    }
}

fn check_disjoint<'r>(ranges: impl Iterator<Item = (&'r Range, Span)>) -> Result<()> {
    let at_most = |a: &Option<Value>, b: &Option<Value>| {
        a.as_ref().zip(b.as_ref()).is_none_or(|(a, b)| a.order(b) != Some(Ordering::Greater))
    };
    let mut ranges: Vec<_> = ranges.filter(|((low, high), _)| at_most(low, high)).collect();
    ranges.sort_by(|((a, _), _), ((b, _), _)| match (a, b) {
        (Some(a), Some(b)) => a.order(b).unwrap_or(Ordering::Equal),
        _ => a.is_some().cmp(&b.is_some()),
    });
    match ranges.windows(2).find(|pair| at_most(&pair[1].0.0, &pair[0].0.1)) {
        Some(pair) => error(pair[0].1.max(pair[1].1), "this case overlaps another"),
        None => Ok(()),
    }
}

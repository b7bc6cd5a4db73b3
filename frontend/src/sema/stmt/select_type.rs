//! SELECT TYPE becomes an IF construct that tests the dynamic type, with an ASSOCIATE in each block.
//!
//! Where the host must make the choice, the blocks are typed in the same way, so that their loops can be outlined.

use std::cmp::Reverse;

use crate::ast::{self, Enclosure, Guard};
use crate::sema::names::{Entity, ScopeKind};
use crate::sema::{Analyzer, Result, unsupported};
use crate::typed::*;

pub(super) struct TypeSelector<'a> {
    name: &'a ast::Name,
    object: Expr,
    declared_type: RecordId,
    guards: &'a [Guard],
}

impl<'a> Analyzer<'a> {
    /// The question that each guard asks, which for CLASS DEFAULT is none.
    pub(super) fn type_tests(&mut self, selector: &TypeSelector<'a>) -> Result<Vec<Option<Inquiry>>> {
        let object = &selector.object;
        self.require_supported(object)?;
        self.require_repeatable(object)?;
        if object.rank > 0 || !object.is_polymorphic(&self.program) {
            return unsupported(object.span, "this selector");
        }
        let test = |guard: &Guard| {
            let Some(name) = guard.words.first() else { return Ok(None) };
            let record = self.record_named(name)?;
            Ok(Some(if guard.is_exact { Inquiry::TypeIs(record) } else { Inquiry::ClassIs(record) }))
        };
        selector.guards.iter().map(test).collect()
    }

    /// Exact types are tried first, and then each extension before its parent.
    pub(super) fn type_choice(
        &self,
        selector: &TypeSelector,
        tests: Vec<Option<Inquiry>>,
        bodies: Vec<Block>,
    ) -> StmtKind {
        let (mut guarded, mut otherwise) = (Vec::new(), Block::new());
        for ((test, body), guard) in tests.into_iter().zip(bodies).zip(selector.guards) {
            match test {
                Some(test) => guarded.push((test, guard.header, body)),
                None => otherwise = body,
            }
        }
        guarded.sort_by_key(|(test, ..)| match *test {
            Inquiry::ClassIs(record) => Some(Reverse(self.program.lineage(record).count())),
            _ => None,
        });
        let arm = |(test, span, body)| {
            let kind = ExprKind::Inquiry(test, vec![selector.object.clone()]);
            (Expr { kind, ty: self.default_logical(), rank: 0, span }, body)
        };
        StmtKind::If { arms: guarded.into_iter().map(arm).collect(), otherwise }
    }

    /// `None` for another construct, and unless the selector is a variable whose declared type is known.
    pub(super) fn type_selector(&mut self, statement: &'a ast::Unsupported) -> Option<TypeSelector<'a>> {
        let Enclosure::Selection { selector, guards } = &statement.enclosure else { return None };
        let own_name = if let ast::ExprKind::Name(name) = &selector.kind { Some(name) } else { None };
        let (name, object) = (statement.declares.first().or(own_name)?, self.object(selector).ok()?);
        let Type::Record(declared_type) = object.ty else { return None };
        object.as_designator().is_some().then_some(TypeSelector { name, object, declared_type, guards })
    }

    pub(super) fn guarded_block(&mut self, selector: &TypeSelector<'a>, index: usize, body: &'a ast::Block) -> Block {
        let Some(guard) = selector.guards.get(index) else { return self.block(body) };
        let name = self.guarded_name(selector, guard).map_err(|failure| self.settle(failure));
        self.in_new_scope(ScopeKind::Construct, |this| {
            this.bind(selector.name, name.clone().map(Entity::Variable));
            let body = this.block(body);
            let Ok(name) = name else { return body };
            let kind = StmtKind::Associate { names: vec![(name, selector.object.clone())], body };
            vec![Stmt { kind, span: guard.header }]
        })
    }

    fn guarded_name(&mut self, selector: &TypeSelector<'a>, guard: &Guard) -> Result<VarId> {
        let record = guard.words.first().map_or(Ok(selector.declared_type), |name| self.record_named(name))?;
        let (id, _) = self.associate_name(selector.name, selector.object.clone())?;
        let shape = self.program[id].declared.shape.clone();
        let mut declared = Declared { shape, ..self.record_object(record, !guard.is_exact) };
        if declared.polymorphic && selector.object.rank > 0 {
            declared.unsupported = Some("polymorphic array".to_owned());
        }
        self.program[id].declared = declared;
        Ok(id)
    }
}

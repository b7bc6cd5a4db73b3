//! SELECT TYPE. The host makes the choice, and each block is typed as an ASSOCIATE, so that its loops can be outlined.

use crate::ast::{self, Enclosure, Guard};
use crate::sema::names::{Entity, ScopeKind};
use crate::sema::{Analyzer, Result};
use crate::typed::*;

pub(super) struct TypeSelector<'a> {
    name: &'a ast::Name,
    object: Expr,
    declared_type: RecordId,
    guards: &'a [Guard],
}

impl<'a> Analyzer<'a> {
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
        self.program[id].declared = Declared { shape, ..self.record_object(record, !guard.is_exact) };
        Ok(id)
    }
}

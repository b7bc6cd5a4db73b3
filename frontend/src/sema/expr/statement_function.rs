//! Statement functions, which are expanded at each use.

use std::rc::Rc;

use super::{Actual, variable_expr};
use crate::Span;
use crate::ast::{self, ArgumentValue};
use crate::sema::names::{Attributes, Entity, ScopeKind, StatementFunction};
use crate::sema::{Analyzer, Result, error};
use crate::typed::{Declared, Expr, ExprKind, Storage, Type};

/// How many uses of other statement functions one use may lead to.
const MAX_NESTED_USES: usize = 1000;

impl<'a> Analyzer<'a> {
    /// Defines a statement function, if that is what `target = value` among the declarations is.
    pub(in crate::sema) fn statement_function(&mut self, target: &'a ast::Expr, value: &'a ast::Expr) -> Result<bool> {
        let ast::ExprKind::Apply { base, arguments } = &target.kind else { return Ok(false) };
        let dummy = |argument: &'a ast::Argument| match &argument.value {
            ArgumentValue::Expr(ast::Expr { kind: ast::ExprKind::Name(name), .. }) => Some(name),
            _ => None,
        };
        let (ast::ExprKind::Name(name), Some(dummies)) =
            (&base.kind, arguments.iter().map(dummy).collect::<Option<Vec<_>>>())
        else {
            return Ok(false);
        };
        let Ok(known) = self.lookup(name) else { return Ok(false) };
        if known.is_some_and(|symbol| !self.may_be_function(symbol)) {
            return Ok(false);
        }
        let symbol =
            self.own_symbol(&name.text).unwrap_or_else(|| self.declare_implicitly(name, Attributes::default()));
        let Entity::Variable(variable) = self.entity_at(symbol, name)? else { return Ok(false) };
        if matches!(self.program[variable].storage, Storage::Dummy(_)) {
            return Ok(false);
        }
        let result = self.program[variable].declared.clone();
        let dummies =
            dummies.into_iter().map(|dummy| Ok((dummy, self.scalar_like_name(dummy)?))).collect::<Result<_>>()?;
        let function = StatementFunction { scope: self.scope, result, dummies, value };
        self.retire(symbol, variable, Entity::StatementFunction(Rc::new(function)));
        Ok(true)
    }

    /// A scalar of the type that `name` has, or would have, as a variable.
    pub(in crate::sema) fn scalar_like_name(&mut self, name: &ast::Name) -> Result<Declared> {
        match self.lookup(name)?.map(|symbol| self.entity_at(symbol, name)).transpose()? {
            Some(Entity::Variable(variable)) => {
                let declared = &self.program[variable].declared;
                self.require_typed(declared, name.span)?;
                Ok(Declared { length: declared.length.clone(), ..Declared::scalar(declared.ty) })
            }
            _ => self.implicit_type(name),
        }
    }

    pub(super) fn expand(
        &mut self,
        function: &StatementFunction<'a>,
        actuals: Vec<Actual<'a>>,
        span: Span,
    ) -> Result<Expr> {
        if actuals.len() != function.dummies.len() {
            return error(
                span,
                format!("this takes {} argument(s), but is given {}", function.dummies.len(), actuals.len()),
            );
        }
        self.require_typed(&function.result, span)?;
        self.body.nested_uses = if self.body.expanding.is_empty() { 0 } else { self.body.nested_uses + 1 };
        if self.body.nested_uses > MAX_NESTED_USES
            || self.body.expanding.iter().any(|&open| std::ptr::eq(open, function.value))
        {
            return error(span, "this statement function is recursive, or expands too far");
        }
        self.body.expanding.push(function.value);
        let expanded = self.expand_once(function, actuals, span);
        self.body.expanding.pop();
        expanded
    }

    fn expand_once(&mut self, function: &StatementFunction<'a>, actuals: Vec<Actual<'a>>, span: Span) -> Result<Expr> {
        // The expression sees the names of its own procedure, but runs in the one that uses it.
        let scope = self.new_scope(ScopeKind::Construct, function.scope);
        self[scope].owner = self.current().owner;
        let mut bindings = Vec::new();
        for ((name, declared), actual) in function.dummies.iter().zip(actuals) {
            let value = self.data_value(actual.value)?;
            self.require_scalar(&value)?;
            let dummy = self.temporary(name, declared.clone());
            self.in_scope(scope, |this| this.bind(name, Ok(Entity::Variable(dummy))));
            bindings.push((dummy, self.converted(value, declared.ty)?));
        }
        let ty = function.result.ty;
        let mut value = self.in_scope(scope, |this| this.value_for(ty, function.value))?;
        self.require_scalar(&value)?;
        if ty == Type::Character {
            let result = self.temporary(&ast::Name { text: "result".to_owned(), span }, function.result.clone());
            let held = Box::new(variable_expr(&self.program, result, span));
            value = Expr { kind: ExprKind::Let { bindings: vec![(result, value)], value: held }, ty, rank: 0, span };
        }
        Ok(Expr { kind: ExprKind::Let { bindings, value: Box::new(value) }, ty, rank: 0, span })
    }
}

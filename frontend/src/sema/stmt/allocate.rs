//! ALLOCATE and DEALLOCATE.

use crate::ast::{self, ArgumentValue};
use crate::sema::expr::{integer, scalar};
use crate::sema::{Analyzer, Result, error};
use crate::typed::*;

type Options<'a> = &'a [(ast::Name, ast::Expr)];

impl<'a> Analyzer<'a> {
    pub(super) fn allocate(
        &mut self,
        type_spec: Option<&'a ast::TypeSpec>,
        objects: &'a [ast::Expr],
        options: Options<'a>,
    ) -> Result<StmtKind> {
        let objects: Vec<_> = objects.iter().map(|object| self.allocation(object)).collect::<Result<_>>()?;
        let named = type_spec.map(|spec| self.type_spec(spec, None)).transpose()?;
        let length = match named.as_ref().and_then(|declared| declared.length.clone()) {
            Some(Length::Explicit(length)) => Some(length),
            _ => None,
        };
        let [source, mold] =
            ["source", "mold"].map(|name| option(options, name).map(|value| self.expr(value)).transpose());
        let status = self.status(options, &["source", "mold"])?;
        let mut allocate = Allocate { objects, source: source?, mold: mold?, length, status };
        if let (Some(spec), Some(Declared { ty: ty @ Type::Record(_), .. })) = (type_spec, named) {
            let mold = scalar(Value::Undefined, ty, spec.span);
            self.require_supported(&mold)?;
            allocate.mold = Some(mold);
        }
        allocate.objects.iter().try_for_each(|(object, bounds)| self.check_allocation(object, bounds, &allocate))?;
        Ok(StmtKind::Allocate(Box::new(allocate)))
    }

    fn check_allocation(&self, object: &Expr, bounds: &[Bounds], allocate: &Allocate) -> Result<()> {
        let model = allocate.source.as_ref().or(allocate.mold.as_ref());
        if let Some(model) = model {
            if !self.is_compatible(object.ty, object.is_polymorphic(&self.program), model.ty) {
                return self.wrong_type(model, &self.type_name(object.ty));
            }
            self.check_conforms(&vec![None; object.rank.into()], model)?;
        }
        let takes_bounds = bounds.is_empty() && model.is_some_and(|model| model.rank == object.rank);
        let name = self.designator_name(object);
        if bounds.len() != usize::from(object.rank) && !takes_bounds {
            return error(
                object.span,
                format!("`{name}` has rank {}, but is given {} bound(s)", object.rank, bounds.len()),
            );
        }
        let is_deferred =
            object.whole_entity(&self.program).is_some_and(|whole| whole.length == Some(Length::Deferred));
        if is_deferred && model.is_none() && allocate.length.is_none() {
            return error(object.span, format!("`{name}` needs a length, from a type, SOURCE= or MOLD="));
        }
        Ok(())
    }

    fn allocation(&mut self, object: &'a ast::Expr) -> Result<(Expr, Vec<Bounds>)> {
        let ast::ExprKind::Apply { base, arguments } = &object.kind else {
            return Ok((self.allocatable(object)?, Vec::new()));
        };
        let object = self.allocatable(base)?;
        let bounds = |argument: &'a ast::Argument| match &argument.value {
            ArgumentValue::Expr(upper) => {
                Ok(Bounds { lower: integer(1, upper.span), upper: self.scalar_integer(upper)? })
            }
            ArgumentValue::Range(range) if let [Some(lower), Some(upper), None] = self.range_parts(range)? => {
                Ok(Bounds { lower, upper })
            }
            _ => error(argument.span, "bounds are `upper` or `lower:upper`"),
        };
        Ok((object, arguments.iter().map(bounds).collect::<Result<_>>()?))
    }

    fn allocatable(&mut self, object: &'a ast::Expr) -> Result<Expr> {
        let object = self.variable(object)?;
        if object.indirection(&self.program) == Indirection::Direct || matches!(object.ty, Type::Procedure(_)) {
            return error(
                object.span,
                format!("`{}` is neither allocatable nor a pointer", self.designator_name(&object)),
            );
        }
        self.require_definable(&object, true).map(|()| object)
    }

    pub(super) fn deallocate(&mut self, objects: &'a [ast::Expr], options: Options<'a>) -> Result<StmtKind> {
        let objects = objects.iter().map(|object| self.allocatable(object)).collect::<Result<_>>()?;
        Ok(StmtKind::Deallocate { objects, status: Box::new(self.status(options, &[])?) })
    }

    /// `others` are the statement's options besides STAT= and ERRMSG=.
    fn status(&mut self, options: Options<'a>, others: &[&str]) -> Result<Status> {
        let mut status = Status::default();
        for (name, value) in options.iter().filter(|(name, _)| !others.contains(&name.text.as_str())) {
            let variable = self.variable(value)?;
            self.require_scalar(&variable)?;
            self.require_definable(&variable, false)?;
            match (name.text.as_str(), variable.ty) {
                ("stat", Type::Integer(_)) => status.stat = Some(variable),
                ("errmsg", Type::Character) => status.message = Some(variable),
                _ => return error(name.span, "STAT= with an integer, or ERRMSG= with a character, is needed here"),
            }
        }
        Ok(status)
    }
}

fn option<'a>(options: Options<'a>, name: &str) -> Option<&'a ast::Expr> {
    options.iter().find(|(keyword, _)| keyword.text == name).map(|(_, value)| value)
}

//! Type specifications, implicit typing, lengths and shapes.

use crate::ast::{self, Attribute, TypeKind, UpperBound};
use crate::sema::names::{Attributes, Entity, Role, ScopeId, ScopeKind};
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::{Bounds, Declared, Expr, Indirection, Length, RecordId, Shape, Type};
use crate::{Span, sema::expr::integer};

const MAX_RANK: usize = 15;

/// Where a name's implicit type comes from.
enum Implicit<'a> {
    Rule(ScopeId, &'a ast::TypeSpec),
    FirstLetter,
    None,
}

impl<'a> Analyzer<'a> {
    pub(in crate::sema) fn default_kind(&self) -> u8 {
        if self.options.default_integer_8 { 8 } else { 4 }
    }

    pub(in crate::sema) fn default_integer(&self) -> Type {
        Type::Integer(self.default_kind())
    }

    pub(in crate::sema) fn default_logical(&self) -> Type {
        Type::Logical(self.default_kind())
    }

    pub(in crate::sema) fn real_kind(&self) -> u8 {
        if self.options.default_real_8 { 8 } else { 4 }
    }

    pub(in crate::sema) fn double_kind(&self, span: Span) -> Result<u8> {
        if self.options.default_real_8 && !self.options.default_double_8 {
            return unsupported(span, "real(16), which is double precision under -fdefault-real-8 alone");
        }
        Ok(8)
    }

    pub(in crate::sema) fn type_name(&self, ty: Type) -> String {
        match ty {
            Type::Integer(kind) => format!("integer({kind})"),
            Type::Real(kind) => format!("real({kind})"),
            Type::Complex(kind) => format!("complex({kind})"),
            Type::Logical(kind) => format!("logical({kind})"),
            Type::Character => "character".to_owned(),
            Type::Record(record) => format!("type({})", self.program[record].name),
            Type::Procedure(_) => "a procedure".to_owned(),
            Type::Opaque => "NULL()".to_owned(),
        }
    }

    /// The intrinsic type `like` with another kind.
    pub(in crate::sema) fn with_kind(&self, like: Type, kind: i64, span: Span) -> Result<Type> {
        let (name, ty, ours, hosts): (_, _, &[i64], &[i64]) = match like {
            Type::Integer(_) => ("integer", Type::Integer(kind as u8), &[1, 2, 4, 8], &[16]),
            Type::Logical(_) => ("logical", Type::Logical(kind as u8), &[1, 2, 4, 8], &[16]),
            Type::Real(_) => ("real", Type::Real(kind as u8), &[4, 8], &[2, 3, 10, 16]),
            Type::Complex(_) => ("complex", Type::Complex(kind as u8), &[4, 8], &[2, 3, 10, 16]),
            _ => ("character", Type::Character, &[1], &[2, 4]),
        };
        if ours.contains(&kind) {
            Ok(ty)
        } else if hosts.contains(&kind) {
            unsupported(span, format!("{name}(kind={kind})"))
        } else {
            error(span, format!("there is no {name} of kind {kind}"))
        }
    }

    pub(in crate::sema) fn kinded(&mut self, default: Type, kind: Option<&'a ast::Expr>) -> Result<Type> {
        let Some(kind) = kind else { return Ok(default) };
        let value = self.constant_integer(kind)?;
        self.with_kind(default, value, kind.span)
    }

    /// A scalar of the given type. `length` is a length that overrides the specification's.
    pub(in crate::sema) fn type_spec(
        &mut self,
        spec: &'a ast::TypeSpec,
        length: Option<&'a ast::Length>,
    ) -> Result<Declared> {
        let ty = match &spec.kind {
            TypeKind::Character { length: own, kind } => {
                self.kinded(Type::Character, kind.as_ref())?;
                let length = self.length(length.or(own.as_ref()), spec.span)?;
                return Ok(Declared { length: Some(length), ..Declared::scalar(Type::Character) });
            }
            _ if length.is_some() => return unsupported(spec.span, "a kind after a name, as in `real x*8`"),
            TypeKind::Integer(kind) => self.kinded(self.default_integer(), kind.as_ref())?,
            TypeKind::Logical(kind) => self.kinded(self.default_logical(), kind.as_ref())?,
            TypeKind::Real(kind) => self.kinded(Type::Real(self.real_kind()), kind.as_ref())?,
            TypeKind::Complex(kind) => self.kinded(Type::Complex(self.real_kind()), kind.as_ref())?,
            TypeKind::DoublePrecision => Type::Real(self.double_kind(spec.span)?),
            TypeKind::DoubleComplex => Type::Complex(self.double_kind(spec.span)?),
            TypeKind::Derived { name, .. } => return self.record_type(name, false),
            TypeKind::Class(Some(name)) => return self.record_type(name, true),
            TypeKind::Class(None) => return unsupported(spec.span, "CLASS(*)"),
            TypeKind::Assumed => return unsupported(spec.span, "TYPE(*)"),
            TypeKind::Procedure(_) => return error(spec.span, "a type is needed here, not a procedure"),
        };
        Ok(Declared::scalar(ty))
    }

    pub(in crate::sema) fn record_named(&mut self, name: &ast::Name) -> Result<RecordId> {
        match self.lookup(name)?.map(|symbol| self.entity_at(symbol, name)).transpose()? {
            Some(Entity::Record(record)) if self.is_parameterized(record) => {
                unsupported(name.span, "parameterized derived type")
            }
            Some(Entity::Record(record)) => Ok(record),
            Some(Entity::Intrinsic(_)) => {
                unsupported(name.span, format!("type `{}` of an intrinsic module", name.text))
            }
            _ => error(name.span, format!("`{}` is not a derived type", name.text)),
        }
    }

    fn record_type(&mut self, name: &ast::Name, polymorphic: bool) -> Result<Declared> {
        let record = self.record_named(name)?;
        Ok(self.record_object(record, polymorphic))
    }

    pub(in crate::sema) fn record_object(&self, record: RecordId, polymorphic: bool) -> Declared {
        let unsupported = self.program[record].unsupported.clone();
        Declared { polymorphic, unsupported, ..Declared::scalar(Type::Record(record)) }
    }

    fn length(&mut self, length: Option<&'a ast::Length>, span: Span) -> Result<Length> {
        Ok(match length {
            None => Length::Explicit(integer(1, span)),
            Some(ast::Length::Assumed) => Length::Assumed,
            Some(ast::Length::Deferred) => Length::Deferred,
            Some(ast::Length::Expr(length)) => {
                let length = self.specification(length)?;
                Length::Explicit(length.as_integer().map_or(length, |known| integer(known.max(0), span)))
            }
        })
    }

    /// A bound or a length; a constant wherever it can be one.
    fn specification(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let expr = self.scalar_integer(expr)?;
        Ok(self.constant_if_possible(expr))
    }

    fn implicit_rule(&self, name: &ast::Name) -> Implicit<'a> {
        let letter = name.text.bytes().next().unwrap_or_default();
        let mut next = Some(self.scope);
        while let Some(id) = next {
            let scope = &self[id];
            let covers = |rule: &&&ast::ImplicitRule| rule.letters.iter().any(|&(a, b)| (a..=b).contains(&letter));
            if let Some(rule) = scope.implicit_rules.iter().find(covers) {
                return Implicit::Rule(id, &rule.type_spec);
            }
            if scope.implicit_none {
                return Implicit::None;
            }
            next = scope.parent.filter(|_| !matches!(scope.kind, ScopeKind::Interface | ScopeKind::Module));
        }
        if self.options.implicit_none { Implicit::None } else { Implicit::FirstLetter }
    }

    pub(in crate::sema) fn has_implicit_type(&self, name: &ast::Name) -> bool {
        !matches!(self.implicit_rule(name), Implicit::None)
    }

    pub(in crate::sema) fn implicit_type(&mut self, name: &ast::Name) -> Result<Declared> {
        match self.implicit_rule(name) {
            Implicit::Rule(scope, spec) => self.in_scope(scope, |this| this.type_spec(spec, None)),
            Implicit::FirstLetter if name.text.starts_with(['i', 'j', 'k', 'l', 'm', 'n']) => {
                Ok(Declared::scalar(self.default_integer()))
            }
            Implicit::FirstLetter => Ok(Declared::scalar(Type::Real(self.real_kind()))),
            Implicit::None => error(name.span, format!("`{}` is not declared", name.text)),
        }
    }

    /// The type, shape and indirection of a variable or a component.
    pub(super) fn declared(&mut self, name: &ast::Name, attributes: &Attributes<'a>) -> Result<Declared> {
        if let Some(construct) = attributes.unsupported {
            return unsupported(name.span, construct);
        }
        let indirection = match (attributes.has(&Attribute::Pointer), attributes.has(&Attribute::Allocatable)) {
            (true, true) => return error(name.span, format!("`{}` cannot be POINTER and ALLOCATABLE", name.text)),
            (true, false) => Indirection::Pointer,
            (false, true) => Indirection::Allocatable,
            (false, false) => Indirection::Direct,
        };
        let scalar = match attributes.type_spec {
            _ if attributes.is_procedure() => Declared::scalar(Type::Procedure(self.interface_of(name, attributes)?)),
            Some(spec) => self.type_spec(spec, attributes.length)?,
            None => self.implicit_type(name)?,
        };
        if scalar.length == Some(Length::Deferred) && indirection == Indirection::Direct {
            return error(name.span, format!("`{}` has a deferred length, so it must be allocatable", name.text));
        }
        let shape = match attributes.shape {
            None => Shape::Scalar,
            Some(ast::Shape::AssumedRank) => return unsupported(name.span, "assumed-rank array"),
            Some(ast::Shape::Dimensions(dimensions)) => self.shape(name, dimensions, indirection, attributes)?,
        };
        let mut declared =
            Declared { shape, indirection, contiguous: attributes.has(&Attribute::Contiguous), ..scalar };
        if let Some(construct) = unsupported_class(&declared, attributes) {
            declared.unsupported = Some(construct.to_owned());
        }
        Ok(declared)
    }

    fn shape(
        &mut self,
        name: &ast::Name,
        dimensions: &'a [ast::Dimension],
        indirection: Indirection,
        attributes: &Attributes<'a>,
    ) -> Result<Shape> {
        if dimensions.len() > MAX_RANK {
            return error(name.span, format!("`{}` has more than {MAX_RANK} dimensions", name.text));
        }
        let all = |upper: UpperBound| dimensions.iter().all(|dimension| dimension.upper == upper);
        if indirection != Indirection::Direct {
            if !all(UpperBound::Colon) {
                return error(name.span, format!("the bounds of `{}` must be deferred, as in `(:)`", name.text));
            }
            return Ok(Shape::Deferred(dimensions.len() as u8));
        }
        let lower = dimensions.iter().map(|dimension| match &dimension.lower {
            Some(lower) => self.specification(lower),
            None => Ok(integer(1, name.span)),
        });
        let lower: Vec<_> = lower.collect::<Result<_>>()?;
        // An implied shape is assumed until the constant's value gives it.
        if all(UpperBound::Colon) || (all(UpperBound::Star) && attributes.has(&Attribute::Parameter)) {
            return Ok(Shape::Assumed(lower));
        }
        let mut leading = Vec::new();
        for (lower, dimension) in lower.into_iter().zip(dimensions) {
            match &dimension.upper {
                UpperBound::Expr(upper) => leading.push(Bounds { lower, upper: self.specification(upper)? }),
                UpperBound::Star if leading.len() + 1 == dimensions.len() => {
                    return Ok(Shape::AssumedSize { leading, last_lower: lower });
                }
                _ => return error(name.span, format!("the dimensions of `{}` do not go together", name.text)),
            }
        }
        Ok(Shape::Explicit(leading))
    }
}

fn unsupported_class(declared: &Declared, attributes: &Attributes) -> Option<&'static str> {
    match attributes.role {
        _ if !declared.polymorphic => None,
        _ if declared.rank() > 0 => Some("polymorphic array"),
        _ if attributes.has(&Attribute::Value) => Some("a polymorphic VALUE dummy"),
        Role::Result => Some("a polymorphic result"),
        Role::Local if declared.indirection == Indirection::Direct => Some("a polymorphic variable with no storage"),
        Role::Local | Role::Dummy => None,
    }
}

impl Attributes<'_> {
    pub(in crate::sema) fn is_procedure(&self) -> bool {
        let statement = self.type_spec.is_some_and(|spec| matches!(spec.kind, TypeKind::Procedure(_)));
        statement || self.interface.is_some() || self.has(&Attribute::External)
    }
}

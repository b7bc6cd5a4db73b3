//! Questions about types, shapes, pointers and addresses.

use super::Arguments;
use super::table::{Class, Model};
use crate::sema::expr::{extended, integer, scalar};
use crate::sema::fold::integer_range;
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::*;
use crate::{Span, ast};

pub(super) fn model_value(property: Model, ty: Type) -> Value {
    let kind = ty.kind().unwrap_or_default();
    let integer = |single: i32, double: i32| Value::Integer(if kind == 4 { single } else { double }.into());
    let real = |single: f32, double: f64| Value::Real(if kind == 4 { single.into() } else { double });
    match (property, ty) {
        (Model::Kind, _) => Value::Integer(kind.into()),
        (Model::BitSize, _) => Value::Integer(8 * i64::from(kind)),
        (Model::Radix, _) => Value::Integer(2),
        (Model::NewLine, _) => Value::Character([b'\n'].into()),
        (Model::Digits, Type::Integer(_)) => Value::Integer(8 * i64::from(kind) - 1),
        (Model::Huge, Type::Integer(_)) => Value::Integer(*integer_range(kind).end()),
        (Model::Range, Type::Integer(_)) => Value::Integer(integer_range(kind).end().ilog10().into()),
        (Model::Digits, _) => integer(f32::MANTISSA_DIGITS as i32, f64::MANTISSA_DIGITS as i32),
        (Model::Huge, _) => real(f32::MAX, f64::MAX),
        (Model::Range, _) => integer(-f32::MIN_10_EXP, -f64::MIN_10_EXP),
        (Model::Epsilon, _) => real(f32::EPSILON, f64::EPSILON),
        (Model::Tiny, _) => real(f32::MIN_POSITIVE, f64::MIN_POSITIVE),
        (Model::MaxExponent, _) => integer(f32::MAX_EXP, f64::MAX_EXP),
        (Model::MinExponent, _) => integer(f32::MIN_EXP, f64::MIN_EXP),
        (Model::Precision, _) => integer(f32::DIGITS as i32, f64::DIGITS as i32),
    }
}

fn reaches(property: Model, ty: Type, wanted: i64) -> bool {
    model_value(property, ty).as_integer().is_some_and(|has| has >= wanted)
}

/// Without a mold it has no type until its place gives it one.
pub(super) fn null(arguments: &mut Arguments) -> Expr {
    let (ty, rank) = arguments.named("mold").map_or((Type::Opaque, 0), |mold| (mold.ty, mold.rank));
    Expr { kind: ExprKind::Constant(Value::Null), ty, rank, span: arguments.span }
}

impl Analyzer<'_> {
    pub(super) fn model(&self, property: Model, class: Class, arguments: &mut Arguments) -> Result<Expr> {
        let sample = self.of_class(arguments.next()?, class)?;
        let ty = match property {
            _ if sample.ty.kind().is_none() => return self.wrong_type(&sample, "an intrinsic type"),
            Model::BitSize | Model::Epsilon | Model::Huge | Model::Tiny | Model::NewLine => sample.ty,
            _ => self.default_integer(),
        };
        Ok(scalar(model_value(property, sample.ty), ty, arguments.span))
    }

    /// An argument that the standard lets vary, though programs hardly do.
    fn fixed_argument(&self, argument: Expr, class: Class) -> Result<Value> {
        let argument = self.scalar_of(argument, class)?;
        self.constant(&argument).or_else(|_| unsupported(argument.span, "selecting a kind at run time"))
    }

    fn wanted(&self, keyword: &str, default: i64, arguments: &mut Arguments) -> Result<i64> {
        let given = arguments.named(keyword).map(|given| self.fixed_argument(given, Class::Integer)).transpose()?;
        Ok(given.and_then(|given| given.as_integer()).unwrap_or(default))
    }

    fn selected(&self, kind: Option<u8>, arguments: &Arguments) -> Result<Expr> {
        match kind {
            Some(kind) => Ok(scalar(Value::Integer(kind.into()), self.default_integer(), arguments.span)),
            None => unsupported(arguments.span, "a kind that only the host may have"),
        }
    }

    pub(super) fn selected_int_kind(&self, arguments: &mut Arguments) -> Result<Expr> {
        let range = self.wanted("r", 0, arguments)?;
        self.selected(
            [1, 2, 4, 8].into_iter().find(|&kind| reaches(Model::Range, Type::Integer(kind), range)),
            arguments,
        )
    }

    pub(super) fn selected_real_kind(&self, arguments: &mut Arguments) -> Result<Expr> {
        let (precision, range) = (self.wanted("p", 0, arguments)?, self.wanted("r", 0, arguments)?);
        let is_binary = self.wanted("radix", 2, arguments)? == 2;
        let suits = |ty| is_binary && reaches(Model::Precision, ty, precision) && reaches(Model::Range, ty, range);
        self.selected([4, 8].into_iter().find(|&kind| suits(Type::Real(kind))), arguments)
    }

    pub(super) fn selected_char_kind(&self, arguments: &mut Arguments) -> Result<Expr> {
        let name = self.fixed_argument(arguments.next()?, Class::Character)?;
        let name = if let Value::Character(name) = &name { name.trim_ascii_end() } else { &[] };
        let is = |wanted: &[u8]| name.eq_ignore_ascii_case(wanted);
        self.selected((is(b"ascii") || is(b"default")).then_some(1), arguments)
    }

    pub(super) fn inquiry(&self, inquiry: Inquiry, arguments: &mut Arguments) -> Result<Expr> {
        let span = arguments.span;
        let subject = arguments.next()?;
        let indirection = subject.indirection(&self.program);
        let is_pointer_call = matches!(&subject.kind, ExprKind::Call(call) if self.returns_pointer(call));
        let needed = match inquiry {
            Inquiry::Size | Inquiry::Lbound | Inquiry::Ubound => {
                return self.bound_inquiry(inquiry, subject, arguments);
            }
            Inquiry::Len => {
                let ty = self.result_type(self.default_integer(), arguments)?;
                return self.length_of(self.of_class(subject, Class::Character)?, ty, span);
            }
            Inquiry::Present if !self.may_be_absent(&subject) => "an OPTIONAL dummy argument",
            Inquiry::Allocated if indirection != Indirection::Allocatable => "an allocatable",
            Inquiry::Associated if is_pointer_call || subject.is_null() => {
                return unsupported(span, "ASSOCIATED of a function's result");
            }
            Inquiry::Associated if indirection != Indirection::Pointer => "a pointer",
            _ => {
                let operands: Vec<_> = std::iter::once(subject).chain(arguments.rest()).collect();
                if operands.iter().any(Expr::is_null) {
                    return Ok(scalar(Value::Logical(false), self.default_logical(), span));
                }
                return Ok(Expr {
                    kind: ExprKind::Inquiry(inquiry, operands),
                    ty: self.default_logical(),
                    rank: 0,
                    span,
                });
            }
        };
        error(subject.span, format!("the argument of `{}` must be {needed}", arguments.name))
    }

    /// `known` is the answer, if declarations give it.
    fn ask(&self, inquiry: Inquiry, operands: Vec<Expr>, known: Option<i64>, ty: Type, span: Span) -> Result<Expr> {
        match known {
            Some(known) => self.converted(integer(known, span), ty),
            None => self.folded(Expr { kind: ExprKind::Inquiry(inquiry, operands), ty, rank: 0, span }),
        }
    }

    pub(in crate::sema) fn length_of(&self, text: Expr, ty: Type, span: Span) -> Result<Expr> {
        let known = text.static_length(&self.program);
        self.ask(Inquiry::Len, vec![text], known, ty, span)
    }

    fn bound_inquiry(&self, inquiry: Inquiry, array: Expr, arguments: &mut Arguments) -> Result<Expr> {
        let (span, array) = (arguments.span, self.array_of(array, Class::Any)?);
        let ty = self.result_type(self.default_integer(), arguments)?;
        match self.dim(array.rank, arguments)? {
            Some(dim) if inquiry == Inquiry::Size && self.may_be_absent(&dim) => {
                let extent = self.of_dimension(inquiry, array.clone(), dim.clone(), ty, span)?;
                self.if_present(&dim, extent, self.size_of_array(array, ty, span)?)
            }
            Some(dim) => self.of_dimension(inquiry, array, dim, ty, span),
            None if inquiry == Inquiry::Size => self.size_of_array(array, ty, span),
            None => self.of_each_dimension(inquiry, &array, ty, span),
        }
    }

    fn size_of_array(&self, array: Expr, ty: Type, span: Span) -> Result<Expr> {
        self.require_known_size(&array)?;
        let known = array.static_size(&self.program);
        self.ask(Inquiry::Size, vec![array], known, ty, span)
    }

    fn of_dimension(&self, inquiry: Inquiry, array: Expr, dim: Expr, ty: Type, span: Span) -> Result<Expr> {
        if inquiry != Inquiry::Lbound && dim.as_integer() == Some(array.rank.into()) {
            self.require_known_size(&array)?;
        }
        let known = dim.as_integer().and_then(|dim| self.static_answer(inquiry, &array, dim as usize - 1));
        self.ask(inquiry, vec![array, dim], known, ty, span)
    }

    fn static_answer(&self, inquiry: Inquiry, array: &Expr, dimension: usize) -> Option<i64> {
        let extent = array.static_shape(&self.program)[dimension];
        let is_pointer_call = matches!(&array.kind, ExprKind::Call(call) if self.returns_pointer(call));
        let (lower, upper) = match array.whole_entity(&self.program) {
            Some(declared) if extent != Some(0) => declared.static_bounds()[dimension],
            _ if is_pointer_call => (None, None),
            _ => (Some(1), extent),
        };
        match inquiry {
            Inquiry::Size => extent,
            // An empty dimension counts from one, whatever was declared.
            Inquiry::Lbound => lower.filter(|&lower| lower == 1 || extent.is_some()),
            _ => upper.filter(|_| extent.is_some()),
        }
    }

    fn of_each_dimension(&self, inquiry: Inquiry, array: &Expr, ty: Type, span: Span) -> Result<Expr> {
        let answer = |dim: u8| self.of_dimension(inquiry, array.clone(), integer(dim.into(), span), ty, span);
        let items = (1..=array.rank).map(|dim| answer(dim).map(ArrayItem::Value)).collect::<Result<_>>()?;
        self.folded(Expr { kind: ExprKind::Array { items, length: None }, ty, rank: 1, span })
    }

    pub(super) fn shape_of(&self, arguments: &mut Arguments) -> Result<Expr> {
        let source = self.of_class(arguments.next()?, Class::Any)?;
        let ty = self.result_type(self.default_integer(), arguments)?;
        self.of_each_dimension(Inquiry::Size, &source, ty, arguments.span)
    }

    /// As an `integer(8)`.
    fn element_bytes(&self, sample: Expr, span: Span) -> Result<Expr> {
        match self.element_size(sample.ty, None) {
            _ if sample.ty == Type::Character => self.length_of(sample, Type::Integer(8), span),
            Some((size, _)) => Ok(integer(size as i64, span)),
            None => unsupported(span, "the size of a type with pointer or allocatable components"),
        }
    }

    pub(super) fn storage_bits(&self, arguments: &mut Arguments) -> Result<Expr> {
        let span = arguments.span;
        let bytes = self.element_bytes(self.of_class(arguments.next()?, Class::Any)?, span)?;
        let bits = self.binary_node(BinaryOp::Multiply, bytes, integer(8, span), span)?;
        self.converted(bits, self.result_type(self.default_integer(), arguments)?)
    }

    pub(super) fn storage_bytes(&self, arguments: &mut Arguments) -> Result<Expr> {
        let (span, object) = (arguments.span, self.of_class(arguments.next()?, Class::Any)?);
        let count = self.size_of_array(object.clone(), Type::Integer(8), span)?;
        self.binary_node(BinaryOp::Multiply, self.element_bytes(object, span)?, count, span)
    }

    pub(super) fn c_address(&mut self, record: &str, arguments: &mut Arguments) -> Result<Expr> {
        let (span, object) = (arguments.span, arguments.next()?);
        if !matches!(object.kind, ExprKind::Designator(_) | ExprKind::Procedure(_)) {
            return unsupported(object.span, "the address of a function's result");
        }
        let (scope, name) = (self.c_binding_scope(), ast::Name { text: record.to_owned(), span });
        let ty = Type::Record(self.in_scope(scope, |this| this.record_named(&name))?);
        let address =
            Expr { kind: ExprKind::Inquiry(Inquiry::Address, vec![object]), ty: Type::Integer(8), rank: 0, span };
        Ok(Expr { kind: ExprKind::Structure(vec![address]), ty, rank: 0, span })
    }

    /// The `integer(8)` in a `c_ptr` or a `c_funptr`.
    pub(super) fn address_in(&self, pointer: Expr) -> Result<Expr> {
        let (span, ty) = (pointer.span, Type::Integer(8));
        self.require_scalar(&pointer)?;
        let is_address = |record: RecordId| self.program[record].is_c_address();
        if !matches!(pointer.ty, Type::Record(record) if is_address(record)) {
            return self.wrong_type(&pointer, "type(c_ptr) or type(c_funptr)");
        }
        match pointer.kind {
            ExprKind::Designator(_) => self.folded(extended(pointer, [Selector::Component(0)], ty, 0, span)),
            ExprKind::Structure(mut components) => Ok(components.swap_remove(0)),
            _ => {
                let operands = vec![Some(pointer), Some(integer(0, span)), None];
                Ok(Expr { kind: ExprKind::ArrayFunction(ArrayFunction::Transfer, operands), ty, rank: 0, span })
            }
        }
    }

    pub(super) fn c_associated(&self, arguments: &mut Arguments) -> Result<Expr> {
        let span = arguments.span;
        let first = self.address_in(arguments.next()?)?;
        let is_set = self.comparison(Comparison::Ne, first.clone(), integer(0, span), span)?;
        let Some(second) = arguments.named("c_ptr_2") else { return Ok(is_set) };
        let address = self.address_in(second.clone())?;
        let second =
            if self.may_be_absent(&second) { self.if_present(&second, address, first.clone())? } else { address };
        self.binary_node(BinaryOp::And, is_set, self.comparison(Comparison::Eq, first, second, span)?, span)
    }
}

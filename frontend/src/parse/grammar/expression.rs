//! Expressions. No rule here parses a subexpression and then gives it up for another reading, so time is linear.

use chumsky::pratt::{infix, left, prefix};
use chumsky::prelude::*;

use super::literal::{self, dotted_name, located};
use super::token::*;
use super::types;
use crate::Span;
use crate::ast::*;

/// The rules that statements are made of.
pub struct Parts<'a> {
    pub expression: Rule<'a, Expr>,
    /// A name with its subscripts and components.
    pub designator: Rule<'a, Expr>,
    /// An operand with no operators outside parentheses.
    pub primary: Rule<'a, Expr>,
    pub argument: Rule<'a, Argument>,
    /// In parentheses.
    pub arguments: Rule<'a, Vec<Argument>>,
    /// `i = 1, n, 2`.
    pub counter: Rule<'a, Counter>,
    /// The type of a declaration.
    pub declared_type: Rule<'a, TypeSpec>,
    /// `type ::`, or nothing.
    pub type_prefix: Rule<'a, Option<TypeSpec>>,
}

impl<'a> Parts<'a> {
    pub fn new() -> Self {
        let expression = recursive(|expression| operations(Self::around(expression.boxed()).primary));
        Self::around(expression.boxed())
    }

    fn around(expression: Rule<'a, Expr>) -> Self {
        let argument = argument(&expression);
        let arguments = parenthesized(optional_list(argument.clone()));
        let counter = counter(&expression, ",");
        let type_prefix = types::prefix(&expression, &arguments);
        let suffix = suffix(&argument);
        let designator = with_suffixes(literal::variable(), &suffix);
        let primary = first(vec![
            with_suffixes(literal::quoted().or(literal::variable()).boxed(), &suffix),
            literal::number(),
            constructor(&expression, &type_prefix),
            group(&expression, &type_prefix, &counter),
            percent_function(&expression),
            expected("an expression"),
        ]);
        let declared_type = types::declared(&expression, &arguments);
        Self { expression, designator, primary, argument, arguments, counter, declared_type, type_prefix }
    }

    pub fn condition(&self) -> Rule<'a, Expr> {
        parenthesized(self.expression.clone())
    }
}

/// `name = start, end, step`, with `separator` in place of the commas.
pub fn counter<'a>(expression: &Rule<'a, Expr>, separator: &'static str) -> Rule<'a, Counter> {
    let next = after(symbol(separator), expression.clone());
    chumsky::primitive::group((keyword_prefix(), expression.clone(), next.clone(), optional(next)))
        .map(|(variable, start, end, step)| Counter { variable, start, end, step })
        .boxed()
}

/// `name =`.
pub fn keyword_prefix<'a>() -> Rule<'a, Name> {
    let is_next = ahead(|text| matches!(text[word_length(text)..], [b'=', next, ..] if next != b'='));
    after(is_next, quiet_name()).then_ignore(equals()).boxed()
}

fn argument<'a>(expression: &Rule<'a, Expr>) -> Rule<'a, Argument> {
    let bound = optional(expression.clone());
    let rest_of_range = after(quiet(":"), bound.clone()).then(optional(after(quiet(":"), expression.clone())));
    let star = after(quiet("*"), optional(label()));
    let subscript = bound.then(rest_of_range.or_not()).try_map(|parts, _| match parts {
        (lower, Some((upper, stride))) => Ok(ArgumentValue::Range(Box::new(Range { lower, upper, stride }))),
        (value, None) => value.map(ArgumentValue::Expr).ok_or(EmptyErr::default()),
    });
    let value = first(vec![
        subscript.boxed(),
        star.map(|label| label.map_or(ArgumentValue::Star, ArgumentValue::AlternateReturn)).boxed(),
        after(quiet("&"), label()).map(ArgumentValue::AlternateReturn).boxed(),
    ]);
    optional(keyword_prefix())
        .then(value)
        .map_with(|(keyword, value), matched| Argument { keyword, value, span: span(matched) })
        .boxed()
}

fn percent_function<'a>(expression: &Rule<'a, Expr>) -> Rule<'a, Expr> {
    let call = after(quiet("%"), words(&[("val", ()), ("ref", ()), ("loc", ())]))
        .ignore_then(parenthesized(expression.clone()));
    located(
        call.map(|operand| ExprKind::Unsupported { construct: "%VAL, %REF or %LOC", operands: vec![operand] }).boxed(),
    )
}

enum Suffix {
    Arguments(Vec<Argument>),
    Component(Name),
    ImageSelector(Vec<Argument>),
}

fn suffix<'a>(argument: &Rule<'a, Argument>) -> Rule<'a, Suffix> {
    let arguments = optional_list(argument.clone()).then_ignore(symbol(")"));
    let any_suffix = first(vec![
        after(quiet("("), arguments.map(Suffix::Arguments).boxed()),
        after(quiet("%"), name().map(Suffix::Component).boxed()),
        after(quiet("["), cobounds(argument).map(Suffix::ImageSelector).boxed()),
    ]);
    after(ahead(|text| matches!(text.first(), Some(b'(' | b'%' | b'['))), any_suffix)
}

/// What follows `[` in an image selector or in cobounds, where `1:*` may stand.
pub fn cobounds<'a>(argument: &Rule<'a, Argument>) -> Rule<'a, Vec<Argument>> {
    list(argument.clone().then_ignore(optional(quiet("*"))).boxed()).then_ignore(symbol("]")).boxed()
}

fn with_suffixes<'a>(base: Rule<'a, Expr>, suffix: &Rule<'a, Suffix>) -> Rule<'a, Expr> {
    let attach = |base: Expr, suffix, matched: &mut Matched| {
        let span = base.span.to(span(matched));
        let kind = match suffix {
            Suffix::Arguments(arguments) => ExprKind::Apply { base: Box::new(base), arguments },
            Suffix::Component(name) => ExprKind::Component { base: Box::new(base), name },
            Suffix::ImageSelector(arguments) => {
                let operands = std::iter::once(base).chain(arguments.into_iter().flat_map(operands)).collect();
                ExprKind::Unsupported { construct: "coarray", operands }
            }
        };
        Expr { kind, span }
    };
    base.foldl_with(suffix.clone().repeated(), move |base, suffix, matched| attach(base, suffix, matched)).boxed()
}

fn operands(argument: Argument) -> Vec<Expr> {
    match argument.value {
        ArgumentValue::Expr(value) => vec![value],
        ArgumentValue::Range(range) => [range.lower, range.upper, range.stride].into_iter().flatten().collect(),
        ArgumentValue::AlternateReturn(_) | ArgumentValue::Star => Vec::new(),
    }
}

fn constructor<'a>(expression: &Rule<'a, Expr>, type_prefix: &Rule<'a, Option<TypeSpec>>) -> Rule<'a, Expr> {
    let contents = (type_prefix.clone().then(optional_list(expression.clone())))
        .map(|(type_spec, items)| ExprKind::Constructor { type_spec: type_spec.map(Box::new), items })
        .boxed();
    let enclosed = |open, close| after(quiet(open), contents.clone()).then_ignore(symbol(close)).boxed();
    located(first(vec![enclosed("[", "]"), enclosed("(/", "/)")]))
}

/// `(a)`, `(a, b)`, `(a ? b : c)` or `(a, b, i = 1, n)`.
fn group<'a>(
    expression: &Rule<'a, Expr>,
    type_prefix: &Rule<'a, Option<TypeSpec>>,
    counter: &Rule<'a, Counter>,
) -> Rule<'a, Expr> {
    let control_start = type_prefix.clone().then(keyword_prefix());
    let item = control_start.not().ignore_then(expression.clone()).boxed();
    let control = optional(after(quiet(","), type_prefix.clone().then(counter.clone()).boxed()));
    let choice = after(quiet("?"), expression.clone()).then(after(symbol(":"), expression.clone())).boxed();
    let contents = list(item).then(control).then(many(choice)).try_map(|((mut items, control), choices), _| {
        if !choices.is_empty() {
            items.extend(choices.into_iter().flat_map(<[Expr; 2]>::from));
            return Ok(ExprKind::Unsupported { construct: "conditional expression", operands: items });
        }
        if let Some((type_spec, control)) = control {
            return Ok(ExprKind::ImpliedDo(Box::new(ImpliedDo { items, type_spec, control })));
        }
        match (items.pop().map(Box::new), items.pop().map(Box::new), items.is_empty()) {
            (Some(inner), None, _) => Ok(ExprKind::Parenthesized(inner)),
            (Some(imaginary), Some(real), true) => Ok(ExprKind::Complex(real, imaginary)),
            _ => Err(EmptyErr::default()),
        }
    });
    located(after(quiet("("), contents.boxed()).then_ignore(symbol(")")).boxed())
}

const DOTTED_OPERATORS: [(&[u8], BinaryOperator); 11] = [
    (b"and", BinaryOperator::And),
    (b"or", BinaryOperator::Or),
    (b"eq", BinaryOperator::Equal),
    (b"ne", BinaryOperator::NotEqual),
    (b"lt", BinaryOperator::Less),
    (b"le", BinaryOperator::LessEqual),
    (b"gt", BinaryOperator::Greater),
    (b"ge", BinaryOperator::GreaterEqual),
    (b"eqv", BinaryOperator::Equivalent),
    (b"neqv", BinaryOperator::NotEquivalent),
    (b"xor", BinaryOperator::NotEquivalent),
];

/// The intrinsic binary operator at the start of `text`, and its length.
pub fn intrinsic_operator(text: &[u8]) -> Option<(usize, BinaryOperator)> {
    use BinaryOperator::*;
    Some(match text {
        [b'*', b'*', ..] => (2, Power),
        [b'/', b'/', ..] => (2, Concatenate),
        [b'/', b'=', ..] => (2, NotEqual),
        [b'=', b'=', ..] => (2, Equal),
        [b'<', b'=', ..] => (2, LessEqual),
        [b'>', b'=', ..] => (2, GreaterEqual),
        [b'<', ..] => (1, Less),
        [b'>', ..] => (1, Greater),
        [b'+', ..] => (1, Add),
        [b'-', ..] => (1, Subtract),
        [b'*', ..] => (1, Multiply),
        [b'/', ..] => (1, Divide),
        [b'.', rest @ ..] => {
            let name = dotted_name(rest)?;
            (name.len() + 2, DOTTED_OPERATORS.iter().find(|(spelling, _)| *spelling == name)?.1.clone())
        }
        _ => return None,
    })
}

/// `.name.`, where the name is not the language's own.
pub fn defined_operator<'a>() -> Rule<'a, Name> {
    let name = scan(|text| {
        let name = dotted_name(text.strip_prefix(b".")?)?;
        let is_intrinsic = matches!(name, b"not" | b"true" | b"false") || intrinsic_operator(text).is_some();
        (!is_intrinsic).then_some((name.len() + 2, name))
    });
    name.map_with(|name, matched| Name { text: text_of(name), span: span(matched) }).boxed()
}

fn operator<'a>(wanted: fn(&BinaryOperator) -> bool) -> Rule<'a, BinaryOperator> {
    scan(move |text| intrinsic_operator(text).filter(|(_, operator)| wanted(operator) && !text.starts_with(b"/)")))
}

fn binary(left: Expr, (operator, right): (BinaryOperator, Expr)) -> Expr {
    Expr { span: left.span.to(right.span), kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)) }
}

fn unary((operator, span): (UnaryOperator, Span), operand: Expr) -> Expr {
    Expr { span: span.to(operand.span), kind: ExprKind::Unary(operator, Box::new(operand)) }
}

fn with_span<'a>(operator: Rule<'a, UnaryOperator>) -> Rule<'a, (UnaryOperator, Span)> {
    operator.map_with(|operator, matched| (operator, span(matched))).boxed()
}

/// `operand`, after any signs.
pub fn signed<'a>(operand: Rule<'a, Expr>) -> Rule<'a, Expr> {
    let sign = scan(|text| match text.first()? {
        b'+' => Some((1, UnaryOperator::Plus)),
        b'-' => Some((1, UnaryOperator::Minus)),
        _ => None,
    });
    with_span(sign).repeated().foldr(operand, unary).boxed()
}

fn chain<'a>(head: Rule<'a, Expr>, operator: Rule<'a, BinaryOperator>, operand: Rule<'a, Expr>) -> Rule<'a, Expr> {
    head.foldl(operator.then(operand).repeated(), binary).boxed()
}

/// Spelled out by level, because a sign after an operator, as in `a / -b * c`, takes only the next operand.
fn arithmetic<'a>(primary: Rule<'a, Expr>) -> Rule<'a, Expr> {
    use BinaryOperator::*;
    let defined = with_span(defined_operator().map(UnaryOperator::Defined).boxed());
    let operand = defined.repeated().foldr(primary, unary).boxed();
    let power = recursive(|power| chain(operand, operator(|found| *found == Power), signed(power.boxed()))).boxed();
    let term = signed(chain(power.clone(), operator(|found| matches!(found, Multiply | Divide)), signed(power)));
    chain(term.clone(), operator(|found| matches!(found, Add | Subtract)), term)
}

fn operations<'a>(primary: Rule<'a, Expr>) -> Rule<'a, Expr> {
    use BinaryOperator::*;
    let level = |precedence, operator: Rule<'a, BinaryOperator>| {
        infix(left(precedence), operator, |left, operator, right, _| binary(left, (operator, right)))
    };
    let not = with_span(quiet(".not.").to(UnaryOperator::Not).boxed());
    let levels = (
        level(7, operator(|found| *found == Concatenate)),
        level(6, operator(|found| matches!(found, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual))),
        prefix(5, not, |operator, operand, _| unary(operator, operand)),
        level(4, operator(|found| *found == And)),
        level(3, operator(|found| *found == Or)),
        level(2, operator(|found| matches!(found, Equivalent | NotEquivalent))),
        level(1, defined_operator().map(Defined).boxed()),
    );
    arithmetic(primary).pratt(levels).boxed()
}

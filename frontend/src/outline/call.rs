//! The Fortran that takes a nest's place in the host's source: a BLOCK with an interface and a call.

use std::collections::BTreeSet;

use super::arguments::{Argument, Passing};
use super::part::Part;
use super::select::{Exit, Nest};
use super::splice::Edit;
use crate::typed::{
    Bounds, Declared, Expr, ExprKind, Indirection, Intent, Length, Linkage, ProcId, Program, Shape, Storage, Type,
    Value,
};

pub enum Bound {
    /// A constant, or an expression in arguments that cannot have changed since it was evaluated.
    Known(Expr),
    Passed,
}

const EXIT: &str = "fhoist_exit";
const READY: &str = "fhoist_ready";

/// The lower and upper bound of each dimension of an array that does not bring its bounds in a descriptor.
/// Assumed shape has no upper bounds, and assumed size lacks the last.
pub fn bounds_of(program: &Program, argument: &Argument, all: &[Argument]) -> Option<Vec<(Bound, Option<Bound>)>> {
    let declared = argument.part.declared(program);
    let is_polymorphic = travels_as_class(program, declared);
    let bound = |bound: &Expr| if is_steady(program, bound, all) { Bound::Known(bound.clone()) } else { Bound::Passed };
    let explicit = |bounds: &Bounds| match (bound(&bounds.lower), bound(&bounds.upper)) {
        // LBOUND is 1 for an empty dimension, so a passed bound goes only with a constant or another passed one.
        (Bound::Passed, _) => (Bound::Passed, Some(Bound::Passed)),
        (_, Bound::Passed) if bounds.lower.as_constant().is_none() => (Bound::Passed, Some(Bound::Passed)),
        (lower, upper) => (lower, Some(upper)),
    };
    Some(match &declared.shape {
        Shape::Scalar => return None,
        Shape::Explicit(bounds) if is_polymorphic => bounds.iter().map(|bounds| (bound(&bounds.lower), None)).collect(),
        Shape::Explicit(bounds) => bounds.iter().map(explicit).collect(),
        Shape::AssumedSize { leading, last_lower } => {
            leading.iter().map(explicit).chain([(bound(last_lower), None)]).collect()
        }
        Shape::Assumed(lower) => lower.iter().map(|lower| (bound(lower), None)).collect(),
        Shape::Deferred(_) if keeps_descriptor(argument, declared) || argument.passing == Passing::Nothing => {
            return None;
        }
        Shape::Deferred(rank) => {
            let upper =
                || (declared.indirection == Indirection::Allocatable && !is_polymorphic).then_some(Bound::Passed);
            (0..*rank).map(|_| (Bound::Passed, upper())).collect()
        }
    })
}

/// TYPE(*) does not take a type with bindings, and CLASS(*) does. Under both hosts, what it passes starts as the
/// descriptor of an assumed-shape array or a scalar pointer does.
pub fn travels_as_class(program: &Program, declared: &Declared) -> bool {
    let Type::Record(record) = declared.ty else { return false };
    declared.polymorphic || program[record].has_bindings || program[record].unsupported.is_some()
}

fn keeps_descriptor(argument: &Argument, declared: &Declared) -> bool {
    declared.indirection != Indirection::Direct && !argument.followed
}

/// Whether a call may have to ask for the bounds of an array declared so.
pub fn inquires_bounds(declared: &Declared) -> bool {
    declared.rank() > 0 && declared.expressions().iter().any(|bound| bound.as_constant().is_none())
}

/// Keeping such a bound lets the optimizer see that `a(n)` ends where `do i = 1, n` does.
fn is_steady(program: &Program, bound: &Expr, arguments: &[Argument]) -> bool {
    match &bound.kind {
        ExprKind::Constant(_) => true,
        ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Convert(_) => {
            bound.children().into_iter().all(|operand| is_steady(program, operand, arguments))
        }
        _ => bound.as_variable().is_some_and(|id| {
            let variable = &program[id];
            matches!(variable.storage, Storage::Dummy(dummy) if dummy.intent == Intent::In)
                && variable.declared.indirection == Indirection::Direct
                && !variable.target
                && arguments.iter().any(|argument| argument.part.base == id)
        }),
    }
}

pub fn replacement(program: &Program, nest: &Nest, name: &str) -> Edit {
    let pure = is_pure(program, nest.procedure);
    let (declarations, actuals): (Vec<_>, Vec<_>) = arguments(program, nest, pure).into_iter().unzip();
    let dummies: Vec<String> = (1..=actuals.len()).map(|number| format!("a{number}")).collect();

    let mut before = vec!["block".to_owned()];
    let inquiries =
        ["lbound", "ubound"].into_iter().filter(|name| actuals.iter().any(|a| a.contains(&format!("{name}( "))));
    let inquiries: BTreeSet<_> = inquiries.chain(nest.plan.guards.iter().map(|g| g.inquiry)).collect();
    before.extend(inquiries.into_iter().map(|inquiry| format!("intrinsic :: {inquiry}")));
    before.push("interface".into());
    before.push(format!("{}subroutine {name} ( {} )", if pure { "pure " } else { "" }, dummies.join(", ")));
    before.extend(declarations.iter().zip(&dummies).map(|(declaration, dummy)| format!("{declaration} :: {dummy}")));
    before.extend(["end subroutine", "end interface"].map(String::from));
    if !nest.exits.is_empty() {
        before.push(format!("integer(8) :: {EXIT}"));
    }
    let call = format!("call {name} ( {} )", actuals.join(", "));
    let jumps = nest.exits.iter().zip(1..).map(|((_, exit), number)| match exit {
        Exit::Jump(jump) => format!("if ({EXIT} == {number}) {jump}"),
        Exit::Declined => format!("if ({EXIT} == {number}) {READY} = .false."),
    });
    let steps = nest.exits.first().map(|_| format!("{EXIT} = 0")).into_iter().chain([call]).chain(jumps);

    if !nest.keeps_its_text() {
        before.extend(
            steps.chain(["end block".into()]).chain(nest.place.closes.map(|label| format!("{label} continue"))),
        );
        return Edit::Nest { before, after: Vec::new() };
    }
    before.extend([format!("logical :: {READY}"), format!("{READY} = .true.")]);
    let guards = nest.plan.guards.iter();
    before.extend(
        guards.map(|guard| format!("if ({READY}) {READY} = {}( {} )", guard.inquiry, spell(program, &guard.part))),
    );
    before.extend(
        [format!("if ({READY}) then")]
            .into_iter()
            .chain(steps)
            .chain(["end if".into(), format!("if (.not. {READY}) then")]),
    );
    Edit::Nest { before, after: vec!["end if".into(), "end block".into()] }
}

pub fn is_pure(program: &Program, id: ProcId) -> bool {
    let procedure = &program[id];
    procedure.pure || matches!(procedure.linkage, Linkage::Internal { host } if program[host].pure)
}

fn spell(program: &Program, part: &Part) -> String {
    part.names(program).join(" % ")
}

/// The declaration of each dummy argument, and its actual argument.
fn arguments(program: &Program, nest: &Nest, pure: bool) -> Vec<(String, String)> {
    let all = &nest.plan.arguments;
    let passed = all.iter().filter(|argument| argument.passing != Passing::Nothing);
    let mut list: Vec<_> =
        passed.map(|argument| (declaration(program, argument, pure), spell(program, &argument.part))).collect();
    for argument in all {
        let array = spell(program, &argument.part);
        for ((lower, upper), dimension) in bounds_of(program, argument, all).into_iter().flatten().zip(1..) {
            if matches!(lower, Bound::Passed) {
                list.push(("integer(8), value".into(), format!("lbound( {array} , {dimension}, 8)")));
            }
            if matches!(upper, Some(Bound::Passed)) {
                list.push(("integer(8), value".into(), upper_bound(&array, dimension, &lower)));
            }
        }
    }
    list.extend(nest.exits.first().map(|_| ("integer(8), intent(inout)".into(), EXIT.into())));
    list
}

/// For an empty dimension LBOUND is 1 and UBOUND is 0, whatever the declaration says.
fn upper_bound(array: &str, dimension: u8, lower: &Bound) -> String {
    let upper = format!("ubound( {array} , {dimension}, 8)");
    match lower {
        Bound::Known(Expr { kind: ExprKind::Constant(Value::Integer(lower)), .. }) if *lower != 1 => {
            format!("({lower}_8) + ({upper} - lbound( {array} , {dimension}, 8))")
        }
        _ => upper,
    }
}

fn declaration(program: &Program, argument: &Argument, pure: bool) -> String {
    let declared = argument.part.declared(program);
    let colons = format!("dimension({})", vec![":"; declared.rank().into()].join(","));
    let has_strides = match declared.shape {
        Shape::Scalar => false,
        _ if travels_as_class(program, declared) => true,
        Shape::Assumed(_) => true,
        Shape::Deferred(_) => keeps_descriptor(argument, declared) || declared.indirection != Indirection::Allocatable,
        _ => false,
    };
    let indirection = if argument.followed { Indirection::Direct } else { declared.indirection };
    let by_value = argument.passing == Passing::Value;
    let attributes = [
        (has_strides, colons.as_str()),
        (!has_strides && declared.rank() > 0, "dimension(*)"),
        (indirection == Indirection::Allocatable, "allocatable"),
        (indirection == Indirection::Pointer, "pointer"),
        (indirection != Indirection::Pointer && argument.target, "target"),
        (argument.optional, "optional"),
        (by_value, "value"),
        (!by_value && !argument.written && (pure || !argument.target), "intent(in)"),
        // Elsewhere it would be refused for a variable that is only passed on to an implicit interface.
        (!by_value && argument.written && pure, "intent(inout)"),
    ];
    let attributes = attributes.into_iter().filter_map(|(applies, attribute)| applies.then_some(attribute));
    attributes.fold(type_name(program, declared, indirection), |text, attribute| format!("{text}, {attribute}"))
}

fn type_name(program: &Program, declared: &Declared, indirection: Indirection) -> String {
    match declared.ty {
        _ if travels_as_class(program, declared) => "class(*)".into(),
        Type::Integer(kind) => format!("integer({kind})"),
        Type::Real(kind) => format!("real({kind})"),
        Type::Complex(kind) => format!("complex({kind})"),
        Type::Logical(kind) => format!("logical({kind})"),
        Type::Character if declared.length == Some(Length::Deferred) && indirection != Indirection::Direct => {
            "character(:)".into()
        }
        Type::Character => "character(*)".into(),
        // The name of the type need not be known where the nest is.
        Type::Record(_) | Type::Procedure(_) | Type::Opaque => "type(*)".into(),
    }
}

/// Statements for a module's declarations, which make the host give a PRIVATE procedure a symbol.
pub fn exposure(name: &str, id: ProcId) -> Edit {
    let generic = format!("fhoist_reach_{}", id.0);
    Edit::Declare(vec![
        format!("public {generic}"),
        format!("interface {generic}"),
        format!("module procedure {name}"),
        "end interface".into(),
    ])
}

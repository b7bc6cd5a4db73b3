//! The Fortran that takes a nest's place in the host's source: a BLOCK with an interface and a call.

use std::collections::BTreeSet;

use super::arguments::{Argument, Passing};
use super::callees::is_global;
use super::part::Part;
use super::select::{Exit, Nest};
use super::splice::Edit;
use crate::typed::{
    Bounds, Declared, Expr, ExprKind, Indirection, Intent, Linkage, ProcId, Program, Shape, Storage, Type, Value, VarId,
};

pub enum Bound {
    /// A constant, or an expression in arguments that cannot have changed since it was evaluated.
    Known(Expr),
    Passed,
}

const EXIT: &str = "fhoist_exit";
const READY: &str = "fhoist_ready";

/// The BLOCK around the call may give these a meaning of its own.
pub const RESERVED_NAMES: [&str; 7] = [EXIT, READY, "lbound", "ubound", "present", "allocated", "associated"];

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

/// The variables that the call passes, or whose bounds it does.
pub fn named_variables(program: &Program, arguments: &[Argument]) -> BTreeSet<VarId> {
    let is_named = |argument: &&Argument| {
        let declared = argument.part.declared(program);
        argument.passing != Passing::Nothing
            || (declared.indirection == Indirection::Direct && inquires_bounds(declared))
    };
    arguments.iter().filter(is_named).map(|argument| argument.part.base).collect()
}

pub fn replacement(program: &Program, nest: &Nest, name: &str) -> Edit {
    let pure = is_pure(program, nest.procedure);
    let (declarations, actuals): (Vec<_>, Vec<_>) = arguments(program, nest).into_iter().unzip();
    let dummies: Vec<String> = (1..=actuals.len()).map(|number| format!("a{number}")).collect();

    let mut before = reminders(program, nest);
    before.push("block".into());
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

/// Statements that do nothing, and say what the nest's text said about the variables of the code around it.
fn reminders(program: &Program, nest: &Nest) -> Vec<String> {
    let mut statements = Vec::new();
    // gfortran gives a BLOCK the implicit variables that first appear in it.
    for &id in &nest.plan.implicit {
        statements.extend([format!("associate ( fhoist_name => {} )", program[id].name), "end associate".into()]);
    }
    for &id in &nest.plan.private_counters {
        let idle_loop = format!("do {} = 1, 1", program[id].name);
        statements.extend(["if (.false.) then", &idle_loop, "end do", "end if"].map(String::from));
    }
    statements
}

pub fn is_pure(program: &Program, id: ProcId) -> bool {
    let procedure = &program[id];
    procedure.pure || matches!(procedure.linkage, Linkage::Internal { host } if program[host].pure)
}

fn spell(program: &Program, part: &Part) -> String {
    part.names(program).join(" % ")
}

/// The declaration of each dummy argument, and its actual argument.
fn arguments(program: &Program, nest: &Nest) -> Vec<(String, String)> {
    let all = &nest.plan.arguments;
    let passed = all.iter().filter(|argument| argument.passing != Passing::Nothing);
    let mut list: Vec<_> = passed
        .map(|argument| (declaration(program, argument, nest.procedure), spell(program, &argument.part)))
        .collect();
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

fn declaration(program: &Program, argument: &Argument, caller: ProcId) -> String {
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
    // The nest may store through the pointers in a record, or keep them, and TYPE(*) does not tell the host so.
    let is_exposed = argument.target || matches!(declared.ty, Type::Record(_));
    let may_change = argument.written || (is_exposed && is_definable(program, argument.part.base, caller));
    // Only a pure procedure must state intents.
    let has_intent = !by_value && is_pure(program, caller);
    let attributes = [
        (has_strides, colons.as_str()),
        (!has_strides && declared.rank() > 0, "dimension(*)"),
        (indirection == Indirection::Allocatable, "allocatable"),
        (indirection == Indirection::Pointer, "pointer"),
        (indirection != Indirection::Pointer && is_exposed, "target"),
        (argument.optional, "optional"),
        (by_value, "value"),
        (has_intent && !may_change, "intent(in)"),
        (has_intent && may_change, "intent(inout)"),
    ];
    let attributes = attributes.into_iter().filter_map(|(applies, attribute)| applies.then_some(attribute));
    attributes.fold(type_name(program, declared), |text, attribute| format!("{text}, {attribute}"))
}

/// Whether a pure procedure may change the variable.
fn is_definable(program: &Program, id: VarId, procedure: ProcId) -> bool {
    program[id].owner == Some(procedure)
        && match program[id].storage {
            Storage::Local | Storage::Result | Storage::Group { .. } => !is_global(program, id),
            Storage::Dummy(dummy) => dummy.intent != Intent::In && (dummy.value || program[procedure].result.is_none()),
            Storage::Saved | Storage::Module(_) | Storage::Constant | Storage::Associate => false,
        }
}

fn type_name(program: &Program, declared: &Declared) -> String {
    match declared.ty {
        _ if travels_as_class(program, declared) => "class(*)".into(),
        Type::Integer(kind) => format!("integer({kind})"),
        Type::Real(kind) => format!("real({kind})"),
        Type::Complex(kind) => format!("complex({kind})"),
        Type::Logical(kind) => format!("logical({kind})"),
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

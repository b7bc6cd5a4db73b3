//! Statements that the host's run-time library carries out.

use super::{ArrayItem, Expr, Label, Status, VarId};

#[derive(Clone, Debug, PartialEq)]
pub enum Runtime {
    Io(Box<Io>),
    Stop(Box<Stop>),
    Service(Service),
}

/// An intrinsic subroutine, with one slot for each argument that it may have. None is an OPTIONAL dummy.
#[derive(Clone, Debug, PartialEq)]
pub struct Service {
    pub routine: Routine,
    pub arguments: Vec<Option<Expr>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    RandomNumber,
    CpuTime,
    SystemClock,
    Flush,
    Exit,
    Abort,
}

impl Routine {
    /// Whether it defines its arguments. The others only read theirs.
    pub fn answers(self) -> bool {
        matches!(self, Self::RandomNumber | Self::CpuTime | Self::SystemClock)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub is_error: bool,
    /// A scalar integer or string.
    pub code: Option<Expr>,
    pub quiet: Option<Expr>,
}

pub use crate::ast::IoAction;

/// PRINT is a WRITE, and the unit `*` has become its number.
#[derive(Clone, Debug, PartialEq)]
pub struct Io {
    pub action: IoAction,
    /// A scalar integer, or a character variable of any rank. Absent with NEWUNIT=, and in INQUIRE by file.
    pub unit: Option<Expr>,
    pub format: IoFormat,
    /// The scalars that the statement is given, in source order.
    pub settings: Vec<Specifier>,
    /// The scalar variables that it defines, besides those of `status`.
    pub answers: Vec<Specifier>,
    pub status: Status,
    /// Each item has its own type. The counter of an implied DO is the user's variable.
    pub items: Vec<ArrayItem>,
    pub handlers: Handlers,
}

#[derive(Clone, Debug, PartialEq)]
pub enum IoFormat {
    None,
    ListDirected,
    /// Characters of any rank. A FORMAT statement has become a constant.
    Text(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Specifier {
    pub keyword: String,
    pub value: Expr,
}

/// ERR=, END= and EOR=.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Handlers {
    pub error: Option<Label>,
    pub end_of_file: Option<Label>,
    pub end_of_record: Option<Label>,
}

impl Handlers {
    pub fn all(self) -> [Option<Label>; 3] {
        [self.error, self.end_of_file, self.end_of_record]
    }
}

impl Io {
    pub fn internal_unit(&self) -> Option<&Expr> {
        self.unit.as_ref().filter(|unit| unit.ty == super::Type::Character)
    }

    /// Whether the program may go on after the statement has failed.
    pub fn can_recover(&self) -> bool {
        self.status.stat.is_some() || self.handlers != Handlers::default()
    }
}

impl Runtime {
    /// The variables that it may define, in whole or in part, besides its `counters`.
    pub fn written(&self) -> Vec<&Expr> {
        let io = match self {
            Self::Io(io) => io,
            Self::Service(service) if service.routine.answers() => return service.arguments.iter().flatten().collect(),
            Self::Service(_) | Self::Stop(_) => return Vec::new(),
        };
        let mut written: Vec<_> = io.answers.iter().map(|answer| &answer.value).collect();
        written.extend(io.status.stat.iter().chain(&io.status.message));
        match io.action {
            IoAction::Read => visit_items(&io.items, &mut |item| {
                if let ArrayItem::Value(variable) = item {
                    written.push(variable);
                }
            }),
            _ => written.extend(io.internal_unit()),
        }
        written
    }

    /// Those of its implied DOs.
    pub fn counters(&self) -> Vec<VarId> {
        let Self::Io(io) = self else { return Vec::new() };
        let mut counters = Vec::new();
        visit_items(&io.items, &mut |item| {
            if let ArrayItem::Loop { range, .. } = item {
                counters.push(range.counter);
            }
        });
        counters
    }

    /// The labels that it may jump to.
    pub fn jumps(&self) -> Vec<Label> {
        let Self::Io(io) = self else { return Vec::new() };
        io.handlers.all().into_iter().flatten().collect()
    }
}

fn visit_items<'a>(items: &'a [ArrayItem], visit: &mut impl FnMut(&'a ArrayItem)) {
    for item in items {
        visit(item);
        if let ArrayItem::Loop { items, .. } = item {
            visit_items(items, visit);
        }
    }
}

//! What one statement is, before constructs are put together.

use crate::ast::*;

pub enum Piece {
    Statement(StatementKind),
    /// Opens a construct, which may have a name.
    Open(Option<Name>, Opener),
    /// Starts another part of a construct, whose name it may repeat.
    Divider(Divider, Option<Name>),
    /// A bare END has no kind.
    End(Option<EndKind>, Option<Name>),
    Contains,
    Header(Header),
    DerivedType(Box<DerivedType>),
    Sequence,
    /// A statement after the CONTAINS of a type.
    Bindings(Vec<Binding>),
    Interface {
        name: Option<GenericName>,
        is_abstract: bool,
    },
    /// `module procedure a, b` or `procedure a, b`.
    Procedures(Vec<Name>),
    Enum,
    Enumerators(Vec<Entity>),
    /// SAVE or BIND, which may list variables and common blocks together.
    Declarations(Vec<Declaration>),
    LoopHint(LoopDirectiveKind),
    OpenMp(Directive),
    OpenMpEnd(Directive),
}

pub enum Opener {
    If(Expr),
    Do(Option<Label>, DoControl),
    SelectCase(Expr),
    Where(Expr),
    Forall(Box<ConcurrentHeader>),
    Block,
    Associate(Vec<Association>),
    Unsupported(EndKind, Box<Unsupported>),
}

pub enum Divider {
    /// ELSE IF, or ELSE.
    Else(Option<Expr>),
    ElseWhere(Option<Expr>),
    Case(Vec<CaseValue>),
    /// TYPE IS, CLASS IS or RANK, with the names in it.
    Guard {
        words: Vec<Name>,
        is_exact: bool,
    },
}

/// The first statement of a program unit. The scope of a procedure is still empty.
pub enum Header {
    Program(Name),
    Module(Name),
    Submodule { name: Name, ancestor: Name, parent: Option<Name> },
    BlockData(Option<Name>),
    Procedure(Box<Procedure>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndKind {
    Associate,
    Block,
    BlockData,
    Critical,
    Do,
    Enum,
    Forall,
    Function,
    If,
    Interface,
    Map,
    Module,
    Procedure,
    Program,
    Select,
    Structure,
    Submodule,
    Subroutine,
    Team,
    Type,
    Union,
    Where,
}

impl EndKind {
    /// BLOCK DATA precedes BLOCK, which is its prefix.
    pub const SPELLINGS: [(&'static str, EndKind); 22] = [
        ("end do", Self::Do),
        ("end if", Self::If),
        ("end associate", Self::Associate),
        ("end block data", Self::BlockData),
        ("end block", Self::Block),
        ("end critical", Self::Critical),
        ("end enum", Self::Enum),
        ("end forall", Self::Forall),
        ("end function", Self::Function),
        ("end interface", Self::Interface),
        ("end map", Self::Map),
        ("end module", Self::Module),
        ("end procedure", Self::Procedure),
        ("end program", Self::Program),
        ("end select", Self::Select),
        ("end structure", Self::Structure),
        ("end submodule", Self::Submodule),
        ("end subroutine", Self::Subroutine),
        ("end team", Self::Team),
        ("end type", Self::Type),
        ("end union", Self::Union),
        ("end where", Self::Where),
    ];

    /// As in "END DO".
    pub fn statement(self) -> String {
        let entry = Self::SPELLINGS.iter().find(|(_, kind)| *kind == self);
        entry.expect("every kind has a spelling").0.to_ascii_uppercase()
    }

    pub fn ends_unit(self) -> bool {
        use EndKind::*;
        matches!(self, BlockData | Function | Module | Procedure | Program | Submodule | Subroutine)
    }
}

/// An OpenMP directive.
pub struct Directive {
    /// As the standard spells it, in lower case.
    pub name: &'static str,
    pub reach: Reach,
    /// The names in parentheses after `critical`, `flush` and the like.
    pub operands: Vec<Name>,
    pub clauses: Vec<Clause>,
    /// Every word that may be the name of a variable.
    pub mentions: Vec<Name>,
}

/// What a directive applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// All up to its END directive.
    Block,
    /// The next DO loop. The END directive is optional.
    Loop,
    /// The next statement, or two for an ATOMIC that captures. The END directive is optional.
    Statement,
    Standalone,
    Declarative,
}

impl Unsupported {
    /// Its header is set when its place is known.
    pub(super) fn new(construct: &'static str, role: Role) -> Self {
        let (declares, mentions, jumps, bodies, enclosure) = Default::default();
        Self {
            construct,
            role,
            name: None,
            declares,
            mentions,
            jumps,
            bodies,
            enclosure,
            header: crate::Span::default(),
        }
    }
}

impl From<Unsupported> for StatementKind {
    fn from(unsupported: Unsupported) -> Self {
        StatementKind::Unsupported(Box::new(unsupported))
    }
}

impl From<Declaration> for StatementKind {
    fn from(declaration: Declaration) -> Self {
        StatementKind::Declaration(Box::new(declaration))
    }
}

impl From<Declaration> for Piece {
    fn from(declaration: Declaration) -> Self {
        Piece::Statement(declaration.into())
    }
}

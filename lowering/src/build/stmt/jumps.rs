//! GOTO, EXIT, CYCLE and RETURN. A jump runs the cleanups of the scopes that it leaves.

use fhoist_dialects::loops::{LabelId, VarId};
use typed::{Label, LoopId};

use crate::build::expr::Preamble;
use crate::build::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Jump {
    Label(Label),
    Exit(LoopId),
    Cycle(LoopId),
    Return,
}

/// The control state of the procedure whose statements are being built.
#[derive(Default)]
pub struct Jumps {
    targets: FxHashMap<Jump, Target>,
    /// The variable for the number of an alternate return.
    pub alternate: Option<Expr>,
}

struct Target {
    /// Made by the first jump.
    label: Option<LabelId>,
    /// How many cleanups are pending there.
    depth: usize,
}

/// The loops that are open, in this procedure and in those that it is inlined into.
#[derive(Default)]
pub struct OpenLoops {
    /// The counters that only hold values of their DO variable's kind.
    pub counters: FxHashSet<VarId>,
    /// The DO variables, which no call changes.
    pub variables: Vec<Expr>,
    /// Those of the DO constructs, the outermost first.
    pub preambles: Vec<Preamble>,
}

impl Builder<'_> {
    pub fn expect_jumps_to(&mut self, jump: Jump) {
        self.jumps.targets.insert(jump, Target { label: None, depth: self.cleanups.len() });
    }

    pub(super) fn label_of(&mut self, jump: Jump) -> LabelId {
        let target = self.jumps.targets.get_mut(&jump).expect("its block is being built");
        *target.label.get_or_insert_with(|| self.code.locals.new_label())
    }

    pub fn jump(&mut self, jump: Jump) {
        if !self.jumps.targets.contains_key(&jump) {
            return self.unsupported("a jump into a construct");
        }
        let label = self.label_of(jump);
        self.leave(self.jumps.targets[&jump].depth);
        self.code.emit(StmtKind::Goto(label));
    }

    /// Marks the place that `jump` leads to, if anything jumps there.
    pub fn land(&mut self, jump: Jump) {
        if let Some(label) = self.jumps.targets[&jump].label {
            self.code.statements.pop_if(|last| last.kind == StmtKind::Goto(label));
            self.code.emit(StmtKind::Label(label));
        }
    }

    pub(super) fn return_statement(&mut self, number: Option<&typed::Expr>) {
        if let (Some(number), Some(alternate)) = (number, self.jumps.alternate.clone()) {
            let number = self.number(number).convert(alternate.scalar());
            self.code.set(&alternate, &number);
        }
        self.jump(Jump::Return);
    }

    /// The statements of a procedure, after which control goes on.
    pub fn procedure_statements(&mut self, statements: &[typed::Stmt]) {
        let returns_last = statements.last().is_some_and(|last| last.kind == typed::StmtKind::Return(None));
        self.expect_jumps_to(Jump::Return);
        self.block(&statements[..statements.len() - usize::from(returns_last)]);
        self.land(Jump::Return);
    }
}

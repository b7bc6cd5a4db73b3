//! `--instrument`: puts calls of the recorder, `llvm/recorder/`, around each nest.
//!
//! The step runs after fusion and before nests are split or scheduled, and stays outside the loops that are scheduled together, so the
//! code that is timed is the code of a build without it.

use std::rc::Rc;

use fhoist_dialects::loops::*;
use fhoist_frontend::Span;

use crate::analysis::effects::{assigned_in, can_trap};
use crate::analysis::shape::{find_call, has_loop, is_loop, length, visit_accesses};

/// The number of nests as an `i64`, and then the description of each as a C string.
pub(crate) const TABLE: &str = "fhoist.recorder.nests";
/// The recorder has room for the trip counts of so many loops of a nest.
const COUNTED_LOOPS: usize = 4;

pub struct Nest {
    pub procedure: String,
    pub span: Span,
    /// The places of all statements in it.
    pub statements: Vec<Span>,
    /// The loops whose trip counts are recorded, outermost first.
    pub counted: Vec<Span>,
    /// The name of a procedure that it calls, or an empty one for a call through a pointer.
    pub callee: Option<Rc<str>>,
    pub finalist: Finalist,
}

/// Adds to `nests`, since it runs once for each kind of processor.
pub(crate) fn run(module: &mut Module, nests: &mut Vec<Nest>) {
    let known = module.globals.iter().position(|global| &*global.symbol == TABLE);
    let table = GlobalId(known.unwrap_or(module.globals.len()) as u32);
    for procedure in module.procedures.iter_mut().filter(|procedure| has_loop(&procedure.body)) {
        let table = procedure.locals.new_object(Object::private("nests", Storage::Global(table)));
        let locals = &mut procedure.locals;
        let mut prober = Prober { procedure: &procedure.name, table, locals, disarmings: Vec::new(), nests };
        prober.block(&mut procedure.body);
        procedure.body.splice(..0, prober.disarmings);
    }
    if known.is_none() && module.procedures.iter().any(|procedure| has_loop(&procedure.body)) {
        let (symbol, linkage, initial, addresses) = (TABLE.into(), Linkage::Internal, Vec::new(), Vec::new());
        module.globals.push(Global { symbol, linkage, bytes: 8, align: 8, constant: true, initial, addresses });
    }
}

/// Gives each nest, in order, the text that the program writes beside its measurements.
pub fn describe(module: &mut Module, descriptions: &[String]) {
    let Some(table) = module.globals.iter_mut().find(|global| &*global.symbol == TABLE) else { return };
    table.initial = (descriptions.len() as i64).to_le_bytes().into();
    table.initial.extend(descriptions.iter().flat_map(|text| text.bytes().chain([0])));
    table.bytes = table.initial.len() as u64;
}

struct Prober<'a> {
    procedure: &'a str,
    table: ObjectId,
    locals: &'a mut Locals,
    /// A jump may reach the end of a nest that has not started.
    disarmings: Vec<Stmt>,
    nests: &'a mut Vec<Nest>,
}

impl Prober<'_> {
    fn block(&mut self, block: &mut Vec<Stmt>) {
        let mut statements = std::mem::take(block).into_iter().peekable();
        while let Some(mut stmt) = statements.next() {
            if !is_nest(&stmt) {
                stmt.blocks_mut().for_each(|inner| self.block(inner));
                block.push(stmt);
                continue;
            }
            // When the nest began, or zero if it is not being timed.
            let start = self.locals.new_var("start", Scalar::I64);
            let disarming = StmtKind::Assign(start, Expr::index(0)).at(stmt.span);
            self.disarmings.push(disarming.clone());
            block.push(self.enter(&stmt, start));
            let leave = [self.call("leave", vec![self.locals.read(start)], None, stmt.span), disarming];
            // The loops between its calls are scheduled on their own, and so are timed on their own.
            if find_call(std::slice::from_ref(&stmt)).is_some() {
                stmt.blocks_mut().for_each(|inner| self.block(inner));
            }
            // EXIT jumps to a label after the loop.
            let mut nest = vec![stmt];
            nest.extend(std::iter::from_fn(|| statements.next_if(|next| next.as_label().is_some())));
            let mut labels = Vec::new();
            visit_stmts(&nest, &mut |inner| labels.extend(inner.as_label()));
            leave_before_jumps(&mut nest, &labels, &leave);
            block.extend(nest.into_iter().chain(leave));
        }
    }

    fn enter(&mut self, stmt: &Stmt, start: VarId) -> Stmt {
        let nest = std::slice::from_ref(stmt);
        let (counted, mut trips): (Vec<_>, Vec<_>) = trip_counts(nest).into_iter().take(COUNTED_LOOPS).unzip();
        let mut statements = Vec::new();
        visit_stmts(nest, &mut |inner| statements.push(inner.span));
        let callee = find_call(nest).and_then(|stmt| match &stmt.kind {
            StmtKind::Call(call) => {
                Some(if let ExprKind::Procedure(name) = call.callee.kind() { name.clone() } else { "".into() })
            }
            _ => None,
        });
        let finalist = stmt.as_loop().map(|outer| outer.hints.finalist).unwrap_or_default();
        self.nests.push(Nest {
            procedure: self.procedure.into(),
            span: stmt.span,
            statements,
            counted,
            callee,
            finalist,
        });
        trips.resize(COUNTED_LOOPS, Expr::index(0));
        trips.push(Expr::address(self.table));
        self.call("enter", trips, Some(start), stmt.span)
    }

    /// A call about the latest nest.
    fn call(&self, name: &str, mut arguments: Vec<Expr>, result: Option<VarId>, span: Span) -> Stmt {
        arguments.insert(0, Expr::index(self.nests.len() as i64 - 1));
        recorder_call(name, arguments, result, span)
    }
}

/// The result, if there is one, is an `i64`.
pub(crate) fn recorder_call(name: &str, arguments: Vec<Expr>, result: Option<VarId>, span: Span) -> Stmt {
    let results = Vec::from_iter(result.map(|_| Scalar::I64.into()));
    let call = Call {
        callee: Expr::new(Scalar::Ptr, ExprKind::Procedure(format!("fhoist.recorder.{name}").into())),
        signature: Signature::direct(Vec::from_iter(arguments.iter().map(Expr::ty)), results).into(),
        arguments,
        results: Vec::from_iter(result),
        reads: Vec::new(),
        writes: Vec::new(),
        reach: Reach::Anything,
        actuals: Vec::new(),
    };
    StmtKind::Call(Box::new(call)).at(span)
}

/// A loop that only repeats other loops or calls, as a time loop does, is not a nest.
pub(crate) fn is_nest(stmt: &Stmt) -> bool {
    let is_innermost = !stmt.blocks().any(|body| has_loop(body));
    let is_plain = is_innermost && find_call(std::slice::from_ref(stmt)).is_none();
    is_loop(stmt) && (is_plain || stmt.as_loop().is_some_and(walks_memory))
}

fn walks_memory(outer: &Loop) -> bool {
    let mut walks = false;
    visit_accesses(&outer.body, &mut |access, _| walks |= access.moves_with(outer.counter));
    visit_exprs(&outer.body, &mut |part| walks |= part.scalar() == Scalar::Ptr && part.mentions(outer.counter));
    walks
}

/// The lengths that are known when the nest starts. The loops of one array statement share a place, and are left out.
fn trip_counts(nest: &[Stmt]) -> Vec<(Span, Expr)> {
    let (changing, mut loops) = (assigned_in(nest), Vec::new());
    visit_stmts(nest, &mut |stmt| loops.extend(stmt.as_loop().map(|inner| (stmt.span, length(inner)))));
    let is_unknown = |part: &Expr| part.as_load().is_some() || part.as_var().is_some_and(|var| changing.contains(&var));
    let is_alone = |span: Span| loops.iter().filter(|(other, _)| *other == span).count() == 1;
    let is_known =
        |(span, trips): &&(Span, Expr)| is_alone(*span) && !can_trap(trips) && !trips.any(&mut |part| is_unknown(part));
    loops.iter().filter(is_known).cloned().collect()
}

fn leave_before_jumps(block: &mut Vec<Stmt>, own_labels: &[LabelId], leave: &[Stmt]) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|inner| leave_before_jumps(inner, own_labels, leave));
        match &stmt.kind {
            StmtKind::Goto(label) if own_labels.contains(label) => {}
            StmtKind::Goto(_) | StmtKind::Return(_) => block.extend_from_slice(leave),
            _ => {}
        }
        block.push(stmt);
    }
}

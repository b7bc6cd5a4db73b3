//! Statements and procedures as text.

use super::expr::{ExprPrinter, Style};
use super::{list, word};
use crate::loops::{
    Call, Claim, Dim, Hints, Locals, Loop, Object, ObjectId, Procedure, Reach, Sharing, Stmt, StmtKind, Storage,
};

pub(super) fn block_text(locals: &Locals, block: &[Stmt]) -> String {
    let mut printer = StmtPrinter::new(locals);
    block.iter().for_each(|stmt| printer.stmt(stmt));
    printer.text
}

pub(super) fn procedure_text(procedure: &Procedure) -> String {
    let mut printer = StmtPrinter::new(&procedure.locals);
    printer.block(&procedure.body);
    let body = std::mem::take(&mut printer.text);
    let parameters = list(
        (procedure.parameters.iter().zip(&procedure.signature.parameters))
            .map(|(var, parameter)| format!("{}: {}", printer.names.var(*var), parameter.ty)),
    );
    let results = list(procedure.signature.results.iter().map(ToString::to_string));
    let arrow = if results.is_empty() { "" } else { " -> " };
    printer.line(format!("procedure {} @{}({parameters}){arrow}{results}", procedure.name, procedure.symbol));
    printer.views();
    format!("{}{body}end procedure\n", printer.text)
}

struct StmtPrinter<'a> {
    names: ExprPrinter<'a>,
    text: String,
    depth: usize,
}

impl<'a> StmtPrinter<'a> {
    fn new(locals: &'a Locals) -> Self {
        Self { names: ExprPrinter::new(locals, Style::exact(locals)), text: String::new(), depth: 0 }
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend(std::iter::repeat_n("  ", self.depth).chain([line.as_ref(), "\n"]));
    }

    /// Printing one view may bring up another, such as that of its descriptor.
    fn views(&mut self) {
        let mut next = 0;
        while let Some(view) = self.names.views.get(next).cloned() {
            let (name, base) = (self.names.view(&view), self.names.expr(&view.base));
            let dims = list(view.dims.iter().map(|dim| self.dim(dim)));
            let object = self.names.locals.objects.get(view.object.0 as usize).map(traits).unwrap_or_default();
            self.line(format!("  view {name}({dims}) of {} bytes at {base}{object}", view.element_bytes));
            next += 1;
        }
    }

    fn dim(&mut self, dim: &Dim) -> String {
        let extent = dim.extent.as_ref().map_or("*".to_owned(), |extent| self.names.expr(extent));
        format!("{extent} from {} by {}", self.names.expr(&dim.lower), self.names.expr(&dim.stride))
    }

    fn block(&mut self, block: &[Stmt]) {
        self.depth += 1;
        block.iter().for_each(|stmt| self.stmt(stmt));
        self.depth -= 1;
    }

    fn clause(&mut self, heading: impl AsRef<str>, block: &[Stmt]) {
        self.line(heading);
        self.block(block);
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let names = &mut self.names;
        let last_line = match &stmt.kind {
            StmtKind::Assign(var, value) if value.ty().is_vector() => {
                format!("{}: {} = {}", names.var(*var), value.ty(), names.expr(value))
            }
            StmtKind::Assign(var, value) => format!("{} = {}", names.var(*var), names.expr(value)),
            StmtKind::Store(access, value) => format!("{} = {}", names.access(access), names.expr(value)),
            StmtKind::If { condition, then, otherwise } => {
                let heading = format!("if {}", names.expr(condition));
                self.clause(heading, then);
                if !otherwise.is_empty() {
                    self.clause("else", otherwise);
                }
                "end if".to_owned()
            }
            StmtKind::Loop(inner) => {
                let heading = self.loop_heading(inner);
                self.clause(heading, &inner.body);
                "end for".to_owned()
            }
            StmtKind::While { head, condition, body } => {
                let heading = format!("while {}", names.expr(condition));
                if !head.is_empty() {
                    self.clause("repeat", head);
                }
                self.clause(heading, body);
                "end while".to_owned()
            }
            StmtKind::Prefetch(access) => format!("prefetch {}", names.access(access)),
            StmtKind::StoreFence => "store fence".to_owned(),
            StmtKind::Label(label) => format!("L{}:", label.0),
            StmtKind::Goto(label) => format!("goto L{}", label.0),
            StmtKind::Call(call) => self.call(call),
            StmtKind::Reserve(object, bytes) => format!("reserve {}, {}", names.object(*object), names.expr(bytes)),
            StmtKind::Release(object) => format!("release {}", names.object(*object)),
            StmtKind::Return(values) => format!("return {}", names.exprs(values)).trim_end().to_owned(),
            StmtKind::Unreachable => "unreachable".to_owned(),
        };
        self.line(last_line);
    }

    fn loop_heading(&mut self, inner: &Loop) -> String {
        let names = &mut self.names;
        let step =
            if inner.step.as_int() == Some(1) { String::new() } else { format!(" by {}", names.expr(&inner.step)) };
        let (start, end) = (names.expr(&inner.start), names.expr(&inner.end));
        format!("for {} = {start} to {end}{step}{}", names.var(inner.counter), hints(inner.hints))
    }

    fn call(&mut self, call: &Call) -> String {
        let names = &mut self.names;
        let results = list(call.results.iter().map(|var| names.var(*var)));
        let equals = if results.is_empty() { "" } else { " = " };
        let objects = |verb: &str, objects: &[ObjectId]| {
            (!objects.is_empty())
                .then(|| objects.iter().fold(verb.to_owned(), |text, id| text + " " + &names.object(*id)))
        };
        let reach = (call.reach != Reach::Nothing).then(|| format!("reach {}", word(call.reach)));
        let effects = notes([objects("reads", &call.reads), objects("writes", &call.writes), reach]);
        format!("{results}{equals}call {}({}){effects}", names.expr(&call.callee), names.exprs(&call.arguments))
    }
}

fn hints(hints: Hints) -> String {
    notes([
        (hints.claim != Claim::Nothing).then(|| word(hints.claim)),
        hints.parallel.then(|| "parallel".to_owned()),
        hints.scalar.then(|| "scalar".to_owned()),
        hints.unrolled.then(|| "unrolled".to_owned()),
        hints.scheduled.then(|| "scheduled".to_owned()),
    ])
}

fn traits(object: &Object) -> String {
    let storage = match object.storage {
        Storage::Indirect => None,
        Storage::Stack { bytes, .. } => Some(format!("{bytes} bytes of stack")),
        Storage::Scratch => Some("scratch".to_owned()),
        Storage::Global(_) => Some("global".to_owned()),
    };
    notes([
        storage,
        (object.sharing != Sharing::Exclusive).then(|| word(object.sharing)),
        object.visible_to_calls.then(|| "visible to calls".to_owned()),
        object.read_only.then(|| "read-only".to_owned()),
    ])
}

/// ` [a, b]`, or nothing if there is nothing to note.
fn notes(notes: impl IntoIterator<Item = Option<String>>) -> String {
    let text = list(notes.into_iter().flatten());
    if text.is_empty() { text } else { format!(" [{text}]") }
}

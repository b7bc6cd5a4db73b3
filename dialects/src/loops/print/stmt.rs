//! Statements and procedures as text.

use std::collections::BTreeMap;

use super::expr::{ExprPrinter, Style};
use super::{list, word};
use crate::loops::{
    ArrayComponent, Call, Claim, Dim, ExprKind, Finalist, Global, Hints, Linkage, Locals, Loop, Object, ObjectId,
    Passing, Procedure, Reach, Role, Sharing, Signature, Stmt, StmtKind, Storage, VarId,
};

pub(super) fn block_text(locals: &Locals, block: &[Stmt]) -> String {
    let mut printer = StmtPrinter::new(locals);
    block.iter().for_each(|stmt| printer.stmt(stmt));
    printer.text
}

pub(super) fn procedure_text(procedure: &Procedure, globals: &[Global]) -> String {
    let mut printer = StmtPrinter::new(&procedure.locals);
    printer.block(&procedure.body);
    let body = std::mem::take(&mut printer.text);
    printer.views();
    let views = std::mem::take(&mut printer.text);
    let parameters = list(
        (procedure.parameters.iter().zip(&procedure.signature.parameters))
            .map(|(var, parameter)| format!("{}: {}", printer.names.var(*var), parameter.ty)),
    );
    let results = list(procedure.signature.results.iter().map(ToString::to_string));
    let arrow = if results.is_empty() { "" } else { " -> " };
    let linkage = (procedure.linkage != Linkage::Public).then(|| word(procedure.linkage));
    let notes = notes([linkage].into_iter().chain(passings(&procedure.signature)));
    let name = procedure.name.replace(|c: char| c.is_whitespace() || "(),:[]{}".contains(c), "_");
    printer.line(format!("procedure {name} @{}({parameters}){arrow}{results}{notes}", procedure.symbol));
    printer.vars(&procedure.parameters);
    printer.objects(globals);
    format!("{}{views}{body}end procedure\n", printer.text)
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
        while let Some((view, scalar, role)) = self.names.views.get(next).cloned() {
            let (name, base) = (self.names.view_name(&view).to_owned(), self.names.expr(&view.base));
            let dims = list(view.dims.iter().map(|dim| self.dim(dim)));
            let usual = [Some(scalar.to_string()), (role != Role::Data).then(|| word(role))];
            let components = view.components.iter().map(|ArrayComponent { rank, offset, record_bytes }| {
                Some(format!("rank {rank} at {offset} in {record_bytes} bytes"))
            });
            let notes = notes(usual.into_iter().chain(components));
            self.line(format!("  view {name}({dims}) of {} bytes at {base}{notes}", view.element_bytes));
            next += 1;
        }
    }

    /// Those that have been printed, by type.
    fn vars(&mut self, parameters: &[VarId]) {
        let mut by_type: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for var in self.names.vars.clone().into_iter().filter(|var| !parameters.contains(var)) {
            if let Some(variable) = self.names.locals.vars.get(var.0 as usize) {
                by_type.entry(variable.ty).or_default().push(self.names.var(var));
            }
        }
        by_type.into_iter().for_each(|(ty, names)| self.line(format!("  var {ty}: {}", list(names))));
    }

    fn objects(&mut self, globals: &[Global]) {
        for id in self.names.objects.clone() {
            let traits = self.names.locals.objects.get(id.0 as usize).map(|object| traits(object, globals));
            let name = self.names.object(id);
            self.line(format!("  object {name}{}", traits.unwrap_or_default()));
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
            StmtKind::Assign(var, value) => format!("{} = {}", names.var(*var), names.value(value)),
            StmtKind::Store(access, value) => format!("{} = {}", names.access(access), names.value(value)),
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
                let condition = names.expr(condition);
                if head.is_empty() {
                    self.clause(format!("while {condition}"), body);
                } else {
                    self.clause("repeat", head);
                    self.clause(format!("then while {condition}"), body);
                }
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
        let mut objects = |verb: &str, objects: &[ObjectId]| {
            (!objects.is_empty())
                .then(|| objects.iter().fold(verb.to_owned(), |text, id| text + " " + &names.object(*id)))
        };
        let reach = (call.reach != Reach::Nothing).then(|| format!("reach {}", word(call.reach)));
        let effects = [objects("reads", &call.reads), objects("writes", &call.writes), reach];
        let notes = notes(effects.into_iter().chain(passings(&call.signature)));
        let callee = names.expr(&call.callee);
        let callee = if matches!(call.callee.kind(), ExprKind::Procedure(_)) { callee } else { format!("({callee})") };
        format!("{results}{equals}call {callee}({}){notes}", names.exprs(&call.arguments))
    }
}

/// A note for each parameter that is not passed directly.
fn passings(signature: &Signature) -> impl Iterator<Item = Option<String>> {
    signature.parameters.iter().enumerate().map(|(position, parameter)| match parameter.passing {
        Passing::Direct => None,
        Passing::ByValue { bytes, align } => Some(format!("{position} byvalue {bytes} {align}")),
        Passing::StructResult { bytes, align } => Some(format!("{position} structresult {bytes} {align}")),
        plain => Some(format!("{position} {}", word(plain))),
    })
}

fn hints(mut hints: Hints) -> String {
    let claim = (hints.claim != Claim::Nothing).then(|| word(hints.claim));
    let source_type = hints.source_type.map(|scalar| format!("counts {scalar}"));
    let flags = hints.flags().map(|(name, is_set)| is_set.then(|| name.to_owned()));
    let finalist = (hints.finalist != Finalist::Best).then(|| format!("finalist {}", hints.finalist));
    notes([claim, source_type, finalist].into_iter().chain(flags))
}

fn traits(object: &Object, globals: &[Global]) -> String {
    let storage = match object.storage {
        Storage::Indirect => None,
        Storage::Stack { bytes, align } => Some(format!("{bytes} bytes of stack aligned {align}")),
        Storage::Scratch => Some("scratch".to_owned()),
        Storage::Global(id) => {
            Some(format!("global @{}", globals.get(id.0 as usize).map_or("?", |global| &global.symbol)))
        }
    };
    notes([
        storage,
        (object.sharing != Sharing::Exclusive).then(|| word(object.sharing)),
        object.visible_to_calls.then(|| "visible to calls".to_owned()),
        object.read_only.then(|| "read-only".to_owned()),
        object.always_present.then(|| "present".to_owned()),
    ])
}

/// ` [a, b]`, or nothing if there is nothing to note.
fn notes(notes: impl IntoIterator<Item = Option<String>>) -> String {
    let text = list(notes.into_iter().flatten());
    if text.is_empty() { text } else { format!(" [{text}]") }
}

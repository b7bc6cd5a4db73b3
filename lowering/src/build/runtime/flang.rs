//! Input, output and STOP on flang's library. A statement begins with a call that returns a cookie for the others.

use typed::Specifier;

use super::items::Channel;
use super::*;

const END_OF_FILE: i64 = -1;
const END_OF_RECORD: i64 = -2;

pub(super) fn stop_call(is_error: bool, code: Option<Value>) -> (&'static str, Vec<Expr>) {
    let is_error = c_int(is_error.into());
    match code {
        None => ("_FortranAStopStatement", vec![is_error.clone(), is_error]),
        Some(Value::Memory(text)) => ("_FortranAStopStatementText", vec![text.address(), text.length(), is_error]),
        Some(number) => ("_FortranAStopStatement", vec![number.number().convert(Scalar::I32), is_error]),
    }
}

/// How INQUIRE names a keyword: its letters are digits in base 26, after a one.
fn keyword_hash(keyword: &str) -> Expr {
    Expr::index(keyword.bytes().fold(1, |hash: i64, letter| hash.wrapping_mul(26).wrapping_add((letter - b'a').into())))
}

fn c_bool(value: bool) -> Expr {
    c_int(value.into())
}

/// INQUIRE takes its file when it begins.
fn is_opening(io: &Io, setting: &Specifier) -> bool {
    io.action == IoAction::Inquire && setting.keyword == "file"
}

struct Statement {
    action: IoAction,
    cookie: Expr,
    /// A variable, which holds the `bool` that the last call returned.
    succeeded: Expr,
    /// The format and the internal unit.
    lent: Lent,
}

impl Statement {
    fn call(
        &self,
        b: &mut Builder,
        name: &str,
        result: Option<Scalar>,
        operands: &[Expr],
        lent: &Lent,
    ) -> Option<Expr> {
        let arguments = [std::slice::from_ref(&self.cookie), operands].concat();
        b.call_library(&format!("_FortranAio{name}"), result, &arguments, lent)
    }

    fn step(&self, b: &mut Builder, name: &str, operands: &[Expr], lent: &Lent) {
        let succeeded = self.call(b, name, Some(Scalar::I8), operands, lent).expect("it has a result");
        b.code.set(&self.succeeded, &succeeded);
    }

    fn set(&self, b: &mut Builder, Specifier { keyword, value }: &Specifier) {
        let name = format!("Set{}{}", keyword[..1].to_uppercase(), &keyword[1..]);
        match b.scalar(value) {
            Value::Memory(text) => self.step(b, &name, &[text.address(), text.length()], &self.lent.with(&text, false)),
            number => self.step(b, &name, &[number.index()], &self.lent),
        }
    }

    fn answer(&self, b: &mut Builder, Specifier { keyword, value }: &Specifier) {
        let memory = match value.ty {
            Type::Character => b.frozen(value),
            Type::Logical(_) => b.stand_in(value, Type::Logical(1)),
            ty => b.stand_in(value, ty),
        };
        let (hash, address, lent) = (keyword_hash(keyword), memory.address(), self.lent.with(&memory, true));
        match (self.action, value.ty) {
            (IoAction::Open, Type::Integer(kind)) => self.step(b, "GetNewUnit", &[address, c_int(kind.into())], &lent),
            (IoAction::Read, ty) => {
                let size = self.call(b, "GetSize", Some(Scalar::I64), &[], &self.lent).expect("it has a result");
                b.store(&memory, &size.convert(scalar_of(ty)).into());
            }
            (_, Type::Integer(kind)) => self.step(b, "InquireInteger64", &[hash, address, c_int(kind.into())], &lent),
            (_, Type::Character) => self.step(b, "InquireCharacter", &[hash, address, memory.length()], &lent),
            _ => self.step(b, "InquireLogical", &[hash, address], &lent),
        }
    }

    /// Runs `work` in a scope, unless the statement has failed.
    fn unless_failed(&self, b: &mut Builder, io: &Io, work: impl FnOnce(&mut Builder)) {
        let goes_on = if io.can_recover() { self.has_failed(b).not() } else { Expr::bool(true) };
        b.when(&goes_on, work);
    }

    /// Returns the value of IOSTAT=.
    fn carry_out(&self, b: &mut Builder, io: &Io, message: Option<&Reference>) -> Expr {
        if io.can_recover() || message.is_some() {
            let [error, end, eor] = io.handlers.all().map(|label| label.is_some());
            let handled = [io.status.stat.is_some(), error, end, eor, message.is_some()];
            self.call(b, "EnableHandlers", None, &handled.map(c_bool), &self.lent);
        }
        for setting in io.settings.iter().filter(|setting| !is_opening(io, setting)) {
            self.unless_failed(b, io, |b| self.set(b, setting));
        }
        self.unless_failed(b, io, |b| b.transfer_list(io, self));
        for answer in &io.answers {
            match io.action {
                IoAction::Open => self.unless_failed(b, io, |b| self.answer(b, answer)),
                _ => b.scope(|b| self.answer(b, answer)),
            }
        }
        if let Some(message) = message {
            self.call(b, "GetIoMsg", None, &[message.address(), message.length()], &self.lent.with(message, true));
        }
        self.call(b, "EndIoStatement", Some(Scalar::I32), &[], &self.lent).expect("it has a result")
    }
}

impl Channel for Statement {
    fn takes_whole(&self, _: &Builder, _: &Reference) -> Expr {
        Expr::bool(true)
    }

    fn transfer(&self, b: &mut Builder, data: &Reference) {
        let is_input = self.action == IoAction::Read;
        let mut lent = self.lent.with(data, is_input);
        let descriptor = b.described(data, &mut lent);
        self.step(b, if is_input { "InputDescriptor" } else { "OutputDescriptor" }, &[descriptor], &lent);
    }

    fn has_failed(&self, _: &Builder) -> Expr {
        self.succeeded.compare(Eq, &Expr::int(Scalar::I8, 0))
    }
}

impl Builder<'_> {
    pub(super) fn flang_io(&mut self, io: &Io) -> Outcome {
        let message = io.status.message.as_ref().map(|message| self.frozen(message));
        let unit = io.unit.as_ref().filter(|unit| unit.ty != Type::Character).map(|unit| self.number(unit));
        let unit = unit.map(|unit| self.code.pin(&unit));
        let refusal = unit.as_ref().map_or(c_int(0), |unit| self.check_unit(io, unit, message.as_ref()));
        let status = self.code.variable_with("status", &refusal);
        self.when(&refusal.compare(Eq, &c_int(0)), |b| {
            let statement = b.begin_statement(io, unit.map(|unit| unit.convert(Scalar::I32)));
            let ended = statement.carry_out(b, io, message.as_ref());
            b.code.set(&status, &ended);
        });
        if let Some(stat) = &io.status.stat {
            self.give(stat, &status);
        }
        [(Gt, 0), (Eq, END_OF_FILE), (Eq, END_OF_RECORD)].map(|(test, code)| status.compare(test, &c_int(code)))
    }

    /// The value of IOSTAT= for a unit that no `int` can hold, and otherwise zero.
    fn check_unit(&mut self, io: &Io, unit: &Expr, message: Option<&Reference>) -> Expr {
        if unit.scalar() != Scalar::I64 || unit.as_int().is_some_and(|unit| i32::try_from(unit).is_ok()) {
            return c_int(0);
        }
        let is_handled = c_bool(io.status.stat.is_some() || io.handlers.error.is_some());
        let text = message.map_or([null(), Expr::index(0)], |message| [message.address(), message.length()]);
        let lent = message.map(|message| Lent::default().with(message, true)).unwrap_or_default();
        let arguments = [[unit.clone(), is_handled], text, self.source_place(self.code.span)].concat();
        let symbol = "_FortranAioCheckUnitNumberInRange64";
        self.call_library(symbol, Some(Scalar::I32), &arguments, &lent).expect("it has a result")
    }

    fn begin_statement(&mut self, io: &Io, unit: Option<Expr>) -> Statement {
        let (mut lent, unit) = (Lent::default(), Vec::from_iter(unit));
        let (name, mut arguments) = match io.action {
            IoAction::Read | IoAction::Write => self.transfer_opening(io, unit, &mut lent),
            IoAction::Inquire if let Some(file) = io.settings.iter().find(|setting| is_opening(io, setting)) => {
                let file = self.frozen(&file.value);
                lent.add(&file, false);
                ("InquireFile".to_owned(), vec![file.address(), file.length()])
            }
            IoAction::Open if unit.is_empty() => ("OpenNewUnit".to_owned(), unit),
            IoAction::Open => ("OpenUnit".to_owned(), unit),
            IoAction::Inquire => ("InquireUnit".to_owned(), unit),
            IoAction::Close => ("Close".to_owned(), unit),
            IoAction::Rewind => ("Rewind".to_owned(), unit),
            IoAction::Backspace => ("Backspace".to_owned(), unit),
            IoAction::Endfile => ("Endfile".to_owned(), unit),
            IoAction::Flush => ("Flush".to_owned(), unit),
        };
        arguments.extend(self.source_place(self.code.span));
        let cookie = self.call_library(&format!("_FortranAioBegin{name}"), Some(Scalar::Ptr), &arguments, &lent);
        let succeeded = self.code.variable_with("succeeded", &Expr::int(Scalar::I8, 1));
        Statement { action: io.action, cookie: cookie.expect("it has a result"), succeeded, lent }
    }

    /// The name and the leading arguments of the call that begins a READ or WRITE.
    fn transfer_opening(&mut self, io: &Io, unit: Vec<Expr>, lent: &mut Lent) -> (String, Vec<Expr>) {
        let direction = if io.action == IoAction::Read { "Input" } else { "Output" };
        let (style, format) = match self.format_text(io) {
            Some(text) => {
                lent.add(&text, false);
                ("Formatted", vec![text.address(), text.length(), null()])
            }
            None if io.format == IoFormat::ListDirected => ("List", Vec::new()),
            None => return (format!("Unformatted{direction}"), unit),
        };
        let Some(internal) = io.internal_unit() else {
            return (format!("External{style}{direction}"), [format, unit].concat());
        };
        let records = self.frozen(internal);
        lent.add(&records, io.action == IoAction::Write);
        let (medium, unit) = match internal.rank {
            0 => ("Internal", vec![records.address(), records.length()]),
            _ => ("InternalArray", vec![self.described(&records, lent)]),
        };
        let no_scratch_area = vec![null(), Expr::index(0)];
        (format!("{medium}{style}{direction}"), [unit, format, no_scratch_area].concat())
    }
}

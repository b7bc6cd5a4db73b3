//! Input, output and STOP on libgfortran. A statement fills in a parameter block, which each of its calls is given.

use super::items::Channel;
use super::*;
use crate::abi::libgfortran::{self as layout, Field, Slot};

pub(super) fn stop_call(is_error: bool, code: Option<Value>) -> (&'static str, Vec<Expr>) {
    let (numeric, string) = match is_error {
        true => ("_gfortran_error_stop_numeric", "_gfortran_error_stop_string"),
        false => ("_gfortran_stop_numeric", "_gfortran_stop_string"),
    };
    match code {
        None => (string, vec![null(), Expr::index(0)]),
        Some(Value::Memory(text)) => (string, vec![text.address(), text.length()]),
        Some(number) => (numeric, vec![number.number().convert(Scalar::I32)]),
    }
}

fn entry_point(action: IoAction) -> &'static str {
    match action {
        IoAction::Read => "_gfortran_st_read",
        IoAction::Write => "_gfortran_st_write",
        IoAction::Open => "_gfortran_st_open",
        IoAction::Close => "_gfortran_st_close",
        IoAction::Inquire => "_gfortran_st_inquire",
        IoAction::Rewind => "_gfortran_st_rewind",
        IoAction::Backspace => "_gfortran_st_backspace",
        IoAction::Endfile => "_gfortran_st_endfile",
        IoAction::Flush => "_gfortran_st_flush",
    }
}

struct Statement {
    action: IoAction,
    block: Reference,
    /// The upper half is the second word of flags that INQUIRE has.
    flags: u64,
    /// The block, and all that it points to.
    lent: Lent,
}

impl Statement {
    /// Marks a field as given.
    fn field(&mut self, keyword: &str) -> Field {
        let field = layout::field(self.action, keyword);
        self.flags |= 1 << field.bit;
        field
    }

    fn put(&self, b: &mut Builder, offset: i64, value: &Expr) {
        b.code.set_descriptor_field(&self.block, offset, value);
    }

    fn put_text(&mut self, b: &mut Builder, keyword: &str, text: &Reference, is_written: bool) {
        let Field { offset, slot, .. } = self.field(keyword);
        let (address, length) = if slot == Slot::LengthThenText { (offset + 8, offset) } else { (offset, offset + 8) };
        self.put(b, address, &text.address());
        self.put(b, length, &text.length());
        self.lent.add(text, is_written);
    }

    fn put_setting(&mut self, b: &mut Builder, keyword: &str, value: &typed::Expr) {
        if value.ty == Type::Character {
            let text = b.frozen(value);
            return self.put_text(b, keyword, &text, false);
        }
        let (offset, number) = (self.field(keyword).offset, b.index(value));
        self.put(b, offset, &number);
    }

    /// Returns the memory that the library defines.
    fn put_answer(&mut self, b: &mut Builder, keyword: &str, variable: &typed::Expr) -> Reference {
        let Field { offset, slot: Slot::Answer(ty), .. } = self.field(keyword) else {
            let text = b.frozen(variable);
            self.put_text(b, keyword, &text, true);
            return text;
        };
        let copy = b.stand_in(variable, ty);
        self.put(b, offset, &copy.address());
        self.lent.add(&copy, true);
        copy
    }

    fn put_specifiers(&mut self, b: &mut Builder, io: &Io) {
        if let Some(message) = &io.status.message {
            self.put_answer(b, "iomsg", message);
        }
        if let Some(stat) = &io.status.stat {
            let copy = self.put_answer(b, "iostat", stat);
            b.store(&copy, &c_int(0).into());
        }
        io.settings.iter().for_each(|setting| self.put_setting(b, &setting.keyword, &setting.value));
        io.answers.iter().for_each(|answer| _ = self.put_answer(b, &answer.keyword, &answer.value));
        if let Some(format) = b.format_text(io) {
            self.put_text(b, "fmt", &format, false);
        }
        if io.format == IoFormat::ListDirected {
            self.flags |= layout::LIST_DIRECTED;
        }
        for (flag, label) in layout::HANDLERS.into_iter().zip(io.handlers.all()) {
            self.flags |= if label.is_some() { flag } else { 0 };
        }
    }

    /// Returns the number that stands for it.
    fn put_internal_unit(&mut self, b: &mut Builder, unit: &typed::Expr) -> Expr {
        let (records, is_written) = (b.frozen(unit), self.action == IoAction::Write);
        let mut descriptor = null();
        if unit.rank > 0 {
            if b.file.has_whole_strides(&records).as_int() != Some(1) {
                b.unsupported("an internal unit that is a part of each element of an array");
            }
            descriptor = b.described(&records, &mut self.lent);
        }
        self.put_text(b, "internal_unit", &records, is_written);
        self.put(b, layout::INTERNAL_DESCRIPTOR, &descriptor);
        c_int(layout::INTERNAL_UNIT)
    }

    /// The last things to be put in, since a report of a bad unit needs all the others.
    fn put_flags_and_unit(&mut self, b: &mut Builder, unit: &Expr) {
        if self.flags >> 32 != 0 {
            let offset = self.field("more_flags").offset;
            self.put(b, offset, &c_int((self.flags >> 32) as i64));
        }
        self.put(b, layout::FLAGS, &c_int((self.flags as i32).into()));
        let mut number = unit.convert(Scalar::I32);
        if unit.scalar() == Scalar::I64 {
            for (comparison, limit, word) in [(Lt, i32::MIN, "small"), (Gt, i32::MAX, "large")] {
                let is_beyond = unit.compare(comparison, &Expr::index(limit.into()));
                match self.action {
                    IoAction::Inquire => number = is_beyond.select(&c_int(layout::INVALID_UNIT), &number),
                    _ => b.when(&is_beyond, |b| self.report_bad_unit(b, word)),
                }
            }
        }
        self.put(b, layout::UNIT, &number);
    }

    fn report_bad_unit(&self, b: &mut Builder, word: &str) {
        let message = b.constant_text(format!("Unit number in I/O statement too {word}\0").as_bytes());
        let arguments = [self.block.address(), c_int(layout::BAD_UNIT), message.address()];
        self.put(b, layout::UNIT, &c_int(0));
        b.call_library("_gfortran_generate_error", None, &arguments, &self.lent);
    }

    fn result(&self, b: &Builder) -> Expr {
        b.code.descriptor_field(&self.block, layout::FLAGS, Scalar::I32).binary(Op::And, &c_int(layout::RESULT_MASK))
    }
}

impl Channel for Statement {
    /// The library may count strides in elements, whatever the span.
    fn takes_whole(&self, b: &Builder, array: &Reference) -> Expr {
        b.file.has_whole_strides(array)
    }

    fn transfer(&self, b: &mut Builder, data: &Reference) {
        let is_input = self.action == IoAction::Read;
        let mut lent = self.lent.with(data, is_input);
        let kind = c_int(data.element.ty.kind().expect("it has an intrinsic type").into());
        let length = data.element.length.clone().unwrap_or(Expr::index(0));
        let (name, operands) = match data.element.ty {
            _ if !data.axes.is_empty() => ("array", vec![b.described(data, &mut lent), kind, length]),
            Type::Character => ("character", vec![data.address(), length]),
            Type::Integer(_) => ("integer", vec![data.address(), kind]),
            Type::Real(_) => ("real", vec![data.address(), kind]),
            Type::Complex(_) => ("complex", vec![data.address(), kind]),
            _ => ("logical", vec![data.address(), kind]),
        };
        let symbol = format!("_gfortran_transfer_{name}{}", if is_input { "" } else { "_write" });
        b.call_library(&symbol, None, &[vec![self.block.address()], operands].concat(), &lent);
    }

    /// After an end, gfortran's implied DOs run on, and the library ignores their items.
    fn has_failed(&self, b: &Builder) -> Expr {
        self.result(b).compare(Eq, &c_int(layout::RESULTS[0]))
    }
}

impl Builder<'_> {
    /// A function in the list may be inlined with a statement of its own, which then needs another block.
    fn parameter_block(&mut self) -> Reference {
        self.runtime.spare_blocks.pop().unwrap_or_else(|| {
            let storage = Storage::Stack { bytes: layout::BLOCK_BYTES, align: 16 };
            let object = self.code.locals.new_object(Object::private("input and output", storage));
            self.file.bytes_at(object, Expr::address(object), Expr::index(layout::BLOCK_BYTES as i64))
        })
    }

    pub(super) fn gfortran_io(&mut self, io: &Io) -> Outcome {
        let block = self.parameter_block();
        let mut statement = Statement { action: io.action, flags: 0, lent: Lent::default().with(&block, true), block };
        // gfortran names the last line of a statement.
        let [file, line] = self.source_place(Span { start: self.code.span.end.saturating_sub(1), ..self.code.span });
        statement.put(self, layout::FILE_NAME, &file);
        statement.put(self, layout::LINE, &line);
        statement.put_specifiers(self, io);
        let unit = match &io.unit {
            Some(unit) if unit.ty == Type::Character => statement.put_internal_unit(self, unit),
            Some(unit) => self.number(unit),
            None => c_int(0),
        };
        let unit = self.code.pin(&unit);
        statement.put_flags_and_unit(self, &unit);
        let (symbol, arguments) = (entry_point(io.action), [statement.block.address()]);
        self.call_library(symbol, None, &arguments, &statement.lent);
        if matches!(io.action, IoAction::Read | IoAction::Write) {
            self.transfer_list(io, &statement);
            self.call_library(&format!("{symbol}_done"), None, &arguments, &statement.lent);
        }
        let result = if io.can_recover() { self.code.pin(&statement.result(self)) } else { c_int(0) };
        self.runtime.spare_blocks.push(statement.block);
        layout::RESULTS.map(|code| result.compare(Eq, &c_int(code)))
    }
}

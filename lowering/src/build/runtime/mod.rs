//! Statements that the host's run-time library carries out.
//!
//! A call of the library names all that it reads and writes, and keeps no address beyond its statement, so no variable
//! escapes. Each also writes one object that stands for the library's own state, which keeps the calls in order.

mod flang;
mod gfortran;
mod items;
mod service;

use fhoist_dialects::loops::{Object, Reach, Storage};
use typed::{Io, IoAction, IoFormat, Runtime, Stop};

use super::call::touching;
use super::stmt::Jump;
use super::*;
use crate::abi::{Abi, Format};

/// What the statements of one procedure share.
#[derive(Default)]
pub(super) struct RuntimeState {
    library: Option<ObjectId>,
    /// libgfortran's parameter blocks that no open statement uses.
    pub spare_blocks: Vec<Reference>,
}

/// The memory that the library may touch in a call.
#[derive(Clone, Default)]
struct Lent {
    reads: Vec<ObjectId>,
    writes: Vec<ObjectId>,
}

impl Lent {
    fn add(&mut self, memory: &Reference, is_written: bool) {
        if is_written { &mut self.writes } else { &mut self.reads }.push(memory.object());
    }

    fn with(&self, memory: &Reference, is_written: bool) -> Self {
        let mut lent = self.clone();
        lent.add(memory, is_written);
        lent
    }
}

/// Conditions that say how a statement has ended: in an error, at the end of a file, or at the end of a record.
type Outcome = [Expr; 3];

/// An `int`, or a `bool` as both C conventions let it be passed.
fn c_int(value: i64) -> Expr {
    Expr::int(Scalar::I32, value)
}

impl Builder<'_> {
    pub fn runtime_statement(&mut self, statement: &Runtime) {
        match statement {
            Runtime::Io(io) => self.io_statement(io),
            Runtime::Service(service) => self.service(service),
            Runtime::Stop(stop) => self.stop_statement(stop),
        }
    }

    fn library_state(&mut self) -> ObjectId {
        let state = || Object { visible_to_calls: true, ..Object::private("run-time library", Storage::Indirect) };
        *self.runtime.library.get_or_insert_with(|| self.code.locals.new_object(state()))
    }

    fn call_library(&mut self, symbol: &str, result: Option<Scalar>, arguments: &[Expr], lent: &Lent) -> Option<Expr> {
        let writes = [&lent.writes[..], &[self.library_state()]].concat();
        self.code.call_c(symbol, result, touching(arguments, &lent.reads, &writes), Reach::Nothing)
    }

    fn io_statement(&mut self, io: &Io) {
        let outcome = self.scope(|b| match b.file.host_library() {
            Abi::Gfortran => b.gfortran_io(io),
            Abi::Flang => b.flang_io(io),
        });
        for (applies, label) in outcome.iter().zip(io.handlers.all()) {
            if let Some(label) = label {
                self.when(applies, |b| b.jump(Jump::Label(label)));
            }
        }
    }

    fn stop_statement(&mut self, stop: &Stop) {
        let code = stop.code.as_ref().map(|code| self.scalar(code));
        let code = code.map(|code| self.code.pin_value(&code));
        let quiet = stop.quiet.as_ref().map_or(c_int(0), |quiet| self.number(quiet).convert(Scalar::I32));
        let reads = if let Some(Value::Memory(text)) = &code { vec![text.object()] } else { Vec::new() };
        let (symbol, mut arguments) = match self.file.host_library() {
            Abi::Gfortran => gfortran::stop_call(stop.is_error, code),
            Abi::Flang => flang::stop_call(stop.is_error, code),
        };
        arguments.push(quiet);
        self.end_program(symbol, &arguments, &reads);
    }

    /// Assigns a number to a variable of any numeric type.
    fn give(&mut self, variable: &typed::Expr, number: &Expr) {
        let place = self.place(variable);
        self.write(&place, &number.convert(scalar_of(variable.ty)).into());
    }

    fn end_program(&mut self, symbol: &str, arguments: &[Expr], reads: &[ObjectId]) {
        // Exit handlers may read the program's data. Nothing can see what they write.
        let writes = [self.library_state()];
        self.code.call_c(symbol, None, touching(arguments, reads, &writes), Reach::AtExit);
        self.code.emit(StmtKind::Unreachable);
    }

    /// The file's name as a C string, and the line, for the library's messages.
    pub fn source_place(&mut self, span: Span) -> [Expr; 2] {
        let place = self.file.sources.locate_original(span);
        let path = match self.file.host_library() {
            Abi::Gfortran => place.path.to_owned(),
            Abi::Flang => std::path::absolute(place.path).unwrap_or_else(|_| place.path.to_owned()),
        };
        let name = [path.as_os_str().as_encoded_bytes(), b"\0"].concat();
        [self.constant_text(&name).address(), c_int(place.line.into())]
    }

    /// A string or an array of them, at an address that later parts of the statement do not change.
    fn frozen(&mut self, text: &typed::Expr) -> Reference {
        let place = self.place(text);
        let reference = self.in_memory(place, text.ty);
        self.code.freeze(&reference)
    }

    /// The elements of an array are taken as one string.
    fn format_text(&mut self, io: &Io) -> Option<Reference> {
        let IoFormat::Text(format) = &io.format else { return None };
        if format.rank == 0 {
            return Some(self.frozen(format));
        }
        let lines = self.array(format);
        let lines = self.materialize(&lines);
        Some(self.file.bytes_at(lines.object(), lines.address(), lines.length() * lines.size()))
    }

    /// The address of a new descriptor of `data`, which is added to `lent`.
    fn described(&mut self, data: &Reference, lent: &mut Lent) -> Expr {
        let (ty, rank) = (data.element.ty, data.axes.len() as u8);
        let format = Format { ty, rank, indirection: Indirection::Direct, interoperable: false, polymorphic: false };
        let descriptor = self.temporary_handle(format, data.element.length.clone());
        self.point(&descriptor, &data.clone().counted_from_one());
        lent.add(&descriptor.cell, false);
        descriptor.cell.address()
    }

    /// A copy of a scalar variable as type `ty`, for the library to define. It is assigned back when the scope ends.
    fn stand_in(&mut self, variable: &typed::Expr, ty: Type) -> Reference {
        let place = match self.place(variable).followed(self) {
            Place::Memory(reference) => Place::Memory(self.code.freeze(&reference)),
            place => place,
        };
        let converted = |number: Expr, ty: Type| match ty {
            Type::Logical(_) => Value::Number(number),
            _ => number.convert(scalar_of(ty)).into(),
        };
        let copy = self.copy_of(&converted(self.code.read(&place).number(), ty), ty);
        let (result, own_type) = (copy.clone(), variable.ty);
        self.defer(move |b| b.write(&place, &converted(b.code.load(&result).number(), own_type)));
        copy
    }
}

impl File<'_> {
    pub fn host_library(&self) -> Abi {
        self.abi.conventions().library
    }
}

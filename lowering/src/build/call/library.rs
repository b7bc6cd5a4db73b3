//! Calls to the C library.

use fhoist_dialects::loops::{Parameter, Passing, Reach, Signature, Storage};

use super::Actual;
use super::actual::{Outgoing, Usage};
use super::convention::Convention;
use crate::build::*;

const STANDARD_ERROR: i64 = 2;

/// As with gfortran's run-time errors.
const EXIT_STATUS: i64 = 2;

/// A lasting array of this size starts a cache line, so that its vectors do not straddle two.
const ALIGNED_FROM: i64 = 2048;
const CACHE_LINE: i64 = 64;

fn function(symbol: &str) -> Expr {
    Expr::new(Scalar::Ptr, ExprKind::Procedure(symbol.into()))
}

pub fn touching(arguments: &[Expr], reads: &[ObjectId], writes: &[ObjectId]) -> Outgoing {
    Outgoing { arguments: arguments.to_vec(), reads: reads.to_vec(), writes: writes.to_vec() }
}

impl Builder<'_> {
    /// A function whose arguments and result have one type, real or complex. `name` is that of its `double` form.
    pub fn call_math(&mut self, name: &str, ty: Type, arguments: &[Value]) -> Value {
        let mut convention = Convention::default();
        convention.return_value(self.file, ty);
        let slots: Vec<_> = arguments.iter().map(|_| convention.value_slot(self.file, ty)).collect();
        let mut out = Outgoing::new(&convention);
        for (slot, argument) in slots.iter().zip(arguments) {
            let actual = Actual { place: Place::Value(argument.clone()), ty, present: Expr::bool(true) };
            self.pass_argument(&mut out, slot, &actual, Usage::of(None, true));
        }
        let suffix = if scalar_of(ty) == Scalar::F32 { "f" } else { "" };
        let results =
            self.code.emit_call(function(&format!("{name}{suffix}")), convention.signature, out, Reach::Nothing);
        let result = self.receive(&convention.returned, &results).expect("it has a result");
        self.code.read(&result)
    }

    /// New memory for `object`, or null. Even an empty array gets an address.
    pub fn allocate(&mut self, bytes: &Expr, object: ObjectId) -> Expr {
        let bytes = self.code.share(bytes);
        let plain = |b: &mut Self| {
            b.code.call_for("malloc", Scalar::Ptr, touching(&[bytes.max(&Expr::index(1))], &[], &[object]))
        };
        // Aligned blocks that come and go would fragment the heap.
        if self
            .code
            .objects
            .lineage(object)
            .any(|holder| matches!(self.code.locals[holder].storage, Storage::Stack { .. }))
        {
            return plain(self);
        }
        let (memory, is_large) =
            (self.code.variable_with("memory", &null()), bytes.compare(Ge, &Expr::index(ALIGNED_FROM)));
        let aligned = |b: &mut Self| {
            let lines = (&bytes + (CACHE_LINE - 1)).and(&Expr::index(-CACHE_LINE));
            let block = b.code.call_for(
                "aligned_alloc",
                Scalar::Ptr,
                touching(&[Expr::index(CACHE_LINE), lines], &[], &[object]),
            );
            b.code.set(&memory, &block);
        };
        self.branch(&is_large, aligned, |b| {
            let block = plain(b);
            b.code.set(&memory, &block);
        });
        self.code.pin(&memory)
    }

    pub fn allocate_or_stop(&mut self, bytes: &Expr, object: ObjectId) -> Expr {
        let memory = self.allocate(bytes, object);
        self.stop_if_null(memory)
    }

    pub fn reallocate_or_stop(&mut self, memory: &Expr, bytes: &Expr, object: ObjectId) -> Expr {
        let moved = self.code.call_for(
            "realloc",
            Scalar::Ptr,
            touching(&[memory.clone(), bytes.max(&Expr::index(1))], &[], &[object]),
        );
        self.stop_if_null(moved)
    }

    fn stop_if_null(&mut self, memory: Expr) -> Expr {
        self.when(&memory.compare(Eq, &null()), |b| b.stop("out of memory", &[]));
        memory
    }

    /// Ends the program with a message that names the place. `format` has one `%ld` for each of the `i64` values.
    pub fn stop(&mut self, format: &str, values: &[Expr]) {
        let place = self.file.sources.locate(self.code.span).to_string().replace('%', "%%");
        let format = self.constant_text(format!("{place}: run-time error: {format}\n\0").as_bytes());
        let arguments = [&[Expr::int(Scalar::I32, STANDARD_ERROR), format.address()], values].concat();
        self.code.call_c("dprintf", Some(Scalar::I32), touching(&arguments, &[format.object()], &[]), Reach::Anything);
        self.code.call_c("exit", None, touching(&[Expr::int(Scalar::I32, EXIT_STATUS)], &[], &[]), Reach::Anything);
        self.code.emit(StmtKind::Unreachable);
    }
}

impl Code<'_> {
    /// Calls a function whose parameters have the types of the arguments.
    pub fn call_c(&mut self, symbol: &str, result: Option<Scalar>, out: Outgoing, reach: Reach) -> Option<Expr> {
        let parameters = out.arguments.iter().map(|argument| Parameter { ty: argument.ty(), passing: Passing::Direct });
        let signature =
            Signature { parameters: parameters.collect(), results: result.into_iter().map(Into::into).collect() };
        self.emit_call(function(symbol), signature, out, reach).pop()
    }

    pub(super) fn call_for(&mut self, symbol: &str, result: Scalar, out: Outgoing) -> Expr {
        self.call_c(symbol, Some(result), out, Reach::Nothing).expect("it has a result")
    }

    pub fn call_pure(&mut self, symbol: &str, result: Scalar, arguments: &[Expr]) -> Expr {
        self.call_for(symbol, result, touching(arguments, &[], &[]))
    }

    /// The two may overlap.
    pub fn move_bytes(&mut self, target: &Reference, source: &Reference, bytes: &Expr) {
        if bytes.as_int() != Some(0) {
            let arguments = [target.address(), source.address(), bytes.clone()];
            self.call_for("memmove", Scalar::Ptr, touching(&arguments, &[source.object()], &[target.object()]));
        }
    }

    pub fn fill_bytes(&mut self, target: &Reference, byte: i64, bytes: &Expr) {
        if bytes.as_int() != Some(0) {
            let arguments = [target.address(), Expr::int(Scalar::I32, byte), bytes.clone()];
            self.call_for("memset", Scalar::Ptr, touching(&arguments, &[], &[target.object()]));
        }
    }

    /// An `i32` with the sign of the first difference.
    pub fn compare_bytes(&mut self, left: &Reference, right: &Reference, bytes: &Expr) -> Expr {
        let arguments = [left.address(), right.address(), bytes.clone()];
        self.call_for("memcmp", Scalar::I32, touching(&arguments, &[left.object(), right.object()], &[]))
    }

    pub fn free(&mut self, memory: &Expr, object: ObjectId) {
        self.call_c("free", None, touching(std::slice::from_ref(memory), &[], &[object]), Reach::Nothing);
    }
}

//! Compiled code against the interpreter, and the instructions that particular operations become.
#![allow(unsafe_code)]

mod control;
mod instructions;
mod operations;

use std::rc::Rc;

use fhoist_dialects::interpret::{Fault, Machine, Memory, Outside, Settings, Value};
use fhoist_dialects::loops::{Access, Expr, Module, ObjectId, Scalar, Stmt, StmtKind, Type, View};
use fhoist_frontend::source::Sources;

use crate::backend::{Jit, Stage, compile};
use crate::testing::{Draft, SYMBOL, options, stmt};
use crate::{Level, Options, Target, TargetRequest, VectorIsa};

/// A procedure whose one argument is the address of a buffer.
struct Sample {
    draft: Draft,
    buffer: Expr,
    object: ObjectId,
}

impl Sample {
    fn new() -> Self {
        let mut draft = Draft::default();
        Self { buffer: draft.parameter(Scalar::Ptr), object: draft.object(), draft }
    }

    /// An element of the buffer, taken as an array of the type's scalars that starts at this byte.
    fn element(&self, start: i64, index: Expr, ty: impl Into<Type>) -> Access {
        let (ty, bounds) = (ty.into(), [(Expr::index(0), Expr::index(1 << 20))]);
        let view = View::packed(self.object, self.buffer.offset(&Expr::index(start)), ty.scalar.bytes(), bounds);
        Access::new(Rc::new(view), vec![index], ty)
    }

    fn load(&self, start: i64, ty: impl Into<Type>) -> Expr {
        Expr::load(self.element(start, Expr::index(0), ty))
    }

    fn store(&self, start: i64, value: Expr) -> Stmt {
        stmt(StmtKind::Store(self.element(start, Expr::index(0), value.ty()), value))
    }
}

struct Nobody;

impl Outside for Nobody {
    fn call(&mut self, symbol: &str, _: &[Value], _: &mut Memory) -> Result<Vec<Value>, Fault> {
        Err(Fault::UnknownProcedure(symbol.into()))
    }
}

fn interpreted(module: &Module, buffer: &[u64]) -> Vec<u64> {
    let mut outside = Nobody;
    let mut machine = Machine::new(Settings { vscale: 1, fuel: 1 << 24 }, &mut outside);
    machine.load(module).unwrap();
    let start = machine.memory.allocate(8 * buffer.len() as u64).unwrap();
    let addresses = || (start..).step_by(8).take(buffer.len());
    addresses().zip(buffer).for_each(|(address, word)| machine.memory.store(address, Scalar::I64, *word).unwrap());
    machine.call(SYMBOL, &[Value::Scalar(start)]).unwrap_or_else(|trap| panic!("{trap}"));
    addresses().map(|address| machine.memory.load(address, Scalar::I64).unwrap()).collect()
}

fn native(module: &Module, options: &Options, buffer: &[u64]) -> Vec<u64> {
    let object = compile(module, &Sources::default(), options, Stage::Obj).unwrap().bytes;
    let (jit, mut buffer) = (Jit::load(&object).unwrap(), buffer.to_vec());
    // SAFETY: a sample takes one pointer, and keeps within the buffer that its test gives it.
    unsafe {
        let sample: extern "C" fn(*mut u64) = std::mem::transmute(jit.address(SYMBOL).unwrap());
        sample(buffer.as_mut_ptr());
    }
    buffer
}

/// This machine with and without optimization, and the lesser processors whose code it can run.
fn runnable() -> Vec<Options> {
    let request = TargetRequest { cpu: Some("native".into()), ..TargetRequest::default() };
    let native = Options { target: Target::resolve(&request).unwrap(), ..options("x86_64", "x86-64") };
    let lesser: &[_] = match native.target.vectors {
        VectorIsa::Avx512 => &["x86-64", "x86-64-v3"],
        VectorIsa::Avx | VectorIsa::Avx2 => &["x86-64"],
        _ => &[],
    };
    let unoptimized = Options { level: Level::O0, ..native.clone() };
    lesser.iter().map(|cpu| options("x86_64", cpu)).chain([native, unoptimized]).collect()
}

fn text(module: &Module, options: &Options, stage: Stage) -> String {
    String::from_utf8(compile(module, &Sources::default(), options, stage).unwrap().bytes).unwrap()
}

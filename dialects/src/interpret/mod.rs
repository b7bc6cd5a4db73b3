//! Runs the loop IR, and so defines what it means.
//!
//! Whatever compiled code may assume is checked here, and a breach is a [`Trap`]: subscripts and addresses in bounds,
//! storage alive, divisors not zero, exact subscripts, and the hints on loops.

mod access;
mod exceptions;
mod expr;
mod lane;
mod library;
mod math;
mod memory;
mod openmp;
mod stmt;
#[cfg(test)]
mod tests;
mod value;

use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::exceptions::Exceptions;
pub use self::memory::Memory;
use self::stmt::{Flow, Frame};
pub use self::value::Value;
use crate::loops::{Global, Linkage, Module, Passing, Procedure, Scalar};

/// Deep enough for tests, and shallow enough for the interpreter's own stack.
const MAX_CALL_DEPTH: usize = 48;

/// Why a run stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Subscript {
        dimension: usize,
        value: i64,
        lower: i64,
        extent: Option<i64>,
    },
    Address {
        offset: i64,
        bytes: u64,
        block_bytes: u64,
    },
    /// The storage was freed or released, or never existed.
    NoStorage,
    ReadOnly,
    Division,
    /// Arithmetic that leads to a subscript or a loop bound does not fit its type.
    Inexact,
    /// A loop's step, or a size, lane or hint, is not as the IR requires.
    BrokenRule(&'static str),
    Unreachable,
    UnknownProcedure(Rc<str>),
    /// The run took more statements or nested calls than allowed.
    Exhausted,
}

/// A fault, with the procedure and the statement that met it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trap {
    pub fault: Fault,
    pub place: Option<String>,
}

impl From<Fault> for Trap {
    fn from(fault: Fault) -> Self {
        Self { fault, place: None }
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.fault)?;
        self.place.iter().try_for_each(|place| write!(f, " in {place}"))
    }
}

/// Stands in for the procedures that neither the module nor the C library defines.
pub trait Outside {
    fn call(&mut self, symbol: &str, arguments: &[Value], memory: &mut Memory) -> Result<Vec<Value>, Fault>;
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The factor of scalable vectors.
    pub vscale: u16,
    /// How many statements and loop iterations may run.
    pub fuel: u64,
}

pub struct Machine<'a> {
    pub memory: Memory,
    pub raised: Exceptions,
    settings: Settings,
    outside: &'a mut dyn Outside,
    /// Each with the addresses of its module's globals.
    procedures: FxHashMap<&'a str, (&'a Procedure, Rc<[u64]>)>,
    addresses: FxHashMap<Rc<str>, u64>,
    symbols: FxHashMap<u64, Rc<str>>,
    depth: usize,
    thread: openmp::Thread,
}

impl<'a> Machine<'a> {
    pub fn new(settings: Settings, outside: &'a mut dyn Outside) -> Self {
        let (procedures, addresses, symbols) = Default::default();
        Self {
            memory: Memory::default(),
            raised: Exceptions::default(),
            settings,
            outside,
            procedures,
            addresses,
            symbols,
            depth: 0,
            thread: openmp::Thread::ALONE,
        }
    }

    /// Adds a verified module. Its procedures replace earlier ones of the same symbols, and its globals join them.
    pub fn load(&mut self, module: &'a Module) -> Result<(), Trap> {
        let mut addresses = Vec::new();
        for global in &module.globals {
            let shared = self.addresses.get(&global.symbol).filter(|_| global.linkage != Linkage::Internal);
            let address = shared.copied().map_or_else(|| self.memory.allocate(global.bytes), Ok)?;
            self.addresses.insert(global.symbol.clone(), address);
            addresses.push(address);
        }
        let globals: Rc<[u64]> = addresses.into();
        self.procedures
            .extend(module.procedures.iter().map(|procedure| (&*procedure.symbol, (procedure, globals.clone()))));
        let mut defined = module.globals.iter().filter(|global| global.linkage != Linkage::Imported);
        Ok(defined.try_for_each(|global| self.initialize(global))?)
    }

    pub fn call(&mut self, symbol: &str, arguments: &[Value]) -> Result<Vec<Value>, Trap> {
        if let Some((procedure, globals)) = self.procedures.get(symbol).cloned() {
            return self.run(procedure, &globals, arguments);
        }
        if let Some(results) = self.call_openmp(symbol, arguments)? {
            return Ok(results);
        }
        match library::call(symbol, arguments, &mut self.memory) {
            Err(Fault::UnknownProcedure(_)) => Ok(self.outside.call(symbol, arguments, &mut self.memory)?),
            results => Ok(results?),
        }
    }

    fn run(&mut self, procedure: &'a Procedure, globals: &[u64], arguments: &[Value]) -> Result<Vec<Value>, Trap> {
        if self.depth == MAX_CALL_DEPTH {
            return Err(Fault::Exhausted.into());
        }
        let arguments = self.pass(procedure, arguments)?;
        self.depth += 1;
        let flow = Frame::run(self, procedure, globals, arguments);
        self.depth -= 1;
        match flow? {
            Flow::Return(results) => Ok(results),
            Flow::Next | Flow::Goto(_) => Err(Fault::Unreachable.into()),
        }
    }

    /// The values that the parameters get: a structure passed by value is copied.
    fn pass(&mut self, procedure: &Procedure, arguments: &[Value]) -> Result<Vec<Value>, Fault> {
        let parameters = &procedure.signature.parameters;
        if arguments.len() < parameters.len() {
            return Err(Fault::BrokenRule("a call has too few arguments"));
        }
        let pass = |(argument, passing): (&Value, Passing)| {
            let Passing::ByValue { bytes, .. } = passing else { return Ok(argument.clone()) };
            let copy = self.memory.allocate(bytes)?;
            self.memory.copy(copy, argument.bits(), bytes)?;
            Ok(Value::Scalar(copy))
        };
        arguments.iter().zip(parameters.iter().map(|parameter| parameter.passing)).map(pass).collect()
    }

    fn initialize(&mut self, global: &Global) -> Result<(), Fault> {
        let start = self.addresses[&global.symbol];
        let bytes = self.memory.bytes_mut(start, global.bytes)?;
        bytes.fill(0);
        bytes[..global.initial.len()].copy_from_slice(&global.initial);
        for (offset, symbol) in &global.addresses {
            let address = self.address_of(symbol)?;
            self.memory.store(start + offset, Scalar::Ptr, address)?;
        }
        Ok(())
    }

    /// A procedure's address is that of an empty block, so that nothing can be read from it.
    fn address_of(&mut self, symbol: &Rc<str>) -> Result<u64, Fault> {
        if let Some(address) = self.addresses.get(symbol) {
            return Ok(*address);
        }
        let address = self.memory.allocate(0)?;
        self.addresses.insert(symbol.clone(), address);
        self.symbols.insert(address, symbol.clone());
        Ok(address)
    }
}

//! The symbols of a module. One that is used but not defined is declared once, whatever its uses make of it.

use std::cell::RefCell;
use std::rc::Rc;

use fhoist_dialects::fir::{Builder, Callee, DebugInfo, Effects, Value};
use fhoist_dialects::loops::{Global, Linkage, Procedure, Signature};
use melior::ir::Module;
use rustc_hash::FxHashMap;

pub(super) struct Symbols<'a, 'c> {
    builder: &'a Builder<'c>,
    pub(super) output: &'a Module<'c>,
    /// Static data has no signature.
    known: RefCell<FxHashMap<Rc<str>, Option<Rc<Signature>>>>,
    added: RefCell<Vec<Global>>,
}

impl<'a, 'c> Symbols<'a, 'c> {
    pub(super) fn new<'p>(
        builder: &'a Builder<'c>,
        output: &'a Module<'c>,
        procedures: impl Iterator<Item = &'p Procedure>,
        globals: &[Global],
    ) -> Self {
        let code = procedures.map(|procedure| (procedure.symbol.clone(), Some(procedure.signature.clone())));
        let data = globals.iter().map(|global| (global.symbol.clone(), None));
        Self { builder, output, known: RefCell::new(code.chain(data).collect()), added: RefCell::default() }
    }

    /// Old code calls one procedure with several signatures; all but the first go through its address.
    pub(super) fn callee<'s>(&self, symbol: &'s str, signature: &Signature, effects: Effects) -> Callee<'c, 's> {
        if self.declare(symbol, signature, effects).as_deref() == Some(signature) {
            Callee::Symbol(symbol)
        } else {
            Callee::Pointer(self.builder.address_of(symbol))
        }
    }

    pub(super) fn address(&self, symbol: &str) -> Value<'c> {
        self.declare(symbol, &Signature::default(), Effects::Any);
        self.builder.address_of(symbol)
    }

    /// The address of a constant copy of the text.
    pub(super) fn text(&self, text: &str) -> Value<'c> {
        let symbol = format!("fhoist.text.{}", self.added.borrow().len()).into();
        let (bytes, initial, addresses) = (text.len() as u64, text.into(), Vec::new());
        self.data(Global { symbol, linkage: Linkage::Internal, bytes, align: 1, constant: true, initial, addresses })
    }

    /// The address of constant data, whose symbol stands for its content in the whole program.
    pub(super) fn table(&self, symbol: &str, initial: Vec<u8>) -> Value<'c> {
        let (symbol, bytes, addresses) = (symbol.into(), initial.len() as u64, Vec::new());
        self.data(Global { symbol, linkage: Linkage::Hidden, bytes, align: 64, constant: true, initial, addresses })
    }

    /// The address of a byte of this module's that starts as zero.
    pub(super) fn flag(&self, symbol: &str) -> Value<'c> {
        let (symbol, initial, addresses) = (symbol.into(), Vec::new(), Vec::new());
        self.data(Global {
            symbol,
            linkage: Linkage::Internal,
            bytes: 1,
            align: 1,
            constant: false,
            initial,
            addresses,
        })
    }

    fn data(&self, global: Global) -> Value<'c> {
        let address = self.builder.address_of(&global.symbol);
        if self.known.borrow_mut().insert(global.symbol.clone(), None).is_none() {
            self.added.borrow_mut().push(global);
        }
        address
    }

    /// Writes the static data, after all code.
    pub(super) fn finish(self, globals: &[Global], debug: Option<&DebugInfo<'c>>) {
        for global in globals.iter().chain(self.added.borrow().iter()) {
            for (_, symbol) in &global.addresses {
                self.declare(symbol, &Signature::default(), Effects::Any);
            }
            let variables = debug.and_then(|info| info.statics.get(&global.symbol)).map_or(&[][..], Vec::as_slice);
            self.builder.define_global(self.output, global, variables);
        }
    }

    /// Gives the signature that the symbol has.
    pub(super) fn declare(&self, symbol: &str, signature: &Signature, effects: Effects) -> Option<Rc<Signature>> {
        let mut known = self.known.borrow_mut();
        if !known.contains_key(symbol) {
            self.builder.declare_function(self.output, symbol, signature, effects);
            known.insert(symbol.into(), Some(Rc::new(signature.clone())));
        }
        known[symbol].clone()
    }
}

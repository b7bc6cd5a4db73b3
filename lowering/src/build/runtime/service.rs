//! The intrinsic subroutines that ask the host's run-time library for random numbers, the time, or an end.

use typed::{Routine, Service};

use super::*;

/// flang's functions for the three arguments of SYSTEM_CLOCK.
const FLANG_CLOCK: [&str; 3] =
    ["_FortranASystemClockCount", "_FortranASystemClockCountRate", "_FortranASystemClockCountMax"];
/// What flang's FLUSH takes for all units.
const ALL_UNITS: i64 = -1;

fn kind_of(value: &typed::Expr) -> u8 {
    value.ty.kind().expect("it is a number")
}

impl Builder<'_> {
    pub(super) fn service(&mut self, Service { routine, arguments }: &Service) {
        let first = arguments.first().and_then(Option::as_ref);
        match (routine, first) {
            (Routine::RandomNumber, Some(harvest)) if harvest.rank == 0 => {
                let harvest = self.stand_in(harvest, harvest.ty);
                self.random_numbers(&harvest);
            }
            (Routine::RandomNumber, Some(harvest)) => {
                let harvest = self.frozen(harvest);
                self.random_numbers(&harvest);
            }
            (Routine::CpuTime, Some(time)) => self.cpu_time(time),
            (Routine::RandomNumber | Routine::CpuTime, None) => unreachable!("the argument is required"),
            (Routine::SystemClock, _) => self.system_clock(arguments),
            (Routine::Flush, unit) => {
                let (symbol, arguments, lent) =
                    self.optional_integer(unit, ["_gfortran_flush_i4", "_FortranAFlush"], ALL_UNITS);
                self.call_library(symbol, None, &arguments, &lent);
            }
            (Routine::Exit, status) => {
                let (symbol, arguments, lent) =
                    self.optional_integer(status, ["_gfortran_exit_i4", "_FortranAExit"], 0);
                self.end_program(symbol, &arguments, &lent.reads);
            }
            (Routine::Abort, _) => match self.file.host_library() {
                Abi::Gfortran => self.end_program("_gfortran_abort", &[], &[]),
                Abi::Flang => self.end_program("_FortranAAbort", &[], &[]),
            },
        }
    }

    /// The call of a routine with one such argument. gfortran's takes its address or null, and flang's a value.
    fn optional_integer<'s>(
        &mut self,
        given: Option<&typed::Expr>,
        [gfortran, flang]: [&'s str; 2],
        default: i64,
    ) -> (&'s str, [Expr; 1], Lent) {
        match (self.file.host_library(), given.map(|given| self.number(given).convert(Scalar::I32))) {
            (Abi::Flang, number) => (flang, [number.unwrap_or(c_int(default))], Lent::default()),
            (Abi::Gfortran, None) => (gfortran, [null()], Lent::default()),
            (Abi::Gfortran, Some(number)) => {
                let copy = self.copy_of(&number.into(), Type::Integer(4));
                (gfortran, [copy.address()], Lent::default().with(&copy, false))
            }
        }
    }

    fn random_numbers(&mut self, harvest: &Reference) {
        let (mut lent, kind) = (Lent::default().with(harvest, true), self.file.layouts.bytes(harvest.element.ty));
        let (symbol, arguments) = match self.file.host_library() {
            Abi::Gfortran if harvest.axes.is_empty() => (format!("_gfortran_random_r{kind}"), vec![harvest.address()]),
            Abi::Gfortran => (format!("_gfortran_arandom_r{kind}"), vec![self.described(harvest, &mut lent)]),
            Abi::Flang => {
                let descriptor = vec![self.described(harvest, &mut lent)];
                ("_FortranARandomNumber".to_owned(), [descriptor, self.source_place(self.code.span).into()].concat())
            }
        };
        self.call_library(&symbol, None, &arguments, &lent);
    }

    fn cpu_time(&mut self, time: &typed::Expr) {
        if self.file.host_library() == Abi::Flang {
            let seconds = self.call_library("_FortranACpuTime", Some(Scalar::F64), &[], &Lent::default());
            return self.give(time, &seconds.expect("it has a result"));
        }
        let (copy, symbol) = (self.stand_in(time, time.ty), format!("_gfortran_cpu_time_{}", kind_of(time)));
        self.call_library(&symbol, None, &[copy.address()], &Lent::default().with(&copy, true));
    }

    /// The unit of the count depends on the kind: under gfortran on the least of all, and under flang on each one's own.
    fn system_clock(&mut self, arguments: &[Option<typed::Expr>]) {
        if self.file.host_library() == Abi::Flang {
            for (variable, symbol) in arguments.iter().zip(FLANG_CLOCK) {
                let Some(variable) = variable else { continue };
                let kind = if let Type::Integer(kind) = variable.ty { kind } else { 8 };
                let value = self.call_library(symbol, Some(Scalar::I64), &[c_int(kind.into())], &Lent::default());
                self.give(variable, &value.expect("it has a result"));
            }
            return;
        }
        let Some(kind) = arguments.iter().flatten().map(kind_of).min() else { return };
        let mut lent = Lent::default();
        let cells: Vec<_> = arguments
            .iter()
            .map(|given| given.as_ref().map(|_| self.temporary(&Type::Integer(kind).into(), &[])))
            .collect();
        cells.iter().flatten().for_each(|cell| lent.add(cell, true));
        let addresses: Vec<_> = cells.iter().map(|cell| cell.as_ref().map_or_else(null, Reference::address)).collect();
        self.call_library(&format!("_gfortran_system_clock_{kind}"), None, &addresses, &lent);
        for (variable, cell) in arguments.iter().flatten().zip(cells.iter().flatten()) {
            self.give(variable, &self.code.load(cell).number());
        }
    }
}

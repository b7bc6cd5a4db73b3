//! Runs a case in the interpreter, before optimization and after each step of it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fhoist::compile::Unit;
use fhoist::settings::Settings;
use fhoist_dialects::interpret::{self, Fault, Machine, Memory, Outside, Value};
use fhoist_dialects::loops::{Comparison, Expr, Module, Op, Scalar, replace_exprs, verify};
use fhoist_frontend::Coloring;
use fhoist_lowering::{Options, Remark, pipeline};

use super::case::Sizes;
use super::outputs::{Content, Run};
use super::{Case, Isa, Outputs};
use crate::support::Checked;

const FUEL: u64 = 50_000_000;

/// How often the optimizer's work is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checks {
    EachStep,
    /// The steps are looked at only to find which of them is at fault.
    AtTheEnd,
}

pub struct Subject<'a> {
    case: &'a Case,
    /// The driver, and the kernel with no optimization.
    plain: Module,
    pub expected: Outputs,
    /// The kernel as the optimizer gets it.
    built: Unit,
    options: Options,
}

impl<'a> Subject<'a> {
    pub fn new(case: &'a Case) -> Checked<Self> {
        let (plain, _) = build(case.kernel(0) + &case.driver(0), "-O0 --disable=in-place")?;
        let expected = run(case, &[&plain.module], |_| 1).map_err(|fault| format!("unoptimized: {fault}"))?;
        let (built, options) = build(case.kernel(0), &case.flags)?;
        Ok(Self { case, plain: plain.module, expected, built, options })
    }

    /// Optimizes for a target and checks the results. Gives the optimized module and all remarks.
    pub fn optimize(&self, isa: Isa, checks: Checks) -> Checked<(Module, Vec<Remark>)> {
        let options = Options { target: isa.target().clone(), ..self.options.clone() };
        let quick = (checks == Checks::AtTheEnd).then(|| self.check_the_end(&options)).flatten();
        let (module, remarks) =
            quick.map_or_else(|| self.check_each_step(&options), Ok).map_err(|fault| format!("{isa}: {fault}"))?;
        if checks == Checks::EachStep {
            self.check(&read_back(&module)?)
                .map_err(|fault| format!("{isa}: read back from text: {fault}\n\n{module}"))?;
        }
        if let Some(large) = as_if_large(&module) {
            self.check(&large)
                .map_err(|fault| format!("{isa}: in the version for large arrays: {fault}\n\n{large}"))?;
        }
        Ok((module, [self.built.remarks.clone(), remarks].concat()))
    }

    fn check_the_end(&self, options: &Options) -> Option<(Module, Vec<Remark>)> {
        let mut module = self.built.module.clone();
        let remarks = catch_unwind(AssertUnwindSafe(|| pipeline::optimize(&mut module, options))).ok()?.ok()?;
        self.check(&module).is_ok().then_some((module, remarks))
    }

    fn check_each_step(&self, options: &Options) -> Checked<(Module, Vec<Remark>)> {
        let mut steps = vec![("the builder".to_owned(), self.built.module.clone())];
        let mut observe = |step: &str, module: &Module| {
            if !steps.last().is_some_and(|(_, earlier)| same_code(earlier, module)) {
                steps.push((step.to_owned(), module.clone()));
            }
        };
        let mut module = self.built.module.clone();
        let outcome =
            catch_unwind(AssertUnwindSafe(|| pipeline::optimize_observed(&mut module, options, &mut observe)));
        let remarks =
            outcome.map_err(|_| format!("a panic after {}", steps[steps.len() - 1].0))?.map_err(|bug| bug.message)?;
        steps.push(("the last step".to_owned(), module.clone()));
        steps.dedup_by(|(_, later), (_, earlier)| same_code(earlier, later));
        let mut before = &self.plain;
        for (step, after) in &steps {
            self.check(after)
                .map_err(|fault| format!("after {step}: {fault}\n\nbefore:\n{before}\nafter:\n{after}"))?;
            before = after;
        }
        Ok((module, remarks))
    }

    fn check(&self, module: &Module) -> Checked {
        let vscale = |run: usize| [1, 2, 4, 1, 16, 2, 8][run % 7];
        let found = run(self.case, &[&self.plain, module], vscale)?;
        found.agrees_with(&self.expected, self.case)?;
        found.raises_no_more_than(&self.expected, self.case)
    }
}

/// The module with each test against the size of a cache passed, since no interpreted run is that large.
fn as_if_large(module: &Module) -> Option<Module> {
    let is_cache_size = |bytes: i64| bytes >= 1 << 18 && bytes.count_ones() == 1;
    let mut large = module.clone();
    for procedure in &mut large.procedures {
        replace_exprs(&mut procedure.body, &mut |expr| match expr.as_op()? {
            (Op::Compare(Comparison::Gt), [_, limit]) => is_cache_size(limit.as_int()?).then(|| Expr::bool(true)),
            _ => None,
        });
    }
    (!same_code(module, &large)).then_some(large)
}

fn same_code(one: &Module, other: &Module) -> bool {
    one.procedures.iter().map(|procedure| &procedure.body).eq(other.procedures.iter().map(|procedure| &procedure.body))
}

fn build(source: String, flags: &str) -> Checked<(Unit, Options)> {
    let flags = format!("{flags} -ffp-contract=off --fallback=never --abi=gfortran");
    let built = Settings::from_flags(flags.split_whitespace()).and_then(|settings| {
        Ok((Unit::from_text("kernel.f90", source, &settings)?, Options { gives_all_reasons: true, ..settings.options }))
    });
    built.map_err(|error| error.render(Coloring::Plain))
}

fn run(case: &Case, modules: &[&Module], vscale: fn(usize) -> u16) -> Checked<Outputs> {
    modules.last().into_iter().flat_map(|module| &module.procedures).try_for_each(verify)?;
    let run = |(index, sizes): (usize, &Sizes)| {
        let settings = interpret::Settings { vscale: vscale(index), fuel: FUEL };
        run_once(modules, *sizes, settings).map_err(|trap| format!("with sizes {sizes:?}, {trap}"))
    };
    case.sizes.iter().enumerate().map(run).collect::<Checked<_>>().map(Outputs)
}

fn run_once(modules: &[&Module], sizes: Sizes, settings: interpret::Settings) -> Result<Run, interpret::Trap> {
    let [n, m, l] = sizes;
    let mut harness = Harness { state: (n + 100 * m + 10000 * l) as u64, variables: Vec::new(), reported: Vec::new() };
    let mut machine = Machine::new(settings, &mut harness);
    modules.iter().try_for_each(|module| machine.load(module))?;
    let mut arguments = Vec::new();
    for size in sizes {
        let address = machine.memory.allocate(4)?;
        machine.memory.store(address, Scalar::I32, size as u64)?;
        arguments.push(Value::Scalar(address));
    }
    machine.call("drive0_", &arguments)?;
    let raised = machine.raised;
    Ok(Run { contents: harness.reported, raised })
}

/// Does for the interpreter what runner.c does for native code.
struct Harness {
    state: u64,
    /// The address, element and length in bytes of each variable that was filled.
    variables: Vec<(u64, i32, u64)>,
    reported: Vec<Content>,
}

impl Outside for Harness {
    fn call(&mut self, symbol: &str, arguments: &[Value], memory: &mut Memory) -> Result<Vec<Value>, Fault> {
        match (symbol, arguments) {
            ("fill_", [data, rest @ ..]) => {
                let numbers = rest.iter().map(|address| Ok(memory.load(address.bits(), Scalar::I32)? as i32));
                self.fill(data.bits(), numbers.collect::<Result<Vec<_>, _>>()?.try_into().unwrap(), memory)?;
            }
            ("report_", []) => {
                let content =
                    |&(data, element, bytes)| Ok(Content { element, bytes: memory.bytes(data, bytes)?.to_vec() });
                self.reported = self.variables.iter().map(content).collect::<Result<_, _>>()?;
            }
            _ => return Err(Fault::UnknownProcedure(symbol.into())),
        }
        Ok(Vec::new())
    }
}

impl Harness {
    /// Integers lie in the range. Reals lie between -1 and 1, or are the special values that the range picks.
    fn fill(&mut self, data: u64, [count, element, low, high]: [i32; 4], memory: &mut Memory) -> Result<(), Fault> {
        const SPECIAL: [f64; 8] = [0.5, -0.5, 1.0, 0.25, 0.0, -1.0, -0.0, f64::NAN];
        let size = element.unsigned_abs() as usize;
        let bytes = (count as usize * size) as u64;
        for place in memory.bytes_mut(data, bytes)?.chunks_mut(size) {
            self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let integer = i64::from(low) + (self.state >> 33) as i64 % i64::from(high - low + 1).max(1);
            let real = if element < 0 && high != 0 {
                SPECIAL[integer as usize]
            } else {
                self.state as i64 as f64 / (1u64 << 63) as f64
            };
            let bits = match element {
                -8 => real.to_bits(),
                -4 => (real as f32).to_bits().into(),
                _ => integer as u64,
            };
            place.copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        self.variables.push((data, element, bytes));
        Ok(())
    }
}

/// Parses the module's text, which must then print the same.
pub fn read_back(module: &Module) -> Checked<Module> {
    let text = module.to_string();
    let read = fhoist_dialects::loops::parse(&text, fhoist_frontend::FileId(0))
        .map_err(|fault| format!("{}: {}", fault.message, &text[fault.span.range()]))?;
    crate::support::same_lines(&read.to_string(), &text).map(|()| read)
}

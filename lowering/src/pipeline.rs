//! The order of the transforms on the loop IR.

use fhoist_dialects::loops::{Global, Module, Procedure, Stmt, Type, verify};

use crate::analysis::alias::Facts;
use crate::analysis::liveness::{Liveness, Vars};
use crate::analysis::shape::has_loop;
use crate::cost::{Extents, Machine, Trips};
use crate::transform::context::{Context, Nest, Uses};
use crate::transform::prepare::{
    collapse, components, count, dead_code, hoist, induction, normalize, refresh, repeat, scalarize, settle, simplify,
    structure, unroll,
};
use crate::transform::reshape::{fuse, lag, split, unswitch};
use crate::transform::tune::parallel;
use crate::{Level, Options, Pass, Remark, dispatch, instrument, procedures, schedule};

/// A fault in the compiler, found by the verifier.
#[derive(Clone, Debug)]
pub struct CompilerBug {
    pub procedure: String,
    pub message: String,
}

struct Step {
    name: &'static str,
    /// The name that turns the whole step off. A step of several transforms checks their names itself.
    pass: Option<Pass>,
    run: fn(&mut Vec<Stmt>, &mut Context),
}

const fn step(name: &'static str, pass: Pass, run: fn(&mut Vec<Stmt>, &mut Context)) -> Step {
    Step { name, pass: Some(pass), run }
}

const SIMPLIFY: Step = step("simplify", Pass::Simplify, simplify::run);
const DEAD_CODE: Step = step("dead-code", Pass::Simplify, dead_code::run);
const HOIST: Step = step("hoist", Pass::Hoist, hoist::run);
const SCALARIZE: Step = step("scalarize", Pass::Scalarize, |body, cx| scalarize::run(body, cx));

type ModuleStep = fn(&mut Module, &Options) -> Vec<Remark>;

/// What comes first, and works on whole procedures.
const MODULE_STEPS: [(&str, ModuleStep); 2] = [("inline", procedures::run), ("partition", procedures::partition::run)];

const STEPS: &[Step] = &[
    step("repeat", Pass::Structure, repeat::run),
    step("structure", Pass::Structure, structure::run),
    SIMPLIFY,
    DEAD_CODE,
    step("while", Pass::Normalize, normalize::loops),
    HOIST, // Bounds and strides are in variables from here on, so they compare equal.
    SIMPLIFY,
    step("settle", Pass::Settle, settle::run),
    step("count", Pass::Count, count::run),
    step("components", Pass::Version, components::run), // Before the unrolling that it allows.
    step("unroll", Pass::Unroll, unroll::run),
    SIMPLIFY, // Reads constant tables at the subscripts that unrolling has fixed.
    DEAD_CODE,
    SCALARIZE,
    step("induction", Pass::Induction, induction::run),
    SIMPLIFY,
    DEAD_CODE,
    step("refresh", Pass::Privatize, refresh::run),
    step("conditions", Pass::Normalize, |body, cx| normalize::conditions(body, cx)),
    step("unswitch", Pass::Unswitch, unswitch::run),
    step("problems", Pass::Vectorize, schedule::problems::run), // Before what only serves the inner loops.
    step("lag", Pass::Induction, lag::run),
    step("collapse", Pass::Collapse, collapse::short_rows),
    step("interchange", Pass::Interchange, schedule::sweeps),
    Step { name: "fuse", pass: None, run: fuse::run }, // With contraction.
    SCALARIZE,                                         // What contraction has shrunk to one element.
    DEAD_CODE,
    HOIST, // The scratch space that contraction has reserved inside loops.
    step("recorded", Pass::Search, schedule::recorded::run), // Where `--instrument` sees the nests.
    step("split", Pass::Split, split::run), // After fusion, which needs equal bounds.
    SIMPLIFY,
    DEAD_CODE,
    Step { name: "schedule", pass: None, run: schedule::run },
    SIMPLIFY,
    DEAD_CODE,
    step("parallel", Pass::Parallel, |body, cx| parallel::run(body, cx)), // Last: it must see every access that the others have added.
];

/// The names by which `optimize_observed` calls its steps, each once.
pub fn step_names() -> Vec<&'static str> {
    let mut names = vec!["build"];
    for name in MODULE_STEPS.iter().map(|(name, _)| *name).chain(STEPS.iter().map(|step| step.name)) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// It is shown the module after each named step.
pub type Observer<'a> = &'a mut dyn FnMut(&str, &Module);

pub fn optimize(module: &mut Module, options: &Options) -> Result<Vec<Remark>, CompilerBug> {
    optimize_observed(module, options, &mut |_, _| {})
}

pub fn optimize_observed(
    module: &mut Module,
    options: &Options,
    observe: Observer,
) -> Result<Vec<Remark>, CompilerBug> {
    run(module, options, observe, &mut |_| {})
}

/// Optimizes, and has the code record its nests. [`instrument::describe`] must follow.
pub fn optimize_instrumented(
    module: &mut Module,
    options: &Options,
    observe: Observer,
) -> Result<(Vec<Remark>, Vec<instrument::Nest>), CompilerBug> {
    let mut nests = Vec::new();
    let remarks = run(module, options, observe, &mut |module| instrument::run(module, &mut nests))?;
    Ok((remarks, nests))
}

fn run(
    module: &mut Module,
    options: &Options,
    observe: Observer,
    instrument: &mut dyn FnMut(&mut Module),
) -> Result<Vec<Remark>, CompilerBug> {
    module.procedures.iter().try_for_each(|procedure| check(procedure, "build"))?;
    observe("build", module);
    // Only text that was optimized before has vectors already, and the analyses do not hold for them.
    if module.procedures.iter().any(|procedure| procedure.has_type(Type::is_vector)) {
        return Ok(Vec::new());
    }
    let mut remarks = Vec::new();
    for (name, run) in MODULE_STEPS {
        remarks.extend(run(module, options));
        module.procedures.iter().try_for_each(|procedure| check(procedure, name))?;
        observe(name, module);
    }
    let mut on_loops = |module: &mut Module, options: &Options, is_shown| match is_shown {
        true => run_steps(module, options, observe, instrument),
        false => run_steps(module, options, &mut |_, _| {}, instrument),
    };
    remarks.extend(dispatch::run(module, options, &mut on_loops)?);
    remarks.sort();
    remarks.dedup();
    Ok(remarks)
}

fn run_steps(
    module: &mut Module,
    options: &Options,
    observe: Observer,
    instrument: &mut dyn FnMut(&mut Module),
) -> Result<Vec<Remark>, CompilerBug> {
    let (machine, mut remarks) = (Machine::of(&options.target), Vec::new());
    for step in STEPS {
        if step.pass == Some(Pass::Split) {
            instrument(module);
        }
        if options.level < Level::O2 || step.pass.is_some_and(|pass| !options.enables(pass)) {
            continue;
        }
        // Jumps may yet turn out to be loops.
        let has_work = |procedure: &Procedure| has_loop(&procedure.body) || step.pass == Some(Pass::Structure);
        for procedure in module.procedures.iter_mut().filter(|procedure| has_work(procedure)) {
            remarks.extend(step.apply(procedure, &module.globals, options, &machine));
            check(procedure, step.name)?;
        }
        observe(step.name, module);
    }
    Ok(remarks)
}

impl Step {
    fn apply(
        &self,
        procedure: &mut Procedure,
        globals: &[Global],
        options: &Options,
        machine: &Machine,
    ) -> Vec<Remark> {
        let mut cx = Context {
            facts: Facts {
                locals: std::mem::take(&mut procedure.locals),
                ignores_types: !options.strict_aliasing,
                ..Facts::default()
            },
            liveness: Liveness::of(&procedure.body, &Vars::default()),
            uses: Uses::of(&procedure.body),
            trips: Trips::default(),
            extents: Extents::default(),
            nest: Nest::default(),
            remarks: Vec::new(),
            options,
            machine,
            globals,
        };
        (self.run)(&mut procedure.body, &mut cx);
        procedure.locals = cx.facts.locals;
        cx.remarks
    }
}

fn check(procedure: &Procedure, step: &str) -> Result<(), CompilerBug> {
    verify(procedure).map_err(|message| CompilerBug {
        procedure: procedure.name.clone(),
        message: format!("after {step}: {message}"),
    })
}

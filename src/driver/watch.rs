//! `--print-after` and `--time-passes`.

use std::time::{Duration, Instant};

use fhoist_dialects::loops::Module;
use fhoist_lowering::backend::Stage;

use crate::Error;
use crate::cli::{self, Request};
use crate::compile::Unit;
use crate::settings::Settings;

/// Optimizes the unit, and gives its code at the stage, or with none its loop IR.
pub fn compile(
    unit: &mut Unit,
    stage: Option<Stage>,
    request: &Request,
    settings: &Settings,
) -> Result<Vec<u8>, Error> {
    let mut clock = Clock { start: Instant::now(), steps: Vec::new() };
    unit.optimize_observed(settings, &mut |step, module: &Module| {
        clock.stop(step);
        if request.print_after.iter().any(|wanted| wanted == step || wanted == "all") {
            cli::show(&format!("--- after {step}\n{module}"));
        }
        clock.start = Instant::now();
    })?;
    clock.stop("other versions");
    let bytes = match stage {
        Some(stage) => unit.generate(settings, stage)?.bytes,
        None => unit.module.to_string().into_bytes(),
    };
    clock.stop("code generation");
    if request.time_passes {
        cli::show(&clock.table());
    }
    Ok(bytes)
}

struct Clock {
    start: Instant,
    /// In the order of their first runs. A step that runs again adds to its time.
    steps: Vec<(String, Duration)>,
}

impl Clock {
    fn stop(&mut self, step: &str) {
        let time = std::mem::replace(&mut self.start, Instant::now()).elapsed();
        match self.steps.iter_mut().find(|(name, _)| name == step) {
            Some((_, total)) => *total += time,
            None => self.steps.push((step.to_owned(), time)),
        }
    }

    fn table(&self) -> String {
        let total = ("total".to_owned(), self.steps.iter().map(|(_, time)| *time).sum());
        let row = |(step, time): &(String, Duration)| format!("{step:<16} {:>10.2} ms\n", 1e3 * time.as_secs_f64());
        self.steps.iter().chain([&total]).map(row).collect()
    }
}

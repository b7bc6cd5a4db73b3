//! Cycle estimates from llvm-mca's model of the processor.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use fhoist_lowering::Target;

use super::report::Line;
use crate::files;
use crate::host::{find_program, run_quietly};
use crate::scratch;

const NAMES: [&str; 2] = ["llvm-mca-22", "llvm-mca"];
const ITERATIONS: u32 = 100;

pub struct Estimator {
    program: PathBuf,
    target: Target,
}

impl Estimator {
    pub fn find(target: &Target) -> Option<Self> {
        Some(Self { program: NAMES.into_iter().find_map(find_program)?, target: target.clone() })
    }

    /// The cycles that an iteration of each body takes, or none at all if llvm-mca cannot tell.
    pub fn cycles<'a>(&self, bodies: impl Iterator<Item = &'a [Line]>) -> Vec<f64> {
        let (mut regions, mut count) = (String::new(), 0);
        for body in bodies {
            let instructions = body.iter().map(|line| &*line.text).filter(|text| !text.ends_with(':'));
            let instructions = instructions.collect::<Vec<_>>().join("\n");
            let _ = writeln!(regions, "# LLVM-MCA-BEGIN\n{instructions}\n# LLVM-MCA-END");
            count += 1;
        }
        let summary = self.summarize(&regions).unwrap_or_default();
        let totals = summary.lines().filter_map(|line| line.strip_prefix("Total Cycles:")?.trim().parse::<f64>().ok());
        let cycles: Vec<_> = totals.map(|total| total / f64::from(ITERATIONS)).collect();
        if cycles.len() == count { cycles } else { Vec::new() }
    }

    fn summarize(&self, regions: &str) -> Option<String> {
        let scratch = scratch::folder().ok()?;
        let input = scratch.path().join("loops.s");
        files::write_whole(&input, regions.as_bytes()).ok()?;
        let Target { triple, cpu, features, .. } = &self.target;
        let mut command = Command::new(&self.program);
        command.args([format!("-mtriple={triple}"), format!("-mcpu={cpu}"), format!("-iterations={ITERATIONS}")]);
        command.args((!features.is_empty()).then(|| format!("-mattr={features}")));
        command.args(["-instruction-info=false", "-resource-pressure=false"]).arg(input);
        String::from_utf8(run_quietly(&mut command).ok()?).ok()
    }
}

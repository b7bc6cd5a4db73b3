//! Runs each compiler's program in turn, and holds them to the same results.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use super::kernel::Kernel;
use super::results::Time;
use super::sample::Sample;
use super::toolchain::Name;
use crate::Error;
use crate::host::capture;

/// flang keeps automatic arrays on the stack, however large.
const WITH_LARGEST_STACK: &str = r#"ulimit -s "$(ulimit -H -s)"; exec "$@""#;
const THREAD_STACK: &str = "512M";

pub struct Trial<'a> {
    /// The kernel and its size. A whole program has none.
    pub call: Option<(&'a Kernel, u32)>,
    pub programs: &'a BTreeMap<Name, PathBuf>,
    pub rounds: u32,
    pub threads: Option<u32>,
}

impl Trial<'_> {
    /// The programs take turns, so that a slow spell of the machine falls on all of them.
    pub fn run(&self) -> Result<BTreeMap<Name, Time>, Error> {
        let place = self.call.map(|(_, size)| format!("at n = {size}, ")).unwrap_or_default();
        let mut reference = None;
        let mut rounds: BTreeMap<Name, Vec<f64>> = BTreeMap::new();
        for (&name, program) in (0..self.rounds).flat_map(|_| self.programs) {
            let fail = |fault: String| Error::Input(format!("{place}{name}'s program {fault}"));
            let sample = self.sample(program).map_err(fail)?;
            rounds.entry(name).or_default().push(sample.seconds);
            if let Some(index) = sample.first_not_finite() {
                return Err(fail(format!("leaves a NaN or an infinity in {}", self.checked(index))));
            }
            let Some((first, expected)) = &reference else {
                reference = Some((name, sample));
                continue;
            };
            if let Some(index) = sample.first_difference(expected) {
                return Err(fail(format!("disagrees with {first}'s about {}", self.checked(index))));
            }
        }
        Ok(rounds.into_iter().map(|(name, seconds)| (name, Time::of_rounds(&seconds))).collect())
    }

    fn sample(&self, program: &Path) -> Result<Sample, String> {
        let mut command = Command::new("sh");
        command.args(["-c", WITH_LARGEST_STACK, "sh"]).arg(program);
        match self.call {
            Some((_, size)) => command.arg(size.to_string()),
            // The files that it writes go with the scratch folder.
            None => command.current_dir(program.parent().unwrap_or(program)),
        };
        if let Some(threads) = self.threads {
            command.env("OMP_NUM_THREADS", threads.to_string()).env("OMP_STACKSIZE", THREAD_STACK);
        }
        let start = Instant::now();
        let output = capture(&mut command).map_err(|error| error.to_string())?;
        let (seconds, text) = (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stdout));
        let sample = match self.call {
            _ if !output.status.success() => None,
            Some(_) => Sample::parse(&text),
            None => Some(Sample::of_program(&text, seconds).ok_or("prints no line `check NAME VALUE` to compare")?),
        };
        let messages = String::from_utf8_lossy(&output.stderr);
        sample.ok_or_else(|| format!("stopped early ({})\n{}", output.status, messages.trim()).trim_end().into())
    }

    fn checked(&self, index: usize) -> String {
        let Some((kernel, _)) = self.call else { return format!("`check` line {}", index + 1) };
        let argument = kernel.arguments.get(index);
        argument.map_or("what a `checks` line names".into(), |argument| format!("`{}`", argument.name))
    }
}

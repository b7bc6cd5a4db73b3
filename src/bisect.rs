//! `fhoist bisect`: finds the file, the nest and the transform with which a test starts to fail.
//!
//! It reruns the user's build with a [`Plan`] in the environment, which each compilation follows.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use fhoist_lowering::Pass;
use tempfile::TempDir;

use crate::compile::DIRECTIVE;
use crate::driver::trial::{self, Nest, Plan, Survey};
use crate::host::capture;
use crate::{Error, cli, files, scratch, tool};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A shell command that compiles everything anew with fhoist, such as 'make clean && make FC=fhoist'
    #[arg(long, value_name = "COMMAND")]
    build: String,
    /// A shell command that succeeds when the program is right
    #[arg(long, value_name = "COMMAND")]
    test: String,
}

/// Of a failed command's messages, the last so many lines are shown.
const SHOWN_LINES: usize = 20;

struct Search<'a> {
    args: &'a Args,
    folder: TempDir,
    builds: usize,
    /// The files that fhoist compiled some of in the first build.
    files: Vec<Survey>,
}

pub fn run(args: &Args) -> Result<(), Error> {
    let mut search = Search { args, folder: scratch::folder()?, builds: 0, files: Vec::new() };
    if search.passes("fhoist compiles all that it can", &Plan { is_first: true, ..Plan::default() })? {
        return Err(Error::Input("the test passes with fhoist, so there is nothing to look for".into()));
    }
    let (suspect, plan) = search.find_file()?;
    let nest = search.find_nest(&suspect, &plan)?;
    let pass = search.find_pass(&suspect, &plan)?;
    let mut lines = match &nest {
        Some(Nest { place, outer_place, .. }) => {
            let outer = if outer_place == place { String::new() } else { format!(", which starts at {outer_place}") };
            vec![
                format!("{place}: the test fails when fhoist compiles this nest{outer}"),
                format!("To leave it to the host, put this comment on the line before {place}:\n    {DIRECTIVE}"),
            ]
        }
        None => {
            vec![format!("{}: the test fails when fhoist compiles this file, even without its loops", suspect.file)]
        }
    };
    lines.push(match pass {
        Some(pass) => {
            format!("The transform to blame is `{pass}`. To turn it off, compile the file with --disable={pass}")
        }
        None => "No single transform is to blame".into(),
    });
    if let Some(nest) = nest {
        let plan = Plan { suspect: suspect.file, host_nests: vec![nest], ..Plan::default() };
        if !search.passes("fhoist compiles all but that nest", &plan)? {
            lines.push("The test fails elsewhere too: add the comment, and bisect again".into());
        }
    }
    lines.push(format!("That took {} builds. Build again before you use the program\n", search.builds));
    tool::print(&lines.join("\n"))
}

impl Search<'_> {
    /// The file, and a plan under which the test fails but would pass if the host had that file too.
    fn find_file(&mut self) -> Result<(Survey, Plan), Error> {
        let names = Vec::from_iter(self.files.iter().map(|survey| survey.file.clone()));
        let plan = |kept: usize| Plan { host_files: names[kept..].to_vec(), ..Plan::default() };
        if !self.passes("the host compiles everything", &plan(0))? {
            return Err(Error::Input("the test also fails with the host alone".into()));
        }
        let kept = self.first_failure(names.len(), |kept| {
            (format!("fhoist compiles {kept} of {} files", names.len()), plan(kept))
        })?;
        let suspect = self.files[kept - 1].clone();
        let plan = Plan { suspect: suspect.file.clone(), ..plan(kept) };
        Ok((suspect, plan))
    }

    /// Step 0 is the host's file, and step 1 is fhoist's without any nest.
    fn find_nest(&mut self, Survey { file, nests, .. }: &Survey, plan: &Plan) -> Result<Option<Nest>, Error> {
        let step = self.first_failure(nests.len() + 1, |step| {
            let what = format!("fhoist compiles {} of the {} nests of {file}", step - 1, nests.len());
            (what, Plan { host_nests: nests[step - 1..].to_vec(), ..plan.clone() })
        })?;
        Ok(step.checked_sub(2).map(|index| nests[index].clone()))
    }

    /// Step 0 is the host's file, and step 1 is fhoist's without any transform.
    fn find_pass(&mut self, suspect: &Survey, plan: &Plan) -> Result<Option<String>, Error> {
        // LLVM's vectorizer, which this name turns off too, leaves no remark here.
        let vectorize = Pass::Vectorize.to_string();
        let others = suspect.passes.iter().filter(|pass| **pass != vectorize).cloned();
        let passes = Vec::from_iter([vectorize.clone()].into_iter().chain(others));
        let without = |disabled: &[String]| {
            (
                format!("--disable={} for {}", disabled.join(","), suspect.file),
                Plan { disabled: disabled.to_vec(), ..plan.clone() },
            )
        };
        let step = self.first_failure(passes.len() + 1, |step| without(&passes[step - 1..]))?;
        let Some(index) = step.checked_sub(2) else { return Ok(None) };
        let (what, alone) = without(&passes[index..=index]);
        let is_enough = index + 1 == passes.len() || self.passes(&what, &alone)?;
        Ok(is_enough.then(|| passes[index].clone()))
    }

    /// A step that fails after one that passes. Step 0 is known to pass, and the last to fail.
    fn first_failure(&mut self, last: usize, plan: impl Fn(usize) -> (String, Plan)) -> Result<usize, Error> {
        let (mut good, mut bad) = (0, last);
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            let (what, plan) = plan(middle);
            if self.passes(&what, &plan)? { good = middle } else { bad = middle }
        }
        Ok(bad)
    }

    fn passes(&mut self, what: &str, plan: &Plan) -> Result<bool, Error> {
        self.builds += 1;
        cli::show(&format!("build {}: {what}: ", self.builds));
        let passed = self.build(plan).and_then(|()| self.shell(&self.args.test)).map(|test| test.status.success());
        cli::show(match passed {
            Ok(true) => "the test passes\n",
            Ok(false) => "the test fails\n",
            Err(_) => "stopped\n",
        });
        passed
    }

    fn build(&mut self, plan: &Plan) -> Result<(), Error> {
        let surveys = self.folder.path().join(trial::SURVEYS);
        files::write_whole(&surveys, b"")?;
        files::write_whole(&self.folder.path().join(trial::PLAN), tool::json(plan).as_bytes())?;
        let Output { status, stdout, stderr } = self.shell(&self.args.build)?;
        if !status.success() {
            let messages = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
            let lines = Vec::from_iter(messages.lines());
            let last = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
            return Err(Error::Input(format!("the build failed ({status}):\n{last}")));
        }
        let surveys = files::read(&surveys)?;
        let surveys = serde_json::Deserializer::from_slice(&surveys).into_iter::<Survey>().flatten();
        // A build system's probes are gone by now.
        let surveys = surveys.filter(|survey| Path::new(&survey.file).exists());
        let mut compiled = BTreeMap::from_iter(surveys.map(|survey| (survey.file.clone(), survey)));
        if plan.is_first {
            self.files = compiled.values().filter(|survey| survey.has_code).cloned().collect();
        }
        let stale = self.files.iter().find(|survey| compiled.remove(&survey.file).is_none());
        match stale {
            Some(survey) => {
                Err(Error::Input(format!("the build did not compile {} again; it must be a clean one", survey.file)))
            }
            None if self.files.is_empty() => Err(Error::Input(
                "fhoist compiled nothing; the build must be a clean one, with fhoist as its compiler".into(),
            )),
            None => Ok(()),
        }
    }

    fn shell(&self, command: &str) -> Result<Output, Error> {
        let mut shell = Command::new("sh");
        // A compiler cache would not see the plan.
        shell.args(["-c", command]).env(trial::VARIABLE, self.folder.path()).env("CCACHE_DISABLE", "1");
        capture(shell.env_remove("FHOIST_LOG").stdin(Stdio::null()))
    }
}

//! `-flto`: objects carry their loop IR, and a link optimizes them together.
//!
//! A first link shows what the linker loads. The procedures that gain from other files are then compiled again, and
//! the real link takes them before the old ones. So whatever goes wrong here, the objects still link as they are.

mod inputs;

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use fhoist_lowering::backend::{self, Stage};
use fhoist_lowering::pipeline::CompilerBug;
use fhoist_lowering::procedures::Extent;
use fhoist_lowering::procedures::link::{self, Batch, Carried, Plan};

use self::inputs::Inputs;
use crate::cli::{self, Reader, Word};
use crate::compile::{Unit, guarded, on_large_stack, recording};
use crate::host::{capture, run_quietly};
use crate::profile::Recording;
use crate::settings::{Settings, listed};
use crate::{Error, files, scratch};

/// Linkers leave it out of programs and shared libraries.
const SECTION: &str = ".fhoist.ir";

/// With these, a symbol need not mean the definition that has its name, or the output is linked again.
const REBINDING: &str = "-r --relocatable --wrap* -wrap* --defsym* muldefs -zmuldefs --allow-multiple-definition";
/// With these, code that is loaded later may name any symbol.
const EXPORTING: &str = "-rdynamic -E -export-dynamic* --export-dynamic* --dynamic-list*";

/// How many threads a link may use, or `None` without `-flto`.
pub fn threads(settings: &Settings) -> Option<usize> {
    let mut flags = settings.words.iter().rev().map(|word| word.text.to_string_lossy());
    let last = flags.find(|flag| listed("-flto -flto=* -fno-lto", flag)).filter(|flag| flag != "-fno-lto")?;
    let given = last.strip_prefix("-flto=").and_then(|count| count.parse::<NonZero<usize>>().ok());
    Some(given.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get))
}

/// What the object of a unit is to carry, under `-flto`. This must come before the unit is optimized.
pub fn carry(unit: &mut Unit, settings: &Settings) -> Option<Carried> {
    threads(settings)?;
    // These name the user's files, and have no bearing on the code that the IR becomes.
    let bears = |word: &&Word| {
        word.reader != Reader::Input && !listed("-c -o* -I* -J* -D* -U* -M* --log*", &word.text.to_string_lossy())
    };
    let flags = settings.words.iter().filter(bears).flat_map(Word::arguments);
    let flags = flags.map(|flag| flag.to_string_lossy().into_owned()).collect();
    let mut carried = link::carry(&mut unit.module, &unit.sources, &settings.options, flags);
    if !settings.recording.instrument && settings.recording.profile.is_none() {
        carried.sources.forget_text();
    }
    Some(carried)
}

/// The object file, with the IR in a section of its own.
pub fn attach(object: &[u8], carried: &Carried, settings: &Settings) -> Result<Vec<u8>, Error> {
    let folder = scratch::folder()?;
    let [path, contents] = ["code.o", "ir"].map(|name| folder.path().join(name));
    files::write_whole(&path, object)?;
    files::write_whole(&contents, &carried.encode())?;
    let mut section = OsString::from(format!("{SECTION}="));
    section.push(contents);
    let mut objcopy = Command::new(settings.host.tool("objcopy"));
    objcopy.arg("--add-section").arg(section).arg(format!("--set-section-flags={SECTION}=readonly,exclude"));
    run_quietly(objcopy.arg(&path))?;
    files::read(&path)
}

/// Links `output`. `link` is the host's command, without `-o`.
pub fn link(mut link: Command, output: &Path, settings: &Settings) -> Result<(), Error> {
    if let Some(threads) = threads(settings).filter(|_| !has_any(&link, REBINDING)) {
        match link_again(&link, output, threads) {
            Ok(true) => return Ok(()),
            Ok(false) => {}
            Err(error) => cli::show(&format!("fhoist: warning: linking without -flto: {}\n", error.headline())),
        }
    }
    settings.host.run(link.arg("-o").arg(output))
}

/// Whether the command has one of these options, for the host or for its linker.
fn has_any(link: &Command, options: &str) -> bool {
    link.get_args().any(|argument| argument.to_string_lossy().split(',').any(|word| listed(options, word)))
}

/// The host's command with these arguments in front.
fn with_first(link: &Command, first: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>) -> Command {
    let mut command = Command::new(link.get_program());
    command.args(first).args(link.get_args());
    command.envs(link.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command
}

/// False if there is nothing to gain, or if the objects do not link at all, which the plain link then reports.
fn link_again(link: &Command, output: &Path, threads: usize) -> Result<bool, Error> {
    let folder = scratch::folder()?;
    let trial = capture(with_first(link, ["-Wl,-t,-t"]).arg("-o").arg(folder.path().join("trial")))?;
    if !trial.status.success() {
        return Ok(false);
    }
    let mut inputs = Inputs::read(&String::from_utf8_lossy(&trial.stdout));
    let extent = if has_any(link, "-shared --shared") { Extent::Part } else { Extent::Program };
    let is_exported = extent == Extent::Part || has_any(link, EXPORTING);
    let mut objects = Vec::new();
    for (number, group) in std::mem::take(&mut inputs.groups).into_iter().enumerate() {
        let is_named = |symbol: &str| is_exported || inputs.is_named_outside(symbol, number);
        let plan = guarded(|| group.plan(extent, &is_named), || "the link".into())?;
        objects.extend(compile(&plan, &inputs.recordings[number], threads, &folder.path().join(number.to_string()))?);
    }
    if objects.is_empty() {
        return Ok(false);
    }
    // An archive's member must still be loaded when a new object defines all that was wanted of it.
    let kept = folder.path().join("kept");
    files::write_whole(
        &kept,
        inputs.markers.iter().map(|marker| format!("-u {marker}\n")).collect::<String>().as_bytes(),
    )?;
    let mut options = OsString::from("-Wl,--allow-multiple-definition,@");
    options.push(kept);
    let first = [options].into_iter().chain(objects.into_iter().map(PathBuf::into_os_string));
    let linked = capture(with_first(link, first).arg("-o").arg(output))?;
    let messages = String::from_utf8_lossy(&linked.stderr).into_owned();
    if !linked.status.success() {
        return Err(Error::Input(messages));
    }
    cli::show(&messages);
    files::write_whole("-".as_ref(), &linked.stdout)?;
    Ok(true)
}

/// Compiles each batch into an object whose name starts with `stem`, the largest first.
fn compile(plan: &Plan, recording: &Recording, threads: usize, stem: &Path) -> Result<Vec<PathBuf>, Error> {
    let paths: Vec<_> = (0..plan.batches.len()).map(|number| stem.with_extension(format!("{number}.o"))).collect();
    let mut jobs: Vec<_> = plan.batches.iter().zip(&paths).collect();
    jobs.sort_by_key(|(batch, _)| batch.size);
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().expect("taking a job does not panic").pop();
    let work =
        || std::iter::from_fn(next).map(|(batch, path)| Ok((path, machine_code(batch, plan, recording)?))).collect();
    let compiled: Vec<Result<Vec<_>, CompilerBug>> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads.min(paths.len())).map(|_| scope.spawn(|| on_large_stack(work))).collect();
        workers.into_iter().map(|worker| worker.join().expect("each batch is guarded")).collect()
    });
    for objects in compiled {
        objects?.into_iter().try_for_each(|(path, code)| files::write_whole(path, &code))?;
    }
    Ok(paths)
}

fn machine_code(batch: &Batch, plan: &Plan, recording: &Recording) -> Result<Vec<u8>, CompilerBug> {
    let stages = || {
        let mut module = batch.module();
        recording::optimize(&mut module, &plan.sources, &plan.remarks, &plan.options, recording, &mut |_, _| {})?;
        Ok(backend::compile(&module, &plan.sources, &plan.options, Stage::Obj)?.bytes)
    };
    guarded(stages, || "the link".into())?
}

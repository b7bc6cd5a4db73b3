//! Carries out a compiler's command line: each source file in turn, then the link.

pub mod dependencies;
mod job;
mod notice;
mod objects;
pub mod trial;
mod watch;

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::cli::{self, Emit, Fallback, HostKind, Reader, Request};
use crate::compile::Unit;
use crate::host::{Purpose, run_quietly};
use crate::settings::{Settings, is_fortran, is_source, listed};
use crate::summary::Record;
use crate::{Error, files, lto, scratch};
use job::Job;

pub fn run(request: &Request, settings: &Settings) -> Result<(), Error> {
    if request.version {
        return print_versions(settings);
    }
    if let Some(output) = &request.output {
        files::protect(settings.inputs.iter().map(PathBuf::as_path), output)?;
    }
    if settings.inputs.is_empty() && !settings.has_flag("-v -dump* -print-* --print-* -Wl,* -Xlinker -l* --help=*") {
        return Err(Error::Usage("no input files; see `fhoist --help`".into()));
    }
    let emit = request.emit.or(request.assembly.then_some(Emit::Asm)).or(request.compile_only.then_some(Emit::Obj));
    let only_checks = settings.has_flag("-fsyntax-only");
    let may_fall_back = settings.fallback == Fallback::Auto && request.emit.is_none();
    let is_for_the_host = request.preprocess_only
        || settings.has_flag("-M -MM -###")
        || (may_fall_back && only_checks)
        || (request.emit.is_none() && !has_work(emit, settings));
    let names_language = may_fall_back && settings.has_flag("-x*");
    let outcome = match emit {
        _ if names_language && !(request.preprocess_only || only_checks) => pass_on_for_language(request, settings),
        _ if is_for_the_host => pass_on(request, settings),
        _ if only_checks => each(&settings.inputs, |source| job::check(source, settings)),
        Some(emit) => compile_only(request, settings, emit),
        None => compile_and_link(request, settings),
    };
    match outcome {
        Err(Error::Reported) if host_refuses_the_flags(settings) => {
            Err(Error::Usage(format!("neither fhoist nor the host takes {}", settings.host_only.join(" "))))
        }
        outcome => outcome,
    }
}

/// Whether there is Fortran to compile, or a link to optimize.
fn has_work(emit: Option<Emit>, settings: &Settings) -> bool {
    let optimizes_link = emit.is_none() && !settings.inputs.is_empty() && lto::threads(settings).is_some();
    optimizes_link || settings.inputs.iter().any(|input| is_source(input))
}

/// Build systems tell compilers apart by this text, and must take fhoist for its host.
fn print_versions(settings: &Settings) -> Result<(), Error> {
    let mut text = format!("fhoist {}\n", env!("CARGO_PKG_VERSION")).into_bytes();
    text.extend(run_quietly(settings.host.command().arg("--version")).unwrap_or_default());
    files::write_whole("-".as_ref(), &text)
}

/// Gives the host the whole command.
fn pass_on(request: &Request, settings: &Settings) -> Result<(), Error> {
    let mut command = settings.host_command_line(OsString::clone);
    let stages = [("-c", request.compile_only), ("-S", request.assembly), ("-E", request.preprocess_only)];
    command.args(stages.into_iter().filter_map(|(flag, given)| given.then_some(flag)));
    if let Some(output) = &request.output {
        command.arg("-o").arg(output);
    }
    if settings.language.threaded_do_concurrent && !(request.compile_only || request.assembly) {
        command.arg("-fopenmp");
    }
    settings.host.run(&mut command)
}

/// fhoist knows a file's language by its name alone.
fn pass_on_for_language(request: &Request, settings: &Settings) -> Result<(), Error> {
    const CAUSE: &str = "not supported: `-x`";
    pass_on(request, settings)?;
    let mut is_named_fortran = false;
    for word in &settings.words {
        if let Some(language) = word.value_of("-x") {
            is_named_fortran = language.to_string_lossy().starts_with('f');
        }
        let source = Path::new(&word.text);
        if word.reader == Reader::Input
            && (is_named_fortran || is_fortran(source))
            && source.is_file()
            && let Ok(unit) = Unit::left_to_host(source, settings, CAUSE)
        {
            let record = Record::of(source, &unit);
            notice::show(source, record.nests(), CAUSE, settings);
            record.append_to(request.log.as_deref())?;
        }
    }
    Ok(())
}

fn compile_only(request: &Request, settings: &Settings, emit: Emit) -> Result<(), Error> {
    let is_compiled = |input: &PathBuf| request.emit.is_some() || is_source(input) || is_other_source(input);
    let (sources, unused): (Vec<_>, Vec<_>) = settings.inputs.iter().cloned().partition(is_compiled);
    for input in unused {
        std::fs::metadata(&input).map_err(|cause| Error::cannot("read", &input, cause))?;
        cli::show(&format!("fhoist: warning: {} is not used, since nothing is linked\n", input.display()));
    }
    if request.output.is_some() && sources.len() > 1 {
        return Err(Error::Usage("-o names one file, so -c, -S and --emit take one input with it".into()));
    }
    each(&sources, |source| {
        let output = request.output.clone().unwrap_or_else(|| default_output(source, emit));
        files::protect(settings.inputs.iter().map(PathBuf::as_path), &output)?;
        let job = Job { source, output: &output, emit, request, settings, rule_target: &output };
        if is_source(source) || request.emit.is_some() { job.run() } else { job.run_host(Purpose::Whole) }
    })
}

/// Whether the host compiles a file of this name. Any other is for the linker.
fn is_other_source(input: &Path) -> bool {
    input
        .extension()
        .is_some_and(|extension| listed("c cc cp cpp cxx c++ C CPP i ii s S sx cuf", &extension.to_string_lossy()))
}

fn default_output(source: &Path, emit: Emit) -> PathBuf {
    Path::new(source.file_name().unwrap_or(OsStr::new("a"))).with_extension(emit.extension())
}

fn compile_and_link(request: &Request, settings: &Settings) -> Result<(), Error> {
    let scratch = scratch::folder()?;
    let sources: Vec<_> = settings.inputs.iter().filter(|input| is_source(input)).cloned().collect();
    let program = request.output.as_deref().unwrap_or(Path::new("a.out"));
    let mut objects = HashMap::new();
    each(&sources, |source| {
        // The linker's messages name the object, so it is named after its source.
        let name = default_output(source, Emit::Obj);
        let output = scratch.path().join(format!("{}-{}", objects.len(), name.display()));
        objects.insert(source.as_os_str().to_owned(), output.clone().into_os_string());
        Job { source, output: &output, emit: Emit::Obj, request, settings, rule_target: program }.run()
    })?;
    let mut command = settings.host_command_line(|input| objects.get(input).unwrap_or(input).clone());
    if settings.host.kind == HostKind::Flang {
        command.arg("-Qunused-arguments");
    }
    if settings.language.threaded_do_concurrent {
        command.arg("-fopenmp");
    }
    lto::link(command, program, settings)
}

/// Goes on after a faulty file, as the hosts do, so that one run reports them all.
fn each(sources: &[PathBuf], mut work: impl FnMut(&Path) -> Result<(), Error>) -> Result<(), Error> {
    let mut outcome = Ok(());
    for source in sources {
        match work(source) {
            Ok(()) => {}
            Err(error @ (Error::Usage(_) | Error::Internal(_))) => return Err(error),
            Err(error) => {
                cli::show(&error.render(cli::coloring()));
                outcome = Err(Error::Reported);
            }
        }
    }
    outcome
}

/// The host's exit status does not tell a wrong flag from a wrong source, so it is asked again with no source.
fn host_refuses_the_flags(settings: &Settings) -> bool {
    !settings.host_only.is_empty()
        && settings.ask_host(&["-fsyntax-only"]).is_some_and(|answer| !answer.status.success())
}

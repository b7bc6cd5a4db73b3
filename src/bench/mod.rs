//! `fhoist bench`: times kernels and whole programs beside the installed gfortran and flang, and checks that all agree.

mod driver;
mod kernel;
mod measure;
mod program;
mod results;
mod sample;
mod toolchain;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::value_parser;
use fhoist_lowering::Architecture;

use crate::cli::{self, Flags, Word};
use crate::peer::absolute;
use crate::settings::{Settings, is_fortran};
use crate::tool::{self, Format};
use crate::{Error, files, scratch};
use kernel::Kernel;
use measure::Trial;
use program::Program;
use results::{Failure, Results, Row};
use toolchain::Toolchain;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Arguments to allocate, fill and check, as in 'real(8) :: a(0:n,n), total'
    #[arg(long, value_name = "DECLARATION")]
    declare: Vec<String>,
    /// A statement to run before the first call, as in 'a = a/2'
    #[arg(long, value_name = "STATEMENT")]
    setup: Vec<String>,
    /// The call to time, as in 'smooth(n, 0.5d0, a, total)'
    #[arg(long)]
    call: Option<String>,
    /// The values of n
    #[arg(long, value_name = "N", value_delimiter = ',', alias = "size", value_parser = value_parser!(u32).range(..1 << 31))]
    sizes: Vec<u32>,
    /// How often each program is run
    #[arg(long, value_name = "N", default_value = "3", value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
    /// Compile with -fopenmp, and run on this many threads
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    threads: Option<u32>,
    /// The gfortran to time [default: gfortran on PATH]
    #[arg(long, env = "FHOIST_GFORTRAN", value_name = "PROGRAM")]
    gfortran: Option<String>,
    /// The flang to time [default: flang-22, flang or flang-new on PATH]
    #[arg(long, env = "FHOIST_FLANG", value_name = "PROGRAM")]
    flang: Option<String>,
    /// The form of the report
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    flags: Flags,
}

/// What is ready to build.
enum Benchmark {
    Kernel { source: PathBuf, kernel: Kernel, driver: String },
    Program(Program),
}

pub fn run(args: &Args, words: &[Word]) -> Result<(), Error> {
    if Settings::resolve(args.flags.clone(), words.to_vec())?.options.target.architecture() != Architecture::HOST {
        return Err(Error::Usage("only code for this machine can be timed; `fhoist compare` gives estimates".into()));
    }
    let benchmarks = benchmarks(args)?;
    let toolchain = Toolchain::find(args, words)?;
    let compilers = toolchain.compilers();
    let mut results = Results::new(&compilers, args.threads);
    let print_text = |text: String| if args.format == Format::Text { tool::print(&text) } else { Ok(()) };

    print_text(results.heading())?;
    for (benchmark, number) in benchmarks.iter().zip(1..) {
        let progress =
            |step: &str| show_progress(&format!("[{number}/{}] {}: {step}", benchmarks.len(), benchmark.name()));
        let outcome = benchmark.time(&toolchain, args, progress);
        show_progress("");
        match outcome {
            Ok(rows) => {
                print_text(rows.iter().map(Row::text).collect())?;
                results.results.extend(rows);
            }
            Err(Error::Input(message)) => {
                cli::show(&Error::Input(format!("{}: {message}", benchmark.path().display())).render(cli::coloring()));
                results.failures.push(Failure { kernel: benchmark.name(), message });
            }
            Err(other) => return Err(other),
        }
    }
    results.geometric_mean = results::geometric_mean(&results.results);
    tool::print(&if args.format == Format::Text { results.summary() } else { tool::json(&results) })?;
    if results.failures.is_empty() { Ok(()) } else { Err(Error::Reported) }
}

/// A folder is a program, or stands for the kernels directly in it.
fn benchmarks(args: &Args) -> Result<Vec<Benchmark>, Error> {
    let mut benchmarks = Vec::new();
    for input in &args.flags.inputs {
        if !input.is_dir() {
            benchmarks.push(Benchmark::read(input.clone(), args)?);
            continue;
        }
        let sources = sources_in(input).map_err(|cause| Error::cannot("read", input, cause))?;
        if let Some(program) = Program::of(input, &sources)?.filter(|_| args.call.is_none()) {
            benchmarks.push(Benchmark::Program(program));
            continue;
        }
        for source in sources {
            benchmarks.push(Benchmark::read(source, args)?);
        }
    }
    if benchmarks.is_empty() {
        return Err(Error::Usage("name a kernel, or a folder that has some or is a program".into()));
    }
    Ok(benchmarks)
}

fn sources_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    paths.retain(|path| is_fortran(path));
    paths.sort();
    Ok(paths)
}

impl Benchmark {
    /// The command line adds to the file's header, and wins where both speak.
    fn read(source: PathBuf, args: &Args) -> Result<Self, Error> {
        let path = source.display();
        let mut kernel = Kernel::read(&String::from_utf8_lossy(&files::read(&source)?))
            .map_err(|(line, message)| Error::Input(format!("{path}:{line}: {message}")))?;
        for declaration in &args.declare {
            kernel.declare(declaration).map_err(|message| Error::Usage(format!("--declare: {message}")))?;
        }
        kernel.setup.extend_from_slice(&args.setup);
        if !args.sizes.is_empty() {
            kernel.sizes.clone_from(&args.sizes);
        }
        let lacks = |entry| Error::Input(format!("{path} has no `!@ {entry}` line; add one, or give --{entry}"));
        let driver =
            driver::program(&kernel, args.call.as_ref().or(kernel.call.as_ref()).ok_or_else(|| lacks("call"))?);
        if kernel.sizes.is_empty() {
            return Err(lacks("sizes"));
        }
        if kernel.arguments.is_empty() && kernel.checks.is_empty() {
            return Err(Error::Input(format!("{path} has no results to check; name its arguments with --declare")));
        }
        Ok(Self::Kernel { source, kernel, driver })
    }

    fn path(&self) -> &Path {
        match self {
            Self::Kernel { source, .. } => source,
            Self::Program(program) => &program.folder,
        }
    }

    fn name(&self) -> String {
        absolute(self.path()).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn time(&self, toolchain: &Toolchain, args: &Args, progress: impl Fn(&str)) -> Result<Vec<Row>, Error> {
        progress("compiling");
        let scratch = scratch::folder()?;
        let (programs, family, sizes) = match self {
            Self::Kernel { source, kernel, driver } => {
                let sizes = kernel.sizes.iter().map(|&size| Some((kernel, size))).collect();
                (toolchain.build(source, driver, scratch.path())?, kernel.family.clone(), sizes)
            }
            Self::Program(program) => (toolchain.build_whole(&program.sources, scratch.path())?, None, vec![None]),
        };
        let row = |call: Option<(&Kernel, u32)>| {
            let size = call.map(|(_, size)| size);
            progress(&size.map_or("timing".into(), |size| format!("timing n = {size}")));
            let trial = Trial { call, programs: &programs, rounds: args.rounds, threads: args.threads };
            Ok(Row::new(&self.name(), family.clone(), size, trial.run()?))
        };
        sizes.into_iter().map(row).collect()
    }
}

/// Replaces the terminal's last line.
fn show_progress(text: &str) {
    if io::stderr().is_terminal() {
        cli::show(&format!("\r\x1b[K{text}"));
    }
}

//! `fhoist bench`: times kernels beside the installed gfortran and flang, and checks that all agree.

mod driver;
mod kernel;
mod measure;
mod results;
mod sample;
mod toolchain;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::value_parser;
use fhoist_lowering::Architecture;

use crate::cli::{self, Flags, Word};
use crate::settings::{Settings, is_fortran};
use crate::tool::{self, Format};
use crate::{Error, files, scratch};
use kernel::Kernel;
use measure::Trial;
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

/// A kernel that is ready to build.
struct Benchmark {
    source: PathBuf,
    name: String,
    kernel: Kernel,
    driver: String,
}

pub fn run(args: &Args, words: &[Word]) -> Result<(), Error> {
    if Settings::resolve(args.flags.clone(), words.to_vec())?.options.target.architecture() != Architecture::HOST {
        return Err(Error::Usage("only code for this machine can be timed; `fhoist compare` gives estimates".into()));
    }
    let sources = sources(&args.flags.inputs)?;
    let benchmarks: Vec<_> =
        sources.into_iter().map(|source| Benchmark::read(source, args)).collect::<Result<_, _>>()?;
    let toolchain = Toolchain::find(args, words)?;
    let compilers = toolchain.compilers();
    let mut results = Results::new(&compilers, args.threads);
    let print_text = |text: String| if args.format == Format::Text { tool::print(&text) } else { Ok(()) };

    print_text(results.heading())?;
    for (benchmark, number) in benchmarks.iter().zip(1..) {
        let progress =
            |step: &str| show_progress(&format!("[{number}/{}] {}: {step}", benchmarks.len(), benchmark.name));
        let outcome = benchmark.time(&toolchain, args, progress);
        show_progress("");
        match outcome {
            Ok(rows) => {
                print_text(rows.iter().map(Row::text).collect())?;
                results.results.extend(rows);
            }
            Err(Error::Input(message)) => {
                cli::show(&Error::Input(format!("{}: {message}", benchmark.source.display())).render(cli::coloring()));
                results.failures.push(Failure { kernel: benchmark.name.clone(), message });
            }
            Err(other) => return Err(other),
        }
    }
    results.geometric_mean = results::geometric_mean(&results.results);
    tool::print(&if args.format == Format::Text { results.summary() } else { tool::json(&results) })?;
    if results.failures.is_empty() { Ok(()) } else { Err(Error::Reported) }
}

/// A folder stands for the Fortran files directly in it.
fn sources(inputs: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut sources = Vec::new();
    for input in inputs {
        if input.is_dir() {
            sources.extend(sources_in(input).map_err(|cause| Error::cannot("read", input, cause))?);
        } else {
            sources.push(input.clone());
        }
    }
    if sources.is_empty() { Err(Error::Usage("name a kernel, or a folder that has some".into())) } else { Ok(sources) }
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
        let name = source.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { source, name, kernel, driver })
    }

    fn time(&self, toolchain: &Toolchain, args: &Args, progress: impl Fn(&str)) -> Result<Vec<Row>, Error> {
        progress("compiling");
        let scratch = scratch::folder()?;
        let programs = toolchain.build(&self.source, &self.driver, scratch.path())?;
        let trial = Trial { kernel: &self.kernel, programs: &programs, rounds: args.rounds, threads: args.threads };
        let row = |&size: &u32| {
            progress(&format!("timing n = {size}"));
            Ok(Row::new(&self.name, self.kernel.family.clone(), size, trial.run(size)?))
        };
        self.kernel.sizes.iter().map(row).collect()
    }
}

/// Replaces the terminal's last line.
fn show_progress(text: &str) {
    if io::stderr().is_terminal() {
        cli::show(&format!("\r\x1b[K{text}"));
    }
}

//! The options that fhoist reads itself. Help, completions and the manual page come from here.

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum};
use fhoist_lowering::{Pass, pipeline};
use strum::IntoEnumIterator;

const AFTER_HELP: &str = "\
Other flags are gfortran's: -cpp, -shared, -MD, -W..., -l..., @FILE and so on. Linking and flags that fhoist
does not know go to the host compiler.

Exit status: 0 for success, 1 for a fault in the input, 2 for a wrong command line, 4 for an internal error.";

/// Compiles the loops of a Fortran program, and leaves the rest to gfortran or flang
#[derive(Debug, Parser)]
#[command(name = "fhoist", version, disable_version_flag = true, after_help = AFTER_HELP)]
#[command(args_override_self = true, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
    #[command(flatten)]
    pub request: Request,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Debug, clap::Subcommand)]
pub enum Subcommand {
    /// Set a file's loops beside flang's: index arithmetic, instructions, spills and both bodies
    #[command(args_override_self = true)]
    Compare(crate::compare::Args),
    /// Annotate a file with what was done to each loop, and what prevented more
    #[command(args_override_self = true)]
    Explain(crate::explain::Args),
    /// Time kernels, or folders of them, beside gfortran and flang [default flags: -O3 -march=native]
    #[command(args_override_self = true)]
    Bench(crate::bench::Args),
    /// Add up what went to the host in a build that ran with FHOIST_LOG set
    Summary(crate::summary::Args),
    /// Show the hottest loop nests of a program that was built with --instrument
    Report(crate::report::Args),
    /// Find the file, the loop nest and the transform with which a test starts to fail
    Bisect(crate::bisect::Args),
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Manual,
}

#[derive(Debug, Args)]
pub struct Request {
    /// Compile, and do not link
    #[arg(short = 'c')]
    pub compile_only: bool,
    /// Write assembly
    #[arg(short = 'S')]
    pub assembly: bool,
    /// Only preprocess
    #[arg(short = 'E')]
    pub preprocess_only: bool,
    /// Stop at this stage, and write it
    #[arg(long, value_name = "STAGE")]
    pub emit: Option<Emit>,
    /// Write to this file, or to standard output for `-`
    #[arg(short = 'o', value_name = "FILE", allow_hyphen_values = true)]
    pub output: Option<PathBuf>,
    /// Append what went to the host to this file, for `fhoist summary`
    #[arg(long, env = "FHOIST_LOG", value_name = "FILE", value_parser = maybe_empty_path())]
    pub log: Option<PathBuf>,
    /// Print the loop IR after these steps, to standard error
    #[arg(long, value_name = "STEP", value_delimiter = ',', value_parser = step_parser())]
    pub print_after: Vec<String>,
    /// Print the time of each step, to standard error
    #[arg(long)]
    pub time_passes: bool,
    /// Print the versions of fhoist and of the host
    #[arg(long)]
    pub version: bool,
}

#[derive(Clone, Debug, Args)]
pub struct Flags {
    /// Fortran sources, and objects and libraries to link
    #[arg(value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// Optimization level [default: 2, or 0 with -g]
    #[arg(short = 'O', value_name = "LEVEL")]
    pub optimization: Option<Optimization>,
    /// Describe lines and variables to debuggers and profilers
    #[arg(short = 'g')]
    pub debug: bool,
    /// -march=CPU, -mcpu=CPU, -mtune=CPU or a feature such as -mavx2; CPU may be `native`
    #[arg(short = 'm', value_name = "MACHINE")]
    pub machine: Vec<String>,
    /// -ffast-math, -ffp-contract=off, -fveclib=none, -fopenmp, -fcheck=bounds, -fPIC, -ffixed-form, ...
    #[arg(short = 'f', value_name = "FLAG")]
    pub features: Vec<String>,
    /// Search this folder for modules and included files
    #[arg(short = 'I', value_name = "DIR", allow_hyphen_values = true, value_parser = maybe_empty_path())]
    pub include_dirs: Vec<PathBuf>,
    /// Write module files to this folder, and search it
    #[arg(short = 'J', value_name = "DIR")]
    pub module_dir: Option<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// x86_64-linux-gnu or aarch64-linux-gnu
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// Whose descriptors and names to use [default: the host's]
    #[arg(long)]
    pub abi: Option<HostKind>,
    /// The compiler that takes the rest [default: the one that --abi and --target imply]
    #[arg(long, env = "FHOIST_HOST", value_name = "COMMAND")]
    pub host: Option<String>,
    /// What becomes of code outside the subset
    #[arg(long, default_value = "auto")]
    pub fallback: Fallback,
    /// Turn single optimizations off
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = pass_parser())]
    pub disable: Vec<Pass>,
    /// Also compile for these processors, and choose at run time: auto, none or a list [default: auto with no -march]
    #[arg(long, value_name = "ARCH,...")]
    pub dispatch: Option<String>,
    /// Have the program record the time and trip counts of its loop nests, for `fhoist report` and --profile
    #[arg(long)]
    pub instrument: bool,
    /// Choose each nest's plan for the trip counts in this record
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Give the nests with these loops this plan, if it is legal, as in j:jam4,i:lanes16
    #[arg(long, value_name = "LOOP[:STEP],...")]
    pub plan: Vec<fhoist_lowering::ForcedPlan>,
    /// Compile a procedure of more operations than this in parts
    #[arg(long, value_name = "N", default_value = "10000")]
    pub long_procedure: usize,
}

/// clap refuses an empty path, which a build's empty variable gives.
pub fn maybe_empty_path() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().map(PathBuf::from)
}

fn step_parser() -> PossibleValuesParser {
    PossibleValuesParser::new(pipeline::step_names().into_iter().chain(["all"]))
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    PossibleValuesParser::new(Pass::iter().map(|pass| pass.to_string())).try_map(|name| Pass::from_str(&name))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Optimization {
    #[value(name = "0")]
    None,
    #[value(name = "1", aliases = ["g", "s", "z"])]
    Some,
    #[value(name = "2")]
    More,
    #[value(name = "3")]
    Most,
    Fast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum HostKind {
    Gfortran,
    Flang,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Fallback {
    /// The host compiles it
    Auto,
    /// It is an error
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// The syntax tree
    Ast,
    /// The loop IR, optimized
    Loops,
    /// MLIR with `xarray_coor`
    Fir,
    /// MLIR with the offsets lowered
    Mlir,
    /// Optimized LLVM IR
    Llvm,
    /// Assembly
    Asm,
    /// An object file
    Obj,
    /// C declarations of the BIND(C) procedures
    Header,
}

impl Emit {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Ast => "ast",
            Self::Loops => "loops",
            Self::Fir => "fir",
            Self::Mlir => "mlir",
            Self::Llvm => "ll",
            Self::Asm => "s",
            Self::Obj => "o",
            Self::Header => "h",
        }
    }
}

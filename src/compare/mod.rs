//! `fhoist compare`: a file's loops as fhoist and flang compile them, counted and side by side.

mod count;
mod estimate;
mod flang;
mod html;
mod listing;
mod pairing;
mod report;
mod sites;
mod text;
mod verdict;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fhoist_frontend::source::Sources;
use fhoist_frontend::{Coloring, Span};
use fhoist_lowering::backend::{self, Output};
use fhoist_lowering::{Pass, Target, VectorIsa};

use crate::cli::{Flags, HostKind, Word};

use crate::compile::{Parsed, Unit};
use crate::peer::Peer;
use crate::settings::Settings;
use crate::{Error, files, tool};
use count::{Counter, Listings};
use estimate::Estimator;
use report::{Comparison, Counts, Report, Stage};
use sites::Site;

/// The optimizations that make fhoist's index arithmetic differ from flang's.
const SWITCHES: [Pass; 3] = [Pass::Reassociate, Pass::Nsw, Pass::Promote];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The form of the report
    #[arg(long, default_value = "text")]
    format: Format,
    /// The stage at which the loop bodies are shown
    #[arg(long, default_value = "llvm")]
    stage: Stage,
    /// Add columns with reassociation, `nsw` and promotion each turned off
    #[arg(long)]
    switches: bool,
    /// The flang to compare with [default: flang-22, flang or flang-new on PATH]
    #[arg(long, env = "FHOIST_FLANG", value_name = "PROGRAM")]
    flang: Option<String>,
    /// Write the report to this file
    #[arg(short = 'o', value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    /// One page that needs no other file
    Html,
    Json,
}

pub fn run(args: &Args, words: &[Word]) -> Result<(), Error> {
    let flags = tool::infer_target(&args.flags);
    let source = tool::only_source(&flags)?;
    let missing = || Error::Input("cannot find flang; install it, or name it with --flang or FHOIST_FLANG".into());
    let flang = Peer::find(HostKind::Flang, args.flang.as_deref(), &flags, words)?.ok_or_else(missing)?;
    let mut settings = flang.settings.clone();
    if flags.abi == Some(HostKind::Gfortran) {
        settings = Settings::resolve(flags.clone(), words.to_vec())?;
    }
    settings.options.line_tables = true;
    // flang compiles for one processor.
    settings.options.target.dispatch = fhoist_lowering::Dispatch::None;

    let report = compare(source, &settings, &flang, args)?;
    let text = match args.format {
        Format::Text if args.output == Path::new("-") => {
            text::render(&report, args.stage, tool::columns(), tool::coloring())
        }
        Format::Text => text::render(&report, args.stage, tool::DEFAULT_COLUMNS, Coloring::Plain),
        Format::Html => html::render(&report, args.stage),
        Format::Json => tool::json(&report),
    };
    files::write_whole(&args.output, text.as_bytes())
}

fn compare(source: &Path, settings: &Settings, flang: &Peer, args: &Args) -> Result<Report, Error> {
    let unit = tool::read_as_written(source, settings)?;
    let left_to_host = unit.coverage.diagnostics();
    files::protect(unit.sources.paths(), &args.output)?;
    let mut sites = sites::find(&unit.module, &unit.sources);
    if !sites.is_empty() {
        sites::name_as_written(&mut sites, &Parsed::read(source, settings)?.syntax);
    }

    let target = &settings.options.target;
    let counter = counter(target, Estimator::find(target));
    let ours = counter.count(&sites, &own_listings(source, settings, args.stage)?);
    let theirs = counter.count(&sites, &flang::listings(flang, source, args.stage)?);
    let pairs = sites.iter().zip(ours).zip(theirs);
    let mut loops: Vec<_> = pairs.map(|((site, ours), theirs)| pair(site, &unit.sources, ours, theirs)).collect();
    for pass in SWITCHES.into_iter().filter(|_| args.switches) {
        let variant = counter.count(&sites, &own_listings(source, &tool::without(settings, pass), args.stage)?);
        loops.iter_mut().zip(variant).for_each(|(pair, counts)| _ = pair.without.insert(pass.to_string(), counts));
    }
    for index in 0..loops.len() {
        loops[index].verdict = verdict::judge(&loops, index);
    }

    let user_flags = settings.compiler_flags().into_iter().map(|flag| flag.to_string_lossy().into_owned());
    let reasons = left_to_host.iter().map(|reason| (unit.sources.locate(reason.span).line, &reason.message));
    Ok(Report {
        file: source.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        triple: target.triple.clone(),
        cpu: target.cpu.clone(),
        vscale: assumed_vscale(target),
        flang_version: flang.version.clone(),
        flang_flags: user_flags.chain(flang::matching_flags(settings)).collect(),
        left_to_host: reasons.map(|(line, message)| format!("Line {line}: {message}")).collect(),
        loops,
        source: String::from_utf8_lossy(&files::read(source)?).into_owned(),
    })
}

/// The spills and reloads in the main version of each innermost loop. Of fused loops, the last stands for all.
pub fn spills(as_written: &Unit, llvm: &Output, asm: &Output, settings: &Settings) -> Vec<(Span, usize)> {
    let sites = sites::find(&as_written.module, &as_written.sources);
    let listings = Listings { fir: String::new(), llvm: text_of(llvm), asm: text_of(asm) };
    let counts = counter(&settings.options.target, None).count(&sites, &listings);
    let is_last = |(site, counts): &(&Site, Counts)| counts.fused_with.iter().all(|line| *line < site.place.line);
    sites.iter().zip(counts).filter(is_last).map(|(site, counts)| (site.span, counts.spills)).collect()
}

fn counter(target: &Target, estimator: Option<Estimator>) -> Counter {
    Counter { architecture: target.architecture(), vscale: assumed_vscale(target).unwrap_or(1), estimator }
}

fn text_of(output: &Output) -> String {
    String::from_utf8_lossy(&output.bytes).into_owned()
}

fn own_listings(source: &Path, settings: &Settings, shown: Stage) -> Result<Listings, Error> {
    let mut unit = Unit::read_with_fallback(source, settings)?;
    unit.optimize(settings)?;
    let text = |stage| unit.generate(settings, stage).map(|output| text_of(&output));
    let fir = if shown == Stage::Fir { text(backend::Stage::Fir)? } else { String::new() };
    Ok(Listings { fir, llvm: text(backend::Stage::Llvm)?, asm: text(backend::Stage::Asm)? })
}

fn pair(site: &Site, sources: &Sources, fhoist: Counts, flang: Counts) -> Comparison {
    let line = sources.line(site.span.file, site.place.line).map(|line| sources.text(line)).unwrap_or_default();
    Comparison {
        procedure: site.procedure.clone(),
        file: site.place.file.to_string(),
        line: site.place.line,
        statement: String::from_utf8_lossy(line).trim().into(),
        fhoist,
        flang,
        without: BTreeMap::new(),
        verdict: None,
    }
}

/// The processor's vector length, in units of 128 bits.
fn assumed_vscale(target: &Target) -> Option<u32> {
    (target.vectors == VectorIsa::Sve).then_some(match target.cpu.as_str() {
        "a64fx" => 4,
        "neoverse-v1" => 2,
        _ => 1,
    })
}

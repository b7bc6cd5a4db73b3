//! Counts the loops of one compiler's output. flang's and fhoist's both come through here.

use std::collections::BTreeMap;

use fhoist_lowering::Architecture;

use super::estimate::Estimator;
use super::listing::{self, Arithmetic, Instruction, Loop, Memory};
use super::pairing::{self, Version};
use super::report::{Counts, Line, Stage};
use super::sites::Site;

/// What a compiler printed for one file.
#[derive(Debug, Default)]
pub struct Listings {
    /// Empty unless it is to be shown.
    pub fir: String,
    pub llvm: String,
    pub asm: String,
}

pub struct Counter {
    pub architecture: Architecture,
    pub vscale: u32,
    pub estimator: Option<Estimator>,
}

impl Counter {
    /// The counts of each site, in order.
    pub fn count(&self, sites: &[Site], listings: &Listings) -> Vec<Counts> {
        let fir = listing::fir::parse(&listings.fir);
        let llvm = listing::llvm::parse(&listings.llvm);
        let asm = listing::asm::parse(&listings.asm, self.architecture);
        let [fir, llvm, asm] = [&fir, &llvm, &asm].map(|functions| Loop::find_all(functions));

        let count_part = |version: &Version| {
            let mut counts = count_ir(version);
            if let Some(machine) = pairing::generated_from(version.code, &asm) {
                count_machine(machine, &mut counts);
            }
            counts
        };
        let versions = pairing::versions_of_each(sites, &llvm, self.vscale);
        let count_site = |(site, versions): (&Site, &Vec<Version>)| {
            let mut parts = pairing::parts(versions).into_iter().map(count_part);
            let Some(main) = parts.next() else { return Counts::default() };
            let partial = pairing::is_partial(site, versions[0].code, &llvm);
            let mut counts = Counts { versions: versions.len(), partial, other_parts: parts.collect(), ..main };
            if let Some(version) = pairing::versions(site, &fir, self.vscale).first() {
                counts.bodies.insert(Stage::Fir, body(version.code));
            }
            counts
        };
        let mut counts: Vec<_> = sites.iter().zip(&versions).map(count_site).collect();
        note_fusion(sites, &mut counts);
        self.estimate(&mut counts);
        counts
    }

    fn estimate(&self, counts: &mut [Counts]) {
        let Some(estimator) = &self.estimator else { return };
        let bodies = counts.iter().flat_map(Counts::parts).map(|part| part.body(Stage::Asm));
        let mut cycles = estimator.cycles(bodies.filter(|body| !body.is_empty())).into_iter();
        let mut record = |part: &mut Counts| {
            if !part.body(Stage::Asm).is_empty() {
                part.estimated_cycles_per_element = cycles.next().map(|cycles| cycles / part.elements);
            }
        };
        for main in counts {
            record(main);
            main.other_parts.iter_mut().for_each(&mut record);
        }
    }
}

fn count_ir(version: &Version) -> Counts {
    let code = version.code;
    let arithmetic: Vec<_> = code.index_arithmetic().into_iter().flatten().collect();
    let number_of = |kind: Arithmetic| arithmetic.iter().filter(|&&found| found == kind).count();
    let lanes = version.lanes.unwrap_or_default();
    Counts {
        vectorized: version.lanes.is_some(),
        width: lanes.count,
        scalable: lanes.scalable,
        elements: version.elements,
        index_ops: arithmetic.len(),
        subtractions: number_of(Arithmetic::Subtraction),
        extensions: number_of(Arithmetic::Extension),
        truncations: number_of(Arithmetic::Truncation),
        ir_instructions: code.instructions().count(),
        bodies: BTreeMap::from([(Stage::Llvm, body(code))]),
        identity: Some((code.function.symbol.clone(), code.header().label.clone())),
        ..Counts::default()
    }
}

fn count_machine(code: &Loop, counts: &mut Counts) {
    let (inner, outer): (Vec<_>, Vec<_>) = (code.instructions().collect(), code.outer_instructions().collect());
    let number_of = |among: &[&Instruction], kind| among.iter().filter(|found| found.memory == kind).count();
    counts.instructions = inner.len();
    counts.instructions_per_element = inner.len() as f64 / counts.elements;
    counts.reloads = number_of(&inner, Memory::Reload);
    counts.spills = number_of(&inner, Memory::Spill) + counts.reloads;
    counts.outer_spills = number_of(&outer, Memory::Spill) + number_of(&outer, Memory::Reload);
    counts.gathers = number_of(&inner, Memory::Gather);
    counts.scatters = number_of(&inner, Memory::Scatter);
    counts.bodies.insert(Stage::Asm, body(code));
}

fn body(code: &Loop) -> Vec<Line> {
    let mut marks = code.index_arithmetic().into_iter();
    let mut lines = Vec::new();
    for block in code.blocks() {
        if !block.label.starts_with('%') {
            lines.push(Line { text: format!("{}:", block.label), index_arithmetic: false });
        }
        for (instruction, mark) in block.instructions.iter().zip(&mut marks) {
            lines.push(Line { text: format!(" {}", instruction.text), index_arithmetic: mark.is_some() });
        }
    }
    lines
}

fn note_fusion(sites: &[Site], counts: &mut [Counts]) {
    let mut served: BTreeMap<_, Vec<u32>> = BTreeMap::new();
    for (site, counts) in sites.iter().zip(&*counts) {
        served.entry(counts.identity.clone()).or_default().push(site.place.line);
    }
    for (site, counts) in sites.iter().zip(counts).filter(|(_, counts)| counts.identity.is_some()) {
        counts.fused_with = served[&counts.identity].iter().copied().filter(|&line| line != site.place.line).collect();
    }
}

#[cfg(test)]
mod tests;

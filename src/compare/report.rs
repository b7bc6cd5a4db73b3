//! What a comparison found, as data, and the wording that the text and HTML forms share.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Report {
    pub file: String,
    pub triple: String,
    pub cpu: String,
    /// The multiple of 128 bits that scalable vectors are taken to have, on a target with them.
    pub vscale: Option<u32>,
    pub flang_version: String,
    pub flang_flags: Vec<String>,
    /// What fhoist leaves to the host, and so has no loops for.
    pub left_to_host: Vec<String>,
    pub loops: Vec<Comparison>,
    #[serde(skip)]
    pub source: String,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub procedure: String,
    pub file: String,
    pub line: u32,
    pub statement: String,
    pub fhoist: Counts,
    pub flang: Counts,
    /// fhoist with one optimization turned off, by the name that `--disable` takes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub without: BTreeMap<String, Counts>,
    pub verdict: Option<Verdict>,
}

/// One iteration of the main version of a loop. All are zero where a compiler left no loop.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Counts {
    pub versions: usize,
    pub vectorized: bool,
    pub width: u32,
    pub scalable: bool,
    pub elements: f64,
    pub index_ops: usize,
    pub subtractions: usize,
    pub extensions: usize,
    pub truncations: usize,
    pub ir_instructions: usize,
    pub instructions: usize,
    pub instructions_per_element: f64,
    /// Stores to spill slots and loads from them.
    pub spills: usize,
    pub reloads: usize,
    pub outer_spills: usize,
    pub gathers: usize,
    pub scatters: usize,
    pub estimated_cycles_per_element: Option<f64>,
    /// Whether some of the work is done where it is not counted.
    pub partial: bool,
    /// The lines of the other source loops that the same code serves.
    pub fused_with: Vec<u32>,
    pub bodies: BTreeMap<Stage, Vec<Line>>,
    /// The loops that do the statements that this one lacks.
    pub other_parts: Vec<Counts>,
    /// Equal for source loops that share their code.
    #[serde(skip)]
    pub identity: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// flang's FIR beside fhoist's dialect, with subscripts still whole
    Fir,
    /// Optimized LLVM IR
    Llvm,
    /// Assembly
    Asm,
    /// Only the counts
    None,
}

#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub text: String,
    pub index_arithmetic: bool,
}

/// The cost of a source loop on each side. Fused loops are judged together.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    pub better: Better,
    pub measure: Measure,
    pub lines: Vec<u32>,
    pub fhoist: f64,
    pub flang: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Better {
    Fhoist,
    Flang,
    Neither,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    EstimatedCyclesPerElement,
    InstructionsPerElement,
}

/// A row of the table of counts: its label, and how to fill a cell.
pub type Row = (&'static str, fn(&Counts) -> String);

pub const ROWS: [Row; 11] = [
    ("vector width", Counts::width_text),
    ("elements per iteration", |counts| short_number(counts.elements)),
    ("scalar index operations", |counts| counts.index_ops.to_string()),
    ("  subtractions", |counts| counts.subtractions.to_string()),
    ("  extensions, truncations", |counts| format!("{}, {}", counts.extensions, counts.truncations)),
    ("instructions", |counts| counts.instructions.to_string()),
    ("  per element", |counts| format!("{:.2}", counts.instructions_per_element)),
    ("spills and reloads", |counts| counts.spills.to_string()),
    ("  in the loops around it", |counts| counts.outer_spills.to_string()),
    ("gathers, scatters", |counts| format!("{}, {}", counts.gathers, counts.scatters)),
    ("cycles per element (estimate)", |counts| {
        counts.estimated_cycles_per_element.map_or("-".into(), |cycles| format!("{cycles:.2}"))
    }),
];

fn short_number(value: f64) -> String {
    format!("{value:.2}").trim_end_matches('0').trim_end_matches('.').into()
}

fn line_list(lines: &[u32]) -> String {
    let numbers: Vec<_> = lines.iter().map(u32::to_string).collect();
    format!("line{} {}", if lines.len() == 1 { "" } else { "s" }, numbers.join(", "))
}

impl Stage {
    pub fn title(self) -> &'static str {
        match self {
            Self::Fir => "FIR",
            Self::Llvm => "LLVM IR",
            Self::Asm => "assembly",
            Self::None => "",
        }
    }
}

impl Measure {
    pub fn title(self) -> &'static str {
        match self {
            Self::EstimatedCyclesPerElement => "estimated cycles per element",
            Self::InstructionsPerElement => "instructions per element",
        }
    }

    pub fn of(self, counts: &Counts) -> Option<f64> {
        match self {
            Self::EstimatedCyclesPerElement => counts.estimated_cycles_per_element,
            Self::InstructionsPerElement => (counts.instructions > 0).then_some(counts.instructions_per_element),
        }
    }
}

impl Counts {
    pub fn cell(&self, row: &Row) -> String {
        if self.versions == 0 { "-".into() } else { row.1(self) }
    }

    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.other_parts)
    }

    pub fn body(&self, stage: Stage) -> &[Line] {
        self.bodies.get(&stage).map_or(&[], Vec::as_slice)
    }

    fn width_text(&self) -> String {
        match (self.vectorized, self.scalable) {
            (false, _) => "scalar".into(),
            (true, false) => self.width.to_string(),
            (true, true) => format!("vscale x {}", self.width),
        }
    }
}

impl Report {
    /// The sentences that open a report.
    pub fn preamble(&self) -> Vec<String> {
        let vscale = self.vscale.map(|vscale| format!(", with vscale taken as {vscale}")).unwrap_or_default();
        let mut lines = vec![format!("For {}{vscale}, beside {}.", self.cpu, self.flang_version)];
        lines.extend(self.left_to_host.iter().map(|reason| format!("{reason}.")));
        if self.loops.is_empty() {
            lines.push("There are no loops to compare.".into());
        } else if self.loops.iter().all(|pair| pair.flang.estimated_cycles_per_element.is_none()) {
            lines.push("There are no cycle estimates: they need llvm-mca, and a model of the processor.".into());
        }
        lines
    }
}

impl Comparison {
    pub fn title(&self) -> String {
        format!("{}:{} in {}", self.file, self.line, self.procedure)
    }

    pub fn sides(&self) -> [(&'static str, &Counts); 2] {
        [("flang", &self.flang), ("fhoist", &self.fhoist)]
    }

    /// The headings and counts of the table's columns.
    pub fn columns(&self) -> Vec<(String, &Counts)> {
        let variants = self.without.iter().map(|(pass, counts)| (format!("no {pass}"), counts));
        self.sides().map(|(name, counts)| (name.to_string(), counts)).into_iter().chain(variants).collect()
    }

    /// The sentences below the table, ending with the verdict.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for (name, counts) in self.sides() {
            match counts.versions {
                0 => notes.push(format!(
                    "{name} has no loop here: it was unrolled, merged into another or made a library call."
                )),
                1 => {}
                versions => {
                    let kind = if counts.vectorized { "main vector" } else { "main" };
                    notes.push(format!("{name} has {versions} versions of this loop; this is the {kind} one."));
                }
            }
            if !counts.other_parts.is_empty() {
                let parts = counts.parts().count();
                notes.push(format!(
                    "{name} spreads the statements over {parts} loops. The table shows one; the verdict counts all."
                ));
            }
            if counts.partial {
                notes.push(format!("{name} does part of the work outside this loop, where it is not counted."));
            }
            if !counts.fused_with.is_empty() {
                notes.push(format!("{name}'s loop also does the work of {}.", line_list(&counts.fused_with)));
            }
        }
        notes.extend(self.verdict.as_ref().map(Verdict::sentence));
        notes
    }
}

impl Verdict {
    fn sentence(&self) -> String {
        let (opening, first, second) = match self.better {
            Better::Fhoist => ("fhoist's loop is better", self.fhoist, self.flang),
            Better::Flang => ("flang's loop is better", self.flang, self.fhoist),
            Better::Neither => ("The loops are level", self.flang, self.fhoist),
        };
        let scope = if self.lines.len() > 1 { format!(" over {}", line_list(&self.lines)) } else { String::new() };
        format!("{opening}{scope}: {first:.2} against {second:.2} {}.", self.measure.title())
    }
}

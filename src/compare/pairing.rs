//! Picks, among the versions of a source loop that a compiler made, the main one, and follows it into assembly.

use std::collections::{BTreeMap, BTreeSet};

use super::listing::{Lanes, Loop, Place, Work};
use super::sites::Site;

/// A loop that does the work of a site.
#[derive(Debug)]
pub struct Version<'a> {
    pub code: &'a Loop<'a>,
    /// The widest vectors of a vectorized loop.
    pub lanes: Option<Lanes>,
    /// How many iterations of the source loop one of its own stands for.
    pub elements: f64,
    /// The lines whose floating-point arithmetic it does.
    computed_lines: usize,
}

/// The versions of a site, the main one first.
pub fn versions<'a>(site: &Site, loops: &'a [Loop<'a>], vscale: u32) -> Vec<Version<'a>> {
    let mut versions: Vec<_> = loops.iter().filter_map(|code| Version::new(site, code, vscale)).collect();
    if versions.iter().any(|version| version.code.is_innermost) {
        versions.retain(|version| version.code.is_innermost);
    }
    // Loops that only copy a temporary, or that hold a small part of the statements, are not the main one.
    let most_lines = versions.iter().map(|version| version.computed_lines).max().unwrap_or(0);
    let class = |version: &Version| (2 * version.computed_lines < most_lines, version.lanes.is_none());
    let cost = |version: &Version| version.code.instructions().count() as f64 / version.elements;
    versions.sort_by(|a, b| class(a).cmp(&class(b)).then(cost(a).total_cmp(&cost(b))));
    versions
}

impl<'a> Version<'a> {
    fn new(site: &Site, code: &'a Loop<'a>, vscale: u32) -> Option<Self> {
        let mut done: BTreeMap<(Work, u32), u64> = BTreeMap::new();
        for instruction in code.instructions() {
            if let (Some(work), Some(place)) = (instruction.work, instruction.place.as_ref())
                && site.contains(place)
            {
                *done.entry((work, place.line)).or_default() += u64::from(instruction.lanes.at(vscale));
            }
        }
        let is_its_loop = code.back_edges().filter_map(|branch| branch.place.as_ref()).any(|at| site.contains(at));
        if !is_its_loop && done.keys().all(|(work, _)| *work == Work::Load) {
            return None;
        }
        let lanes = vector_lanes(code, vscale);
        let elements = elements(&done, site).unwrap_or(lanes.unwrap_or_default().at(vscale).into());
        // The two halves of one complex number do not make a vector loop.
        let lanes = lanes.filter(|lanes| elements > 1.0 || lanes.at(vscale) > 2);
        let computed = done.keys().filter(|(work, _)| matches!(work, Work::Add | Work::Multiply));
        let computed_lines = computed.map(|(_, line)| line).collect::<BTreeSet<_>>().len();
        Some(Self { code, lanes, elements, computed_lines })
    }
}

/// The widest vectors, if vector instructions do at least half of the loop's work.
fn vector_lanes(code: &Loop, vscale: u32) -> Option<Lanes> {
    let all = code.instructions().filter(|instruction| instruction.work.is_some()).map(|instruction| instruction.lanes);
    let (vectors, scalars): (Vec<_>, Vec<_>) = all.partition(|lanes| lanes.is_vector());
    let in_vectors: u32 = vectors.iter().map(|lanes| lanes.at(vscale)).sum();
    let computed =
        code.instructions().filter(|instruction| matches!(instruction.work, Some(Work::Add | Work::Multiply)));
    // Interleaved loads and stores are wider than the arithmetic between them.
    let widest = computed.map(|instruction| instruction.lanes).filter(|lanes| lanes.is_vector()).max();
    widest.or(vectors.into_iter().max()).filter(|_| in_vectors as usize >= scalars.len())
}

/// Divides the work in a loop by the work in one iteration of the source.
///
/// Stores are the surest measure, since arithmetic gets shared and hoisted. Where stores were merged, as in a register
/// tile, the additions show a multiple of them.
fn elements(done: &BTreeMap<(Work, u32), u64>, site: &Site) -> Option<f64> {
    let ratio = |kind: Work| {
        let of_kind = done.range((kind, 0)..=(kind, u32::MAX));
        let pairs = of_kind.filter_map(|(key, &lanes)| Some((lanes, *site.work.get(key).filter(|&&asked| asked > 0)?)));
        let (lanes, asked) = pairs.reduce(|a, b| (a.0 + b.0, a.1.saturating_add(b.1)))?;
        Some(lanes as f64 / asked as f64)
    };
    let elements = match (ratio(Work::Store), ratio(Work::Add)) {
        (Some(stores), Some(adds)) => stores * (adds / stores + 0.25).floor().max(1.0),
        (stores, adds) => stores.or(adds).or_else(|| ratio(Work::Multiply)).or_else(|| ratio(Work::Load))?,
    };
    Some(if elements > 0.5 { elements.round() } else { elements })
}

/// The machine loop that was generated from a loop of LLVM IR.
///
/// Assembly names the IR blocks that have names. Without one, the loop that shares its lines and the blocks that lead
/// to it, and then is nearest in size, is taken.
pub fn generated_from<'a>(ir: &Loop, machine: &'a [Loop<'a>]) -> Option<&'a Loop<'a>> {
    let candidates = || machine.iter().filter(|candidate| candidate.function.symbol == ir.function.symbol);
    let header = ir.header().name.as_ref();
    let holds_header = |candidate: &&Loop| candidate.blocks().any(|block| block.name.as_ref() == header);
    if let Some(named) = header.and_then(|_| candidates().find(holds_header)) {
        return Some(named);
    }
    let (lines, landmarks) = (places(ir), ir.landmarks());
    let known: BTreeSet<_> = ir.function.blocks.iter().filter_map(|block| block.name.as_deref()).collect();
    let likeness = |candidate: &Loop| {
        let sizes = [ir, candidate].map(|code| code.instructions().count() as f64);
        let theirs = candidate.landmarks().into_iter().filter(|name| known.contains(name)).collect();
        overlap(&lines, &places(candidate)) + overlap(&landmarks, &theirs) - (sizes[0] / sizes[1]).ln().abs() / 2.0
    };
    let is_another_loop = |candidate: &Loop| {
        candidate.header().name.as_deref().is_some_and(|name| known.contains(name) && !landmarks.contains(name))
    };
    candidates()
        .filter(|candidate| candidate.is_innermost == ir.is_innermost && !is_another_loop(candidate))
        .filter(|candidate| !lines.is_disjoint(&places(candidate)))
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

fn places<'a>(code: &Loop<'a>) -> BTreeSet<&'a Place> {
    code.instructions().filter_map(|instruction| instruction.place.as_ref()).collect()
}

/// From 0 for disjoint sets to 1 for equal ones.
fn overlap<T: Ord>(a: &BTreeSet<T>, b: &BTreeSet<T>) -> f64 {
    a.intersection(b).count() as f64 / a.union(b).count().max(1) as f64
}

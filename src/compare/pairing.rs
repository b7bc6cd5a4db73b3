//! Picks, among the versions of a source loop that a compiler made, the main one, and follows it into assembly.

use std::collections::{BTreeMap, BTreeSet};

use super::listing::{Instruction, Lanes, Loop, Place, Work};
use super::sites::Site;

/// A loop that does the work of a site, or a part of it.
#[derive(Clone, Debug)]
pub struct Version<'a> {
    pub code: &'a Loop<'a>,
    /// The widest vectors of a vectorized loop.
    pub lanes: Option<Lanes>,
    /// How many iterations of the source loop one of its own stands for.
    pub elements: f64,
    /// Whether only the site's loads are left in it, since their values were substituted into a later statement.
    is_absorbed: bool,
    /// The lanes of each kind of work that it does for each line of the site.
    done: BTreeMap<(Work, u32), u64>,
    /// The site's share of its instructions, per element.
    cost: f64,
}

/// An absorbed site takes the main version of the site that absorbed it.
pub fn versions_of_each<'a>(sites: &[Site], loops: &'a [Loop<'a>], vscale: u32) -> Vec<Vec<Version<'a>>> {
    let all: Vec<_> = sites.iter().map(|site| versions(site, loops, vscale)).collect();
    let hosts: Vec<_> = all.iter().filter_map(|versions| versions.first()).filter(|main| !main.is_absorbed).collect();
    let resolve = |versions: &Vec<Version<'a>>| {
        let (absorbed, own): (Vec<_>, Vec<_>) = versions.iter().cloned().partition(|version| version.is_absorbed);
        let holds_it = |host: &&&Version| absorbed.iter().any(|version| std::ptr::eq(version.code, host.code));
        hosts.iter().find(holds_it).map_or(own, |&host| vec![host.clone()])
    };
    all.iter().map(resolve).collect()
}

/// The versions of a site, the main one first.
pub fn versions<'a>(site: &Site, loops: &'a [Loop<'a>], vscale: u32) -> Vec<Version<'a>> {
    let mut versions: Vec<_> = loops.iter().filter_map(|code| Version::new(site, code, vscale)).collect();
    if versions.iter().any(|version| version.code.is_innermost) {
        versions.retain(|version| version.code.is_innermost);
    }
    // Loops that only copy a temporary, or that hold a small part of the statements, are not the main one.
    let computed = |version: &Version| version.lines(&[Work::Add, Work::Multiply]).len();
    let most = versions.iter().map(computed).max().unwrap_or(0);
    let class = |version: &Version| (version.is_absorbed, 2 * computed(version) < most, version.lanes.is_none());
    versions.sort_by(|a, b| class(a).cmp(&class(b)).then(a.cost.total_cmp(&b.cost)));
    if most == 0 && versions.first().is_some_and(|main| main.lanes.is_none() && copies_in_bulk(site, main.code)) {
        versions.clear();
    }
    versions
}

/// Whether the site became `memset` or its kin, so that what loops are left serve only unusual strides.
fn copies_in_bulk(site: &Site, code: &Loop) -> bool {
    let mut all = code.function.blocks.iter().flat_map(|block| &block.instructions);
    all.any(|call| call.text.contains("@llvm.mem") && call.place.as_ref().is_some_and(|place| site.contains(place)))
}

/// Whether some of the site's work is in no innermost loop, and so in no count. `main` may be only a short statement
/// in the site's own loop, or may only fill a temporary for flang's run-time library.
pub fn is_partial(site: &Site, main: &Loop, loops: &[Loop]) -> bool {
    let line_of = |instruction: &Instruction| {
        instruction.place.as_ref().filter(|place| site.contains(place)).map(|place| place.line)
    };
    let closes_site = |code: &Loop| code.back_edges().any(|edge| line_of(edge) == Some(site.place.line));
    let is_inside = main.back_edges().any(|edge| line_of(edge) > Some(site.place.line))
        && loops.iter().any(|code| main.is_inside(code) && closes_site(code));
    let computes = |name: &str| !["io", "Stop", "Report"].iter().any(|other| name.starts_with(other));
    let mut all = main.function.blocks.iter().flat_map(|block| &block.instructions);
    is_inside || all.any(|call| line_of(call).is_some() && call.text.split("@_FortranA").skip(1).any(computes))
}

/// The main version, and the best loops for the statements that it lacks.
pub fn parts<'a, 'v>(versions: &'v [Version<'a>]) -> Vec<&'v Version<'a>> {
    let mut covered = BTreeSet::new();
    let adds_lines = |(index, version): &(usize, &Version)| {
        let lines = version.lines(&[Work::Store, Work::Add, Work::Multiply]);
        let is_part = *index == 0 || (!lines.is_empty() && lines.is_disjoint(&covered));
        covered.extend(lines.into_iter().filter(|_| is_part));
        is_part
    };
    versions.iter().enumerate().filter(adds_lines).map(|(_, version)| version).collect()
}

impl<'a> Version<'a> {
    fn new(site: &Site, code: &'a Loop<'a>, vscale: u32) -> Option<Self> {
        let in_site = |instruction: &Instruction| instruction.place.as_ref().is_some_and(|place| site.contains(place));
        let (own, others): (Vec<_>, Vec<_>) =
            code.instructions().filter(|instruction| instruction.work.is_some()).partition(|work| in_site(work));
        let mut done: BTreeMap<(Work, u32), u64> = BTreeMap::new();
        let blended = code.blended_subtractions();
        for instruction in own.iter().filter(|work| !blended.iter().any(|half| std::ptr::eq(*half, **work))) {
            let key = (instruction.work?, site.counted_line(instruction.place.as_ref()?.line));
            *done.entry(key).or_default() += u64::from(instruction.lanes.at(vscale));
        }
        let only_loads = !code.back_edges().any(in_site) && done.keys().all(|(work, _)| *work == Work::Load);
        if only_loads && (done.is_empty() || !code.is_innermost) {
            return None;
        }
        let lanes = vector_lanes(code, vscale);
        let width = f64::from(lanes.unwrap_or_default().at(vscale));
        let mut elements = elements(&done, site).unwrap_or(width);
        if site.branches && (elements > 1.0 || own.iter().all(|work| work.lanes.is_vector())) {
            // The stores of several branches often become one.
            elements = (elements / width).ceil() * width;
        }
        // The two halves of one complex number do not make a vector loop.
        let lanes = lanes.filter(|_| elements > 1.0 && blended.is_empty() || width > 2.0);
        let others = others.iter().filter(|work| work.place.is_some()).count();
        let share = if own.is_empty() { 1.0 } else { own.len() as f64 / (own.len() + others) as f64 };
        let cost = share * code.instructions().count() as f64 / elements;
        Some(Self { code, lanes, elements, is_absorbed: only_loads, done, cost })
    }

    fn lines(&self, kinds: &[Work]) -> BTreeSet<u32> {
        self.done.keys().filter(|(work, _)| kinds.contains(work)).map(|&(_, line)| line).collect()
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
        (stores, adds) => {
            stores.or(adds).or([Work::Multiply, Work::LocalStore, Work::Load].into_iter().find_map(ratio))?
        }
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

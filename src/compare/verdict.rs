//! Says which compiler's loop is better.

use std::collections::{BTreeMap, BTreeSet};

use super::report::{Better, Comparison, Counts, Measure, Verdict};

/// Costs within this ratio of each other are level.
const MARGIN: f64 = 1.05;

pub fn judge(loops: &[Comparison], index: usize) -> Option<Verdict> {
    let group = fused_group(loops, index);
    [Measure::EstimatedCyclesPerElement, Measure::InstructionsPerElement].into_iter().find_map(|measure| {
        let [Some(flang), Some(fhoist)] = totals(&group, measure) else { return None };
        let better = match fhoist / flang {
            ratio if ratio > MARGIN => Better::Flang,
            ratio if ratio < 1.0 / MARGIN => Better::Fhoist,
            _ => Better::Neither,
        };
        // Work that is not counted could only make a side worse.
        let is_sure = group.iter().all(|pair| {
            (!pair.flang.partial || better == Better::Fhoist) && (!pair.fhoist.partial || better == Better::Flang)
        });
        is_sure.then(|| Verdict { better, measure, lines: group.iter().map(|pair| pair.line).collect(), fhoist, flang })
    })
}

/// A loop and all that either compiler fused with it.
pub fn fused_group(loops: &[Comparison], index: usize) -> Vec<&Comparison> {
    let shared = |a: &Counts, b: &Counts| a.identity.is_some() && a.identity == b.identity;
    let mut group = BTreeSet::from([index]);
    let mut pending = vec![&loops[index]];
    while let Some(member) = pending.pop() {
        for (index, other) in loops.iter().enumerate() {
            if (shared(&member.fhoist, &other.fhoist) || shared(&member.flang, &other.flang)) && group.insert(index) {
                pending.push(other);
            }
        }
    }
    group.into_iter().map(|member| &loops[member]).collect()
}

/// What a group costs with flang, and with fhoist.
pub fn totals(group: &[&Comparison], measure: Measure) -> [Option<f64>; 2] {
    [0, 1].map(|side| total(group.iter().map(|pair| pair.sides()[side].1), measure))
}

/// Counts shared code once.
fn total<'a>(side: impl Iterator<Item = &'a Counts>, measure: Measure) -> Option<f64> {
    let distinct: BTreeMap<_, _> =
        side.flat_map(Counts::parts).map(|counts| (&counts.identity, measure.of(counts))).collect();
    distinct.into_values().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(label: &str, instructions_per_element: f64) -> Counts {
        let identity = Some(("f".into(), label.into()));
        Counts { versions: 1, instructions: 1, instructions_per_element, identity, ..Counts::default() }
    }

    fn pair(line: u32, fhoist: Counts, flang: Counts) -> Comparison {
        let [procedure, file, statement] = Default::default();
        Comparison { procedure, file, line, statement, fhoist, flang, without: BTreeMap::new(), verdict: None }
    }

    #[test]
    fn the_cheaper_loop_wins_whoever_made_it() {
        let better = |ours, theirs| judge(&[pair(1, counts("a", ours), counts("a", theirs))], 0).unwrap().better;
        assert_eq!(better(1.0, 2.0), Better::Fhoist);
        assert_eq!(better(2.0, 1.0), Better::Flang);
        assert_eq!(better(1.0, 1.02), Better::Neither);
    }

    #[test]
    fn a_fused_loop_is_set_against_all_that_it_replaces() {
        let loops = [pair(1, counts("a", 3.0), counts("a", 2.0)), pair(2, counts("a", 3.0), counts("b", 2.0))];
        let verdict = judge(&loops, 1).unwrap();
        assert_eq!((verdict.better, verdict.fhoist, verdict.flang), (Better::Fhoist, 3.0, 4.0));
        assert_eq!(verdict.lines, [1, 2]);
    }

    #[test]
    fn there_is_no_verdict_without_a_loop_on_each_side() {
        assert_eq!(judge(&[pair(1, counts("a", 1.0), Counts::default())], 0), None);
    }
}

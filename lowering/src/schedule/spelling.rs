//! A plan as text: the loops of its nest from the outermost on, each with what is done to it, as in `j:jam4,i:lanes16`.

use fhoist_dialects::loops::{Lanes, Locals, Stmt};

use super::plan::{Jam, Plan};
use crate::analysis::shape::loops_in;
use crate::transform::context::Context;
use crate::transform::vectorize::Shape;

const MAX_FACTOR: u16 = 16;
const MAX_LANES: u16 = 128;

pub fn spell(plan: &Plan, nest: &[Stmt], locals: &Locals) -> String {
    let mut loops = Vec::new();
    for inner in loops_in(nest) {
        let mut words = vec![locals[inner.counter].name.to_string()];
        words.extend(plan.jams.get(&inner.counter).map(|jam| format!("{}{}", jam.pass(), jam.factor)));
        if let Some(shape) = plan.vectors.get(&inner.counter) {
            words.push(format!("lanes{}", shape.lanes.count));
            words.extend(shape.packs.then(|| "pack".to_owned()));
            words.extend(shape.realigns.then(|| "realign".to_owned()));
        }
        loops.push(words.join(":"));
    }
    loops.join(",")
}

/// The plan that `--plan` forces on the nests whose loops have these names, in this order.
#[derive(Clone, Debug)]
pub struct ForcedPlan(Vec<Level>);

#[derive(Clone, Debug, Default)]
struct Level {
    name: String,
    jam: Option<Jam>,
    lanes: Option<u16>,
    packs: bool,
    realigns: bool,
}

impl std::str::FromStr for ForcedPlan {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split(',').map(Level::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Level {
    fn parse(text: &str) -> Result<Self, String> {
        let mut words = text.split(':');
        let mut level = Self { name: words.next().unwrap_or_default().to_lowercase(), ..Self::default() };
        for word in words {
            let kind = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
            match (kind, word[kind.len()..].parse::<u16>().ok()) {
                ("jam" | "skew", Some(factor @ 2..=MAX_FACTOR)) => {
                    level.jam = Some(Jam { factor: factor.into(), is_skewed: kind == "skew" });
                }
                ("lanes", Some(count @ 2..=MAX_LANES)) if count.is_power_of_two() => level.lanes = Some(count),
                ("pack", None) => level.packs = true,
                ("realign", None) => level.realigns = true,
                _ => {
                    return Err(format!(
                        "`{word}` is none of jamN and skewN (up to {MAX_FACTOR}), lanesN (a power of two up to \
                         {MAX_LANES}), pack and realign"
                    ));
                }
            }
        }
        if level.jam.is_some() && level.lanes.is_some() {
            return Err(format!("`{text}` has both a jam and lanes"));
        }
        Ok(level)
    }
}

impl ForcedPlan {
    /// The plan, if it names the loops of this nest.
    pub(super) fn of(&self, nest: &[Stmt], cx: &Context) -> Option<Plan> {
        let loops = loops_in(nest);
        if !loops.iter().map(|inner| &*cx.facts.locals[inner.counter].name).eq(self.0.iter().map(|level| &*level.name))
        {
            return None;
        }
        let mut plan = Plan::default();
        for (inner, level) in loops.iter().zip(&self.0) {
            plan.jams.extend(level.jam.map(|jam| (inner.counter, jam)));
            if let Some(count) = level.lanes {
                let shape = Shape::of(Lanes { count, scalable: cx.machine.is_scalable });
                plan.vectors.insert(inner.counter, Shape { packs: level.packs, realigns: level.realigns, ..shape });
            }
        }
        Some(plan)
    }
}

//! The random input from which a program grows. Every genome gives a conforming program, so shrinking needs no care.

use proptest::collection::vec;
use proptest::prelude::*;

/// More choices than any one statement makes.
const FULL_DETAIL: u16 = 128;

#[derive(Clone, Debug)]
pub struct Genome {
    /// Decides which features the program may use.
    pub style: u64,
    /// Decides how each array is declared and passed, and the flags.
    pub data: Choices,
    pub statements: Vec<Gene>,
}

/// One statement: a construct around its children, or a simple statement if it has none.
#[derive(Clone, Debug)]
pub struct Gene {
    pub choices: Choices,
    pub children: Vec<Gene>,
}

/// A stream of choices. After `detail` of them each is the first alternative, which is always the plainest.
#[derive(Clone, Copy, Debug)]
pub struct Choices {
    seed: u64,
    detail: u16,
}

pub fn genome() -> impl Strategy<Value = Genome> {
    let statements = prop_oneof![vec(gene(3), 1..=1), vec(gene(2), 1..=3)];
    (any::<u64>().no_shrink(), statements, choices()).prop_map(|(style, statements, data)| Genome {
        style,
        data,
        statements,
    })
}

fn gene(depth: u32) -> BoxedStrategy<Gene> {
    let leaf = choices().prop_map(|choices| Gene { choices, children: Vec::new() });
    if depth == 0 {
        return leaf.boxed();
    }
    let construct = (vec(gene(depth - 1), 0..=3), choices()).prop_map(|(children, choices)| Gene { choices, children });
    prop_oneof![3 => leaf, depth * depth => construct].boxed()
}

fn choices() -> impl Strategy<Value = Choices> {
    // Nearly always full at first; shrinking then searches for the least detail that still fails.
    (any::<u64>().no_shrink(), 0..32 * FULL_DETAIL).prop_map(|(seed, detail)| Choices { seed, detail })
}

impl Choices {
    pub fn new(seed: u64) -> Self {
        Self { seed, detail: u16::MAX }
    }

    /// An independent stream for a named thing, so that what it gets does not depend on the rest of the program.
    pub fn about(self, name: &str) -> Self {
        Self { seed: name.bytes().fold(self.seed, |seed, byte| mix(seed ^ u64::from(byte))), ..self }
    }

    pub fn below(&mut self, count: usize) -> usize {
        let Some(detail) = self.detail.checked_sub(1) else { return 0 };
        *self = Self { seed: mix(self.seed), detail };
        (self.seed % count as u64) as usize
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) >= 100 - percent
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn weighted<T: Copy>(&mut self, items: &[(usize, T)]) -> T {
        let mut rest = self.below(items.iter().map(|(weight, _)| weight).sum());
        for (weight, item) in items {
            if rest < *weight {
                return *item;
            }
            rest -= weight;
        }
        unreachable!("the weights add up to more than the choice")
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (0..items.len()).for_each(|first| items.swap(first, first + self.below(items.len() - first)));
    }
}

/// One step of SplitMix64.
fn mix(seed: u64) -> u64 {
    let bits = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

//! Formulas over unknown truth values, as ordered decision diagrams: equal formulas have equal numbers.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Formula(usize);

impl Formula {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
}

/// An unknown, and the formula where it is false and where it is true. Those have only older unknowns.
type Decision = (usize, [Formula; 2]);

pub struct Logic {
    decisions: Vec<Decision>,
    numbers: FxHashMap<Decision, Formula>,
    choices: FxHashMap<[Formula; 3], Formula>,
}

impl Logic {
    pub fn new() -> Self {
        let decisions = vec![(0, [Formula::FALSE; 2]), (0, [Formula::TRUE; 2])];
        Self { decisions, numbers: FxHashMap::default(), choices: FxHashMap::default() }
    }

    /// The work done so far, which can grow exponentially.
    pub fn effort(&self) -> usize {
        self.choices.len()
    }

    pub fn unknown(&mut self) -> Formula {
        self.decide((self.decisions.len(), [Formula::FALSE, Formula::TRUE]))
    }

    pub fn not(&mut self, formula: Formula) -> Formula {
        self.choose(formula, Formula::FALSE, Formula::TRUE)
    }

    pub fn and(&mut self, left: Formula, right: Formula) -> Formula {
        self.choose(left, right, Formula::FALSE)
    }

    pub fn or(&mut self, left: Formula, right: Formula) -> Formula {
        self.choose(left, Formula::TRUE, right)
    }

    pub fn implies(&mut self, premise: Formula, conclusion: Formula) -> bool {
        self.choose(premise, conclusion, Formula::TRUE) == Formula::TRUE
    }

    pub fn choose(&mut self, condition: Formula, then: Formula, otherwise: Formula) -> Formula {
        let parts = [condition, then, otherwise];
        if condition == Formula::TRUE || then == otherwise {
            return then;
        } else if condition == Formula::FALSE {
            return otherwise;
        } else if let Some(&known) = self.choices.get(&parts) {
            return known;
        }
        let newest = parts.iter().map(|part| self.decisions[part.0].0).fold(0, usize::max);
        let cases = [0, 1].map(|case| {
            let given = |part: Formula| match self.decisions[part.0] {
                (unknown, cases) if unknown == newest => cases[case],
                _ => part,
            };
            let [condition, then, otherwise] = parts.map(given);
            self.choose(condition, then, otherwise)
        });
        let chosen = if cases[0] == cases[1] { cases[0] } else { self.decide((newest, cases)) };
        self.choices.insert(parts, chosen);
        chosen
    }

    fn decide(&mut self, decision: Decision) -> Formula {
        *self.numbers.entry(decision).or_insert_with(|| {
            self.decisions.push(decision);
            Formula(self.decisions.len() - 1)
        })
    }
}

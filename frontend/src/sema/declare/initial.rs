//! The initial value of one variable, built up from initializers and DATA.

use std::collections::BTreeMap;

use crate::typed::{InitialRun, Value};

/// Maps the first position of each run to its length and value, so that a huge array costs little.
#[derive(Default)]
pub(in crate::sema) struct Runs(BTreeMap<u64, (u64, Value)>);

impl Runs {
    /// Overwrites `count` elements from `first`.
    pub(super) fn set(&mut self, first: u64, count: u64, value: Value) {
        if count > 0 {
            self.remove(first, count);
            self.0.insert(first, (count, value));
        }
    }

    pub(super) fn take(&mut self, position: u64) -> Option<Value> {
        self.remove(position, 1)
    }

    /// Gives the last value removed.
    fn remove(&mut self, first: u64, count: u64) -> Option<Value> {
        let end = first.saturating_add(count);
        self.split_at(first);
        self.split_at(end);
        self.0.extract_if(first..end, |_, _| true).last().map(|(_, (_, value))| value)
    }

    fn split_at(&mut self, position: u64) {
        let Some((&first, (count, value))) = self.0.range_mut(..position).next_back() else { return };
        if position - first < *count {
            let rest = (*count - (position - first), value.clone());
            *count = position - first;
            self.0.insert(position, rest);
        }
    }

    pub(in crate::sema) fn into_initial(self) -> Vec<InitialRun> {
        self.0.into_iter().map(|(first, (count, value))| InitialRun { first, count, value }).collect()
    }
}

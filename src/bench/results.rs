//! The times that a benchmark run found, as data and as a table.

use std::collections::BTreeMap;

use serde::Serialize;

use super::toolchain::{Compiler, Name};

#[derive(Debug, Serialize)]
pub struct Results<'a> {
    pub compilers: &'a [Compiler],
    pub threads: Option<u32>,
    pub results: Vec<Row>,
    pub failures: Vec<Failure>,
    /// Of the speedups.
    pub geometric_mean: Option<f64>,
}

/// One kernel at one size, or a whole program.
#[derive(Debug, Serialize)]
pub struct Row {
    pub kernel: String,
    pub family: Option<String>,
    pub n: Option<u32>,
    pub times: BTreeMap<Name, Time>,
    /// The faster peer's time over fhoist's.
    pub speedup: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Time {
    /// Of one call, in the best round.
    pub seconds: f64,
    /// How much slower the worst round was, as a fraction.
    pub spread: f64,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    pub kernel: String,
    pub message: String,
}

const NAME_COLUMNS: usize = 22;

impl Time {
    pub fn of_rounds(rounds: &[f64]) -> Self {
        let seconds = rounds.iter().copied().fold(f64::INFINITY, f64::min);
        Self { seconds, spread: rounds.iter().copied().fold(0.0, f64::max) / seconds - 1.0 }
    }
}

impl Row {
    pub fn new(kernel: &str, family: Option<String>, n: Option<u32>, times: BTreeMap<Name, Time>) -> Self {
        let peers = times.iter().filter(|(name, _)| **name != Name::Fhoist).map(|(_, time)| time.seconds);
        let speedup = peers.fold(f64::INFINITY, f64::min) / times[&Name::Fhoist].seconds;
        Self { kernel: kernel.into(), family, n, times, speedup }
    }

    pub fn text(&self) -> String {
        let cell = |time: &Time| format!("{:11.2} {:>5}", 1e6 * time.seconds, format!("+{:.0}%", 100.0 * time.spread));
        let cells: String = self.times.values().map(cell).collect();
        let size = self.n.map(|size| size.to_string()).unwrap_or_default();
        format!("{:NAME_COLUMNS$}{size:>9}{cells}{:9.2}\n", self.kernel, self.speedup)
    }
}

pub fn geometric_mean<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<f64> {
    let logarithms: Vec<f64> = rows.into_iter().map(|row| row.speedup.ln()).collect();
    (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

impl<'a> Results<'a> {
    pub fn new(compilers: &'a [Compiler], threads: Option<u32>) -> Self {
        Self { compilers, threads, results: Vec::new(), failures: Vec::new(), geometric_mean: None }
    }

    pub fn heading(&self) -> String {
        let describe = |compiler: &Compiler| format!("{}: {}\n", compiler.version, compiler.flags.join(" "));
        let compilers: String = self.compilers.iter().map(describe).collect();
        let threads = self.threads.map(|threads| format!(" with OMP_NUM_THREADS={threads}")).unwrap_or_default();
        let names: String = self.compilers.iter().map(|compiler| format!("{:>11}{:6}", compiler.name, "")).collect();
        format!(
            "{compilers}Microseconds per call or run{threads} in the best round, and how much slower the worst round was.\n\n\
             {:NAME_COLUMNS$}{:>9}{names}{:>9}\n",
            "kernel", "n", "speedup"
        )
    }

    pub fn summary(&self) -> String {
        let Some(mean) = self.geometric_mean else { return String::new() };
        let mut families: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
        for row in &self.results {
            families.entry(row.family.as_deref().unwrap_or("other")).or_default().push(row);
        }
        let family_mean = |(family, rows): (_, Vec<_>)| Some(format!("{family} {:.2}", geometric_mean(rows)?));
        let means: Vec<_> = families.into_iter().filter_map(family_mean).collect();
        let means = if means.len() > 1 { means.join("  ") + "\n" } else { String::new() };
        let agreement = if self.failures.is_empty() { " All results agree." } else { "" };
        let mut speedups: Vec<_> = self.results.iter().map(|row| row.speedup).collect();
        speedups.sort_by(f64::total_cmp);
        let (median, worst) = ((speedups[(speedups.len() - 1) / 2] + speedups[speedups.len() / 2]) / 2.0, speedups[0]);
        let spread =
            if speedups.len() > 1 { format!("Median {median:.2}, worst {worst:.2}.\n") } else { String::new() };
        format!("\n{means}{spread}Geometric mean of the speedup over the faster peer: {mean:.2}.{agreement}\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(gfortran: f64, flang: f64, fhoist: f64) -> Row {
        let times = [(Name::Gfortran, gfortran), (Name::Flang, flang), (Name::Fhoist, fhoist)];
        Row::new("k", None, Some(1), times.map(|(name, seconds)| (name, Time::of_rounds(&[seconds]))).into())
    }

    #[test]
    fn a_time_is_the_best_round() {
        assert_eq!(Time::of_rounds(&[5.0, 4.0, 6.0]), Time { seconds: 4.0, spread: 0.5 });
    }

    #[test]
    fn speedups_are_over_the_faster_peer() {
        let rows = [row(8.0, 9.0, 1.0), row(3.0, 1.0, 2.0)];
        assert_eq!((rows[0].speedup, rows[1].speedup), (8.0, 0.5));
        assert!((geometric_mean(&rows).unwrap() - 2.0).abs() < 1e-12);
    }
}

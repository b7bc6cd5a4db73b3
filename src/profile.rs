//! The record that an instrumented program writes: a line of JSON for each run, and for each nest of each thread.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fhoist_dialects::loops::Finalist;
use serde::{Deserialize, Serialize};

use crate::{Error, files};

/// It stands in `lowering/src/llvm/recorder/recorder.ll` too.
const VERSION: u32 = 1;
/// A finalist must have run this often, and have taken this share of the best estimate's time or less.
const LEAST_TRIALS: f64 = 8.0;
const CLEAR_WIN: f64 = 0.93;

/// What a compilation is to do about records.
#[derive(Clone, Debug)]
pub struct Recording {
    /// `--instrument`
    pub instrument: bool,
    /// `--profile`
    pub profile: Option<Profile>,
}

/// What the compiler knew of a nest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct About {
    pub file: String,
    pub line: u32,
    pub procedure: String,
    /// Its text, from `line` on.
    pub source: Vec<String>,
    /// The lines of the loops whose trips are counted.
    pub loops: Vec<u32>,
    pub remarks: Vec<Remark>,
    pub finalist: Finalist,
    /// It makes calls, whose nests have times of their own.
    pub calls: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Remark {
    pub line: u32,
    pub pass: String,
    pub applied: bool,
    pub message: String,
    pub advice: Option<String>,
}

/// All that some records say of one place in the source, whatever copies of it inlining has made.
#[derive(Clone, Debug)]
pub struct Nest {
    pub about: About,
    pub entries: u64,
    pub seconds: f64,
    /// For the line of a loop: the sum of its trip counts, and the entries that were summed.
    trips: BTreeMap<u32, (f64, f64)>,
    trials: BTreeMap<Finalist, Trial>,
}

/// The sums over the timed entries of one finalist.
#[derive(Clone, Copy, Debug, Default)]
struct Trial {
    entries: f64,
    nanoseconds: f64,
    trips: f64,
}

impl Trial {
    /// Whether it was clearly faster, on data of about the same size.
    fn beats(&self, other: &Self) -> bool {
        let sizes = [self, other].map(|trial| trial.trips / trial.entries);
        self.entries.min(other.entries) >= LEAST_TRIALS
            && sizes[0] >= CLEAR_WIN.sqrt() * sizes[1]
            && self.mean() < CLEAR_WIN * other.mean()
    }

    fn mean(&self) -> f64 {
        self.nanoseconds / self.entries
    }
}

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub runs: usize,
    /// The CPU time of the runs.
    pub seconds: f64,
    /// Hottest first.
    pub nests: Vec<Nest>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
struct Line {
    #[serde(flatten)]
    content: Content,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Run { nanoseconds: u64 },
    Nest(Counts),
}

#[derive(Deserialize)]
struct Counts {
    entries: u64,
    /// The entries that `nanoseconds` and `trips` stand for.
    covered: u64,
    /// An estimate, which for a very short nest may lie below zero.
    nanoseconds: i64,
    trips: Vec<i64>,
    about: About,
}

impl Profile {
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let (mut profile, mut nests) = (Self::default(), BTreeMap::new());
        for path in paths {
            for content in lines(path)? {
                match content {
                    Content::Run { nanoseconds } => {
                        profile.runs += 1;
                        profile.seconds += nanoseconds as f64 / 1e9;
                    }
                    Content::Nest(counts) => {
                        let About { file, line, source, .. } = counts.about.clone();
                        let key = (file, line, source.into_iter().next());
                        nests.entry(key).or_insert_with(|| Nest::new(&counts.about)).add(counts);
                    }
                }
            }
        }
        profile.nests = nests.into_values().map(|nest| Nest { seconds: nest.seconds.max(0.0), ..nest }).collect();
        profile.nests.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        // The nests' times are estimates, which run high for short nests, and must not add up to more than the whole.
        let estimated = profile.seconds_in_nests();
        if profile.runs == 0 {
            profile.seconds = estimated;
        } else if estimated > profile.seconds {
            profile.nests.iter_mut().for_each(|nest| nest.seconds *= profile.seconds / estimated);
        }
        Ok(profile)
    }

    pub fn seconds_in_nests(&self) -> f64 {
        self.nests.iter().fold(0.0, |sum, nest| sum + nest.seconds)
    }
}

fn lines(path: &Path) -> Result<Vec<Content>, Error> {
    let refusal =
        |why: String| Error::Input(format!("{} is not a record that this fhoist reads: {why}", path.display()));
    let text = files::read(path)?;
    let mut contents = Vec::new();
    for (index, line) in text.split(|&byte| byte == b'\n').enumerate().filter(|(_, line)| !line.trim_ascii().is_empty())
    {
        let damaged = |_| refusal(format!("line {} is damaged", index + 1));
        let Versioned { version } = serde_json::from_slice(line).map_err(damaged)?;
        if version != VERSION {
            return Err(refusal(format!("its version is {version}, not {VERSION}")));
        }
        contents.push(serde_json::from_slice::<Line>(line).map_err(damaged)?.content);
    }
    if contents.is_empty() { Err(refusal("it is empty".into())) } else { Ok(contents) }
}

impl Nest {
    fn new(about: &About) -> Self {
        Self { about: about.clone(), entries: 0, seconds: 0.0, trips: BTreeMap::new(), trials: BTreeMap::new() }
    }

    fn add(&mut self, Counts { entries, covered, nanoseconds, trips, about }: Counts) {
        let covered = covered.max(1) as f64;
        self.entries = self.entries.saturating_add(entries);
        self.seconds += nanoseconds as f64 / 1e9 * entries as f64 / covered;
        let trial = self.trials.entry(about.finalist).or_default();
        trial.entries += covered;
        trial.nanoseconds += nanoseconds as f64;
        trial.trips += trips.iter().map(|&sum| sum as f64).sum::<f64>();
        for (line, sum) in about.loops.into_iter().zip(trips) {
            let (all, count) = self.trips.entry(line).or_default();
            (*all, *count) = (*all + sum.max(0) as f64, *count + covered);
        }
        self.about.remarks.extend(about.remarks);
        self.about.remarks.sort();
        self.about.remarks.dedup();
    }

    /// The finalist that is to replace the best estimate.
    pub fn winner(&self) -> Option<Finalist> {
        let best = self.trials.get(&Finalist::Best)?;
        let winners = self.trials.iter().filter(|(_, trial)| trial.beats(best));
        winners.min_by(|a, b| a.1.mean().total_cmp(&b.1.mean())).map(|(finalist, _)| *finalist)
    }

    /// The mean seconds of an entry of each finalist, if several have run.
    pub fn finalists(&self) -> BTreeMap<Finalist, f64> {
        let trials = self.trials.iter().filter(|_| self.trials.len() > 1);
        trials.map(|(finalist, trial)| (*finalist, trial.mean() / 1e9)).collect()
    }

    /// The line of each counted loop, and its mean trip count.
    pub fn trips(&self) -> impl Iterator<Item = (u32, f64)> {
        self.trips.iter().map(|(&line, (sum, count))| (line, sum / count))
    }
}

//! Random whole programs of several files, which must give gfortran's bits under `-ffp-contract=off`.

mod batch;
mod call;
mod feature;
mod operand;
mod program;
mod statement;

use std::ops::Range;
use std::path::Path;
use std::{env, fs};

use self::batch::{Batch, Member, STATEMENTS};
use super::setting;
use crate::support::FHOIST;

/// The programs in a batch of the long run.
const BATCH: usize = 50;

#[test]
fn seeded_programs() {
    check(0..4, 12, FHOIST);
}

#[test]
#[ignore = "runs for as long as BATCHES says"]
fn many_programs() {
    let first = setting("FIRST", 100);
    check(first..first + setting("BATCHES", 200), BATCH, &env::var("COMPILER").unwrap_or(FHOIST.to_owned()));
}

fn check(batches: Range<usize>, size: usize, compiler: &str) {
    let (mut programs, mut compiled, mut failures) = (0, 0, Vec::new());
    for number in batches {
        let batch = Batch::new(number);
        let members: Vec<_> = (0..size).map(|slot| Member { number: number * BATCH + slot, only: None }).collect();
        let earlier = failures.len();
        match batch.run(&members, compiler) {
            Ok(outcome) => {
                (programs, compiled) = (programs + size, compiled + outcome.compiled);
                let shrunk = shrunk(&batch, &outcome.wrong, compiler).into_iter();
                failures.extend(shrunk.map(|member| save(&batch, &[member], compiler, &member.number.to_string())));
            }
            Err(message) => {
                failures.push(format!("{}: {message}", save(&batch, &members, compiler, &format!("batch-{number}"))));
            }
        }
        println!(
            "batch {number}: {programs} programs so far, {compiled} with fhoist's code {:?}",
            &failures[earlier..]
        );
    }
    assert!(failures.is_empty(), "`sh run` in each of these folders shows a failure:\n{}", failures.join("\n"));
    assert!(2 * compiled > programs, "fhoist's code ran in only {compiled} of {programs} programs");
}

/// Each program cut down to one statement, if one fails alone.
fn shrunk(batch: &Batch, wrong: &[Member], compiler: &str) -> Vec<Member> {
    let alone =
        |member: &Member| (0..STATEMENTS).map(|only| Member { only: Some(only), ..*member }).collect::<Vec<_>>();
    let singles: Vec<_> = wrong.iter().flat_map(alone).collect();
    let still_wrong = (!singles.is_empty()).then(|| batch.run(&singles, compiler).ok()).flatten();
    let still_wrong = still_wrong.map(|outcome| outcome.wrong).unwrap_or_default();
    wrong
        .iter()
        .map(|whole| *still_wrong.iter().find(|single| single.number == whole.number).unwrap_or(whole))
        .collect()
}

/// Returns the folder.
fn save(batch: &Batch, members: &[Member], compiler: &str, name: &str) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("whole-{name}"));
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in batch.files(members, compiler) {
        fs::write(folder.join(name), text).unwrap();
    }
    folder.display().to_string()
}

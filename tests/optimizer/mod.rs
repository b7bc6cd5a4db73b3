//! File tests of the optimizer. Each file says what must become of its loops, and is also run in every way.

use std::fs;

use fhoist_lowering::{Outcome, Pass, Remark};
use regex_lite::Regex;

use crate::support::differential::interpreted::{Checks, Subject};
use crate::support::differential::native::{self, Build};
use crate::support::differential::{Case, Isa};
use crate::support::{Checked, Sandbox, case_name, case_paths, check_each};

const FOLDER: &str = "tests/optimizer";

/// The targets of an expectation that names none.
const USUAL: [Isa; 2] = [Isa::Avx2, Isa::Sve];

struct Expectation {
    isas: Vec<Isa>,
    holds: bool,
    claim: Claim,
}

enum Claim {
    Fires(Pass),
    /// The pass changes nothing, and gives a reason that has a match.
    Declines(Pass, Regex),
    /// The text of a stage, or of the remarks, has a match.
    Matches(String, Regex),
}

#[test]
fn each_step_keeps_the_meaning_and_the_code_has_its_shape() {
    check_each(&case_paths(FOLDER), |path| {
        let case = read(path)?;
        let (subject, expectations) = (Subject::new(&case)?, expectations(&case)?);
        for isa in [Isa::Avx2, Isa::Sve, Isa::Avx512, Isa::Sse2, Isa::Neon] {
            let (module, remarks) =
                subject.optimize(isa, if USUAL.contains(&isa) { Checks::EachStep } else { Checks::AtTheEnd })?;
            for (line, expectation) in expectations.iter().filter(|(_, expectation)| expectation.isas.contains(&isa)) {
                if expectation.claim.holds(&case, isa, &module.to_string(), &remarks)? != expectation.holds {
                    return Err(format!("on {isa}, `{line}` is false\n{}", remark_text(&remarks)));
                }
            }
        }
        Ok(())
    });
}

#[test]
fn machine_code_gives_the_same_results() {
    let paths = case_paths(FOLDER);
    let cases: Vec<_> = paths.iter().map(|path| read(path).unwrap()).collect();
    let expected: Vec<_> = cases.iter().map(|case| Subject::new(case).unwrap().expected).collect();
    let builds = [
        Build::Gfortran,
        Build::Unoptimized,
        Build::Optimized(Isa::Avx2),
        Build::Optimized(Isa::Native),
        Build::Optimized(Isa::Sve),
    ];
    let failures = native::failures(&cases.iter().zip(&expected).collect::<Vec<_>>(), &builds);
    let messages: Vec<_> =
        failures.iter().map(|(place, message)| format!("{}: {message}", case_name(&paths[*place]))).collect();
    assert!(messages.is_empty(), "{}", messages.join("\n"));
}

#[test]
fn an_unknown_directive_fails() {
    for directive in [
        "fire fuse",
        "declines fuse",
        "fires fusion",
        "mmx fires fuse",
        "llvm holds x",
        "fir has (",
        "data real(3) :: a",
    ] {
        let parsed = Case::parse(&format!("!@ run call k()\n!@ {directive}\n"));
        assert!(parsed.and_then(|case| expectations(&case).map(drop)).is_err(), "{directive}");
    }
}

fn read(path: &std::path::Path) -> Checked<Case> {
    Case::parse(&fs::read_to_string(path).unwrap())
}

fn expectations(case: &Case) -> Checked<Vec<(&str, Expectation)>> {
    let parse = |line| {
        Expectation::parse(line).map(|parsed| (line, parsed)).ok_or_else(|| format!("unknown directive `{line}`"))
    };
    case.others.iter().map(String::as_str).map(parse).collect()
}

impl Expectation {
    /// `[isa,…] fires pass`, `[isa,…] declines pass pattern` or `[isa,…] stage has|lacks pattern`.
    fn parse(line: &str) -> Option<Self> {
        let (first, rest) = line.split_once(' ')?;
        let named: Result<_, _> = first.split(',').map(str::parse).collect();
        let (isas, line) = named.map_or((USUAL.to_vec(), line), |isas| (isas, rest));
        let (holds, claim) = match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
            ["fires", pass] => (true, Claim::Fires(pass.parse().ok()?)),
            ["declines", pass, reason] => (true, Claim::Declines(pass.parse().ok()?, Regex::new(reason).ok()?)),
            [stage @ ("remarks" | "loops" | "mlir" | "llvm" | "asm"), verb @ ("has" | "lacks"), pattern] => {
                (verb == "has", Claim::Matches(stage.to_owned(), Regex::new(pattern).ok()?))
            }
            _ => return None,
        };
        (!isas.contains(&Isa::Native)).then_some(Self { isas, holds, claim })
    }
}

impl Claim {
    fn holds(&self, case: &Case, isa: Isa, loops: &str, remarks: &[Remark]) -> Checked<bool> {
        let said =
            |pass, outcome| remarks.iter().filter(move |remark| (remark.pass, remark.outcome) == (pass, outcome));
        Ok(match self {
            Self::Fires(pass) => said(*pass, Outcome::Applied).count() > 0,
            Self::Declines(pass, reason) => {
                said(*pass, Outcome::Applied).count() == 0
                    && said(*pass, Outcome::Declined).any(|remark| reason.is_match(&remark.message))
            }
            Self::Matches(stage, pattern) if stage == "remarks" => pattern.is_match(&remark_text(remarks)),
            Self::Matches(stage, pattern) if stage == "loops" => pattern.is_match(loops),
            Self::Matches(stage, pattern) => {
                let arguments = format!("{} {} --emit={stage} kernel.f90 -o -", isa.flags(), case.flags);
                pattern.is_match(&Sandbox::new().write("kernel.f90", &case.source).fhoist(&arguments)?)
            }
        })
    }
}

fn remark_text(remarks: &[Remark]) -> String {
    remarks.iter().map(|remark| format!("{} {:?}: {}\n", remark.pass, remark.outcome, remark.message)).collect()
}

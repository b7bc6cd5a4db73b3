//! OpenMP and loop directives.

use fhoist_frontend::ast::*;
use fhoist_frontend::source::{OpenMpMode, SourceOptions};

use crate::{Sample, options, unpack};

const LOOP: &str = "do i = 1, n\nx = 1\nend do";

fn in_mode(openmp: OpenMpMode, text: &str) -> Sample {
    Sample::with("t.f90", format!("{text}\nend"), &SourceOptions { openmp, ..options("t.f90") })
}

#[test]
fn a_region_holds_its_constructs() {
    let inner = [
        format!("!$omp do schedule(dynamic, 4), &\n!$omp& reduction(+: s, t)\n{LOOP}\n!$omp end do nowait"),
        "!$omp atomic capture\nv = s\ns = s + 1\n!$omp end atomic".to_owned(),
        "!$OMP BARRIER".to_owned(),
        "!$omp critical (lock)\nx = 2\n!$omp end critical (lock)".to_owned(),
        format!("!$omp do simd\n{LOOP}"),
    ];
    let sample = Sample::statements(&format!(
        "!$omp parallel default(none) copyin(c)\n{}\n!$omp end parallel",
        inner.join("\n")
    ));
    unpack!(StatementKind::OpenMp(region) = sample.first());
    unpack!(
        [Clause { kind: ClauseKind::Default(Sharing::None), .. }, Clause { kind: ClauseKind::Other { .. }, .. }] =
            &region.clauses[..]
    );
    assert_eq!(sample.texts(&region.body), inner);
    let construct = |index: usize| {
        unpack!(StatementKind::OpenMp(found) = &region.body[index].kind);
        found
    };
    let clauses: Vec<_> = construct(0).clauses.iter().map(|clause| &clause.kind).collect();
    unpack!(
        [ClauseKind::Schedule(Schedule::Dynamic, Some(_)), ClauseKind::Reduction(..), ClauseKind::NoWait] =
            &clauses[..]
    );
    assert_eq!((&construct(1).kind, construct(1).body.len()), (&OpenMpKind::Atomic(AtomicKind::Capture), 2));
    unpack!(OpenMpKind::Critical(Some(_)) = &construct(3).kind);
    assert_eq!(construct(4).kind, OpenMpKind::Do { simd: true });
}

#[test]
fn other_constructs_are_kept_for_the_host() {
    let sample = Sample::statements(&format!("!$omp task depend(in: a)\n{LOOP}\n!$omp end task"));
    unpack!(StatementKind::Unsupported(task) = sample.first());
    assert_eq!(sample.texts(&task.bodies[0]), [LOOP]);
    assert!(task.mentions.iter().any(|name| name.text == "a"));
}

#[test]
fn fixed_form_sentinels() {
    let text = "C$    N = 2\n*$   &* 3\nC$OMP PARALLELDO\nC$OMP+PRIVATE(X)\nCGCC$ IVDEP\n      DO 1 I = 1, N\nC$1   X = 1\n      END";
    Sample::new("t.f", text).means("n = 2 * 3\n!$omp parallel do private(x)\n!gcc$ ivdep\ndo 1 i = 1, n\n1 x = 1");
}

#[test]
fn the_mode_decides_what_counts() {
    let text = format!("!$ n = &\n!$& 2\n!$omp parallel do simd shared(n) safelen(4)\n{LOOP}\n!$omp barrier");
    in_mode(OpenMpMode::Off, &text).means(LOOP);
    in_mode(OpenMpMode::Simd, &text).means(&format!("n = 2\n!$omp simd safelen(4)\n{LOOP}"));
    assert_eq!(in_mode(OpenMpMode::On, &text).body().len(), 3);
}

#[test]
fn simd_is_dropped_with_a_directive_that_it_relies_on() {
    let text = "!$omp simd\ndo i = 1, n\n!$omp atomic\nx = 1\nend do\n!$omp end simd";
    in_mode(OpenMpMode::Simd, text).means(LOOP);
}

#[test]
fn loop_hints_attach_to_the_next_loop() {
    for hint in ["!GCC$ ivdep", "  !gcc$ IVDEP"] {
        let sample = Sample::statements(&format!("program p\n{hint}\n!dir$ unroll(4)\n{LOOP}"));
        unpack!(StatementKind::Do(looped) = sample.first());
        unpack!([LoopDirective { kind: LoopDirectiveKind::Ivdep, span }] = &looped.directives[..]);
        assert_eq!(sample.text(*span), hint.trim());
    }
    Sample::statements(&format!("c = d\n!gcc$ ivdep\na = b\n!dir$ ivdep\n{LOOP}"))
        .means(&format!("c = d\na = b\n{LOOP}"));
}

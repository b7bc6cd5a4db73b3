//! LLVM's pass pipeline.
//!
//! It is much shorter than `default<O3>`, as the loop IR has had its inlining and its loop transforms. It has no
//! interprocedural pass and no tail recursion elimination, which the alias tags would not survive.

use super::effort::Limit;
use super::ir::Editor;
use super::{Machine, Module, spare, strict};
use crate::{Architecture, Level, Options, Pass, math};

/// The attribute of functions that are inlined only before the last phase. Until then their calls are shared and hoisted
/// whole, and their bodies are optimized once.
pub(crate) const INLINED_LATE: &str = "fhoist-inlined-late";

const COMBINE: &str = "instcombine<max-iterations=1;no-verify-fixpoint>";
const TIDY_BRANCHES: &str = "simplifycfg<switch-range-to-icmp>";
const MERGE_BRANCHES: &str = "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>";

/// Some passes, written as for `opt -passes=`, and what they are allowed to work on.
struct Phase {
    limit: Limit,
    plain: Plain,
    passes: String,
}

/// The operations on reals that passes may take to be harmless, where exceptions matter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Plain {
    None,
    InPlainLoops,
    Scalars,
}

pub(crate) fn optimize(machine: &Machine, module: &mut Module, options: &Options) -> Result<(), String> {
    machine.run(module, "always-inline")?;
    Editor::new(module).inline_those_with(INLINED_LATE);
    Editor::new(module).let_linker_merge(math::PREFIX);
    if options.level == Level::O0 {
        return Ok(());
    }
    let is_strict = !options.floats.ignores_exceptions;
    if is_strict {
        strict::constrain(module);
    }
    for Phase { limit, plain, passes } in phases(options).into_iter().filter(|phase| !phase.passes.is_empty()) {
        let relaxes = is_strict && plain != Plain::None;
        limit.impose(module);
        if relaxes {
            strict::relax_scalars(module, plain == Plain::InPlainLoops);
        }
        machine.run(module, &passes)?;
        if relaxes {
            spare::fill_unused(module);
            strict::constrain(module);
        }
    }
    Ok(())
}

/// Gives the operations on reals the forms that the code generator should see. Only clean-ups may follow.
pub(crate) fn prepare_for_code(module: &mut Module, options: &Options) {
    if options.level > Level::O0 && !options.floats.ignores_exceptions {
        let architecture = options.target.architecture();
        strict::relax_for_code(module, architecture);
        if architecture == Architecture::X86_64 {
            spare::widen_pairs(module);
        }
    }
}

fn phases(options: &Options) -> [Phase; 5] {
    let thorough = options.level >= Level::O2;
    let vectorize = thorough && options.enables(Pass::Vectorize);
    let unroll = thorough && options.enables(Pass::Unroll);
    let early = [
        ("sroa<modify-cfg>", true),
        ("early-cse<memssa>", true),
        (TIDY_BRANCHES, true),
        (COMBINE, true),
        ("reassociate", options.floats.reorder),
        ("loop-mssa(loop-rotate,licm<allowspeculation>,simple-loop-unswitch)", true),
        ("loop(indvars,loop-deletion)", thorough),
        ("loop(loop-unroll-full),sroa<modify-cfg>", unroll),
        ("gvn", thorough),
        ("correlated-propagation", thorough),
        (COMBINE, true),
        ("memcpyopt,dse", thorough),
        ("adce", true),
        (TIDY_BRANCHES, true),
        ("loop-mssa(licm<allowspeculation>)", thorough),
    ];
    let late = [
        ("vector-combine", thorough),
        ("loop-unroll<O2>", unroll),
        (COMBINE, thorough),
        ("loop-mssa(licm<allowspeculation>)", thorough),
        // The lowering of offsets computes everything as early as it can.
        ("sink", true),
        ("div-rem-pairs", true),
        (TIDY_BRANCHES, thorough),
    ];
    let phase = |limit, plain, passes| Phase { limit, plain, passes };
    [
        phase(Limit::USUAL, Plain::None, format!("inferattrs,function({})", chosen(&early))),
        phase(Limit::USUAL, Plain::InPlainLoops, chosen(&[("loop-vectorize", vectorize)])),
        phase(Limit::USUAL, Plain::None, chosen(&[(MERGE_BRANCHES, thorough)])),
        phase(Limit::SLP, Plain::Scalars, chosen(&[("slp-vectorizer", vectorize)])),
        phase(Limit::USUAL, Plain::None, format!("always-inline,function({}),globaldce", chosen(&late))),
    ]
}

fn chosen(passes: &[(&str, bool)]) -> String {
    Vec::from_iter(passes.iter().filter_map(|(pass, is_chosen)| is_chosen.then_some(*pass))).join(",")
}

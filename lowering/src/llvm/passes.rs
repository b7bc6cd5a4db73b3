//! LLVM's pass pipeline.
//!
//! It is much shorter than `default<O3>`, as the loop IR has had its inlining and its loop transforms. It has no
//! interprocedural pass and no tail recursion elimination, which the alias tags would not survive.

use super::effort::Limit;
use super::{Machine, Module};
use crate::{Level, Options, Pass};

const COMBINE: &str = "instcombine<max-iterations=1;no-verify-fixpoint>";
const TIDY_BRANCHES: &str = "simplifycfg<switch-range-to-icmp>";
const MERGE_BRANCHES: &str = "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>";

pub(crate) fn optimize(machine: &Machine, module: &mut Module, options: &Options) -> Result<(), String> {
    machine.run(module, "always-inline")?;
    if options.level == Level::O0 {
        return Ok(());
    }
    for (limit, passes) in phases(options).into_iter().filter(|(_, passes)| !passes.is_empty()) {
        limit.impose(module);
        machine.run(module, &passes)?;
    }
    Ok(())
}

/// Each is written as for `opt -passes=`.
fn phases(options: &Options) -> [(Limit, String); 3] {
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
        ("loop-vectorize", vectorize),
        (MERGE_BRANCHES, thorough),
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
    [
        (Limit::USUAL, format!("inferattrs,function({})", chosen(&early))),
        (Limit::SLP, chosen(&[("slp-vectorizer", vectorize)])),
        (Limit::USUAL, format!("function({}),globaldce", chosen(&late))),
    ]
}

fn chosen(passes: &[(&str, bool)]) -> String {
    Vec::from_iter(passes.iter().filter_map(|(pass, is_chosen)| is_chosen.then_some(*pass))).join(",")
}

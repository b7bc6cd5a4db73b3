//! LLVM's pass pipeline.
//!
//! It is much shorter than `default<O3>`, as the loop IR has had its inlining and its loop transforms. It has no
//! interprocedural pass and no tail recursion elimination, which the alias tags would not survive.

use super::Effort;
use crate::{Level, Options, Pass};

const COMBINE: &str = "instcombine<max-iterations=1;no-verify-fixpoint>";
const TIDY_BRANCHES: &str = "simplifycfg<switch-range-to-icmp>";
const MERGE_BRANCHES: &str = "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>";

/// The pipeline, written as for `opt -passes=`.
pub(crate) fn pipeline(options: &Options, effort: Effort) -> String {
    if options.level == Level::O0 {
        return "always-inline".into();
    }
    if effort == Effort::Linear {
        return "always-inline,function(sroa,early-cse,adce)".into();
    }
    let thorough = options.level >= Level::O2;
    let vectorize = thorough && options.enables(Pass::Vectorize);
    let unroll = thorough && options.enables(Pass::Unroll);
    let passes = [
        ("sroa<modify-cfg>", true),
        ("early-cse<memssa>", true),
        (TIDY_BRANCHES, true),
        (COMBINE, true),
        ("reassociate", options.floats.fast_math),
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
        ("slp-vectorizer", vectorize && effort == Effort::Full),
        ("vector-combine", thorough),
        ("loop-unroll<O2>", unroll),
        (COMBINE, thorough),
        ("loop-mssa(licm<allowspeculation>)", thorough),
        // The lowering of offsets computes everything as early as it can.
        ("sink", true),
        ("div-rem-pairs", true),
        (TIDY_BRANCHES, thorough),
    ];
    let chosen: Vec<_> = passes.into_iter().filter_map(|(pass, is_chosen)| is_chosen.then_some(pass)).collect();
    format!("always-inline,inferattrs,function({}),globaldce", chosen.join(","))
}

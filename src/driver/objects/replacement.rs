//! Has the host compile its part of a file so that fhoist's code can take the place of some of its procedures.

use crate::compile::Replaced;
use crate::compile::tables::FLANG_TABLE_MARK;

/// Under these flags gfortran assumes nothing of a public procedure's code.
const INTERPOSABLE: [&str; 2] = ["-fPIC", "-fsemantic-interposition"];

/// Under these it may still inline a small one, but relies on nothing that another compilation of it would not keep.
const REPLACEABLE: [&str; 8] = [
    "-fno-ipa-ra",
    "-fno-ipa-stack-alignment",
    "-fno-ipa-cp-clone",
    "-fno-ipa-sra",
    "-fno-ipa-icf",
    "-fno-partial-inlining",
    "--param=inline-heuristics-hint-percent=100",
    "--param=inline-min-speedup=100",
];

pub fn gfortran_flags(replaced: &[Replaced]) -> &'static [&'static str] {
    match replaced {
        [] => &[],
        _ if replaced.iter().any(|procedure| procedure.has_state) => &INTERPOSABLE,
        _ => &REPLACEABLE,
    }
}

/// Edits flang's LLVM IR before it is optimized. A weak procedure is not inlined, and a weak table is not dropped.
pub fn weakened_ir(ir: &str, replaced: &[Replaced]) -> String {
    let kept_apart = replaced.iter().filter(|procedure| procedure.has_state || procedure.computes);
    let kept_apart: std::collections::HashSet<_> = kept_apart.map(|procedure| procedure.symbol.as_str()).collect();
    let edit = |line: &str| {
        let symbol = line.split_once('@').and_then(|(_, rest)| rest.split(['(', ' ']).next()).unwrap_or_default();
        match line.strip_prefix("define ") {
            Some(rest) if kept_apart.contains(symbol.trim_matches('"')) => format!("define weak {rest}"),
            None if line.starts_with('@') && symbol.contains(FLANG_TABLE_MARK) => {
                line.replacen("= linkonce_odr ", "= weak_odr ", 1)
            }
            _ => line.to_owned(),
        }
    };
    ir.split_inclusive('\n').map(edit).collect()
}

//! The flags that change neither the meaning nor the interface of fhoist's code.
//!
//! The lists were made from `gfortran --help=CLASS` of GCC 16 and `flang --help-hidden` of LLVM 22. A flag that is in
//! none of them, and that fhoist does not honour, sends the file to the host.

use super::listed;

/// The host's optimizations, and freedoms that fhoist need not use.
const OPTIMIZATIONS: &str = "aggressive-* align-functions* align-jumps* align-labels* align-loops* allocation-dce \
    allow-store-data-races argument-* auto-inc-dec auto-profile* avoid-store-forwarding bit-tests branch-* builtin \
    builtin-* caller-saves code-hoisting combine-stack-adjustments compare-elim conserve-stack cprop-registers \
    crossjumping cse-* dce defer-pop delayed-branch delete-* dep-fusion devirtualize* dse early-inlining \
    excess-precision=* expensive-optimizations experimental-loop-fusion ext-dce fast-real-mod finite-loops fold-* \
    force-addr forward-propagate fp-int-builtin-inexact frontend-* function-cse gcse* graphite* \
    guess-branch-probability hoist-adjacent-loads if-conversion* indirect-inlining inline* ipa-* ira-* \
    isolate-erroneous-paths-* ivopts jump-tables late-combine-instructions lifetime-dse* limit-function-alignment \
    live-range-shrinkage loop-* lra-remat malloc-dce* math-errno merge-* min-function-alignment=* modulo-sched* \
    move-loop-* optimize-* partial-inlining peel-loops peephole* predictive-commoning prefetch-loop-arrays \
    printf-return-value protect-parens ree regmove rename-registers reorder-* repack-arrays* rerun-* resched* sched* \
    section-anchors sel-sched-* selective-scheduling* shrink-wrap* simd-cost-model=* slp-vectorize \
    speculatively-call-stored-functions split-ivs-in-unroller split-loops split-paths split-wide-types* ssa-* \
    stack-arrays stack-repack-arrays stack-reuse=* stdarg-opt store-merging strength-reduce thread-jumps \
    toplevel-reorder tracer tree-* unconstrained-commons unit-at-a-time unreachable-traps \
    unroll-* unsafe-loop-optimizations \
    unswitch-loops variable-expansion-in-unroller vect-cost-model* version-loops-for-stride* vpt web whole-file \
    whole-program wrapv-pointer";

/// The host's messages, reports and debugging information.
const REPORTS: &str = "callgraph-info* canon-prefix-map check-array-temporaries checking* color-diagnostics \
    debug-types-section diagnostics-* dump-* dwarf2-cfi-asm eliminate-* ident large-source-files macro-prefix-map=* \
    mem-report* message-length=* opt-info* optimization-record-* record-gcc-switches record-command-line report-bug \
    save-optimization-record* show-column stack-usage syntax-only tabstop=* time-report* var-tracking* verbose-asm \
    working-directory";

/// The host's profiles, its run-time library, its offloading and the link.
const SURROUNDINGS: &str = "asynchronous-unwind-tables backtrace common convert=* data-sections exceptions \
    fat-lto-objects fpe-summary=* gnu-unique integrated-as keep-* link-libatomic lto* offload* openacc-dim=* \
    openmp-assume-* openmp-target* openmp-version=* plt profile-correction profile-dir=* profile-exclude-files=* \
    profile-filter-files=* profile-generate* profile-partial-training profile-prefix-* profile-reorder-functions \
    profile-reproducible=* profile-update=* profile-use* profile-values random-seed* record-marker=* rtlib-add-rpath \
    sanitize-recover* semantic-interposition tail-call-workaround* tls-model=* trampoline* unwind-tables use-ld=* \
    use-linker-plugin zero-initialized-in-bss";

/// The host's limits, and extensions that are errors without their flag. fhoist leaves those to the host on sight.
const DIALECTS: &str = "all-intrinsics allow-argument-mismatch allow-invalid-boz allow-leading-underscore \
    blas-matmul-limit=* coarray cray-pointer dec-char-conversions dec-include dec-math dec-static dec-structure \
    dollar-ok free-line-length-* hermetic-module-files implicit-none-ext init-global-zero max-* range-check \
    save-main-program unsafe-cray-pointers";

/// Flags that ask for the default, and whose opposites go to the host.
const DEFAULTS: &str = "align-commons automatic coarray=none coarray=single d-lines-as-comments default-integer-4 \
    default-real-4 input-charset=UTF-8 input-charset=utf-8 pad-source reg-struct-return sign-zero strict-overflow \
    trivial-auto-var-init=uninitialized";

/// Switches that are off by default, and go to the host when on.
const OFF_BY_DEFAULT: &str = "backslash d-lines-as-* dec* external-blas* f2c init-* instrument-functions \
    leading-underscore logical-abbreviations module-private non-call-exceptions openacc pack-* profile-arcs \
    rounding-math sanitize* short-enums signaling-nans split-stack test-coverage trapv unsigned wrapv xor-operator";

/// `-m` flags that only tune, or that ask for what fhoist does anyway.
pub(super) const MACHINE: &str = "64 abi=lp64 abi=sysv accumulate-outgoing-args align-data=* align-double \
    avx256-split-* branch-cost=* cmodel=small daz-ftz fancy-math-387 fix-cortex-* fpmath=sse function-return=keep \
    gather glibc hard-float ieee-fp indirect-branch=keep inline-all-stringops large-data-threshold=* little-endian \
    low-precision-* memcpy-strategy=* memset-strategy=* move-max=* no-align-double no-avx256-split-* no-daz-ftz \
    no-gather no-ieee-fp no-omit-leaf-frame-pointer no-recip no-scatter omit-leaf-frame-pointer pc64 pc80 recip \
    recip=* red-zone scatter stackrealign store-max=* stringop-strategy=* sve-vector-bits=* tls-dialect=* \
    tune-ctrl=* veclibabi=* 8bit-idiv 80387 align-stringops no-align-stringops fp-ret-in-387 fused-madd \
    inline-stringops-dynamically musl no-fancy-math-387 no-push-args push-args no-stv stv unroll-only-small-loops \
    no-unroll-only-small-loops";

/// Instruction sets that fhoist does not use and that LLVM names otherwise, or not at all. `gfortran -march=native -###`
/// lists them, on or off, and Spack and Gentoo pass on such lists.
pub(super) const UNUSED_INSTRUCTIONS: &str = "3dnow* amx-* apxf avx5124* avx512bmm avx512er avx512pf hle mpx mwait \
    pcommit prefetchwt1";

/// Flags for the linker, the assembler or the host's own driver.
pub(super) const DRIVER: &str = "-l* -L* -Wl,* -Wa,* -Xlinker -Xassembler -shared* --shared -static* --static -rdynamic \
    -pie -no-pie -s -r -u* -z* -T* -e -B* -rpath -nostdlib -nostdinc -nodefaultlibs -nostartfiles -no-pthread -pthread* \
    -pipe -v --verbose -w -P -C -CC --param* --sysroot* -isysroot* -specs=* --specs=* -save-temps* -dump* -Q* -R* \
    -traditional-cpp -time -pass-exit-codes -no-canonical-prefixes --gcc-* -rtlib=* --rtlib=* -resource-dir* \
    --no-default-config";

/// Takes what follows `-f`.
pub(super) fn is_harmless_feature(flag: &str) -> bool {
    let negated = flag.strip_prefix("no-");
    let is_default = match negated {
        Some(name) => listed(OFF_BY_DEFAULT, name),
        None => listed(DEFAULTS, flag),
    };
    is_default
        || [OPTIMIZATIONS, REPORTS, SURROUNDINGS, DIALECTS].iter().any(|list| listed(list, negated.unwrap_or(flag)))
}

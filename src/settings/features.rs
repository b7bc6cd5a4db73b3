//! The `-f` flags. Each is honoured, known to be harmless, or sends the file to the host.

use fhoist_frontend::source::{Form, OpenMpMode};
use fhoist_lowering::Pass;
use fhoist_lowering::abi::Underscoring;

use super::floats::FloatFlags;
use super::{Settings, listed};
use crate::Error;

/// Flags that change neither the meaning nor the interface of fhoist's code, with or without `no-`: the host's
/// optimizations, its messages, its run-time library, and extensions that fhoist leaves to it when it meets them.
const HARMLESS: &str = "aggressive-* align-functions* align-jumps* align-labels* align-loops* all-intrinsics \
    allow-argument-mismatch allow-invalid-boz approx-func associative-math asynchronous-unwind-tables backtrace \
    blas-matmul-limit=* caller-saves cf-protection* check-array-temporaries code-hoisting color-diagnostics common \
    convert=* cray-pointer cx-fortran-rules cx-limited-range data-sections debug-prefix-map=* diagnostics-* dollar-ok \
    dump-* eliminate-unused-* exceptions expensive-optimizations external-blas fat-lto-objects file-prefix-map=* \
    finite-math-only fpe-summary=* free-line-length-* frontend-* function-sections gcse* graphite* honor-* ident \
    inline* ipa-* ivopts keep-* loop-* lto* macro-prefix-map=* math-errno max-* merge-all-constants merge-constants \
    message-length=* modulo-sched* omit-frame-pointer openmp-version=* opt-info* optimize-sibling-calls peel-loops plt \
    predictive-commoning prefetch-loop-arrays protect-parens random-seed=* range-check reciprocal-math record-* \
    recursive rename-registers reorder-* save-optimization-record* sched* semantic-interposition show-column \
    signed-zeros simd-cost-model=* slp-vectorize split-* stack-arrays stack-clash-protection stack-protector* \
    stack-usage strict-aliasing strict-overflow syntax-only tail-call-workaround* time-report toplevel-reorder tracer \
    trapping-math tree-* unroll-* unsafe-math-optimizations unswitch-loops unwind-tables use-ld=* use-linker-plugin \
    var-tracking* variable-expansion-in-unroller vect-cost-model* verbose-asm version-loops-for-stride* web whole-file \
    working-directory";

/// Flags that ask for the default.
const DEFAULTS: &str = "automatic no-second-underscore no-f2c realloc-lhs sign-zero align-commons \
    pad-source no-backslash no-wrapv no-trapv no-openacc no-repack-arrays no-rounding-math no-signaling-nans \
    no-sanitize=all coarray=none coarray=single visibility=default d-lines-as-comments";

impl Settings {
    /// `-Ofast` comes before every `-f` flag, wherever it stands.
    pub(super) fn apply_features(&mut self, features: &[String], is_fast: bool) -> Result<(), Error> {
        let mut floats = FloatFlags::default();
        if is_fast {
            floats.switch("fast-math", true);
        }
        for flag in features {
            let (name, on) = flag.strip_prefix("no-").map_or((flag.as_str(), true), |name| (name, false));
            let honoured = match flag.split_once('=') {
                Some((name, value)) => floats.set(name, value)? || self.apply_valued(name, value),
                None => floats.switch(name, on) || self.apply_switch(name, on),
            };
            if !(honoured || listed(HARMLESS, name) || listed(DEFAULTS, flag)) {
                self.host_only.push(format!("-f{flag}"));
            }
        }
        self.options.floats = floats.resolve();
        Ok(())
    }

    fn apply_switch(&mut self, name: &str, on: bool) -> bool {
        let (language, options) = (&mut self.language, &mut self.options);
        match (name, on) {
            ("strict-aliasing", _) => options.strict_aliasing = on,
            ("recursive", _) => language.recursive = on,
            ("PIC" | "pic" | "PIE" | "pie", _) => options.position_independent = on,
            ("vectorize" | "tree-vectorize" | "tree-loop-vectorize", false) => {
                _ = options.disabled.insert(Pass::Vectorize)
            }
            ("vectorize", true) => {}
            ("fixed-form", true) => language.form = Some(Form::Fixed),
            ("free-form", true) => language.form = Some(Form::Free),
            ("preprocessed", true) => language.preprocess = Some(false),
            ("openmp", true) => language.openmp = OpenMpMode::On,
            ("openmp", false) => language.openmp = OpenMpMode::Simd,
            ("openmp-simd", _) if language.openmp == OpenMpMode::On => {}
            ("openmp-simd", _) => language.openmp = if on { OpenMpMode::Simd } else { OpenMpMode::Off },
            ("default-integer-8", _) => language.default_integer_8 = on,
            ("default-real-8", _) => language.default_real_8 = on,
            ("default-double-8", _) => language.default_double_8 = on,
            ("implicit-none", _) => language.implicit_none = on,
            ("underscoring", _) => language.underscoring = if on { Underscoring::One } else { Underscoring::None },
            ("second-underscore", true) if language.underscoring == Underscoring::None => {}
            ("second-underscore", true) => language.underscoring = Underscoring::Second,
            ("bounds-check", _) => language.check_bounds = on,
            _ => return name.strip_prefix("fixed-line-length-").is_some_and(|value| self.set_line_length(value)),
        }
        true
    }

    fn apply_valued(&mut self, name: &str, value: &str) -> bool {
        match (name, value) {
            ("openmp", "libomp") => self.language.openmp = OpenMpMode::On,
            ("do-concurrent-to-openmp", "host" | "none") => self.language.threaded_do_concurrent = value == "host",
            ("max-stack-var-size", _) => self.language.max_stack_var_size = value.parse().ok(),
            ("fixed-line-length", _) => return self.set_line_length(value),
            ("check", _) => return value.split(',').all(|check| self.apply_check(check)),
            _ => return false,
        }
        true
    }

    fn apply_check(&mut self, check: &str) -> bool {
        match check {
            "bounds" | "no-bounds" => self.language.check_bounds = check == "bounds",
            _ => return check == "array-temps" || check.starts_with("no-"),
        }
        true
    }

    fn set_line_length(&mut self, value: &str) -> bool {
        self.language.fixed_line_length = if value == "none" { Some(0) } else { value.parse().ok() };
        self.language.fixed_line_length.is_some()
    }
}

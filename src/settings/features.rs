//! The `-f` flags. Each is honoured, known to be harmless, or sends the file to the host.

use std::collections::HashMap;

use fhoist_frontend::source::{Form, OpenMpMode};
use fhoist_lowering::Pass;
use fhoist_lowering::abi::Underscoring;

use super::floats::FloatFlags;
use super::{Settings, harmless, listed, object};
use crate::Error;

/// Switches whose effect depends on each other, in whatever order they come.
const COMBINED: &str = "PIC pic PIE pie openmp openmp-simd underscoring second-underscore vectorize tree-vectorize \
    tree-loop-vectorize";

impl Settings {
    /// `-Ofast` comes before every `-f` flag, wherever it stands.
    pub(super) fn apply_features(&mut self, features: &[String], is_fast: bool) -> Result<(), Error> {
        let (mut floats, mut combined) = (FloatFlags::default(), HashMap::new());
        if is_fast {
            floats.switch("fast-math", true);
        }
        for flag in features {
            let whole = format!("-f{flag}");
            self.host_only.retain(|earlier| !overrides(&whole, earlier));
            let (name, on) = flag.strip_prefix("no-").map_or((flag.as_str(), true), |name| (name, false));
            let honoured = match flag.split_once('=') {
                _ if listed(COMBINED, name) || flag == "openmp=libomp" => {
                    combined.insert(name.trim_end_matches("=libomp").to_ascii_lowercase(), on);
                    true
                }
                _ if object::apply(&whole, &mut self.options.object) => true,
                Some((name, value)) => floats.set(name, value)? || self.apply_valued(name, value),
                None => floats.switch(name, on) || self.apply_switch(name, on),
            };
            if !(honoured || harmless::is_harmless_feature(flag)) {
                self.host_only.push(whole);
            }
        }
        self.options.floats = floats.resolve();
        self.combine(|name| combined.get(name).copied());
        Ok(())
    }

    fn combine(&mut self, last: impl Fn(&str) -> Option<bool>) {
        // The hosts link position-independent executables unless told otherwise.
        let independence = [last("pic"), last("pie")];
        self.options.position_independent = independence.contains(&Some(true)) || independence == [None, None];
        if last("tree-loop-vectorize").or(last("tree-vectorize")).or(last("vectorize")) == Some(false) {
            self.options.disabled.insert(Pass::Vectorize);
        }
        self.language.openmp = match (last("openmp"), last("openmp-simd")) {
            (Some(true), _) => OpenMpMode::On,
            (_, Some(true)) => OpenMpMode::Simd,
            (_, Some(false)) => OpenMpMode::Off,
            (_, None) => OpenMpMode::Hints,
        };
        self.language.underscoring = match (last("underscoring"), last("second-underscore")) {
            (Some(false), _) => Underscoring::None,
            (_, Some(true)) => Underscoring::Second,
            _ => Underscoring::One,
        };
        self.language.recursive |= self.host_only.iter().any(|flag| flag == "-fopenacc");
    }

    fn apply_switch(&mut self, name: &str, on: bool) -> bool {
        let language = &mut self.language;
        match (name, on) {
            ("strict-aliasing", _) => self.options.strict_aliasing = on,
            ("recursive", _) => language.recursive = on,
            ("realloc-lhs", _) => language.reallocates = Some(on),
            ("fixed-form", true) => language.form = Some(Form::Fixed),
            ("free-form", true) => language.form = Some(Form::Free),
            ("preprocessed", true) => language.preprocess = Some(false),
            ("default-integer-8", _) => language.default_integer_8 = on,
            ("default-real-8", _) => language.default_real_8 = on,
            ("default-double-8", _) => language.default_double_8 = on,
            ("implicit-none", _) => language.implicit_none = on,
            ("bounds-check", _) => language.check_bounds = on,
            _ => return name.strip_prefix("fixed-line-length-").is_some_and(|value| self.set_line_length(value)),
        }
        true
    }

    fn apply_valued(&mut self, name: &str, value: &str) -> bool {
        match (name, value) {
            ("do-concurrent-to-openmp", "host" | "none") => self.language.threaded_do_concurrent = value == "host",
            ("max-stack-var-size", _) => self.language.max_stack_var_size = value.parse().ok(),
            ("fixed-line-length", _) => return self.set_line_length(value),
            ("check", _) => value.split(',').for_each(|check| self.apply_check(check)),
            // This file only declares the C library's vector functions.
            ("pre-include", _) => return value.ends_with("math-vector-fortran.h"),
            _ => return false,
        }
        true
    }

    fn apply_check(&mut self, check: &str) {
        let (name, on) = check.strip_prefix("no-").map_or((check, true), |name| (name, false));
        if matches!(name, "bounds" | "all") {
            self.language.check_bounds = on;
        }
        let flag = format!("-fcheck={name}");
        match (name, on) {
            ("bounds" | "array-temps" | "", _) => {}
            ("all", false) => self.host_only.retain(|earlier| !earlier.starts_with("-fcheck=")),
            (_, false) => self.host_only.retain(|earlier| *earlier != flag),
            (_, true) => self.host_only.push(flag),
        }
    }

    fn set_line_length(&mut self, value: &str) -> bool {
        self.language.fixed_line_length = if value == "none" { Some(0) } else { value.parse().ok() };
        self.language.fixed_line_length.is_some()
    }
}

/// Whether a flag takes back an earlier one: the same switch the other way round, or with another value.
fn overrides(flag: &str, earlier: &str) -> bool {
    let plain = |flag: &str| flag.replacen("-fno-", "-f", 1);
    let (flag_is_negative, flag, earlier) = (flag.starts_with("-fno-"), plain(flag), plain(earlier));
    match (flag.split_once('='), earlier.split_once('=')) {
        // These add up.
        (Some(("-fcheck", _)), _) => false,
        (Some(("-fsanitize", kinds)), Some(("-fsanitize", earlier))) => {
            flag_is_negative && [earlier, "all"].contains(&kinds)
        }
        (Some((name, _)), Some((earlier, _))) => name == earlier,
        _ => flag == earlier || (flag == "-fd-lines-as-comments" && earlier == "-fd-lines-as-code"),
    }
}

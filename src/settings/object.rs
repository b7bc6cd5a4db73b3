//! The flags that harden or arrange the object file.

use fhoist_lowering::{ObjectOptions, StackGuard};

/// Takes a whole flag, and says whether it is one of these.
pub(super) fn apply(flag: &str, object: &mut ObjectOptions) -> bool {
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    match (name, value) {
        ("-fstack-protector", _) => object.stack_guard = Some(StackGuard::Buffers),
        ("-fstack-protector-strong", _) => object.stack_guard = Some(StackGuard::Strong),
        ("-fstack-protector-all", _) => object.stack_guard = Some(StackGuard::All),
        ("-fstack-protector-explicit" | "-fno-stack-protector", _) => object.stack_guard = None,
        ("-fstack-clash-protection", _) | ("-fstack-check", "" | "generic" | "specific") => object.probes_stack = true,
        ("-fno-stack-clash-protection" | "-fno-stack-check", _) | ("-fstack-check", "no") => {
            object.probes_stack = false
        }
        ("-fcf-protection", "" | "full" | "branch" | "return" | "none" | "check") => {
            object.guards_branches = matches!(value, "" | "full" | "branch");
            object.guards_returns = matches!(value, "" | "full" | "return");
        }
        ("-mbranch-protection", _) => {
            let has = |part| value.split('+').any(|named| named == part || named == "standard");
            (object.guards_branches, object.guards_returns) = (has("bti"), has("pac-ret"));
        }
        ("-fhardened", _) => {
            return ["-fstack-protector-strong", "-fstack-clash-protection", "-fcf-protection"]
                .iter()
                .all(|part| apply(part, object));
        }
        ("-fzero-call-used-regs", _) => object.cleared_registers = (value != "skip").then(|| value.into()),
        ("-fomit-frame-pointer" | "-fno-omit-frame-pointer", _) => object.frame_pointers = name.starts_with("-fno-"),
        ("-ffunction-sections" | "-fno-function-sections", _) => object.function_sections = !name.starts_with("-fno-"),
        ("-fvisibility", "default" | "hidden" | "internal") => object.hides_symbols = value != "default",
        ("-ffile-prefix-map" | "-fdebug-prefix-map", _) => match value.rsplit_once('=') {
            Some((old, new)) => object.prefix_maps.push((old.into(), new.into())),
            None => return false,
        },
        _ => return false,
    }
    true
}

//! The `-m` flags.

use fhoist_lowering::{Dispatch, Target, TargetError, TargetRequest};

use super::{harmless, listed};
use crate::Error;
use crate::host::Host;

/// The target, and the `-m` flags that only the host knows.
pub(super) fn resolve(triple: Option<&str>, flags: &[String], host: &Host) -> Result<(Target, Vec<String>), Error> {
    let mut request = TargetRequest { triple: triple.map(Into::into), ..TargetRequest::default() };
    let mut preferred_bytes = None;
    for flag in flags {
        match flag.split_once('=') {
            Some(("arch", name)) => request.arch = Some(name.into()),
            Some(("cpu", name)) => request.cpu = Some(name.into()),
            Some(("tune", name)) => request.tune = Some(name.into()),
            Some(("prefer-vector-width", bits)) => {
                preferred_bytes = bits.parse().ok().map(|bits: i64| bits.max(128) / 8)
            }
            Some(("branch-protection", _)) => {}
            None if flag == "prefer-avx128" => preferred_bytes = Some(16),
            _ => {
                request.features.retain(|earlier| !overrides(flag, earlier));
                request.features.extend((!is_harmless(flag)).then(|| flag.clone()));
            }
        }
    }
    let mut unknown = Vec::new();
    loop {
        match Target::resolve(&request) {
            Ok(target) => {
                let is_open = request.arch.is_none() && request.cpu.is_none() && request.features.is_empty();
                let dispatch = if is_open { Dispatch::Auto } else { Dispatch::None };
                return Ok((Target { preferred_bytes, dispatch, ..target }, unknown));
            }
            Err(TargetError::Feature(_, name)) if request.features.contains(&name) => {
                request.features.retain(|feature| *feature != name);
                unknown.push(format!("-m{name}"));
            }
            Err(TargetError::NoVectors(_)) if !request.features.is_empty() => {
                unknown.extend(request.features.drain(..).map(|feature| format!("-m{feature}")));
            }
            Err(error) => unknown.extend(leave_processor_to_host(&mut request, &error, host)?),
        }
    }
}

/// The value of `--dispatch`. A processor stands for all that have its vector instructions.
pub(super) fn dispatch(list: &str, target: &Target) -> Result<Dispatch, Error> {
    let vectors = |name: &str| {
        let (triple, arch) = (Some(target.triple.clone()), Some(name.into()));
        let resolved = Target::resolve(&TargetRequest { triple, arch, ..TargetRequest::default() });
        resolved.map(|target| target.vectors).map_err(|error| Error::Usage(format!("--dispatch: {error}")))
    };
    Ok(match list {
        "auto" => Dispatch::Auto,
        "none" => Dispatch::None,
        _ => Dispatch::For(list.split(',').map(vectors).collect::<Result<_, _>>()?),
    })
}

fn is_harmless(flag: &str) -> bool {
    listed(harmless::MACHINE, flag) || listed(harmless::UNUSED_INSTRUCTIONS, flag.trim_start_matches("no-"))
}

/// Instruction sets imply each other, so they all count, in order. Of the other flags the last one does.
fn overrides(flag: &str, earlier: &str) -> bool {
    let key = |flag: &str| flag.split_once('=').map(|(key, _)| key.to_owned());
    (flag == "64" && listed("16 32 x32", earlier)) || (key(flag).is_some() && key(flag) == key(earlier))
}

/// Takes a processor that only the host knows out of the request, and gives its flag unless that only tunes.
fn leave_processor_to_host(
    request: &mut TargetRequest,
    error: &TargetError,
    host: &Host,
) -> Result<Option<String>, Error> {
    let refusal = || Error::Usage(error.to_string());
    let (TargetError::Processor(_, name) | TargetError::Feature(_, name)) = error else { return Err(refusal()) };
    let slots = [("cpu", &mut request.cpu), ("arch", &mut request.arch), ("tune", &mut request.tune)];
    let names_it = |value: &String| value.split('+').any(|part| part == name);
    let (key, value) = slots
        .into_iter()
        .find_map(|(key, slot)| Some((key, slot.take_if(|value| names_it(value))?)))
        .ok_or_else(refusal)?;
    let flag = format!("-m{key}={value}");
    if host.accepts(&flag) { Ok((key != "tune").then_some(flag)) } else { Err(refusal()) }
}

//! gfortran's module files. Only what the module's public names lead to is translated.

mod binding;
mod declaration;
mod expression;
mod symbol;
mod tree;
mod writer;

use std::collections::HashSet;
use std::io::Read;

use self::symbol::{SymbolId, ids};
use self::tree::Node;
use self::writer::Writer;
use super::{DAMAGED, Translation};

const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";
const HEADING: &str = "GFORTRAN module version '";
/// Those of gfortran 8 to 14, and of 15 and 16.
const VERSIONS: [&str; 2] = ["15", "16"];
const MAX_BYTES: u64 = 64 << 20;

/// The lists of the first section, in order. The comparisons come twice: as symbols, and then as `.eq.` and its kin.
const INTRINSIC_OPERATORS: [&str; 26] = [
    "+", "-", "+", "-", "*", "/", "**", "//", ".and.", ".or.", ".eqv.", ".neqv.", "==", "/=", ">", ">=", "<", "<=",
    "==", "/=", ">", ">=", "<", "<=", ".not.", "=",
];

const BLANK_COMMON: &str = "__BLNK__";
const THREADPRIVATE_COMMON: u32 = 2;

pub fn wrote(bytes: &[u8]) -> bool {
    bytes.starts_with(GZIP_SIGNATURE)
}

pub fn translate(bytes: &[u8], module: &str) -> Result<Translation, String> {
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(bytes).take(MAX_BYTES).read_to_end(&mut unpacked).map_err(|_| DAMAGED)?;
    if unpacked.len() as u64 == MAX_BYTES {
        return Err(format!("a module file of more than {} MiB", MAX_BYTES >> 20));
    }
    let text = String::from_utf8_lossy(&unpacked);
    let (heading, body) = text.split_once('\n').ok_or(DAMAGED)?;
    let (version, _) = heading.strip_prefix(HEADING).and_then(|rest| rest.split_once('\'')).ok_or(DAMAGED)?;
    if !VERSIONS.contains(&version) {
        return Err(format!("version {} of gfortran's module files", version.escape_default()));
    }
    Ok(tree::parse(body).and_then(|sections| translate_sections(&sections, module)).ok_or(DAMAGED)?)
}

fn translate_sections(sections: &[Node], module: &str) -> Option<Translation> {
    let [operators, defined_operators, generics, commons, equivalences, _reductions, symbols, exports] = sections
    else {
        return None;
    };
    let symbols = symbol::read_all(symbols)?;
    let mut writer = Writer::new(&symbols, module);
    let generics = all_generics(operators, defined_operators, generics)?;
    for (name, specifics) in &generics {
        writer.generic(name, specifics)?;
    }
    let specifics: HashSet<SymbolId> = generics.into_iter().flat_map(|(_, specifics)| specifics).collect();
    for entry in exports.list()?.chunks(3) {
        let [name, is_ambiguous, id] = entry else { return None };
        if is_ambiguous.number()? == 0 {
            writer.export(&name.quoted()?.to_ascii_lowercase(), id.number()?, &specifics)?;
        }
    }
    commons.list()?.iter().try_for_each(|block| common(&mut writer, block))?;
    equivalences.list()?.iter().try_for_each(|set| equivalence(&mut writer, set))?;
    Some(writer.finish())
}

/// Each generic as an INTERFACE statement names it, with its specific procedures.
fn all_generics(operators: &Node, defined: &Node, named: &Node) -> Option<Vec<(String, Vec<SymbolId>)>> {
    let mut generics = Vec::new();
    for (spelling, specifics) in INTRINSIC_OPERATORS.iter().zip(operators.list()?) {
        let word = if *spelling == "=" { "assignment" } else { "operator" };
        generics.push((format!("{word}({spelling})"), ids(specifics.list()?)?));
    }
    for (section, [before, after]) in [(defined, ["operator(.", ".)"]), (named, ["", ""])] {
        for generic in section.list()? {
            let [name, _module, specifics @ ..] = generic.list()? else { return None };
            let name = name.quoted()?;
            let spelling = match name.strip_prefix("_dtio_").and_then(|transfer| transfer.split_once('_')) {
                Some((form, action)) => format!("{action}({form})"),
                None => format!("{before}{name}{after}"),
            };
            generics.push((spelling, ids(specifics)?));
        }
    }
    Some(generics)
}

fn common(writer: &mut Writer, block: &Node) -> Option<()> {
    let [name, first, flags, is_bind_c, label] = block.list()? else { return None };
    let name = name.quoted().map(|name| if name == BLANK_COMMON { "" } else { name })?;
    let mut next = first.number()?;
    writer.enter_module_of(next)?;
    let mut members = Vec::new();
    while next != 0 && members.len() <= writer.symbols.len() {
        members.push(writer.refer(next)?);
        next = writer.symbols.get(&next)?.next_in_common;
    }
    writer.declare(format!("common /{name}/ {}", members.join(", ")));
    if flags.number()? & THREADPRIVATE_COMMON != 0 {
        writer.declare(format!("!$omp threadprivate(/{name}/)"));
    }
    if is_bind_c.number()? != 0 {
        writer.declare(format!("bind(c, name='{}') :: /{name}/", label.quoted()?));
    }
    Some(())
}

/// `('name' object 'name' object...)`.
fn equivalence(writer: &mut Writer, set: &Node) -> Option<()> {
    writer.enter_module_of(set.at(1)?.at(3)?.number()?)?;
    let objects = set.list()?.iter().skip(1).step_by(2).map(|object| writer.expression(object));
    let objects = objects.collect::<Option<Vec<_>>>()?;
    writer.declare(format!("equivalence ({})", objects.join(", ")));
    Some(())
}

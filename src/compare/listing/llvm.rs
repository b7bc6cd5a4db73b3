//! Reads LLVM IR that has line tables.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::values::{Role, Value, leading_name, names, operation};
use super::{Arithmetic, Block, Function, Instruction, Lanes, Place, Work, unescape};

pub fn parse(text: &str) -> Vec<Function> {
    let metadata = Metadata::new(text);
    let mut functions = Vec::new();
    let mut lines = text.lines();
    while let Some(line) = lines.find(|line| line.starts_with("define ")) {
        let mut function = Function::new(names(line, '@').next().unwrap_or_default());
        lines.by_ref().take_while(|line| *line != "}").for_each(|line| add_line(&mut function, line, &metadata));
        mark_local_stores(&mut function);
        functions.push(function);
    }
    functions
}

fn add_line(function: &mut Function, line: &str, metadata: &Metadata) {
    let text = line.trim();
    if text.is_empty() || text.starts_with(['#', ';']) {
        return;
    }
    if !line.starts_with(' ') {
        let label = leading_name(line).to_string();
        let name = label.parse::<u32>().is_err().then(|| label.clone());
        // An entry block with a label of its own takes the place of the implicit one.
        function.blocks.pop_if(|block| block.instructions.is_empty());
        return function.blocks.push(Block { label, name, ..Block::default() });
    }
    let block = function.last_block();
    block.successors.extend(text.split("label %").skip(1).map(|rest| leading_name(rest).to_string()));
    let is_switch_case = line.starts_with("    ") || text.starts_with(']');
    if !is_switch_case {
        block.instructions.push(instruction(text, metadata));
    }
}

fn mark_local_stores(function: &mut Function) {
    let mut locals = HashSet::new();
    for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        let (name, operands) = operation(&instruction.text);
        let is_local = |pointer: Option<&str>| pointer.is_some_and(|pointer| locals.contains(pointer));
        let pointer = operands.rsplit_once(", ptr %").map(|(_, rest)| leading_name(rest));
        match name {
            "alloca" if instruction.value.operands.is_empty() => locals.extend(instruction.value.result.clone()),
            "getelementptr" if is_local(pointer) => locals.extend(instruction.value.result.clone()),
            _ if instruction.work == Some(Work::Store) && is_local(pointer) => {
                instruction.work = Some(Work::LocalStore)
            }
            _ => {}
        }
    }
}

fn instruction(line: &str, metadata: &Metadata) -> Instruction {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(, align \d+| #\d+)?(, ![a-z].*)?$").unwrap());
    let text = NOISE.replace(line, "").into_owned();
    let (name, operands) = operation(&text);
    let lanes = lanes(operands);
    let callee = names(operands, '@').next().filter(|_| matches!(name, "call" | "tail")).unwrap_or_default();
    Instruction {
        place: line.split_once("!dbg !").and_then(|(_, id)| metadata.place(leading_name(id))),
        work: work(name, callee.strip_prefix("llvm.").unwrap_or_default()),
        lanes,
        value: Value::parse(&text, role(name, callee, lanes)),
        text,
        ..Instruction::default()
    }
}

/// Those of the first vector type.
fn lanes(operands: &str) -> Lanes {
    static VECTOR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<(vscale x )?(\d+) x ").unwrap());
    let lanes =
        |found: regex_lite::Captures| Some(Lanes { scalable: found.get(1).is_some(), count: found[2].parse().ok()? });
    VECTOR.captures(operands).and_then(lanes).unwrap_or_default()
}

fn work(name: &str, intrinsic: &str) -> Option<Work> {
    let calls = |prefixes: &[&str]| prefixes.iter().any(|prefix| intrinsic.starts_with(prefix));
    match name {
        "store" => Some(Work::Store),
        "load" => Some(Work::Load),
        "fadd" | "fsub" => Some(Work::Add),
        "fmul" | "fdiv" => Some(Work::Multiply),
        _ if calls(&["masked.store.", "masked.scatter."]) => Some(Work::Store),
        _ if calls(&["masked.load.", "masked.gather."]) => Some(Work::Load),
        _ if calls(&["fma.", "fmuladd.", "vector.reduce.fadd."]) => Some(Work::Add),
        _ => None,
    }
}

fn role(name: &str, callee: &str, lanes: Lanes) -> Role {
    let is_extremum = ["llvm.smax.", "llvm.smin.", "llvm.umax.", "llvm.umin."].iter().any(|f| callee.starts_with(f));
    let arithmetic = match name {
        "getelementptr" => return Role::Address,
        "phi" => return Role::Merge,
        "insertelement" | "extractelement" | "shufflevector" | "select" | "freeze" => return Role::Transparent,
        "sub" => Arithmetic::Subtraction,
        "sext" | "zext" => Arithmetic::Extension,
        "trunc" => Arithmetic::Truncation,
        "add" | "mul" | "shl" | "ashr" | "lshr" | "and" | "or" | "xor" => Arithmetic::Other,
        "sdiv" | "udiv" | "srem" | "urem" => Arithmetic::Other,
        _ if is_extremum => Arithmetic::Other,
        _ => return Role::Opaque,
    };
    if lanes.is_vector() { Role::Transparent } else { Role::Integer(arithmetic) }
}

/// The text of each metadata node, by number.
struct Metadata<'a>(HashMap<&'a str, &'a str>);

impl<'a> Metadata<'a> {
    fn new(text: &'a str) -> Self {
        Self(text.lines().filter_map(|line| line.strip_prefix('!')?.split_once(" = ")).collect())
    }

    fn field(&self, node: &str, prefix: &str) -> Option<&'a str> {
        Some(leading_name(self.0.get(node)?.split_once(prefix)?.1))
    }

    fn place(&self, location: &str) -> Option<Place> {
        let line = self.field(location, "line: ")?.parse().ok().filter(|&line| line != 0)?;
        let file = self.field(self.field(location, "scope: !")?, "file: !")?;
        Some(Place::new(unescape(self.field(file, "filename: ")?, 16, 2), line))
    }
}

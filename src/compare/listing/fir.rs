//! Reads flang's FIR and fhoist's dialect, as MLIR prints them with locations inline.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::values::{Role, Value, leading_name, names, operation};
use super::{Arithmetic, Block, Function, Instruction, Lanes, Place, Work, unescape};

pub fn parse(text: &str) -> Vec<Function> {
    let mut functions: Vec<Function> = Vec::new();
    for line in text.lines().map(str::trim) {
        if line.starts_with("func.func ") || line.starts_with("llvm.func ") {
            functions.push(Function::new(names(line, '@').next().unwrap_or_default()));
        } else if let Some(function) = functions.last_mut().filter(|_| !line.is_empty() && !line.starts_with('}')) {
            add_line(function, line);
        }
    }
    functions
}

fn add_line(function: &mut Function, line: &str) {
    if let Some(label) = line.strip_prefix('^') {
        return function.blocks.push(Block { label: leading_name(label).into(), ..Block::default() });
    }
    let instruction = instruction(line);
    let block = function.last_block();
    block.successors.extend(names(&instruction.text, '^').map(String::from));
    block.instructions.push(instruction);
}

fn instruction(line: &str) -> Instruction {
    let (code, location) = line.split_once(" loc(").unwrap_or((line, ""));
    let text = without_attributes(code);
    let (name, operands) = operation(&text);
    let lanes = lanes(operands);
    Instruction {
        place: place(location),
        work: work(name),
        lanes,
        value: Value::parse(&text, role(name, lanes)),
        text,
        ..Instruction::default()
    }
}

/// Drops what is in braces: alias tags alone run to hundreds of characters.
fn without_attributes(code: &str) -> String {
    let mut depth = 0;
    let outside = |&c: &char| {
        let before = depth;
        depth += i32::from(c == '{') - i32::from(c == '}');
        before == 0 && depth == 0
    };
    code.chars().filter(outside).collect::<String>().replace("<>", "").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn place(location: &str) -> Option<Place> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""([^"]*)":(\d+):"#).unwrap());
    let found = PLACE.captures(location)?;
    Some(Place::new(unescape(&found[1], 16, 2), found[2].parse().ok()?))
}

fn lanes(operands: &str) -> Lanes {
    static VECTOR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"vector<(\[)?(\d+)").unwrap());
    let lanes =
        |found: regex_lite::Captures| Some(Lanes { scalable: found.get(1).is_some(), count: found[2].parse().ok()? });
    VECTOR.captures(operands).and_then(lanes).unwrap_or_default()
}

fn work(name: &str) -> Option<Work> {
    match name.rsplit('.').next()? {
        "store" | "scatter" => Some(Work::Store),
        "load" | "gather" => Some(Work::Load),
        "addf" | "subf" | "addc" | "subc" | "fma" => Some(Work::Add),
        "mulf" | "divf" | "mulc" | "divc" => Some(Work::Multiply),
        _ => None,
    }
}

fn role(name: &str, lanes: Lanes) -> Role {
    match name {
        _ if name.ends_with("array_coor") => Role::Index,
        "cf.br" | "cf.cond_br" => Role::Merge,
        _ if name.starts_with("arith.") && lanes.is_vector() => Role::Transparent,
        _ if name.starts_with("arith.") && name != "arith.constant" => Role::Integer(Arithmetic::Other),
        "fir.convert" => Role::Integer(Arithmetic::Other),
        _ => Role::Opaque,
    }
}

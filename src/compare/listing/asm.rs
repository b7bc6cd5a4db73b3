//! Reads the verbose assembly that LLVM writes for x86-64 and AArch64.

use std::collections::HashMap;
use std::sync::LazyLock;

use fhoist_lowering::Architecture;
use regex_lite::Regex;

use super::values::{Role, Value, leading_name};
use super::{Block, Function, Instruction, Memory, Place, unescape};

/// What tells one architecture's instructions apart.
struct Syntax {
    comment: &'static str,
    /// After these, control does not reach the next instruction.
    jump: Regex,
    indirect_jump: Regex,
    gather: Regex,
    scatter: Regex,
    /// Arithmetic on general registers.
    integer: Regex,
}

impl Syntax {
    fn of(architecture: Architecture) -> &'static Self {
        static X86_64: LazyLock<Syntax> = LazyLock::new(|| Syntax {
            comment: "#",
            jump: Regex::new(r"^(notrack )?(jmpq?|retq?|ud2)\b").unwrap(),
            indirect_jump: Regex::new(r"^(notrack )?jmpq? \*").unwrap(),
            gather: Regex::new(r"^vp?gather").unwrap(),
            scatter: Regex::new(r"^vp?scatter").unwrap(),
            integer: Regex::new(r"^((add|sub|lea|imul|inc|dec|neg|shl|sar|shr)x?[lq]|movslq|cltq)\b").unwrap(),
        });
        static AARCH64: LazyLock<Syntax> = LazyLock::new(|| Syntax {
            comment: "//",
            jump: Regex::new(r"^(b|br|ret|brk)( |$)").unwrap(),
            indirect_jump: Regex::new(r"^br ").unwrap(),
            gather: Regex::new(r"^ld1.*\[[^\]]*\bz\d").unwrap(),
            scatter: Regex::new(r"^st1.*\[[^\]]*\bz\d").unwrap(),
            integer: Regex::new(
                r"^(adds?|subs?|addvl|neg|[su]?m(ul|add|sub)l?|ls[lr]|asr|[su]xtw|[su]bfiz|(in|de)c[bhwd]) [xw]",
            )
            .unwrap(),
        });
        match architecture {
            Architecture::X86_64 => &X86_64,
            Architecture::AArch64 => &AARCH64,
        }
    }
}

pub fn parse(text: &str, architecture: Architecture) -> Vec<Function> {
    let mut reader = Reader { syntax: Syntax::of(architecture), files: HashMap::new(), place: None, functions: vec![] };
    text.lines().for_each(|line| reader.read(line.trim()));
    reader.functions
}

struct Reader {
    syntax: &'static Syntax,
    files: HashMap<String, String>,
    place: Option<Place>,
    functions: Vec<Function>,
}

impl Reader {
    fn read(&mut self, line: &str) {
        let (code, comment) = line.split_once(self.syntax.comment).unwrap_or((line, ""));
        let words: Vec<_> = code.split_whitespace().collect();
        match words[..] {
            [".file", number, ..] => self.name_file(number, line),
            [".loc", file, line, ..] => {
                let line = line.parse().ok().filter(|&line| line != 0);
                self.place = self.files.get(file).zip(line).map(|(file, line)| Place::new(file, line));
            }
            [".type", symbol] if symbol.ends_with(",@function") => {
                self.functions.push(Function::new(leading_name(symbol)));
            }
            [".long" | ".quad" | ".byte" | ".hword" | ".word" | ".xword", entry] => self.add_table_entry(entry),
            [label] if label.starts_with(".LBB") => self.start_block(leading_name(label), comment),
            [] if comment.starts_with(" %bb.") => {
                let (label, rest) = comment.split_once(':').unwrap_or((comment, ""));
                self.start_block(label.trim(), rest.trim_start().trim_start_matches(self.syntax.comment));
            }
            [first, ..] if !first.starts_with('.') && !first.ends_with(':') => self.add(words.join(" "), comment),
            _ => {}
        }
    }

    fn name_file(&mut self, number: &str, line: &str) {
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""((?:\\.|[^"\\])*)""#).unwrap());
        if let Some(name) = QUOTED.captures_iter(line).take(2).last() {
            self.files.insert(number.into(), unescape(&name[1], 8, 3));
        }
    }

    fn start_block(&mut self, label: &str, comment: &str) {
        let Some(function) = self.functions.last_mut() else { return };
        let previous = function.last_block();
        if !previous.instructions.last().is_some_and(|last| self.syntax.jump.is_match(&last.text)) {
            previous.successors.push(label.into());
        }
        let name = comment.trim().strip_prefix('%').map(|name| leading_name(name).to_string());
        function.blocks.push(Block { label: label.into(), name, ..Block::default() });
    }

    /// Jump tables follow their function. Any of its indirect jumps may go to any of their entries.
    fn add_table_entry(&mut self, entry: &str) {
        let (Some(function), Some(target)) = (self.functions.last_mut(), target(entry)) else { return };
        for block in &mut function.blocks {
            if block.instructions.last().is_some_and(|last| self.syntax.indirect_jump.is_match(&last.text)) {
                block.successors.push(target.clone());
            }
        }
    }

    fn add(&mut self, text: String, comment: &str) {
        let Some(function) = self.functions.last_mut() else { return };
        let memory = match () {
            () if comment.contains(" Spill") => Memory::Spill,
            () if comment.contains(" Reload") => Memory::Reload,
            () if self.syntax.gather.is_match(&text) => Memory::Gather,
            () if self.syntax.scatter.is_match(&text) => Memory::Scatter,
            () => Memory::Ordinary,
        };
        let role = if self.syntax.integer.is_match(&text) { Role::Index } else { Role::Opaque };
        let value = Value { role, ..Value::default() };
        let block = function.last_block();
        block.successors.extend(target(&text).filter(|_| !text.starts_with("adr")));
        block.instructions.push(Instruction { text, place: self.place.clone(), memory, value, ..Default::default() });
    }
}

/// The first block that the text mentions.
fn target(text: &str) -> Option<String> {
    let label = &text[text.find(".LBB")?..];
    leading_name(label).split('-').next().map(String::from)
}

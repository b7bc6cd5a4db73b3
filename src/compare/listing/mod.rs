//! A compiler's output as functions, blocks and instructions, in one form for FIR, LLVM IR and assembly.
//!
//! Nothing here knows which compiler wrote the text.

pub mod asm;
pub mod fir;
pub mod llvm;
mod loops;
mod values;

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

pub use loops::Loop;
pub use values::Arithmetic;

use values::Value;

#[derive(Debug, Default)]
pub struct Function {
    pub symbol: String,
    /// The first is the entry.
    pub blocks: Vec<Block>,
}

#[derive(Debug, Default)]
pub struct Block {
    /// What branches call it.
    pub label: String,
    /// The name of the LLVM IR block that it is or came from, unless that is only a number.
    pub name: Option<String>,
    /// The labels that it may go on to.
    pub successors: Vec<String>,
    pub instructions: Vec<Instruction>,
}

#[derive(Debug, Default)]
pub struct Instruction {
    /// Without metadata and comments.
    pub text: String,
    pub place: Option<Place>,
    pub work: Option<Work>,
    pub lanes: Lanes,
    pub memory: Memory,
    value: Value,
}

/// A line of the source. The two compilers spell folders differently, so only the file's name is kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub file: Rc<str>,
    pub line: u32,
}

/// An operation that the source asks for, and that can therefore be counted on both sides of a compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Work {
    Store,
    /// A store to a local array of fixed size. Compilers add and remove these freely.
    LocalStore,
    /// Floating-point addition or subtraction.
    Add,
    /// Floating-point multiplication or division.
    Multiply,
    Load,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lanes {
    /// Whether `count` is multiplied by the machine's `vscale`.
    pub scalable: bool,
    pub count: u32,
}

/// The memory traffic of a machine instruction that reports single out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    #[default]
    Ordinary,
    Spill,
    Reload,
    Gather,
    Scatter,
}

impl Default for Lanes {
    fn default() -> Self {
        Self { scalable: false, count: 1 }
    }
}

impl Lanes {
    pub fn is_vector(self) -> bool {
        self != Self::default()
    }

    pub fn at(self, vscale: u32) -> u32 {
        self.count * if self.scalable { vscale } else { 1 }
    }
}

impl Place {
    pub fn new(path: impl AsRef<Path>, line: u32) -> Self {
        Self { file: path.as_ref().file_name().unwrap_or_default().to_string_lossy().into(), line }
    }
}

impl Function {
    fn new(symbol: &str) -> Self {
        Self { symbol: symbol.into(), blocks: vec![Block::default()] }
    }

    fn last_block(&mut self) -> &mut Block {
        self.blocks.last_mut().expect("a function starts with a block")
    }

    /// The successors of each block, by index.
    fn edges(&self) -> Vec<Vec<usize>> {
        let indices: HashMap<&str, usize> = self.blocks.iter().map(|block| block.label.as_str()).zip(0..).collect();
        let resolve = |block: &Block| block.successors.iter().filter_map(|to| indices.get(&**to).copied()).collect();
        self.blocks.iter().map(resolve).collect()
    }
}

/// Undoes the escapes in a quoted name: bytes as `digits` digits in `radix`, and a backslash before anything else.
fn unescape(text: &str, radix: u32, digits: usize) -> String {
    let mut bytes = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        let code = after.get(..digits).and_then(|code| u8::from_str_radix(code, radix).ok());
        let length = if code.is_some() { digits } else { usize::from(after.starts_with(['\\', '"'])) };
        bytes.extend(code.or(after[..length].bytes().next()));
        rest = &after[length..];
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::unescape;

    #[test]
    fn escaped_names_agree_between_ir_and_assembly() {
        assert_eq!(unescape(r"caf\C3\A9 \22x\22\\.f90", 16, 2), "café \"x\"\\.f90");
        assert_eq!(unescape(r#"caf\303\251 \"x\"\\.f90"#, 8, 3), "café \"x\"\\.f90");
    }
}

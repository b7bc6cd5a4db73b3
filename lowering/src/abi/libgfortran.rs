//! The parameter blocks of libgfortran's input and output statements, which have not changed since release 8.

use fhoist_frontend::typed::{IoAction, Type};

use self::Slot::*;

/// More than any statement needs. That of a transfer, with the library's private part, has about 540.
pub const BLOCK_BYTES: u64 = 768;

pub const FLAGS: i64 = 0;
pub const UNIT: i64 = 4;
pub const FILE_NAME: i64 = 8;
pub const LINE: i64 = 16;
pub const INTERNAL_DESCRIPTOR: i64 = 72;

/// The flags of ERR=, END= and EOR=.
pub const HANDLERS: [u64; 3] = [1 << 2, 1 << 3, 1 << 4];
pub const LIST_DIRECTED: u64 = 1 << 7;

/// The library leaves a result in the lowest flags: zero, or one of `RESULTS`, in the order of `HANDLERS`.
pub const RESULT_MASK: i64 = 3;
pub const RESULTS: [i64; 3] = [1, 2, 3];

pub const INTERNAL_UNIT: i64 = -1;
pub const INVALID_UNIT: i64 = -3;
/// A value of IOSTAT=.
pub const BAD_UNIT: i64 = 5005;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// An `i64`, unless it holds flags.
    Number,
    /// The address of a variable of this type.
    Answer(Type),
    TextThenLength,
    LengthThenText,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub offset: i64,
    /// The flag that says that it is given.
    pub bit: u32,
    pub slot: Slot,
}

/// Fields that follow one another, each with the next flag.
struct Run {
    offset: i64,
    bit: u32,
    fields: Fields,
}

enum Fields {
    Words(&'static [(&'static str, Slot)]),
    /// Strings, which by turns have their text first and their length first.
    Strings {
        first: Slot,
        keywords: &'static str,
    },
}

const INTEGER: Slot = Answer(Type::Integer(4));
const LONG: Slot = Answer(Type::Integer(8));
const LOGICAL: Slot = Answer(Type::Logical(4));

const fn words(offset: i64, bit: u32, words: &'static [(&'static str, Slot)]) -> Run {
    Run { offset, bit, fields: Fields::Words(words) }
}

const fn strings(offset: i64, bit: u32, first: Slot, keywords: &'static str) -> Run {
    Run { offset, bit, fields: Fields::Strings { first, keywords } }
}

const COMMON: &[Run] = &[strings(24, 6, LengthThenText, "iomsg"), words(40, 5, &[("iostat", INTEGER)])];

const TRANSFER: &[Run] = &[
    words(48, 9, &[("rec", Number), ("size", LONG)]),
    strings(80, 12, TextThenLength, "fmt advance internal_unit"),
    words(152, 17, &[("pos", Number)]),
    strings(176, 19, LengthThenText, "blank decimal delim pad round sign"),
];

const OPEN: &[Run] = &[
    words(48, 7, &[("recl", Number)]),
    strings(56, 8, LengthThenText, "file status access form blank position action delim pad convert"),
    strings(216, 18, LengthThenText, "decimal encoding round sign"),
    words(296, 23, &[("newunit", INTEGER)]),
];

const CLOSE: &[Run] = &[strings(48, 7, TextThenLength, "status")];

const INQUIRE: &[Run] = &[
    words(48, 7, &[("exist", LOGICAL), ("opened", LOGICAL), ("number", INTEGER), ("named", LOGICAL)]),
    words(80, 11, &[("nextrec", LONG), ("recl", LONG), ("pos", LONG)]),
    strings(104, 14, TextThenLength, "file access form blank position action delim pad"),
    strings(232, 22, TextThenLength, "name sequential direct formatted unformatted read write readwrite"),
    words(376, 31, &[("more_flags", Number)]),
    strings(400, 33, LengthThenText, "decimal encoding round sign"),
    words(472, 38, &[("size", LONG)]),
    strings(488, 40, TextThenLength, "stream"),
];

impl Run {
    fn find(&self, keyword: &str) -> Option<Field> {
        let (index, bytes, slot) = match self.fields {
            Fields::Words(words) => {
                let index = words.iter().position(|(known, _)| *known == keyword)?;
                (index, 8, words[index].1)
            }
            Fields::Strings { first, keywords } => {
                let index = keywords.split(' ').position(|known| known == keyword)?;
                let text_leads = (first == TextThenLength) == (index % 2 == 0);
                (index, 16, if text_leads { TextThenLength } else { LengthThenText })
            }
        };
        Some(Field { offset: self.offset + bytes * index as i64, bit: self.bit + index as u32, slot })
    }
}

pub fn field(action: IoAction, keyword: &str) -> Field {
    let own = match action {
        IoAction::Read | IoAction::Write => TRANSFER,
        IoAction::Open => OPEN,
        IoAction::Close => CLOSE,
        IoAction::Inquire => INQUIRE,
        IoAction::Rewind | IoAction::Backspace | IoAction::Endfile | IoAction::Flush => &[],
    };
    COMMON.iter().chain(own).find_map(|run| run.find(keyword)).expect("the typed tree has only known specifiers")
}

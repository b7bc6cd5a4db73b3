//! LLVM's remarks as data. The C API gives only their text.

/// What LLVM said about a place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LlvmRemark {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub kind: LlvmRemarkKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LlvmRemarkKind {
    Vectorized,
    NotVectorized,
    /// The spills and reloads of a loop or a procedure.
    Spills,
}

impl LlvmRemark {
    /// Reads `file:line:column: message`, if the message is of a kind that matters here and has a place.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        text.match_indices(": ").find_map(|(end, _)| {
            let mut place = text[..end].rsplitn(3, ':');
            let (column, line) = (place.next()?.parse().ok()?, place.next()?.parse().ok().filter(|line| *line > 0)?);
            let message = text[end + 2..].trim();
            Some(Self { file: place.next()?.into(), line, column, kind: kind(message)?, message: message.into() })
        })
    }
}

fn kind(message: &str) -> Option<LlvmRemarkKind> {
    if message.starts_with("vectorized loop") {
        Some(LlvmRemarkKind::Vectorized)
    } else if message.starts_with("loop not vectorized") || message.contains("vectorization is not beneficial") {
        // A loop that has its final shape is marked as vectorized already, which is no news.
        (!message.contains("explicitly disabled")).then_some(LlvmRemarkKind::NotVectorized)
    } else {
        (message.contains(" spills ") || message.contains(" reloads ")).then_some(LlvmRemarkKind::Spills)
    }
}

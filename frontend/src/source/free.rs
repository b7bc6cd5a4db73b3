//! Free source form.

use super::collect::{Collector, Language};
use super::line::{Line, is_blank};
use super::{OpenMpMode, SourceOptions};

const OPENMP_SENTINEL: &str = "!$omp";
const CONDITIONAL_SENTINEL: &str = "!$";

pub fn read(lines: &[Line], options: &SourceOptions, collector: &mut Collector) {
    let mut open_ampersand = None;
    for line in lines {
        let first = line.skip_blanks(0);
        let Some((language, start)) = classify(line, first, options.openmp, open_ampersand.is_some()) else {
            if open_ampersand.is_none() && line.has_at(first, "!") {
                collector.vendor_directive(line, first + 1, line.bytes.len());
            }
            continue;
        };
        let continues = open_ampersand.is_some() && language == collector.language();
        if continues {
            let start = resume(line, start, collector);
            open_ampersand = read_text(line, start, collector).map(|index| line.origin(index));
        } else if open_ampersand.is_none() || language == Language::Fortran {
            collector.start(language);
            open_ampersand = read_text(line, start, collector).map(|index| line.origin(index));
            if language == Language::OpenMp {
                collector.extend_to_sentinel(line.origin(first));
            }
        }
    }
    if let Some(span) = open_ampersand.filter(|_| collector.language() == Language::Fortran) {
        collector.error(span, "the file ends before the continuation of this line");
    }
}

/// The language of a line and where its text starts, or `None` for a comment.
fn classify(line: &Line, first: usize, openmp: OpenMpMode, continues: bool) -> Option<(Language, usize)> {
    let after = |sentinel: &str| {
        let end = first + sentinel.len();
        let parted = line.bytes.get(end).is_some_and(|&byte| is_blank(byte) || (continues && !line.has_at(end, "acc")));
        (parted && line.has_at(first, sentinel)).then(|| line.skip_blanks(end))
    };
    let (language, start) = match (after(OPENMP_SENTINEL), after(CONDITIONAL_SENTINEL)) {
        (Some(start), _) if openmp != OpenMpMode::Off => (Language::OpenMp, start),
        (_, Some(start)) if openmp.reads_conditional_lines() => (Language::Fortran, start),
        _ => (Language::Fortran, first),
    };
    (!is_comment(line, start)).then_some((language, start))
}

fn is_comment(line: &Line, index: usize) -> bool {
    matches!(line.bytes.get(index), None | Some(b'!'))
}

/// Where a continuation line goes on. Without a leading `&`, the line break parts two words.
fn resume(line: &Line, start: usize, collector: &mut Collector) -> usize {
    if line.bytes[start] == b'&' {
        return start + 1;
    }
    if !collector.in_literal() {
        collector.push(b' ', line.origin(start));
    }
    start
}

/// Returns the index of the `&` that continues the line, if any.
fn read_text(line: &Line, start: usize, collector: &mut Collector) -> Option<usize> {
    for (index, &byte) in line.bytes.iter().enumerate().skip(start) {
        let in_literal = collector.in_literal();
        if byte == b'&' {
            let next = line.skip_blanks(index + 1);
            if next == line.bytes.len() || (!in_literal && is_comment(line, next)) {
                return Some(index);
            }
        }
        if byte == b'!' && !in_literal {
            break;
        }
        collector.push(byte, line.origin(index));
    }
    None
}

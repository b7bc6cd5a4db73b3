//! Fixed source form.

use std::ops::Range;

use super::collect::{Collector, Language};
use super::line::{Line, is_blank};
use super::{OpenMpMode, SourceOptions};

const STANDARD_LINE_LENGTH: usize = 72;
/// The index of column 6, which marks a continuation line.
const MARK: usize = 5;
const TEXT: usize = MARK + 1;
/// Short lines count as padded with blanks, but not without end.
const LONGEST_PADDED_LINE: usize = 1000;

/// The parts of a line that is not a comment.
struct Fields {
    language: Language,
    label: Range<usize>,
    continues: bool,
    /// It may reach past the end of a short line.
    text: Range<usize>,
}

pub fn read(lines: &[Line], options: &SourceOptions, collector: &mut Collector) {
    let width = match options.fixed_line_length.unwrap_or(STANDARD_LINE_LENGTH) {
        0 => None,
        length => Some(length.saturating_sub(TEXT)),
    };
    let mut held_directives = Vec::new();
    for line in lines {
        let Some(fields) = fields(line, width, options.openmp) else {
            held_directives.extend(starts_as_comment(line).then_some(line));
            continue;
        };
        // Only the next statement shows that a directive does not stand among continuation lines.
        let held = std::mem::take(&mut held_directives);
        if !fields.continues {
            for line in held {
                let end = width.map_or(line.bytes.len(), |width| line.bytes.len().min(width.saturating_add(TEXT)));
                collector.vendor_directive(line, 1, end);
            }
        }
        read_line(line, &fields, collector);
    }
}

fn starts_as_comment(line: &Line) -> bool {
    matches!(line.bytes.first(), Some(b'c' | b'C' | b'*' | b'!'))
}

fn fields(line: &Line, width: Option<usize>, openmp: OpenMpMode) -> Option<Fields> {
    let (language, label_start) =
        if starts_as_comment(line) { sentinel(line, openmp)? } else { (Language::Fortran, 0) };
    let tab = line.bytes.iter().take(TEXT).position(|&byte| byte == b'\t');
    let (label_end, continues, start) = match tab {
        Some(tab) if matches!(line.bytes.get(tab + 1), Some(b'1'..=b'9')) => (tab, true, tab + 2),
        Some(tab) => (tab, false, tab + 1),
        None => (MARK, line.bytes.get(MARK).is_some_and(|&mark| !is_blank(mark) && mark != b'0'), TEXT),
    };
    let end = width.map_or(line.bytes.len(), |width| start.saturating_add(width));
    let first = line.skip_blanks(label_start);
    let is_mark = continues && first + 1 == start;
    if first >= end.min(line.bytes.len()) || (line.bytes[first] == b'!' && !is_mark) {
        return None;
    }
    Some(Fields { language, label: label_start..label_end.min(line.bytes.len()), continues, text: start..end })
}

/// The language of a line that starts like a comment, and where its label field starts.
fn sentinel(line: &Line, openmp: OpenMpMode) -> Option<(Language, usize)> {
    if line.has_at(1, "$omp") {
        return (openmp != OpenMpMode::Off).then_some((Language::OpenMp, MARK));
    }
    let mut label = line.bytes.iter().take(MARK).skip(2).take_while(|&&byte| byte != b'\t');
    let is_conditional = line.has_at(1, "$") && label.all(|&byte| byte == b' ' || byte.is_ascii_digit());
    // A continuation line has no label.
    let is_continuation = line.bytes.get(MARK).is_some_and(|&mark| !is_blank(mark) && mark != b'0');
    let is_conditional =
        is_conditional && (!is_continuation || line.has_at(2, "   ") || line.bytes[..MARK].contains(&b'\t'));
    (is_conditional && openmp.reads_conditional_lines()).then_some((Language::Fortran, 2))
}

fn read_line(line: &Line, fields: &Fields, collector: &mut Collector) {
    let label: Vec<usize> = fields.label.clone().filter(|&index| !is_blank(line.bytes[index])).collect();
    if let Some(&index) = label.iter().find(|&&index| !line.bytes[index].is_ascii_digit()) {
        return collector.error(line.origin(index), "in fixed form, columns 1 to 5 hold only a label");
    }
    if !fields.continues {
        collector.start(fields.language);
        if let (Some(&first), Some(&last)) = (label.first(), label.last()) {
            let digits: Vec<u8> = label.iter().map(|&index| line.bytes[index]).collect();
            collector.set_label(&digits, line.origin(first).to(line.origin(last)));
        }
    } else if fields.language != collector.language() {
        if fields.language == Language::Fortran {
            collector.error(line.whole, "this continuation line follows a directive");
        }
        return;
    }
    let starts_directive = fields.language == Language::OpenMp && collector.is_empty();
    read_text(line, fields.text.clone(), collector);
    if starts_directive {
        collector.extend_to_sentinel(line.origin(0));
    }
}

fn read_text(line: &Line, text: Range<usize>, collector: &mut Collector) {
    for index in text {
        let byte = match line.bytes.get(index) {
            Some(b'!') if !collector.in_literal() => return,
            Some(&byte) => byte,
            None if collector.in_literal() && index < LONGEST_PADDED_LINE => b' ',
            None => return,
        };
        collector.push(byte, line.origin(index));
    }
}

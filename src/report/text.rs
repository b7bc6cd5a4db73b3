//! The report for a terminal.

use super::Report;
use crate::summary;

/// The page shows the whole of a nest.
const MOST_LINES: usize = 8;

pub fn render(report: &Report, top: usize) -> String {
    let mut lines = vec![report.headline()];
    for (rank, nest) in report.nests.iter().take(top).enumerate() {
        lines.extend([
            String::new(),
            format!("{}. {} in {}: {}", rank + 1, nest.place(), nest.procedure, nest.figures()),
        ]);
        lines.extend(nest.numbered_source().take(MOST_LINES).map(|(line, text)| format!("{line:7} | {text}")));
        lines.extend((nest.source.len() > MOST_LINES).then(|| format!("{:7} | ...", "")));
        lines.extend(nest.notes().into_iter().map(|(line, label, text)| format!("   {label}, line {line}: {text}")));
    }
    if report.nests.len() > top {
        lines.push(format!("\n{} more nests ran; see --top", report.nests.len() - top));
    }
    // A source's comments must not steer the terminal.
    let text = lines.join("\n").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ");
    text + "\n" + &summary::list(&report.host_nests)
}

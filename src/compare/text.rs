//! The report for a terminal.

use fhoist_frontend::Coloring;

use super::report::{Comparison, Counts, Line, ROWS, Report, Stage};

const BOLD: &str = "1";
const YELLOW: &str = "33";
const LABEL_COLUMNS: usize = 29;
const NARROWEST: usize = 40;

pub fn render(report: &Report, stage: Stage, columns: usize, coloring: Coloring) -> String {
    let mut page = Page { text: String::new(), columns: columns.max(NARROWEST), coloring };
    report.preamble().iter().for_each(|sentence| page.paragraph("", sentence));
    for pair in &report.loops {
        page.line("");
        let heading = page.paint(&fit(&format!("{}: {}", pair.title(), pair.statement), page.columns), BOLD);
        page.line(&heading);
        page.table(pair);
        pair.notes().iter().for_each(|sentence| page.paragraph("  ", sentence));
        if stage != Stage::None {
            page.bodies(pair, stage);
        }
    }
    page.text
}

struct Page {
    text: String,
    columns: usize,
    coloring: Coloring,
}

impl Page {
    fn line(&mut self, line: &str) {
        self.text.push_str(line.trim_end());
        self.text.push('\n');
    }

    fn paint(&self, text: &str, style: &str) -> String {
        match self.coloring {
            Coloring::Plain => text.into(),
            Coloring::Ansi => format!("\x1b[{style}m{text}\x1b[0m"),
        }
    }

    fn paragraph(&mut self, indent: &str, text: &str) {
        let options = textwrap::Options::new(self.columns).initial_indent(indent).subsequent_indent(indent);
        textwrap::wrap(&printable(text), options).iter().for_each(|line| self.line(line));
    }

    /// Columns that do not fit go into another table below.
    fn table(&mut self, pair: &Comparison) {
        let columns = pair.columns();
        let cells = |(name, counts): &(String, &Counts)| {
            std::iter::once(name.clone()).chain(ROWS.iter().map(|row| counts.cell(row))).collect::<Vec<_>>()
        };
        let columns: Vec<_> = columns.iter().map(cells).collect();
        let width = columns.iter().flatten().map(String::len).max().unwrap_or(0) + 2;
        for part in columns.chunks(((self.columns - LABEL_COLUMNS - 2) / width).max(1)) {
            for (index, label) in std::iter::once("").chain(ROWS.iter().map(|row| row.0)).enumerate() {
                let cells: String = part.iter().map(|column| format!("{:>width$}", column[index])).collect();
                self.line(&format!("  {label:LABEL_COLUMNS$}{cells}"));
            }
        }
    }

    fn bodies(&mut self, pair: &Comparison, stage: Stage) {
        let width = (self.columns - 3) / 2;
        let [left, right] = pair.sides().map(|(name, counts)| {
            let title = fit(&format!("{name}, {} (* index arithmetic)", stage.title()), width);
            let lines = counts.body(stage).iter().flat_map(|line| self.cells(line, width));
            std::iter::once(self.paint(&format!("{title:width$}"), BOLD)).chain(lines).collect::<Vec<_>>()
        });
        self.line("");
        let blank = " ".repeat(width);
        for row in 0..left.len().max(right.len()) {
            self.line(&format!("{} | {}", left.get(row).unwrap_or(&blank), right.get(row).unwrap_or(&blank)));
        }
    }

    /// A line of a body, wrapped and padded to the width.
    fn cells(&self, line: &Line, width: usize) -> Vec<String> {
        let text = format!("{}{}", if line.index_arithmetic { '*' } else { ' ' }, printable(&line.text));
        let options = textwrap::Options::new(width).subsequent_indent("      ");
        let padded = textwrap::wrap(&text, options).into_iter().map(|part| format!("{part:width$}"));
        padded.map(|cell| if line.index_arithmetic { self.paint(&cell, YELLOW) } else { cell }).collect()
    }
}

/// Control characters in a source or its name would drive the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn fit(text: &str, width: usize) -> String {
    let text = printable(text);
    if text.chars().count() <= width { text } else { text.chars().take(width - 1).chain(['…']).collect() }
}

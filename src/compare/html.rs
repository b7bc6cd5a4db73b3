//! The report as one page that needs no other file and runs no script.

use html_escape::encode_safe as escape;

use super::report::{Better, Comparison, Line, Measure, ROWS, Report, Stage};
use super::verdict::{fused_group, totals};

const STYLE: &str = include_str!("page.css");

const LABEL_WIDTH: f64 = 170.0;
const LONGEST_BAR: f64 = 300.0;
const BAR_HEIGHT: f64 = 14.0;
const PAIR_HEIGHT: f64 = 2.0 * BAR_HEIGHT + 12.0;

pub fn render(report: &Report, stage: Stage) -> String {
    let file = escape(&report.file);
    let preamble = each(report.preamble(), |sentence| format!("<p>{}</p>\n", escape(&sentence)));
    let flags = escape(&report.flang_flags.join(" ")).into_owned();
    let charts = each([Measure::InstructionsPerElement, Measure::EstimatedCyclesPerElement], |m| chart(report, m));
    let loops = each(report.loops.iter().enumerate(), |(index, pair)| section(index, pair, stage));
    let source = source(report);
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{file}: fhoist and flang</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <h1>{file}</h1>\n{preamble}<details><summary>flang's flags</summary><code>{flags}</code></details>\n\
         <div class=\"charts\">{charts}</div>\n{loops}<h2>Source</h2>\n{source}</body>\n</html>\n"
    )
}

fn each<T>(items: impl IntoIterator<Item = T>, markup: impl FnMut(T) -> String) -> String {
    items.into_iter().map(markup).collect()
}

/// Loops that either compiler fused share a pair of bars.
fn chart(report: &Report, measure: Measure) -> String {
    let groups = (0..report.loops.len()).map(|index| (index, fused_group(&report.loops, index)));
    let groups: Vec<_> = groups.filter(|(index, group)| std::ptr::eq(group[0], &report.loops[*index])).collect();
    let values = groups.iter().flat_map(|(_, group)| totals(group, measure)).flatten();
    let Some(largest) = values.reduce(f64::max) else { return String::new() };
    let bar = |y: f64, name: &str, value: Option<f64>| {
        let length = LONGEST_BAR * value.unwrap_or(0.0) / largest;
        let label = value.map_or(format!("{name}: no loop"), |value| format!("{name} {value:.2}"));
        format!(
            "<rect class=\"{name}\" x=\"{LABEL_WIDTH}\" y=\"{y}\" width=\"{length:.1}\" height=\"{}\"/>\
             <text x=\"{:.1}\" y=\"{}\">{label}</text>",
            BAR_HEIGHT - 1.0,
            LABEL_WIDTH + length + 6.0,
            y + BAR_HEIGHT - 3.0,
        )
    };
    let pairs = each(groups.iter().enumerate(), |(row, (index, group))| {
        let (top, [flang, fhoist]) = (PAIR_HEIGHT * row as f64, totals(group, measure));
        let bars = bar(top, "flang", flang) + &bar(top + BAR_HEIGHT, "fhoist", fhoist);
        let y = top + BAR_HEIGHT + 4.0;
        format!("<a href=\"#loop{index}\"><text y=\"{y}\">{}</text></a>{bars}\n", escape(&caption(group)))
    });
    let (title, height) = (measure.title(), PAIR_HEIGHT * groups.len() as f64);
    format!(
        "<figure><figcaption>{title} (shorter is better)</figcaption>\n\
         <svg role=\"img\" aria-label=\"{title}\" viewBox=\"0 0 600 {height}\">\n{pairs}</svg></figure>\n"
    )
}

fn caption(group: &[&Comparison]) -> String {
    let name: String = group[0].procedure.chars().take(16).collect();
    match group {
        [first, .., last] => format!("{name}, {}–{}", first.line, last.line),
        _ => format!("{name}, {}", group[0].line),
    }
}

fn section(index: usize, pair: &Comparison, shown: Stage) -> String {
    let columns = pair.columns();
    let headings = each(&columns, |(name, _)| format!("<th>{}</th>", escape(name)));
    let rows = each(&ROWS, |row| {
        let cells = each(&columns, |(_, counts)| format!("<td>{}</td>", counts.cell(row)));
        format!("<tr><th>{}</th>{cells}</tr>\n", row.0)
    });
    let notes = each(pair.notes(), |note| format!("<p>{}</p>", escape(&note)));
    let winner = match pair.verdict.as_ref().map(|verdict| verdict.better) {
        Some(Better::Fhoist) => "fhoist",
        Some(Better::Flang) => "flang",
        Some(Better::Neither) | None => "level",
    };
    let stages = each([Stage::Fir, Stage::Llvm, Stage::Asm], |stage| bodies(pair, stage, shown));
    format!(
        "<section id=\"loop{index}\">\n<h2>{}</h2>\n<pre>{}</pre>\n<div class=\"counts\">\
         <table>\n<tr><th></th>{headings}</tr>\n{rows}</table>\n<div class=\"notes {winner}\">{notes}</div></div>\n\
         {stages}</section>\n",
        escape(&pair.title()),
        escape(&pair.statement),
    )
}

fn bodies(pair: &Comparison, stage: Stage, shown: Stage) -> String {
    if pair.sides().iter().all(|(_, counts)| counts.body(stage).is_empty()) {
        return String::new();
    }
    let line = |line: &Line| {
        let text = escape(&line.text);
        if line.index_arithmetic { format!("<mark>{text}</mark>\n") } else { format!("{text}\n") }
    };
    let sides = each(pair.sides(), |(name, counts)| {
        format!("<div><h3 class=\"{name}\">{name}</h3><pre>{}</pre></div>\n", each(counts.body(stage), line))
    });
    format!(
        "<details{}><summary>{}, with <mark>index arithmetic</mark> marked</summary>\n\
         <div class=\"bodies\">\n{sides}</div></details>\n",
        if stage == shown { " open" } else { "" },
        stage.title(),
    )
}

/// The lines of compared loops link to their sections.
fn source(report: &Report) -> String {
    let lines = each(report.source.lines().zip(1..), |(text, number)| {
        let text = escape(text);
        match report.loops.iter().position(|pair| pair.line == number && pair.file == report.file) {
            Some(index) => format!("<i>{number:5}</i>  <a href=\"#loop{index}\">{text}</a>\n"),
            None => format!("<i>{number:5}</i>  {text}\n"),
        }
    });
    format!("<pre>{lines}</pre>\n")
}

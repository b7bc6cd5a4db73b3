//! The report as one page that needs no other file and runs no script.

use html_escape::encode_safe as escape;

use super::{Nest, Report};

const STYLE: &str = include_str!("page.css");

pub fn render(report: &Report, top: usize) -> String {
    let shown = &report.nests[..top.min(report.nests.len())];
    let sections: String = shown.iter().enumerate().map(|(rank, nest)| section(rank + 1, nest)).collect();
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>Where the time goes</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <h1>Where the time goes</h1>\n<p>{}.</p>\n{}{sections}{}</body>\n</html>\n",
        escape(&report.headline()),
        chart(report, shown),
        host_nests(report),
    )
}

fn chart(report: &Report, shown: &[Nest]) -> String {
    let others = report.nests[shown.len()..].iter().fold(0.0, |sum, nest| sum + nest.seconds);
    let lengths = shown.iter().flat_map(|nest| [nest.seconds, nest.against_seconds.unwrap_or(0.0)]);
    let longest = lengths.chain([others, report.remainder_seconds]).fold(0.0, f64::max);
    let bar = |class: &str, seconds: f64, label: String| {
        let width = 70.0 * super::share(seconds, longest);
        format!("<div><span class=\"bar {class}\" style=\"width:{width:.1}%\"></span> {label}</div>")
    };
    let share = |class, seconds| bar(class, seconds, format!("{:.1}%", 100.0 * super::share(seconds, report.seconds)));
    let row = |name: &str, bars: String| format!("<tr><th scope=\"row\">{name}</th><td>{bars}</td></tr>\n");
    let mut rows = String::new();
    for (index, nest) in shown.iter().enumerate() {
        let before = nest.against_seconds.map(|seconds| bar("other", seconds, format!("was {seconds:.3} s")));
        let name = nest.file.rsplit('/').next().unwrap_or_default();
        let link = format!("<a href=\"#nest{}\">{}:{}</a>", index + 1, escape(name), nest.line);
        rows += &row(&link, share("own", nest.seconds) + &before.unwrap_or_default());
    }
    if report.nests.len() > shown.len() {
        rows += &row(&format!("{} other nests", report.nests.len() - shown.len()), share("other", others));
    }
    rows += &row("outside the nests", share("other", report.remainder_seconds));
    format!("<table class=\"chart\">\n<caption>Share of the CPU time</caption>\n{rows}</table>\n")
}

/// Each note stands under its line, and one on an inlined procedure at the end.
fn section(rank: usize, nest: &Nest) -> String {
    let mut notes = nest.notes();
    let note = |label: &str, text: &str| {
        format!("<tr class=\"{label}\"><td></td><td><b>{label}</b> {}</td></tr>\n", escape(text))
    };
    let mut rows = String::new();
    for (number, text) in nest.numbered_source() {
        rows += &format!("<tr><td>{number}</td><td><pre>{}</pre></td></tr>\n", escape(text));
        rows.extend(
            notes.extract_if(.., |(line, ..)| u64::from(*line) == number).map(|(_, label, text)| note(label, &text)),
        );
    }
    rows.extend(notes.iter().map(|(line, label, text)| note(label, &format!("(line {line}) {text}"))));
    format!(
        "<h2 id=\"nest{rank}\">{rank}. {} in {}</h2>\n<p>{}</p>\n<div class=\"source\"><table>\n{rows}</table></div>\n",
        escape(&nest.place()),
        escape(&nest.procedure),
        escape(&nest.figures()),
    )
}

fn host_nests(report: &Report) -> String {
    if report.host_nests.is_empty() {
        return String::new();
    }
    let items = report
        .host_nests
        .iter()
        .map(|kind| format!("<li>{}: {} (first at {})</li>\n", kind.nests, escape(&kind.reason), escape(&kind.first)));
    format!("<h2>Nests left to the host</h2>\n<ul>\n{}</ul>\n", items.collect::<String>())
}

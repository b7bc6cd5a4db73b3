//! What the fuzz targets share.

use fhoist_frontend::source::{Form, OpenMpMode, SourceOptions, Sources};
use fhoist_frontend::{Coloring, Diagnostic, ast, parse};

pub fn options(form: Form, preprocess: bool) -> SourceOptions {
    SourceOptions { form, preprocess, openmp: OpenMpMode::On, ..SourceOptions::default() }
}

/// Parses `text` and renders the messages. Gives the tree if the text is valid.
pub fn read(sources: &mut Sources, text: &[u8], options: &SourceOptions) -> Option<ast::File> {
    // An include line could name any file on the machine.
    let letters: Vec<u8> = text.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase).collect();
    if letters.windows(b"include".len()).any(|word| word == b"include") {
        return None;
    }
    let file = sources.add("fuzzed", text);
    let parsed = parse::parse(sources, file, options);
    render(sources, &parsed.diagnostics);
    (!parsed.diagnostics.iter().any(Diagnostic::is_fatal)).then_some(parsed.file)
}

/// Panics if a message points outside its file.
pub fn render(sources: &Sources, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        sources.text(diagnostic.span);
    }
    if let Some(first) = diagnostics.first() {
        first.render(sources, Coloring::Plain);
    }
}

//! Source text to syntax tree: the readers, the preprocessor, the parser and their messages.

mod errors;
mod expressions;
mod forms;
mod limits;
mod module_files;
mod openmp;
mod preprocessor;
mod random;
mod statements;

use fhoist_frontend::ast::{Block, File, Statement, StatementKind};
use fhoist_frontend::parse::parse;
use fhoist_frontend::source::{OpenMpMode, SourceOptions, Sources};
use fhoist_frontend::{Diagnostic, Span};

struct Sample {
    sources: Sources,
    file: File,
    diagnostics: Vec<Diagnostic>,
}

/// The options that a file name implies, with OpenMP on.
fn options(name: &str) -> SourceOptions {
    SourceOptions { openmp: OpenMpMode::On, ..SourceOptions::for_path(name.as_ref()).unwrap() }
}

impl Sample {
    fn with(name: &str, text: impl AsRef<[u8]>, options: &SourceOptions) -> Self {
        let mut sources = Sources::default();
        let file = sources.add(name, text.as_ref());
        let parsed = parse(&mut sources, file, options);
        Self { sources, file: parsed.file, diagnostics: parsed.diagnostics }
    }

    fn new(name: &str, text: impl AsRef<[u8]>) -> Self {
        Self::with(name, text, &options(name))
    }

    /// Free-form statements, as a main program.
    fn statements(text: &str) -> Self {
        Self::new("t.f90", format!("{text}\nend"))
    }

    /// Each as `line:column: message`.
    fn messages(&self) -> Vec<String> {
        let message = |diagnostic: &Diagnostic| {
            let place = self.sources.locate(diagnostic.span);
            format!("{}:{}: {}", place.line, place.column, diagnostic.message)
        };
        self.diagnostics.iter().map(message).collect()
    }

    #[track_caller]
    fn valid_file(&self) -> &File {
        assert_eq!(self.messages(), [""; 0]);
        &self.file
    }

    #[track_caller]
    fn body(&self) -> &Block {
        &self.valid_file().units[0].scope().body
    }

    #[track_caller]
    fn first(&self) -> &StatementKind {
        &self.body()[0].kind
    }

    fn text(&self, span: Span) -> String {
        String::from_utf8_lossy(self.sources.text(span)).into_owned()
    }

    fn texts(&self, block: &[Statement]) -> Vec<String> {
        block.iter().map(|statement| self.text(statement.span)).collect()
    }

    /// The tree without its spans, to compare two spellings of one program.
    #[track_caller]
    fn shape(&self) -> String {
        let text = format!("{:?}", self.valid_file());
        text.split("Span {")
            .map(|piece| piece.strip_prefix(" file").map_or(piece, |rest| rest.split_once('}').unwrap().1))
            .collect()
    }

    /// Checks that it means the same as some free-form statements.
    #[track_caller]
    fn means(&self, statements: &str) {
        assert_eq!(self.shape(), Self::statements(statements).shape());
    }
}

/// Binds the parts of a value, or fails the test.
#[macro_export]
macro_rules! unpack {
    ($pattern:pat = $value:expr) => {
        let value = $value;
        let $pattern = value else { panic!("unexpected {value:#?}") };
    };
}

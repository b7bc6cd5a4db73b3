//! Flags that fhoist does not honour, but that bear on one construct only. A file without it stays with fhoist.

use fhoist_frontend::FileId;
use fhoist_frontend::source::{Sources, statement_texts};
use regex_lite::Regex;

use super::{Settings, listed};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Text {
    /// One statement on each line, in lower case, with no comments and no blanks outside strings.
    Statements,
    /// The files as they are, for flags that turn comments into code.
    Raw,
}

/// Flags, and a pattern that every file on which they bear matches.
const NARROW_FLAGS: &[(&str, Text, &str)] = &[
    ("-fbackslash", Text::Raw, r"\\"),
    ("-fd-lines-as-code", Text::Raw, r"(?mi)^d"),
    ("-fopenacc", Text::Raw, r"(?mi)^[ \t]*[!c*](\$[^o]|@acc)"),
    ("-fexternal-blas*", Text::Statements, r"matmul"),
    ("-fno-sign-zero", Text::Statements, r"sign\b"),
    ("-fno-align-commons", Text::Statements, r"(?m)^(common|use|submodule)"),
    ("-fpack-derived -fpack-struct*", Text::Statements, r"(?m)^(use|submodule)|type|class"),
    ("-fshort-enums", Text::Statements, r"(?m)^enum"),
    // A module's own code means the same. The host writes the module file, from which others learn what is private.
    ("-fmodule-private", Text::Statements, r"(?ms)^module.*^end.*^(use|submodule)"),
    ("-fdec-format-defaults -fdec-blank-format-item", Text::Statements, r"read|write|print"),
    ("-flogical-abbreviations -fxor-operator", Text::Statements, r"\.([tfnaox]|xor)\."),
    ("-funsigned", Text::Statements, r"unsigned|uint|umask|[0-9]u"),
];

impl Settings {
    /// Those of the flags that only the host honours which bear on a file. `sources` hold the files that it includes.
    pub(crate) fn host_only_in(&self, sources: &Sources, file: FileId) -> Vec<&str> {
        let text_of = |text| match text {
            Text::Raw => {
                let files = sources.inclusions().map(|(included, _)| included).chain([file]);
                let macros = self.words.iter().filter_map(|word| word.value_of("-D"));
                let texts = files.map(|file| sources.bytes(file)).chain(macros.map(|text| text.as_encoded_bytes()));
                Vec::from_iter(texts).join(&b'\n')
            }
            Text::Statements => {
                let path = sources.path(file);
                statement_texts(path, sources.bytes(file), &self.source_options(path)).join(&b'\n')
            }
        };
        let bears = |flag: &&str| match NARROW_FLAGS.iter().find(|(flags, ..)| listed(flags, flag)) {
            Some(&(_, text, pattern)) => {
                Regex::new(pattern).expect("the pattern is valid").is_match(&String::from_utf8_lossy(&text_of(text)))
            }
            None => true,
        };
        self.host_only.iter().map(String::as_str).filter(bears).collect()
    }
}

//! Splits a GCC-style command line into words, and says who reads each: clap, the host or both.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use clap::CommandFactory;
use fhoist_frontend::source::{Form, SourceOptions};

use super::Cli;
use crate::{Error, files};

/// An input, or a flag with its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: OsString,
    /// The next argument, for a flag that takes it.
    pub value: Option<OsString>,
    pub reader: Reader,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Input,
    /// An option of fhoist's own, or one that it decides anew for each run of the host, such as `-o`.
    Fhoist,
    Both,
    /// clap does not see it.
    Host,
}

/// The hosts' flags that take the next argument as their value.
const TAKE_A_VALUE: &str = "-o -I -J -D -U -L -l -x -u -z -T -B -e -MF -MT -MQ -include -imacros -isystem -iquote \
    -idirafter -isysroot -Xlinker -Xassembler -Xpreprocessor -Xflang -mllvm -mmlir --param --sysroot -rpath -dumpbase \
    -dumpdir -dumpbase-ext -fintrinsic-modules-path -module-dir -module -target -imultilib -iprefix -resource-dir \
    -specs --output --define-macro --undefine-macro --include-directory";

/// Other spellings of flags that take a value. `-module-dir` may have it attached, as CMake writes it.
const SPELLINGS: [(&str, &str, Reader); 11] = [
    ("-module-dir", "-J", Reader::Both),
    ("-module", "-J", Reader::Both),
    ("-target", "--target", Reader::Fhoist),
    ("--output", "-o", Reader::Fhoist),
    ("--output=", "-o", Reader::Fhoist),
    ("--define-macro", "-D", Reader::Both),
    ("--define-macro=", "-D", Reader::Both),
    ("--undefine-macro", "-U", Reader::Host),
    ("--undefine-macro=", "-U", Reader::Host),
    ("--include-directory", "-I", Reader::Both),
    ("--include-directory=", "-I", Reader::Both),
];

/// A response file that names itself would otherwise be read for ever.
const MOST_RESPONSE_FILES: usize = 2000;

pub fn split(arguments: impl IntoIterator<Item = OsString>) -> Result<Vec<Word>, Error> {
    let arguments = expand_response_files(arguments.into_iter().collect())?;
    let mut root = Cli::command();
    root.build();
    let subcommand = arguments.first().and_then(|first| root.find_subcommand(first));
    let command = subcommand.unwrap_or(&root);

    let mut words = Vec::new();
    let mut arguments = arguments.into_iter();
    while let Some(text) = arguments.next() {
        let name = text.to_string_lossy().into_owned();
        let long = name.strip_prefix("--").map(|rest| rest.split('=').next().unwrap_or(rest));
        let own = long.and_then(|long| command.get_arguments().find(|option| option.get_long() == Some(long)));
        let takes_value = match own {
            Some(option) => option.get_action().takes_values() && !name.contains('='),
            None => TAKE_A_VALUE.split(' ').any(|flag| flag == name),
        };
        let missing = || Error::Usage(format!("a value is missing after `{name}`"));
        let value = takes_value.then(|| arguments.next().ok_or_else(missing)).transpose()?;
        // A subcommand has no host to leave an unknown long option to, so clap refuses it.
        let reader =
            if own.is_some() || (long.is_some() && subcommand.is_some()) { Reader::Fhoist } else { reader(&name) };
        words.push(Word { text, value, reader }.respelled());
    }
    respell_language(&mut words);
    Ok(words)
}

/// One `-x` before inputs that are all named as Fortran may only repeat what their names say, or add `-cpp`. Any other
/// `-x` is left to the host.
fn respell_language(words: &mut Vec<Word>) {
    let is_input = |word: &Word| word.reader == Reader::Input;
    let mut languages =
        words.iter().enumerate().filter_map(|(index, word)| Some((index, word.value_of("-x")?.to_str()?)));
    let (Some((index, language)), None) = (languages.next(), languages.next()) else { return };
    let (dialect, preprocesses) = language.strip_suffix("-cpp-input").map_or((language, false), |name| (name, true));
    let agrees = |word: &Word| {
        SourceOptions::for_path(Path::new(&word.text)).is_some_and(|named| {
            (dialect == "f95" || (dialect == "f77" && named.form == Form::Fixed)) && (preprocesses || !named.preprocess)
        })
    };
    if language == "none"
        || (!words[..index].iter().any(is_input) && words.iter().filter(|word| is_input(word)).all(agrees))
    {
        words.splice(
            index..=index,
            preprocesses.then(|| Word { text: "-cpp".into(), value: None, reader: Reader::Host }),
        );
    }
}

fn reader(name: &str) -> Reader {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match name {
        _ if name == "-" || !name.starts_with('-') => Reader::Input,
        "-c" | "-S" | "-E" | "-h" => Reader::Fhoist,
        "-g" => Reader::Both,
        "-mllvm" | "-mmlir" => Reader::Host,
        _ if starts(&["-fintrinsic-modules-path"]) => Reader::Host,
        _ if starts(&["-o"]) => Reader::Fhoist,
        _ if starts(&["-O", "-I", "-J", "-D", "-f", "-m"]) => Reader::Both,
        _ => Reader::Host,
    }
}

impl Word {
    /// Gives flags with several spellings the one that clap knows.
    fn respelled(self) -> Self {
        if self.text == "-O" {
            return Self { text: "-O1".into(), ..self };
        }
        if self.value_of("-O").and_then(|level| level.to_str()?.parse().ok()).is_some_and(|level: u32| level > 3) {
            return Self { text: "-O3".into(), ..self };
        }
        let respell = |&(name, usual, reader): &(&str, &str, Reader)| {
            let value = if name.ends_with('=') || name == "-module-dir" || self.text == name {
                self.value_of(name)
            } else {
                None
            };
            Some(Self { text: usual.into(), value: Some(value?.into()), reader })
        };
        SPELLINGS.iter().find_map(respell).unwrap_or(self)
    }

    pub fn arguments(&self) -> impl Iterator<Item = &OsStr> {
        std::iter::once(self.text.as_os_str()).chain(self.value.as_deref())
    }

    pub(super) fn for_clap(&self) -> impl Iterator<Item = OsString> {
        self.arguments().filter(|_| self.reader != Reader::Host).map(OsStr::to_owned)
    }

    /// The value of this word if it is the flag `name`, whether attached or not.
    pub fn value_of(&self, name: &str) -> Option<&OsStr> {
        let attached = self.text.as_bytes().strip_prefix(name.as_bytes()).filter(|_| self.reader != Reader::Input)?;
        if attached.is_empty() { self.value.as_deref() } else { Some(OsStr::from_bytes(attached)) }
    }
}

fn expand_response_files(mut pending: VecDeque<OsString>) -> Result<Vec<OsString>, Error> {
    let mut expanded = Vec::new();
    let mut files_read = 0;
    while let Some(argument) = pending.pop_front() {
        // As in GCC, `@name` is an ordinary argument when there is no such file.
        let path = argument.as_bytes().strip_prefix(b"@").map(|name| Path::new(OsStr::from_bytes(name)));
        let Some(path) = path.filter(|path| path.exists()) else {
            expanded.push(argument);
            continue;
        };
        files_read += 1;
        if files_read > MOST_RESPONSE_FILES {
            return Err(Error::Usage(format!("the response file {} names itself", path.display())));
        }
        let mut text = files::read(path)?;
        text.retain(|&byte| byte != b'\r');
        let unbalanced = || Error::Usage(format!("unbalanced quotes in {}", path.display()));
        for word in shlex::bytes::split(&text).ok_or_else(unbalanced)?.into_iter().rev() {
            pending.push_front(OsString::from_vec(word));
        }
    }
    Ok(expanded)
}

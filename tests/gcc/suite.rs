//! Finds GCC's executable tests, and reads their DejaGnu directives.

use std::fs;
use std::path::{Path, PathBuf};

use fhoist_frontend::source::MacroOption;
use fhoist_frontend::source::{Form, OpenMpMode, SourceOptions};
use regex_lite::Regex;

/// Flags that only choose messages, dumps or the level of optimization. `-std=f95` would refuse what the ways add.
const IDLE_FLAGS: [&str; 8] = ["-O", "-W", "-w", "-g", "-std=f", "-pedantic", "-fdump-", "-ffree-line-length"];

pub struct Test {
    /// Its path in the suites.
    pub name: String,
    pub path: PathBuf,
    pub text: Vec<u8>,
    pub flags: Vec<String>,
    /// Other sources, which the host compiles.
    pub companions: Vec<String>,
}

/// In the order of their names.
pub fn executable_tests(root: &Path) -> Vec<Test> {
    let directive = Regex::new(r#"\{\s*(dg-[a-z-]+)\s+"?([^"{}]*)"?\s*(\{\s*target)?"#).unwrap();
    let mut paths = Vec::new();
    list_sources(root, &mut paths);
    paths.sort();
    paths.into_iter().filter_map(|path| Test::read(root, path, &directive)).collect()
}

fn list_sources(folder: &Path, paths: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).expect("`make test-long` downloads the tests") {
        let path = entry.unwrap().path();
        if path.is_dir() {
            list_sources(&path, paths);
        } else if SourceOptions::for_path(&path).is_some() {
            paths.push(path);
        }
    }
}

impl Test {
    fn read(root: &Path, path: PathBuf, directive: &Regex) -> Option<Self> {
        let name = path.strip_prefix(root).unwrap().display().to_string();
        let is_openmp = name.starts_with("libgomp");
        let mut runs = is_openmp || name.contains("/vect/");
        let mut test = Self { name, text: fs::read(&path).unwrap(), path, flags: Vec::new(), companions: Vec::new() };
        for found in directive.captures_iter(&String::from_utf8_lossy(&test.text)) {
            let (words, is_for_some_targets) = (found[2].split_whitespace(), found.get(3).is_some());
            match &found[1] {
                "dg-do" => runs = found[2].starts_with("run"),
                "dg-shouldfail" => return None,
                "dg-options" | "dg-additional-options" if !is_for_some_targets => {
                    let flags = words.filter(|flag| !IDLE_FLAGS.iter().any(|idle| flag.starts_with(idle)));
                    test.flags.extend(flags.map(str::to_owned));
                }
                "dg-additional-sources" => {
                    test.companions.extend(words.map(|file| test.path.with_file_name(file).display().to_string()));
                }
                _ => {}
            }
        }
        if is_openmp {
            test.flags.insert(0, "-fopenmp".into());
        }
        if test.name.contains("/coarray/") {
            test.flags.insert(0, "-fcoarray=single".into());
        }
        runs.then_some(test)
    }

    /// How the compilers will read it.
    pub fn source_options(&self) -> SourceOptions {
        let mut options = SourceOptions::for_path(&self.path).unwrap();
        for flag in &self.flags {
            match flag.as_str() {
                "-cpp" => options.preprocess = true,
                "-ffixed-form" => options.form = Form::Fixed,
                "-ffree-form" => options.form = Form::Free,
                "-fopenmp" => options.openmp = OpenMpMode::On,
                _ => options.macros.extend(flag.strip_prefix("-D").map(|text| MacroOption::Define(text.into()))),
            }
        }
        options
    }
}
